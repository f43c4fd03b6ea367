//! One chain at work: it warms up, measures, and is saved now and then. It can be left after any sweep.

use crate::cutoff::Cutoff;
use crate::job::Job;
use crate::map::Batches;
use crate::observables::Snapshot;
use crate::observables::lazy::LazyPlan;
use crate::record::Record;
use cablefield_numerics::series::Series;
use cablefield_numerics::{Error, Key, Result};
use cablefield_sample::{Party, Start, Warming};
use std::time::{Duration, Instant};

/// Checkpoints begin this close together, and then thin out until they are the second apart.
const CHECKPOINT_GAPS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(60)];

/// The work between two checkpoints lasts at least this many times as long as writing one.
const WORK_A_CHECKPOINT: u32 = 200;

/// On the lazy route the threads share a batch of clusters. It is sized to last about this long, and has at most so many.
const BATCH_TIME: Duration = Duration::from_millis(200);
const LARGEST_BATCH: u64 = 1 << 14;

pub(crate) struct Walker<'a> {
    job: &'a Job<'a>,
    key: Key,
    pub record: Record,
    /// It is made when it is first needed, from `saved` if the record is not empty. The lazy route has none.
    party: Option<Party>,
    saved: Vec<Vec<u8>>,
    /// On the lazy route, the size of the next batch. It changes no number.
    batch: u64,
    /// The steps that the store has.
    stored: u64,
    started: Instant,
    checkpoint: Instant,
}

impl<'a> Walker<'a> {
    /// The chain of this number, as far as the store has it.
    pub fn new(job: &'a Job<'a>, number: usize) -> Result<Self> {
        let fresh = || {
            let series = job.layout.contents.quantities.iter().map(|quantity| Series::new(quantity.width)).collect();
            (Record { chain: number, series, ..Record::default() }, Vec::new())
        };
        let loaded = match job.stored_as {
            Some((store, task)) => store.load(task, number)?,
            None => None,
        };
        let (record, saved) = loaded.unwrap_or_else(fresh);
        if record.sweeps > 0
            && let Some(progress) = &job.options.progress
        {
            progress(record.sweeps);
        }
        let key = job.model.key(job.layout.seed).named("chain").with(number as u64);
        let now = Instant::now();
        let stored = record.steps();
        let mut walker = Self { job, key, record, party: None, saved, batch: 1, stored, started: now, checkpoint: now };
        if job.plan.lazy.is_some() {
            walker.record.is_exact = true;
            walker.record.warming = Warming::needless();
            walker.plan_checkpoint(Duration::ZERO);
        }
        Ok(walker)
    }

    fn wake(&mut self) -> Result<Party> {
        let Job { model, options, layout, .. } = self.job;
        self.started = Instant::now();
        self.plan_checkpoint(Duration::from_nanos(10 * layout.vertices as u64));
        let start = if self.record.chain % 2 == 1 { Start::Hot(self.key.named("start")) } else { Start::Cold };
        if self.record.steps() > 0 {
            let mut party = Party::restore(*model, options.update, &std::mem::take(&mut self.saved))?;
            self.record.warming.try_if_untried(&mut party, *model, start, options.update, self.key)?;
            return Ok(party);
        }
        let party = Party::for_run(*model, start, options.update, self.key)?;
        self.record.is_exact = party.chain.is_exact();
        self.record.warming = Warming::new(&party, options.warmup);
        Ok(party)
    }

    /// Goes on until it has measured `sweeps` sweeps, or is cut off.
    pub fn advance(&mut self, sweeps: u64, cutoff: &Cutoff) -> Result<()> {
        let must_pause =
            |record: &Record, now: Instant| record.sweeps >= sweeps || cutoff.interrupts(record.warming.is_over(), now);
        if must_pause(&self.record, Instant::now()) {
            return Ok(());
        }
        let Job { options, layout, plan, .. } = self.job;
        let mut reported = self.record.sweeps;
        let mut party = self.party.take();
        loop {
            match (&plan.lazy, &mut party) {
                (Some(lazy), _) => self.grow_clusters(lazy, sweeps, cutoff)?,
                (None, Some(party)) => self.sweep(party, sweeps, cutoff)?,
                (None, None) => {
                    let woken = party.insert(self.wake()?);
                    self.sweep(woken, sweeps, cutoff)?;
                }
            }
            let now = Instant::now();
            let pauses = must_pause(&self.record, now);
            let unreported = self.record.sweeps - reported;
            let is_news = unreported > 0 && (pauses || unreported * layout.sweep_size() as u64 > 1 << 20);
            if is_news && let Some(progress) = &options.progress {
                progress(unreported);
                reported = self.record.sweeps;
            }
            if now >= self.checkpoint {
                self.save(party.as_ref())?;
            }
            if pauses {
                self.party = party;
                return Ok(());
            }
        }
    }

    /// Makes a few sweeps, and measures at most `sweeps` in all.
    fn sweep(&mut self, party: &mut Party, sweeps: u64, cutoff: &Cutoff) -> Result<()> {
        let Job { options, layout, .. } = self.job;
        // Reading the clock would be a few percent of the smallest sweeps.
        let between_glances = if options.has_custom() { 1 } else { (1024 / layout.vertices).clamp(1, 64) };
        for _ in 0..between_glances {
            if self.record.sweeps == sweeps || cutoff.is_stopped() {
                break;
            } else if self.record.warming.is_over() {
                self.measure(party)?;
            } else {
                self.record.warming.step(party, self.key);
            }
        }
        Ok(())
    }

    /// The same on the lazy route. One cluster can take long, so it may be left half grown, to be grown again later.
    fn grow_clusters(&mut self, lazy: &LazyPlan, sweeps: u64, cutoff: &Cutoff) -> Result<()> {
        let start = Instant::now();
        let check = || if cutoff.interrupts(true, Instant::now()) { Err(Error::Stopped) } else { Ok(()) };
        let batch = self.record.sweeps..sweeps.min(self.record.sweeps + self.batch);
        for measured in lazy.measure(self.key, batch, &check) {
            self.record.latest = match measured {
                Err(Error::Stopped) => break,
                other => other?,
            };
            self.record.push_latest();
        }
        let next = if start.elapsed() < BATCH_TIME { 2 * self.batch } else { self.batch.div_ceil(2) };
        self.batch = next.min(LARGEST_BATCH);
        Ok(())
    }

    fn measure(&mut self, party: &mut Party) -> Result<()> {
        let chain = party.chain.as_mut();
        let Job { model, plan, layout, .. } = self.job;
        let record = &mut self.record;
        if record.sweeps == 0 {
            // An automatic warm-up lasts at least 60 τ.
            let batch = if record.is_exact { 1 } else { (record.warming.steps / 2).max(64) };
            record.maps = layout.contents.maps.iter().map(|_| Batches::new(layout.vertices, batch)).collect();
        }
        let key = self.key.named("sweep").with(record.sweeps);
        let estimate = if plan.uses_clusters {
            chain.step_and_estimate(key)
        } else {
            chain.step(key);
            None
        };
        let snapshot = Snapshot::new(*model, chain, &plan.probe, key.named("observer"), estimate);
        plan.measure(&snapshot, record)?;
        drop(snapshot);
        record.warming.follow(party, self.key);
        Ok(())
    }

    /// Saves the chain for the last time, and frees it. One that failed in mid-sweep is gone already.
    pub fn retire(&mut self) -> Result<()> {
        let party = self.party.take();
        if party.is_some() || self.job.plan.lazy.is_some() { self.save(party.as_ref()) } else { Ok(()) }
    }

    fn save(&mut self, party: Option<&Party>) -> Result<()> {
        if let Some((store, task)) = self.job.stored_as
            && self.record.steps() > self.stored
        {
            let start = Instant::now();
            store.save(task, &self.record, &party.map(Party::save).unwrap_or_default())?;
            self.stored = self.record.steps();
            self.plan_checkpoint(start.elapsed());
        }
        Ok(())
    }

    fn plan_checkpoint(&mut self, cost: Duration) {
        let [least, most] = CHECKPOINT_GAPS;
        let gap = self.started.elapsed().clamp(least, most).max(WORK_A_CHECKPOINT * cost);
        let gap = self.job.stored_as.and_then(|(store, _)| store.checkpoint_every).unwrap_or(gap);
        self.checkpoint = Instant::now() + gap.min(Duration::from_secs(u32::MAX.into()));
    }
}
