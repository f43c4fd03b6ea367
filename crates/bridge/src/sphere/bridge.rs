//! The value of a bridge on a sphere. Each of its two kernels lies below a tangent in the squared chord q. The product
//! of those envelopes is a law of von Mises and Fisher, and rejection does the rest.

use super::{BEND, Sphere, angle, angle_of_chord};
use crate::{Spin, SpinSpace, chord_squared, dot};
use cablefield_numerics::Stream;
use std::array::from_fn;

/// The squared angle is at most this much more than the squared chord. No kernel falls faster than its Gaussian.
#[inline]
pub(super) fn arc_excess(q: f64) -> f64 {
    q * q / (12.0 - 2.4 * q)
}

/// A spin, with zeros after its components.
#[inline]
pub(super) fn padded<const N: usize>(spin: &[f64]) -> [f64; N] {
    from_fn(|k| spin.get(k).copied().unwrap_or(0.0))
}

/// `vector` less its part along a unit `direction`.
#[inline]
pub(super) fn across<const N: usize>(vector: [f64; N], direction: &[f64; N]) -> [f64; N] {
    let along = dot(&vector, direction);
    from_fn(|k| vector[k] - along * direction[k])
}

/// The spin whose chord from `mean` is as long as `noise` across it, times √`variance`; and the square of that chord.
#[inline]
pub(super) fn stray<const N: usize>(mean: &[f64; N], noise: [f64; N], variance: f64) -> ([f64; N], f64) {
    let aside = across(noise, mean);
    let q = dot(&aside, &aside) * variance;
    let scale = ((1.0 - q / 4.0) * variance).sqrt();
    (from_fn(|k| (1.0 - q / 2.0) * mean[k] + scale * aside[k]), q)
}

/// A line above the logarithm of a kernel, which all but touches it at the squared chord `q`.
#[derive(Clone, Copy)]
struct Tangent {
    q: f64,
    height: f64,
    slope: f64,
}

impl Sphere {
    /// Normal numbers for its components, and for any beyond the fourth.
    #[inline(always)]
    pub(super) fn noise<const N: usize>(self, rng: &mut Stream) -> [f64; N] {
        let mut noise = [0.0; N];
        for (k, noise) in noise.iter_mut().enumerate() {
            *noise = if k != 3 || self.0 == 4 { rng.normal() } else { 0.0 };
        }
        noise
    }

    /// Draws from the density ∝ exp(−Σ slope·|end − z|²).
    #[inline(always)]
    fn von_mises_fisher(self, ends: &[[f64; 4]; 2], slopes: [f64; 2], rng: &mut Stream) -> [f64; 4] {
        let pull: [f64; 4] = from_fn(|k| 2.0 * (slopes[0] * ends[0][k] + slopes[1] * ends[1][k]));
        let kappa = dot(&pull, &pull).sqrt();
        loop {
            if kappa < 1.0 {
                let spin = padded(&self.uniform(rng));
                if rng.exponential() > kappa - dot(&pull, &spin) {
                    return spin;
                }
                continue;
            }
            let (spin, q) = stray(&pull.map(|part| part * kappa.recip()), self.noise(rng), kappa.recip());
            if q < 4.0 && (self.0 == 3 || rng.uniform().powi(2) < 1.0 - q / 4.0) {
                return spin;
            }
        }
    }

    /// Between near ends the tangents at 0 will do, and a bound accepts nearly every draw with no kernel at all.
    pub(super) fn short_bridge(self, [a, b]: [&[f64]; 2], times: [f64; 2], rng: &mut Stream) -> Spin {
        let ends = [padded(a), padded(b)];
        let rates = times.map(|t| 0.5 / t);
        loop {
            let spin = self.von_mises_fisher(&ends, rates.map(|rate| rate - BEND), rng);
            let chords = ends.map(|end| chord_squared(&end, &spin));
            let level = rng.exponential();
            let most = |k: usize| BEND * chords[k] + rates[k] * arc_excess(chords[k]);
            let shortfall = || {
                let angles = chords.map(angle_of_chord);
                let falls = if times[0] == times[1] {
                    let [peak, first, second] = self.log_kernels_at(times[0], [0.0, angles[0], angles[1]]);
                    [peak - first, peak - second]
                } else {
                    from_fn(|k| self.log_kernel_at(times[k], 0.0) - self.log_kernel_at(times[k], angles[k]))
                };
                let own = |k: usize| falls[k] - (rates[k] - BEND) * chords[k];
                own(0) + own(1)
            };
            if level > most(0) + most(1) || level > shortfall() {
                return Spin::from_buf_and_len(spin, self.0);
            }
        }
    }

    /// The tangents are where the bridge is likely to be.
    pub(super) fn any_bridge(self, [a, b]: [&[f64]; 2], [before, after]: [f64; 2], rng: &mut Stream) -> Spin {
        // It covers the error of a slope that is a central difference.
        const HEADROOM: f64 = 1e-3;
        let t = before + after;
        let apart = angle(a, b);
        let variance = (before * after / t).min(0.5);
        let tangent = |own: f64| {
            let d = apart * own / t;
            let step = (variance + d.sin() * variance.sqrt()) / 32.0;
            let q = ((2.0 * (d / 2.0).sin()).powi(2) + 2.0 * variance).min(4.0 - step);
            let [low, here, high] = self.log_kernels_at(own, [q - step, q, q + step].map(angle_of_chord));
            Tangent { q, height: here + HEADROOM, slope: (high - low) / (2.0 * step) }
        };
        let first = tangent(before);
        let second = if after == before { first } else { tangent(after) };
        let ends = [padded(a), padded(b)];
        loop {
            let spin = self.von_mises_fisher(&ends, [-first.slope, -second.slope], rng);
            let angles = [angle(a, &spin), angle(b, &spin)];
            let kernels = if after == before {
                self.log_kernels_at(before, angles)
            } else {
                [self.log_kernel_at(before, angles[0]), self.log_kernel_at(after, angles[1])]
            };
            let line = |end: &[f64], Tangent { q, height, slope }| height + slope * (chord_squared(end, &spin) - q);
            if rng.exponential() > (line(a, first) - kernels[0]) + (line(b, second) - kernels[1]) {
                return Spin::from_buf_and_len(spin, self.0);
            }
        }
    }
}
