//! The first exits of many gaps: [`Gap::exit`], eight at a time. With one wall there is nothing to reject. With two, the
//! first attempt of each free gap is made here, and the few that fail are left to [`Gap::exit`], like all other gaps.
//! Those are the draws of first and of nested sets. For all other sets, `confined.rs` makes the attempts of every gap.

mod confined;

use crate::exit::rho;
use crate::{Band, Exit, Gap, Space};
use cablefield_numerics::vector::ln;
use cablefield_numerics::{Key, Lanes, vectorized};
use fearless_simd::{f64x8, prelude::*};

/// Up to `N` gaps that are known to leave a band, and their exits, by columns. `N` is a multiple of 16.
#[derive(Clone, Debug)]
pub struct Exits<const N: usize> {
    /// The values at the start and at the end of each gap.
    pub ends: [[f64; N]; 2],
    /// Its duration.
    pub t: [f64; N],
    /// The lower and the upper wall that it stays between, if the gaps are `walled`.
    pub within: [[f64; N]; 2],
    /// Whether any gap has a wall.
    pub walled: bool,
    /// The time before and the time after its exit.
    pub times: [[f64; N]; 2],
    /// The value at its exit.
    pub values: [f64; N],
    /// How far δ ranges beyond its least, if the rest of the path is kept off a wall. Otherwise it is infinite.
    pub further: [f64; N],
    /// The tilt of a confined gap's proposal, or 0.
    pub tilts: [f64; N],
    /// Between two walls, the attempt stands if ρ is above this. It is 0 where a bound has shown that.
    pub needed: [f64; N],
}

/// Which columns a proposal reads beside the ends: none, `further`, or that and `tilts`.
#[derive(Clone, Copy, PartialEq)]
enum Proposing {
    Free,
    KeptOff,
    Tilted,
}

impl<const N: usize> Default for Exits<N> {
    fn default() -> Self {
        Self {
            ends: [[1.0; N]; 2],
            t: [1.0; N],
            within: [[1.0; N]; 2],
            walled: false,
            times: [[0.0; N]; 2],
            values: [0.0; N],
            further: [0.0; N],
            tilts: [0.0; N],
            needed: [0.0; N],
        }
    }
}

impl<const N: usize> Exits<N> {
    /// Draws the first exit from `band` of the first `count` gaps. One that ends on a wall which the band shares with
    /// its own may also stay, and then its exit is its end.
    pub fn draw(&mut self, count: usize, space: Space, band: Band, key: Key) {
        let (wall, level) = if band.low.is_finite() { (0, band.low) } else { (1, band.high) };
        let has_other_wall = || self.within[1 - wall][..count].iter().fold(false, |any, other| any | other.is_finite());
        let has_two_walls = (band.high - band.low).is_finite();
        let vectors = 2 * count.div_ceil(16);
        if has_two_walls {
            vectorized!(simd => {
                let mut lanes = Lanes::new(simd, key);
                self.choose_walls(simd, vectors, space, band, &mut lanes);
                self.hit_walls(simd, vectors, space, band, Proposing::Free, &mut lanes);
                self.screen(simd, vectors, space, band, &mut lanes);
            });
        } else if !(self.walled && has_other_wall()) {
            self.values[..8 * vectors].fill(level);
            return vectorized!(simd => {
                let mut proposing = Proposing::Free;
                if self.walled {
                    self.keep_off(simd, vectors, wall, level);
                    proposing = Proposing::KeptOff;
                }
                self.hit_walls(simd, vectors, Space::Line, band, proposing, &mut Lanes::new(simd, key));
            });
        }
        let mut rng = key.named("singly").stream();
        for index in 0..count {
            let gap = self.gap(index);
            let Gap { ends: [start, end], t, within } = gap;
            if has_two_walls && within == Band::ALL && (self.needed[index] == 0.0 || self.stands(index, space, band)) {
                continue;
            }
            let band = space.lift(band, start);
            let stays = (end == within.low || end == within.high) && rng.uniform() < gap.stay_probability(band);
            let exit = if stays { Exit { before: t, after: 0.0, value: end } } else { gap.exit(band, &mut rng) };
            self.times[0][index] = exit.before;
            self.times[1][index] = exit.after;
            self.values[index] = exit.value;
        }
    }

    #[inline(always)]
    fn gap(&self, index: usize) -> Gap {
        let within =
            if self.walled { Band { low: self.within[0][index], high: self.within[1][index] } } else { Band::ALL };
        Gap { ends: [self.ends[0][index], self.ends[1][index]], t: self.t[index], within }
    }

    fn stands(&self, index: usize, space: Space, band: Band) -> bool {
        let start = self.ends[0][index];
        let value = self.values[index];
        let Band { low, high } = space.lift(band, start);
        let distances =
            if value - low < high - value { [start - low, high - start] } else { [high - start, start - low] };
        self.needed[index] < rho(distances, high - low, self.times[0][index])
    }

    /// Keeps the path after an exit at `level` off the gap's own `wall`, which lies beyond that.
    #[inline(always)]
    fn keep_off<S: Simd>(&mut self, simd: S, vectors: usize, wall: usize, level: f64) {
        let inwards = if wall == 0 { 1.0 } else { -1.0 };
        for k in 0..vectors {
            let own = at(simd, &self.within[wall], k);
            let clearance = ((at(simd, &self.ends[1], k) - own) * inwards).min((-own + level) * inwards);
            self.further.as_chunks_mut().0[k] = *(clearance.max(0.0) * 2.0);
        }
    }

    /// Takes each wall in proportion to the chance of meeting it, exp(−(α + δ)²/2t), or that which the start is past.
    #[inline(always)]
    fn choose_walls<S: Simd>(&mut self, simd: S, vectors: usize, space: Space, band: Band, lanes: &mut Lanes<S>) {
        for k in 0..vectors {
            let [start, end] = [at(simd, &self.ends[0], k), at(simd, &self.ends[1], k)];
            let t = at(simd, &self.t, k);
            let [low, high] = space.lift_x8(band, start);
            let u = lanes.uniforms();
            let down = start - low + (end - low).abs();
            let up = high - start + (end - high).abs();
            let goes_up = (ln(u / (-u + 1.0)) * (t + t)).simd_lt((down - up) * (down + up));
            let goes_up = (goes_up & start.simd_gt(low)) | start.simd_ge(high);
            self.values.as_chunks_mut().0[k] = *goes_up.select(high, low);
        }
    }

    /// Draws what ρ must exceed, and tries the bound of its first image, 1 − (1 + 2α′/α)·exp(−2α′w/s).
    #[inline(always)]
    fn screen<S: Simd>(&mut self, simd: S, vectors: usize, space: Space, band: Band, lanes: &mut Lanes<S>) {
        for k in 0..vectors {
            let start = at(simd, &self.ends[0], k);
            let value = at(simd, &self.values, k);
            let s = at(simd, &self.times[0], k);
            let [low, high] = space.lift_x8(band, start);
            let u = lanes.uniforms();
            let alpha = (start - value).abs();
            let other = value.simd_eq(low).select(high - start, start - low);
            let slack = ln((-u + 1.0) * alpha / (alpha + other + other)) * s + other * (high - low) * (2.0 - 1e-12);
            self.needed.as_chunks_mut().0[k] =
                *(slack.simd_gt(0.0) | s.simd_eq(0.0)).select(f64x8::splat(simd, 0.0), u);
        }
    }

    /// Draws when each gap reaches its value, as if the band had no other wall. Each
    /// stage has a loop of its own, since short chains of dependent steps keep the processor full.
    #[inline(always)]
    fn hit_walls<S: Simd>(
        &mut self,
        simd: S,
        vectors: usize,
        space: Space,
        band: Band,
        proposing: Proposing,
        lanes: &mut Lanes<S>,
    ) {
        let [starts, ends, durations, furthers, values] =
            [&self.ends[0], &self.ends[1], &self.t, &self.further, &self.values]
                .map(|column| &column.as_chunks::<8>().0[..vectors]);
        let [befores, afters] = self.times.each_mut().map(|column| &mut column.as_chunks_mut::<8>().0[..vectors]);
        let zero = f64x8::splat(simd, 0.0);
        let is_walled = proposing != Proposing::Free;
        // Until the last stage, `befores` holds the normal numbers and `afters` how far δ is beyond its least.
        for pair in befores.as_chunks_mut::<2>().0 {
            *pair = lanes.normals().map(|z| *z);
        }
        let walled_vectors = if is_walled { vectors } else { 0 };
        for k in 0..walled_vectors {
            let value = f64x8::load_array(simd, values[k]);
            let t = f64x8::load_array(simd, durations[k]);
            let further = f64x8::load_array(simd, furthers[k]);
            let further = further.is_finite().select(further, zero);
            let mut alpha = (f64x8::load_array(simd, starts[k]) - value).abs();
            if proposing == Proposing::Tilted {
                alpha = tilted(alpha, at(simd, &self.tilts, k));
            }
            let least = alpha + (f64x8::load_array(simd, ends[k]) - value).abs();
            let range = further * (least + least + further) / (t + t);
            let excess = truncated_shares(range, lanes.uniforms()) * range * (t + t);
            afters[k] = *(excess / ((least * least + excess).sqrt() + least).max(f64::MIN_POSITIVE));
        }
        for k in 0..vectors {
            let z = f64x8::load_array(simd, befores[k]);
            let t = f64x8::load_array(simd, durations[k]);
            let start = f64x8::load_array(simd, starts[k]);
            let value = f64x8::load_array(simd, values[k]);
            let mut alpha = (start - value).abs();
            let mut delta = (f64x8::load_array(simd, ends[k]) - value).abs();
            let [low, high] = space.lift_x8(band, start);
            let mut at_once = start.simd_le(low) | start.simd_ge(high);
            if proposing == Proposing::Tilted {
                let tilt = at(simd, &self.tilts, k);
                alpha = tilted(alpha, tilt);
                at_once &= tilt.simd_eq(0.0);
            }
            // False in every lane.
            let mut then_hits = zero.is_nan();
            if is_walled {
                delta += f64x8::load_array(simd, afters[k]);
                then_hits = f64x8::load_array(simd, furthers[k]).is_finite();
            }
            let product = alpha * delta;
            let spread = z * z * t * 0.5;
            let root = product + spread + (spread * (spread + product + product)).sqrt();
            let chance = then_hits.select((root + alpha * alpha) * delta, root);
            let total = root + product;
            let early = (lanes.uniforms() * then_hits.select(total * (alpha + delta), total)).simd_lt(chance);
            let before = early.select(alpha * alpha, root);
            let after = early.select(root, delta * delta);
            let scale = t / (before + after);
            befores[k] = *at_once.select(zero, before * scale);
            afters[k] = *at_once.select(t, after * scale);
        }
    }
}

/// The distance from which a proposal with this tilt starts, in place of α.
#[inline(always)]
fn tilted<S: Simd>(alpha: f64x8<S>, tilt: f64x8<S>) -> f64x8<S> {
    (alpha * alpha - tilt - tilt).sqrt()
}

/// Exponential numbers of mean 1 that are given to be below `range`, as shares of it, from uniform numbers.
#[inline(always)]
pub(crate) fn truncated_shares<S: Simd>(range: f64x8<S>, u: f64x8<S>) -> f64x8<S> {
    // An exponential number, modulo the range, is one that is below it. For a tiny range a series is more accurate.
    let series = u * ((u - 1.0) * range * ((u + u - 1.0) * range * (1.0 / 6.0) + 0.5) + 1.0);
    range.simd_lt(1e-4).select(series, (-ln(u) / range).fract())
}

/// The eight values of a column that make up this `vector`.
#[inline(always)]
pub(crate) fn at<S: Simd>(simd: S, column: &[f64], vector: usize) -> f64x8<S> {
    f64x8::load_array(simd, column.as_chunks().0[vector])
}
