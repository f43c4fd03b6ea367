"""Opens the pickles of fields that version 0.1.0 wrote, which refer to these names.

Such a pickle holds a field's vertex values, its seed, and a journal of the questions
that it was asked. Asking them again gives the same path only if the draws are the same.
"""

import contextlib
from typing import Any, NamedTuple

from cablefield import _core
from cablefield.arguments import Reals
from cablefield.family import Family, Member
from cablefield.models import Model


class Earlier(NamedTuple):
    """Stands, among the arguments of a question, for the answer to an earlier one."""

    token: int


#: By the token of its answer: the token of what was asked, the method, its arguments.
Journal = dict[int, tuple[int, str, tuple[Any, ...]]]
#: A family, and each answer by its token. Those that no object claims are soon freed.
Replayed = tuple[Family, dict[int, Any]]


def _replay(
    version: str, model: Model, values: Reals, seed: int, first: int, journal: Journal
) -> Replayed:
    family = Family(model, seed)
    answers: dict[int, Any] = {first: model._core.restore(values, seed).known_as(first)}
    for token, (subject, method, recorded) in journal.items():
        # A question that failed may have revealed something first.
        with contextlib.suppress(ValueError, KeyError):
            arguments = [
                answers[own.token] if isinstance(own, Earlier) else own
                for own in recorded
            ]
            answer = getattr(answers[subject], method)(*arguments)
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
