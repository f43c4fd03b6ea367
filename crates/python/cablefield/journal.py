"""What has been asked of a field, so that a pickle of it is the same path.

A field samples inside its edges when it is asked, with draws that depend only on its
seed and on the questions so far. So its vertex values, its seed and those questions
are all of it, and unpickling asks them again. Reflected and resampled fields read
from their parent's path, so a field and all that comes from it share one journal.
"""

import contextlib
import itertools
import os
import pickle
import secrets
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from cablefield import _core
from cablefield.arguments import Reals

if TYPE_CHECKING:
    from cablefield.models import Model


def _fresh_tokens() -> None:
    """Starts numbers that no other process has, and that Rust never gives out."""
    global _tokens
    _tokens = itertools.count(2**62 + secrets.randbits(62))


_tokens: Iterator[int]
_fresh_tokens()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_fresh_tokens)


class Earlier(NamedTuple):
    """Stands, among the arguments of a question, for the answer to an earlier one."""

    token: int


class Journal:
    """The questions put to one field and to all that came from it, in order.

    Each has a token, by which its answer is known in every copy. The first field has
    one too. With no seed, the field is not ours alone, and cannot be drawn again.
    """

    __slots__ = ("entries", "first", "lock", "model", "seed", "token")

    def __init__(
        self,
        model: "Model",
        field: _core.Field,
        seed: int | None,
        token: int | None = None,
    ) -> None:
        self.token = token or next(_tokens)
        self.model, self.first, self.seed = model, field.known_as(self.token), seed
        #: By token: the token of what was asked, the method, and its arguments.
        self.entries: dict[int, tuple[int, str, tuple[Any, ...]]] = {}
        self.lock = threading.Lock()

    def ask(
        self, subject: "Answer", method: str, arguments: tuple[Any, ...]
    ) -> tuple[int, Any]:
        """Calls a method of a compiled object. Returns its token and its answer."""
        recorded = arguments
        for argument in arguments:
            if isinstance(argument, Answer):
                recorded = tuple(map(self._recorded, arguments))
                arguments = tuple(getattr(own, "_core", own) for own in arguments)
                break
        token, entry = next(_tokens), (subject._token, method, recorded)
        with self.lock:
            try:
                return token, _core.ask(
                    self.entries, token, entry, subject._core, method, arguments
                )
            except (MemoryError, TypeError):
                # It was refused before it began.
                del self.entries[token]
                raise

    def _recorded(self, argument: Any) -> Any:
        if not isinstance(argument, Answer):
            return argument
        if argument._token not in self.entries:
            raise ValueError(
                "that set was explored on another field, so it says nothing about "
                "this one"
            )
        return Earlier(argument._token)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.seed is None:
            raise pickle.PicklingError(
                "a field that a run lends to an observable cannot be pickled: keep its "
                "vertex_values, or take fields from Model.fields"
            )
        with self.lock:
            entries = self.entries.copy()
        start = (self.model, self.first.vertex_values(), self.seed, self.token)
        return _replay, (_core.VERSION, *start, entries)


#: A journal, and each answer by its token. Those that no object claims are soon freed.
Replayed = tuple[Journal, dict[int, Any]]


def _replay(
    version: str,
    model: "Model",
    values: Reals,
    seed: int,
    first: int,
    entries: dict[int, tuple[int, str, tuple[Any, ...]]],
) -> Replayed:
    if entries and version != _core.VERSION:
        raise pickle.UnpicklingError(
            f"this field was explored by cablefield {version}, and version "
            f"{_core.VERSION} might draw another path: load it with that one"
        )
    journal = Journal(model, model._core.restore(values, seed), seed, first)
    answers: dict[int, Any] = {first: journal.first}
    for token, entry in entries.items():
        subject, method, recorded = entry
        arguments = tuple(
            answers[own.token] if isinstance(own, Earlier) else own for own in recorded
        )
        # A question that failed may have revealed something first.
        with contextlib.suppress(ValueError, KeyError):
            answers[token] = _core.ask(
                journal.entries, token, entry, answers[subject], method, arguments
            )
    return journal, answers


class Answer:
    """A field, or something that a field gave and that pickles with it."""

    _journal: Journal
    _token: int
    _core: Any

    def __init__(self, journal: Journal, token: int, core: Any) -> None:
        self._journal, self._token, self._core = journal, token, core

    def _ask(self, method: str, *arguments: Any) -> tuple[int, Any]:
        return self._journal.ask(self, method, arguments)

    def __copy__(self) -> "Answer":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _claim, (type(self), self._journal, self._token)


def _claim(kind: type[Answer], replayed: Replayed, token: int) -> Answer:
    answer = kind.__new__(kind)
    Answer.__init__(answer, replayed[0], token, replayed[1][token])
    return answer
