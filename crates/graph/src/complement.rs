//! What is left of a cable system outside a subset.

use crate::subdivision::Embedding;
use crate::{Edge, End, Graph, Held, Interval, Network, Spot, Stretch, Stretches, Subset, Vertex};
use cablefield_numerics::{Result, ensure, memory};

/// The parts of an edge between its `stretches`, which are in order. A part of no length counts only if it ends at a cut.
fn gaps_between(stretches: impl Iterator<Item = Stretch>) -> impl Iterator<Item = Stretch> {
    let [tail, head] = End::BOTH.map(|end| (Spot::end(end), None));
    let mut start = tail;
    stretches.chain([[head, head]]).filter_map(move |[from, to]| {
        let gap = [start, from];
        start = to;
        let [(first, first_value), (last, last_value)] = gap;
        (first_value.is_some() || last_value.is_some() || first < last).then_some(gap)
    })
}

impl Subset {
    /// Whether it is the whole cable system.
    pub fn is_everything(&self) -> bool {
        self.vertex_count() == self.graph().vertex_count() && self.whole_edge_count() == self.graph().edge_count()
    }
}

/// What lies outside a [`Subset`], for the crate that knows the field there. It is no part of the public interface.
pub trait Complement {
    /// The parts of an edge outside the subset, from its tail to its head.
    fn gaps(&self, edge: Edge) -> impl Iterator<Item = Stretch> + '_;

    /// The closure of what lies outside, as a metric graph whose components are those of the complement. The vertices
    /// outside come first, in order, and then each cut is a boundary vertex. `at_cut` gives its value, from its edge,
    /// its place, the way out and the cut's value. What is left of the graph's own boundary has `at_boundary` of its value.
    fn complement_with(
        &self,
        at_cut: impl Fn(Edge, Spot, End, f64) -> Held,
        at_boundary: impl Fn(Held) -> Held,
    ) -> Result<Graph>;
}

impl Complement for Subset {
    fn gaps(&self, edge: Edge) -> impl Iterator<Item = Stretch> + '_ {
        gaps_between(self.stretches(edge))
    }

    fn complement_with(
        &self,
        at_cut: impl Fn(Edge, Spot, End, f64) -> Held,
        at_boundary: impl Fn(Held) -> Held,
    ) -> Result<Graph> {
        ensure!(!self.is_everything(), "the set is the whole cable system, so nothing lies outside it");
        let graph = self.graph();
        let mut renumbered = memory::filled(Some(0u32), graph.vertex_count());
        for vertex in self.vertices() {
            renumbered[vertex] = None;
        }
        for (number, next) in renumbered.iter_mut().flatten().zip(0..) {
            *number = next;
        }
        let outside = (0..graph.vertex_count()).filter(|&vertex| renumbered[vertex].is_some());
        let mut embedding = Embedding::new(graph, outside);
        let mut network = Network::default();
        let mut cuts = Vec::new();
        self.for_each_edge(|edge, stretches| {
            let length = graph.length(edge);
            let ends = graph.ends(edge);
            for gap in gaps_between(stretches.iter().copied()) {
                let [tail, head] = End::BOTH.map(|side| {
                    let (spot, value) = gap[side as usize];
                    if let (None, Some(vertex)) = (value, renumbered[ends[side as usize]]) {
                        return vertex as usize;
                    }
                    let vertex = embedding.vertices.len();
                    memory::push(&mut cuts, (vertex, at_cut(edge, spot, side.other(), value.unwrap_or_default())));
                    memory::push(&mut embedding.vertices, graph.point_at(edge, spot));
                    vertex
                });
                let [(from, _), (to, _)] = gap;
                // Two cuts that rounding has merged leave a sliver.
                network.add_edge(tail, head, from.to(to, length).max(1e-60 * length));
                memory::push(&mut embedding.edges, Interval { edge, from: from.offset(length), to: to.offset(length) });
            }
        });
        let kept = |(vertex, value): (Vertex, Held)| Some((renumbered[vertex]? as usize, at_boundary(value)));
        embedding.finish(network)?.with_boundary(graph.given_boundary().filter_map(kept).chain(cuts))
    }
}
