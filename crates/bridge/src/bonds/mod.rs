//! The bonds of the paper's cluster algorithm.
//!
//! For the mirror θ ↦ m − θ, the edge between angles a and b is open with probability 1 − w(a + b − m)/w(a − b) if that
//! is positive, w being the weight. For the circle kernel that is g_t, the chance that its bridge does not meet the mirror's axis.
//!
//! [`Bonds::is_open`] is the rule. Vector screens with known margins settle all but about one edge in a thousand, and pass
//! the rest to it. So they never change a decision, and every instruction set gives the same bonds.

mod any_length;
mod screen;
mod table;

use crate::weight::Form;
use crate::{Weight, wrap};
use cablefield_numerics::vector::ROUNDER;
use cablefield_numerics::{Key, memory, vectorized};
use screen::decide;
pub use screen::keep_open_by_exponents;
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
    (wrap(radians) * (1.0 / UNIT) + ROUNDER).to_bits() as u32
}

/// The bond rule of one weight at one temperature, for blocks of edges.
pub struct Bonds {
    weight: Weight,
    beta: f64,
    table: Option<Table>,
}

impl Bonds {
    /// The rule for edges of any lengths.
    pub fn new(weight: &Weight, beta: f64) -> Self {
        Self { weight: weight.clone(), beta, table: None }
    }

    /// The rule for edges that all have this length. It takes a millisecond to make, and is three times as fast.
    pub fn for_length(weight: &Weight, beta: f64, length: f64) -> Self {
        Self { table: Table::new(|angle| weight.ratio(length / beta, angle, 0.0)), ..Self::new(weight, beta) }
    }

    /// Whether [`Bonds::keep_open`] has a screen. A user's weight has one only for edges of one length.
    pub fn has_screen(&self) -> bool {
        self.table.is_some() || !matches!(self.weight.form, Form::Own(_))
    }

    /// Whether the edge of this length between `a` and `b` is open, given its uniform number `u`.
    #[inline]
    pub fn is_open(&self, mirror: Angle, a: Angle, b: Angle, length: f64, u: f64) -> bool {
        let [apart, reflected] = [a.wrapping_sub(b), a.wrapping_add(b).wrapping_sub(mirror)].map(|x| radians(x).abs());
        reflected > apart && u > self.weight.ratio(length / self.beta, reflected, apart)
    }

    /// Of the slots marked in `open`, keeps those whose edge is open. The slices of `ends` have a whole number of words.
    pub fn keep_open(&self, mirror: Angle, ends: [&[Angle]; 2], lengths: &[f64], key: Key, open: &mut [u64]) {
        let rule = |slot: usize, u| self.is_open(mirror, ends[0][slot], ends[1][slot], lengths[slot], u);
        match (&self.table, &self.weight.form) {
            (Some(table), _) => vectorized!(simd => {
                let table = table.load(simd, mirror);
                decide(simd, ends, key, open, rule, #[inline(always)] |a, b, u, _| {
                    // On a large lattice, these are the heads of the next block along this axis.
                    memory::prefetch(b, ends[1].len());
                    memory::prefetch(b, ends[1].len() + 16);
                    table.screen(a, b, u)
                });
            }),
            (None, Form::Own(_)) => self.keep_open_plainly(mirror, ends, lengths, key, open),
            (None, form) => {
                let is_xy = matches!(form, Form::Xy);
                vectorized!(simd => decide(simd, ends, key, open, rule, #[inline(always)] |a, b, u, start| {
                    any_length::screen(is_xy, mirror, [a, b], lengths, start, self.beta, u)
                }));
            }
        }
    }

    /// [`Bonds::keep_open`] by the rule alone. The screens are tested against it.
    pub fn keep_open_plainly(&self, mirror: Angle, ends: [&[Angle]; 2], lengths: &[f64], key: Key, open: &mut [u64]) {
        let rule = |slot: usize, u| self.is_open(mirror, ends[0][slot], ends[1][slot], lengths[slot], u);
        vectorized!(simd => decide(simd, ends, key, open, rule, |_, _, _, _| [0, u32::MAX.into()]));
    }
}
