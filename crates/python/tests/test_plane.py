"""Outer boundaries, outermost clusters and interfaces, against cycles that NetworkX finds."""

import math

import networkx as nx
import numpy as np
import pytest
from meshes import Mesh, delaunay, tangle

import cablefield as cf


def encloser(cycles):
    """A function that says whether one of these polygons surrounds a point."""

    def crosses(corners, x, y):
        (x0, y0), (x1, y1) = corners.T, np.roll(corners, 1, 0).T
        spans = (y0 > y) != (y1 > y)
        at = x0[spans] + (y - y0[spans]) * (x1 - x0)[spans] / (y1 - y0)[spans]
        return np.count_nonzero(at > x) % 2

    return lambda point: any(crosses(corners, *point) for corners in cycles)


def facing_outside(mesh, part, wall=()):
    """The length of the edges of a subgraph with an unenclosed side, and their nodes.

    The vertices of `wall` are joined by spokes to the west.
    """
    at = dict(zip(part, mesh.positions(list(part)), strict=True))
    wired = part.copy()
    for vertex in wall:
        at["west", vertex] = [-5.0, at[vertex][1]]
        wired.add_edge(vertex, ("west", vertex))
    nx.add_path(wired, [("west", vertex) for vertex in wall])
    cycles = [np.array([at[node] for node in cycle]) for cycle in nx.cycle_basis(wired)]
    is_enclosed = encloser(cycles)
    length, nodes = 0.0, set()
    for a, b, step in part.edges(data="weight"):
        middle, (x, y) = (at[a] + at[b]) / 2, at[b] - at[a]
        normal = 1e-9 * np.array([-y, x]) / math.hypot(x, y)
        if not (is_enclosed(middle + normal) and is_enclosed(middle - normal)):
            length += step
            nodes |= {a, b}
    return length, nodes


PLANES = {
    "box": lambda: cf.Graph("box:12x11"),
    "disc": lambda: cf.Graph("disc:5"),
    "triangles": lambda: cf.Graph("triangular:8x8"),
    "roads": lambda: delaunay(50),
}


@pytest.mark.parametrize("name", PLANES)
def test_outer_boundaries(name):
    hidden = 0
    for seed in range(2):
        field = cf.GFF(PLANES[name]()).sample(seed)
        clusters = field.clusters(level=-0.4)
        inner = field.cluster(field.graph.point(5, 1e-3))
        for own in [*clusters[np.argsort(clusters.sizes)[-2:]], inner]:
            outer, mesh = own.outer_boundary(), Mesh(field.graph, own, parts=1)
            length, nodes = facing_outside(mesh, mesh.part(own))
            assert outer.length == pytest.approx(length)
            assert mesh.within(outer) == nodes
            assert own.contains(outer.points).all()
            x, y = outer.positions.T
            assert (x[0], y[0]) == (x[-1], y[-1])
            assert np.sum(x[:-1] * y[1:] - x[1:] * y[:-1]) < 1e-9
            hidden += own.length - length
    assert hidden > 1


def test_outer_boundaries_of_odd_sets():
    field = cf.GFF("box:5x5").sample(1)
    assert field.reveal().outer_boundary().is_empty
    assert field.reveal((2, 2)).outer_boundary().positions.tolist() == [[2, 2]]
    island = field.reveal(intervals=[(7, 0.25, 0.5)]).outer_boundary()
    assert island.points.offset.tolist() == [0.25, 0.5, 0.25]
    with pytest.raises(ValueError, match="several components"):
        field.reveal([(1, 1), (3, 3)]).outer_boundary()
    for graph, reason in [
        ("torus:4x4", "periodic"),
        ("box:3x3x3", "two axes"),
        (tangle(), "no positions"),
    ]:
        field = cf.Villain(graph).sample(1)
        with pytest.raises(ValueError, match=reason):
            field.cluster(field.graph.center).outer_boundary()


@pytest.mark.parametrize("name", PLANES)
def test_outermost_clusters(name):
    graph = PLANES[name]().without_boundary()
    rng = np.random.default_rng(1)
    surrounded = 0
    for seed in range(4):
        angles = np.pi * (rng.random(graph.shape) < 0.25)
        clusters = cf.Villain(graph, 20.0).extend(angles, seed=seed).clusters()
        places = graph.position().reshape(-1, 2)
        expected = np.ones(len(clusters), bool)
        for number in np.flatnonzero(clusters.sizes > 2):
            own = clusters[number]
            whole = (
                own.intervals.end - own.intervals.start
                == graph.lengths[own.intervals.edge]
            )
            part = nx.Graph(graph.ends[own.intervals.edge[whole]].tolist())
            is_enclosed = encloser([places[cycle] for cycle in nx.cycle_basis(part)])
            for label, place in zip(clusters.labels.ravel(), places, strict=True):
                expected[label] &= label == number or not is_enclosed(place)
        assert clusters.outermost.tolist() == expected.tolist()
        assert np.array_equal(clusters.union(expected).mask, expected[clusters.labels])
        surrounded += np.sum(~expected)
    assert surrounded


@pytest.mark.parametrize("name", ["box:9x8", "grid:7x7", "triangular:7x7"])
def test_interfaces(name):
    graph = cf.Graph(name).with_boundary({"left": 0.8, "right": -0.8})
    arc, other = "left", "right"
    for seed in range(3):
        field = cf.GFF(graph).sample(seed)
        interface = field.interface(arc, other)
        joined = field.first_passage_set(0.0, start=arc)
        mesh = Mesh(graph, joined, parts=1)
        wall = graph.index(arc).tolist()
        length, nodes = facing_outside(mesh, mesh.part(joined), wall)
        assert interface.length == pytest.approx(length)
        assert mesh.within(interface) == nodes
        top, bottom = mesh.positions([wall[-1], wall[0]])
        assert interface.positions[[0, -1]].tolist() == [top.tolist(), bottom.tolist()]
        mirrored = field.interface(other, arc)
        assert (mirrored & joined).is_empty
        assert field.at(mirrored.points).max() <= 0 <= field.at(interface.points).min()


def test_arcs_that_have_no_interface():
    def interface(boundary, *arcs, **level):
        return (
            cf.GFF(cf.Graph("box:7x7", boundary=boundary))
            .sample(1)
            .interface(*arcs, **level)
        )

    with pytest.raises(ValueError, match="must be held on one side"):
        interface({}, "left", "right")
    with pytest.raises(ValueError, match="second must be held off"):
        interface({"left": 1.0, "right": 1.0}, "left", "right")
    with pytest.raises(ValueError, match="outer rim"):
        interface({"left": 1.0, (3, 3): -1.0}, "left", (3, 3))
    crossed = {"left": 1.0, "right": 1.0, "top": -1.0, "bottom": -1.0}
    with pytest.raises(ValueError, match="take turns"):
        interface(crossed, ["left", "right"], ["top", "bottom"])
    raised = interface({"left": 3.0, "right": 1.0}, "left", "right", level=2.0)
    assert raised.boundary.value.min() == 2.0


def test_the_sides_of_angles_are_half_circles():
    def interface(left, right):
        box = cf.Graph("box:7x7", boundary={"left": left, "right": right})
        return cf.Villain(box).sample(1).interface("left", "right")

    for left, right in [(1.0, -1.0), (math.pi / 2, math.pi)]:
        with pytest.raises(ValueError, match="half circle around 0.*right=pi"):
            interface(left, right)
    values = interface(0.0, math.pi).boundary.value
    assert abs(values).max() == pytest.approx(math.pi / 2)
