//! The walks of Z^d that end where they began, as a Poisson process: one of 2m steps has the intensity (2d)^(−2m).
//!
//! Such a walk has m_i steps each way along axis i, in a uniform order. Those with given counts have the total intensity
//!
//! ```text
//! P(m_1, …, m_d) · w,    w = (2m)! / (4^m d^m m! Π m_i!),
//! ```
//!
//! where P is the law of m balls in d urns. So m is proposed at a rate that bounds w, the balls are thrown, and the
//! proposal is kept with the chance w over that bound. Short walks have a table of w at the most even counts. For long
//! ones Stirling's formula bounds w by √2 (d/2πm)^(d/2).

use cablefield_numerics::Stream;
use rand::RngExt;
use rand_distr::Binomial;
use smallvec::{SmallVec, smallvec};
use std::f64::consts::{SQRT_2, TAU};

/// The table goes up to this m. Beyond it, in up to 32 dimensions, the counts are large enough for Stirling's series.
const TABULATED: usize = 1024;

/// Up to this many balls are thrown one by one.
const FEW_BALLS: u64 = 32;

/// The m_i.
pub(super) type Counts = SmallVec<[u64; 8]>;

pub(super) struct ClosedWalks {
    dimension: usize,
    /// At index m − 1, the rate of the proposals up to m.
    table: Vec<f64>,
    ln_factorials: Vec<f64>,
    /// The rate of those beyond the table.
    tail: f64,
    /// The greatest m.
    longest: f64,
}

impl ClosedWalks {
    /// Those with m up to `longest`, or up to the end of the table if that is more.
    pub fn new(dimension: usize, longest: f64) -> Self {
        let mut table = Vec::with_capacity(TABULATED);
        let mut ln_factorials = vec![0.0];
        let mut bound = 1.0;
        let mut total = 0.0;
        for m in 0..TABULATED {
            // The next ball goes into an emptiest urn.
            bound *= (2 * m + 1) as f64 / (2 * dimension * (m / dimension + 1)) as f64;
            total += bound;
            table.push(total);
            ln_factorials.push(ln_factorials[m] + ((m + 1) as f64).ln());
        }
        let start = TABULATED as f64;
        let longest = longest.max(start).ceil();
        let bound_at_start = SQRT_2 * (dimension as f64 / (TAU * start)).powf(dimension as f64 / 2.0);
        let tail = bound_at_start * start * power_integral(tail_exponent(dimension), longest / start);
        Self { dimension, table, ln_factorials, tail, longest }
    }

    /// The rate of the proposals.
    pub fn rate(&self) -> f64 {
        self.table[TABULATED - 1] + self.tail
    }

    /// The counts of one proposal, if it is kept.
    pub fn propose(&self, stream: &mut Stream) -> Option<Counts> {
        let drawn = stream.uniform() * self.rate();
        // Most walks are very short, so a plain search is the quickest.
        let (counts, ln_chance) = match self.table.iter().position(|&total| drawn <= total) {
            Some(index) => self.short(index + 1, stream),
            None => self.long(stream),
        };
        (stream.exponential() > -ln_chance).then_some(counts)
    }

    /// Counts that sum to m, and the logarithm of the chance to keep them.
    fn short(&self, m: usize, stream: &mut Stream) -> (Counts, f64) {
        let counts = self.throw(m as u64, stream);
        let least = m / self.dimension;
        let fuller = m % self.dimension;
        let most_even = (self.dimension - fuller) as f64 * self.ln_factorials[least]
            + fuller as f64 * self.ln_factorials[m.div_ceil(self.dimension)];
        let own: f64 = counts.iter().map(|&count| self.ln_factorials[count as usize]).sum();
        (counts, most_even - own)
    }

    /// The same beyond the table. There m is a real number with the density of the bound, rounded up.
    fn long(&self, stream: &mut Stream) -> (Counts, f64) {
        let start = TABULATED as f64;
        let exponent = tail_exponent(self.dimension);
        let area = stream.uniform() * power_integral(exponent, self.longest / start);
        let real = start * inverse_of_power_integral(exponent, area);
        let m = real.ceil();
        let counts = self.throw(m as u64, stream);
        let ln_chance = ln_share_of_bound(&counts) + self.dimension as f64 / 2.0 * (real / m).ln();
        (counts, ln_chance)
    }

    fn throw(&self, mut balls: u64, stream: &mut Stream) -> Counts {
        let mut counts: Counts = smallvec![0; self.dimension];
        if balls <= FEW_BALLS {
            (0..balls).for_each(|_| counts[stream.below(self.dimension)] += 1);
            return counts;
        }
        for (urn, count) in counts.iter_mut().enumerate() {
            *count = binomial(balls, 1.0 / (self.dimension - urn) as f64, stream);
            balls -= *count;
        }
        counts
    }
}

pub(super) fn binomial(trials: u64, chance: f64, stream: &mut Stream) -> u64 {
    stream.sample(Binomial::new(trials, chance).expect("it is a probability"))
}

/// The bound on long walks is m^(e − 1), with this e.
fn tail_exponent(dimension: usize) -> f64 {
    1.0 - dimension as f64 / 2.0
}

/// The integral of x^(e − 1) from 1 to `end`.
fn power_integral(e: f64, end: f64) -> f64 {
    if e == 0.0 { end.ln() } else { (end.powf(e) - 1.0) / e }
}

fn inverse_of_power_integral(e: f64, area: f64) -> f64 {
    if e == 0.0 { area.exp() } else { (1.0 + e * area).powf(e.recip()) }
}

/// ln(w / √2 (d/2πm)^(d/2)), for large counts. The large terms of the factorials have been cancelled by hand.
fn ln_share_of_bound(counts: &[u64]) -> f64 {
    let m: u64 = counts.iter().sum();
    let excess = |&count: &u64| {
        let deviation = (count * counts.len() as u64) as i64 - m as i64;
        (count as f64 + 0.5) * (deviation as f64 / m as f64).ln_1p() + stirling_remainder(count)
    };
    stirling_remainder(2 * m) - stirling_remainder(m) - counts.iter().map(excess).sum::<f64>()
}

/// ln n! − ln(√(2πn) (n/e)^n).
fn stirling_remainder(n: u64) -> f64 {
    let square = (n as f64).powi(-2);
    (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0 - square / 1680.0))) / n as f64
}
