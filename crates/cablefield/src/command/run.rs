//! `cablefield run`.

use super::about::About;
use super::effort::{Effort, advancing};
use super::ending::{complain, raise_on_signals};
use super::input::{self, GRAPH_HELP, Reading};
use super::model::ModelOptions;
use super::printer::Printer;
use super::values::{self, LevelList, List};
use super::{Common, UNFINISHED, report};
use crate::{
    Error, Estimators, Graph, Level, OBSERVABLES, Outcome, Result, Route, RunOptions, Scan, ScanOptions, Shard, Task,
};
use cablefield_numerics::ensure;
use clap::Args;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

#[derive(Args)]
#[command(after_help = observables_help())]
pub(super) struct Options {
    #[command(flatten)]
    model: ModelOptions,
    #[arg(long, required = true, help = GRAPH_HELP)]
    graph: Vec<String>,
    /// The inverse temperature, a list like 0.7,0.75 or a range like 0.70:0.80:0.01; the model's other numbers take those too
    #[arg(long, default_value = "1", value_parser = values::list)]
    beta: List,
    /// The observables, or `none`
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Observing")]
    observe: Vec<String>,
    /// The point x; the centre unless given
    #[arg(long, value_name = "POINT", help_heading = "Observing")]
    at: Option<String>,
    /// Average the observables of x over the vertices within R of it; on a lattice, in the sup norm
    #[arg(long, value_name = "R", value_parser = values::number, help_heading = "Observing")]
    around: Option<f64>,
    /// Measure relative to this point, and not to the boundary; or one side of a crossing
    #[arg(long, value_name = "WHERE", help_heading = "Observing")]
    from: Vec<String>,
    /// The other side of a crossing
    #[arg(long, value_name = "WHERE", help_heading = "Observing")]
    to: Vec<String>,
    /// The radii of one_arm and chemical_distance, or the distances of a profile or of vortex_correlation
    #[arg(long, value_name = "LIST", value_parser = values::list, help_heading = "Observing")]
    radius: Vec<List>,
    /// The thresholds at which cluster_volume and capacity give their tails
    #[arg(long, value_name = "LIST", value_parser = values::list, help_heading = "Observing")]
    threshold: Vec<List>,
    /// Clusters are above this level, and not by sign; or above each of a list like -1,-2 or a range like -2:-0.1:0.1
    #[arg(long, value_parser = values::levels, help_heading = "Observing")]
    level: Vec<LevelList>,
    /// The levels of the two-valued set, like -2lambda,2lambda; -pi/2,pi/2 unless given
    #[arg(long, value_name = "LOW,HIGH", value_parser = values::pair, help_heading = "Observing")]
    band: Option<[Level; 2]>,
    /// Give the observables of a point against the distance from the boundary, or from --from: on a lattice, along the axes
    #[arg(long, help_heading = "Observing")]
    profile: bool,
    /// Give the observables of a point at every vertex, in --out
    #[arg(long, requires = "out", help_heading = "Observing")]
    map: bool,
    /// auto, which uses all translations of a torus and integrates out Villain's spin wave; or plain, which does neither
    #[arg(long, default_value = "auto", help_heading = "Observing")]
    estimator: Estimators,
    /// lazy, which grows only the cluster of x, in a box of any size; whole, which draws whole fields; or auto
    #[arg(long, default_value = "auto", help_heading = "Observing")]
    route: Route,
    #[command(flatten)]
    effort: Effort,
    /// Keep checkpoints and series in this folder; the same command resumes from it, and a larger one extends it
    #[arg(long, value_name = "DIR", help_heading = "Long runs")]
    store: Option<PathBuf>,
    /// Do share I of N, counted from 0; it needs --seed
    #[arg(long, value_name = "I/N", help_heading = "Long runs")]
    shard: Option<Shard>,
    /// The time between checkpoints; unless given it grows to a minute
    #[arg(long, value_name = "TIME", value_parser = values::duration, requires = "store", help_heading = "Long runs")]
    checkpoint_every: Option<Duration>,
    #[command(flatten)]
    reading: Reading,
}

fn observables_help() -> String {
    OBSERVABLES.iter().fold("Observables:".to_string(), |help, (name, meaning)| format!("{help}\n  {name:22}{meaning}"))
}

impl Options {
    fn observing(&self, graph: &Graph, effort: RunOptions) -> Result<RunOptions> {
        Ok(RunOptions {
            observe: (!self.observe.is_empty())
                .then(|| self.observe.iter().map(|name| name.trim().to_string()).collect()),
            at: self.at.as_ref().map(|at| input::point(graph, "--at", at)).transpose()?,
            from: input::points(graph, "--from", &self.from)?,
            to: input::points(graph, "--to", &self.to)?,
            radius: self.radius.iter().flat_map(|list| list.0.clone()).collect(),
            threshold: self.threshold.iter().flat_map(|list| list.0.clone()).collect(),
            written_levels: self.level.iter().flat_map(|list| list.0.clone()).collect(),
            written_band: self.band,
            profile: self.profile,
            map: self.map,
            around: self.around,
            estimator: self.estimator,
            route: self.route,
            ..effort
        })
    }
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<u8> {
    let started = Instant::now();
    let specs = options.model.grid(&options.beta.0, common.out.as_ref())?;
    let count = options.graph.len() * specs.len();
    ensure!(!options.map || count == 1, "--map takes one graph and one beta, and one value of each other number");
    let open = |name: &String| options.reading.open(name, &[common.out.as_ref()]);
    let graphs = options.graph.iter().map(open).collect::<Result<Vec<_>>>()?;
    common.picture.check_results(options.map.then(|| &graphs[0]))?;

    let bar = options.effort.bar(count as f64 / options.shard.map_or(1.0, |shard| shard.count as f64));
    let signalled = Arc::new(AtomicBool::new(false));
    let mut effort = options.effort.options(common.seed);
    effort.time = effort.time.map(|time| time.saturating_sub(started.elapsed()));
    effort.stop = signalled.clone().into();
    effort.progress = advancing(&bar);
    let mut tasks = Vec::new();
    for (name, graph) in options.graph.iter().zip(&graphs) {
        let own = options.observing(graph, effort.clone())?;
        for spec in &specs {
            let mut task = Task::new(name, graph, spec, own.clone())?;
            task.about = serde_json::json!(About::new(task.model(), graph, name));
            tasks.push(task);
        }
    }
    let Options { store, shard, checkpoint_every, .. } = options;
    let scan =
        Scan::new(tasks, ScanOptions { store: store.clone(), shard: *shard, checkpoint_every: *checkpoint_every })?;
    let show = |_, outcome: &Outcome| bar.suspend(|| report::show(outcome, printer));
    let outcomes = match scan.run_with(|| raise_on_signals(&signalled), show) {
        Err(Error::Stopped) => None,
        other => Some(other?),
    };
    bar.finish_and_clear();

    // With no store, a run that meets --time has reached its first limit, and is all that there will be.
    let lacks = outcomes.as_ref().is_none_or(|outcomes| outcomes.iter().any(|outcome| outcome.missing.is_some()));
    let is_signalled = effort.stop.check().is_err();
    let is_unfinished = (lacks && store.is_some()) || (is_signalled && (lacks || effort.most_sweeps().is_none()));
    if let Some(outcomes) = &outcomes {
        report::write(outcomes, options.map.then(|| &graphs[0]), common)?;
    }
    if !is_unfinished {
        return Ok(0);
    }
    match store {
        Some(store) => {
            complain(format_args!("unfinished: it is saved in {}, and the same command resumes it", store.display()))
        }
        None => complain("unfinished: it was stopped, and with no --store it cannot be resumed"),
    }
    Ok(UNFINISHED)
}
