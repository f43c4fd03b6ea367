//! The points of a mesh that lie in some gaps, as [`GapValues`](crate::GapValues) takes them.

use crate::circle::NEGLIGIBLE;
use crate::exits::at;
use crate::{Band, Gap};
use fearless_simd::{f64x8, prelude::*};

pub(crate) const LANES: usize = 64;

pub(crate) type Column = [f64; LANES];

/// Evenly spaced points of 64 gaps, by columns. All durations of a gap that has points are positive.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct EvenPoints {
    /// The values at the start and at the end of each gap.
    pub ends: [Column; 2],
    /// The lower and the upper wall that it stays between.
    pub within: [Column; 2],
    /// The time from the start to the first point.
    pub before: Column,
    /// The time from each point to the next.
    pub step: Column,
    /// The time from the last point to the end.
    pub after: Column,
    /// How many points follow the first. It is negative if there is none.
    pub further: Column,
    /// Where the value of the first goes. The others follow it.
    pub index: [usize; LANES],
}

impl EvenPoints {
    /// Copies of one gap, whose `points` cut it into equal parts. Their values go one after the other.
    pub fn of_copies(gap: Gap, points: usize) -> Self {
        let step = [gap.t / (points + 1) as f64; LANES];
        Self {
            ends: gap.ends.map(|value| [value; LANES]),
            within: [[gap.within.low; LANES], [gap.within.high; LANES]],
            before: step,
            step,
            after: step,
            further: [points as f64 - 1.0; LANES],
            index: std::array::from_fn(|lane| lane * points),
        }
    }

    /// The gap in a lane, if it lasts so long.
    pub(crate) fn gap(&self, lane: usize, t: f64) -> Gap {
        let within = Band { low: self.within[0][lane], high: self.within[1][lane] };
        Gap { ends: [self.ends[0][lane], self.ends[1][lane]], t, within }
    }

    /// The lanes with at least so many points.
    #[inline(always)]
    pub(crate) fn with_at_least<S: Simd>(&self, simd: S, points: usize) -> u64 {
        let mut lanes = 0;
        for k in 0..LANES / 8 {
            lanes |= at(simd, &self.further, k).simd_ge(points as f64 - 1.0).to_bitmask() << (8 * k);
        }
        lanes
    }

    /// Takes away the walls that are out of reach. It returns the lanes that keep their lower and their upper one.
    #[inline(always)]
    pub(crate) fn drop_far_walls<S: Simd>(&mut self, simd: S) -> [u64; 2] {
        let mut kept = [0; 2];
        for k in 0..LANES / 8 {
            let inside = at(simd, &self.further, k) * at(simd, &self.step, k);
            let reach = (at(simd, &self.before, k) + inside + at(simd, &self.after, k)) * NEGLIGIBLE;
            for (side, none) in [Band::ALL.low, Band::ALL.high].into_iter().enumerate() {
                let wall = at(simd, &self.within[side], k);
                let is_near =
                    ((at(simd, &self.ends[0], k) - wall) * (at(simd, &self.ends[1], k) - wall)).simd_lt(reach);
                self.within[side].as_chunks_mut().0[k] = *is_near.select(wall, f64x8::splat(simd, none));
                kept[side] |= is_near.to_bitmask() << (8 * k);
            }
        }
        kept
    }
}
