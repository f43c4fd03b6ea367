//! Brownian motion on the spheres S² and S³. At the angle d, with z = d + 2πn,
//!
//! ```text
//! S^m:  p_t = Σ_l dim(l) exp(−l(l + m − 1)t/2) C_l(cos d) / volume        C_l being Gegenbauer's, with C_l(1) = 1
//! S³:   p_t = e^{t/2} (2πt)^{−3/2} Σₙ z exp(−z²/2t) / sin d
//! S²:   p_t = 2 e^{t/8} (2πt)^{−3/2} ∫₀^{π/2} Σₙ (−1)ⁿ (u + 2πn) exp(−(u + 2πn)²/2t) / sin(u/2) dφ
//! ```
//!
//! where cos(u/2) = cos(d/2) cos φ. That integrand is smooth and periodic, so the midpoint rule converges exponentially.

mod bridge;
mod equator;
mod first_hit;
mod proposal;
mod screen;

use crate::circle::NEGLIGIBLE;
use crate::{Spin, SpinSpace, chord_squared, dot, random_direction};
use cablefield_numerics::{Result, Stream, ensure};
pub(crate) use first_hit::Crossing;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// From this duration on the modes are used. At the antipode they cancel to three digits.
const LONG: f64 = 0.7;

/// Below this duration, two terms of the expansion in t are exact to rounding on S², away from the antipode.
const BRIEF: f64 = 1e-6;

/// On S² the modes are also quicker than the integral down to this duration, at angles where they cancel no worse.
const MEDIUM: f64 = 0.004;

/// Against the squared chord, the slope of ln p_t is at most this less 1/2t. At no duration is it above 1/6 less that.
const BEND: f64 = 0.17;

/// The unit sphere of vectors with three or four components.
#[derive(Clone, Copy, Debug)]
pub struct Sphere(usize);

impl Sphere {
    /// S² for `width` 3, and S³ for 4.
    pub fn new(width: usize) -> Result<Self> {
        ensure!(
            width == 3 || width == 4,
            "a sphere's spins have n = 3 components (S²) or n = 4 (S³), not {width}; the circle is the model `villain`"
        );
        Ok(Self(width))
    }

    #[inline(always)]
    fn equator_dimension(self) -> f64 {
        self.0 as f64 - 2.0
    }

    /// ln p_t at the angle `d`, from 0 to π.
    ///
    /// ```
    /// let flat = cablefield_bridge::Sphere::new(3)?.log_kernel_at(100.0, 1.0).exp();
    /// assert!((flat * 4.0 * std::f64::consts::PI - 1.0).abs() < 1e-14);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn log_kernel_at(self, t: f64, d: f64) -> f64 {
        if self.suits_modes(t, d) {
            return self.by_modes(t, [d])[0];
        }
        let spread = TAU * t;
        let d = d.clamp(1e-100, PI - 1e-15);
        let correction = if self.0 == 4 {
            t / 2.0 + (images(t, d, 1.0) / (d.min(PI - d).sin() * spread * spread.sqrt())).ln()
        } else if t < BRIEF && d < 2.0 {
            let curvature = if d < 1e-2 { 1.0 / 3.0 + d * d / 45.0 } else { (1.0 - d / d.tan()) / (d * d) };
            t / 8.0 * (1.0 + curvature) + ((d / d.sin()).sqrt() / spread).ln()
        } else {
            t / 8.0 + (2.0 * integral(t, d) / (spread * spread.sqrt())).ln()
        };
        -d * d / (2.0 * t) + correction
    }

    /// ln p_t as a function of the squared chord q = |a − b|². It is concave.
    pub fn log_kernel_at_chord(self, t: f64, q: f64) -> f64 {
        self.log_kernel_at(t, angle_of_chord(q))
    }

    /// [`Sphere::log_kernel_at`] for several angles. Their modes are summed side by side, which costs little more than one.
    fn log_kernels_at<const N: usize>(self, t: f64, angles: [f64; N]) -> [f64; N] {
        if angles.iter().all(|&d| self.suits_modes(t, d)) {
            self.by_modes(t, angles)
        } else {
            angles.map(|d| self.log_kernel_at(t, d))
        }
    }

    fn suits_modes(self, t: f64, d: f64) -> bool {
        t >= LONG || (self.0 == 3 && t > MEDIUM && d * d * LONG < PI * PI * t)
    }

    /// ln p_t at these angles.
    fn by_modes<const N: usize>(self, t: f64, angles: [f64; N]) -> [f64; N] {
        let x = angles.map(f64::cos);
        let m = self.0 as f64 - 1.0;
        let fall = (-t).exp();
        // The weight exp(−l(l + m − 1)t/2) of mode l is `ratio` times that of the one before.
        let mut weight = 1.0;
        let mut ratio = (-m * t / 2.0).exp();
        // C_{l−1}(x) and C_l(x).
        let (mut last, mut present) = ([1.0; N], x);
        let mut l = 1.0;
        let mut sums = [1.0; N];
        while weight > 1e-17 {
            weight *= ratio;
            ratio *= fall;
            let dimension = if self.0 == 3 { 2.0 * l + 1.0 } else { (l + 1.0) * (l + 1.0) };
            let share = l / (l + m - 1.0);
            for k in 0..N {
                sums[k] += weight * present[k] * dimension;
                (last[k], present[k]) = (present[k], (1.0 + share) * x[k] * present[k] - share * last[k]);
            }
            l += 1.0;
        }
        let volume = if self.0 == 3 { 4.0 * PI } else { 2.0 * PI * PI };
        sums.map(|sum| (sum / volume).ln())
    }
}

/// Σₙ signⁿ z exp(−(z² − d²)/2t) over z = d + 2πn, for t below [`LONG`]. Images are paired so that none cancel.
fn images(t: f64, d: f64, sign: f64) -> f64 {
    // The two images at `off` on either side of `centre`, the nearer being positive.
    let pair = |centre: f64, off: f64, sign: f64| {
        let (near, far) = (centre - off, centre + off);
        let exponent = (near - d) * (near + d) / (2.0 * t);
        let both = || 2.0 * if sign > 0.0 { -off } else { centre } - sign * far * (-2.0 * centre * off / t).exp_m1();
        if exponent < NEGLIGIBLE { (-exponent).exp() * both() } else { 0.0 }
    };
    if d < FRAC_PI_2 {
        d - sign * pair(TAU, d, 1.0)
    } else {
        pair(PI, PI - d, sign) + sign * pair(3.0 * PI, PI - d, sign)
    }
}

/// The integral of S², times exp(d²/2t).
fn integral(t: f64, d: f64) -> f64 {
    let (sin, cos) = (d / 2.0).sin_cos();
    let width = (t * sin / (2.0 * d * cos)).sqrt();
    let steps = (FRAC_PI_2 / (0.7 * width)).ceil().max(8.0);
    let step = FRAC_PI_2 / steps;
    let mut sum = 0.0;
    for k in 0..steps as u64 {
        let (across, along) = ((k as f64 + 0.5) * step).sin_cos();
        let half_sine = (sin * sin + (cos * across).powi(2)).sqrt();
        let further = 2.0 * (cos * across * across / (half_sine + sin * along)).asin();
        let exponent = further * (further + 2.0 * d) / (2.0 * t);
        sum += (-exponent).exp() * images(t, (d + further).min(PI), -1.0) / half_sine;
        if exponent > NEGLIGIBLE - 8.0 {
            break;
        }
    }
    sum * step
}

fn angle(a: &[f64], b: &[f64]) -> f64 {
    let together: f64 = a.iter().zip(b).map(|(a, b)| (a + b) * (a + b)).sum();
    2.0 * chord_squared(a, b).sqrt().atan2(together.sqrt())
}

impl SpinSpace for Sphere {
    fn width(&self) -> usize {
        self.0
    }

    fn at_angle(&self, angle: f64) -> Spin {
        Spin::from_slice(&[angle.cos(), angle.sin(), 0.0, 0.0][..self.0])
    }

    fn uniform(&self, rng: &mut Stream) -> Spin {
        random_direction(self.0, &[], rng)
    }

    fn mirror_through(&self, spin: &[f64], rng: &mut Stream) -> Spin {
        random_direction(self.0, &[spin], rng)
    }

    fn log_kernel(&self, t: f64, a: &[f64], b: &[f64]) -> f64 {
        self.log_kernel_at(t, angle(a, b))
    }

    fn bridge(&self, a: &[f64], b: &[f64], before: f64, after: f64, rng: &mut Stream) -> Spin {
        let t = before + after;
        if t <= 1.5 && chord_squared(a, b).powi(2) < 8.0 * t {
            self.short_bridge([a, b], [before, after], rng)
        } else {
            self.any_bridge([a, b], [before, after], rng)
        }
    }

    /// The kernel over the Gaussian rises with the angle d, and falls if it is multiplied by (sin d)/d. Those bounds settle
    /// most edges, and cruder ones in the chord most short edges.
    fn misses_mirror(&self, t: f64, a: &[f64], b: &[f64], normal: &[f64], u: f64) -> bool {
        // The squared chords from a to b and to its image.
        let near = chord_squared(a, b);
        let further = 4.0 * dot(a, normal) * dot(b, normal);
        let far = near + further;
        let fall = further / (2.0 * t);
        let level = u.ln();
        if level > BEND * further - fall {
            return true;
        }
        if level * (1.0 - far / 4.0) < -fall {
            return false;
        }
        let [d, e] = [far, near].map(angle_of_chord);
        let flat = (e - d) * (e + d) / (2.0 * t);
        let stretch = |q: f64, d: f64| if q > 0.0 { d / (q * (1.0 - q / 4.0)).sqrt() } else { 1.0 };
        let exact = || {
            let [image, own] = self.log_kernels_at(t, [d, e]);
            image - own
        };
        level > flat && (level > flat + (stretch(far, d) / stretch(near, e)).ln() || level > exact())
    }
}

/// The angle between two unit vectors whose squared distance is `q`.
#[inline]
fn angle_of_chord(q: f64) -> f64 {
    2.0 * (q.sqrt() / 2.0).min(1.0).asin()
}
