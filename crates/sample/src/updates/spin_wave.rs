//! The spin-wave step, without which a cold chain stalls: a uniform mirror seldom cuts a narrow cloud of spins.
//!
//! Draw each edge's winding, and let ρ_e be the rise of its lifted bridge. Turning the spins by δ then has the weight
//! exp(−β Σ (ρ_e + δ_head − δ_tail)²/2ℓ), so δ is a free field plus the potential of the charges div(ρ/ℓ). One solve
//! draws it, exactly, at any temperature.

use super::Planar;
use crate::angles::Angles;
use crate::markov::{Move, Spins};
use crate::parts::draw_charges;
use crate::sweep::Sweep;
use cablefield_graph::{Graph, Laplacian, Noise};
use cablefield_numerics::{Key, Result, memory};

pub(crate) struct SpinWave {
    /// One sweep in this many has the step.
    period: u32,
    turns: Vec<f64>,
}

/// One in how many sweeps of Villain's default update has the step. None has, if all edges are so long that reflections
/// decorrelate a field at once.
pub fn spin_wave_period(graph: &Graph, beta: f64) -> Result<Option<u32>> {
    let shortest = graph.lengths().min / beta;
    if shortest > 4.0 {
        return Ok(None);
    }
    let laplacian = Laplacian::of(graph).map_err(|error| error.within("spin waves (--update clusters has none)"))?;
    // Reflections alone take about 1/t sweeps to move the stiffest edge, and a solve costs work/10 sweeps.
    let period =
        if shortest > 1.0 { 8.0 * laplacian.work() / 10.0 } else { (shortest * laplacian.work() / 10.0).ceil() };
    Ok(Some((period as u32).clamp(1, 16)))
}

impl SpinWave {
    /// The step, if it has a [period](spin_wave_period). It must be the last move of a sweep.
    pub fn if_useful(graph: &Graph, beta: f64) -> Result<Option<Self>> {
        Ok(spin_wave_period(graph, beta)?.map(|period| Self { period, turns: memory::zeros(graph.vertex_count()) }))
    }
}

impl Move<Angles> for SpinWave {
    fn apply(&mut self, spins: &mut Angles, sweep: &mut Sweep, key: Key) {
        spins.sweeps_since_wave = (spins.sweeps_since_wave + 1) % self.period;
        if spins.sweeps_since_wave != 0 {
            return;
        }
        let Ok(laplacian) = Laplacian::of(spins.graph()) else { return };
        let key = key.named("spin wave");
        let noise = Noise { scale: spins.beta().sqrt().recip(), key: key.named("noise") };
        draw_charges(spins.graph(), spins.beta(), &spins.angles(), key, &mut self.turns);
        laplacian.solve(&mut self.turns, Some(noise));
        spins.turn_each(&self.turns);
        sweep.spin_wave = Some(noise);
    }
}
