//! Where a short bridge first meets an equator, and its path until then.
//!
//! From a, at the height aₙ above the equator, the path first meets it at w and s with density ∝ aₙ G_s(|a − w|²), where
//! G = −∂p/∂q. Both p_t and 2t·G_t are close to the Gaussian of the chord, γ_t(q) = (2πt)^(−m/2) exp(−q/2t): the
//! logarithm of each ratio, its *excess*, is below t. So draws are made as if space were flat, and then corrected by
//! rejection. Bounds settle most of them. For the rest G is a difference quotient, which is good to 1e-11.

use super::Sphere;
use super::bridge::{across, arc_excess, padded, stray};
use crate::{Band, Exit, Gap, Spin, chord_squared, dot};
use cablefield_numerics::Stream;
use std::array::from_fn;
use std::f64::consts::TAU;

/// No excess is less.
fn least_excess(t: f64, q: f64) -> f64 {
    -arc_excess(q) / (2.0 * t) - 0.1 * t
}

impl Sphere {
    /// The longest bridge that these methods take.
    pub(crate) const SHORT: f64 = 1.0 / 16.0;

    /// Whether [`Sphere::first_hit`] takes a bridge.
    pub(crate) fn is_short([a, b]: [&[f64]; 2], t: f64) -> bool {
        t <= Self::SHORT && chord_squared(a, b).powi(2) <= 2.0 * t
    }

    fn kernel_excess(self, t: f64, q: f64) -> f64 {
        self.log_kernel_at_chord(t, q) + q / (2.0 * t) + (self.0 - 1) as f64 / 2.0 * (TAU * t).ln()
    }

    fn flux_excess(self, t: f64, q: f64) -> f64 {
        const STEP: f64 = 2e-3;
        let step = if q < 2.0 { STEP } else { -STEP };
        let excess: [f64; 5] = from_fn(|k| self.kernel_excess(t, q + k as f64 * step));
        let slope = dot(&excess, &[-25.0, 48.0, -36.0, 16.0, -3.0]) / (12.0 * step);
        excess[0] + (-2.0 * t * slope).ln_1p()
    }

    /// Draws the first hit of a bridge from `a` to a spin `b` beyond the equator: the times before and after, and the spin.
    ///
    /// In flat space the time is that of the height alone, and the spin is Gaussian around a point of the chord. That
    /// point is a little inside the sphere, and a slightly wider Gaussian covers the law on the equator.
    pub(crate) fn first_hit(self, [a, b]: [&[f64]; 2], t: f64, normal: [f64; 2], rng: &mut Stream) -> ([f64; 2], Spin) {
        let (a, b, normal): ([f64; 4], [f64; 4], [f64; 4]) = (padded(a), padded(b), padded(&normal));
        let (heights, narrowness) =
            (Gap::free(dot(&a, &normal), dot(&b, &normal), t), 1.0 - chord_squared(&a, &b) - 0.1 * t);
        loop {
            let Exit { before, after, .. } = heights.exit(Band { low: 0.0, ..Band::ALL }, rng);
            let centre = across(from_fn(|k| (after * a[k] + before * b[k]) / t), &normal);
            let (size, variance) = (dot(&centre, &centre).sqrt(), before * after / t);
            let (spin, q) =
                stray(&centre.map(|part| part / size), across(self.noise(rng), &normal), variance / narrowness);
            let stretch = if self.0 == 3 { (1.0 - q / 4.0).ln() / 2.0 } else { 0.0 };
            let level =
                rng.exponential() - ((1.0 - size).powi(2) + (size - narrowness) * q) / (2.0 * variance) - stretch;
            let [first, second] = [a, b].map(|end| chord_squared(&end, &spin));
            // The wider Gaussian covers the law up to a quarter turn, which is at most e⁻⁴⁰ as likely as none.
            if q < 2.0
                && level > 0.0
                && (level > t - least_excess(before, first) - least_excess(after, second)
                    || level > t - self.flux_excess(before, first) - self.kernel_excess(after, second))
            {
                return ([before, after], Spin::from_buf_and_len(spin, self.0));
            }
        }
    }

    /// Draws the spin of a path that is `before` from its start `a`, and `after` from its first hit `w`.
    ///
    /// As in flat space, the height is the norm of three coordinates of a bridge that has two more.
    pub(crate) fn before_hit(
        self,
        [a, w]: [&[f64]; 2],
        [before, after]: [f64; 2],
        normal: [f64; 2],
        rng: &mut Stream,
    ) -> Spin {
        let (a, w, normal): ([f64; 6], [f64; 6], [f64; 6]) = (padded(a), padded(w), padded(&normal));
        loop {
            let drawn: [f64; 6] = self.von_mises_fisher(from_fn(|k| a[k] / before + w[k] / after), rng);
            let along = dot(&drawn, &normal);
            let height = (along * along + dot(&drawn[4..], &drawn[4..])).sqrt();
            let spin: [f64; 4] = from_fn(|k| drawn[k] + (height - along) * normal[k]);
            let ([first, second], further) =
                ([a, w].map(|end| chord_squared(&end, &spin)), 4.0 * dot(&a, &normal) * height);
            // That of the kernel less its mirror image, which is a mean of those of G.
            let killed_excess = || {
                let [near, far] = [first, first + further].map(|q| self.kernel_excess(before, q));
                let fall = further / (2.0 * before);
                near + ((far - near - fall).exp_m1() / (-fall).exp_m1()).ln()
            };
            // Beyond 80 times its duration, the image adds nothing to that mean.
            let reach = first + further.min(80.0 * before);
            let level = rng.exponential() - before - after;
            if level > -least_excess(before, reach) - least_excess(after, second)
                || level > -killed_excess() - self.flux_excess(after, second)
            {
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
        for (sphere, t) in [3, 4]
            .into_iter()
            .flat_map(|n| [1e-9, 9e-7, 2e-6, 1e-3, 0.005, 0.03, Sphere::SHORT].map(|t| (Sphere(n), t)))
        {
            for q in (0..=400).map(|k| f64::from(k) * (t / 4.0).min(0.0099)) {
                for excess in [sphere.kernel_excess(t, q), sphere.flux_excess(t, q)] {
                    assert!((least_excess(t, q)..t).contains(&excess), "{sphere:?} at {t} and {q}: {excess}");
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
