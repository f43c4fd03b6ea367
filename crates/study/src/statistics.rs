//! The error analysis of a run, for series of the user's own.

use cablefield_numerics::gamma::{self, Analysis};
use cablefield_numerics::series::Series;

/// As [`analyse`], for the mean of the first column.
pub fn analyse_mean(chains: &[&Series]) -> Analysis {
    analyse(chains, &|means| means[0])
}

/// Analyses `function` of the mean row by the Γ method, with the safeguards of a run: where the rows cannot support an
/// error it is NaN, and [`doubt`](Analysis::doubt) says why.
///
/// ```
/// # mod cablefield { pub mod statistics { pub use {cablefield_numerics::series::*, cablefield_study::statistics::*}; } }
/// use cablefield::statistics::{Series, analyse};
///
/// let drifting = analyse(&[&Series::of((0..1000).map(f64::from))], &|means| means[0].sqrt());
/// assert!(drifting.error.is_nan() && drifting.doubt.is_some());
/// ```
pub fn analyse(chains: &[&Series], function: &dyn Fn(&[f64]) -> f64) -> Analysis {
    let analysis = gamma::analyse(chains, function);
    Analysis { error: analysis.safe_error().unwrap_or(f64::NAN), ..analysis }
}
