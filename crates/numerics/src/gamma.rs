//! Errors of Monte Carlo means by the Γ method (Wolff, *Monte Carlo errors with less errors*), and split R̂.
//!
//! With Γ(t) the autocovariance, averaged over chains, τ = ½ + Σ_{t=1}^{W} Γ(t)/Γ(0) and the squared error of a
//! mean of N rows is 2τΓ(0)/N. The window W balances the tail left out against the noise let in. A function of
//! several means is linearised.

use crate::series::Series;
use rustfft::{FftPlanner, num_complex::Complex64};

/// Wolff's S: the slowest mode is taken to be this many times slower than the τ measured so far.
const WINDOW_FACTOR: f64 = 2.0;

/// What some chains say about one quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Analysis {
    /// The estimate.
    pub mean: f64,
    /// Its standard error; 0 if nothing varied.
    pub error: f64,
    /// The integrated autocorrelation time, in rows; ½ for independent ones.
    pub tau: f64,
    /// The square root of the variance of all rows over that within half-chains. Near 1 if the chains agree.
    pub rhat: f64,
    /// The number of rows of all chains.
    pub rows: u64,
}

impl Analysis {
    /// How many independent rows would give the same error.
    pub fn effective_rows(&self) -> f64 {
        self.rows as f64 / (2.0 * self.tau)
    }
}

/// Analyses the mean of the first column.
pub fn analyse_mean(chains: &[&Series]) -> Analysis {
    analyse(chains, &|means| means[0])
}

/// Analyses `function` of the mean row. With no rows, the mean is NaN.
pub fn analyse(chains: &[&Series], function: &dyn Fn(&[f64]) -> f64) -> Analysis {
    analyse_with_bins(chains, function).0
}

/// As [`analyse`], with the rows in a bin, and for each chain with rows the function's deviation in each whole bin, to
/// first order.
pub fn analyse_with_bins(chains: &[&Series], function: &dyn Fn(&[f64]) -> f64) -> (Analysis, u64, Vec<Vec<f64>>) {
    let chains: Vec<&Series> = chains.iter().copied().filter(|chain| chain.rows() > 0).collect();
    let rows: u64 = chains.iter().map(|chain| chain.rows()).sum();
    let Some(first) = chains.first() else {
        return (Analysis { mean: f64::NAN, error: f64::NAN, tau: 0.5, rhat: 1.0, rows }, 1, Vec::new());
    };
    let (n, means) = (rows as f64, chains.iter().map(|chain| chain.mean()).collect::<Vec<_>>());
    let pooled = |value: &dyn Fn(usize) -> f64| {
        chains.iter().enumerate().map(|(c, chain)| value(c) * chain.rows() as f64).sum::<f64>() / n
    };
    let centre: Vec<f64> = (0..first.width()).map(|i| means[0][i] + pooled(&|c| means[c][i] - means[0][i])).collect();
    let variance_along = |direction: &[f64]| {
        let offset = |c: usize| (0..centre.len()).map(|i| direction[i] * (means[c][i] - centre[i])).sum::<f64>();
        pooled(&|c| chains[c].variance(direction) + offset(c).powi(2))
    };
    let slope = |i: usize| {
        let axis: Vec<f64> = (0..centre.len()).map(|j| f64::from(i == j)).collect();
        let step = (1e-3 * (variance_along(&axis) / n).sqrt()).max(1e-7 * centre[i].abs());
        let moved = |step: f64| function(&centre.iter().zip(&axis).map(|(x, e)| x + step * e).collect::<Vec<_>>());
        if step > 0.0 { (moved(step) - moved(-step)) / (2.0 * step) } else { 0.0 }
    };
    let gradient: Vec<f64> = (0..centre.len()).map(slope).collect();
    let (mean, variance) = (function(&centre), variance_along(&gradient));
    let bin_size = chains.iter().map(|chain| chain.bin_size()).max().unwrap_or(1);
    let bins: Vec<Vec<f64>> = chains.iter().map(|chain| chain.deviations(bin_size, &centre, &gradient)).collect();
    if variance == 0.0 {
        return (Analysis { mean, error: 0.0, tau: 0.5, rhat: 1.0, rows }, bin_size, bins);
    }
    let squared_error = summed_autocovariance(&bins) * bin_size as f64 / n;
    let tau = squared_error * n / (2.0 * variance * (1.0 + 1.0 / n));
    (
        Analysis { mean, error: squared_error.sqrt(), tau, rhat: split_rhat(&bins, bin_size, variance), rows },
        bin_size,
        bins,
    )
}

/// 2τΓ(0) at the automatic window, corrected for the bias that estimating the mean causes.
fn summed_autocovariance(chains: &[Vec<f64>]) -> f64 {
    let n = chains.iter().map(Vec::len).sum::<usize>() as f64;
    let longest = chains.iter().map(Vec::len).max().unwrap_or(0) / 2;
    // Most windows are short, and their few lags cost less one by one than by a transform.
    const DIRECT_LAGS: usize = 32;
    let mut all_lags = None;
    let mut gamma = |lag: usize| {
        let pairs: usize = chains.iter().map(|chain| chain.len().saturating_sub(lag)).sum();
        let direct = |chain: &Vec<f64>| chain.iter().zip(chain.iter().skip(lag)).map(|(a, b)| a * b).sum::<f64>();
        let sum = match lag {
            ..DIRECT_LAGS => chains.iter().map(direct).sum(),
            _ => all_lags.get_or_insert_with(|| lagged_products(chains, longest))[lag],
        };
        sum / pairs as f64
    };
    let (variance, mut sum, mut window) = (gamma(0), 0.5, 0.0);
    for lag in 1..longest {
        (sum, window) = (sum + gamma(lag) / variance, lag as f64);
        let slowest = WINDOW_FACTOR / ((2.0 * sum + 1.0) / (2.0 * sum - 1.0)).ln();
        if sum <= 0.5 || (-window / slowest).exp() < slowest / (window * n).sqrt() {
            break;
        }
    }
    2.0 * sum.max(0.5) * variance * (1.0 + (2.0 * window + 1.0) / n)
}

/// Σ_chains Σ_i x_i x_{i+t} for t below `lags`.
fn lagged_products(chains: &[Vec<f64>], lags: usize) -> Vec<f64> {
    let size = (3 * lags + 1).next_power_of_two();
    let fft = FftPlanner::new().plan_fft_forward(size);
    let mut power = vec![Complex64::ZERO; size];
    for chain in chains {
        let mut spectrum: Vec<Complex64> = chain.iter().map(Complex64::from).collect();
        spectrum.resize(size, Complex64::ZERO);
        fft.process(&mut spectrum);
        power.iter_mut().zip(spectrum).for_each(|(power, z)| *power += z.norm_sqr());
    }
    fft.process(&mut power);
    power[..lags].iter().map(|z| z.re / size as f64).collect()
}

fn split_rhat(chains: &[Vec<f64>], bin_size: u64, variance: f64) -> f64 {
    let halves = chains.iter().filter(|chain| chain.len() >= 4).flat_map(|chain| chain.chunks_exact(chain.len() / 2));
    let (means, sizes): (Vec<f64>, Vec<f64>) =
        halves.map(|half| (half.iter().sum::<f64>() / half.len() as f64, half.len() as f64 * bin_size as f64)).unzip();
    if means.is_empty() {
        return 1.0;
    }
    let (count, size) = (means.len() as f64, sizes.iter().sum::<f64>() / sizes.len() as f64);
    let spread = means.iter().map(|mean| mean * mean).sum::<f64>() / count;
    let within = (variance - spread).max(1e-12 * variance);
    ((within + spread * count / (count - 1.0)) / (within * size / (size - 1.0))).sqrt()
}
