"""Scans on executors, in stores and in shards all give the same bits."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import cablefield as cf

scan = partial(cf.scan, cf.Villain, ["torus:8x8", "box:9x9"], [0.7, 0.8], seed=1)


def assert_same(found, expected):
    assert found == expected and found.finished
    for own, other in zip(found, expected, strict=True):
        assert all(np.array_equal(own.series(k), other.series(k)) for k in own)


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize("limit", [{"sweeps": 700}, {"rel_error": 0.01}])
def test_a_process_pool_changes_nothing(method, limit):
    expected = scan(**limit)
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert_same(scan(executor=pool, **limit), expected)


def test_shards_merge_and_a_report_says_what_is_missing(tmp_path):
    scan(sweeps=700, shard=(0, 2), store=tmp_path / "a")
    assert cf.report(tmp_path / "a")[0].missing == "chain 1 of 2 is missing"
    scan(sweeps=700, shard=(1, 2), store=tmp_path / "b")
    assert_same(cf.report(tmp_path / "a", tmp_path / "b"), scan(sweeps=700))


def test_a_store_extends_and_numpy_opens_it(tmp_path):
    model, mine = cf.GFF("box:5x5"), {"mine": lambda field: field.at((2, 2))}
    first = model.run(sweeps=100, chains=1, observe=mine, store=tmp_path)
    run = model.run(sweeps=300, chains=1, observe=mine, store=tmp_path)
    assert run == model.run(sweeps=300, chains=1, observe=mine, seed=first.seed)
    stored = np.load(next(tmp_path.glob("chains/*.npz")))
    series = stored["series_0_first"] + stored["series_0_sums"]
    assert np.allclose(series[:, 0], run.series("mine")[0])
    with pytest.raises(ValueError, match="observables"):
        model.run(observe={"other": mine["mine"]}, store=tmp_path)


def test_a_dask_worker_may_die(tmp_path):
    from dask.distributed import Client, LocalCluster

    work = partial(scan, sweeps=100_000)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim, unfinished = next(iter(client.run(os.getpid).values())), []

        def kill():
            while not list(tmp_path.glob("chains/*.npz")):
                time.sleep(0.01)
            os.kill(victim, signal.SIGKILL)
            unfinished.append(not cf.report(tmp_path).finished)

        threading.Thread(target=kill, daemon=True).start()
        executor = client.get_executor()
        found = work(executor=executor, store=tmp_path, checkpoint_every=0.05)
    assert unfinished == [True]
    assert_same(found, work())


def test_the_slurm_script_does_its_shards(tmp_path):
    script = Path(__file__).resolve().parents[3] / "examples" / "scan.sbatch"
    (tmp_path / "srun").write_text('#!/bin/sh\nshift 2\nexec "$@"\n')
    (tmp_path / "srun").chmod(0o755)
    folders = [tmp_path, Path(sys.executable).parent, os.environ["PATH"]]
    job = {"SLURM_ARRAY_TASK_COUNT": "2", "SLURM_CPUS_PER_TASK": "1", "SWEEPS": "50"}
    job["PATH"] = os.pathsep.join(map(str, folders))
    for shard in "01":
        variables = job | {"SLURM_ARRAY_TASK_ID": shard}
        subprocess.run(["bash", script], cwd=tmp_path, env=variables, check=True)
        assert cf.report(tmp_path / "bkt").finished == (shard == "1")


def test_different_graphs_need_different_names():
    graphs = [cf.Graph.from_edges([(0, 1, length)], [0]) for length in (1.0, 2.0)]
    with pytest.raises(ValueError, match="two different graphs are called 'network'"):
        cf.scan(cf.GFF, graphs, sweeps=100)
    graphs[1].name = "longer"
    runs = cf.scan(cf.GFF, graphs, sweeps=100)
    assert [run.graph for run in runs] == ["network", "longer"]


def test_any_number_of_a_model_is_scanned(tmp_path):
    work = partial(cf.scan, cf.DilutePotts, "torus:4x4", sweeps=300, seed=1)
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        runs = work(q=[3, 2], leave=[2, 0.5], store=tmp_path, executor=pool)
    assert_same(runs, work(q=[3, 2], leave=[2, 0.5]))
    assert_same(cf.report(tmp_path), runs)
    model = cf.DilutePotts("torus:4x4", q=3, leave=0.5)
    assert runs[1] == model.run(sweeps=300, seed=1)
    assert runs[1].parameters == {"q": 3, "leave": 0.5, "enter": 1}
    table = cf.report(tmp_path, observe="edge_cosine").to_pandas()
    assert table[["side", "q", "leave"]].values.tolist() == [
        [4, q, leave] for q in (2, 3) for leave in (0.5, 2)
    ]
    # pyerrors takes the points for independent ones.
    first, second = (run.to_pyerrors()["edge_cosine"] for run in runs[:2])
    assert not set(first.names) & set(second.names)


def test_a_scan_has_the_crossing_that_the_command_finds(tmp_path):
    graphs, betas = ["torus:8x8", "torus:16x16"], [0.40, 0.42, 0.44, 0.46, 0.48]
    store = tmp_path / "ising"
    runs = cf.scan(cf.ON, graphs, betas, n=1, observe="binder", seed=1, store=store)
    found = runs.crossing("binder")
    assert len(found) == 1 and abs(found[0].crossing - 0.4407) < 0.01
    assert found.to_pandas().error[0] == found[0].error < 0.005
    assert "torus:16x16" in repr(found)
    found.save(tmp_path / "python.csv")
    found.save(tmp_path / "plot.png")
    command = [sys.executable, "-m", "cablefield", "report", store]
    options = ["--crossing", "binder", "--out", tmp_path / "command.csv"]
    subprocess.run(command + options, check=True)
    written = [(tmp_path / name).read_text() for name in ("python.csv", "command.csv")]
    assert written[0] == written[1]
    with pytest.raises(ValueError, match="two sizes"):
        runs[:5].crossing("binder")
