//! The options that say how long to run, and the progress bar.

use super::values;
use crate::{Progress, RunOptions, Update};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};
use std::sync::Arc;
use std::time::Duration;

pub(super) const UPDATE_HELP: &str =
    "auto; clusters, the paper's algorithm alone; wolff; or tempering, which goes between competing phases";

/// How long to run, and with what.
#[derive(Args)]
#[command(next_help_heading = "Running, until the first limit is reached")]
pub(super) struct Effort {
    /// Measured sweeps of each chain, or for gff independent fields; 10000 if there is no other limit
    #[arg(long, value_name = "N", value_parser = values::count)]
    sweeps: Option<u64>,
    /// The relative error of the first observable, like 0.01
    #[arg(long, value_name = "R", value_parser = values::number)]
    rel_error: Option<f64>,
    /// The time for the whole command, like 90s or 3h50m
    #[arg(long, value_parser = values::duration)]
    time: Option<Duration>,
    /// Sweeps before measuring; each chain finds its own unless given
    #[arg(long, value_name = "N", value_parser = values::count)]
    warmup: Option<u64>,
    /// The number of chains, which start cold and hot in turn
    #[arg(long, value_name = "K", default_value = "2")]
    chains: usize,
    #[arg(long, default_value = "auto", help = UPDATE_HELP)]
    update: Update,
}

impl Effort {
    /// These limits, and no other option.
    pub fn options(&self, seed: Option<u64>) -> RunOptions {
        let Self { sweeps, rel_error, time, warmup, chains, update } = *self;
        RunOptions { seed, sweeps, rel_error, time, warmup, chains: Some(chains), update, ..RunOptions::default() }
    }

    /// A bar for this many runs. It is drawn on a terminal only, and wiped when it is dropped.
    pub fn bar(&self, runs: f64) -> ProgressBar {
        let sweeps = self.options(None).known_sweeps();
        let total = sweeps.map(|sweeps| (sweeps as f64 * runs * self.chains as f64) as u64);
        total.map_or_else(ProgressBar::new_spinner, ProgressBar::new).with_finish(ProgressFinish::AndClear)
    }
}

pub(super) fn advancing(bar: &ProgressBar) -> Option<Progress> {
    let bar = bar.clone();
    Some(Arc::new(move |sweeps| bar.inc(sweeps)))
}
