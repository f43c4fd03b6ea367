"""What clusters and holes share: a table of them, and each by its number."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from cablefield.arguments import Indices, Reals, frozen
from cablefield.graph import Graph

Part = TypeVar("Part")


class Numbered(Generic[Part]):
    """Disjoint sets with a table of them. Each becomes a `Set` when it is asked for."""

    _core: Any

    @property
    def graph(self) -> Graph:
        """The graph that they lie on."""
        raise NotImplementedError

    def _get(self, number: int) -> Part:
        raise NotImplementedError

    def __len__(self) -> int:
        count: int = self._core.count()
        return count

    @overload
    def __getitem__(self, index: int) -> Part: ...
    @overload
    def __getitem__(self, index: slice | list[int] | NDArray[Any]) -> list[Part]: ...
    def __getitem__(self, index: Any) -> Part | list[Part]:
        if isinstance(index, slice):
            return list(map(self._get, range(len(self))[index]))
        if np.ndim(index):
            return list(map(self._get, self._numbers(index)))
        number = operator.index(index)
        if not -len(self) <= number < len(self):
            raise IndexError(f"no number {number}: there are {len(self)}, from 0")
        return self._get(number % len(self))

    def __iter__(self) -> Iterator[Part]:
        return map(self._get, range(len(self)))

    def _numbers(self, which: Any) -> list[int]:
        """Those that a list of numbers, or a mask, picks."""
        numbers: list[int] = np.arange(len(self))[which].ravel().tolist()
        return numbers

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """The number of the one that each vertex is in; −1 if it is in none."""
        labels: NDArray[np.int32] = self._core.labels().view(np.int32)
        return labels.reshape(self.graph.shape)

    @cached_property
    def sizes(self) -> Indices:
        """The number of vertices of each."""
        return frozen(self._core.sizes())

    @cached_property
    def lengths(self) -> Reals:
        """The length of each."""
        return frozen(self._core.lengths())
