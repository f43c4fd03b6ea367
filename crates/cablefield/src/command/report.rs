//! `cablefield report`, and the results of runs as `run` shows and writes them too.

use super::about::About;
use super::printer::{Printer, merged};
use super::{Common, UNFINISHED};
use crate::{Graph, Outcome, Result, Run};
use cablefield_output::{Document, map_table, run_table};
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Options {
    /// Folders that `run --store` made; their jobs may still be running
    #[arg(required = true, value_name = "DIR")]
    stores: Vec<PathBuf>,
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<u8> {
    common.picture.check_results(None)?;
    let outcomes = crate::report(&options.stores, false)?;
    outcomes.iter().for_each(|outcome| show(outcome, printer));
    let unfinished = outcomes.iter().filter(|outcome| outcome.missing.is_some()).count();
    if unfinished > 0 {
        printer.say(format_args!("unfinished: {unfinished} of {} results", outcomes.len()));
    }
    write(&outcomes, None, common)?;
    Ok(if unfinished > 0 { UNFINISHED } else { 0 })
}

/// A run as `--json` prints it. Its maps go to `--out` alone.
#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    run: Run,
    finished: bool,
}

/// The summary of an outcome, and all that its task has stored beside it.
fn record(Outcome { run, about, missing, .. }: &Outcome) -> Value {
    let mut summary = Summary { run: run.clone(), finished: missing.is_none() };
    summary.run.maps.clear();
    merged(json!(summary), about)
}

pub(super) fn show(outcome: &Outcome, printer: &Printer) {
    About::of(outcome).introduce(outcome.run.seed, printer);
    printer.say(outcome.run.findings());
    printer.record(record(outcome), &Value::Null);
}

/// Writes `--out`, with the maps of the first outcome if their graph is given.
pub(super) fn write(outcomes: &[Outcome], maps: Option<&Graph>, common: &Common) -> Result<()> {
    let runs: Vec<_> = outcomes.iter().map(|outcome| (outcome.graph.clone(), outcome.run.clone())).collect();
    common.picture.runs(&runs, maps)?;
    let Some(path) = &common.out else { return Ok(()) };
    let map = maps.zip(runs.first()).map(|(graph, first)| map_table(graph, &first.1));
    let mut tables: Vec<_> = map.into_iter().chain([run_table(&runs)]).collect();
    let about = json!({"runs": outcomes.iter().map(record).collect::<Vec<_>>()});
    Document { about, extras: tables.split_off(1), tables }.write(path)
}
