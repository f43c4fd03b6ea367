//! Wolff's update: grow the cluster of a uniform vertex and reflect it, unless it touches the boundary.

use crate::sweep::Spins;
use cablefield_graph::Vertex;
use cablefield_numerics::{Bits, Key, Stream};

/// For this many sweeps, a sweep lasts until it has visited as many vertices as the graph has. That would bias what
/// is measured, so afterwards every sweep has the mean number of clusters of the later half of those.
const TUNING: usize = 32;

#[derive(Default)]
pub(crate) struct Wolff {
    pub clusters_a_sweep: Vec<u32>,
    members: Vec<Vertex>,
    is_member: Bits,
}

impl Wolff {
    pub fn sweep(&mut self, spins: &mut impl Spins, key: Key) {
        let vertices = spins.graph().vertex_count();
        if self.is_member.words().is_empty() {
            self.is_member = Bits::new(vertices);
        }
        let mut rng = key.named("wolff").stream();
        if self.clusters_a_sweep.len() < TUNING {
            let (mut clusters, mut visited) = (0, 0);
            while visited < vertices {
                (clusters, visited) = (clusters + 1, visited + self.reflect_one(spins, &mut rng));
            }
            self.clusters_a_sweep.push(clusters);
        } else {
            for _ in
                0..self.clusters_a_sweep[TUNING / 2..].iter().map(|&count| count as usize).sum::<usize>() / (TUNING / 2)
            {
                self.reflect_one(spins, &mut rng);
            }
        }
    }

    /// Returns the number of vertices visited.
    fn reflect_one(&mut self, spins: &mut impl Spins, rng: &mut Stream) -> usize {
        let (graph, mirror, seed) = (spins.graph(), spins.mirror(None, rng), rng.below(spins.graph().vertex_count()));
        self.members.clear();
        self.members.push(seed);
        self.is_member.insert(seed);
        let mut grown = 0;
        while let Some(&vertex) = self.members.get(grown).filter(|&&vertex| !graph.boundary_mask().contains(vertex)) {
            graph.for_each_incident(vertex, |edge, end| {
                let (other, length) = (graph.ends(edge)[end.other() as usize], graph.length(edge));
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
}
