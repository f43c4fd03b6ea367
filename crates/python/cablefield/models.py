"""What all models share: each is a law for the values at the vertices, and for the paths between them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core
from cablefield.arguments import FilePath, Reals, reals, whole
from cablefield.dispatch import perform
from cablefield.field import Field
from cablefield.law import Law
from cablefield.options import Options, Update
from cablefield.points import Place, Places
from cablefield.progress import Progress
from cablefield.results import Run
from cablefield.seeds import seed_or_fresh

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model(Law):
    """A model on a graph, where an edge of length ℓ lasts ℓ/β. It never changes."""

    def sample(
        self,
        seed: int | None = None,
        *,
        warmup: int | None = None,
        update: Update = "auto",
    ) -> Field:
        """One field. A model that needs a Markov chain warms a new one up each time.

        That goes on until chains from different starts agree, and raises `ValueError`
        if they never do. A `warmup` that is given is obeyed, and nothing is checked.
        """
        seed = seed_or_fresh(seed)
        sweeps = None if warmup is None else whole("warmup", warmup)
        return Field._drawn(self, self._core.sample(seed, update, sweeps), seed)

    def extend(
        self, values: ArrayLike | Mapping[Any, ArrayLike], seed: int | None = None
    ) -> Field:
        """The field with these vertex values, and an independent bridge on each edge.

        They are in the order of `graph.vertices`, or in a dict by label, which may
        leave out the boundary. A vector's components are along the last axis.
        """
        array = self._ordered(values) if isinstance(values, Mapping) else values
        array, shape = reals("the values", array), self.graph.shape
        if array.shape[: len(shape)] != shape and array.ndim > 1 + len(self._spin):
            raise ValueError(f"the values have shape {array.shape}, the graph {shape}")
        seed = seed_or_fresh(seed)
        return Field._drawn(self, self._core.extend(array.ravel(), seed), seed)

    def _ordered(self, values: Mapping[Any, ArrayLike]) -> Reals:
        graph, given = self.graph, reals("the values", np.array(list(values.values())))
        graph._core.build()
        held = self._core.boundary_spins().reshape(-1, *self._spin)
        boundary = graph._core.boundary()[0]
        is_vertex = boundary < graph.vertex_count
        ordered = np.empty((graph.vertex_count, *self._spin))
        known = np.zeros(graph.vertex_count, np.bool_)
        for indices, own in (
            (boundary[is_vertex], held[is_vertex]),
            (graph.index(list(values)), given),
        ):
            ordered[indices], known[indices] = own, True
        if not known.all():
            missing = graph.vertices[known.argmin()]
            raise KeyError(f"there is no value for vertex {missing!r}")
        return ordered

    def fields(
        self,
        seed: int | None = None,
        *,
        every: int = 1,
        warmup: int | None = None,
        update: Update = "auto",
    ) -> Fields:
        """The fields of one chain after its warm-up, one for `every` sweeps, endlessly.

        Those of an exact sampler are independent.
        """
        seed = seed_or_fresh(seed)
        sweeps = None if warmup is None else whole("warmup", warmup)
        core = self._core.fields(seed, update, sweeps, whole("every", every))
        return Fields(self, seed, core)

    def run(
        self,
        *,
        seed: int | None = None,
        store: FilePath | None = None,
        threads: int | None = None,
        progress: Progress = None,
        **options: Unpack[Options],
    ) -> Run:
        """Estimates observables, with errors, until the first limit is reached.

        The limits are `sweeps` for each chain (10,000 if there is no other),
        `rel_error` of the first observable, and `time`, in seconds or like "3h50m".
        `observe` has names, and a dict of your own functions of the field, which may
        give numbers or arrays. `at`, `around`, `from_`, `to`, `radius`, `threshold`,
        `level`, `band`, `profile`, `map`, `estimator`, `route`, `chains`, `warmup` and
        `update` are as on the command line. With a `store`, the same call resumes.

        >>> from cablefield import Villain
        >>> mine = {"square": lambda field: field.at((2, 2)) ** 2}
        >>> list(Villain("box:5x5").run(sweeps=500, observe=["cos", mine]))
        ['cos', 'square']
        """
        keeping = (store, None, None)
        return perform([self], seed, keeping, None, threads, progress, options)[0]


class Fields(Iterator[Field]):
    """The fields of one chain. Iterate over it, or `take` many at once."""

    def __init__(self, model: Model, seed: int, core: _core.Fields) -> None:
        self.model, self.seed, self._core = model, seed, core

    def __next__(self) -> Field:
        return Field._drawn(self.model, *self._core.step())

    def take(self, count: int, at: Place | Places | None = None) -> Reals:
        """The values of the next fields, one in each row: at the vertices, or `at`."""
        graph, count = self.model.graph, whole("the count", count)
        located, shape = (None, graph.shape) if at is None else graph._places.locate(at)
        return self._core.values(count, located).reshape(
            count, *shape, *self.model._spin
        )

    def __repr__(self) -> str:
        return f"<Fields of {self.model!r}, seed {self.seed}>"
