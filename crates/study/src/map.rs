//! An observable at every vertex, with errors from batch means.

use serde::{Deserialize, Serialize};

/// With fewer batches than this, a map has no errors.
const LEAST_BATCHES: u64 = 16;

/// The mean of an observable at each vertex.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// The means.
    pub mean: Vec<f64>,
    /// Their standard errors, if the run had enough batches.
    pub error: Option<Vec<f64>>,
}

/// One chain's sums at each vertex, less its first values there.
pub(crate) struct Batches {
    /// For each vertex: the first value, the sum over the open batch, and the sum and the sum of squares of the closed.
    pub sums: Vec<[f64; 4]>,
    pub size: u64,
    pub rows: u64,
}

impl Batches {
    /// Batches of `size` sweeps, which should be many autocorrelation times.
    pub fn new(vertices: usize, size: u64) -> Self {
        Self { sums: vec![[0.0; 4]; vertices], size, rows: 0 }
    }

    pub fn push(&mut self, values: &[f64]) {
        self.rows += 1;
        let (first, closes) = (self.rows == 1, self.rows.is_multiple_of(self.size));
        for ([origin, open, sum, squares], &value) in self.sums.iter_mut().zip(values) {
            *origin = if first { value } else { *origin };
            *open += value - *origin;
            if closes {
                (*sum, *squares, *open) = (*sum + *open, *squares + *open * *open, 0.0);
            }
        }
    }

    pub fn merge(chains: &[&Self], vertices: usize) -> Map {
        let (rows, batches) =
            chains.iter().fold((0, 0), |(rows, batches), chain| (rows + chain.rows, batches + chain.rows / chain.size));
        let total = |term: &dyn Fn(&Self) -> f64| chains.iter().map(|chain| term(chain)).sum::<f64>();
        let mean_at = |v: usize| {
            total(&|chain| chain.rows as f64 * chain.sums[v][0] + chain.sums[v][1] + chain.sums[v][2]) / rows as f64
        };
        let mean: Vec<f64> = (0..vertices).map(mean_at).collect();
        let error_at = |v: usize| {
            // Each batch's squared deviation from the common mean, per sweep, estimates 2τ times the variance.
            let spread = total(&|chain| {
                let ([origin, _, sum, squares], size) = (chain.sums[v], chain.size as f64);
                let expected = size * (mean[v] - origin);
                (squares - 2.0 * expected * sum + expected * expected * (chain.rows / chain.size) as f64) / size
            });
            (spread.max(0.0) / (batches - 1) as f64 / rows as f64).sqrt()
        };
        let error = (batches >= LEAST_BATCHES).then(|| (0..vertices).map(error_at).collect());
        Map { mean, error }
    }
}
