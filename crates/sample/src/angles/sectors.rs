//! Changing the winding sector between unequal boundary values, which reflections and spin waves do not do in the cold.
//!
//! Before the spin waves are redrawn, propose to add ±1 to the windings of some edges: of all the edges into the boundary
//! vertices that share one value, and then of a single edge, which removes the vortices that part two sectors. With the
//! spin waves integrated out, the weight of the windings is exp(−β Σ ρ²/2ℓ) for the *relaxed* rises ρ, those left when
//! the free vertices have settled. Each proposal is accepted by Metropolis and Hastings's rule on that.

use cablefield_bridge::{Angle, to_angle};
use cablefield_graph::{BLOCK, Edge, End, Gathered, Graph, Laplacian, Vertex};
use cablefield_numerics::{Key, Stream, bits};
use std::f64::consts::TAU;

pub(super) struct Sectors {
    /// The boundary vertices of each value.
    groups: Vec<Vec<Vertex>>,
}

/// Rises, by the index of the edge, and the turns of the spins that relaxed them.
struct Relaxed {
    rises: Vec<f64>,
    turns: Vec<f64>,
}

impl Relaxed {
    fn new(graph: &Graph, laplacian: &Laplacian, mut rises: Vec<f64>) -> Self {
        let (mut turns, mut flow, mut room) = (vec![0.0; graph.vertex_count()], [0.0; BLOCK], Gathered::default());
        for (block, rises) in rises.chunks(BLOCK).enumerate() {
            flow.iter_mut()
                .zip(rises.iter().zip(graph.lengths_of(block)))
                .for_each(|(flow, (rise, length))| *flow = rise / length);
            graph.add_divergence(block, &flow, &mut turns);
        }
        laplacian.solve(&mut turns, None);
        for (block, rises) in rises.chunks_mut(BLOCK).enumerate() {
            let [tails, heads] = graph.gather(block, &turns, &mut room);
            bits::indices(&graph.edges_of(block)).for_each(|slot| rises[slot] += heads[slot] - tails[slot]);
        }
        Self { rises, turns }
    }

    /// ρ²/ℓ for each slot.
    fn strains<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = f64> + 'a {
        let blocks = self.rises.chunks(BLOCK).enumerate();
        blocks.flat_map(|(block, rises)| {
            rises.iter().zip(graph.lengths_of(block)).map(|(rise, length)| rise * rise / length)
        })
    }

    /// The relaxed state after adding whole turns to the rises of some edges.
    fn wound(&self, graph: &Graph, laplacian: &Laplacian, windings: &[(Edge, f64)]) -> Self {
        let mut rises = self.rises.clone();
        windings.iter().for_each(|(edge, winding)| rises[edge.index()] += TAU * winding);
        let mut wound = Self::new(graph, laplacian, rises);
        wound.turns.iter_mut().zip(&self.turns).for_each(|(turn, earlier)| *turn += earlier);
        wound
    }
}

impl Sectors {
    pub fn if_needed(graph: &Graph) -> Option<Self> {
        let mut boundary: Vec<_> = graph.boundary().iter().map(|&(vertex, value)| (to_angle(value), vertex)).collect();
        boundary.sort_unstable();
        let groups: Vec<_> =
            boundary.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|entry| entry.1).collect()).collect();
        (groups.len() > 1 && graph.edge_count() > 0).then_some(Self { groups })
    }

    /// A mirror whose axis passes through one of the boundary values. It folds one sector onto another, which frees
    /// vortices that the lattice has pinned.
    pub fn mirror(&self, angles: &[Angle], key: Key) -> Angle {
        angles[self.groups[key.stream().below(self.groups.len())][0]].wrapping_mul(2)
    }

    /// Tries both moves on these rises, and returns the turns of the spins that relax the outcome.
    pub fn relax(&self, graph: &Graph, laplacian: &Laplacian, beta: f64, rises: Vec<f64>, key: Key) -> Vec<f64> {
        let (mut state, mut rng) = (Relaxed::new(graph, laplacian, rises), key.stream());
        let sign = |rng: &mut Stream| if rng.bits() & 1 == 0 { 1.0 } else { -1.0 };
        let strain = |state: &Relaxed| state.strains(graph).sum::<f64>();

        let (direction, mut windings) = (sign(&mut rng), Vec::new());
        for &vertex in &self.groups[rng.below(self.groups.len())] {
            graph.for_each_incident(vertex, |edge, end| {
                windings.push((edge, if end == End::Head { direction } else { -direction }))
            });
        }
        let proposed = state.wound(graph, laplacian, &windings);
        if beta * (strain(&proposed) - strain(&state)) / 2.0 < rng.exponential() {
            state = proposed;
        }

        // Half the time the edge is picked in proportion to its strain, which finds the cores of vortices.
        let (before, edges) = (strain(&state), graph.edge_count());
        let chance = |state: &Relaxed, total: f64, edge: Edge| {
            let uniform = 1.0 / edges as f64;
            uniform + if total > 0.0 { state.rises[edge.index()].powi(2) / graph.length(edge) / total } else { uniform }
        };
        let mut left = rng.uniform() * before;
        let strained = (rng.bits() & 1 == 0)
            .then(|| state.strains(graph).position(|strain| (left -= strain, left < 0.0).1))
            .flatten();
        let Some(edge) =
            strained.map(|index| Edge::of(index / BLOCK, index % BLOCK)).or(graph.edge(rng.below(edges)).ok())
        else {
            return state.turns;
        };
        let proposed = state.wound(graph, laplacian, &[(edge, sign(&mut rng))]);
        let after = strain(&proposed);
        let cost = beta * (after - before) / 2.0 + (chance(&state, before, edge) / chance(&proposed, after, edge)).ln();
        if cost < rng.exponential() { proposed.turns } else { state.turns }
    }
}
