"""Making a graph: by name, from a file, from another library or graph, or from a pickle."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cablefield import _core, domains, networks
from cablefield.arguments import FilePath, Indices, Reals, whole
from cablefield.labels import Coordinates, Text
from cablefield.places import Locator
from cablefield.points import Place, Places, Region, at_vertices, gathered
from cablefield.potential import Potential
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

#: Points to hold at the model's default, a dict of their values, the `Path` of a file of
#: both, or a function of position.
Boundary: TypeAlias = Region | Mapping[Any, Any] | Path | Callable[..., Any]
#: One length, one for each axis or edge, an array for each axis, or a file.
Lengths: TypeAlias = ArrayLike | Sequence[ArrayLike] | FilePath
#: A call that gives the same cables again. Without one, a pickle lists them.
Recipe: TypeAlias = tuple[Callable[..., "Graph"], tuple[Any, ...]]


class Graph(Potential):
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
            core = _core.open_graph(name, options)
        warn_of(core, name)
        if os.path.exists(name):
            bare = Graph._of(core, Text(), name, None)
        else:
            bare = Graph._of(core, Coordinates(), name, (Graph, (name,)))
        if lengths is not None:
            bare = bare.with_lengths(lengths)
        self._start(bare._core, bare._labels, name, bare._recipe, boundary)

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

    def _parts(self) -> tuple[Any, ...]:
        """The arguments of `_listed` that give this network."""
        core = self._core
        vertices = (core.names(), core.aliases())
        edges = (self.ends.astype(np.uint32), self.lengths)
        said = (self.notes, self.warnings)
        return (*vertices, *edges, self._positions(), *said, core.periods())

    def __reduce__(self) -> tuple[Any, ...]:
        recipe = self._recipe or (_listed, self._parts())
        state = (self._labels, self.name, self._recipe is not None)
        # A box may be too large to list its boundary, which its recipe gives too.
        is_implied = self._recipe is not None and self._core.is_plain_box()
        boundary = None if is_implied else self._core.boundary()
        return _restore, (recipe, boundary, *state, self._core.held_points())


# Pickles name these three functions, so they stay in this module.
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
    core = _core.graph_from_parts(names, aliases, ends, lengths, positions, said)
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
