"""What a run is asked to do, and how the compiled module is told."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core
from cablefield.arguments import Level, check_options, reals, whole
from cablefield.field import Field
from cablefield.law import Law
from cablefield.points import Place, Region

Update: TypeAlias = Literal["auto", "clusters", "wolff", "tempering"]
Function: TypeAlias = Callable[[Field], ArrayLike]
#: Seconds, or text like "3h50m".
Time: TypeAlias = str | float | datetime.timedelta
Observed: TypeAlias = str | Mapping[str, Function]

#: An array of more numbers than this is a map or a profile, which `map=` gives cheaply.
MOST_COMPONENTS = 10_000


class Options(TypedDict, total=False):
    """The options of `Model.run` and `scan`, which are those of `cablefield run`."""

    sweeps: float | None
    rel_error: float | None
    time: Time | None
    warmup: float | None
    chains: int | None
    update: Update
    observe: Observed | Iterable[Observed] | None
    at: Place | None
    from_: Region | None
    to: Region | None
    radius: ArrayLike | None
    threshold: ArrayLike | None
    level: ArrayLike | Sequence[Level] | None
    band: tuple[Level, Level] | None
    profile: bool
    map: bool
    around: float | None
    estimator: Literal["auto", "plain"]
    route: Literal["auto", "lazy", "whole"]


def seconds(time: Time | None) -> str | None:
    """A time as the command reads it."""
    if isinstance(time, datetime.timedelta):
        time = time.total_seconds()
    return None if time is None else str(time)


def located(model: Law, seed: int | None, options: Options) -> dict[str, Any]:
    """The options as `run.rs` reads them, for one model."""
    check_options("a run", options, Options.__annotations__)
    given: dict[str, Any] = {k: v for k, v in options.items() if v is not None}
    places = model.graph._places
    names, functions = _observed(given.get("observe"))
    counts = {
        name: whole(name, given[name]) if name in given else None
        for name in ("sweeps", "warmup", "chains")
    }
    return counts | {
        "seed": seed,
        "rel_error": given.get("rel_error"),
        "time": seconds(given.get("time")),
        "update": given.get("update", "auto"),
        "observe": names,
        "functions": _measures(model, functions),
        "at": places.one(given["at"]) if "at" in given else None,
        "start": places.region(given.get("from_", [])),
        "to": places.region(given.get("to", [])),
        "radius": reals("a radius", given.get("radius", [])).ravel().tolist(),
        "threshold": reals("a threshold", given.get("threshold", [])).ravel().tolist(),
        "levels": _levels(given.get("level")),
        "band": _band(given.get("band")),
        "profile": bool(given.get("profile")),
        "map": bool(given.get("map")),
        "around": given.get("around"),
        "estimator": given.get("estimator", "auto"),
        "route": given.get("route", "auto"),
    }


def _band(band: Any) -> list[str] | None:
    """Two levels, or none."""
    levels = _levels(band)
    if len(levels) not in (0, 2):
        raise ValueError(f"band= takes two levels, not {band!r}")
    return levels or None


def _levels(level: Any) -> list[str]:
    """One level, a list of them, or none, as the command spells them."""
    if level is None:
        return []
    if np.asarray(level).dtype.kind == "U":
        given = np.asarray(level, object).ravel()
        return [part for own in given for part in str(own).split(",")]
    levels = list(map(repr, reals("a level", level).ravel().tolist()))
    if not levels:
        raise ValueError("level= takes a number, or a list of at least one")
    return levels


def _observed(observe: Any) -> tuple[list[str] | None, dict[str, Function]]:
    """The names of our observables, if any are given, and the user's functions."""
    if observe is None:
        return None, {}
    names: list[str] = []
    functions: dict[str, Function] = {}
    is_one = isinstance(observe, (str, Mapping)) or callable(observe)
    for item in [observe] if is_one else observe:
        if isinstance(item, str):
            names.extend(name.strip() for name in item.split(","))
        elif isinstance(item, Mapping) and all(map(callable, item.values())):
            functions.update(item)
        else:
            raise TypeError(
                "observe= takes names, and functions of the field with their names, "
                f"like ['cos', {{'mine': function}}], not {item!r}"
            )
    return names, functions


def _measures(
    model: Law, functions: dict[str, Function]
) -> list[tuple[str, tuple[int, ...], _Measure]]:
    """Each function with its name and its shape, which one trial field shows."""
    if not functions:
        return []
    trial = Field._drawn(model, *model._core.fields(0, "auto", 8, 1).step())
    measures = [_Measure(model, *named, trial) for named in functions.items()]
    return [(measure.name, measure.shape, measure) for measure in measures]


class _Measure:
    """A user's function, as a run calls it."""

    def __init__(self, model: Law, name: str, function: Function, trial: Field) -> None:
        self.model, self.name, self.function = model, name, function
        value = np.asarray(function(trial))
        if value.dtype.kind not in "biuf" or not 0 < value.size <= MOST_COMPONENTS:
            raise ValueError(
                f"observable {name} must give a real number, or an array of up to "
                f"{MOST_COMPONENTS}, not {value.size} of type {value.dtype}"
            )
        self.shape = value.shape

    def __call__(self, core: _core.Field) -> list[float]:
        value = np.asarray(
            self.function(Field._drawn(self.model, core, None)), np.float64
        )
        if value.shape != self.shape:
            raise ValueError(
                f"observable {self.name} gave shape {self.shape}, and then {value.shape}"
            )
        numbers: list[float] = value.ravel().tolist()
        return numbers
