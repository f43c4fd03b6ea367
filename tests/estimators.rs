//! The estimators that use the whole field, against the plain ones and against exact values.

use crate::{assert_agree, assert_near, observing};
use crate::{model, named, unseen::count_right};
use cablefield::validate::cycle_moment;
use cablefield::*;
use std::f64::consts::PI;

fn auto(options: &RunOptions) -> RunOptions {
    RunOptions { estimator: Estimators::Auto, seed: Some(2), ..options.clone() }
}

fn between(from: Vertex, at: Vertex, options: RunOptions) -> RunOptions {
    RunOptions { from: vec![from.into()], at: Some(at.into()), ..options }
}

/// Both estimators agree in every number and map, and the first number's variance is `gain` times less.
#[track_caller]
fn compare(model: &dyn Model, options: &RunOptions, gain: f64) {
    let plain = model.run(options).unwrap();
    let better = model.run(&auto(options)).unwrap();
    for (key, &estimate) in &plain.observables {
        assert_agree(estimate, better[key]);
    }
    assert!(gain * better.observables[0].variance <= plain.observables[0].variance, "{plain}\n{better}");
    for (ours, theirs) in better.maps.values().zip(plain.maps.values()) {
        let errors = ours.error.iter().flatten().zip(theirs.error.iter().flatten()).map(|(a, b)| a.hypot(*b));
        let are_close =
            errors.enumerate().map(|(x, error)| (ours.mean[x] - theirs.mean[x]).abs() <= 5.0 * error + 1e-6);
        assert_eq!(are_close.filter(|&is_close| is_close).count(), ours.mean.len(), "{ours:?}\n{theirs:?}");
    }
}

#[test]
fn translations_keep_the_means_of_every_kind_of_spin() {
    let torus = named("torus:5x4");
    let cases: [(Box<dyn Model>, &str); 8] = [
        (model("xy", &torus, 1.0), "cos cos2 connected"),
        (model("gff", &torus, 1.0), "cos cos2"),
        (Box::new(Gff::massive(&torus, 1.0, 0.5).unwrap()), "connected cos"),
        (Box::new(Vectors::on(&torus, 0.35, 1).unwrap()), "connected cos cos_connected"),
        (Box::new(Vectors::on(&torus, 1.0, 2).unwrap()), "cos2 cos"),
        (Box::new(Vectors::on(&torus, 1.2, 3).unwrap()), "cos connected"),
        (model("dilute-ising", &torus, 1.0), "magnetisation connected"),
        (model("villain", &torus, 0.5), "two_valued"),
    ];
    for (model, names) in &cases {
        let options = between(7, 13, observing(names, 4000));
        compare(model.as_ref(), &options, 1.5);
        compare(model.as_ref(), &RunOptions { profile: true, map: true, ..options }, 1.5);
    }
    let arms = |names| RunOptions { radius: vec![1.0, 2.0], ..observing(names, 4000) };
    compare(cases[0].0.as_ref(), &arms("one_arm cluster_size"), 1.5);
    compare(cases[2].0.as_ref(), &RunOptions { level: Some(0.0), ..arms("one_arm cluster_size") }, 1.5);
    compare(cases[6].0.as_ref(), &arms("occupation one_arm"), 1.5);
}

#[test]
fn the_structure_factor_is_that_of_the_free_field_and_begins_with_the_susceptibility() {
    let torus = named("torus:6x6");
    let run = model("gff", &torus, 2.0).run(&observing("structure_factor", 4000)).unwrap();
    for n in 1..=3 {
        assert_near(run[&format!("structure_factor({n})")], 0.5 / (2.0 * (PI * f64::from(n) / 6.0).sin()).powi(2));
    }
    for name in ["villain", "dilute-ising"] {
        let run = model(name, &torus, 0.8).run(&auto(&observing("structure_factor susceptibility", 4000))).unwrap();
        assert_agree(run["structure_factor(0)"], run["susceptibility"]);
    }
}

#[test]
fn the_mean_around_x_is_that_of_its_vertices() {
    let square = named("box:11x9");
    let network = Graph::from_edges([(0, 1, 0.7), (1, 2, 0.6), (2, 3, 1.1), (3, 1, 0.4), (3, 4, 0.9)]).unwrap();
    let cases = [
        (model("gff", &square, 1.0), 30, "one_arm cluster_size cos two_valued", vec![1.0, 2.0], None),
        (model("gff", &square, 1.0), 19, "one_arm connected", vec![0.0, 3.0], Some(-0.1)),
        (model("villain", &square, 0.7), 30, "one_arm cos connected", vec![0.5, 2.5], None),
        (model("gff", &network, 1.0), 2, "one_arm cluster_size", vec![0.5, 1.0], None),
    ];
    for (model, x, names, radius, level) in cases {
        let options = RunOptions { radius, level, ..observing(names, 1000) };
        let around = RunOptions { at: Some(x.into()), around: Some(1.0), ..auto(&options) };
        let mean = model.run(&around).unwrap();
        let ruler = Ruler::new(model.graph(), x).unwrap();
        let near = (0..model.graph().vertex_count()).filter(|&vertex| ruler.to(vertex) <= 1.0);
        let at = |vertex: Vertex| RunOptions { at: Some(vertex.into()), seed: Some(vertex as u64), ..options.clone() };
        let singles: Vec<Run> = near.map(|vertex| model.run(&at(vertex)).unwrap()).collect();
        for (key, &estimate) in &mean.observables {
            let count = singles.len() as f64;
            let mean = singles.iter().map(|run| run[key].mean).sum::<f64>() / count;
            let squares: f64 = singles.iter().map(|run| run[key].error.unwrap_or(0.0).powi(2)).sum();
            assert_agree(estimate, Estimate { mean, error: Some(squares.sqrt() / count), ..estimate });
        }
    }
    let joined = RunOptions { around: Some(1.0), ..observing("connected", 1000) };
    let gff = model("gff", &square, 1.0);
    let at_two_levels = gff.run(&RunOptions { levels: vec![-0.1, -0.5], ..joined.clone() }).unwrap();
    let at_one = gff.run(&RunOptions { level: Some(-0.5), seed: Some(2), ..joined }).unwrap();
    assert_agree(at_two_levels["connected(-0.5)"], at_one["connected"]);
    let unused = RunOptions { around: Some(1.0), ..observing("binder", 10) };
    assert!(model("xy", &square, 1.0).run(&unused).unwrap_err().to_string().contains("--around needs"));
}

#[test]
fn villain_keeps_its_means_with_no_spin_wave() {
    let sums = observing("susceptibility correlation_length structure_factor", 6000);
    for (name, beta) in [("torus:6x6", 0.75), ("torus:7x4", 1.1), ("torus:4x3x4", 0.5)] {
        let villain = model("villain", &named(name), beta);
        compare(villain.as_ref(), &sums, 1.5);
        let pair = between(3, 13, observing("cos cos2", 4000));
        compare(villain.as_ref(), &pair, 20.0);
        compare(villain.as_ref(), &RunOptions { profile: true, map: true, ..pair }, 10.0);
    }
    let villain = model("villain", &named("box:7x6"), 0.7);
    let point = observing("cos cos2", 6000);
    compare(villain.as_ref(), &point, 5.0);
    compare(villain.as_ref(), &RunOptions { profile: true, map: true, ..point.clone() }, 3.0);
    compare(villain.as_ref(), &RunOptions { map: true, ..between(14, 21, point.clone()) }, 3.0);
    let twisted = named("grid:4x4").with_boundary([(0, 1.0), (15, -1.0)]).unwrap();
    compare(model("villain", &twisted, 0.9).as_ref(), &point, 1.5);

    let cycle = Graph::from_edges([(0, 1, 0.7), (1, 2, 2.6), (2, 0, 1.1)]).unwrap();
    let ends = RunOptions { at: Some(cycle.point(1, 0.9).unwrap()), from: vec![cycle.point(0, 0.5).unwrap()], ..point };
    let run = model("villain", &cycle, 1.0).run(&auto(&ends)).unwrap();
    assert_near(run["cos"], cycle_moment(1.0, 1.1, 4.4));
    assert_near(run["cos2"], cycle_moment(2.0, 1.1, 4.4));
}

/// ⟨cos θ⟩ at the one free vertex of a box of side 3, by quadrature.
fn cos_in_least_box(beta: f64) -> f64 {
    let angles = || (0..512).map(|step| 2.0 * PI * f64::from(step) / 512.0);
    let weight = |angle: f64| (4.0 * log_circle_kernel(1.0 / beta, angle)).exp();
    angles().map(|angle| angle.cos() * weight(angle)).sum::<f64>() / angles().map(weight).sum::<f64>()
}

#[test]
fn errors_with_no_spin_wave_cover_from_the_transition_to_the_cold() {
    for beta in [0.5, 0.75, 1.0, 1.3, 2.0, 3.0] {
        let point = auto(&observing("cos", 500));
        let villain = model("villain", &named("box:3x3"), beta);
        assert!(count_right(villain.as_ref(), &point, "cos", cos_in_least_box(beta), 40) >= 38);

        let ring = model("villain", &named("cycle:6"), beta);
        let exact = |steps: usize| cycle_moment(1.0, steps as f64 / beta, 6.0 / beta);
        assert!(count_right(ring.as_ref(), &between(0, 2, point), "cos", exact(2), 40) >= 36);

        // A long run stands for the exact values.
        let torus = model("villain", &named("torus:4x4"), beta.max(0.75));
        let names = "susceptibility correlation_length";
        let long = torus.run(&RunOptions { seed: Some(1000), ..auto(&observing(names, 50_000)) }).unwrap();
        for (key, estimate) in &long.observables {
            assert!(count_right(torus.as_ref(), &auto(&observing(key, 500)), key, estimate.mean, 20) >= 18);
        }
    }
    let cold = model("villain", &named("box:9x9"), 3.0).run(&auto(&observing("cos", 200))).unwrap();
    assert!(cold["cos"].error.unwrap() < 1e-8, "{cold}");
}
