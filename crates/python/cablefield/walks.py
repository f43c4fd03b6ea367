"""The loops and the excursions of a soup."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, overload

import numpy as np

from cablefield.arguments import Indices, frozen


class Walk(NamedTuple):
    """One loop or excursion, as far as the vertices see it."""

    #: Places in `graph.vertices`. They are one more than the edges, so a loop ends
    #: with its first.
    vertices: Indices
    #: The numbers of the edges that it crosses, in order.
    edges: Indices


class Walks(Sequence[Walk]):
    """The loops or the excursions of a soup. `steps` has the length of each."""

    def __init__(self, steps: Indices, vertices: Indices, edges: Indices) -> None:
        self.steps = frozen(steps)
        self._vertices = frozen(vertices)
        self._edges = frozen(edges)
        self._stops = np.cumsum(steps)

    def __len__(self) -> int:
        return len(self.steps)

    @overload
    def __getitem__(self, index: int) -> Walk: ...
    @overload
    def __getitem__(self, index: slice) -> list[Walk]: ...
    def __getitem__(self, index: int | slice) -> Walk | list[Walk]:
        numbers = range(len(self))
        if isinstance(index, slice):
            return [self[number] for number in numbers[index]]
        number = numbers[index]
        stop = self._stops[number]
        start = stop - self.steps[number]
        vertices = self._vertices[start + number : stop + number + 1]
        return Walk(vertices, self._edges[start:stop])

    def __repr__(self) -> str:
        return f"<{len(self)} walks, of {len(self._edges)} steps in all>"
