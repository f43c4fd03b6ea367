//! The observables of sets: how far K_x reaches, crossings, and lengths.

use super::{Observable, Probe, Snapshot};
use crate::RunOptions;
use cablefield_bridge::Band;
use cablefield_explore::{Origin, check_band};
use cablefield_graph::{Point, Ruler};
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_sample::{Kind, Model};
use std::sync::Arc;

pub(super) fn named(
    name: &str,
    model: &dyn Model,
    options: &RunOptions,
    probe: &Probe,
) -> Result<Option<Vec<Observable>>> {
    let length = |band: fn(&Snapshot) -> Result<Band>| {
        Observable::mean(name, move |snapshot| {
            Ok(snapshot.field().local_set(snapshot.probe.origin(), band(snapshot)?)?.length())
        })
    };
    Ok(Some(match name {
        "one_arm" => one_arm(model, options, probe)?,
        "crossing" => vec![crossing(model, options, probe)?],
        "cluster_size" => {
            check_can_grow(model, probe, &[probe.at(model)])?;
            vec![Observable::mean(name, |snapshot| Ok(snapshot.cluster()?.length()))]
        }
        "first_passage_length" => {
            ensure!(probe.level.is_some(), "it needs --level, like --level -1");
            check_origin(model, probe, true, false)?;
            vec![length(|snapshot| snapshot.field().above(snapshot.probe.level.unwrap_or_default()))]
        }
        "two_valued_length" => {
            check_origin(model, probe, false, true)?;
            vec![length(|snapshot| Ok(snapshot.probe.band))]
        }
        _ => return Ok(None),
    }))
}

/// Fails if the sets of the level, or of the band, would be empty because no boundary value lies in them.
pub(super) fn check_origin(model: &dyn Model, probe: &Probe, level: bool, band: bool) -> Result<()> {
    let space = model.space();
    let bands =
        probe.level.filter(|_| level).map(|level| space.above(level)).into_iter().chain(band.then_some(Ok(probe.band)));
    for band in bands {
        check_band(model, band.clone()?).and(probe.origin().check(model.graph(), space, band?))?;
    }
    Ok(())
}

/// Fails if a cluster of each of these points is empty or a single point, whatever the field.
fn check_can_grow(model: &dyn Model, probe: &Probe, points: &[Point]) -> Result<()> {
    let (boundary, band) = (model.graph().boundary(), probe.level.map(|level| model.space().above(level)).transpose()?);
    band.iter().try_for_each(|&band| check_band(model, band))?;
    let is_stuck = |point: &Point| {
        let held = boundary
            .binary_search_by_key(&if let Point::Vertex(vertex) = point { *vertex } else { usize::MAX }, |entry| {
                entry.0
            });
        held.is_ok_and(|found| match (band, model.space().report(boundary[found].1)) {
            (Some(band), value) => value <= band.low,
            (None, value) => model.kind() == Kind::Heights && value == 0.0,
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

fn one_arm(model: &dyn Model, options: &RunOptions, probe: &Probe) -> Result<Vec<Observable>> {
    ensure!(!options.radius.is_empty(), "it needs --radius, like --radius 2,4,8");
    check_can_grow(model, probe, &[probe.at(model)])?;
    let (graph, ruler) = (model.graph(), Arc::new(Ruler::new(model.graph(), probe.at(model))?));
    let farthest = (0..graph.vertex_count())
        .map(|vertex| ruler.to(vertex))
        .filter(|distance| distance.is_finite())
        .fold(0.0, f64::max);
    let reaches = |&radius: &f64| {
        let slack = if graph.lattice().is_some() { 0.5 } else { graph.lengths().max };
        ensure!(
            radius <= farthest + slack,
            "it is zero by construction at radius {radius}: the farthest vertex is at {farthest}"
        );
        let (name, ruler) = (
            if options.radius.len() == 1 { "one_arm".to_string() } else { format!("one_arm({radius})") },
            ruler.clone(),
        );
        Ok(Observable::event(&name, move |snapshot| {
            let cluster = snapshot.cluster()?;
            Ok(!cluster.is_empty() && *snapshot.radius.get_or_init(|| cluster.radius(&ruler)) >= radius)
        }))
    };
    options.radius.iter().map(reaches).collect()
}

fn crossing(model: &dyn Model, options: &RunOptions, probe: &Probe) -> Result<Observable> {
    let side = |given: Vec<Point>, face: &str| match model.graph().select(face) {
        _ if !given.is_empty() => given.into_iter().map(|point| model.graph().check(point)).collect(),
        Ok(vertices) if !model.graph().lattice().is_some_and(|lattice| lattice.is_periodic()) => {
            Ok(vertices.into_iter().map(Point::Vertex).collect())
        }
        _ => Err(invalid!("it needs the two sets to join: give --from and --to")),
    };
    let to = if options.to.is_empty() { Vec::from_iter(options.at) } else { options.to.clone() };
    let (from, to): (Vec<Point>, Vec<Point>) = (side(probe.from.clone(), "left")?, side(to, "right")?);
    check_can_grow(model, probe, &from).and(check_can_grow(model, probe, &to))?;
    Ok(Observable::event("crossing", move |snapshot| {
        let field = snapshot.field();
        let bands = snapshot.probe.level.map_or_else(|| field.sides(0.0), |level| Ok(vec![field.above(level)?]))?;
        for band in bands.into_iter().filter(|band| !field.kind().is_vacant(band.low.ceil())) {
            let reached = field.connection(Origin::Points(&from), band)?;
            for &point in &to {
                if reached.contains(point)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }))
}
