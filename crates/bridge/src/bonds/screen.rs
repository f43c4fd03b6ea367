//! Deciding a block of bonds: a vector screen settles the clear cases, and the exact rule the rest.

use cablefield_numerics::bits::Ones;
use cablefield_numerics::vector::rough_exp2;
use cablefield_numerics::{Key, Lanes, vectorized};
use fearless_simd::{f32x16, i16x32, i32x16, prelude::*};
use std::f32::consts::LOG2_E;

/// Of the slots marked in `open`, keeps those for which `rule(slot, u)` holds, u being the slot's uniform number. The
/// rule must be u > eˣ for an x between the slot's two `exponents`, to within 1e-5 of their size.
pub fn keep_open_by_exponents(exponents: [&[f32]; 2], key: Key, open: &mut [u64], rule: impl Fn(usize, f64) -> bool) {
    vectorized!(simd => decide(simd, exponents, key, open, rule, #[inline(always)] |low, high, tops, _| {
        let (first, second) = tops.widen();
        let mut calls = [0; 2];
        for (half, top) in [(0, first), (16, second)] {
            let low = rough_exp2(f32x16::from_slice(simd, &low[half..][..16]) * LOG2_E);
            let high = rough_exp2(f32x16::from_slice(simd, &high[half..][..16]) * LOG2_E);
            calls[0] |= middle(top).simd_gt(high.mul_add(1.0002, 2e-5)).to_bitmask() << half;
            calls[1] |= middle(top).simd_ge(low.mul_add(0.9998, -2e-5)).to_bitmask() << half;
        }
        calls
    }));
}

/// The middle of the uniform numbers with these top 16 bits.
#[inline(always)]
pub(super) fn middle<S: Simd>(top: i32x16<S>) -> f32x16<S> {
    top.to_float::<f32x16<S>>().mul_add(1.0 / 65536.0, 0.5 + 0.5 / 65536.0)
}

/// `screen` sees 32 edges with the top 16 bits of their uniform numbers, less ½, and the first of their slots. It returns
/// which are surely open and which may be.
#[inline(always)]
pub(super) fn decide<S: Simd, T>(
    simd: S,
    ends: [&[T]; 2],
    key: Key,
    open: &mut [u64],
    rule: impl Fn(usize, f64) -> bool,
    screen: impl Fn(&[T; 32], &[T; 32], i16x32<S>, usize) -> [u64; 2],
) {
    // Close calls are put off, so that the vector loop calls nothing and keeps its registers.
    const WORDS: usize = 16;
    let mut lanes = Lanes::new(simd, key);
    let words = ends[0].len() / 64;
    for (group, open) in open[..words].chunks_mut(WORDS).enumerate() {
        let mut calls = [[0; 2 * WORDS]; 2];
        let mut tops = [[0; 32]; 2 * WORDS];
        let first = 64 * WORDS * group;
        let [tails, heads] = ends.map(|values| &values[first..].as_chunks::<32>().0[..2 * open.len()]);
        for (k, ((tails, heads), saved)) in tails.iter().zip(heads).zip(&mut tops).enumerate() {
            let top: i16x32<S> = lanes.bits().bitcast();
            top.store_array(saved);
            let [surely, maybe] = screen(tails, heads, top, first + 32 * k);
            (calls[0][k], calls[1][k]) = (surely as u32, maybe as u32);
        }
        let mut close = [0; WORDS];
        let mut any_close = 0;
        for (word, open) in open.iter_mut().enumerate() {
            let [surely, maybe] =
                [0, 1].map(|call| u64::from(calls[call][2 * word]) | u64::from(calls[call][2 * word + 1]) << 32);
            close[word] = *open & maybe & !surely;
            *open &= surely;
            any_close |= u64::from(close[word] != 0) << word;
        }
        for word in Ones(any_close) {
            for bit in Ones(close[word]) {
                let slot = first + 64 * word + bit;
                let top = tops.as_flattened()[64 * word + bit];
                let u = (f64::from(top) + 32768.0 + key.named("low bits").uniform(slot as u64)) / 65536.0;
                open[word] |= u64::from(rule(slot, u)) << bit;
            }
        }
    }
}
