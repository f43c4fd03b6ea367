//! The chains of integer heights against sums over all configurations, and the observables of heights.

use crate::{assert_agree, assert_near, assert_passed, observing};
use cablefield::statistics::{THRESHOLD, z_test};
use cablefield::validate::{Enumeration, duality, irregular_graph};
use cablefield::*;
use std::f64::consts::TAU;

fn path(lengths: &[f64], boundary: &[(usize, f64)]) -> Graph {
    let edges = lengths.iter().enumerate().map(|(k, &length)| (k, k + 1, length));
    Graph::from_edges(edges).unwrap().with_boundary(boundary.iter().copied()).unwrap()
}

fn lattice(name: &str, faces: &[(&str, f64)]) -> Graph {
    let hold = |graph: Graph, &(face, value): &(&str, f64)| {
        graph.with_boundary(graph.select(face).unwrap().into_iter().map(|vertex| (vertex, value))).unwrap()
    };
    faces.iter().fold(Graph::named(name).unwrap(), hold)
}

fn variance_at(x: impl Into<Point>, sweeps: u64) -> RunOptions {
    RunOptions { at: Some(x.into()), ..observing("variance", sweeps) }
}

/// The variance of one edge's step on a tree, where the steps are independent.
fn variance_of_step(t: f64) -> f64 {
    if t > 4.0 {
        return t;
    }
    let moment = |power| (-20..=20).map(f64::from).map(|n| n.powi(power) * (-n * n / (2.0 * t)).exp()).sum::<f64>();
    moment(2) / moment(0)
}

#[test]
fn every_update_gives_the_enumerated_law() {
    let level = irregular_graph().unwrap();
    let graphs = [
        level.with_boundary([(0, 0.4), (4, 0.4)]).unwrap(),
        level.with_boundary([(0, -1.0), (4, 2.3)]).unwrap(),
        Graph::torus(&[2, 2]).unwrap(),
        Graph::from_edges([(0, 1, 0.5), (1, 1, 1.0), (2, 3, 1.5), (3, 4, 0.7), (4, 2, 1.0)]).unwrap(),
    ];
    for graph in graphs {
        let model = IntegerGff::new(&graph, 1.3).unwrap();
        let law = Enumeration::new(&model, -6..=6).unwrap();
        let numbers = |h: &[f64]| vec![h[1], f64::from(h[3] == 0.0), h[1] * h[3], (h[2] - h[3]).powi(2)];
        let own = CustomArray::new("own", &[4], move |field| Ok(numbers(field.vertex_values())));
        for update in [Update::Auto, Update::Clusters, Update::Wolff, Update::Tempering] {
            let options = RunOptions { update, custom_arrays: vec![own.clone()], ..observing("none", 10_000) };
            let run = model.run(&options).unwrap();
            for k in 0..4 {
                assert_near(run[format!("own[{k}]").as_str()], law.mean(|heights| numbers(heights)[k]));
            }
        }
    }
}

#[test]
fn the_steps_of_a_path_are_independent_at_any_lengths() {
    let nested = [1e-6, 1.0, 1e-6, 1e3, 1e-6, 1.0, 1e-6, 1e6].repeat(3);
    for (lengths, beta) in [(nested, 1.0), (vec![1.0; 40], 1e-12), (vec![1.0; 40], 8.0), (vec![1.0], 1e-8)] {
        let model = IntegerGff::new(&path(&lengths, &[]), beta).unwrap();
        let exact = |edges: &[f64]| edges.iter().map(|length| variance_of_step(length / beta)).sum();
        assert_near(model.run(&variance_at(lengths.len(), 8000)).unwrap()["variance"], exact(&lengths));
        let middle = lengths.len() / 3 + 1;
        let across = RunOptions { from: vec![(middle - 1).into()], ..variance_at(middle + 1, 8000) };
        if middle < lengths.len() {
            assert_near(model.run(&across).unwrap()["variance"], exact(&lengths[middle - 1..=middle]));
        }
    }
}

#[test]
fn hot_heights_are_a_free_field_on_any_slope() {
    for (beta, low, high) in [(1e-12, 0.0, 0.0), (0.02, 1e12, 1e12), (0.02, -3e5, 7e5)] {
        let graph = lattice("grid:9x7", &[("left", low), ("right", high)]);
        let x = graph.point(20, 0.3).unwrap();
        let run = IntegerGff::new(&graph, beta).unwrap().run(&variance_at(x, 8000)).unwrap();
        assert_near(run["variance"], graph.green(x, x).unwrap() / beta);
    }
}

#[test]
fn cold_heights_choose_between_two_levels_and_place_their_steps() {
    // All nine go up together, which changes each of the twelve edges to the boundary by β(1 − 2b)/2.
    let beta = 1e4;
    let between = IntegerGff::new(&lattice("box:5x5", &[("all", 0.5 - 1e-5)]), beta).unwrap();
    let upper = 1.0 / (1.0 + (12.0 * beta * 1e-5).exp());
    assert_near(between.run(&variance_at(12, 10_000)).unwrap()["variance"], upper * (1.0 - upper));

    // Three steps take any three of twelve edges, so the height in the middle is hypergeometric.
    let stairs = IntegerGff::new(&path(&[1.0; 12], &[(0, 0.0), (12, 3.0)]), 1e6).unwrap();
    assert_near(stairs.run(&variance_at(6, 10_000)).unwrap()["variance"], 3.0 * 0.25 * 9.0 / 11.0);
}

#[test]
fn a_frozen_step_is_refused_and_tempering_moves_it() {
    let model = IntegerGff::new(&lattice("grid:6x4", &[("left", 0.0), ("right", 1.0)]), 60.0).unwrap();
    assert!(model.sample(1).unwrap_err().to_string().contains("try --update tempering"));
    let tempered = RunOptions { update: Update::Tempering, ..variance_at(2 * 4, 10_000) };
    assert_near(model.run(&tempered).unwrap()["variance"], 0.4 * 0.6);
}

/// The pinned vertex steps as seldom as any other, and takes all the rest with it.
#[test]
fn errors_allow_for_a_step_of_the_pinned_vertex() {
    let beta = 5.5;
    let model = IntegerGff::new(&Graph::torus(&[32, 32]).unwrap(), beta).unwrap();
    let chance = 2.0 * (-2.0 * beta).exp();
    let run = model.run(&RunOptions { around: Some(16.0), ..observing("variance susceptibility", 1500) }).unwrap();
    assert_near(run["variance"], 2.0 * chance);
    assert_near(run["susceptibility"], 1024.0 * chance);
    // A step of all the rest downwards takes nearly all the 2048 edges from this set.
    let lengths = model.run(&RunOptions { level: Some(-0.5), ..observing("first_passage_length", 1500) }).unwrap();
    assert!(lengths["first_passage_length"].error.unwrap() > 2048.0 * chance);
}

#[test]
fn heights_and_charges_add_up_to_the_free_field() {
    let dual = Graph::boxed(&[8, 11]).unwrap();
    let faces = ["1,2", "4,6"].map(|label| dual.vertex(label).unwrap());
    assert_passed(&[0.3, 0.6, 0.8].map(|beta| duality([7, 10], beta, faces, 15_000, 1).unwrap()));
}

/// Villain's Z at β is β^(−E/2) times that of the heights at 1/β, and a constant. E is the number of edges.
#[test]
fn the_energies_of_dual_models_are_tied() {
    let beta = 0.7515;
    let grid = Graph::grid(&[40, 30]).unwrap();
    let dual = Graph::boxed(&[41, 31]).unwrap();
    let total = |model: &dyn Model, factor: f64| {
        let own = model.run(&observing("energy", 3000)).unwrap()["energy"];
        let factor = factor * model.graph().vertex_count() as f64;
        Estimate { mean: factor * own.mean, error: own.error.map(|error| factor * error), ..own }
    };
    let angles = total(&Villain::new(&grid, beta).unwrap(), beta);
    let heights = total(&IntegerGff::new(&dual, 1.0 / beta).unwrap(), 1.0 / beta);
    assert_agree(heights, Estimate { mean: grid.edge_count() as f64 / 2.0 - angles.mean, ..angles });
}

#[test]
fn the_variance_of_the_free_field_is_its_green_function() {
    let beta = 0.7;
    let graph = irregular_graph().unwrap().with_boundary([(4, 1e9)]).unwrap();
    let model = Gff::new(&graph, beta).unwrap();
    let green = |x: Point, y: Point| graph.green(x, y).unwrap() / beta;
    let x = graph.point(3, 0.8).unwrap();
    let y = graph.point(3, 1.9).unwrap();
    assert_near(model.run(&variance_at(x, 5000)).unwrap()["variance"], green(x, x));
    let run = model.run(&RunOptions { from: vec![y], map: true, ..variance_at(x, 5000) }).unwrap();
    let between = |x: Point| green(x, x) + green(y, y) - 2.0 * green(x, y);
    assert_near(run["variance"], between(x));
    let map = &run.maps["variance"];
    for (vertex, (mean, error)) in map.mean.iter().zip(map.error.as_ref().unwrap()).enumerate() {
        assert!(z_test((mean - between(vertex.into())) / error) > THRESHOLD, "at vertex {vertex}");
    }
    let everywhere = model.run(&RunOptions { around: Some(100.0), ..variance_at(1, 5000) }).unwrap();
    assert_near(everywhere["variance"], (0..6).map(|x| green(x.into(), x.into())).sum::<f64>() / 6.0);
    assert_eq!(model.run(&variance_at(4, 100)).unwrap()["variance"].error, Some(0.0));
}

#[test]
fn the_free_field_on_a_torus_has_its_exact_width_roughness_and_profile() {
    let beta = 0.7;
    let sides = [6, 1, 40];
    let torus = Graph::torus(&sides).unwrap();
    let options = RunOptions {
        profile: true,
        radius: vec![1.0, 3.0],
        estimator: Estimators::Auto,
        from: vec![7.into()],
        ..observing("squared_width roughness variance", 4000)
    };
    let run = Gff::new(&torus, beta).unwrap().run(&options).unwrap();
    let eigenvalue = |k: usize, side: usize| 2.0 - 2.0 * (TAU * k as f64 / side as f64).cos();
    let modes = (1..240).map(|k| 1.0 / (eigenvalue(k / 40, 6) + eigenvalue(k % 40, 40)));
    assert_near(run["squared_width"], modes.sum::<f64>() / (240.0 * beta));
    assert_near(run["roughness"], 1.0 / beta);
    let neighbours = [1, 40].map(|x| torus.resistance(0, x).unwrap());
    assert_near(run["variance(1)"], (neighbours[0] + neighbours[1]) / (2.0 * beta));
}

#[test]
fn translations_are_used_only_where_they_keep_the_law() {
    let torus = Graph::torus(&[5, 5]).unwrap();
    let models: [Box<dyn Model>; 3] = [
        Box::new(IntegerGff::new(&torus, 1.5).unwrap()),
        Box::new(IntegerGff::new(&torus.with_boundary([(0, 0.5)]).unwrap(), 1.5).unwrap()),
        Box::new(Gff::massive(&torus, 1.0, 0.5).unwrap()),
    ];
    for model in models {
        for from in [vec![], vec![0.into()]] {
            let plain = RunOptions { from, at: Some(1.into()), ..observing("variance", 10_000) };
            let auto = RunOptions { estimator: Estimators::Auto, seed: Some(2), ..plain.clone() };
            let [plain, auto] = [plain, auto].map(|options| model.run(&options).unwrap()["variance"]);
            assert_agree(plain, auto);
        }
    }
}

#[test]
fn what_has_no_meaning_for_heights_is_refused() {
    let tilted = IntegerGff::new(&lattice("grid:4x4", &[("left", 0.0), ("right", 1.5)]), 1.0).unwrap();
    let field = tilted.sample(1).unwrap();
    let mut halves = field.vertex_values().to_vec();
    assert!(tilted.extend(halves.clone(), 1).is_ok());
    halves[5] = 0.5;
    let villain = Villain::new(tilted.graph(), 1.0).unwrap();
    let errors = [
        (tilted.extend(halves, 1).map(drop), "'1,1' must be a whole number"),
        (field.conditional_mean(&field.cluster(5).unwrap()).map(drop), "only the free field"),
        (field.reflect(&field.cluster_above(5, -0.5).unwrap()).map(drop), "only a cluster by sign"),
        (tilted.run(&RunOptions { map: true, ..variance_at(5, 10) }).map(drop), "ask for one point"),
        (tilted.run(&observing("roughness", 10)).map(drop), "needs a torus"),
        (villain.run(&observing("variance", 10)).map(drop), "gff and integer-gff"),
    ];
    for (result, cause) in errors {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
