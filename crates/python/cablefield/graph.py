"""Metric graphs: their vertices, edges, boundary and potential theory."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cablefield import _core, domains, networks
from cablefield.arguments import FilePath, Indices, Reals, frozen, reals, whole
from cablefield.labels import Coordinates, Text
from cablefield.pictures import Drawable, Picture, View, choices
from cablefield.places import Locator
from cablefield.points import (
    Place,
    Places,
    Point,
    Region,
    at_vertices,
    gathered,
    shaped,
)
from cablefield.reading import (
    Column,
    Crs,
    Format,
    Opposite,
    YesOrNo,
    asking_for_keywords,
    read_options,
    warn_of,
)

if TYPE_CHECKING:
    import networkx as nx
    from scipy import sparse
    from typing_extensions import Unpack

#: Points to hold at the model's default, a dict of their values, the `Path` of a file of
#: both, or a function of position.
Boundary: TypeAlias = Region | Mapping[Any, Any] | Path | Callable[..., Any]
#: One length, one for each axis or edge, an array for each axis, or a file.
Lengths: TypeAlias = ArrayLike | Sequence[ArrayLike] | FilePath
#: A call that gives the same cables again. Without one, a pickle lists them.
Recipe: TypeAlias = tuple[Callable[..., "Graph"], tuple[Any, ...]]


class Graph(Drawable):
    """A metric graph with a boundary. It never changes.

    `name` is a file, or one of box:65x65, grid:8x8, cylinder:64x32, torus:64x64 (in
    any dimension), path:9, cycle:9, disc:32, annulus:8x32, tree:2x10, triangular:33x33
    and honeycomb:33x33. box:49^7 has seven sides of 49. `periodic` says for all axes
    of a lattice, or for each, whether it closes up, as a side like 32p does.
    `boundary` is as for `with_boundary`, and `lengths` as for `with_lengths`. The other
    arguments are the command's options for reading a file, and an error says when one
    is needed.
    A choice that may have changed what the file means is issued as a warning.

    >>> Graph("grid:3x2", boundary={"left": 0.0, "right": 1.0}).boundary
    {(0, 0): 0.0, (0, 1): 0.0, (2, 0): 1.0, (2, 1): 1.0}
    """

    def __init__(
        self,
        name: FilePath,
        *,
        boundary: Boundary | None = None,
        periodic: bool | Sequence[bool] | None = None,
        lengths: Lengths | None = None,
        source: Column | None = None,
        target: Column | None = None,
        length: Column | None = None,
        conductance: Column | None = None,
        opposite: Opposite | None = None,
        format: Format | None = None,
        header: YesOrNo | None = None,
        comments: YesOrNo | None = None,
        crs: Crs | None = None,
        snap: float | None = None,
    ) -> None:
        name = os.fspath(name)
        if periodic is not None:
            name = domains.periodic_name(name, periodic)
        options = read_options(
            source=source,
            target=target,
            length=length,
            conductance=conductance,
            opposite=opposite,
            format=format,
            header=header,
            comments=comments,
            crs=crs,
            snap=snap,
        )
        with asking_for_keywords():
            core = _core.Graph.open(name, options)
        warn_of(core, name)
        if os.path.exists(name):
            self._start(core, Text(), name, None)
        else:
            self._start(core, Coordinates(), name, (Graph, (name,)))
        own = self if lengths is None else self.with_lengths(lengths)
        self._start(own._core, own._labels, name, own._recipe, boundary)

    def _start(
        self,
        core: _core.Graph,
        labels: Text,
        name: str,
        recipe: Recipe | None,
        boundary: Boundary | None = None,
    ) -> Graph:
        if boundary is not None:
            core = domains.with_boundary(Locator(core, labels), boundary)
        self._core, self._labels, self._recipe = core, labels, recipe
        self._places = Locator(core, labels)
        self.name = name
        """What it is called in tables and pictures."""
        return self

    @staticmethod
    def _of(*parts: Any) -> Graph:
        return Graph.__new__(Graph)._start(*parts)

    @staticmethod
    def _read(read: networks.Read, name: str, boundary: Boundary | None) -> Graph:
        core, labels = read
        warn_of(core, name)
        return Graph._of(core, labels, name, None, boundary)

    def _with(self, core: _core.Graph) -> Graph:
        """The same cables with another boundary."""
        return Graph._of(core, self._labels, self.name, self._recipe)

    @staticmethod
    def from_edges(
        edges: Iterable[Sequence[Any]],
        boundary: Boundary | None = None,
        *,
        lengths: ArrayLike | None = None,
        vertices: Iterable[Hashable] | None = None,
        positions: networks.Positions | None = None,
        name: str = "network",
        source: Column | None = None,
        target: Column | None = None,
        length: Column | None = None,
        conductance: Column | None = None,
        opposite: Opposite | None = None,
    ) -> Graph:
        """The graph of edges (tail, head, length), from a list, an array or a table.

        Edges (tail, head) have `lengths`, or length 1. Labels are of any hashable
        type. Whole numbers are sorted and other labels come as they first appear,
        unless `vertices` lists them. `positions` gives each an x and a y for pictures.

        A table, such as a pandas DataFrame, is read as a file with its columns would
        be, and takes the same `source`, `target`, `length`, `conductance` and `opposite`.

        >>> Graph.from_edges([("a", "b", 0.5), ("b", "c", 2)]).distance("a", "c")
        2.5
        """
        options = read_options(
            source=source,
            target=target,
            length=length,
            conductance=conductance,
            opposite=opposite,
        )
        columns = networks.columns_of(edges)
        if columns is not None:
            read = networks.from_table(columns, lengths, vertices, positions, options)
        elif options == read_options():
            read = networks.from_edges(edges, lengths, vertices, positions)
        else:
            raise ValueError(
                "source=, target=, length=, conductance= and opposite= are for a table "
                "with named columns: give the lengths of a list in lengths="
            )
        return Graph._read(read, name, boundary)

    @staticmethod
    def from_networkx(
        network: nx.Graph[Any],
        boundary: Boundary | None = None,
        *,
        length: str | None = None,
        conductance: str | None = None,
        opposite: Opposite | None = None,
        positions: networks.Positions | None = None,
        name: str = "network",
    ) -> Graph:
        """The graph of a NetworkX graph of any kind, with its labels in its order.

        Lengths are the attribute `length` or the inverse of `conductance`; "unit"
        makes them 1. As in a file, directed opposite arcs of equal length are one
        cable, and an edge of length 0 merges its ends: `notes` says what was done.
        Positions are the nodes' x and y, lon and lat, or pos.
        """
        read = networks.from_networkx(network, length, conductance, opposite, positions)
        return Graph._read(read, name, boundary)

    @staticmethod
    def from_scipy(
        matrix: Any,
        boundary: Boundary | None = None,
        *,
        entries: Literal["conductance", "length"] = "conductance",
        opposite: Opposite | None = None,
        positions: networks.Positions | None = None,
        name: str = "network",
    ) -> Graph:
        """The graph of an adjacency matrix or a Laplacian, with labels from 0.

        The size of an entry off the diagonal is the conductance of an edge, or with
        entries="length" its length. (i, j) and (j, i) are one edge. Lengths are as in
        `scipy.sparse.csgraph`: `inf` is no edge, and so is 0 in a dense matrix, but a
        0 that a sparse matrix stores is an edge of no length, which merges its ends.
        """
        read = networks.from_scipy(matrix, entries, opposite, positions)
        return Graph._read(read, name, boundary)

    def to_networkx(self) -> nx.MultiGraph[Any]:
        """A multigraph whose edges have a `length`, and their numbers as keys.

        Nodes have their `x` and `y` if they lie in the plane, and on the boundary
        their value as `boundary`.
        """
        return networks.to_networkx(
            self.vertices, self.edges, self.boundary, self._positions()
        )

    def to_scipy(self) -> sparse.csr_array:
        """The symmetric matrix of conductances. Parallel edges add; loops drop out."""
        return networks.to_scipy(self.vertex_count, self.ends, self.lengths)

    @property
    def vertex_count(self) -> int:
        """The number of vertices."""
        return self._core.vertex_count()

    @property
    def edge_count(self) -> int:
        """The number of edges."""
        return self._core.edge_count()

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of an array over the vertices: a lattice's sides, or their count."""
        return self._places.shape

    @property
    def periodic(self) -> tuple[bool, ...]:
        """For each axis of a lattice, or for x and y, whether it closes up."""
        return tuple(self._core.periodic())

    @cached_property
    def vertices(self) -> list[Any]:
        """The labels, in the order of every array. On a lattice they are tuples."""
        return list(map(self._labels.label, self._core.names()))

    @cached_property
    def edges(self) -> list[tuple[Any, Any, float]]:
        """Each edge's first end, second end and length, in the order of their numbers."""
        tails, heads = (map(self.vertices.__getitem__, e) for e in self.ends.T.tolist())
        return list(zip(tails, heads, self.lengths.tolist(), strict=True))

    @cached_property
    def ends(self) -> Indices:
        """For each edge, where its two ends are in `vertices`."""
        return frozen(self._core.ends().reshape(-1, 2))

    @cached_property
    def faces(self) -> list[list[int]]:
        """For each face, where its corners are in `vertices`, anticlockwise.

        They are the plaquettes of a lattice, or the regions of a network that its
        positions draw with no crossings.
        """
        return _core.Faces.of(self._core).corners()

    @cached_property
    def face_centers(self) -> Reals:
        """The coordinates of the centre of each of `faces`, a row for each."""
        centers = _core.Faces.of(self._core).centers()
        return frozen(centers.reshape(-1, len(self._core.sides() or "xy")))

    @cached_property
    def lengths(self) -> Reals:
        """The length of each edge."""
        return frozen(self._core.lengths())

    @property
    def total_length(self) -> float:
        """The sum of the lengths."""
        return self._core.total_length()

    @property
    def components(self) -> Indices:
        """The connected component of each vertex, numbered from 0."""
        return self._core.components().astype(np.int64).reshape(self.shape)

    @property
    def boundary(self) -> dict[Any, Any]:
        """The value at each vertex or `Point` that is held; 0 if left to the model."""
        indices, values = self._core.boundary()
        held = self._places.labels(indices[indices < self.vertex_count])
        held += [Point(*place) for place in self._core.held_points()]
        shown = (0.0 if value is None else value for value in values)
        return dict(zip(held, shown, strict=True))

    @property
    def center(self) -> Any:
        """The label of a vertex in the middle."""
        return self._labels.label(self._core.name(self._core.center()))

    @property
    def notes(self) -> list[str]:
        """The choices that were made in reading it."""
        return self._core.notes()

    @property
    def warnings(self) -> list[str]:
        """Those of the `notes` by which it may not be the graph that was meant."""
        return self._core.warnings()

    def with_boundary(self, boundary: Boundary) -> Graph:
        """This graph with further points held, at the values of a dict or a Series.

        With no values they are held at 0, or in a dilute model at colour 1.
        Beside labels and a `Point`, "left", "right", "bottom", "top", "front", "back",
        "inner", "outer", "leaves" and an arc like "arc:0:pi" name sets of vertices,
        and "all" the present boundary. A `pathlib.Path` is a file of labels and values.

        A value may be like "2lambda", for which each model puts in its own β. It may
        be a function, of a point's coordinates or of an array of them. A function
        alone gives new values to all of the present boundary.

        >>> saddle = Graph("box:5x5").with_boundary(lambda x, y: x * y)
        >>> round(saddle.harmonic((2, 3)), 9)
        6.0
        """
        return self._with(domains.with_boundary(self._places, boundary))

    def with_lengths(self, lengths: Lengths) -> Graph:
        """This graph with other lengths. A lattice stays a lattice.

        They are one for each edge, in the order of `edges`; or else one for each axis,
        or one for all; or a file. On a lattice they may be an array for each axis, with
        the length of the edge from each vertex that has a next one along that axis.

        >>> Graph("grid:3x4").with_lengths([0.5, 2]).distance((0, 0), (2, 3))
        7.0
        """
        flat = domains.flat_lengths(self._core, lengths)
        recipe = self._recipe and (_with_lengths, (self._recipe, flat))
        return Graph._of(self._core.with_lengths(flat), self._labels, self.name, recipe)

    def without_boundary(self) -> Graph:
        """This graph with no point held."""
        return self._with(self._core.without_boundary())

    def point(self, edge: ArrayLike, offset: ArrayLike) -> Any:
        """The `Point` at `offset` from the first end of edge number `edge`.

        Arrays broadcast, and give `Points`.
        """
        return self._places.inside(edge, offset)

    def index(self, vertices: Region) -> Any:
        """Where a vertex is in `vertices`; for many, or a name like "left", an array."""
        return self._places.index(vertices)

    def position(self, points: Place | Places | None = None) -> Reals:
        """The coordinates of points, along the last axis; of all vertices by default."""
        located, shape = self._places.locate_or_all(points)
        positions = self._core.positions(located)
        if positions is None:
            raise ValueError("this graph has no positions: give it positions=")
        return positions.reshape(*shape, len(self._core.sides() or "xy"))

    def _positions(self) -> Reals | None:
        return None if self._core.positions(0) is None else self.position()

    def green(self, x: Place, y: Place | Places | None = None) -> Any:
        """G(x, y), the free field's covariance at β = 1. It is 0 on the boundary.

        Many y take one solve, and with no y it is given at every vertex.
        """
        located, shape = self._places.locate_or_all(y)
        return shaped(self._core.green(self._places.one(x), located), shape)

    def resistance(self, x: Place, y: Place | Places) -> Any:
        """The effective resistance between points. The boundary is not wired."""
        located, shape = self._places.locate(y)
        return shaped(self._core.resistance(self._places.one(x), located), shape)

    def distance(self, x: Place, y: Place | Places | None = None) -> Any:
        """The length of the shortest path; with no y, to every vertex."""
        located, shape = self._places.locate_or_all(y)
        return shaped(self._core.distance(self._places.one(x), located), shape)

    def harmonic(self, points: Place | Places | None = None) -> Any:
        """The harmonic extension of the boundary values; by default at every vertex."""
        located, shape = self._places.locate_or_all(points)
        return shaped(self._core.harmonic(located), shape)

    def capacity(self, points: Region) -> float:
        """The conductance between these points, wired together, and the boundary."""
        return self._core.capacity(self._places.region(points))

    def subdivide(self, parts: int) -> Graph:
        """The same cable system with each edge cut into equal parts.

        The old vertices come first. The new ones follow edge by edge, with labels
        like "e3:0.25".
        """
        core = self._core.subdivide(whole("the number of parts", parts))
        return self._cut(core, "subdivided", (Graph.subdivide, (self, parts)))

    def subdivide_at(self, points: Place | Places) -> Graph:
        """The same cable system with these points as further vertices."""
        return self._subdivide_at(self._places.locate(points)[0])

    def _subdivide_at(self, located: Any) -> Graph:
        core = self._core.subdivide_at(located)
        return self._cut(core, "subdivided", (Graph._subdivide_at, (self, located)))

    def _cut(self, core: _core.Graph, how: str, recipe: Recipe) -> Graph:
        return Graph._of(core, self._labels, f"{self.name}, {how}", recipe)

    def save(self, path: FilePath) -> None:
        """Writes the vertices, edges and lengths as .csv, .json or .graphml."""
        self._core.save(path)

    def picture(
        self,
        values: ArrayLike | None = None,
        name: str = "value",
        **view: Unpack[View],
    ) -> Picture:
        """Its picture with its boundary, or with a named number at each vertex."""
        numbers = None if values is None else reals("the values", values).ravel()
        chosen = choices(view, self.name, self)
        return Picture(_core.Picture.of_graph(self._core, chosen, name, numbers))

    def _parts(self) -> tuple[Any, ...]:
        """The arguments of `_listed` that give this network."""
        core = self._core
        edges = (self.ends.astype(np.uint32), self.lengths)
        said = (self.notes, self.warnings)
        return (
            core.names(),
            core.aliases(),
            *edges,
            self._positions(),
            *said,
            core.periods(),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        recipe = self._recipe or (_listed, self._parts())
        state = (self._labels, self.name, self._recipe is not None)
        # A box may be too large to list its boundary, which its recipe gives too.
        is_implied = self._recipe is not None and self._core.is_plain_box()
        boundary = None if is_implied else self._core.boundary()
        return _restore, (recipe, boundary, *state, self._core.held_points())

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Graph)
            and self._core.fingerprint() == other._core.fingerprint()
            and self._core.sides() == other._core.sides()
            and (self._core.sides() is not None or self.vertices == other.vertices)
        )

    def __hash__(self) -> int:
        return self._core.fingerprint()

    def __repr__(self) -> str:
        return (
            f"<Graph {self.name}: {self.vertex_count} vertices, {self.edge_count} "
            f"edges, {self._core.boundary_count()} on the boundary>"
        )


def _listed(
    names: list[str],
    aliases: list[tuple[str, int]],
    ends: NDArray[np.uint32],
    lengths: Reals,
    positions: Reals | None,
    notes: list[str],
    warnings: Sequence[str] = (),
    periods: Sequence[float | None] = (),
) -> Graph:
    said = [notes, list(warnings)]
    core = _core.Graph.from_parts(names, aliases, ends, lengths, positions, said)
    if any(periods) and positions is not None:
        core = core.with_periods(list(periods))
    return Graph._of(core, Text(), "", None)


def _with_lengths(recipe: Recipe, lengths: Reals) -> Graph:
    return recipe[0](*recipe[1]).without_boundary().with_lengths(lengths)


def _restore(
    recipe: Recipe,
    boundary: tuple[Indices, list[Any]] | None,
    labels: Text,
    name: str,
    keeps_recipe: bool,
    held_points: Sequence[tuple[int, float]] = (),
) -> Graph:
    core = recipe[0](*recipe[1])._core
    if boundary is not None:
        indices, values = boundary
        vertices = at_vertices(indices[: len(indices) - len(held_points)])
        places = gathered([vertices, gathered(held_points)])
        core = core.without_boundary().with_boundary(places, values)
    return Graph._of(core, labels, name, recipe if keeps_recipe else None)
