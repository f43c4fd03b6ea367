//! Error bars: that they cover the truth as often as they claim, and are withheld when they cannot.

use crate::observing;
use cablefield::statistics::{Doubt, Series, THRESHOLD, analyse, analyse_mean, binomial_test};
use cablefield::validate::cycle_moment;
use cablefield::*;
use std::sync::Arc;

/// x ← ρx + noise, with variance 1 and τ = (1 + ρ)/2(1 − ρ).
fn autoregressive(rho: f64, rows: usize, seed: u64) -> impl Iterator<Item = f64> {
    let mut rng = Key::new(seed).stream();
    std::iter::successors(Some(rng.normal()), move |x| Some(rho * x + (1.0 - rho * rho).sqrt() * rng.normal()))
        .take(rows)
}

#[test]
fn tau_and_the_error_of_an_autoregressive_series_are_the_known_ones() {
    // The long series are binned. Each tolerance is four standard errors of τ.
    for (rho, rows, tolerance) in
        [(0.0, 8000, 0.1), (0.8, 16_000, 0.3), (0.8, 1_000_000, 0.07), (0.995, 2_000_000, 0.17)]
    {
        let chains = [1, 2].map(|seed| Series::of(autoregressive(rho, rows, seed).map(|x| 1e6 + x)));
        let (analysis, tau) = (analyse_mean(&[&chains[0], &chains[1]]), (1.0 + rho) / (2.0 * (1.0 - rho)));
        assert!((analysis.tau / tau - 1.0).abs() < tolerance && analysis.rhat < 1.01, "{analysis:?} for {tau}");
        assert!((analysis.variance - 1.0).abs() < tolerance);
        assert!((analysis.error / (tau / rows as f64).sqrt() - 1.0).abs() < tolerance);
    }
}

/// The figures are what pyerrors 2.17.0 gives for these series, with its default S = 2; `benches/pyerrors_check.py` prints them.
#[test]
fn errors_agree_with_pyerrors() {
    let rows: Vec<Vec<f64>> = include_str!("series.csv")
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(|x| x.parse().unwrap()).collect())
        .collect();
    let mut series = Series::new(2);
    rows.iter().for_each(|row| series.push(row));
    let functions: [fn(&[f64]) -> f64; 3] = [|means| means[0], |means| means[1], |means| means[1] / means[0].powi(2)];
    for (function, [error, tau]) in functions.into_iter().zip(PYERRORS) {
        let analysis = analyse(&[&series], &function);
        assert!((analysis.error / error - 1.0).abs() < 1e-6 && (analysis.tau / tau - 1.0).abs() < 1e-6, "{analysis:?}");
    }
}

const PYERRORS: [[f64; 2]; 3] = [
    [0.17600261924535432, 21.383414574463426],
    [1.3885820195673515, 18.13160983594965],
    [0.013031853916917926, 2.1446747138446844],
];

#[test]
fn errors_cover_the_truth_as_often_as_they_claim() {
    let cycle = Graph::torus(&[6]).unwrap().with_boundary([(0, 0.0)]).unwrap();
    let (model, exact) = (Villain::new(&cycle, 1.5).unwrap(), cycle_moment(1.0, 2.0, 4.0));
    let plans = [
        observing("cos", 150),
        observing("cos", 3000),
        RunOptions { update: Update::Clusters, ..observing("cos", 1500) },
        RunOptions { rel_error: Some(0.1), sweeps: None, ..observing("cos", 1) },
        RunOptions { rel_error: Some(0.02), sweeps: None, ..observing("cos", 1) },
    ];
    for (index, plan) in plans.iter().enumerate() {
        let estimate =
            |seed| model.run(&RunOptions { seed: Some(1000 * index as u64 + seed), ..plan.clone() }).unwrap()["cos"];
        let estimates: Vec<Estimate> = (0..500).map(estimate).collect();
        assert!(
            plan.rel_error.is_none_or(|wanted| estimates
                .iter()
                .all(|estimate| estimate.error.unwrap() <= wanted * estimate.mean))
        );
        for (errors, chance) in [(1.0, 0.6827), (2.0, 0.9545)] {
            let covered = estimates.iter().filter(|estimate| estimate.z_score(exact).abs() < errors).count();
            println!("plan {index}: {covered} of 500 within {errors}");
            assert!(binomial_test(covered, 500, chance) > THRESHOLD, "plan {index}: {covered} of 500 within {errors}");
        }
    }
}

#[test]
fn what_a_run_cannot_support_it_does_not_claim() {
    let graph = Graph::named("box:9x9").unwrap();
    let run = |beta, options: RunOptions| Villain::new(&graph, beta).unwrap().run(&options).unwrap();
    let says = |run: &Run, words: &str| {
        assert!(run.warnings.iter().any(|warning| warning.contains(words)), "{:?}", run.warnings)
    };

    let constant =
        run(1.0, RunOptions { custom: vec![("one".into(), Arc::new(|_: &Field| Ok(1.0)))], ..observing("none", 500) });
    assert_eq!((constant["one"].mean, constant["one"].error), (1.0, None));
    says(&constant, "the same in every sweep");

    let never = run(0.01, RunOptions { rel_error: Some(0.1), ..observing("connected", 2000) });
    assert_eq!((never["connected"].mean, never["connected"].error, never.sweeps), (0.0, None, 2000));
    says(&never, "never seen");
    says(&never, "was not reached");

    let short = run(1.0, observing("cos", 10));
    assert_eq!(short["cos"].error, None);
    says(&short, "too few");

    let stalled = run(1e4, RunOptions { update: Update::Clusters, warmup: Some(100), ..observing("edge_cosine", 400) });
    assert_eq!(stalled["edge_cosine"].error, None);
    says(&stalled, "disagree");
}

/// A hundred chains that barely move have many "independent" samples between them.
#[test]
fn many_stuck_chains_give_no_error_and_no_error_of_a_map() {
    let model = Villain::new(&Graph::named("box:3x3").unwrap(), 1e6).unwrap();
    let options =
        RunOptions { update: Update::Clusters, chains: Some(100), warmup: Some(0), map: true, ..observing("cos", 100) };
    let run = model.run(&options).unwrap();
    assert!(run["cos"].error.is_none() && run.maps["cos"].error.is_none(), "{run:?}");
    assert!(run.warnings.iter().any(|warning| warning.contains("disagree")));
}

#[test]
fn exact_draws_keep_their_errors_however_short_the_chains() {
    let model = Gff::new(&Graph::named("box:5x5").unwrap(), 1.0).unwrap();
    for seed in 0..50 {
        let run = model.run(&RunOptions { seed: Some(seed), chains: Some(50), ..observing("cos", 4) }).unwrap();
        assert!(run["cos"].error.is_some() && run.warnings.is_empty(), "{run:?}");
        assert_eq!(run["cos"].tau, 0.5);
    }
}

#[test]
fn a_series_of_your_own_has_the_safeguards_of_a_run() {
    let doubt = |values: &mut dyn Iterator<Item = f64>| {
        let analysis = analyse_mean(&[&Series::of(values)]);
        assert_eq!(analysis.error.is_nan(), analysis.doubt.is_some());
        analysis.doubt
    };
    assert!((0..20).all(|seed| doubt(&mut autoregressive(0.99999, 5000, seed)).is_some()));
    let mut stepping = autoregressive(0.0, 5000, 1).zip(0..).map(|(x, row)| x + 2.0 * f64::from(row >= 2500));
    assert!(matches!(doubt(&mut stepping), Some(Doubt::Disagreement { .. })));
    assert!(matches!(doubt(&mut autoregressive(0.0, 20, 1)), Some(Doubt::TooShort { .. })));
    assert_eq!(doubt(&mut (0..500).map(|row| 0.3 + f64::EPSILON / 4.0 * f64::from(row % 2))), Some(Doubt::Constant));
    // Bursts over a little noise count as one event each, however long they last and whether or not rows are binned.
    for (rows, burst) in [(5000, 1), (16_000, 20), (400_000, 1), (400_000, 200)] {
        for (events, is_enough) in [(3, false), (8, false), (80, true)] {
            let in_burst = |row: usize| f64::from((row + 7) % (rows / events) >= rows / events - burst);
            let found = doubt(&mut autoregressive(0.0, rows, 2).enumerate().map(|(row, x)| 1e-4 * x + in_burst(row)));
            assert_eq!(found.is_none(), is_enough, "{events} bursts of {burst} in {rows}: {found:?}");
        }
    }
    let near_zero = Series::of(autoregressive(0.0, 10_000, 3).map(|x| x + 0.5));
    let edge = near_zero.mean()[0] - 0.02;
    assert_eq!(analyse(&[&near_zero], &|means| (means[0] - edge).sqrt()).doubt, Some(Doubt::NearSingularity));
}

#[test]
fn a_heavy_tail_gets_a_right_error_or_none() {
    let given = |sigma: f64| {
        let analysis = |seed| analyse_mean(&[&Series::of(autoregressive(0.0, 3000, seed).map(|x| (sigma * x).exp()))]);
        let scores = (0..300).map(analysis).map(|found| (found.mean - (sigma * sigma / 2.0).exp()) / found.error);
        let scores: Vec<f64> = scores.filter(|z| !z.is_nan()).collect();
        assert!(scores.iter().all(|z| z.abs() < 5.0), "sigma {sigma}: {scores:?}");
        scores.len()
    };
    assert!(given(1.0) >= 290 && given(2.0) < 150 && given(3.0) < 3);
}

#[test]
fn the_variance_is_that_of_single_sweeps_however_long_the_run() {
    let model = Gff::new(&Graph::named("box:3x3").unwrap(), 1.0).unwrap();
    let both = CustomArray::new("power", &[1, 2], |field| field.at(4).map(|value| vec![value, value * value]));
    let options = RunOptions { custom_arrays: vec![both], keep_series: true, ..observing("none", 70_000) };
    let run = model.run(&options).unwrap();
    assert_eq!(run.series["power[0,0]"].size, 8);
    let [(_, first), (_, second)] = run.array("power").unwrap()[..] else { panic!("{run}") };
    assert!((first.variance - (second.mean - first.mean.powi(2))).abs() < 1e-12);
    assert!((second.variance / 0.125 - 1.0).abs() < 0.04, "{second:?}");
    assert!(run.to_string().contains(&format!("power[0,1]  {second}")), "{run}");

    let misshapen = CustomArray::new("short", &[3], |_| Ok(vec![1.0]));
    let refusal = model.run(&RunOptions { custom_arrays: vec![misshapen], ..observing("none", 5) }).unwrap_err();
    assert!(refusal.to_string().contains("short gave 1 numbers"));
}
