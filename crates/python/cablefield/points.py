"""Points inside edges, one or many."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from cablefield.arguments import Indices, Reals, frozen

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Point:
    """The point at `offset` from the first end of an edge. `Graph.point` makes one."""

    edge: int
    offset: float


class Points:
    """Many points, as the arrays `edge` and `offset`. `Graph.point` makes them."""

    def __init__(self, edge: Indices, offset: Reals) -> None:
        self._columns: tuple[NDArray[Any], ...] = (frozen(edge), frozen(offset))

    @property
    def edge(self) -> Indices:
        """The number of each point's edge."""
        return self._columns[0]

    @property
    def offset(self) -> Reals:
        """The distance of each point from the first end of its edge."""
        return self._columns[1]

    def __len__(self) -> int:
        return self.edge.size

    def __iter__(self) -> Iterator[Point]:
        return map(Point, self.edge.ravel().tolist(), self.offset.ravel().tolist())

    @overload
    def __getitem__(self, index: int) -> Point: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> Points: ...
    def __getitem__(self, index: Any) -> Point | Points:
        edge, offset = self.edge.ravel()[index], self.offset.ravel()[index]
        return Points(edge, offset) if edge.ndim else Point(int(edge), float(offset))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} points>"


class Values(Points):
    """Points with a field's values there: the arrays `edge`, `offset` and `value`."""

    def __init__(self, edge: Indices, offset: Reals, value: Reals) -> None:
        self._columns = (frozen(edge), frozen(offset), frozen(value))

    @property
    def value(self) -> Reals:
        """The field's value at each point."""
        return self._columns[2]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each point. A vector has a column for each component."""
        import pandas as pd

        values = (
            {"value": self.value}
            if self.value.ndim == 1
            else {f"value{k}": column for k, column in enumerate(self.value.T)}
        )
        return pd.DataFrame({"edge": self.edge, "offset": self.offset, **values})


class Ends(Values):
    """Where a set ends. Beside the `value` on the set there is that just `outside`."""

    def __init__(
        self, edge: Indices, offset: Reals, value: Reals, outside: Reals
    ) -> None:
        self._columns = tuple(map(frozen, (edge, offset, value, outside)))

    @property
    def outside(self) -> Reals:
        """It differs from `value` only where the field jumps."""
        return self._columns[3]


#: A vertex's label, a `Point`, or a point as the command spells it, like "center".
Place: TypeAlias = Hashable
#: Many of those, in anything but a tuple, since a tuple is a label.
Places: TypeAlias = Points | Iterable[Place]
#: A place, many places, or a name for a set of vertices, like "left" or "leaves".
Region: TypeAlias = Place | Places
#: What the compiled module reads as points: see `arrays.rs`.
Located: TypeAlias = int | tuple[int, float] | tuple[Indices, Reals]


def is_many(places: object) -> bool:
    """Whether this is several places, and not the label of one."""
    return type(places).__hash__ is None or isinstance(
        places, (Points, range, Iterator)
    )


def gathered(parts: Iterable[Located]) -> tuple[Indices, Reals]:
    """Located points, one after the other."""
    pairs: list[Any] = [
        (part, np.nan) if isinstance(part, int) else part for part in parts
    ]
    numbers, offsets = zip(*pairs, strict=True) if pairs else ((), ())
    if any(isinstance(number, np.ndarray) for number in numbers):
        return np.hstack(numbers), np.hstack(offsets)
    return np.array(numbers, np.int64), np.array(offsets, np.float64)


def at_vertices(indices: Indices) -> tuple[Indices, Reals]:
    """Vertices as located points."""
    return indices, np.broadcast_to(np.nan, indices.shape)


def shaped(values: NDArray[Any], shape: tuple[int, ...]) -> Any:
    """Values in the shape of the points that they are for; a number for one point."""
    return values.reshape(shape) if shape else values.item()
