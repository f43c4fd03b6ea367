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

use crate::even_points::{Column, EvenPoints, LANES};
use crate::exits::{at, truncated_shares};
use crate::second_wall::Clearances;
use crate::stays::{load, narrowed};
use crate::survival::Clearance;
use crate::{Band, Gap};
use cablefield_numerics::bits::Ones;
use cablefield_numerics::vector::ln;
use cablefield_numerics::{Key, Lanes, Stream, vectorized};
use fearless_simd::{f64x8, mask64x8, prelude::*};

/// A lane follows a gap for at most this many points, so that a long gap is shared among many.
const LONGEST: usize = 64;

/// If the far wall's exponent 2x′y′/t is below this, most tries would hit it, and [`Gap::value`] has a better proposal.
const CRAMPED: f64 = 0.3;

/// Fills a slice with the values of independent gaps.
///
/// ```
/// use cablefield_bridge::{Band, EvenPoints, Gap, GapValues};
///
/// let mut values = [0.0; 6];
/// let mut gaps = GapValues::new(&mut values, cablefield_numerics::Key::new(1));
/// let gap = Gap { ends: [0.0, 0.0], t: 1.0, within: Band { low: 0.0, high: 2.0 } };
/// gaps.add(&mut EvenPoints::of_copies(gap, 3), 0b11);
/// gaps.finish();
/// assert!(values.iter().all(|&value| 0.0 < value && value < 2.0));
/// ```
pub struct GapValues<'a> {
    values: &'a mut [f64],
    /// Gaps with no wall in reach, with one, and with two.
    pools: [Pool; 3],
    rng: Stream,
}

impl<'a> GapValues<'a> {
    /// Starts with no gaps.
    pub fn new(values: &'a mut [f64], key: Key) -> Self {
        Self { values, pools: [0, 1, 2].map(Pool::new), rng: key.stream() }
    }

    /// Sets a value that is known already.
    #[inline]
    pub fn set(&mut self, index: usize, value: f64) {
        self.values[index] = value;
    }

    /// Adds the gaps in the marked `lanes`, and spoils the columns. Their values are there after [`GapValues::finish`].
    pub fn add(&mut self, points: &mut EvenPoints, lanes: u64) {
        loop {
            let long = lanes & vectorized!(simd => points.with_at_least(simd, LONGEST + 1));
            if long == 0 {
                break;
            }
            self.add_first_parts(points, long);
        }
        vectorized!(simd => {
            let lanes = lanes & points.with_at_least(simd, 1);
            let [low, high] = points.drop_far_walls(simd);
            for (pool, own) in self.pools.iter_mut().zip([!(low | high), low ^ high, low & high]) {
                let mut waiting = lanes & own;
                while waiting != 0 {
                    waiting = pool.take_on(points, waiting);
                    while pool.busy == u64::MAX {
                        pool.advance(self.values, &mut self.rng);
                    }
                }
            }
        });
    }

    /// Parts each `long` gap at one of its points, whose value is drawn singly, and leaves the `rest` beyond that.
    #[inline(never)]
    fn add_first_parts(&mut self, rest: &mut EvenPoints, long: u64) {
        let mut first = rest.clone();
        for lane in Ones(long) {
            let step = rest.step[lane];
            rest.further[lane] -= LONGEST as f64;
            rest.index[lane] += LONGEST;
            let before = rest.before[lane] + (LONGEST - 1) as f64 * step;
            let after = rest.after[lane] + (rest.further[lane] + 1.0) * step;
            let value = rest.gap(lane, before + after).value(before, after, &mut self.rng);
            self.values[rest.index[lane] - 1] = value;
            rest.ends[0][lane] = value;
            rest.before[lane] = step;
            first.ends[1][lane] = value;
            first.after[lane] = step;
            first.further[lane] = (LONGEST - 2) as f64;
        }
        self.add(&mut first, long);
    }

    /// Draws all that is left.
    pub fn finish(&mut self) {
        for pool in &mut self.pools {
            while pool.busy != 0 {
                pool.close_ranks();
                pool.advance(self.values, &mut self.rng);
            }
        }
    }
}

/// Gaps that have equally many walls, each from the last point that was drawn of it.
#[repr(align(64))]
struct Pool {
    points: EvenPoints,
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
        let idle = Gap { ends: [1.0; 2], t: 1.0, within: Band { low: 0.0, high: 2.0 } };
        Self { points: EvenPoints::of_copies(idle, 1), after: ones, tried: ones, uniform: ones, busy: 0, walls }
    }

    /// Gives the lanes that are not busy to the `waiting` gaps, and returns those that still wait.
    #[inline(always)]
    fn take_on(&mut self, gaps: &EvenPoints, waiting: u64) -> u64 {
        let own = &mut self.points;
        let mut waiting = Ones(waiting);
        let mut free = Ones(!self.busy);
        for _ in 0..waiting.0.count_ones().min(free.0.count_ones()) {
            let from = waiting.next().unwrap_or(0) % LANES;
            let lane = free.next().unwrap_or(0) % LANES;
            for side in 0..2 {
                own.ends[side][lane] = gaps.ends[side][from];
                own.within[side][lane] = gaps.within[side][from];
            }
            own.before[lane] = gaps.before[from];
            own.step[lane] = gaps.step[from];
            own.after[lane] = gaps.after[from];
            own.further[lane] = gaps.further[from];
            own.index[lane] = gaps.index[from];
        }
        self.busy = !free.0;
        waiting.0
    }

    /// How many lanes a round takes in: whole sixteens, up to the last that is busy.
    #[inline(always)]
    fn width(&self) -> usize {
        (LANES - self.busy.leading_zeros() as usize).next_multiple_of(16).min(LANES)
    }

    /// Moves the busy lanes up to the front, if that makes a round narrower.
    fn close_ranks(&mut self) {
        if self.busy.count_ones() as usize + 16 <= self.width() {
            let gaps = self.points.clone();
            let waiting = std::mem::take(&mut self.busy);
            self.take_on(&gaps, waiting);
        }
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
                self.tried[lane] = self.gap(lane).value(self.points.before[lane], self.after[lane], rng);
            }
            accepted &= stand | cramped;
            for lane in Ones(self.busy & !accepted & !fall) {
                accepted |= u64::from(self.stands(lane)) << lane;
            }
        }
        vectorized!(simd => self.move_on(simd, accepted, values));
    }

    /// Writes the values of the `accepted` lanes, and starts their gaps there.
    #[inline(always)]
    fn move_on<S: Simd>(&mut self, simd: S, accepted: u64, values: &mut [f64]) {
        let points = &mut self.points;
        for lane in Ones(accepted).map(|lane| lane % LANES) {
            values[points.index[lane]] = self.tried[lane];
        }
        for (lane, index) in points.index.iter_mut().enumerate() {
            *index = index.wrapping_add((accepted >> lane & 1) as usize);
        }
        for k in 0..LANES / 8 {
            let moves = mask64x8::from_bitmask(simd, accepted >> (8 * k) & 0xFF);
            let further = at(simd, &points.further, k);
            points.ends[0].as_chunks_mut().0[k] = *moves.select(at(simd, &self.tried, k), at(simd, &points.ends[0], k));
            points.before.as_chunks_mut().0[k] = *moves.select(at(simd, &points.step, k), at(simd, &points.before, k));
            points.further.as_chunks_mut().0[k] = *moves.select(further - 1.0, further);
        }
        self.busy &= points.with_at_least(simd, 1);
    }

    fn gap(&self, lane: usize) -> Gap {
        self.points.gap(lane, self.points.before[lane] + self.after[lane])
    }

    /// Draws each next value as if there were no wall but the likelier to be hit.
    #[inline(always)]
    fn propose<S: Simd>(&mut self, simd: S, lanes: &mut Lanes<S>) {
        let width = self.width();
        // Short loops keep the processor full, so the random numbers have their own.
        let mut normals = [[f64x8::splat(simd, 0.0); 2]; LANES / 16];
        for pair in &mut normals[..width / 16] {
            *pair = lanes.normals();
        }
        let mut exponentials = [f64x8::splat(simd, 0.0); LANES / 8];
        let mut shares = exponentials;
        for k in 0..width / 8 {
            let after = at(simd, &self.points.further, k).max(0.0) * at(simd, &self.points.step, k)
                + at(simd, &self.points.after, k);
            self.after.as_chunks_mut().0[k] = *after;
            if self.walls > 0 {
                let Side { distances: [x, y], .. } = self.near_side(simd, k);
                exponentials[k] = -ln(lanes.uniforms());
                let range = x * y * 2.0 / (at(simd, &self.points.before, k) + after);
                shares[k] = truncated_shares(range, lanes.uniforms()) * range;
            }
        }
        for (k, &z) in normals.as_flattened()[..width / 8].iter().enumerate() {
            let before = at(simd, &self.points.before, k);
            let after = at(simd, &self.after, k);
            let share = before / (before + after);
            let variance = share * after;
            let tried = if self.walls == 0 {
                let start = at(simd, &self.points.ends[0], k);
                start + share * (at(simd, &self.points.ends[1], k) - start) + variance.sqrt() * z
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
        let ends = [at(simd, &self.points.ends[0], k), at(simd, &self.points.ends[1], k)];
        let [low, high] = [at(simd, &self.points.within[0], k), at(simd, &self.points.within[1], k)];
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
        let width = self.width();
        let one = [f64x8::splat(simd, 1.0); 2];
        // Those before and after each value. Their bounds have a loop of their own.
        let mut clearances = [[Clearances::new([one; 2], [one; 2], one); 2]; LANES / 16];
        for (first, clearances) in (0..width).step_by(16).zip(&mut clearances) {
            let before = load(simd, &self.points.before, first);
            let after = load(simd, &self.after, first);
            // For the near wall and the far one, the distances of the start, of the value and of the end.
            let mut distances = [[before; 3]; 2];
            for half in 0..2 {
                let k = first / 8 + half;
                self.uniform.as_chunks_mut().0[k] = *lanes.uniforms();
                for (distances, side) in distances.iter_mut().zip(self.sides(simd, k)) {
                    distances[0][half] = side.distances[0];
                    distances[1][half] = (at(simd, &self.tried, k) - side.wall) * side.inwards;
                    distances[2][half] = side.distances[1];
                }
                let [start, value, end] = distances[1];
                verdicts.fall |= value[half].simd_le(0.0).to_bitmask() << (8 * k);
                let is_cramped = (start[half] * end[half] * 2.0).simd_lt((before[half] + after[half]) * CRAMPED);
                verdicts.cramped |= is_cramped.to_bitmask() << (8 * k);
            }
            let [near, far] = distances;
            clearances[0] = Clearances::new([near[0], near[1]], [far[0], far[1]], before);
            clearances[1] = Clearances::new([near[1], near[2]], [far[1], far[2]], after);
        }
        for (first, clearances) in (0..width).step_by(16).zip(&clearances) {
            let u = narrowed(load(simd, &self.uniform, first));
            let to_value = clearances[0].miss_far_wall();
            let to_end = clearances[1].miss_far_wall();
            verdicts.stand |= u.simd_lt(to_value[0] * to_end[0]).to_bitmask() << first & !verdicts.fall;
            verdicts.fall |= u.simd_gt(to_value[1] * to_end[1]).to_bitmask() << first;
        }
        verdicts
    }

    /// The exact rule, for a lane that [`Pool::screen`] leaves open.
    fn stands(&self, lane: usize) -> bool {
        let Gap { ends: [start, end], within, .. } = self.gap(lane);
        let wall = usize::from((within.high - start) * (within.high - end) < (start - within.low) * (end - within.low));
        let misses = |ends, t| Clearance::new(ends, within, t).survival_given(wall, t);
        let value = self.tried[lane];
        self.uniform[lane] < misses([start, value], self.points.before[lane]) * misses([value, end], self.after[lane])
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
