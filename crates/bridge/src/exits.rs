//! The first exits of many gaps. With one wall there is nothing to reject, so eight are drawn at a time; this is
//! [`Gap::exit`] for that case, and leaves the rest to it.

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
        }
    }
}

impl<const N: usize> Exits<N> {
    /// Draws the first exit from `band` of the first `count` gaps. One that ends on a wall which the band shares with
    /// its own may also stay, and then its exit is its end.
    pub fn draw(&mut self, count: usize, space: Space, band: Band, key: Key) {
        let (wall, level) = if band.low.is_finite() { (0, band.low) } else { (1, band.high) };
        let has_other_wall = || self.within[1 - wall][..count].iter().fold(false, |any, other| any | other.is_finite());
        if (band.high - band.low).is_infinite() && !(self.walled && has_other_wall()) {
            self.values[..count].fill(level);
            return vectorized!(simd => self.draw_at_one_wall(simd, count, wall, level, key));
        }
        let mut rng = key.stream();
        for index in 0..count {
            let ([start, end], t) = ([self.ends[0][index], self.ends[1][index]], self.t[index]);
            let within =
                if self.walled { Band { low: self.within[0][index], high: self.within[1][index] } } else { Band::ALL };
            let (gap, band) = (Gap { ends: [start, end], t, within }, space.lift(band, start));
            let stays = (end == within.low || end == within.high) && rng.uniform() < gap.stay_probability(band);
            let exit = if stays { Exit { before: t, after: 0.0, value: end } } else { gap.exit(band, &mut rng) };
            (self.times[0][index], self.times[1][index], self.values[index]) = (exit.before, exit.after, exit.value);
        }
    }

    /// Each stage has a loop of its own, since short chains of dependent steps keep the processor full.
    #[inline(always)]
    fn draw_at_one_wall<S: Simd>(&mut self, simd: S, count: usize, wall: usize, level: f64, key: Key) {
        let (mut lanes, sign, vectors) = (Lanes::new(simd, key), [1.0, -1.0][wall], 2 * count.div_ceil(16));
        let [starts, ends, durations, walls] = [&self.ends[0], &self.ends[1], &self.t, &self.within[wall]]
            .map(|column| &column.as_chunks::<8>().0[..vectors]);
        let [befores, afters] = self.times.each_mut().map(|column| &mut column.as_chunks_mut::<8>().0[..vectors]);
        let zero = f64x8::splat(simd, 0.0);
        // Until the last stage, `befores` holds the normal numbers and `afters` how far δ is beyond its least.
        for pair in befores.as_chunks_mut::<2>().0 {
            *pair = lanes.normals().map(|z| *z);
        }
        for k in 0..if self.walled { vectors } else { 0 } {
            let (end, own, t) = (
                f64x8::load_array(simd, ends[k]),
                f64x8::load_array(simd, walls[k]),
                f64x8::load_array(simd, durations[k]),
            );
            let further = own.is_finite().select(((end - own) * sign).min((-own + level) * sign).max(0.0) * 2.0, zero);
            let (least, u) =
                ((f64x8::load_array(simd, starts[k]) - level) * sign + (end - level).abs(), lanes.uniforms());
            let range = further * (least + least + further) / (t + t);
            // An exponential number, modulo the range, is one that is below it. For a tiny range a series is more accurate.
            let series = u * ((u - 1.0) * range * ((u + u - 1.0) * range * (1.0 / 6.0) + 0.5) + 1.0);
            let excess = range.simd_lt(1e-4).select(series, (-ln(u) / range).fract()) * range * (t + t);
            afters[k] = *(excess / ((least * least + excess).sqrt() + least).max(f64::MIN_POSITIVE));
        }
        for k in 0..vectors {
            let (z, t) = (f64x8::load_array(simd, befores[k]), f64x8::load_array(simd, durations[k]));
            let (alpha, mut delta) =
                ((f64x8::load_array(simd, starts[k]) - level) * sign, (f64x8::load_array(simd, ends[k]) - level).abs());
            let mut then_hits = zero.is_nan();
            if self.walled {
                (delta, then_hits) =
                    (delta + f64x8::load_array(simd, afters[k]), f64x8::load_array(simd, walls[k]).is_finite());
            }
            let (product, spread) = (alpha * delta, z * z * t * 0.5);
            let root = product + spread + (spread * (spread + product + product)).sqrt();
            let (chance, total) = (then_hits.select((root + alpha * alpha) * delta, root), root + product);
            let early = (lanes.uniforms() * then_hits.select(total * (alpha + delta), total)).simd_lt(chance);
            let (before, after) = (early.select(alpha * alpha, root), early.select(root, delta * delta));
            let (scale, at_once) = (t / (before + after), alpha.simd_le(0.0));
            (befores[k], afters[k]) = (*at_once.select(zero, before * scale), *at_once.select(t, after * scale));
        }
    }
}
