"""What a case is, and the graphs that several of them share."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import cablefield as cf

from . import exact
from .exact import Array


@dataclass
class Case:
    """A model, and the exact mean of something.

    `measure` takes the spins of a field, a row for each vertex. A run estimates the
    built-in observable of `options`, if they have one, and otherwise `measure`. Without
    `measure`, or if it `is_rare`, samples are not tried.
    """

    model: cf.Model
    answer: float
    measure: Callable[[Array], float] | None = None
    options: dict[str, Any] = field(default_factory=dict)
    is_rare: bool = False


CASES: dict[str, Callable[[], Case]] = {}


def case(build: Callable[[], Case]) -> Callable[[], Case]:
    CASES[build.__name__] = build
    return build


def summed(
    model: cf.Model,
    law: exact.Law,
    labels: Sequence[Any],
    function: Callable[..., Array],
    **options: Any,
) -> Case:
    """The case of a function of the spins at some vertices, on a narrow graph."""
    sites = [model.graph.index(label) for label in labels]
    answer = exact.mean(law, model.graph, model.beta, sites, function)
    return Case(model, answer, lambda spins: function(*spins[sites, 0]), options)


def ramp(side: int, rise: float = np.pi) -> cf.Graph:
    """A grid whose left face is a ramp, and whose right face is `rise` above it."""
    left = 1.6 * (np.arange(side) / (side - 1) - 0.5)
    held = {(0, y): left[y] for y in range(side)}
    held |= {(side - 1, y): left[y] + rise for y in range(side)}
    return cf.Graph(f"grid:{side}x{side}", boundary=held)


def wound(name: str, turns: int = 1, skew: float = 0) -> cf.Graph:
    """A graph whose boundary winds about its middle, evenly unless there is a `skew`."""
    graph = cf.Graph(name)
    points = np.array(list(graph.boundary), float)[:, :2]
    x, y = (points - points.mean(axis=0)).T
    angle = np.arctan2(y, x)
    values = turns * angle + skew * np.sin(angle + 0.4)
    return graph.with_boundary(dict(zip(graph.boundary, values, strict=True)))


def faces(name: str, **values: float) -> cf.Graph:
    return cf.Graph(name, boundary=values)


def path(
    lengths: Sequence[float], boundary: dict[int, float] | None = None
) -> cf.Graph:
    return cf.Graph.from_edges(
        [(k, k + 1, own) for k, own in enumerate(lengths)], boundary
    )


def strands(counts: Sequence[int], end: float) -> cf.Graph:
    """Paths of these many edges between two hubs, each an edge from a held vertex."""
    edges = [("in", "a"), ("b", "out")]
    for strand, count in enumerate(counts):
        names = ["a", *(f"{strand}.{k}" for k in range(1, count)), "b"]
        edges += itertools.pairwise(names)
    return cf.Graph.from_edges(edges, {"in": 0, "out": end})


def complete(size: int) -> cf.Graph:
    return cf.Graph.from_edges(list(itertools.combinations(range(size), 2)))


def strain(lengths: Sequence[float], length: float) -> Callable[[Array], float]:
    """On a path, the mean of 1 − σ·σ′ over the edges of one length, over that length."""
    chosen = np.flatnonzero(np.array(lengths) == length)

    def measure(spins: Array) -> float:
        apart = spins[chosen + 1] - spins[chosen]
        chords = 2 * np.sin(apart / 2) if spins.shape[1] == 1 else apart
        return float((chords**2).sum(axis=1).mean() / 2 / length)

    return measure


#: Lengths at four scales, so that the shortest edges bind pairs, the next bind those, …
NESTED = [1e-9, 1e-6, 1e-9, 1e-3, 1e-9, 1e-6, 1e-9, 1.0] * 12
EVERY_TENTH = ([1e-4] + [1.0] * 9) * 200
