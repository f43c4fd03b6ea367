"""Pictures, and what they hand to matplotlib and to a notebook."""

import pickle
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest

import cablefield as cf

plt.switch_backend("agg")


def test_a_set_is_drawn_to_its_true_end_points(box):
    found = cf.GFF(box).sample(seed=1).two_valued_set(-0.7, 0.7)
    segments = cf.picture({"A": found}).layers[-1].segments
    drawn = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum()
    assert drawn == pytest.approx(found.length)


def test_far_out_a_pixel_is_a_vertex():
    field = cf.GFF("box:301x201").sample(seed=1)
    assert np.allclose(field.picture().layers[0].image, field.vertex_values.T)


def test_everything_shows_itself_and_draws_on_axes(box, tmp_path):
    field = cf.Villain(box, 0.6).sample(seed=1)
    cluster, run = field.cluster("center"), cf.GFF(box).run(sweeps=300, seed=1)
    for shown in box, field, cluster, field.clusters():
        assert shown._repr_png_()[0].startswith(b"\x89PNG")
    for picture in (
        field.picture(vortices=True),
        field.picture({"K": cluster}, path=[(0, 4), (12, 4)]),
        cf.growth_picture(field.grow("center")),
        box.picture(box.green("center"), "G"),
        run.picture(),
    ):
        assert all(axes.has_data() for axes in picture.draw())
        plt.savefig(tmp_path / "theirs.png")
        plt.close()
        picture.save(tmp_path / "ours.svg")
        assert ElementTree.parse(tmp_path / "ours.svg").getroot().tag.endswith("svg")


def test_a_picture_is_a_question_that_a_pickle_remembers(box):
    field = cf.GFF(box).sample(seed=1)
    field.picture(field.first_passage_set(-1.0))
    copy = pickle.loads(pickle.dumps(field))
    assert np.array_equal(copy.refine(0.1).value, field.refine(0.1).value)


def test_labels_stay_text():
    graph = cf.Graph.from_edges([(0, 1), (1, 2)], boundary=[0], name="<b>&")
    run = cf.GFF(graph).run(observe={"<i>": lambda _: 1}, sweeps=50, seed=1)
    for text in run._repr_html_(), run.picture().svg(), graph.picture().svg():
        assert "&lt;b&gt;&amp;" in text and "<b>" not in text and "<i>" not in text
