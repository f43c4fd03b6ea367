//! Many tasks, cut into independent units of work for threads, shards or other processes.

use crate::job::Job;
use crate::record::Record;
use crate::session::Session;
use crate::store::{Claim, Definition, Entry, Shelf, Store, chain_file};
use crate::{Outcome, Task};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Error, Result, ensure, fresh_seed, invalid, threads};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// Once a stored scan must end, it goes on summarising the tasks that it did not get to for this long.
const PATIENCE: Duration = Duration::from_secs(1);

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
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| invalid!("'{text}' is not a shard like 0/8"))?;
        Self { index, count }.checked()
    }
}

impl Shard {
    fn checked(self) -> Result<Self> {
        ensure!(self.index < self.count, "there is no shard {} of {}: they are counted from 0", self.index, self.count);
        Ok(self)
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
    entries: Vec<Entry>,
    /// For each task, the chains of this shard.
    shares: Vec<Vec<usize>>,
    options: ScanOptions,
    _claim: Option<Claim>,
}

impl Scan {
    /// Checks the tasks, and enters them in the store. The seed, the time and the stop flag of the first task are those
    /// of the whole scan. With no seed it has the store's, or draws one.
    pub fn new(mut tasks: Vec<Task>, options: ScanOptions) -> Result<Self> {
        let given = tasks.first().ok_or_else(|| invalid!("a scan needs at least one graph and one beta"))?.options.seed;
        ensure!(tasks.iter().all(|task| task.options.seed == given), "the tasks of a scan must have the same seed");
        ensure!(options.shard.is_none() || given.is_some(), "a shard needs --seed, so that all shards have the same");
        let shard = options.shard.unwrap_or(Shard { index: 0, count: 1 }).checked()?;
        let (store, mut owners) = (options.store.as_deref().map(Store), (0..shard.count).cycle());
        if let Some(store) = store {
            for (beta, task) in store.betas_of(&tasks)?.into_iter().zip(&mut tasks) {
                if beta != task.model.beta() {
                    *task = task.at(beta)?;
                }
            }
        }
        let stored = store.map_or(Ok(None), Store::seed)?;
        let seed = given.or(stored).unwrap_or_else(fresh_seed);

        let most_asked = store.map(Store::most_asked).transpose()?.unwrap_or_default();
        let (mut entries, mut shares) = (Vec::new(), Vec::new());
        for task in &mut tasks {
            task.options.seed = Some(seed);
            let (job, mut is_ours) = (task.job()?, || owners.next() == Some(shard.index));
            let (chains, together) = (0..job.limits.chains, job.limits.rel_error.map(|_| is_ours()));
            let share: Vec<usize> = chains.filter(|_| together.unwrap_or_else(&mut is_ours)).collect();
            job.require_room(share.len())?;
            shares.push(share);
            let definition = Definition::new(task, &job.layout);
            let mut limits = job.limits;
            if let Some(Store(folder)) = store {
                let shelf = Shelf { folder, definition: &definition, checkpoint_every: None };
                limits.sweeps = shelf.level_sweeps(limits, &most_asked)?;
            }
            if limits != job.limits {
                task.options.sweeps = limits.sweeps;
            }
            entries.push(Entry { definition, limits, about: task.about.clone() });
        }
        // A first chain finds what the model refuses, before that becomes the store's setting.
        if store.is_some() && stored.is_none() {
            let smallest = tasks.iter().min_by_key(|task| task.model.graph().edge_count());
            smallest.map_or(Ok(()), |task| Job::build_shared_parts(task.model(), &task.options))?;
        }
        let _claim = store.map(|store| store.enter(&entries, shard)).transpose()?;
        Ok(Self { tasks, entries, shares, options, _claim })
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.entries[0].definition.layout.seed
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
        (graph.vertex_count() + graph.edge_count()) * unit.chains.len()
    }

    /// The outcomes of what [`Task::run_chains`] returned, in any order. A chain counts once, however often it is given.
    pub fn merge(&self, chains: &[impl AsRef<[u8]>]) -> Result<Vec<Outcome>> {
        let mut found = HashMap::<_, Vec<&[u8]>>::new();
        for bytes in chains.iter().map(AsRef::as_ref) {
            let header =
                chain_file::header(std::io::Cursor::new(bytes)).map_err(|error| error.within("a unit's result"));
            found.entry(header?.definition.identity()).or_default().push(bytes);
        }
        let identities: Vec<_> = self.entries.iter().map(|entry| entry.definition.identity()).collect();
        let known: std::collections::HashSet<_> = identities.iter().collect();
        ensure!(found.keys().all(|identity| known.contains(identity)), "a unit's result is not from this scan");
        let outcome = |task: usize| {
            let entry = &self.entries[task];
            let decode = |bytes| Ok(chain_file::decode(std::io::Cursor::new(bytes), &entry.definition)?.0);
            let records = found.get(&identities[task]).into_iter().flatten().map(decode).collect::<Result<_>>()?;
            Ok(Outcome::new(entry, &self.shares[task], records, self.tasks[task].options.keep_series))
        };
        catch(|| threads::queue(usize::MAX, self.own_tasks().collect(), outcome).into_iter().collect())
    }

    /// The tasks that this shard has a part in.
    fn own_tasks(&self) -> impl Iterator<Item = usize> {
        (0..self.tasks.len()).filter(|&task| !self.shares[task].is_empty())
    }

    fn shelf(&self, task: usize) -> Option<Shelf<'_>> {
        let (definition, checkpoint_every) = (&self.entries[task].definition, self.options.checkpoint_every);
        self.options.store.as_deref().map(|folder| Shelf { folder, definition, checkpoint_every })
    }

    /// Does the work of this shard on the threads, and returns an outcome for each task that it has a part in, in the
    /// order of the tasks. When it is stopped or the time is up, the outcomes say what is missing; only a store so
    /// large that summarising it would hold up the end gives [`Error::Stopped`].
    pub fn run(&self) -> Result<Vec<Outcome>> {
        self.run_with(|| (), |_, _| ())
    }

    /// As [`Scan::run`]. It calls `begin` when the preparations, which no flag can stop, are over; and `each` with a
    /// task's index and outcome, as soon as those before it are known.
    #[doc(hidden)]
    pub fn run_with(&self, begin: impl FnOnce(), each: impl FnMut(usize, &Outcome) + Send) -> Result<Vec<Outcome>> {
        let (session, mut units) = (Session::new(&self.tasks[0].options), self.units());
        catch(|| self.prepare(&units, &session))?;
        begin();
        // Small tasks go first when the time is shared, so that what they leave of theirs goes to the large ones.
        let is_timed = shares_time(&self.tasks[0], &self.options);
        if is_timed {
            units.sort_by_key(|unit| self.size(unit));
        }
        let sweeps = |unit: &Unit| self.entries[unit.task].limits.sweeps.map_or(usize::MAX, |most| most as usize);
        let work = units.iter().map(|unit| self.size(unit).saturating_mul(sweeps(unit).saturating_add(100)));
        let (work, count) = (work.fold(0, usize::saturating_add).saturating_mul(8), units.len());
        let (workers, ended) = (threads::count(work), OnceLock::new());

        let gathered = Mutex::new(HashMap::<usize, Vec<Record>>::new());
        let told = Mutex::new((Vec::new(), HashMap::new(), self.own_tasks().peekable(), each));
        let perform = |(position, unit): (usize, Unit)| {
            let shelf = self.shelf(unit.task);
            if shelf.is_some() && session.is_over() && ended.get_or_init(Instant::now).elapsed() > PATIENCE {
                return Err(Error::Stopped);
            }
            let by = session.deadline.filter(|_| is_timed).map(|deadline| {
                let (now, turns) = (Instant::now(), (count - position).div_ceil(workers));
                now + deadline.saturating_duration_since(now) / turns as u32
            });
            let records = match shelf.is_none() && session.is_over() {
                true => unit.chains.iter().map(|&chain| Record { chain, ..Record::default() }).collect(),
                false => self.tasks[unit.task].job()?.run(&unit.chains, &session, by, shelf.as_ref())?,
            };

            let (share, mut gathered) =
                (&self.shares[unit.task], gathered.lock().unwrap_or_else(PoisonError::into_inner));
            gathered.entry(unit.task).or_default().extend(records);
            if gathered[&unit.task].len() == share.len() {
                let records = (gathered.remove(&unit.task).unwrap_or_default(), drop(gathered)).0;
                let outcome =
                    Outcome::new(&self.entries[unit.task], share, records, self.tasks[unit.task].options.keep_series);
                let (outcomes, early, order, each) = &mut *told.lock().unwrap_or_else(PoisonError::into_inner);
                early.insert(unit.task, outcome);
                while let Some((task, outcome)) = order.peek().and_then(|task| early.remove_entry(task)) {
                    each(task, &outcome);
                    outcomes.push(outcome);
                    order.next();
                }
            }
            Ok(())
        };
        let results = threads::queue(work, units.into_iter().enumerate().collect(), |unit| {
            session.watch(catch(|| perform(unit)))
        });
        let failure = results.into_iter().filter_map(Result::err).min_by_key(|error| *error == Error::Stopped);
        failure.map_or(Ok(told.into_inner().unwrap_or_else(PoisonError::into_inner).0), Err)
    }

    /// Finds a damaged file now and not hours later, and builds what the chains of each task share.
    fn prepare(&self, units: &[Unit], session: &Session) -> Result<()> {
        let check = |unit: &Unit| match self.shelf(unit.task) {
            Some(shelf) if !session.is_over() => unit.chains.iter().try_for_each(|&chain| shelf.load(chain).map(drop)),
            _ => Ok(()),
        };
        let size = if self.options.store.is_some() { usize::MAX } else { 0 };
        threads::queue(size, units.iter().collect(), check).into_iter().collect::<Result<()>>()?;
        let mut tasks = self.own_tasks().map(|task| &self.tasks[task]).take_while(|_| !session.is_over());
        tasks.try_for_each(|task| Job::build_shared_parts(task.model(), &task.options))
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
