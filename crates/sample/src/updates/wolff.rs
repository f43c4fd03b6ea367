//! Wolff's update: grow the cluster of a uniform vertex and reflect it, unless it touches the boundary.
//!
//! A cluster grows edge by edge until it has cost as much as the bonds of a sweep. Those then decide all the edges that
//! it has not looked at.

use crate::markov::Move;
use crate::sweep::{Mirrored, Sweep};
use cablefield_graph::{Blocks, Slotted, Vertex};
use cablefield_numerics::{Bits, Key, Stream, bits};

/// For this many sweeps, a sweep lasts until it has visited as many vertices as the graph has. That would bias what
/// is measured, so afterwards every sweep has the mean number of clusters of the later half of those.
const TUNING: usize = 32;

#[derive(Default)]
pub(crate) struct Wolff {
    clusters_a_sweep: Vec<u32>,
    members: Vec<Vertex>,
    is_member: Bits,
}

impl<S: Mirrored> Move<S> for Wolff {
    fn apply(&mut self, spins: &mut S, sweep: &mut Sweep, key: Key) {
        let vertices = spins.graph().vertex_count();
        if self.is_member.words().is_empty() {
            self.is_member = Bits::new(vertices);
        }
        let mut rng = key.named("wolff").stream();
        if self.clusters_a_sweep.len() < TUNING {
            let (mut clusters, mut visited) = (0, 0);
            while visited < vertices {
                visited += self.reflect_one(spins, sweep, &mut rng);
                clusters += 1;
            }
            self.clusters_a_sweep.push(clusters);
        } else {
            let later_half = &self.clusters_a_sweep[TUNING / 2..];
            let clusters = later_half.iter().map(|&count| count as usize).sum::<usize>() / later_half.len();
            for _ in 0..clusters {
                self.reflect_one(spins, sweep, &mut rng);
            }
        }
    }

    fn tuning(&self) -> &[u32] {
        &self.clusters_a_sweep
    }

    fn restore(&mut self, tuning: &[u32]) {
        self.clusters_a_sweep = tuning.to_vec();
    }
}

impl Wolff {
    /// Returns the number of vertices visited.
    fn reflect_one(&mut self, spins: &mut impl Mirrored, sweep: &mut Sweep, rng: &mut Stream) -> usize {
        let graph = spins.graph();
        let mirror = spins.uniform_mirror(&[], rng);
        let seed = rng.below(graph.vertex_count());
        self.members.clear();
        self.members.push(seed);
        self.is_member.insert(seed);
        let large = 8 + graph.vertex_count() / if spins.has_screen() { 128 } else { 2 };
        let mut grown = 0;
        while let Some(&vertex) = self.members.get(grown) {
            if graph.boundary_mask().contains(vertex) {
                break;
            }
            if self.members.len() > large {
                return self.finish_at_once(spins, sweep, &mirror, grown, Key::new(rng.bits()));
            }
            graph.for_each_neighbour(vertex, |edge, other| {
                let length = graph.length(edge);
                if !self.is_member.contains(other) && spins.is_open(&mirror, [vertex, other], length, rng.uniform()) {
                    self.is_member.insert(other);
                    self.members.push(other);
                }
            });
            grown += 1;
        }
        for &vertex in &self.members {
            self.is_member.words_mut()[vertex / 64] = 0;
            if grown == self.members.len() {
                spins.flip_one(&mirror, vertex);
            }
        }
        self.members.len()
    }

    /// Completes and reflects a cluster, of whose members the first `grown` have had their edges decided.
    fn finish_at_once<S: Mirrored>(
        &mut self,
        spins: &mut S,
        sweep: &mut Sweep,
        mirror: &S::Mirror,
        grown: usize,
        key: Key,
    ) -> usize {
        sweep.bond(spins, mirror, key);
        let graph = spins.graph();
        for &vertex in &self.members[..grown] {
            graph.for_each_incident(vertex, |edge, _| sweep.open.remove(edge.index()));
        }
        sweep.clusters.relabel(graph, &sweep.open);
        let cluster = sweep.clusters.reached_from(&self.is_member);
        self.is_member.words_mut().fill(0);
        if cluster.words().iter().zip(graph.boundary_mask().words()).all(|(own, held)| own & held == 0) {
            spins.flip(mirror, &cluster);
        }
        bits::count(cluster.words())
    }
}
