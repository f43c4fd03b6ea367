//! The Ornstein–Uhlenbeck bridge of the massive free field, with weight exp(−∫ (φ′² + k²φ²)/2) in time.
//!
//! It is a Brownian bridge on another clock. With a = sinh ks and b = sinh k(t − s),
//!
//! ```text
//! φ(s) = (a + b)/sinh kt · B(a/(a + b)),      B a bridge between the same ends, of duration sinh(kt)/k.
//! ```
//!
//! The factor is positive, so both have the same zeros. No other level survives the change.

use crate::cables::spin_of;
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

/// Whether `u` is below the chance that a Brownian bridge of this duration has no zero.
#[inline]
fn keeps_sign(start: f64, end: f64, duration: f64, u: f64) -> bool {
    start * end > 0.0 && (1.0 - u).ln() * duration > -2.0 * start * end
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
        keeps_sign(start[0], end[0], self.clock(t), u)
    }

    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin {
        let [before, after] = [before, after].map(|t| t.min(MEMORY / self.0));
        let gap = self.gap(leg, before + after);
        let (a, b) = (self.clock(before), self.clock(after));
        let stretch = gap.t / (a + b);
        spin_of(&[gap.value(a * stretch, b * stretch, rng) / stretch])
    }

    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize> {
        let (start, end) = (leg.ends[0][0], leg.ends[1][0]);
        let k = self.0;
        if leg.within != Some(band) && (leg.within.is_some() || start == 0.0 || !band.contains(start)) {
            legs.push(leg);
            return Some(legs.len() - 1);
        }
        let x = (k * leg.t).min(2.0 * MEMORY);
        let sinh = x.sinh();
        if leg.within.is_some() || keeps_sign(start, end, sinh / k, u) {
            legs.push(Leg { within: Some(band), ..leg });
            return None;
        }
        // The time s of the zero solves sinh ks / sinh k(t − s) = ratio.
        let exit = Gap::free(start, end, sinh / k).exit(band, rng);
        let decay = (-x).exp();
        let time = |own: f64, other: f64| (2.0 * own * sinh / (other + own * decay)).ln_1p() / (2.0 * k);
        let before = time(exit.before, exit.after);
        let after = time(exit.after, exit.before) + (leg.t - x / k).max(0.0);
        legs.push(Leg { within: Some(band), ..Leg::between([&[start], &[0.0]], before) });
        legs.push(Leg::between([&[0.0], &[end]], after));
        Some(legs.len() - 1)
    }
}
