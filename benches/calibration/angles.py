"""Cases of Villain, XY and other weights."""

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
    strands,
    summed,
    wound,
)
from .exact import Array


def mean_sine(spins: Array) -> float:
    return float(np.sin(spins).mean())


def middle_sine(spins: Array) -> float:
    return float(np.sin(spins[len(spins) // 2, 0]))


def cos_apart(a: Array, b: Array) -> Array:
    return np.cos(a - b)


@case
def villain_ramp() -> Case:
    return Case(cf.Villain(ramp(17), 4), 0, middle_sine, {"observe": "sin"})


@case
def villain_frozen_ramp() -> Case:
    return Case(cf.Villain(ramp(9), 1e5), 0, middle_sine)


@case
def villain_vortex() -> Case:
    return Case(cf.Villain(wound("box:16x16"), 3), 0, mean_sine)


@case
def villain_two_vortices() -> Case:
    """A quarter turn of the box exchanges the two diagonals that they lie on."""
    x, y = np.indices((10, 10)).reshape(2, -1) - 4.5
    free_of_vortices = np.exp(-2j * np.arctan2(y, x))

    def diagonal(spins: Array) -> float:
        return float((np.exp(1j * spins[:, 0]) * free_of_vortices).real @ (x * y))

    return Case(cf.Villain(wound("box:10x10", 2), 3), 0, diagonal)


@case
def villain_pinned_vortex() -> Case:
    model = cf.Villain(wound("box:5x5", skew=0.3), 4)
    return summed(model, exact.villain(40), [(2, 2)], np.sin)


@case
def villain_vortex_line() -> Case:
    held = wound("box:6x6").boundary
    sides = {(*point, z): angle for point, angle in held.items() for z in range(3)}
    return Case(cf.Villain(cf.Graph("grid:6x6x3", boundary=sides), 1.2), 0, mean_sine)


@case
def villain_annulus() -> Case:
    return Case(cf.Villain(faces("annulus:3x8", inner=np.pi), 50), 0, mean_sine)


@case
def villain_walls_in_a_row() -> Case:
    walls = {0: 0, 4: 3.0, 8: -0.1, 12: 2.8}
    held = {(x, y): angle for x, angle in walls.items() for y in range(2)}
    model = cf.Villain(cf.Graph("grid:13x2", boundary=held), 6)
    return summed(model, exact.villain(64), [(6, 0)], np.sin)


@case
def villain_strands() -> Case:
    model = cf.Villain(strands([12, 17, 30], 3.0), 8)
    return summed(model, exact.villain(96), ["2.15"], np.sin)


@case
def villain_wall_round_a_torus() -> Case:
    held = {(x, y): angle for x, angle in {0: 0, 5: 3.05}.items() for y in range(3)}
    model = cf.Villain(cf.Graph("torus:12x3", boundary=held), 3)
    return summed(model, exact.villain(32), [(2, 0)], np.sin)


@case
def villain_cycle_helicity() -> Case:
    answer = exact.helicity_of_cycle(exact.villain_modes(1 / 40), 100)
    return Case(
        cf.Villain("cycle:100", 40), answer, None, {"observe": "helicity_modulus"}
    )


@case
def villain_rare_vortex() -> Case:
    windings = np.arange(-5, 6)
    weights = np.exp(-((2 * np.pi * windings) ** 2) * 1.1 / 8)
    answer = float(np.abs(windings) @ weights / weights.sum())
    return Case(
        cf.Villain("grid:2x2", 1.1), answer, None, {"observe": "vortex_density"}
    )


@case
def villain_rare_connection() -> Case:
    options = {"observe": "cos_connected", "at": 6, "sweeps": 5000}
    return Case(cf.Villain(path([1.0] * 6, {0: 0}), 0.6), np.exp(-5), None, options)


@case
def xy_ramp() -> Case:
    return Case(cf.XY(ramp(17), 5), 0, middle_sine, {"observe": "sin"})


@case
def xy_frozen_ramp() -> Case:
    return Case(cf.XY(ramp(7), 3000), 0, middle_sine)


@case
def xy_vortex() -> Case:
    return Case(cf.XY(wound("box:8x8"), 6), 0, mean_sine)


@case
def xy_pinned_vortex() -> Case:
    model = cf.XY(wound("box:5x5", skew=0.2), 6)
    return summed(model, exact.rotors(48), [(2, 2)], np.sin)


@case
def xy_twisted_strip() -> Case:
    model = cf.XY(faces("grid:9x3", left=0, right=3.0), 5)
    return summed(model, exact.rotors(40), [(4, 1)], np.sin)


@case
def xy_corner_jumps() -> Case:
    model = cf.XY(faces("box:5x5", right=3.0), 3)
    return summed(model, exact.rotors(40), [(3, 2)], np.sin)


@case
def xy_cold_twisted_path() -> Case:
    answer = exact.on_path(exact.xy_modes(1 / 120), 40, 20, 3.1).imag
    return Case(cf.XY(path([1.0] * 40, {0: 0, 40: 3.1}), 120), answer, middle_sine)


@case
def xy_strands() -> Case:
    model = cf.XY(strands([9, 14, 20], 3.1), 12)
    return summed(model, exact.rotors(96), ["2.10"], np.sin)


@case
def xy_short_edges() -> Case:
    answer = (1 - exact.alignment(2, 1e-4)) / 1e-4
    return Case(cf.XY(path(EVERY_TENTH)), answer, strain(EVERY_TENTH, 1e-4))


@case
def xy_nested_scales() -> Case:
    answer = (1 - exact.alignment(2, 1e-6)) / 1e-6
    return Case(cf.XY(path(NESTED)), answer, strain(NESTED, 1e-6))


@case
def xy_cold_long_path() -> Case:
    lengths = [1.0] * 300
    answer = 1 - exact.alignment(2, 1e-4)
    return Case(cf.XY(path(lengths), 1e4), answer, strain(lengths, 1.0))


@case
def xy_unseen_winding() -> Case:
    answer = exact.helicity_of_cycle(exact.xy_modes(1 / 100), 200)
    options = {"observe": "helicity_modulus", "sweeps": 4000}
    return Case(cf.XY("cycle:200", 100), answer, None, options)


@case
def xy_thin_torus() -> Case:
    options = {"observe": "cos", "at": (20, 0), "from_": (0, 0)}
    return summed(
        cf.XY("torus:40x2", 3),
        exact.rotors(24),
        [(0, 0), (20, 0)],
        cos_apart,
        **options,
    )


@case
def xy_tempered() -> Case:
    model = cf.XY(wound("box:4x4", skew=0.4), 8)
    return summed(model, exact.rotors(48), [(1, 1)], np.sin, update="tempering")


def well(apart: Array) -> Array:
    """A narrow well in a flat weight, which gives transitions of first order."""
    return 2 * np.cos(apart / 2) ** 20


def flat_top(apart: Array) -> Array:
    return -((1 - np.cos(apart)) ** 2)


@case
def weight_narrow_well() -> Case:
    graph = faces("grid:7x2", left=0, right=2.0)
    model = cf.Weight(graph, 1.2, weight=lambda apart: np.exp(well(apart)))
    return summed(model, exact.rotors(96, well), [(2, 0)], np.cos)


@case
def weight_flat_top_and_short_edges() -> Case:
    graph = path([1.0, 1e-4, 1.0, 1e-4, 1e-4, 1.0], {0: 0})
    model = cf.Weight(graph, 1, weight=lambda apart: np.exp(flat_top(apart)))
    return summed(model, exact.rotors(512, flat_top), [3, 4], cos_apart)


@case
def weight_twisted_path() -> Case:
    graph = path([1.0] * 12, {0: 0, 12: 3.05})
    model = cf.Weight(graph, 40, weight=lambda apart: 2 + np.cos(apart))
    law = exact.rotors(128, lambda apart: np.log(2 + np.cos(apart)))
    return summed(model, law, [6], np.sin)
