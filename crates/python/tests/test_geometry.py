"""The geometry of sets and clusters, each answer against NetworkX on a fine subdivision."""

import itertools
import math
import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import spatial, stats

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


def uneven(name):
    lengths = np.random.default_rng(1).uniform(0.2, 2, cf.Graph(name).edge_count)
    return cf.Graph(name, lengths=lengths)


def tangle():
    return cf.Graph.from_edges(TANGLE, {0: 0.5, 7: 0.0, 9: 1.0}, vertices=range(10))


MODELS = {
    "box": lambda: cf.GFF("box:7x6"),
    "three axes": lambda: cf.GFF("box:4x4x5"),
    "tangle": lambda: cf.GFF(tangle()),
    "roads": lambda: cf.GFF(delaunay(20)),
    "torus": lambda: cf.Villain("torus:5x4", 1.0),
    "sides 1 and 2": lambda: cf.Villain("torus:2x1x3", 0.7),
    "one self-loop": lambda: cf.Villain("torus:1", 0.5),
    "cylinder": lambda: cf.Villain("grid:4px3", 1.0),
    "bonds": lambda: cf.XY("torus:4x3", 1.2),
    "jumps": lambda: cf.DilutePotts("torus:4x2", 1.0),
    "soup": lambda: cf.LoopSoup("box:6x5", intensity=0.8),
    "lengths": lambda: cf.Villain(uneven("grid:4px3"), 1.0),
    "integers": lambda: cf.IntegerGFF("box:6x6", 0.4),
}


@pytest.fixture(params=MODELS)
def fields(request):
    model = MODELS[request.param]()
    return [model.sample(seed) for seed in range(3)]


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


def periods(graph):
    """The period of each axis of one of the lattices here, or 0."""
    family, sides = graph.name.split(":")
    return [
        int(side.rstrip("p")) * (family == "torus" or side.endswith("p"))
        for side in sides.split("x")
    ]


def sample_sets(field):
    clusters = field.clusters()
    nothing = field.reveal()
    sets = [nothing, field.cluster(field.graph.center)]
    sets.append(clusters.union(np.arange(len(clusters)) % 2 == 0))
    if not isinstance(field.model, cf.XY):
        length = field.graph.lengths[0]
        spot = field.graph.point(0, 0.9 * length)
        sets.append(field.reveal([spot], [(0, 0.2 * length, 0.4 * length)]))
    return sets


def test_each_cluster_is_that_of_its_vertices(fields):
    for field in fields:
        clusters = field.clusters()
        assert len(list(clusters)) == len(clusters) == len(clusters.signs)
        for number, own in enumerate(clusters):
            assert np.array_equal(own.mask, clusters.labels == number)
            x = own.vertices[0]
            grown = field.cluster(x)
            assert own <= grown <= own and own.cut_count == grown.cut_count
            assert own.length == pytest.approx(clusters.lengths[number])
            value = field.at(x)
            if isinstance(field.model, (cf.Villain, cf.XY)):
                value = np.cos(value)
            is_state = isinstance(field.model, cf.DilutePotts)
            assert clusters.signs[number] == (value if is_state else np.sign(value))


def test_diameters(fields):
    for field in fields:
        clusters, graph = field.clusters(), field.graph
        for own, diameter in zip(clusters, clusters.diameters, strict=True):
            mesh = Mesh(graph, own)
            nodes = list(mesh.within(own))
            if graph.name == "network":
                searches = (
                    nx.single_source_dijkstra_path_length(mesh.net, x) for x in nodes
                )
                seen = max(found[y] for found in searches for y in nodes)
                slack = mesh.step
            else:
                at = mesh.positions(nodes)
                gaps = np.abs(at[:, None] - at)
                around = np.array([side or np.inf for side in periods(graph)])
                seen = np.minimum(gaps, around - gaps).max()
                slack = mesh.step if any(periods(graph)) else 0
            assert seen - 1e-12 <= diameter <= seen + slack + 1e-12


def test_diameters_peak_inside_edges():
    def diameter(edges):
        graph = cf.Graph.from_edges(edges)
        flat = cf.GFF(graph.with_boundary({0: 100.0})).sample(1)
        return flat.clusters().diameters.item()

    assert diameter([(0, 0, 3.0)]) == 1.5
    assert diameter([(0, 1, 1.0), (0, 1, 2.0), (0, 1, 4.0)]) == 3.0
    assert diameter([(0, 0, 3.0), (0, 1, 1.0), (1, 1, 2.0)]) == 3.5


@pytest.mark.parametrize(
    "name", ["torus:5x4", "torus:2x1x3", "torus:1", "torus:2x2", "grid:3x4p", "cycle:3"]
)
def test_wraps(name):
    seen = set()
    for seed, beta in enumerate([0.4, 0.7, 1.0, 1.0, 2.0, 4.0]):
        field = cf.Villain(name, beta).sample(seed)
        clusters = field.clusters()
        for own, wraps in zip(clusters, clusters.wraps, strict=True):
            mesh = Mesh(field.graph, own)
            part = mesh.part(own)
            expected = np.zeros(len(field.graph.shape), bool)
            for cycle in nx.cycle_basis(part):
                total = 0
                for a, b in itertools.pairwise([*cycle, cycle[0]]):
                    start, end = mesh.ends_of(part[a][b])
                    total += (end - start) * (1 if part[a][b]["tail"] == a else -1)
                expected |= np.abs(total) > 0.5
            assert wraps.tolist() == expected.tolist()
            seen.add(wraps.any())
    assert seen == {False, True}


def test_a_spiral_that_spans_a_torus_does_not_wrap():
    def wraps(vertices, sides):
        angles = np.full(sides, np.pi)
        angles[tuple(np.transpose(vertices))] = 0
        model = cf.Villain(f"torus:{sides[0]}x{sides[1]}", 1e4)
        clusters = model.extend(angles, seed=1).clusters()
        return clusters.wraps[clusters.signs == 1].tolist()

    stairs = [((k + step) % 6, k) for k in range(12) for step in (0, 1)]
    assert wraps(stairs[:-1], (6, 12)) == [[False, False]]
    assert wraps(stairs, (6, 12)) == [[True, True]]
    with pytest.raises(ValueError, match="no periodic axis"):
        _ = cf.GFF("box:5x5").sample(1).clusters().wraps


def test_chemical_distances(fields):
    for field in fields:
        for own in sample_sets(field):
            mesh = Mesh(field.graph, own)
            part = mesh.part(own)
            for x in [mesh.nodes[-1], *list(part)[:: max(1, len(part) // 3)]]:
                found = (
                    nx.shortest_path_length(part, x, weight="weight")
                    if x in part
                    else {}
                )
                expected = [found.get(y, np.inf) for y in mesh.nodes]
                distances = own.distance(mesh.located([x])[0], mesh.places)
                assert distances == pytest.approx(expected, abs=1e-12)


def test_holes(fields):
    for field in fields:
        for own in sample_sets(field):
            mesh = Mesh(field.graph, own)
            outside = mesh.net.subgraph(set(mesh.nodes) - mesh.within(own))
            expected = {}
            for nodes in nx.connected_components(outside):
                closure = frozenset(nodes | nx.node_boundary(mesh.net, nodes))
                length = sum(step for *_, step in mesh.net.edges(nodes, "weight"))
                expected[closure] = (length, sum(isinstance(x, int) for x in nodes))
            holes = own.holes()
            assert len(holes) == len(expected)
            for hole, length, size in zip(
                holes, holes.lengths, holes.sizes, strict=True
            ):
                found = expected.pop(frozenset(mesh.within(hole)))
                assert (length, size) == pytest.approx(found)
                assert hole.length == pytest.approx(length)
            assert np.array_equal(holes.labels < 0, own.mask)


def test_unions_and_intersections(fields):
    for field in fields:
        sets = sample_sets(field)
        sets += sets[1].holes()[:1]
        mesh = Mesh(field.graph, *sets)
        for a, b in itertools.product(sets, repeat=2):
            either, both = a | b, a & b
            assert mesh.within(either) == mesh.within(a) | mesh.within(b)
            assert mesh.within(both) == mesh.within(a) & mesh.within(b)
            assert either.length + both.length == pytest.approx(a.length + b.length)
            assert both.is_empty == (not mesh.within(both))
            assert both <= a <= either


def test_a_set_as_a_graph(fields):
    for field in fields:
        for own in sample_sets(field):
            if own.is_empty:
                with pytest.raises(ValueError, match="empty"):
                    own.as_graph()
                continue
            graph, part = own.as_graph(), Mesh(field.graph, own).part(own)
            assert graph.vertices[: own.vertex_count] == own.vertices
            assert graph.total_length == pytest.approx(own.length)
            pieces = nx.number_connected_components(part)
            assert nx.number_connected_components(graph.to_networkx()) == pieces
            loops = graph.edge_count - graph.vertex_count
            assert loops == part.number_of_edges() - len(part)
            if own.vertex_count:
                x = own.vertices[0]
                inside = own.distance(x, own.vertices)
                assert graph.distance(x, own.vertices) == pytest.approx(inside)


def test_the_field_goes_on_in_the_graph_of_a_hole():
    field = cf.GFF("box:17x17").sample(2)
    band = field.two_valued_set(-0.6, 0.6)
    holes = band.holes()
    hole = holes[holes.sizes.argmax()]
    graph = hole.as_graph()
    assert set(graph.boundary.values()) <= {-0.6, 0.6}
    mean = field.conditional_mean(band).at(hole.vertices)
    assert graph.harmonic(hole.vertices) == pytest.approx(mean)
    assert pickle.loads(pickle.dumps(graph)).boundary == graph.boundary


def test_a_hole_among_states_has_its_own_values():
    field = cf.DilutePotts("torus:4x4", 1.0).sample(1)
    cluster = field.cluster((0, 0))
    for hole in cluster.holes():
        assert (hole.boundary.outside == field.at((0, 0))).all()
        assert field.at((0, 0)) not in hole.as_graph().boundary.values()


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


def sets_of_all_kinds():
    field = cf.GFF(cf.Graph("box:9x9", boundary={"left": 1.0, "right": -1.0})).sample(3)
    above, cluster = field.first_passage_set(-0.3), field.cluster((4, 4))
    clusters = field.clusters()
    local = [
        above | cluster,
        cluster | field.cluster((6, 6)),
        field.interface("left", "right"),
    ]
    others = [
        above & cluster,
        above.holes()[0],
        clusters[clusters.labels[4, 4]],
        clusters.union(clusters.outermost),
        cluster.outer_boundary(),
        cluster | clusters[0],
    ]
    return field, local, others


@pytest.mark.parametrize("is_copied", [False, True])
def test_only_local_sets_have_the_markov_property(is_copied):
    found = sets_of_all_kinds()
    field, local, others = pickle.loads(pickle.dumps(found)) if is_copied else found
    for own, original in zip(local + others, found[1] + found[2], strict=True):
        assert type(own) is type(original) and own <= original <= own
        assert own.picture(size=100)._repr_png_()
    for own in local:
        assert own.is_local
        kept = field.resample_outside(own, seed=1).vertex_values[own.mask]
        assert np.array_equal(kept, field.vertex_values[own.mask])
    for own in others:
        assert not own.is_local
        for use in (field.resample_outside, field.conditional_mean, field.reflect):
            with pytest.raises(ValueError, match="not local"):
                use(own)


@pytest.mark.parametrize("kind", ["union", "interface"])
def test_the_field_outside_is_free(kind):
    """Given a local set, (φ_x − its conditional mean)/√R(x, set) is standard normal."""
    graph = cf.Graph("disc:4").with_boundary({"arc:0:pi": 0.6, "arc:pi:2pi": -0.6})
    model, x = cf.GFF(graph), (0, -1)
    scores = []
    for seed in range(600):
        field = model.sample(seed)
        if kind == "union":
            own = field.cluster((0, 0)) | field.two_valued_set(0.2, 0.9)
        else:
            own = field.interface("arc:0:pi", "arc:pi:2pi")
        if x not in own:
            deviation = field.at(x) - field.conditional_mean(own).at(x)
            scores.append(deviation / own.resistance(x) ** 0.5)
    assert stats.kstest(scores, "norm").pvalue > 1e-4


def test_two_clusters_are_reflected_together():
    field = cf.GFF("box:9x9").sample(1)
    both = field.cluster((2, 2)) | field.cluster((6, 6))
    signs = np.where(both.mask, -1, 1)
    assert np.array_equal(
        field.reflect(both).vertex_values, signs * field.vertex_values
    )
    with pytest.raises(ValueError, match="only a cluster"):
        field.reflect(both | field.first_passage_set(-1))


def test_sets_combine_only_on_one_field():
    model = cf.GFF("box:9x9")
    field = model.sample(1)
    kept, lost = field.first_passage_set(-0.2), field.first_passage_set(-2)
    with pytest.raises(ValueError, match="different fields"):
        kept | model.sample(2).cluster((4, 4))
    child = field.resample_outside(kept, seed=1)
    union = kept | child.cluster((4, 4))
    assert union.field is child and child.conditional_mean(union)
    with pytest.raises(ValueError, match="different fields"):
        lost & child.cluster((4, 4))


def test_indexing_and_copies():
    field = cf.Villain("torus:6x6", 0.8).sample(1)
    clusters = field.clusters()
    holes = clusters[0].holes()
    for table, copy in zip(
        (clusters, holes), pickle.loads(pickle.dumps((clusters, holes))), strict=True
    ):
        assert table[-1] <= copy[len(table) - 1] <= table[-1]
        assert len(table[::2]) == len(table[np.arange(len(table)) % 2 == 0])
        with pytest.raises(IndexError):
            table[len(table)]
    assert np.array_equal(pickle.loads(pickle.dumps(clusters)).wraps, clusters.wraps)
    none = cf.GFF("box:5x5").sample(1).clusters(level=50)
    assert list(none) == [] and none.union([]).is_empty
    assert none.signs.size == none.diameters.size == none.outermost.size == 0


def shortest_to_radius(field, x, radius, level):
    """By NetworkX, from the exact place where each edge of the mesh passes the radius."""
    graph = field.graph
    own = field.cluster(x, level=level)
    if own.is_empty:
        return np.inf
    point = field.reveal(x)
    mesh = Mesh(graph, own, point, parts=4)
    part = mesh.part(own)
    nodes = list(part)
    if graph.name == "network":
        reaches = graph.distance(x, mesh.located(nodes))
    else:
        reaches = np.abs(mesh.positions(nodes) - graph.position(x)).max(axis=1)
    reach = dict(zip(nodes, reaches, strict=True))
    lengths = nx.shortest_path_length(
        part, next(iter(mesh.within(point))), weight="weight"
    )
    return min(
        (lengths[y] - (reach[y] - radius) for y in nodes if reach[y] >= radius),
        default=np.inf,
    )


@pytest.mark.parametrize(
    ("name", "x", "radii", "level", "around"),
    [
        ("box:9x9", (4, 4), [3, 0.5, 2, 1.25], None, None),
        ("box:7x7", cf.Point(17, 0.25), [0.125, 1.5], -0.3, None),
        ("box:7x7", (3, 3), [2, 1.5], None, 1),
        ("roads", 7, [0.2, 0.5], None, None),
    ],
)
def test_observables_are_those_of_the_fields(name, x, radii, level, around):
    model = cf.GFF(delaunay(20) if name == "roads" else name)
    origins = list(itertools.product((2, 3, 4), repeat=2)) if around else [x]
    thresholds = [2, 5]

    def by_networkx(field):
        lengths = np.array(
            [[shortest_to_radius(field, y, r, level) for r in radii] for y in origins]
        )
        return [
            np.where(np.isfinite(lengths), lengths, 0).mean(0),
            np.isfinite(lengths).mean(0),
        ]

    def tails(field):
        clusters = [field.cluster(y, level=level) for y in origins]
        sizes = np.array([[own.vertex_count, own.capacity] for own in clusters])
        return (sizes[..., None] >= thresholds).mean(0)

    def largest(field):
        return field.clusters(level=level).sizes.max(initial=0)

    names = ["chemical_distance", "cluster_volume", "capacity", "largest_cluster"]
    mine = {"paths": by_networkx, "tails": tails, "largest": largest}
    places = {"at": x, "radius": radii, "level": level, "around": around}
    effort = {"sweeps": 2 if around else 5, "seed": 1}
    run = model.run(observe=[*names, mine], threshold=thresholds, **places, **effort)
    lengths, chances = run["paths"].mean
    assert chances.all()
    assert run["chemical_distance"].mean == pytest.approx(lengths / chances)
    assert run["cluster_volume"].mean == pytest.approx(run["tails"].mean[0])
    assert run["capacity"].mean == pytest.approx(run["tails"].mean[1])
    assert run["largest_cluster"].mean == run["largest"].mean
