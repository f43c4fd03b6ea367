"""The lazy route, and boxes that are too large for anything else."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest

import cablefield as cf

ARMS = {"observe": "one_arm", "radius": [1, 3], "sweeps": 500, "seed": 1}


def test_a_box_past_the_limit_has_its_size_and_its_points():
    graph = cf.Graph("box:49^7")
    assert graph.shape == (49,) * 7 and graph.vertex_count == 49**7
    assert graph.center == (24,) * 7 and graph.index(graph.center) == 49**7 // 2
    assert graph.distance((0,) * 7, graph.center) == 7 * 24
    assert f"{49**7 - 47**7} on the boundary" in repr(graph)
    assert pickle.loads(pickle.dumps(graph)) == graph

    edge = graph.edge_count - 48 * (49**6 // 2) - 24
    x, y = graph.point(edge, 0.25), graph.point(edge, 0.2501)
    run = cf.GFF(graph).run(observe="connected", at=x, from_=y, sweeps=5000, seed=1)
    assert run.route == "lazy" and 0.97 < run["connected"].mean < 1


@pytest.mark.parametrize("name", ["box:49^7", "box:1301^3"])
def test_all_else_is_refused(name, tmp_path):
    graph = cf.Graph(name)
    model, x = cf.GFF(graph), graph.center
    lists = ["vertices", "edges", "ends", "lengths", "components", "boundary", "faces"]
    for work in [
        *(lambda name=name: getattr(graph, name) for name in lists),
        *(graph.to_networkx, graph.to_scipy, graph.position, graph.picture),
        *(model.sample, model.run, lambda: next(iter(model.fields()))),
        lambda: graph.green(x, x),
        lambda: graph.distance(x),
        lambda: graph.harmonic(x),
        lambda: graph.capacity([x]),
        lambda: graph.with_boundary([x]),
        lambda: graph.subdivide(2),
        lambda: graph.save(tmp_path / "a.csv"),
        lambda: model.extend({x: 0.0}),
        lambda: model.run(observe={"mine": lambda field: 0.0}),
        lambda: model.run(**ARMS, route="whole"),
        lambda: cf.Villain(graph),
    ]:
        with pytest.raises(MemoryError, match="2\\^31"):
            work()


def test_workers_and_stores_take_the_same_route(tmp_path):
    graphs = ["box:49^7", "box:7x7x7", "box:9x9"]
    expected = cf.scan(cf.GFF, graphs, 1.0, **ARMS)
    assert [run.route for run in expected] == ["lazy", "lazy", "whole"]
    assert "the lazy route" in repr(expected)
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        assert list(cf.scan(cf.GFF, graphs, 1.0, executor=pool, **ARMS)) == list(
            expected
        )
        model = cf.GFF(graphs[1])
        model.run(**ARMS | {"sweeps": 100}, route="whole", store=tmp_path)
        resumed = cf.scan(cf.GFF, graphs[1], 1.0, executor=pool, store=tmp_path, **ARMS)
    assert resumed[0] == model.run(**ARMS, route="whole")
