//! `cablefield report`, and the results of runs as `run` shows and writes them too.

use super::about::About;
use super::printer::{Printer, merged};
use super::{Common, UNFINISHED, values};
use crate::{CrossingOptions, Graph, Outcome, Plot, Result, Run};
use cablefield_output::{Document, crossing_table, map_table, run_table};
use cablefield_study::{in_order, scanned};
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Options {
    /// Folders that `run --store` made; their jobs may still be running
    #[arg(required = true, value_name = "DIR")]
    stores: Vec<PathBuf>,
    /// Keep only these observables, and print one row for each point
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    observe: Vec<String>,
    /// Find where this observable's curves cross, for each two successive sizes
    #[arg(long, value_name = "OBSERVABLE")]
    crossing: Option<String>,
    /// The number that those curves run along, like beta or leave; that with the most values unless given
    #[arg(long, value_name = "NAME", requires = "crossing")]
    along: Option<String>,
    /// Multiply that observable by this power of the side; unless given, -1 for correlation_length, d - 2 for
    /// helicity_modulus, and else 0
    #[arg(long, value_parser = values::number, requires = "crossing")]
    power: Option<f64>,
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<u8> {
    common.picture.check_results(None)?;
    let mut outcomes = crate::report(&options.stores, false)?;
    let along = CrossingOptions { along: options.along.clone(), power: options.power };
    let find = |observable: &String| crate::crossings(&named_runs(&outcomes), observable, &along);
    let crossings = options.crossing.as_ref().map(find).transpose()?;
    if !options.observe.is_empty() {
        crate::choose(&mut outcomes, &options.observe)?;
        show_points(&outcomes, printer);
    } else if crossings.is_none() {
        outcomes.iter().for_each(|outcome| show(outcome, printer));
    }
    if let Some(found) = &crossings {
        printer.table(&found.cells());
        found.remarks().iter().for_each(|remark| printer.say(remark));
        let about = json!({"observable": found.observable, "along": found.along});
        for pair in &found.pairs {
            let mut pair = pair.clone();
            pair.warnings.extend_from_slice(&found.warnings);
            pair.fits.iter_mut().for_each(|fit| fit.line.clear());
            printer.record(json!(pair), &about);
        }
    }
    let unfinished = outcomes.iter().filter(|outcome| outcome.missing.is_some()).count();
    if unfinished > 0 {
        printer.say(format_args!("unfinished: {unfinished} of {} results", outcomes.len()));
    }
    if let Some(found) = &crossings {
        common.picture.plot(|| Plot::crossings(found))?;
        if let Some(path) = &common.out {
            Document::new(json!(found), crossing_table(found)).write(path)?;
        }
    } else {
        write(&outcomes, None, common)?;
    }
    Ok(if unfinished > 0 { UNFINISHED } else { 0 })
}

fn named_runs(outcomes: &[Outcome]) -> Vec<(String, Run)> {
    outcomes.iter().map(|outcome| (outcome.graph.clone(), outcome.run.clone())).collect()
}

/// Prints a row for each point, in order, with a column for each estimate.
fn show_points(outcomes: &[Outcome], printer: &Printer) {
    let mut sorted = Vec::from_iter(outcomes);
    sorted.sort_by(|a, b| cablefield_study::compare_points((&a.graph, &a.run), (&b.graph, &b.run)));
    sorted.iter().for_each(|outcome| printer.record(record(outcome), &Value::Null));

    let runs = named_runs(outcomes);
    let points = in_order(&runs);
    let mut numbers = scanned(&runs);
    numbers.retain(|&name| name != "beta");
    numbers.push("beta");
    let mut seen = HashSet::new();
    let keys: Vec<&String> =
        points.iter().flat_map(|(_, run)| run.observables.keys()).filter(|&key| seen.insert(key)).collect();
    let models_differ = runs.iter().any(|(_, run)| run.model != runs[0].1.model);
    let seeds_differ = runs.iter().any(|(_, run)| run.seed != runs[0].1.seed);

    let mut rows = Vec::new();
    let mut remarks = Vec::new();
    for (graph, run) in points {
        let mut cells = vec![("graph", graph.clone())];
        if models_differ {
            cells.insert(0, ("model", run.model.clone()));
        }
        cells.extend(numbers.iter().map(|&name| (name, text(run.number(name)))));
        if seeds_differ {
            cells.push(("seed", run.seed.to_string()));
        }
        let place = Vec::from_iter(cells.iter().map(|(name, value)| format!("{name} {value}"))).join(", ");
        remarks.extend(run.conventions.iter().map(|convention| format!("note: {convention}")));
        remarks.extend(run.warnings.iter().map(|warning| format!("warning: {place}: {warning}")));
        cells.extend(keys.iter().map(|&key| {
            (key.as_str(), text(run.observables.get(key).filter(|own| run.sweeps > 0 || !own.mean.is_nan())))
        }));
        if rows.is_empty() {
            rows.push(cells.iter().map(|(name, _)| name.to_string()).collect());
        }
        rows.push(cells.into_iter().map(|(_, value)| value).collect());
    }
    printer.table(&rows);
    let mut said = HashSet::new();
    remarks.iter().filter(|&remark| said.insert(remark)).for_each(|remark| printer.say(remark));
}

/// A cell of a table, which may be missing.
fn text(value: Option<impl ToString>) -> String {
    value.map_or("-".to_string(), |value| value.to_string())
}

/// A run as `--json` prints it. Its maps go to `--out` alone.
#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    run: Run,
    finished: bool,
}

/// The summary of an outcome, with its model's numbers beside β, and all that its task has stored.
fn record(Outcome { run, about, missing, .. }: &Outcome) -> Value {
    let mut summary = Summary { run: run.clone(), finished: missing.is_none() };
    summary.run.maps.clear();
    merged(merged(json!(summary), &json!(run.parameters)), about)
}

pub(super) fn show(outcome: &Outcome, printer: &Printer) {
    About::of(outcome).introduce(outcome.run.seed, printer);
    printer.say(outcome.run.findings());
    printer.record(record(outcome), &Value::Null);
}

/// Writes `--out`, with the maps of the first outcome if their graph is given.
pub(super) fn write(outcomes: &[Outcome], maps: Option<&Graph>, common: &Common) -> Result<()> {
    let runs = named_runs(outcomes);
    common.picture.runs(&runs, maps)?;
    let Some(path) = &common.out else { return Ok(()) };
    let about = json!({"runs": outcomes.iter().map(record).collect::<Vec<_>>()});
    let estimates = run_table(&runs);
    let document = match maps.zip(runs.first()) {
        Some((graph, (_, run))) => Document { extras: vec![estimates], ..Document::new(about, map_table(graph, run)) },
        None => Document::new(about, estimates),
    };
    document.write(path)
}
