//! The minimum of a gap, and when it is reached.
//!
//! A free bridge from a to b goes below m with probability exp(−2(a − m)(b − m)/t). So with E exponential,
//!
//! ```text
//! m = (a + b − √((a − b)² + 2tE))/2,
//! ```
//!
//! and a floor that the gap is known to stay above only truncates E. From each end the path then runs until it first hits
//! m, so the time s of the minimum has a density proportional to h_s(a − m)·h_{t−s}(b − m), in the notation of `exit.rs`.
//!
//! A ceiling is left to rejection. Where that would seldom succeed, the gap is halved, and each half is trimmed to the
//! part that lies between its first and its last visit to the lowest value known. Those parts are shorter, and no nearer
//! to the ceiling.

use crate::band::{larger, smaller};
use crate::exit::{hitting_time, rho};
use crate::gap::truncated_exponential;
use crate::survival::Clearance;
use crate::{Band, Exit, Gap};
use cablefield_numerics::vector::ln;
use cablefield_numerics::{Key, Lanes, Stream, vectorized};
use fearless_simd::{f64x8, prelude::*};

/// Below this chance of missing the ceiling, halving a gap costs less than rejection.
const LEAST_ACCEPTANCE: f64 = 0.1;

impl Gap {
    /// Draws its minimum, with the time before and after it.
    pub fn minimum(&self, rng: &mut Stream) -> Exit {
        let Self { ends: [start, end], t, within } = *self;
        if start <= within.low {
            return Exit { before: 0.0, after: t, value: start };
        }
        if end <= within.low {
            return Exit { before: t, after: 0.0, value: end };
        }
        if within.high == f64::INFINITY {
            return self.minimum_with_no_ceiling(rng);
        }
        let clearance = Clearance::new(self.ends, within, t);
        if clearance.survival_given(0, t) < LEAST_ACCEPTANCE {
            return self.minimum_by_halves(rng);
        }
        loop {
            let lowest = self.minimum_with_no_ceiling(rng);
            let misses_ceiling = |from: f64, time: f64| {
                let distances = [from - lowest.value, within.high - from];
                if time > 0.0 { rho(distances, within.high - lowest.value, time) } else { 1.0 }
            };
            if rng.uniform() < misses_ceiling(start, lowest.before) * misses_ceiling(end, lowest.after) {
                return lowest;
            }
        }
    }

    /// Draws when a gap with no ceiling reaches its minimum, given that this is `value`.
    #[inline]
    pub fn time_of_minimum(&self, value: f64, rng: &mut Stream) -> Exit {
        let (before, after) = hitting_time(self.ends[0] - value, self.ends[1] - value, self.t, true, rng);
        Exit { before, after, value }
    }

    /// The same path upside down.
    #[must_use]
    pub fn negated(self) -> Self {
        let within = Band { low: -self.within.high, high: -self.within.low };
        Self { ends: self.ends.map(|value| -value), t: self.t, within }
    }

    fn minimum_with_no_ceiling(&self, rng: &mut Stream) -> Exit {
        let Self { ends: [start, end], t, within } = *self;
        let exponential = if within.low == f64::NEG_INFINITY {
            rng.exponential()
        } else {
            truncated_exponential(2.0 * (start - within.low) * (end - within.low) / t, rng)
        };
        let rise = (end - start).abs();
        let depth = t * exponential / (rise + (rise * rise + 2.0 * t * exponential).sqrt());
        // An end may be a cut, and a path that has left a band is below its wall even after rounding.
        let lower_end = smaller(start, end);
        let value = smaller(lower_end - depth, lower_end.next_down());
        self.time_of_minimum(larger(value, within.low), rng)
    }

    fn minimum_by_halves(&self, rng: &mut Stream) -> Exit {
        let half = self.t / 2.0;
        let middle = self.value(half, half, rng);
        let [start, end] = self.ends;
        let level = start.min(middle).min(end);
        let first = Self { ends: [start, middle], t: half, ..*self }.minimum_below(level, rng);
        let second = Self { ends: [middle, end], t: half, ..*self }.minimum_below(level, rng);
        let first = first.map(|lowest| Exit { after: lowest.after + half, ..lowest });
        let second = second.map(|lowest| Exit { before: lowest.before + half, ..lowest });
        let found = first.into_iter().chain(second).min_by(|a, b| a.value.total_cmp(&b.value));
        found.expect("one half ends at the level")
    }

    /// Its minimum, unless it stays above `level`. Neither end is below that.
    fn minimum_below(mut self, level: f64, rng: &mut Stream) -> Option<Exit> {
        let above = Band { low: level, ..Band::ALL };
        let ends_at_level = self.ends.contains(&level);
        if !ends_at_level && rng.uniform() < self.stay_probability(above) {
            return None;
        }
        let mut trimmed = [0.0; 2];
        if level > self.within.low {
            for time in &mut trimmed {
                let exit = self.exit(above, rng);
                *time = exit.before;
                self = Self { ends: [level, self.ends[1]], t: exit.after.max(1e-100), ..self }.reversed();
            }
        }
        let lowest = self.minimum(rng);
        Some(Exit { before: trimmed[0] + lowest.before, after: trimmed[1] + lowest.after, ..lowest })
    }
}

/// Draws the `minima` of free bridges between these ends, which come in whole vectors. Beyond `lengths` they mean nothing.
pub fn free_minima([tails, heads]: [&[f64]; 2], lengths: &[f64], beta: f64, key: Key, minima: &mut [f64]) {
    minima.iter_mut().zip(lengths).for_each(|(slot, &length)| *slot = length);
    let ends = tails.as_chunks::<8>().0.iter().zip(heads.as_chunks::<8>().0);
    vectorized!(simd => {
        let mut lanes = Lanes::new(simd, key);
        for (slots, (tails, heads)) in minima.as_chunks_mut::<8>().0.iter_mut().zip(ends) {
            let tail = f64x8::load_array_ref(simd, tails);
            let head = f64x8::load_array_ref(simd, heads);
            // This is tE.
            let spread = ln(lanes.uniforms()) * f64x8::load_array_ref(simd, slots) * -beta.recip();
            let rise = (head - tail).abs();
            let depth = spread / (rise + (rise * rise + spread + spread).sqrt());
            // A bridge goes below its ends even after rounding, so that it leaves a level on which one of them lies.
            let lower_end = tail.min(head);
            (lower_end - depth.max(lower_end.abs() * f64::EPSILON)).store_array(slots);
        }
    });
}
