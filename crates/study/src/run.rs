//! Running chains until a limit is reached, and what they found.

use crate::map::Batches;
use crate::observables::{Plan, Snapshot};
use crate::{Estimate, Map, RunOptions};
use cablefield_numerics::gamma::{self, Analysis};
use cablefield_numerics::series::Series;
use cablefield_numerics::{Error, Key, Result, Stop, ensure, fresh_seed, memory, threads};
use cablefield_sample::{Chain, Model, Start, WarmUp, warm_up};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// `rel_error` is first tested after this many sweeps. It needs this many independent samples too, because stopping
/// when a noisy error happens to be small would make errors too small.
const FIRST_LOOK: u64 = 200;

/// The result of a run. Indexing it by an observable's name gives its [`Estimate`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

    /// Fails, without running, if [`Study::run`] would refuse these options.
    fn check_run(&self, options: &RunOptions) -> Result<()>;
}

impl<M: Model> Study for M {
    fn run(&self, options: &RunOptions) -> Result<Run> {
        (self as &dyn Model).run(options)
    }

    fn check_run(&self, options: &RunOptions) -> Result<()> {
        (self as &dyn Model).check_run(options)
    }
}

impl Study for dyn Model + '_ {
    fn check_run(&self, options: &RunOptions) -> Result<()> {
        options.check().and_then(|()| Plan::new(self, options).map(drop))
    }

    fn run(&self, options: &RunOptions) -> Result<Run> {
        options.check()?;
        let (plan, seed) = (Plan::new(self, options)?, options.seed.unwrap_or_else(fresh_seed));
        ensure!(
            options.rel_error.is_none() || !plan.observables.is_empty(),
            "a relative error needs an observable to be the error of"
        );
        let deadline = options.time.and_then(|time| Instant::now().checked_add(time));
        let task = Task { model: self, options, plan, stop: options.stop.or_at(deadline) };
        let mut walkers = task.walkers(self.key(seed))?;
        let mut warnings = Vec::new();
        match task.drive(&mut walkers, deadline, &mut warnings) {
            Err(Error::Stopped) if options.stop.check().is_ok() => {
                warnings.push("the time ran out during the warm-up".to_string())
            }
            other => other?,
        }
        Ok(task.report(&walkers, seed, warnings))
    }
}

struct Task<'a> {
    model: &'a dyn Model,
    options: &'a RunOptions,
    plan: Plan,
    /// The user's flag, or the deadline. It ends a warm-up; measuring ends at the close of a round.
    stop: Stop,
}

/// One chain and its measurements.
struct Walker {
    key: Key,
    hot: bool,
    chain: Option<Box<dyn Chain>>,
    is_exact: bool,
    warm_up: Option<WarmUp>,
    sweeps: u64,
    series: Vec<Series>,
    maps: Vec<Batches>,
}

impl Task<'_> {
    fn walkers(&self, key: Key) -> Result<Vec<Walker>> {
        let (options, vertices) = (self.options, self.model.graph().vertex_count());
        let one_round = options.rel_error.is_none() && options.time.is_none();
        let alive =
            if one_round { options.chain_count().min(threads::count(usize::MAX)) } else { options.chain_count() };
        let kept = 32.0 * (vertices * self.plan.maps.len()) as f64 + 3e5 * self.plan.observables.len() as f64;
        let bytes = alive as f64 * self.plan.bytes_a_vertex * vertices as f64 + options.chain_count() as f64 * kept;
        memory::require(bytes, format_args!("a run of {} chains on this graph", options.chain_count()))?;
        let walker = |index: usize| Walker {
            key: key.named("chain").with(index as u64),
            hot: index % 2 == 1,
            chain: None,
            is_exact: false,
            warm_up: None,
            sweeps: 0,
            series: self.plan.observables.iter().map(|observable| Series::new(observable.width)).collect(),
            maps: Vec::new(),
        };
        let mut walkers: Vec<Walker> = (0..options.chain_count()).map(walker).collect();
        // The first chain is made before any thread starts, and with it all that the chains share.
        let first = self.model.chain(Start::Cold, options.update)?;
        (walkers[0].is_exact, walkers[0].chain) = (first.is_exact(), Some(first));
        Ok(walkers)
    }

    /// Advances all chains in rounds. Where `rel_error` is tested depends on the numbers alone, never on the clock.
    fn drive(&self, walkers: &mut [Walker], deadline: Option<Instant>, warnings: &mut Vec<String>) -> Result<()> {
        let most = self.options.most_sweeps().unwrap_or(u64::MAX);
        let (mut done, mut goal) = (0, if self.options.rel_error.is_some() { FIRST_LOOK.min(most) } else { most });
        let mut stride = if deadline.is_some() { 1 } else { u64::MAX };
        let reached = loop {
            let (start, next) = (Instant::now(), goal.min(stride.saturating_add(done)));
            let work = self.model.graph().vertex_count().saturating_mul((next - done) as usize).saturating_mul(16);
            let work = if walkers.len() > 1 { work } else { 0 };
            threads::map(work, walkers.iter_mut(), |walker| self.advance(walker, next, next == most))
                .into_iter()
                .collect::<Result<()>>()?;
            let (pace, this_round) = (start.elapsed().as_secs_f64() / (next - done) as f64, next - done);
            done = next;
            if let Some(wanted) = self.options.rel_error.filter(|_| done == goal) {
                let (analysis, observable) = (self.analyse(walkers, 0), &self.plan.observables[0]);
                let error = Estimate::judge(&analysis, observable.is_event).0.error.unwrap_or(f64::INFINITY);
                let shortfall = (error / (wanted * analysis.mean.abs()).max(f64::MIN_POSITIVE))
                    .powi(2)
                    .max(FIRST_LOOK as f64 / analysis.effective_rows());
                if shortfall <= 1.0 {
                    break true;
                }
                goal = most.min((done as f64 * (1.1 * shortfall).clamp(1.2, 4.0)) as u64);
            }
            let left = deadline
                .map_or(f64::INFINITY, |deadline| deadline.saturating_duration_since(Instant::now()).as_secs_f64());
            if done == most || left == 0.0 || (done > 1 && left < pace) {
                break false;
            }
            stride = if deadline.is_some() {
                ((left / 2.0 / pace) as u64).clamp(1, 4 * this_round.max(stride))
            } else {
                stride
            };
        };
        if let Some(wanted) = self.options.rel_error.filter(|_| !reached) {
            warnings.push(format!("the relative error {wanted} was not reached in {done} sweeps"));
        }
        Ok(())
    }

    fn advance(&self, walker: &mut Walker, sweeps: u64, is_last: bool) -> Result<()> {
        let (graph, options) = (self.model.graph(), self.options);
        let start = if walker.hot { Start::Hot(walker.key.named("start")) } else { Start::Cold };
        let mut chain = walker.chain.take().map_or_else(|| self.model.chain(start, options.update), Ok)?;
        if walker.warm_up.is_none() {
            let warm_up = warm_up(chain.as_mut(), graph, options.warmup, walker.key, &self.stop)?;
            // An automatic warm-up lasts at least 60 τ.
            let batch = if chain.is_exact() { 1 } else { (warm_up.steps / 2).max(64) };
            walker.maps = self.plan.maps.iter().map(|_| Batches::new(graph.vertex_count(), batch)).collect();
            walker.warm_up = Some(warm_up);
        }
        let (report_every, mut reported) = ((1 << 20) / graph.vertex_count() as u64, walker.sweeps);
        while walker.sweeps < sweeps {
            options.stop.check()?;
            let key = walker.key.named("sweep").with(walker.sweeps);
            let estimate =
                if self.plan.uses_clusters { chain.step_and_estimate(key) } else { (chain.step(key), None).1 };
            let snapshot = Snapshot::new(self.model, chain.as_ref(), &self.plan.probe, key.named("observer"), estimate);
            for (observable, series) in self.plan.observables.iter().zip(&mut walker.series) {
                series.push(&(observable.measure)(&snapshot)?[..observable.width]);
            }
            for (&(_, local), batches) in self.plan.maps.iter().zip(&mut walker.maps) {
                batches.push(snapshot.everywhere(local)?);
            }
            walker.sweeps += 1;
            if let Some(progress) =
                options.progress.as_ref().filter(|_| walker.sweeps - reported > report_every || walker.sweeps == sweeps)
            {
                progress(walker.sweeps - std::mem::replace(&mut reported, walker.sweeps));
            }
        }
        walker.chain = (!is_last).then_some(chain);
        Ok(())
    }

    fn analyse(&self, walkers: &[Walker], index: usize) -> Analysis {
        gamma::analyse(
            &walkers.iter().map(|walker| &walker.series[index]).collect::<Vec<_>>(),
            &self.plan.observables[index].derive,
        )
    }

    fn report(&self, walkers: &[Walker], seed: u64, mut warnings: Vec<String>) -> Run {
        let warm_ups = || walkers.iter().filter_map(|walker| walker.warm_up);
        let unsettled = warm_ups().find(|warm_up| !warm_up.settled);
        warnings.extend(unsettled.map(|warm_up| {
            format!("a chain was still drifting after {} sweeps of warm-up, so no error is given", warm_up.steps)
        }));
        let mut observables = IndexMap::new();
        for (index, observable) in self.plan.observables.iter().enumerate() {
            let (estimate, warning) = Estimate::judge(&self.analyse(walkers, index), observable.is_event);
            warnings.extend(warning.map(|warning| format!("{}: {warning}", observable.name)));
            observables.insert(
                observable.name.clone(),
                Estimate { error: estimate.error.filter(|_| unsettled.is_none()), ..estimate },
            );
        }
        let mut maps = IndexMap::new();
        for (index, (name, _)) in self.plan.maps.iter().enumerate() {
            let chains: Vec<_> = walkers.iter().filter_map(|walker| walker.maps.get(index)).collect();
            let map = Batches::merge(&chains, self.model.graph().vertex_count());
            warnings.extend(
                map.error
                    .is_none()
                    .then(|| format!("the map of {name} has too few batches to give errors: run longer")),
            );
            maps.insert(name.clone(), map);
        }
        Run {
            model: self.model.name().to_string(),
            weight: self.model.weight().to_string(),
            beta: self.model.beta(),
            seed,
            update: if walkers[0].is_exact { "exact" } else { self.options.update.name() }.to_string(),
            chains: walkers.len(),
            warmup: warm_ups().map(|warm_up| warm_up.steps).max().unwrap_or(0),
            sweeps: walkers.iter().map(|walker| walker.sweeps).min().unwrap_or(0),
            warnings,
            observables,
            maps,
        }
    }
}
