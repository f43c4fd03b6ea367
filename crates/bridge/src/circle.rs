//! The heat kernel of the circle, which is the Villain weight.
//!
//! ```text
//! p_t(x) = Σₙ γ_t(x + 2πn)                              images, for t < 2π
//!        = (1 + 2 Σ_{k≥1} exp(−k²t/2) cos kx) / 2π       modes, the Poisson dual, for t ≥ 2π
//! ```

use cablefield_numerics::vector::ROUNDER;
use fearless_simd::{f64x8, prelude::*};
use std::f64::consts::{PI, TAU};

/// π less the nearest `f64`.
pub(crate) const PI_REST: f64 = 1.224_646_799_147_353_2e-16;

/// e to the minus this is below rounding, so a series stops at such a term.
pub(crate) const NEGLIGIBLE: f64 = 39.0;

/// The whole number of turns nearest to an angle. Outside vector code, `round_ties_even` would be a call to the C library.
#[inline(always)]
pub(crate) fn whole_turns(x: f64) -> f64 {
    (x * (1.0 / TAU) + ROUNDER) - ROUNDER
}

/// The angle in (−π, π] that equals `x` on the circle. It is NaN unless `x` is finite.
#[inline(always)]
pub fn wrap(x: f64) -> f64 {
    let turns = whole_turns(x);
    let angle = (x - turns * TAU) - turns * (2.0 * PI_REST);
    if angle <= -PI || angle > PI { PI } else { angle }
}

/// [`wrap`] for eight angles, to the bit.
#[inline(always)]
pub(crate) fn wrap_x8<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let turns = (x * (1.0 / TAU) + ROUNDER) - ROUNDER;
    let angle = (x - turns * TAU) - turns * (2.0 * PI_REST);
    (angle.simd_le(-PI) | angle.simd_gt(PI)).select(f64x8::splat(x.token(), PI), angle)
}

/// Whether a kernel has a value for this duration and these places. Elsewhere its series may never end.
#[inline]
pub(crate) fn is_in_domain(t: f64, places: &[f64]) -> bool {
    t > 0.0 && places.iter().all(|place| place.is_finite())
}

/// The images of x in [−π, π] other than itself, nearest first: the turns n, and γ_t(x + 2πn)/γ_t(x).
#[inline]
pub(crate) fn images(t: f64, x: f64) -> impl Iterator<Item = (f64, f64)> {
    let away = 1f64.copysign(x);
    let turns = (2..).map(move |k: i32| f64::from(k / 2) * if k % 2 == 0 { -away } else { away });
    let exponents = turns.map(move |n| (n, TAU * n * (PI * n + x) / t));
    exponents.take_while(|&(_, exponent)| exponent < NEGLIGIBLE).map(|(n, exponent)| (n, (-exponent).exp()))
}

/// The modes k ≥ 1 with their weights 2 exp(−k²t/2).
fn modes(t: f64) -> impl Iterator<Item = (f64, f64)> {
    let wavenumbers = (1..).map(f64::from).take_while(move |k| (k * k - 1.0) * t / 2.0 < NEGLIGIBLE);
    wavenumbers.map(move |k| (k, 2.0 * (-k * k * t / 2.0).exp()))
}

#[inline]
pub(crate) fn image_sum(t: f64, x: f64) -> f64 {
    images(t, x).map(|(_, weight)| weight).sum()
}

fn mode_sum(t: f64, x: f64) -> f64 {
    modes(t).map(|(k, weight)| weight * (k * x).cos()).sum()
}

/// ln p_t(x). It is finite where p_t(x) underflows, and NaN unless t > 0 and x is finite.
///
/// ```
/// # mod cablefield { pub use {cablefield_bridge::*}; }
/// let flat = cablefield::log_circle_kernel(1000.0, 0.7).exp();
/// assert!((flat - 1.0 / std::f64::consts::TAU).abs() < 1e-15);
/// ```
pub fn log_circle_kernel(t: f64, x: f64) -> f64 {
    if !is_in_domain(t, &[x]) {
        return f64::NAN;
    }
    let x = wrap(x);
    if t < TAU {
        -x * x / (2.0 * t) - 0.5 * (TAU * t).ln() + image_sum(t, x).ln_1p()
    } else {
        mode_sum(t, x).ln_1p() - TAU.ln()
    }
}

/// p_t(x)/p_t(y), for x and y in [−π, π].
#[inline]
pub(crate) fn kernel_ratio(t: f64, x: f64, y: f64) -> f64 {
    if t < TAU {
        ((y - x) * (y + x) / (2.0 * t)).exp() * (1.0 + image_sum(t, x)) / (1.0 + image_sum(t, y))
    } else {
        (1.0 + mode_sum(t, x)) / (1.0 + mode_sum(t, y))
    }
}

/// The first two derivatives of −ln p_t at x: the torque and the stiffness of an edge.
pub fn log_circle_kernel_slopes(t: f64, x: f64) -> [f64; 2] {
    if !is_in_domain(t, &[x]) {
        return [f64::NAN; 2];
    }
    let x = wrap(x);
    let add = |sums: [f64; 3], terms: [f64; 3]| [0, 1, 2].map(|i| sums[i] + terms[i]);
    if t < TAU {
        let [total, first, second] =
            images(t, x).map(|(n, weight)| [weight, weight * n, weight * n * n]).fold([1.0, 0.0, 0.0], add);
        let mean = first / total;
        let square = second / total;
        [(x + TAU * mean) / t, (1.0 - TAU * TAU * (square - mean * mean) / t) / t]
    } else {
        let terms = modes(t)
            .map(|(k, weight)| [(k * x).cos(), k * (k * x).sin(), k * k * (k * x).cos()].map(|term| weight * term));
        let [total, first, second] = terms.fold([1.0, 0.0, 0.0], add);
        [first / total, second / total + (first / total).powi(2)]
    }
}
