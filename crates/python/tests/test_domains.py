"""Periodic axes, lengths, held points, functions on the boundary, and λ."""

import math
import pickle

import numpy as np
import pytest

import cablefield as cf


def held_box():
    graph = cf.Graph("box:6x5", lengths=(1.0, 2.0))
    return graph.with_boundary({graph.point(7, 0.3): 1.5, "e30:0.5": -2.0})


def test_each_axis_is_periodic_or_not():
    cylinder = cf.Graph("grid:6x4", periodic=(True, False))
    assert cylinder == cf.Graph("cylinder:6x4") == cf.Graph("grid:6px4")
    assert (cylinder.periodic, cylinder.shape) == ((True, False), (6, 4))
    assert cylinder.distance((0, 0), (5, 3)) == 4
    assert cf.Graph("grid:6x4", periodic=True) == cf.Graph("torus:6x4")
    assert len(cf.Graph("box:6x4", periodic=(False, True)).boundary) == 8
    assert cf.Graph("honeycomb:6x4", periodic=True).edge_count == 36
    for name, periodic in (("disc:4", True), ("grid:4x4", (True, False, True))):
        with pytest.raises(ValueError, match="periodic"):
            cf.Graph(name, periodic=periodic)


def test_lengths_for_each_axis_are_shaped_like_its_edges(tmp_path):
    along, across = np.arange(1.0, 13).reshape(4, 3), np.arange(20.0, 28).reshape(4, 2)
    graph = cf.Graph("cylinder:4x3", lengths=(along, across))
    for tail, head, length in graph.edges:
        assert length == (along if tail[1] == head[1] else across)[tail]
    assert cf.GFF(graph.with_boundary("top")).sample(1).vertex_values.shape == (4, 3)
    graph.save(tmp_path / "edges.csv")
    for same in (graph.lengths, list(graph.lengths), tmp_path / "edges.csv"):
        assert cf.Graph("cylinder:4x3").with_lengths(same) == graph
    with pytest.raises(ValueError, match=r"\(4, 2\)"):
        graph.with_lengths((along, along))


def test_a_held_point_is_in_no_array_over_the_vertices():
    graph = held_box()
    plain = graph.without_boundary()
    assert (graph.shape, graph.edges) == ((6, 5), plain.edges)
    assert graph.boundary[cf.Point(7, 0.3)] == 1.5
    model = cf.GFF(graph)
    field = model.sample(1)
    above = field.first_passage_set(-0.5)
    clusters = field.clusters()
    maps = model.run(observe="cos", map=True, sweeps=50, seed=1).maps
    for array in (
        field.vertex_values,
        field.first_passage_levels(),
        field.conditional_mean(above).at(),
        field.resample_outside(above, 2).vertex_values,
        field.restrict(graph),
        model.fields(1).take(2)[1],
        model.extend(field.vertex_values).vertex_values,
        above.mask,
        clusters.labels,
        above.holes().labels,
        above.distance((0, 0)),
        graph.harmonic(),
        graph.components,
        maps["cos"].mean,
    ):
        assert array.shape == (6, 5)
    assert above.vertex_count == above.mask.sum() == len(above.vertices)
    assert clusters.sizes.sum() == (clusters.labels >= 0).sum()
    with pytest.raises(ValueError, match="a vertex is needed"):
        graph.index("e7:0.3")


def test_edges_and_offsets_mean_the_same_beside_a_held_point():
    graph = held_box()
    for seed in range(40):
        field = cf.GFF(graph).sample(seed)
        assert field.at(cf.Point(7, 0.3)) == 1.5
        above = field.first_passage_set(-0.5)
        ends = above.boundary
        assert above.contains(ends).all()
        assert (field.at(ends) == ends.value).all()
        parts = above.intervals
        assert (parts.end <= graph.lengths[parts.edge]).all()
        assert (parts.end - parts.start).sum() == pytest.approx(above.length)
        assert ((parts.edge == 7) & (parts.start < 0.3) & (parts.end > 0.3)).sum() == 1
    assert field.reveal(intervals=[(7, 0.25, 0.75)]).intervals.tolist() == [
        (7, 0.25, 0.75)
    ]
    mesh = field.refine(0.25)
    assert mesh.offset[mesh.edge == 7].tolist() == [0, 0.25, 0.5, 0.75, 1]
    fine = graph.subdivide(2)
    assert field.restrict(fine)[fine.index("e7:0.5")] == field.at(cf.Point(7, 0.5))
    assert fine.harmonic("e9:0.5") == pytest.approx(graph.harmonic("e9:0.5"))
    again = graph.with_boundary({cf.Point(7, 0.9): 3.0, cf.Point(7, 0.3): 4.0})
    assert [again.boundary[cf.Point(7, offset)] for offset in (0.3, 0.9)] == [4, 3]


def test_no_loop_crosses_a_held_point():
    graph = cf.Graph("box:5x5", boundary={cf.Point(7, 0.3): 0.0})
    for seed in range(40):
        soup = cf.LoopSoup(graph, intensity=0.5, loops=True).sample(seed)
        edges = [edge for loop in soup.loops for edge in loop.edges]
        assert soup.crossings.tolist() == np.bincount(edges, minlength=40).tolist()
        assert soup.crossings[7] == 0
        assert (soup.at(soup.cluster((2, 2)).boundary) == 0).all()


def test_vortices_are_the_turns_round_each_face():
    lengths = np.linspace(0.5, 2, 45)
    cylinder = cf.Graph("cylinder:5x5", lengths=lengths)
    for graph in (cylinder, cylinder.with_boundary({cf.Point(7, 0.3): 3.0})):
        field = cf.Villain(graph, 0.4).sample(1)
        mesh = field.refine(0.002)
        rises = [np.unwrap(mesh.value[mesh.edge == k]) for k in range(45)]
        rises = np.array([own[-1] - own[0] for own in rises])
        along, up = rises[:25].reshape(5, 5), rises[25:].reshape(5, 4)
        around = along[:, :-1] + np.roll(up, -1, 0) - along[:, 1:] - up
        assert field.vortices.any()
        assert field.vortices == pytest.approx(around / (2 * np.pi), abs=1e-9)
        assert field.spin_wave.shape == (5, 5)
    for name in ("triangular:6px6p", "honeycomb:6px6p"):
        charges = cf.Villain(name, 0.3).sample(1).vortices
        assert charges.any()
        assert charges.sum() == 0


def test_every_domain_is_pickled_and_saved(tmp_path):
    tiling = cf.Graph("triangular:4px4", lengths=np.linspace(1, 2, 40))
    network = cf.Graph.from_edges([("a", "b", 2), ("b", "c", 1)], {cf.Point(0, 0.5): 1})
    gap = cf.Graph("disc:3", boundary={"arc:0:pi": "2lambda"})
    for graph in (held_box(), tiling, network, gap, cf.Graph("box:4x3p", lengths=2)):
        assert pickle.loads(pickle.dumps(graph)).boundary == graph.boundary
        field = cf.GFF(graph, 2.0).sample(1)
        field.save(tmp_path / "field.npz")
        loaded = cf.load(tmp_path / "field.npz")
        for copy in (loaded, *pickle.loads(pickle.dumps([field, loaded]))):
            assert (copy.graph, copy.graph.periodic) == (field.graph, graph.periodic)
            assert np.array_equal(copy.vertex_values, field.vertex_values)


def test_a_function_of_position_gives_the_boundary_its_values():
    disc = cf.Graph("disc:6")
    x, y = disc.position().T
    for saddle in (lambda x, y: x * x - y * y, lambda at: at[0] ** 2 - at[1] ** 2):
        assert disc.with_boundary(saddle).harmonic() == pytest.approx(x * x - y * y)
    ramp = cf.Graph("grid:3x3", boundary={"left": np.linalg.norm, "right": np.hypot})
    assert ramp.boundary[0, 2] == ramp.boundary[2, 0] == 2
    with pytest.raises(ValueError, match="no boundary"):
        cf.Graph("grid:3x3", boundary=np.hypot)


def test_lambda_is_that_of_each_model():
    graph = cf.Graph("disc:5", boundary=lambda x, y: "lambda" if y > 0 else "-lambda")
    model = cf.GFF(graph, beta=2)
    half_gap = math.sqrt(math.pi / 16)
    assert set(model.graph.boundary.values()) == {half_gap, -half_gap}
    field = model.sample(1)
    ends = field.two_valued_set("-2lambda", "2lambda").boundary
    assert set(abs(ends.value)) == {2 * half_gap}
    assert set(field.first_passage_set("-3lambda").boundary.value) == {-3 * half_gap}
    options = {"observe": "first_passage_length", "sweeps": 50, "seed": 1}
    runs = cf.scan(cf.GFF, graph, [1, 2], level=["-2lambda", -5], **options)
    assert list(runs[0]) == list(runs[1])
    assert runs[1].coordinates("first_passage_length").tolist() == [-2 * half_gap, -5]
    with pytest.raises(ValueError, match="square lattice"):
        cf.GFF("triangular:5x5").sample(1).first_passage_set("-lambda")
