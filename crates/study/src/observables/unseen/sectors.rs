//! The chance that angles between unequal boundary values are in another winding sector than the likeliest.
//!
//! Let the boundary values lie in an arc of width w. Turning some of them by 2π costs 2π(π − w)KC or more, with K the
//! stiffness of an edge of length 1 and C the conductance between those and the others. And C is at least 1 over the
//! length of a path between them. So the chance is at most 2 exp(−2π(π − w)K/D), with D the longest such path that
//! can be needed; for w ≥ π there is no bound.

use crate::observables::probe::has_free_neighbour;
use cablefield_bridge::{Weight, wrap};
use cablefield_graph::Graph;
use cablefield_sample::{Bridges, Kind, Model};
use std::f64::consts::{PI, TAU};

/// A bound on that chance. It is 0 for a boundary with one value, and for spins that have no sectors.
pub fn other_sector(model: &dyn Model) -> f64 {
    let stiffness = match (model.kind(), model.bridges()) {
        (Kind::Angles, Bridges::Bonds(Some(weight))) => least_stiffness(&weight),
        (Kind::Angles, _) => 1.0,
        (Kind::Vectors { width: 2, .. }, _) => least_stiffness(&Weight::XY),
        _ => return 0.0,
    };
    let width = width_of_boundary(model.graph());
    if width == 0.0 {
        return 0.0;
    }
    let cost = TAU * (PI - width) * stiffness * model.beta() / longest_gap(model.graph());
    (2.0 * (-cost).exp()).min(1.0)
}

/// The greatest K with −ln w(θ) ≥ Kθ²/2 at π, π/2, π/4 and so on, for an edge of duration 1.
fn least_stiffness(weight: &Weight) -> f64 {
    let angles = (0..8).map(|halvings| PI / f64::from(1 << halvings));
    angles.map(|angle| -2.0 * weight.ratio(1.0, angle, 0.0).ln() / (angle * angle)).fold(f64::INFINITY, f64::min)
}

/// The width of the shortest arc that holds all the boundary values which a free vertex feels.
fn width_of_boundary(graph: &Graph) -> f64 {
    if graph.only_boundary_value().is_some() {
        return 0.0;
    }
    let felt = graph.boundary().iter().filter(|&&(vertex, _)| has_free_neighbour(graph, vertex));
    let mut angles: Vec<f64> = felt.map(|&(_, angle)| wrap(angle)).collect();
    angles.sort_by(f64::total_cmp);
    let (Some(first), Some(last)) = (angles.first(), angles.last()) else { return 0.0 };
    angles.windows(2).map(|pair| TAU - (pair[1] - pair[0])).fold(last - first, f64::min)
}

/// However the boundary is parted in two, some path of at most this length joins the parts.
pub(super) fn longest_gap(graph: &Graph) -> f64 {
    if let Some(lattice) = graph.lattice() {
        return lattice.sides().iter().map(|side| side - 1).sum::<usize>() as f64 * graph.lengths().max;
    }
    let distances = graph.distances_to_boundary().into_iter().filter(|distance| distance.is_finite());
    2.0 * distances.fold(0.0, f64::max) + graph.lengths().max
}
