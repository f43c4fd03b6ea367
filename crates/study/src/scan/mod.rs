//! Many tasks, cut into independent units of work for threads, shards or other processes.

mod work;

use crate::job::Job;
use crate::record::Record;
use crate::store::{Definition, Request, Store, chain_file};
use crate::{Outcome, Route, Task};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Error, Result, ensure, fresh_seed, invalid, threads};
use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::path::PathBuf;
use std::time::Duration;

/// One of several equal shares of a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Which, from 0.
    pub index: usize,
    /// Of how many.
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = Error;

    /// Reads `I/N`.
    fn from_str(text: &str) -> Result<Self> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) => Self { index, count }.checked(),
            _ => Err(invalid!("'{text}' is not a shard like 0/8")),
        }
    }
}

impl Shard {
    fn checked(self) -> Result<Self> {
        ensure!(self.index < self.count, "there is no shard {} of {}: they are counted from 0", self.index, self.count);
        Ok(self)
    }

    /// Its chains of each task. Chains are dealt to the shards in turn, but those of a task with a relative error are
    /// dealt as one, since they are tested together.
    fn shares(self, tasks: &[Task]) -> Result<Vec<Vec<usize>>> {
        let mut shares = Vec::new();
        let mut dealt = 0;
        for task in tasks {
            task.options.check()?;
            let chains = Vec::from_iter(0..task.options.chain_count());
            let hand_size = if task.options.rel_error.is_some() { chains.len() } else { 1 };
            let mut share = Vec::new();
            for hand in chains.chunks(hand_size) {
                if dealt % self.count == self.index {
                    share.extend(hand);
                }
                dealt += 1;
            }
            shares.push(share);
        }
        Ok(shares)
    }
}

/// Where a scan is kept, and how much of it is done here.
#[derive(Clone, Debug, Default)]
pub struct ScanOptions {
    /// The folder to resume from and to keep the chains in.
    pub store: Option<PathBuf>,
    /// The share to do; all unless given. It needs a seed.
    pub shard: Option<Shard>,
    /// The time between checkpoints. Unless given it grows to a minute, or to what keeps their cost below 1%.
    pub checkpoint_every: Option<Duration>,
}

/// Work that depends on no other: one chain of a task, or those that must keep abreast.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The index of the task.
    pub task: usize,
    /// The numbers of the chains.
    pub chains: Vec<usize>,
}

/// Tasks that are run together. Each result is that of [`Study::run`](crate::Study::run), bit for bit, however the
/// work is shared out or interrupted.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_study::*}; }
/// use cablefield::Graph;
/// use cablefield::{ModelSpec, RunOptions, Scan, ScanOptions, Task};
///
/// let graph = Graph::named("torus:8x8")?;
/// let options = RunOptions { sweeps: Some(500), seed: Some(1), ..Default::default() };
/// let task = |beta| Task::new("torus:8x8", &graph, &ModelSpec::new("villain", beta), options.clone());
/// let scan = Scan::new(vec![task(0.7)?, task(0.8)?], ScanOptions::default())?;
///
/// // Each unit could be sent to another machine.
/// let mut chains = Vec::new();
/// for unit in scan.units() {
///     chains.extend(scan.tasks()[unit.task].run_chains(&unit.chains, None)?);
/// }
/// assert_eq!(scan.merge(&chains)?, scan.run()?);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
pub struct Scan {
    tasks: Vec<Task>,
    /// Each task as a store keeps it.
    requests: Vec<Request>,
    /// For each task, the chains of this shard.
    shares: Vec<Vec<usize>>,
    options: ScanOptions,
    store: Option<Store>,
}

impl Scan {
    /// Checks the tasks, and enters them in the store. The seed, the time and the stop flag of the first task are those
    /// of the whole scan. With no seed it has the store's, or draws one.
    pub fn new(mut tasks: Vec<Task>, options: ScanOptions) -> Result<Self> {
        let given = tasks.first().ok_or_else(|| invalid!("a scan needs at least one graph and one beta"))?.options.seed;
        ensure!(tasks.iter().all(|task| task.options.seed == given), "the tasks of a scan must have the same seed");
        ensure!(options.shard.is_none() || given.is_some(), "a shard needs --seed, so that all shards have the same");
        let shard = options.shard.unwrap_or(Shard { index: 0, count: 1 }).checked()?;

        let mut store = options.store.as_deref().map(|folder| Store::new(folder, options.checkpoint_every));
        let mut first_numbers = None;
        let mut stored_seed = None;
        let mut most_asked = HashMap::new();
        if let Some(store) = &store {
            for (respelled, task) in store.respelled(&tasks)?.into_iter().zip(&mut tasks) {
                if let Some(respelled) = respelled {
                    *task = respelled;
                }
            }
            first_numbers = store.first_numbers()?;
            stored_seed = store.seed()?;
            most_asked = store.most_asked()?;
        }
        let seed = given.or(stored_seed).unwrap_or_else(fresh_seed);

        let shares = shard.shares(&tasks)?;
        let mut requests = Vec::new();
        for (task, share) in tasks.iter_mut().zip(&shares) {
            task.options.seed = Some(seed);
            let job = task.job()?;
            job.require_room(share.len())?;
            let mut definition = Definition::new(task, &job.layout);
            definition.shorten_name(first_numbers.as_ref());
            let mut limits = job.limits;
            if let Some(store) = &store {
                limits.sweeps = store.level_sweeps(&definition, limits, &most_asked)?;
            }
            if limits != job.limits {
                task.options.sweeps = limits.sweeps;
            }
            requests.push(Request { definition, limits, about: task.about.clone() });
        }

        if let Some(store) = &mut store {
            // A first chain finds what the model refuses, before that becomes the store's setting.
            if stored_seed.is_none()
                && let Some((smallest, request)) =
                    tasks.iter().zip(&requests).min_by_key(|(task, _)| task.model.graph().edge_count())
            {
                Job::build_shared_parts(smallest.model(), &smallest.options, request.definition.layout.route)?;
            }
            store.enter(&requests, shard)?;
        }
        Ok(Self { tasks, requests, shares, options, store })
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.requests[0].definition.layout.seed
    }

    /// The tasks, which now have the seed.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The work of this shard, the longest first.
    pub fn units(&self) -> Vec<Unit> {
        let mut units = Vec::new();
        for (task, share) in self.shares.iter().enumerate() {
            let size = if keeps_abreast(&self.tasks[task], &self.options) { share.len().max(1) } else { 1 };
            units.extend(share.chunks(size).map(|chains| Unit { task, chains: chains.to_vec() }));
        }
        units.sort_by_key(|unit| std::cmp::Reverse(self.size(unit)));
        units
    }

    /// About the work of one sweep of each of its chains.
    fn size(&self, unit: &Unit) -> usize {
        let graph = self.tasks[unit.task].model.graph();
        let layout = &self.requests[unit.task].definition.layout;
        let edges = if layout.route == Route::Lazy { 0 } else { graph.edge_count() };
        (layout.sweep_size() + edges) * unit.chains.len()
    }

    /// The outcomes of what [`Task::run_chains`] returned, in any order. A chain counts once, however often it is given.
    pub fn merge(&self, chains: &[impl AsRef<[u8]>]) -> Result<Vec<Outcome>> {
        let identities: Vec<String> = self.requests.iter().map(|request| request.definition.identity()).collect();
        let known: HashSet<&String> = identities.iter().collect();
        let mut found = HashMap::<String, Vec<&[u8]>>::new();
        for bytes in chains.iter().map(AsRef::as_ref) {
            let header = chain_file::header(Cursor::new(bytes)).map_err(|error| error.within("a unit's result"))?;
            let identity = header.definition.identity();
            ensure!(known.contains(&identity), "a unit's result is not from this scan");
            found.entry(identity).or_default().push(bytes);
        }
        let outcome = |task: usize| {
            let mut records = Vec::new();
            for bytes in found.get(&identities[task]).into_iter().flatten() {
                let (record, _) = chain_file::decode(Cursor::new(bytes), &self.requests[task].definition)?;
                records.push(record);
            }
            Ok(self.outcome(task, records))
        };
        catch(|| threads::queue(usize::MAX, self.own_tasks().collect(), outcome).into_iter().collect())
    }

    fn outcome(&self, task: usize, records: Vec<Record>) -> Outcome {
        Outcome::new(&self.requests[task], &self.shares[task], records, self.tasks[task].options.keep_series)
    }

    /// The tasks that this shard has a part in.
    fn own_tasks(&self) -> impl Iterator<Item = usize> {
        (0..self.tasks.len()).filter(|&task| !self.shares[task].is_empty())
    }
}

/// Whether each task gets a part of the time. If there is a store and an end, they can wait for the next invocation.
fn shares_time(task: &Task, options: &ScanOptions) -> bool {
    let has_end = task.options.sweeps.is_some() || task.options.rel_error.is_some();
    task.options.time.is_some() && !(options.store.is_some() && has_end)
}

/// Whether the chains of a task are one unit.
fn keeps_abreast(task: &Task, options: &ScanOptions) -> bool {
    task.options.rel_error.is_some() || shares_time(task, options)
}
