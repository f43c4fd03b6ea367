"""A field and all that comes from it, and how they pickle.

A pickle holds what has been revealed as data, in the format of a saved field. Reflected
and resampled fields read from their parent's paths. A pickle holds each path once, so
the copies of fields that are pickled together share them too.
"""

from __future__ import annotations

import itertools
import os
import secrets
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from cablefield import _core
from cablefield.law import Law


def _fresh_tokens() -> None:
    """Starts numbers that no other process has, and that Rust never gives out."""
    global _tokens
    _tokens = itertools.count(2**62 + secrets.randbits(62))


_tokens: Iterator[int]
_fresh_tokens()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_fresh_tokens)


def fresh_token() -> int:
    """The number by which a new field or set is known in every copy of it."""
    return next(_tokens)


class Family:
    """What a field shares with its sets, and with the fields that came from it.

    `sets` has the tokens of the sets found so far. A copy accepts those, and none that
    the original finds later, since by then the two are different paths.
    """

    __slots__ = ("model", "seed", "sets")

    def __init__(self, model: Law, seed: int | None, sets: Iterable[int] = ()) -> None:
        self.model, self.seed, self.sets = model, seed, set(sets)

    def __reduce__(self) -> tuple[Any, ...]:
        return Family, (self.model, self.seed, sorted(self.sets))


class Member:
    """A field, or something that was found on one."""

    _family: Family
    _core: Any

    def __copy__(self) -> Member:
        return self


class SharedPath:
    """Stands for a path while it is being pickled, and comes back as the path itself."""

    def __init__(self, model: Law, core: _core.Path) -> None:
        self.model, self.core = model, core

    def __reduce__(self) -> tuple[Any, ...]:
        return _path, (self.model, self.core.to_bytes())


# A pickler keeps alive what it has written, so it meets the same stand-in again.
_shared: weakref.WeakValueDictionary[int, SharedPath] = weakref.WeakValueDictionary()


def shared_paths(model: Law, field: _core.Field) -> list[SharedPath]:
    """The paths that a field reads from."""
    return [
        _shared.setdefault(path.address(), SharedPath(model, path))
        for path in field.paths()
    ]


def _path(model: Law, data: bytes) -> _core.Path:
    return _core.Path.from_bytes(data, model._core)
