//! One point of a scan: a model on a graph, at one β and one value of each other number, with what to measure.

use crate::cutoff::Cutoff;
use crate::job::Job;
use crate::record::Record;
use crate::store::{Definition, Request, Store, chain_file};
use crate::{ModelSpec, Run, RunOptions};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_sample::Model;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::Path;

/// One point of a [`Scan`](crate::Scan).
pub struct Task {
    /// The name of the graph. In a store, one name stands for one graph.
    pub graph: String,
    /// Anything else to say of it. It is stored, and comes back in its [`Outcome`].
    pub about: Value,
    /// The fingerprint of the graph with its boundary, before the model pinned any vertex.
    pub(crate) given: u64,
    pub(crate) spec: ModelSpec,
    pub(crate) model: Box<dyn Model>,
    pub(crate) options: RunOptions,
}

/// What has been found of a [`Task`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// The name of the graph.
    pub graph: String,
    /// The task's [`about`](Task::about).
    pub about: Value,
    /// The estimates. If no chain has begun, it has none and its means are NaN.
    pub run: Run,
    /// What it lacks, if it is unfinished. The run's warnings say it too.
    pub missing: Option<String>,
}

impl Task {
    /// The options of its run.
    pub fn options(&self) -> &RunOptions {
        &self.options
    }

    /// The model of `spec` on a graph, which is known by `name`.
    pub fn new(name: &str, graph: &Graph, spec: &ModelSpec, options: RunOptions) -> Result<Self> {
        let model = spec.on(graph)?;
        let given = graph.fingerprint_with_boundary();
        Ok(Self { graph: name.to_string(), about: json!({"graph": name}), given, spec: spec.clone(), model, options })
    }

    /// The same task with its model's numbers spelled otherwise.
    pub(crate) fn with(&self, spec: &ModelSpec) -> Result<Self> {
        let task = Self::new(&self.graph, self.model.graph(), spec, self.options.clone())?;
        Ok(Self { about: self.about.clone(), given: self.given, ..task })
    }

    /// Its model.
    pub fn model(&self) -> &dyn Model {
        self.model.as_ref()
    }

    /// Runs the chains of one [`Unit`](crate::Unit), in any process, and returns the bytes of each for
    /// [`Scan::merge`](crate::Scan::merge). The options must have the [scan's seed](crate::Scan::seed); their time is
    /// for this call alone. With the scan's `store`, the chains resume from it and are kept in it.
    ///
    /// Running a unit twice, even at once, does no harm. One that is stopped returns what it has.
    pub fn run_chains(&self, chains: &[usize], store: Option<&Path>) -> Result<Vec<Vec<u8>>> {
        let Some(folder) = store else { return self.run_as_spelled(chains, None) };
        let store = Store::new(folder, None);
        let respelled = store.respelled(std::slice::from_ref(self))?.remove(0);
        respelled.as_ref().unwrap_or(self).run_as_spelled(chains, Some(&store))
    }

    fn run_as_spelled(&self, chains: &[usize], store: Option<&Store>) -> Result<Vec<Vec<u8>>> {
        let cutoff = Cutoff::new(&self.options).first_of(1);
        let mut job = self.job()?;
        let count = job.limits.chains;
        ensure!(chains.iter().all(|&chain| chain < count), "the task has only {count} chains");
        ensure!(
            job.limits.rel_error.is_none() || chains.iter().copied().eq(0..count),
            "with a relative error, the chains of a task must run together"
        );
        job.require_room(chains.len())?;
        Job::build_shared_parts(self.model(), &self.options, job.layout.route)?;
        let mut definition = Definition::new(self, &job.layout);
        if let Some(store) = store {
            definition.shorten_name(store.first_numbers()?.as_ref());
            job.limits.sweeps = store.level_sweeps(&definition, job.limits, &store.most_asked()?)?;
            job.stored_as = Some((store, &definition));
        }
        let records = job.run(chains, &cutoff)?;
        let encode = |record| chain_file::encode(&definition, record, &[]);
        records.iter().map(encode).collect::<Result<_, _>>().map_err(|cause| invalid!("cannot pack a chain: {cause}"))
    }

    pub(crate) fn job(&self) -> Result<Job<'_>> {
        let seed = self.options.seed.ok_or_else(|| invalid!("a part of a scan needs the scan's seed"))?;
        Job::new(self.model(), &self.options, seed)
    }
}

impl Outcome {
    /// The outcome of the records of the chains in `share`.
    pub(crate) fn new(request: &Request, share: &[usize], records: Vec<Record>, keep_series: bool) -> Self {
        let (run, missing) = request.definition.layout.summarise(&request.limits, share, records, keep_series);
        Self { graph: request.definition.graph.clone(), about: request.about.clone(), run, missing }
    }
}
