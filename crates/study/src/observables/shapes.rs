//! The observables of the clusters' shapes: the largest, the shortest way out of K_x, and going round a torus.
//!
//! On a Villain cycle of duration T, one cluster goes round just if the whole path stays in one of the two half circles.
//! That has the chance 2s/(1 + 2s), with s = Σ_{k≥1} exp(−k²T/2).

use super::clusters::{checked_origins, checked_radii, keys_over, level_band, with_axis_of_cluster};
use super::levels::at_each_level;
use super::unseen::Unseen;
use super::{Estimator, Observable, Reads, Setting, Snapshot, origins};
use crate::Over;
use crate::formula::Formula;
use crate::layout::Quantity;
use cablefield_explore::{Clusters, check_band};
use cablefield_graph::{Paths, Point, Seam};
use cablefield_numerics::{Result, memory};

pub(super) const LARGEST_CLUSTER: Observable = Observable {
    name: "largest_cluster",
    help: "the number of vertices of the cluster that has most, on either side",
    estimator: |setting| at_each_level(setting, largest_cluster),
};

pub(super) const CHEMICAL_DISTANCE: Observable = Observable {
    name: "chemical_distance",
    help: "the length of the shortest path in K_x from x to each --radius, given that K_x reaches it",
    estimator: |setting| at_each_level(setting, chemical_distance),
};

pub(super) const WRAPPING: Observable = Observable {
    name: "wrapping",
    help: "the chance that a cluster, on either side, goes round the first axis of a torus, a cylinder or a cycle",
    estimator: |setting| at_each_level(setting, wrapping),
};

/// Fails if the model has no clusters above the level.
fn check_level(setting: &Setting) -> Result<()> {
    level_band(setting)?.map_or(Ok(()), |band| check_band(setting.model, band))
}

/// What a column of the table of clusters has for those that count. Vacant points are joined to nothing.
fn of_occupied<T>(snapshot: &Snapshot, clusters: &Clusters, column: Vec<T>) -> Vec<T> {
    let kind = snapshot.model.kind();
    if !kind.is_vacant(0.0) {
        return column;
    }
    let rows = column.into_iter().zip(clusters.signs());
    memory::collect(rows.filter(|&(_, state)| !kind.is_vacant(state.into())).map(|(entry, _)| entry))
}

/// In the cold one cluster has nearly every vertex. That it falls apart is rare, and takes most of it.
fn largest_cluster(setting: &Setting) -> Result<Estimator> {
    check_level(setting)?;
    let unseen = [vec![Unseen::times_mean(1.0, 1.0)], super::heights::steps(setting, |moved| moved)].concat();
    let quantity = Quantity { has_open_tail: true, unseen, ..Quantity::mean(setting.name) };
    let estimator = Estimator::single(quantity, Reads::Field, |snapshot| {
        let clusters = snapshot.clusters()?;
        Ok([of_occupied(snapshot, clusters, clusters.sizes()).into_iter().max().unwrap_or(0) as f64])
    });
    Ok(with_axis_of_cluster(setting, estimator))
}

fn wrapping(setting: &Setting) -> Result<Estimator> {
    check_level(setting)?;
    Seam::new(setting.graph(), 0)?;
    let estimator = Estimator::single(Quantity::event(setting.name), Reads::Field, |snapshot| {
        let clusters = snapshot.clusters()?;
        Ok([f64::from(of_occupied(snapshot, clusters, clusters.wraps_round(0)?).contains(&true))])
    });
    Ok(with_axis_of_cluster(setting, estimator))
}

/// The mean of the length, counted as 0 where there is no path, over the chance that there is one, which is `one_arm`.
fn chemical_distance(setting: &Setting) -> Result<Estimator> {
    let graph = setting.graph();
    let radii = checked_radii(setting)?;
    checked_origins(setting)?;
    let origins = origins::around(setting)?;
    let is_averaged = origins.is_some();
    let origins = origins.map_or_else(|| vec![setting.x()], |own| own.into_iter().map(Point::Vertex).collect());
    let rulers = origins::rulers(graph, &origins)?;

    // Within one edge of a vertex, the shortest way is the straight one.
    let straight = match (origins[0], graph.uncut().lattice()) {
        (Point::Vertex(_), None) => graph.lengths().min,
        (Point::Vertex(_), Some(_)) if graph.lengths().are_equal() => 1.0,
        _ => 0.0,
    };
    let (keys, array) = keys_over(setting.name, Over::Radius, &radii);
    let quantity = |(key, &radius): (&String, &f64)| Quantity {
        is_fixed: radius <= straight,
        has_open_tail: true,
        // In the cold the way is straight, but for a rare detour.
        unseen: vec![Unseen::times_mean(1.0, 1.0)],
        ..Quantity::new(key, Formula::Ratio)
    };
    let quantities = keys.iter().zip(&radii).map(quantity).collect();

    let mut increasing = radii.clone();
    increasing.sort_by(f64::total_cmp);
    let estimator = Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        let sets = if is_averaged { snapshot.clusters()?.unions() } else { vec![snapshot.cluster()?.clone()] };
        let mut totals = vec![[0.0; 2]; increasing.len()];
        for set in &sets {
            let mut paths = Paths::new(set);
            for ruler in rulers.iter().filter(|ruler| set.contains(ruler.origin())) {
                for (total, length) in totals.iter_mut().zip(paths.lengths_to_radii(ruler, &increasing)) {
                    if length.is_finite() {
                        *total = [total[0] + length, total[1] + 1.0];
                    }
                }
            }
        }
        for &radius in &radii {
            let total = totals[increasing.partition_point(|&own| own < radius)];
            rows.push(&total.map(|sum| sum / rulers.len() as f64));
        }
        Ok(())
    });
    Ok(with_axis_of_cluster(setting, Estimator { array, ..estimator }))
}
