"""A saved field gives the same answers, whatever it would draw next."""

import json
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import cablefield as cf

MAKE = runpy.run_path(str(Path(__file__).parent / "stored" / "make.py"))
MODELS, ask = MAKE["MODELS"], MAKE["ask"]


def rewrite(path, change):
    with np.load(path) as archive:
        arrays = dict(archive)
    about = json.loads(arrays["about"].item())
    change(about, arrays)
    np.savez(path, **{**arrays, "about": np.bytes_(json.dumps(about))})


def with_other_draws(field, path):
    """The field as a version would load it whose random streams have all changed."""

    def rekey(about, _):
        for own in about["paths"]:
            own["key"] ^= 12345

    field.save(path)
    rewrite(path, rekey)
    return cf.load(path)


@pytest.mark.parametrize("name", MODELS)
def test_no_answer_rests_on_a_random_stream(name, tmp_path):
    # Several blocks of edges, and faces that leave gaps in them.
    graph = cf.Graph("box:37x31").with_boundary({"all": 1})
    model = MODELS[name](graph)
    field = next(model.fields(seed=1, warmup=20))
    fields = [field]
    if name != "chain":
        coloured = (x for x in graph.vertices[500:] if np.any(field.at(x)))
        inner = next(K for K in map(field.cluster, coloured) if not K.touches_boundary)
        fields.append(field.reflect(inner))
    if name not in MAKE["WITH_BONDS"]:
        fields.append(field.resample_outside(field.cluster((9, 9)), seed=2))
    for own in fields:
        answers = ask(own, name)
        loaded = with_other_draws(own, tmp_path / "f.npz")
        assert (loaded.model, loaded.seed) == (model, own.seed)
        assert ask(with_other_draws(loaded, tmp_path / "g.npz"), name) == answers
        assert ask(loaded, name) == answers


@pytest.mark.parametrize("kind", [cf.GFF, cf.Villain])
@pytest.mark.parametrize("seed", range(8))
def test_questions_in_any_order_survive_saving_between_them(kind, seed, tmp_path):
    graph = cf.Graph("box:35x33")
    points = graph.point(np.arange(0, 2000, 37), 0.3)
    questions = [
        lambda field: field.clusters().labels,
        lambda field: field.clusters(level=-0.3).labels,
        lambda field: field.clusters(level=0.4).labels,
        lambda field: field.first_passage_set(-0.3).intervals,
        lambda field: field.first_passage_set(-0.9).intervals,
        lambda field: field.two_valued_set(-1.2, 0.8).intervals,
        lambda field: field.cluster("center").intervals,
        lambda field: field.at(points),
        lambda field: field.refine(0.4).value,
    ]
    field, asked = next(kind(graph, 0.6).fields(seed=seed, warmup=20)), []
    for index in np.random.default_rng(seed).permutation(len(questions))[:6]:
        asked.append((questions[index], questions[index](field)))
        # Asking again would add to what is known, so another copy goes on.
        checked = with_other_draws(field, tmp_path / "f.npz")
        for question, answer in reversed(asked):
            assert np.array_equal(question(checked), answer)
        field = with_other_draws(field, tmp_path / "f.npz")


def test_a_loaded_field_accepts_the_sets_from_before_it_was_saved(box, tmp_path):
    field = cf.GFF(box).sample(seed=1)
    before = field.first_passage_set(-0.3)
    field.save(tmp_path / "f.npz")
    loaded = cf.load(tmp_path / "f.npz")
    drawn = [own.resample_outside(before, seed=2) for own in (field, loaded)]
    assert np.array_equal(drawn[0].vertex_values, drawn[1].vertex_values)
    with pytest.raises(ValueError, match="another field"):
        loaded.resample_outside(field.first_passage_set(-0.6))


@pytest.mark.parametrize(
    "graph",
    [
        cf.Graph("torus:4x3"),
        cf.Graph("annulus:2x5"),
        cf.Graph("box:4x4").subdivide(2),
        cf.Graph.from_edges([(5, 7), (7, 7)]),
        cf.Graph.from_edges([("1", 1, 0.5), (1, (2, "b"), 1), (2.5, 1, 2)], {1: 0.3}),
    ],
    ids=lambda graph: graph.name,
)
def test_a_loaded_field_has_its_graph(graph, tmp_path):
    field = cf.GFF(graph, mass=1).sample(seed=1)
    field.save(tmp_path / "f.npz")
    loaded = cf.load(tmp_path / "f.npz")
    for own in loaded.graph, pickle.loads(pickle.dumps(loaded)).graph:
        assert own == graph and own.name == graph.name and own.shape == graph.shape
        assert (own.edges, own.boundary) == (graph.edges, graph.boundary)
        assert own.center == graph.center


def test_a_changed_or_newer_file_is_refused(box, tmp_path):
    path = tmp_path / "f.npz"
    field = cf.GFF(box).sample(seed=1)
    field.first_passage_set(-0.3)
    for change, cause in [
        (lambda about, _: about.update(format=3), "newer cablefield"),
        (lambda _, arrays: arrays.update(values=-arrays["values"]), "damaged"),
        (lambda _, arrays: arrays.pop("path0/exploration0/cut_place"), "damaged"),
        (lambda about, _: about["graph"]["lattice"].update(sides=[13, 10]), "damaged"),
    ]:
        field.save(path)
        rewrite(path, change)
        with pytest.raises(ValueError, match=cause):
            cf.load(path)
    np.savez(path, values=field.vertex_values)
    with pytest.raises(ValueError, match="no saved field"):
        cf.load(path)
