//! The first exits of many gaps. With one wall there is nothing to reject, so eight are drawn at a time; this is
//! [`Gap::exit`] for that case, and leaves the rest to it.

use crate::{Band, Exit, Gap, Space};
use cablefield_numerics::vector::ln;
use cablefield_numerics::{Key, Lanes, vectorized};
use fearless_simd::{f64x8, prelude::*};

/// Sixteen gaps by columns: start, end, duration, lower and upper wall. Drawing turns the first three into the exit's
/// time before, time after and value.
type Group = [[f64; 16]; 5];

/// A list of gaps that are known to leave a band, and then of their exits.
#[derive(Clone, Debug, Default)]
pub struct Exits {
    groups: Vec<Group>,
    len: usize,
}

impl Exits {
    /// Makes room for `len` gaps, which must all be [set](Self::set).
    pub fn resize(&mut self, len: usize) {
        self.len = len;
        self.groups.resize(self.groups.len().max(len.div_ceil(16)), [[1.0; 16]; 5]);
        // A wall left in a spare lane would cost its group a draw, so results would depend on what the thread did before.
        self.groups.get_mut(len / 16).into_iter().for_each(|group| group[3..].fill([f64::INFINITY; 16]));
    }

    /// Sets the gap at an index.
    #[inline(always)]
    pub fn set(&mut self, index: usize, Gap { ends, t, within }: Gap) {
        let columns = self.groups[index / 16].iter_mut();
        columns
            .zip([ends[0], ends[1], t, within.low, within.high])
            .for_each(|(column, value)| column[index % 16] = value);
    }

    /// The exit at an index, after [`Exits::draw`].
    #[inline(always)]
    pub fn get(&self, index: usize) -> Exit {
        let [before, after, value, ..] = &self.groups[index / 16];
        Exit { before: before[index % 16], after: after[index % 16], value: value[index % 16] }
    }

    /// Draws each gap's first exit from `band`. A gap that ends on a wall which the band shares with its own may also
    /// stay, and then its exit is its end.
    pub fn draw(&mut self, space: Space, band: Band, key: Key) {
        let (groups, mut rng) = (&mut self.groups[..self.len.div_ceil(16)], key.named("one by one").stream());
        let (wall, sign) = if band.low.is_finite() { (0, 1.0) } else { (1, -1.0) };
        vectorized!(simd => {
            let mut lanes = Lanes::new(simd, key);
            for (group, first) in groups.iter_mut().zip((0..).step_by(16)) {
                let used = (self.len - first).min(16);
                let two_walls = group[4 - wall].iter().enumerate().fold(false, |any, (lane, other)| any | (lane < used) & other.is_finite());
                if two_walls || (band.high - band.low).is_finite() {
                    one_by_one(group, used, space, band, &mut rng);
                } else {
                    one_wall(simd, group, [band.low, band.high][wall], 3 + wall, sign, &mut lanes);
                }
            }
        });
    }
}

#[inline(never)]
fn one_by_one(group: &mut Group, used: usize, space: Space, band: Band, rng: &mut cablefield_numerics::Stream) {
    for lane in 0..used {
        let [start, end, t, low, high] = group.each_ref().map(|column| column[lane]);
        let (gap, band) = (Gap { ends: [start, end], t, within: Band { low, high } }, space.lift(band, start));
        let stays = (end == low || end == high) && rng.uniform() < gap.stay_probability(band);
        let exit = if stays { Exit { before: t, after: 0.0, value: end } } else { gap.exit(band, rng) };
        (group[0][lane], group[1][lane], group[2][lane]) = (exit.before, exit.after, exit.value);
    }
}

/// The band is the side of `level` towards `sign`, and each gap's own wall on that side is in column `own`.
#[inline(always)]
fn one_wall<S: Simd>(simd: S, group: &mut Group, level: f64, own: usize, sign: f64, lanes: &mut Lanes<S>) {
    let normals = lanes.normals();
    for (half, z) in [0, 8].into_iter().zip(normals) {
        let (start, end) =
            (f64x8::from_slice(simd, &group[0][half..][..8]), f64x8::from_slice(simd, &group[1][half..][..8]));
        let (t, wall) =
            (f64x8::from_slice(simd, &group[2][half..][..8]), f64x8::from_slice(simd, &group[own][half..][..8]));
        let (alpha, mut delta, walled) = ((start - level) * sign, (end - level).abs(), wall.is_finite());
        if walled.any_true() {
            let further = walled
                .select(((end - wall) * sign).min((-wall + level) * sign).max(0.0) * 2.0, f64x8::splat(simd, 0.0));
            let (least, u) = (alpha + delta, lanes.uniforms());
            let range = further * (least + least + further) / (t + t);
            // An exponential number, modulo the range, is one that is below it. For a tiny range a series is more accurate.
            let series = u * ((u - 1.0) * range * ((u + u - 1.0) * range * (1.0 / 6.0) + 0.5) + 1.0);
            let excess = range.simd_lt(1e-4).select(series, (-ln(u) / range).fract()) * range * (t + t);
            delta += excess / ((least * least + excess).sqrt() + least).max(f64::MIN_POSITIVE);
        }
        let (product, spread) = (alpha * delta, z * z * t * 0.5);
        let root = product + spread + (spread * (spread + product + product)).sqrt();
        let chance = walled.select((root + alpha * alpha) * delta, root);
        let early =
            (lanes.uniforms() * walled.select((root + product) * (alpha + delta), root + product)).simd_lt(chance);
        let (before, after) = (early.select(alpha * alpha, root), early.select(root, delta * delta));
        let (scale, at_once) = (t / (before + after), alpha.simd_le(0.0));
        at_once.select(f64x8::splat(simd, 0.0), before * scale).store_slice(&mut group[0][half..][..8]);
        at_once.select(t, after * scale).store_slice(&mut group[1][half..][..8]);
    }
    group[2] = [level; 16];
}
