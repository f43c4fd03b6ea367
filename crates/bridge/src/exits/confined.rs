//! The first exits of many gaps that have any walls of their own, from any band. The attempts of `exit.rs` are made in
//! vector registers. The gaps whose attempts fall move up to the front and try again, and the last few
//! start anew in [`Gap::exit`].

use super::{Exits, Proposing, at, tilted};
use crate::exit::rho;
use crate::second_wall::{Clearances, tilted_chance};
use crate::stays::{load, narrowed};
use crate::survival::{Clearance, hair};
use crate::{Band, Exit, Gap, Space};
use cablefield_numerics::bits::{self, Ones};
use cablefield_numerics::vector::{exp, ln};
use cablefield_numerics::{Key, Lanes, Stream, vectorized};
use fearless_simd::{f64x8, prelude::*};
use std::f64::consts::E;

/// A gap gets at most this many attempts in vector registers.
const ATTEMPTS: u64 = 8;

impl<const N: usize> Exits<N> {
    /// Draws the first exit from `band` of one gap for each place of `found`. The gaps stay `within` their walls and are known
    /// to leave the band. All columns are spoilt.
    pub fn draw_confined(&mut self, space: Space, band: Band, key: Key, found: &mut [Exit]) {
        self.walled = true;
        let mut rng = key.named("singly").stream();
        let mut count = found.len();
        let mut places = Vec::from_iter(0..count);
        let mut verdicts = Vec::with_capacity(count.div_ceil(16));
        for attempt in 1..=ATTEMPTS {
            if count == 0 {
                return;
            }
            let vectors = 2 * count.div_ceil(16);
            let mut fallen = 0;
            vectorized!(simd => {
                let mut lanes = Lanes::new(simd, key.with(attempt));
                self.weigh_walls(simd, vectors, space, band, &mut lanes);
                self.hit_walls(simd, vectors, space, band, Proposing::Tilted, &mut lanes);
                for (index, &place) in places[..count].iter().enumerate() {
                    let [before, after] = [self.times[0][index], self.times[1][index]];
                    found[place] = Exit { before, after, value: self.values[index] };
                }
                // The screen has a loop of its own, so that no branch on what it says holds up the next.
                verdicts.clear();
                for first in (0..count).step_by(16) {
                    verdicts.push(self.screen_confined(simd, first, space, band, &mut lanes));
                }
                for (first, &[stand, fall, unfit]) in (0..count).step_by(16).zip(&verdicts) {
                    let singly = if attempt == ATTEMPTS { u64::MAX } else { unfit };
                    for lane in Ones(!stand & bits::lowest((count - first).min(16))) {
                        let index = first + lane;
                        let band = space.lift(band, self.ends[0][index]);
                        if fall >> lane & 1 == 0 && self.stands_confined(index, band) {
                            continue;
                        }
                        if singly >> lane & 1 == 1 {
                            found[places[index]] = exit_or_end(self.gap(index), band, &mut rng);
                        } else {
                            self.move_gap(index, fallen);
                            places[fallen] = places[index];
                            fallen += 1;
                        }
                    }
                }
            });
            count = fallen;
        }
    }

    #[inline(always)]
    fn move_gap(&mut self, from: usize, to: usize) {
        for side in 0..2 {
            self.ends[side][to] = self.ends[side][from];
            self.within[side][to] = self.within[side][from];
        }
        self.t[to] = self.t[from];
    }

    /// Takes each wall of the band that can be reached, in proportion to the mass of its proposal.
    #[inline(always)]
    fn weigh_walls<S: Simd>(&mut self, simd: S, vectors: usize, space: Space, band: Band, lanes: &mut Lanes<S>) {
        for k in 0..vectors {
            let ends = [at(simd, &self.ends[0], k), at(simd, &self.ends[1], k)];
            let own = [at(simd, &self.within[0], k), at(simd, &self.within[1], k)];
            let t = at(simd, &self.t, k);
            let [low, high] = space.lift_x8(band, ends[0]);
            let down = Proposals::new(low, high.min(own[1]) - ends[0], ends, own, t);
            let up = Proposals::new(high, ends[0] - low.max(own[0]), ends, own, t);
            let u = lanes.uniforms();
            let odds = ln(u * down.weight / ((-u + 1.0) * up.weight));
            let goes_up = (odds * (t + t)).simd_lt((down.least - up.least) * (down.least + up.least));
            let goes_up = (goes_up & high.simd_lt(own[1])) | low.simd_le(own[0]);
            self.values.as_chunks_mut().0[k] = *goes_up.select(high, low);
            self.further.as_chunks_mut().0[k] = *goes_up.select(up.further, down.further);
            self.tilts.as_chunks_mut().0[k] = *goes_up.select(up.tilt, down.tilt);
        }
    }

    /// Which of sixteen attempts surely stand, which surely fall, and which of those always would: they leave at once, or
    /// not at all. One stands if the path misses the band's other wall before its exit, and its own second wall after.
    #[inline(always)]
    fn screen_confined<S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        space: Space,
        band: Band,
        lanes: &mut Lanes<S>,
    ) -> [u64; 3] {
        let zeros = [f64x8::splat(simd, 0.0); 2];
        let mut u = zeros;
        // For the time before the exit and that after it: the distances of its two ends from its near and its far wall.
        let mut near = [[zeros; 2]; 2];
        let mut far = near;
        let mut unfit = 0;
        // The arguments of `tilted_chance`.
        let mut ratios = [zeros; 3];
        for half in 0..2 {
            let k = first / 8 + half;
            let [start, value, end] =
                [at(simd, &self.ends[0], k), at(simd, &self.values, k), at(simd, &self.ends[1], k)];
            let [own_low, own_high] = [at(simd, &self.within[0], k), at(simd, &self.within[1], k)];
            let [low, high] = space.lift_x8(band, start);
            let is_past = (start.simd_le(low) & low.simd_gt(own_low)) | (start.simd_ge(high) & high.simd_lt(own_high));
            let [low, high] = [low.max(own_low), high.min(own_high)];
            let tilt = at(simd, &self.tilts, k);
            let is_stuck = (start.simd_le(low) | start.simd_ge(high)) & tilt.simd_eq(0.0);
            let is_unfit = is_past | is_stuck | value.simd_le(own_low) | value.simd_ge(own_high);
            unfit |= is_unfit.to_bitmask() << (8 * half);
            near[0][0][half] = (start - value).abs();
            far[0][0][half] = value.simd_eq(low).select(high - start, start - low);
            far[0][1][half] = high - low;
            ratios[0][half] = far[0][0][half].max(0.0) / (high - low);
            ratios[1][half] = tilt / ((high - low) * (high - low));
            ratios[2][half] = tilt / at(simd, &self.times[0], k);
            let keeps_off_high = (own_high - value.max(end)).simd_lt(value.min(end) - own_low);
            for (place, value) in [value, end].into_iter().enumerate() {
                near[1][place][half] = keeps_off_high.select(own_high - value, value - own_low);
                far[1][place][half] = keeps_off_high.select(value - own_low, own_high - value);
            }
            u[half] = lanes.uniforms();
            self.needed.as_chunks_mut().0[k] = *u[half];
        }
        let mut before = Clearances::new(near[0], far[0], load(simd, &self.times[0], first)).miss_far_wall();
        let [other, tilt, haste] = ratios;
        let is_tilted = narrowed([tilt[0] * 1e200, tilt[1] * 1e200]).simd_gt(0.0);
        if is_tilted.any_true() {
            let [least, most] = tilted_chance(other, tilt, haste);
            before = [is_tilted.select(least, before[0]), is_tilted.select(most, before[1])];
        }
        let after = Clearances::new(near[1], far[1], load(simd, &self.times[1], first)).miss_far_wall();
        [
            narrowed(u).simd_lt(before[0] * after[0]).to_bitmask() & !unfit,
            narrowed(u).simd_gt(before[1] * after[1]).to_bitmask() | unfit,
            unfit,
        ]
    }

    /// The exact rule, for an attempt that the screen leaves open. The band is lifted.
    #[inline(never)]
    fn stands_confined(&self, index: usize, band: Band) -> bool {
        let Gap { ends: [start, end], within, t } = self.gap(index);
        let value = self.values[index];
        let [before, after] = [self.times[0][index], self.times[1][index]];
        let Band { low, high } = band.meet(within);
        let mut chance = 1.0;
        if before > 0.0 {
            let other = if value == low { high - start } else { start - low }.max(hair(t));
            chance *= rho([(start - value).abs(), other], high - low, before);
            let tilt = self.tilts[index];
            if tilt > 0.0 {
                chance *= tilt / (2.0 * other * (high - low)) * (1.0 - tilt / before).exp();
            }
        }
        if after > 0.0 {
            let kept_off = usize::from(within.high - value.max(end) < value.min(end) - within.low);
            chance *= Clearance::new([value, end], within, after).survival_given(kept_off, after);
        }
        self.needed[index] < chance
    }
}

/// Only rounding lets a gap that is confined to a band be known to leave it. Then it leaves at its end.
#[inline(never)]
fn exit_or_end(gap: Gap, band: Band, rng: &mut Stream) -> Exit {
    if band.includes(gap.within) { Exit { before: gap.t, after: 0.0, value: gap.ends[1] } } else { gap.exit(band, rng) }
}

/// The `Proposal` of `exit.rs` for eight gaps and one wall. The mass of each is `weight`·exp(−`least`²/2t).
struct Proposals<S: Simd> {
    /// α + δ at its least, and how much further δ ranges.
    least: f64x8<S>,
    further: f64x8<S>,
    tilt: f64x8<S>,
    weight: f64x8<S>,
}

impl<S: Simd> Proposals<S> {
    /// The starts are this far from the `other` wall.
    #[inline(always)]
    fn new(wall: f64x8<S>, other: f64x8<S>, [start, end]: [f64x8<S>; 2], own: [f64x8<S>; 2], t: f64x8<S>) -> Self {
        let hair = t.sqrt() * hair(1.0);
        let other = other.max(hair);
        let alpha = (start - wall).abs();
        let delta = (end - wall).abs();
        let typical = (t * alpha / (alpha + delta)).min(alpha * alpha * (1.0 / 3.0));
        let bound = other * (alpha + other) * 2.0 / typical;
        let is_tilted = bound.simd_lt(0.5);
        let tilt = is_tilted.select(typical, f64x8::splat(t.token(), 0.0));
        let proposed = tilted(alpha, tilt);
        let least = proposed + delta;
        let further = (wall.min(end) - own[0]).min(own[1] - wall.max(end)).max(hair) * 2.0;
        let range = further * (least + least + further) / (t + t);
        let series = range * ((range * (1.0 / 6.0) - 0.5) * range + 1.0);
        let weight = range.simd_lt(1e-4).select(series, -exp(-range) + 1.0);
        Self { least, further, tilt, weight: is_tilted.select(weight * alpha * bound / (proposed * E), weight) }
    }
}
