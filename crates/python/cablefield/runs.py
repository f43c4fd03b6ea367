"""Runs and scans: here on threads, or on any executor; stored, resumed and merged."""

import contextlib
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core
from cablefield.arguments import FilePath, reals, whole
from cablefield.graph import Graph
from cablefield.options import Options, Time, located, seconds
from cablefield.progress import Meter, Progress
from cablefield.results import Analogy, Run, Scan

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from cablefield.models import Model


def scan(
    model: "Callable[..., Model]",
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
    **options: "Unpack[Options]",
) -> Scan:
    """Runs `model(graph, beta=beta)` for each graph and β, with the options of `run`.

    `model` is a class, or one with its parameters, like `partial(ON, n=4)`. With
    `store` the same call resumes, and a larger one extends. `shard=(i, n)` does share i
    of n, for `report` to merge. An `executor` gets the chains one by one, each with
    `threads` threads, 1 unless given. None of these changes a number.

    >>> from cablefield import Villain
    >>> runs = scan(Villain, ["torus:4x4", "torus:8x8"], [0.7, 0.8], sweeps=2000)
    >>> [(run.graph, run.beta) for run in runs][1:3]
    [('torus:4x4', 0.8), ('torus:8x8', 0.7)]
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
    values = reals("the betas", betas).ravel().tolist()
    models = [model(graph, beta=beta) for graph in opened for beta in values]
    keeping = (store, _shard(shard), seconds(checkpoint_every))
    return Scan(perform(models, seed, keeping, executor, threads, progress, options))


def _shard(shard: Any) -> str | None:
    """A share as the command reads it."""
    if shard is None:
        return None
    if isinstance(shard, str):
        return shard
    if np.shape(shard) != (2,):
        raise TypeError(f"shard= must be a pair (i, n), not {shard!r}")
    return "/".join(str(whole("each number of a shard", part)) for part in shard)


def perform(
    models: "list[Model]",
    seed: int | None,
    keeping: tuple[FilePath | None, str | None, str | None],
    executor: Executor | None,
    threads: int | None,
    progress: Progress,
    options: Options,
) -> list[Run]:
    """Runs these models. `keeping` is the store, the shard and the checkpoints' gap."""
    seed = None if seed is None else whole("the seed", seed)
    tasks = [_task(model, seed, options) for model in models]
    threads = _threads(threads, tasks[0][2] if tasks else {}, executor)
    with contextlib.closing(_core.Scan(tasks, *keeping)) as core:
        units = core.units()
        if executor is None:
            total = core.sweeps() * sum(len(chains) for _, chains in units)
            with Meter(progress, total or None, "sweeps") as meter:
                found = core.run(meter, threads)
        else:
            common = (core.seed(), options, keeping[0] and os.path.abspath(keeping[0]))
            calls = [(models[task], chains, *common, threads) for task, chains in units]
            found = core.merge(_gather(executor, calls, progress))
    runs = [Run(*own) for own in found]
    shapes = {model.graph.name: model.graph.shape for model in models}
    for run in runs:
        run._shape = shapes[run.graph]
    return runs


def _threads(given: int | None, located: Any, executor: Executor | None) -> int | None:
    """Python functions take turns at the interpreter, so more threads only slow them."""
    if given is None:
        return 1 if executor is not None or located.get("functions") else None
    return whole("threads", given)


def _task(
    model: "Model", seed: int | None, options: Options
) -> tuple[str, _core.Model, dict[str, Any]]:
    return model.graph.name, model._core, located(model, seed, options)


def _gather(
    executor: Executor, calls: list[tuple[Any, ...]], progress: Progress
) -> list[bytes]:
    futures = [executor.submit(_unit, *call) for call in calls]
    chains: list[bytes] = []
    try:
        with Meter(progress, len(futures), "parts") as meter:
            for done, future in enumerate(futures, 1):
                chains.extend(future.result())
                meter(done)
    except BaseException:
        for future in futures:
            future.cancel()
        raise
    return chains


def _unit(
    model: "Model",
    chains: list[int],
    seed: int,
    options: Options,
    store: FilePath | None,
    threads: int | None,
) -> list[bytes]:
    """What a worker does. Doing it twice does no harm."""
    task, quiet = _task(model, seed, options), Meter(False, None, "")
    return _core.run_chains(task, chains, store, quiet, threads)


def report(*stores: FilePath) -> Scan:
    """Merges the folders of stored runs, even while their jobs still run.

    A chain counts once, however often it is given. Each run says what it is `missing`.
    """
    return Scan(Run(*found) for found in _core.report(list(stores)))


def analogy(
    graph: Graph | FilePath,
    betas: ArrayLike,
    *,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: "Unpack[Options]",
) -> Analogy:
    """The Villain model beside the free field, at each β and at the point `at`.

    The other options are the limits of `run`: `time` for the whole call, and the
    rest for each β.
    """
    from cablefield.catalogue import Villain

    limits = {"at", "sweeps", "rel_error", "time", "warmup", "chains", "update"}
    for name in options.keys() - limits:
        raise TypeError(f"the analogy has no option {name!r}")
    values = reals("the betas", betas).ravel().tolist()
    if not values:
        return Analogy("[]")
    model = Villain(graph, values[0])
    given = located(model, None if seed is None else whole("the seed", seed), options)
    with Meter(progress, None, "sweeps") as meter:
        return Analogy(_core.analogy(model.graph._core, values, given, meter, threads))
