"""Cases of the dilute models and of other chains."""

import numpy as np

import cablefield as cf

from . import exact
from .case import Case, case, complete, faces, path, summed
from .exact import Array

LADDER = np.array(
    [[-1, 1, 0, 0], [2, -2.1, 0.1, 0], [0, 0.1, -2.1, 2], [0, 0, 1.05, -1.05]]
)


def is_vacant(state: Array) -> Array:
    return state == 0


def is_first_colour(state: Array) -> Array:
    return state == 1


def on_complete_graph(size: int, beta: float, update: str) -> Case:
    """A transition of first order with an exact answer: it is near β = 0.985 for 24."""
    model = cf.DilutePotts(complete(size), beta, q=4, leave=4, enter=0.25)
    answer = exact.share_on_complete_graph(exact.dilute(4, 4, 0.25), size, 1 / beta, 0)
    return Case(
        model, answer, lambda spins: is_vacant(spins).mean(), {"update": update}
    )


@case
def dilute_ising_interface() -> Case:
    model = cf.DiluteIsing(faces("grid:8x4", left=1, right=-1), 2.5)
    return summed(model, exact.dilute(2, first=-1), [(2, 1)], is_first_colour)


@case
def dilute_ising_tempered_interface() -> Case:
    model = cf.DiluteIsing(faces("grid:7x4", left=1, right=-1), 12)
    law = exact.dilute(2, first=-1)
    return summed(model, law, [(3, 1)], is_vacant, update="tempering")


@case
def dilute_ising_three_cold_phases() -> Case:
    return summed(
        cf.DiluteIsing("torus:4x4", 30), exact.dilute(2, first=-1), [(0, 0)], is_vacant
    )


@case
def dilute_ising_short_edges() -> Case:
    graph = path([1.0, 1e-6, 0.5, 1e-3, 1e-9, 2.0], {0: 1, 6: -1})
    return summed(
        cf.DiluteIsing(graph), exact.dilute(2, first=-1), [3], is_first_colour
    )


@case
def dilute_ising_rare_vacancy() -> Case:
    graph = faces("box:4x4", all=1)
    answer = exact.mean(exact.dilute(2, first=-1), graph, 4, [5], is_vacant)
    return Case(
        cf.DiluteIsing(graph, 4), answer, lambda spins: spins[5, 0] == 0, is_rare=True
    )


@case
def dilute_potts_three_colours_meet() -> Case:
    model = cf.DilutePotts(faces("grid:6x5", left=1, right=2, top=3), 2)
    return summed(model, exact.dilute(3), [(2, 1)], is_first_colour)


@case
def dilute_potts_small_torus() -> Case:
    model = cf.DilutePotts("torus:3x3", 1.75, q=6, leave=4, enter=0.1)
    return summed(model, exact.dilute(6, 4, 0.1), [(0, 0)], is_vacant)


@case
def dilute_potts_first_order() -> Case:
    return on_complete_graph(24, 0.985, "auto")


@case
def dilute_potts_superheated() -> Case:
    return on_complete_graph(40, 0.86, "auto")


@case
def dilute_potts_first_order_tempered() -> Case:
    return on_complete_graph(24, 0.985, "tempering")


@case
def chain_of_two_wells() -> Case:
    model = cf.Chain("torus:4x3", 1.5, rates=LADDER)
    return summed(model, exact.jumps(LADDER), [(0, 0)], lambda state: state < 2)


@case
def chain_between_its_ends() -> Case:
    model = cf.Chain(faces("grid:7x2", left=0, right=3), 4, rates=LADDER)
    return summed(model, exact.jumps(LADDER), [(2, 0)], lambda state: state < 2)
