//! Sweeps with mirrors that are aimed at the spins, for the cold, where a uniform mirror seldom cuts their cloud.
//!
//! The mirror passes within about √t of the spin at one end of a uniform edge. That spin's cluster stays as it is, so
//! the way back has the same chance.

use crate::markov::Move;
use crate::sweep::{Round, Sweep};
use cablefield_graph::{Blocks, Graph};
use cablefield_numerics::Key;

/// Aimed mirrors pay once an edge is this short.
const AIM_BELOW: f64 = 0.4;

const MIRRORS_A_DIRECTION: u64 = 3;

pub(crate) struct AimedReflections {
    /// The number of directions in which a spin can move.
    directions: u64,
}

impl AimedReflections {
    /// The move, unless uniform mirrors do as well.
    pub fn if_useful(graph: &Graph, beta: f64, directions: usize) -> Option<Self> {
        Self::is_cold(graph, beta).then_some(Self { directions: directions as u64 })
    }

    /// Whether uniform mirrors are slow.
    pub fn is_cold(graph: &Graph, beta: f64) -> bool {
        graph.lengths().min < AIM_BELOW * beta && graph.edge_count() > 0
    }
}

impl<S: Round> Move<S> for AimedReflections {
    fn apply(&mut self, spins: &mut S, sweep: &mut Sweep, key: Key) {
        let graph = spins.graph().clone();
        for turn in 0..self.directions * MIRRORS_A_DIRECTION {
            let key = key.named("aimed").with(turn);
            let mut rng = key.stream();
            let Ok(edge) = graph.edge(rng.below(graph.edge_count())) else { return };
            let vertex = graph.ends(edge)[rng.below(2)];
            let scale = (graph.length(edge) / spins.beta()).min(1.0).sqrt();
            let mirror = spins.aimed_mirror(vertex, scale, &mut rng);
            let mut held = graph.boundary_mask().clone();
            held.insert(vertex);
            sweep.reflect_around(spins, &mirror, &held, key);
        }
    }
}
