//! The winding of a circle bridge: it ends at the lift b + 2πn with weight γ_t(b + 2πn − a).
//!
//! The winding of an edge is a function of a key and of the edge's index, so only a saved field stores it.

use crate::circle::{image_sum, images, whole_turns};
use crate::stays::{load, narrowed, uniforms};
use cablefield_numerics::bits::Ones;
use cablefield_numerics::vector::rough_exp2;
use cablefield_numerics::{Key, vectorized};
use fearless_simd::{f32x16, f64x8, prelude::*};
use std::f64::consts::{LOG2_E, PI, TAU};

/// From this duration on there are too many likely windings to list.
const LONG: f64 = 40.0;

/// Draws the lift of `head` at which the bridge from `tail` ends.
#[inline]
pub fn lift_head(tail: f64, head: f64, t: f64, key: Key, index: u64) -> f64 {
    let nearest = head - whole_turns(head - tail) * TAU;
    let rise = nearest - tail;
    if t >= LONG {
        return nearest + TAU * wide_gaussian(-rise / TAU, t.sqrt() / TAU, key.with(index));
    }
    // The images together weigh less than 3.2·e^−exponent < 3.2/(1 + exponent³/6).
    let u = key.uniform(index);
    let exponent = TAU * (PI - rise.abs()) / t;
    if (1.0 - u) * (1.0 + exponent.powi(3) / 6.0) > 3.2 {
        return nearest;
    }
    let mut left = u * (1.0 + image_sum(t, rise)) - 1.0;
    let mut lift = nearest;
    for (turns, weight) in images(t, rise) {
        if left < 0.0 {
            break;
        }
        left -= weight;
        lift = nearest + TAU * turns;
    }
    lift
}

/// The lift of `head` that is this many turns beyond the one nearest to `tail`. [`lift_head`] gives one of these, to the bit.
#[inline]
pub fn wound_head(tail: f64, head: f64, turns: f64) -> f64 {
    head - whole_turns(head - tail) * TAU + TAU * turns
}

/// An integer with weight exp(−(n − centre)²/2σ²), for σ ≥ 1 and |centre| ≤ ½, from a two-sided geometric proposal.
fn wide_gaussian(centre: f64, sigma: f64, key: Key) -> f64 {
    let mut rng = key.stream();
    loop {
        let n = (sigma * rng.exponential()).floor() - (sigma * rng.exponential()).floor();
        if rng.exponential() > ((n - centre) / sigma).powi(2) / 2.0 + 0.5 + (centre.abs() - n.abs()) / sigma {
            return n;
        }
    }
}

#[inline(always)]
fn nearest_lift<S: Simd>(tail: f64x8<S>, head: f64x8<S>) -> f64x8<S> {
    head - ((head - tail) * (1.0 / TAU)).round_ties_even() * TAU
}

/// [`lift_head`] in place, for the slots of a block that are marked in `edges`. The first has index `first`. Other slots
/// of a word that has a mark are spoilt.
pub fn lift_heads(tails: &[f64], heads: &mut [f64], lengths: &[f64], beta: f64, edges: &[u64], key: Key, first: u64) {
    vectorized!(simd => for (word, &edges) in edges.iter().enumerate().filter(|(_, edges)| **edges != 0) {
        let (tails, heads) = (&tails.as_chunks::<64>().0[word], &mut heads.as_chunks_mut::<64>().0[word]);
        let original = *heads;
        let first = first + 64 * word as u64;
        let mut doubtful = 0;
        // Short loops keep the processor full, so each stage has its own.
        let mut u = [f32x16::splat(simd, 0.0); 4];
        let mut windings = [Windings::none(simd); 4];
        for (k, u) in u.iter_mut().enumerate() {
            *u = uniforms(simd, key, first + 16 * k as u64);
        }
        for (k, windings) in windings.iter_mut().enumerate() {
            let (tail, head) = (load(simd, tails, 16 * k), load(simd, heads, 16 * k));
            let nearest = [nearest_lift(tail[0], head[0]), nearest_lift(tail[1], head[1])];
            let rate = f32x16::splat(simd, (-TAU * LOG2_E * beta) as f32) / narrowed(load(simd, lengths, 64 * word + 16 * k));
            *windings = Windings::new([nearest[0] - tail[0], nearest[1] - tail[1]], rate);
            heads.as_chunks_mut().0[2 * k..][..2].copy_from_slice(&[*nearest[0], *nearest[1]]);
        }
        for (k, (windings, u)) in windings.iter().zip(u).enumerate() {
            let (turns, doubts) = if windings.are_shorter_than(4.0) == 0xFFFF { windings.draw::<1>(u) } else { windings.draw::<4>(u) };
            let nearest = load(simd, heads, 16 * k);
            let (low, high) = turns.widen();
            heads.as_chunks_mut().0[2 * k..][..2].copy_from_slice(&[*(nearest[0] + low * TAU), *(nearest[1] + high * TAU)]);
            let long = windings.are_shorter_than(0.99 * LONG) ^ 0xFFFF;
            doubtful |= (doubts | long) << (16 * k);
        }
        for bit in Ones(doubtful & edges) {
            heads[bit] = lift_head(tails[bit], original[bit], lengths[64 * word + bit] / beta, key, first + bit as u64);
        }
    });
}

/// The laws of sixteen windings, in single precision.
#[derive(Clone, Copy)]
struct Windings<S: Simd> {
    /// The weights of the two nearest images.
    near: f32x16<S>,
    far: f32x16<S>,
    /// The turn that leads to the far one.
    away: f32x16<S>,
    /// −2π/t, in the base of [`rough_exp2`].
    rate: f32x16<S>,
}

impl<S: Simd> Windings<S> {
    #[inline(always)]
    fn none(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self { near: zero, far: zero, away: zero, rate: zero }
    }

    #[inline(always)]
    fn new(rises: [f64x8<S>; 2], rate: f32x16<S>) -> Self {
        let slack = narrowed([-rises[0].abs() + PI, -rises[1].abs() + PI]);
        let away = narrowed(rises);
        let (near, far) = (rough_exp2(slack * rate), rough_exp2((-slack + TAU as f32) * rate));
        Self { near, far, away: f32x16::splat(rate.token(), 1.0).copysign(away), rate }
    }

    #[inline(always)]
    fn are_shorter_than(&self, t: f64) -> u64 {
        self.rate.simd_lt((-TAU * LOG2_E / t) as f32).to_bitmask()
    }

    /// The turns that these uniform numbers pick, and which of them are too close to call. The images beyond K pairs
    /// weigh less than 1e-4 of the nearest while t < 2K(K + 1).
    #[inline(always)]
    fn draw<const K: usize>(&self, u: f32x16<S>) -> (f32x16<S>, u64) {
        let mut weights = [[self.near, self.far]; K];
        // The floor keeps products from becoming subnormal, which is slow.
        let mut steps = [self.near, self.far];
        let mut images = self.near + self.far;
        for k in 1..K {
            for side in 0..2 {
                steps[side] = (steps[side] * (self.near * self.far).max(1e-15)).max(1e-15);
                weights[k][side] = (weights[k - 1][side] * steps[side]).max(1e-15);
                images += weights[k][side];
            }
        }
        let margin = images.mul_add(5e-4, 2e-6);
        let mut left = u.mul_add(images, u - 1.0);
        let mut turns = f32x16::splat(u.token(), 0.0);
        let mut nearest = left.abs();
        for (k, weights) in weights.iter().enumerate() {
            for (weight, turn) in weights.iter().zip([-1.0, 1.0]) {
                turns = left.simd_gt(0.0).select(self.away * (turn * (k + 1) as f32), turns);
                left -= *weight;
                nearest = nearest.min(left.abs());
            }
        }
        (turns, nearest.simd_gt(margin).to_bitmask() ^ 0xFFFF)
    }
}
