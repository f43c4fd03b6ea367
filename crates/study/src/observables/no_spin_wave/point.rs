//! One point or pair, on any graph. There v_x − v_y is a fixed sum of rises, so it takes no solve.
//!
//! The spin wave has φ_x − φ_y = Σ c_e ρ_e, where c is the current from y to x. Inside an edge, the angle is that at its
//! tail, plus a share of its rise, plus a bridge from 0 to 0 that belongs to the free field.

use super::boxes::neighbour_resistance;
use super::{Cosine, LEAST_FACTOR, is_wanted, moved_by};
use crate::layout::Quantity;
use crate::observables::unseen::{Unseen, vortices};
use crate::observables::{Estimator, Reads, Setting};
use cablefield_bridge::radians;
use cablefield_graph::{BLOCK, Blocks, Graph, Laplacian, Point, Slotted, Vertex};
use cablefield_numerics::{Result, memory};
use cablefield_sample::{Update, spin_wave_period, weighted_rises};
use std::f64::consts::TAU;

/// Where spin waves have less variance than this, the plain error is less than what a weak bound on the vortices allows.
const SMALL_VARIANCE: f64 = 0.15;

/// A chance below this adds nothing to an error.
const NEGLIGIBLE: f64 = 1e-9;

/// The estimator of a cosine at x, if it wins.
pub fn at_point(setting: &Setting, cosine: Cosine, plain: &Quantity) -> Result<Option<Estimator>> {
    let graph = setting.graph();
    let beta = setting.model.beta();
    let from = setting.probe.from.first().copied();
    // The vortex factor is the same number by either estimator, and this one takes no solve.
    let is_wanted = is_wanted(setting) || !cosine.has_spin_wave;
    if !is_wanted || plain.is_fixed || !has_solver(setting)? || !is_tied(graph, from) {
        return Ok(None);
    }
    let x = setting.x();
    let resistance = match from {
        None => graph.green(x, x)?,
        Some(y) => graph.green(x, x)? + graph.green(y, y)? - 2.0 * graph.green(x, y)?,
    };
    let rate = cosine.rate;
    let factor = cosine.factor(resistance, beta);
    if factor < LEAST_FACTOR {
        return Ok(None);
    }
    let ends: Vec<(Point, f64)> = std::iter::once((x, 1.0)).chain(from.map(|y| (y, -1.0))).collect();
    let weights = weights_of_rises(graph, &ends)?;
    let event = if let Some(neighbours) = neighbour_resistance(graph) {
        let loss = |weight: &f64| 1.0 - (TAU * f64::from(rate) * weight).cos();
        let largest = weights.iter().map(loss).fold(0.0, f64::max);
        vortices::pairs(beta, neighbours, largest, vortices::effect_of_pairs(rate, resistance))
    } else {
        let chance = vortices::chance_of_any(graph, beta);
        if chance > NEGLIGIBLE && cosine.has_spin_wave && cosine.variance(resistance, beta) < SMALL_VARIANCE {
            return Ok(None);
        }
        Unseen::of_size(2.0 * factor, chance)
    };

    let reference = if from.is_some() { 0.0 } else { setting.probe.reference(setting.model).value };
    let tails: Vec<(Vertex, f64)> = ends.iter().map(|&(point, sign)| (graph.interpolation(point)[0].0, sign)).collect();
    let estimator = Estimator::single(moved_by([event], plain), Reads::Spins, move |snapshot| {
        let angles = snapshot.angles();
        let at_tails: f64 = tails.iter().map(|&(tail, sign)| sign * radians(angles[tail])).sum();
        let vortex_part = at_tails + weighted_rises(snapshot.model.graph(), beta, angles, snapshot.key, &weights);
        Ok([factor * (f64::from(rate) * (vortex_part - reference)).cos()])
    });
    Ok(Some(estimator))
}

/// Whether the Laplacian is quick to make, or is made for the update anyway.
fn has_solver(setting: &Setting) -> Result<bool> {
    let graph = setting.graph();
    if neighbour_resistance(graph).is_some() {
        return Ok(true);
    }
    let may_have_step = matches!(setting.options.update, Update::Auto | Update::Tempering);
    Ok(may_have_step && spin_wave_period(graph, setting.model.beta())?.is_some())
}

/// Whether the free field has a law at x: no component can turn freely, unless `from` turns with it.
fn is_tied(graph: &Graph, from: Option<Point>) -> bool {
    graph.unanchored().is_empty() || (from.is_some() && graph.component_count() == 1)
}

/// The weight of each rise in Σ sign·(v at the point − θ at its tail).
fn weights_of_rises(graph: &Graph, ends: &[(Point, f64)]) -> Result<Vec<f64>> {
    let charges_of = |&(point, sign): &(Point, f64)| graph.interpolation(point).map(|(end, share)| (end, sign * share));
    let potential = Laplacian::of(graph)?.potential(&Vec::from_iter(ends.iter().flat_map(charges_of)));
    let mut weights = memory::zeros(graph.block_count() * BLOCK);
    for edge in graph.edges() {
        let [tail, head] = graph.ends(edge);
        weights[edge.index()] = (potential[tail] - potential[head]) / graph.length(edge);
    }
    for &(point, sign) in ends {
        if let Point::Inside { edge, offset } = point {
            weights[edge.index()] += sign * offset / graph.length(edge);
        }
    }
    Ok(weights)
}
