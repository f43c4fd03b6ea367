//! A list of loops or of excursions, each as a first vertex and the edges that it crosses.

use cablefield_graph::{Edge, Graph, Vertex};
use cablefield_numerics::memory;

/// The loops or the excursions of a soup.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walks {
    /// For each walk its first vertex, and the place in `edges` of its first edge.
    starts: Vec<(Vertex, usize)>,
    edges: Vec<Edge>,
}

/// One loop or excursion, as far as the vertices see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walk<'a> {
    /// Its first vertex.
    pub start: Vertex,
    /// The edges that it crosses, in order.
    pub edges: &'a [Edge],
}

impl Walks {
    /// The number of walks.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// The walks.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Walk<'_>> {
        self.starts.iter().enumerate().map(|(index, &(start, first))| {
            let stop = self.starts.get(index + 1).map_or(self.edges.len(), |&(_, next)| next);
            Walk { start, edges: &self.edges[first..stop] }
        })
    }

    /// Adds a walk.
    pub fn push(&mut self, walk: Walk) {
        self.begin(walk.start);
        memory::reserve(&mut self.edges, walk.edges.len());
        self.edges.extend_from_slice(walk.edges);
    }

    /// Adds a walk that has no edge yet.
    pub(super) fn begin(&mut self, start: Vertex) {
        memory::push(&mut self.starts, (start, self.edges.len()));
    }

    /// Adds an edge to the last walk.
    pub(super) fn extend(&mut self, edge: Edge) {
        memory::push(&mut self.edges, edge);
    }
}

impl Walk<'_> {
    /// Its vertices on `graph`, in order. They are one more than its edges, so a loop ends with its first.
    pub fn vertices(self, graph: &Graph) -> impl Iterator<Item = Vertex> {
        let later = self.edges.iter().scan(self.start, move |at, &edge| {
            let [tail, head] = graph.ends(edge);
            *at = if *at == tail { head } else { tail };
            Some(*at)
        });
        std::iter::once(self.start).chain(later)
    }
}
