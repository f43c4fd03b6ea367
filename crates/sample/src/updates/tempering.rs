//! Parallel tempering, for any model.
//!
//! Chains run at β₀ > β₁ > …, from the model's own β to one where the spins are disordered. Before each sweep,
//! neighbours on this *ladder* trade their spins x and y with probability min(1, W_k(y) W_{k+1}(x) / W_k(x) W_{k+1}(y)).
//! The even pairs and the odd ones take turns, so that spins which have begun to climb keep climbing. They forget
//! their phase at the top, and come down in another. The chain's values are those at β₀.

use crate::markov::{MarkovChain, Recipe, Spins};
use crate::{Chain, Start, State, Update};
use cablefield_numerics::{Error, Key, Result, invalid, threads};

/// Between two rungs, ln W changes by this many of its standard deviations. About 40% of the trades are then made.
const SPACING: f64 = 1.2;

/// The greatest ratio of the βs of two rungs, in the logarithm.
const WIDEST_STEP: f64 = 0.4;

/// A chain on a new rung settles for this many sweeps, and then measures the spread of its weight for twice as many.
const PILOT_SWEEPS: u64 = 24;

const MOST_RUNGS: usize = 1000;

pub(crate) struct Tempering<S> {
    /// From the coldest to the hottest.
    rungs: Vec<MarkovChain<S>>,
    /// The first rung of the first pair that trades next: 0 or 1.
    first_pair: usize,
}

impl<S: Spins> Tempering<S> {
    pub fn new(recipe: &impl Recipe<Spins = S>, start: Start) -> Result<Self> {
        let rung = |beta: f64, start: Start| MarkovChain::new(&recipe.at_beta(beta), start, Update::Tempering);
        if let Start::Saved(bytes) = start {
            let damaged = || invalid!("the saved chain is not one of tempering");
            let (&first_pair, mut rest) = bytes.split_first().ok_or_else(damaged)?;
            let mut rungs = Vec::new();
            while rungs.is_empty() || !rest.is_empty() {
                let (beta, after) = rest.split_first_chunk().ok_or_else(damaged)?;
                let (size, after) = after.split_first_chunk().ok_or_else(damaged)?;
                let (own, after) = after.split_at_checked(u64::from_le_bytes(*size) as usize).ok_or_else(damaged)?;
                rungs.push(rung(f64::from_le_bytes(*beta), Start::Saved(own))?);
                rest = after;
            }
            return Ok(Self { rungs, first_pair: usize::from(first_pair % 2) });
        }
        let rungs = ladder(recipe)?.into_iter().zip(0..).map(|(beta, number)| match start {
            Start::Hot(key) => rung(beta, Start::Hot(key.with(number))),
            _ => rung(beta, start),
        });
        Ok(Self { rungs: rungs.collect::<Result<_>>()?, first_pair: 0 })
    }

    fn advance(&mut self, key: Key, wants_estimate: bool) -> Option<f64> {
        let size = self.rungs.len() * self.rungs[0].spins.graph().vertex_count();
        let pairs = self.rungs[self.first_pair..].as_chunks_mut().0.iter_mut().zip(0..);
        threads::map(size, pairs, |([colder, hotter], number)| {
            let (cold, hot) = (&mut colder.spins, &mut hotter.spins);
            let cold_gain = cold.log_weight(hot) - cold.log_weight(cold);
            let hot_gain = match cold.is_linear_in_beta() {
                true => -cold_gain * hot.beta() / cold.beta(),
                false => hot.log_weight(cold) - hot.log_weight(hot),
            };
            if key.named("trades").uniform(number).ln() < cold_gain + hot_gain {
                cold.exchange(hot);
            }
        });
        self.first_pair = 1 - self.first_pair;
        let estimates = threads::map(size, self.rungs.iter_mut().zip(0..), |(rung, number)| {
            rung.advance(key.named("rung").with(number), wants_estimate && number == 0)
        });
        estimates[0]
    }
}

/// The βs of the rungs. A pilot chain is heated step by step, and the spread of its weight sets each step. It has a
/// key of its own, so all chains of a model have one ladder.
fn ladder<R: Recipe>(recipe: &R) -> Result<Vec<f64>> {
    let key = Key::new(0).named("ladder");
    let (aligned, _) = recipe.spins(Start::Cold)?;
    let (random, _) = recipe.spins(Start::Hot(key))?;
    let graph = aligned.graph();
    let mut betas = vec![aligned.beta()];
    let mut values = aligned.values();
    while betas.len() <= MOST_RUNGS {
        let beta = betas[betas.len() - 1];
        let mut pilot = MarkovChain::new(&recipe.at_beta(beta), Start::Values(&values), Update::Tempering)?;
        // Mean-field theory orders the spins when aligning them gains ½ a vertex, and real spins order later.
        let gain = pilot.spins.log_weight(&aligned) - pilot.spins.log_weight(&random);
        if gain.abs() <= 0.55 * graph.vertex_count().min(graph.edge_count()) as f64 {
            return Ok(betas);
        }
        const NUDGE: f64 = 0.01;
        let (warmer, _) = recipe.at_beta(beta * (-NUDGE).exp()).spins(Start::Cold)?;
        let mut slopes = Vec::new();
        for step in 0..3 * PILOT_SWEEPS {
            pilot.step(key.with(betas.len() as u64).with(step));
            if step >= PILOT_SWEEPS {
                slopes.push((pilot.spins.log_weight(&pilot.spins) - warmer.log_weight(&pilot.spins)) / NUDGE);
            }
        }
        let mean = slopes.iter().sum::<f64>() / slopes.len() as f64;
        let variance = slopes.iter().map(|slope| (slope - mean).powi(2)).sum::<f64>() / slopes.len() as f64;
        betas.push(beta * (-(SPACING / variance.sqrt()).min(WIDEST_STEP)).exp());
        values = pilot.values();
    }
    Err(Error::TooLarge(format!(
        "tempering would need more than {MOST_RUNGS} temperatures from beta {} to disorder: take a smaller graph or beta",
        betas[0]
    )))
}

impl<S> crate::sealed::Sealed for Tempering<S> {}

impl<S: Spins> Chain for Tempering<S> {
    fn step(&mut self, key: Key) {
        self.advance(key, false);
    }

    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        self.advance(key, true)
    }

    /// A byte for the pair that trades next. Then for each rung its β, its size in bytes and its chain, little-endian.
    fn save(&self) -> Vec<u8> {
        let mut bytes = vec![self.first_pair as u8];
        for rung in &self.rungs {
            let own = rung.save();
            bytes.extend(rung.spins.beta().to_le_bytes());
            bytes.extend((own.len() as u64).to_le_bytes());
            bytes.extend(own);
        }
        bytes
    }

    fn state(&self) -> State<'_> {
        self.rungs[0].state()
    }

    fn values(&self) -> Vec<f64> {
        self.rungs[0].values()
    }
}
