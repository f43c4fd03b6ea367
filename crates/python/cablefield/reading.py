"""The options of reading a network, and what its reader says, in Python's words."""

from __future__ import annotations

import contextlib
import re
import sys
import warnings
from collections.abc import Iterator
from types import FrameType
from typing import Any, Literal, TypeAlias

from cablefield import _core

Opposite: TypeAlias = Literal["join", "keep"]
Format: TypeAlias = Literal["edges", "adjacency", "matrix", "distances"]
Crs: TypeAlias = Literal["degrees", "planar"]
YesOrNo: TypeAlias = bool | Literal["yes", "no"]
#: The name of a column, or its number from 1 in a list with no header.
Column: TypeAlias = str | int

_COLUMNS = ("source", "target", "length", "conductance")
_QUESTIONS = ("header", "comments")
_OPTIONS = (*_COLUMNS, *_QUESTIONS, "opposite", "format", "crs", "snap")
_VALUES = "yes|no|unit|join|keep|edges|adjacency|matrix|distances|degrees|planar"
_OPTION = re.compile(rf"--({'|'.join(_OPTIONS)})\b(?: ({_VALUES}|COLUMN|[\d.]*\d)\b)?")


def read_options(**given: Any) -> dict[str, Any]:
    """The options as `reading.rs` reads them."""
    options: dict[str, Any] = dict.fromkeys(_OPTIONS)
    for name, value in given.items():
        if value is None:
            continue
        if name in _COLUMNS:
            value = str(value)
        elif name in _QUESTIONS and not isinstance(value, bool):
            if value not in ("yes", "no"):
                raise ValueError(f"{name}= is True or False, not {value!r}")
            value = value == "yes"
        options[name] = value
    return options


def _as_keywords(message: str) -> str:
    """A message with `header=True` where the command has `--header yes`."""

    def keyword(option: re.Match[str]) -> str:
        name, value = option[1], option[2] or ""
        if name in _QUESTIONS and value in ("yes", "no"):
            return f"{name}={value == 'yes'}"
        return f"{name}={value!r}" if value.islower() else f"{name}={value}"

    return _OPTION.sub(keyword, message)


@contextlib.contextmanager
def asking_for_keywords() -> Iterator[None]:
    """Makes the reader's errors ask for keyword arguments."""
    try:
        yield
    except (ValueError, KeyError) as error:
        error.args = tuple(_as_keywords(str(part)) for part in error.args)
        raise


def warn_of(core: _core.Graph, name: str) -> None:
    """Issues a graph's warnings, at the line of the user's code that asked for it."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    for warning in core.warnings():
        warnings.warn(f"{name}: {_as_keywords(warning)}", stacklevel=level)
