//! The Laplacian along the first axis of a box, for the modes of its other axes.
//!
//! A mode with eigenvalue λ obeys (2 + λ − S − S⁻¹)x = b, S being the shift. That operator is (1 − rS)(1 − rS⁻¹)/r with
//! r + 1/r = 2 + λ, so it is inverted by one recursion up the rows and one down, and white noise put in between comes
//! out with the right covariance. What the recursions get wrong at the ends is a multiple of r^j, which is added afterwards.

use cablefield_numerics::columns::Columns;
use cablefield_numerics::{memory, threads, vectorized};

/// Modes are corrected this many at a time, until all of them have died out.
const MODES_AT_ONCE: usize = 64;

/// The recursions of all modes. Each mode is a column of the arrays that they work on.
pub(super) struct Recursion {
    /// Whether the axis is a cycle. Otherwise its first and last rows are held at 0.
    is_cycle: bool,
    /// For each mode: −ln r, r and √r.
    decay: Vec<f64>,
    ratio: Vec<f64>,
    pub gain: Vec<f64>,
}

impl Recursion {
    pub fn new(eigenvalues: &[f64], is_cycle: bool) -> Self {
        let decay = memory::collect(eigenvalues.iter().map(|eigenvalue| 2.0 * (eigenvalue.sqrt() / 2.0).asinh()));
        let ratio = memory::collect(decay.iter().map(|decay| (-decay).exp()));
        let gain = memory::collect(ratio.iter().map(|r| r.sqrt()));
        Self { is_cycle, decay, ratio, gain }
    }

    /// The first half of a solve.
    pub fn go_up(&self, x: &mut [f64]) {
        self.for_each_strip(x, |modes, mut x| {
            modes.recur(x.rows());
            if self.is_cycle {
                modes.close_cycle(&mut x, false);
            }
        });
    }

    /// The second half.
    pub fn go_down(&self, x: &mut [f64]) {
        self.for_each_strip(x, |modes, mut x| {
            if !self.is_cycle {
                let last = x.height() - 1;
                x.row(last).fill(0.0);
                x = x.up_to(last);
            }
            modes.recur(x.rows().rev());
            if x.range().start == 0 {
                self.tie_slowest_mode(&mut x);
            }
            if self.is_cycle {
                modes.close_cycle(&mut x, true);
            } else {
                modes.hold_first_row(&mut x);
            }
        });
    }

    fn for_each_strip(&self, x: &mut [f64], work: impl Fn(Modes, Columns) + Sync) {
        threads::map(x.len(), Columns::strips(x, self.ratio.len(), MODES_AT_ONCE), |strip| {
            let [decay, ratio, gain] = [&self.decay, &self.ratio, &self.gain].map(|all| &all[strip.range()]);
            work(Modes { decay, ratio, gain }, strip);
        });
    }

    /// A mode with λ = 0 is a random walk from the row after the last. It is tied to 0 at the first. So is one with a
    /// very slight mass, whose two corrections in [`Modes::hold_first_row`] would cancel.
    fn tie_slowest_mode(&self, x: &mut Columns) {
        let n = x.height() as f64;
        let decay = self.decay[0];
        if decay == 0.0 || (!self.is_cycle && decay * n < 1e-2) {
            let start = x.row(0)[0];
            let harmonic =
                |j: f64| if decay == 0.0 { 1.0 - j / n } else { (decay * (n - j)).sinh() / (decay * n).sinh() };
            x.rows().zip(0..).for_each(|(row, j)| row[0] -= start * harmonic(f64::from(j)));
        }
    }
}

/// The part of a [`Recursion`] for one strip of columns.
#[derive(Clone, Copy)]
struct Modes<'a> {
    decay: &'a [f64],
    ratio: &'a [f64],
    gain: &'a [f64],
}

impl Modes<'_> {
    /// row ← r·(the row before) + √r·row, in the order given.
    fn recur<'a>(self, rows: impl Iterator<Item = &'a mut [f64]>) {
        let zeros = memory::zeros(self.ratio.len());
        let mut before = zeros.as_slice();
        vectorized!(_ => for row in rows {
            for ((x, before), (ratio, gain)) in row.iter_mut().zip(before).zip(self.ratio.iter().zip(self.gain)) {
                *x = ratio * before + gain * *x;
            }
            before = row;
        });
    }

    /// Each mode's value, summed over all turns of a cycle of `n` rows: x/(1 − r^n). It is 0 where λ = 0.
    fn over_cycle(self, row: &[f64], n: f64) -> impl Iterator<Item = f64> {
        row.iter().zip(self.decay).map(move |(&x, &decay)| match decay * n {
            0.0 => 0.0,
            40.0.. => x,
            exponent => x / -(-exponent).exp_m1(),
        })
    }

    /// Turns a recursion that started from zero into the one that started from its own end.
    fn close_cycle(self, x: &mut Columns, downwards: bool) {
        let n = x.height();
        let end = x.row(if downwards { 0 } else { n - 1 });
        let amplitudes = self.over_cycle(end, n as f64).zip(self.ratio).map(|(end, r)| end * r).collect();
        self.add_decaying(x, amplitudes, downwards);
    }

    /// Takes away x₀·(r^j − r^(2n−j))/(1 − r^2n), which is harmonic, and is x₀ at row 0 and 0 at row n.
    fn hold_first_row(self, x: &mut Columns) {
        let n = x.height() as f64;
        let near: Vec<f64> = self.over_cycle(x.row(0), 2.0 * n).map(|amplitude| -amplitude).collect();
        let far = near.iter().zip(self.decay).map(|(near, decay)| -near * fade(decay * (n + 1.0))).collect();
        self.add_decaying(x, near, false);
        self.add_decaying(x, far, true);
        x.row(0).fill(0.0);
    }

    /// Adds amplitude·r^j to the j-th row, counted from the last if `downwards`.
    fn add_decaying(self, x: &mut Columns, mut amplitudes: Vec<f64>, downwards: bool) {
        let rows = x.height();
        vectorized!(_ => for (group, amplitudes) in amplitudes.chunks_mut(MODES_AT_ONCE).enumerate() {
            let first = group * MODES_AT_ONCE;
            let alive = amplitudes.iter().zip(&self.decay[first..]).filter(|(amplitude, _)| **amplitude != 0.0);
            let slowest = alive.fold(f64::INFINITY, |slowest, (_, &decay)| slowest.min(decay));
            for j in 0..rows.min((40.0 / slowest).ceil() as usize) {
                let row = &mut x.row(if downwards { rows - 1 - j } else { j })[first..];
                for ((x, amplitude), ratio) in row.iter_mut().zip(amplitudes.iter_mut()).zip(&self.ratio[first..]) {
                    *x += *amplitude;
                    // Subnormal numbers are slow.
                    *amplitude = if amplitude.abs() < 1e-200 { 0.0 } else { *amplitude * ratio };
                }
            }
        });
    }
}

/// e^(−x), or 0 where that is below rounding.
fn fade(x: f64) -> f64 {
    if x < 40.0 { (-x).exp() } else { 0.0 }
}
