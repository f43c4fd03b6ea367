//! The Ornstein–Uhlenbeck bridge of the massive free field, with weight exp(−∫ (φ′² + k²φ²)/2) in time.
//!
//! It is a Brownian bridge on another clock. With a = sinh ks and b = sinh k(t − s),
//!
//! ```text
//! φ(s) = (a + b)/sinh kt · B(a/(a + b)),      B a bridge between the same ends, of duration sinh(kt)/k.
//! ```
//!
//! The factor is positive, so both have the same zeros. No other level survives the change.

use crate::cables::{remembering, spin_of};
use crate::{Band, BridgeLaw, Departure, Exit, Gap, Leg, Spin, Walk};
use cablefield_numerics::{Result, Stream, ensure};

/// After this many correlation times, the path has forgotten its start to within rounding.
const MEMORY: f64 = 40.0;

/// Bridges that are pulled towards 0 at this rate: the mass times β.
#[derive(Clone, Copy, Debug)]
pub struct Massive(pub f64);

/// A duration t, as x = kt, sinh x and exp(−x). What is beyond the path's memory is left out.
#[derive(Clone, Copy)]
struct Span {
    x: f64,
    sinh: f64,
    decay: f64,
}

impl Massive {
    fn clock(self, t: f64) -> f64 {
        (self.0 * t).min(2.0 * MEMORY).sinh() / self.0
    }

    fn span(self, t: f64) -> Span {
        let x = (self.0 * t).min(2.0 * MEMORY);
        Span { x, sinh: x.sinh(), decay: (-x).exp() }
    }

    /// The first zero on the Brownian clock, of a walk that starts in `band`.
    #[inline(always)]
    fn brownian_exit(self, [start, end]: [f64; 2], span: Span, band: Band, u: f64, rng: &mut Stream) -> Option<Exit> {
        let duration = span.sinh / self.0;
        (!keeps_sign(start, end, duration, u)).then(|| Gap::free(start, end, duration).exit(band, rng))
    }

    /// The same zero in time. Its time s solves sinh ks / sinh k(t − s) = before/after.
    #[inline(always)]
    fn departure(self, Exit { before, after, .. }: Exit, t: f64, Span { x, sinh, decay }: Span) -> Departure {
        let k = self.0;
        let time = |own: f64, other: f64| (2.0 * own * sinh / (other + own * decay)).ln_1p() / (2.0 * k);
        Departure {
            before: time(before, after),
            after: time(after, before) + (t - x / k).max(0.0),
            spin: spin_of(&[0.0]),
        }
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

    fn stay(&self, walks: &[Walk], _: Band) -> Vec<bool> {
        let mut clock = remembering(|t| self.clock(t));
        walks.iter().map(|&Walk { ends: [start, end], t, u, .. }| keeps_sign(start[0], end[0], clock(t), u)).collect()
    }

    /// Each stage has a loop of its own, since short chains of dependent steps keep the processor full.
    fn leave(&self, walks: &mut [Walk], band: Band) -> Vec<Option<Departure>> {
        let spans = Vec::from_iter(walks.iter().map(|walk| walk.t).map(remembering(|t| self.span(t))));
        let exits =
            Vec::from_iter(walks.iter_mut().zip(&spans).map(|(Walk { ends, u, rng, .. }, &span)| {
                self.brownian_exit(ends.map(|end| end[0]), span, band, *u, rng)
            }));
        let depart = |((walk, span), exit): ((&Walk, Span), Option<Exit>)| {
            if walk.ends[0][0] == 0.0 {
                Some(Departure::at_once(walk))
            } else {
                Some(self.departure(exit?, walk.t, span))
            }
        };
        walks.iter().zip(spans).zip(exits).map(depart).collect()
    }

    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin {
        let [before, after] = [before, after].map(|t| t.min(MEMORY / self.0));
        let ends = [leg.ends[0][0], leg.ends[1][0]];
        let gap = Gap { ends, t: self.clock(before + after), within: leg.within.unwrap_or(Band::ALL) };
        let (a, b) = (self.clock(before), self.clock(after));
        let stretch = gap.t / (a + b);
        spin_of(&[gap.value(a * stretch, b * stretch, rng) / stretch])
    }

    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize> {
        if leg.within == Some(band) {
            legs.push(leg);
            return None;
        }
        let start = leg.ends[0][0];
        if leg.within.is_some() || start == 0.0 || !band.contains(start) {
            legs.push(leg);
            return Some(legs.len() - 1);
        }
        let span = self.span(leg.t);
        let Some(exit) = self.brownian_exit([start, leg.ends[1][0]], span, band, u, rng) else {
            legs.push(Leg { within: Some(band), ..leg });
            return None;
        };
        let departure = self.departure(exit, leg.t, span);
        Some(leg.cut(band, spin_of(&[0.0]), departure, legs))
    }
}
