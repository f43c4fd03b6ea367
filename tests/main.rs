//! Tests of the library through its public API.

mod cables;
mod critical;
mod crossing;
mod domains;
mod energy;
mod errors;
mod estimators;
mod explored;
mod geometry;
mod hard_cases;
mod heights;
mod laws;
mod lazy;
mod levels;
mod loops;
mod meanings;
#[cfg(target_os = "linux")]
mod memory;
mod models;
mod networks;
mod on_a_level;
mod parts;
mod planted_faults;
mod properties;
mod saving;
mod unseen;
mod updates;

use cablefield::statistics::{THRESHOLD, z_test};
use cablefield::validate::Check;
use cablefield::{Estimate, Estimators, Graph, Model, ModelSpec, RunOptions};

fn named(name: &str) -> Graph {
    Graph::named(name).unwrap()
}

fn model(name: &str, graph: &Graph, beta: f64) -> Box<dyn Model> {
    ModelSpec::new(name, beta).on(graph).unwrap()
}

fn assert_passed(checks: &[Check]) {
    let failed: Vec<_> = checks.iter().filter(|check| !check.passed).collect();
    assert!(!checks.is_empty() && failed.is_empty(), "{failed:#?}");
}

#[track_caller]
fn assert_near(estimate: Estimate, exact: f64) {
    assert!(z_test(estimate.z_score(exact)) > THRESHOLD, "{estimate:?} for {exact}");
}

#[track_caller]
fn assert_agree(a: Estimate, b: Estimate) {
    assert_near(Estimate { error: a.error.zip(b.error).map(|(a, b)| a.hypot(b)), ..a }, b.mean);
}

/// Options with seed 1 and these observables, between spaces. The estimators are plain, so that they assume no law.
fn observing(names: &str, sweeps: u64) -> RunOptions {
    RunOptions {
        seed: Some(1),
        sweeps: Some(sweeps),
        estimator: Estimators::Plain,
        observe: Some(names.split(' ').map(String::from).collect()),
        ..RunOptions::default()
    }
}
