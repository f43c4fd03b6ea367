//! Where an observable of a point is constant by construction, so that its error is 0 and not unknown.

use crate::observables::Setting;
use crate::observables::local::Local;
use crate::observables::probe::held_value;
use crate::observables::snapshot::Bond;
use cablefield_bridge::Band;
use cablefield_graph::Point;
use cablefield_sample::Kind;
use std::collections::HashSet;

/// The points at which the parts of an observable are the same in every field.
pub(super) struct Constants<'a> {
    setting: &'a Setting<'a>,
    parts: &'a [Local],
    /// The components of the graph that hold some of the origin.
    in_reach: HashSet<u32>,
}

impl<'a> Constants<'a> {
    pub fn new(setting: &'a Setting<'a>, parts: &'a [Local]) -> Self {
        let component = |point: Point| setting.probe.component(setting.graph(), point);
        let in_reach = match setting.probe.from.first() {
            Some(&from) => HashSet::from([component(from)]),
            None => setting.graph().boundary().iter().map(|&(vertex, _)| component(vertex.into())).collect(),
        };
        Self { setting, parts, in_reach }
    }

    pub fn contains(&self, x: Point) -> bool {
        // Ising spins that are joined are equal.
        let is_ising_ratio =
            self.parts.len() == 2 && matches!(self.setting.model.kind(), Kind::Vectors { width: 1, .. });
        is_ising_ratio || self.parts.iter().all(|&part| self.is_constant(part, x))
    }

    fn is_constant(&self, local: Local, x: Point) -> bool {
        let (bonds, value) = local.recipe();
        if bonds.iter().any(|&bond| self.is_never_joined(bond, x)) {
            return true;
        }
        bonds.iter().all(|&bond| self.is_join_known(bond, x)) && (value.is_none() || self.is_spin_known(x))
    }

    fn is_held(&self, point: Point) -> bool {
        held_value(self.setting.model, point).is_some()
    }

    /// Whether the spin at x is known, relative to the origin's.
    fn is_spin_known(&self, x: Point) -> bool {
        match self.setting.probe.from.first() {
            None => self.is_held(x),
            Some(&from) => (self.is_held(x) && self.is_held(from)) || (x == from && !self.has_vacancies()),
        }
    }

    fn has_vacancies(&self) -> bool {
        self.setting.model.kind().is_vacant(0.0)
    }

    /// The band of a bond, unless it turns with the origin's spin.
    fn fixed_band(&self, bond: Bond) -> Option<Band> {
        match bond {
            Bond::TwoValued => Some(self.setting.probe.band),
            Bond::Plain => self.setting.model.space().above(self.setting.probe.level?).ok(),
            Bond::Left | Bond::Right | Bond::Opposite => None,
        }
    }

    /// Whether x is part of the origin, and known to lie in the band or known not to.
    fn is_join_known(&self, bond: Bond, x: Point) -> bool {
        match self.setting.probe.from.first() {
            None => self.is_held(x),
            Some(&from) => x == from && (self.is_held(x) || (self.fixed_band(bond).is_none() && !self.has_vacancies())),
        }
    }

    /// Whether x is in another component than the origin, or held where no path in the band can end.
    fn is_never_joined(&self, bond: Bond, x: Point) -> bool {
        let Setting { model, probe, .. } = *self.setting;
        if !self.in_reach.contains(&probe.component(model.graph(), x)) {
            return true;
        }
        held_value(model, x).is_some_and(|value| match self.fixed_band(bond) {
            Some(band) => !model.space().holds(band, value) || value == band.low || value == band.high,
            None => value == 0.0 && (matches!(model.kind(), Kind::Heights | Kind::Occupations) || self.has_vacancies()),
        })
    }
}
