//! Exact laws beside measured values. The command prints these checks, and the tests assert them.

mod duality;
mod free_field;
mod integer_heights;
mod loop_soup;
mod parts;
mod small_graphs;
mod villain;

use crate::{Estimate, Estimators, Run, RunOptions, Study};
use cablefield_graph::Point;
use cablefield_numerics::goodness::{THRESHOLD, binomial_test, kolmogorov_smirnov, z_test};
use cablefield_numerics::{Result, threads};
use cablefield_sample::Model;
pub use duality::duality;
pub use free_field::{FIELDS, free_field_laws, in_first_passage_set, irregular_graph};
pub use integer_heights::Enumeration;
pub use loop_soup::{SOUPS, connection_chance, soup_laws, tree_of_free_points};
pub use parts::spin_wave_laws;
use serde::Serialize;
pub use villain::cycle_moment;

/// One comparison with an exact law.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// The law.
    pub name: String,
    /// The exact value. For a whole distribution it is ½, the mean of its distribution function.
    pub exact: f64,
    /// The measured value.
    pub measured: f64,
    /// How many standard errors apart they are, where one number is compared.
    pub z: Option<f64>,
    /// The chance of a difference at least this large.
    pub p: f64,
    /// Whether `p` is at least 1e-4.
    pub passed: bool,
}

impl Check {
    fn new(name: impl Into<String>, exact: f64, measured: f64, z: Option<f64>, p: f64) -> Self {
        Self { name: name.into(), exact, measured, z, p, passed: p >= THRESHOLD }
    }

    /// Compares an estimate with its exact value. One that has no error fails.
    pub fn estimate(name: impl Into<String>, exact: f64, estimate: &Estimate) -> Self {
        let z = estimate.z_score(exact);
        Self::new(name, exact, estimate.mean, Some(z), z_test(z))
    }

    /// Compares independent trials with their exact chance.
    pub fn chance(name: impl Into<String>, exact: f64, trials: &[bool]) -> Self {
        let hits = trials.iter().filter(|&&hit| hit).count();
        let count = trials.len() as f64;
        let z = (hits as f64 - count * exact) / (count * exact * (1.0 - exact)).sqrt();
        Self::new(name, exact, hits as f64 / count, Some(z), binomial_test(hits, trials.len(), exact))
    }

    /// Compares the mean of independent samples with its exact value.
    pub fn mean(name: impl Into<String>, exact: f64, samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let z = (mean - exact) / (variance / count).sqrt();
        Self::new(name, exact, mean, Some(z), z_test(z))
    }

    /// Tests that independent samples, each put through its exact distribution function, are uniform.
    pub fn distribution(name: impl Into<String>, ranks: &[f64]) -> Self {
        Self::new(
            name,
            0.5,
            ranks.iter().sum::<f64>() / ranks.len() as f64,
            None,
            kolmogorov_smirnov(ranks.iter().copied()),
        )
    }
}

/// Runs the model and compares each observable with its exact value.
fn compare(place: &str, model: &dyn Model, exact: &[(&str, f64)], options: RunOptions) -> Result<Vec<Check>> {
    let names = exact.iter().map(|&(name, _)| name.to_string()).collect();
    let run = model.run(&RunOptions { observe: Some(names), ..options })?;
    Ok(compare_run(place, &run, exact))
}

/// Compares the estimates that have these keys with their exact values.
fn compare_run(place: &str, run: &Run, exact: &[(&str, f64)]) -> Vec<Check> {
    let check =
        |&(name, exact): &(&str, f64)| Check::estimate(format!("{}, {place}: {name}", run.model), exact, &run[name]);
    exact.iter().map(check).collect()
}

/// The estimators are plain, since the others assume the symmetries and the free field that are being checked.
fn options(seed: u64, sweeps: u64, at: Option<Point>) -> RunOptions {
    RunOptions { seed: Some(seed), sweeps: Some(sweeps), at, estimator: Estimators::Plain, ..RunOptions::default() }
}

/// Runs every check. With the right code, all of them pass for about 99 seeds in 100.
pub fn validate(seed: u64) -> Result<Vec<Check>> {
    let groups = [
        small_graphs::networks,
        free_field::on_irregular_graph,
        loop_soup::at_all_intensities,
        loop_soup::isomorphism,
        villain::cycles,
        free_field::on_lattice,
        villain::cold,
        parts::of_villain,
        small_graphs::tori,
        small_graphs::spheres,
        integer_heights::on_irregular_graph,
        duality::enumerated,
        duality::on_a_grid,
    ];
    Ok(threads::queue(usize::MAX, groups.into(), |group| group(seed)).into_iter().collect::<Result<Vec<_>>>()?.concat())
}
