//! When measurements cannot support an error bar.
//!
//! An error bar is the variance that was seen, so it is only as good as the number of rows that the variance came from.
//! With d the deviations of the rows from their mean, that number is (Σd²)²/Σd⁴: it is k for an event that happened k
//! times, and a third of the rows for a normal law. It must be at least 20τ, which is ten independent events.

/// With fewer independent samples than this, the error of the error is too large to quote one.
pub const LEAST_SAMPLES: f64 = 30.0;

/// The variance must come from this many independent events.
pub const LEAST_EVENTS: usize = 10;

/// With a heavy tail it must come from this many, since a run that has missed the far tail sees a few dozen.
const LEAST_EVENTS_IN_TAIL: f64 = 100.0;

/// A tail is heavy if it falls more slowly than x^(−1/this).
const HEAVY_TAIL: f64 = 0.8;

/// With an R̂ above this, the chains describe different laws.
pub const MOST_RHAT: f64 = 1.1;

/// Why a mean gets no error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Doubt {
    /// There are no rows.
    Empty,
    /// The mean, or the function of the means, is not a finite number.
    Undefined,
    /// All rows were the same, which does not show that the next will be.
    Constant,
    /// The chains, or the halves of one, have different means.
    Disagreement {
        /// Their split R̂.
        rhat: f64,
    },
    /// There are fewer than 30 independent samples.
    TooShort {
        /// The rows of all chains.
        rows: u64,
        /// The autocorrelation time that they show.
        tau: f64,
    },
    /// The variance comes from fewer than 20τ rows.
    RareEvents {
        /// About how many independent events it comes from.
        events: f64,
    },
    /// The largest deviations grow so fast that the mean may rest on larger ones, which were not seen.
    HeavyTail,
    /// The function of the means is not defined within a few errors of them, so it cannot be linearised.
    NearSingularity,
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Empty => write!(out, "nothing was measured"),
            Self::Undefined => write!(out, "its formula is not defined at the means measured"),
            Self::Constant => write!(
                out,
                "it was the same in every sweep, so it has no error: whatever could change it was never seen"
            ),
            Self::Disagreement { rhat } => write!(
                out,
                "the chains disagree or drift (R-hat = {rhat:.2}), so the mean cannot be trusted: run longer, with \
                 --update auto or tempering"
            ),
            Self::TooShort { rows, tau } => {
                write!(out, "{rows} sweeps are too few to give an error, since tau is at least {tau:.1}: run longer")
            }
            Self::RareEvents { events } => write!(
                out,
                "its variance comes from about {} rare event(s), too few to give an error: run longer",
                events.floor().max(1.0)
            ),
            Self::HeavyTail => {
                write!(
                    out,
                    "its variance comes from a heavy tail, whose sweeps are too few to give an error: run longer"
                )
            }
            Self::NearSingularity => {
                write!(out, "the means are too near where its formula is not defined to give an error: run longer")
            }
        }
    }
}

/// The sums of the second, third and fourth powers of some deviations from their mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Powers {
    /// Σd².
    pub squares: f64,
    /// Σd³.
    pub cubes: f64,
    /// Σd⁴.
    pub fourths: f64,
}

impl Powers {
    /// The sums over these deviations.
    pub fn of(deviations: impl IntoIterator<Item = f64>) -> Self {
        let mut sums = Self::default();
        for deviation in deviations {
            let square = deviation * deviation;
            sums.squares += square;
            sums.cubes += square * deviation;
            sums.fourths += square * square;
        }
        sums
    }

    /// The number of deviations that the variance comes from.
    pub fn carriers(&self) -> f64 {
        if self.fourths > 0.0 { self.squares * self.squares / self.fourths } else { 0.0 }
    }

    /// The skewness of the mean, if the deviations are independent. It is 1/√k for an event that happened k times.
    pub fn skewness_of_mean(&self) -> f64 {
        if self.squares > 0.0 { self.cubes / self.squares.powf(1.5) } else { 0.0 }
    }
}

/// A series in blocks of about 2τ rows, or in its bins if those are longer. An event that lasts falls in a block or
/// two, and a lone spike counts only for what it adds to the error.
pub(crate) struct Blocks {
    /// The deviation of each block, in units of the standard deviation of a row.
    deviations: Vec<f64>,
    pub powers: Powers,
    /// How many blocks one independent event may fill.
    span: f64,
}

impl Blocks {
    /// From each chain's deviations in bins, of which `correlated_bins` make 2τ.
    pub fn new(bins: &[Vec<f64>], correlated_bins: f64, variance: f64) -> Self {
        let correlated_bins = correlated_bins.max(1.0);
        let size = correlated_bins as usize;
        let unit = size as f64 * variance.sqrt();
        let blocks = bins.iter().flat_map(|chain| chain.chunks(size));
        let deviations: Vec<f64> = blocks.map(|block| block.iter().sum::<f64>() / unit).collect();
        Self { powers: Powers::of(deviations.iter().copied()), deviations, span: correlated_bins / size as f64 }
    }

    /// Says so if the variance comes from too few events.
    pub fn doubt(&self) -> Option<Doubt> {
        let events = self.powers.carriers() / self.span;
        if events >= LEAST_EVENTS_IN_TAIL {
            return None;
        }
        let mut sizes: Vec<f64> = self.deviations.iter().map(|deviation| deviation.abs()).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        // One outlier can make the count small while the bulk still has much of the variance. Then it does no harm.
        let largest = sizes.iter().take((LEAST_EVENTS as f64 * self.span) as usize);
        let is_most = largest.map(|size| size * size).sum::<f64>() >= 2.0 / 3.0 * self.powers.squares;
        if events < LEAST_EVENTS as f64 && is_most {
            return Some(Doubt::RareEvents { events });
        }
        let is_few_of_all = self.powers.carriers() < sizes.len() as f64 / 10.0;
        (is_few_of_all && has_heavy_tail(&sizes)).then_some(Doubt::HeavyTail)
    }
}

/// Tests some sizes, in falling order, by Hill's estimate of their tail. If the third to the tenth are about equal, they
/// are events of one kind, and no tail.
fn has_heavy_tail(sizes: &[f64]) -> bool {
    let count = (sizes.len() / 10).min(3 * sizes.len().isqrt());
    if count < LEAST_EVENTS || sizes[LEAST_EVENTS - 1] >= 0.9 * sizes[2] {
        return false;
    }
    sizes[..count].iter().map(|size| (size / sizes[count]).ln()).sum::<f64>() > HEAVY_TAIL * count as f64
}

/// The factor by which an error must grow so that being five errors off stays about as rare as 1 in 10⁵.
///
/// A skewed series that falls short of its mean also falls short of its variance. To first order in the skewness s of
/// the mean, a deviation of z true errors is z(1 + zs/2) measured ones; and with a variance of ν degrees of freedom,
/// z(1 + (z² + 1)/4ν). Here z is 4.25. So the factor is 1.4 for ten events, and 1 from 130 on.
pub fn widening(skewness: f64, degrees_of_freedom: f64) -> f64 {
    const Z: f64 = 4.25;
    let measured = Z * (1.0 + Z * skewness.abs() / 2.0 + (Z * Z + 1.0) / (4.0 * degrees_of_freedom));
    (measured / 5.0).max(1.0)
}

/// Whether a variance is no more than rounding would give to a constant.
pub fn is_rounding(variance: f64, mean: f64) -> bool {
    variance.sqrt() <= 4.0 * f64::EPSILON * mean.abs()
}
