//! Running a chain until it has forgotten its start.
//!
//! The chain runs in stages of doubling length. A stage ends the warm-up if it is many times longer than the
//! autocorrelation times measured in it; a drift inflates those, so it fails the test too. Nothing here depends on the
//! clock, the threads, or what is measured afterwards.

use crate::{Chain, State, moments};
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

/// Warms a chain up, for a `fixed` number of sweeps or until it passes the test.
pub fn warm_up(chain: &mut dyn Chain, graph: &Graph, fixed: Option<u64>, key: Key, stop: &Stop) -> Result<WarmUp> {
    let mut steps = 0;
    let mut advance = |chain: &mut dyn Chain| {
        chain.step(key.named("warm-up").with(steps));
        steps += 1;
        stop.check()
    };
    if let Some(steps) = chain.is_exact().then_some(0).or(fixed) {
        return (0..steps).try_for_each(|_| advance(chain)).map(|()| WarmUp { steps, settled: true });
    }
    (0..FIRST_STAGE / 2).try_for_each(|_| advance(chain))?;
    let mut stage = FIRST_STAGE;
    let settled = loop {
        let mut watched = [(); 3].map(|()| Series::new(1));
        for _ in 0..stage {
            advance(chain)?;
            if let State::Angles(angles) = chain.state() {
                // With no boundary the direction of M is arbitrary, and with one it shows the sector.
                let [x, y] = moments::magnetisation(angles);
                let direction = if graph.boundary().is_empty() { 0.0 } else { x + y };
                let values = [moments::mean_versine(graph, angles), x * x + y * y, direction];
                watched.iter_mut().zip(values).for_each(|(series, value)| series.push(&[value]));
            }
        }
        let settled = watched.iter().all(|series| SPAN * gamma::analyse_mean(&[series]).tau <= stage as f64);
        if settled || stage == LAST_STAGE {
            break settled;
        }
        stage *= 2;
    };
    // Passing the test says something about the last state. These sweeps forget it.
    (0..stage / 2).try_for_each(|_| advance(chain))?;
    Ok(WarmUp { steps, settled })
}
