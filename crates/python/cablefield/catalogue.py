"""A class for each model, with its parameters."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core
from cablefield.arguments import FilePath, reals, whole
from cablefield.graph import Graph
from cablefield.models import Model

#: A function is tabulated at this many steps from 0 to π.
_STEPS = 2048


class Villain(Model):
    """The Villain model: angles, joined by Brownian bridges on the circle."""

    name = "villain"

    def __init__(self, graph: Graph | FilePath, beta: float = 1.0) -> None:
        super().__init__(graph, beta)


class GFF(Model):
    """The Gaussian free field, with covariance G/β. It is sampled exactly.

    With a `mass`, in units of 1/length, its bridges are Ornstein–Uhlenbeck's, and its
    only exact sets are the clusters by sign.
    """

    name = "gff"

    def __init__(
        self, graph: Graph | FilePath, beta: float = 1.0, *, mass: float = 0.0
    ) -> None:
        super().__init__(graph, beta, **({"mass": float(mass)} if mass else {}))


class IntegerGFF(Model):
    """Integer heights: the free field's weight on whole numbers at the vertices, joined
    by Brownian bridges. On a planar graph it is dual to `Villain` at 1/β.

    >>> heights = IntegerGFF("box:9x9").sample(seed=1).vertex_values
    >>> bool(np.all(heights == heights.round()))
    True
    """

    name = "integer-gff"

    def __init__(self, graph: Graph | FilePath, beta: float = 1.0) -> None:
        super().__init__(graph, beta)


class LoopSoup(Model):
    """The Brownian loop soup. Its field is the occupation, and it is sampled exactly.

    A boundary value u > 0 is the occupation u²/2, and adds excursions. With `loops`
    its soups keep their loops, which changes no soup.

    >>> soup = LoopSoup("box:9x9", intensity=0.5).sample(seed=1)
    >>> soup.free_field().cluster((4, 4)).length == soup.cluster((4, 4)).length
    True
    """

    name = "loops"

    def __init__(
        self,
        graph: Graph | FilePath,
        intensity: float = 0.5,
        *,
        beta: float = 1.0,
        loops: bool = False,
    ) -> None:
        kept = {"loops": True} if loops else {}
        super().__init__(graph, beta, intensity=float(intensity), **kept)

    @cached_property
    def _free_field(self) -> GFF:
        return GFF(self.graph, self.beta)


class XY(Model):
    """The XY model. It has bonds but no cables, so its clusters are whole edges."""

    name = "xy"

    def __init__(self, graph: Graph | FilePath, beta: float = 1.0) -> None:
        super().__init__(graph, beta)


class Weight(Model):
    """Angles with a weight of your own, which an edge has to the power β/length.

    `weight` is a function of an angle, rows of an angle and its weight, or a file of
    those. It must be positive, even, and non-increasing from 0 to π. Like XY, the model
    has bonds but no cables.

    >>> Weight("box:9x9", weight=lambda angle: 2 + np.cos(angle))
    Weight('box:9x9', beta=1.0, weight=...)
    """

    name = "weight"

    def __init__(
        self,
        graph: Graph | FilePath,
        beta: float = 1.0,
        *,
        weight: Callable[[float], float] | ArrayLike | FilePath,
    ) -> None:
        if callable(weight):
            angles = np.arange(-_STEPS, _STEPS + 1) * (np.pi / _STEPS)
            weight = np.c_[angles, list(map(weight, angles.tolist()))]
        elif isinstance(weight, (str, os.PathLike)):
            weight = _core.Model.read_weight(weight)
        table = reals("the weight", weight)
        if table.shape[1:] != (2,):
            raise ValueError("a table of weights has rows of an angle and its weight")
        super().__init__(graph, beta, weight=table.tolist())


class ON(Model):
    """The O(n) model: unit vectors with `n` components, and bonds but no cables."""

    name = "on"

    def __init__(
        self, graph: Graph | FilePath, beta: float = 1.0, *, n: int = 3
    ) -> None:
        super().__init__(graph, beta, n=whole("n", n))


class Sphere(Model):
    """Unit vectors joined by Brownian bridges: on S² for n = 3, on S³ for n = 4."""

    name = "sphere"

    def __init__(
        self, graph: Graph | FilePath, beta: float = 1.0, *, n: int = 3
    ) -> None:
        super().__init__(graph, beta, n=whole("n", n))


class DiluteIsing(Model):
    """The states −1, 0 and 1. A sign goes to 0 at the rate `leave`, and 0 to each sign
    at the rate `enter`."""

    name = "dilute-ising"

    def __init__(
        self,
        graph: Graph | FilePath,
        beta: float = 1.0,
        *,
        leave: float = 1.0,
        enter: float = 1.0,
    ) -> None:
        super().__init__(graph, beta, leave=float(leave), enter=float(enter))


class DilutePotts(Model):
    """As `DiluteIsing`, with the colours 1 to `q` and the vacant state 0."""

    name = "dilute-potts"

    def __init__(
        self,
        graph: Graph | FilePath,
        beta: float = 1.0,
        *,
        q: int = 3,
        leave: float = 1.0,
        enter: float = 1.0,
    ) -> None:
        rates = {"leave": float(leave), "enter": float(enter)}
        super().__init__(graph, beta, q=whole("q", q), **rates)


class Chain(Model):
    """The states 0, 1, … of a reversible Markov chain that runs along the cables.

    `rates` is its generator, whose rows sum to zero, or a file of it. Each vertex of the
    boundary must be given a state.
    """

    name = "chain"

    def __init__(
        self, graph: Graph | FilePath, beta: float = 1.0, *, rates: ArrayLike | FilePath
    ) -> None:
        if isinstance(rates, (str, os.PathLike)):
            rates = _core.Model.read_rates(rates)
        matrix = reals("the rates", rates)
        if matrix.ndim != 2:
            raise ValueError("the rates are a square matrix")
        super().__init__(graph, beta, rates=matrix.tolist())
