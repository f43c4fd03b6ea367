//! An estimate, and the judgement of whether a run can support its error bar.

use cablefield_numerics::gamma::Analysis;
use serde::{Deserialize, Serialize};

/// With fewer independent samples than this, the error of the error is too large to quote one.
const LEAST_SAMPLES: f64 = 30.0;

/// An event must have happened, and failed to, this many times.
const LEAST_EVENTS: f64 = 10.0;

/// R̂ should be below the first. Above the second, the chains describe different laws.
const RHAT_LIMITS: [f64; 2] = [1.01, 1.1];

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
}

/// JSON has no NaN.
fn null_as_nan<'de, D: serde::Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::NAN))
}

impl Estimate {
    /// The estimate, and what must be said of it. An event's mean is a probability. Exact draws cannot disagree or drift.
    pub(crate) fn judge(analysis: &Analysis, is_event: bool, is_exact: bool) -> (Self, Option<String>) {
        let Analysis { mean, error, tau, rhat, rows } = *analysis;
        let (samples, rarer) = (analysis.effective_rows(), (mean.min(1.0 - mean) * rows as f64).round());
        let (supported, warning) = if rows == 0 {
            (false, Some("nothing was measured".to_string()))
        } else if !mean.is_finite() || !error.is_finite() {
            (false, Some("its formula is not defined at the means measured".to_string()))
        } else if is_event && rarer == 0.0 {
            let (seen, what) = if mean < 0.5 { ("never", "its probability") } else { ("always", "that of failing") };
            let bound = (3.0 / rows as f64).min(1.0);
            (
                false,
                Some(format!(
                    "{seen} seen in {rows} sweeps; if those are independent, {what} is below {bound:.1e} with 95% confidence"
                )),
            )
        } else if rhat > RHAT_LIMITS[1] && rows >= 100 && !is_exact {
            (
                false,
                Some(format!(
                    "the chains disagree or drift (R-hat = {rhat:.2}), so the mean cannot be trusted: run longer, with --update auto"
                )),
            )
        } else if samples < LEAST_SAMPLES {
            (
                false,
                Some(format!("{rows} sweeps are too few to give an error, since tau is at least {tau:.1}: run longer")),
            )
        } else if is_event && rarer < LEAST_EVENTS * 2.0 * tau {
            (
                false,
                Some(format!("the rarer outcome was seen only {rarer} times, too few to give an error: run longer")),
            )
        } else if error == 0.0 {
            (true, Some("it was the same in every sweep".to_string()))
        } else {
            (
                true,
                (rhat > RHAT_LIMITS[0] && !is_exact)
                    .then(|| format!("R-hat = {rhat:.3} is above {}: run longer before publishing", RHAT_LIMITS[0])),
            )
        };
        (Self { mean, error: supported.then_some(error), tau, rhat }, warning)
    }

    pub(crate) fn chains_disagree(&self) -> bool {
        self.rhat > RHAT_LIMITS[1] && self.error.is_none()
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

impl std::fmt::Display for Estimate {
    /// The mean with its error, both to the error's second digit; with none, to five digits.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(&match self.error {
            Some(0.0) => format!("{} ± 0", self.mean),
            Some(error) => format!(
                "{:.digits$} ± {error:.digits$}",
                self.mean,
                digits = (1.0 - error.log10().floor()).max(0.0) as usize
            ),
            None => format!("{} ± ?", format!("{:.4e}", self.mean).parse().unwrap_or(self.mean)),
        })
    }
}
