"""Loop soups and their clusters, beside careful scalar C++."""

import json
import subprocess
from collections.abc import Iterator

import numpy as np
from harness import HERE, SCRATCH, Row, ours, planar_edges, write_edges
from scipy import sparse
from scipy.sparse import linalg


def steps_a_vertex_of_box(side: int, dimensions: int) -> float:
    """The mean of λ G(x, x), from the eigenvalues of the Laplacian."""
    line = 2 - 2 * np.cos(np.pi * np.arange(1, side - 1) / (side - 1))
    eigenvalues = sum(np.ix_(*[line] * dimensions))
    return float(2 * dimensions * np.sum(1 / eigenvalues) / side**dimensions)


def road_network(size: int) -> tuple[str, float]:
    """A planar network that is held at its first vertex, and its mean of λ G(x, x)."""
    tails, heads, lengths = planar_edges(size)
    links = sparse.coo_array((1 / lengths, (tails, heads)), (size, size))
    links = (links + links.T).tocsc()
    rates = links.sum(0)
    factor = linalg.splu((sparse.diags_array(rates) - links).tocsc()[1:, 1:])
    # Hutchinson's estimate of the trace, which 200 probes give to a few percent.
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (size - 1, 200))
    probes = signs * np.sqrt(rates[1:, None])
    trace = np.mean(np.sum(probes * factor.solve(probes), axis=0))
    return write_edges("roads", tails, heads, lengths), float(trace / size)


def soups() -> Iterator[Row]:
    """Nanoseconds for a soup and its clusters, against soup.cpp on a square."""
    program = f"{SCRATCH.name}/soup"
    compiler = ["g++", "-O3", "-march=native"]
    subprocess.check_call([*compiler, HERE / "soup.cpp", "-o", program])

    def baseline(side: int, intensity: float) -> float:
        count = max(3, 8_000_000 // side**2)
        line = subprocess.check_output([program, *map(str, (side, intensity, count))])
        return float(json.loads(line)["ns_per_vertex"])

    def own(graph: str, intensity: float = 0.5) -> float:
        return ours("soup", graph, model="loops", intensity=intensity)

    for side, intensity in ((513, 0.5), (2049, 0.5), (513, 0.25), (513, 1.0)):
        yield (
            f"{side}² at intensity {intensity}, for each vertex",
            own(f"box:{side}x{side}", intensity),
            baseline(side, intensity),
        )
    a_step = baseline(513, 0.5) / steps_a_vertex_of_box(513, 2)
    graphs = {
        "513²": ("box:513x513", steps_a_vertex_of_box(513, 2)),
        "129³": ("box:129x129x129", steps_a_vertex_of_box(129, 3)),
        "a planar network of 30,000 vertices": road_network(30_000),
    }
    for name, (graph, steps) in graphs.items():
        yield f"{name}, for each step, against 513²", own(graph) / steps, a_step
