"""What is measured of sets and clusters, beside the field and the clusters that it is measured on."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import Row, least_ns, package, planar_edges, planar_points

#: How many clusters or holes are taken out as sets, one by one.
MANY = 2000

Job = tuple[str, Callable[[], Any]]


def cpu_ns(work: Callable[[], Any], repeats: int = 1) -> float:
    return least_ns(work, repeats, clock=time.process_time)


def roads(count: int) -> Any:
    """The Delaunay graph of random points, with their positions, held along two sides."""
    points = planar_points(count)
    tails, heads, lengths = planar_edges(count)
    ends = np.c_[tails, heads]
    sides = np.flatnonzero(np.abs(points[:, 0] / count**0.5 - 0.5) > 0.49).tolist()
    positions = dict(enumerate(points))
    return package().Graph.from_edges(ends, sides, lengths=lengths, positions=positions)


def jobs(field: Any, shape: str) -> Iterator[Job]:
    """Each call, in an order in which none does work that a later one would need."""
    clusters = field.clusters()
    largest = int(clusters.sizes.argmax())
    yield "`signs`", lambda: clusters.signs
    yield "`lengths`, with all end points", lambda: clusters.lengths
    yield "`diameters`", lambda: clusters.diameters
    if shape == "torus":
        yield "`wraps`", lambda: clusters.wraps
        return
    yield "the largest cluster as a set", lambda: clusters[largest]
    yield f"up to {MANY} more clusters", lambda: clusters[-MANY:]
    cluster = clusters[largest]
    x, y = cluster.boundary[0], cluster.boundary[-1]
    yield "`distance` across it", lambda: cluster.distance(x, y)
    yield "its `as_graph`", cluster.as_graph
    if shape == "plane":
        yield "`outermost`", lambda: clusters.outermost
        yield "its `outer_boundary`", cluster.outer_boundary
    above = field.first_passage_set(-0.5)
    either = clusters.union(clusters.signs < 0)
    yield "`A | B` of two large sets", lambda: above | either
    yield "`A & B`", lambda: above & either
    yield "`holes` of a first passage set", above.holes
    holes = above.holes()
    yield (
        f"up to {MANY} of those as sets",
        lambda: holes[-MANY // 2 :] + holes[: MANY // 2],
    )


def observables(model: Any, name: str, sweeps: int) -> Iterator[tuple[str, float]]:
    """CPU nanoseconds for a field of a run."""
    options: dict[str, dict[str, Any]] = {
        "cluster_volume": {"threshold": [10, 100]},
        "largest_cluster": {},
        "chemical_distance": {"radius": [4, 16]},
    }
    for observable, own in options.items():
        for around in [{}, {"around": 4}] if own else [{}]:
            given = (
                {"sweeps": sweeps, "chains": 1, "threads": 1, "seed": 1} | own | around
            )
            spent = cpu_ns(partial(model.run, observe=observable, **given)) / sweeps
            averaged = " with `--around 4`" if around else ""
            yield f"`{observable}`{averaged} on {name}", spent


def geometry() -> Iterator[Row]:
    """CPU nanoseconds for a vertex of the graph, from Python, against one field and its clusters."""
    cf = package()
    arcs = {"left": 0.6, "bottom": 0.6, "right": -0.6, "top": -0.6}
    for name, graph, shape in (
        ("65²", cf.Graph("box:65x65", boundary=arcs), "plane"),
        ("2049²", cf.Graph("box:2049x2049", boundary=arcs), "plane"),
        ("129³", cf.Graph("box:129x129x129"), "space"),
        ("a torus of 1024²", cf.Graph("torus:1024x1024", boundary=[(0, 0)]), "torus"),
        ("a network of 10⁵", roads(100_000), "plane"),
    ):
        model, count = cf.GFF(graph), graph.vertex_count
        field = model.sample(1)
        baseline = cpu_ns(lambda own=model: own.sample(2).clusters(), 2) / count
        if graph.name.startswith("box") and shape == "plane":
            sides = ["left", "bottom"], ["right", "top"]
            spent = cpu_ns(lambda own=field, sides=sides: own.interface(*sides))
            yield f"`interface` on {name}", spent / count, baseline
        for work, job in jobs(model.sample(3), shape):
            yield f"{work} on {name}".replace("|", "\\|"), cpu_ns(job) / count, baseline
        if shape != "torus":
            for work, spent in observables(model, name, max(3, 10**6 // count)):
                yield work, spent / count, baseline
