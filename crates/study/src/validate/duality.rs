//! Villain on a planar graph with no boundary is dual to integer heights on its faces, which are 0 on the outer one.
//!
//! So `grid:NxN` at β goes with `box:(N+1)x(N+1)` at 1/β. With G the Green function of that box and q the charges,
//!
//! ```text
//! Cov h + (2πβ)² G Cov(q) G = β G.
//! ```

use super::{Check, compare, options};
use crate::observables::Dual;
use crate::{Custom, RunOptions, Study};
use cablefield_explore::Field;
use cablefield_graph::{Graph, Vertex};
use cablefield_numerics::Result;
use cablefield_sample::{IntegerGff, Villain};
use std::f64::consts::TAU;
use std::sync::Arc;

const BETA: f64 = 0.6;

/// The heights for N = 3, by a sum over all of them. `parts.rs` has their charges.
pub(super) fn enumerated(seed: u64) -> Result<Vec<Check>> {
    let heights = IntegerGff::new(&Graph::boxed(&[4, 4])?, 1.0 / BETA)?;
    compare("4x4 box", &heights, &[("variance", 0.084_400_9)], options(seed, 100_000, Some(5.into())))
}

pub(super) fn on_a_grid(seed: u64) -> Result<Vec<Check>> {
    // The corner of the box is held at 0.
    Ok(vec![duality([8, 8], BETA, [Graph::boxed(&[9, 9])?.center(), 0], 20_000, seed)?])
}

/// The duality between Villain at `beta` on a grid with these `sides`, and the variance of h_x − h_y on its box.
pub fn duality(sides: [usize; 2], beta: f64, [x, y]: [Vertex; 2], sweeps: u64, seed: u64) -> Result<Check> {
    let dual = Graph::boxed(&sides.map(|side| side + 1))?;
    let observe = Some(vec!["variance".into()]);
    let between = RunOptions { observe, from: vec![y.into()], ..options(seed, sweeps, Some(x.into())) };
    let of_heights = IntegerGff::new(&dual, beta.recip())?.run(&between)?["variance"];

    let [from_x, from_y] = [x, y].map(|face| Dual { graph: dual.clone(), face }.green());
    let potential = Vec::from_iter(from_x?.iter().zip(from_y?).map(|(own, other)| own - other));
    let square: Custom = Arc::new(move |field: &Field| {
        let terms = field.vortices()?.iter().zip(&potential).map(|(&charge, own)| f64::from(charge) * own);
        Ok((TAU * beta * terms.sum::<f64>()).powi(2))
    });
    let charges = RunOptions { custom: vec![("square".into(), square)], ..options(seed, sweeps, None) };
    let of_charges = Villain::new(&Graph::grid(&sides)?, beta)?.run(&charges)?["square"];

    let resistance = dual.green(x, x)? + dual.green(y, y)? - 2.0 * dual.green(x, y)?;
    let name = format!("duality, {}x{} grid: heights and charges add up to the free field", sides[0], sides[1]);
    Ok(Check::estimate(name, beta * resistance, &of_heights.plus(of_charges)))
}
