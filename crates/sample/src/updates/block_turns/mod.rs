//! Turning blocks of spins rigidly, each by as much as the edges out of it allow.
//!
//! A mirror refreshes an edge of duration t only if it passes within √t of the edge's spins, so reflections leave short
//! edges as they were. Here the blocks are single vertices, then pairs that short edges bind, and so on up. The edges
//! out of a block have a total stiffness K = Σ 1/t. It is turned by an angle near 1/√K, which changes no edge inside it,
//! and Metropolis's rule decides. So every scale of length moves at its own pace, and so do long waves.

mod hierarchy;

use crate::markov::{Move, Spins};
use crate::sweep::Sweep;
use cablefield_graph::Vertex;
use cablefield_numerics::{Key, Stream};
pub(crate) use hierarchy::Hierarchy;
use std::sync::Arc;

/// The best step for Metropolis's rule on a Gaussian, in standard deviations.
const STEP: f64 = 2.4;

/// This share of the steps has a random scale, for spins that are far from settled and weights that are not Gaussian.
const RANDOM_SCALES: f64 = 0.2;

/// Spins that have a symmetry with small steps: rotations, or for heights shifts.
pub(crate) trait Turnable: Spins {
    type Turn;

    /// A wider turn than this would gain nothing.
    const WIDEST_TURN: f64 = STEP;

    /// Comes before each pass over the blocks.
    fn choose_plane(&mut self, _rng: &mut Stream) {}

    /// Draws a symmetry that moves the spin at a vertex by about `angle`. Afterwards its inverse must be as likely.
    fn turn(&self, vertex: Vertex, angle: f64, rng: &mut Stream) -> Self::Turn;

    /// By how much ln w of an edge falls if its first end alone is turned.
    fn cost(&self, turn: &Self::Turn, ends: [Vertex; 2], length: f64) -> f64;

    fn apply_turn(&mut self, turn: &Self::Turn, vertex: Vertex);
}

pub(crate) struct BlockTurns(pub Arc<Hierarchy>);

impl<S: Turnable> Move<S> for BlockTurns {
    fn apply(&mut self, spins: &mut S, _: &mut Sweep, key: Key) {
        let mut rng = key.named("blocks").stream();
        spins.choose_plane(&mut rng);
        for block in self.0.blocks() {
            let mut scale = (STEP / (spins.beta() * block.conductance).sqrt()).min(S::WIDEST_TURN);
            if rng.uniform() < RANDOM_SCALES {
                // It is uniform in the logarithm, from a thirtieth of the usual scale to a radian.
                scale = (scale / 30.0).powf(rng.uniform());
            }
            let turn = spins.turn(block.members[0] as Vertex, scale * rng.normal(), &mut rng);
            let costs =
                block.exits.iter().map(|exit| spins.cost(&turn, exit.ends.map(|end| end as Vertex), exit.length));
            if costs.sum::<f64>() < rng.exponential() {
                block.members.iter().for_each(|&vertex| spins.apply_turn(&turn, vertex as Vertex));
            }
        }
    }
}
