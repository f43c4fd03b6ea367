"""From the ways that users give a boundary, periodic axes or lengths, to what the compiled graph takes."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cablefield import _core
from cablefield.arguments import Indices, Reals, reals
from cablefield.places import Locator
from cablefield.points import gathered


def with_boundary(places: Locator, boundary: Any) -> _core.Graph:
    """The graph with further points held. A value of None is left to the model."""
    if isinstance(boundary, os.PathLike):
        return places.core.with_boundary_file(boundary)
    if hasattr(boundary, "iloc"):
        boundary = _from_pandas(places, boundary)
    if callable(boundary):
        if places.core.boundary_count() == 0:
            raise ValueError(
                "this graph has no boundary for the function to give values to: say "
                "where it holds, like {'outer': function}"
            )
        boundary = {"all": boundary}
    entries = boundary.items() if isinstance(boundary, Mapping) else [(boundary, None)]
    groups = []
    values: list[Any] = []
    for where, value in entries:
        group = gathered([places.region(where)])
        groups.append(group)
        if callable(value):
            values += map(_held, _at_positions(places, group, value))
        else:
            values += [_held(value)] * len(group[0])
    return places.core.with_boundary(gathered(groups), values)


def _held(value: Any) -> Any:
    """A number, a vector, a text like "2lambda", or None."""
    if value is None or isinstance(value, str):
        return value
    given = reals("a boundary value", value)
    if given.ndim > 1:
        raise ValueError("a boundary value is a number or a vector")
    return given.tolist()


def _at_positions(
    places: Locator, points: tuple[Indices, Reals], function: Callable[..., Any]
) -> list[Any]:
    """What a function gives at each point: of its coordinates, or of an array of them."""
    flat = places.core.positions(points)
    if flat is None:
        raise ValueError("a function needs positions: give this graph positions=")
    positions = flat.reshape(-1, len(places.sides or "xy"))
    if positions.shape[1] > 1 and _takes_array(function):
        values = list(map(function, positions))
    else:
        values = [function(*coordinates) for coordinates in positions.tolist()]
    if any(value is None for value in values):
        raise ValueError("the function gave None where a boundary value is needed")
    return values


def _takes_array(function: Callable[..., Any]) -> bool:
    """Whether a function needs just one argument, and does not collect further ones."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        # Functions that are written in C may not say.
        return False
    if any(own.kind == own.VAR_POSITIONAL for own in parameters):
        return False
    positional = (own for own in parameters if own.kind < own.VAR_POSITIONAL)
    return sum(own.default is own.empty for own in positional) == 1


def _from_pandas(places: Locator, series: Any) -> dict[Any, Any] | list[Any]:
    """A Series as values by label; as a mask; or, if it has no numbers, as labels."""
    if series.ndim != 1:
        raise TypeError(
            "a boundary is no table: give one column by label, like "
            "frame.set_index('vertex')['value']"
        )
    cells = series.tolist()
    if series.dtype.kind == "b":
        return list(series.index[series])
    if all(isinstance(cell, str) for cell in cells):
        return list(cells)
    if all(isinstance(cell, tuple) for cell in cells) and _has(places, cells):
        return list(cells)
    # A column of a table has a name, and its index only counts the rows.
    counts_rows = series.name is not None or list(series.index) == [*range(len(cells))]
    is_column = counts_rows and not any(series.index.names)
    if is_column and series.dtype.kind in "iu" and _has(places, cells):
        raise ValueError(
            "this Series could list vertices, or give values by label: give "
            "series.tolist() or series.to_dict()"
        )
    return dict(series.items())


def _has(places: Locator, labels: list[Any]) -> bool:
    """Whether all of these are on the graph."""
    try:
        places.region(labels)
    except KeyError:
        return False
    return True


def periodic_name(name: str, periodic: Any) -> str:
    """The name of a lattice with these axes periodic."""
    axes = np.ravel(periodic)
    if axes.dtype.kind != "b":
        raise TypeError(
            "periodic= is True or False, for all axes or for each, like (True, False), "
            f"not {periodic!r}"
        )
    return _core.Graph.periodic_name(name, axes.tolist())


def flat_lengths(core: _core.Graph, lengths: Any) -> Reals:
    """One length, one for each axis, or one for each edge."""
    if isinstance(lengths, (str, os.PathLike)):
        return core.read_lengths(lengths)
    sides = core.sides()
    is_sequence = isinstance(lengths, (list, tuple)) or np.ndim(lengths) > 1
    if not is_sequence or not any(map(_is_array, lengths)):
        return np.array(reals("the lengths", lengths), ndmin=1)
    if sides is None or len(lengths) != len(sides):
        raise ValueError(
            "give the lengths as one flat array, or on a lattice as an array for each axis"
        )
    parts = []
    for axis, (own, wraps) in enumerate(zip(lengths, core.periodic(), strict=True)):
        shape = [*sides[:axis], sides[axis] - (not wraps), *sides[axis + 1 :]]
        given = reals("the lengths", own)
        try:
            parts.append(np.broadcast_to(given, shape).ravel())
        except ValueError:
            raise ValueError(
                f"the edges along axis {axis} have the shape {tuple(shape)}, and their "
                f"lengths {given.shape}"
            ) from None
    return np.concatenate(parts)


def _is_array(item: object) -> bool:
    return isinstance(item, (list, tuple, np.ndarray))
