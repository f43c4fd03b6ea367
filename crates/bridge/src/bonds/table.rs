//! The screen for edges of one length: is u·w(a − b) − w(a + b − m) clearly positive, or clearly negative?
//!
//! All of it is 16-bit arithmetic, 32 edges at a time. w is a cubic on each of eight pieces, whose coefficients fit in
//! the 16 bytes that a shuffle can look up. The margin is not estimated: every input is tried against the weight.

use super::Angle;
use cablefield_numerics::vector::mul_high;
use cablefield_numerics::vectorized;
use fearless_simd::{i16x8, i16x32, prelude::*, u16x32, u32x16};
use std::f64::consts::PI;

/// The table's value of w(0).
const SCALE: f64 = 32000.0;

/// The angle of one step of a 16-bit angle.
const STEP: f64 = PI / 32768.0;

/// In the cold, 16 bits of an angle are too coarse. Beyond this margin the other screen is faster.
const WIDEST_MARGIN: f64 = 150.0;

pub(super) struct Table {
    /// The coefficient of each power of the position in a piece, which runs from −½ to ½.
    coefficients: [[i16; 8]; 4],
    /// The pieces cover the angles up to 65535/`stretch` steps. Beyond, w is next to nothing.
    stretch: u16,
    /// The computed difference, less `bias`, is within `margin` of the true one.
    bias: i16,
    margin: i16,
}

impl Table {
    /// The table of w(θ)/w(0) on [0, π], if it is accurate enough to pay.
    pub fn new(ratio: impl Fn(f64) -> f64) -> Option<Self> {
        let weight = |steps: f64| SCALE * ratio((steps * STEP).clamp(0.0, PI));
        let stretch =
            (3..=4096).take_while(|&stretch| weight(65536.0 / f64::from(stretch)) < 0.8).last().unwrap_or(2u16);
        let mut cubics = [[0; 4]; 8];
        for (piece, cubic) in cubics.iter_mut().enumerate() {
            // The cubic through Chebyshev's nodes ±p and ±q, from its even and its odd part.
            let at = |x: f64| weight((piece as f64 + 0.5 + x) * 8192.0 / f64::from(stretch));
            let [p, q] = [PI / 8.0, 3.0 * PI / 8.0].map(|angle| angle.cos() / 2.0);
            let even = [p, q].map(|x| (at(x) + at(-x)) / 2.0);
            let odd = [p, q].map(|x| (at(x) - at(-x)) / (2.0 * x));
            for (power, [at_p, at_q]) in [even, odd].into_iter().enumerate() {
                let slope = (at_p - at_q) / (p * p - q * q);
                cubic[power + 2] = slope.round() as i16;
                // Each product is rounded down, which the ½ makes up for.
                cubic[power] = (at_p - slope * p * p + 0.5).round() as i16;
            }
        }
        let coefficients = [0, 1, 2, 3].map(|power| cubics.map(|cubic| cubic[power]));
        let table = Self { coefficients, stretch, bias: 0, margin: 0 };

        // A true angle is within 1.5 steps of the computed one, and w is monotone between 0 and π.
        let last = usize::from(u16::MAX / stretch);
        let exact: Vec<f64> = (0..last + 4).map(|steps| weight(steps as f64 - 1.5)).collect();
        let (mut under, mut over) = (0.0f64, 0.0f64);
        vectorized!(simd => for first in (0..=last).step_by(32) {
            let computed = table.load(simd, 0).weight(i16x32::from_fn(simd, |lane| last.min(first + lane) as i16));
            for (steps, &computed) in (first..=last).zip(computed.iter()) {
                let least = if steps == last { weight(32768.0) } else { exact[steps + 3] };
                under = under.max(exact[steps] - f64::from(computed));
                over = over.max(f64::from(computed) - least);
            }
        });
        // Two weights, with opposite signs. Forming u·w loses up to 2 more: a product, a halving and u's low bits.
        let margin = (under + over + 1.0).ceil();
        (margin <= WIDEST_MARGIN).then_some(Self { bias: -1, margin: margin as i16, ..table })
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, mirror: Angle) -> Loaded<S> {
        let mut coefficients = [i16x32::splat(simd, 0); 4];
        for (vector, row) in coefficients.iter_mut().zip(&self.coefficients) {
            *vector = i16x32::block_splat(i16x8::load_array_ref(simd, row));
        }
        Loaded {
            coefficients,
            stretch: u16x32::splat(simd, self.stretch),
            last: u16x32::splat(simd, u16::MAX / self.stretch),
            // Cutting a and b to 16 bits loses one step on average, which the mirror gives back.
            mirror: i16x32::splat(simd, (mirror.wrapping_sub(1 << 15) >> 16) as i16),
            limits: [i16x32::splat(simd, self.bias - self.margin), i16x32::splat(simd, self.bias + self.margin)],
        }
    }
}

/// A table in vector registers.
pub(super) struct Loaded<S: Simd> {
    coefficients: [i16x32<S>; 4],
    stretch: u16x32<S>,
    last: u16x32<S>,
    mirror: i16x32<S>,
    limits: [i16x32<S>; 2],
}

impl<S: Simd> Loaded<S> {
    #[inline(always)]
    fn weight(&self, angle: i16x32<S>) -> i16x32<S> {
        let position = angle.unsigned_abs().min(self.last) * self.stretch;
        let bytes = ((position >> 13) * 0x0202 + 0x0100).to_bytes();
        let x: i16x32<S> = ((position << 3) ^ 0x8000).bitcast();
        let mut sum = self.coefficients[3].swizzle_dyn_within_blocks(bytes);
        for power in (0..3).rev() {
            sum = mul_high(sum, x) + self.coefficients[power].swizzle_dyn_within_blocks(bytes);
        }
        sum
    }

    #[inline(always)]
    pub fn screen(&self, a: &[Angle; 32], b: &[Angle; 32], u: i16x32<S>) -> [u64; 2] {
        let (a, b) = (top_halves(u.token(), a), top_halves(u.token(), b));
        let apart = self.weight(a - b);
        let excess = mul_high(apart, u) + (apart >> 1) - self.weight(a + b - self.mirror);
        [excess.simd_gt(self.limits[1]).to_bitmask(), excess.simd_ge(self.limits[0]).to_bitmask()]
    }
}

#[inline(always)]
fn top_halves<S: Simd>(simd: S, angles: &[Angle; 32]) -> i16x32<S> {
    let (low, high) = (u32x16::from_slice(simd, &angles[..16]), u32x16::from_slice(simd, &angles[16..]));
    low.bitcast::<i16x32<S>>().unzip_high(high.bitcast::<i16x32<S>>())
}
