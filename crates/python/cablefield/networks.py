"""Graphs from lists of edges, and to and from NetworkX and SciPy."""

import numbers
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cablefield import _core
from cablefield.arguments import Reals, reals
from cablefield.labels import Coordinates, Text, are_whole, translation

if TYPE_CHECKING:
    from cablefield.graph import Graph

Positions: TypeAlias = Mapping[Any, ArrayLike] | ArrayLike
Read: TypeAlias = tuple[_core.Graph, Text]


def from_edges(
    edges: Iterable[Sequence[Any]],
    lengths: ArrayLike | None,
    vertices: Iterable[Hashable] | None,
    positions: Positions | None,
) -> Read:
    """See `Graph.from_edges`."""
    table = edges if isinstance(edges, np.ndarray) else list(edges)
    widths = (
        set(table.shape[1:] if table.ndim == 2 else [0])
        if isinstance(table, np.ndarray)
        else set(map(len, table)) or {2}
    )
    if widths != {2} and (widths != {3} or lengths is not None):
        raise ValueError(
            "give each edge as (tail, head, length), or each as (tail, head) with "
            "any lengths in lengths="
        )
    if widths == {3}:
        lengths = (
            table[:, 2] if isinstance(table, np.ndarray) else [row[2] for row in table]
        )
    sizes = reals("the lengths", 1.0 if lengths is None else lengths)
    if sizes.shape not in [(), (len(table),)]:
        raise ValueError(f"there are {sizes.size} lengths for {len(table)} edges")
    labels, ends = _numbered(table, vertices)
    spelling, names = translation(labels)
    core = _core.Graph.from_parts(
        names,
        [],
        ends,
        np.broadcast_to(sizes, len(table)),
        _placed(positions, labels),
        [],
    )
    return core, spelling


def _numbered(
    table: Any, vertices: Iterable[Hashable] | None
) -> tuple[list[Hashable], NDArray[np.uint32]]:
    """The labels in order, and the indices of the two ends of each edge."""
    if isinstance(table, np.ndarray) and table.dtype.kind in "iuf":
        table = table[:, :2]
        if table.dtype.kind == "f" and np.all((table % 1 == 0) & (abs(table) < 2**53)):
            table = table.astype(np.int64)
        if vertices is None and table.dtype.kind != "f":
            unique, inverse = np.unique(table, return_inverse=True)
            return unique.tolist(), inverse.reshape(-1, 2).astype(np.uint32)
    rows = table.tolist() if isinstance(table, np.ndarray) else table
    ends = list(chain.from_iterable((row[0], row[1]) for row in rows))
    labels: list[Any] = list(dict.fromkeys(ends if vertices is None else vertices))
    if vertices is None and are_whole(labels):
        labels.sort()
    index = {label: number for number, label in enumerate(labels)}
    try:
        found = np.fromiter(map(index.__getitem__, ends), np.uint32, len(ends))
    except KeyError as missing:
        raise KeyError(
            f"an edge ends at {missing}, which is not in vertices="
        ) from None
    return labels, found.reshape(-1, 2)


def _placed(positions: Positions | None, labels: list[Hashable]) -> Reals | None:
    if positions is None:
        return None
    if isinstance(positions, Mapping):
        for label in labels:
            if label not in positions:
                raise KeyError(f"vertex {label!r} has no position")
        positions = np.array([positions[label] for label in labels])
    placed = reals("the positions", positions)
    if placed.shape != (len(labels), 2) or not np.isfinite(placed).all():
        raise ValueError(f"each of the {len(labels)} vertices needs a finite x and y")
    return placed


def from_networkx(
    network: Any,
    length: str | None,
    conductance: str | None,
    opposite: str | None,
    positions: Positions | None,
) -> Read:
    """See `Graph.from_networkx`."""
    edges = list(network.edges(data=True))
    labels, ends = _numbered(edges, network.nodes)
    spelling, names = translation(labels)
    placed = (
        _own_positions(network) if positions is None else _placed(positions, labels)
    )
    lengths = _measured(edges, length, conductance)
    directed = network.is_directed()
    core = _core.Graph.from_arcs(names, ends, lengths, placed, directed, opposite)
    return core, spelling


def _measured(edges: list[Any], length: str | None, conductance: str | None) -> Reals:
    """The length of each edge. Numbers whose meaning is unknown are never guessed at."""
    if length is not None and conductance is not None:
        raise ValueError("give length= or conductance=, not both")
    known = dict.fromkeys(chain.from_iterable(edge[2] for edge in edges))
    if length is None and conductance is None:
        length = "length" if "length" in known else None
        conductance = "conductance" if "conductance" in known and not length else None
    name = length or conductance
    if name is None:
        for key, value in chain.from_iterable(edge[2].items() for edge in edges):
            if isinstance(value, numbers.Real) and not isinstance(value, bool):
                raise ValueError(  # noqa: TRY004, since no argument has a wrong type
                    f"the edges have no 'length', and {key!r} has numbers: say what "
                    f"they are with length={key!r} or conductance={key!r}, or give "
                    "length='unit'"
                )
    if name is None or (length == "unit" and length not in known):
        return np.ones(len(edges))
    for tail, head, data in edges:
        if name not in data:
            raise KeyError(f"the edge from {tail!r} to {head!r} has no {name!r}")
    values = reals(f"each {name!r}", [edge[2][name] for edge in edges])
    with np.errstate(divide="ignore"):
        return values if length else 1 / values


def _own_positions(network: Any) -> Reals | None:
    """Where the nodes say they are, if all do; nodes like (3, 4) are there."""
    readers: list[Any] = [
        lambda _, data: (data["x"], data["y"]),
        lambda _, data: (data["lon"], data["lat"]),
        lambda _, data: data["pos"],
        lambda node, _: node,
    ]
    for read in readers:
        try:
            nodes = network.nodes(data=True)
            return _placed([read(*node) for node in nodes], list(network.nodes))
        except (KeyError, TypeError, ValueError):
            continue
    return None


def from_scipy(
    matrix: Any, entries: str, opposite: str | None, positions: Positions | None
) -> Read:
    """See `Graph.from_scipy`."""
    from scipy import sparse

    if entries not in ("conductance", "length"):
        raise ValueError(f"entries= is 'conductance' or 'length', not {entries!r}")
    table = sparse.coo_array(matrix, copy=True)
    if table.ndim != 2 or table.shape[0] != table.shape[1]:
        raise ValueError(f"the matrix of a network is square, not {table.shape}")
    table.sum_duplicates()
    kept = (table.row != table.col) & (table.data != 0)
    ends = np.column_stack([table.row[kept], table.col[kept]]).astype(np.uint32)
    sizes = abs(table.data[kept]).astype(np.float64)
    labels: list[Hashable] = list(range(table.shape[0]))
    core = _core.Graph.from_arcs(
        list(map(str, labels)),
        ends,
        sizes if entries == "length" else 1 / sizes,
        _placed(positions, labels),
        True,
        opposite,
    )
    pairs = np.sort(core.ends().reshape(-1, 2), axis=1) @ [len(labels), 1]
    if opposite != "keep" and np.unique(pairs).size < pairs.size:
        raise ValueError(
            "the matrix has different entries at some (i, j) and (j, i): make it "
            "symmetric, or give opposite='keep' if they are two cables"
        )
    return core, Coordinates()


def to_networkx(graph: "Graph") -> Any:
    """See `Graph.to_networkx`."""
    import networkx as nx

    network: Any = nx.MultiGraph()
    network.add_nodes_from(graph.vertices)
    nx.set_node_attributes(network, graph.boundary, "boundary")
    first = graph._core.positions(0)
    if first is not None and len(first) == 2:
        for axis, values in zip("xy", graph.position().reshape(-1, 2).T, strict=True):
            by_label = dict(zip(graph.vertices, values.tolist(), strict=True))
            nx.set_node_attributes(network, by_label, axis)
    network.add_edges_from(
        (tail, head, number, {"length": length})
        for number, (tail, head, length) in enumerate(graph.edges)
    )
    return network


def to_scipy(graph: "Graph") -> Any:
    """See `Graph.to_scipy`."""
    from scipy import sparse

    kept = graph.ends[:, 0] != graph.ends[:, 1]
    entries = (1 / graph.lengths[kept], tuple(graph.ends[kept].T))
    one_way = sparse.coo_array(entries, shape=(graph.vertex_count,) * 2)
    return (one_way + one_way.T).tocsr()
