"""Exact answers, by routes that share no code with cablefield.

Spins are summed out one at a time, which on a strip is a transfer matrix. Angles lie on
an even grid, where the sum of a smooth periodic function converges exponentially.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

import cablefield as cf

Array = NDArray[np.float64]
Factor = tuple[tuple[int, ...], Array]


@dataclass
class Law:
    """The values of a spin, their weights, and an edge's weight for a duration."""

    values: Array
    prior: Array
    edge: Callable[[float, Array, Array], Array]


def angles(log_weight: Callable[[float, Array], Array], points: int) -> Law:
    def edge(t: float, a: Array, b: Array) -> Array:
        apart = np.angle(np.exp(1j * np.subtract.outer(a, b)))
        return np.exp(log_weight(t, apart) - log_weight(t, np.zeros(1)))

    return Law(2 * np.pi * np.arange(points) / points, np.ones(points), edge)


def villain(points: int) -> Law:
    def log_weight(t: float, apart: Array) -> Array:
        images = np.add.outer(apart, 2 * np.pi * np.arange(-8, 9))
        return special.logsumexp(-(images**2) / (2 * t), axis=-1)

    return angles(log_weight, points)


def rotors(points: int, log_weight: Callable[[Array], Array] = np.cos) -> Law:
    return angles(lambda t, apart: log_weight(apart) / t, points)


def ising() -> Law:
    def edge(t: float, a: Array, b: Array) -> Array:
        # The model holds its boundary at the angles 0 and π.
        a, b = (np.cos(own) if len(own) == 1 else own for own in (a, b))
        return np.exp((np.multiply.outer(a, b) - 1) / t)

    return Law(np.array([-1.0, 1.0]), np.ones(2), edge)


def integers(lowest: int, highest: int) -> Law:
    def edge(t: float, a: Array, b: Array) -> Array:
        return np.exp(-(np.subtract.outer(a, b) ** 2) / (2 * t))

    values = np.arange(lowest, highest + 1.0)
    return Law(values, np.ones(len(values)), edge)


def jumps(rates: Array, first: int = 0) -> Law:
    stationary = linalg.null_space(rates.T)[:, 0]
    stationary /= stationary.sum()

    def edge(t: float, a: Array, b: Array) -> Array:
        kernel = linalg.expm(t * rates) / stationary
        return kernel[np.ix_((a - first).astype(int), (b - first).astype(int))]

    return Law(first + np.arange(len(rates), dtype=float), stationary, edge)


def dilute(q: int, leave: float = 1, enter: float = 1, first: int = 0) -> Law:
    rates = np.zeros((q + 1, q + 1))
    rates[:, -first] = leave
    rates[-first, :] = enter
    np.fill_diagonal(rates, 0)
    return jumps(rates - np.diag(rates.sum(axis=1)), first)


def _log_sum(factors: list[Factor], count: int) -> tuple[float, float]:
    """The sign and the logarithm of the sum over all spins of a product of factors."""
    log_scale = 0.0

    def neighbourhood(vertex: int) -> set[int]:
        return {other for own, _ in factors if vertex in own for other in own}

    left = set(range(count))
    while left:
        vertex = min(left, key=lambda vertex: len(neighbourhood(vertex)))
        left.remove(vertex)
        around = sorted(neighbourhood(vertex))
        kept = tuple(other for other in around if other != vertex)
        operands = []
        for own, table in factors:
            if vertex in own:
                operands += [table, [around.index(other) for other in own]]
        table = np.einsum(*operands, [around.index(k) for k in kept], optimize=True)
        scale = max(np.abs(table).max(), 1e-300)
        log_scale += np.log(scale)
        factors = [own for own in factors if vertex not in own[0]]
        factors.append((kept, table / scale))
    return float(np.prod([table for _, table in factors])), log_scale


def mean(
    law: Law,
    graph: cf.Graph,
    beta: float,
    sites: Sequence[int],
    function: Callable[..., Array],
) -> float:
    """The mean of a function of the spins at some vertices."""
    values = [law.values] * graph.vertex_count
    factors = [((vertex,), law.prior) for vertex in range(graph.vertex_count)]
    for label, value in graph.boundary.items():
        vertex = graph.index(label)
        values[vertex] = np.array([float(value)])
        factors[vertex] = ((vertex,), np.ones(1))
    for (tail, head), length in zip(graph.ends.tolist(), graph.lengths, strict=True):
        factors.append(
            ((tail, head), law.edge(length / beta, values[tail], values[head]))
        )
    observed = function(*np.meshgrid(*(values[k] for k in sites), indexing="ij"))
    factors.append((tuple(sites), np.ones(np.shape(observed))))
    weighted = [*factors[:-1], (tuple(sites), np.asarray(observed, float))]

    def without_held(factor: Factor) -> Factor:
        own, table = factor
        return tuple(k for k in own if len(values[k]) > 1), table.squeeze()

    free = [k for k in range(graph.vertex_count) if len(values[k]) > 1]
    number = {vertex: k for k, vertex in enumerate(free)}
    sums = []
    for product in (weighted, factors):
        reduced = [
            (tuple(map(number.get, own)), table)
            for own, table in map(without_held, product)
        ]
        sums.append(_log_sum([own for own in reduced if own[0]], len(free)))
    return sums[0][0] / sums[1][0] * float(np.exp(sums[0][1] - sums[1][1]))


Modes = Callable[[Array], Array]


def xy_modes(t: float) -> Modes:
    """The Fourier coefficients of XY's weight, over the first."""
    return lambda k: special.ive(k, 1 / t) / special.ive(0, 1 / t)


def villain_modes(t: float) -> Modes:
    return lambda k: np.exp(-(k**2) * t / 2)


def on_path(modes: Modes, edges: int, at: int, end: float) -> complex:
    """The mean of exp(iθ) on a path whose ends are held at 0 and at `end`."""
    k = np.arange(-2000.0, 2001.0)
    later = modes(k) ** (edges - at) * np.exp(1j * k * end)
    return complex(np.sum(modes(k - 1) ** at * later) / np.sum(modes(k) ** at * later))


def helicity_of_cycle(modes: Modes, edges: int) -> float:
    k = np.arange(-2000.0, 2001.0)
    weights = modes(k) ** edges
    return float(edges * np.sum(k**2 * weights) / np.sum(weights))


def alignment(n: int, t: float) -> float:
    """The mean of σ·σ′ on one edge of the O(n) model."""
    return float(special.ive(n / 2, 1 / t) / special.ive(n / 2 - 1, 1 / t))


def on_sphere_path(before: float, after: float, end: float) -> float:
    """The mean cosine of the angle to its start of a Brownian bridge on S²."""
    degree = np.arange(400.0)

    def fall(degree: Array, t: float) -> Array:
        return np.exp(-degree * (degree + 1) * t / 2)

    last = special.eval_legendre(degree, np.cos(end)) * fall(degree, after)
    moved = (degree + 1) * fall(degree + 1, before) + degree * fall(degree - 1, before)
    return float(
        np.sum(moved * last) / np.sum((2 * degree + 1) * fall(degree, before) * last)
    )


def share_on_complete_graph(law: Law, size: int, t: float, state: int) -> float:
    """The chance of a state on a complete graph, by a sum over the states' counts."""
    log_edge = np.log(law.edge(t, law.values, law.values))
    bars = np.array(
        list(
            itertools.combinations(
                range(size + len(law.values) - 1), len(law.values) - 1
            )
        )
    )
    counts = np.diff(bars, prepend=-1, append=size + len(law.values) - 1) - 1
    pairs = np.einsum("ci,ij,cj->c", counts, log_edge, counts) - counts @ np.diag(
        log_edge
    )
    logs = (
        pairs / 2 + counts @ np.log(law.prior) - special.gammaln(counts + 1).sum(axis=1)
    )
    return float(special.softmax(logs) @ counts[:, state] / size)
