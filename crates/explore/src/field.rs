//! The field, and its values at points.

use crate::Set;
use crate::patchwork::Patchwork;
use crate::path::Path;
use cablefield_bridge::Space;
use cablefield_graph::{Edge, Graph, Point, Spot};
use cablefield_numerics::{Key, Result, Stop, ensure};
use cablefield_sample::{Model, Start};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A random continuous function on a cable system. Clones are the same field, and share what it has revealed.
///
/// Its seed fixes the vertex values, and the rest only for the same questions in the same order.
#[derive(Clone)]
pub struct Field {
    pub(crate) graph: Graph,
    pub(crate) space: Space,
    pub(crate) beta: f64,
    pub(crate) values: Arc<Vec<f64>>,
    pub(crate) cables: Arc<Patchwork>,
    pub(crate) id: u64,
    /// The set that this field was resampled outside of or reflected on. It is a local set of this field too.
    pub(crate) kept: Option<Arc<Set>>,
}

/// A number that nothing else in this process has.
pub(crate) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// Fields from a model.
pub trait Sample: Model {
    /// A field with this model's law. For a Markov chain, that includes its warm-up.
    fn sample(&self, seed: u64) -> Result<Field> {
        self.sample_until(seed, &Stop::default())
    }

    /// As [`Sample::sample`], unless `stop` is raised first.
    fn sample_until(&self, seed: u64, stop: &Stop) -> Result<Field> {
        let key = self.key(seed);
        Ok(Field::new(self, self.draw(Start::Cold, key.named("vertices"), stop)?, key))
    }

    /// The field with these vertex values, and an independent bridge on each edge.
    fn extend(&self, mut values: Vec<f64>, seed: u64) -> Result<Field> {
        let (graph, space) = (self.graph(), self.space());
        ensure!(
            values.len() == graph.vertex_count(),
            "there are {} values for {} vertices",
            values.len(),
            graph.vertex_count()
        );
        for (vertex, value) in values.iter_mut().enumerate() {
            ensure!(value.is_finite(), "the value at vertex '{}' must be finite, not {value}", graph.label(vertex));
            *value = space.report(*value);
        }
        Ok(Field::new(self, values, self.key(seed)))
    }
}

impl<M: Model + ?Sized> Sample for M {}

impl Field {
    /// The field with these vertex values, which are finite and as a chain of `model` reports them.
    #[doc(hidden)]
    pub fn new(model: &(impl Model + ?Sized), values: Vec<f64>, key: Key) -> Self {
        let (graph, space, beta, values) = (model.graph().clone(), model.space(), model.beta(), Arc::new(values));
        let cables = Arc::new(Patchwork::plain(Path::new(&graph, space, beta, values.clone(), key.named("cables"))));
        Self { graph, space, beta, values, cables, id: fresh_id(), kept: None }
    }

    /// This field under another identity, so that a copy which was asked the same questions accepts its sets.
    #[doc(hidden)]
    pub fn known_as(self, id: u64) -> Self {
        Self { id, ..self }
    }

    /// Its graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Whether its values are heights or angles. Angles are reported in (−π, π].
    pub fn space(&self) -> Space {
        self.space
    }

    /// The inverse temperature.
    pub fn beta(&self) -> f64 {
        self.beta
    }

    /// Its values at the vertices.
    pub fn vertex_values(&self) -> &[f64] {
        &self.values
    }

    /// Its value at a point.
    pub fn at(&self, point: impl Into<Point>) -> Result<f64> {
        Ok(match self.graph.check(point)? {
            Point::Vertex(vertex) => self.values[vertex],
            Point::Inside { edge, offset } => self.at_spot(edge, Spot::at(offset, self.graph.length(edge))),
        })
    }

    pub(crate) fn at_spot(&self, edge: Edge, spot: Spot) -> f64 {
        let mut found = 0.0;
        self.cables.values_at(edge, &[spot], |value| found = self.space.report(value));
        found
    }

    /// How much it rises from the tail of an edge to the head. For angles that includes the turns of the bridge.
    pub fn rise(&self, edge: Edge) -> f64 {
        self.cables.rise(edge)
    }

    /// Its values at many points.
    pub fn at_all(&self, points: &[Point]) -> Result<Vec<f64>> {
        let (mut values, mut inside) = (vec![0.0; points.len()], Vec::new());
        for (index, &point) in points.iter().enumerate() {
            match self.graph.check(point)? {
                Point::Vertex(vertex) => values[index] = self.values[vertex],
                Point::Inside { edge, offset } => inside.push((edge, Spot::at(offset, self.graph.length(edge)), index)),
            }
        }
        inside.sort_unstable();
        for on_edge in inside.chunk_by(|a, b| a.0 == b.0) {
            let (spots, mut indices) =
                (on_edge.iter().map(|point| point.1).collect::<Vec<_>>(), on_edge.iter().map(|point| point.2));
            self.cables.values_at(on_edge[0].0, &spots, |value| {
                indices.next().into_iter().for_each(|index| values[index] = self.space.report(value))
            });
        }
        Ok(values)
    }

    /// Its values at the vertices of `graph`, which is its own graph or any subdivision of that.
    pub fn restrict(&self, graph: &Graph) -> Result<Vec<f64>> {
        self.at_all(&graph.vertices_in(&self.graph)?)
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Field")
            .field("graph", &self.graph)
            .field("space", &self.space)
            .field("beta", &self.beta)
            .finish_non_exhaustive()
    }
}
