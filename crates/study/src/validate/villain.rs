//! Exact values of the Villain model on cycles and in the cold.

use super::{Check, compare, options};
use crate::RunOptions;
use cablefield_graph::Graph;
use cablefield_numerics::Result;
use cablefield_sample::Villain;
use std::f64::consts::PI;

/// ⟨cos kθ⟩ on a cycle of duration `total`, at the duration `s` from a vertex that is held at 0.
pub fn cycle_moment(k: f64, s: f64, total: f64) -> f64 {
    let terms = (10.0 / total.sqrt()) as i32 + 10;
    let sum = |k: f64| {
        (-terms..=terms).map(f64::from).map(|m| (-((m + k).powi(2) * s + m * m * (total - s)) / 2.0).exp()).sum::<f64>()
    };
    sum(k) / sum(0.0)
}

pub(super) fn cycles(seed: u64) -> Result<Vec<Check>> {
    let cycle = Graph::from_edges([(0, 1, 0.7), (1, 2, 2.6), (2, 0, 1.1)])?;
    let x = cycle.point(1, 0.9)?;
    let exact = |s: f64| [("cos", cycle_moment(1.0, s, 4.4)), ("cos2", cycle_moment(2.0, s, 4.4))];
    let mut checks = compare(
        "cycle, in an edge",
        &Villain::new(&cycle.with_boundary([(0, 0.0)])?, 1.0)?,
        &exact(1.6),
        options(seed, 100_000, Some(x)),
    )?;
    let between = RunOptions { from: vec![cycle.point(0, 0.5)?], ..options(seed, 100_000, Some(x)) };
    let both_sides = [exact(1.1), [("cos_connected", exact(1.1)[0].1), ("cos2_connected", exact(1.1)[1].1)]].concat();
    checks.extend(compare("free cycle, two points", &Villain::new(&cycle, 1.0)?, &both_sides, between)?);
    Ok(checks)
}

pub(super) fn cold(seed: u64) -> Result<Vec<Check>> {
    let square = Graph::boxed(&[9, 9])?;
    let beta = 1e4;
    let spin_waves = (-square.green(square.center(), square.center())? / (2.0 * beta)).exp();
    let mut checks = compare(
        "9x9 box, beta 1e4",
        &Villain::new(&square, beta)?,
        &[("cos", spin_waves)],
        options(seed, 20_000, None),
    )?;
    let path = Graph::grid(&[5])?.with_boundary([(0, 0.0), (4, PI)])?;
    checks.extend(compare(
        "path from 0 to pi, beta 1e6",
        &Villain::new(&path, 1e6)?,
        &[("sin", 0.0)],
        options(seed, 20_000, None),
    )?);
    Ok(checks)
}
