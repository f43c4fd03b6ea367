//! The free vertices with their neighbours, listed for the moves that visit one vertex at a time.

use super::Shifts;
use cablefield_graph::{Blocks, Graph, Vertex};
use cablefield_numerics::{Key, Stream, memory};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) struct Sites {
    /// Each free vertex, with where its neighbours end.
    sites: Vec<(Vertex, usize)>,
    neighbours: Vec<(Vertex, f64)>,
    shifts: Shifts,
}

/// A free vertex whose turn it is.
pub(crate) struct Site<'a> {
    pub vertex: Vertex,
    pub value: f64,
    neighbours: &'a [(Vertex, f64)],
    values: &'a [AtomicU64],
}

impl Site<'_> {
    /// The value at the far end, and the stiffness 1/t, of each edge that is no self-loop.
    #[inline]
    pub fn neighbours(&self) -> impl Iterator<Item = (f64, f64)> {
        self.neighbours.iter().map(|&(other, stiffness)| (f64::from_bits(self.values[other].load(Relaxed)), stiffness))
    }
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
        let shifts = Shifts::new(graph.vertex_count(), |piece| {
            let [(_, start), (_, end)] = [piece.start, piece.end].map(|vertex| listed_before(&sites, vertex));
            neighbours[start..end].iter().map(|&(other, _)| other)
        });
        Self { sites, neighbours, shifts }
    }

    /// Gives each free vertex in turn the value that `draw` finds for it.
    #[inline]
    pub fn redraw(&self, values: &mut [f64], key: Key, draw: impl Fn(Site, &mut Stream) -> f64 + Sync) {
        let values: &mut [AtomicU64] = zerocopy::transmute_mut!(values);
        let values = &*values;
        self.shifts.for_each(|piece| {
            let [(first, mut start), (last, _)] = [piece.start, piece.end].map(|end| listed_before(&self.sites, end));
            let mut rng = key.named("sites").with(piece.start as u64).stream();
            for &(vertex, end) in &self.sites[first..last] {
                let value = f64::from_bits(values[vertex].load(Relaxed));
                let site = Site { vertex, value, neighbours: &self.neighbours[start..end], values };
                values[vertex].store(draw(site, &mut rng).to_bits(), Relaxed);
                start = end;
            }
        });
    }
}

/// How many sites, and how many of their neighbours, are listed before a vertex.
fn listed_before(sites: &[(Vertex, usize)], vertex: Vertex) -> (usize, usize) {
    let count = sites.partition_point(|&(own, _)| own < vertex);
    (count, sites[..count].last().map_or(0, |&(_, end)| end))
}
