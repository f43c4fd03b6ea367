//! The measurements of one chain, in bounded memory.
//!
//! Rows are summed into bins whose size doubles whenever there are too many. That loses nothing of the mean or of
//! its error; the covariance of single rows is kept beside the bins, so τ is still in units of one row.

/// The most bins that a series holds.
const MAX_BINS: usize = 1 << 14;

/// A sequence of rows of a few numbers each.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// The first row. It is subtracted from all of them, so that tiny fluctuations keep their digits.
    origin: Vec<f64>,
    /// Sums over whole bins, then the sum over the bin being filled.
    bins: Vec<f64>,
    bin_size: u64,
    len: u64,
    products: Vec<f64>,
}

impl Series {
    /// An empty series of rows of `width` numbers.
    pub fn new(width: usize) -> Self {
        Self { origin: vec![0.0; width], bins: Vec::new(), bin_size: 1, len: 0, products: vec![0.0; width * width] }
    }

    /// The series of these single numbers.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut series = Self::new(1);
        values.into_iter().for_each(|value| series.push(&[value]));
        series
    }

    /// The first row; the sums over each bin of the rows less the first; and the sums of the products of those.
    pub fn parts(&self) -> [&[f64]; 3] {
        [&self.origin, &self.bins, &self.products]
    }

    /// The series of `rows` rows that had these [parts](Series::parts), if there is one.
    pub fn from_parts(rows: u64, [origin, bins, products]: [Vec<f64>; 3]) -> Option<Self> {
        let width = origin.len();
        let bin_size = rows.div_ceil(MAX_BINS as u64).next_power_of_two();
        let fits = bins.len() == rows.div_ceil(bin_size) as usize * width && products.len() == width * width;
        (fits && width > 0).then_some(Self { origin, bins, bin_size, len: rows, products })
    }

    /// The most bytes that a series of this many rows takes, for each number of a row.
    pub fn bytes(rows: u64) -> f64 {
        8.0 * rows.min(MAX_BINS as u64).next_power_of_two() as f64
    }

    /// Appends a row.
    pub fn push(&mut self, row: &[f64]) {
        let width = self.width();
        if self.len == 0 {
            self.origin.copy_from_slice(row);
        }
        if self.len & (self.bin_size - 1) == 0 {
            if self.bins.len() == MAX_BINS * width {
                self.merge_pairs();
            }
            self.bins.resize(self.bins.len() + width, 0.0);
        }
        let last = self.bins.len() - width;
        for i in 0..width {
            let deviation = row[i] - self.origin[i];
            self.bins[last + i] += deviation;
            (0..width).for_each(|j| self.products[i * width + j] += deviation * (row[j] - self.origin[j]));
        }
        self.len += 1;
    }

    fn merge_pairs(&mut self) {
        let width = self.width();
        for index in 0..self.bins.len() / 2 {
            let first = index / width * 2 * width + index % width;
            self.bins[index] = self.bins[first] + self.bins[first + width];
        }
        self.bins.truncate(self.bins.len() / 2);
        self.bin_size *= 2;
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.len
    }

    /// The number of numbers in a row.
    pub fn width(&self) -> usize {
        self.origin.len()
    }

    /// The number of rows in a whole bin.
    pub fn bin_size(&self) -> u64 {
        self.bin_size
    }

    /// The mean of column `i`, less that of the first row.
    fn drift(&self, i: usize) -> f64 {
        self.bins.iter().skip(i).step_by(self.width()).sum::<f64>() / self.len as f64
    }

    /// The mean row.
    pub fn mean(&self) -> Vec<f64> {
        (0..self.width()).map(|i| self.origin[i] + self.drift(i)).collect()
    }

    /// The covariance of a single row's projections on two directions.
    pub(crate) fn covariance(&self, one: &[f64], other: &[f64]) -> f64 {
        let width = self.width();
        let products = self.products.iter().enumerate().map(|(k, sum)| sum * one[k / width] * other[k % width]);
        let drifts: Vec<f64> = (0..width).map(|i| self.drift(i)).collect();
        let drift_along = |direction: &[f64]| -> f64 { direction.iter().zip(&drifts).map(|(a, b)| a * b).sum() };
        products.sum::<f64>() / self.len as f64 - drift_along(one) * drift_along(other)
    }

    /// The means over whole bins of `bin_size` rows, less `centre`, projected on `direction`.
    pub(crate) fn deviations(&self, bin_size: u64, centre: &[f64], direction: &[f64]) -> Vec<f64> {
        let offset: f64 = (0..self.width()).map(|i| direction[i] * (self.origin[i] - centre[i])).sum();
        let bins = self.bins.chunks(self.width() * (bin_size / self.bin_size) as usize);
        let project = |sums: &[f64]| sums.iter().zip(direction.iter().cycle()).map(|(sum, d)| sum * d).sum::<f64>();
        bins.take((self.len / bin_size) as usize).map(|sums| offset + project(sums) / bin_size as f64).collect()
    }
}
