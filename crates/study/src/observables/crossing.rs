//! The chance that one cluster joins two sides.
//!
//! Where two faces meet, the corner has the value of the one that was named last. If that is not the side's own, the
//! corner is no end of a crossing: the other face would then cross by itself, along its own held vertices.

use super::clusters::check_can_grow;
use super::levels::{at_each_level, has_entered, has_one_pass, in_one_pass};
use super::probe::{boundary_in_words, held_value, neighbours};
use super::{Estimator, Observable, Reads, Setting, Snapshot};
use crate::layout::Quantity;
use cablefield_explore::{Levels, Origin};
use cablefield_graph::{Point, Vertex};
use cablefield_numerics::{Result, invalid};
use cablefield_sample::Model;
use std::collections::HashSet;

pub(super) const CROSSING: Observable = Observable {
    name: "crossing",
    help: "the chance that one cluster joins --from to --to, or left to right, less corners that other faces hold",
    estimator,
};

fn estimator(setting: &Setting) -> Result<Estimator> {
    let Setting { model, options, probe, .. } = *setting;
    let given_to = if options.to.is_empty() { options.at.as_slice() } else { &options.to };
    let mut from = side(setting, &probe.from, "left")?;
    let mut to = side(setting, given_to, "right")?;
    let taken = remove_taken_corners(model, &mut from) + remove_taken_corners(model, &mut to);
    let each = at_each_level(setting, |setting| between(setting, from.clone(), to.clone(), taken))?;
    if !has_one_pass(setting, Origin::Points(&from)) {
        return Ok(each);
    }
    Ok(in_one_pass(setting, each, move |snapshot, levels| {
        let entries = snapshot.field().entry_levels(Origin::Points(&from))?.at_all(&to)?;
        Ok(has_entered(entries.into_iter().fold(f64::NEG_INFINITY, f64::max), levels))
    }))
}

/// The estimator at one level or none, between two sides that have lost `taken` corners.
fn between(setting: &Setting, from: Vec<Point>, to: Vec<Point>, taken: usize) -> Result<Estimator> {
    let model = setting.model;
    check_can_grow(setting, &from)?;
    check_can_grow(setting, &to)?;

    let mut conventions = Vec::new();
    if !model.graph().boundary().is_empty() {
        conventions.push(format!(
            "the boundary has {}; a corner belongs to the face that was named last, and {taken} that other faces \
             took are not ends of the crossing",
            boundary_in_words(model)
        ));
    }
    let quantity = Quantity { is_fixed: is_fixed(setting, &from, &to), ..Quantity::event(setting.name) };
    let estimator =
        Estimator::single(quantity, Reads::Field, move |snapshot| Ok([f64::from(crosses(snapshot, &from, &to)?)]));
    // Format 1 counted all corners.
    Ok(Estimator { conventions, since: (taken > 0).then_some(2), ..estimator })
}

/// The points that were given, or else those of a face.
fn side(setting: &Setting, given: &[Point], face: &str) -> Result<Vec<Point>> {
    let graph = setting.graph();
    if !given.is_empty() {
        return given.iter().map(|&point| graph.check(point)).collect();
    }
    let has_faces = graph.uncut().lattice().is_none_or(|lattice| !lattice.wraps(0));
    match graph.select(face) {
        Ok(vertices) if has_faces => Ok(vertices.into_iter().map(Point::Vertex).collect()),
        _ => Err(invalid!("it needs the two sets to join: give --from and --to")),
    }
}

/// Removes the vertices whose value goes on along the boundary beyond the side, and is not found in the rest of the
/// side. It returns their number.
fn remove_taken_corners(model: &dyn Model, side: &mut Vec<Point>) -> usize {
    let graph = model.graph();
    let members = vertices_among(side);
    let value = |point: Point| held_value(model, point).map(|value| (value + 0.0).to_bits());
    // The vertices of a honeycomb's face are not neighbours, so a network's faces are also looked up by name.
    let names = if graph.uncut().lattice().is_some() { &[][..] } else { &["left", "right", "bottom", "top"] };
    let faces: Vec<Vec<Vertex>> = names.iter().flat_map(|name| graph.select(name)).collect();
    let goes_on = |point: &Point| {
        let Point::Vertex(vertex) = *point else { return false };
        let fellows = faces.iter().filter(|face| face.binary_search(&vertex).is_ok()).flatten().copied();
        let mut beyond = neighbours(graph, vertex).into_iter().chain(fellows).filter(|other| !members.contains(other));
        value(*point).is_some() && beyond.any(|other| value(other.into()) == value(*point))
    };
    let own_values: HashSet<_> = side.iter().filter(|point| !goes_on(point)).map(|&point| value(point)).collect();
    let count = side.len();
    if !own_values.is_empty() {
        side.retain(|&point| own_values.contains(&value(point)));
    }
    count - side.len()
}

/// Whether the sides lie in different components, or share a point that is sure to be in a cluster.
fn is_fixed(&Setting { model, probe, .. }: &Setting, from: &[Point], to: &[Point]) -> bool {
    let component = |&point: &Point| probe.component(model.graph(), point);
    let starts: HashSet<u32> = from.iter().map(component).collect();
    let are_apart = !to.iter().any(|point| starts.contains(&component(point)));
    let is_always_in_cluster = probe.level.is_none() && !model.kind().is_vacant(0.0);
    are_apart || (is_always_in_cluster && !vertices_among(from).is_disjoint(&vertices_among(to)))
}

fn vertices_among(points: &[Point]) -> HashSet<Vertex> {
    points.iter().filter_map(|point| if let Point::Vertex(vertex) = point { Some(*vertex) } else { None }).collect()
}

fn crosses(snapshot: &Snapshot, from: &[Point], to: &[Point]) -> Result<bool> {
    let field = snapshot.field();
    let bands = Levels::of_clusters(0.0, snapshot.probe.level).bands(snapshot.model)?;
    for band in bands.into_iter().filter(|band| !field.kind().is_vacant(band.low.ceil())) {
        let reached = field.connection(Origin::Points(from), band)?;
        for &point in to {
            if reached.contains(point)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
