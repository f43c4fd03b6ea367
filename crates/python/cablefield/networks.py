"""Graphs from lists and tables of edges, and to and from NetworkX and SciPy."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cablefield import _core
from cablefield.arguments import Indices, Reals, reals
from cablefield.labels import Text, are_whole, translation
from cablefield.reading import asking_for_keywords

Positions: TypeAlias = Mapping[Any, ArrayLike] | ArrayLike
Read: TypeAlias = tuple[_core.Graph, Text]


class _Listing(NamedTuple):
    """A network as `reading.rs` reads it."""

    names: list[str]
    are_text: bool
    ends: NDArray[np.uint32]
    lengths: Reals
    positions: Reals | None


def _built(
    labels: list[Hashable],
    ends: NDArray[np.uint32],
    lengths: Reals,
    positions: Reals | None,
    directed: Sequence[object] = (),
    opposite: str | None = None,
) -> Read:
    """The graph of arcs that are `directed` or not, all alike or each as it says.

    If nothing is said, each arc is an edge as it stands.
    """
    spelling, names = translation(labels)
    are_text = all(isinstance(label, str) for label in labels)
    listing = _Listing(names, are_text, ends, lengths, positions)
    with asking_for_keywords():
        core = _core.graph_from_arcs(listing, list(map(str, directed)), opposite)
    return core, spelling


def from_edges(
    edges: Iterable[Sequence[Any]],
    lengths: ArrayLike | None,
    vertices: Iterable[Hashable] | None,
    positions: Positions | None,
) -> Read:
    """See `Graph.from_edges`."""
    table = edges if isinstance(edges, np.ndarray) else list(edges)
    if isinstance(table, np.ndarray):
        widths = {table.shape[1] if table.ndim == 2 else 0}
    elif {str, bytes, dict} & set(map(type, table)):
        widths = {0}
    else:
        widths = set(map(len, table)) or {2}
    has_values = isinstance(edges, dict) and lengths is None
    if has_values or (widths != {2} and (widths != {3} or lengths is not None)):
        raise ValueError(
            "give each edge as (tail, head, length), or each as (tail, head) with "
            "any lengths in lengths="
        )
    if widths == {3}:
        lengths = (
            table[:, 2] if isinstance(table, np.ndarray) else [row[2] for row in table]
        )
    labels, ends = _numbered(table, vertices)
    sizes = _one_for_each(lengths, len(ends))
    return _built(labels, ends, sizes, _placed(positions, labels))


def _one_for_each(lengths: ArrayLike | None, edges: int) -> Reals:
    sizes = reals("the lengths", 1.0 if lengths is None else lengths)
    if sizes.shape not in [(), (edges,)]:
        raise ValueError(f"there are {sizes.size} lengths for {edges} edges")
    return np.broadcast_to(sizes, edges)


def columns_of(table: Any) -> list[tuple[str, NDArray[Any]]] | None:
    """The named columns of a data frame, an array of records, or a dict of columns."""
    if hasattr(table, "iloc") and table.ndim == 2:
        return [(str(name), np.asarray(column)) for name, column in table.items()]
    if isinstance(table, np.ndarray):
        names = table.dtype.names
    elif isinstance(table, dict):
        names = tuple(table) if set(map(type, table)) == {str} else None
    else:
        names = getattr(table, "column_names", None) or getattr(table, "columns", None)
    if names is None:
        return None
    return [(str(name), np.asarray(table[name])) for name in names]


def from_table(
    columns: list[tuple[str, NDArray[Any]]],
    lengths: ArrayLike | None,
    vertices: Iterable[Hashable] | None,
    positions: Positions | None,
    options: dict[str, Any],
) -> Read:
    """The graph that a file of these columns would give, with their own labels."""
    if lengths is not None:
        if options["length"] is not None or options["conductance"] is not None:
            raise ValueError("give only one of lengths=, length= and conductance=")
        options = options | {"length": "unit"}
    headings = [(name, _has_numbers(cells)) for name, cells in columns]
    with asking_for_keywords():
        pair, others = _core.choose_columns(headings, options)
    length, conductance, directed = (k if k is None else columns[k][1] for k in others)
    tails, heads = (_as_labels(*columns[k]) for k in pair)
    kind = tails.dtype if tails.dtype == heads.dtype else object
    labels, ends = _numbered(np.stack([tails, heads], axis=1, dtype=kind), vertices)
    if conductance is not None:
        with np.errstate(divide="ignore"):
            length = 1 / reals("the conductances", conductance)
    sizes = _one_for_each(length if lengths is None else lengths, len(ends))
    stated = [] if directed is None else directed.tolist()
    directions = ["" if _is_missing(cell) else cell for cell in stated] or [""]
    placed = _placed(positions, labels)
    return _built(labels, ends, sizes, placed, directions, options["opposite"])


def _is_missing(cell: object) -> bool:
    return not isinstance(cell, str) and str(cell) in ("nan", "None", "<NA>", "NaT")


def _has_numbers(cells: NDArray[Any]) -> bool:
    """Whether any cell is a number, or the text of one."""
    if cells.dtype.kind in "iuf":
        return not np.isnan(cells).all()
    for cell in dict.fromkeys(map(str, cells.tolist())):
        try:
            if np.isfinite(float(cell.replace(",", "."))):
                return True
        except ValueError:
            continue
    return False


def _as_labels(name: str, cells: NDArray[Any]) -> NDArray[Any]:
    """A column of ends. One that had a gap once has its whole numbers as floats."""
    if cells.dtype.kind not in "iu":
        for row, cell in enumerate(cells.tolist()):
            if _is_missing(cell):
                raise ValueError(f"an end of edge {row} is missing in {name!r}")
    return _whole_if_possible(cells)


def _whole_if_possible(cells: NDArray[Any]) -> NDArray[Any]:
    if cells.dtype.kind == "f" and np.all((cells % 1 == 0) & (abs(cells) < 2**53)):
        return cells.astype(np.int64)
    return cells


def _numbered(
    table: Any, vertices: Iterable[Hashable] | None
) -> tuple[list[Hashable], NDArray[np.uint32]]:
    """The labels in order, and the indices of the two ends of each edge."""
    if isinstance(table, np.ndarray) and table.dtype.kind in "iuf":
        table = _whole_if_possible(table[:, :2])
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
    placed = (
        _own_positions(network) if positions is None else _placed(positions, labels)
    )
    lengths = _measured(edges, length, conductance)
    return _built(labels, ends, lengths, placed, [network.is_directed()], opposite)


def _measured(edges: list[Any], length: str | None, conductance: str | None) -> Reals:
    """The length of each edge. Numbers whose meaning is unknown are never guessed at."""
    if length is not None and conductance is not None:
        raise ValueError("give length= or conductance=, not both")
    known = dict.fromkeys(chain.from_iterable(edge[2] for edge in edges))
    if length is None and conductance is None:
        if "length" in known:
            length = "length"
        elif "conductance" in known:
            conductance = "conductance"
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
    if np.ma.isMaskedArray(matrix):
        places = np.nonzero(~np.ma.getmaskarray(matrix))
        matrix = sparse.coo_array((matrix.data[places], places), shape=matrix.shape)
    table = sparse.coo_array(matrix, copy=True)
    if table.ndim != 2 or table.shape[0] != table.shape[1]:
        raise ValueError(f"the matrix of a network is square, not {table.shape}")
    table.sum_duplicates()
    # As in scipy.sparse.csgraph, a stored length of 0 is an edge, and inf is none.
    no_edge = np.inf if entries == "length" else 0
    kept = (table.row != table.col) & (table.data != no_edge)
    ends = np.column_stack([table.row[kept], table.col[kept]]).astype(np.uint32)
    sizes = abs(table.data[kept]).astype(np.float64)
    if opposite != "keep":
        _check_symmetry(ends, sizes)
    labels: list[Hashable] = list(range(table.shape[0]))
    lengths = sizes if entries == "length" else 1 / sizes
    return _built(labels, ends, lengths, _placed(positions, labels), [True], opposite)


def _check_symmetry(ends: NDArray[np.uint32], sizes: Reals) -> None:
    """Fails if some (i, j) and (j, i) are too different to be joined as one cable."""
    pairs = np.sort(ends, axis=1).astype(np.int64) @ [2**31, 1]
    order = np.argsort(pairs)
    is_mirrored = np.diff(pairs[order]) == 0
    there, back = sizes[order[:-1][is_mirrored]], sizes[order[1:][is_mirrored]]
    if np.any(abs(there - back) > 1e-3 * np.maximum(there, back)):
        raise ValueError(
            "the matrix has different entries at some (i, j) and (j, i): make it "
            "symmetric, or give opposite='keep' if they are two cables"
        )


def to_networkx(
    vertices: list[Any],
    edges: list[tuple[Any, Any, float]],
    boundary: dict[Any, Any],
    positions: Reals | None,
) -> Any:
    """See `Graph.to_networkx`."""
    import networkx as nx

    network: Any = nx.MultiGraph()
    network.add_nodes_from(vertices)
    nx.set_node_attributes(network, boundary, "boundary")
    if positions is not None and positions.shape[-1] == 2:
        for axis, values in zip("xy", positions.reshape(-1, 2).T, strict=True):
            by_label = dict(zip(vertices, values.tolist(), strict=True))
            nx.set_node_attributes(network, by_label, axis)
    network.add_edges_from(
        (tail, head, number, {"length": length})
        for number, (tail, head, length) in enumerate(edges)
    )
    return network


def to_scipy(vertex_count: int, ends: Indices, lengths: Reals) -> Any:
    """See `Graph.to_scipy`."""
    from scipy import sparse

    kept = ends[:, 0] != ends[:, 1]
    entries = (1 / lengths[kept], tuple(ends[kept].T))
    one_way = sparse.coo_array(entries, shape=(vertex_count, vertex_count))
    return (one_way + one_way.T).tocsr()
