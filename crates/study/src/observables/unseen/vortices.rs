//! The events that move the vortex part v of a Villain field. In the cold nothing else does.
//!
//! Windings n on the edges have the weight exp(−2π²β‖Pn‖²), where P takes away their gradient part. One winding on an
//! edge of a lattice, which is a pair of vortices or their least loop, has ‖Pn‖² = 1 − R, with R the resistance between
//! its ends. It turns v_x − v_y by 2πc, c being the share of a current from x to y that takes this edge. And Σc² is the
//! resistance between x and y, so all pairs together lower ⟨cos k(v_x − v_y)⟩ by at most 2π²k²R(x, y) times their weight
//! for each sign.

use super::Unseen;
use super::sectors::longest_gap;
use cablefield_graph::Graph;
use std::f64::consts::PI;

/// The two signs of an event, and a factor of 2 for its wider kin, which are rarer.
const KINDS: f64 = 4.0;

fn chance(beta: f64, squared_norm: f64) -> f64 {
    KINDS * (-2.0 * PI * PI * beta * squared_norm).exp()
}

/// The pairs on a lattice whose neighbours have at most this resistance, as one event of the `largest` size whose chance
/// gives their whole effect. A pair on every edge in turn would change the estimate by `total`. Both sizes are shares of
/// the estimate.
pub fn pairs(beta: f64, neighbour_resistance: f64, largest: f64, total: f64) -> Unseen {
    let events = if largest > 0.0 { total / largest } else { 0.0 };
    Unseen::times_mean(largest, events * chance(beta, 1.0 - neighbour_resistance))
}

/// A bound on the chance of a pair on any of this many edges, whose ends have at most this resistance.
pub fn chance_of_pairs(beta: f64, neighbour_resistance: f64, edges: usize) -> f64 {
    edges as f64 * chance(beta, 1.0 - neighbour_resistance)
}

/// The `total` of [`pairs`], for cos k(v_x − v_y) with this resistance between x and y.
pub fn effect_of_pairs(rate: u32, resistance: f64) -> f64 {
    2.0 * (PI * f64::from(rate)).powi(2) * resistance
}

/// A winding around any axis of a torus, whose size is this share of the estimate. Along a side L, it has ‖Pn‖² = V/L².
pub fn winding(beta: f64, sides: &[usize], size: f64) -> Unseen {
    let vertices: f64 = sides.iter().map(|&side| side as f64).product();
    let chances = sides.iter().filter(|&&side| side >= 2).map(|&side| chance(beta, vertices / (side as f64).powi(2)));
    Unseen::times_mean(size, chances.sum())
}

/// A bound on the chance that v is not constant, on any graph. Some cycle of a basis must then wind, and one of length D
/// does so with a chance of at most 2 exp(−2π²β/D). Unequal boundary values leave no bound.
pub fn chance_of_any(graph: &Graph, beta: f64) -> f64 {
    let pinned = graph.pinned();
    let cycles = graph.edge_count() + pinned.boundary().len() - graph.vertex_count();
    if cycles == 0 {
        return 0.0;
    }
    if graph.only_boundary_value().is_none() {
        return 1.0;
    }
    let longest = longest_gap(&pinned) + 2.0 * graph.lengths().max;
    (cycles as f64 * chance(beta, 1.0 / longest)).min(1.0)
}
