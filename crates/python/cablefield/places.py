"""From the ways that users name places to the indices that the compiled module reads."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core
from cablefield.arguments import Indices, reals
from cablefield.labels import Text
from cablefield.points import Located, Point, Points, at_vertices, gathered, is_many

Shape = tuple[int, ...]


class Locator:
    """Finds places on one graph. A label always wins over a name like "center"."""

    def __init__(self, core: _core.Graph, labels: Text) -> None:
        self.core, self.spelling, self.sides = core, labels, core.sides()
        self.shape: Shape = tuple(self.sides or [core.vertex_count()])

    def one(self, place: Any) -> int | tuple[int, float]:
        """A single place."""
        if type(place) is Point:
            return _edge_number(place.edge), place.offset
        if is_many(place):
            if isinstance(place, np.ndarray) and place.size == len(self.shape):
                return self.one(
                    tuple(place.tolist()) if place.size > 1 else place.item()
                )
            raise ValueError(f"one point is needed here, not a {type(place).__name__}")
        return self.core.locate(self.spelling.name(place))

    def locate(self, places: Any) -> tuple[Located, Shape]:
        """One place or many, and the shape of an answer about them."""
        if not is_many(places):
            return self.one(places), ()
        if isinstance(places, Points):
            return (places.edge.ravel(), places.offset.ravel()), places.edge.shape
        if isinstance(places, np.ndarray):
            return self._array(places)
        located = gathered(map(self.one, places))
        return located, located[0].shape

    def _array(self, places: np.ndarray[Any, Any]) -> tuple[Located, Shape]:
        """An array of labels. Those of a lattice have their coordinates last."""
        if places.dtype.kind == "b":
            if places.shape != self.shape:
                raise ValueError(f"a mask of vertices has the shape {self.shape}")
            indices = np.flatnonzero(places)
            return at_vertices(indices), indices.shape
        if self.sides is None or places.dtype.kind not in "iu":
            return gathered(map(self.one, places.ravel().tolist())), places.shape
        rows = places if len(self.sides) > 1 else places[..., None]
        if rows.shape[-1:] != (len(self.sides),):
            raise ValueError(
                f"a vertex of this lattice has {len(self.sides)} coordinates, which go "
                f"along the last axis of an array, and this one has shape {places.shape}"
            )
        flat = rows.reshape(-1, len(self.sides))
        try:
            indices = np.ravel_multi_index(tuple(flat.T), self.sides)
        except ValueError:
            outside = flat[((flat < 0) | (flat >= self.sides)).any(axis=1)]
            self.one(tuple(outside[0].tolist()))
            raise
        return at_vertices(indices), rows.shape[:-1]

    def locate_or_all(self, places: Any) -> tuple[Located, Shape]:
        """As `locate`, with None for all vertices."""
        if places is not None:
            return self.locate(places)
        self.core.build()
        return at_vertices(np.arange(self.core.vertex_count())), self.shape

    def region(self, where: Any) -> Located:
        """One place or many, among which may be names of sets of vertices."""
        if isinstance(where, (Points, np.ndarray)):
            return self.locate(where)[0]
        if is_many(where):
            return gathered(map(self.region, where))
        try:
            return self.one(where)
        except KeyError:
            if not isinstance(where, str):
                raise
        return at_vertices(self.core.select(self.spelling.name(where)))

    def index(self, where: Any) -> Any:
        """The index of a vertex, or those of many."""
        located = self.region(where)
        if isinstance(located, int):
            return located
        is_held_point = np.ravel(located[0]) >= self.core.vertex_count()
        if not np.isnan(located[1]).all() or is_held_point.any():
            raise ValueError(
                "a vertex is needed here, not a point inside an edge: make it one with "
                "Graph.subdivide_at"
            )
        return located[0]

    def inside(self, edge: ArrayLike, offset: ArrayLike) -> Point | Points:
        """Points by edge and offset, which must lie on the graph."""
        if type(edge) is int and isinstance(offset, float):
            self.core.check((_edge_number(edge), offset))
            return Point(edge, float(offset))
        edges, offsets = np.broadcast_arrays(edge, reals("an offset", offset))
        if edges.dtype.kind not in "iu" and edges.size:
            raise ValueError(f"an edge is given by its number, not by {edge!r}")
        if np.isnan(offsets).any():
            raise ValueError("an offset must be a number, not NaN")
        _edge_number(int(edges.min(initial=0)))
        points = Points(edges.astype(np.int64), offsets.copy())
        self.core.check(self.locate(points)[0])
        return points if edges.ndim else points[0]

    def labels(self, indices: Indices) -> list[Any]:
        """The labels of vertices."""
        return list(map(self.spelling.label, map(self.core.name, indices.tolist())))


def _edge_number(edge: int) -> int:
    if not 0 <= edge < 2**63:
        raise KeyError(f"no edge {edge}: the edges count from 0")
    return int(edge)
