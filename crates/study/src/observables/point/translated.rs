//! Correlations and connections on a torus, from all pairs of vertices at once.

use super::Hazards;
use crate::layout::Quantity;
use crate::observables::local::Local;
use crate::observables::translations::{self, Components, Pairs, Reading};
use crate::observables::{Estimator, Reads, Setting, Snapshot, no_spin_wave};
use cablefield_bridge::{Angle, to_angle};
use cablefield_explore::Clusters;
use cablefield_graph::Vertex;
use cablefield_numerics::{Result, memory, vectorized};
use cablefield_sample::{Kind, State};
use std::borrow::Cow;
use std::sync::Arc;

/// The estimator of the `plain` quantities, which are means over these shells, if translations give one.
pub(super) fn estimator(
    setting: &Setting,
    local: Local,
    shells: &[Vec<Vertex>],
    plain: &[Quantity],
) -> Option<Estimator> {
    let origin = translations::origin(setting).filter(|_| can_translate(setting, local))?;
    let reading = Arc::new(Reading::new(setting, origin, shells));
    let without_spin_wave = no_spin_wave::correlation_on_torus(setting, local, reading.clone(), plain);
    if without_spin_wave.is_some() || local == Local::VortexFactor {
        return without_spin_wave;
    }
    // A flip changes the pairs that have either end in it. A connection may come from a rare, large cluster.
    let unseen = Hazards::with_no_origin(setting).for_mean_over(setting.graph().vertex_count().div_ceil(2));
    let is_connection = !local.recipe().0.is_empty();
    let quantities = plain
        .iter()
        .map(|own| Quantity { unseen: unseen.clone(), has_open_tail: is_connection, ..own.clone() })
        .collect();
    Some(Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        let mut push = |pairs: Pairs| reading.push(&pairs, |_| 1.0, rows);
        match (local.rate(), snapshot.chain.state()) {
            _ if is_connection => push(Pairs::Labels(&labels(snapshot, local)?)),
            (Some(rate), State::Angles(angles)) => push(Pairs::Angles(angles, rate)),
            (Some(rate), State::Heights(heights)) => push(Pairs::Angles(&wrapped(heights), rate)),
            (Some(rate @ 2..), State::Vectors(_)) => {
                push(Pairs::Angles(&wrapped(snapshot.field().vertex_values()), rate))
            }
            (_, state) => push(Pairs::Spins(&Components::of_spins(state))),
        }
        Ok(())
    }))
}

/// One labelling serves every origin only if the band does not turn with the origin's spin, as a half circle does.
fn can_translate(setting: &Setting, local: Local) -> bool {
    let kind = setting.model.kind();
    let has_fixed_sides = matches!(kind, Kind::Heights | Kind::States { .. } | Kind::Vectors { width: 1, .. });
    let has_fixed_levels = !matches!(kind, Kind::Vectors { width: 3.., .. });
    let is_invariant = translations::is_invariant(setting);
    match local {
        Local::Cos | Local::CosTimes(_) | Local::VortexFactor => translations::are_differences_invariant(setting),
        Local::Magnetisation => is_invariant,
        Local::Connected if setting.probe.level.is_some() => is_invariant && has_fixed_levels,
        Local::TwoValued => is_invariant && has_fixed_levels,
        // Ising spins that are joined are equal, so their `cos_connected` is `connected`.
        Local::Connected | Local::CosConnected => is_invariant && has_fixed_sides,
        Local::Sin | Local::DoublyConnected | Local::Cos2Connected => false,
    }
}

fn wrapped(values: &[f64]) -> Vec<Angle> {
    let mut angles = memory::zeros(values.len());
    vectorized!(_ => angles.iter_mut().zip(values).for_each(|(angle, &value)| *angle = to_angle(value)));
    angles
}

/// Labels that two vertices share if they are joined. Vacant points are joined to nothing.
fn labels<'a>(snapshot: &'a Snapshot, local: Local) -> Result<Cow<'a, [u32]>> {
    if local == Local::TwoValued {
        return Ok(memory::copy(snapshot.field().clusters_within(snapshot.probe.band)?.labels()).into());
    }
    let labels = snapshot.clusters()?.labels();
    if !snapshot.model.kind().is_vacant(0.0) || snapshot.probe.level.is_some() {
        return Ok(labels.into());
    }
    let states = snapshot.field().vertex_values();
    let if_coloured = |(&label, &state): (&u32, &f64)| if state == 0.0 { Clusters::NONE } else { label };
    Ok(memory::collect(labels.iter().zip(states).map(if_coloured)).into())
}
