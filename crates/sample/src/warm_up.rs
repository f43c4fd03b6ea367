//! Running a chain until it has forgotten its start.
//!
//! The chain runs in stages of doubling length. A stage ends the warm-up if it is many times longer than the
//! autocorrelation times measured in it; a drift inflates those, so it fails the test too. Nothing here depends on the
//! clock, the threads, or what is measured afterwards.

use crate::Chain;
use cablefield_graph::Graph;
use cablefield_numerics::{Key, Result, Stop, gamma, series::Series};

const FIRST_STAGE: u64 = 64;
const LAST_STAGE: u64 = 1 << 15;

/// A stage must last this many autocorrelation times.
const SPAN: f64 = 30.0;

/// How a warm-up went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WarmUp {
    /// The number of sweeps that it took.
    pub steps: u64,
    /// Whether the chain passed the test, and did not just run out of stages.
    pub settled: bool,
}

/// A warm-up that is under way. With the saved chain, its fields are all that is needed to go on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warming {
    /// The number of sweeps so far.
    pub steps: u64,
    /// How it will end, once that is known.
    pub verdict: Option<WarmUp>,
    /// What has been measured in the present stage.
    pub watched: Vec<Series>,
}

impl Warming {
    /// The start of a warm-up that lasts a `fixed` number of sweeps, or until the chain passes the test.
    pub fn new(chain: &dyn Chain, fixed: Option<u64>) -> Self {
        let verdict = chain.is_exact().then_some(0).or(fixed).map(|steps| WarmUp { steps, settled: true });
        Self { verdict, ..Self::default() }
    }

    /// How it went, if it is over.
    pub fn outcome(&self) -> Option<WarmUp> {
        self.verdict.filter(|verdict| verdict.steps <= self.steps)
    }

    /// Moves the chain on by one sweep.
    pub fn step(&mut self, chain: &mut dyn Chain, graph: &Graph, key: Key) {
        chain.step(key.named("warm-up").with(self.steps));
        self.steps += 1;
        if self.verdict.is_some() || self.steps <= FIRST_STAGE / 2 {
            return;
        }
        let values = watch(chain, graph);
        self.watched.resize_with(values.len(), || Series::new(1));
        self.watched.iter_mut().zip(values).for_each(|(series, value)| series.push(&[value]));
        // Half a first stage goes unwatched, so the stage of length n ends after 2n − FIRST_STAGE/2 sweeps.
        if (self.steps + FIRST_STAGE / 2).is_power_of_two() {
            let (stage, watched) = ((self.steps + FIRST_STAGE / 2) / 2, std::mem::take(&mut self.watched));
            let settled = watched.iter().all(|series| SPAN * gamma::analyse_mean(&[series]).tau <= stage as f64);
            // Passing the test says something about the last state. Half a stage more forgets it.
            self.verdict =
                (settled || stage == LAST_STAGE).then_some(WarmUp { steps: self.steps + stage / 2, settled });
        }
    }
}

/// The numbers that must settle.
fn watch(chain: &dyn Chain, graph: &Graph) -> Vec<f64> {
    // With no boundary the direction of M is arbitrary, and with one it shows the sector.
    let total = chain.state().magnetisation(0..graph.vertex_count());
    let direction = if graph.boundary().is_empty() { 0.0 } else { total.iter().take(2).sum() };
    vec![chain.state().mean_versine(graph), total.iter().map(|part| part * part).sum(), direction]
}

/// Warms a chain up, for a `fixed` number of sweeps or until it passes the test.
pub fn warm_up(chain: &mut dyn Chain, graph: &Graph, fixed: Option<u64>, key: Key, stop: &Stop) -> Result<WarmUp> {
    let mut warming = Warming::new(chain, fixed);
    loop {
        match warming.outcome() {
            Some(outcome) => return Ok(outcome),
            None => warming.step(chain, graph, key),
        }
        stop.check()?;
    }
}
