//! Lengths and values at the edge of what floating point holds.

use crate::assert_passed;
use cablefield::statistics::{THRESHOLD, kolmogorov_smirnov, normal_cdf};
use cablefield::validate::{Check, free_field_laws, in_first_passage_set};
use cablefield::*;

fn spread(short: f64, long: f64) -> Graph {
    let edges = [
        (0, 1, 1.0),
        (1, 2, short),
        (2, 3, 0.7),
        (3, 1, long),
        (3, 4, short * 3.0),
        (4, 0, 2.0),
        (2, 5, long),
        (5, 5, short),
    ];
    Graph::from_edges(edges).unwrap().with_boundary([(0, 0.0)]).unwrap()
}

#[test]
fn the_laws_hold_over_eight_and_over_eighteen_decades() {
    for (short, long) in [(1e-4, 1e4), (1e-8, 1.0), (1e-12, 1e6)] {
        let graph = spread(short, long);
        let points = [graph.point(1, short / 2.0).unwrap(), graph.point(3, 0.5).unwrap()];
        assert_passed(&free_field_laws("", &Gff::new(&graph, 1.0).unwrap(), points, 6000, 1).unwrap());
        let parallel = |a: f64, b: f64| a * b / (a + b);
        let around = 0.7 + parallel(long, 3.0 + 3.0 * short);
        assert!((graph.resistance(1, 2).unwrap() / parallel(short, around) - 1.0).abs() < 1e-9);
        assert!(((graph.green(5, 5).unwrap() - long) / graph.green(2, 2).unwrap() - 1.0).abs() < 1e-8);
    }
}

#[test]
fn durations_past_the_limits_are_refused_with_their_edge() {
    let message = Gff::new(&spread(1e-15, 1e3), 1.0).unwrap_err().to_string();
    assert!(message.contains("edge 1") && message.contains("1e-12"), "{message}");
}

#[test]
fn a_vertex_next_to_the_level_has_a_cluster_of_levys_length() {
    // The vertex is the head of its edge, where an offset could not tell the cut from the vertex.
    let graph = Graph::from_edges([(0, 1, 1.0)]).unwrap();
    let models: [(Box<dyn Model>, f64); 2] =
        [(Box::new(Gff::new(&graph, 1.0).unwrap()), 0.0), (Box::new(Villain::new(&graph, 1.0).unwrap()), -1.0)];
    for (model, level) in models {
        let value = level + 1e-12;
        let rank = |seed| {
            let field = model.extend(vec![0.5, value], seed).unwrap();
            let (wide, cluster) = (
                field.cluster_above(1, level - 1e-12 * (seed % 2) as f64).unwrap(),
                field.cluster_above(1, level).unwrap(),
            );
            assert!(wide.includes(&cluster) && field.refine(0.1).unwrap().points().all(|point| point.2.is_finite()));
            assert!(cluster.resistance(0).unwrap() <= 1.0);
            2.0 * normal_cdf(-(value - level) / cluster.length().sqrt())
        };
        assert!(kolmogorov_smirnov((0..10_000).map(rank)) > THRESHOLD);
    }
}

#[test]
fn a_boundary_next_to_the_level_or_on_it_is_no_trouble() {
    let graph = Graph::named("box:4x4").unwrap();
    let gff = Gff::new(&graph, 1.0).unwrap();
    let inside = |seed| {
        let field = gff.sample(seed).unwrap();
        let (on, near) = (field.first_passage_set(0.0).unwrap(), field.two_valued_set(-1e-12, 1e-12).unwrap());
        assert!(on.length() == 0.0 && on.vertex_count() == 12 && near.length() < 1e-20);
        field.resample_outside(&near, seed).unwrap().first_passage_set(-0.4).unwrap().contains(5)
    };
    assert_passed(&[Check::chance(
        "",
        in_first_passage_set(0.4, graph.green(5, 5).unwrap()),
        &(0..3000).map(inside).collect::<Vec<_>>(),
    )]);
}

/// The lengths of the two-valued set of ±`scale` and of the first passage set of −`scale`/2.
fn set_lengths(field: &Field, scale: f64) -> [f64; 2] {
    [field.two_valued_set(-scale, scale), field.first_passage_set(-scale / 2.0)].map(|set| set.unwrap().length())
}

/// Within a hot edge a bridge is Brownian motion, which leaves (−a, b) in a time of mean ab and variance ab(a² + b²)/3.
#[test]
fn the_sets_of_the_longest_durations_end_where_brownian_motion_leaves() {
    use std::f64::consts::{FRAC_PI_2, PI};
    const ENDS_AT_THE_BOUNDARY: f64 = 44.0;
    let graph = Graph::named("box:5x5").unwrap();
    for beta in [1e-12, 1e-6] {
        let mut excess = [0.0; 3];
        let mut variance = [0.0; 3];
        for seed in 0..40 {
            let field = Villain::new(&graph, beta).unwrap().sample(seed).unwrap();
            let [two_valued, first_passage] = set_lengths(&field, 1.0);
            let to_a_wall = (field.vertex_values()[12] + FRAC_PI_2).rem_euclid(PI);
            let sets = [
                (two_valued, ENDS_AT_THE_BOUNDARY, 1.0, 1.0),
                (first_passage, ENDS_AT_THE_BOUNDARY, 0.5, PI),
                (field.cluster(12).unwrap().length(), 4.0, to_a_wall, PI - to_a_wall),
            ];
            for (k, (length, ends, a, b)) in sets.into_iter().enumerate() {
                excess[k] += length / beta - ends * a * b;
                variance[k] += ends * a * b * (a * a + b * b) / 3.0;
            }
            assert!(field.refine(0.25).unwrap().points().all(|point| point.2.abs() <= PI));
        }
        for k in 0..3 {
            assert!(
                statistics::z_test(excess[k] / variance[k].sqrt()) > statistics::THRESHOLD,
                "set {k} at beta {beta}"
            );
        }
    }
}

/// Cold angles are a free field, scaled by 1/√β.
#[test]
fn the_sets_of_the_shortest_durations_are_those_of_the_free_field() {
    let graph = Graph::named("box:5x5").unwrap();
    let free = Gff::new(&graph, 1.0).unwrap();
    let expected = Vec::from_iter((0..2000).map(|seed| set_lengths(&free.sample(seed).unwrap(), 1.0)));
    for beta in [1e6, 1e12] {
        let model = Villain::new(&graph, beta).unwrap();
        let scale = beta.sqrt().recip();
        let mut found = Vec::new();
        for field in (0..150).map(|seed| model.sample(seed).unwrap()) {
            found.push(set_lengths(&field, scale));
            assert!(field.cluster(12).unwrap().is_everything());
            assert!(field.refine(0.25).unwrap().points().all(|point| point.2.abs() < 6.0 * scale));
        }
        for k in 0..2 {
            let column = |rows: &[[f64; 2]]| Vec::from_iter(rows.iter().map(|row| row[k]));
            assert!(
                statistics::same_law(column(&found), column(&expected)) > statistics::THRESHOLD,
                "set {k} at beta {beta}"
            );
        }
    }
}

#[test]
fn values_have_a_limit_and_levels_on_the_line_need_none() {
    let graph = Graph::named("box:9x9").unwrap();
    let held = |value: f64| graph.with_boundary([(0, value)]).unwrap();
    assert!(Gff::new(&held(1e308), 1.0).unwrap_err().to_string().contains("1e12"));
    assert!(Villain::new(&held(-2e12), 1.0).is_err() && Gff::new(&held(1e12), 1.0).is_ok());
    let model = Gff::new(&graph, 1.0).unwrap();
    assert!(model.extend(vec![1e308; 81], 1).is_err());
    for seed in 0..20 {
        let field = model.sample(seed).unwrap();
        let far_wall = field.two_valued_set(-0.5, 1e308).unwrap();
        assert!(far_wall.intervals().eq(field.first_passage_set(-0.5).unwrap().intervals()));
        assert!(field.two_valued_set(-1e308, 1e308).unwrap().is_everything());
    }
    let angles = Villain::new(&graph, 1.0).unwrap().extend(vec![0.0; 81], 1).unwrap();
    assert!(angles.clusters_around(1e300).is_err());
    assert!(angles.local_set(Origin::Boundary, Band { low: 1e16, high: 1e16 + 4.0 }).is_err());
}

#[test]
fn a_vertex_or_an_edge_of_another_graph_is_an_error() {
    let larger = Graph::named("torus:50x50").unwrap();
    let edge = larger.edge(4999).unwrap();
    for graph in [Graph::named("box:3x3").unwrap(), Graph::from_edges([(0, 1, 1.0)]).unwrap()] {
        let field = Gff::new(&graph, 1.0).unwrap().sample(1).unwrap();
        let band = field.above(-0.1).unwrap();
        let set = field.first_passage_set(-0.1).unwrap();
        for point in [Point::Vertex(2499), Point::Inside { edge, offset: 0.5 }] {
            let origin = Origin::Points(&[point]);
            assert!(field.at(point).is_err() && field.at_all(&[point]).is_err() && field.side_of(point, 0.0).is_err());
            assert!(field.cluster(point).is_err() && field.cluster_above(point, 0.0).is_err());
            assert!(field.local_set(origin, band).is_err() && field.connection(origin, band).is_err());
            assert!(field.grow(origin, band).is_err() && field.reveal(&[point], &[]).is_err());
            assert!(field.grow(Origin::Boundary, band).unwrap().until(&[point]).is_err());
            assert!(field.connection(Origin::Boundary, band).unwrap().contains(point).is_err());
            assert!(field.conditional_mean(&set).unwrap().at(point).is_err());
            assert!(!set.contains(point) && !set.joins(&[point], &[point]) && set.resistance(point).is_err());
        }
        assert!(field.rise(edge).is_nan() && field.restrict(&larger).is_err());
        assert!(field.reveal(&[], &[Interval { edge, from: 0.1, to: 0.2 }]).is_err());
    }
}
