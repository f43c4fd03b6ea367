"""All first passage levels at once, in Python and in the command."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import cablefield as cf


def command(line):
    call = [sys.executable, "-m", "cablefield", *line.split()]
    done = subprocess.run(call, check=True, capture_output=True, text=True)
    return [json.loads(row) for row in done.stdout.splitlines()]


def test_levels_agree_with_sets_and_with_a_pickle():
    field = cf.GFF("box:9x12").sample(seed=1)
    before = field.first_passage_set(-0.4)
    levels = field.first_passage_levels()
    assert levels.shape == field.vertex_values.shape
    assert (before.mask == (levels >= -0.4)).all()
    assert field.first_passage_levels((4, 5)) == levels[4, 5]
    points = field.graph.point(np.arange(60), 0.4)
    inside = field.first_passage_levels(points, start=(4, 4))
    copy = pickle.loads(pickle.dumps(field))
    assert (copy.first_passage_levels() == levels).all()
    found = copy.first_passage_set(inside[30], start=(4, 4))
    assert (found.contains(points) == (inside >= inside[30])).all()


@pytest.mark.parametrize("model", [cf.GFF("box:4x4", mass=1), cf.XY("box:4x4")])
def test_other_fields_have_no_levels(model):
    with pytest.raises(ValueError, match="free field with no mass"):
        model.sample(seed=1).first_passage_levels()


def test_the_command_writes_and_draws_the_same_levels(tmp_path):
    line = "explore gff --graph box:9x12 --levels --seed 1 --json --at 4,5"
    [printed] = command(f"{line} --out {tmp_path}/levels.npz")
    levels = cf.GFF("box:9x12").sample(seed=1).first_passage_levels()
    assert (np.load(tmp_path / "levels.npz")["vertex_level"] == levels).all()
    assert printed["levels"]["at"] == levels[4, 5]
    assert printed["levels"]["lowest"] == levels.min()
    command(f"{line} --out {tmp_path}/levels.svg")
    assert "First passage levels" in (tmp_path / "levels.svg").read_text()


def test_a_run_takes_many_levels(tmp_path):
    options = {"observe": "connected,one_arm", "radius": [1, 2], "sweeps": 300}
    run = cf.GFF("box:7x7").run(level=[-1.5, -1, -0.5], seed=1, **options)
    assert run.coordinates("connected").tolist() == [-1.5, -1, -0.5]
    assert (np.diff(run["connected"].mean) < 0).all()
    assert run["one_arm"].mean.shape == (3, 2)
    assert run["one_arm"].mean[2, 0] == run["one_arm(1,-0.5)"].mean
    assert "level = -0.5" in run.picture().svg()

    line = "run gff --graph box:7x7 --observe connected,one_arm --radius 1,2 --seed 1"
    line += f" --level -1.5:-0.5:0.5 --json --store {tmp_path}/s --sweeps"
    command(f"{line} 100")
    [printed] = command(f"{line} 300")
    assert printed["observables"]["connected(-1)"]["mean"] == run["connected(-1)"].mean
    with pytest.raises(ValueError, match="one level"):
        cf.GFF("box:7x7").run(level=[-1, -2], observe="connected", map=True)
