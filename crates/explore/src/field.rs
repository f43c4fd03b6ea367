//! The field, and its values at points.

use crate::patchwork::Patchwork;
use crate::strong_markov::Kept;
use crate::track::Track;
use cablefield_bridge::{Space, Spin, dot, wrap};
use cablefield_graph::{Edge, End, Graph, Point, Spot};
use cablefield_numerics::{Key, Result, Stop, ensure};
use cablefield_sample::{Bridges, ChainOptions, Kind, Model, Start};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A random function on a cable system. Clones are the same field, and share what it has revealed.
///
/// A *spin* is [`Kind::width`] numbers, and a *value* is one: the spin's [`Kind::coordinate`]. They differ only for vectors.
///
/// Its seed fixes the vertex values, and the rest only for the same questions in the same order.
#[derive(Clone)]
pub struct Field {
    pub(crate) model: Arc<dyn Model>,
    pub(crate) graph: Graph,
    pub(crate) space: Space,
    pub(crate) kind: Kind,
    pub(crate) bridges: Bridges,
    pub(crate) beta: f64,
    pub(crate) spins: Arc<Vec<f64>>,
    pub(crate) values: Arc<Vec<f64>>,
    pub(crate) cables: Arc<Patchwork>,
    pub(crate) id: u64,
    /// The set that this field was resampled outside of or reflected on. It is a local set of this field too.
    pub(crate) kept: Option<Arc<Kept>>,
}

/// A number that nothing else in this process has.
pub(crate) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// Fields from a model.
pub trait Sample: Model {
    /// A field with this model's law. For a Markov chain, that includes its warm-up, and it fails if that cannot be
    /// trusted.
    fn sample(&self, seed: u64) -> Result<Field> {
        self.sample_with(seed, &ChainOptions::default())
    }

    /// As [`Sample::sample`], unless `stop` is raised first.
    fn sample_until(&self, seed: u64, stop: &Stop) -> Result<Field> {
        self.sample_with(seed, &ChainOptions { stop: stop.clone(), ..ChainOptions::default() })
    }

    /// As [`Sample::sample`], with an update or a warm-up of your choice.
    fn sample_with(&self, seed: u64, options: &ChainOptions) -> Result<Field> {
        let key = self.key(seed);
        Ok(Field::new(self, self.draw(Start::Cold, key.named("vertices"), options)?, key))
    }

    /// The field with these spins at the vertices, one after the other, and an independent bridge on each edge.
    fn extend(&self, mut values: Vec<f64>, seed: u64) -> Result<Field> {
        let (graph, kind, vertices) = (self.graph(), self.kind(), self.graph().vertex_count());
        let each = if kind.width() == 1 { String::new() } else { format!(" of {} components", kind.width()) };
        ensure!(
            values.len() == vertices * kind.width(),
            "there are {} values for {vertices} vertices{each}",
            values.len()
        );
        for (vertex, spin) in values.chunks_mut(kind.width()).enumerate() {
            let (needed, fits) = match kind {
                Kind::Vectors { .. } => ("a unit vector", (dot(spin, spin) - 1.0).abs() < 1e-5),
                Kind::States { .. } => ("one of the model's states", kind.states().any(|state| state == spin[0])),
                _ => ("finite", spin[0].is_finite()),
            };
            let shown = || if let [value] = &*spin { value.to_string() } else { format!("{spin:?}") };
            ensure!(fits, "the value at vertex '{}' must be {needed}, not {}", graph.label(vertex), shown());
            let norm = if let Kind::Vectors { .. } = kind { dot(spin, spin).sqrt() } else { 1.0 };
            spin.iter_mut().for_each(|part| *part = if kind == Kind::Angles { wrap(*part) } else { *part / norm });
        }
        if let Bridges::Jumps(generator) = self.bridges() {
            for edge in graph.edges() {
                let [tail, head] = graph.ends(edge).map(|end| values[end]);
                generator.check_bridge(tail, head, graph.length(edge) / self.beta())?;
            }
        }
        Ok(Field::new(self, values, self.key(seed)))
    }
}

impl<M: Model + ?Sized> Sample for M {}

/// The coordinates of spins. Where those are the spins themselves, they are shared.
pub(crate) fn coordinates(kind: Kind, spins: &Arc<Vec<f64>>) -> Arc<Vec<f64>> {
    match kind {
        Kind::Vectors { width, .. } => Arc::new(spins.chunks(width).map(|spin| kind.coordinate(spin)).collect()),
        _ => spins.clone(),
    }
}

impl Field {
    /// The field with these spins at the vertices, which are as a chain of `model` reports them.
    #[doc(hidden)]
    pub fn new(model: &(impl Model + ?Sized), spins: Vec<f64>, key: Key) -> Self {
        let spins = Arc::new(spins);
        let track =
            Track::new(model.graph(), model.kind(), &model.bridges(), model.beta(), spins.clone(), key.named("cables"));
        Self::assembled(model.shared(), spins, Patchwork::plain(Arc::new(track)))
    }

    /// The field with these spins at the vertices and these paths between them.
    pub(crate) fn assembled(model: Arc<dyn Model>, spins: Arc<Vec<f64>>, cables: Patchwork) -> Self {
        Self {
            graph: model.graph().clone(),
            space: model.space(),
            kind: model.kind(),
            bridges: model.bridges(),
            beta: model.beta(),
            values: coordinates(model.kind(), &spins),
            spins,
            cables: Arc::new(cables),
            id: fresh_id(),
            kept: None,
            model,
        }
    }

    /// The model whose law it has.
    pub fn model(&self) -> &Arc<dyn Model> {
        &self.model
    }

    /// Whether it is made of pieces of other fields, by reflecting or resampling, and so is slower to explore.
    pub fn is_sewn(&self) -> bool {
        self.cables.as_whole().is_none()
    }

    /// Its graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// What its spins are.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether it has values inside the edges. If not, its clusters are made of whole edges.
    pub fn has_cables(&self) -> bool {
        self.bridges.check_cables().is_ok()
    }

    /// The point itself, or its vertex if it is an end of its edge. Fails unless the field has a value there.
    pub(crate) fn check(&self, point: impl Into<Point>) -> Result<Point> {
        self.bridges.check_point(&self.graph, point.into())
    }

    /// Whether its values are on the line or on the circle. Angles are reported in (−π, π].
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

    /// Its spins at the vertices, one after the other.
    pub fn vertex_spins(&self) -> &[f64] {
        &self.spins
    }

    pub(crate) fn spin(&self, vertex: usize) -> &[f64] {
        &self.spins[vertex * self.kind.width()..][..self.kind.width()]
    }

    /// Its value at a point. At a jump that is the one on the side of the edge's head.
    pub fn at(&self, point: impl Into<Point>) -> Result<f64> {
        Ok(match self.check(point)? {
            Point::Vertex(vertex) => self.values[vertex],
            Point::Inside { edge, offset } => self.at_spot(edge, Spot::at(offset, self.graph.length(edge))),
        })
    }

    pub(crate) fn at_spot(&self, edge: Edge, spot: Spot) -> f64 {
        self.kind.coordinate(&spin_beside(&self.cables, self.kind, edge, spot, End::Head))
    }

    /// How much it rises from the tail of an edge to the head. For the Villain model that includes the turns of the
    /// bridge, and other angles take the shorter way.
    pub fn rise(&self, edge: Edge) -> f64 {
        let [tail, head] = self.graph.ends(edge).map(|end| self.values[end]);
        if let Bridges::Brownian = self.bridges { self.cables.rise(edge) } else { self.space.report(head - tail) }
    }

    /// Its values at many points.
    pub fn at_all(&self, points: &[Point]) -> Result<Vec<f64>> {
        let spins = self.spins_at(points)?;
        Ok(match self.kind {
            Kind::Vectors { width, .. } => spins.chunks(width).map(|spin| self.kind.coordinate(spin)).collect(),
            _ => spins,
        })
    }

    /// Its spins at many points, one after the other.
    pub fn spins_at(&self, points: &[Point]) -> Result<Vec<f64>> {
        let width = self.kind.width();
        let (mut spins, mut inside) = (vec![0.0; width * points.len()], Vec::new());
        for (index, &point) in points.iter().enumerate() {
            match self.check(point)? {
                Point::Vertex(vertex) => spins[width * index..][..width].copy_from_slice(self.spin(vertex)),
                Point::Inside { edge, offset } => inside.push((edge, Spot::at(offset, self.graph.length(edge)), index)),
            }
        }
        inside.sort_unstable();
        for on_edge in inside.chunk_by(|a, b| a.0 == b.0) {
            let (spots, mut indices) =
                (Vec::from_iter(on_edge.iter().map(|point| point.1)), on_edge.iter().map(|point| point.2));
            self.cables.spins_at(on_edge[0].0, &spots, End::Head, |spin| {
                let own = &mut spins[width * indices.next().unwrap_or(0)..];
                own.iter_mut()
                    .zip(spin)
                    .for_each(|(own, &part)| *own = if self.kind == Kind::Angles { wrap(part) } else { part });
            });
        }
        Ok(spins)
    }

    /// Its values at the vertices of `graph`, which is its own graph or any subdivision of that.
    pub fn restrict(&self, graph: &Graph) -> Result<Vec<f64>> {
        self.at_all(&graph.vertices_in(&self.graph)?)
    }
}

/// The spin at a place of an edge; at a jump, that on the side `towards`.
pub(crate) fn spin_beside(cables: &Patchwork, kind: Kind, edge: Edge, spot: Spot, towards: End) -> Spin {
    let mut found = Spin::new();
    cables.spins_at(edge, &[spot], towards, |spin| found = Spin::from_slice(spin));
    found.iter_mut().filter(|_| kind == Kind::Angles).for_each(|angle| *angle = wrap(*angle));
    found
}

impl std::fmt::Debug for Field {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Field")
            .field("graph", &self.graph)
            .field("kind", &self.kind)
            .field("beta", &self.beta)
            .finish_non_exhaustive()
    }
}
