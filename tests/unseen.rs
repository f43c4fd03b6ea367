//! Error bars that would rest on what was never seen: each is right, or is not given.

use crate::{assert_near, named, observing};
use cablefield::statistics::{THRESHOLD, binomial_test, normal_cdf};
use cablefield::*;
use std::f64::consts::TAU;

/// Runs many seeds. No error that is given may be five off, nor too many two off. It returns how many were given.
#[track_caller]
pub(crate) fn count_right(model: &dyn Model, options: &RunOptions, key: &str, exact: f64, seeds: u64) -> usize {
    let estimates = (0..seeds).map(|seed| model.run(&RunOptions { seed: Some(seed), ..options.clone() }).unwrap()[key]);
    let scores: Vec<f64> = estimates.filter(|found| found.error.is_some()).map(|found| found.z_score(exact)).collect();
    let misses = scores.iter().filter(|z| z.abs() > 2.0).count();
    let is_calibrated = 20 * misses <= scores.len() || binomial_test(misses, scores.len(), 0.0455) > THRESHOLD;
    assert!(is_calibrated && scores.iter().all(|z| z.abs() < 5.0), "{key} at {}: {scores:?}", model.beta());
    scores.len()
}

#[test]
fn what_has_not_varied_does_not_meet_a_relative_error() {
    for (name, beta, observable) in [("box:33x33", 0.4, "cos_connected"), ("torus:4x4", 1.3, "vortex_density")] {
        let options = RunOptions { rel_error: Some(0.01), ..observing(observable, 1000) };
        let run = Villain::new(&named(name), beta).unwrap().run(&options).unwrap();
        assert!(run[observable].error.is_none() && run.sweeps == 1000, "{run}");
    }
    let options = RunOptions { rel_error: Some(0.3), sweeps: None, ..observing("vortex_density", 1) };
    assert_near(Villain::new(&named("torus:4x4"), 1.3).unwrap().run(&options).unwrap()["vortex_density"], 9.7e-6);
}

#[test]
fn a_rare_flip_is_waited_for() {
    let path = named("path:10").with_boundary([(0, Held::Default)]).unwrap();
    let options = RunOptions { at: Some(9.into()), rel_error: Some(0.01), sweeps: None, ..observing("cos", 1) };
    assert_eq!(count_right(&Vectors::on(&path, 3.0, 1).unwrap(), &options, "cos", 3f64.tanh().powi(9), 60), 60);
}

/// L⟨m²⟩ for the weights I_m(β)^L.
fn helicity_of_xy_cycle(length: i32, beta: f64) -> f64 {
    let angles = || (0..4096).map(|step| TAU * f64::from(step) / 4096.0);
    let bessel = |m: f64| angles().map(|angle| (beta * (angle.cos() - 1.0)).exp() * (m * angle).cos()).sum::<f64>();
    let weights: Vec<(f64, f64)> =
        (-40..=40).map(f64::from).map(|m| (m, (bessel(m) / bessel(0.0)).powi(length))).collect();
    let moment = |power: i32| weights.iter().map(|(m, weight)| m.powi(power) * weight).sum::<f64>();
    f64::from(length) * moment(2) / moment(0)
}

#[test]
fn the_helicity_allows_for_a_winding_and_stays_precise_in_the_cold() {
    assert!((helicity_of_xy_cycle(200, 100.0) - 99.2871).abs() < 1e-4);
    let options = observing("helicity_modulus", 1000);
    for (length, beta, seeds) in [(200, 100.0, 4), (20, 10.0, 20), (20, 12.0, 20), (7, 5.0, 20)] {
        let model = Rotors::xy(&Graph::torus(&[length as usize]).unwrap(), beta).unwrap();
        assert!(count_right(&model, &options, "helicity_modulus", helicity_of_xy_cycle(length, beta), seeds) > 0);
    }
    let cold = Rotors::xy(&named("cycle:20"), 40.0).unwrap().run(&options).unwrap()["helicity_modulus"];
    assert_near(cold, helicity_of_xy_cycle(20, 40.0));
    assert!(cold.error < Some(0.02));

    for beta in [3.0, 5.0, 6.0, 8.0, 100.0] {
        let weights = || (-100..=100).map(f64::from).map(|m| (m, (-5.0 * m * m / beta).exp()));
        let exact =
            10.0 * weights().map(|(m, weight)| m * m * weight).sum::<f64>() / weights().map(|pair| pair.1).sum::<f64>();
        let given =
            count_right(&Villain::new(&named("cycle:10"), beta).unwrap(), &options, "helicity_modulus", exact, 10);
        assert!(beta < 8.0 || given == 10);
    }
}

#[test]
fn angles_allow_for_another_sector_and_stay_precise_where_there_is_none() {
    let path = named("path:5").with_boundary([(0, 0.0), (4, 3.1)]).unwrap();
    let exact = |beta: f64| {
        let odds = (-beta * ((TAU - 3.1).powi(2) - 3.1 * 3.1) / 8.0).exp();
        1.55f64.sin() * (1.0 - odds) / (1.0 + odds) * (-0.5 / beta).exp()
    };
    let options = observing("sin", 1000);
    for beta in [110.0, 130.0] {
        assert!(count_right(&Villain::new(&path, beta).unwrap(), &options, "sin", exact(beta), 30) > 0);
    }
    let cold = Villain::new(&path, 1e4).unwrap().run(&options).unwrap()["sin"];
    assert_near(cold, exact(1e4));
    assert!(cold.error < Some(1e-5));
}

/// Sixty leaves on a hub, which hangs from the boundary by one edge. Leaves flip often, and the hub seldom.
#[test]
fn a_mean_over_many_spins_allows_for_their_flipping_together() {
    let star = Graph::from_edges((1..62).map(|leaf| if leaf == 1 { (0, 1, 1.0) } else { (1, leaf, 1.0) })).unwrap();
    let star = star.with_boundary([(0, Held::Default)]).unwrap();
    let options = RunOptions { profile: true, ..observing("cos", 1000) };
    for beta in [3.2, 3.5] {
        let model = Vectors::on(&star, beta, 1).unwrap();
        assert!(count_right(&model, &options, "cos(2)", f64::tanh(beta).powi(2), 40) > 0);
    }
}

#[test]
fn what_is_constant_by_construction_has_no_error_to_withhold() {
    let square = named("box:5x5").with_boundary([(2, 0.5)]).unwrap();
    let apart = Graph::from_edges([(0, 1, 1.0), (2, 3, 1.0)]).unwrap().with_boundary([(0, 0.0)]).unwrap();
    let at = |x: usize, names| RunOptions { at: Some(x.into()), rel_error: Some(0.01), ..observing(names, 1000) };
    let cases: [(Box<dyn Model>, RunOptions); 6] = [
        (Box::new(Villain::new(&square, 1.0).unwrap()), at(2, "cos sin cos2 connected cos_ratio two_valued")),
        (Box::new(Villain::new(&apart, 1.0).unwrap()), at(3, "connected cos_connected")),
        (Box::new(Gff::new(&square, 1.0).unwrap()), RunOptions { radius: vec![0.0], ..at(12, "one_arm") }),
        (Box::new(Vectors::on(&named("box:5x5"), 0.5, 1).unwrap()), at(12, "cos_ratio")),
        (Box::new(Jumps::dilute_ising(&named("box:5x5"), 1.0, 1.0, 1.0).unwrap()), at(1, "occupation magnetisation")),
        (
            Box::new(Vectors::on(&named("torus:4x4"), 1.0, 3).unwrap()),
            RunOptions { from: vec![5.into()], ..at(5, "cos connected") },
        ),
    ];
    for (model, options) in cases {
        let run = model.run(&options).unwrap();
        assert!(run.observables.values().all(|estimate| estimate.error == Some(0.0)), "{run}");
        assert!(run.sweeps == 200 && run.warnings.is_empty(), "{run}");
    }
}

#[test]
fn each_vertex_of_a_map_has_a_right_error_or_none() {
    let square = named("box:9x9");
    let model = Gff::new(&square, 1.0).unwrap();
    let mut counts = [0; 2];
    for seed in 0..10 {
        let options = RunOptions { seed: Some(seed), level: Some(-1.8), map: true, ..observing("connected", 1000) };
        let run = model.run(&options).unwrap();
        let Map { mean, error: Some(error) } = &run.maps["connected"] else { panic!("{run}") };
        for vertex in 0..81 {
            let green = square.green(vertex, vertex).unwrap();
            let misses = ((1.0 - mean[vertex]) * 2000.0).round();
            if green == 0.0 {
                assert_eq!(error[vertex], 0.0);
            } else if misses < 10.0 {
                assert!(error[vertex].is_nan());
                counts[0] += 1;
            } else {
                assert!((mean[vertex] - (1.0 - 2.0 * normal_cdf(-1.8 / green.sqrt()))).abs() < 4.0 * error[vertex]);
                counts[1] += 1;
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");

    let cold = Villain::new(&square, 1e4).unwrap().run(&RunOptions { map: true, ..observing("cos", 2000) }).unwrap();
    assert!(cold.maps["cos"].error.as_ref().unwrap().iter().all(|&error| error < 3e-6), "{cold}");
}
