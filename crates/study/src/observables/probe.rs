//! The points, levels and boundary values that observables refer to.

use super::unseen::Flips;
use crate::RunOptions;
use cablefield_bridge::{Band, Spin, chord_squared};
use cablefield_explore::Origin;
use cablefield_graph::{Blocks, Graph, Held, Level, Point, Vertex};
use cablefield_numerics::{Result, ensure};
use cablefield_sample::{Kind, Model};
use std::f64::consts::FRAC_PI_2;
use std::sync::{Arc, OnceLock};

/// A boundary with more values than this is described by their range.
const MOST_VALUES_NAMED: usize = 6;

/// What is costly here is worked out when it is first asked for, and clones share it.
#[derive(Clone)]
pub(crate) struct Probe {
    at: Arc<OnceLock<Point>>,
    pub(super) from: Vec<Point>,
    /// All levels of the run, as numbers.
    pub(super) levels: Arc<[f64]>,
    /// With several levels, the one in hand.
    pub(super) level: Option<f64>,
    pub(super) band: Band,
    /// Once an observable has been averaged around x, a sentence that says so.
    pub(super) around: Arc<OnceLock<String>>,
    reference: Arc<OnceLock<Reference>>,
    components: Arc<OnceLock<Vec<u32>>>,
    flips: Arc<OnceLock<Flips>>,
}

/// What angles are measured from, and the state that connections are in, when there is no `from`: the value of the
/// boundary vertex nearest to x. Of several, that is the first.
pub(super) struct Reference {
    /// The angle or the state. Heights are measured from 0.
    pub value: f64,
    /// The vertex, if its spin is a vector that no angle describes.
    pub tilted: Option<Vertex>,
    /// A sentence that says which it is, unless that goes without saying.
    pub convention: Option<String>,
    /// The edition since which it has been this, if it was once another.
    pub since: Option<u32>,
}

impl Probe {
    pub(super) fn new(model: &dyn Model, options: &RunOptions) -> Result<Self> {
        let check = |point| model.bridges().check_point(model.graph(), point);
        let at = match options.at {
            Some(point) => OnceLock::from(check(point)?),
            None => OnceLock::new(),
        };
        let from: Vec<Point> = options.from.iter().copied().map(check).collect::<Result<_>>()?;
        ensure!(
            !needs_aligning(model.kind()) || !options.to.is_empty() || !matches!(from[..], [Point::Inside { .. }]),
            "for vectors, --from must be a vertex: subdivide the edge to measure from inside it"
        );
        let band = options.given_band().unwrap_or([-FRAC_PI_2, FRAC_PI_2].map(Level::Value));
        let [low, high] = band.map(|level| level.on(model.graph(), model.beta()));
        let levels = options.levels_for(model)?;
        Ok(Self {
            at: Arc::new(at),
            from,
            level: levels.first().copied(),
            levels: levels.into(),
            band: Band { low: low?, high: high? },
            around: Arc::default(),
            reference: Arc::default(),
            components: Arc::default(),
            flips: Arc::default(),
        })
    }

    pub(super) fn at_level(&self, level: f64) -> Self {
        Self { level: Some(level), ..self.clone() }
    }

    /// The point x.
    pub(super) fn at(&self, model: &dyn Model) -> Point {
        *self.at.get_or_init(|| model.graph().center().into())
    }

    /// Where connections start.
    pub(super) fn origin(&self) -> Origin<'_> {
        if self.from.is_empty() { Origin::Boundary } else { Origin::Points(&self.from) }
    }

    pub(super) fn reference(&self, model: &dyn Model) -> &Reference {
        self.reference.get_or_init(|| Reference::new(model, self))
    }

    /// The point whose spin others are measured from, unless the reference's value says all.
    pub(super) fn anchor(&self, model: &dyn Model) -> Option<Point> {
        self.from.first().copied().or_else(|| self.reference(model).tilted.map(Point::Vertex))
    }

    /// The number of a point's component of the graph.
    pub(super) fn component(&self, graph: &Graph, point: Point) -> u32 {
        if graph.lattice().is_some() {
            return 0;
        }
        let [(vertex, _), _] = graph.interpolation(point);
        self.components.get_or_init(|| graph.component_labels())[vertex]
    }

    pub(super) fn flips(&self, model: &dyn Model) -> &Flips {
        self.flips.get_or_init(|| Flips::new(model))
    }
}

impl Reference {
    fn new(model: &dyn Model, probe: &Probe) -> Self {
        let graph = model.graph();
        let kind = model.kind();
        let default = if kind.is_vacant(0.0) { 1.0 } else { 0.0 };
        let coloured: Vec<_> = graph.given_boundary().filter(|(vertex, _)| !is_vacant(model, *vertex)).collect();
        if matches!(kind, Kind::Heights | Kind::Occupations) || graph.boundary().is_empty() {
            return Self { value: default, tilted: None, convention: None, since: None };
        }
        let Some((first, first_held)) = coloured.first() else {
            return Self { value: 0.0, tilted: None, convention: None, since: None };
        };
        let first_spin = held_spin(model, *first, first_held);
        let is_constant = coloured.len() == graph.boundary().len()
            && coloured.iter().all(|(vertex, held)| held_spin(model, *vertex, held) == first_spin);
        let (vertex, held) = &coloured[if is_constant { 0 } else { nearest(graph, probe.at(model), &coloured) }];
        let value = held_value(model, (*vertex).into()).unwrap_or(default);
        let spin = held_spin(model, *vertex, held);
        let is_tilted = chord_squared(&spin, &held_spin(model, *vertex, &Held::Value(value))) > 1e-18;

        let what = match kind {
            Kind::States { .. } => format!("connections are in state {value}, that of"),
            _ if is_tilted => format!("angles are measured from {:?}, the spin of", &spin[..]),
            _ => format!("angles are measured from {value}, the value of"),
        };
        let convention = if !is_constant {
            Some(format!("{what} '{}', the boundary vertex nearest to x", graph.label(*vertex)))
        } else {
            (is_tilted || value != default).then(|| format!("{what} the boundary"))
        };
        // Format 1 fell back on a value of its own wherever the boundary had several.
        let fallback = if let Kind::States { dilute: false, .. } = kind { graph.boundary()[0].1 } else { default };
        let since = (is_tilted || (!is_constant && value != fallback)).then_some(2);
        Self { value, tilted: is_tilted.then_some(*vertex), convention, since }
    }
}

/// The index of the first of these vertices that is nearest to x, along the cables.
fn nearest(graph: &Graph, x: Point, held: &[(Vertex, Held)]) -> usize {
    let points = Vec::from_iter(held.iter().map(|&(vertex, _)| Point::Vertex(vertex)));
    let distances = graph.distances(x, &points).unwrap_or_default().into_iter().enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

fn is_vacant(model: &dyn Model, vertex: Vertex) -> bool {
    held_value(model, vertex.into()).is_some_and(|value| model.kind().is_vacant(value))
}

/// The value that a point is held at, as users see it, if it is on the boundary.
pub(super) fn held_value(model: &dyn Model, point: Point) -> Option<f64> {
    let Point::Vertex(vertex) = point else { return None };
    Some(model.space().report(model.graph().held_value(vertex)?))
}

/// The whole spin of a vertex of the boundary: a vector, or else its one value.
pub(super) fn held_spin(model: &dyn Model, vertex: Vertex, held: &Held) -> Spin {
    let value = held_value(model, vertex.into()).unwrap_or_default();
    match (model.kind(), held) {
        (Kind::Vectors { .. }, Held::Spin(spin)) => Spin::from_slice(spin),
        (Kind::Vectors { width, .. }, _) => model.bridges().at_angle(width, value),
        _ => Spin::from_slice(&[value]),
    }
}

/// The vertices at the far ends of a vertex's edges.
pub(super) fn neighbours(graph: &Graph, vertex: Vertex) -> Vec<Vertex> {
    let mut found = Vec::new();
    graph.for_each_neighbour(vertex, |_, other| found.push(other));
    found
}

/// Whether a vertex has a neighbour off the boundary. The corner of a box has none, so its value changes no other.
pub(super) fn has_free_neighbour(graph: &Graph, vertex: Vertex) -> bool {
    neighbours(graph, vertex).into_iter().any(|other| !graph.boundary_mask().contains(other))
}

/// Whether every value of the boundary is a whole number.
pub(super) fn has_whole_boundary(graph: &Graph) -> bool {
    graph.boundary().iter().all(|&(_, value)| value.fract() == 0.0)
}

/// Whether the hemisphere around a spin is not a half circle of longitudes until the field has been turned.
pub(super) fn needs_aligning(kind: Kind) -> bool {
    matches!(kind, Kind::Vectors { width: 3.., isotropic: true })
}

/// The values of a model's boundary, like `62 at 1.25, 66 at -1.25`. It is empty if there is no boundary.
pub fn boundary_in_words(model: &dyn Model) -> String {
    let is_sign = matches!(model.kind(), Kind::Vectors { width: 1, .. });
    let shown = |value: f64| if is_sign { value.cos() } else { model.space().report(value) + 0.0 };
    if model.graph().is_zero_box() {
        return format!("{} at {}", model.graph().boundary_count(), shown(0.0));
    }
    let mut values: Vec<f64> = model.graph().boundary().iter().map(|&(_, value)| shown(value)).collect();
    values.sort_by(|a, b| b.total_cmp(a));
    let groups: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
    if groups.len() > MOST_VALUES_NAMED {
        return format!("{} values from {} to {}", groups.len(), values[values.len() - 1], values[0]);
    }
    groups.iter().map(|group| format!("{} at {}", group.len(), group[0])).collect::<Vec<_>>().join(", ")
}
