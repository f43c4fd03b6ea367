"""What exploring a field gives: local sets, growth, clusters and conditional means."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cablefield import _core
from cablefield._core import Set as CompiledSet
from cablefield.arguments import Indices, Reals, frozen
from cablefield.family import Member, fresh_token
from cablefield.graph import Graph
from cablefield.pictures import Drawable, Picture, View, choices
from cablefield.points import Ends, Place, Places, Region, shaped

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Finding(Member):
    """Something that was found on one field."""

    def __init__(self, field: Member, core: Any) -> None:
        self._family, self._core = field._family, core
        self.field: Any = field
        """The `Field` that it was found on."""

    @property
    def graph(self) -> Graph:
        """The field's graph."""
        return self._family.model.graph

    def __reduce__(self) -> tuple[Any, ...]:
        return _finding, (type(self), self.field, self._core.to_bytes())


def _finding(kind: type[Finding], field: Member, data: bytes) -> Finding:
    compiled = getattr(_core, kind.__name__)
    return kind(field, compiled.from_bytes(data, field._core))


class Set(Finding, Drawable):
    """A local set: a closed part of the cable system, with its exact end points.

    `x in A` says whether it has a point, and `A <= B` whether it lies in another set.
    """

    _core: _core.Set

    @staticmethod
    def _found(field: Member, core: CompiledSet) -> "Set":
        """A set that has just been explored."""
        token = fresh_token()
        field._family.sets.add(token)
        return Set(field, core.known_as(token))

    @property
    def length(self) -> float:
        """Its total length."""
        return self._core.length()

    @property
    def vertex_count(self) -> int:
        """The number of its vertices."""
        return self._core.vertex_count()

    @property
    def cut_count(self) -> int:
        """The number of places where it ends."""
        return self._core.cut_count()

    @property
    def is_empty(self) -> bool:
        """Whether it has no point at all."""
        return self._core.is_empty()

    @property
    def touches_boundary(self) -> bool:
        """Whether it has a vertex of the graph's boundary."""
        return self._core.touches_boundary()

    @property
    def vertices(self) -> list[Any]:
        """The labels of its vertices."""
        return self.graph._places.labels(self._core.vertices())

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """For each vertex of the graph, whether it is in the set."""
        mask = np.zeros(self.graph.shape, np.bool_)
        mask.ravel()[self._core.vertices()] = True
        return frozen(mask)

    @cached_property
    def intervals(self) -> np.recarray[Any, Any]:
        """Its parts on the edges, as records of `edge`, `start` and `end`."""
        columns = [("edge", np.int64), ("start", np.float64), ("end", np.float64)]
        return np.rec.fromarrays(self._core.intervals(), columns)

    @cached_property
    def boundary(self) -> Ends:
        """The points where it ends, with the field's values there and just outside."""
        model = self._family.model
        if model._kind in ("heights", "angles"):
            edge, offset, value = self._core.boundary()
            return Ends(edge, offset, value, value)
        edge, offset, *sides = self._core.cuts()
        return Ends(edge, offset, *(side.reshape(-1, *model._spin) for side in sides))

    @property
    def extent(self) -> Reals | None:
        """The least and greatest value of each coordinate on it, if it has any."""
        extent = self._core.extent()
        return None if extent is None else np.array(extent)

    @cached_property
    def capacity(self) -> float:
        """The conductance between it and the boundary: infinite if they touch."""
        return self._core.capacity()

    def __contains__(self, x: Place) -> bool:
        return self._core.has(self.graph._places.one(x))

    def contains(self, points: Place | Places) -> Any:
        """Whether it has each of many points."""
        located, shape = self.graph._places.locate(points)
        return shaped(self._core.contains(located), shape)

    def resistance(self, points: Place | Places) -> Any:
        """The effective resistance from a point to it and the boundary together."""
        located, shape = self.graph._places.locate(points)
        return shaped(self._core.resistance(located), shape)

    def radius(self, x: Place) -> float:
        """How far from x it reaches: in the sup norm on a lattice, else by distance."""
        return self._core.radius(self.graph._places.one(x))

    def joins(self, first: Region, second: Region) -> bool:
        """Whether one of its components meets both of these, like "left" and "right"."""
        return self._core.joins(*map(self.graph._places.region, (first, second)))

    def complement(self) -> Graph:
        """What lies outside, as a graph with the field's values on its boundary.

        By the strong Markov property, the field outside is the same model on that.
        """
        recipe = (Set.complement, (self,))
        return self.graph._cut(self._core.complement(), "outside a set", recipe)

    def picture(self, **view: "Unpack[View]") -> Picture:
        """Its picture, on the colours of its field."""
        drawn: Picture = self.field.picture(self, **view)
        return drawn

    def __le__(self, other: "Set") -> bool:
        if not isinstance(other, Set):
            return NotImplemented
        if other.graph is not self.graph and other.graph != self.graph:
            raise ValueError("those sets lie on different graphs")
        return other._core.includes(self._core)

    def __repr__(self) -> str:
        return (
            f"<Set of length {self.length:.6g}, with {self.vertex_count} vertices and "
            f"{self.cut_count} cuts>"
        )


class Growth(Finding, Iterator[Set]):
    """A local set as it grows. Each set that it gives contains the last."""

    _core: _core.Growth

    def __next__(self) -> Set:
        core = self._core.step()
        if core is None:
            raise StopIteration
        return Set._found(self.field, core)

    def out_to(self, distance: float) -> Set:
        """Grows to what paths of at most this length reach from the start."""
        return Set._found(self.field, self._core.out_to(float(distance)))

    def finish(self) -> Set:
        """The last set, without the cost of those on the way."""
        return Set._found(self.field, self._core.finish())

    @property
    def has_met_target(self) -> bool:
        """Whether it has reached a point of `until`."""
        return self._core.has_met_target()

    def __repr__(self) -> str:
        return f"<Growth on {self.field!r}>"


class Clusters(Finding, Drawable):
    """The clusters that have a vertex, numbered in the order of their first vertices."""

    _core: _core.Clusters

    def __len__(self) -> int:
        return self._core.count()

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """The cluster of each vertex; −1 below the level or between the two signs."""
        return self._core.labels().view(np.int32).reshape(self.graph.shape)

    @cached_property
    def sizes(self) -> Indices:
        """The number of vertices of each cluster."""
        return frozen(self._core.sizes())

    @cached_property
    def lengths(self) -> Reals:
        """The length of each cluster."""
        return frozen(self._core.lengths())

    def picture(self, **view: "Unpack[View]") -> Picture:
        """Their picture: warm colours for one sign, and cool for the other."""
        chosen = choices(view, self.field._title(), self.graph)
        return Picture(self._core.picture(chosen))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.labels, dtype) if copy else np.asarray(self.labels, dtype)

    def __repr__(self) -> str:
        largest = self.sizes.max(initial=0)
        return f"<{len(self)} clusters, the largest with {largest} vertices>"


class ConditionalMean(Finding):
    """A free field's expectation given a set: the field on it, and harmonic outside."""

    _core: _core.ConditionalMean

    def at(self, points: Place | Places | None = None) -> Any:
        """Its values at points; by default at every vertex."""
        located, shape = self.graph._places.locate_or_all(points)
        return shaped(self._core.at(located), shape)

    def __repr__(self) -> str:
        return f"<ConditionalMean of {self.field!r}>"
