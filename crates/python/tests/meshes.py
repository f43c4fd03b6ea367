"""Fine subdivisions as graphs of NetworkX, and awkward networks to try them on."""

import itertools
import math

import networkx as nx
import numpy as np
from scipy import spatial

import cablefield as cf

#: Parallel edges, a self-loop, a hair, and a second component with a vertex that has no edge.
TANGLE = [
    (0, 1, 0.8),
    (1, 0, 0.3),
    (1, 2, 0.5),
    (2, 2, 1.4),
    (2, 3, 0.2),
    (3, 4, 0.4),
    (4, 1, 2.5),
    (4, 5, 0.1),
    (3, 5, 0.7),
    (5, 6, 3.0),
    (7, 8, 0.6),
]


def delaunay(count):
    points = 0.7 * count**0.5 * np.random.default_rng(1).random((count, 2))
    pairs = {
        tuple(sorted(pair))
        for corners in spatial.Delaunay(points).simplices.tolist()
        for pair in itertools.combinations(corners, 2)
    }
    edges = [(a, b, math.dist(points[a], points[b]) / 3) for a, b in sorted(pairs)]
    return cf.Graph.from_edges(edges, [0], positions=dict(enumerate(points)))


def tangle():
    return cf.Graph.from_edges(TANGLE, {0: 0.5, 7: 0.0, 9: 1.0}, vertices=range(10))


class Mesh:
    """A subdivision at the ends of some sets and at even steps, and again halfway between.

    So each of those sets, and each complement, is the subgraph on the nodes that it has.
    """

    def __init__(self, graph, *sets, parts=3):
        self.graph, self.step = graph, graph.lengths.max() / parts / 2
        self.net = nx.Graph()
        self.net.add_nodes_from(range(graph.vertex_count))
        for edge, ((tail, head), length) in enumerate(
            zip(graph.ends.tolist(), graph.lengths, strict=True)
        ):
            marks = set(np.linspace(0, length, parts + 1))
            for own in sets:
                on_edge = own.intervals[own.intervals.edge == edge]
                marks |= {*on_edge.start, *on_edge.end}
            marks = np.array(sorted(marks))
            offsets = np.sort(np.r_[marks, (marks[1:] + marks[:-1]) / 2]).tolist()
            nodes = [tail, *(cf.Point(edge, at) for at in offsets[1:-1]), head]
            for k, pair in enumerate(itertools.pairwise(nodes)):
                span = (offsets[k], offsets[k + 1])
                self.net.add_edge(
                    *pair, weight=span[1] - span[0], edge=edge, span=span, tail=pair[0]
                )
        self.nodes = list(self.net)
        self.places = self.located(self.nodes)

    def located(self, nodes):
        labels = self.graph.vertices
        return [labels[node] if isinstance(node, int) else node for node in nodes]

    def within(self, own):
        return set(itertools.compress(self.nodes, own.contains(self.places)))

    def part(self, own):
        return self.net.subgraph(self.within(own)).copy()

    def positions(self, nodes):
        return self.graph.position(self.located(nodes))

    def ends_of(self, data):
        """The positions of the ends of one of its edges, on the same side of any seam."""
        length = self.graph.lengths[data["edge"]]
        points = self.graph.point(data["edge"], np.array([0, length / 2]))
        tail, middle = self.graph.position(points)
        return [tail + 2 * (middle - tail) * at / length for at in data["span"]]
