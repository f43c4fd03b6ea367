//! Single Ising spins, each in turn flipped by Metropolis's rule.
//!
//! A step in an interface moves at no cost, but a cluster moves it only when two bonds happen to be closed. Here it
//! moves at once, and even runs on along the order of the vertices.

use super::Sites;
use crate::markov::Move;
use crate::sweep::Sweep;
use crate::vectors::UnitVectors;
use cablefield_numerics::Key;
use std::sync::Arc;

/// A flip is not even tried with this chance, so that no spin flips in step with the sweeps.
const LAZINESS: f64 = 1.0 / 16.0;

pub(crate) struct SiteFlips(pub Arc<Sites>);

impl Move<UnitVectors> for SiteFlips {
    fn apply(&mut self, spins: &mut UnitVectors, _: &mut Sweep, key: Key) {
        let signs = spins.signs_mut();
        let mut rng = key.named("sites").stream();
        self.0.for_each(|vertex, neighbours| {
            let field: f64 = neighbours.iter().map(|&(other, stiffness)| stiffness * signs[other]).sum();
            let cost = 2.0 * field * signs[vertex];
            if cost < rng.exponential() && rng.uniform() > LAZINESS {
                signs[vertex] = -signs[vertex];
            }
        });
    }
}
