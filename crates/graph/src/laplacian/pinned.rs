//! A solved graph with more pins: what a set makes of it.

use super::capacitance::{Capacitance, Pin};
use super::{Laplacian, Noise, Solver};
use crate::{Graph, Vertex};

/// A sparse factor costs at least this many solves.
const SOLVES_OF_A_FACTOR: usize = 24;

/// With lengths of a wider range, the Green function of a factor is too coarse to be inverted.
const WIDEST_RANGE: f64 = 1e3;

pub(crate) struct Pinned<'a> {
    laplacian: &'a Laplacian,
    capacitance: Capacitance,
}

impl Laplacian {
    /// This operator of its `graph` with these pins on vertices, if that is quicker than to solve anew.
    pub(crate) fn with_pins(&self, graph: &Graph, pins: &[Pin]) -> Option<Pinned<'_>> {
        let capacitance = match &self.solver {
            Solver::Embedded(embedded) => embedded.with_pins(pins),
            Solver::Direct(..) => {
                let lengths = graph.lengths();
                // A mass may be all that grounds the graph, however slight.
                if pins.len() > SOLVES_OF_A_FACTOR || lengths.max > WIDEST_RANGE * lengths.min || self.mass > 0.0 {
                    return None;
                }
                Capacitance::by_columns(pins.to_vec(), self.vertices, |column| self.solve(column, None))
            }
            Solver::GaussSeidel(..) | Solver::Sparsified(..) | Solver::Renumbered(..) => None,
        };
        Some(Pinned { laplacian: self, capacitance: capacitance? })
    }
}

impl Pinned<'_> {
    /// The potential of a few charges with the pins at their targets, plus the noise of the pinned graph.
    pub fn solve(&self, charges: &[(Vertex, f64)], targets: &[f64], noise: Option<Noise>) -> Vec<f64> {
        let mut values = self.laplacian.spread(charges);
        let charged = charges.iter().any(|&(_, charge)| charge != 0.0);
        if let Solver::Embedded(embedded) = &self.laplacian.solver {
            embedded.solve(&mut values, charged, noise, Some((&self.capacitance, targets)));
        } else {
            self.laplacian.apply(&mut values, charged, noise);
            self.capacitance.hold(&mut values, targets, noise);
        }
        values
    }

    /// Twice the energy of the potential that has the pins at these targets, and no other charge.
    pub fn energy(&self, targets: &[f64]) -> f64 {
        self.capacitance.energy(targets)
    }
}
