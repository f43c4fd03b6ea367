//! Single-precision bounds on the chance that a bridge misses a far wall, given that it misses a near one. They hold
//! however close an end is to the near wall, so they can screen the gaps that end at a cut.
//!
//! Measure distances in units of √(t/2). Let the ends be x and y from the near wall and x′ and y′ from the far one, and
//! let w = x + x′. The images of `survival.rs`, in groups of four, give the chance to hit the far wall as h₁ + h₂ + …:
//!
//! ```text
//! h₁ = exp(−x′y′) · (A − exp(−p − q)(1 + exp(−r))),      A = (1 − exp(−p))(1 − exp(−q))/(1 − exp(−r)),
//! p = x(w + y′),   q = y(w + x′),   r = xy.
//! ```
//!
//! With G = exp(−w(w + x′ + y′)), each |h_k| is at most (2k − 1)² G^(k−1) exp(−x′y′)(A + 1). So for G ≤ 0.1, all after
//! the first add up to less than 13 G exp(−x′y′)(A + 1).

use crate::stays::{Pair, narrowed};
use cablefield_numerics::vector::rough_exp2;
use fearless_simd::{f32x16, f64x8, prelude::*};
use std::f32::consts::LOG2_E;

/// A bound on the relative error of a product of three [`mean_decay`]s and an exponential.
const ERROR: f32 = 1e-3;

/// The distances of the start and of the end of sixteen bridges from each wall, in those units.
#[derive(Clone, Copy)]
pub(crate) struct Clearances<S: Simd> {
    near: [f32x16<S>; 2],
    far: [f32x16<S>; 2],
}

impl<S: Simd> Clearances<S> {
    /// Those of bridges whose two ends have these distances from a `near` and from a `far` wall. Either may be infinite.
    #[inline(always)]
    pub fn new(near: [Pair<S>; 2], far: [Pair<S>; 2], t: Pair<S>) -> Self {
        let unit = [(t[0].max(1e-200) * 0.5).sqrt(), (t[1].max(1e-200) * 0.5).sqrt()];
        let one = f64x8::splat(t[0].token(), 1.0);
        let scale = [one / unit[0], one / unit[1]];
        Self {
            near: [scaled(near[0], scale), scaled(near[1], scale)],
            far: [scaled(far[0], scale), scaled(far[1], scale)],
        }
    }

    /// A lower and an upper bound on the chance to miss the far wall, given that the near one is missed.
    #[inline(always)]
    pub fn miss_far_wall(self) -> [f32x16<S>; 2] {
        let Self { near: [x, y], far: [far_x, far_y] } = self;
        let zero = f32x16::splat(x.token(), 0.0);
        let is_out_of_reach = (far_x * far_y).simd_gt(80.0);
        if is_out_of_reach.all_true() {
            return [zero + (1.0 - 1e-5), zero + 1.0];
        }
        let width = x + far_x;
        let p = x * (width + far_y);
        let q = y * (width + far_x);
        let r = x * y;
        let [exp_p, exp_q, exp_r] = [decay(p), decay(q), decay(r)];
        let pq_over_r = (width + far_x) * (width + far_y);
        let a = mean_decay(p, exp_p) / mean_decay(r, exp_r) * (mean_decay(q, exp_q) * pq_over_r);
        let direct = decay(far_x * far_y);
        let hit = direct * (a - exp_p * exp_q * (exp_r + 1.0));
        let g = decay(width * (width + far_x + far_y));
        let margin = direct * (a + 2.0) * (g * 13.0 + ERROR);
        // In so wide a band, holding the distances to their range may have changed the chance.
        let is_unknown = g.simd_gt(0.1) | width.simd_gt(1e6);
        let hit = (is_out_of_reach | is_unknown).select(zero, hit);
        let margin = is_out_of_reach.select(zero, is_unknown.select(zero + 1.0, margin)) + 1e-5;
        [(-hit - margin + 1.0).max(0.0), (margin - hit + 1.0).min(1.0)]
    }

    /// A lower and an upper bound on the chance to miss both walls. They are relative to the chance to miss the likelier one.
    #[inline(always)]
    pub fn survival(self) -> [f32x16<S>; 2] {
        let Self { near, far } = self;
        let swap = (far[0] * far[1]).simd_lt(near[0] * near[1]);
        let turned = Self {
            near: [swap.select(far[0], near[0]), swap.select(far[1], near[1])],
            far: [swap.select(near[0], far[0]), swap.select(near[1], far[1])],
        };
        let r = turned.near[0] * turned.near[1];
        let miss_near_wall = r * mean_decay(r, decay(r));
        let [least, most] = turned.miss_far_wall();
        [miss_near_wall * least * (1.0 - ERROR), miss_near_wall * most * (1.0 + ERROR)]
    }
}

/// Bounds on the chance that a tilted attempt of `exit.rs` stands: ρ_s over its bound (2α′w/eτ)·exp(τ/s), where τ is the tilt.
/// The arguments are α′/w, which is below 1/12; τ/w²; and τ/s.
///
/// The images at c ± α′, for c = w, 3w, …, each add this to ρ_s, in which nothing cancels as α′ vanishes:
///
/// ```text
/// (2α′/α) · ((c + α′)(c/s)(1 − exp(−z))/z − 1) · exp((α² − (c − α′)²)/2s),      z = 2cα′/s.
/// ```
#[inline(always)]
pub(crate) fn tilted_chance<S: Simd>(other: Pair<S>, tilt: Pair<S>, haste: Pair<S>) -> [f32x16<S>; 2] {
    let a = narrowed(other).max(1e-30);
    let x = narrowed([haste[0] / tilt[0], haste[1] / tilt[1]]).min(1e15);
    let y = narrowed(haste).min(1e4);
    let z = narrowed([other[0] * haste[0] / tilt[0], other[1] * haste[1] / tilt[1]]).min(1e4) * 2.0;
    let tilt = narrowed(tilt);
    let first = y * (a + 1.0) * mean_decay(z, decay(z)) - tilt;
    let second = (y * (a + 3.0) * 3.0 * mean_decay(z * 3.0, decay(z * 3.0)) - tilt) * decay(x * (-a + 2.0) * 2.0);
    let rest = (y * 26.0 + tilt) * decay(x * 11.6) * 1.1;
    let factor = decay(y - 1.0) / (-a + 1.0);
    let margin = factor * (rest + (y * 10.0 + 1.0) * ERROR) + 1e-5;
    let margin = x.simd_lt(0.3).select(f32x16::splat(x.token(), 1e9), margin);
    let chance = factor * (first + second);
    [(chance - margin).max(0.0), (chance + margin).min(1.0)]
}

/// Distances in other units, held to a range in which their products neither vanish nor overflow.
#[inline(always)]
fn scaled<S: Simd>(distances: Pair<S>, scale: Pair<S>) -> f32x16<S> {
    narrowed([distances[0] * scale[0], distances[1] * scale[1]]).max(1e-15).min(1e15)
}

/// exp(−z).
#[inline(always)]
fn decay<S: Simd>(z: f32x16<S>) -> f32x16<S> {
    rough_exp2(z * -LOG2_E)
}

/// (1 − exp(−z))/z, with a relative error below 2.5e-4, given that exponential.
#[inline(always)]
fn mean_decay<S: Simd>(z: f32x16<S>, decay: f32x16<S>) -> f32x16<S> {
    let small = z.min(0.25);
    let series = ((small * (-1.0 / 24.0) + 1.0 / 6.0) * small - 0.5) * small + 1.0;
    z.simd_lt(0.25).select(series, (-decay + 1.0) / z)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::survival::Clearance;
    use cablefield_numerics::{Key, simd};

    #[test]
    fn the_bounds_hold_and_are_close() {
        let mut rng = Key::new(1).stream();
        let mut close = 0;
        for _ in 0..100_000 {
            let t = (8.0 * rng.normal()).exp();
            let width = t.sqrt() * (1.0 + [1.0, 6.0][rng.below(2)] * rng.normal()).exp();
            let [start, end] = [(); 2].map(|()| {
                let share = rng.uniform().powi([1, 1, 8, 100][rng.below(4)]).max(1e-40);
                let distances = [share * width, (1.0 - share) * width];
                if rng.below(4) == 0 { [distances[1], distances[0]] } else { distances }
            });
            let exact = Clearance { start, end }.survival_given(0, t);
            for (name, level) in simd::available() {
                let [least, most] = simd::dispatch!(level, simd => {
                    let pair = |value: f64| [f64x8::splat(simd, value); 2];
                    let near = [pair(start[0]), pair(end[0])];
                    let far = [pair(start[1]), pair(end[1])];
                    Clearances::new(near, far, pair(t)).miss_far_wall().map(|bound| f64::from(bound[9]))
                });
                assert!(
                    least <= exact && exact <= most + 1e-12,
                    "{name}: {least} {exact} {most} {start:?} {end:?} {t}"
                );
                close += usize::from(name == "baseline" && most - least < 0.01);
            }
        }
        assert!(close > 50_000, "{close}");
    }

    #[test]
    fn the_bounds_of_a_tilted_attempt_hold_and_are_close() {
        let mut rng = Key::new(2).stream();
        let mut close = 0;
        for _ in 0..50_000 {
            let tilt = rng.uniform().powi([1, 10][rng.below(2)]).max(1e-20) / 3.0;
            let other = tilt / 4.0 * rng.uniform().powi([1, 30][rng.below(2)]).max(1e-40);
            let s = tilt * (2.0 * rng.normal()).exp();
            let exact = crate::exit::rho([1.0 - other, other], 1.0, s) * tilt / (2.0 * other) * (1.0 - tilt / s).exp();
            let [least, most] = cablefield_numerics::vectorized!(simd => {
                let pair = |value: f64| [f64x8::splat(simd, value); 2];
                tilted_chance(pair(other), pair(tilt), pair(tilt / s)).map(|bound| f64::from(bound[9]))
            });
            assert!(least <= exact && exact <= most, "{least} {exact} {most} for {other} {tilt} {s}");
            close += usize::from(most - least < 0.03);
        }
        assert!(close > 40_000, "{close}");
    }
}
