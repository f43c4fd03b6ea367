"""Which sets have the Markov property, and that their copies keep it or its lack."""

import pickle

import numpy as np
import pytest
from scipy import stats

import cablefield as cf


def sets_of_all_kinds():
    field = cf.GFF(cf.Graph("box:9x9", boundary={"left": 1.0, "right": -1.0})).sample(3)
    above, cluster = field.first_passage_set(-0.3), field.cluster((4, 4))
    clusters = field.clusters()
    local = [
        above | cluster,
        cluster | field.cluster((6, 6)),
        field.interface("left", "right"),
    ]
    others = [
        above & cluster,
        above.holes()[0],
        clusters[clusters.labels[4, 4]],
        clusters.union(clusters.outermost),
        cluster.outer_boundary(),
        cluster | clusters[0],
    ]
    return field, local, others


@pytest.mark.parametrize("is_copied", [False, True])
def test_only_local_sets_have_the_markov_property(is_copied):
    found = sets_of_all_kinds()
    field, local, others = pickle.loads(pickle.dumps(found)) if is_copied else found
    for own, original in zip(local + others, found[1] + found[2], strict=True):
        assert type(own) is type(original) and own <= original <= own
        assert own.picture(size=100)._repr_png_()
    for own in local:
        assert own.is_local
        kept = field.resample_outside(own, seed=1).vertex_values[own.mask]
        assert np.array_equal(kept, field.vertex_values[own.mask])
    for own in others:
        assert not own.is_local
        for use in (field.resample_outside, field.conditional_mean, field.reflect):
            with pytest.raises(ValueError, match="not local"):
                use(own)


@pytest.mark.parametrize("kind", ["union", "interface"])
def test_the_field_outside_is_free(kind):
    """Given a local set, (φ_x − its conditional mean)/√R(x, set) is standard normal."""
    graph = cf.Graph("disc:4").with_boundary({"arc:0:pi": 0.6, "arc:pi:2pi": -0.6})
    model, x = cf.GFF(graph), (0, -1)
    scores = []
    for seed in range(600):
        field = model.sample(seed)
        if kind == "union":
            own = field.cluster((0, 0)) | field.two_valued_set(0.2, 0.9)
        else:
            own = field.interface("arc:0:pi", "arc:pi:2pi")
        if x not in own:
            deviation = field.at(x) - field.conditional_mean(own).at(x)
            scores.append(deviation / own.resistance(x) ** 0.5)
    assert stats.kstest(scores, "norm").pvalue > 1e-4


def test_two_clusters_are_reflected_together():
    field = cf.GFF("box:9x9").sample(1)
    both = field.cluster((2, 2)) | field.cluster((6, 6))
    signs = np.where(both.mask, -1, 1)
    assert np.array_equal(
        field.reflect(both).vertex_values, signs * field.vertex_values
    )
    with pytest.raises(ValueError, match="only a cluster"):
        field.reflect(both | field.first_passage_set(-1))


def test_sets_combine_only_on_one_field():
    model = cf.GFF("box:9x9")
    field = model.sample(1)
    kept, lost = field.first_passage_set(-0.2), field.first_passage_set(-2)
    with pytest.raises(ValueError, match="different fields"):
        kept | model.sample(2).cluster((4, 4))
    child = field.resample_outside(kept, seed=1)
    union = kept | child.cluster((4, 4))
    assert union.field is child and child.conditional_mean(union)
    with pytest.raises(ValueError, match="different fields"):
        lost & child.cluster((4, 4))
