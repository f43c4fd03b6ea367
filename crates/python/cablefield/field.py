"""A field on a whole cable system, and the questions that can be put to it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cablefield import _core
from cablefield._core import Field as CompiledField
from cablefield._core import Set as CompiledSet
from cablefield.arguments import (
    FilePath,
    Indices,
    Level,
    Reals,
    check_type,
    frozen,
    whole,
)
from cablefield.faces import shaped_like_faces
from cablefield.family import Family, Member, fresh_token, shared_paths
from cablefield.graph import Graph
from cablefield.law import Law
from cablefield.notes import notes_on, plain_number
from cablefield.pictures import Drawable, Picture, View, choices
from cablefield.points import Place, Places, Region, Values, shaped
from cablefield.seeds import seed_or_fresh
from cablefield.sets import Clusters, ConditionalMean, Contour, Growth, Set
from cablefield.walks import Walks

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Field(Member, Drawable):
    """A random function on a cable system. Models make them.

    It samples inside an edge only when asked, given every earlier answer. So all
    answers describe one path, and so do those of a saved or pickled copy up to when
    it was made. A seed fixes the path only for the same questions in the same order.
    """

    _core: _core.Field

    def __init__(self, family: Family, core: CompiledField) -> None:
        self._family, self._core = family, core

    @staticmethod
    def _drawn(model: Law, core: CompiledField, seed: int | None) -> Field:
        """A field that a model has just made."""
        return Field(Family(model, seed), core.known_as(fresh_token()))

    @property
    def model(self) -> Any:
        """The `Model` whose law it has."""
        return self._family.model

    @property
    def graph(self) -> Graph:
        """Its graph."""
        return self._family.model.graph

    @property
    def seed(self) -> int | None:
        """The seed that it, or the field that it came from, was drawn with."""
        return self._family.seed

    @cached_property
    def vertex_values(self) -> Reals:
        """Its values at `graph.vertices`, shaped like the lattice if there is one.

        The array is read-only. Angles are in (−π, π]. A vector's components are along
        a last axis, here and wherever values are given.
        """
        return self._core.vertex_values().reshape(
            self.graph.shape + self._family.model._spin
        )

    @cached_property
    def windings(self) -> NDArray[np.int32]:
        """For each edge, the turns n with which the angle rises by θ_head − θ_tail + 2πn.

        Villain's are those of its bridges, and other angles take the shortest arcs.
        """
        return _core.windings(self._core)

    @cached_property
    def vortices(self) -> NDArray[np.int32]:
        """The charge of each of `graph.faces`: the turns that the angle makes round it.

        On a lattice, `vortices[x, y]` is the plaquette whose least corner is (x, y). In
        more dimensions the plane comes first: (0, 1), (0, 2), (1, 2) in three. The array
        of a box is then masked where there is no plaquette.

        >>> from cablefield import Villain
        >>> charges = Villain("torus:16x16", beta=0.5).sample(seed=1).vortices
        >>> charges.shape, int(charges.sum())
        ((16, 16), 0)
        """
        charges = _core.vortices(self._core)
        return shaped_like_faces(_core.Faces.of(self.graph._core), charges)

    @cached_property
    def spin_wave(self) -> Reals:
        """The free field in a Villain field, shaped like `vertex_values`.

        It is 0 on the boundary, and independent of `vortex_part`.
        """
        return _core.spin_wave(self._core).reshape(self.graph.shape)

    @cached_property
    def vortex_part(self) -> Reals:
        """A Villain field's angle less its `spin_wave`, in (−π, π]."""
        return _core.vortex_part(self._core).reshape(self.graph.shape)

    def at(self, points: Place | Places) -> Any:
        """Its value at a point, or an array of them for a list or `Points`."""
        located, shape = self.graph._places.locate(points)
        spin = self._family.model._spin
        if isinstance(located, int) and not spin:
            return self._core.at_vertex(located)
        return shaped(self._core.at(located), shape + spin)

    def refine(self, spacing: float) -> Refinement:
        """Its values on an even mesh of each edge, with both ends, edge by edge."""
        return Refinement(self._core.refine(float(spacing)), self._family.model._spin)

    def restrict(self, graph: Graph) -> Reals:
        """Its values at the vertices of a subdivision of its graph."""
        check_type("the graph", graph, Graph, "a Graph, like graph.subdivide(2)")
        located = graph._core.vertices_in(self.graph._core)
        values: Reals = self._core.at(located)
        return values.reshape(graph.shape + self._family.model._spin)

    def first_passage_set(self, level: Level, start: Region | None = None) -> Set:
        """The points joined to the boundary, or to `start`, at or above `level`."""
        return Set._found(
            self, self._core.local_set(self._origin(start), self._level(level), None)
        )

    def first_passage_levels(
        self, points: Place | Places | None = None, start: Region | None = None
    ) -> Any:
        """The level at which each point enters the first passage set of `start`.

        That is the boundary unless given. Without `points` they are those of all
        vertices, shaped like `vertex_values`; −inf where no path leads. This is for integer
        heights and the free field with no mass, and agrees exactly with every set
        before or after.

        >>> from cablefield import GFF
        >>> field = GFF("box:9x9").sample(seed=1)
        >>> levels = field.first_passage_levels()
        >>> bool((field.first_passage_set(-0.5).mask == (levels >= -0.5)).all())
        True
        """
        located, shape = None, self.graph.shape
        if points is not None:
            located, shape = self.graph._places.locate(points)
        return shaped(self._core.entry_levels(self._origin(start), located), shape)

    def two_valued_set(
        self, low: Level, high: Level, start: Region | None = None
    ) -> Set:
        """The points joined to the boundary, or to `start`, between two levels."""
        band = (self._level(low), self._level(high))
        return Set._found(self, self._core.local_set(self._origin(start), *band))

    def cluster(
        self, x: Place, *, axis: float | None = None, level: Level | None = None
    ) -> Set:
        """K_x: the closure of the component of x in its sign or its state.

        For angles that is the sign of cos(θ − `axis`), and for vectors that of the
        component at the angle `axis` from the first towards the second. With `level`, it is the
        component among the points at or above that, and empty if x is below.
        """
        place = self.graph._places.one(x)
        direction = _axis(axis, level)
        if level is None:
            return Set._found(self, self._core.cluster(place, direction))
        return Set._found(self, self._core.local_set(place, self._level(level), None))

    def clusters(
        self, *, axis: float | None = None, level: Level | None = None
    ) -> Clusters:
        """All clusters that have a vertex. The arguments are those of `cluster`."""
        threshold = None if level is None else self._level(level)
        return Clusters(self, self._core.clusters(_axis(axis, level), threshold))

    def interface(
        self, first: Region, second: Region, *, level: Level | None = None
    ) -> Contour:
        """In the plane, the interface between two arcs of the boundary, as a local set.

        They are held on opposite sides of 0, or `first` above `level` and `second` not.
        The sides of angles are the half circles around 0 and π.
        It is the edge of all that is joined to `first` on its side, facing `second`.

        >>> from cablefield import GFF, Graph
        >>> graph = Graph("box:9x9", boundary={"left": 1.0, "right": -1.0})
        >>> path = GFF(graph).sample(seed=1).interface("left", "right").positions
        >>> path[0].tolist(), path[-1].tolist()
        ([0.0, 8.0], [0.0, 0.0])
        """
        arcs = [np.ravel(self.graph.index(arc)).tolist() for arc in (first, second)]
        threshold = None if level is None else self._level(level)
        return Contour._traced(self, *self._core.interface(arcs[0], arcs[1], threshold))

    def grow(
        self,
        start: Region | None = None,
        band: tuple[Level, Level] | None = None,
        until: Region | None = None,
        *,
        level: Level | None = None,
        axis: float | None = None,
    ) -> Growth:
        """Increasing local sets from `start`, or the boundary, one edge at a time.

        They stay in `band`, or above `level`, or else in the sign of the one start.
        The last is the whole set, or the first to contain a point of `until`.
        """
        if band is not None and (level is not None or axis is not None):
            raise ValueError("give only one of band=, level= and axis=")
        levels: tuple[float, float | None] | None = None
        if band is not None:
            low, high = map(self._level, band)
            levels = (low, high)
        elif level is not None:
            levels = (self._level(level), None)
        targets = self.graph._places.region([] if until is None else until)
        arguments = (self._origin(start), levels, _axis(axis, level), targets)
        return Growth(self, self._core.grow(*arguments))

    def reveal(
        self,
        points: Region | None = None,
        intervals: Iterable[tuple[int, float, float]] = (),
    ) -> Set:
        """The fixed set of these points and intervals (edge, start, end), as a local set."""
        located = self.graph._places.region([] if points is None else points)
        parts = [(whole("an edge", e), float(a), float(b)) for e, a, b in intervals]
        return Set._found(self, self._core.reveal(located, parts))

    def resample_outside(self, kept: Set, seed: int | None = None) -> Field:
        """A field with the same law: this one on a local set, and fresh outside it.

        For a model that needs a Markov chain, the chain starts from the present
        values, so only its independence of them is approximate.
        """
        core = self._core.resample_outside(self._known(kept), seed_or_fresh(seed))
        return self._derived(core)

    def reflect(self, cluster: Set) -> Field:
        """A field with the same law: this one, in a mirror on one of its clusters.

        A cluster that touches the boundary is left as it is.
        """
        return self._derived(self._core.reflect(self._known(cluster)))

    def conditional_mean(self, given: Set) -> ConditionalMean:
        """The expectation of this free field, given its values on a local set."""
        return ConditionalMean(self, self._core.conditional_mean(self._known(given)))

    @cached_property
    def crossings(self) -> Indices:
        """For a loop soup, how often each edge is crossed, both ways together."""
        return frozen(self._core.crossings())

    @cached_property
    def loops(self) -> Walks:
        """For a soup that was drawn with `loops=True`, the loops that cross an edge."""
        return Walks(*self._core.loops())

    @cached_property
    def excursions(self) -> Walks:
        """As `loops`, the excursions between boundary values above 0."""
        return Walks(*self._core.excursions())

    def free_field(self, seed: int = 0) -> Field:
        """For a soup of intensity ½, a free field whose sign clusters are its clusters.

        The field's square is twice the occupation at the vertices, and at each point
        that was asked for so far. Later questions to the two are separate. Another
        `seed` gives other signs.
        """
        core = self._core.free_field(whole("the seed", seed))
        return Field._drawn(self._family.model._free_field, core, self.seed)

    def picture(
        self,
        sets: Set | Mapping[str, Set] | None = None,
        *,
        path: Places | None = None,
        parts: bool = False,
        **view: Unpack[View],
    ) -> Picture:
        """Its picture, with a set or with several by name.

        A soup that has kept its loops shows those, over its clusters.
        With `path`, a plot of its values along the shortest path through those vertices.
        With `parts`, a Villain field beside its spin wave and its vortex part.
        Close up a picture asks for values inside the edges, like any other question.
        """
        named = {"set": sets} if isinstance(sets, Set) else sets or {}
        through = [] if path is None else self.graph.index(list(path)).tolist()
        chosen = choices(view, self._title(), self.graph)
        if parts:
            if named or path is not None:
                raise ValueError("a picture of the parts takes no sets and no path=")
            return Picture(_core.Picture.of_parts(self._core, chosen))
        cores = map(self._known, named.values())
        return Picture(
            self._core.picture(chosen, through, list(map(str, named)), *cores)
        )

    def save(self, path: FilePath) -> None:
        """Writes it as .npz, with its model, its graph and all that it has revealed.

        `cablefield.load` and the command's `--field` read that.
        """
        notes = {"seed": self.seed, "sets": sorted(self._family.sets)}
        notes.update(notes_on(self.graph))
        self._core.save(path, json.dumps(notes, default=plain_number))

    def _title(self) -> str:
        return f"{self._family.model.name} on {self.graph.name}, β = {self._family.model.beta:g}"

    def _level(self, level: Level) -> float:
        return self._family.model.level(level)

    def _origin(self, start: Region | None) -> Any:
        return None if start is None else self.graph._places.region(start)

    def _known(self, found: Set) -> CompiledSet:
        """The compiled set, unless its exploration is no part of this field's path."""
        if not isinstance(found, Set):
            raise TypeError(f"a Set is needed here, not a {type(found).__name__}")
        if found._core.token() not in self._family.sets:
            raise ValueError(
                "that set was explored on another field, so it says nothing about "
                "this one"
            )
        return found._core

    def _derived(self, core: CompiledField | None) -> Field:
        if core is None:
            return self
        return Field(self._family, core.known_as(fresh_token()))

    def __reduce__(self) -> tuple[Any, ...]:
        paths = shared_paths(self._family.model, self._core)
        return _field, (self._family, paths, self._core.to_bytes())

    def __repr__(self) -> str:
        return f"<Field of {self._family.model!r}, seed {self.seed}>"


def _field(family: Family, paths: list[_core.Path], data: bytes) -> Field:
    return Field(family, _core.Field.from_bytes(data, family.model._core, paths))


def _axis(axis: float | None, level: Level | None) -> float:
    if axis is not None and level is not None:
        raise ValueError("give axis= or level=, not both")
    return 0.0 if axis is None else float(axis)


class Refinement(Values):
    """A field on a mesh: the arrays `edge`, `offset` and `value`."""

    def __init__(self, core: _core.Refinement, spin: tuple[int, ...]) -> None:
        self._core, self._spin = core, spin

    @cached_property
    def _columns(self) -> tuple[NDArray[Any], ...]:  # type: ignore[override]
        return (*map(frozen, self._core.places()), self.value)

    @cached_property
    def value(self) -> Reals:
        """The field's value at each point."""
        return frozen(self._core.values().reshape(-1, *self._spin))

    def __len__(self) -> int:
        return self._core.point_count()

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, self._columns
