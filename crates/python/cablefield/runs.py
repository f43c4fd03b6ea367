"""Scans, reports and the analogy: runs of several models, stored, resumed and merged."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core
from cablefield.arguments import FilePath, check_options, reals, whole
from cablefield.catalogue import Villain
from cablefield.dispatch import perform
from cablefield.graph import Graph
from cablefield.models import Model
from cablefield.options import Options, Time, located, seconds
from cablefield.progress import Meter, Progress
from cablefield.results import Analogy, Run, Scan

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ScanOptions(Options, total=False):
    """The options of a run, and the values of the model's numbers."""

    mass: ArrayLike
    n: ArrayLike
    q: ArrayLike
    leave: ArrayLike
    enter: ArrayLike
    intensity: ArrayLike


def scan(
    model: Callable[..., Model],
    graphs: Graph | FilePath | Iterable[Graph | FilePath],
    betas: ArrayLike = 1.0,
    *,
    seed: int | None = None,
    store: FilePath | None = None,
    shard: tuple[int, int] | str | None = None,
    checkpoint_every: Time | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Unpack[ScanOptions],
) -> Scan:
    """Runs `model(graph, beta=beta)` for each graph and β, with the options of `run`.

    `model` is a class, or one with its parameters, like `partial(Chain, rates=Q)`. Its
    numbers can be scanned too, in all combinations: `leave=[0.5, 1.0]`, or `n=4`.

    With `store` the same call resumes, and a larger one extends. `shard=(i, n)` does
    share i of n, for `report` to merge. An `executor` gets the chains one by one, each
    with `threads` threads, 1 unless given. None of these changes a number.

    >>> from cablefield import Villain
    >>> runs = scan(Villain, ["torus:4x4", "torus:8x8"], [0.7, 0.8], sweeps=2000)
    >>> runs[1].graph, runs[1].beta
    ('torus:4x4', 0.8)
    """
    listed = [graphs] if isinstance(graphs, (Graph, str, os.PathLike)) else graphs
    opened = [own if isinstance(own, Graph) else Graph(own) for own in listed]
    known: dict[str, int] = {}
    for graph in opened:
        own = graph._core.fingerprint()
        if known.setdefault(graph.name, own) != own:
            raise ValueError(
                f"two different graphs are called {graph.name!r}, so their results "
                "could not be told apart: set each one's `name`"
            )
    given: dict[str, Any] = dict(options)
    numbers = {name: given.pop(name) for name in _core.model_numbers() if name in given}
    points = _grid(numbers, betas)
    models = [model(graph, **point) for graph in opened for point in points]
    rest = cast(Options, given)
    keeping = (store, _shard(shard), seconds(checkpoint_every))
    return Scan(perform(models, seed, keeping, executor, threads, progress, rest))


def _grid(numbers: dict[str, ArrayLike], betas: ArrayLike) -> list[dict[str, float]]:
    """Each combination of the values, in the command's order: β runs fastest."""
    lists = {name: reals(name, values) for name, values in numbers.items()}
    lists["beta"] = reals("the betas", betas)
    points = itertools.product(*(values.ravel().tolist() for values in lists.values()))
    return [dict(zip(lists, point, strict=True)) for point in points]


def _shard(shard: Any) -> str | None:
    """A share as the command reads it."""
    if shard is None or isinstance(shard, str):
        return shard
    if np.shape(shard) != (2,):
        raise TypeError(f"shard= must be a pair (i, n), not {shard!r}")
    return "/".join(str(whole("each number of a shard", part)) for part in shard)


def report(*stores: FilePath, observe: str | Iterable[str] | None = None) -> Scan:
    """Merges the folders of stored runs, even while their jobs still run.

    A chain counts once, however often it is given. Each run says what it is `missing`.
    With `observe`, the runs keep only those observables.
    """
    names = None
    if observe is not None:
        names = observe.split(",") if isinstance(observe, str) else list(observe)
    return Scan(Run(*found) for found in _core.report(list(stores), names))


def analogy(
    graph: Graph | FilePath,
    betas: ArrayLike,
    *,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Unpack[Options],
) -> Analogy:
    """The Villain model beside the free field, at each β and at the point `at`.

    On a free grid it also has both sides of the duality with integer heights.
    The other options are the limits of `run`: `time` for the whole call, and the
    rest for each β.
    """
    known = ("at", "sweeps", "rel_error", "time", "warmup", "chains", "update")
    check_options("the analogy", options, known)
    values = reals("the betas", betas).ravel().tolist()
    if not values:
        return Analogy("[]")
    model = Villain(graph, values[0])
    given = located(model, None if seed is None else whole("the seed", seed), options)
    with Meter(progress, None, "sweeps") as meter:
        records = _core.analogy(model.graph._core, values, given, meter, threads)
    return Analogy(records, (model.graph, given["update"], given["warmup"]))
