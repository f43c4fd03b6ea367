//! `energy` and `specific_heat`, against the derivatives of partition functions that are known exactly.

use crate::{assert_near, observing};
use cablefield::*;
use std::f64::consts::{PI, TAU};

/// Compares a run with the differences of ln Z, which may leave out a constant.
#[track_caller]
fn assert_derivatives(model: &dyn Model, sweeps: u64, log_z: impl Fn(f64) -> f64) {
    let run = model.run(&observing("energy specific_heat", sweeps)).unwrap();
    let beta = model.beta();
    let step = 1e-3;
    let vertices = model.graph().vertex_count() as f64;
    let [below, here, above] = [1.0 - step, 1.0, 1.0 + step].map(|factor| log_z(factor * beta) / vertices);
    println!("{run}");
    assert_near(run["energy"], (below - above) / (2.0 * step * beta));
    assert_near(run["specific_heat"], (below - 2.0 * here + above) / (step * step));
    assert!(run["specific_heat"].error.unwrap() < 0.06);
}

fn cycle(lengths: &[f64]) -> Graph {
    Graph::from_edges(lengths.iter().enumerate().map(|(k, &length)| (k, (k + 1) % lengths.len(), length))).unwrap()
}

/// The mean of a periodic function over a turn.
fn over_circle(function: impl Fn(f64) -> f64) -> f64 {
    (0..200).map(|step| function(TAU * f64::from(step) / 200.0)).sum::<f64>() / 200.0
}

const UNEVEN: [f64; 4] = [0.3, 1.0, 0.05, 2.5];

/// Given the winding around a cycle, its angles are Gaussian.
#[test]
fn villain_on_a_cycle_has_a_theta_function() {
    for lengths in [&UNEVEN[..], &[1.0; 3]] {
        let total: f64 = lengths.iter().sum();
        let log_z = |beta: f64| {
            let windings = (-99..=99).map(|n| (-beta * (TAU * f64::from(n)).powi(2) / (2.0 * total)).exp());
            windings.sum::<f64>().ln() - (lengths.len() - 1) as f64 / 2.0 * beta.ln()
        };
        for beta in [0.1, 0.2, 0.3, 0.75, 1e6] {
            assert_derivatives(&Villain::new(&cycle(lengths), beta).unwrap(), 40_000, log_z);
        }
    }
}

#[test]
fn angles_and_vectors_have_bessel_functions() {
    let graph = cycle(&UNEVEN);
    let on_cycle = |log_weight: fn(f64) -> f64| {
        move |beta: f64| {
            let mode =
                |k: i32, length: f64| over_circle(|x| (beta / length * log_weight(x)).exp() * (f64::from(k) * x).cos());
            (-30..=30).map(|k| UNEVEN.iter().map(|&length| mode(k, length)).product::<f64>()).sum::<f64>().ln()
        }
    };
    let own = |x: f64| (3.0 * (2.0 + x.cos())).ln();
    let table = Vec::from_iter((0..=400).map(|k| PI * f64::from(k) / 400.0).map(|x| [x, own(x).exp()]));
    for beta in [0.2, 2.0] {
        assert_derivatives(&Rotors::xy(&graph, beta).unwrap(), 20_000, on_cycle(f64::cos));
        assert_derivatives(&Vectors::on(&graph, beta, 2).unwrap(), 20_000, on_cycle(f64::cos));
        for weight in [Weight::from_table(&table), Weight::from_fn(move |x| own(x).exp())] {
            assert_derivatives(&Rotors::weighted(&graph, beta, weight.unwrap()).unwrap(), 20_000, on_cycle(own));
        }
        let tree = Graph::named("tree:2x4").unwrap();
        let log_z = |beta: f64| tree.edge_count() as f64 * (beta.sinh() / beta).ln();
        assert_derivatives(&Vectors::on(&tree, beta, 3).unwrap(), 10_000, log_z);
    }
}

#[test]
fn spheres_on_a_cycle_have_the_trace_of_their_kernel() {
    for (lengths, beta) in [(&UNEVEN[..], 1.5), (&[1.0; 3], 0.8), (&[1.0; 3], 4.0), (&[1.0; 3], 300.0)] {
        let total: f64 = lengths.iter().sum();
        for n in [3, 4] {
            let log_z = |beta: f64| {
                let dimension = |l: f64| if n == 3 { 2.0 * l + 1.0 } else { (l + 1.0).powi(2) };
                let mode = |l: f64| dimension(l) * (-l * (l + n as f64 - 2.0) * total / (2.0 * beta)).exp();
                (0..300).map(|l| mode(l.into())).sum::<f64>().ln()
            };
            assert_derivatives(&Vectors::sphere(&cycle(lengths), beta, n).unwrap(), 20_000, log_z);
        }
    }
}

#[test]
fn states_agree_with_an_enumeration() {
    let edges = [(0, 1, 0.3), (1, 2, 1.0), (2, 0, 2.0), (2, 3, 0.7), (3, 0, 1.0), (3, 3, 0.5)];
    let graph = Graph::from_edges(edges).unwrap().with_boundary([(0, 1.0)]).unwrap();
    let rates = [vec![-1.0, 0.5, 0.5], vec![2.0, -2.0, 0.0], vec![2.0, 0.0, -2.0]];
    let generator = Generator::new(&rates).unwrap();
    let law = generator.stationary();
    let log_z = |beta: f64| {
        let weight = |code: usize| {
            let states = [1, code % 3, code / 3 % 3, code / 9];
            let kernel = |&(a, b, length): &(usize, usize, f64)| {
                generator.transitions(length / beta)[3 * states[a] + states[b]] / law[states[b]]
            };
            edges.iter().map(kernel).product::<f64>() * states[1..].iter().map(|&state| law[state]).product::<f64>()
        };
        (0..27).map(weight).sum::<f64>().ln()
    };
    for beta in [0.4, 3.0] {
        assert_derivatives(&Jumps::dilute_potts(&graph, beta, 2, 2.0, 0.5).unwrap(), 40_000, log_z);
        assert_derivatives(&Jumps::new(&graph, beta, generator.clone()).unwrap(), 40_000, log_z);
    }
    let trace = |beta: f64| (1.0 + (-2.0 * 5.0 / beta).exp() + (-3.0 * 5.0 / beta).exp()).ln();
    assert_derivatives(&Jumps::dilute_ising(&Graph::torus(&[5]).unwrap(), 4.0, 2.0, 0.5).unwrap(), 40_000, trace);
}

#[test]
fn ising_has_onsagers_free_energy() {
    let log_z = |beta: f64| {
        let mode = |x: f64, y: f64| ((2.0 * beta).cosh().powi(2) - (2.0 * beta).sinh() * (x.cos() + y.cos())).ln();
        35.0 * 37.0 / 2.0 * over_circle(|x| over_circle(|y| mode(x, y)))
    };
    for beta in [0.3, 0.6] {
        assert_derivatives(&Vectors::on(&Graph::torus(&[35, 37]).unwrap(), beta, 1).unwrap(), 10_000, log_z);
    }
}

/// Each free vertex gives β^(−1/2), and the mean field its own action.
#[test]
fn a_free_field_counts_its_free_vertices() {
    let free = |count: f64, action: f64| move |beta: f64| -count / 2.0 * beta.ln() - beta * action;
    assert_derivatives(&Gff::new(&Graph::named("box:35x37").unwrap(), 0.3).unwrap(), 4000, free(33.0 * 35.0, 0.0));
    assert_derivatives(&Gff::massive(&Graph::torus(&[5, 4, 1]).unwrap(), 2.0, 0.7).unwrap(), 4000, free(20.0, 0.0));
    let path = Graph::from_edges([(0, 1, 0.5), (1, 2, 2.0), (2, 3, 0.5)]).unwrap();
    let held = |height: f64| path.with_boundary([(0, 0.0), (3, height)]).unwrap();
    assert_derivatives(&Gff::new(&held(300.0), 2.0).unwrap(), 10_000, free(2.0, 300.0 * 300.0 / 6.0));
    let action = 0.7 * 4.0 / (2.0 * (0.7f64 * 3.0).tanh());
    assert_derivatives(&Gff::massive(&held(2.0), 2.0, 0.7).unwrap(), 10_000, free(2.0, action));

    // The variance of an action this large has no digits left.
    let run = Gff::new(&held(1e9), 2.0).unwrap().run(&observing("specific_heat", 1000)).unwrap();
    assert_eq!(run["specific_heat"].error, None);
}

/// With β = 0.752 a box has vortices, and its blocks have empty slots.
#[test]
fn the_specific_heat_of_villain_is_the_slope_of_its_energy() {
    let graph = Graph::named("box:34x33").unwrap();
    let [below, here, above] = [0.72, 0.75, 0.78]
        .map(|beta| Villain::new(&graph, beta).unwrap().run(&observing("energy specific_heat", 10_000)).unwrap());
    let factor = 0.72 * 0.78 / 0.06;
    let mean = factor * (below["energy"].mean - above["energy"].mean);
    let error = factor * below["energy"].error.unwrap().hypot(above["energy"].error.unwrap());
    crate::assert_agree(here["specific_heat"], Estimate { mean, error: Some(error), ..here["energy"] });
}
