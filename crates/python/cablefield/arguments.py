"""The types of arguments, and the checks that the compiled module's types need."""

from __future__ import annotations

import operator
import os
from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Reals: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
FilePath: TypeAlias = str | os.PathLike[str]
#: A number, or a text like "pi/2" or "-2lambda".
Level: TypeAlias = float | str


def whole(name: str, value: Any) -> int:
    """A whole number from 0 up, which may be written like 1e6."""
    if isinstance(value, float) and value.is_integer():
        number = int(value)
    else:
        number = operator.index(value) if hasattr(value, "__index__") else -1
    if not 0 <= number < 2**64:
        raise ValueError(
            f"{name} must be a whole number from 0 to 2^64 - 1, not {value!r}"
        )
    return number


def reals(name: str, values: ArrayLike) -> Reals:
    """An array of real numbers, with no copy if it is one already."""
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise ValueError(f"{name} must be real, not complex")
    return np.require(array, np.float64, "A")


def check_type(name: str, value: object, kind: type, example: str) -> None:
    """Fails unless an argument is of this kind."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {example}, not {value!r}")


def check_options(what: str, given: Iterable[str], known: Collection[str]) -> None:
    """Fails unless all the keywords that were given to a call are known."""
    for name in given:
        if name not in known:
            choices = ", ".join(known)
            raise TypeError(f"{what} has no option {name!r}: choose from {choices}")


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The same array, read-only, so that it can be kept and handed out."""
    array.flags.writeable = False
    return array
