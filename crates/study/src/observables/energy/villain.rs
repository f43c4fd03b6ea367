//! The action and the curvature of a Villain edge, whose weight at the angle x and the duration t is
//!
//! ```text
//! w = Σₙ exp(−uₙ),  uₙ = (x + 2πn)²/2t                            images
//!   = √(t/2π) (1 + 2 Σ_{k≥1} exp(−vₖ) cos kx),  vₖ = k²t/2        modes
//! ```
//!
//! So the action is the mean of uₙ over the images, and the curvature is its variance. Both are good to about 1e-6 for
//! one edge, and their rounding differs from edge to edge. The loops have no branches, so that they are vectorised.

use cablefield_graph::{BLOCK, Graph};
use cablefield_numerics::vector::{ROUNDER_F32, cosines};
use cablefield_numerics::vectorized;
use std::f64::consts::{PI, TAU};

/// Five images serve below this duration, and three modes from it on.
const LONG: f64 = 4.0;

/// Sets the action and the curvature of each edge, from the angle between its ends and its length.
pub(super) fn set_terms(
    graph: &Graph,
    beta: f64,
    angles: &[f64],
    lengths: &[f64],
    actions: &mut [f64],
    curvatures: &mut [f64],
) {
    let long = LONG * beta;
    if graph.lengths().min < long {
        let terms = actions.iter_mut().zip(curvatures.iter_mut());
        vectorized!(_ => for ((action, curvature), (angle, length)) in terms.zip(angles.iter().zip(lengths)) {
            [*action, *curvature] = by_images(angle.abs(), beta / length);
        });
    }
    if graph.lengths().max >= long {
        let mut room = [0.0; BLOCK];
        let cos = &mut room[..angles.len()];
        cos.copy_from_slice(angles);
        cosines(cos, 1.0, 0.0);
        let terms = actions.iter_mut().zip(curvatures.iter_mut());
        vectorized!(_ => for ((action, curvature), (&cos, &length)) in terms.zip(cos.iter().zip(lengths)) {
            let own = by_modes(cos as f32, (length / beta) as f32);
            *action = if length >= long { own[0] } else { *action };
            *curvature = if length >= long { own[1] } else { *curvature };
        });
    }
}

/// For x in [0, π], and the coupling 1/t. The nearest image is in double precision, since in the cold it is all.
#[inline(always)]
fn by_images(x: f64, coupling: f64) -> [f64; 2] {
    // uₙ − u₀ for n = −1 and 1. For −2 and 2 it is three times the one, plus the other.
    let near = (TAU * coupling * (PI - x)) as f32;
    let far = (TAU * coupling * (PI + x)) as f32;
    let p = decay(near);
    let q = decay(far);
    let images = [(near, p), (far, q), (3.0 * near + far, p * p * p * q), (near + 3.0 * far, p * q * q * q)];
    let mut total = 1.0;
    let mut first = 0.0;
    let mut second = 0.0;
    for (excess, weight) in images {
        total += weight;
        first += weight * excess;
        second += weight * excess * excess;
    }
    let share = 1.0 / total;
    let mean = first * share;
    [coupling * x * x / 2.0 + f64::from(mean), f64::from(second * share - mean * mean)]
}

/// With S the bracket of the modes and D = t ∂/∂t, the action is ½ + DS/S, and the curvature is that plus D(DS/S).
#[inline(always)]
fn by_modes(cos: f32, t: f32) -> [f64; 2] {
    let v = t / 2.0;
    let cos_2 = 2.0 * cos * cos - 1.0;
    let cos_3 = 2.0 * cos * cos_2 - cos;
    let mut total = 1.0;
    let mut first = 0.0;
    let mut second = 0.0;
    for (exponent, wave) in [(v, cos), (4.0 * v, cos_2), (9.0 * v, cos_3)] {
        let term = 2.0 * decay(exponent) * wave;
        total += term;
        first -= exponent * term;
        second += exponent * (exponent - 1.0) * term;
    }
    let slope = first / total;
    let action = 0.5 + f64::from(slope);
    [action, action + f64::from(second / total - slope * slope)]
}

/// exp(−x) for x ≥ 0. It is 0 beyond 21, so that a product of four is never subnormal.
#[inline(always)]
fn decay(x: f32) -> f32 {
    const CUT: f32 = 21.0;
    const TAYLOR: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let rounded = ROUNDER_F32 - x * std::f32::consts::LOG2_E;
    let rest = (ROUNDER_F32 - rounded) * std::f32::consts::LN_2 - x;
    let mut series = 1.0 / 5040.0;
    for coefficient in TAYLOR {
        series = series * rest + coefficient;
    }
    let scaled = f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23));
    if x < CUT { scaled } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_series_give_the_moments_of_all_images() {
        for t in [1e-12, 1e-3, 0.3, 1.0, 1.33, 3.0, 3.999, 4.0, 4.7, 11.0, 45.0, 1e4] {
            for x in (0..=200).map(|step| PI * f64::from(step) / 200.0) {
                let nearest = x * x / (2.0 * t);
                let excesses = || (-300..=300).map(f64::from).map(|n| TAU * n * (PI * n + x) / t);
                let moment = |power: i32| excesses().map(|own| own.powi(power) * (-own).exp()).sum::<f64>();
                let mean = moment(1) / moment(0);
                let exact = [nearest + mean, moment(2) / moment(0) - mean * mean];
                let found = if t < LONG { by_images(x, 1.0 / t) } else { by_modes(x.cos() as f32, t as f32) };
                for (found, exact) in found.into_iter().zip(exact) {
                    assert!((found - exact).abs() < 2e-6 + 1e-14 * exact, "{found} for {exact} at {x}, t = {t}");
                }
            }
        }
    }
}
