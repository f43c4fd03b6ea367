//! Graphs made of pieces of another's edges, and the way back to it.

use crate::graph::CableSystem;
use crate::{Edge, Graph, Interval, Labels, Network, Point, Slotted, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, invalid, memory};
use std::sync::OnceLock;

/// Where the vertices and edges of a graph lie in the graph that it was cut from.
pub(crate) struct Embedding {
    pub parent: Graph,
    /// First the `kept` vertices of the parent, in order.
    pub vertices: Vec<Point>,
    kept: usize,
    /// In the order of the parent's edges, and along each.
    pub edges: Vec<Interval>,
    /// Whether it was cut only to hold points inside edges, so that users go on seeing the parent (`held_points.rs`).
    pub is_for_boundary: bool,
    labels: OnceLock<Labels>,
}

impl Embedding {
    pub fn new(parent: &Graph, kept: impl Iterator<Item = Vertex>) -> Self {
        let vertices: Vec<Point> = memory::collect(kept.map(Point::Vertex));
        Self {
            parent: parent.clone(),
            kept: vertices.len(),
            vertices,
            edges: Vec::new(),
            is_for_boundary: false,
            labels: OnceLock::new(),
        }
    }

    /// The graph with these edges. Its vertices are placed where they are in the parent.
    pub fn finish(self, mut network: Network) -> Result<Graph> {
        network.vertices = self.vertices.len();
        let plane = |&point: &Point| self.parent.position(point).and_then(|at| at.try_into().ok());
        let positions = memory::collect(self.vertices.iter().map_while(plane));
        network.positions = (positions.len() == network.vertices).then_some(positions);
        let mut cables = CableSystem::of(network)?;
        cables.periods = if self.is_for_boundary { self.parent.periods() } else { self.parent.cables.periods };
        cables.embedding = Some(self);
        Ok(cables.finish())
    }

    /// Each vertex is labelled as the point of the parent that it is.
    pub fn labels(&self) -> &Labels {
        self.labels.get_or_init(|| {
            let mut labels = Labels::default();
            for (vertex, &point) in self.vertices.iter().enumerate() {
                // One point can be several vertices of a complement.
                let mut label = self.parent.describe(point);
                while labels.intern(&label) != vertex {
                    label = format!("{label}#{vertex}");
                }
            }
            labels
        })
    }
}

impl Graph {
    /// The same cable system with each edge cut into `parts` equal edges. The old vertices come first and keep their
    /// labels and boundary values; the new ones follow, edge by edge, labelled `eEDGE:OFFSET`.
    pub fn subdivide(&self, parts: usize) -> Result<Self> {
        ensure!(parts >= 1, "an edge must be cut into at least one part");
        if self.is_cut() {
            return self.boundary_on(&self.uncut().subdivide(parts)?);
        }
        self.build()?;
        memory::require(64.0 * self.edge_count() as f64 * parts as f64, "the subdivision")?;
        let cuts = |edge: Edge| (1..parts).map(move |k| (edge, self.length(edge) * (k as f64 / parts as f64)));
        catch(|| self.cut_at(self.edges().flat_map(cuts), false))
    }

    /// The same cable system with these points as further vertices, in the order of [`Graph::subdivide`].
    pub fn subdivide_at(&self, points: &[Point]) -> Result<Self> {
        if self.is_cut() {
            let points = points.iter().map(|&point| Ok(self.to_uncut(self.check(point)?)));
            return self.boundary_on(&self.uncut().subdivide_at(&points.collect::<Result<Vec<_>>>()?)?);
        }
        self.cut_at_points(points, false)
    }

    /// A subdivision of the uncut graph, with this graph's boundary.
    fn boundary_on(&self, subdivision: &Self) -> Result<Self> {
        let located = |(point, held)| Some((subdivision.locate_from_parent(point)?, held));
        subdivision.with_boundary(self.uncut_boundary().filter_map(located))
    }

    pub(crate) fn cut_at_points(&self, points: &[Point], is_for_boundary: bool) -> Result<Self> {
        self.build()?;
        let mut cuts = Vec::new();
        for &point in points {
            if let Point::Inside { edge, offset } = self.check(point)? {
                cuts.push((edge, offset));
            }
        }
        cuts.sort_by(|a, b| self.edge_number(a.0).cmp(&self.edge_number(b.0)).then(a.1.total_cmp(&b.1)));
        cuts.dedup();
        catch(|| self.cut_at(cuts.into_iter(), is_for_boundary))
    }

    fn cut_at(&self, cuts: impl Iterator<Item = (Edge, f64)>, is_for_boundary: bool) -> Result<Self> {
        let mut embedding = Embedding { is_for_boundary, ..Embedding::new(self, 0..self.vertex_count()) };
        let mut network = Network::default();
        let mut cuts = cuts.peekable();
        for edge in self.edges() {
            let [mut tail, head] = self.ends(edge);
            let mut from = 0.0;
            while let Some((_, to)) = cuts.next_if(|cut| cut.0 == edge) {
                network.add_edge(tail, embedding.vertices.len(), to - from);
                memory::push(&mut embedding.edges, Interval { edge, from, to });
                (tail, from) = (embedding.vertices.len(), to);
                memory::push(&mut embedding.vertices, Point::Inside { edge, offset: to });
            }
            network.add_edge(tail, head, self.length(edge) - from);
            memory::push(&mut embedding.edges, Interval { edge, from, to: self.length(edge) });
        }
        embedding.finish(network)?.with_boundary(self.given_boundary())
    }

    /// For a subdivision or a complement, a point of the parent graph as one of this graph, if it lies there.
    pub fn locate_from_parent(&self, point: Point) -> Option<Point> {
        let Embedding { parent, vertices, kept, edges, .. } = self.cables.embedding.as_ref()?;
        match point {
            Point::Vertex(vertex) => {
                let index =
                    vertices[..*kept].partition_point(|kept| matches!(kept, &Point::Vertex(kept) if kept < vertex));
                (vertices[..*kept].get(index) == Some(&point)).then_some(Point::Vertex(index))
            }
            Point::Inside { edge, offset } => {
                let index = edges.partition_point(|part| {
                    (parent.edge_number(part.edge), part.to) < (parent.edge_number(edge), offset)
                });
                let part = edges.get(index).filter(|part| part.edge == edge && part.from <= offset)?;
                let edge = Edge(index);
                self.check(Point::Inside { edge, offset: (offset - part.from).min(self.length(edge)) }).ok()
            }
        }
    }

    /// The vertices of this graph as points of `whole`, which is this graph or one that it was cut from.
    pub fn vertices_in(&self, whole: &Self) -> Result<Vec<Point>> {
        let mut points: Vec<Point> = memory::collect((0..self.vertex_count()).map(Point::Vertex));
        let mut graph = self;
        while graph.fingerprint() != whole.fingerprint() {
            if graph.fingerprint() == whole.uncut().fingerprint() {
                return points.into_iter().map(|point| whole.to_cut(point)).collect();
            }
            let embedding = graph.cables.embedding.as_ref();
            let embedding = embedding.ok_or_else(|| invalid!("that graph is not a subdivision of this one"))?;
            for point in &mut points {
                *point = match *point {
                    Point::Vertex(vertex) => embedding.vertices[vertex],
                    Point::Inside { edge, offset } => {
                        let Interval { edge, from, to } = embedding.edges[edge.index()];
                        Point::Inside { edge, offset: to.min(from + offset) }
                    }
                };
            }
            graph = &embedding.parent;
        }
        Ok(points)
    }
}
