//! The values of many gaps at evenly spaced times: [`Gap::value`], 64 at a time.
//!
//! Each lane follows one gap from point to point, and takes on another gap when it is through. Kept off one wall, a path
//! is the norm of a bridge in three dimensions. If its ends are x and y from the wall, its distance after a share s of
//! the time t is
//!
//! ```text
//! D² = (m + σZ)² + 2σ²E,      m² = ((1 − s)x + sy)² − 2σ²E′,      σ² = s(1 − s)t,
//! ```
//!
//! where Z is normal, E is exponential, and E′ is exponential given that it is below 2xy/t. A second wall is left to
//! rejection: a lane whose value is refused stays where it is, and tries again in the next round.

use crate::circle::NEGLIGIBLE;
use crate::exits::{at, truncated_shares};
use crate::second_wall::Clearances;
use crate::stays::{load, narrowed};
use crate::survival::Clearance;
use crate::{Band, Gap};
use cablefield_numerics::bits::Ones;
use cablefield_numerics::vector::ln;
use cablefield_numerics::{Key, Lanes, Stream, vectorized};
use fearless_simd::{f64x8, prelude::*};
use std::ops::Range;

const LANES: usize = 64;

/// A lane follows a gap for at most this many points, so that a long gap is shared among many.
const LONGEST: usize = 64;

/// If the far wall's exponent 2x′y′/t is below this, most tries would hit it, and [`Gap::value`] has a better proposal.
const CRAMPED: f64 = 0.3;

/// Evenly spaced points of a gap. All its durations are positive.
#[derive(Clone, Debug)]
pub struct EvenPoints {
    /// The values at the start and at the end of the gap.
    pub ends: [f64; 2],
    /// The band that it stays in.
    pub within: Band,
    /// The time from the start to the first point.
    pub before: f64,
    /// The time from each point to the next.
    pub step: f64,
    /// The time from the last point to the end.
    pub after: f64,
    /// Where their values go. There may be none.
    pub indices: Range<usize>,
}

/// Fills a slice with the values of independent gaps.
///
/// ```
/// use cablefield_bridge::{Band, EvenPoints, GapValues};
///
/// let mut values = [0.0; 3];
/// let mut gaps = GapValues::new(&mut values, cablefield_numerics::Key::new(1));
/// let within = Band { low: 0.0, high: 2.0 };
/// gaps.add(EvenPoints { ends: [0.0, 0.0], within, before: 0.25, step: 0.25, after: 0.25, indices: 0..3 });
/// gaps.finish();
/// assert!(values.iter().all(|&value| 0.0 < value && value < 2.0));
/// ```
pub struct GapValues<'a> {
    values: &'a mut [f64],
    /// Gaps with no wall in reach, with one, and with two.
    pools: [Pool; 3],
    /// Those that are yet to get a lane, each with its number of walls.
    waiting: Vec<(EvenPoints, usize)>,
    rng: Stream,
}

impl<'a> GapValues<'a> {
    /// Starts with no gaps.
    pub fn new(values: &'a mut [f64], key: Key) -> Self {
        Self { values, pools: [0, 1, 2].map(Pool::new), waiting: Vec::with_capacity(LANES), rng: key.stream() }
    }

    /// Sets a value that is known already.
    #[inline]
    pub fn set(&mut self, index: usize, value: f64) {
        self.values[index] = value;
    }

    /// Adds a gap. Its values are there after [`GapValues::finish`].
    #[inline(always)]
    pub fn add(&mut self, mut points: EvenPoints) {
        if points.indices.len() > LONGEST {
            points = self.add_all_but_last_part(points);
        }
        let EvenPoints { ends: [start, end], within: Band { low, high }, before, step, after, .. } = points;
        let reach = NEGLIGIBLE * (before + f64::from(points.indices.len() as i32 - 1) * step + after);
        let has_low = (start - low) * (end - low) < reach;
        let has_high = (high - start) * (high - end) < reach;
        points.within.low = if has_low { low } else { Band::ALL.low };
        points.within.high = if has_high { high } else { Band::ALL.high };
        // The choice of a lane has a loop of its own, in which it need not wait for this arithmetic.
        self.waiting.push((points, usize::from(has_low) + usize::from(has_high)));
        if self.waiting.len() == LANES {
            self.fill_lanes();
        }
    }

    #[inline(never)]
    fn fill_lanes(&mut self) {
        for (points, walls) in &self.waiting {
            let pool = &mut self.pools[*walls];
            while pool.busy == u64::MAX {
                pool.advance(self.values, &mut self.rng);
            }
            pool.take_on(points);
        }
        self.waiting.clear();
    }

    /// Parts a long gap at some of its points, whose values are drawn singly.
    #[inline(never)]
    fn add_all_but_last_part(&mut self, mut rest: EvenPoints) -> EvenPoints {
        while rest.indices.len() > LONGEST {
            let EvenPoints { ends, within, step, .. } = rest;
            let parting = rest.indices.start + LONGEST - 1;
            let before = rest.before + (LONGEST - 1) as f64 * step;
            let after = rest.after + (rest.indices.end - 1 - parting) as f64 * step;
            let value = Gap { ends, t: before + after, within }.value(before, after, &mut self.rng);
            self.values[parting] = value;
            self.add(EvenPoints { ends: [ends[0], value], after: step, indices: rest.indices.start..parting, ..rest });
            rest = EvenPoints { ends: [value, ends[1]], before: step, indices: parting + 1..rest.indices.end, ..rest };
        }
        rest
    }

    /// Draws all that is left.
    pub fn finish(mut self) {
        self.fill_lanes();
        for pool in &mut self.pools {
            while pool.busy != 0 {
                pool.advance(self.values, &mut self.rng);
            }
        }
    }
}

type Column = [f64; LANES];

/// Gaps that have equally many walls, each from the last point that was drawn of it.
#[repr(align(64))]
struct Pool {
    ends: [Column; 2],
    within: [Column; 2],
    /// The time to the next point, and those of [`EvenPoints`].
    before: Column,
    step: Column,
    after_last: Column,
    /// How many points follow the next, and where the next one's value goes.
    further: Column,
    index: [usize; LANES],
    /// For the present round: the time from the next point to the end, the value that is tried, and a uniform number.
    after: Column,
    tried: Column,
    uniform: Column,
    busy: u64,
    walls: usize,
}

impl Pool {
    fn new(walls: usize) -> Self {
        let ones = [1.0; LANES];
        Self {
            ends: [ones; 2],
            within: [[0.0; LANES], [2.0; LANES]],
            before: ones,
            step: ones,
            after_last: ones,
            further: ones,
            index: [0; LANES],
            after: ones,
            tried: ones,
            uniform: ones,
            busy: 0,
            walls,
        }
    }

    /// Gives a gap the first lane that is not busy.
    #[inline(always)]
    fn take_on(&mut self, points: &EvenPoints) {
        let lane = self.busy.trailing_ones() as usize % LANES;
        // Whether a gap has points is a matter of chance, which a branch would often miss.
        self.busy |= u64::from(!points.indices.is_empty()) << lane;
        self.ends[0][lane] = points.ends[0];
        self.ends[1][lane] = points.ends[1];
        self.within[0][lane] = points.within.low;
        self.within[1][lane] = points.within.high;
        self.before[lane] = points.before;
        self.step[lane] = points.step;
        self.after_last[lane] = points.after;
        self.further[lane] = f64::from(points.indices.len() as i32 - 1);
        self.index[lane] = points.indices.start;
    }

    /// One round: tries a value in each lane, and moves those on that accept it.
    #[inline(never)]
    fn advance(&mut self, values: &mut [f64], rng: &mut Stream) {
        let key = Key::from_state(rng.bits());
        let mut accepted = self.busy;
        let verdicts = vectorized!(simd => {
            let mut lanes = Lanes::new(simd, key);
            self.propose(simd, &mut lanes);
            if self.walls == 2 { Some(self.screen(simd, &mut lanes)) } else { None }
        });
        if let Some(Verdicts { stand, fall, cramped }) = verdicts {
            for lane in Ones(self.busy & cramped) {
                self.tried[lane] = self.gap(lane).value(self.before[lane], self.after[lane], rng);
            }
            accepted &= stand | cramped;
            for lane in Ones(self.busy & !accepted & !fall) {
                accepted |= u64::from(self.stands(lane)) << lane;
            }
        }
        let mut through = 0;
        for lane in Ones(accepted).map(|lane| lane % LANES) {
            values[self.index[lane]] = self.tried[lane];
            self.ends[0][lane] = self.tried[lane];
            self.before[lane] = self.step[lane];
            self.index[lane] += 1;
            through |= u64::from(self.further[lane] == 0.0) << lane;
            self.further[lane] -= 1.0;
        }
        self.busy &= !through;
    }

    fn gap(&self, lane: usize) -> Gap {
        let within = Band { low: self.within[0][lane], high: self.within[1][lane] };
        Gap { ends: [self.ends[0][lane], self.ends[1][lane]], t: self.before[lane] + self.after[lane], within }
    }

    /// Draws each next value as if there were no wall but the likelier to be hit.
    #[inline(always)]
    fn propose<S: Simd>(&mut self, simd: S, lanes: &mut Lanes<S>) {
        // Short loops keep the processor full, so the random numbers have their own.
        let mut normals = [[f64x8::splat(simd, 0.0); 2]; LANES / 16];
        for pair in &mut normals {
            *pair = lanes.normals();
        }
        let mut exponentials = [f64x8::splat(simd, 0.0); LANES / 8];
        let mut shares = exponentials;
        for k in 0..LANES / 8 {
            let after = at(simd, &self.further, k).max(0.0) * at(simd, &self.step, k) + at(simd, &self.after_last, k);
            self.after.as_chunks_mut().0[k] = *after;
            if self.walls > 0 {
                let Side { distances: [x, y], .. } = self.near_side(simd, k);
                exponentials[k] = -ln(lanes.uniforms());
                let range = x * y * 2.0 / (at(simd, &self.before, k) + after);
                shares[k] = truncated_shares(range, lanes.uniforms()) * range;
            }
        }
        for (k, &z) in normals.as_flattened().iter().enumerate() {
            let before = at(simd, &self.before, k);
            let after = at(simd, &self.after, k);
            let share = before / (before + after);
            let variance = share * after;
            let tried = if self.walls == 0 {
                let start = at(simd, &self.ends[0], k);
                start + share * (at(simd, &self.ends[1], k) - start) + variance.sqrt() * z
            } else {
                let Side { wall, inwards, distances: [x, y] } = self.near_side(simd, k);
                let straight = x + share * (y - x);
                let along = (straight * straight - variance * shares[k] * 2.0).max(0.0).sqrt() + variance.sqrt() * z;
                wall + inwards * (along * along + variance * exponentials[k] * 2.0).sqrt()
            };
            self.tried.as_chunks_mut().0[k] = *tried;
        }
    }

    /// For eight lanes, the wall that is likelier to be hit and the other.
    #[inline(always)]
    fn sides<S: Simd>(&self, simd: S, k: usize) -> [Side<S>; 2] {
        let ends = [at(simd, &self.ends[0], k), at(simd, &self.ends[1], k)];
        let [low, high] = [at(simd, &self.within[0], k), at(simd, &self.within[1], k)];
        let is_high = ((high - ends[0]) * (high - ends[1])).simd_lt((ends[0] - low) * (ends[1] - low));
        let one = f64x8::splat(simd, 1.0);
        let inwards = is_high.select(-one, one);
        [Side::new(is_high.select(high, low), inwards, ends), Side::new(is_high.select(low, high), -inwards, ends)]
    }

    #[inline(always)]
    fn near_side<S: Simd>(&self, simd: S, k: usize) -> Side<S> {
        self.sides(simd, k)[0]
    }

    /// A value stands if a uniform number is below the chance that the path misses the far wall before it and after it.
    #[inline(always)]
    fn screen<S: Simd>(&mut self, simd: S, lanes: &mut Lanes<S>) -> Verdicts {
        let mut verdicts = Verdicts { stand: 0, fall: 0, cramped: 0 };
        for first in (0..LANES).step_by(16) {
            let before = load(simd, &self.before, first);
            let after = load(simd, &self.after, first);
            let mut u = before;
            // For the near wall and the far one, the distances of the start, of the value and of the end.
            let mut distances = [[before; 3]; 2];
            let mut beyond = 0;
            for half in 0..2 {
                let k = first / 8 + half;
                u[half] = lanes.uniforms();
                self.uniform.as_chunks_mut().0[k] = *u[half];
                for (distances, side) in distances.iter_mut().zip(self.sides(simd, k)) {
                    distances[0][half] = side.distances[0];
                    distances[1][half] = (at(simd, &self.tried, k) - side.wall) * side.inwards;
                    distances[2][half] = side.distances[1];
                }
                let [start, value, end] = distances[1];
                beyond |= value[half].simd_le(0.0).to_bitmask() << (8 * k);
                let is_cramped = (start[half] * end[half] * 2.0).simd_lt((before[half] + after[half]) * CRAMPED);
                verdicts.cramped |= is_cramped.to_bitmask() << (8 * k);
            }
            let [near, far] = distances;
            let to_value = Clearances::new([near[0], near[1]], [far[0], far[1]], before).miss_far_wall();
            let to_end = Clearances::new([near[1], near[2]], [far[1], far[2]], after).miss_far_wall();
            verdicts.stand |= narrowed(u).simd_lt(to_value[0] * to_end[0]).to_bitmask() << first & !beyond;
            verdicts.fall |= narrowed(u).simd_gt(to_value[1] * to_end[1]).to_bitmask() << first | beyond;
        }
        verdicts
    }

    /// The exact rule, for a lane that [`Pool::screen`] leaves open.
    fn stands(&self, lane: usize) -> bool {
        let Gap { ends: [start, end], within, .. } = self.gap(lane);
        let wall = usize::from((within.high - start) * (within.high - end) < (start - within.low) * (end - within.low));
        let misses = |ends, t| Clearance::new(ends, within, t).survival_given(wall, t);
        let value = self.tried[lane];
        self.uniform[lane] < misses([start, value], self.before[lane]) * misses([value, end], self.after[lane])
    }
}

/// The lanes whose value surely stands, those where it surely falls, and those that are [`CRAMPED`].
struct Verdicts {
    stand: u64,
    fall: u64,
    cramped: u64,
}

/// One wall of eight gaps: its value, the sign of the direction into the band, and its distance from the two ends.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    wall: f64x8<S>,
    inwards: f64x8<S>,
    distances: [f64x8<S>; 2],
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn new(wall: f64x8<S>, inwards: f64x8<S>, [start, end]: [f64x8<S>; 2]) -> Self {
        Self { wall, inwards, distances: [((start - wall) * inwards).max(0.0), ((end - wall) * inwards).max(0.0)] }
    }
}
