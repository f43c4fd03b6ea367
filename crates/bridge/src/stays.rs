//! Which gaps of a block stay in a band. Each has its own uniform number u, and stays if u is below its chance.
//!
//! Single-precision bounds on the chances settle nearly all of them, and [`Gap::stay_probability`] the rest. So the
//! bounds never change an answer.

use crate::second_wall::Clearances;
use crate::{Band, Gap, Space};
use cablefield_numerics::bits::Ones;
use cablefield_numerics::bits_x8;
use cablefield_numerics::vector::{ROUGH_EXP2_ERROR, rough_exp2};
use cablefield_numerics::{Key, vectorized};
use fearless_simd::{f32x16, f64x8, i32x16, prelude::*};
use std::f64::consts::LOG2_E;

/// Up to three chances are compared. Each adds four exponentials of at most 1, and the rest is rounding.
const MARGIN: f32 = 14.0 * ROUGH_EXP2_ERROR;

/// The gaps of a block, one to a slot. The slices of values have a whole number of words.
#[derive(Clone, Copy, Debug)]
pub struct Gaps<'a> {
    /// The values at the tails and, lifted, at the heads.
    pub ends: [&'a [f64]; 2],
    /// The lengths, as far as there are edges.
    pub lengths: &'a [f64],
    /// The inverse temperature.
    pub beta: f64,
    /// The lower and upper walls that each is known to stay between, if any is.
    pub within: Option<[&'a [f64]; 2]>,
    /// Or else a band that each starts in and is known to leave, if there is one.
    pub left: Option<Band>,
}

/// The uniform numbers of the slots: the outputs of a key from a first one on, or a list.
#[derive(Clone, Copy)]
enum Uniforms<'a> {
    Keyed(Key, u64),
    Listed(&'a [f64]),
}

pub(crate) type Pair<S> = [f64x8<S>; 2];

impl Gaps<'_> {
    /// The gap at a slot.
    #[inline]
    pub fn at(&self, slot: usize) -> Gap {
        let within = self.within.map_or(Band::ALL, |[low, high]| Band { low: low[slot], high: high[slot] });
        Gap { ends: self.ends.map(|values| values[slot]), t: self.lengths[slot] / self.beta, within }
    }

    /// Of the slots marked in `open`, whose ends lie in one of `bands`, keeps those whose gap stays in it. The bands are
    /// one, or the two halves. Slot k has the uniform number `key.uniform(first + k)`.
    pub fn keep_staying(&self, space: Space, bands: &[Band], key: Key, first: u64, open: &mut [u64]) {
        self.decide(space, bands, Uniforms::Keyed(key, first), open);
    }

    /// As [`Gaps::keep_staying`], with a uniform number for each slot. Their ends may lie outside the band.
    pub fn keep_staying_with(&self, space: Space, band: Band, uniforms: &[f64], open: &mut [u64]) {
        self.decide(space, &[band], Uniforms::Listed(uniforms), open);
    }

    fn decide(&self, space: Space, bands: &[Band], source: Uniforms, open: &mut [u64]) {
        // Short loops with short chains of dependent steps keep the processor full, so each stage has its own.
        const WORDS: usize = 4;
        let Band { low, high } = bands[0];
        let is_free = self.within.is_none() && self.left.is_none() && matches!(source, Uniforms::Keyed(..));
        let nearer_wall = if low.is_finite() { low } else { high };
        let only_wall = (is_free && (high - low).is_infinite()).then_some(nearer_wall);
        vectorized!(simd => for (group, open) in open[..self.ends[0].len() / 64].chunks_mut(WORDS).enumerate() {
            if open.iter().all(|&word| word == 0) {
                continue;
            }
            // For each sixteen slots, which surely stay and which surely leave.
            let mut calls = [[0; 4 * WORDS]; 2];
            let mut uniform = [f32x16::splat(simd, 0.0); 4 * WORDS];
            let uniform = &mut uniform[..4 * open.len()];
            let starts = (64 * WORDS * group..).step_by(16);
            for (u, start) in uniform.iter_mut().zip(starts.clone()) {
                *u = match source {
                    Uniforms::Keyed(key, first) => uniforms(simd, key, first + start as u64),
                    Uniforms::Listed(numbers) => narrowed(load(simd, numbers, start)),
                };
            }
            if let Some(level) = only_wall {
                let mut exponents = [f32x16::splat(simd, 0.0); 4 * WORDS];
                let level = [f64x8::splat(simd, level); 2];
                for (exponent, start) in exponents[..uniform.len()].iter_mut().zip(starts) {
                    let x = distance(level, load(simd, self.ends[0], start));
                    let y = distance(level, load(simd, self.ends[1], start));
                    *exponent = x * self.rate(simd, start) * y;
                }
                for (k, (u, exponent)) in uniform.iter().zip(&exponents).enumerate() {
                    let excess = *u + rough_exp2(*exponent);
                    calls[0][k] = excess.simd_lt(1.0 - 2.0 * ROUGH_EXP2_ERROR).to_bitmask() as u16;
                    calls[1][k] = excess.simd_gt(1.0 + 2.0 * ROUGH_EXP2_ERROR).to_bitmask() as u16;
                }
            } else {
                // Listed gaps often end at cuts, of which the cheaper screen can say nothing. So they take the other first.
                let is_listed = matches!(source, Uniforms::Listed(_));
                if let Some(within) = self.within && is_listed {
                    for (word, uniform) in uniform.chunks(4).enumerate() {
                        let first = 64 * (WORDS * group + word);
                        let mut walled = [self.beside_walls(simd, space, bands[0], within, first); 4];
                        for (k, walled) in walled.iter_mut().enumerate().skip(1) {
                            *walled = self.beside_walls(simd, space, bands[0], within, first + 16 * k);
                        }
                        for (k, (walled, &u)) in (4 * word..).zip(walled.iter().zip(uniform)) {
                            let [stays, leaves] = walled.screen(u);
                            calls[0][k] = stays as u16;
                            calls[1][k] = leaves as u16;
                        }
                    }
                }
                for (k, (&u, start)) in uniform.iter().zip(starts).enumerate() {
                    let doubts = open[k / 4] >> (16 * (k % 4)) & u64::from(!calls[0][k] & !calls[1][k]);
                    if doubts == 0 {
                        continue;
                    }
                    let [mut stays, mut leaves] = self.screen(simd, space, bands, start, u);
                    let doubts = doubts & !stays & !leaves;
                    if let Some(within) = self.within && doubts != 0 && !is_listed {
                        let calls = self.beside_walls(simd, space, bands[0], within, start).screen(u);
                        stays |= calls[0] & doubts;
                        leaves |= calls[1] & doubts;
                    }
                    calls[0][k] |= stays as u16;
                    calls[1][k] |= leaves as u16;
                }
            }
            for (word, open) in open.iter_mut().enumerate() {
                let joined = |parts: &[u16; 4 * WORDS]| (0..4).fold(0, |all, k| all | u64::from(parts[4 * word + k]) << (16 * k));
                let mut stays = joined(&calls[0]);
                let leaves = joined(&calls[1]);
                for bit in Ones(*open & !stays & !leaves) {
                    let slot = 64 * (WORDS * group + word) + bit;
                    let u = match source {
                        Uniforms::Keyed(key, first) => key.uniform(first + slot as u64),
                        Uniforms::Listed(numbers) => numbers[slot],
                    };
                    stays |= u64::from(self.stays(space, bands, slot, u)) << bit;
                }
                *open &= stays;
            }
        });
    }

    #[inline(never)]
    fn stays(&self, space: Space, bands: &[Band], slot: usize, u: f64) -> bool {
        let gap = self.at(slot);
        let lift = |band| space.lift(band, self.ends[0][slot]);
        bands.iter().map(|&band| lift(band)).any(|band| match self.left.map(lift) {
            None => u < gap.stay_probability(band),
            Some(left) => {
                let [own, new, both] = [left, band, band.meet(left)].map(|band| gap.stay_probability(band));
                new == 1.0 || u * (1.0 - own) < new - both
            }
        })
    }

    /// −2/t, in the base of [`rough_exp2`].
    #[inline(always)]
    fn rate<S: Simd>(&self, simd: S, start: usize) -> f32x16<S> {
        f32x16::splat(simd, (-2.0 * LOG2_E * self.beta) as f32) / narrowed(load(simd, self.lengths, start))
    }

    /// Which of sixteen gaps surely stay, and which surely leave.
    #[inline(always)]
    fn screen<S: Simd>(&self, simd: S, space: Space, bands: &[Band], start: usize, u: f32x16<S>) -> [u64; 2] {
        let [x, y] = [load(simd, self.ends[0], start), load(simd, self.ends[1], start)];
        let rate = self.rate(simd, start);
        let (mut low, mut high) = (x, x);
        for k in 0..2 {
            [low[k], high[k]] = space.lift_x8(bands[0], x[k]);
            if let [_, other] = bands {
                let [other_low, other_high] = space.lift_x8(*other, x[k]);
                let in_first = low[k].simd_le(x[k]) & x[k].simd_le(high[k]);
                (low[k], high[k]) = (in_first.select(low[k], other_low), in_first.select(high[k], other_high));
            }
        }
        if let Some(left) = self.left {
            let new = survival_bounds(x, y, low, high, rate);
            let (mut own_low, mut own_high) = (x, x);
            for k in 0..2 {
                [own_low[k], own_high[k]] = space.lift_x8(left, x[k]);
                (low[k], high[k]) = (low[k].max(own_low[k]), high[k].min(own_high[k]));
            }
            let (own, both) = (survival_bounds(x, y, own_low, own_high, rate), survival_bounds(x, y, low, high, rate));
            return [
                u.mul_add(-own[0].max(0.0) + 1.0, MARGIN).simd_lt(new[0] - both[1]).to_bitmask(),
                u.mul_sub(-own[1] + 1.0, MARGIN).simd_gt(new[1] - both[0].max(0.0)).to_bitmask(),
            ];
        }
        let mut known = [f32x16::splat(simd, 1.0); 2];
        let mut implied = 0;
        if let Some([own_low, own_high]) = self.within {
            let (own_low, own_high) = (load(simd, own_low, start), load(simd, own_high, start));
            for k in 0..2 {
                implied |= (low[k].simd_le(own_low[k]) & own_high[k].simd_le(high[k])).to_bitmask() << (8 * k);
                (low[k], high[k]) = (low[k].max(own_low[k]), high[k].min(own_high[k]));
            }
            if implied == 0xFFFF {
                return [implied, 0];
            }
            known = survival_bounds(x, y, own_low, own_high, rate);
        }
        let [least, most] = survival_bounds(x, y, low, high, rate);
        [
            u.mul_add(known[1], MARGIN).simd_lt(least).to_bitmask() | implied,
            u.mul_sub(known[0], MARGIN).simd_gt(most).to_bitmask(),
        ]
    }

    /// Sixteen gaps that stay `within` these walls, as a question in `band` sees them.
    #[inline(always)]
    fn beside_walls<S: Simd>(&self, simd: S, space: Space, band: Band, within: [&[f64]; 2], start: usize) -> Walled<S> {
        let ends = [load(simd, self.ends[0], start), load(simd, self.ends[1], start)];
        let [own_low, own_high] = [load(simd, within[0], start), load(simd, within[1], start)];
        let mut t = load(simd, self.lengths, start);
        // The distances of both ends from the lower and the upper wall, of its own band and of the part that the two share.
        let mut own = [ends; 2];
        let mut shared = [ends; 2];
        let mut past = 0;
        let mut too_close = 0;
        for k in 0..2 {
            t[k] *= self.beta.recip();
            let [low, high] = space.lift_x8(band, ends[0][k]);
            for end in 0..2 {
                let value = ends[end][k];
                own[0][end][k] = value - own_low[k];
                own[1][end][k] = own_high[k] - value;
                shared[0][end][k] = value - low.max(own_low[k]);
                shared[1][end][k] = high.min(own_high[k]) - value;
            }
            for (distances, is_new) in shared.iter().zip([low.simd_gt(own_low[k]), high.simd_lt(own_high[k])]) {
                let least = distances[0][k].min(distances[1][k]);
                past |= (is_new & least.simd_le(0.0)).to_bitmask() << (8 * k);
                too_close |= (is_new & (least * least).simd_lt(t[k] * 1e-18)).to_bitmask() << (8 * k);
            }
        }
        Walled {
            own: Clearances::new(own[0], own[1], t),
            shared: Clearances::new(shared[0], shared[1], t),
            past,
            too_close,
        }
    }
}

/// The distances of sixteen gaps from their `own` walls, and from those of the part that is `shared` with a new band.
#[derive(Clone, Copy)]
struct Walled<S: Simd> {
    own: Clearances<S>,
    shared: Clearances<S>,
    /// Those that have an end past a new wall, and those that have one too close to it for single precision.
    past: u64,
    too_close: u64,
}

impl<S: Simd> Walled<S> {
    /// As [`Gaps::screen`], at more cost, by bounds that are relative to the chance of staying within its own walls.
    /// That is tiny for a gap that ends at a cut.
    #[inline(always)]
    fn screen(&self, u: f32x16<S>) -> [u64; 2] {
        let Self { own, shared, past, too_close } = *self;
        let [known_least, known_most] = own.survival();
        let [least, most] = shared.survival();
        [
            ((u + 1e-6) * known_most).simd_lt(least).to_bitmask() & !past & !too_close,
            ((u - 1e-6) * known_least).simd_gt(most).to_bitmask() & !too_close | past,
        ]
    }
}

/// Lower and upper bounds on the chance to stay between two walls, by inclusion and exclusion.
#[inline(always)]
fn survival_bounds<S: Simd>(x: Pair<S>, y: Pair<S>, low: Pair<S>, high: Pair<S>, rate: f32x16<S>) -> [f32x16<S>; 2] {
    let (x0, x1) = (distance(low, x).max(0.0), distance(x, high).max(0.0));
    let (y0, y1) = (distance(low, y).max(0.0), distance(y, high).max(0.0));
    let either = rough_exp2(x0 * rate * y0) + rough_exp2(x1 * rate * y1);
    if (x0 + x1).simd_ge(1e15).all_true() {
        return [-either + 1.0; 2];
    }
    let across = (x0 + x1) * rate;
    let (down_up, up_down) = (rough_exp2(across * (x0 + y1)), rough_exp2(across * (x1 + y0)));
    let inside = x0.min(x1).min(y0.min(y1)).simd_gt(0.0);
    let most = inside.select(down_up + up_down - either + 1.0, f32x16::splat(rate.token(), 0.0));
    [most - either * down_up.min(up_down), most]
}

/// `to − from`, held to a size whose products cannot be NaN.
#[inline(always)]
fn distance<S: Simd>(from: Pair<S>, to: Pair<S>) -> f32x16<S> {
    narrowed([to[0] - from[0], to[1] - from[1]]).min(1e15).max(-1e15)
}

/// Sixteen values from `start`, with ones beyond the end of the slice.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f64], start: usize) -> Pair<S> {
    #[cold]
    fn padded(values: &[f64], start: usize) -> [f64; 16] {
        std::array::from_fn(|lane| values.get(start + lane).copied().unwrap_or(1.0))
    }
    if let Some(values) = values.get(start..start + 16) {
        return [f64x8::from_slice(simd, &values[..8]), f64x8::from_slice(simd, &values[8..])];
    }
    let values = padded(values, start);
    [f64x8::from_slice(simd, &values[..8]), f64x8::from_slice(simd, &values[8..])]
}

#[inline(always)]
pub(crate) fn narrowed<S: Simd>([low, high]: Pair<S>) -> f32x16<S> {
    low.narrow(high)
}

/// `key.uniform` at sixteen indices from `first`, to within 2⁻²³.
#[inline(always)]
pub(crate) fn uniforms<S: Simd>(simd: S, key: Key, first: u64) -> f32x16<S> {
    let top = (bits_x8(key, simd, first) >> 40).narrow(bits_x8(key, simd, first + 8) >> 40);
    top.bitcast::<i32x16<S>>().to_float::<f32x16<S>>() * (1.0 / (1 << 24) as f32)
}
