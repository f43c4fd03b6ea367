//! The observables of the clusters' shapes, against exact laws. Python's tests compare each shape with NetworkX.

use crate::{assert_agree, assert_near, named, observing};
use cablefield::*;
use std::f64::consts::PI;

/// The chance that a Brownian loop of this duration on the circle stays in one of two half circles.
fn wrapping_chance(duration: f64) -> f64 {
    let s: f64 = (1..100).map(|k| (-f64::from(k * k) * duration / 2.0).exp()).sum();
    2.0 * s / (1.0 + 2.0 * s)
}

#[test]
fn a_villain_cycle_wraps_with_its_exact_chance() {
    let uneven = Graph::from_edges([(0, 1, 0.2), (2, 1, 1.5), (2, 0, 0.01)]).unwrap();
    for (graph, beta) in [(named("cycle:1"), 0.5), (named("cycle:2"), 8.0), (named("cycle:9"), 2.0), (uneven, 1.0)] {
        let run = Villain::new(&graph, beta).unwrap().run(&observing("wrapping", 5000)).unwrap();
        assert_near(run["wrapping"], wrapping_chance(graph.lengths().total / beta));
    }
}

/// With one vertex across, the other axis has only self-loops or no edge, and the first is a cycle.
#[test]
fn wrapping_is_round_the_first_axis() {
    for name in ["torus:5x1", "grid:5px1"] {
        let run = Villain::new(&named(name), 2.0).unwrap().run(&observing("wrapping", 5000)).unwrap();
        assert_near(run["wrapping"], wrapping_chance(2.5));
    }
    for name in ["box:5x5", "grid:5x5p"] {
        let refusal = Villain::new(&named(name), 1.0).unwrap().run(&observing("wrapping", 10)).unwrap_err();
        assert!(refusal.to_string().contains("not periodic"), "{refusal}");
    }
}

#[test]
fn the_capacity_has_its_exact_tail() {
    let tangle = Graph::from_edges([(0, 1, 0.8), (1, 0, 2.0), (1, 2, 0.5), (2, 2, 1.4), (2, 3, 0.2), (3, 0, 3.0)]);
    let tangle = tangle.unwrap().with_boundary([(0, 0.0)]).unwrap();
    for (graph, x) in [(named("box:5x5x5"), Point::Vertex(62)), (tangle.clone(), tangle.point(2, 0.1).unwrap())] {
        let green = graph.green(x, x).unwrap();
        let threshold = [0.5, 1.2, 3.0, 30.0].map(|factor| factor / green).to_vec();
        let options = RunOptions { at: Some(x), threshold, ..observing("capacity", 1500) };
        let run = Gff::new(&graph, 2.0).unwrap().run(&options).unwrap();
        for (threshold, estimate) in run.array("capacity").unwrap() {
            assert_near(estimate, 1.0 - 2.0 / PI * (green * threshold - 1.0).max(0.0).sqrt().atan());
        }
    }
}

/// On a path that is held at one end, K_x has its neighbour by Lupu's arcsine law.
#[test]
fn volumes_follow_the_arcsine_law() {
    let path = named("path:3").with_boundary([(0, 0.0)]).unwrap();
    let options = RunOptions { threshold: vec![1.0, 2.0], ..observing("cluster_volume largest_cluster", 5000) };
    let run = Gff::new(&path, 1.0).unwrap().run(&options).unwrap();
    let joined = 2.0 / PI * 0.5f64.sqrt().asin();
    assert_near(run["cluster_volume(1)"], 1.0);
    assert_near(run["cluster_volume(2)"], joined);
    assert_near(run["largest_cluster"], 1.0 + joined);
}

#[test]
fn many_origins_of_a_torus_give_the_means_of_one() {
    let model = Villain::new(&named("torus:8x8"), 0.7).unwrap();
    let options = RunOptions {
        threshold: vec![3.0, 20.0],
        radius: vec![2.0, 3.5],
        ..observing("cluster_volume chemical_distance", 4000)
    };
    let one = model.run(&options).unwrap();
    let many = model.run(&RunOptions { around: Some(1.0), seed: Some(2), sweeps: Some(1500), ..options }).unwrap();
    for (key, &estimate) in &one.observables {
        assert_agree(estimate, many[key.as_str()]);
    }
}

/// A ruler gives the farthest point from one place exactly, and that changes no faster than the place moves.
#[test]
fn diameters_on_a_network_are_the_greatest_radii() -> Result<()> {
    const STEPS: u32 = 8;
    let mut rng = Key::new(1).stream();
    let even = named("honeycomb:16x14");
    let lengths = Vec::from_iter((0..even.edge_count()).map(|_| rng.normal().exp()));
    let tangle = (1..300).map(|k| (k / 2, rng.below(k / 2 + 1), (2.0 * rng.normal()).exp()));
    for graph in [even.with_lengths(&lengths)?, even, Graph::from_edges(tangle)?, named("tree:2x6")] {
        let field = Gff::new(&graph, 1.0)?.sample(1)?;
        for clusters in [field.clusters()?, field.clusters_above(-1.0)?] {
            for (number, diameter) in clusters.diameters().into_iter().enumerate() {
                let cluster = clusters.get(number)?;
                let [mut least, mut most] = [0.0f64; 2];
                for Interval { edge, from, to } in cluster.intervals() {
                    let step = (to - from) / f64::from(STEPS);
                    for offset in (0..=STEPS).map(|k| to.min(from + step * f64::from(k))) {
                        let radius = cluster.radius(&Ruler::new(&graph, Point::Inside { edge, offset })?);
                        least = least.max(radius);
                        most = most.max(radius + step / 2.0);
                    }
                }
                assert!((least - 1e-9..most + 1e-9).contains(&diameter), "{diameter} is not in {least}..{most}");
            }
        }
    }
    Ok(())
}

#[test]
fn what_has_no_meaning_is_refused() {
    let refusal = |graph: &str, name: &str, threshold: &[f64]| {
        let options = RunOptions { threshold: threshold.to_vec(), ..observing(name, 10) };
        Villain::new(&named(graph), 1.0).unwrap().run(&options).unwrap_err().to_string()
    };
    assert!(refusal("box:5x5", "capacity", &[]).contains("needs --threshold"));
    assert!(refusal("box:5x5", "capacity", &[0.0]).contains("above 0"));
    assert!(refusal("torus:4x4", "capacity", &[1.0]).contains("no boundary"));
    assert!(refusal("box:5x5", "cluster_volume", &[26.0]).contains("25 vertices"));
    assert!(refusal("box:5x5", "chemical_distance", &[]).contains("needs --radius"));
}
