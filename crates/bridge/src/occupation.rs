//! The occupation of a loop soup along an edge: a sum of squared Bessel bridges.
//!
//! A gap of duration t has the occupations a and b at its ends, and the *shape* α + n, for the intensity α and n
//! crossings. At the time s, with u = t − s,
//!
//! ```text
//! j_a ~ Poisson(a u/ts),   j_b ~ Poisson(b s/tu),   L_s = (su/t) · Gamma(shape + j_a + j_b),
//! ```
//!
//! and its two parts are gaps whose shapes are greater by 2j_a and 2j_b.
//!
//! Only a shape below 1 allows a zero inside. With G ~ Gamma(1 − shape) and E exponential, there is one if ab/t² < GE,
//! and the first is then at t/(1 + tG/a). Up to that zero the gap has the shape 2 − α, and beyond it the shape α.

use cablefield_numerics::Stream;

/// An occupation that is positive is given as at least this. At a tiny intensity most would underflow to 0.
pub const LEAST_OCCUPATION: f64 = f64::MIN_POSITIVE;

/// The occupation between two points at which it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OccupationGap {
    /// The occupations at its start and at its end.
    pub ends: [f64; 2],
    /// Its duration, which is positive.
    pub t: f64,
    /// The intensity plus the number of its crossings.
    pub shape: f64,
}

/// The first and the last zero of a gap, as the three durations that they cut it into. Each is accurate, however small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zeros {
    /// From the start to the first zero.
    pub before: f64,
    /// From the first zero to the last.
    pub between: f64,
    /// From the last zero to the end.
    pub after: f64,
}

impl OccupationGap {
    /// Draws whether it has a zero. With a shape of 1 or more it has none, whatever its ends.
    #[inline]
    pub fn has_zero(&self, rng: &mut Stream) -> bool {
        self.deciding_gamma(rng).is_some()
    }

    /// Draws whether it has a zero, and if so the first and the last.
    pub fn zeros(&self, rng: &mut Stream) -> Option<Zeros> {
        let gamma = self.deciding_gamma(rng)?;
        let [before, rest] = first_zero(self.ends[0], self.t, gamma);
        let [after, between] = first_zero(self.ends[1], rest, self.gamma(rng));
        Some(Zeros { before, between, after })
    }

    /// Draws the first and the last zero, given that it has one. That takes as many tries as it is rare.
    pub fn zeros_given_one(&self, rng: &mut Stream) -> Zeros {
        loop {
            if let Some(zeros) = self.zeros(rng) {
                return zeros;
            }
        }
    }

    /// G, if it and E give a zero.
    #[inline]
    fn deciding_gamma(&self, rng: &mut Stream) -> Option<f64> {
        if self.shape >= 1.0 {
            return None;
        }
        let gamma = self.gamma(rng);
        (tightness(self.ends, self.t) / gamma <= rng.exponential()).then_some(gamma)
    }

    /// G, which is never 0.
    #[inline]
    fn gamma(&self, rng: &mut Stream) -> f64 {
        rng.gamma(1.0 - self.shape).max(f64::MIN_POSITIVE)
    }

    /// Draws its two parts, which last `before` and `after`, when nothing is known of its zeros.
    pub fn split(&self, before: f64, after: f64, rng: &mut Stream) -> [Self; 2] {
        let [start, end] = self.ends;
        let t = before + after;
        let from_start = rng.poisson(start * (after / t) / before);
        let from_end = rng.poisson(end * (before / t) / after);
        let value = (before * (after / t) * rng.gamma(self.shape + from_start + from_end)).max(LEAST_OCCUPATION);
        [
            Self { ends: [start, value], t: before, shape: self.shape + 2.0 * from_start },
            Self { ends: [value, end], t: after, shape: self.shape + 2.0 * from_end },
        ]
    }

    /// As [`OccupationGap::split`], given that it has no zero inside. That takes as many tries as it is rare.
    pub fn split_given_no_zero(&self, before: f64, after: f64, rng: &mut Stream) -> [Self; 2] {
        loop {
            let parts = self.split(before, after, rng);
            if !parts.iter().any(|part| part.has_zero(rng)) {
                return parts;
            }
        }
    }
}

/// ab/t², on which the chance of a zero depends.
#[inline(always)]
pub(crate) fn tightness([a, b]: [f64; 2], t: f64) -> f64 {
    a * b / (t * t)
}

/// The durations before and after the first zero, seen from an end with this occupation.
fn first_zero(occupation: f64, t: f64, gamma: f64) -> [f64; 2] {
    let odds = occupation / t.max(f64::MIN_POSITIVE) / gamma;
    [t / (1.0 + odds.recip()), t / (1.0 + odds)]
}
