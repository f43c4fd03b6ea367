"""What a graph is: its vertices, edges, points and boundary, and their other forms.

`potential.py` adds its Laplacian, and `graph.py` the ways to make one.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core, networks
from cablefield.arguments import FilePath, Indices, Reals, frozen, reals
from cablefield.labels import Text
from cablefield.pictures import Drawable, Picture, View, choices
from cablefield.places import Locator
from cablefield.points import Place, Places, Point, Region

if TYPE_CHECKING:
    import networkx as nx
    from scipy import sparse
    from typing_extensions import Unpack


class CableSystem(Drawable):
    """A cable system with a boundary."""

    name: str
    """What it is called in tables and pictures."""
    _core: _core.Graph
    _labels: Text
    _places: Locator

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

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, CableSystem)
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
