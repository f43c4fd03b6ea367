//! Driving some chains of one model until a limit is reached. Plain, stored and sharded runs all come through here.

use crate::cutoff::Cutoff;
use crate::layout::Layout;
use crate::map::Batches;
use crate::observables::Plan;
use crate::record::Record;
use crate::store::{Definition, Store};
use crate::summary::{Limits, common_sweeps, next_look};
use crate::walker::Walker;
use crate::{Route, RunOptions};
use cablefield_numerics::series::Series;
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, memory, threads};
use cablefield_sample::{Model, Start};
use std::time::Instant;

pub(crate) struct Job<'a> {
    pub model: &'a dyn Model,
    pub options: &'a RunOptions,
    pub plan: Plan,
    pub layout: Layout,
    pub limits: Limits,
    /// The store that keeps its chains, and the task that they are kept under.
    pub stored_as: Option<(&'a Store, &'a Definition)>,
}

impl<'a> Job<'a> {
    pub fn new(model: &'a dyn Model, options: &'a RunOptions, seed: u64) -> Result<Self> {
        options.check()?;
        let plan = catch(|| Plan::new(model, options))?;
        ensure!(
            options.rel_error.is_none() || !plan.contents.quantities.is_empty(),
            "a relative error needs an observable to be the error of"
        );
        let layout = Layout {
            model: model.name().to_string(),
            weight: model.weight(),
            beta: model.beta(),
            numbers: model.spec().map(|spec| spec.numbers()).unwrap_or_default(),
            seed,
            update: options.update.name().to_string(),
            route: if plan.lazy.is_some() { Route::Lazy } else { Route::Whole },
            vertices: model.graph().vertex_count(),
            side: model.graph().side(),
            level: if let [only] = options.levels_for(model)?[..] { Some(only) } else { None },
            contents: plan.contents.clone(),
        };
        let limits =
            Limits { chains: options.chain_count(), sweeps: options.most_sweeps(), rel_error: options.rel_error };
        memory::expect_reuse(layout.sweep_size());
        Ok(Self { model, options, plan, layout, limits, stored_as: None })
    }

    /// Makes a chain, and with it all that the chains share. That must precede the threads: one that waits for help
    /// with a shared part may take up another chain meanwhile, and then wait for itself.
    pub fn build_shared_parts(model: &dyn Model, options: &RunOptions, route: Route) -> Result<()> {
        if route == Route::Lazy {
            return Ok(());
        }
        catch(|| model.chain(Start::Cold, options.update).map(drop))
    }

    /// Refuses at once a run that surely cannot fit. Its records would fill the memory only hours later.
    pub fn require_room(&self, chains: usize) -> Result<()> {
        /// The smallest spin, and the label of its cluster.
        const LEAST_BYTES_A_VERTEX: f64 = 5.0;
        let contents = &self.layout.contents;
        let vertices = self.layout.vertices as f64;
        let columns: usize = contents.quantities.iter().map(|quantity| quantity.width).sum();
        let series = Series::bytes(self.limits.sweeps.unwrap_or(u64::MAX)) * columns as f64;
        let maps = Batches::BYTES_A_VERTEX * vertices * contents.maps.len() as f64;
        let run_in_turn = self.options.known_sweeps().is_some();
        let alive = if run_in_turn { chains.min(1) } else { chains };
        let bytes =
            chains as f64 * (series + maps) + alive as f64 * LEAST_BYTES_A_VERTEX * self.layout.sweep_size() as f64;
        memory::require(bytes, format_args!("a run of {chains} chains on this graph"))
    }

    /// Runs these chains, and returns their records even if they were cut off.
    pub fn run(&self, chains: &[usize], cutoff: &Cutoff) -> Result<Vec<Record>> {
        cutoff.watch(|| {
            let mut walkers = chains.iter().map(|&chain| Walker::new(self, chain)).collect::<Result<Vec<_>>>()?;
            let driven = catch(|| self.drive(&mut walkers, cutoff));
            // Whatever went wrong, the chains that are whole are saved.
            let size = if self.stored_as.is_some() { usize::MAX } else { 0 };
            let saved = threads::queue(size, walkers.iter_mut().collect(), Walker::retire);
            driven?;
            saved.into_iter().collect::<Result<()>>()?;
            Ok(walkers.into_iter().map(|walker| walker.record).collect())
        })
    }

    /// Advances all chains in rounds, each to the same number of sweeps. A round ends at the limit, at the next test of
    /// `rel_error`, or in time for the end of the turn. Where `rel_error` is tested depends on the numbers alone, never
    /// on the clock.
    fn drive(&self, walkers: &mut [Walker], cutoff: &Cutoff) -> Result<()> {
        let most = self.limits.sweeps.unwrap_or(u64::MAX);
        let first = common_sweeps(&records(walkers));
        let mut done = first;
        let mut goal = if self.limits.rel_error.is_some() { next_look(&records(walkers)) } else { u64::MAX };
        let mut stride = if cutoff.end_of_turn.is_some() { 1 } else { u64::MAX };
        while done < most {
            if let Some(wanted) = self.limits.rel_error {
                if done == goal {
                    let shortfall = self.layout.shortfall(&records(walkers), wanted);
                    if shortfall <= 1.0 {
                        break;
                    }
                    goal = (done as f64 * (1.1 * shortfall).clamp(1.2, 4.0)) as u64;
                }
                walkers.iter_mut().for_each(|walker| walker.record.goal = goal);
            }
            let start = Instant::now();
            let next = most.min(goal).min(stride.saturating_add(done));
            let advance = |walker: &mut Walker| {
                cutoff.watch(|| {
                    walker.advance(next, cutoff)?;
                    if next == most { walker.retire() } else { Ok(()) }
                })
            };
            // The first round has the warm-up in it.
            let sweeps = (next - done).saturating_add(if done == 0 { 100 } else { 0 });
            let work = self.layout.sweep_size().saturating_mul(sweeps as usize).saturating_mul(16);
            threads::queue(work, walkers.iter_mut().collect(), advance).into_iter().collect::<Result<()>>()?;
            if common_sweeps(&records(walkers)) < next {
                break;
            }
            if let Some(end_of_turn) = cutoff.end_of_turn {
                let pace = start.elapsed().as_secs_f64() / (next - done) as f64;
                let left = end_of_turn.saturating_duration_since(Instant::now()).as_secs_f64();
                if left == 0.0 || (done > first && left < pace) {
                    break;
                }
                stride = ((left / 2.0 / pace) as u64).clamp(1, stride.saturating_mul(4));
            }
            done = next;
        }
        Ok(())
    }
}

fn records<'a>(walkers: &'a [Walker]) -> Vec<&'a Record> {
    walkers.iter().map(|walker| &walker.record).collect()
}
