//! Means over all translations of a torus whose edges along each axis have one length.
//!
//! Where the law is invariant, every pair of vertices at one displacement has the same correlation. So have the pairs
//! at its mirror images, and at those with two equal axes exchanged. A sweep gives the mean over all of them.

mod pairs;
mod torus;

use super::Setting;
use super::entry::Rows;
use super::probe::has_whole_boundary;
use crate::Estimators;
use cablefield_graph::{Lattice, Point, Vertex};
use cablefield_numerics::memory;
use cablefield_sample::{Bridges, Kind};
use indexmap::IndexMap;
pub(super) use pairs::{Components, Pairs};
pub(super) use torus::Torus;

/// Whether translations are to be used, and keep the law of the whole field.
pub(super) fn is_invariant(setting: &Setting) -> bool {
    is_wanted(setting) && setting.graph().boundary().is_empty()
}

/// Whether translations are to be used, and keep the law of the angles between spins. One held vertex does no harm if
/// turning all spins together is a symmetry.
pub(super) fn are_differences_invariant(setting: &Setting) -> bool {
    let can_turn = match setting.model.kind() {
        Kind::Angles => true,
        Kind::Vectors { isotropic, .. } => isotropic,
        Kind::Heights if setting.model.has_whole_heights() => has_whole_boundary(setting.graph()),
        Kind::Heights => !matches!(setting.model.bridges(), Bridges::Massive(_)),
        Kind::Occupations | Kind::States { .. } => false,
    };
    is_wanted(setting) && setting.graph().boundary().len() <= usize::from(can_turn)
}

/// Unwinds at once unless each vertex can have this many bytes, so that no table is worked out for a run that cannot fit.
pub(super) fn make_sure_of_room(setting: &Setting, bytes_a_vertex: f64) {
    let bytes = bytes_a_vertex * setting.graph().vertex_count() as f64;
    memory::make_sure_of(bytes, "using all translations of this torus, which --estimator plain does not,");
}

fn is_wanted(setting: &Setting) -> bool {
    let has_translations = |lattice: &Lattice| lattice.is_periodic() && lattice.axis_lengths().is_some();
    setting.options.estimator == Estimators::Auto && setting.graph().lattice().is_some_and(has_translations)
}

/// The vertex that correlations are relative to: `from`, or the one that is held. Heights are measured from 0, so that
/// one must be held there.
pub(super) fn origin(setting: &Setting) -> Option<Vertex> {
    match setting.probe.from[..] {
        [Point::Vertex(from)] => Some(from),
        [] => match *setting.graph().boundary() {
            [(held, value)] if setting.model.kind() != Kind::Heights || value == 0.0 => Some(held),
            _ => None,
        },
        _ => None,
    }
}

/// How a correlation from one origin is read: in the mean over each of some shells of vertices, and perhaps as a map.
pub(super) struct Reading {
    pub torus: Torus,
    origin: Vertex,
    has_map: bool,
    /// For each displacement, the one that stands for all its images.
    representatives: Vec<u32>,
    /// For each representative that a shell has, its images; of r and −r, only one.
    images: IndexMap<u32, Vec<Vertex>>,
    /// For each vertex of each shell, the place of its displacement in `images`.
    shells: Vec<Vec<usize>>,
}

impl Reading {
    pub fn new(setting: &Setting, origin: Vertex, shells: &[Vec<Vertex>]) -> Self {
        make_sure_of_room(setting, 16.0);
        let torus = Torus::new(setting.graph());
        let representatives = torus.representatives();
        let mut images = IndexMap::<u32, Vec<Vertex>>::new();
        let mut place = |&vertex: &Vertex| {
            let entry = images.entry(representatives[torus.displacement(origin, vertex)]);
            let place = entry.index();
            entry.or_default();
            place
        };
        let shells = shells.iter().map(|shell| shell.iter().map(&mut place).collect()).collect();
        for (displacement, representative) in representatives.iter().enumerate() {
            if let Some(images) = images.get_mut(representative)
                && displacement <= torus.displacement(displacement, 0)
            {
                images.push(displacement);
            }
        }
        Self { torus, origin, has_map: setting.options.map, representatives, images, shells }
    }

    /// One displacement for each vertex of a shell; with a map, which is judged as the first shell is, all there are.
    pub fn displacements_of(&self, shell: usize) -> Vec<Vertex> {
        if self.has_map && shell == 0 {
            return memory::collect(0..self.representatives.len());
        }
        self.shells[shell].iter().map(|&place| self.images[place][0]).collect()
    }

    /// Whether it takes so many displacements that transforms are quicker than a pass for each.
    fn needs_all(&self, most_passes: usize) -> bool {
        self.has_map || self.images.values().map(Vec::len).sum::<usize>() > most_passes
    }

    /// Gives each shell its row, and the map its values: the correlation of the pairs, times `factor` of the displacement.
    pub fn push(&self, pairs: &Pairs, factor: impl Fn(Vertex) -> f64, rows: &mut Rows) {
        let correlations: Vec<f64> = if self.needs_all(pairs.most_passes()) {
            let mut all = pairs.at_all(&self.torus);
            Torus::symmetrise(&self.representatives, &mut all);
            if self.has_map {
                let displacements = (0..all.len()).map(|vertex| self.torus.displacement(self.origin, vertex));
                rows.push_map(&memory::collect(displacements.map(|r| factor(r) * all[r])));
            }
            self.images.values().map(|images| factor(images[0]) * all[images[0]]).collect()
        } else {
            let mean = |images: &Vec<Vertex>| {
                let total: f64 = images.iter().map(|&r| pairs.at(&self.torus, r)).sum();
                factor(images[0]) * total / images.len() as f64
            };
            self.images.values().map(mean).collect()
        };
        for shell in &self.shells {
            rows.push(&[shell.iter().map(|&place| correlations[place]).sum::<f64>() / shell.len() as f64]);
        }
    }
}
