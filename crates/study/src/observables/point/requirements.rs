//! Where an observable of a point has no meaning, is zero by construction, or would not be what its name says.

use crate::observables::Setting;
use crate::observables::clusters::{check_band_has_origin, level_band};
use crate::observables::local::Local;
use crate::observables::probe::{has_free_neighbour, held_spin, held_value};
use cablefield_bridge::{Weight, dot};
use cablefield_graph::{Held, Point, Vertex};
use cablefield_numerics::{Result, ensure};
use cablefield_sample::{Bridges, Kind, Model};
use std::f64::consts::FRAC_1_SQRT_2;

pub(super) fn check(local: Local, setting: &Setting) -> Result<()> {
    let Setting { model, probe, .. } = *setting;
    check_kind(local, model)?;
    ensure!(probe.from.len() <= 1, "it is relative to one point, and --from names {}", probe.from.len());
    ensure!(
        !probe.from.is_empty() || model.graph().boundary_count() > 0,
        "it is zero by symmetry on a graph with no boundary: give --from POINT to measure between two points, or --boundary"
    );
    match local {
        Local::Connected => match level_band(setting)? {
            Some(band) => check_band_has_origin(setting, band),
            None if matches!(model.kind(), Kind::Heights | Kind::Occupations) => check_sign_clusters(setting),
            None => Ok(()),
        },
        Local::TwoValued => check_band_has_origin(setting, probe.band),
        Local::CosConnected | Local::Cos2Connected => {
            ensure!(probe.level.is_none(), "it is about half circles, so it takes no --level");
            match probe.from.first() {
                Some(&from) => check_identity_between_points(setting, from),
                None => check_identity_to_boundary(local, setting),
            }
        }
        _ => Ok(()),
    }
}

/// Fails if the model's spins do not have it.
fn check_kind(local: Local, model: &dyn Model) -> Result<()> {
    if local == Local::VortexFactor {
        return cablefield_explore::check_spin_wave(model);
    }
    let kind = model.kind();
    let is_double = matches!(local, Local::DoublyConnected | Local::Cos2Connected);
    let (applies, others) = match kind {
        Kind::Heights => (!is_double && local != Local::CosConnected, "two_valued, or connected with --level"),
        Kind::Angles | Kind::Vectors { width: 2, isotropic: true } => (true, "cos or connected"),
        Kind::Vectors { isotropic, .. } => (
            matches!(local, Local::Cos | Local::Connected) || (isotropic && local == Local::CosConnected),
            "cos or connected",
        ),
        Kind::States { dilute: true, .. } => (local == Local::Connected, "magnetisation, occupation or connected"),
        Kind::Occupations | Kind::States { .. } => (local == Local::Connected, "occupation or connected"),
    };
    let applies = if local == Local::Magnetisation { kind.is_vacant(0.0) } else { applies };
    ensure!(applies, "it is not defined for the {} of {}: try {others}", kind.name(), model.name());
    match model.bridges() {
        Bridges::Bonds(Some(weight)) if is_double => check_double_bonds(&weight, model),
        _ => Ok(()),
    }
}

/// Tries the weight at durations from the shortest edge's to the longest's, four for each factor of e.
fn check_double_bonds(weight: &Weight, model: &dyn Model) -> Result<()> {
    let lengths = model.graph().lengths();
    let shortest = lengths.min / model.beta();
    let range = lengths.max / lengths.min;
    let steps = (4.0 * range.ln()).ceil();
    (0..=steps as u32).try_for_each(|k| weight.check_two_axes(shortest * range.powf(f64::from(k) / steps.max(1.0))))
}

fn check_sign_clusters(&Setting { model, probe, .. }: &Setting) -> Result<()> {
    let starts_at_zero = match probe.from.first() {
        Some(&from) => held_value(model, from) == Some(0.0),
        None => model.graph().has_zero_boundary(),
    };
    ensure!(
        !starts_at_zero || model.as_soup().is_none(),
        "it is zero by construction, since no cluster of loops reaches a point where the occupation is 0: \
         give --from a free point or boundary values above 0, or try one_arm"
    );
    ensure!(
        !starts_at_zero,
        "it is zero by construction, since no sign cluster reaches a point where the field is 0: \
         give --level to ask about a first passage set, or --from a free point, or try two_valued or one_arm"
    );
    Ok(())
}

/// The identities come from reflecting the cluster of x, which changes the sign of the cosine and is allowed unless the
/// cluster meets the boundary. So a cluster that meets it must count as connected: each boundary value that can be met
/// lies in the half circle around the reference, or for k = 2 in both, which is the quarter circle.
fn check_identity_to_boundary(local: Local, setting: &Setting) -> Result<()> {
    let Setting { model, options, probe, .. } = *setting;
    let graph = model.graph();
    let reference = probe.reference(model);
    let (least_cosine, arc, plain) =
        if local == Local::CosConnected { (0.0, "pi/2", "cos") } else { (FRAC_1_SQRT_2, "pi/4", "cos2") };
    let axis = match graph.given_boundary().find(|&(vertex, _)| Some(vertex) == reference.tilted) {
        Some((vertex, held)) => held_spin(model, vertex, &held),
        None => model.bridges().at_angle(model.kind().width(), reference.value),
    };
    let cosine = |vertex: Vertex, held: &Held| match model.kind() {
        Kind::Vectors { .. } => dot(&held_spin(model, vertex, held), &axis),
        _ => (held_spin(model, vertex, held)[0] - reference.value).cos(),
    };
    let x = setting.x();
    let can_be_met = |vertex: Vertex| {
        let is_beside_x = graph.interpolation(x).iter().any(|&(end, _)| end == vertex);
        let is_in_reach = probe.component(graph, vertex.into()) == probe.component(graph, x);
        options.map
            || options.around.is_some()
            || is_beside_x
            || ((options.profile || is_in_reach) && has_free_neighbour(graph, vertex))
    };
    for (vertex, held) in graph.given_boundary() {
        ensure!(
            cosine(vertex, &held) >= least_cosine - 1e-12 || !can_be_met(vertex),
            "its identity with {plain} fails here, since the boundary value at '{}' is more than {arc} from that \
             nearest to x: observe {plain} itself",
            graph.label(vertex)
        );
    }
    Ok(())
}

/// Between two points, the cluster of x must be free to reflect whenever it misses `from`. One held vertex does no harm,
/// since turning all spins together changes no angle between them.
fn check_identity_between_points(setting: &Setting, from: Point) -> Result<()> {
    let graph = setting.graph();
    let is_in_reach = |point: Point| setting.probe.component(graph, point) == setting.probe.component(graph, from);
    let held = graph.boundary().iter().filter(|&&(vertex, _)| is_in_reach(vertex.into())).count();
    let looks_elsewhere = setting.options.map || !is_in_reach(setting.x());
    let holds = held == 0 || (held == 1 && (graph.boundary().len() == 1 || !looks_elsewhere));
    ensure!(
        holds,
        "its identity with the correlation fails here, since x and --from are also correlated through the boundary: \
         observe cos or cos2 itself, or leave out --from"
    );
    Ok(())
}
