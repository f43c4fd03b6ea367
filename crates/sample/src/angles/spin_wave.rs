//! The spin-wave step, without which a cold chain stalls: a uniform mirror seldom cuts a narrow cloud of spins.
//!
//! Draw each edge's winding, and let ρ_e be the rise of its lifted bridge. Turning the spins by δ then has the weight
//! exp(−β Σ (ρ_e + δ_head − δ_tail)²/2ℓ), so δ is a free field plus the potential of the charges div(ρ/ℓ). One solve
//! draws it, exactly, at any temperature.

use super::Rule;
use super::sectors::Sectors;
use cablefield_bridge::{Angle, lift_heads, radians, to_angle};
use cablefield_graph::{BLOCK, Gathered, Graph, Noise};
use cablefield_numerics::{Key, Result, bits, memory, threads, vectorized};

pub(super) struct SpinWaves {
    /// One sweep in this many has the step.
    period: u32,
    /// The number of sweeps since the last step.
    pub phase: u32,
    turns: Vec<f64>,
    pub sectors: Option<Sectors>,
}

impl SpinWaves {
    /// The step with its period, unless all edges are so long that reflections decorrelate a field at once.
    pub fn if_useful(graph: &Graph, beta: f64) -> Result<Option<Self>> {
        let shortest = graph.lengths().min / beta;
        if shortest > 4.0 {
            return Ok(None);
        }
        let laplacian = graph.laplacian().map_err(|error| error.within("spin waves (--update clusters has none)"))?;
        // Reflections alone take about 1/t sweeps to move the stiffest edge, and a solve costs work/10 sweeps.
        let period =
            if shortest > 1.0 { 8.0 * laplacian.work() / 10.0 } else { (shortest * laplacian.work() / 10.0).ceil() };
        let turns = memory::zeros(graph.vertex_count());
        Ok(Some(Self { period: (period as u32).clamp(1, 16), phase: 0, turns, sectors: Sectors::if_needed(graph) }))
    }

    pub fn redraw_if_due(&mut self, model: &Rule, angles: &mut [Angle], key: Key) {
        self.phase = (self.phase + 1) % self.period;
        let Some(laplacian) = model.graph.laplacian().ok().filter(|_| self.phase == 0) else {
            return;
        };
        let (graph, noise) = (&model.graph, Noise { scale: model.beta.sqrt().recip(), key: key.named("noise") });
        self.turns.fill(0.0);
        if let Some(sectors) = &self.sectors {
            laplacian.colour(&mut self.turns, noise);
            let relaxation =
                sectors.relax(graph, laplacian, model.beta, rises(graph, model.beta, angles, key), key.named("sector"));
            self.turns.iter_mut().zip(relaxation).for_each(|(turn, relaxation)| *turn += relaxation);
        } else {
            let (mut room, mut flow) = (Gathered::default(), [0.0; BLOCK]);
            vectorized!(_ => for block in 0..graph.block_count() {
                block_rises(graph, model.beta, angles, block, key, &mut room, &mut flow);
                if graph.lattice().is_none() {
                    flow.iter_mut().zip(graph.lengths_of(block)).for_each(|(flow, length)| *flow /= length);
                }
                graph.add_divergence(block, &flow, &mut self.turns);
            });
            laplacian.solve(&mut self.turns, Some(noise));
        }
        vectorized!(_ => for (angle, &turn) in angles.iter_mut().zip(&self.turns) {
            *angle = angle.wrapping_add(to_angle(turn));
        });
    }
}

/// Draws the rise of each edge's lifted bridge, at its [`index`](cablefield_graph::Edge::index). Empty slots have 0.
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
