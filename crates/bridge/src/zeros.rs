//! Which edges of a loop soup have a zero, of those that no loop crosses. Each has its own uniform number u, and has one
//! if u is below its chance. With w = ab/t² and ν = 1 − α, that is
//!
//! ```text
//! P(w < GE) = 2 w^{ν/2} K_ν(2√w) / Γ(ν),   which is exp(−2√w) at α = ½.
//! ```
//!
//! It falls as w grows, so a table of it settles all but a few edges in a thousand, and the formula the rest.

use crate::occupation::tightness;
use cablefield_numerics::bits::Ones;
use cablefield_numerics::{Key, bits_x8, unit_interval, vectorized};
use fearless_simd::{prelude::*, u64x8};

/// A cell of the table is the numbers w that agree in their exponent and in 5 more bits.
const DROPPED_BITS: u32 = 47;
const CELLS: usize = 1024;
/// The cell of 2⁻²³. The table ends at 2⁹, where the chance is below 1e-18. Its outer cells reach to 0 and to infinity.
const FIRST_CELL: u64 = (1023 - 23) << (52 - DROPPED_BITS);

/// The chance of a zero on an edge with no crossing, at one intensity. From 1 on it is 0.
#[derive(Clone, Debug)]
pub struct ZeroChances {
    intensity: f64,
    /// For each cell, a lower bound in the low half of a word and an upper bound in the high half, in units of 2⁻³².
    bounds: Box<[u64; CELLS]>,
}

impl ZeroChances {
    /// The table for a positive intensity.
    pub fn new(intensity: f64) -> Self {
        let at_wall = |cell: usize| match cell {
            0 => chance(intensity, 0.0),
            CELLS => 0.0,
            _ => chance(intensity, f64::from_bits((FIRST_CELL + cell as u64) << DROPPED_BITS)),
        };
        let walls = Vec::from_iter((0..=CELLS).map(|cell| u64::from((at_wall(cell) * 2f64.powi(32)) as u32)));
        Self { intensity, bounds: Box::new(std::array::from_fn(|cell| walls[cell] << 32 | walls[cell + 1])) }
    }

    /// The intensity of the soup.
    pub fn intensity(&self) -> f64 {
        self.intensity
    }

    /// The chance for an edge of duration `t` with these occupations at its ends.
    pub fn chance(&self, ends: [f64; 2], t: f64) -> f64 {
        chance(self.intensity, tightness(ends, t))
    }

    /// Whether the edge with these 64 random bits has a zero.
    #[inline]
    pub fn has_zero(&self, ends: [f64; 2], t: f64, bits: u64) -> bool {
        let bounds = self.bounds[cell(ends, t)];
        let coarse = bits >> 32;
        coarse < bounds & 0xFFFF_FFFF || (coarse <= bounds >> 32 && unit_interval(bits) < self.chance(ends, t))
    }

    /// Of the slots of a block that are marked in `edges`, keeps those that have a zero. The slices of occupations at the
    /// tails and at the heads have a whole number of words, and slot k has the bits `key.bits(first + k)`.
    pub fn keep_zeros(&self, ends: [&[f64]; 2], lengths: &[f64], beta: f64, key: Key, first: u64, edges: &mut [u64]) {
        let [tails, heads] = ends.map(|values| values.as_chunks::<64>().0);
        let pace = beta.recip();
        let words = edges.iter_mut().zip(tails.iter().zip(heads)).zip(lengths.chunks(64));
        vectorized!(simd => for (((word, (tails, heads)), lengths), first) in words.zip((first..).step_by(64)) {
            let mut cells = [0; 64];
            for ((own, length), (&tail, &head)) in cells.iter_mut().zip(lengths).zip(tails.iter().zip(heads)) {
                *own = cell([tail, head], length * pace);
            }
            let mut bounds = [0; 64];
            for (own, cell) in bounds.iter_mut().zip(cells) {
                *own = self.bounds[cell % CELLS];
            }
            let mut have_one = 0;
            let mut have_none = 0;
            for (k, bounds) in bounds.as_chunks::<8>().0.iter().enumerate() {
                let bounds = u64x8::load_array_ref(simd, bounds);
                let coarse = bits_x8(key, simd, first + 8 * k as u64) >> 32;
                have_one |= coarse.simd_lt(bounds & 0xFFFF_FFFF).to_bitmask() << (8 * k);
                have_none |= coarse.simd_gt(bounds >> 32).to_bitmask() << (8 * k);
            }
            for k in Ones(*word & !(have_one | have_none)) {
                let has_zero = self.has_zero([tails[k], heads[k]], lengths[k] * pace, key.bits(first + k as u64));
                have_one |= u64::from(has_zero) << k;
            }
            *word &= have_one;
        });
    }
}

/// The cell of the table that an edge is in.
#[inline(always)]
fn cell(ends: [f64; 2], t: f64) -> usize {
    (tightness(ends, t).to_bits() >> DROPPED_BITS).saturating_sub(FIRST_CELL).min(CELLS as u64 - 1) as usize
}

/// K_ν(x) is the integral of exp(−x cosh s) cosh νs from 0, on which the trapezoidal rule is exact to rounding.
fn chance(intensity: f64, tightness: f64) -> f64 {
    const STEP: f64 = 0.2;
    if intensity >= 1.0 {
        return 0.0;
    }
    if tightness == 0.0 {
        return 1.0;
    }
    let order = 1.0 - intensity;
    let root = tightness.sqrt();
    let [growth, slow_growth] = [STEP.exp(), (order * STEP).exp()];
    // e^s and e^{νs}.
    let [mut power, mut slow_power] = [1.0; 2];
    let mut sum = (-2.0 * root).exp();
    while root * power < 45.0 {
        power *= growth;
        slow_power *= slow_growth;
        sum += (-root * (power + power.recip())).exp() * (slow_power + slow_power.recip());
    }
    (root.powf(order) * sum * STEP / libm::tgamma(order)).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::OccupationGap;
    use cablefield_numerics::goodness::{THRESHOLD, binomial_test};
    use cablefield_numerics::simd;

    #[test]
    fn the_chance_is_the_closed_form_at_one_half_and_the_frequency_at_any_intensity() {
        for w in [1e-300, 1e-30, 1e-4, 0.3, 7.0, 200.0, 1e9] {
            assert!((chance(0.5, w) - (-2.0 * w.sqrt()).exp()).abs() < 1e-13, "{w}");
        }
        let mut rng = Key::new(1).stream();
        for shape in [1e-9, 0.25, 0.8, 0.999] {
            for w in [1e-200, 1e-3, 0.7] {
                let gap = OccupationGap { ends: [w, 4.0], t: 2.0, shape };
                let hits = (0..40_000).filter(|_| gap.has_zero(&mut rng)).count();
                assert!(binomial_test(hits, 40_000, chance(shape, w)) > THRESHOLD, "{shape} {w}");
            }
        }
    }

    #[test]
    fn the_table_changes_no_answer_on_any_instruction_set() {
        let mut rng = Key::new(2).stream();
        let mut spread = |count| Vec::from_iter((0..count).map(|_| (4.0 * rng.normal() - 2.0).exp()));
        let [tails, heads, lengths] = [64 * 300, 64 * 300, 64 * 300 - 5].map(&mut spread);
        for intensity in [0.01, 0.5, 0.97] {
            let chances = ZeroChances::new(intensity);
            let key = Key::new(3);
            let has_zero =
                |&k: &usize| key.uniform(7 + k as u64) < chances.chance([tails[k], heads[k]], lengths[k] / 2.0);
            let expected = cablefield_numerics::Bits::from_indices(tails.len(), (0..lengths.len()).filter(has_zero));
            for (name, level) in simd::available() {
                let mut edges = cablefield_numerics::Bits::from_indices(tails.len(), 0..lengths.len());
                simd::with_level(level, || {
                    chances.keep_zeros([&tails, &heads], &lengths, 2.0, key, 7, edges.words_mut())
                });
                assert!(edges == expected, "{name} {intensity}");
            }
        }
    }
}
