//! The screen for edges of any lengths, in single precision: two images of the kernel, or for long edges two modes;
//! and for the XY model its one exponential.

use super::Angle;
use super::screen::middle;
use crate::stays::{load, narrowed};
use cablefield_numerics::vector::{CRUDE_EXP2_ERROR, crude_exp2, half_turns, rough_exp2, sin_quarter_turns};
use fearless_simd::{f32x16, i16x32, i32x16, prelude::*, u32x16};
use std::f64::consts::{LOG2_E, PI};

const HALF_TURN: Angle = 1 << 31;

/// At this duration the images left out weigh e^(−2π²/t) = 1.3e-4 of the kernel, and the modes 2e^(−9t/2) = 1e-4.
const LONG: f32 = 2.2;

/// Those, and two exponentials that are each off by 6e-5, with room for rounding.
const MARGIN: f32 = 4e-4;

/// Which of the 32 edges from slot `start` are surely open, and which may be.
#[inline(always)]
pub(super) fn screen<S: Simd>(
    is_xy: bool,
    mirror: Angle,
    [a, b]: [&[Angle; 32]; 2],
    lengths: &[f64],
    start: usize,
    beta: f64,
    u: i16x32<S>,
) -> [u64; 2] {
    let simd = u.token();
    let (low, high) = u.widen();
    let (mut open, mut maybe) = (0, 0);
    for (half, top) in [(0, low), (16, high)] {
        let (a, b) = (u32x16::from_slice(simd, &a[half..][..16]), u32x16::from_slice(simd, &b[half..][..16]));
        let (apart, reflected) = (folded(a - b), folded(a + b - mirror));
        let u = middle(top);
        let t = narrowed(load(simd, lengths, start + half)) * beta.recip() as f32;
        let long = t.simd_gt(LONG);
        let (excess, margin) = if is_xy {
            by_cosines(apart, reflected, t, u)
        } else if long.all_false() {
            by_images(apart, reflected, t, u)
        } else if long.all_true() {
            by_modes(apart, reflected, t, u)
        } else {
            let (short_excess, short_margin) = by_images(apart, reflected, t, u);
            let (long_excess, long_margin) = by_modes(apart, reflected, t, u);
            (long.select(long_excess, short_excess), long.select(long_margin, short_margin))
        };
        // The others are closed, and what was worked out for them means nothing.
        let can_open = reflected.simd_gt(apart);
        open |= (excess.simd_gt(margin) & can_open).to_bitmask() << half;
        maybe |= (excess.simd_ge(-margin) & can_open).to_bitmask() << half;
    }
    [open, maybe]
}

/// The size of an angle, from 0 to 2³¹.
#[inline(always)]
fn folded<S: Simd>(angle: u32x16<S>) -> u32x16<S> {
    angle.bitcast::<i32x16<S>>().unsigned_abs()
}

/// An angle from −2³¹ to below 2³¹.
#[inline(always)]
fn signed<S: Simd>(angle: u32x16<S>) -> f32x16<S> {
    angle.bitcast::<i32x16<S>>().to_float()
}

/// With γ the Gaussian, w(x) = γ(x)(1 + γ(2π − x)/γ(x)). Differences are taken in integers, since the cold magnifies them.
#[inline(always)]
fn by_images<S: Simd>(apart: u32x16<S>, reflected: u32x16<S>, t: f32x16<S>, u: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let rate = f32x16::splat(t.token(), (2.0 * PI * PI * LOG2_E) as f32 / HALF_TURN as f32) / t;
    let sum = (signed(apart).abs() + signed(reflected).abs()) * (0.25 / HALF_TURN as f32);
    let gaussians = rough_exp2(signed(apart - reflected) * sum * rate);
    // This image is large only if the two ends are nearly opposite, and then few edges can open.
    let image = u * crude_exp2(signed(apart - HALF_TURN) * rate);
    let right = gaussians.mul_add(rough_exp2(signed(reflected - HALF_TURN) * rate), gaussians);
    (u + image - right, image.mul_add(CRUDE_EXP2_ERROR + MARGIN, u.mul_add(MARGIN, 2e-5)))
}

#[inline(always)]
fn by_modes<S: Simd>(apart: u32x16<S>, reflected: u32x16<S>, t: f32x16<S>, u: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let q = rough_exp2(t.min(40.0) * (-LOG2_E / 2.0) as f32);
    (u.mul_sub(two_modes(apart, q), two_modes(reflected, q)), f32x16::splat(t.token(), MARGIN))
}

/// cos r − cos a is a product of two sines, which keeps its accuracy in the cold.
#[inline(always)]
fn by_cosines<S: Simd>(apart: u32x16<S>, reflected: u32x16<S>, t: f32x16<S>, u: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let sines =
        sin_quarter_turns(half_turns(apart + reflected).abs()) * sin_quarter_turns(half_turns(apart - reflected));
    (u - rough_exp2(sines * (2.0 * LOG2_E) as f32 / t), u.mul_add(MARGIN, 2e-5))
}

/// 1 + 2q cos x + 2q⁴ cos 2x.
#[inline(always)]
fn two_modes<S: Simd>(x: u32x16<S>, q: f32x16<S>) -> f32x16<S> {
    let cos = -sin_quarter_turns(signed(x - HALF_TURN / 2) * (2.0 / HALF_TURN as f32));
    ((q * q) * (q * q) * 2.0).mul_add((cos + cos).mul_sub(cos, 1.0), (q + q).mul_add(cos, 1.0))
}
