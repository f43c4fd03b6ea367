//! The field, and its values at points.

use crate::edges::{self, Edges, Makeup, Vertices};
use crate::parts::KnownParts;
use crate::strong_markov::Kept;
use cablefield_bridge::{Space, check_value, dot, wrap};
use cablefield_graph::{Blocks, Edge, End, Graph, Held, Point, Spot};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Bits, Key, Result, Stop, ensure, memory};
use cablefield_sample::{Bridges, Chain, ChainOptions, Kind, Model, Start, Traffic};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A random function on a cable system. Clones are the same field, and share what it has revealed.
///
/// A *spin* is [`Kind::width`] numbers, and a *value* is one: the spin's [`Kind::coordinate`]. They differ only for vectors.
///
/// Its seed fixes the vertex values, and the rest only for the same questions in the same order.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Graph, Sample, Villain};
///
/// let graph = Graph::named("box:9x9")?;
/// let field = Villain::new(&graph, 1.0)?.sample(1)?;
/// let point = graph.point(20, 0.25)?;
/// let angle = field.at(point)?;
/// field.refine(0.1)?;
/// assert_eq!(field.at(point)?, angle);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct Field {
    pub(crate) model: Arc<dyn Model>,
    pub(crate) bridges: Bridges,
    pub(crate) vertices: Vertices,
    pub(crate) edges: Arc<dyn Edges>,
    /// The name by which its sets know it.
    pub(crate) id: u64,
    /// The set that this field was resampled outside of or reflected on. It is a local set of this field too.
    pub(crate) kept: Option<Arc<Kept>>,
    pub(crate) parts: Arc<KnownParts>,
}

/// A number that nothing else in this process has.
pub(crate) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// Fields from a model.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Sample};
///
/// let model = Gff::new(&Graph::from_edges([(0, 1, 2.0)])?, 1.0)?;
/// assert_eq!(model.sample(1)?.vertex_values(), model.sample(1)?.vertex_values());
/// assert_eq!(model.extend(vec![0.0, 0.3], 1)?.at(1)?, 0.3);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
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
        self.graph().build()?;
        catch(|| {
            let key = self.key(seed);
            if let Some(soup) = self.as_soup() {
                let (occupation, traffic) = soup.draw_soup(key.named("vertices"), options)?;
                return Ok(field_of_soup(self, occupation, traffic, key));
            }
            Ok(field_of_chain(self, self.draw(Start::Cold, key.named("vertices"), options)?, key))
        })
    }

    /// The spins of the boundary, one after the other.
    fn boundary_spins(&self) -> Vec<f64> {
        let bridges = self.bridges();
        let mut spins = Vec::new();
        for ((_, held), &(_, value)) in self.graph().given_boundary().zip(self.graph().boundary()) {
            match (held, self.kind()) {
                (Held::Spin(spin), Kind::Vectors { .. }) => spins.extend_from_slice(&spin),
                (_, Kind::Vectors { width, .. }) => spins.extend(bridges.at_angle(width, value)),
                _ => spins.push(value),
            }
        }
        spins
    }

    /// The field with these spins at the vertices, one after the other, and an independent bridge on each edge. Points
    /// that are held inside edges may be left out.
    fn extend(&self, mut values: Vec<f64>, seed: u64) -> Result<Field> {
        ensure!(
            self.as_soup().is_none(),
            "the values at the vertices do not extend to a loop soup, whose edges depend on their crossings too: sample one"
        );
        let graph = self.graph();
        let kind = self.kind();
        let count = graph.vertex_count();
        if graph.is_cut() && values.len() == graph.uncut().vertex_count() * kind.width() {
            let held = self.boundary_spins();
            let first = graph.boundary().partition_point(|&(vertex, _)| vertex < graph.uncut().vertex_count());
            values.extend_from_slice(&held[first * kind.width()..]);
        }
        let each = if kind.width() == 1 { String::new() } else { format!(" of {} components", kind.width()) };
        let shown = graph.uncut().vertex_count();
        ensure!(values.len() == count * kind.width(), "there are {} values for {shown} vertices{each}", values.len());
        for (vertex, spin) in values.chunks_mut(kind.width()).enumerate() {
            accept(kind, spin, || format!("the value at vertex '{}'", graph.label(vertex)))?;
        }
        if self.has_whole_heights() {
            check_whole(graph, &values)?;
        }
        self.bridges().check_between(
            graph,
            self.beta(),
            || Bits::from_indices(count, 0..count),
            |vertex| values[vertex],
        )?;
        Ok(field_of_chain(self, values, self.key(seed)))
    }
}

impl<M: Model + ?Sized> Sample for M {}

/// Makes a spin that a user gave one of this `kind` to the last digit, or fails with its `name`.
fn accept(kind: Kind, spin: &mut [f64], name: impl Fn() -> String) -> Result<()> {
    let (needed, fits) = match kind {
        Kind::Vectors { .. } => ("a unit vector", (dot(spin, spin) - 1.0).abs() < 1e-5),
        Kind::States { .. } => ("one of the model's states", kind.states().any(|state| state == spin[0])),
        Kind::Heights | Kind::Occupations | Kind::Angles => ("finite", spin[0].is_finite()),
    };
    let shown = || if let [value] = &*spin { value.to_string() } else { format!("{spin:?}") };
    ensure!(fits, "{} must be {needed}, not {}", name(), shown());
    check_value(spin[0], name)?;
    match kind {
        Kind::Vectors { .. } => {
            let norm = dot(spin, spin).sqrt();
            spin.iter_mut().for_each(|part| *part /= norm);
        }
        Kind::Angles => spin[0] = wrap(spin[0]),
        Kind::Heights | Kind::Occupations | Kind::States { .. } => {}
    }
    Ok(())
}

/// Fails unless the heights off the boundary are whole.
fn check_whole(graph: &Graph, heights: &[f64]) -> Result<()> {
    for (vertex, height) in heights.iter().enumerate() {
        ensure!(
            height.fract() == 0.0 || graph.boundary_mask().contains(vertex),
            "the value at vertex '{}' must be a whole number, not {height}",
            graph.label(vertex)
        );
    }
    Ok(())
}

/// The field with these spins at the vertices, which are trusted to be as a chain of `model` reports them. For spins
/// from anywhere else there is [`Sample::extend`], and for a soup [`present_field`].
pub fn field_of_chain(model: &(impl Model + ?Sized), spins: Vec<f64>, key: Key) -> Field {
    let path = edges::fresh(Vertices::new(model, spins), &model.bridges(), key.named("cables"));
    Field::of_path(model.shared(), path)
}

/// The field that a chain of `model` is at.
pub fn present_field(model: &(impl Model + ?Sized), chain: &dyn Chain, key: Key) -> Field {
    match chain.traffic() {
        Some(traffic) => field_of_soup(model, chain.values(), traffic, key),
        None => field_of_chain(model, chain.values(), key),
    }
}

fn field_of_soup(model: &(impl Model + ?Sized), occupation: Vec<f64>, traffic: Arc<Traffic>, key: Key) -> Field {
    let path = edges::soup(Vertices::new(model, occupation), &model.bridges(), traffic, key.named("cables"));
    Field::of_path(model.shared(), path)
}

impl Field {
    pub(crate) fn of_path(model: Arc<dyn Model>, path: Box<dyn edges::Path>) -> Self {
        Self::of_edges(model, Arc::<dyn edges::Path>::from(path))
    }

    pub(crate) fn of_edges(model: Arc<dyn Model>, edges: Arc<dyn Edges>) -> Self {
        Self {
            bridges: model.bridges(),
            vertices: edges.vertices().clone(),
            model,
            edges,
            id: fresh_id(),
            kept: None,
            parts: Arc::default(),
        }
    }

    /// The model whose law it has.
    pub fn model(&self) -> &Arc<dyn Model> {
        &self.model
    }

    /// Its graph.
    pub fn graph(&self) -> &Graph {
        &self.vertices.graph
    }

    /// What its spins are.
    pub fn kind(&self) -> Kind {
        self.vertices.kind
    }

    /// Whether its values are on the line or on the circle. Angles are reported in (−π, π].
    pub fn space(&self) -> Space {
        self.vertices.space
    }

    /// The inverse temperature.
    pub fn beta(&self) -> f64 {
        self.vertices.beta
    }

    /// Whether it has values inside the edges. If not, its clusters are made of whole edges.
    pub fn has_cables(&self) -> bool {
        self.bridges.check_cables().is_ok()
    }

    /// Whether it is made of pieces of other fields, by reflecting or resampling, and so is slower to explore.
    pub fn is_spliced(&self) -> bool {
        matches!(self.makeup(), Makeup::Spliced(_))
    }

    pub(crate) fn makeup(&self) -> Makeup {
        self.edges.clone().makeup()
    }

    /// The point itself, or its vertex if it is an end of its edge. Fails unless the field has a value there.
    pub(crate) fn check(&self, point: impl Into<Point>) -> Result<Point> {
        self.bridges.check_point(self.graph(), point.into())
    }

    /// The place at an offset of an edge.
    pub(crate) fn spot(&self, edge: Edge, offset: f64) -> Spot {
        Spot::at(offset, self.graph().length(edge))
    }

    /// Its values at the vertices. Points that are held inside edges come last: [`Graph::uncut_part`] leaves them out.
    pub fn vertex_values(&self) -> &[f64] {
        &self.vertices.values
    }

    /// Its spins at the vertices, one after the other.
    pub fn vertex_spins(&self) -> &[f64] {
        &self.vertices.spins
    }

    /// Its value at a point. At a jump that is the one on the side of the edge's head.
    pub fn at(&self, point: impl Into<Point>) -> Result<f64> {
        Ok(match self.check(point)? {
            Point::Vertex(vertex) => self.vertex_values()[vertex],
            Point::Inside { edge, offset } => self.at_spot(edge, self.spot(edge, offset)),
        })
    }

    pub(crate) fn at_spot(&self, edge: Edge, spot: Spot) -> f64 {
        self.kind().coordinate(&self.edges.spin_beside(edge, spot, End::Head))
    }

    /// How much it rises from the tail of an edge to the head. For the Villain model that includes the turns of the
    /// bridge, and other angles take the shorter way. It is NaN for an edge that its graph lacks.
    pub fn rise(&self, edge: Edge) -> f64 {
        match self.graph().check(Point::Inside { edge, offset: 0.0 }) {
            Ok(_) => self.edges.rise(edge),
            Err(_) => f64::NAN,
        }
    }

    /// Its values at many points.
    pub fn at_all(&self, points: &[Point]) -> Result<Vec<f64>> {
        let spins = self.spins_at(points)?;
        Ok(match self.kind() {
            kind @ Kind::Vectors { width, .. } => spins.chunks(width).map(|spin| kind.coordinate(spin)).collect(),
            _ => spins,
        })
    }

    /// Its spins at many points, one after the other.
    pub fn spins_at(&self, points: &[Point]) -> Result<Vec<f64>> {
        catch(|| {
            let width = self.kind().width();
            let mut spins = memory::zeros(width * points.len());
            let mut inside = Vec::new();
            for (index, &point) in points.iter().enumerate() {
                match self.check(point)? {
                    Point::Vertex(vertex) => {
                        spins[width * index..][..width].copy_from_slice(self.vertices.spin(vertex))
                    }
                    Point::Inside { edge, offset } => memory::push(&mut inside, (edge, self.spot(edge, offset), index)),
                }
            }
            // Each edge is asked once, about all its points in order.
            inside.sort_unstable();
            let mut spots = Vec::new();
            for on_edge in inside.chunk_by(|(a, ..), (b, ..)| a == b) {
                let (edge, ..) = on_edge[0];
                spots.clear();
                spots.extend(on_edge.iter().map(|&(_, spot, _)| spot));
                let mut unanswered = on_edge.iter();
                self.edges.spins_at(edge, &spots, End::Head, &mut |spin| {
                    if let Some((.., index)) = unanswered.next() {
                        let own = &mut spins[width * index..][..width];
                        own.iter_mut().zip(spin).for_each(|(own, part)| *own = *part);
                        self.vertices.report(own);
                    }
                });
            }
            Ok(spins)
        })
    }

    /// Its values at the vertices of `graph`, which is its own graph or any subdivision of that.
    pub fn restrict(&self, graph: &Graph) -> Result<Vec<f64>> {
        self.at_all(&graph.vertices_in(self.graph())?)
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Field")
            .field("graph", self.graph())
            .field("kind", &self.kind())
            .field("beta", &self.beta())
            .finish_non_exhaustive()
    }
}
