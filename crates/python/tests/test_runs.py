"""Runs, observables of the user's own, and their results."""

import json
import pickle
import subprocess
import sys
import threading
import time
from _thread import interrupt_main
from pathlib import Path

import numpy as np
import pytest

import cablefield as cf


def command(arguments):
    line = [sys.executable, "-m", "cablefield", *arguments.split(), "--json"]
    return json.loads(subprocess.check_output(line))


def test_one_seed_gives_the_same_here_and_on_the_command_line():
    """`one_seed_gives_one_field` in the command's tests has the same for Rust."""
    model, common = cf.Villain("box:9x9", 0.8), "villain --graph box:9x9 --beta 0.8"
    said = command(f"sample {common} --seed 7 --at 3,4 --at e20:0.25")["at"]
    points = [(3, 4), model.graph.point(20, 0.25)]
    assert model.sample(seed=7).at(points).tolist() == list(said.values())
    said = command(f"run {common} --seed 7 --sweeps 500 --at 3,4")["observables"]
    run = model.run(seed=7, sweeps=500, at=(3, 4))
    assert {name: vars(estimate) for name, estimate in run.items()} == said


def test_an_own_observable_gets_the_errors_of_ours(kite):
    mine = {"mine": lambda field: np.cos(field.at(2))}
    options = {"sweeps": 3000, "at": 2, "estimator": "plain", "seed": 1}
    run = cf.Villain(kite).run(observe=["cos", mine], **options)
    assert vars(run["mine"]) == pytest.approx(vars(run["cos"]))


def test_an_array_observable_has_the_green_function(kite):
    points = kite.point([1, 2, 3], 0.3)
    mine = {"g": lambda field: np.outer(field.at(points), field.at(points))}
    found = cf.GFF(kite).run(sweeps=5000, observe=mine, seed=1)["g"]
    exact = [kite.green(x, points) for x in points]
    assert found.mean.shape == (3, 3)
    assert np.all(abs(found.mean - exact) < 4.4 * found.error)


def test_an_exception_in_an_observable_is_the_users(kite):
    calls = iter(range(50))
    with pytest.raises(ZeroDivisionError):
        cf.GFF(kite).run(observe={"mine": lambda _: 1 / (next(calls) - 40)})


@pytest.mark.parametrize("sweeps", [4000, 50_000])
def test_pyerrors_agrees_with_the_series(sweeps):
    names = ["susceptibility", "binder"]
    run = cf.XY("torus:8x8", 1.1).run(sweeps=sweeps, observe=names, seed=1)
    assert len(run.series("binder")[0]) == sweeps // run.bin_size
    for name, theirs in run.to_pyerrors().items():
        theirs.gamma_method()
        assert theirs.value == pytest.approx(run[name].mean)
        assert theirs.dvalue == pytest.approx(run[name].error, rel=0.05)


def test_pyerrors_gets_the_errors_of_the_run_in_its_order():
    mine = {"z": lambda f: f.at(3) - f.at(4) > 9, "a": lambda f: np.cos(f.at(3))}
    names = ["helicity_modulus", "edge_cosine", mine]
    run = cf.XY("cycle:10", 1e3).run(sweeps=2000, observe=names, seed=1)
    assert list(run.to_pyerrors()) == ["helicity_modulus", "edge_cosine", "a"]

    winding = cf.XY("cycle:200", 150).run(sweeps=2000, observe=names[0], seed=1)
    theirs = winding.to_pyerrors()[names[0]]
    theirs.gamma_method()
    assert "too rare to have been seen" in repr(winding)
    assert theirs.dvalue == pytest.approx(winding[names[0]].error, rel=0.05)


def test_an_own_rare_event_waits_for_its_error():
    model, mine = cf.GFF("box:3x3"), {"high": lambda field: field.at((1, 1)) > 1.65}
    short = model.run(observe=mine, rel_error=0.01, sweeps=1000, seed=1)
    assert np.isnan(short["high"].error) and short.sweeps == 1000
    found = model.run(observe=mine, rel_error=0.3, seed=1)["high"]
    assert abs(found.mean - 4.83e-4) < 4 * found.error
    assert found.variance == pytest.approx(found.mean * (1 - found.mean))


def test_arrays_have_their_coordinates():
    run = cf.XY("torus:4x8").run(observe="helicity_modulus", sweeps=2000, seed=1)
    assert run.coordinates("helicity_modulus").tolist() == [0, 1]
    axes = run.array("helicity_modulus").mean
    assert axes.mean() == pytest.approx(run["helicity_modulus"].mean)
    assert "unequal axes" in run.conventions[0]
    mine = {"f": lambda field: field.at((1, 1)), "f(2)": lambda _: [[1.0], [2.0]]}
    run = cf.GFF("box:3x3").run(observe=mine, sweeps=50, seed=1)
    assert run["f(2)"].mean.tolist() == [[1.0], [2.0]] and np.ndim(run["f"].mean) == 0


def test_results_pickled_by_0_1_0_open_whole():
    """They are `[run, analogy]`, of the call below and of `analogy("path:4", [1], at=3)`."""
    path = Path(__file__).parent / "stored" / "results-0.1.0.pkl"
    run, analogy = pickle.loads(path.read_bytes())
    mine = {"m": lambda field: [[field.at((2, 2))], [field.at((1, 2))]]}
    options = {"observe": ["one_arm", mine], "radius": [1, 1.5], "sweeps": 100}
    again = cf.GFF("box:5x5").run(seed=1, **options)
    for name in "one_arm", "m":
        assert np.array_equal(run[name].mean, again[name].mean)
        assert np.array_equal(run.coordinates(name), again.coordinates(name))
    assert list(run.to_pyerrors()) == list(run) and np.isnan(run.rows()[0]["variance"])
    assert "radius" in run.picture().svg()
    assert analogy.rows()[0]["gff_cos"] == pytest.approx(np.exp(-1.5))


def test_the_analogy_divides_its_time_among_the_betas():
    start = time.monotonic()
    found = cf.analogy("path:4", np.linspace(1, 2, 40), at=3, time=0.4, seed=1)
    assert len(found.rows()) == 40 and time.monotonic() - start < 8


def test_results_go_to_pandas_files_and_pickles(box, tmp_path):
    run = cf.GFF(box).run(radius=[1, 2, 3], sweeps=500, seed=1)
    assert np.all(np.diff(run["one_arm"].mean) < 0)
    assert run.to_pandas()["mean"].tolist() == run["one_arm"].mean.tolist()
    assert pickle.loads(pickle.dumps(run)) == run
    run.save(tmp_path / "arm.npz")
    assert np.array_equal(
        np.load(tmp_path / "arm.npz")["estimate_mean"], run["one_arm"].mean
    )
    found = cf.Villain(box).run(observe="cos", map=True, sweeps=3000, seed=1)
    assert found.maps["cos"].mean[box.center] == pytest.approx(found["cos"].mean)


def test_a_run_too_short_has_no_error_and_says_so():
    run = cf.Villain("torus:8x8").run(sweeps=5, seed=1)
    assert np.isnan(run["edge_cosine"].error) and "too few" in repr(run)


def test_the_analogy_holds_on_a_tree():
    found = cf.analogy("path:4", [1, 2], at=3, sweeps=4000, seed=1)
    for row in found.rows():
        assert abs(row["cos"] - np.exp(-1.5 / row["beta"])) < 4 * row["cos_error"]
    assert found.picture().svg().startswith("<svg")


@pytest.mark.parametrize(
    "call",
    [
        lambda: cf.Villain("torus:64x64").run(sweeps=1e12),
        lambda: cf.GFF("box:5x5").run(sweeps=1e12, observe={"one": lambda _: 1}),
        lambda: cf.XY("torus:256x256").fields(warmup=1e12),
    ],
)
def test_ctrl_c_ends_a_call_that_would_never_end(call):
    # The timer's thread can run only if the call has released the interpreter.
    threading.Timer(0.3, interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        call()


def test_progress_reaches_its_total(box):
    seen = []
    cf.Villain(box).run(sweeps=300, progress=lambda *state: seen.append(state))
    assert seen[-1] == (600, 600)


def test_bad_options_name_their_cause(box):
    with pytest.raises(TypeError, match="no option 'sweep'"):
        cf.Villain(box).run(sweep=10)
    with pytest.raises(KeyError, match="no such observable"):
        cf.Villain(box).run(observe="entropy")
    with pytest.raises(MemoryError, match="needs"):
        cf.Villain("torus:40000x40000").run(chains=1000, time=1)
