"""Cases of the free field. Its draws are exact, so these try the errors alone."""

import numpy as np
from scipy import stats

import cablefield as cf

from .case import Case, case, path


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
