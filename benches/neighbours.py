"""Work that has no outside baseline, beside its nearest neighbour in cablefield."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import CRITICAL, Row, ours, planar_edges, textbook, write_edges

ANGLES = np.linspace(0, np.pi, 200)
#: Each model near its transition, or where its clusters are of many sizes.
MODELS: dict[str, dict[str, Any]] = {
    "weight": {
        "model": "weight",
        "beta": 1.12,
        "weight": np.c_[ANGLES, np.exp(np.cos(ANGLES))].tolist(),
    },
    "Ising": {"model": "on", "beta": 0.44, "n": 1},
    "O(3)": {"model": "on", "beta": 1.5},
    "S²": {"model": "sphere", "beta": 1.1},
    "S³": {"model": "sphere", "beta": 1.5, "n": 4},
    "dilute Ising": {"model": "dilute-ising", "beta": 0.6},
    "dilute Potts": {"model": "dilute-potts", "beta": 0.7},
    "chain": {
        "model": "chain",
        "beta": 0.7,
        "rates": [[-1, 1, 0], [1, -2, 1], [0, 1, -1]],
    },
}


def models() -> Iterator[Row]:
    """Sweeps of the other models on 256²: ns for a vertex. XY is against textbook.cpp, and the rest against XY."""
    torus, xy = "torus:256x256", {"model": "xy", "beta": CRITICAL["xy"]}
    for simd in ("", "avx2"):
        plain = ours("sweep", torus, simd=simd, **xy)
        yield f"XY {simd}", plain, textbook(256, "xy")
        for name, model in MODELS.items():
            yield f"{name} {simd}", ours("sweep", torus, simd=simd, **model), plain
    default = ours("auto", torus, **xy)
    for name, model in MODELS.items():
        yield f"{name}, default update", ours("auto", torus, **model), default
    yield (
        "XY by Wolff's update, against textbook.cpp",
        ours("wolff", torus, **xy),
        textbook(256, "xy"),
    )


def explorations() -> Iterator[Row]:
    """Exploring each model on 96², against Villain: ns for a vertex."""
    others = {"massive": {"model": "gff", "mass": 0.1}} | {
        name: MODELS[name] for name in ("O(3)", "S²", "S³", "dilute Ising")
    }
    jobs = {
        "clusters": "labelling all clusters",
        "cluster": "their end points",
        "refine": "three points an edge",
    }
    for job, work in jobs.items():
        villain = ours(job, "torus:96x96", CRITICAL["villain"])
        yield (
            f"{work}, Villain with AVX2",
            ours(job, "torus:96x96", CRITICAL["villain"], simd="avx2"),
            villain,
        )
        for name, model in others.items():
            if job != "refine" or name != "O(3)":
                yield f"{work}, {name}", ours(job, "torus:96x96", **model), villain


def observables() -> Iterator[Row]:
    """A measured sweep of Villain on 128², against one that measures nothing: ns for a vertex."""
    on_torus = "susceptibility binder correlation_length helicity_modulus edge_cosine vortex_density"
    on_box = "cos sin cos2 connected cos_connected cos_ratio doubly_connected cos2_connected cos2_ratio two_valued"
    on_box += " two_valued_length one_arm crossing cluster_size first_passage_length"
    on_box += " cos,profile cos,map connected,profile connected,map"
    for graph, names in (("torus:128x128", on_torus), ("box:129x129", on_box)):
        bare = ours("none", graph, CRITICAL["villain"])
        for name in names.split():
            yield name, ours(name, graph, CRITICAL["villain"]), bare
    dilute = partial(ours, graph="box:129x129", **MODELS["dilute Ising"])
    bare = dilute("none")
    for name in ("magnetisation", "occupation", "connected"):
        yield f"{name}, dilute Ising", dilute(name), bare


def shapes() -> Iterator[Row]:
    """Graphs of other shapes, against a box of 513²: ns for an edge."""
    rng, size = np.random.default_rng(0), 100_000
    stubs = np.sort(rng.permutation(np.arange(size).repeat(3)).reshape(2, -1), axis=0)
    leaves, roads = np.arange(1, 1_000_001), planar_edges(size)
    graphs = {
        "5 edges": (
            write_edges(
                "kite", [0, 1, 0, 2, 1], [1, 2, 2, 3, 3], [0.8, 0.5, 1.9, 1.1, 0.5]
            ),
            5 / 4,
        ),
        "33²": ("box:33x33", 2 * 32 / 33),
        "1000²": ("box:1000x1000", 2),
        "97³": ("box:97x97x97", 3),
        "12⁴": ("torus:12x12x12x12", 4),
        "a path of 10⁶": ("path:1000000", 1),
        "a star of 10⁶": (write_edges("star", 0 * leaves, leaves, leaves / leaves), 1),
        "3-regular, 10⁵": (
            write_edges("regular", *stubs, np.ones(stubs.shape[1])),
            1.5,
        ),
        "roads, 10⁵": (write_edges("roads", *roads), len(roads[0]) / size),
    }
    jobs = [
        ("auto", "Villain, hot", 0.1),
        ("auto", "Villain, β = 0.752", 0.752),
        ("auto", "Villain, cold", 100),
    ]
    for job, work, beta in [*jobs, ("first_passage", "a free field and a set", 1)]:
        square = ours(job, "box:513x513", beta) / 2
        for name, (graph, edges) in graphs.items():
            yield f"{work}: {name}", ours(job, graph, beta) / edges, square


def growth() -> Iterator[Row]:
    """Ten times the work, against the work: ns for each unit."""
    for job, small, large in (
        ("auto", "torus:648x648", "torus:2048x2048"),
        ("first_passage", "box:649x649", "box:2049x2049"),
    ):
        yield f"{job}: ten times the vertices", ours(job, large), ours(job, small)
    gff = partial(ours, model="gff")
    for name, mass in (("", 0), (", with a mass", 0.5)):
        yield (
            f"10⁵ questions about one edge{name}",
            *(
                gff(f"questions:{count}", "path:3", mass=mass)
                for count in (10**5, 10**4)
            ),
        )
    yield (
        "1000 levels on 129²",
        *(gff(f"levels:{count}", "box:129x129") for count in (1000, 100)),
    )
    yield (
        "1000 levels on 33², after its clusters",
        *(gff(f"levels_after_clusters:{count}", "box:33x33") for count in (1000, 100)),
    )
