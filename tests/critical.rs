//! The crossings of scans: their errors cover on curves whose crossing is known, and on a small real scan.

use crate::observing;
use cablefield::statistics::{THRESHOLD, binomial_test};
use cablefield::*;
use serde_json::json;

/// A run of one mean on a square torus.
fn point(side: usize, beta: f64, observable: &str, mean: f64, error: Option<f64>) -> (String, Run) {
    let run = json!({
        "model": "made up", "weight": "", "beta": beta, "side": side, "vertices": side * side, "seed": 0, "update": "",
        "chains": 1, "warmup": 0, "sweeps": 1, "warnings": [],
        "observables": {observable: {"mean": mean, "error": error, "tau": 0.5, "rhat": 1.0}},
    });
    (format!("torus:{side}x{side}"), serde_json::from_value(run).unwrap())
}

fn first_crossing(runs: &[(String, Run)], observable: &str) -> Result<Crossing> {
    Ok(crossings(runs, observable, &CrossingOptions::default())?.pairs.remove(0))
}

/// The z-scores must be beyond 2 and 3 no more often than normal ones, and their spread must be at least `least`.
#[track_caller]
fn assert_covers(case: &str, scores: &[f64], least: f64) {
    let spread = (scores.iter().map(|z| z * z).sum::<f64>() / scores.len() as f64).sqrt();
    let beyond = |limit: f64| scores.iter().filter(|z| z.abs() > limit).count();
    println!("{case}: {} scores, spread {spread:.2}, {} beyond 2, {} beyond 3", scores.len(), beyond(2.0), beyond(3.0));
    for (limit, chance) in [(2.0, 0.0455), (3.0, 0.0027)] {
        let is_rare = (beyond(limit) as f64) < chance * scores.len() as f64;
        assert!(is_rare || binomial_test(beyond(limit), scores.len(), chance) > THRESHOLD, "{case}");
    }
    assert!(spread > least, "{case}");
}

/// Each curve is a function of (β − 1)·L/8, so all cross at 1.
#[test]
fn errors_cover_on_curves_with_a_known_crossing() {
    type Shape = fn(f64) -> f64;
    let shapes: [(&str, Shape); 4] =
        [("line", |x| x), ("exponential", f64::exp), ("step", |x| x.tanh()), ("skewed step", |x| (x + 0.6).tanh())];
    // The number of βs, how far they reach, the noise, and the least spread of the scores.
    let scans = [
        (3, 0.1, 0.003, 0.6),
        (5, 0.2, 0.003, 0.6),
        (5, 0.5, 0.001, 0.0),
        (9, 0.5, 0.01, 0.6),
        (21, 1.0, 0.003, 0.6),
        (61, 3.0, 0.02, 0.6),
    ];
    let mut rng = Key::new(1).stream();
    for (name, shape) in shapes {
        for (count, reach, noise, least) in scans {
            let mut scores = Vec::new();
            for _ in 0..500 {
                let step = 2.0 * reach / f64::from(count - 1);
                let first = 1.0 - reach + step * (rng.uniform() - 0.5);
                let mut runs = Vec::new();
                for side in [8, 16] {
                    for beta in (0..count).map(|index| first + step * f64::from(index)) {
                        let error = noise * (0.5 + rng.uniform());
                        let mean = shape((beta - 1.0) * side as f64 / 8.0) + error * rng.normal();
                        runs.push(point(side, beta, "binder", mean, Some(error)));
                    }
                }
                if let Ok(found) = first_crossing(&runs, "binder") {
                    scores.push((found.crossing - 1.0) / found.error.unwrap());
                }
            }
            let case = format!("{name}, {count} betas within {reach}");
            assert_covers(&case, &scores, least);
            assert!(scores.len() >= 490, "{case}");
        }
    }
}

/// The Binder ratio of Ising's model on a square torus, from the count of states at each energy and magnetisation.
fn exact_binder(side: usize) -> impl Fn(f64) -> f64 {
    let mut counts = std::collections::BTreeMap::<(i32, i32), f64>::new();
    for code in 0..1u32 << (side * side) {
        let spin = |x: usize, y: usize| 2 * (code >> (x % side * side + y % side) & 1) as i32 - 1;
        let sites = || (0..side).flat_map(|x| (0..side).map(move |y| (x, y)));
        let agreement = sites().map(|(x, y)| spin(x, y) * (spin(x + 1, y) + spin(x, y + 1))).sum();
        *counts.entry((agreement, sites().map(|(x, y)| spin(x, y)).sum())).or_default() += 1.0;
    }
    move |beta| {
        let moment = |power: i32| -> f64 {
            let term = |(&(agreement, total), count): (&(i32, i32), &f64)| {
                count * (beta * f64::from(agreement)).exp() * f64::from(total).powi(power)
            };
            counts.iter().map(term).sum()
        };
        moment(4) * moment(0) / moment(2).powi(2)
    }
}

#[test]
fn errors_cover_on_a_scan_of_ising_whose_crossing_is_known() {
    let [small, large] = [2, 4].map(exact_binder);
    let mut bracket = [0.35, 0.6];
    for _ in 0..40 {
        let middle = (bracket[0] + bracket[1]) / 2.0;
        bracket[usize::from(large(middle) < small(middle))] = middle;
    }
    assert!(bracket[0] > 0.36 && bracket[1] < 0.59);
    let mut scores = Vec::new();
    for seed in 0..24 {
        let mut runs = Vec::new();
        for name in ["torus:2x2", "torus:4x4"] {
            for beta in [0.25, 0.32, 0.39, 0.46, 0.53, 0.6, 0.67] {
                let model = Vectors::on(&Graph::named(name).unwrap(), beta, 1).unwrap();
                let options = RunOptions { seed: Some(seed), ..observing("binder", 6000) };
                runs.push((name.to_string(), model.run(&options).unwrap()));
            }
        }
        match first_crossing(&runs, "binder") {
            Ok(found) => scores.push((found.crossing - bracket[0]) / found.error.unwrap()),
            Err(error) => println!("{error}"),
        }
    }
    assert_covers(&format!("Ising at {}", bracket[0]), &scores, 0.6);
    assert!(scores.len() >= 20);
}

#[test]
fn lengths_are_scaled_and_doubtful_crossings_are_not_given() {
    let scan = |observable: &str, betas: &[f64], mean: &dyn Fn(f64, f64) -> f64| -> Vec<(String, Run)> {
        let curve = |side: usize| {
            betas.iter().map(move |&beta| point(side, beta, observable, mean(side as f64, beta), Some(0.01)))
        };
        [32, 8, 16].into_iter().flat_map(curve).collect()
    };
    let betas = [1.2, 0.9, 1.0, 1.1];
    let mut runs = scan("correlation_length", &betas, &|side, beta| side * (0.6 + (beta - 1.03) * side));
    runs.push(point(8, 0.95, "correlation_length", 99.0, None));
    let found = crossings(&runs, "correlation_length", &CrossingOptions::default()).unwrap();
    assert_eq!(Vec::from_iter(found.pairs.iter().map(|pair| pair.sides)), [[Some(8), Some(16)], [Some(16), Some(32)]]);
    assert!(found.pairs.iter().all(|pair| (pair.crossing - 1.03).abs() < 1e-12 && (pair.value - 0.6).abs() < 1e-12));
    assert!(found.observable == "correlation_length/L" && found.warnings[0].contains("left out"));
    let twice = crossings(&[runs.clone(), runs].concat(), "correlation_length", &CrossingOptions::default());
    assert_eq!(twice, Ok(found));

    let refusal = |runs: &[(String, Run)], observable| first_crossing(runs, observable).unwrap_err().to_string();
    let apart = scan("binder", &betas, &|side, beta| side + beta);
    assert!(refusal(&apart, "binder").contains("do not cross"));
    assert!(refusal(&apart, "energy").contains("choose from binder"));
    assert!(refusal(&apart[..4], "binder").contains("two sizes"));
    assert!(refusal(&scan("binder", &[1.0], &|_, _| 1.0), "binder").contains("needs a scan"));
    assert!(refusal(&scan("binder", &betas, &|side, beta| 1e-3 * side * (beta - 1.03)), "binder").contains("slopes"));
    let two = first_crossing(&scan("binder", &[1.0, 1.1], &|side, beta| side * (beta - 1.03)), "binder").unwrap();
    assert!(two.error.is_none() && two.warnings[0].contains("bends"));
}
