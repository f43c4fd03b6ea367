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

#[test]
fn the_extreme_durations_explore_and_refine() {
    let graph = Graph::named("box:5x5").unwrap();
    for (beta, seed) in [1e-12, 1e-6, 1e6, 1e12].into_iter().flat_map(|beta| (0..20).map(move |seed| (beta, seed))) {
        let (field, scale) = (Villain::new(&graph, beta).unwrap().sample(seed).unwrap(), beta.sqrt().recip().min(1.0));
        let sets = [field.two_valued_set(-scale, scale), field.first_passage_set(-scale / 2.0), field.cluster(12)]
            .map(Result::unwrap);
        assert!(sets.iter().all(|set| set.length() > 0.0 && set.length() <= 40.0));
        assert!(field.refine(0.25).unwrap().points().all(|point| point.2.abs() <= std::f64::consts::PI));
    }
}
