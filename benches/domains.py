"""Cylinders, weighted lattices, tilings and held points, beside the plain box."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from harness import CRITICAL, Row, least_ns, package

SIDE = 256
SWEEPS = 64


def graphs() -> dict[str, Any]:
    """Graphs of about as many vertices as the box, which is the first."""
    cf = package()
    box = cf.Graph(f"box:{SIDE}x{SIDE}")
    # With an edge shorter than β, every default sweep would redraw the spin wave, and
    # not one in eight as on the box.
    disorder = np.random.default_rng(0).uniform(0.8, 1.6, box.edge_count)
    return {
        "box": box,
        "a cylinder": cf.Graph(f"box:{SIDE}px{SIDE}"),
        "a box with lengths by axis": box.with_lengths([0.8, 1.6]),
        "a box with lengths by edge": box.with_lengths(disorder),
        "a periodic triangular lattice": cf.Graph(f"triangular:{SIDE}px{SIDE}"),
        "a box with a held point": box.with_boundary([box.point(9999, 0.25)]),
    }


def sweep(graph: Any, update: str) -> float:
    model = package().Villain(graph, CRITICAL["villain"])
    fields = model.fields(1, every=SWEEPS, warmup=SWEEPS, update=update)
    return least_ns(lambda: next(fields), 3, clock=time.process_time) / SWEEPS


def field(graph: Any) -> float:
    model = package().GFF(graph)
    return least_ns(lambda: model.sample(1), 8, clock=time.process_time)


def clusters(graph: Any) -> float:
    model = package().GFF(graph)
    return least_ns(
        lambda own: own.clusters(), 8, lambda: (model.sample(1),), time.process_time
    )


def domains() -> Iterator[Row]:
    """CPU nanoseconds for each vertex, on 256², against the plain box."""
    jobs: dict[str, Callable[[Any], float]] = {
        "Villain's cluster sweep": lambda graph: sweep(graph, "clusters"),
        "Villain's default sweep": lambda graph: sweep(graph, "auto"),
        "a free field": field,
        "its sign clusters": clusters,
    }
    named = graphs()
    for work, job in jobs.items():
        costs = {name: job(graph) / graph.vertex_count for name, graph in named.items()}
        box = costs.pop("box")
        for name, cost in costs.items():
            yield f"{work}, on {name}", cost, box
