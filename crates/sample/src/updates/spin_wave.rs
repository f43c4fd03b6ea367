//! The spin-wave step, without which a cold chain stalls: a uniform mirror seldom cuts a narrow cloud of spins.
//!
//! Draw each edge's winding, and let ρ_e be the rise of its lifted bridge. Turning the spins by δ then has the weight
//! exp(−β Σ (ρ_e + δ_head − δ_tail)²/2ℓ), so δ is a free field plus the potential of the charges div(ρ/ℓ). One solve
//! draws it, exactly, at any temperature.

use super::Planar;
use crate::angles::Angles;
use crate::markov::{Move, Spins};
use crate::sweep::Sweep;
use cablefield_bridge::{Angle, lift_heads, radians};
use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Laplacian, Noise};
use cablefield_numerics::{Key, Result, bits, memory, threads, vectorized};

pub(crate) struct SpinWave {
    /// One sweep in this many has the step.
    period: u32,
    turns: Vec<f64>,
}

impl SpinWave {
    /// The step with its period, unless all edges are so long that reflections decorrelate a field at once.
    pub fn if_useful(graph: &Graph, beta: f64) -> Result<Option<Self>> {
        let shortest = graph.lengths().min / beta;
        if shortest > 4.0 {
            return Ok(None);
        }
        let laplacian =
            Laplacian::of(graph).map_err(|error| error.within("spin waves (--update clusters has none)"))?;
        // Reflections alone take about 1/t sweeps to move the stiffest edge, and a solve costs work/10 sweeps.
        let period =
            if shortest > 1.0 { 8.0 * laplacian.work() / 10.0 } else { (shortest * laplacian.work() / 10.0).ceil() };
        Ok(Some(Self { period: (period as u32).clamp(1, 16), turns: memory::zeros(graph.vertex_count()) }))
    }
}

impl Move<Angles> for SpinWave {
    fn apply(&mut self, spins: &mut Angles, _: &mut Sweep, key: Key) {
        spins.sweeps_since_wave = (spins.sweeps_since_wave + 1) % self.period;
        if spins.sweeps_since_wave != 0 {
            return;
        }
        let (graph, beta, key) = (spins.graph(), spins.beta(), key.named("spin wave"));
        let Ok(laplacian) = Laplacian::of(graph) else { return };
        let angles = spins.angles();
        self.turns.fill(0.0);
        let mut room = Gathered::default();
        let mut flow = [0.0; BLOCK];
        vectorized!(_ => for block in 0..graph.block_count() {
            block_rises(graph, beta, &angles, block, key, &mut room, &mut flow);
            if graph.lattice().is_none() {
                flow.iter_mut().zip(graph.lengths_of(block)).for_each(|(flow, length)| *flow /= length);
            }
            graph.add_divergence(block, &flow, &mut self.turns);
        });
        laplacian.solve(&mut self.turns, Some(Noise { scale: beta.sqrt().recip(), key: key.named("noise") }));
        spins.turn_each(&self.turns);
    }
}

/// Draws the rise of each edge's lifted bridge, at its [`index`](cablefield_graph::Slotted::index). Empty slots have 0.
pub fn rises(graph: &Graph, beta: f64, angles: &[Angle], key: Key) -> Vec<f64> {
    let mut rises = memory::zeros(graph.block_count() * BLOCK);
    threads::map_with(
        angles.len(),
        rises.as_chunks_mut().0.iter_mut().enumerate(),
        Gathered::default,
        |room, (block, rises)| {
            vectorized!(_ => block_rises(graph, beta, angles, block, key, room, rises));
        },
    );
    rises
}

#[inline(always)]
fn block_rises(
    graph: &Graph,
    beta: f64,
    angles: &[Angle],
    block: usize,
    key: Key,
    room: &mut Gathered<Angle>,
    rises: &mut [f64; BLOCK],
) {
    static LEVEL: [f64; BLOCK] = [0.0; BLOCK];
    let ([tails, heads], edges) = (graph.gather(block, angles, room), graph.edges_of(block));
    for (rise, (&tail, &head)) in rises.iter_mut().zip(tails.iter().zip(heads)) {
        *rise = radians(head.wrapping_sub(tail));
    }
    lift_heads(&LEVEL, rises, graph.lengths_of(block), beta, &edges, key.named("windings"), (block * BLOCK) as u64);
    for (word, edges) in edges[..tails.len() / 64].iter().enumerate() {
        bits::Ones(!edges).for_each(|bit| rises[64 * word + bit] = 0.0);
    }
}
