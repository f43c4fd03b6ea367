//! One sweep's field as the observables see it. Whatever several of them need is worked out once, when first asked for.

use super::Probe;
use super::energy::{Action, Terms};
use super::local::Local;
use super::probe::needs_aligning;
use super::translations::{Components, Torus};
use cablefield_bridge::{Angle, Band, Space, Spin, dot, reflected};
use cablefield_explore::{Clusters, Connection, EntryLevels, Field, Origin, Set};
use cablefield_graph::Point;
use cablefield_numerics::{Key, Result};
use cablefield_sample::{Chain, Kind, Model, Parts, State};
use std::cell::{OnceCell, RefCell};
use std::f64::consts::FRAC_PI_4;
use std::rc::Rc;

/// The bands that connections are asked about.
#[derive(Clone, Copy)]
pub(super) enum Bond {
    /// The half circle around the reference angle, the sign or the state of `from`, or the values above the level.
    Plain,
    /// The half circles a quarter turn apart.
    Left,
    Right,
    TwoValued,
    /// For heights, the other sign than that of x.
    Opposite,
}

pub(crate) struct Snapshot<'a> {
    pub(super) model: &'a dyn Model,
    pub(super) probe: &'a Probe,
    pub(super) key: Key,
    pub(super) chain: &'a dyn Chain,
    /// The sweep's cluster estimate of |M|².
    pub(super) estimate: Option<f64>,
    field: OnceCell<Field>,
    aligned: OnceCell<Field>,
    squared_magnetisation: OnceCell<f64>,
    terms: OnceCell<Terms>,
    connections: [OnceCell<Connection>; 5],
    entry_levels: OnceCell<EntryLevels>,
    cluster: OnceCell<Set>,
    clusters: OnceCell<Clusters>,
    vortex_part: OnceCell<Vec<Angle>>,
    vortex_power: OnceCell<Vec<f32>>,
    everywhere: RefCell<Vec<(Local, Rc<Vec<f64>>)>>,
}

fn cached<T>(cell: &OnceCell<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}

impl<'a> Snapshot<'a> {
    pub fn new(model: &'a dyn Model, chain: &'a dyn Chain, probe: &'a Probe, key: Key, estimate: Option<f64>) -> Self {
        Self {
            model,
            probe,
            key,
            chain,
            estimate,
            field: OnceCell::new(),
            aligned: OnceCell::new(),
            squared_magnetisation: OnceCell::new(),
            terms: OnceCell::new(),
            connections: Default::default(),
            entry_levels: OnceCell::new(),
            cluster: OnceCell::new(),
            clusters: OnceCell::new(),
            vortex_part: OnceCell::new(),
            vortex_power: OnceCell::new(),
            everywhere: Default::default(),
        }
    }

    /// The same field, as another probe sees it.
    pub(super) fn with_probe<'b>(&'b self, probe: &'b Probe) -> Snapshot<'b> {
        let fresh = Snapshot::new(self.model, self.chain, probe, self.key, self.estimate);
        Snapshot { field: self.field().clone().into(), aligned: self.aligned().clone().into(), ..fresh }
    }

    /// The angles of a model of angles.
    pub(super) fn angles(&self) -> &[Angle] {
        let State::Angles(angles) = self.chain.state() else { unreachable!("the estimator has required angles") };
        angles
    }

    /// The heights of a model of heights.
    pub(super) fn heights(&self) -> &[f64] {
        let State::Heights(heights) = self.chain.state() else { unreachable!("the estimator has required heights") };
        heights
    }

    pub(super) fn field(&self) -> &Field {
        self.field.get_or_init(|| cablefield_explore::present_field(self.model, self.chain, self.key))
    }

    fn anchor(&self) -> Option<Point> {
        self.probe.anchor(self.model)
    }

    /// The field; for vectors, in the mirror that takes the anchor's spin to the first axis.
    fn aligned(&self) -> &Field {
        let anchor = match self.anchor() {
            Some(Point::Vertex(vertex)) if needs_aligning(self.model.kind()) => vertex,
            _ => return self.field(),
        };
        self.aligned.get_or_init(|| {
            let spins = self.chain.values();
            let width = self.model.kind().width();
            let mut normal = Spin::from_slice(&spins[anchor * width..][..width]);
            normal[0] -= 1.0;
            let norm = dot(&normal, &normal).sqrt().max(f64::MIN_POSITIVE);
            normal.iter_mut().for_each(|part| *part /= norm);
            cablefield_explore::field_of_chain(
                self.model,
                spins.chunks(width).flat_map(|spin| reflected(spin, &normal)).collect(),
                self.key,
            )
        })
    }

    pub(super) fn squared_magnetisation(&self) -> f64 {
        *self.squared_magnetisation.get_or_init(|| {
            let total = self.chain.state().magnetisation(0..self.model.graph().vertex_count());
            dot(&total, &total)
        })
    }

    /// The action and the curvature of all edges.
    pub(super) fn terms(&self, action: &Action) -> Terms {
        *self.terms.get_or_init(|| action.sum(self.model.graph(), self.chain.state()))
    }

    pub(super) fn value(&self, point: Point) -> Result<f64> {
        if let Point::Vertex(vertex) = point {
            Ok(self.chain.state().coordinate(vertex))
        } else {
            self.field().at(point)
        }
    }

    /// The value that angles are measured from.
    pub(super) fn reference(&self) -> Result<f64> {
        match self.anchor() {
            Some(anchor) => self.value(anchor),
            None => Ok(self.probe.reference(self.model).value),
        }
    }

    /// The vector at `from`, or of the boundary, in a chain that has these components.
    pub(super) fn reference_spin(&self, parts: &[Vec<f64>]) -> Result<Spin> {
        Ok(match self.anchor() {
            None => self.model.bridges().at_angle(parts.len(), self.reference()?),
            Some(Point::Vertex(y)) => parts.iter().map(|part| part[y]).collect(),
            Some(y) => self.field().spins_at(&[y])?.into(),
        })
    }

    /// The product of that vector and the one at x.
    pub(super) fn cosine(&self, parts: &[Vec<f64>], x: Point) -> Result<f64> {
        Ok(match (x, self.anchor()) {
            (Point::Vertex(x), _) => {
                parts.iter().zip(self.reference_spin(parts)?).map(|(part, along)| part[x] * along).sum()
            }
            (_, None) => dot(&self.field().spins_at(&[x])?, &self.reference_spin(parts)?),
            (_, Some(y)) => {
                let both = self.aligned().spins_at(&[x, y])?;
                dot(&both[..parts.len()], &both[parts.len()..])
            }
        })
    }

    pub(super) fn connection(&self, bond: Bond) -> Result<&Connection> {
        cached(&self.connections[bond as usize], || {
            let field = self.aligned();
            let probe = self.probe;
            let reference = || self.anchor().map_or_else(|| self.reference(), |anchor| field.at(anchor));
            let around = |turn: f64| Ok(field.sides(reference()? + turn)?[0]);
            let connect = |band: Result<Band>| field.connection(probe.origin(), band?);
            match (bond, probe.level, field.kind()) {
                (Bond::TwoValued, ..) => connect(Ok(probe.band)),
                (Bond::Opposite, ..) => {
                    let own = field.side_of(probe.at(self.model), 0.0)?;
                    connect(Ok(Band { low: -own.high, high: -own.low }))
                }
                (Bond::Left, ..) => connect(around(FRAC_PI_4)),
                (Bond::Right, ..) => connect(around(-FRAC_PI_4)),
                (_, Some(level), _) => connect(field.above(level)),
                (_, _, Kind::Heights | Kind::Occupations) => {
                    connect(field.side_of(probe.from.first().copied().unwrap_or_else(|| probe.at(self.model)), 0.0))
                }
                // Vacant points are joined to nothing.
                (_, _, kind @ Kind::States { first, .. }) => {
                    let state = reference()?;
                    let side = field.sides(0.0)?[(state - f64::from(first)) as usize];
                    field.connection(if kind.is_vacant(state) { Origin::Points(&[]) } else { probe.origin() }, side)
                }
                _ => connect(around(0.0)),
            }
        })
    }

    /// The level at which each point is joined to the origin.
    pub(super) fn entry_levels(&self) -> Result<&EntryLevels> {
        cached(&self.entry_levels, || self.field().entry_levels(self.probe.origin()))
    }

    /// K_x.
    pub(super) fn cluster(&self) -> Result<&Set> {
        cached(&self.cluster, || self.cluster_of(self.probe.at(self.model)))
    }

    /// The cluster of any point, in the same sense as K_x.
    pub(super) fn cluster_of(&self, x: Point) -> Result<Set> {
        match self.probe.level {
            Some(level) => self.field().cluster_above(x, level),
            None => self.field().cluster_around(x, self.axis()),
        }
    }

    /// The clusters of all vertices, in that sense.
    pub(super) fn clusters(&self) -> Result<&Clusters> {
        cached(&self.clusters, || self.clusters_of(self.field()))
    }

    /// Those of another field.
    pub(super) fn clusters_of(&self, field: &Field) -> Result<Clusters> {
        match self.probe.level {
            Some(level) => field.clusters_above(level),
            None => field.clusters_around(self.axis()),
        }
    }

    /// Whether a vertex that has no label is a cluster by itself, as one between the two signs is. One that is below the
    /// level, or that a soup does not occupy, has none.
    pub(super) fn has_lone_vertices(&self) -> bool {
        self.probe.level.is_none() && self.model.as_soup().is_none()
    }

    /// On the circle, clusters are by the half circles around the boundary's angle.
    fn axis(&self) -> f64 {
        if self.model.space() == Space::Circle { self.probe.reference(self.model).value } else { 0.0 }
    }

    /// The vortex part v of a Villain field: from the update, if it has just drawn the spin wave.
    pub(super) fn vortex_part(&self) -> Result<&[Angle]> {
        let draw = || Parts::draw(self.model.graph(), self.model.beta(), self.angles(), self.key);
        cached(&self.vortex_part, || Ok(self.chain.parts().map_or_else(draw, Ok)?.vortex_part)).map(Vec::as_slice)
    }

    /// The power of e^{iv} at each momentum.
    pub(super) fn vortex_power(&self, torus: &Torus) -> Result<&[f32]> {
        let power = || Ok(torus.fourier.power(&Components::of_angles(self.vortex_part()?, 1).parts));
        cached(&self.vortex_power, power).map(Vec::as_slice)
    }

    /// An observable of a point, at every vertex.
    pub(super) fn everywhere(&self, local: Local) -> Result<Rc<Vec<f64>>> {
        if let Some((_, values)) = self.everywhere.borrow().iter().find(|(known, _)| *known == local) {
            return Ok(values.clone());
        }
        let values = Rc::new(local.at_vertices(self)?);
        self.everywhere.borrow_mut().push((local, values.clone()));
        Ok(values)
    }
}
