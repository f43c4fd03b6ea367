//! The test that a chain and its rivals have forgotten their starts.
//!
//! They run in stages of doubling length. A stage is passed if, for each slow mode, it is many times longer than the
//! autocorrelation time of all chains together, and the chains' means agree within their errors. A drift inflates that
//! time, and so does a lasting difference between the chains.

use super::Party;
use cablefield_numerics::gamma::analyse_mean;
use cablefield_numerics::{Key, series::Series};
use serde::{Deserialize, Serialize};

const FIRST_STAGE: u64 = 64;
const LAST_STAGE: u64 = 1 << 15;

/// A stage must last this many autocorrelation times: for a chain alone, and with rivals, which measure it better.
const SPAN_ALONE: f64 = 30.0;
const SPAN_WITH_RIVALS: f64 = 20.0;

/// Two means agree if they are within this many errors.
const AGREEMENT: f64 = 4.0;

/// Chains that are each steady, and still disagree, are given up once a stage has this many sweeps of a vertex.
const PATIENCE: f64 = 2e7;
const SHORTEST_FINAL_STAGE: u64 = 1024;

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The start is forgotten.
    Passed {
        /// The longest autocorrelation time of a slow mode, in sweeps.
        tau: f64,
    },
    /// A chain was still on its way.
    Drifting,
    /// Each chain was steady, in a place of its own.
    Stuck,
}

impl Verdict {
    /// That on a chain which is taken on trust.
    pub const UNTRIED: Self = Self::Passed { tau: 0.0 };

    /// What is wrong, if anything is.
    pub fn doubt(self) -> Option<&'static str> {
        match self {
            Self::Passed { .. } => None,
            Self::Drifting => Some("a chain was still drifting"),
            Self::Stuck => Some("chains from different starts still disagree"),
        }
    }
}

/// A trial, under way or over.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trial {
    /// The number of sweeps so far.
    pub steps: u64,
    /// What has been measured in the present stage: each slow mode of each chain in turn.
    pub watched: Vec<Series>,
    /// How it ended.
    pub verdict: Option<Verdict>,
}

impl Trial {
    /// Half a first stage goes unwatched, so the stage of length n ends after 2n − FIRST_STAGE/2 sweeps.
    pub(super) fn last_stage(&self) -> u64 {
        (self.steps + FIRST_STAGE / 2) / 2
    }

    /// Moves the rivals on by the sweep that the chain has just made, and watches them all. Unless it `may_fail`, it
    /// ends only by being passed.
    pub(super) fn step(&mut self, party: &mut Party, may_fail: bool, key: Key) {
        for (rival, number) in party.rivals.iter_mut().zip(0..) {
            rival.step(key.named("rival").with(number).with(self.steps));
        }
        self.steps += 1;
        if self.steps <= FIRST_STAGE / 2 {
            return;
        }
        let values: Vec<f64> = party.chains().flat_map(|chain| party.slow_modes.measure(chain.state())).collect();
        if self.watched.len() != values.len() {
            self.watched = vec![Series::new(1); values.len()];
        }
        self.watched.iter_mut().zip(values).for_each(|(series, value)| series.push(&[value]));
        if !(self.steps + FIRST_STAGE / 2).is_power_of_two() {
            return;
        }
        let stage = self.last_stage();
        let verdict = judge(&std::mem::take(&mut self.watched), party.chains().count());
        let work = stage as f64 * party.slow_modes.vertex_count() as f64;
        let is_final = match verdict {
            Verdict::Passed { .. } => true,
            Verdict::Stuck if stage >= SHORTEST_FINAL_STAGE && work >= PATIENCE => may_fail,
            _ => may_fail && stage >= LAST_STAGE,
        };
        self.verdict = is_final.then_some(verdict);
    }
}

/// The verdict on one stage.
fn judge(watched: &[Series], chains: usize) -> Verdict {
    let modes = watched.len() / chains;
    let span = if chains == 1 { SPAN_ALONE } else { SPAN_WITH_RIVALS };
    let longest_allowed = watched[0].rows() as f64 / span;
    let [mut slowest, mut slowest_alone] = [0.0f64; 2];
    let mut agree = true;
    for mode in 0..modes {
        let series: Vec<&Series> = watched[mode..].iter().step_by(modes).collect();
        let each: Vec<_> = series.iter().map(|&own| analyse_mean(&[own])).collect();
        slowest_alone = each.iter().map(|own| own.tau).fold(slowest_alone, f64::max);
        let error = (2.0 * each.iter().map(|own| own.error.powi(2)).sum::<f64>() / chains as f64).sqrt();
        let gap = each.iter().map(|own| (own.mean - each[0].mean).abs()).fold(0.0, f64::max);
        // Spins that never move can still differ in their rounding.
        if gap > 0.0 && gap <= 1e-13 * each[0].mean.abs() {
            continue;
        }
        agree &= gap <= AGREEMENT * error;
        slowest = slowest.max(analyse_mean(&series).tau);
    }
    if agree && slowest <= longest_allowed {
        Verdict::Passed { tau: slowest }
    } else if slowest_alone <= longest_allowed / 4.0 {
        Verdict::Stuck
    } else {
        Verdict::Drifting
    }
}
