"""What exploring a field gives: sets, holes, growth, clusters and conditional means."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cablefield import _core
from cablefield._core import Set as CompiledSet
from cablefield.arguments import Indices, Reals, frozen
from cablefield.family import Member, fresh_token
from cablefield.graph import Graph
from cablefield.numbered import Numbered
from cablefield.pictures import Drawable, Picture, View, choices
from cablefield.points import Ends, Place, Places, Points, Region, shaped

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


def _token_on(field: Member) -> int:
    """A token for what has just been revealed of a field."""
    token = fresh_token()
    field._family.sets.add(token)
    return token


class Set(Finding, Drawable):
    """A closed part of the cable system, with its exact end points.

    `x in A` says whether it has a point, and `A <= B` whether it lies in another set.
    `A | B` and `A & B` are the union and the intersection of two sets of one field.
    """

    _core: _core.Set
    #: The clusters or holes that it is one of, and its number there.
    _entry: tuple[Any, int] | None = None

    @staticmethod
    def _found(field: Member, core: CompiledSet) -> Set:
        """A set that has just been explored."""
        return Set(field, core.known_as(_token_on(field)))

    @property
    def is_local(self) -> bool:
        """Whether the Markov property holds for it, so that `resample_outside` takes it.

        A hole, an intersection, an outer boundary and `clusters[i]` are not local.
        """
        return self._core.is_local()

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

    def distance(self, x: Place, y: Place | Places | None = None) -> Any:
        """The chemical distance: the length of the shortest path from x to y inside it.

        It is infinite if there is none. `y` may be many points, and is every vertex
        unless given.
        """
        located, shape = self.graph._places.locate_or_all(y)
        return shaped(self._core.distance(self.graph._places.one(x), located), shape)

    def holes(self) -> Holes:
        """The components of its complement, each of which is a set with its rim."""
        return Holes(self)

    def outer_boundary(self) -> Contour:
        """In the plane, the part of this connected set that faces the far outside."""
        return Contour._traced(self.field, *self._core.outer_boundary(self.field._core))

    def as_graph(self) -> Graph:
        """The set as a graph of its own, held at the field's values where it ends.

        Its vertices come first, and then its ends inside edges. Each interval is an edge.
        """
        recipe = (Set.as_graph, (self,))
        return self.graph._cut(self._core.as_graph(), "inside a set", recipe)

    def complement(self) -> Graph:
        """What lies outside, as a graph with the field's values on its boundary.

        If the set is local, the field outside is the same model on that.
        """
        recipe = (Set.complement, (self,))
        return self.graph._cut(self._core.complement(), "outside a set", recipe)

    def picture(self, **view: Unpack[View]) -> Picture:
        """Its picture: its field, faded outside it."""
        drawn: Picture = self.field.picture(self, **view)
        return drawn

    def _combined(
        self, other: Set, operation: Callable[[CompiledSet, CompiledSet], CompiledSet]
    ) -> Set:
        """Their union or intersection, on the field that has both."""
        for host, guest in ((self, other), (other, self)):
            if guest._core.token() in host._family.sets:
                core = operation(host._core, guest._core)
                field = (
                    host.field if core.is_found_on(host.field._core) else guest.field
                )
                return Set._found(field, core)
        raise ValueError(
            "those sets were explored on different fields, so no one field has both"
        )

    def __or__(self, other: Set) -> Set:
        if not isinstance(other, Set):
            return NotImplemented
        return self._combined(other, CompiledSet.union)

    def __and__(self, other: Set) -> Set:
        if not isinstance(other, Set):
            return NotImplemented
        return self._combined(other, CompiledSet.intersection)

    def __reduce__(self) -> tuple[Any, ...]:
        # Many sets of one table share its pickle, and cost no pass over the graph each.
        if self._entry is not None:
            return operator.getitem, self._entry
        return super().__reduce__()

    def __le__(self, other: Set) -> bool:
        if not isinstance(other, Set):
            return NotImplemented
        if other.graph is not self.graph and other.graph != self.graph:
            raise ValueError("those sets lie on different graphs")
        return other._core.includes(self._core)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} of length {self.length:.6g}, with "
            f"{self.vertex_count} vertices and {self.cut_count} cuts>"
        )


class Contour(Set):
    """A walk along the edge of a set in the plane, and the set of all that it passes."""

    def __init__(self, passed: Set, points: Points, positions: Reals) -> None:
        super().__init__(passed.field, passed._core)
        self.points = points
        """The vertices that it passes and the cuts that it turns back from, in order."""
        self.positions = frozen(positions)
        """The x and y of each of those points."""

    @staticmethod
    def _traced(
        field: Member, core: CompiledSet, edge: Indices, offset: Reals, at: Reals
    ) -> Contour:
        return Contour(Set._found(field, core), Points(edge, offset), at.reshape(-1, 2))

    def __reduce__(self) -> tuple[Any, ...]:
        return Contour, (Set(self.field, self._core), self.points, self.positions)


class Holes(Numbered[Set], Drawable):
    """The components of a set's complement: `holes[i]` is one, with its rim, as a set.

    Those with a vertex come first, in the order of their first vertices, and then those
    inside one edge.
    """

    _core: _core.Holes

    def __init__(self, around: Set) -> None:
        self._around, self._core = around, around._core.holes()

    @property
    def graph(self) -> Graph:
        """The graph that they lie on."""
        return self._around.graph

    def _get(self, number: int) -> Set:
        # A hole reveals nothing that its set had not.
        token = self._around._core.token() or 0
        hole = Set(self._around.field, self._core.get(number).known_as(token))
        hole._entry = (self, number)
        return hole

    def picture(self, **view: Unpack[View]) -> Picture:
        """Their picture: the largest in colours of their own, and the set in grey."""
        chosen = choices(view, self._around.field._title(), self.graph)
        return Picture(self._core.picture(chosen))

    def __reduce__(self) -> tuple[Any, ...]:
        return Holes, (self._around,)

    def __repr__(self) -> str:
        largest = self.sizes.max(initial=0)
        return f"<{len(self)} holes, the largest with {largest} vertices>"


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


class Clusters(Finding, Numbered[Set], Drawable):
    """The clusters that have a vertex, numbered in the order of their first vertices.

    `clusters[i]` is one of them as a set. A vertex below the level, or between the two
    signs, is in none.
    """

    _core: _core.Clusters

    @cached_property
    def signs(self) -> NDArray[np.int32]:
        """The sign of each, which is 1 above a level. For states it is their state."""
        return frozen(self._core.signs())

    @cached_property
    def diameters(self) -> Reals:
        """The greatest distance between two points of each.

        That is in the sup norm on a lattice, and on a network along all its cables.
        """
        return frozen(self._core.diameters())

    @cached_property
    def wraps(self) -> NDArray[np.bool_]:
        """For each cluster and each axis of a torus or a cylinder, whether it goes round."""
        return frozen(np.column_stack(self._core.wraps()))

    @cached_property
    def outermost(self) -> NDArray[np.bool_]:
        """In the plane, for each cluster, whether no other surrounds it."""
        return frozen(self._core.outermost())

    def union(self, which: ArrayLike) -> Set:
        """The clusters that a mask or a list of numbers picks, as one set."""
        return self._known(self._core.union(self._numbers(which)))

    def _get(self, number: int) -> Set:
        cluster = self._known(self._core.union([number]))
        cluster._entry = (self, number)
        return cluster

    def _known(self, core: CompiledSet) -> Set:
        return Set(self.field, core.known_as(self._token))

    @cached_property
    def _token(self) -> int:
        """That of all their sets, since the first reveals the ends of all."""
        return _token_on(self.field)

    def picture(self, **view: Unpack[View]) -> Picture:
        """Their picture: warm colours for one sign, and cool for the other."""
        chosen = choices(view, self.field._title(), self.graph)
        return Picture(self._core.picture(chosen))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.labels, dtype) if copy else np.asarray(self.labels, dtype)

    def __repr__(self) -> str:
        largest = self.sizes.max(initial=0)
        return f"<{len(self)} clusters, the largest with {largest} vertices>"


class ConditionalMean(Finding, Drawable):
    """A free field's expectation given a set: the field on it, and harmonic outside."""

    _core: _core.ConditionalMean

    def at(self, points: Place | Places | None = None) -> Any:
        """Its values at points; by default at every vertex."""
        located, shape = self.graph._places.locate_or_all(points)
        return shaped(self._core.at(located), shape)

    def picture(self, **view: Unpack[View]) -> Picture:
        """Its picture."""
        chosen = choices(view, self.field._title(), self.graph)
        return Picture(self._core.picture(chosen))

    def __repr__(self) -> str:
        return f"<ConditionalMean of {self.field!r}>"
