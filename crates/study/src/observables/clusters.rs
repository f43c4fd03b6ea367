//! The observables of sets: how far K_x reaches, and lengths.

use super::arms::{Arms, reach};
use super::levels::{at_each_level, has_one_pass, in_one_pass};
use super::probe::held_value;
use super::tails::Tail;
use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting, heights, origins};
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_bridge::{Band, Space};
use cablefield_explore::check_band;
use cablefield_graph::{Point, Ruler, Vertex};
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_sample::Kind;

pub(super) const ONE_ARM: Observable = Observable {
    name: "one_arm",
    help: "the chance that K_x reaches each --radius; both signs count, so it is twice what many papers quote, \
           which is --level 0",
    estimator: |setting| at_each_level(setting, one_arm),
};

pub(super) const CLUSTER_SIZE: Observable = Observable {
    name: "cluster_size",
    help: "the length of K_x",
    estimator: |setting| at_each_level(setting, cluster_size),
};

pub(super) const TWO_VALUED_LENGTH: Observable = Observable {
    name: "two_valued_length",
    help: "the length of that set",
    estimator: |setting| length_of_set(setting, setting.probe.band),
};

pub(super) const FIRST_PASSAGE_LENGTH: Observable = Observable {
    name: "first_passage_length",
    help: "the length of the first passage set of --level",
    estimator: first_passage_length,
};

fn first_passage_length(setting: &Setting) -> Result<Estimator> {
    let mut each = at_each_level(setting, |setting| {
        length_of_set(setting, level_band(setting)?.ok_or_else(|| invalid!("it needs --level, like --level -1"))?)
    })?;
    let starts_at_vertices = setting.probe.from.iter().all(|point| matches!(point, Point::Vertex(_)));
    if !starts_at_vertices || !has_one_pass(setting, setting.probe.origin()) {
        return Ok(each);
    }
    each.conventions.push(
        "each field gives first_passage_length as its expectation given the minimum of each edge, which has the same \
         mean and a smaller variance"
            .into(),
    );
    Ok(in_one_pass(setting, each, |snapshot, levels| snapshot.entry_levels()?.expected_lengths(levels)))
}

/// The radii that were given. Fails if there are none, or if no point is so far from x.
pub(super) fn checked_radii(setting: &Setting) -> Result<Vec<f64>> {
    let graph = setting.graph();
    let radii = setting.options.radius.clone();
    ensure!(!radii.is_empty(), "it needs --radius, like --radius 2,4,8");
    let ruler = Ruler::new(graph, setting.x())?;
    // In a box, which may be too large to go through, the first corner or the last is as far as any vertex.
    let stride = if graph.is_zero_box() { graph.vertex_count() - 1 } else { 1 };
    let distances = (0..graph.vertex_count()).step_by(stride).map(|vertex| ruler.to(vertex));
    let farthest = distances.filter(|distance| distance.is_finite()).fold(0.0, f64::max);
    let slack = if graph.uncut().lattice().is_some() { 0.5 } else { graph.lengths().max };
    for &radius in &radii {
        ensure!(
            radius <= farthest + slack,
            "it is zero by construction at radius {radius}: the farthest vertex is at {farthest}"
        );
    }
    Ok(radii)
}

fn one_arm(setting: &Setting) -> Result<Estimator> {
    let graph = setting.graph();
    let radii = checked_radii(setting)?;
    let origins = checked_origins(setting)?;
    let ruler = Ruler::new(graph, setting.x())?;
    // Other radii take a pass over the cluster of each origin, which would not pay for all of a torus.
    let origins = if Arms::fit_layers(setting.model, &radii) { origins } else { origins::around(setting)? };
    let averaged = origins.as_ref().map(Vec::len);
    let is_held = origins.is_none() && held_value(setting.model, setting.x()).is_some();
    let is_never_empty = setting.probe.level.is_none() || is_held;
    let least = if is_never_empty { 0.0 } else { f64::NEG_INFINITY };
    let arms = origins.map(|origins| Arms::new(setting, origins, &radii)).transpose()?;
    let meets_held_vertices =
        setting.model.as_soup().is_some_and(|soup| soup.intensity() >= 1.0 || radii.contains(&0.0));
    let since = (arms.is_some() && meets_held_vertices).then_some(3);
    let tail = Tail { over: Over::Radius, thresholds: radii, least, averaged };
    let estimator = tail.estimator(setting, move |snapshot| match &arms {
        Some(arms) => arms.reaches(snapshot),
        None => Ok(vec![reach(snapshot.cluster()?, &ruler)]),
    });
    Ok(Estimator { since, ..estimator })
}

/// The key of an observable at each of these coordinates, and their array. With just one, the key is its name.
pub(super) fn keys_over(name: &str, over: Over, coordinates: &[f64]) -> (Vec<String>, Option<Array>) {
    if coordinates.len() == 1 {
        return (vec![name.to_string()], None);
    }
    let array = Array::new(name, over, coordinates.to_vec());
    (array.keys.clone(), Some(array))
}

/// The vertices that take the place of x, if any do. Fails if no cluster can grow from any.
pub(super) fn checked_origins(setting: &Setting) -> Result<Option<Vec<Vertex>>> {
    match origins::around(setting)? {
        Some(vertices) => check_can_grow(setting, &Vec::from_iter(vertices.into_iter().map(Point::Vertex)))?,
        None => check_can_grow(setting, &[setting.x()])?,
    }
    origins::of_one_point(setting)
}

/// In the cold, K_x is the whole graph but for small holes. That x lies in one is rare, and takes all of it.
fn cluster_size(setting: &Setting) -> Result<Estimator> {
    let origins = checked_origins(setting)?;
    let is_alone = matches!(setting.x(), Point::Vertex(x) if super::probe::neighbours(setting.graph(), x).is_empty());
    let quantity = Quantity {
        is_fixed: is_alone,
        has_open_tail: true,
        unseen: [vec![Unseen::times_mean(1.0, 1.0)], heights::steps_of_length(setting)].concat(),
        ..Quantity::mean(setting.name)
    };
    let estimator = Estimator::single(quantity, Reads::Field, move |snapshot| {
        let Some(origins) = &origins else { return Ok([snapshot.cluster()?.length()]) };
        let clusters = snapshot.clusters()?;
        let lengths = clusters.lengths();
        let length_at = |&x: &Vertex| lengths.get(clusters.labels()[x] as usize).copied().unwrap_or(0.0);
        Ok([origins.iter().map(length_at).sum::<f64>() / origins.len() as f64])
    });
    Ok(with_axis_of_cluster(setting, estimator))
}

/// On the circle, K_x is by the half circles around the reference angle. This says which that is.
pub(super) fn with_axis_of_cluster(setting: &Setting, estimator: Estimator) -> Estimator {
    let Setting { model, probe, .. } = *setting;
    if model.space() != Space::Circle || probe.level.is_some() {
        return estimator;
    }
    let reference = probe.reference(model);
    if reference.tilted.is_some() {
        return estimator;
    }
    Estimator { conventions: Vec::from_iter(reference.convention.clone()), since: reference.since, ..estimator }
}

/// The length of the set that is joined to the origin in a band. All of it is lost when `from` is cut off, and much of
/// it may be in another winding sector.
fn length_of_set(setting: &Setting, band: Band) -> Result<Estimator> {
    check_band_has_origin(setting, band)?;
    let chance = if setting.probe.from.is_empty() { unseen::other_sector(setting.model) } else { 1.0 };
    let quantity = Quantity {
        is_fixed: band == Band::ALL,
        has_open_tail: true,
        unseen: unseen::greatest(
            heights::steps_of_length(setting).into_iter().chain([Unseen::times_mean(1.0, chance)]),
        ),
        ..Quantity::mean(setting.name)
    };
    Ok(Estimator::single(quantity, Reads::Field, move |snapshot| {
        Ok([snapshot.field().local_set(snapshot.probe.origin(), band)?.length()])
    }))
}

/// The values above `level`, if one is given.
pub(super) fn level_band(setting: &Setting) -> Result<Option<Band>> {
    setting.probe.level.map(|level| setting.model.space().above(level)).transpose()
}

/// Fails if the model has no sets in this band, or they would be empty because no boundary value lies in it.
pub(super) fn check_band_has_origin(&Setting { model, probe, .. }: &Setting, band: Band) -> Result<()> {
    check_band(model, band)?;
    probe.origin().check(model.graph(), model.space(), band)
}

/// Fails if a cluster of each of these points is empty or a single point, whatever the field.
pub(super) fn check_can_grow(setting: &Setting, points: &[Point]) -> Result<()> {
    let model = setting.model;
    let band = level_band(setting)?;
    if let Some(band) = band {
        check_band(model, band)?;
    }
    let is_stuck = |&point: &Point| {
        held_value(model, point).is_some_and(|value| match band {
            Some(band) => value <= band.low,
            None => matches!(model.kind(), Kind::Heights | Kind::Occupations) && value == 0.0,
        })
    };
    ensure!(
        !points.iter().all(is_stuck),
        "it is zero by construction, since no cluster grows from '{}', where the field is held at or below its level: \
         give a lower --level, or points off the boundary",
        model.graph().describe(points[0])
    );
    Ok(())
}
