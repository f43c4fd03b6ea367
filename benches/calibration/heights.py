"""Cases of heights. The free field is drawn exactly, so its cases try the errors alone."""

import numpy as np
from scipy import stats

import cablefield as cf

from . import exact
from .case import Case, case, faces, path, summed


@case
def gff_rare_height() -> Case:
    model = cf.GFF("box:3x3")
    return Case(
        model,
        stats.norm.sf(3.3),
        lambda spins: spins[4, 0] > 1.65,
        {"sweeps": 30_000},
        is_rare=True,
    )


@case
def gff_heavy_tail() -> Case:
    model = cf.GFF(path([1.0], {0: 0}))
    return Case(model, np.exp(2), lambda spins: np.exp(2 * spins[1, 0]), is_rare=True)


@case
def gff_eight_decades() -> Case:
    model = cf.GFF(path([1e4, 1e-4, 1e4], {0: 0, 3: 0}))
    return Case(model, 1e-4, lambda spins: (spins[1, 0] - spins[2, 0]) ** 2)


@case
def gff_rare_connection() -> Case:
    options = {"observe": "connected", "at": 2, "from_": 1, "sweeps": 5000}
    return Case(
        cf.GFF(path([1e-4, 1 - 1e-4], {0: 0})),
        2 / np.pi * np.arcsin(0.01),
        None,
        options,
    )


@case
def massive_field_on_a_cycle() -> Case:
    answer = 1 / (2 * 0.05 * np.tanh(0.05 * 30 / 2))
    return Case(cf.GFF("cycle:30", mass=0.05), answer, lambda spins: spins[0, 0] ** 2)


@case
def integer_tilted_strip() -> Case:
    model = cf.IntegerGFF(faces("grid:9x3", left=0, right=3.4), 3)
    return summed(model, exact.integers(-2, 5), [(3, 1)], lambda height: height)


@case
def integer_cold_step() -> Case:
    model = cf.IntegerGFF(faces("grid:6x4", left=0, right=1), 12)
    law = exact.integers(-1, 2)
    return summed(model, law, [(2, 0)], lambda height: height, update="tempering")


@case
def integer_boundary_between_levels() -> Case:
    model = cf.IntegerGFF(faces("box:6x12", all=0.495), 10)
    return summed(model, exact.integers(-1, 2), [(2, 5)], lambda height: height)


@case
def integer_nested_lengths() -> Case:
    lengths = [1e-4, 0.5, 1e-4, 1e2, 1e-4, 0.5, 1e-4, 1e6] * 12
    chosen = np.flatnonzero(np.array(lengths) == 0.5)
    steps = np.arange(-8, 9)
    return Case(
        cf.IntegerGFF(path(lengths, {0: 0})),
        np.average(steps**2, weights=np.exp(-(steps**2))),
        lambda spins: np.mean((spins[chosen + 1] - spins[chosen]) ** 2),
    )


@case
def integer_rare_step_of_the_origin() -> Case:
    """The first edge steps seldom, and takes all the other vertices with it."""
    lengths = [0.06, *[0.1] * 30]
    steps = np.arange(-3, 4)
    each = [
        np.average(steps**2, weights=np.exp(-(steps**2) / (2 * t))) for t in lengths
    ]
    answer = np.dot(each, np.arange(31, 0, -1) ** 2) / 32
    model = cf.IntegerGFF(path(lengths, {0: 0}))
    return Case(model, answer, None, {"observe": "susceptibility"})
