//! What is left of a cable system outside a subset, and the electrical quantities of the subset that it gives.

use crate::subdivision::Embedding;
use crate::{End, Graph, Interval, Network, Point, Spot, Stretch, Subset, Vertex};
use cablefield_numerics::{Result, ensure, memory};

/// The complement as bare lists.
struct Outside {
    network: Network,
    embedding: Embedding,
    /// The vertices that were cuts, with their values.
    cuts: Vec<(Vertex, f64)>,
    /// What is left of the graph's own boundary.
    boundary: Vec<(Vertex, f64)>,
}

impl Subset {
    /// The parts of an edge outside the subset, from its tail to its head.
    pub fn gaps(&self, edge: crate::Edge) -> impl Iterator<Item = Stretch> + '_ {
        let [tail, head] = End::BOTH.map(|end| [(Spot::end(end), None); 2]);
        let mut start = tail[0];
        self.stretches(edge).chain([head]).filter_map(move |[from, to]| {
            let gap = [std::mem::replace(&mut start, to), from];
            (gap[0].1.is_some() || gap[1].1.is_some() || gap[0].0 < gap[1].0).then_some(gap)
        })
    }

    fn outside(&self) -> Result<Outside> {
        let graph = self.graph();
        let size = graph.vertex_count() - self.vertex_count() + self.cut_count();
        memory::require(300.0 * size as f64, "the complement")?;
        let mut embedding = Embedding { parent: graph.clone(), vertices: Vec::with_capacity(size), edges: Vec::new() };
        let mut renumbered = vec![Some(0); graph.vertex_count()];
        self.vertices().for_each(|vertex| renumbered[vertex] = None);
        for (vertex, number) in renumbered.iter_mut().enumerate().filter(|(_, number)| number.is_some()) {
            *number = Some(embedding.vertices.len() as u32);
            embedding.vertices.push(Point::Vertex(vertex));
        }
        let (mut network, mut cuts) = (Network::default(), Vec::new());
        for edge in graph.edges() {
            let (ends, length) = (graph.ends(edge), graph.length(edge));
            for gap in self.gaps(edge) {
                let [tail, head] = [0, 1].map(|side| match (gap[side], renumbered[ends[side]]) {
                    ((_, None), Some(vertex)) => vertex as usize,
                    ((spot, value), _) => {
                        cuts.push((embedding.vertices.len(), value.unwrap_or_default()));
                        embedding.vertices.push(graph.point_at(edge, spot));
                        embedding.vertices.len() - 1
                    }
                });
                // Two cuts that rounding has merged leave a sliver.
                network.add_edge(tail, head, gap[0].0.to(gap[1].0, length).max(1e-60 * length));
                embedding.edges.push(Interval { edge, from: gap[0].0.offset(length), to: gap[1].0.offset(length) });
            }
        }
        network.vertices = embedding.vertices.len();
        let kept = |&(vertex, value): &(Vertex, f64)| Some((renumbered[vertex]? as usize, value));
        Ok(Outside { network, embedding, cuts, boundary: graph.boundary().iter().filter_map(kept).collect() })
    }

    /// The closure of what lies outside, as a metric graph. The vertices outside come first, in order; then each cut
    /// is a boundary vertex with its value, which `report` may convert. Its components are those of the complement.
    pub fn complement_with(&self, report: impl Fn(f64) -> f64) -> Result<Graph> {
        let Outside { network, embedding, cuts, boundary } = self.outside()?;
        ensure!(network.vertices > 0, "the set is the whole cable system, so nothing lies outside it");
        let cuts = cuts.into_iter().map(|(vertex, value)| (vertex, report(value)));
        embedding.finish(network)?.with_boundary(boundary.into_iter().chain(cuts))
    }

    /// The effective resistance from each point to the subset and the graph's boundary together. It is infinite in a
    /// component that has neither.
    pub fn resistances(&self, points: &[Point]) -> Result<Vec<f64>> {
        let points = points.iter().map(|&point| self.graph().check(point)).collect::<Result<Vec<_>>>()?;
        if points.iter().all(|&point| self.contains(point)) {
            return Ok(vec![0.0; points.len()]);
        }
        let Outside { network, embedding, cuts, boundary } = self.outside()?;
        let outside = Graph::from_network(network)?.with_boundary(cuts.into_iter().chain(boundary))?;
        let labels = outside.component_labels();
        let resistance = |point: Point| {
            let Some(point) = embedding.locate(point, &outside).filter(|_| !self.contains(point)) else {
                return Ok(0.0);
            };
            let component = labels[outside.interpolation(point)[0].0];
            let floating = outside.unanchored().iter().any(|&vertex| labels[vertex] == component);
            if floating { Ok(f64::INFINITY) } else { outside.green(point, point) }
        };
        points.into_iter().map(resistance).collect()
    }

    /// [`Subset::resistances`] for one point.
    pub fn resistance(&self, point: impl Into<Point>) -> Result<f64> {
        Ok(self.resistances(&[point.into()])?[0])
    }

    /// The conductance between the subset and the graph's boundary. It is infinite if they touch.
    pub fn capacity(&self) -> Result<f64> {
        if self.touches_boundary() {
            return Ok(f64::INFINITY);
        }
        let Outside { network, cuts, boundary, .. } = self.outside()?;
        if cuts.is_empty() || boundary.is_empty() {
            return Ok(0.0);
        }
        let held = cuts.iter().map(|cut| (cut.0, 1.0)).chain(boundary.iter().map(|vertex| (vertex.0, 0.0)));
        let outside = Graph::from_network(network)?.with_boundary(held)?;
        let potential = outside.harmonic_values()?;
        // The current into the ground is a sum of positive terms, where the energy would take differences.
        let current = |edge| match outside.ends(edge).map(|end| (outside.boundary_mask().contains(end), potential[end]))
        {
            [(true, 0.0), (_, other)] | [(_, other), (true, 0.0)] => other / outside.length(edge),
            _ => 0.0,
        };
        Ok(outside.edges().map(current).sum())
    }
}

impl Embedding {
    /// A point of the parent as a point of its `complement`, if it lies there.
    fn locate(&self, point: Point, complement: &Graph) -> Option<Point> {
        match point {
            Point::Vertex(_) => self.vertices.iter().position(|&vertex| vertex == point).map(Point::Vertex),
            Point::Inside { edge, offset } => {
                let number = self.parent.edge_number(edge);
                let index =
                    self.edges.partition_point(|part| (self.parent.edge_number(part.edge), part.to) < (number, offset));
                let part = self.edges.get(index).filter(|part| part.edge == edge && part.from <= offset)?;
                complement.point(index, (offset - part.from).min(complement.length(crate::Edge(index)))).ok()
            }
        }
    }
}
