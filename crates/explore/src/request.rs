//! A set as users ask for it, in the command and in Python: where it starts, and which levels it stays between.

use crate::bands::{check_band, sides};
use crate::{Clusters, Field, Growth, Origin, Set};
use cablefield_bridge::Band;
use cablefield_graph::Point;
use cablefield_numerics::{Result, invalid};
use cablefield_sample::Model;

/// The values that a set stays in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Levels {
    /// Those at or above a level.
    Above(f64),
    /// Those between two levels.
    Between(f64, f64),
    /// The sign or the state that it starts in; on the circle, the sign of cos(θ − this axis).
    Side(f64),
}

impl Levels {
    /// What clusters are by: above `level` if there is one, and otherwise the sides of `axis`.
    pub fn of_clusters(axis: f64, level: Option<f64>) -> Self {
        level.map_or(Self::Side(axis), Self::Above)
    }

    /// The one band that these are, or all the sides.
    pub fn bands(self, model: &dyn Model) -> Result<Vec<Band>> {
        match self {
            Self::Above(level) => Ok(vec![model.space().above(level)?]),
            Self::Between(low, high) => Ok(vec![Band { low, high }]),
            Self::Side(axis) => sides(model.kind(), axis),
        }
    }

    /// Fails, with the reason, unless the fields of a model can be explored in these.
    pub fn check(self, model: &dyn Model) -> Result<()> {
        self.bands(model)?.into_iter().try_for_each(|band| check_band(model, band))
    }

    /// All clusters of a field in these.
    pub fn clusters(self, field: &Field) -> Result<Clusters> {
        field.clusters_in(&self.bands(&*field.model)?)
    }
}

/// A first passage set, a two-valued set or a cluster.
#[derive(Clone, Debug)]
pub struct Request {
    /// The points that it starts from; with none, the boundary.
    pub start: Option<Vec<Point>>,
    /// The values that it stays in.
    pub levels: Levels,
}

impl Request {
    fn origin(&self) -> Origin<'_> {
        self.start.as_deref().map_or(Origin::Boundary, Origin::Points)
    }

    fn only_start(&self) -> Result<Point> {
        match self.start.as_deref() {
            Some(&[x]) => Ok(x),
            _ => Err(invalid!("only one point has a sign to grow in: give band= or level=")),
        }
    }

    /// Fails, with the reason, if no field of a model has this set, or if it is empty for all of them.
    pub fn check(&self, model: &dyn Model) -> Result<()> {
        self.levels.check(model)?;
        match self.levels {
            Levels::Side(_) => self.only_start().map(drop),
            levels => self.origin().check(model.graph(), model.space(), levels.bands(model)?[0]),
        }
    }

    fn band(&self, field: &Field) -> Result<Band> {
        match self.levels {
            Levels::Side(axis) => field.side_of(self.only_start()?, axis),
            levels => {
                self.check(&*field.model)?;
                Ok(levels.bands(&*field.model)?[0])
            }
        }
    }

    /// The set on a field.
    pub fn set(&self, field: &Field) -> Result<Set> {
        match self.levels {
            Levels::Side(axis) => field.cluster_around(self.only_start()?, axis),
            _ => field.local_set(self.origin(), self.band(field)?),
        }
    }

    /// The growth of the set on a field, which ends when it meets one of `targets`.
    pub fn growth(&self, field: &Field, targets: &[Point]) -> Result<Growth> {
        field.grow(self.origin(), self.band(field)?)?.until(targets)
    }
}
