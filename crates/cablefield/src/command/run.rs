//! `cablefield run`.

use super::Common;
use super::input::{self, GRAPH_HELP, Reading};
use super::model::ModelOptions;
use super::printer::{Printer, merged};
use super::values::{self, List};
use crate::output::{Document, map_table, run_table};
use crate::{Graph, OBSERVABLES, Result, Run, RunOptions, Study, Update};
use cablefield_numerics::ensure;
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

#[derive(Args)]
#[command(after_help = observables_help())]
pub(super) struct Options {
    #[command(flatten)]
    model: ModelOptions,
    #[arg(long, required = true, help = GRAPH_HELP)]
    graph: Vec<String>,
    /// The inverse temperature, a list like 0.7,0.75 or a range like 0.70:0.80:0.01
    #[arg(long, default_value = "1", value_parser = values::list)]
    beta: List,
    /// The observables, or `none`
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Observing")]
    observe: Vec<String>,
    /// The point x; the centre unless given
    #[arg(long, value_name = "POINT", help_heading = "Observing")]
    at: Option<String>,
    /// Measure relative to this point, and not to the boundary; or one side of a crossing
    #[arg(long, value_name = "WHERE", help_heading = "Observing")]
    from: Vec<String>,
    /// The other side of a crossing
    #[arg(long, value_name = "WHERE", help_heading = "Observing")]
    to: Vec<String>,
    /// The radii of one_arm, or the distances of a profile
    #[arg(long, value_name = "LIST", value_parser = values::list, help_heading = "Observing")]
    radius: Vec<List>,
    /// Clusters are above this level, and not by sign
    #[arg(long, value_parser = values::number, help_heading = "Observing")]
    level: Option<f64>,
    /// The levels of the two-valued set; -pi/2,pi/2 unless given
    #[arg(long, value_name = "LOW,HIGH", value_parser = values::pair, help_heading = "Observing")]
    band: Option<[f64; 2]>,
    /// Give the observables of a point against the distance from --from, or from the boundary
    #[arg(long, help_heading = "Observing")]
    profile: bool,
    /// Give the observables of a point at every vertex, in --out
    #[arg(long, requires = "out", help_heading = "Observing")]
    map: bool,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    reading: Reading,
}

fn observables_help() -> String {
    OBSERVABLES.iter().fold("Observables:".to_string(), |help, (name, meaning)| format!("{help}\n  {name:22}{meaning}"))
}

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
    /// auto; clusters, the paper's algorithm alone; or wolff
    #[arg(long, default_value = "auto")]
    update: Update,
}

impl Effort {
    /// Calls `job` with the options for one of `tasks` that share the time, each of `runs` runs, under a progress bar.
    pub fn follow<T>(&self, seed: u64, tasks: usize, runs: u64, job: impl FnOnce(RunOptions) -> T) -> T {
        let Self { sweeps, rel_error, time, warmup, chains, update } = *self;
        let time = time.map(|time| time / tasks as u32);
        let options = RunOptions {
            seed: Some(seed),
            sweeps,
            rel_error,
            time,
            warmup,
            chains: Some(chains),
            update,
            ..RunOptions::default()
        };
        let total = options
            .most_sweeps()
            .filter(|_| rel_error.is_none())
            .map(|sweeps| sweeps.saturating_mul(runs * chains as u64));
        let bar = total.map_or_else(ProgressBar::new_spinner, ProgressBar::new).with_finish(ProgressFinish::AndClear);
        job(RunOptions { progress: Some(Arc::new(move |sweeps| bar.inc(sweeps))), ..options })
    }
}

impl Options {
    fn observing(&self, graph: &Graph) -> Result<RunOptions> {
        Ok(RunOptions {
            observe: (!self.observe.is_empty())
                .then(|| self.observe.iter().map(|name| name.trim().to_string()).collect()),
            at: self.at.as_ref().map(|at| input::point(graph, "--at", at)).transpose()?,
            from: input::points(graph, "--from", &self.from)?,
            to: input::points(graph, "--to", &self.to)?,
            radius: self.radius.iter().flat_map(|list| list.0.clone()).collect(),
            level: self.level,
            band: self.band,
            profile: self.profile,
            map: self.map,
            ..RunOptions::default()
        })
    }
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<()> {
    let (seed, mut tasks) = (common.seed(), Vec::new());
    for name in &options.graph {
        let graph = options.reading.open(name, &[common.out.as_ref()])?;
        for &beta in &options.beta.0 {
            let (model, observing) = (options.model.spec(beta)?.on(&graph)?, options.observing(&graph)?);
            model.check_run(&observing)?;
            tasks.push((name, graph.clone(), model, observing));
        }
    }
    ensure!(!options.map || tasks.len() == 1, "--map takes one graph and one beta");
    common.picture.check_results(options.map.then(|| &tasks[0].1))?;
    let (mut runs, mut records) = (Vec::new(), Vec::new());
    for (name, graph, model, observing) in &tasks {
        let about = input::introduce(model.as_ref(), graph, name, seed, printer);
        let RunOptions { observe, at, from, to, radius, level, band, profile, map, .. } = observing.clone();
        let run = options.effort.follow(seed, tasks.len(), 1, |effort| {
            model.run(&RunOptions { observe, at, from, to, radius, level, band, profile, map, ..effort })
        })?;
        let record = merged(json!(Run { maps: Default::default(), ..run.clone() }), &about);
        report(&run, printer);
        printer.record(record.clone(), &Value::Null);
        records.push(record);
        runs.push((name.to_string(), run));
    }
    common.picture.runs(&runs, options.map.then(|| &tasks[0].1))?;
    let Some(path) = &common.out else { return Ok(()) };
    let mut tables: Vec<_> =
        options.map.then(|| map_table(&tasks[0].1, &runs[0].1)).into_iter().chain([run_table(&runs)]).collect();
    Document { about: json!({"runs": records}), extras: tables.split_off(1), tables }.write(path)
}

fn report(run: &Run, printer: &Printer) {
    let Run { chains, sweeps, warmup, update, .. } = run;
    match update.as_str() {
        "exact" => printer.say(format_args!("{chains} x {sweeps} independent fields")),
        _ => {
            printer.say(format_args!("{chains} x {sweeps} sweeps of update {update}, after up to {warmup} of warm-up"))
        }
    }
    let rows = run.observables.iter().map(|(name, estimate)| {
        vec![
            name.clone(),
            estimate.to_string(),
            format!("tau {:.2}", estimate.tau),
            format!("R-hat {:.3}", estimate.rhat),
        ]
    });
    printer.table(&rows.collect::<Vec<_>>());
    run.warnings.iter().for_each(|warning| printer.say(format_args!("warning: {warning}")));
}
