//! An estimate, and the judgement of whether a run can support its error bar.

use crate::layout::Quantity;
use crate::observables::{bound_on_effect, error_with_all_events, with_allowance};
use cablefield_numerics::doubt::{Doubt, LEAST_SAMPLES, MOST_RHAT};
use cablefield_numerics::gamma::{Analysis, Rows};
use serde::{Deserialize, Serialize};

/// R̂ should be below this.
const GOOD_RHAT: f64 = 1.01;

/// What is constant by construction may still vary by this much, in single precision.
const ROUNDING: f64 = 1e-6;

/// A constant that is a sum over the edges is known to this share of itself.
pub(crate) const ROUNDING_OF_SUMS: f64 = 1e-9;

/// A Monte Carlo mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The estimate.
    #[serde(deserialize_with = "null_as_nan")]
    pub mean: f64,
    /// Its standard error, if the run can support one. If not, a warning of the run says why.
    pub error: Option<f64>,
    /// The integrated autocorrelation time, in sweeps; ½ for independent samples.
    #[serde(deserialize_with = "null_as_nan")]
    pub tau: f64,
    /// The split R̂ of the chains.
    #[serde(deserialize_with = "null_as_nan")]
    pub rhat: f64,
    /// The variance of one sweep's measurement, however long the run. That of a derived quantity, like a ratio, is
    /// linearised about the estimate.
    #[serde(deserialize_with = "null_as_nan", default = "nan")]
    pub variance: f64,
}

fn nan() -> f64 {
    f64::NAN
}

/// JSON has no NaN.
fn null_as_nan<'de, D: serde::Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::NAN))
}

impl Estimate {
    /// The estimate of a quantity, and what must be said of it.
    pub(crate) fn judge(analysis: &Analysis, quantity: &Quantity, kind: Rows) -> (Self, Option<String>) {
        let doubt = analysis.doubt.filter(|&doubt| doubt != Doubt::HeavyTail || quantity.has_open_tail);
        let analysis = &Analysis { doubt, ..*analysis };
        let Analysis { mean, tau, rhat, rows, variance, .. } = *analysis;
        if quantity.is_fixed && variance.sqrt() <= ROUNDING * mean.abs().max(1.0) {
            return (Self { mean, error: Some(0.0), tau: 0.5, rhat: 1.0, variance: 0.0 }, None);
        }
        if let Some(error) = error_from_bounds(analysis, quantity) {
            return (Self { mean, error: Some(error), tau, rhat, variance }, None);
        }
        if let Some(estimate) = Self::from_known_events(analysis, quantity) {
            return (estimate, None);
        }
        let (error, warning) = match analysis.safe_error() {
            Err(doubt) => (None, Some(explain(doubt, analysis, quantity))),
            Ok(safe) => {
                let error = with_allowance(analysis.error, &quantity.unseen, mean, rows as f64, tau).max(safe);
                let warning = if kind == Rows::Correlated && rhat > GOOD_RHAT {
                    Some(format!("R-hat = {rhat:.3} is above {GOOD_RHAT}: run longer before publishing"))
                } else if error > 2.0 * safe {
                    Some("most of its error allows for an event too rare to have been seen, like a winding".to_string())
                } else {
                    None
                };
                (Some(error), warning)
            }
        };
        (Self { mean, error, tau, rhat, variance }, warning)
    }

    /// The estimate of a quantity that knows all its events, if its series shows too few of them to give an error.
    fn from_known_events(analysis: &Analysis, quantity: &Quantity) -> Option<Self> {
        let Analysis { mean, error, tau, rhat, rows, variance, .. } = *analysis;
        let period = quantity.period as f64;
        let measurements = rows as f64 / period;
        if !quantity.knows_all_events || measurements < LEAST_SAMPLES {
            return None;
        }
        let estimate = if variance.sqrt() <= ROUNDING_OF_SUMS * mean.abs() {
            Self { mean, error: Some(0.0), tau: 0.5, rhat: 1.0, variance }
        } else if matches!(analysis.doubt, Some(Doubt::RareEvents { .. })) {
            Self { mean, error: Some(error), tau, rhat, variance }
        } else {
            return None;
        };
        let widen = |seen| error_with_all_events(seen, &quantity.unseen, mean, measurements, estimate.tau / period);
        Some(Self { error: estimate.error.map(widen), ..estimate })
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        let error = self.error.map(|error| factor * error);
        Self { mean: factor * self.mean, error, variance: factor * factor * self.variance, ..self }
    }

    /// Its sum with an estimate from an independent run.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            mean: self.mean + other.mean,
            error: self.error.zip(other.error).map(|(own, other)| own.hypot(other)),
            tau: self.tau.max(other.tau),
            rhat: self.rhat.max(other.rhat),
            variance: self.variance + other.variance,
        }
    }

    pub(crate) fn chains_disagree(&self) -> bool {
        self.rhat > MOST_RHAT && self.error.is_none()
    }

    /// How many errors it is from an exact value. It is infinite if it has no error.
    pub fn z_score(&self, exact: f64) -> f64 {
        match self.error {
            None => f64::INFINITY.copysign(self.mean - exact),
            Some(_) if self.mean == exact => 0.0,
            Some(error) => (self.mean - exact) / error,
        }
    }
}

/// The error of a quantity that only known events can change, where bounds show that all are too rare to be seen. It
/// rests on those bounds, and not on the series.
fn error_from_bounds(analysis: &Analysis, quantity: &Quantity) -> Option<f64> {
    let is_quiet = matches!(analysis.doubt, None | Some(Doubt::Constant | Doubt::RareEvents { .. }));
    if !quantity.is_fixed_but_for_unseen || !is_quiet || analysis.effective_rows() < LEAST_SAMPLES {
        return None;
    }
    let bound = bound_on_effect(&quantity.unseen, analysis.mean, analysis.rows as f64)?;
    Some(analysis.error.hypot(bound).max(ROUNDING_OF_SUMS * analysis.mean.abs()))
}

/// Why a quantity has no error. An event that never happened gets a bound in its place.
fn explain(doubt: Doubt, &Analysis { mean, rows, tau, .. }: &Analysis, quantity: &Quantity) -> String {
    match doubt {
        Doubt::Constant if quantity.is_event => {
            let (seen, what) = if mean < 0.5 { ("never", "its probability") } else { ("always", "that of failing") };
            let bound = (3.0 / rows as f64).min(1.0);
            format!(
                "{seen} seen in {rows} sweeps; if those are independent, {what} is below {bound:.1e} with 95% confidence"
            )
        }
        Doubt::Constant if (rows as f64) < LEAST_SAMPLES => Doubt::TooShort { rows, tau }.to_string(),
        _ => doubt.to_string(),
    }
}

impl std::fmt::Display for Estimate {
    /// The mean with its error, both to the error's second digit; with none, to five digits.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = match self.error {
            Some(0.0) => format!("{} ± 0", self.mean),
            Some(error) => {
                let digits = (1.0 - error.log10().floor()).max(0.0) as usize;
                format!("{:.digits$} ± {error:.digits$}", self.mean)
            }
            None => {
                let rounded: f64 = format!("{:.4e}", self.mean).parse().unwrap_or(self.mean);
                format!("{rounded} ± ?")
            }
        };
        out.pad(&text)
    }
}
