"""Cases of the O(n) models and of spheres."""

import numpy as np

import cablefield as cf

from . import exact
from .case import (
    EVERY_TENTH,
    NESTED,
    Case,
    case,
    faces,
    path,
    ramp,
    strain,
    summed,
    wound,
)
from .exact import Array


def itself(spin: Array) -> Array:
    return spin


def last_component(spins: Array) -> float:
    return float(spins[:, -1].mean())


@case
def ising_frozen_interface() -> Case:
    return Case(cf.ON(faces("grid:9x9", left=1, right=-1), 5, n=1), 0, last_component)


@case
def ising_tempered_interface() -> Case:
    model = cf.ON(faces("grid:11x8", left=1, right=-1), 2, n=1)
    return summed(model, exact.ising(), [(3, 4)], itself, update="tempering")


@case
def ising_rough_interface() -> Case:
    model = cf.ON(faces("grid:12x5", left=1, right=-1), 0.9, n=1)
    return summed(model, exact.ising(), [(3, 2)], itself)


@case
def ising_four_arms() -> Case:
    model = cf.ON(faces("grid:8x8", left=1, right=1, top=-1, bottom=-1), 1, n=1)
    return summed(model, exact.ising(), [(4, 4)], itself)


@case
def ising_wall_on_a_path() -> Case:
    model = cf.ON(path([1.0] * 12, {0: 1, 12: -1}), 6, n=1)
    return summed(model, exact.ising(), [3], itself)


@case
def ising_rare_flip() -> Case:
    options = {"observe": "cos", "at": 9, "sweeps": None, "rel_error": 0.01}
    return Case(cf.ON(path([1.0] * 9, {0: 1}), 3, n=1), np.tanh(3) ** 9, None, options)


@case
def ising_rarer_flip() -> Case:
    options = {"observe": "cos", "at": 9}
    return Case(
        cf.ON(path([1.0] * 9, {0: 1}), 4.5, n=1), np.tanh(4.5) ** 9, None, options
    )


@case
def plane_ramp() -> Case:
    return Case(cf.ON(ramp(9), 8, n=2), 0, lambda spins: spins[40, 1])


@case
def plane_pinned_vortex() -> Case:
    graph = wound("box:4x4", skew=0.3)
    answer = exact.mean(exact.rotors(64), graph, 10, [5], np.sin)
    return Case(cf.ON(graph, 10, n=2), answer, lambda spins: spins[5, 1])


@case
def heisenberg_escapes_up_or_down() -> Case:
    return Case(cf.ON(wound("box:7x7"), 20, n=3), 0, last_component)


@case
def heisenberg_opposite_ends() -> Case:
    model = cf.ON(path([1.0] * 10, {0: 0, 10: np.pi}), 1000, n=3)
    return Case(model, 0, lambda spins: spins[5, 1] ** 2 - spins[5, 2] ** 2)


@case
def heisenberg_short_edges() -> Case:
    answer = (1 - exact.alignment(3, 1e-4)) / 1e-4
    return Case(
        cf.ON(path(EVERY_TENTH[:500]), n=3), answer, strain(EVERY_TENTH[:500], 1e-4)
    )


@case
def twelve_components_on_nested_scales() -> Case:
    answer = (1 - exact.alignment(12, 1e-3)) / 1e-3
    return Case(cf.ON(path(NESTED[:32]), n=12), answer, strain(NESTED[:32], 1e-3))


@case
def sphere_short_edges() -> Case:
    answer = -np.expm1(-1e-4) / 1e-4
    return Case(
        cf.Sphere(path(EVERY_TENTH[:300])), answer, strain(EVERY_TENTH[:300], 1e-4)
    )


@case
def three_sphere_on_nested_scales() -> Case:
    return Case(cf.Sphere(path(NESTED[:48]), n=4), 1.5, strain(NESTED[:48], 1e-9))


@case
def sphere_nearly_opposite_ends() -> Case:
    model = cf.Sphere(path([1.0] * 8, {0: 0, 8: 3.0}), 16)
    return Case(
        model, exact.on_sphere_path(3 / 16, 5 / 16, 3.0), lambda spins: spins[3, 0]
    )


@case
def sphere_escapes_up_or_down() -> Case:
    return Case(cf.Sphere(wound("box:5x5"), 8), 0, last_component)
