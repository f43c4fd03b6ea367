//! Elementary functions of vectors. Each is a Taylor series on a reduced range, so its error bound is the first
//! term left out.

use crate::threads;
use fearless_simd::{f32x16, f64x8, i16x32, i32x16, prelude::*, u32x16};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI};

/// Adding this rounds a number of less than 2⁵¹ to an integer, and leaves that in the lowest bits.
pub const ROUNDER: f64 = (3u64 << 51) as f64;

/// The same in single precision, for less than 2²².
pub const ROUNDER_F32: f32 = (3u32 << 22) as f32;

/// The coefficients sign^k · scale^n / n! for n = first, first + step, ….
const fn taylor<const N: usize>(first: usize, step: usize, scale: f64, sign: f64) -> [f64; N] {
    let mut series = [0.0; N];
    let mut term = 1.0;
    let (mut n, mut k) = (0, 0);
    while k < N {
        if n == first + k * step {
            series[k] = term;
            term *= sign;
            k += 1;
        }
        n += 1;
        term *= scale / n as f64;
    }
    series
}

macro_rules! horner {
    ($vector:ident, $scalar:ty, $x:expr, $series:expr) => {{
        let x = $x;
        let series = const { $series };
        let mut sum = $vector::splat(x.token(), series[series.len() - 1] as $scalar);
        for k in (0..series.len() - 1).rev() {
            sum = sum.mul_add(x, series[k] as $scalar);
        }
        sum
    }};
}

/// A bound on the relative error of [`rough_exp2`]: (ln 2 / 2)⁵ √2 / 5! and rounding.
pub const ROUGH_EXP2_ERROR: f32 = 6e-5;

/// 2^x, with x held to [−60, 60] so that products of two results stay normal.
#[inline(always)]
pub fn rough_exp2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-60.0).min(60.0);
    let rounded = x + ROUNDER_F32;
    let fraction = horner!(f32x16, f32, x - (rounded - ROUNDER_F32), taylor::<5>(0, 1, LN_2, 1.0));
    f32x16::from_bits(fraction.to_bits() + (rounded.to_bits() << 23))
}

/// A bound on the error of [`crude_exp2`], relative to its result.
pub const CRUDE_EXP2_ERROR: f32 = 0.031;

/// 2^x for x up to 0, held to at least −60, by the straight lines between the powers of two, lowered to fit.
#[inline(always)]
pub fn crude_exp2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    const UNIT: f32 = (1 << 23) as f32;
    x.max(-60.0).mul_add(UNIT, (127.0 - 0.043) * UNIT).to_int::<i32x16<S>>().bitcast()
}

/// The natural logarithm of positive normal numbers, to a few units in the last place.
#[inline(always)]
pub fn ln<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    const UNIT_LAST_BIT: f64 = (1u64 << 52) as f64;
    const ATANH: [f64; 10] = {
        let mut series = [0.0; 10];
        let mut k = 0;
        while k < 10 {
            series[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        series
    };
    // x = 2^e · m with m in [1/√2, √2), and ln m = 2 atanh((m − 1)/(m + 1)).
    let shifted = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64x8::from_bits((shifted >> 52) | UNIT_LAST_BIT.to_bits()) - (UNIT_LAST_BIT + 1023.0);
    let mantissa = f64x8::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    exponent.mul_add(LN_2, s * horner!(f64x8, f64, s * s, ATANH))
}

/// eˣ for x up to 709, with a relative error of a few roundings of x. It is 0 below −708, where it would underflow.
#[inline(always)]
pub fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    const LEAST: f64 = -708.0;
    let held = x.max(LEAST);
    let rounded = held.mul_add(1.0 / LN_2, ROUNDER);
    let fraction = horner!(f64x8, f64, (rounded - ROUNDER).mul_add(-LN_2, held), taylor::<14>(0, 1, 1.0, 1.0));
    let power = f64x8::from_bits(fraction.to_bits() + (rounded.to_bits() << 52));
    x.simd_lt(LEAST).select(f64x8::splat(x.token(), 0.0), power)
}

/// The sine and cosine of angles in [−π/4, π/4], to a few units in the last place.
#[inline(always)]
pub fn sin_cos_octant<S: Simd>(x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    (
        x * horner!(f64x8, f64, x * x, taylor::<8>(1, 2, 1.0, -1.0)),
        horner!(f64x8, f64, x * x, taylor::<9>(0, 2, 1.0, -1.0)),
    )
}

/// Replaces each value x by cos(`rate`·x + `phase`), to within a few roundings of that angle.
pub fn cosines(values: &mut [f64], rate: f64, phase: f64) {
    let (whole, rest) = values.as_chunks_mut::<8>();
    let mut spare = [0.0; 8];
    spare[..rest.len()].copy_from_slice(rest);
    crate::vectorized!(simd => for values in whole.iter_mut().chain([&mut spare]) {
        let turns = (f64x8::load_array_ref(simd, values) * rate + phase) * (0.5 / PI);
        let (sin, cos) = sin_cos_octant((turns - turns.round_ties_even()) * (PI / 2.0));
        // These are of a quarter of the angle, and cos 4y = 1 − 8 sin²y cos²y.
        ((sin * cos) * (sin * cos) * -8.0 + 1.0).store_array(values);
    });
    rest.copy_from_slice(&spare[..rest.len()]);
}

/// Angles, in units of 2⁻³² turns, as fractions of π in [−1, 1].
#[inline(always)]
pub fn half_turns<S: Simd>(angle: u32x16<S>) -> f32x16<S> {
    angle.bitcast::<i32x16<S>>().to_float::<f32x16<S>>() * (1.0 / (1u32 << 31) as f32)
}

/// sin(πx/2) for x in [−1, 1], with a relative error below 3e-7.
#[inline(always)]
pub fn sin_quarter_turns<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x * horner!(f32x16, f32, x * x, taylor::<7>(1, 2, PI / 2.0, -1.0))
}

/// 1 − cos of angles in units of 2⁻³² turns. It keeps its relative accuracy at small angles, as the cold needs.
#[inline(always)]
pub fn versine<S: Simd>(angle: u32x16<S>) -> f32x16<S> {
    let sine = sin_quarter_turns(half_turns(angle));
    sine * (sine + sine)
}

/// The sine of angles in units of 2⁻³² turns.
#[inline(always)]
pub fn sine<S: Simd>(angle: u32x16<S>) -> f32x16<S> {
    let beyond_quarter = (angle + (1 << 30)).bitcast::<i32x16<S>>().simd_lt(0);
    sin_quarter_turns(half_turns(beyond_quarter.select((angle ^ u32::MAX) + ((1 << 31) + 1), angle)) * 2.0)
}

/// The versine and the sine of `rate`·(θ − `reference`), for angles θ in units of 2⁻³² turns.
pub fn versines_and_sines(angles: &[u32], reference: u32, rate: u32) -> [Vec<f32>; 2] {
    const PIECE: usize = 1 << 13;
    let mut parts = [(); 2].map(|()| threads::zeros::<f32>(angles.len().next_multiple_of(16)));
    let [versines, sines] = parts.each_mut().map(|part| part.chunks_mut(PIECE));
    threads::map(angles.len(), angles.chunks(PIECE).zip(versines).zip(sines), |((angles, versines), sines)| {
        let (whole, rest) = angles.as_chunks::<16>();
        let mut padded = [reference; 16];
        padded[..rest.len()].copy_from_slice(rest);
        let outputs = versines.as_chunks_mut::<16>().0.iter_mut().zip(sines.as_chunks_mut::<16>().0);
        crate::vectorized!(simd => for (angles, (versines, sines)) in whole.iter().chain([&padded]).zip(outputs) {
            let angles = (u32x16::load_array_ref(simd, angles) - reference) * rate;
            versine(angles).store_array(versines);
            sine(angles).store_array(sines);
        });
    });
    parts.iter_mut().for_each(|part| part.truncate(angles.len()));
    parts
}

/// Σ (1 − cos `rate`·(a − b)) over two slices of one length, of angles in units of 2⁻³² turns.
pub fn sum_of_versines(a: &[u32], b: &[u32], rate: u32) -> f64 {
    // Single precision adds up this many, and double precision the rest.
    const BLOCK: usize = 1024;
    let mut total = 0.0;
    crate::vectorized!(simd => for (a, b) in a.chunks(BLOCK).zip(b.chunks(BLOCK)) {
        let (a, a_rest) = a.as_chunks::<16>();
        let (b, b_rest) = b.as_chunks::<16>();
        let mut apart = [0; 16];
        for (apart, (a, b)) in apart.iter_mut().zip(a_rest.iter().zip(b_rest)) {
            *apart = a.wrapping_sub(*b);
        }
        let mut sum = versine(u32x16::load_array_ref(simd, &apart) * rate);
        for (a, b) in a.iter().zip(b) {
            sum += versine((u32x16::load_array_ref(simd, a) - u32x16::load_array_ref(simd, b)) * rate);
        }
        total += f64::from(sum.reduce_sum());
    });
    total
}

/// The upper halves of the products: ⌊a·b / 2¹⁶⌋.
#[inline(always)]
pub fn mul_high<S: Simd>(a: i16x32<S>, b: i16x32<S>) -> i16x32<S> {
    let mut high = [0; 32];
    for lane in 0..32 {
        high[lane] = ((i32::from(a[lane]) * i32::from(b[lane])) >> 16) as i16;
    }
    i16x32::load_array(a.token(), high)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Key, simd};

    #[test]
    fn cosines_are_those_of_the_standard_library() {
        let angles = Vec::from_iter((-501..500).map(|k| f64::from(k) / 37.0));
        let mut values = angles.clone();
        cosines(&mut values, 2.0, 0.3);
        assert!(angles.iter().zip(values).all(|(x, value)| ((2.0 * x + 0.3).cos() - value).abs() < 2e-14));
    }

    #[test]
    fn slices_of_angles_give_their_versines_and_sines() {
        let angles = Vec::from_iter((0..1501).map(|index| Key::new(1).bits(index) as u32));
        let doubled = |angle: u32| 2.0 * f64::from(angle.wrapping_sub(7)) * PI / 2f64.powi(31);
        let [versines, sines] = versines_and_sines(&angles, 7, 2);
        assert!(versines.len() == 1501 && sines.len() == 1501);
        for ((&angle, &versine), sine) in angles.iter().zip(&versines).zip(sines) {
            assert!((1.0 - doubled(angle).cos() - f64::from(versine)).abs() < 2e-6);
            assert!((doubled(angle).sin() - f64::from(sine)).abs() < 1e-6);
        }
        assert!((sum_of_versines(&angles, &[7; 1501], 2) - crate::sum(&versines)).abs() < 1e-3);
    }

    #[test]
    fn each_function_keeps_its_bound_on_every_instruction_set() {
        for (name, level) in simd::available() {
            let mut rng = Key::new(1).stream();
            for _ in 0..50_000 {
                let (u, angle) = (rng.uniform(), (rng.bits() as i32 >> rng.below(24)) as u32);
                let (power, small, octant) =
                    ((120.0 * u - 60.0) as f32, u.powi(1 << rng.below(4)), (u - 0.5) * PI / 2.0);
                let radians = f64::from(angle as i32) * PI / 2f64.powi(31);
                let close = |got: f64, exact: f64, bound: f64| {
                    assert!((got - exact).abs() <= bound * exact.abs() + 1e-30, "{name}: {got} for {exact}");
                };
                simd::dispatch!(level, simd => {
                    close(rough_exp2(f32x16::splat(simd, power))[3].into(), f64::from(power).exp2(), ROUGH_EXP2_ERROR.into());
                    close(f64::from(-power.abs()).exp2(), crude_exp2(f32x16::splat(simd, -power.abs()))[5].into(), CRUDE_EXP2_ERROR.into());
                    close(ln(f64x8::splat(simd, small))[1], small.ln(), 1e-15);
                    close(exp(f64x8::splat(simd, power.into()))[2], f64::from(power).exp(), 2e-14);
                    let (sin, cos) = sin_cos_octant(f64x8::splat(simd, octant));
                    close(sin[0], octant.sin(), 1e-15);
                    close(cos[7], octant.cos(), 1e-15);
                    close(versine(u32x16::splat(simd, angle))[9].into(), 2.0 * (radians / 2.0).sin().powi(2), 7e-7);
                    close(sine(u32x16::splat(simd, angle))[15].into(), radians.sin(), 3e-7);
                });
            }
        }
    }
}
