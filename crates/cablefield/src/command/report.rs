//! `cablefield report`, and the results of runs as `run` shows and writes them too.

use super::printer::{Printer, merged};
use super::{Common, about};
use crate::{Graph, Outcome, Result, Run};
use cablefield_output::{Document, map_table, run_table};
use clap::Args;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Options {
    /// Folders that `run --store` made; their jobs may still be running
    #[arg(required = true, value_name = "DIR")]
    stores: Vec<PathBuf>,
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<()> {
    common.picture.check_results(None)?;
    let outcomes = crate::report(&options.stores, false)?;
    outcomes.iter().for_each(|outcome| show(outcome, printer));
    let unfinished = outcomes.iter().filter(|outcome| outcome.missing.is_some()).count();
    if unfinished > 0 {
        printer.say(format_args!("unfinished: {unfinished} of {} results", outcomes.len()));
    }
    write(&outcomes, None, common)
}

fn record(Outcome { run, about, missing, .. }: &Outcome) -> Value {
    let mut without_maps = run.clone();
    without_maps.maps.clear();
    let own = merged(json!(without_maps), &json!({"finished": missing.is_none()}));
    merged(own, about)
}

pub(super) fn show(outcome: &Outcome, printer: &Printer) {
    let (record, Run { chains, sweeps, warmup, update, observables, warnings, .. }) = (record(outcome), &outcome.run);
    about::introduce(&record, printer);
    match update.as_str() {
        "exact" => printer.say(format_args!("{chains} x {sweeps} independent fields")),
        _ => {
            printer.say(format_args!("{chains} x {sweeps} sweeps of update {update}, after up to {warmup} of warm-up"))
        }
    }
    let rows = observables.iter().map(|(name, estimate)| {
        let (tau, rhat) = (format!("tau {:.2}", estimate.tau), format!("R-hat {:.3}", estimate.rhat));
        vec![name.clone(), estimate.to_string(), tau, rhat]
    });
    printer.table(&rows.collect::<Vec<_>>());
    warnings.iter().for_each(|warning| printer.say(format_args!("warning: {warning}")));
    printer.record(record, &Value::Null);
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
