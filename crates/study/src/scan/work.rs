//! Doing the units of a scan on the threads, and telling each task's outcome in order as soon as it is known.

use super::{Scan, Unit, shares_time};
use crate::Outcome;
use crate::cutoff::Cutoff;
use crate::job::Job;
use crate::record::Record;
use cablefield_numerics::{Error, Result, threads};
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// Once a stored scan must end, it goes on summarising the tasks that it did not get to for this long.
const PATIENCE: Duration = Duration::from_secs(1);

impl Scan {
    /// Does the work of this shard on the threads, and returns an outcome for each task that it has a part in, in the
    /// order of the tasks. When it is stopped or the time is up, the outcomes say what is missing; only a store so
    /// large that summarising it would hold up the end gives [`Error::Stopped`].
    pub fn run(&self) -> Result<Vec<Outcome>> {
        self.run_with(|| (), |_, _| ())
    }

    /// As [`Scan::run`]. It calls `begin` when the preparations, which no flag can stop, are over; and `each` with a
    /// task's index and outcome, as soon as those before it are known.
    pub fn run_with(&self, begin: impl FnOnce(), each: impl FnMut(usize, &Outcome) + Send) -> Result<Vec<Outcome>> {
        let cutoff = Cutoff::new(&self.tasks[0].options);
        let mut units = self.units();
        cutoff.watch(|| self.prepare(&units, &cutoff))?;
        begin();

        // Small tasks go first when the time is shared, so that what they leave of theirs goes to the large ones.
        let is_timed = shares_time(&self.tasks[0], &self.options);
        if is_timed {
            units.sort_by_key(|unit| self.size(unit));
        }
        let work = self.work(&units);
        let workers = threads::count(work);
        let count = units.len();

        let first_seen_over = OnceLock::new();
        let gathered = Mutex::new(HashMap::new());
        let in_order = Mutex::new(InOrder::new(self.own_tasks().collect(), each));
        let perform = |position: usize, unit: Unit| {
            if self.store.is_some()
                && cutoff.has_come()
                && first_seen_over.get_or_init(Instant::now).elapsed() > PATIENCE
            {
                return Err(Error::Stopped);
            }
            let turns_left = (count - position).div_ceil(workers);
            let own_cutoff = if is_timed { cutoff.first_of(turns_left) } else { cutoff.clone() };
            let records = self.run_unit(&unit, &own_cutoff)?;
            if let Some(records) = self.gather(&gathered, unit.task, records) {
                let outcome = self.outcome(unit.task, records);
                lock(&in_order).add(unit.task, outcome);
            }
            Ok(())
        };
        let numbered = units.into_iter().enumerate().collect();
        let results = threads::queue(work, numbered, |(position, unit)| cutoff.watch(|| perform(position, unit)));

        // One failure stops the other units, and is the one to report.
        match results.into_iter().filter_map(Result::err).min_by_key(|error| *error == Error::Stopped) {
            Some(failure) => Err(failure),
            None => Ok(std::mem::take(&mut lock(&in_order).told)),
        }
    }

    /// Finds a damaged file now and not hours later, and builds what the chains of each task share.
    fn prepare(&self, units: &[Unit], cutoff: &Cutoff) -> Result<()> {
        if let Some(store) = &self.store {
            let check = |unit: &Unit| {
                if cutoff.has_come() {
                    return Ok(());
                }
                let definition = &self.requests[unit.task].definition;
                unit.chains.iter().try_for_each(|&chain| store.load(definition, chain).map(drop))
            };
            threads::queue(usize::MAX, units.iter().collect(), check).into_iter().collect::<Result<()>>()?;
        }
        for task in self.own_tasks() {
            if cutoff.has_come() {
                break;
            }
            let route = self.requests[task].definition.layout.route;
            Job::build_shared_parts(self.tasks[task].model(), &self.tasks[task].options, route)?;
        }
        Ok(())
    }

    /// About the work of these units, with a warm-up, as [`threads`] measures it.
    fn work(&self, units: &[Unit]) -> usize {
        let of_unit = |unit: &Unit| {
            let sweeps = self.requests[unit.task].limits.sweeps.map_or(usize::MAX, |most| most as usize);
            self.size(unit).saturating_mul(sweeps.saturating_add(100))
        };
        units.iter().map(of_unit).fold(0, usize::saturating_add).saturating_mul(8)
    }

    fn run_unit(&self, unit: &Unit, cutoff: &Cutoff) -> Result<Vec<Record>> {
        if self.store.is_none() && cutoff.has_come() {
            return Ok(unit.chains.iter().map(|&chain| Record { chain, ..Record::default() }).collect());
        }
        let mut job = self.tasks[unit.task].job()?;
        job.stored_as = self.store.as_ref().map(|store| (store, &self.requests[unit.task].definition));
        job.run(&unit.chains, cutoff)
    }

    /// Adds the records of a unit to those of its task, and returns them all if they were the last.
    fn gather(
        &self,
        gathered: &Mutex<HashMap<usize, Vec<Record>>>,
        task: usize,
        records: Vec<Record>,
    ) -> Option<Vec<Record>> {
        let mut gathered = lock(gathered);
        let so_far = gathered.entry(task).or_default();
        so_far.extend(records);
        if so_far.len() == self.shares[task].len() { gathered.remove(&task) } else { None }
    }
}

/// Holds outcomes back until those of all earlier tasks have been told.
struct InOrder<F> {
    tasks: Vec<usize>,
    tell: F,
    told: Vec<Outcome>,
    early: HashMap<usize, Outcome>,
}

impl<F: FnMut(usize, &Outcome)> InOrder<F> {
    fn new(tasks: Vec<usize>, tell: F) -> Self {
        Self { tasks, tell, told: Vec::new(), early: HashMap::new() }
    }

    fn add(&mut self, task: usize, outcome: Outcome) {
        self.early.insert(task, outcome);
        while let Some(&next) = self.tasks.get(self.told.len())
            && let Some(outcome) = self.early.remove(&next)
        {
            (self.tell)(next, &outcome);
            self.told.push(outcome);
        }
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
