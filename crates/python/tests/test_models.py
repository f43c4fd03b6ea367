"""Every model through the same field and set types."""

import pickle
from functools import partial

import numpy as np
import pytest

import cablefield as cf

RATES = [[-1, 1, 0], [2, -3, 1], [0, 0.5, -0.5]]
WITH_CABLES = [
    (cf.Villain, ()),
    (partial(cf.GFF, mass=0.5), ()),
    (cf.IntegerGFF, ()),
    (cf.Sphere, (3,)),
    (partial(cf.Sphere, n=4), (4,)),
    (cf.DiluteIsing, ()),
    (partial(cf.DilutePotts, q=4, enter=2), ()),
    (partial(cf.Chain, rates=RATES), ()),
]
WITH_BONDS = [
    (cf.XY, ()),
    (partial(cf.Weight, weight=lambda angle: 2 + np.cos(angle)), ()),
    (partial(cf.ON, n=1), (1,)),
    (partial(cf.ON, n=5), (5,)),
]


@pytest.fixture
def held(box):
    return box.with_boundary({"all": 1})


@pytest.mark.parametrize(("make", "spin"), WITH_CABLES + WITH_BONDS)
def test_fields_have_their_shape_and_pickle(held, make, spin):
    model = make(held)
    field = model.sample(seed=1)
    assert field.vertex_values.shape == (13, 9, *spin)
    assert np.array_equal(field.at((3, 4)), field.vertex_values[3, 4])
    assert model.fields(seed=1).take(2, at=[(1, 1)]).shape == (2, 1, *spin)
    inner = {v: field.at(v) for v in held.vertices if v not in held.boundary}
    assert np.allclose(model.extend(inner).vertex_values, field.vertex_values)
    cluster = field.cluster("center")
    copy = pickle.loads(pickle.dumps(cluster))
    assert copy.field.model == model and copy.length == cluster.length
    assert cluster.picture().png()
    if isinstance(model, (cf.DiluteIsing, cf.DilutePotts)):
        # Only a colour has a mirror image.
        with pytest.raises(ValueError, match="can be reflected"):
            field.reflect(field.cluster(next(v for v in inner if inner[v] == 0)))
        cluster = field.cluster(next(v for v in inner if inner[v] != 0))
    assert model.name == "chain" or field.reflect(cluster)


@pytest.mark.parametrize(("make", "spin"), WITH_CABLES)
def test_cables_have_values_ends_and_a_markov_property(held, make, spin):
    field = make(held).sample(seed=2)
    cluster = field.cluster("center")
    ends, mesh = cluster.boundary, field.refine(0.25)
    assert mesh.value.shape == (5 * held.edge_count, *spin)
    jumps = isinstance(field.model, (cf.DiluteIsing, cf.DilutePotts, cf.Chain))
    assert len(ends) and np.all((ends.value != ends.outside) == jumps)
    on_set = cluster.contains(mesh)
    again = field.resample_outside(cluster, seed=3).at(mesh)
    assert np.array_equal(again[on_set], mesh.value[on_set])
    assert not np.array_equal(again, mesh.value)
    # The complement keeps whole vectors, and the states beyond the jumps.
    outside = pickle.loads(pickle.dumps(cluster.complement()))
    assert np.allclose(list(outside.boundary.values())[-len(ends) :], ends.outside)


@pytest.mark.parametrize(("make", "spin"), WITH_BONDS)
def test_bonds_say_why_they_have_no_inside(box, make, spin):
    field = make(box).sample(seed=1)
    assert field.cluster("center").length.is_integer()
    with pytest.raises(ValueError, match="bonds but no cables"):
        field.at(box.point(3, 0.5))


def test_a_boundary_takes_the_default_of_its_model_or_a_vector(kite):
    assert cf.DilutePotts(kite).sample(seed=1).at(0) == 1
    assert cf.DilutePotts(kite.with_boundary({0: 0})).sample(seed=1).at(0) == 0
    assert cf.Sphere(kite).sample(seed=1).at(0).tolist() == [1, 0, 0]
    north = kite.with_boundary({0: (0, 0, 1)})
    assert cf.Sphere(north).sample(seed=1).at(0).tolist() == [0, 0, 1]
    for model in cf.Villain, cf.GFF, partial(cf.Sphere, n=4), cf.DilutePotts:
        with pytest.raises(ValueError, match="boundary value at '0'"):
            model(north)
    with pytest.raises(ValueError, match="no default state"):
        cf.Chain(kite, rates=RATES)


def test_a_weight_is_checked(box):
    with pytest.raises(ValueError, match="non-increasing"):
        cf.Weight(box, weight=lambda angle: 2 + np.cos(2 * angle))
    with pytest.raises(ValueError, match="even"):
        cf.Weight(box, weight=lambda angle: 2 + np.cos(angle - 0.1))
