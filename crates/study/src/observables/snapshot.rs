//! One sweep's field as the observables see it. Whatever several of them need is worked out once, when first asked for.

use super::local::Local;
use crate::RunOptions;
use cablefield_bridge::{Angle, Band, Space, radians, to_angle, wrap};
use cablefield_explore::{Connection, Field, Origin, Set};
use cablefield_graph::Point;
use cablefield_numerics::{Key, Result};
use cablefield_sample::{Chain, Model, State, moments};
use std::cell::OnceCell;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::OnceLock;

/// The points and levels that observables refer to.
pub(crate) struct Probe {
    at: OnceLock<Point>,
    pub from: Vec<Point>,
    pub level: Option<f64>,
    pub band: Band,
    /// The boundary's angle if it has just one, and otherwise 0.
    zero: f64,
}

impl Probe {
    pub fn new(model: &dyn Model, options: &RunOptions) -> Result<Self> {
        let (graph, [low, high]) = (model.graph(), options.band.unwrap_or([-FRAC_PI_2, FRAC_PI_2]));
        let at = options.at.map(|at| graph.check(at)).transpose()?.map_or_else(OnceLock::new, OnceLock::from);
        let from = options.from.iter().map(|&point| graph.check(point)).collect::<Result<_>>()?;
        let mut angles = graph.boundary().iter().map(|entry| wrap(entry.1));
        let zero = angles.next().filter(|&first| model.space() == Space::Circle && angles.all(|angle| angle == first));
        Ok(Self { at, from, level: options.level, band: Band { low, high }, zero: zero.unwrap_or(0.0) })
    }

    /// The point x.
    pub fn at(&self, model: &dyn Model) -> Point {
        *self.at.get_or_init(|| model.graph().center().into())
    }

    pub fn origin(&self) -> Origin<'_> {
        if self.from.is_empty() { Origin::Boundary } else { Origin::Points(&self.from) }
    }
}

/// The bands that connections are asked about.
#[derive(Clone, Copy)]
pub(super) enum Bond {
    /// The half circle around the reference angle, the sign of `from`, or the values above the level.
    Plain,
    /// The half circles a quarter turn apart.
    Left,
    Right,
    TwoValued,
}

pub(crate) struct Snapshot<'a> {
    pub(super) model: &'a dyn Model,
    pub(super) probe: &'a Probe,
    pub(super) key: Key,
    chain: &'a dyn Chain,
    /// The sweep's cluster estimate of |M|².
    pub(super) estimate: Option<f64>,
    field: OnceCell<Field>,
    angles: OnceCell<Vec<Angle>>,
    squared_magnetisation: OnceCell<f64>,
    connections: [OnceCell<Connection>; 4],
    cluster: OnceCell<Set>,
    pub(super) radius: OnceCell<f64>,
    everywhere: [OnceCell<Vec<f64>>; Local::COUNT],
}

fn cached<T>(cell: &OnceCell<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}

impl<'a> Snapshot<'a> {
    pub fn new(model: &'a dyn Model, chain: &'a dyn Chain, probe: &'a Probe, key: Key, estimate: Option<f64>) -> Self {
        let (field, angles, squared_magnetisation, connections, cluster, radius, everywhere) = Default::default();
        Self {
            model,
            probe,
            key,
            chain,
            estimate,
            field,
            angles,
            squared_magnetisation,
            connections,
            cluster,
            radius,
            everywhere,
        }
    }

    pub(super) fn field(&self) -> &Field {
        self.field.get_or_init(|| Field::new(self.model, self.chain.values(), self.key))
    }

    /// The angles, or the heights modulo 2π.
    pub(super) fn angles(&self) -> &[Angle] {
        match self.chain.state() {
            State::Angles(angles) => angles,
            State::Heights(heights) => {
                self.angles.get_or_init(|| heights.iter().map(|&height| to_angle(height)).collect())
            }
        }
    }

    pub(super) fn squared_magnetisation(&self) -> f64 {
        *self.squared_magnetisation.get_or_init(|| match self.chain.state() {
            State::Angles(angles) => moments::magnetisation(angles).iter().map(|part| part * part).sum(),
            State::Heights(heights) => heights.iter().sum::<f64>().powi(2),
        })
    }

    pub(super) fn value(&self, point: Point) -> Result<f64> {
        match (point, self.chain.state()) {
            (Point::Vertex(vertex), State::Angles(angles)) => Ok(radians(angles[vertex])),
            (Point::Vertex(vertex), State::Heights(heights)) => Ok(heights[vertex]),
            _ => self.field().at(point),
        }
    }

    /// The value that angles are measured from.
    pub(super) fn reference(&self) -> Result<f64> {
        self.probe.from.first().map_or(Ok(self.probe.zero), |&from| self.value(from))
    }

    pub(super) fn connection(&self, bond: Bond) -> Result<&Connection> {
        cached(&self.connections[bond as usize], || {
            let (field, probe) = (self.field(), self.probe);
            let around = |turn: f64| Ok(field.halves(self.reference()? + turn)?[0]);
            let connect = |band: Result<Band>| field.connection(probe.origin(), band?);
            match (bond, probe.level) {
                (Bond::TwoValued, _) => connect(Ok(probe.band)),
                (Bond::Left, _) => connect(around(FRAC_PI_4)),
                (Bond::Right, _) => connect(around(-FRAC_PI_4)),
                (Bond::Plain, Some(level)) => connect(field.above(level)),
                (Bond::Plain, None) if field.space() == Space::Circle => connect(around(0.0)),
                (Bond::Plain, None) => {
                    connect(field.half_of(probe.from.first().copied().unwrap_or_else(|| probe.at(self.model)), 0.0))
                }
            }
        })
    }

    /// K_x.
    pub(super) fn cluster(&self) -> Result<&Set> {
        cached(&self.cluster, || match (self.probe.at(self.model), self.probe.level) {
            (x, Some(level)) => self.field().cluster_above(x, level),
            (x, None) => self.field().cluster_around(x, self.probe.zero),
        })
    }

    /// An observable of a point, at every vertex.
    pub fn everywhere(&self, local: Local) -> Result<&[f64]> {
        let values = || (0..self.model.graph().vertex_count()).map(|vertex| local.at(self, vertex.into())).collect();
        cached(&self.everywhere[local as usize], values).map(Vec::as_slice)
    }
}
