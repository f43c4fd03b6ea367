"""A pickled field is the same path, here and in other processes."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest

import cablefield as cf


def again(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("kind", [cf.GFF, cf.Villain])
def test_a_copy_knows_what_was_revealed(box: cf.Graph, kind: Any) -> None:
    field = kind(box).sample(seed=1)
    first = field.at(box.point(np.arange(50), 0.3))
    above = field.first_passage_set(-0.4)
    assert field.clusters().lengths.size > 1
    with pytest.raises(ValueError):
        field.cluster(box.point(60, 0.5), axis=np.nan)
    mesh = field.refine(0.21)
    for twin in again(field), copy.deepcopy(field), again(again(field)):
        assert np.array_equal(twin.at(box.point(np.arange(50), 0.3)), first)
        assert np.array_equal(twin.at(mesh), mesh.value)
        assert np.array_equal(twin.first_passage_set(-0.4).intervals, above.intervals)
    # Single points are drawn from all that is known of their edges, and from nothing else.
    finer = again(field).refine(0.07)
    assert np.array_equal(again(field).at(finer), field.at(finer))
    assert np.array_equal(again(mesh).value, mesh.value)


def test_a_copy_accepts_the_sets_from_before_it_was_made(box: cf.Graph) -> None:
    field = cf.GFF(box).sample(seed=1)
    before = field.first_passage_set(-0.3)
    twin = again(field)
    after, own = field.first_passage_set(-0.2), twin.first_passage_set(-0.2)
    expected = field.resample_outside(before, seed=2).vertex_values
    for parent, kept in (twin, before), (field, again(before)), again((field, before)):
        drawn = again(parent.resample_outside(kept, seed=2))
        assert np.array_equal(drawn.vertex_values, expected)
        drawn.resample_outside(before, seed=3)
    for parent, foreign in (twin, after), (field, own):
        with pytest.raises(ValueError, match="another field"):
            parent.resample_outside(foreign)


def test_a_family_still_shares_its_path(box: cf.Graph) -> None:
    parent = cf.GFF(box).sample(seed=4)
    cluster = parent.cluster("center")
    child = parent.reflect(cluster)
    seen = child.refine(0.4)
    signs = np.where(cluster.contains(seen), -1, 1)
    assert np.array_equal(again(parent).at(seen), signs * seen.value)
    parent, child, cluster = again((parent, child, cluster))
    unseen = child.refine(0.13)
    signs = np.where(cluster.contains(unseen), -1, 1)
    assert np.array_equal(parent.at(unseen), signs * unseen.value)


def test_growth_and_derived_graphs_go_on_where_they_were(box: cf.Graph) -> None:
    field = cf.GFF(box).sample(seed=3)
    growth = field.grow("center", band=(-1.0, 2.0))
    outside = [next(growth) for _ in range(3)][-1].complement()
    field.restrict(outside)
    twin, graph, finer = again((growth, outside, box.subdivide(3)))
    assert graph == outside
    assert [b.length for b in twin] == [b.length for b in growth]
    assert np.array_equal(twin.field.restrict(finer), field.restrict(finer))


def test_questions_from_many_threads_are_one_path(box: cf.Graph) -> None:
    field = cf.GFF(box).sample(seed=1)
    with ThreadPoolExecutor(4) as pool:
        meshes = list(pool.map(field.refine, np.linspace(0.02, 0.1, 12)))
    twin = again(field)
    assert all(np.array_equal(twin.at(mesh), mesh.value) for mesh in meshes)


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_other_processes_give_the_same_answers(method: str) -> None:
    # Large enough that the pool of threads exists before the fork, and is needed after.
    model = cf.GFF("box:301x301")
    field = model.sample(seed=1)
    with multiprocessing.get_context(method).Pool(1) as pool:
        drawn = pool.apply_async(model.sample, [1]).get(60)
        found = pool.apply_async(field.first_passage_set, [-0.5]).get(60)
    assert drawn.model == model
    assert np.array_equal(drawn.vertex_values, field.vertex_values)
    assert found.length == field.first_passage_set(-0.5).length
    with pytest.raises(ValueError, match="another field"):
        field.resample_outside(found)
