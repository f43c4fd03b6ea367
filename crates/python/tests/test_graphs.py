"""Graphs from every source, their labels, and their potential theory."""

import itertools
import pickle
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import cablefield as cf


def test_potential_theory_is_that_of_the_laplacian(kite: cf.Graph) -> None:
    conductances = kite.to_scipy().toarray()
    laplacian = np.diag(conductances.sum(axis=1)) - conductances
    green = np.linalg.inv(laplacian[1:, 1:])
    assert kite.green(2) == pytest.approx([0, *green[1]])
    assert kite.resistance(0, [1, 2, 3]) == pytest.approx(np.diag(green))
    assert kite.capacity(3) == pytest.approx(1 / green[2, 2])
    x = kite.point(edge=1, offset=0.2)
    assert kite.green(x, 2) == pytest.approx(0.6 * green[0, 1] + 0.4 * green[1, 1])
    assert kite.distance(x, 0) == pytest.approx(1.0)
    assert kite.distance(x).tolist() == [kite.distance(x, v) for v in kite.vertices]


def test_a_lattice_has_tuples_for_labels_and_shaped_arrays(box: cf.Graph) -> None:
    assert box.shape == (13, 9) and box.vertices[10] == (1, 1)
    assert box.center == (6, 4) and box.index("center") == box.index((6, 4))
    assert box.distance((0, 0))[3, 5] == 8
    assert box.distance((0, 0), np.array([[3, 5], [1, 1]])).tolist() == [8, 2]
    assert box.position()[3, 5].tolist() == [3, 5]
    assert len(box.edges) == box.edge_count == 12 * 9 + 13 * 8
    tilted = box.with_boundary({"all": 1.0, "left": 2.0})
    assert (tilted.boundary[0, 4], tilted.boundary[12, 4]) == (2.0, 1.0)
    assert cf.Graph("path:3", boundary=0).vertices == [0, 1, 2]
    assert (0, 0) in cf.Graph("disc:3").vertices


def test_labels_of_any_type_survive() -> None:
    labels = [1, "1", (1,), (1, "a"), frozenset([2]), 2.5, int, "center", b"x", " 1"]
    edges = [(a, b, 1.0) for a, b in itertools.pairwise(labels)]
    graph = cf.Graph.from_edges(edges, boundary={"1": 0.3})
    for own in graph, pickle.loads(pickle.dumps(graph)), graph.subdivide(2):
        assert own.vertices[: len(labels)] == labels
        assert own.distance(1, labels).tolist() == list(range(len(labels)))
        assert own.boundary == {"1": 0.3}
    assert list(graph.to_networkx()) == labels
    with pytest.raises(KeyError, match="2.5"):
        graph.index("2.5")


def test_whole_numbers_are_sorted_from_lists_and_arrays() -> None:
    edges = [(7, 2, 0.5), (2, -1, 1.5)]
    listed = cf.Graph.from_edges(edges)
    assert listed.vertices == [-1, 2, 7] and listed.edges == edges
    assert cf.Graph.from_edges(np.array(edges)) == listed
    assert cf.Graph.from_edges([e[:2] for e in edges], lengths=[0.5, 1.5]) == listed
    assert cf.Graph.from_edges(edges, vertices=[7, 2, -1, 9]).vertices == [7, 2, -1, 9]


def test_a_street_network_has_one_cable_for_a_two_way_street() -> None:
    streets = nx.MultiDiGraph()
    for node, x in (5_000_000_001, 0.0), (17, 1.0), (4, 2.0), (8, 2.0):
        streets.add_node(node, x=x, y=1.0)
    streets.add_edge(5_000_000_001, 17, length=30.0, name="High Street")
    streets.add_edge(17, 5_000_000_001, length=30.0)
    streets.add_edge(17, 4, length=20.0)
    streets.add_edge(4, 8, length=0.0)
    graph = cf.Graph.from_networkx(streets, boundary=[8])
    for own in graph, pickle.loads(pickle.dumps(graph)):
        assert own.edges == [(5_000_000_001, 17, 30.0), (17, 4, 20.0)]
        assert own.resistance(5_000_000_001, 8) == pytest.approx(50)
        assert own.position(17).tolist() == [1, 1]
        assert "joined 1 pair" in own.notes[0]
    assert cf.Graph.from_networkx(streets, opposite="keep").edge_count == 3


def test_networkx_and_scipy_go_both_ways(kite: cf.Graph) -> None:
    laplacian = sparse.csgraph.laplacian(kite.to_scipy())
    for again in (
        cf.Graph.from_networkx(kite.to_networkx(), boundary=[0]),
        cf.Graph.from_scipy(kite.to_scipy(), boundary=[0]),
        cf.Graph.from_scipy(laplacian, boundary=[0]),
    ):
        assert again.edge_count == 5
        assert again.green(3) == pytest.approx(kite.green(3))
    upper = sparse.coo_array([[0, 4.0], [0, 0]])
    assert cf.Graph.from_scipy(upper, entries="length").edges == [(0, 1, 4.0)]


def test_numbers_of_unknown_meaning_are_not_guessed_at() -> None:
    network = nx.Graph([("a", "b", {"weight": 4})])
    with pytest.raises(ValueError, match="conductance='weight'"):
        cf.Graph.from_networkx(network)
    assert cf.Graph.from_networkx(network, conductance="weight").total_length == 0.25
    assert cf.Graph.from_networkx(network, length="unit").total_length == 1
    assert cf.Graph.from_networkx(nx.grid_2d_graph(2, 3)).position((1, 2))[1] == 2


def test_a_pickle_needs_no_file(tmp_path: Path) -> None:
    path, held = tmp_path / "roads.csv", tmp_path / "held.csv"
    path.write_text("source,target,length\n007,7,2\n7,x,0\nx,y,1\n")
    held.write_text("007,0.5\n")
    graph = cf.Graph(path, boundary=held)
    stored = pickle.dumps(graph)
    path.unlink()
    again = pickle.loads(stored)
    assert again == graph and again.boundary == {"007": 0.5}
    assert again.index("x") == again.index(7) == 1
    again.save(path)
    assert cf.Graph(path).edges == graph.edges


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda g: cf.Graph("blob:3"), ValueError, "unknown graph"),
        (lambda g: cf.Graph("absent.csv"), OSError, "absent.csv"),
        (lambda g: cf.Graph("grid:99999x99999"), MemoryError, "2\\^31"),
        (lambda g: cf.Graph.from_edges([]), ValueError, "no vertices"),
        (lambda g: cf.Graph.from_edges([(0, 1, -1)]), ValueError, "edge 0"),
        (lambda g: cf.Graph.from_edges([(0, 1, np.nan)]), ValueError, "edge 0"),
        (lambda g: cf.Graph.from_edges([(0, 1), (1, 2, 3)]), ValueError, "each edge"),
        (lambda g: cf.Graph.from_edges([(0, 1)], [5]), KeyError, "unknown vertex"),
        (lambda g: cf.Graph.from_scipy(np.ones((2, 3))), ValueError, "square"),
        (lambda g: cf.Graph.from_scipy([[0, 1], [2, 0]]), ValueError, "symmetric"),
        (lambda g: g.green(0, 9), KeyError, "unknown vertex '9'"),
        (lambda g: g.green(-1, 0), KeyError, "unknown vertex"),
        (lambda g: g.green([0, 1], 0), ValueError, "one point"),
        (lambda g: g.point(5, 0.1), KeyError, "no edge 5"),
        (lambda g: g.point(-1, 0.1), KeyError, "no edge -1"),
        (lambda g: g.point(1, 0.6), ValueError, "not on edge 1"),
        (lambda g: g.point([1], [np.nan]), ValueError, "NaN"),
        (lambda g: g.with_boundary({1: np.inf}), ValueError, "finite"),
        (lambda g: g.with_boundary(g.point(1, 0.2)), ValueError, "subdivide_at"),
        (lambda g: g.subdivide(-1), ValueError, "whole number"),
        (lambda g: g.subdivide(10**15), MemoryError, "GB"),
        (lambda g: g.position(), ValueError, "no positions"),
    ],
)
def test_bad_input_names_its_cause(
    kite: cf.Graph, call: Any, kind: type[Exception], message: str
) -> None:
    with pytest.raises(kind, match=message):
        call(kite)
