"""Loop soups from Python and from the command."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cablefield as cf


def command(arguments):
    line = [sys.executable, "-m", "cablefield", *arguments.split(), "--json"]
    return [json.loads(row) for row in subprocess.check_output(line).splitlines()]


def test_the_walks_make_the_crossings_and_change_no_soup():
    graph = cf.Graph("box:12x11", boundary={"left": 1.0})
    soup = cf.LoopSoup(graph, intensity=1.5, loops=True).sample(seed=1)
    plain = cf.LoopSoup(graph, 1.5).sample(seed=1)
    assert np.array_equal(soup.vertex_values, plain.vertex_values)
    assert soup.vertex_values[0, 5] == 0.5
    edges = np.concatenate([walk.edges for walk in [*soup.loops, *soup.excursions]])
    counts = np.bincount(edges, minlength=graph.edge_count)
    assert np.array_equal(counts, plain.crossings)
    for vertices, edges in soup.loops:
        assert vertices[0] == vertices[-1] and len(vertices) == len(edges) + 1
        assert set(np.abs(np.diff(vertices))) <= {1, 11}
    assert len(soup.loops[-2:]) == 2 and len(soup.excursions) > 0
    with pytest.raises(ValueError, match="loops=True"):
        _ = plain.loops
    with pytest.raises(ValueError, match="only a loop soup"):
        _ = cf.GFF(graph).sample(1).crossings


def test_copies_agree_and_so_does_the_free_field(tmp_path):
    soup = cf.LoopSoup("box:9x9", loops=True).sample(seed=2)
    mesh = soup.refine(0.25).value
    cluster = soup.cluster((4, 4))
    soup.save(tmp_path / "soup.npz")
    for copy in pickle.loads(pickle.dumps(soup)), cf.load(tmp_path / "soup.npz"):
        assert copy.model == soup.model
        assert np.array_equal(copy.refine(0.25).value, mesh)
        assert copy.cluster((4, 4)).length == cluster.length
        assert np.array_equal(copy.loops.steps, soup.loops.steps)
    field = pickle.loads(pickle.dumps(soup.free_field()))
    assert field.model == cf.GFF("box:9x9")
    assert np.allclose(field.refine(0.25).value ** 2, 2 * mesh, rtol=1e-14, atol=0)
    assert field.cluster((4, 4)).length == cluster.length
    with pytest.raises(ValueError, match="another field"):
        field.reflect(cluster)


def test_a_stored_soup_gives_the_answers_that_it_gave():
    stored = Path(__file__).parent / "stored"
    soup = cf.load(stored / "soup.npz")
    answers = {
        "mesh": soup.refine(0.5).value.tolist(),
        "lengths": soup.clusters().lengths.round(12).tolist(),
        "crossings": soup.crossings.tolist(),
        "walks": [walk.edges.tolist() for walk in [*soup.loops, *soup.excursions]],
    }
    assert answers == json.loads((stored / "soup.json").read_text())


def test_too_many_steps_are_refused_with_the_figure():
    graph = cf.Graph.from_edges([(0, 1, 1.0), (1, 2, 1e-12)], boundary=[0])
    with pytest.raises(ValueError, match="about 2.0e12 steps"):
        cf.LoopSoup(graph)


def test_a_graph_with_no_boundary_is_pinned():
    with pytest.warns(UserWarning, match="pinned"):
        model = cf.LoopSoup("torus:4x4")
    assert model.sample(1).vertex_values[0, 0] == 0


def test_the_command_has_the_same_soups_scans_and_pictures(tmp_path):
    soup = cf.LoopSoup("box:9x9", loops=True).sample(seed=3)
    start = "loops --graph box:9x9 --seed 3"
    command(f"sample {start} --loops --out {tmp_path}/soup.npz")
    tables = np.load(tmp_path / "soup.npz")
    assert np.array_equal(tables["edge_crossings"], soup.crossings)
    assert np.array_equal(np.bincount(tables["loop_walk"]), soup.loops.steps)
    (line,) = command(f"sample {start} --free-field --at 4,4")
    assert line["at"]["4,4"] == soup.free_field().at((4, 4))

    (line,) = command(f"explore {start} --loops --out {tmp_path}/soup.svg")
    longest = f"{soup.loops.steps.max()} steps"
    assert line["loops"]["count"] == len(soup.loops)
    assert longest in (tmp_path / "soup.svg").read_text()
    assert longest in [layer.name for layer in soup.picture().layers]

    runs = cf.scan(cf.LoopSoup, "box:9x9", intensity=[0.3, 2], sweeps=500, seed=3)
    lines = command(f"run {start} --intensity 0.3,2 --sweeps 500")
    means = [line["observables"]["occupation"]["mean"] for line in lines]
    assert means == [run["occupation"].mean for run in runs]


def test_the_command_says_how_long_the_longest_loop_is():
    soup = cf.LoopSoup("box:9x9", loops=True).sample(seed=3)
    arguments = ["explore", "loops", "--graph", "box:9x9", "--loops", "--seed", "3"]
    said = subprocess.check_output([sys.executable, "-m", "cablefield", *arguments])
    longest = f"the longest has {soup.loops.steps.max()} steps"
    assert f"loops: {len(soup.loops)}, of which {longest}" in said.decode()
