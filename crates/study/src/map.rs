//! An observable at every vertex, with errors from batch means.
//!
//! Each vertex is judged as a series is, from the sums of the first four powers of its values.

use crate::estimate::ROUNDING_OF_SUMS;
use crate::layout::Quantity;
use crate::observables::{error_with_all_events, with_allowance};
use cablefield_numerics::doubt::{LEAST_EVENTS, LEAST_SAMPLES, Powers, is_rounding, widening};
use cablefield_numerics::{Bits, memory, vectorized};
use serde::{Deserialize, Serialize};

/// With fewer batches than this, a map has no errors.
const LEAST_BATCHES: u64 = 16;

/// A batch must last this many autocorrelation times, or its neighbours are not independent of it.
const LEAST_BATCH_SPAN: f64 = 6.0;

/// The mean of an observable at each vertex.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Map {
    /// The means.
    pub mean: Vec<f64>,
    /// Their standard errors, if the run can support any. One is NaN at a vertex where it cannot.
    #[serde(deserialize_with = "nulls_as_nan")]
    pub error: Option<Vec<f64>>,
}

/// JSON has no NaN.
fn nulls_as_nan<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Option<Vec<f64>>, D::Error> {
    let errors = Option::<Vec<Option<f64>>>::deserialize(source)?;
    Ok(errors.map(|errors| errors.into_iter().map(|error| error.unwrap_or(f64::NAN)).collect()))
}

impl PartialEq for Map {
    /// Two errors that are withheld are equal.
    fn eq(&self, other: &Self) -> bool {
        let given = |map: &Self| -> Vec<Option<f64>> {
            map.error.iter().flatten().map(|&error| (!error.is_nan()).then_some(error)).collect()
        };
        self.mean == other.mean && given(self) == given(other)
    }
}

/// One chain's sums at each vertex, of its values less the first one there.
pub(crate) struct Batches {
    /// For each vertex: the first value, the sum over the open batch, and the sum and the sum of squares of the closed.
    pub sums: Vec<[f64; 4]>,
    /// For each vertex: the sums of the squares, the cubes and the fourth powers of single values.
    pub powers: Vec<[f64; 3]>,
    /// The vertices at which the observable is constant by construction.
    pub fixed: Bits,
    pub size: u64,
    pub rows: u64,
}

impl Batches {
    /// The memory that a vertex takes.
    pub const BYTES_A_VERTEX: f64 = 56.0;

    /// Batches of `size` sweeps, which should be many autocorrelation times.
    pub fn new(vertices: usize, size: u64) -> Self {
        Self {
            sums: memory::zeros(vertices),
            powers: memory::zeros(vertices),
            fixed: Bits::new(vertices),
            size,
            rows: 0,
        }
    }

    /// The batches of format 1, which kept no powers of single values. Those are taken to have been independent and
    /// normal; but where the first was a whole number, all the variance may be from a few jumps of up to 2.
    pub fn of_format_1(sums: Vec<[f64; 4]>, size: u64, rows: u64) -> Self {
        let count = rows.max(1) as f64;
        let batches = (rows / size).max(1) as f64;
        let powers_at = |&[first, open, sum, squares]: &[f64; 4]| {
            let mean = (open + sum) / count;
            let variance = (squares / batches - (sum / batches).powi(2)).max(0.0) / size as f64;
            let jumps = if first.fract() == 0.0 { 4.0 * variance } else { 0.0 };
            let second = mean * mean + variance;
            let third = mean.powi(3) + 3.0 * mean * variance;
            let fourth = mean.powi(4) + 6.0 * mean * mean * variance + 3.0 * variance * variance + jumps;
            [second, third, fourth].map(|moment| count * moment)
        };
        Self { powers: sums.iter().map(powers_at).collect(), fixed: Bits::new(sums.len()), sums, size, rows }
    }

    pub fn push(&mut self, values: &[f64]) {
        if self.rows == 0 {
            self.sums.iter_mut().zip(values).for_each(|([first, ..], &value)| *first = value);
        }
        self.rows += 1;
        let vertices = self.sums.iter_mut().zip(&mut self.powers).zip(values);
        vectorized!(_ => for (([first, open, ..], [squares, cubes, fourths]), &value) in vertices {
            let deviation = value - *first;
            let square = deviation * deviation;
            *open += deviation;
            *squares += square;
            *cubes += square * deviation;
            *fourths += square * square;
        });
        if self.rows.is_multiple_of(self.size) {
            for [_, open, sum, squares] in &mut self.sums {
                *sum += *open;
                *squares += *open * *open;
                *open = 0.0;
            }
        }
    }

    fn total_at(&self, vertex: usize) -> f64 {
        let [first, open, sum, _] = self.sums[vertex];
        self.rows as f64 * first + open + sum
    }

    /// The sum over the closed batches of their squared deviation from `mean`, over their size. Each term estimates 2τ
    /// times the variance.
    fn spread_at(&self, vertex: usize, mean: f64) -> f64 {
        let [first, _, sum, squares] = self.sums[vertex];
        let expected = self.size as f64 * (mean - first);
        (squares - 2.0 * expected * sum + expected * expected * (self.rows / self.size) as f64) / self.size as f64
    }

    /// Adds the powers of the deviations of single values from `mean`.
    fn add_powers_at(&self, vertex: usize, mean: f64, total: &mut Powers) {
        let [first, open, closed, _] = self.sums[vertex];
        let [squares, cubes, fourths] = self.powers[vertex];
        let rows = self.rows as f64;
        let sum = open + closed;
        let shift = first - mean;
        total.squares += squares + shift * (2.0 * sum + shift * rows);
        total.cubes += cubes + shift * (3.0 * squares + shift * (3.0 * sum + shift * rows));
        total.fourths += fourths + shift * (4.0 * cubes + shift * (6.0 * squares + shift * (4.0 * sum + shift * rows)));
    }
}

/// The batches of all chains of a run, for one map.
pub(crate) struct Merger<'a> {
    chains: &'a [&'a Batches],
    /// The first quantity of the map's observable, whose events are those of each vertex.
    quantity: Option<&'a Quantity>,
    rows: f64,
    batches: u64,
    /// The size of the shortest batch, which is 1 for independent fields.
    size: u64,
}

impl<'a> Merger<'a> {
    pub fn new(chains: &'a [&'a Batches], quantity: Option<&'a Quantity>) -> Self {
        Self {
            chains,
            quantity,
            rows: chains.iter().map(|chain| chain.rows as f64).sum(),
            batches: chains.iter().map(|chain| chain.rows / chain.size).sum(),
            size: chains.iter().map(|chain| chain.size).min().unwrap_or(1),
        }
    }

    pub fn map(&self, vertices: usize) -> Map {
        let mean: Vec<f64> =
            memory::collect((0..vertices).map(|vertex| self.total(|chain| chain.total_at(vertex)) / self.rows));
        let error_at = |(vertex, &mean)| self.error_at(vertex, mean).unwrap_or(f64::NAN);
        let error = (self.batches >= LEAST_BATCHES).then(|| memory::collect(mean.iter().enumerate().map(error_at)));
        Map { mean, error }
    }

    fn total(&self, term: impl Fn(&Batches) -> f64) -> f64 {
        self.chains.iter().map(|chain| term(chain)).sum()
    }

    fn error_at(&self, vertex: usize, mean: f64) -> Option<f64> {
        if self.chains.iter().any(|chain| chain.fixed.contains(vertex)) {
            return Some(0.0);
        }
        let mut powers = Powers::default();
        self.chains.iter().for_each(|chain| chain.add_powers_at(vertex, mean, &mut powers));
        let variance = powers.squares.max(0.0) / self.rows;
        let unseen = self.quantity.map_or(&[][..], |quantity| &quantity.unseen);
        let knows_all_events = self.quantity.is_some_and(|quantity| quantity.knows_all_events);
        if knows_all_events && variance.sqrt() <= ROUNDING_OF_SUMS * mean.abs() {
            return Some(error_with_all_events(0.0, unseen, mean, self.rows, 0.5));
        }
        if is_rounding(variance, mean) {
            return None;
        }
        let degrees_of_freedom = (self.batches - 1) as f64;
        let spread = (self.total(|chain| chain.spread_at(vertex, mean)) / degrees_of_freedom).max(variance);
        let is_independent = self.size == 1;
        let tau = if is_independent { 0.5 } else { spread / (2.0 * variance) };
        let samples = self.rows / (2.0 * tau);
        if samples < LEAST_SAMPLES || !(is_independent || self.size as f64 >= LEAST_BATCH_SPAN * tau) {
            return None;
        }
        let error = (spread / self.rows).sqrt();
        if powers.carriers() < LEAST_EVENTS as f64 * 2.0 * tau {
            return knows_all_events.then(|| error_with_all_events(error, unseen, mean, self.rows, tau));
        }
        let widened = error * widening(powers.skewness_of_mean() * (2.0 * tau).sqrt(), degrees_of_freedom);
        Some(with_allowance(error, unseen, mean, self.rows, tau).max(widened))
    }
}
