//! Putting a subset together.

use super::Subset;
use crate::{BLOCK, Edge, Graph, Slotted, Spot, Stretch, Vertex};
use cablefield_numerics::bits;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Collects a subset piece by piece, in any order. A snapshot costs what changed since the last, and a pointer a block.
#[derive(Clone, Debug)]
pub struct SubsetBuilder {
    subset: Subset,
    added: Vec<(Edge, Stretch)>,
}

impl SubsetBuilder {
    /// Starts from the empty subset.
    pub fn new(graph: &Graph) -> Self {
        Self::from(Subset { graph: graph.clone(), vertices: BTreeMap::new(), patches: BTreeMap::new() })
    }

    /// Adds a vertex, and says whether it is new. One that the graph lacks is left out.
    pub fn add_vertex(&mut self, vertex: Vertex) -> bool {
        if vertex >= self.subset.graph.vertex_count() {
            return false;
        }
        let words = self.subset.vertices.entry(vertex / BLOCK).or_default();
        let new = !bits::contains(&words[..], vertex % BLOCK);
        if new {
            bits::insert(&mut Arc::make_mut(words)[..], vertex % BLOCK);
        }
        new
    }

    /// Adds a vertex that is new, and ends there with this value on each of its edges that nothing else is added to.
    pub fn add_vertex_with_ends(&mut self, vertex: Vertex, value: f64) {
        if self.add_vertex(vertex) {
            let Self { subset, added } = self;
            subset.graph.for_each_incident(vertex, |edge, end| added.push((edge, [(Spot::end(end), Some(value)); 2])));
        }
    }

    /// Adds a part of an edge. One that the graph lacks is left out.
    pub fn add_stretch(&mut self, edge: Edge, stretch: Stretch) {
        if self.subset.graph.has_edge(edge) {
            self.added.push((edge, stretch));
        }
    }

    /// The union of all that was added.
    pub fn snapshot(&mut self) -> Subset {
        self.added.sort_unstable_by_key(|&(edge, stretch)| (edge, stretch[0].0));
        for added in self.added.chunk_by(|a, b| a.0.block() == b.0.block()) {
            let patch = self.subset.patches.entry(added[0].0.block()).or_default();
            *patch = Arc::new(patch.united(added));
        }
        self.added.clear();
        self.subset.clone()
    }
}

impl From<Subset> for SubsetBuilder {
    fn from(subset: Subset) -> Self {
        Self { subset, added: Vec::new() }
    }
}
