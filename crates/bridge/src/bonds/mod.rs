//! The bonds of the paper's cluster algorithm.
//!
//! For the mirror θ ↦ m − θ, the edge between angles a and b is open with probability 1 − w(a + b − m)/w(a − b) if that
//! is positive, w being the circle kernel. That is g_t, the chance that its bridge does not meet the mirror's axis.
//!
//! [`is_open`] is the rule. Vector screens with known margins settle all but about one edge in a thousand, and pass
//! the rest to it. So they never change a decision, and every instruction set gives the same bonds.

mod any_length;
mod table;

use crate::circle::kernel_ratio;
use crate::wrap;
use cablefield_numerics::bits::Ones;
use cablefield_numerics::{Key, Lanes, vectorized};
use fearless_simd::{i16x32, prelude::*};
use std::f64::consts::PI;
use table::Table;

/// An angle in units of 2⁻³² turns, so that wrapping is free and a reflection is one exact subtraction.
pub type Angle = u32;

const UNIT: f64 = PI / (1u32 << 31) as f64;

/// An angle in radians, in (−π, π].
#[inline(always)]
pub fn radians(angle: Angle) -> f64 {
    0.0 - f64::from((angle as i32).wrapping_neg()) * UNIT
}

/// The nearest [`Angle`] to one in radians.
#[inline(always)]
pub fn to_angle(radians: f64) -> Angle {
    // Adding 1.5·2⁵² rounds to an integer and leaves it in the lowest bits.
    (wrap(radians) * (1.0 / UNIT) + (3u64 << 51) as f64).to_bits() as u32
}

/// Whether the edge of duration `t` between `a` and `b` is open, given its uniform number `u`.
#[inline]
pub fn is_open(mirror: Angle, a: Angle, b: Angle, t: f64, u: f64) -> bool {
    let (apart, reflected) = (radians(a.wrapping_sub(b)).abs(), radians(a.wrapping_add(b).wrapping_sub(mirror)).abs());
    reflected > apart && u > kernel_ratio(t, reflected, apart)
}

/// The bond rule at one temperature, for blocks of edges.
pub struct Bonds {
    beta: f64,
    table: Option<Table>,
}

impl Bonds {
    /// The rule for edges of any lengths.
    pub fn new(beta: f64) -> Self {
        Self { beta, table: None }
    }

    /// The rule for edges that all have this length. It takes a millisecond to make, and is three times as fast.
    pub fn for_length(beta: f64, length: f64) -> Self {
        Self { beta, table: Table::new(length / beta) }
    }

    /// Of the slots marked in `open`, keeps those whose edge is open. The slices of `ends` have a whole number of words.
    pub fn keep_open(&self, mirror: Angle, ends: [&[Angle]; 2], lengths: &[f64], key: Key, open: &mut [u64]) {
        vectorized!(simd => match &self.table {
            Some(table) => {
                let table = table.load(simd, mirror);
                self.decide(simd, mirror, ends, lengths, key, open, #[inline(always)] |a, b, u, _| table.screen(a, b, u));
            }
            None => self.decide(simd, mirror, ends, lengths, key, open, #[inline(always)] |a, b, u, start| {
                any_length::screen(mirror, [a, b], lengths, start, self.beta, u)
            }),
        });
    }

    /// [`Bonds::keep_open`] by the rule alone, to test the screens against.
    pub fn keep_open_plainly(&self, mirror: Angle, ends: [&[Angle]; 2], lengths: &[f64], key: Key, open: &mut [u64]) {
        vectorized!(simd => self.decide(simd, mirror, ends, lengths, key, open, |_, _, _, _| [0, u32::MAX.into()]));
    }

    /// `screen` sees 32 edges with the top 16 bits of their uniform numbers, less ½, and returns which are surely
    /// open and which may be.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn decide<S: Simd>(
        &self,
        simd: S,
        mirror: Angle,
        ends: [&[Angle]; 2],
        lengths: &[f64],
        key: Key,
        open: &mut [u64],
        screen: impl Fn(&[Angle; 32], &[Angle; 32], i16x32<S>, usize) -> [u64; 2],
    ) {
        // Close calls are put off, so that the vector loop calls nothing and keeps its registers.
        const WORDS: usize = 16;
        let mut lanes = Lanes::new(simd, key);
        let words = ends[0].len() / 64;
        for (group, open) in open[..words].chunks_mut(WORDS).enumerate() {
            let (mut calls, mut tops, first) = ([[0; 2 * WORDS]; 2], [[0; 32]; 2 * WORDS], 64 * WORDS * group);
            let [tails, heads] = ends.map(|angles| &angles[first..].as_chunks::<32>().0[..2 * open.len()]);
            for (k, ((tails, heads), saved)) in tails.iter().zip(heads).zip(&mut tops).enumerate() {
                let top: i16x32<S> = lanes.bits().bitcast();
                top.store_array(saved);
                let [surely, maybe] = screen(tails, heads, top, first + 32 * k);
                (calls[0][k], calls[1][k]) = (surely as u32, maybe as u32);
            }
            let (mut close, mut any_close) = ([0; WORDS], 0);
            for (word, open) in open.iter_mut().enumerate() {
                let [surely, maybe] =
                    [0, 1].map(|call| u64::from(calls[call][2 * word]) | u64::from(calls[call][2 * word + 1]) << 32);
                (close[word], *open) = (*open & maybe & !surely, *open & surely);
                any_close |= u64::from(close[word] != 0) << word;
            }
            for word in Ones(any_close) {
                for bit in Ones(close[word]) {
                    let (slot, top) = (first + 64 * word + bit, tops.as_flattened()[64 * word + bit]);
                    let u = (f64::from(top) + 32768.0 + key.named("low bits").uniform(slot as u64)) / 65536.0;
                    open[word] |=
                        u64::from(is_open(mirror, ends[0][slot], ends[1][slot], lengths[slot] / self.beta, u)) << bit;
                }
            }
        }
    }
}
