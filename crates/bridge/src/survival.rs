//! The chance that a bridge stays between two walls a distance w apart: q_t(x, y)/γ_t(y − x), with
//!
//! ```text
//! q_t(x, y) = Σₙ [γ_t(y − x + 2wn) − γ_t(y + x + 2wn)]                       for t < 2w²/π
//!           = (2/w) Σ_{k≥1} sin(kπx/w) sin(kπy/w) exp(−k²π²t/2w²)            beyond
//! ```
//!
//! Taken literally, both series cancel near a wall. So each end carries its distance to both walls, each sine is
//! taken from the nearer wall, and the images are grouped in fours. The result keeps its relative accuracy however
//! near a wall an end is, so an end *on* a wall needs no derivative: it is put a hair's breadth inside.

use crate::band::{larger, smaller};
use crate::circle::{NEGLIGIBLE, PI_REST, is_in_domain};
use crate::{Band, log_circle_kernel, wrap};
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI, TAU};

/// How far inside a band an end on its wall is put, for a bridge of duration `t`.
#[inline]
pub(crate) fn hair(t: f64) -> f64 {
    1e-50 * t.sqrt()
}

/// The distances of a bridge's two ends from the lower and from the upper wall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearance {
    pub start: [f64; 2],
    pub end: [f64; 2],
}

impl Clearance {
    /// The clearance of a bridge of duration `t` between values in `band`.
    #[inline]
    pub fn new([start, end]: [f64; 2], band: Band, t: f64) -> Self {
        let hair = hair(t);
        let distances = |value: f64| [larger(value - band.low, hair), larger(band.high - value, hair)];
        Self { start: distances(start), end: distances(end) }
    }

    #[inline]
    pub fn width(self) -> f64 {
        self.start[0] + self.start[1]
    }

    /// The bridge hits one wall, if the other is not there, with probability e to the minus this.
    #[inline]
    pub fn exponent(self, wall: usize, t: f64) -> f64 {
        2.0 * self.start[wall] * self.end[wall] / t
    }

    /// The chance to miss both walls.
    #[inline]
    pub fn survival(self, t: f64) -> f64 {
        let [low, high] = [0, 1].map(|wall| self.exponent(wall, t));
        if larger(low, high) > 2.0 * NEGLIGIBLE {
            return -(-smaller(low, high)).exp_m1();
        }
        if t < FRAC_2_PI * self.width() * self.width() {
            return self.by_images(t);
        }
        let rise = self.end[0] - self.start[0];
        self.killed_kernel(t) * (TAU * t).sqrt() * (rise * rise / (2.0 * t)).exp()
    }

    /// The chance to miss the other wall, given that the bridge misses this one.
    #[inline]
    pub fn survival_given(self, wall: usize, t: f64) -> f64 {
        if self.exponent(1 - wall, t) > 2.0 * NEGLIGIBLE {
            1.0
        } else {
            self.survival(t) / -(-self.exponent(wall, t)).exp_m1()
        }
    }

    fn by_images(self, t: f64) -> f64 {
        // Mirror and swap, so that x is the least of the four distances.
        let w = self.width();
        let least = |[a, b]: [f64; 2]| smaller(a, b);
        let (first, second) =
            if least(self.start) <= least(self.end) { (self.start, self.end) } else { (self.end, self.start) };
        let wall = usize::from(first[1] < first[0]);
        let [x, y] = [first[wall], second[wall]];
        let beyond = second[1 - wall];
        // The four images at c ± u ± x. `slack` is c − u − y.
        let four = |c: f64, u: f64, slack: f64| {
            let exponent = slack * (c - u + y - 2.0 * x) / (2.0 * t);
            (exponent < NEGLIGIBLE + 10.0).then(|| {
                let [a, b, d] = [u * (c - x), x * (c - u), 2.0 * u * x].map(|product| (-2.0 * product / t).exp_m1());
                (-exponent).exp() * (a * b + (1.0 + a) * (1.0 + b) * d)
            })
        };
        let periods = (0..).map(|n| 2.0 * w * f64::from(n));
        let survival: f64 = if y <= beyond {
            -(-2.0 * x * y / t).exp_m1() - periods.skip(1).map_while(|c| four(c, y, c - 2.0 * y)).sum::<f64>()
        } else {
            periods.map_while(|slack| four(slack + w, beyond, slack)).sum()
        };
        survival.clamp(0.0, 1.0)
    }

    /// q_t by its modes.
    fn killed_kernel(self, t: f64) -> f64 {
        let w = self.width();
        let wavenumber = PI / w;
        let rate = wavenumber * wavenumber * t / 2.0;
        let sine = |k: i32, [low, high]: [f64; 2]| {
            // Seen from the upper wall, the even modes change sign.
            let sign = if high < low && k % 2 == 0 { -1.0 } else { 1.0 };
            (f64::from(k) * wavenumber * smaller(low, high)).sin() * sign
        };
        let modes = (1..).take_while(|&k| k == 1 || f64::from(k * k - 1) * rate < NEGLIGIBLE + 5.0);
        2.0 / w * modes.map(|k| sine(k, self.start) * sine(k, self.end) * (-f64::from(k * k) * rate).exp()).sum::<f64>()
    }
}

/// The chance that a bridge from `x` to `y` in time `t` stays between 0 and `width`. It is NaN unless t > 0, the ends
/// are finite and the width is at least 0.
///
/// ```
/// # mod cablefield { pub use {cablefield_bridge::*}; }
/// let far_wall = cablefield::band_survival(2.0, 0.5, 1.0, f64::INFINITY);
/// assert!((far_wall - (1.0 - (-0.5f64).exp())).abs() < 1e-15);
/// ```
pub fn band_survival(t: f64, x: f64, y: f64, width: f64) -> f64 {
    if !is_in_domain(t, &[x, y]) || width.is_nan() || width < 0.0 {
        return f64::NAN;
    }
    let is_inside = x.min(y) > 0.0 && x.max(y) < width;
    if !is_inside || t == f64::INFINITY {
        return 0.0;
    }
    // In units of √t, no square overflows or vanishes where it matters.
    let distances = |end: f64| [end, width - end].map(|distance| distance / t.sqrt());
    let clearance = Clearance { start: distances(x), end: distances(y) };
    // So narrow a band has a chance below e⁻⁴⁰⁰⁰⁰.
    if clearance.width() < 0.01 { 0.0 } else { clearance.survival(1.0) }
}

/// The paper's g_t(a, b): the chance that a circle bridge from `a` to `b` in time `t` stays in its half circle,
/// which is cos θ > 0 or cos θ < 0. It is 0 if the ends are in different halves, and NaN unless t > 0 and they are
/// finite.
///
/// ```
/// # mod cablefield { pub use {cablefield_bridge::*}; }
/// assert!((cablefield::half_circle_survival(1.33, 0.0, 0.0) - 0.951063).abs() < 1e-6);
/// ```
pub fn half_circle_survival(t: f64, a: f64, b: f64) -> f64 {
    if !is_in_domain(t, &[a, b]) {
        return f64::NAN;
    }
    let half_turn = if wrap(a).abs() > FRAC_PI_2 { PI } else { 0.0 };
    let [a, b] = [a, b].map(|angle| wrap(angle - half_turn));
    if a.abs().max(b.abs()) > FRAC_PI_2 {
        return 0.0;
    }
    let [start, end] = [a, b].map(|angle| [angle, -angle].map(|signed| FRAC_PI_2 + signed + PI_REST / 2.0));
    let clearance = Clearance { start, end };
    if t < TAU {
        clearance.survival(t) / (1.0 + crate::circle::image_sum(t, a - b))
    } else {
        clearance.killed_kernel(t) / log_circle_kernel(t, a - b).exp()
    }
}
