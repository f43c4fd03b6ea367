//! The flux through an equator, and bridges that stay above one.
//!
//! From a, at the height aₙ above the equator, the path first meets it at w and s with density ∝ aₙ G_s(|a − w|²), where
//! G = −∂p/∂q. Both p_t and 2t·G_t are close to the Gaussian of the chord, γ_t(q) = (2πt)^(−m/2) exp(−q/2t): the
//! logarithm of each ratio, its *excess*, is of the order of t. So draws are made as if space were flat, and then corrected by
//! rejection. Bounds settle most of them. For the rest G is a difference quotient, which is good to 1e-11.

use super::bridge::{across, arc_excess, padded, stray};
use super::{Sphere, angle_of_chord};
use crate::{Spin, chord_squared, dot};
use cablefield_numerics::Stream;
use std::array::from_fn;
use std::f64::consts::TAU;

/// No excess is less.
fn least_excess(t: f64, q: f64) -> f64 {
    -arc_excess(q) / (2.0 * t) - 0.1 * t
}

impl Sphere {
    /// The longest bridge whose first hit is drawn directly, and so the longest that ends on the equator.
    pub(crate) const LONGEST: f64 = 2.0;

    /// No excess is more, up to [`Sphere::LONGEST`].
    fn most_excess(self, t: f64) -> f64 {
        0.62 * self.equator_dimension() * t
    }

    /// The excesses of the kernel at these squared chords.
    fn kernel_excesses<const N: usize>(self, t: f64, chords: [f64; N]) -> [f64; N] {
        let kernels = self.log_kernels_at(t, chords.map(angle_of_chord));
        let volume = (self.0 - 1) as f64 / 2.0 * (TAU * t).ln();
        from_fn(|k| kernels[k] + chords[k] / (2.0 * t) + volume)
    }

    pub(super) fn kernel_excess(self, t: f64, q: f64) -> f64 {
        self.kernel_excesses(t, [q])[0]
    }

    pub(super) fn flux_excess(self, t: f64, q: f64) -> f64 {
        const STEP: f64 = 2e-3;
        let step = if q < 2.0 { STEP } else { -STEP };
        let excess = self.kernel_excesses::<5>(t, from_fn(|k| q + k as f64 * step));
        let slope = dot(&excess, &[-25.0, 48.0, -36.0, 16.0, -3.0]) / (12.0 * step);
        excess[0] + (-2.0 * t * slope).ln_1p()
    }

    /// That of the kernel less its mirror image, which is at the squared chord `q + further`. It is a mean of those of G.
    fn killed_excess(self, t: f64, q: f64, further: f64) -> f64 {
        let fall = further / (2.0 * t);
        if fall < 1e-4 {
            return self.flux_excess(t, q + further / 2.0);
        }
        let [near, far] = self.kernel_excesses(t, [q, q + further]);
        near + ((far - near - fall).exp_m1() / (-fall).exp_m1()).ln()
    }

    /// Draws the spin of a bridge that stays above the equator, at these times from its ends, which may be on it.
    ///
    /// As in flat space, the height is the norm of three coordinates of a bridge that has two more. The angle between
    /// its two ends in those three is drawn with it.
    pub(crate) fn above(self, ends: [&[f64]; 2], times: [f64; 2], normal: [f64; 2], rng: &mut Stream) -> Spin {
        let ends = ends.map(padded::<6>);
        let normal = padded::<6>(&normal);
        let heights = ends.map(|end| dot(&end, &normal).max(0.0));
        let half_dimension = (self.0 + 1) as f64 / 2.0;
        let flat = across(from_fn(|k| ends[0][k] / times[0] + ends[1][k] / times[1]), &normal);
        let [a, b] = [0, 1].map(|k| heights[k] / times[k]);
        let along = dot(&flat, &flat);
        let most = (along + (a + b) * (a + b)).sqrt();
        // The law of von Mises and Fisher gains mass as κ falls below this. Then it is so wide that a uniform one covers it.
        let is_wide = along + (a - b) * (a - b) < half_dimension * half_dimension;
        loop {
            let cosine = 2.0 * rng.uniform() - 1.0;
            let lift = ((a - b) * (a - b) + 2.0 * a * b * (1.0 + cosine)).sqrt();
            let pull: [f64; 6] = from_fn(|k| flat[k] + lift * normal[k]);
            let noise: [f64; 6] = self.noise(rng);
            let (drawn, weight) = if is_wide {
                let size = dot(&noise, &noise).sqrt();
                (noise.map(|part| part / size), dot(&pull, &noise) / size - most)
            } else {
                let kappa = (along + lift * lift).sqrt();
                let (drawn, q) = stray(&pull.map(|part| part / kappa), noise, kappa.recip());
                if q >= 4.0 {
                    continue;
                }
                // The mass of von Mises and Fisher's law, and the part of its density that the Gaussian lacks.
                let loss = 2.0 * a * b * (1.0 - cosine) / (most + kappa);
                (drawn, half_dimension * (loss / kappa).ln_1p() - loss + (half_dimension - 1.0) * (-q / 4.0).ln_1p())
            };
            let slack = rng.exponential() + weight;
            if slack < 0.0 {
                continue;
            }
            let level = slack - self.most_excess(times[0] + times[1]);

            let own = dot(&drawn, &normal);
            let height = (own * own + dot(&drawn[4..], &drawn[4..])).sqrt();
            let spin: [f64; 4] = from_fn(|k| drawn[k] + (height - own) * normal[k]);
            let chords = ends.map(|end| chord_squared(&end, &spin));
            let further = heights.map(|own| 4.0 * own * height);
            // Beyond 80 times its duration, an image adds nothing to the mean.
            let least = |k: usize| least_excess(times[k], chords[k] + further[k].min(80.0 * times[k]));
            let excess = |k: usize| self.killed_excess(times[k], chords[k], further[k]);
            if level + least(0) + least(1) > 0.0 || level + excess(0) + excess(1) > 0.0 {
                return Spin::from_buf_and_len(spin, self.0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_excess_keeps_its_bounds() {
        for (sphere, t) in [3, 4].into_iter().flat_map(|n| {
            [1e-9, 9e-7, 2e-6, 1e-3, 0.005, 0.03, 0.06, 0.2, 0.5, 0.8, 1.0, 1.1, 1.2, 1.3, 1.6, Sphere::LONGEST]
                .map(|t| (Sphere(n), t))
        }) {
            for q in (0..=400).map(|k| f64::from(k) * (t / 4.0).min(0.0099)) {
                for excess in [sphere.kernel_excess(t, q), sphere.flux_excess(t, q)] {
                    assert!(
                        (least_excess(t, q)..sphere.most_excess(t)).contains(&excess),
                        "{sphere:?} at {t} and {q}: {excess}"
                    );
                }
            }
        }
    }

    /// On S³, with no images, 2t·G/p = (d/sin d)·(1 − t·(1/d − cot d)/d).
    #[test]
    fn the_flux_has_its_closed_form() {
        for (t, d) in [(1e-8, 1e-4), (1e-3, 0.05), (0.06, 0.1), (0.06, 1.2_f64)] {
            let q = (2.0 * (d / 2.0).sin()).powi(2);
            let exact = (d / d.sin() * (1.0 - t * (1.0 / d - 1.0 / d.tan()) / d)).ln();
            assert!((Sphere(4).flux_excess(t, q) - Sphere(4).kernel_excess(t, q) - exact).abs() < 1e-11, "{t}, {d}");
        }
    }
}
