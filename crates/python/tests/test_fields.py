"""Fields and their sets: exact laws, one path, and arrays."""

import itertools
import math
from typing import Any

import numpy as np
import pytest
from scipy import stats

import cablefield as cf

THRESHOLD = 1e-4


def test_many_fields_at_once_have_the_green_function(kite: cf.Graph) -> None:
    x = kite.point(edge=2, offset=0.7)
    values = cf.GFF(kite, beta=2).fields(seed=1).take(20_000, at=[x, 3])
    variance = (kite.green(x, x) - 2 * kite.green(x, 3) + kite.green(3, 3)) / 2
    differences = (values[:, 0] - values[:, 1]) / math.sqrt(variance)
    assert stats.kstest(differences, "norm").pvalue > THRESHOLD


def test_taking_fields_is_iterating_over_them(box: cf.Graph) -> None:
    model = cf.Villain(box)
    taken = model.fields(seed=1, every=3).take(4)
    fields = itertools.islice(model.fields(seed=1), 2, 12, 3)
    assert np.array_equal(taken, [field.vertex_values for field in fields])


def test_the_first_passage_set_has_its_law(kite: cf.Graph) -> None:
    model, x, count = cf.GFF(kite), kite.point(edge=3, offset=0.4), 10_000
    hits = sum(x in model.sample(seed).first_passage_set(-0.6) for seed in range(count))
    exact = math.erf(0.6 / math.sqrt(2 * kite.green(x, x)))
    assert stats.binomtest(hits, count, exact).pvalue > THRESHOLD


def test_all_answers_describe_one_path(box: cf.Graph) -> None:
    field = cf.GFF(box).sample(seed=1)
    band, above = field.two_valued_set(-0.5, 0.7), field.first_passage_set(-0.5)
    mesh = field.refine(spacing=0.125)
    assert band <= above and not above <= band
    assert mesh.value[above.contains(mesh)].min() >= -0.5
    assert set(field.at(band.boundary).tolist()) == {-0.5, 0.7}
    assert np.array_equal(field.at(band.boundary), band.boundary.value)
    assert np.array_equal(field.at(mesh), mesh.value)
    inside = field.restrict(box.subdivide(2))[box.vertex_count :]
    assert np.array_equal(inside, mesh.value[mesh.offset == 0.5])
    parts = above.intervals
    assert (parts.end - parts.start).sum() == pytest.approx(above.length)
    outside = above.complement()
    assert outside.total_length + above.length == pytest.approx(box.total_length)
    assert set(outside.boundary.values()) == {-0.5}
    assert above.vertices == [v for v in box.vertices if above.mask[v]]
    assert list(mesh.to_pandas()) == ["edge", "offset", "value"]


def test_vertex_values_are_a_view_that_outlives_its_field(box: cf.Graph) -> None:
    field = cf.GFF(box).sample(seed=1)
    values, expected = field.vertex_values, field.at((5, 3))
    del field
    assert values.shape == (13, 9) and values[5, 3] == expected
    assert not values.flags.owndata
    with pytest.raises(ValueError, match="WRITEABLE"):
        values.flags.writeable = True


def test_values_come_from_a_list_or_a_dict(kite: cf.Graph) -> None:
    model = cf.Villain(kite)
    listed = model.extend([0.0, 0.4, -2.9, 7.0], seed=1)
    by_label = model.extend({3: 7.0, 1: 0.4, 2: -2.9}, seed=1)
    assert listed.at(3) == pytest.approx(7 - 2 * math.pi)
    assert np.array_equal(listed.refine(0.1).value, by_label.refine(0.1).value)


def test_clusters_agree_with_the_cluster_of_a_point(box: cf.Graph) -> None:
    for model, options in [
        (cf.GFF(box), {}),
        (cf.GFF(box), {"level": -0.3}),
        (cf.Villain(box), {"axis": 1.0}),
    ]:
        field = model.sample(seed=2)
        clusters = field.clusters(**options)
        label = clusters.sizes.argmax()
        own = field.cluster(np.argwhere(clusters.labels == label)[0], **options)
        assert np.array_equal(
            own.mask & (clusters.labels >= 0), clusters.labels == label
        )
        assert clusters.lengths[label] == pytest.approx(own.length)


def test_growth_increases_to_the_whole_set(box: cf.Graph) -> None:
    field = cf.GFF(box).sample(seed=3)
    stages = list(field.grow("center", band=(-1.0, 2.0)))
    assert len(stages) > 3
    assert all(a <= b for a, b in itertools.pairwise(stages))
    whole = field.two_valued_set(-1.0, 2.0, start="center")
    assert stages[-1].length == pytest.approx(whole.length)
    growth = field.grow("center", band=(-1.0, 2.0), until="all")
    *_, before, last = growth
    assert growth.has_met_target and last.touches_boundary > before.touches_boundary
    assert field.grow("center", level=-9).out_to(1.5).radius("center") == 1.5


def test_growth_stops_at_the_vertex_zero(kite: cf.Graph) -> None:
    growth = cf.GFF(kite).sample(seed=1).grow(3, band=(-9, 9), until=0)
    assert 0 in growth.finish() and growth.has_met_target


def test_the_markov_property_keeps_the_field_on_the_set(box: cf.Graph) -> None:
    field = cf.GFF(box).sample(seed=4)
    kept, cluster = field.first_passage_set(-0.2), field.cluster("center")
    mesh = field.refine(0.3)
    inside = kept.contains(mesh)
    again = field.resample_outside(kept, seed=2).at(mesh)
    assert np.array_equal(again[inside], mesh.value[inside])
    assert not np.any(again[~inside] == mesh.value[~inside])
    signs = np.where(cluster.contains(mesh), -1, 1)
    assert np.array_equal(field.reflect(cluster).at(mesh), signs * mesh.value)
    assert field.conditional_mean(kept).at()[~kept.mask] == pytest.approx(-0.2)
    fixed = field.reveal((6, 4))
    assert fixed.capacity == pytest.approx(1 / box.green((6, 4), (6, 4)))
    assert fixed.resistance([(6, 4), (0, 0)]).tolist() == [0, 0]


def test_a_model_says_what_it_pinned() -> None:
    with pytest.warns(UserWarning, match="pinned at 0"):
        model = cf.GFF("cycle:5")
    assert model.graph.boundary == {0: 0.0}


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda f: cf.GFF(f.graph, beta=-1), ValueError, "beta must be positive"),
        (lambda f: cf.GFF(f.graph, beta=np.nan), ValueError, "beta must be positive"),
        (lambda f: f.model.sample(seed=-1), ValueError, "seed"),
        (lambda f: f.model.sample(seed=2**64), ValueError, "seed"),
        (lambda f: f.model.extend([0, 1]), ValueError, "2 values for 4"),
        (lambda f: f.model.extend([0, 1, np.nan, 0]), ValueError, "vertex '2'"),
        (lambda f: f.model.extend({1: 0.5}), KeyError, "vertex 2"),
        (lambda f: f.model.fields(every=0), ValueError, "one sweep"),
        (lambda f: f.model.fields().take(10**15), MemoryError, "GB"),
        (lambda f: f.at("nowhere"), KeyError, "unknown vertex"),
        (lambda f: f.at([0, 4]), KeyError, "unknown vertex"),
        (lambda f: f.at(cf.Point(99, 0.1)), KeyError, "no edge 99"),
        (lambda f: f.refine(0), ValueError, "positive"),
        (lambda f: f.refine(1e-15), MemoryError, "GB"),
        (lambda f: f.restrict(cf.Graph("path:9")), ValueError, "not a subdivision"),
        (lambda f: f.first_passage_set(1.0), ValueError, "above every boundary"),
        (lambda f: f.first_passage_set(np.nan), ValueError, "NaN"),
        (lambda f: f.two_valued_set(1, -1), ValueError, "1"),
        (lambda f: f.cluster(1, axis=0, level=0), ValueError, "not both"),
        (lambda f: f.grow(), ValueError, "band="),
        (lambda f: f.reflect(f.first_passage_set(-1)), ValueError, "only a cluster"),
        (
            lambda f: f.reflect(f.model.sample(1).cluster(1)),
            ValueError,
            "another field",
        ),
    ],
)
def test_bad_input_names_its_cause(
    kite: cf.Graph, call: Any, kind: type[Exception], message: str
) -> None:
    with pytest.raises(kind, match=message):
        call(cf.GFF(kite).sample(seed=1))
