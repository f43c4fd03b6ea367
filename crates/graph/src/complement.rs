//! What is left of a cable system outside a subset.

use crate::outside::Outside;
use crate::point::at_least_a_sliver;
use crate::subdivision::Embedding;
use crate::{
    Edge, End, Graph, Held, Interval, Laplacian, Network, Noise, Point, Spot, Stretch, Stretches, Subset, Vertex,
};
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

/// A point outside a subset, as a mean of the two ends of its gap.
pub(crate) struct Gap {
    ends: [(GapEnd, f64); 2],
    /// That of a bridge between them, at the point.
    pub variance: f64,
}

#[derive(Clone, Copy)]
enum GapEnd {
    Vertex(Vertex),
    Cut(f64),
}

impl Gap {
    /// There is none around a point of the subset.
    pub fn around(subset: &Subset, point: Point) -> Option<Self> {
        if subset.contains(point) {
            return None;
        }
        let (edge, offset) = match point {
            Point::Vertex(vertex) => {
                return Some(Self { ends: [1.0, 0.0].map(|weight| (GapEnd::Vertex(vertex), weight)), variance: 0.0 });
            }
            Point::Inside { edge, offset } => (edge, offset),
        };
        let length = subset.graph().length(edge);
        let spot = Spot::at(offset, length);
        let gap = subset.gaps(edge).find(|[_, to]| offset <= to.0.offset(length))?;
        let [behind, ahead] = [gap[0].0.to(spot, length), spot.to(gap[1].0, length)];
        let share = if behind > 0.0 { behind / (behind + ahead) } else { 0.0 };
        let end = |k: usize| gap[k].1.map_or(GapEnd::Vertex(subset.graph().ends(edge)[k]), GapEnd::Cut);
        Some(Self { ends: [(end(0), 1.0 - share), (end(1), share)], variance: share * ahead })
    }

    /// Those of its ends that are vertices, with their weights.
    pub fn vertices(&self) -> impl Iterator<Item = (Vertex, f64)> {
        self.ends.into_iter().filter_map(|(end, weight)| match end {
            GapEnd::Vertex(vertex) => Some((vertex, weight)),
            GapEnd::Cut(_) => None,
        })
    }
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

    /// The vertices outside the subset, in order.
    fn vertices_outside(&self) -> impl Iterator<Item = Vertex> + '_;

    /// The closure of what lies outside, as a metric graph whose components are those of the complement. The vertices
    /// outside come first, in order, and then each cut is a boundary vertex. `at_cut` gives its value, from its edge,
    /// its place, the way out and the cut's value. What is left of the graph's own boundary has `at_boundary` of its value.
    fn complement_with(
        &self,
        at_cut: impl Fn(Edge, Spot, End, f64) -> Held,
        at_boundary: impl Fn(Held) -> Held,
    ) -> Result<Graph>;

    /// A free field on what lies outside, with the cuts' values, at the vertices of the whole graph. Those of the subset
    /// mean nothing. It takes the graph's own `laplacian` and `mean`, which is empty if it is 0; and gives nothing if it
    /// is quicker to solve the complement anew.
    fn field_outside(&self, laplacian: &Laplacian, mean: &[f64], noise: Option<Noise>) -> Option<Vec<f64>>;

    /// The harmonic extension of the cuts' values and the boundary's, likewise. Every component must have a boundary.
    fn harmonic_outside(&self) -> Result<Vec<f64>>;

    /// At a point outside, the function that is linear in each gap and has the cuts' values and these at the vertices.
    fn interpolate_outside(&self, values: &[f64], point: Point) -> Option<f64>;
}

impl Complement for Subset {
    fn gaps(&self, edge: Edge) -> impl Iterator<Item = Stretch> + '_ {
        gaps_between(self.stretches(edge))
    }

    fn vertices_outside(&self) -> impl Iterator<Item = Vertex> + '_ {
        let mut inside = self.vertices().peekable();
        (0..self.graph().vertex_count()).filter(move |vertex| inside.next_if_eq(vertex).is_none())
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
                network.add_edge(tail, head, at_least_a_sliver(from.to(to, length), length));
                memory::push(&mut embedding.edges, Interval { edge, from: from.offset(length), to: to.offset(length) });
            }
        });
        let kept = |(vertex, value): (Vertex, Held)| Some((renumbered[vertex]? as usize, at_boundary(value)));
        embedding.finish(network)?.with_boundary(graph.given_boundary().filter_map(kept).chain(cuts))
    }

    fn field_outside(&self, laplacian: &Laplacian, mean: &[f64], noise: Option<Noise>) -> Option<Vec<f64>> {
        let mut values = Outside::new(self, laplacian, mean, |value| value)?.solve(&[], noise);
        values.iter_mut().zip(mean).for_each(|(value, mean)| *value += mean);
        Some(values)
    }

    fn harmonic_outside(&self) -> Result<Vec<f64>> {
        let graph = self.graph();
        let mean = if graph.has_zero_boundary() { &[] } else { graph.harmonic_values()? };
        if let Some(values) = self.field_outside(Laplacian::for_one(graph)?, mean, None) {
            return Ok(values);
        }
        let complement = self.complement_with(|_, _, _, value| value.into(), |held| held)?;
        let mut values = memory::zeros(graph.vertex_count());
        self.vertices_outside().zip(complement.harmonic_values()?).for_each(|(vertex, &value)| values[vertex] = value);
        Ok(values)
    }

    fn interpolate_outside(&self, values: &[f64], point: Point) -> Option<f64> {
        let term = |(end, weight): (GapEnd, f64)| match end {
            GapEnd::Vertex(vertex) => weight * values[vertex],
            GapEnd::Cut(value) => weight * value,
        };
        Some(Gap::around(self, point)?.ends.into_iter().map(term).sum())
    }
}
