//! What a run found, and running a model.

use crate::cutoff::Cutoff;
use crate::job::Job;
use crate::{Array, Estimate, Fields, Map, Route, RunOptions};
use cablefield_numerics::gamma::Linearised;
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, Stop, fresh_seed};
use cablefield_sample::{Model, Update};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The result of a run. Indexing it by an observable's name gives its [`Estimate`].
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*, cablefield_study::*}; }
/// use cablefield::{Graph, RunOptions, Study, Villain};
///
/// let options = RunOptions { seed: Some(1), sweeps: Some(2000), ..Default::default() };
/// let run = Villain::new(&Graph::named("torus:8x8")?, 0.752)?.run(&options)?;
/// println!("{run}");
/// assert!(run["susceptibility"].error.is_some());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The model's name.
    pub model: String,
    /// The weight of an edge.
    pub weight: String,
    /// The inverse temperature.
    pub beta: f64,
    /// The model's other numbers, like its `mass`.
    #[serde(skip_serializing_if = "IndexMap::is_empty", default)]
    pub parameters: IndexMap<String, f64>,
    /// The vertices along the first axis of a lattice, or of a tiling that is periodic along it.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub side: Option<usize>,
    /// The number of vertices. Only a result that was pickled by 0.1 lacks it.
    #[serde(default)]
    pub vertices: Option<usize>,
    /// The level that clusters are above, if it has just one. Several are in its [`arrays`](Run::arrays).
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub level: Option<f64>,
    /// The seed.
    pub seed: u64,
    /// The name of the update; `exact` for an exact sampler.
    pub update: String,
    /// The route that it took: lazy or whole.
    #[serde(default = "Route::whole", skip_serializing_if = "Route::is_whole")]
    pub route: Route,
    /// The number of chains.
    pub chains: usize,
    /// The longest warm-up, in sweeps.
    pub warmup: u64,
    /// The measured sweeps of each chain.
    pub sweeps: u64,
    /// What must be known before using the numbers.
    pub warnings: Vec<String>,
    /// What the numbers mean on this graph: the angle that others are measured from, or how distances are taken.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub conventions: Vec<String>,
    /// The estimates, by key. That is an observable's name, or for one of several numbers like `one_arm(8)`.
    pub observables: IndexMap<String, Estimate>,
    /// The observables that have several numbers, by name.
    #[serde(skip_serializing_if = "IndexMap::is_empty", default)]
    pub arrays: IndexMap<String, Array>,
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
    /// For each chain, the mean over each whole bin. For the variance of single sweeps, see [`Estimate::variance`].
    pub chains: Vec<Vec<f64>>,
    /// The part of the estimate's error that these bins do not show, to be added in quadrature to theirs.
    pub allowance: f64,
}

impl Bins {
    pub(crate) fn new(Linearised { analysis, bin_size, mut bins }: Linearised, estimate: &Estimate) -> Self {
        bins.iter_mut().flatten().for_each(|bin| *bin += analysis.mean);
        let excess = estimate.error.map_or(0.0, |error| error.powi(2) - analysis.error.powi(2));
        Self { size: bin_size, chains: bins, allowance: excess.max(0.0).sqrt() }
    }
}

impl Run {
    /// The estimates of an observable that has several numbers, each with its radius, distance, state, axis or place.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*, cablefield_study::*}; }
    /// use cablefield::{Gff, Graph, RunOptions, Study};
    ///
    /// let options = RunOptions { radius: vec![1.0, 3.0], sweeps: Some(500), seed: Some(1), ..Default::default() };
    /// let run = Gff::new(&Graph::named("box:9x9")?, 1.0)?.run(&options)?;
    /// assert_eq!(run.array("one_arm").unwrap()[1], (3.0, run["one_arm(3)"]));
    /// println!("{run}");
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn array(&self, name: &str) -> Option<Vec<(f64, Estimate)>> {
        let Array { coordinates, keys, .. } = self.arrays.get(name)?;
        coordinates.iter().zip(keys).map(|(&coordinate, key)| Some((coordinate, *self.observables.get(key)?))).collect()
    }

    /// All that the run displays but its first line: the sweeps, a row for each estimate, the conventions and warnings.
    pub fn findings(&self) -> String {
        let Self { chains, sweeps, warmup, update, .. } = self;
        if *sweeps == 0 && self.observables.values().all(|estimate| estimate.mean.is_nan()) {
            return format!("nothing is measured yet: {}", self.warnings.join("; "));
        }
        let mut lines = vec![match update.as_str() {
            _ if self.route == Route::Lazy => format!("{chains} x {sweeps} independent clusters"),
            "exact" => format!("{chains} x {sweeps} independent fields"),
            _ => format!("{chains} x {sweeps} sweeps of update {update}, after up to {warmup} of warm-up"),
        }];
        let cells = |(key, estimate): (&String, &Estimate)| {
            let Estimate { tau, rhat, .. } = estimate;
            [key.clone(), estimate.to_string(), format!("tau {tau:.2}"), format!("R-hat {rhat:.3}")]
        };
        let rows: Vec<_> = self.observables.iter().map(cells).collect();
        let [keys, values, taus] =
            [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        for [key, value, tau, rhat] in rows {
            lines.push(format!("  {key:keys$}  {value:values$}  {tau:taus$}  {rhat}"));
        }
        lines.extend(self.conventions.iter().map(|convention| format!("note: {convention}")));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.join("\n")
    }
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at beta = {}, seed {}\n{}", self.model, self.beta, self.seed, self.findings())
    }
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

    /// The fields of one chain, one for each sweep after its warm-up. [`Fields::new`] has more options.
    fn fields(&self, seed: u64) -> Result<Fields> {
        Fields::new(self.shared(), seed, Update::Auto, None, 1, &Stop::default())
    }
}

impl<M: Model> Study for M {
    fn run(&self, options: &RunOptions) -> Result<Run> {
        (self as &dyn Model).run(options)
    }
}

impl Study for dyn Model + '_ {
    fn run(&self, options: &RunOptions) -> Result<Run> {
        let cutoff = Cutoff::new(options).first_of(1);
        let chains = Vec::from_iter(0..options.chain_count());
        let job = Job::new(self, options, options.seed.unwrap_or_else(fresh_seed))?;
        job.require_room(chains.len())?;
        Job::build_shared_parts(self, options, job.layout.route)?;
        let records = job.run(&chains, &cutoff)?;
        options.stop.check()?;
        let (run, _) = catch(|| Ok(job.layout.summarise(&job.limits, &chains, records, options.keep_series)))?;
        Ok(run)
    }
}
