//! What is left of a cable system outside a subset.

use crate::subdivision::Embedding;
use crate::{Edge, End, Graph, Held, Interval, Network, Spot, Stretch, Subset, Vertex};
use cablefield_numerics::{Result, ensure, memory};

fn gaps_between(stretches: impl Iterator<Item = Stretch>) -> impl Iterator<Item = Stretch> {
    let [tail, head] = End::BOTH.map(|end| [(Spot::end(end), None); 2]);
    let mut start = tail[0];
    stretches.chain([head]).filter_map(move |[from, to]| {
        let gap = [std::mem::replace(&mut start, to), from];
        (gap[0].1.is_some() || gap[1].1.is_some() || gap[0].0 < gap[1].0).then_some(gap)
    })
}

impl Subset {
    /// The parts of an edge outside the subset, from its tail to its head.
    #[doc(hidden)]
    pub fn gaps(&self, edge: Edge) -> impl Iterator<Item = Stretch> + '_ {
        gaps_between(self.stretches(edge))
    }

    /// Whether it is the whole cable system.
    pub fn is_everything(&self) -> bool {
        self.vertex_count() == self.graph().vertex_count() && self.whole_edge_count() == self.graph().edge_count()
    }

    /// The closure of what lies outside, as a metric graph whose components are those of the complement. The vertices
    /// outside come first, in order, and then each cut is a boundary vertex. `at_cut` gives its value, from its edge,
    /// its place, the way out and the cut's value. What is left of the graph's own boundary has `at_boundary` of its value.
    #[doc(hidden)]
    pub fn complement_with(
        &self,
        at_cut: impl Fn(Edge, Spot, End, f64) -> Held,
        at_boundary: impl Fn(Held) -> Held,
    ) -> Result<Graph> {
        ensure!(!self.is_everything(), "the set is the whole cable system, so nothing lies outside it");
        let graph = self.graph();
        let mut renumbered = memory::filled(Some(0u32), graph.vertex_count());
        self.vertices().for_each(|vertex| renumbered[vertex] = None);
        renumbered.iter_mut().flatten().zip(0..).for_each(|(number, next)| *number = next);
        let mut embedding =
            Embedding::new(graph, (0..graph.vertex_count()).filter(|&vertex| renumbered[vertex].is_some()));
        let (mut network, mut cuts) = (Network::default(), Vec::new());
        self.for_each_edge(|edge, stretches| {
            let (ends, length) = (graph.ends(edge), graph.length(edge));
            for gap in gaps_between(stretches.iter().copied()) {
                let [tail, head] = [0, 1].map(|side| match (gap[side], renumbered[ends[side]]) {
                    ((_, None), Some(vertex)) => vertex as usize,
                    ((spot, value), _) => {
                        memory::push(
                            &mut cuts,
                            (
                                embedding.vertices.len(),
                                at_cut(edge, spot, End::BOTH[1 - side], value.unwrap_or_default()),
                            ),
                        );
                        memory::push(&mut embedding.vertices, graph.point_at(edge, spot));
                        embedding.vertices.len() - 1
                    }
                });
                // Two cuts that rounding has merged leave a sliver.
                network.add_edge(tail, head, gap[0].0.to(gap[1].0, length).max(1e-60 * length));
                memory::push(
                    &mut embedding.edges,
                    Interval { edge, from: gap[0].0.offset(length), to: gap[1].0.offset(length) },
                );
            }
        });
        let kept = |(vertex, value): (Vertex, Held)| Some((renumbered[vertex]? as usize, at_boundary(value)));
        embedding.finish(network)?.with_boundary(graph.given_boundary().filter_map(kept).chain(cuts))
    }
}
