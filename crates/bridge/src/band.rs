//! The two spaces that a field takes its values in, and the bands of them that explorations stay in.

use crate::circle::wrap_x8;
use crate::wrap;
use cablefield_numerics::{Result, ensure};
use fearless_simd::{f64x8, prelude::*};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// The largest size of a value at a vertex, or of an angle. Beyond it, rounding swamps what a bridge does.
const LARGEST_VALUE: f64 = 1e12;

/// Fails, with its `name`, unless a value is within the limit on its size.
#[inline]
pub fn check_value(value: f64, name: impl FnOnce() -> String) -> Result<()> {
    ensure!(value.abs() <= LARGEST_VALUE, "{} must be from -1e12 to 1e12, not {value:e}", name());
    Ok(())
}

/// A closed interval of values. Either wall may be infinite. On the circle it is an arc, at most 2π wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The lower wall.
    pub low: f64,
    /// The upper wall.
    pub high: f64,
}

impl Band {
    /// The whole line.
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// Whether a value lies in it.
    #[inline(always)]
    pub fn contains(self, value: f64) -> bool {
        (self.low <= value) & (value <= self.high)
    }

    /// Whether all of `other` lies in it.
    #[inline(always)]
    pub fn includes(self, other: Self) -> bool {
        (self.low <= other.low) & (other.high <= self.high)
    }

    /// Whether it is π wide, to within rounding.
    #[doc(hidden)]
    pub fn is_half_circle(self) -> bool {
        (self.high - self.low - PI).abs() < 1e-12
    }

    /// The values that lie in both.
    #[inline(always)]
    #[must_use]
    #[doc(hidden)]
    pub fn meet(self, other: Self) -> Self {
        Self { low: larger(self.low, other.low), high: smaller(self.high, other.high) }
    }

    /// The value in it that is nearest to `value`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn nearest(self, value: f64) -> f64 {
        smaller(larger(value, self.low), self.high)
    }
}

/// `f64::max` in one instruction, for numbers that are not NaN.
#[inline(always)]
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Where a field takes its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Heights.
    Line,
    /// Angles. Along an edge they are lifted to the line, from the angle at its tail.
    Circle,
}

impl Space {
    /// Fails unless `band` is an interval, or on the circle an arc.
    #[doc(hidden)]
    pub fn check(self, Band { low, high }: Band) -> Result<()> {
        ensure!(!low.is_nan() && !high.is_nan(), "a level must be a number, not NaN");
        ensure!(low < high, "the band from {low} to {high} is upside down or empty: pass the lower level first");
        ensure!(self == Self::Line || high - low <= TAU, "the arc from {low} to {high} is wider than the circle, 2π");
        if self == Self::Circle {
            check_value(low, || "the end of an arc".into())?;
        }
        Ok(())
    }

    /// The band of the values at or above `level`. On the circle it ends at π, so that these bands nest.
    pub fn above(self, level: f64) -> Result<Band> {
        ensure!(level.is_finite(), "a level must be a finite number, not {level}");
        ensure!(
            self == Self::Line || (-PI..PI).contains(&level),
            "the level of an angle must be from -π to below π, not {level}"
        );
        Ok(Band { low: level, high: if self == Self::Circle { PI } else { f64::INFINITY } })
    }

    /// The two signs; on the circle, the half circle around `axis` and the opposite one.
    #[doc(hidden)]
    pub fn halves(self, axis: f64) -> Result<[Band; 2]> {
        ensure!(axis.is_finite(), "an axis must be a finite angle, not {axis}");
        check_value(axis, || "an axis".into())?;
        ensure!(
            self == Self::Circle || axis == 0.0,
            "heights have no axis: their clusters are by sign, or above a level"
        );
        Ok(match self {
            Self::Line => [Band { low: 0.0, ..Band::ALL }, Band { high: 0.0, ..Band::ALL }],
            Self::Circle => {
                [wrap(axis), wrap(axis) + PI].map(|middle| Band { low: middle - FRAC_PI_2, high: middle + FRAC_PI_2 })
            }
        })
    }

    /// A lifted value as users see it.
    #[inline(always)]
    #[doc(hidden)]
    pub fn report(self, value: f64) -> f64 {
        if self == Self::Circle { wrap(value) } else { value }
    }

    /// [`Space::report`] for eight values.
    #[inline(always)]
    #[doc(hidden)]
    pub fn report_x8<S: Simd>(self, values: f64x8<S>) -> f64x8<S> {
        if self == Self::Circle { wrap_x8(values) } else { values }
    }

    /// The copy of a band on the line that is nearest to a lifted value.
    #[inline(always)]
    #[doc(hidden)]
    pub fn lift(self, band: Band, value: f64) -> Band {
        if self == Self::Line {
            return band;
        }
        let shift = crate::circle::whole_turns(value - (band.low + band.high) / 2.0) * TAU;
        Band { low: band.low + shift, high: band.high + shift }
    }

    /// Whether two bands share at most their walls. Those of arcs are rounded.
    #[inline(always)]
    #[doc(hidden)]
    pub fn are_apart(self, a: Band, b: Band) -> bool {
        let both = a.meet(self.lift(b, (a.low + a.high) / 2.0));
        both.high - both.low <= if self == Self::Line { 0.0 } else { 1e-14 }
    }

    /// Whether a value lies in a band.
    #[inline(always)]
    pub fn holds(self, band: Band, value: f64) -> bool {
        self.lift(band, value).contains(value)
    }

    /// [`Space::lift`] for eight values: the lower and the upper walls.
    #[inline(always)]
    pub(crate) fn lift_x8<S: Simd>(self, band: Band, values: f64x8<S>) -> [f64x8<S>; 2] {
        let (low, high) = (f64x8::splat(values.token(), band.low), f64x8::splat(values.token(), band.high));
        if self == Self::Line {
            return [low, high];
        }
        let shift = ((values - (band.low + band.high) / 2.0) * (1.0 / TAU)).round_ties_even() * TAU;
        [low + shift, high + shift]
    }

    /// [`Space::holds`] for eight values, as bits.
    #[inline(always)]
    #[doc(hidden)]
    pub fn holds_x8<S: Simd>(self, band: Band, values: f64x8<S>) -> u64 {
        let [low, high] = self.lift_x8(band, values);
        (low.simd_le(values) & values.simd_le(high)).to_bitmask()
    }
}
