//! How an estimate comes from the means of what was measured. A formula is data, so that a store can be read without
//! its graph or its model.

use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// A function of the mean row (a, b) of a series.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Formula {
    /// a.
    Mean,
    /// a/b.
    Ratio,
    /// b/a².
    Binder,
    /// b − a², unless that cancels to fewer digits than its error needs.
    Variance,
    /// √(a/b − 1) / 2 sin(π/side).
    CorrelationLength { side: usize },
}

impl Formula {
    /// The numbers in a row.
    pub fn width(self) -> usize {
        if self == Self::Mean { 1 } else { 2 }
    }

    pub fn at(self, means: &[f64]) -> f64 {
        match self {
            Self::Mean => means[0],
            Self::Ratio => means[0] / means[1],
            Self::Binder => means[1] / (means[0] * means[0]),
            Self::Variance => {
                let square = means[0] * means[0];
                let variance = means[1] - square;
                if variance.abs() < 1e-10 * square { f64::NAN } else { variance }
            }
            Self::CorrelationLength { side } => (means[0] / means[1] - 1.0).sqrt() / (2.0 * (PI / side as f64).sin()),
        }
    }
}
