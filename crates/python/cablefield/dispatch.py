"""Getting the chains of some models run: here on threads, or on any executor."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from cablefield import _core
from cablefield.arguments import FilePath, whole
from cablefield.law import Law
from cablefield.options import Options, located
from cablefield.progress import Meter, Progress
from cablefield.results import Run


def perform(
    models: Sequence[Law],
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
    model: Law, seed: int | None, options: Options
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
    model: Law,
    chains: list[int],
    seed: int,
    options: Options,
    store: FilePath | None,
    threads: int | None,
) -> list[bytes]:
    """What a worker does. Doing it twice does no harm."""
    quiet = Meter(False, None, "")
    return _core.run_chains(_task(model, seed, options), chains, store, quiet, threads)
