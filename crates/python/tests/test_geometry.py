"""The geometry of sets and clusters, each answer against NetworkX on a fine subdivision."""

import itertools
import pickle

import networkx as nx
import numpy as np
import pytest
from meshes import Mesh, delaunay, tangle

import cablefield as cf


def uneven(name):
    lengths = np.random.default_rng(1).uniform(0.2, 2, cf.Graph(name).edge_count)
    return cf.Graph(name, lengths=lengths)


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
    "edges",
    [[(0, 0, 50.0)], [(0, 1, 0.001), (0, 1, 50.0)], [(0, 1, 0.001), (1, 0, 50.0)]],
)
def test_the_diameter_of_a_cluster_at_both_ends_of_a_long_edge(edges):
    graph = cf.Graph.from_edges(edges, boundary={0: 1.0})
    for seed in range(30):
        clusters = cf.GFF(graph).sample(seed).clusters()
        # It is an arc of one cycle.
        expected = min(clusters.lengths.item(), graph.total_length / 2)
        assert clusters.diameters.item() == pytest.approx(expected)


def test_a_soup_has_no_cluster_at_a_vertex_that_it_does_not_occupy():
    run = cf.LoopSoup("box:3x3").run(
        observe="cluster_volume", threshold=1, around=1, sweeps=10, seed=1
    )
    assert run["cluster_volume"].mean == pytest.approx(1 / 9)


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


@pytest.mark.parametrize("name", ["triangular:4px4p", "honeycomb:4px3"])
def test_wraps_on_periodic_tilings(name):
    graph = cf.Graph(name).without_boundary()
    period = ["p" in side for side in name.split(":")[1].split("x")]
    model = cf.Villain(graph, 1e4)
    whole = model.extend(np.zeros(graph.shape), seed=1).clusters()
    assert whole.wraps.tolist() == [period]
    is_in_row = np.array([y == 1 for _, y in graph.vertices])
    split = model.extend(np.where(is_in_row, 0, np.pi), seed=1).clusters()
    assert split.wraps[split.signs == 1].tolist() == [[True, False]]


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


def test_points_held_inside_edges_change_no_answer():
    """A set on a graph that held points have cut is that of the subdivided graph."""
    plain = cf.Graph("grid:4px3")
    points = [plain.point(9, 0.5), plain.point(2, 0.25)]
    graph = plain.with_boundary(dict.fromkeys(points, 50.0))
    field = cf.GFF(graph).sample(1)
    clusters = field.clusters()
    assert clusters.wraps.tolist() == [[True, False]]
    assert clusters.diameters.tolist() == [2.0]
    x, y = plain.point(9, 0.25), plain.point(2, 0.75)
    assert clusters[0].distance(x, y) == plain.distance(x, y)
    (hole,) = field.reveal(points).holes()
    assert hole.length == plain.total_length and hole.vertex_count == 12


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
    sizes = [len(pickle.dumps(some)) for some in (clusters[:1], list(clusters))]
    assert sizes[1] - sizes[0] < 30 * len(clusters)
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
