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


def drawn_length(layer):
    return np.linalg.norm(layer.segments[:, 1] - layer.segments[:, 0], axis=1).sum()


def test_a_field_keeps_its_colours_on_a_set_and_is_faded_outside(box):
    field = cf.GFF(box).sample(seed=1)
    found = field.first_passage_set(-0.4)
    faded, full, _ = found.picture(colour_map="magma_r").layers
    assert drawn_length(full) == pytest.approx(found.length)
    assert full.values.min() >= -0.4 > faded.values.min()
    assert (faded.colours >= full.colours).all() and faded.colours.min() > 190
    theirs = plt.get_cmap("magma_r")(np.linspace(0, 1, len(full.colours)), bytes=True)
    assert np.abs(full.colours - theirs[:, :3].astype(int)).max() < 12
    with pytest.raises(KeyError, match="no colour map 'jet': choose from viridis"):
        field.picture(colour_map="jet")


def test_holes_and_the_conditional_mean_have_pictures(box):
    field = cf.GFF(box).sample(seed=1)
    found = field.first_passage_set(-0.4)
    the_set, holes, _ = found.holes().picture().layers
    assert drawn_length(the_set) == pytest.approx(found.length)
    assert drawn_length(holes) == pytest.approx(found.holes().lengths.sum())
    mean = field.conditional_mean(found)
    assert np.array_equal(mean.picture().layers[0].point_values, mean.at().ravel())


def test_far_out_only_the_largest_clusters_have_colours_of_their_own():
    clusters = cf.GFF("box:201x201").sample(seed=1).clusters()
    shades = clusters.picture().layers[1].image.T
    largest = shades[clusters.labels == clusters.sizes.argmax()]
    assert (shades == largest[0]).sum() == clusters.sizes.max()
    small = shades[(clusters.labels >= 0) & (clusters.sizes[clusters.labels] < 5)]
    assert len(np.unique(small)) == 2


def test_a_few_levels_have_a_discrete_bar(box):
    field = cf.GFF(box).sample(seed=1)
    sets = {level: field.first_passage_set(level) for level in (-0.1, -0.5, -2)}
    bar = cf.growth_picture(sets, "level").layers[-1]
    assert len(bar.colours) == 3
    assert [label for _, label in bar.ticks] == ["−2", "−0.5", "−0.1"]


def test_a_power_law_is_drawn_against_the_side_with_its_slope():
    sides = [5, 9, 17]
    mine = {"cos9": lambda field: field.graph.vertex_count * (2 + field.at((2, 2)) / 9)}
    graphs = [f"box:{side}x{side}" for side in sides]
    (axes,) = cf.scan(cf.GFF, graphs, observe=mine, sweeps=400, seed=1).picture().draw()
    assert (axes.get_xlabel(), axes.get_xscale(), axes.get_yscale()) == (
        "side L",
        "log",
        "log",
    )
    assert list(axes.lines[0].get_xdata()) == sides
    assert axes.get_legend_handles_labels()[1] == ["slope 2.00"]
    plt.close()


def test_in_a_scan_an_array_is_one_panel_against_the_scanned_number():
    options = {"observe": "one_arm", "radius": [1, 2], "sweeps": 400, "seed": 1}
    scan = cf.scan(cf.Villain, "box:9x9", [0.6, 0.8, 1.0], **options)
    (axes,) = scan.picture().draw()
    assert axes.get_xlabel() == "inverse temperature β"
    assert axes.get_legend_handles_labels()[1] == ["radius = 1", "radius = 2"]
    plt.close()
