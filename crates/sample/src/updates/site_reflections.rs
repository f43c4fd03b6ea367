//! Single integer heights, each in turn mirrored in the mean of its neighbours, or drawn afresh.
//!
//! A mirror of the whole field moves only what lies near its level, so it leaves most of a slope as it was. Given its
//! neighbours, a height has the weight exp(−K(h − μ)²/2), with K = Σ 1/t and μ their mean. Here it is offered m − h, for
//! a whole m next to 2μ, and Metropolis's rule decides. That costs little energy or none, so a kink runs along its step
//! and long waves travel, where a heat-bath would only let them diffuse. The heat-bath is needed to change the energy.

use super::Sites;
use crate::heights::Heights;
use crate::markov::Move;
use crate::sweep::Sweep;
use cablefield_bridge::lift_head;
use cablefield_numerics::Key;
use std::f64::consts::TAU;
use std::sync::Arc;

/// A height is drawn afresh with this chance.
const HEAT_BATH: f64 = 1.0 / 8.0;

pub(crate) struct SiteReflections(pub Arc<Sites>);

impl Move<Heights> for SiteReflections {
    fn apply(&mut self, spins: &mut Heights, _: &mut Sweep, key: Key) {
        let heat_bath = key.named("heat-bath");
        self.0.redraw(&mut spins.heights, key, |site, rng| {
            let stiffness: f64 = site.neighbours().map(|(_, own)| own).sum();
            let pull: f64 = site.neighbours().map(|(height, own)| own * (height - site.value)).sum();
            // This is μ − h.
            let way = pull / stiffness;
            if rng.uniform() < HEAT_BATH {
                return site.value + discrete_gaussian(way, stiffness.recip(), heat_bath, site.vertex as u64);
            }
            let step = (2.0 * way + rng.uniform()).floor();
            let is_accepted = stiffness * step * (step / 2.0 - way) < rng.exponential();
            site.value + if is_accepted { step } else { 0.0 }
        });
    }
}

/// A whole number n with the weight exp(−(n − centre)²/2 variance). It is the winding of a circle bridge.
fn discrete_gaussian(centre: f64, variance: f64, key: Key, index: u64) -> f64 {
    let nearest = centre.round();
    nearest + (lift_head(TAU * (centre - nearest), 0.0, TAU * TAU * variance, key, index) / TAU).round()
}
