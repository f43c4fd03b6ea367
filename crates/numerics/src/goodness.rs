//! p-values for comparing samples with exact laws.

use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF};
use statrs::function::gamma::gamma_lr;
use std::f64::consts::FRAC_1_SQRT_2;

/// A check fails when its p-value is below this.
pub const THRESHOLD: f64 = 1e-4;

pub use libm::erf;
pub use statrs::function::beta::beta_reg;

/// P(Z ≤ z) for a standard normal Z.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * FRAC_1_SQRT_2)
}

/// P(G ≤ x) for a Gamma number G of this shape and of scale 1.
pub fn gamma_cdf(shape: f64, x: f64) -> f64 {
    // The library takes all below 1e-15 for 0, and a small shape has much of its mass there.
    if x < 1e-12 { x.powf(shape) / libm::tgamma(shape + 1.0) } else { gamma_lr(shape, x) }
}

/// The two-sided p-value of a z-score.
pub fn z_test(z: f64) -> f64 {
    2.0 * normal_cdf(-z.abs())
}

/// The two-sided p-value of `hits` in `trials` independent trials of probability `chance`.
pub fn binomial_test(hits: usize, trials: usize, chance: f64) -> f64 {
    Binomial::new(chance, trials as u64).map_or(0.0, |law| {
        let at_least = if hits == 0 { 1.0 } else { law.sf(hits as u64 - 1) };
        (2.0 * law.cdf(hits as u64).min(at_least)).min(1.0)
    })
}

/// The p-value of Kolmogorov and Smirnov's test that `values` are uniform on (0, 1). It is 0 if one is NaN.
pub fn kolmogorov_smirnov(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = sorted(values);
    if has_nan(&values) {
        return 0.0;
    }
    let n = values.len() as f64;
    let gaps = values.iter().enumerate().map(|(i, &u)| (u - i as f64 / n).max((i + 1) as f64 / n - u));
    kolmogorov_tail(gaps.max_by(f64::total_cmp), n)
}

/// The p-value of Kolmogorov and Smirnov's test that two samples have one law. It is 0 if a value is NaN.
pub fn same_law(first: impl IntoIterator<Item = f64>, second: impl IntoIterator<Item = f64>) -> f64 {
    let [first, second] = [sorted(first), sorted(second)];
    if has_nan(&first) || has_nan(&second) {
        return 0.0;
    }
    let share = |sample: &[f64], x: f64| sample.partition_point(|&value| value <= x) as f64 / sample.len() as f64;
    let gaps = first.iter().chain(&second).map(|&x| (share(&first, x) - share(&second, x)).abs());
    let [n, m] = [first.len() as f64, second.len() as f64];
    kolmogorov_tail(gaps.max_by(f64::total_cmp), n * m / (n + m))
}

/// The p-value of Pearson's test of `counts` against `chances`. Cells that expect under five are pooled.
pub fn chi_square(counts: &[usize], chances: &[f64]) -> f64 {
    let total = counts.iter().sum::<usize>() as f64;
    // What was seen and what was expected. The first cell is the pool.
    let mut cells = vec![(0.0, 0.0)];
    for (&count, &chance) in counts.iter().zip(chances) {
        if chance * total >= 5.0 {
            cells.push((count as f64, chance * total));
        } else {
            let (seen, expected) = &mut cells[0];
            *seen += count as f64;
            *expected += chance * total;
        }
    }
    let statistic = cells.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected.max(1.0)).sum();
    let freedom = cells.iter().filter(|(_, expected)| *expected >= 1.0).count().max(2) - 1;
    ChiSquared::new(freedom as f64).map_or(0.0, |law| law.sf(statistic))
}

fn has_nan(values: &[f64]) -> bool {
    values.iter().any(|value| value.is_nan())
}

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The limiting law of the distance, with Stephens's correction for `n` samples.
fn kolmogorov_tail(distance: Option<f64>, n: f64) -> f64 {
    let Some(distance) = distance else { return 0.0 };
    let x = (distance * (n.sqrt() + 0.12 + 0.11 / n.sqrt())).max(0.1);
    (1..100).map(|k| -2.0 * (-1f64).powi(k) * (-2.0 * (f64::from(k) * x).powi(2)).exp()).sum::<f64>().clamp(0.0, 1.0)
}
