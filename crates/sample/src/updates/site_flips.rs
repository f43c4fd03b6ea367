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
        self.0.redraw(spins.signs_mut(), key, |site, rng| {
            let field: f64 = site.neighbours().map(|(sign, stiffness)| stiffness * sign).sum();
            let cost = 2.0 * field * site.value;
            if cost < rng.exponential() && rng.uniform() > LAZINESS { -site.value } else { site.value }
        });
    }
}
