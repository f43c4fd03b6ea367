"""One chain or one field, shared between threads."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from harness import CRITICAL, Row, ours, planar_edges, write_edges
from neighbours import MODELS

BETA = CRITICAL["villain"]


def job(*arguments: Any, **parameters: Any) -> Callable[..., float]:
    """What times a job of jobs.rs, once it is told the threads."""
    return partial(ours, *arguments, **parameters)


def main_jobs() -> Iterator[tuple[str, Callable[..., float]]]:
    """Each job in words, with what times it."""
    torus = "torus:2048x2048"
    yield "a cluster sweep on 2048²", job("sweep", torus, BETA)
    yield "a default sweep there", job("auto", torus, BETA)
    yield "the same at β = 3", job("auto", torus, 3)
    yield "a default sweep on 150³", job("auto", "torus:150^3", 0.333)
    torus = "torus:1200x1200"
    yield "a measured sweep on 1200²", job("susceptibility,edge_cosine", torus, BETA)
    yield "a default sweep of XY there", job("auto", torus, CRITICAL["xy"], model="xy")
    for name in ("dilute Potts", "chain"):
        yield f"of {name}", job("auto", torus, **MODELS[name])
    for size in (100_000, 700_000):
        network = write_edges("planar", *planar_edges(size))
        yield f"a default sweep on a network of {size}", job("auto", network, BETA)
        yield "a free field there", job("gff", network)
    yield "a first passage set there", job("first_passage", network)
    yield (
        "a default sweep of XY there",
        job("auto", network, CRITICAL["xy"], model="xy"),
    )
    for graph in ("box:2049x2049", "disc:600"):
        yield f"a free field on {graph}", job("gff", graph)
    for side in (1500, 2049):
        yield f"a first passage set on {side}²", job("first_passage", f"box:{side}^2")
    for graph in ("box:1500^2", "box:129^3"):
        yield f"all first passage levels on {graph}", job("first_passage_levels", graph)
    for side in (129, 180):
        yield f"sign clusters on {side}³", job("sign_clusters", f"box:{side}^3")


def threads() -> Iterator[Row]:
    """Two threads, and what of their work is serial, against one thread: ns for a vertex."""
    for work, time in main_jobs():
        # The three take turns, since other users of the memory slow all of them for seconds at a time.
        turns = [
            [time(), time(threads=2), time(threads=2, only_serial=True)]
            for _ in range(3)
        ]
        alone, shared, serial = map(min, zip(*turns, strict=True))
        yield work, shared, alone
        yield "its serial part", serial, alone
