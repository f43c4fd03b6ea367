//! The weight of an edge between two angles, as a function of their difference and of the edge's duration.

use crate::circle::kernel_ratio;
use crate::{log_circle_kernel, log_circle_kernel_slopes, wrap};
use cablefield_numerics::vector::cosines;
use cablefield_numerics::{Result, ensure, vectorized};
use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

/// A function is checked at this many angles from 0 to π.
const CHECKS: usize = 4096;

/// Logarithms of weights that differ by less than this count as equal.
const ROUNDING: f64 = 1e-9;

/// A weight w that is positive, even and non-increasing on [0, π].
#[derive(Clone)]
pub struct Weight {
    pub(crate) form: Form,
    table: Option<Arc<[[f64; 2]]>>,
}

#[derive(Clone)]
pub(crate) enum Form {
    Villain,
    Xy,
    /// ln w on [0, π]. An edge of duration t has w^(1/t).
    Own(Arc<dyn Fn(f64) -> f64 + Send + Sync>),
}

impl Weight {
    /// The heat kernel of the circle.
    pub const VILLAIN: Self = Self { form: Form::Villain, table: None };

    /// exp(cos θ / t).
    pub const XY: Self = Self { form: Form::Xy, table: None };

    /// The weight of an edge of duration 1, as a function of the angle. One of duration t has its power 1/t.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_bridge::*}; }
    /// use cablefield::Weight;
    ///
    /// assert!(Weight::from_fn(|angle| 2.0 + angle.cos()).is_ok());
    /// assert!(Weight::from_fn(|angle| 2.0 + (2.0 * angle).cos()).is_err());
    /// ```
    pub fn from_fn(weight: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Result<Self> {
        let angles = (0..=2 * CHECKS).map(|k| PI * (k as f64 / CHECKS as f64 - 1.0));
        folded(&angles.map(|angle| [angle, weight(angle)]).collect::<Vec<_>>())?;
        Ok(Self { form: Form::Own(Arc::new(move |angle| weight(angle).ln())), table: None })
    }

    /// As [`Weight::from_fn`], from rows of an angle and its weight. They cover [0, π], and may go round the circle.
    /// Between them ln w is Steffen's monotone cubic, which is exact for a parabola.
    pub fn from_table(rows: &[[f64; 2]]) -> Result<Self> {
        let (x, y): (Vec<f64>, Vec<f64>) = folded(rows)?.into_iter().unzip();
        let secant = |k: usize| ((y[k + 1] - y[k]) / (x[k + 1] - x[k])).min(0.0);
        let slope = |k: usize| {
            let (left, right) = (x[k] - x[k - 1], x[k + 1] - x[k]);
            let parabola = (secant(k - 1) * right + secant(k) * left) / (left + right);
            parabola.max(2.0 * secant(k - 1)).max(2.0 * secant(k))
        };
        let slopes: Vec<f64> = [0.0].into_iter().chain((1..x.len() - 1).map(slope)).chain([0.0]).collect();
        let top = y[0];
        let log_weight = move |angle| {
            let k = x[1..x.len() - 1].partition_point(|&knot| knot <= angle);
            let width = x[k + 1] - x[k];
            let rise = y[k + 1] - y[k];
            let share = (angle - x[k]) / width;
            let (first, last) = (slopes[k] * width, slopes[k + 1] * width);
            let cubic = (3.0 * rise - 2.0 * first - last) + share * (first + last - 2.0 * rise);
            (y[k] - top) + share * (first + share * cubic)
        };
        Ok(Self { form: Form::Own(Arc::new(log_weight)), table: Some(rows.into()) })
    }

    /// The rows that it was made from, if it is [`Weight::from_table`].
    pub fn table(&self) -> Option<&[[f64; 2]]> {
        self.table.as_deref()
    }

    /// Whether it is [`Weight::XY`], whose bonds for two axes at right angles are independent.
    #[doc(hidden)]
    pub fn is_xy(&self) -> bool {
        matches!(self.form, Form::Xy)
    }

    /// w(x)/w(y) on an edge of duration `t`, for x and y in [0, π].
    #[inline]
    #[doc(hidden)]
    pub fn ratio(&self, t: f64, x: f64, y: f64) -> f64 {
        match &self.form {
            Form::Villain => kernel_ratio(t, x, y),
            Form::Xy => (2.0 * ((y + x) / 2.0).sin() * ((y - x) / 2.0).sin() / t).exp(),
            Form::Own(log) => ((log(x) - log(y)) / t).exp(),
        }
    }

    /// −ln w(x) on an edge of duration `t`, for x in [−π, π], up to a term that depends on `t` alone.
    #[inline]
    pub fn energy(&self, t: f64, x: f64) -> f64 {
        match &self.form {
            Form::Villain => -log_circle_kernel(t, x),
            Form::Xy => 2.0 * (x / 2.0).sin().powi(2) / t,
            Form::Own(log) => -log(x.abs()) / t,
        }
    }

    /// Replaces each angle by its [`energy`](Self::energy) on an edge of the length that is given for it.
    pub fn replace_by_energies(&self, angles: &mut [f64], lengths: &[f64], beta: f64) {
        if self.is_xy() {
            cosines(angles, 0.5, -FRAC_PI_2);
            vectorized!(_ => for (sine, length) in angles.iter_mut().zip(lengths) {
                *sine = 2.0 * beta * *sine * *sine / length;
            });
        } else {
            angles.iter_mut().zip(lengths).for_each(|(angle, length)| *angle = self.energy(length / beta, *angle));
        }
    }

    /// The first two derivatives of −ln w: the torque and the stiffness of an edge. A weight of your own gives its
    /// differences over `step`.
    #[doc(hidden)]
    pub fn slopes(&self, t: f64, x: f64, step: f64) -> [f64; 2] {
        match &self.form {
            Form::Villain => log_circle_kernel_slopes(t, x),
            Form::Xy => [x.sin() / t, x.cos() / t],
            Form::Own(log) => {
                let [before, here, after] = [x - step, x, x + step].map(|x| -log(wrap(x).abs()) / t);
                [(after - before) / (2.0 * step), (after - 2.0 * here + before) / (step * step)]
            }
        }
    }

    /// The chances that an edge is open for the axis 0, for the axis π/2, and for both.
    #[doc(hidden)]
    pub fn open_chances(&self, t: f64, a: f64, b: f64) -> [f64; 3] {
        let ratio = |x: f64| self.ratio(t, wrap(x).abs(), wrap(a - b).abs());
        let [first, second] = [ratio(a + b - PI), ratio(a + b)].map(|closed| (1.0 - closed).max(0.0));
        let share_a_quarter = a.cos() * b.cos() > 0.0 && a.sin() * b.sin() > 0.0;
        [first, second, if share_a_quarter { first + second - 1.0 + ratio(a - b + PI) } else { 0.0 }]
    }

    /// Fails if, on an edge of duration `t`, the bonds of two axes at right angles have no joint law.
    #[doc(hidden)]
    pub fn check_two_axes(&self, t: f64) -> Result<()> {
        let quarter = || (0..64).map(|k| FRAC_PI_2 * (f64::from(k) + 0.5) / 64.0);
        for (a, b) in quarter().flat_map(|a| quarter().map(move |b| (a, b))) {
            let both = self.open_chances(t, a, b)[2];
            ensure!(
                both > -ROUNDING,
                "this weight has no double bonds: between the angles {a:.3} and {b:.3}, on an edge of duration {t}, \
                 the chance that both are open would be {both:.2e}"
            );
        }
        Ok(())
    }
}

/// The sizes of the angles, in order and once each, with ln w. Fails, naming the entries, unless they are a weight.
fn folded(rows: &[[f64; 2]]) -> Result<Vec<(f64, f64)>> {
    // People round π to two decimals.
    const SLACK: f64 = 5e-3;
    for &[angle, weight] in rows {
        ensure!(angle.abs() <= 2.0 * PI + SLACK, "the angle {angle} is more than a turn: give angles in radians");
        ensure!(
            weight > 0.0 && weight.is_finite(),
            "the weight must be positive and finite, and is {weight} at angle {angle}"
        );
    }
    let size = |row: &[f64; 2]| wrap(row[0]).abs();
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| size(a).total_cmp(&size(b)));
    let mut folded = Vec::new();
    for (index, row @ &[angle, weight]) in rows.iter().enumerate() {
        let [earlier, its] = rows[index.saturating_sub(1)];
        let rise = (weight / its).ln();
        let apart = size(row) - wrap(earlier).abs();
        let is_mirrored = (0.0..=PI).contains(&angle) != (0.0..=PI).contains(&earlier);
        // Angles that were rounded may land a little apart from their mirror images.
        let is_same_angle = index > 0 && apart <= if is_mirrored { 1e-4 } else { 0.0 };
        if is_same_angle {
            let tolerance = if is_mirrored && apart > 1e-12 { 1e-3 } else { 1e-6 };
            ensure!(
                rise.abs() < tolerance,
                "the weight must be even, with one value an angle, and is {its} at {earlier} but {weight} at {angle}"
            );
            continue;
        }
        ensure!(
            rise <= ROUNDING,
            "the weight must be {}non-increasing from 0 to π, and rises from {its} at angle {earlier} to {weight} at {angle}",
            if is_mirrored { "even and " } else { "" }
        );
        folded.push((size(row), weight.ln()));
    }
    let [first, last] = [folded.first(), folded.last()].map(|row| row.map_or(0.0, |&(angle, _)| angle));
    ensure!(first < SLACK && last > PI - SLACK, "the angles must cover 0 to π, and run from {first} to {last}");
    let end = folded.len() - 1;
    folded[0].0 = 0.0;
    folded[end].0 = PI;
    Ok(folded)
}

impl std::fmt::Debug for Weight {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self.form {
            Form::Villain => "Weight::VILLAIN",
            Form::Xy => "Weight::XY",
            Form::Own(_) => "Weight(..)",
        })
    }
}
