//! A stretch of path between two known values: a Brownian bridge that is known to stay in a band.
//!
//! Given its ends, a gap is independent of the rest of the field. So every question about a field comes down to three
//! about gaps: whether one stays in a band, where it first leaves, and what its value is at a given time.

use crate::Band;
use crate::circle::NEGLIGIBLE;
use crate::survival::Clearance;
use cablefield_numerics::Stream;

/// A bridge on the line, conditioned to stay in a band. Its ends may be on the band's walls.
///
/// Drawing is by rejection. The expected number of tries is a few, unless the gap lasts far longer than the square of
/// the band's width; an exploration leaves such a gap as rarely as it is costly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// The values at its start and at its end.
    pub ends: [f64; 2],
    /// Its duration, which is positive.
    pub t: f64,
    /// The band that it stays in.
    pub within: Band,
}

impl Gap {
    /// A bridge about which nothing more is known.
    #[inline]
    pub fn free(start: f64, end: f64, t: f64) -> Self {
        Self { ends: [start, end], t, within: Band::ALL }
    }

    /// The same path, run backwards.
    #[inline]
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { ends: [self.ends[1], self.ends[0]], ..self }
    }

    /// Whether `value` is on or beyond a wall of `band` that this path can reach.
    #[inline]
    pub(crate) fn is_past(&self, band: Band, value: f64) -> bool {
        ((value <= band.low) & (band.low > self.within.low)) | ((value >= band.high) & (band.high < self.within.high))
    }

    /// The chance that it stays in `band`.
    #[inline]
    pub fn stay_probability(&self, band: Band) -> f64 {
        if band.includes(self.within) {
            return 1.0;
        }
        if self.is_past(band, self.ends[0]) | self.is_past(band, self.ends[1]) {
            return 0.0;
        }
        let survival = |band: Band| Clearance::new(self.ends, band, self.t).survival(self.t);
        if self.within == Band::ALL {
            survival(band)
        } else {
            (survival(band.meet(self.within)) / survival(self.within)).min(1.0)
        }
    }

    /// Draws the value at the time that is `before` from its start and `after` from its end. Both are positive.
    pub fn value(&self, before: f64, after: f64, rng: &mut Stream) -> f64 {
        if after < before {
            return self.reversed().value(after, before, rng);
        }
        let t = before + after;
        let clearance = Clearance::new(self.ends, self.within, self.t);
        let share = before / t;
        let deviation = (before * after / t).sqrt();
        if clearance.exponent(0, t).min(clearance.exponent(1, t)) > 2.0 * NEGLIGIBLE {
            return self
                .within
                .nearest(self.ends[0] + share * (self.ends[1] - self.ends[0]) + deviation * rng.normal());
        }
        // Kept off one wall, the path is the norm of a bridge in three dimensions, to a point of a sphere whose
        // direction has density ∝ exp(κ cos). The other wall is left to rejection.
        let wall = usize::from(clearance.start[1] < clearance.start[0]);
        let start = clearance.start[wall];
        let end = clearance.end[wall];
        let kappa = start * end / t;
        // The second leg misses the other wall at most this often, however far from it the value is.
        let ceiling = -(-2.0 * clearance.end[1 - wall] * clearance.width() / after).exp_m1();
        loop {
            let versine = (truncated_exponential(2.0 * kappa, rng) / kappa).min(2.0);
            let along = start + share * (end * (1.0 - versine) - start) + deviation * rng.normal();
            let across = share * end * (versine * (2.0 - versine)).sqrt() + deviation * rng.normal();
            let distance = (along * along + across * across + (deviation * rng.normal()).powi(2)).sqrt();
            let value = [self.within.low + distance, self.within.high - distance][wall];
            let misses = |ends, t| Clearance::new(ends, self.within, t).survival_given(wall, t);
            let accepted = clearance.width().is_infinite()
                || (distance < clearance.width()
                    && rng.uniform() * ceiling
                        < misses([self.ends[0], value], before) * misses([value, self.ends[1]], after));
            if accepted {
                return value;
            }
        }
    }
}

/// An exponential number of mean 1, given that it is below `limit`.
#[inline]
pub(crate) fn truncated_exponential(limit: f64, rng: &mut Stream) -> f64 {
    -(rng.uniform() * (-limit).exp_m1()).ln_1p()
}
