"""Opens the pickles of fields that version 0.1.0 wrote, which refer to these names.

Such a pickle holds a field's vertex values, its seed, and a journal of the questions
that it was asked. Asking them again gives the same path only if the draws are the same.
The fixtures of the tests show which are, and any other journal is refused.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple

from cablefield import _core
from cablefield.arguments import Reals
from cablefield.family import Family, Member
from cablefield.models import Model

#: A larger axis or end of an arc is refused now, and so would reveal nothing.
_LARGEST_ANGLE = 1e12

#: The models that draw otherwise where an edge first leaves a hemisphere or a state.
_WITH_OTHER_CUTS = ("sphere", "dilute-ising", "dilute-potts", "chain")

#: The methods that ask only for values, as long as no cut has been drawn.
_FOR_VALUES = ("at", "refine", "reveal", "picture")

#: The methods that draw as those of a journal did, where these now draw otherwise.
_AS_RECORDED = {"resample_outside": "resample_outside_as_first_released"}


class Earlier(NamedTuple):
    """Stands, among the arguments of a question, for the answer to an earlier one."""

    token: int


#: By the token of its answer: the token of what was asked, the method, its arguments.
Journal = dict[int, tuple[int, str, tuple[Any, ...]]]
#: A family, and each answer by its token. Those that no object claims are soon freed.
Replayed = tuple[Family, dict[int, Any]]


def _changed_draws(model: Model, journal: Journal) -> str | None:
    """What in a journal this version would draw otherwise than 0.1.0 did."""
    methods = {method for _, method, _ in journal.values()}
    if "resample_outside" in methods and model.name != "gff":
        return "a field that a Markov chain resampled"
    is_brownian = model.name in ("gff", "villain") and "mass" not in model._parameters
    if is_brownian and (changed := _changed_on_explored_field(model, journal)):
        return changed
    if model.name in _WITH_OTHER_CUTS and _rests_on_cuts(journal):
        return "end points of clusters of spheres or of states"
    for _, _, arguments in journal.values():
        angles = [] if model._kind == "heights" else _numbers(arguments)
        if any(_LARGEST_ANGLE < abs(angle) < math.inf for angle in angles):
            return "a question about an angle beyond 1e12"
    return None


class _Bands(NamedTuple):
    """What all edges were asked: the walls of a band, or else the two sides of an axis."""

    walls: tuple[float, float] | None
    axis: float = 0.0
    has_cuts: bool = True

    def is_nested_with(self, later: _Bands) -> bool:
        if (self.walls, self.axis) == (later.walls, later.axis):
            return True
        if not (self.has_cuts and self.walls and later.walls):
            return False
        (low, high), (other_low, other_high) = self.walls, later.walls
        is_wider = low <= other_low and other_high <= high
        return is_wider or (other_low <= low and high <= other_high)

    def is_wider_than(self, later: _Bands) -> bool:
        if not (self.walls and later.walls) or self.walls == later.walls:
            return False
        return self.walls[0] <= later.walls[0] and later.walls[1] <= self.walls[1]


#: What a mesh leaves, or a question to a field that reads from the same path.
_NESTED_WITH_NONE = _Bands(None, math.nan)


def _changed_on_explored_field(model: Model, journal: Journal) -> str | None:
    """A Brownian path draws otherwise a mesh that is not its first question, a set
    whose band is not nested with all that came before, such clusters after a set or a
    mesh, and a two-valued set inside a wider set.

    Reflected and resampled fields draw as they did.
    """
    top = math.inf if model._kind == "heights" else math.pi
    descended: set[int] = set()
    asked: dict[int, _Bands] = {}
    # The sets and meshes of the first field.
    with_knots: list[_Bands] = []
    for index, (token, (subject, method, arguments)) in enumerate(journal.items()):
        if subject in descended or method in ("reflect", "resample_outside"):
            descended.add(token)
            if method not in ("reflect", "resample_outside", "at"):
                asked[token] = _NESTED_WITH_NONE
            continue
        if method == "clusters":
            axis, level = arguments
            bands = _Bands(None if level is None else (level, top), axis)
            is_nested = all(earlier.is_nested_with(bands) for earlier in asked.values())
            if with_knots and not is_nested:
                return "clusters whose band is not nested with the earlier questions"
            asked[token] = bands._replace(has_cuts=False)
            continue
        if method == "refine":
            if index > 0:
                return "a mesh of a field that was asked something before"
            asked[token] = _NESTED_WITH_NONE
            with_knots.append(_NESTED_WITH_NONE)
            continue
        if method == "local_set":
            _, low, high = arguments
            bands = _Bands((low, top if high is None else high))
            is_two_valued = high not in (None, top) and math.isfinite(high - low)
            if is_two_valued and any(own.is_wider_than(bands) for own in with_knots):
                return "a two-valued set whose band lies inside that of an earlier set"
        elif method == "cluster":
            bands = _Bands(None, arguments[1])
        elif method in ("lengths", "picture") and subject in asked:
            # These draw the end points of all clusters.
            bands = asked[subject]._replace(has_cuts=True)
        else:
            continue
        if not all(earlier.is_nested_with(bands) for earlier in asked.values()):
            return "a set whose band is not nested with the earlier questions"
        asked[token] = bands
        with_knots.append(bands)
    return None


def _rests_on_cuts(journal: Journal) -> bool:
    """Whether an answer may depend on where an edge leaves a cluster.

    The labels of all clusters do not, but whatever else is asked after them does.
    """
    questions = [(method, arguments) for _, method, arguments in journal.values()]
    later = list(itertools.dropwhile(lambda own: own[0] in _FOR_VALUES, questions))
    return any(own[0] != "clusters" or own != later[0] for own in later)


def _numbers(arguments: tuple[Any, ...]) -> Iterator[float]:
    for argument in arguments:
        if isinstance(argument, float):
            yield argument
        elif isinstance(argument, tuple):
            yield from _numbers(argument)


def _replay(
    version: str, model: Model, values: Reals, seed: int, first: int, journal: Journal
) -> Replayed:
    if changed := _changed_draws(model, journal):
        raise pickle.UnpicklingError(
            f"this pickle of cablefield {version} has {changed}, which version "
            f"{_core.VERSION} would draw otherwise. Convert it with version 0.1.1, in "
            "an environment of its own, and open the new file here. URL is that of "
            "cablefield's repository, or file:///PATH of a checkout: "
            "pip install git+URL@c1a435e && "
            "python -m cablefield.convert OLD.pkl NEW.pkl"
        )
    family = Family(model, seed)
    answers: dict[int, Any] = {first: model._core.restore(values, seed).known_as(first)}
    for token, (subject, method, recorded) in journal.items():
        # A question that failed may have revealed something first.
        with contextlib.suppress(ValueError, KeyError):
            arguments = [
                answers[own.token] if isinstance(own, Earlier) else own
                for own in recorded
            ]
            ask = getattr(answers[subject], _AS_RECORDED.get(method, method))
            answer = ask(*arguments)
            if isinstance(answer, (_core.Field, _core.Set)):
                answer = answer.known_as(token)
            if isinstance(answer, _core.Set):
                family.sets.add(token)
            answers[token] = answer
    return family, answers


def _claim(kind: type[Member], replayed: Replayed, token: int) -> Member:
    member = kind.__new__(kind)
    member._family, member._core = replayed[0], replayed[1][token]
    return member
