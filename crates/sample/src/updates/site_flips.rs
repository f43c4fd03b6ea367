//! Single Ising spins, each in turn flipped by Metropolis's rule.
//!
//! A step in an interface moves at no cost, but a cluster moves it only when two bonds happen to be closed. Here it
//! moves at once, and even runs on along the order of the vertices.

use crate::markov::Move;
use crate::sweep::Sweep;
use crate::vectors::UnitVectors;
use cablefield_graph::{Blocks, Graph, Vertex};
use cablefield_numerics::Key;

/// A flip is not even tried with this chance, so that no spin flips in step with the sweeps.
const LAZINESS: f64 = 1.0 / 16.0;

pub(crate) struct SiteFlips {
    /// Each free vertex, with where its neighbours end.
    sites: Vec<(Vertex, usize)>,
    /// Each with 2/t of its edge.
    neighbours: Vec<(Vertex, f64)>,
}

impl SiteFlips {
    pub fn new(graph: &Graph, beta: f64) -> Self {
        let (mut sites, mut neighbours) = (Vec::new(), Vec::new());
        for vertex in (0..graph.vertex_count()).filter(|&vertex| !graph.boundary_mask().contains(vertex)) {
            graph.for_each_incident(vertex, |edge, end| {
                let other = graph.ends(edge)[end.other() as usize];
                if other != vertex {
                    neighbours.push((other, 2.0 * beta / graph.length(edge)));
                }
            });
            sites.push((vertex, neighbours.len()));
        }
        Self { sites, neighbours }
    }
}

impl Move<UnitVectors> for SiteFlips {
    fn apply(&mut self, spins: &mut UnitVectors, _: &mut Sweep, key: Key) {
        let signs = spins.signs_mut();
        let mut rng = key.named("sites").stream();
        let mut start = 0;
        for &(vertex, end) in &self.sites {
            let field: f64 = self.neighbours[start..end].iter().map(|&(other, pull)| pull * signs[other]).sum();
            let cost = field * signs[vertex];
            if cost < rng.exponential() && rng.uniform() > LAZINESS {
                signs[vertex] = -signs[vertex];
            }
            start = end;
        }
    }
}
