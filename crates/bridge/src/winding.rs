//! The winding of a circle bridge: it ends at the lift b + 2πn with weight γ_t(b + 2πn − a).
//!
//! The winding of an edge is a function of a key and of the edge's index, so it is never stored.

use crate::circle::{image_sum, images, whole_turns};
use crate::stays::{load, narrowed, uniforms};
use cablefield_numerics::bits::Ones;
use cablefield_numerics::vector::rough_exp2;
use cablefield_numerics::{Key, vectorized};
use fearless_simd::{f64x8, prelude::*};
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
    let (u, exponent) = (key.uniform(index), TAU * (PI - rise.abs()) / t);
    if (1.0 - u) * (1.0 + exponent.powi(3) / 6.0) > 3.2 {
        return nearest;
    }
    let mut left = u * (1.0 + image_sum(t, rise)) - 1.0;
    let drawn = images(t, rise).take_while(|image| (left >= 0.0, left -= image.1).0).last();
    drawn.map_or(nearest, |(turns, _)| nearest + TAU * turns)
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

/// [`lift_head`] in place, for the slots of a block that are marked in `edges`. The first has index `first`.
pub fn lift_heads(tails: &[f64], heads: &mut [f64], lengths: &[f64], beta: f64, edges: &[u64], key: Key, first: u64) {
    vectorized!(simd => for (word, &edges) in edges.iter().enumerate().filter(|(_, edges)| **edges != 0) {
        for start in (64 * word..64 * word + 64).step_by(16) {
            let original: [f64; 16] = std::array::from_fn(|lane| heads[start + lane]);
            let (tail, head) = (load(simd, tails, start), load(simd, &original, 0));
            let nearest = [nearest_lift(tail[0], head[0]), nearest_lift(tail[1], head[1])];
            let slack = narrowed([-(nearest[0] - tail[0]).abs() + PI, -(nearest[1] - tail[1]).abs() + PI]);
            nearest[0].store_slice(&mut heads[start..][..8]);
            nearest[1].store_slice(&mut heads[start + 8..][..8]);
            // The two nearest images weigh `near` and `far`; each later pair at most near·far times the one before.
            let t = narrowed(load(simd, lengths, start)) * beta.recip() as f32;
            let rate = t.recip() * (-TAU * LOG2_E) as f32;
            let (near, far) = (rough_exp2(slack * rate), rough_exp2((-slack + TAU as f32) * rate));
            let total = ((near + far) * (near * far).mul_add(1.6, 1.0)).mul_add(1.0002, 1.0 + 1e-6);
            let settled = (uniforms(simd, key, first + start as u64) * total).simd_lt(1.0) & t.simd_lt(0.99 * LONG as f32);
            for lane in Ones(!settled.to_bitmask() & edges >> (start % 64) & 0xFFFF) {
                let slot = start + lane;
                heads[slot] = lift_head(tails[slot], original[lane], lengths[slot] / beta, key, first + slot as u64);
            }
        }
    });
}
