"""Graphs from every source, their labels, and their potential theory."""

import itertools
import pickle
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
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


@pytest.mark.filterwarnings("ignore:.*merged the ends")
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


@pytest.mark.filterwarnings("ignore:.*merged the ends")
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
        (lambda g: g.index(g.point(1, 0.2)), ValueError, "subdivide_at"),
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


def test_a_table_is_read_as_its_file_is(tmp_path: Path) -> None:
    columns = {"Length": [0.5, 2, 2], "to": [7.0, 9.0, 7.0], "from": [3, 7, 9]}
    frame = pd.DataFrame(columns)
    with pytest.raises(ValueError, match="give opposite='join'"):
        cf.Graph.from_edges(frame)
    for table in frame, columns, frame.to_records(index=False):
        graph = cf.Graph.from_edges(table, opposite="join")
        assert graph.edges == [(3, 7, 0.5), (7, 9, 2.0)]
    rows = [("a", "b", 4.0), ("b", "c", 2.0)]
    assert cf.Graph.from_edges(pd.DataFrame(rows)).edges == rows
    weighted = pd.DataFrame(rows, columns=["source", "target", "weight"])
    with pytest.raises(ValueError, match="'weight'.*length='unit'"):
        cf.Graph.from_edges(weighted)
    weighted.to_csv(tmp_path / "a.csv")
    from_file = cf.Graph(tmp_path / "a.csv", conductance="weight")
    assert cf.Graph.from_edges(weighted, conductance="weight") == from_file
    assert cf.Graph.from_edges(weighted, lengths=[0.25, 0.5]) == from_file
    with pytest.raises(ValueError, match="end of edge 1 is missing in 'v'"):
        cf.Graph.from_edges(pd.DataFrame({"u": [1, 2], "v": [2, None]}))


def test_a_series_gives_boundary_values_by_label() -> None:
    path = cf.Graph("path:7")
    assert path.with_boundary(pd.Series({3: 0, 5: 1})).boundary == {3: 0, 5: 1}
    assert path.with_boundary(pd.Series([0.5, 1.5])).boundary == {0: 0.5, 1: 1.5}
    assert path.with_boundary(pd.Series({3: False, 5: True})).boundary == {5: 0}
    assert path.with_boundary(pd.Series(["left"])).boundary == {0: 0}
    table = pd.DataFrame({"vertex": [3, 5], "value": [0, 1]})
    by_label = table.set_index("vertex")["value"]
    assert path.with_boundary(by_label).boundary == {3: 0, 5: 1}
    with pytest.raises(ValueError, match="tolist"):
        path.with_boundary(table["vertex"])
    with pytest.raises(TypeError, match="no table"):
        path.with_boundary(table)


def test_a_matrix_of_lengths_means_what_it_does_to_scipy() -> None:
    ends = ([0, 1, 0, 2, 1], [1, 2, 2, 3, 3])
    stored = sparse.csr_array(([0.0, 2.0, 3.0, 1.0, np.inf], ends), shape=(4, 4))
    dense = np.array([[0, 1, np.inf], [1, 0, 2], [np.inf, 2, 0]])
    with pytest.warns(UserWarning, match="merged the ends of 1 edge"):
        merged = cf.Graph.from_scipy(stored, entries="length")
    plain = cf.Graph.from_scipy(dense, entries="length")
    for graph, matrix in (merged, stored), (plain, dense):
        expected = sparse.csgraph.shortest_path(matrix, directed=False)[0].tolist()
        assert graph.distance(0, list(range(len(expected)))).tolist() == expected


def test_what_changes_a_graphs_meaning_is_a_warning(tmp_path: Path) -> None:
    path = tmp_path / "roads.csv"
    path.write_text("source,target,length\nquay,Mill,1\nmill,ford,2\n")
    for read in cf.Graph, cf.Villain, lambda _: cf.Graph.from_edges(pd.read_csv(path)):
        with pytest.warns(UserWarning) as issued:
            read(path)
        assert "'Mill' and 'mill'" in str(issued[0].message)
        assert issued[0].filename == __file__
    with pytest.warns(UserWarning, match="accent"):
        graph = cf.Graph.from_edges([("quay", "café"), ("cafe\u0301", "mill")])
    assert graph.vertices == ["quay", "café", "mill"]
    assert pickle.loads(pickle.dumps(graph)).warnings == graph.warnings != []


@pytest.mark.parametrize(
    ("content", "options", "length"),
    [
        ("0,1,2\n10,20,1.5\n20,30,2.5\n", {"header": True}, 4),
        ("#rain sun\nsun #wind\n", {"comments": False}, 2),
        ("0,2,3\n2,0,4\n3,4,0\n", {"format": "distances"}, 9),
        ("1 -> 2\n", {"source": 1, "target": 3, "length": "unit"}, 1),
        (
            '{"crs": "EPSG:2056", "type": "LineString", "coordinates": [[0,0],[3,4]]}',
            {"crs": "planar"},
            5,
        ),
    ],
)
def test_a_refusal_names_keywords_that_work(
    tmp_path: Path, content: str, options: dict[str, Any], length: float
) -> None:
    path = tmp_path / "network"
    path.write_text(content)
    keywords = " ".join(f"{name}={value!r}" for name, value in options.items())
    with pytest.raises(ValueError, match=keywords):
        cf.Graph(path)
    assert cf.Graph(path, **options).total_length == length


def test_an_argument_of_the_wrong_type_is_named(kite: cf.Graph) -> None:
    field = cf.GFF(kite).sample(seed=1)
    with pytest.raises(TypeError, match="must be a Graph"):
        field.restrict(0)
    for sets in 0, {"a": 0}, field.cluster(1):
        with pytest.raises(TypeError, match="sets"):
            cf.picture(sets)
    with pytest.raises(TypeError, match="sets"):
        cf.growth_picture([0])
    with pytest.raises(ValueError, match="shard"):
        cf.scan(cf.GFF, kite, sweeps=10, shard="x")
    with pytest.raises(TypeError, match="shard"):
        cf.scan(cf.GFF, kite, sweeps=10, shard=0)
