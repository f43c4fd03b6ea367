"""What earlier versions stored gives the answers that it gave them."""

import json
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cablefield as cf
from cablefield.journal import _replay

STORED = Path(__file__).parent / "stored"
MAKE = runpy.run_path(str(STORED / "make.py"))
describe = MAKE["describe"]


def needs_converting(path):
    is_free = path.stem.startswith(("gff", "massive"))
    has_other_mesh = path.stem in ("gff", "villain")
    has_other_cuts = path.stem.startswith(("sphere", "dilute", "chain"))
    was_resampled = "resampled" in path.stem and not is_free
    has_changed = has_other_mesh or has_other_cuts or was_resampled
    return path.parent.name == "0.1.0" and has_changed


def files(pattern, *, converted=False):
    paths = sorted(STORED.glob(pattern))
    paths = [path for path in paths if needs_converting(path) == converted]
    assert paths
    return pytest.mark.parametrize(
        "path", paths, ids=lambda path: f"{path.parent.name}/{path.name}"
    )


def expected(path):
    return json.loads(path.with_suffix(".json").read_text())


def answers(things, path):
    return describe(things, path.stem.removesuffix("-resampled"))


@files("*/*.pkl")
def test_a_pickle_opens_whole_and_pickles_again(path):
    things = pickle.loads(path.read_bytes())
    again = pickle.loads(pickle.dumps(things))
    assert answers(things, path) == expected(path)
    assert answers(again, path) == expected(path)
    if "mesh" in things:
        for own in things, again:
            assert (own["field"].at(own["mesh"]) == own["mesh"].value).all()
            own["field"].resample_outside(own["cluster"], seed=1)


@files("*/*.pkl", converted=True)
def test_a_pickle_whose_draws_have_changed_names_the_converter(path):
    with pytest.raises(pickle.UnpicklingError, match="435e && python -m cablefield.co"):
        pickle.loads(path.read_bytes())


def test_a_journal_with_a_question_that_is_refused_now_names_the_converter():
    model = cf.Villain("box:3x3")
    journal = {2**62 + 1: (2**62, "clusters", (1e13, None))}
    with pytest.raises(pickle.UnpicklingError, match="cablefield.convert"):
        _replay("0.1.0", model, np.zeros(9), 1, 2**62, journal)


def test_first_meshes_and_nested_sets_need_no_converter():
    rows = pickle.loads((STORED / "nested-0.1.0.pkl").read_bytes())
    assert len(rows) == 6
    for field, points, sets, meshes, known in rows:
        assert MAKE["plain"]([field.at(points), *map(MAKE["of_set"], sets)]) == known
        assert all((field.at(mesh) == mesh.value).all() for mesh in meshes)


@pytest.mark.parametrize("model", [cf.GFF, cf.Villain])
@pytest.mark.parametrize(
    "questions",
    [
        [(0, "at", ((3, 0.5),)), (0, "refine", (0.5,))],
        [(0, "refine", (0.5,)), (0, "cluster", (4, 0.0))],
        [(0, "local_set", (None, -0.5, None)), (0, "local_set", (None, -1.0, 1.0))],
        [(0, "local_set", (None, -2.0, 2.0)), (0, "local_set", (None, -1.0, 1.0))],
        [(0, "local_set", (None, -2.0, None)), (0, "local_set", (None, -1.0, 1.0))],
        [(0, "local_set", (None, -0.5, None)), (0, "clusters", (0.0, None))],
        [(0, "refine", (0.5,)), (0, "clusters", (0.0, None))],
        [(0, "clusters", (0.0, -0.5)), (0, "local_set", (None, -1.0, None))],
        [(0, "clusters", (0.0, None)), (0, "clusters", (0.0, 1.0)), (1, "lengths", ())],
        [(0, "refine", (0.5,)), (0, "clusters", (0.0, None)), (2, "picture", ({},))],
    ],
)
def test_a_changed_question_to_an_explored_field_names_the_converter(model, questions):
    journal = dict(enumerate(questions, 1))
    with pytest.raises(pickle.UnpicklingError, match="(mesh|band).*cablefield.convert"):
        _replay("0.1.0", model("box:3x3"), np.zeros(9), 1, 0, journal)


def test_values_and_labels_of_spheres_and_states_need_no_converter():
    rows = pickle.loads((STORED / "without-cuts-0.1.0.pkl").read_bytes())
    assert len(rows) == 4
    for field, points, mesh, clusters, (values, on_mesh, labels) in rows:
        assert field.at(points).tolist() == values
        assert field.at(mesh).tolist() == on_mesh
        assert clusters.labels.tolist() == labels


@pytest.mark.parametrize(
    "later", [("refine", (0.5,)), ("lengths", ()), ("clusters", (1.0, None))]
)
def test_a_question_after_the_labels_of_a_sphere_names_the_converter(later):
    journal = {2**62 + 1: (2**62, "clusters", (0.0, None)), 2**62 + 2: (2**62, *later)}
    with pytest.raises(pickle.UnpicklingError, match="end points.*cablefield.convert"):
        _replay("0.1.0", cf.Sphere("box:3x3"), np.zeros(27), 1, 2**62, journal)


@files("*/*.npz")
def test_a_saved_field_opens(path):
    assert answers(cf.load(path), path) == expected(path)["field"]


def test_the_converter_rewrites_every_pickle_of_a_file(tmp_path):
    paths = [STORED / "0.1.0" / name for name in ("gff-resampled.pkl", "gff-grown.pkl")]
    old, new = tmp_path / "old.pkl", tmp_path / "new.pkl"
    old.write_bytes(b"".join(path.read_bytes() for path in paths))
    convert = [sys.executable, "-m", "cablefield.convert", old]
    subprocess.run([*convert, new], check=True)
    assert b"cablefield.journal" not in new.read_bytes()
    with new.open("rb") as source:
        for path in paths:
            assert answers(pickle.load(source), path) == expected(path)
    assert subprocess.run([*convert, old], check=False).returncode == 2
