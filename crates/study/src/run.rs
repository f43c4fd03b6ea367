//! What a run found, and running a model.

use crate::job::Job;
use crate::session::Session;
use crate::{Estimate, Map, RunOptions};
use cablefield_numerics::{Result, fresh_seed, memory};
use cablefield_sample::Model;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The result of a run. Indexing it by an observable's name gives its [`Estimate`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The model's name.
    pub model: String,
    /// The weight of an edge.
    pub weight: String,
    /// The inverse temperature.
    pub beta: f64,
    /// The seed.
    pub seed: u64,
    /// The name of the update; `exact` for an exact sampler.
    pub update: String,
    /// The number of chains.
    pub chains: usize,
    /// The longest warm-up, in sweeps.
    pub warmup: u64,
    /// The measured sweeps of each chain.
    pub sweeps: u64,
    /// What must be known before using the numbers.
    pub warnings: Vec<String>,
    /// The estimates, by name. A radius or a distance is part of the name, as in `one_arm(8)`.
    pub observables: IndexMap<String, Estimate>,
    /// The maps, by name.
    #[serde(skip_serializing_if = "IndexMap::is_empty", default)]
    pub maps: IndexMap<String, Map>,
    /// The measurements, by name, if they were [kept](RunOptions::keep_series).
    #[serde(skip)]
    pub series: IndexMap<String, Bins>,
}

/// The measurements of one observable. A derived one, like a ratio, is linearised about its estimate.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins {
    /// The sweeps in a bin: 1 up to 16,384 sweeps, and then as many as keep the bins within that number.
    pub size: u64,
    /// For each chain, the mean over each whole bin.
    pub chains: Vec<Vec<f64>>,
}

impl std::ops::Index<&str> for Run {
    type Output = Estimate;

    fn index(&self, name: &str) -> &Estimate {
        &self.observables[name]
    }
}

/// Estimates from a model.
pub trait Study: Model {
    /// Runs chains and estimates observables.
    fn run(&self, options: &RunOptions) -> Result<Run>;
}

impl<M: Model> Study for M {
    fn run(&self, options: &RunOptions) -> Result<Run> {
        (self as &dyn Model).run(options)
    }
}

impl Study for dyn Model + '_ {
    fn run(&self, options: &RunOptions) -> Result<Run> {
        let (session, chains) = (Session::new(options), Vec::from_iter(0..options.chain_count()));
        let job = Job::new(self, options, options.seed.unwrap_or_else(fresh_seed))?;
        memory::require(job.bytes(chains.len()), format_args!("a run of {} chains on this graph", chains.len()))?;
        Job::build_shared_parts(self, options)?;
        let records = job.run(&chains, &session, session.deadline, None)?;
        options.stop.check()?;
        Ok(job.layout.summarise(&job.limits, &chains, records, options.keep_series).0)
    }
}
