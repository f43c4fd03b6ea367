"""What `help` shows of a function: each option by its name, and types as they were written."""

import inspect
import re
from collections.abc import Iterable, Iterator
from types import FunctionType
from typing import Any

#: The modules of our own functions, and of those that `NamedTuple` writes for us.
_OURS = ("cablefield.", "namedtuple_")
_OPTIONS = re.compile(r"Unpack\[(\w+)\]")


class _AsWritten(str):
    """The text of a type, which is shown without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _as_written(annotation: Any) -> Any:
    text = getattr(annotation, "__forward_arg__", annotation)
    return _AsWritten(text) if isinstance(text, str) else annotation


def _parameters(function: FunctionType) -> Iterator[inspect.Parameter]:
    """Its parameters, with the keys of a `TypedDict` in place of `**options`."""
    for own in inspect.signature(function).parameters.values():
        if unpacked := _OPTIONS.fullmatch(str(own.annotation)):
            for name, kind in function.__globals__[unpacked[1]].__annotations__.items():
                yield inspect.Parameter(
                    name,
                    own.KEYWORD_ONLY,
                    default=_AsWritten("..."),
                    annotation=_as_written(kind),
                )
        else:
            yield own.replace(annotation=_as_written(own.annotation))


def spell_out(public: Iterable[object]) -> None:
    """Gives these functions, and the methods of these classes, such signatures."""
    for thing in public:
        members = inspect.getmembers(thing) if inspect.isclass(thing) else [("", thing)]
        for _, member in members:
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and function.__module__.startswith(_OURS):
                result = _as_written(inspect.signature(function).return_annotation)
                function.__dict__["__signature__"] = inspect.Signature(
                    list(_parameters(function)), return_annotation=result
                )
