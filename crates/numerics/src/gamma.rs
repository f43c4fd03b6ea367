//! Errors of Monte Carlo means by the Γ method (Wolff, *Monte Carlo errors with less errors*), and split R̂.
//!
//! With Γ(t) the autocovariance, averaged over chains, τ = ½ + Σ_{t=1}^{W} Γ(t)/Γ(0) and the squared error of a
//! mean of N rows is 2τΓ(0)/N. The window W balances the tail left out against the noise let in. A function of
//! several means is linearised.

use crate::doubt::{Blocks, Doubt, LEAST_SAMPLES, MOST_RHAT, is_rounding, widening};
use crate::series::Series;
use rustfft::{FftPlanner, num_complex::Complex64};

/// Wolff's S: the slowest mode is taken to be this many times slower than the τ measured so far.
const WINDOW_FACTOR: f64 = 2.0;

/// With fewer rows than this, R̂ is too noisy to accuse the chains.
const LEAST_ROWS_FOR_RHAT: u64 = 100;

/// A function of the means must be defined this many errors to either side of them.
const REACH: f64 = 4.0;

/// What some chains say about one quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Analysis {
    /// The estimate.
    pub mean: f64,
    /// Its standard error.
    pub error: f64,
    /// The integrated autocorrelation time, in rows; ½ for independent ones.
    pub tau: f64,
    /// The square root of the variance of all rows over that within half-chains. Near 1 if the chains agree.
    pub rhat: f64,
    /// The number of rows of all chains.
    pub rows: u64,
    /// The variance of a single row, however the rows are binned; for a function of the means, to first order.
    pub variance: f64,
    /// The skewness of the estimate, which is near 0 once there are enough rows.
    pub skewness: f64,
    /// Why the rows cannot support an error, if they cannot.
    pub doubt: Option<Doubt>,
}

impl Analysis {
    /// How many independent rows would give the same error.
    pub fn effective_rows(&self) -> f64 {
        self.rows as f64 / (2.0 * self.tau)
    }

    /// The error that can be quoted: widened if the estimate is still skewed, and no finer than rounding.
    pub fn safe_error(&self) -> Result<f64, Doubt> {
        let widened = self.error * widening(self.skewness, f64::INFINITY);
        self.doubt.map_or(Ok(widened.max(2.0 * f64::EPSILON * self.mean.abs())), Err)
    }
}

/// What is known of some rows before they are analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// They come from Markov chains.
    Correlated,
    /// They are exact draws: τ is ½, and the chains cannot disagree.
    Independent,
}

/// An analysis, with the series that it was made from.
pub struct Linearised {
    /// The analysis.
    pub analysis: Analysis,
    /// The rows in a bin.
    pub bin_size: u64,
    /// For each chain with rows, the function's deviation in each whole bin, to first order.
    pub bins: Vec<Vec<f64>>,
}

/// As [`analyse`], for the mean of the first column.
pub fn analyse_mean(chains: &[&Series]) -> Analysis {
    analyse(chains, &|means| means[0])
}

/// Analyses `function` of the mean row. With no rows, the mean is NaN. The error is the Γ method's, whatever the doubt.
pub fn analyse(chains: &[&Series], function: &dyn Fn(&[f64]) -> f64) -> Analysis {
    linearise(chains, function, Rows::Correlated).analysis
}

/// As [`analyse`], and keeps the bins.
pub fn linearise(chains: &[&Series], function: &dyn Fn(&[f64]) -> f64, kind: Rows) -> Linearised {
    let chains: Vec<&Series> = chains.iter().copied().filter(|chain| chain.rows() > 0).collect();
    let mut analysis = Analysis {
        mean: f64::NAN,
        error: f64::NAN,
        tau: 0.5,
        rhat: 1.0,
        rows: chains.iter().map(|chain| chain.rows()).sum(),
        variance: f64::NAN,
        skewness: 0.0,
        doubt: Some(Doubt::Empty),
    };
    let Some(bin_size) = chains.iter().map(|chain| chain.bin_size()).max() else {
        return Linearised { analysis, bin_size: 1, bins: Vec::new() };
    };
    let pool = Pool::new(&chains);
    let gradient = pool.gradient(function);
    let bins: Vec<_> = chains.iter().map(|chain| chain.deviations(bin_size, &pool.centre, &gradient)).collect();
    analysis.mean = function(&pool.centre);
    analysis.variance = pool.variance_along(&gradient);

    if !analysis.mean.is_finite() || gradient.iter().any(|slope| !slope.is_finite()) {
        analysis.variance = f64::NAN;
        analysis.doubt = Some(Doubt::Undefined);
    } else if is_rounding(analysis.variance, analysis.mean) {
        analysis.error = 0.0;
        analysis.doubt = Some(Doubt::Constant);
    } else {
        analysis.find_error(&bins, bin_size, kind);
        let blocks = Blocks::new(&bins, 2.0 * analysis.tau / bin_size as f64, analysis.variance);
        analysis.skewness = blocks.powers.skewness_of_mean();
        let Analysis { error, tau, rhat, rows, .. } = analysis;
        analysis.doubt = if !error.is_finite() {
            Some(Doubt::Undefined)
        } else if kind == Rows::Correlated && rhat > MOST_RHAT && rows >= LEAST_ROWS_FOR_RHAT {
            Some(Doubt::Disagreement { rhat })
        } else if analysis.effective_rows() < LEAST_SAMPLES {
            Some(Doubt::TooShort { rows, tau })
        } else if !pool.is_defined_within(REACH * error, function, &gradient) {
            Some(Doubt::NearSingularity)
        } else {
            blocks.doubt()
        };
    }
    Linearised { analysis, bin_size, bins }
}

impl Analysis {
    /// Sets the error, τ and R̂, once the variance is known.
    fn find_error(&mut self, bins: &[Vec<f64>], bin_size: u64, kind: Rows) {
        let rows = self.rows as f64;
        self.rhat = split_rhat(bins, bin_size, self.variance);
        if kind == Rows::Independent {
            self.error = (self.variance / (rows - 1.0)).sqrt();
        } else {
            let squared_error = summed_autocovariance(bins) * bin_size as f64 / rows;
            self.error = squared_error.sqrt();
            self.tau = squared_error * rows / (2.0 * self.variance * (1.0 + 1.0 / rows));
        }
    }
}

/// The rows of all chains together.
struct Pool<'a> {
    chains: &'a [&'a Series],
    /// The mean row of each chain, and of all.
    means: Vec<Vec<f64>>,
    centre: Vec<f64>,
    rows: f64,
}

impl<'a> Pool<'a> {
    fn new(chains: &'a [&'a Series]) -> Self {
        let means: Vec<_> = chains.iter().map(|chain| chain.mean()).collect();
        let rows = chains.iter().map(|chain| chain.rows()).sum::<u64>() as f64;
        let mut pool = Self { chains, means, centre: Vec::new(), rows };
        let first = &pool.means[0];
        let column = |i: usize| first[i] + pool.average(|chain| pool.means[chain][i] - first[i]);
        pool.centre = (0..first.len()).map(column).collect();
        pool
    }

    /// The mean of a number of each chain, weighted by its rows.
    fn average(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.chains.iter().enumerate().map(|(index, chain)| value(index) * chain.rows() as f64).sum::<f64>() / self.rows
    }

    /// The covariance of a row's projections on two directions.
    fn covariance(&self, one: &[f64], other: &[f64]) -> f64 {
        let offset = |chain: usize, direction: &[f64]| -> f64 {
            (0..direction.len()).map(|i| direction[i] * (self.means[chain][i] - self.centre[i])).sum()
        };
        self.average(|chain| self.chains[chain].covariance(one, other) + offset(chain, one) * offset(chain, other))
    }

    fn variance_along(&self, direction: &[f64]) -> f64 {
        self.covariance(direction, direction).max(0.0)
    }

    fn axes(&self) -> impl Iterator<Item = Vec<f64>> {
        let width = self.centre.len();
        (0..width).map(move |i| (0..width).map(|j| f64::from(i == j)).collect())
    }

    /// The mean row, moved by `step` times `direction`.
    fn moved(&self, step: f64, direction: &[f64]) -> Vec<f64> {
        self.centre.iter().zip(direction).map(|(mean, part)| mean + step * part).collect()
    }

    fn gradient(&self, function: &dyn Fn(&[f64]) -> f64) -> Vec<f64> {
        let slope = |(axis, mean): (Vec<f64>, &f64)| {
            let step = (1e-3 * (self.variance_along(&axis) / self.rows).sqrt()).max(1e-7 * mean.abs());
            if step == 0.0 {
                return 0.0;
            }
            (function(&self.moved(step, &axis)) - function(&self.moved(-step, &axis))) / (2.0 * step)
        };
        self.axes().zip(&self.centre).map(slope).collect()
    }

    /// Whether the function is finite at the likeliest means that, to first order, change it by ±`change`.
    fn is_defined_within(&self, change: f64, function: &dyn Fn(&[f64]) -> f64, gradient: &[f64]) -> bool {
        let direction: Vec<f64> = self.axes().map(|axis| self.covariance(&axis, gradient)).collect();
        let step = change / self.variance_along(gradient);
        [step, -step].iter().all(|&step| function(&self.moved(step, &direction)).is_finite())
    }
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
        let sum = if lag < DIRECT_LAGS {
            chains.iter().map(direct).sum()
        } else {
            all_lags.get_or_insert_with(|| lagged_products(chains, longest))[lag]
        };
        sum / pairs as f64
    };
    let variance = gamma(0);
    let mut sum = 0.5;
    let mut window = 0.0;
    for lag in 1..longest {
        sum += gamma(lag) / variance;
        window = lag as f64;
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
    let count = means.len() as f64;
    let size = sizes.iter().sum::<f64>() / count;
    let spread = means.iter().map(|mean| mean * mean).sum::<f64>() / count;
    let within = (variance - spread).max(1e-12 * variance);
    ((within + spread * count / (count - 1.0)) / (within * size / (size - 1.0))).sqrt()
}
