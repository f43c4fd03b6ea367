//! A subset as a metric graph of its own.

use super::Subset;
use crate::point::at_least_a_sliver;
use crate::subdivision::Embedding;
use crate::{Edge, End, Graph, Held, Network, Point, Spot, Stretches, Vertex};
use cablefield_numerics::{Result, ensure, memory};

/// The graph of a subset. Its vertices come first, in order and with their labels, and then its ends inside edges. Each
/// of its intervals is an edge. `at_cut` gives the value that an end is held at, from its edge, its place, the way into
/// the subset and the cut's value. A vertex of the graph's own boundary stays as it is held.
pub fn graph_of(subset: &Subset, at_cut: impl Fn(Edge, Spot, End, f64) -> Held) -> Result<Graph> {
    ensure!(!subset.is_empty(), "the set is empty, and a graph needs a vertex");
    let graph = subset.graph();
    let vertices = memory::collect(subset.vertices());
    let renumbered = |vertex: Vertex| vertices.binary_search(&vertex).ok();
    let mut embedding = Embedding::new(graph, vertices.iter().copied());
    let mut network = Network::default();
    let mut held = Vec::new();
    for (edge, stretch @ [(from, _), (to, _)]) in subset.all_stretches() {
        let mut end_at = |side: End| {
            let (spot, value) = stretch[side as usize];
            let point = graph.point_at(edge, spot);
            let own = if let Point::Vertex(vertex) = point { renumbered(vertex) } else { None };
            let vertex = own.unwrap_or_else(|| {
                memory::push(&mut embedding.vertices, point);
                embedding.vertices.len() - 1
            });
            if let Some(value) = value {
                memory::push(&mut held, (vertex, at_cut(edge, spot, side.other(), value)));
            }
            vertex
        };
        if from == to {
            // A single point, which is a cut on at least one side.
            end_at(if stretch[0].1.is_some() { End::Tail } else { End::Head });
            continue;
        }
        let [tail, head] = End::BOTH.map(end_at);
        let length = graph.length(edge);
        network.add_edge(tail, head, at_least_a_sliver(from.to(to, length), length));
        memory::push(&mut embedding.edges, subset.interval(edge, stretch));
    }
    if subset.touches_boundary() {
        held.extend(graph.given_boundary().filter_map(|(vertex, value)| Some((renumbered(vertex)?, value))));
    }
    embedding.finish(network)?.with_boundary(held)
}
