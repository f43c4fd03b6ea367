//! One chain at work: it warms up, measures, and is saved now and then. It can be left after any sweep.

use crate::job::Job;
use crate::map::Batches;
use crate::observables::Snapshot;
use crate::record::Record;
use crate::session::Session;
use crate::store::Shelf;
use cablefield_numerics::series::Series;
use cablefield_numerics::{Key, Result};
use cablefield_sample::{Chain, Start, Warming};
use std::time::{Duration, Instant};

/// Checkpoints begin this close together, and then thin out until they are the second apart.
const CHECKPOINT_GAPS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(60)];

/// The work between two checkpoints lasts at least this many times as long as writing one.
const WORK_A_CHECKPOINT: u32 = 200;

/// When a walker must pause, even if it has not got where it was going.
#[derive(Clone, Copy)]
pub(crate) struct Curfew {
    pub warming: Option<Instant>,
    pub measuring: Option<Instant>,
}

pub(crate) struct Walker<'a> {
    job: &'a Job<'a>,
    shelf: Option<&'a Shelf<'a>>,
    key: Key,
    pub record: Record,
    /// It is made when it is first needed, from `state` if the record is not empty.
    chain: Option<Box<dyn Chain>>,
    state: Vec<u8>,
    /// The steps that the store has.
    stored: u64,
    started: Instant,
    checkpoint: Instant,
}

impl<'a> Walker<'a> {
    /// The chain of this number, as far as the store has it.
    pub fn new(job: &'a Job<'a>, number: usize, shelf: Option<&'a Shelf<'a>>) -> Result<Self> {
        let fresh = || {
            let series = job.layout.observables.iter().map(|observable| Series::new(observable.width)).collect();
            (Record { chain: number, series, ..Record::default() }, Vec::new())
        };
        let (record, state) = shelf.map_or(Ok(None), |shelf| shelf.load(number))?.unwrap_or_else(fresh);
        job.options.progress.iter().filter(|_| record.sweeps > 0).for_each(|progress| progress(record.sweeps));
        let (key, now) = (job.model.key(job.layout.seed).named("chain").with(number as u64), Instant::now());
        Ok(Self { job, shelf, key, stored: record.steps(), record, chain: None, state, started: now, checkpoint: now })
    }

    fn wake(&mut self) -> Result<Box<dyn Chain>> {
        let (Job { model, options, layout, .. }, state) = (self.job, std::mem::take(&mut self.state));
        self.started = Instant::now();
        self.plan_checkpoint(Duration::from_nanos(10 * layout.vertices as u64));
        if self.record.steps() > 0 {
            return model.chain(Start::Saved(&state), options.update);
        }
        let start = if self.record.chain % 2 == 1 { Start::Hot(self.key.named("start")) } else { Start::Cold };
        let chain = model.chain(start, options.update)?;
        (self.record.is_exact, self.record.warming) = (chain.is_exact(), Warming::new(chain.as_ref(), options.warmup));
        Ok(chain)
    }

    /// Goes on until it has measured `sweeps` sweeps, the session is stopped, or the curfew falls.
    pub fn advance(&mut self, sweeps: u64, session: &Session, curfew: Curfew) -> Result<()> {
        let is_late = |record: &Record, now: Instant| {
            let limit = if record.warming.outcome().is_some() { curfew.measuring } else { curfew.warming };
            limit.is_some_and(|limit| now >= limit)
        };
        if self.record.sweeps >= sweeps || session.is_stopped() || is_late(&self.record, Instant::now()) {
            return Ok(());
        }
        let (Job { model, options, layout, .. }, mut reported) = (self.job, self.record.sweeps);
        let mut chain = self.chain.take().map_or_else(|| self.wake(), Ok)?;
        // Reading the clock would be a few percent of the smallest sweeps.
        let between_glances = if options.custom.is_empty() { (1024 / layout.vertices).clamp(1, 64) } else { 1 };
        loop {
            for _ in 0..between_glances {
                match self.record.warming.outcome() {
                    _ if self.record.sweeps == sweeps || session.is_stopped() => break,
                    Some(warm_up) => self.measure(chain.as_mut(), warm_up.steps)?,
                    None => self.record.warming.step(chain.as_mut(), model.graph(), self.key),
                }
            }
            let (now, unreported) = (Instant::now(), self.record.sweeps - reported);
            let pauses = self.record.sweeps == sweeps || session.is_stopped() || is_late(&self.record, now);
            let is_news = unreported > 0 && (pauses || unreported * layout.vertices as u64 > 1 << 20);
            if let Some(progress) = options.progress.as_ref().filter(|_| is_news) {
                progress(unreported);
                reported = self.record.sweeps;
            }
            if now >= self.checkpoint {
                self.save(chain.as_ref())?;
            }
            if pauses {
                self.chain = Some(chain);
                return Ok(());
            }
        }
    }

    fn measure(&mut self, chain: &mut dyn Chain, warm_up: u64) -> Result<()> {
        let (Job { model, plan, layout, .. }, record) = (self.job, &mut self.record);
        if record.sweeps == 0 {
            // An automatic warm-up lasts at least 60 τ.
            let batch = if record.is_exact { 1 } else { (warm_up / 2).max(64) };
            record.maps = plan.maps.iter().map(|_| Batches::new(layout.vertices, batch)).collect();
        }
        let key = self.key.named("sweep").with(record.sweeps);
        let estimate = if plan.uses_clusters { chain.step_and_estimate(key) } else { (chain.step(key), None).1 };
        let snapshot = Snapshot::new(*model, chain, &plan.probe, key.named("observer"), estimate);
        for (observable, series) in plan.observables.iter().zip(&mut record.series) {
            series.push(&(observable.measure)(&snapshot)?[..observable.width]);
        }
        for (&(_, local), batches) in plan.maps.iter().zip(&mut record.maps) {
            batches.push(snapshot.everywhere(local)?);
        }
        record.sweeps += 1;
        Ok(())
    }

    /// Saves the chain for the last time, and frees it. One that failed in mid-sweep is gone already.
    pub fn retire(&mut self) -> Result<()> {
        self.chain.take().map_or(Ok(()), |chain| self.save(chain.as_ref()))
    }

    fn save(&mut self, chain: &dyn Chain) -> Result<()> {
        if let Some(shelf) = self.shelf.filter(|_| self.record.steps() > self.stored) {
            let start = Instant::now();
            shelf.save(&self.record, &chain.save())?;
            self.stored = self.record.steps();
            self.plan_checkpoint(start.elapsed());
        }
        Ok(())
    }

    fn plan_checkpoint(&mut self, cost: Duration) {
        let [least, most] = CHECKPOINT_GAPS;
        let gap = self.started.elapsed().clamp(least, most).max(WORK_A_CHECKPOINT * cost);
        let gap = self.shelf.and_then(|shelf| shelf.checkpoint_every).unwrap_or(gap);
        self.checkpoint = Instant::now() + gap.min(Duration::from_secs(u32::MAX.into()));
    }
}
