//! The Ornstein–Uhlenbeck bridge of the massive free field, with weight exp(−∫ (φ′² + k²φ²)/2) in time.
//!
//! It is a Brownian bridge on another clock. With a = sinh ks and b = sinh k(t − s),
//!
//! ```text
//! φ(s) = (a + b)/sinh kt · B(a/(a + b)),      B a bridge between the same ends, of duration sinh(kt)/k.
//! ```
//!
//! The factor is positive, so both have the same zeros. No other level survives the change.

use crate::{Band, BridgeLaw, Gap, Leg, Spin};
use cablefield_numerics::{Result, Stream, ensure};

/// After this many correlation times, the path has forgotten its start to within rounding.
const MEMORY: f64 = 40.0;

/// Bridges that are pulled towards 0 at this rate: the mass times β.
#[derive(Clone, Copy, Debug)]
pub struct Massive(pub f64);

impl Massive {
    fn clock(self, t: f64) -> f64 {
        (self.0 * t).min(2.0 * MEMORY).sinh() / self.0
    }

    fn gap(self, leg: &Leg, t: f64) -> Gap {
        Gap { ends: [leg.ends[0][0], leg.ends[1][0]], t: self.clock(t), within: leg.within.unwrap_or(Band::ALL) }
    }
}

impl BridgeLaw for Massive {
    fn check(&self, Band { low, high }: Band) -> Result<()> {
        ensure!(
            (low == 0.0 && high.is_infinite()) || (high == 0.0 && low.is_infinite()),
            "with a mass, only the level 0 has exact sets: ask for clusters by sign"
        );
        Ok(())
    }

    fn stays(&self, [start, end]: [&[f64]; 2], t: f64, _: Band, u: f64) -> bool {
        (1.0 - u).ln() * self.clock(t) > -2.0 * start[0] * end[0]
    }

    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin {
        let [before, after] = [before, after].map(|t| t.min(MEMORY / self.0));
        let gap = self.gap(leg, before + after);
        let (a, b) = (self.clock(before), self.clock(after));
        let stretch = gap.t / (a + b);
        Spin::from_elem(gap.value(a * stretch, b * stretch, rng) / stretch, 1)
    }

    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize> {
        let (start, end) = (leg.ends[0][0], leg.ends[1][0]);
        let k = self.0;
        if leg.within != Some(band) && (leg.within.is_some() || start == 0.0 || !band.contains(start)) {
            legs.push(leg);
            return Some(legs.len() - 1);
        }
        if leg.within.is_some() || self.stays([&[start], &[end]], leg.t, band, u) {
            legs.push(Leg { within: Some(band), ..leg });
            return None;
        }
        // The time s of the zero solves sinh ks / sinh k(t − s) = ratio.
        let exit = self.gap(&leg, leg.t).exit(band, rng);
        let x = (k * leg.t).min(2.0 * MEMORY);
        let time = |own: f64, other: f64| (2.0 * own * x.sinh() / (other + own * (-x).exp())).ln_1p() / (2.0 * k);
        let before = time(exit.before, exit.after);
        let after = time(exit.after, exit.before) + (leg.t - x / k).max(0.0);
        let [first, second] = leg.split(Spin::from_elem(0.0, 1), before, after);
        legs.extend([Leg { within: Some(band), ..first }, second]);
        Some(legs.len() - 1)
    }
}
