//! A law of the time and the place at which a bridge first meets an equator, which is easy to draw and covers the true one.
//!
//! Let the start a and the end b be on opposite sides, at the latitudes α and δ. The bridge first meets the equator at
//! w and after the time s = t − u with density ∝ G_s(a, w) p_u(w, b), where G is the flux of `equator.rs`.
//!
//! **The place.** Both kernels are log-concave in the cosine of the angle. So each lies below its tangent at the nearest
//! point of the equator, which has k = m − 1 dimensions. With a′ and b′ the ends less their heights, the density is at most
//!
//! ```text
//! s^{−3/2} u^{−1/2} exp(−α²/2s − δ²/2u) · (su)^{−k/2} exp(P·w − K),      P = P_a + P_b,   K = |P_a| + |P_b|,
//! P_a = (α/sin α)(1/s − μ_a)₊ a′,    P_b = (δ/sin δ)(1/u − μ_b)₊ b′,
//! ```
//!
//! times a constant. The first factor is the law of a hitting time on the line, from which s is drawn. Then w is a uniform
//! point that a Möbius map has drawn towards P: the tangent of half its angle is scaled by ε = (1 + 4|P|/k)^{−1/2}.
//!
//! **The bound.** The second factor over the density of that w is at most (4/e)^{k/2} (su (1 + 4K/k))^{−k/2} times
//! exp(−(K² − |P|²)/2(K + k)), since its logarithm is all but concave in |P|². With A = α cot α, B = δ cot δ and γ the angle
//! from a′ to b′, these hold for every s:
//!
//! ```text
//! su (K + k/4)          ≥  min(A, B) t (1 − (μ_a + μ_b − k/4) t/4),
//! (K² − |P|²)/2(K + k)  ≥  AB (1 − cos γ)(1 − μ_a t)₊ / (max(A, B) t + k t²/4).
//! ```
//!
//! From about a fifth to two thirds of the attempts are accepted.

use super::screen::{Angles, Estimate};
use super::{Crossing, Sphere};
use cablefield_numerics::Key;
use cablefield_numerics::vector::{ln, sin_cos_octant};
use fearless_simd::{f64x8, prelude::*};
use std::array::from_fn;
use std::f64::consts::{E, FRAC_PI_2};

/// Up to a right angle, (1 − d cot d)/d² is below this. Each μ is this times the power of d/sin d in its kernel.
const CURVATURE: f64 = 0.42;

/// For each dimension of the equator, how far the logarithm is from concave.
const HEADROOM: f64 = 0.025;

/// An attempt: the index of its crossing, and its key.
type Attempt = (usize, Key);

/// The crossings of eight attempts, and their random numbers.
pub(super) struct Draws<S: Simd> {
    feet: [[f64x8<S>; 3]; 2],
    heights: [f64x8<S>; 2],
    stretches: [f64x8<S>; 2],
    t: f64x8<S>,
    bound: f64x8<S>,
    /// For the time: z²/2 for a normal z, and a uniform number.
    half_square: f64x8<S>,
    coin: f64x8<S>,
    /// A uniform point of the equator.
    point: [f64x8<S>; 3],
    /// The uniform number that decides.
    chance: f64x8<S>,
}

/// Eight attempts, and what ln (2πs)^{m/2} 2s·G_s + ln (2πu)^{m/2} p_u must exceed for each to be accepted.
pub(super) struct Proposals<S: Simd> {
    pub times: [f64x8<S>; 2],
    pub place: [f64x8<S>; 3],
    /// The squared chords from the place to a and to b.
    pub chords: [f64x8<S>; 2],
    pub level: f64x8<S>,
}

/// One number of each of eight crossings.
#[inline(always)]
fn column<S: Simd>(simd: S, crossings: &[&Crossing; 8], number: impl Fn(&Crossing) -> f64) -> f64x8<S> {
    f64x8::load_array(simd, from_fn(|lane| number(crossings[lane])))
}

/// The foot and the height of one end of eight crossings.
#[inline(always)]
fn end_of<S: Simd>(simd: S, crossings: &[&Crossing; 8], end: usize) -> ([f64x8<S>; 3], f64x8<S>) {
    let foot = [
        column(simd, crossings, |own| own.feet[end][0]),
        column(simd, crossings, |own| own.feet[end][1]),
        column(simd, crossings, |own| own.feet[end][2]),
    ];
    (foot, column(simd, crossings, |own| own.heights[end]))
}

#[inline(always)]
fn dot_x8<S: Simd>(a: [f64x8<S>; 3], b: [f64x8<S>; 3]) -> f64x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// x·a + y·b.
#[inline(always)]
fn combine<S: Simd>(x: f64x8<S>, a: [f64x8<S>; 3], y: f64x8<S>, b: [f64x8<S>; 3]) -> [f64x8<S>; 3] {
    [x * a[0] + y * b[0], x * a[1] + y * b[1], x * a[2] + y * b[2]]
}

#[inline(always)]
fn chord_squared_x8<S: Simd>(a: [f64x8<S>; 3], b: [f64x8<S>; 3]) -> f64x8<S> {
    let apart = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    dot_x8(apart, apart)
}

/// Uniform number `index` of each key.
#[inline(always)]
fn uniforms<S: Simd>(simd: S, keys: &[Key; 8], index: u64) -> f64x8<S> {
    let mut numbers = [0.0; 8];
    for lane in 0..8 {
        numbers[lane] = keys[lane].uniform(index);
    }
    f64x8::load_array(simd, numbers)
}

/// The sine and the cosine of an angle from −π/2 to π/2, which is uniform if `u` is.
#[inline(always)]
fn half_circle<S: Simd>(u: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    let (sin, cos) = sin_cos_octant((u - 0.5) * FRAC_PI_2);
    (sin * cos * 2.0, (cos - sin) * (cos + sin))
}

impl Sphere {
    /// The powers of d/sin d in the flux and in the kernel.
    #[inline(always)]
    fn powers(self) -> [f64; 2] {
        [self.equator_dimension() / 2.0 + 1.0, self.equator_dimension() / 2.0]
    }

    /// Works out the stretches and the bounds of up to eight crossings.
    #[inline(always)]
    pub(super) fn prepare<S: Simd>(self, simd: S, crossings: &mut [Crossing]) {
        let k = self.equator_dimension();
        let powers = self.powers();
        let lanes = from_fn(|lane| crossings.get(lane).unwrap_or(&crossings[0]));
        let t = column(simd, &lanes, |own| own.t);
        let (a, sin_alpha) = end_of(simd, &lanes, 0);
        let (b, sin_delta) = end_of(simd, &lanes, 1);
        let cos_alpha = dot_x8(a, a).sqrt();
        let cos_delta = dot_x8(b, b).sqrt();
        let stretch_a = Angles::of_chords(sin_alpha * sin_alpha * 2.0 / (cos_alpha + 1.0)).stretch;
        let stretch_b = Angles::of_chords(sin_delta * sin_delta * 2.0 / (cos_delta + 1.0)).stretch;
        let least = (stretch_a * cos_alpha).min(stretch_b * cos_delta);
        let most = (stretch_a * cos_alpha).max(stretch_b * cos_delta);
        let apart = combine(cos_delta, a, -cos_alpha, b);
        let versine = dot_x8(apart, apart) / (cos_alpha * cos_alpha * cos_delta * cos_delta * 2.0);

        // The two lower bounds of the header.
        let spread = least * t * (t * (k / 16.0 - CURVATURE * (powers[0] + powers[1]) / 4.0) + 1.0);
        let fall =
            least * most * versine * (t * (-CURVATURE * powers[0]) + 1.0).max(0.0) / (most * t + t * t * (k / 4.0));
        // At the nearest points each kernel is below its Gaussian times a power of its stretch, and times this rate in time.
        let gain = if self.0 == 3 { 0.2 } else { 0.5 };
        let peaks = ln(stretch_a) * powers[0] + ln(stretch_b) * powers[1] + t * gain;
        let bound = peaks - ln(spread * (E / k)) * (k / 2.0) - fall + HEADROOM * k;
        for (lane, crossing) in crossings.iter_mut().enumerate() {
            crossing.stretches = [stretch_a[lane], stretch_b[lane]];
            crossing.bound = bound[lane];
        }
    }

    /// Gathers the crossings of eight attempts, and draws their random numbers.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(self, simd: S, crossings: &[Crossing], attempts: &[Attempt; 8]) -> Draws<S> {
        let lanes = from_fn(|lane| &crossings[attempts[lane].0]);
        let keys = from_fn(|lane| attempts[lane].1);
        let (a, sin_alpha) = end_of(simd, &lanes, 0);
        let (b, sin_delta) = end_of(simd, &lanes, 1);
        // The normal number is Box and Muller's.
        let (sin, _) = half_circle(uniforms(simd, &keys, 0));
        Draws {
            feet: [a, b],
            heights: [sin_alpha, sin_delta],
            stretches: [column(simd, &lanes, |own| own.stretches[0]), column(simd, &lanes, |own| own.stretches[1])],
            t: column(simd, &lanes, |own| own.t),
            bound: column(simd, &lanes, |own| own.bound),
            half_square: -ln(uniforms(simd, &keys, 1)) * sin * sin,
            coin: uniforms(simd, &keys, 2),
            point: self.on_equator(simd, &keys),
            chance: uniforms(simd, &keys, 5),
        }
    }

    /// Adds the places to the times s and u.
    #[inline(always)]
    pub(super) fn propose<S: Simd>(self, draws: &Draws<S>, [s, u]: [f64x8<S>; 2]) -> Proposals<S> {
        let Draws { feet: [a, b], heights: [sin_alpha, sin_delta], stretches, .. } = *draws;
        let [alpha, delta] = draws.latitudes();
        let powers = self.powers();
        let one = f64x8::splat(s.token(), 1.0);
        let rates = [one / s, one / u];
        let towards_a = stretches[0] * (rates[0] - CURVATURE * powers[0]).max(0.0);
        let towards_b = stretches[1] * (rates[1] - CURVATURE * powers[1]).max(0.0);
        let (place, dilation) = towards(combine(towards_a, a, towards_b, b), draws.point, self.equator_dimension());

        let gaussians = (alpha * alpha * rates[0] + delta * delta * rates[1]) * 0.5;
        let volume = if self.0 == 3 { (s * u * dilation).sqrt() } else { s * u * dilation };
        Proposals {
            times: [s, u],
            place,
            chords: [
                chord_squared_x8(a, place) + sin_alpha * sin_alpha,
                chord_squared_x8(b, place) + sin_delta * sin_delta,
            ],
            level: ln(draws.chance * volume) + draws.bound - gaussians,
        }
    }

    /// Draws uniform points of the equator.
    #[inline(always)]
    fn on_equator<S: Simd>(self, simd: S, keys: &[Key; 8]) -> [f64x8<S>; 3] {
        let (sin, cos) = half_circle(uniforms(simd, keys, 3));
        let (sin, cos) = (sin * cos * 2.0, (cos - sin) * (cos + sin));
        if self.0 == 3 {
            return [sin, cos, f64x8::splat(simd, 0.0)];
        }
        let u = uniforms(simd, keys, 4);
        let radius = (u * (-u + 1.0)).sqrt() * 2.0;
        [radius * sin, radius * cos, u + u - 1.0]
    }

    /// What is compared with the levels of these proposals.
    #[inline(always)]
    pub(super) fn weigh<S: Simd>(self, proposals: &Proposals<S>) -> Estimate<S> {
        let flux = self.estimate::<true, S>(proposals.times[0], proposals.chords[0]);
        let kernel = self.estimate::<false, S>(proposals.times[1], proposals.chords[1]);
        Estimate { value: flux.value + kernel.value, margin: flux.margin + kernel.margin }
    }

    /// The same for one, from its times and its squared chords.
    pub(super) fn weigh_exactly(self, [s, u]: [f64; 2], [first, second]: [f64; 2]) -> f64 {
        self.flux_excess(s, first) - first / (2.0 * s) + self.kernel_excess(u, second) - second / (2.0 * u)
    }
}

impl<S: Simd> Draws<S> {
    /// α and δ.
    #[inline(always)]
    fn latitudes(&self) -> [f64x8<S>; 2] {
        [self.heights[0] * self.stretches[0], self.heights[1] * self.stretches[1]]
    }

    /// The times s and u, as [`hitting_time`](crate::exit::hitting_time) draws them.
    #[inline(always)]
    pub fn times(&self) -> [f64x8<S>; 2] {
        let [alpha, delta] = self.latitudes();
        let product = alpha * delta;
        let spread = self.half_square * self.t;
        let root = product + spread + (spread * (spread + product + product)).sqrt();
        let is_early = (self.coin * (root + product)).simd_lt(root);
        let before = is_early.select(alpha * alpha, root);
        let after = is_early.select(root, delta * delta);
        let scale = self.t / (before + after);
        [before * scale, after * scale]
    }
}

/// The Möbius map of a `point` towards a `pull`, in `k` dimensions; and the square of the factor by which it shrinks lengths.
#[inline(always)]
fn towards<S: Simd>(pull: [f64x8<S>; 3], point: [f64x8<S>; 3], k: f64) -> ([f64x8<S>; 3], f64x8<S>) {
    let one = f64x8::splat(pull[0].token(), 1.0);
    let size = dot_x8(pull, pull).sqrt();
    let per_size = one / size;
    let cosine = dot_x8(pull, point) * per_size;
    let inverse_square = size * (4.0 / k) + 1.0;
    // Over ε², this is cos² + ε² sin² of half the angle.
    let blend = ((cosine + 1.0) * inverse_square - cosine + 1.0) * 0.5;
    let per_blend = one / blend;
    let sideways = inverse_square.sqrt() * per_blend;
    let forwards = (cosine - 1.0) * per_blend + 1.0 - sideways * cosine;
    (combine(forwards * per_size, pull, sideways, point), blend * blend / inverse_square)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SpinSpace, normalised};
    use cablefield_numerics::vectorized;

    /// The most by which a weight exceeds its bound, and the mean chance of acceptance. Ends lie next to the poles, to the
    /// equator and to each other, and opposite.
    fn overshoot_and_acceptance(sphere: Sphere, t: f64) -> (f64, f64) {
        let mut rng = Key::new(1).stream();
        let mut crossings = Vec::new();
        while crossings.len() < 1200 {
            let mut end = || {
                let mut spin = sphere.uniform(&mut rng);
                spin[0] *= [1.0, 1.0, 12.0, 1e-6, t.sqrt()][rng.below(5)];
                spin[1] += [0.0, 0.0, 9.0, -9.0, t.sqrt().recip()][rng.below(5)];
                normalised(&spin)
            };
            let [a, b] = [end(), end()];
            if Crossing::is_taken([&a, &b], t, [1.0, 0.0]) {
                crossings.push(Crossing::new([&a, &b], t, [1.0, 0.0], &mut rng));
            }
        }
        let mut overshoot = f64::NEG_INFINITY;
        let mut acceptance = 0.0;
        vectorized!(simd => for index in 0..crossings.len() {
            sphere.prepare(simd, &mut crossings[index..=index]);
            for _ in 0..3 {
                let draws = sphere.draw(simd, &crossings, &from_fn(|_| (index, Key::new(rng.bits()))));
                let Proposals { times, chords, level, .. } = sphere.propose(&draws, draws.times());
                for lane in 0..8 {
                    let bound = level[lane] - draws.chance[lane].ln();
                    let weight = sphere.weigh_exactly(times.map(|own| own[lane]), chords.map(|own| own[lane])) - bound;
                    overshoot = overshoot.max(weight);
                    acceptance += weight.exp().max(0.0) / (24 * crossings.len()) as f64;
                }
            }
        });
        (overshoot, acceptance)
    }

    #[test]
    fn no_weight_exceeds_its_bound() {
        for sphere in [3, 4].map(Sphere) {
            for t in [1e-14, 1e-4, 0.01, 0.1, 0.3, 0.6, 1.0, 1.4, Sphere::LONGEST] {
                let (overshoot, acceptance) = overshoot_and_acceptance(sphere, t);
                assert!(overshoot < 0.0 && acceptance > 0.2, "{sphere:?} at {t}: {overshoot}, {acceptance}");
            }
        }
    }
}
