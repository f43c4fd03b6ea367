//! The observables of heights, whole or not: how far they stray at a point, and over the whole graph.

mod variance;
mod width;

use super::Setting;
use super::unseen::{self, Unseen};
use cablefield_numerics::{Result, ensure};
use cablefield_sample::Kind;
pub(super) use variance::VARIANCE;
pub(super) use width::{ROUGHNESS, SQUARED_WIDTH};

fn require_heights(&Setting { model, .. }: &Setting) -> Result<()> {
    ensure!(
        model.kind() == Kind::Heights,
        "it is about heights, which gff and integer-gff have, and {} has {}",
        model.name(),
        model.kind().name()
    );
    Ok(())
}

/// The [`steps`] of a mean over this many vertices, of something that a step changes by 1 at each vertex that it moves.
pub(super) fn steps_of_mean(setting: &Setting, vertices: usize) -> Vec<Unseen> {
    steps(setting, |moved| (moved / vertices as f64).min(1.0))
}

/// The [`steps`] of the length of a set, which may gain or lose the edges of all that moves.
pub(super) fn steps_of_length(setting: &Setting) -> Vec<Unseen> {
    let graph = setting.graph();
    steps(setting, |moved| graph.lengths().total * moved / graph.vertex_count() as f64)
}

/// The rare events in which a set of whole heights goes one step up or down. Each changes a measurement by `size` of
/// the number of vertices that move. Other models have none.
pub(super) fn steps(setting: &Setting, size: impl Fn(f64) -> f64) -> Vec<Unseen> {
    if !setting.model.has_whole_heights() {
        return Vec::new();
    }
    let flips = &setting.probe.flips(setting.model).sets;
    unseen::greatest(flips.iter().map(|flip| Unseen::of_size(size(flip.vertices), 2.0 * flip.chance)))
}
