//! What holds for every field, whatever it was asked before.

use cablefield::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn config() -> Config {
    Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

fn graphs() -> impl Strategy<Value = Graph> {
    let networks = prop::collection::vec((0..7usize, 0..7usize, -2.0..1.5f64), 1..16);
    let networks = networks
        .prop_map(|edges| Graph::from_edges(edges.into_iter().map(|(a, b, power)| (a, b, 10f64.powf(power)))).unwrap());
    let lattices = prop::sample::select(vec!["box:5x6", "torus:3x2", "cycle:1", "box:3x4x3", "box:41x43"])
        .prop_map(|name| Graph::named(name).unwrap());
    prop_oneof![4 => networks, 1 => lattices].prop_map(|graph| graph.with_boundary([(0, 0.0)]).unwrap())
}

/// A free field, or angles with the same vertex values.
fn field(graph: &Graph, angles: bool, seed: u64) -> Field {
    let heights = Gff::new(graph, 1.0).unwrap().sample(seed).unwrap();
    if angles {
        Villain::new(graph, 1.0).unwrap().extend(heights.vertex_values().to_vec(), seed).unwrap()
    } else {
        heights
    }
}

fn some_point(graph: &Graph, rng: &mut Stream) -> Point {
    let edge = rng.below(graph.edge_count());
    graph
        .point(edge, graph.length(graph.edge(edge).unwrap()) * [0.0, rng.uniform(), rng.uniform()][rng.below(3)])
        .unwrap()
}

/// A question: where from, if not the boundary, and in what band. Few levels, so that walls are often shared.
fn some_question(field: &Field, rng: &mut Stream) -> (Vec<Point>, Band) {
    let (low, high) = ([-0.3, -0.8, -1.5, -3.0][rng.below(4)], [0.4, 1.1, 3.0][rng.below(3)]);
    let x = some_point(field.graph(), rng);
    match rng.below(4) {
        0 => (vec![], field.above(low).unwrap()),
        1 => (vec![], Band { low, high }),
        2 => (vec![x], Band { low, high }),
        _ => (vec![x], field.side_of(x, 0.0).unwrap()),
    }
}

fn origin(points: &[Point]) -> Origin<'_> {
    if points.is_empty() { Origin::Boundary } else { Origin::Points(points) }
}

fn assert_same(a: &Set, b: &Set) {
    assert_eq!(a.vertices().collect::<Vec<_>>(), b.vertices().collect::<Vec<_>>());
    assert!(
        (a.length() - b.length()).abs() < 1e-12 && a.cut_count() == b.cut_count(),
        "{:?}",
        [a, b].map(|set| set.cuts().take(20).collect::<Vec<_>>())
    );
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn all_answers_describe_one_path(graph in graphs(), angles: bool, sewn in 0..4, seed: u64) {
        let (mut field, mut rng) = (field(&graph, angles, seed), Key::new(seed).stream());
        if sewn == 0 && graph.vertex_count() < 100 {
            field = field.reflect(&field.cluster(some_point(&graph, &mut rng))?)?;
            field = field.resample_outside(&field.two_valued_set(-0.8, 1.1)?, seed)?;
        }
        let mut asked: Vec<(Vec<Point>, Band, Set)> = Vec::new();
        let mut connections = Vec::new();
        for _ in 0..rng.below(4) {
            let (from, band) = some_question(&field, &mut rng);
            connections.push((field.connection(origin(&from), band)?, from, band));
        }
        for _ in 0..6 {
            match rng.below(8) {
                0 => _ = field.clusters()?,
                1 => _ = field.refine(0.7)?,
                2 => _ = field.at(some_point(&graph, &mut rng))?,
                3 => _ = field.clusters()?.unions(),
                4 | 5 => {
                    let (from, band) = some_question(&field, &mut rng);
                    connections.push((field.connection(origin(&from), band)?, from, band));
                }
                _ => {}
            }
            let (from, band) = some_question(&field, &mut rng);
            let set = field.local_set(origin(&from), band)?;
            for (other_from, other_band, other) in &asked {
                assert!(*other_from != from || !band.includes(*other_band) || set.length() > other.length() - 1e-12);
                assert!(*other_from != from || !other_band.includes(band) || set.vertices().all(|vertex| other.contains(vertex)));
            }
            asked.push((from, band, set));
        }
        for (connection, from, band) in &connections {
            assert!(connection.vertices().eq(field.local_set(origin(from), *band)?.vertices()));
        }
        for (from, band, set) in &asked {
            assert_same(set, &field.local_set(origin(from), *band)?);
        }
        for (from, band, set) in &asked {
            let slack = Band { low: band.low - 1e-7, high: band.high + 1e-7 };
            for (point, value) in set.boundary() {
                assert!([band.low, band.high].iter().any(|wall| wrap(value - wall).abs() < 1e-12), "{value} in {band:?}");
                assert!(wrap(field.at(point)? - value).abs() < 1e-7 && set.contains(point));
            }
            for Interval { edge, from, to } in set.intervals().take(50) {
                assert!(field.space().holds(slack, field.at(Point::Inside { edge, offset: to.min(from + rng.uniform() * (to - from)) })?));
            }
            let (x, connection) = (some_point(&graph, &mut rng), field.connection(origin(from), *band)?);
            assert_eq!(connection.contains(x)?, set.contains(x));
            assert!(connection.vertices().eq(set.vertices()));
            assert_same(set, &field.grow(origin(from), *band)?.finish());
        }
    }

    #[test]
    fn first_passage_sets_nest_and_grow(graph in graphs(), angles: bool, seed: u64, levels in prop::collection::vec(-3.0..0.0f64, 5)) {
        let field = field(&graph, angles, seed);
        let sets = field.first_passage_sets(levels.clone()).collect::<Result<Vec<_>>>()?;
        for (i, j) in (0..25).map(|k| (k / 5, k % 5)).filter(|&(i, j)| levels[i] < levels[j]) {
            assert!(sets[i].includes(&sets[j]));
        }
        let start = field.grow(Origin::Boundary, field.above(levels[0])?)?;
        let mut by_distance = start.clone();
        let balls = [0.0, 0.3, 1.0, 2.5, f64::INFINITY].map(|distance| by_distance.out_to(distance).unwrap());
        for stages in [start.collect::<Vec<_>>(), balls.to_vec()] {
            assert!(stages.windows(2).all(|pair| pair[1].includes(&pair[0])) && stages[0].length() == 0.0);
            assert_same(&stages[stages.len() - 1], &sets[0]);
        }
        let ruler = Ruler::new(&graph, 0)?;
        assert!(field.graph().boundary().len() > 1 || balls[2].radius(&ruler) <= 1.0 + 1e-12);
    }

    #[test]
    fn a_mesh_is_part_of_the_field(graph in graphs(), angles: bool, explored: bool, seed: u64) {
        let field = field(&graph, angles, seed);
        let set = explored.then(|| field.first_passage_set(-0.5).unwrap());
        let mesh = field.refine(0.4)?;
        let set = set.unwrap_or_else(|| field.first_passage_set(-0.5).unwrap());
        assert_eq!(mesh.points().count(), mesh.point_count());
        for (edge, offset, value) in mesh.points() {
            let point = graph.point(edge, offset)?;
            assert!(field.at(point)? == value && (value >= -0.5 || !set.contains(point)));
        }
        assert_eq!(field.refine(0.4)?.inner_values(), mesh.inner_values());
    }

    #[test]
    fn clusters_are_the_clusters_of_their_vertices(graph in graphs(), angles: bool, seed: u64) {
        let field = field(&graph, angles, seed);
        let (clusters, x) = (field.clusters()?, graph.vertex_count() / 2);
        let (label, cluster) = (clusters.labels()[x], field.cluster(x)?);
        if label != Clusters::NONE {
            assert!((0..graph.vertex_count()).filter(|&vertex| clusters.labels()[vertex] == label).eq(cluster.vertices()));
            assert!((clusters.lengths()[label as usize] - cluster.length()).abs() < 1e-9);
        }
    }

    #[test]
    fn spliced_fields_agree_with_their_parents(graph in graphs(), angles: bool, seed: u64) {
        prop_assume!(graph.vertex_count() < 100);
        let (field, mut rng) = (field(&graph, angles, seed), Key::new(seed).stream());
        let (axis, set) = (if angles { 2.0 } else { 0.0 }, field.two_valued_set(-1.0, 1.5)?);
        let cluster = field.cluster_around(some_point(&graph, &mut rng), axis)?;
        let (reflected, resampled) = (field.reflect(&cluster)?, field.resample_outside(&set, seed)?);
        let (restored, again) = (reflected.reflect(&cluster)?, resampled.resample_outside(&set, seed ^ 1)?);
        for point in (0..20).map(|_| some_point(&graph, &mut rng)) {
            // The children are asked first.
            let [mirrored, back, kept, own] = [&reflected, &restored, &again, &field].map(|field| field.at(point).unwrap());
            let mirror = if angles { 2.0 * axis + std::f64::consts::PI } else { 0.0 };
            let expected = if cluster.contains(point) && !cluster.touches_boundary() { mirror - own } else { own };
            assert!(wrap(mirrored - expected).abs() < 1e-12 && wrap(back - own).abs() < 1e-12);
            assert!(!set.contains(point) || kept == own);
        }
        assert_same(&set, &again.two_valued_set(-1.0, 1.5)?);
        assert!(set.is_everything() || (set.complement()?.lengths().total + set.length() - graph.lengths().total).abs() < 1e-9);
    }
}

#[test]
fn a_set_of_another_field_is_refused() {
    let gff = Gff::new(&Graph::named("box:9x9").unwrap(), 1.0).unwrap();
    let (field, other) = (gff.sample(1).unwrap(), gff.sample(2).unwrap());
    let (small, large) = (field.first_passage_set(-0.2).unwrap(), field.first_passage_set(-0.6).unwrap());
    assert!(other.resample_outside(&small, 1).unwrap_err().to_string().contains("another field"));
    assert!(field.resample_outside(&small, 1).unwrap().conditional_mean(&large).is_err());
    assert!(field.resample_outside(&large, 1).unwrap().conditional_mean(&small).is_ok());
    assert!(field.reflect(&small).is_err());
}

/// Single questions about a crowded edge are kept in a tree, until another kind of question comes.
#[test]
fn thousands_of_single_questions_describe_one_bridge() {
    let graph = Graph::from_edges([(0, 1, 1.0)]).unwrap().with_boundary([(0, 0.0)]).unwrap();
    let field = Gff::new(&graph, 1.0).unwrap().sample(1).unwrap();
    let (set, key) = (field.two_valued_set(-2.5, 2.5).unwrap(), cablefield::Key::new(1));
    let ask = |k| (key.uniform(k), field.at(graph.point(0, key.uniform(k)).unwrap()).unwrap());
    let mut known: Vec<(f64, f64)> = (0..20_000).map(ask).collect();
    assert!((0..20_000).map(ask).eq(known.iter().copied()));
    let narrow = field.two_valued_set(-0.2, 0.2).unwrap();
    assert!((0..20_000).map(ask).eq(known.iter().copied()) && set.includes(&narrow));
    assert!(
        known.iter().all(|&(offset, value)| !narrow.contains(graph.point(0, offset).unwrap()) || value.abs() <= 0.2)
    );
    known.sort_by(|a, b| a.0.total_cmp(&b.0));
    let steps = known.windows(2).map(|pair| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0).sqrt());
    assert!(
        cablefield::statistics::kolmogorov_smirnov(steps.map(cablefield::statistics::normal_cdf))
            > cablefield::statistics::THRESHOLD
    );
}
