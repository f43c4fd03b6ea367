//! How far one chain has come, and what it has measured. Every result is worked out from records alone, whether they
//! were made in this process, came from another, or were read from a store.

use crate::map::Batches;
use cablefield_numerics::series::Series;
use cablefield_sample::{Update, Verdict, Warming};

/// The chains of a run must together last this many autocorrelation times of their slowest mode. An observable that
/// feels that mode only a little would not show it, and its error would be too small.
const SLOW_MODE_SPAN: f64 = 30.0;

#[derive(Default)]
pub(crate) struct Record {
    /// The chain's number within its task.
    pub chain: usize,
    pub is_exact: bool,
    pub warming: Warming,
    /// The measured sweeps.
    pub sweeps: u64,
    /// The number of sweeps at which the relative error is tested next; 0 if it is not.
    pub goal: u64,
    /// One for each observable.
    pub series: Vec<Series>,
    /// One for each map, from the first measured sweep on.
    pub maps: Vec<Batches>,
    /// The last row of each series, one after the other. A quantity repeats its own until it is measured again.
    pub latest: Vec<f64>,
}

impl Record {
    /// All its sweeps. Of two records of one chain, that with more contains the other.
    pub fn steps(&self) -> u64 {
        self.warming.steps + self.sweeps
    }

    /// Adds its [`latest`](Self::latest) rows to their series, as one more sweep.
    pub fn push_latest(&mut self) {
        let mut rows = &self.latest[..];
        for series in &mut self.series {
            let (row, later) = rows.split_at(series.width());
            series.push(row);
            rows = later;
        }
        self.sweeps += 1;
    }
}

/// A start that is not forgotten shifts every chain alike, and widens the error too. From this many chains on, the shift
/// can be the larger, so their warm-ups must last this many autocorrelation times of the observable.
const MANY_CHAINS: usize = 9;
const WARM_UP_SPAN: f64 = 6.0;

/// Whether the chains' starts may have shifted the mean of an observable with this τ by more than its error.
pub(crate) fn remember_their_starts(records: &[&Record], tau: f64) -> bool {
    let is_brief = |record: &&Record| !record.is_exact && (record.warming.steps as f64) < WARM_UP_SPAN * tau;
    records.len() >= MANY_CHAINS && records.iter().all(is_brief)
}

/// The longest autocorrelation time that the trials of these chains measured.
pub(crate) fn slowest_tau(records: &[&Record]) -> f64 {
    let tau = |record: &&Record| match record.warming.trial.verdict {
        Some(Verdict::Passed { tau }) => tau,
        _ => 0.0,
    };
    records.iter().map(tau).fold(0.0, f64::max)
}

/// Why no error from these chains can be trusted, whatever they measured.
#[derive(Clone, Copy)]
pub(crate) enum Unsettled {
    /// A trial failed after this many sweeps, with this finding.
    Failed(&'static str, u64),
    /// The warm-up was given, and a trial has not been passed yet.
    Unproven,
    /// The chains are too short for a slow mode of this autocorrelation time.
    SlowMode(f64),
}

impl Unsettled {
    pub fn about(records: &[&Record]) -> Option<Self> {
        for record in records.iter().filter(|record| record.sweeps > 0) {
            match record.warming.trial.verdict {
                None => return Some(Self::Unproven),
                Some(Verdict::Passed { .. }) => {}
                Some(failure) => return failure.doubt().map(|finding| Self::Failed(finding, record.warming.steps)),
            }
        }
        let slowest = slowest_tau(records);
        let sweeps: u64 = records.iter().map(|record| record.sweeps).sum();
        ((sweeps as f64) < SLOW_MODE_SPAN * slowest).then_some(Self::SlowMode(slowest))
    }

    /// Whether more sweeps may lift it.
    pub fn may_pass(self) -> bool {
        !matches!(self, Self::Failed(..))
    }

    /// The warning of a run whose update has this name.
    pub fn warning(self, update: &str) -> String {
        let remedy = update.parse::<Update>().unwrap_or_default().remedy();
        match self {
            Self::Failed(finding, steps) => {
                format!("{finding} after {steps} sweeps of warm-up, so no error is given: {remedy}")
            }
            Self::Unproven => format!(
                "chains from different starts still disagree or drift, so no error is given: run longer, or {remedy}"
            ),
            Self::SlowMode(tau) => {
                format!(
                    "the run is too short for its slowest mode, whose tau is {tau:.1}, so no error is given: run longer"
                )
            }
        }
    }
}
