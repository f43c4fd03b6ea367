//! The free vertices with their neighbours, listed for the moves that visit one vertex at a time.

use cablefield_graph::{Blocks, Graph, Vertex};
use cablefield_numerics::memory;

pub(crate) struct Sites {
    /// Each free vertex, with where its neighbours end.
    sites: Vec<(Vertex, usize)>,
    neighbours: Vec<(Vertex, f64)>,
}

impl Sites {
    pub fn new(graph: &Graph, beta: f64) -> Self {
        let mut sites = Vec::new();
        let mut neighbours = Vec::new();
        for vertex in (0..graph.vertex_count()).filter(|&vertex| !graph.boundary_mask().contains(vertex)) {
            graph.for_each_neighbour(vertex, |edge, other| {
                if other != vertex {
                    memory::push(&mut neighbours, (other, beta / graph.length(edge)));
                }
            });
            memory::push(&mut sites, (vertex, neighbours.len()));
        }
        Self { sites, neighbours }
    }

    /// Visits each free vertex in order, with the far end and the stiffness 1/t of each edge that is no self-loop.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Vertex, &[(Vertex, f64)])) {
        let mut start = 0;
        for &(vertex, end) in &self.sites {
            visit(vertex, &self.neighbours[start..end]);
            start = end;
        }
    }
}
