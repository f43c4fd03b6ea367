//! The tails of the volume and of the capacity of K_x: for each threshold, the chance that it is at least that large.
//!
//! For the free field with a zero boundary, P(cap K_x ≥ r) = 1 − (2/π) arctan √(G(x,x) r − 1) on every graph.

use super::clusters::{checked_origins, keys_over, with_axis_of_cluster};
use super::levels::at_each_level;
use super::{Estimator, Observable, Reads, Setting, Snapshot, origins};
use crate::Over;
use crate::layout::Quantity;
use cablefield_explore::Clusters;
use cablefield_graph::{Point, Vertex};
use cablefield_numerics::{Result, ensure, memory};
use std::collections::HashMap;

pub(super) const CLUSTER_VOLUME: Observable = Observable {
    name: "cluster_volume",
    help: "the chance that K_x has at least each --threshold of vertices",
    estimator: |setting| at_each_level(setting, cluster_volume),
};

pub(super) const CAPACITY: Observable = Observable {
    name: "capacity",
    help: "the chance that the conductance between K_x and the boundary is at least each --threshold",
    estimator: |setting| at_each_level(setting, capacity),
};

fn cluster_volume(setting: &Setting) -> Result<Estimator> {
    let vertices = setting.graph().vertex_count();
    for &threshold in &setting.options.threshold {
        ensure!(
            threshold <= vertices as f64,
            "it is zero by construction at the threshold {threshold}: the graph has {vertices} vertices"
        );
    }
    let origins = checked_origins(setting)?;
    let has_own_vertex =
        setting.probe.level.is_none() && (origins.is_some() || matches!(setting.x(), Point::Vertex(_)));
    let least = if has_own_vertex { 1.0 } else { 0.0 };
    tails(setting, least, origins.is_some(), move |snapshot| match &origins {
        Some(origins) => volumes(snapshot, origins),
        None => Ok(vec![snapshot.cluster()?.uncut_vertex_count() as f64]),
    })
}

/// The number of vertices in the cluster of each origin, from one labelling.
fn volumes(snapshot: &Snapshot, origins: &[Vertex]) -> Result<Vec<f64>> {
    let clusters = snapshot.clusters()?;
    let sizes = clusters.sizes();
    // With no level, a vertex between the two signs is a cluster by itself. One that a soup does not occupy has none.
    let unlabelled = usize::from(snapshot.probe.level.is_none() && snapshot.model.as_soup().is_none());
    let volume = |&x: &Vertex| sizes.get(clusters.labels()[x] as usize).copied().unwrap_or(unlabelled) as f64;
    Ok(memory::collect(origins.iter().map(volume)))
}

fn capacity(setting: &Setting) -> Result<Estimator> {
    let graph = setting.graph();
    ensure!(
        !graph.boundary().is_empty(),
        "it is zero by construction, since the graph has no boundary for a current to flow to: give it one"
    );
    let origins = origins::around(setting)?;
    checked_origins(setting)?;
    // With no level K_x has x, whose own capacity is 1/G(x,x).
    let has_x = origins.is_none() && setting.probe.level.is_none() && graph.unanchored().is_empty();
    let least = if has_x { graph.green(setting.x(), setting.x())?.recip() } else { 0.0 };
    tails(setting, least, origins.is_some(), move |snapshot| match &origins {
        Some(origins) => capacities(snapshot, origins),
        None => Ok(vec![snapshot.cluster()?.capacity()?]),
    })
}

/// The capacity of the cluster of each origin. Origins that share a cluster share its solve.
fn capacities(snapshot: &Snapshot, origins: &[Vertex]) -> Result<Vec<f64>> {
    let labels = snapshot.clusters()?.labels();
    let mut by_label = HashMap::new();
    let mut capacities = memory::room_for(origins.len());
    for &x in origins {
        if labels[x] == Clusters::NONE || !by_label.contains_key(&labels[x]) {
            by_label.insert(labels[x], snapshot.cluster_of(x.into())?.capacity()?);
        }
        capacities.push(by_label[&labels[x]]);
    }
    Ok(capacities)
}

/// For each threshold, the share of the `sizes` that are at least that. There is one size for x, or for each origin if
/// it `is_averaged`, and none is ever below `least`.
pub(super) fn tails(
    setting: &Setting,
    least: f64,
    is_averaged: bool,
    sizes: impl Fn(&Snapshot) -> Result<Vec<f64>> + Send + Sync + 'static,
) -> Result<Estimator> {
    let thresholds = setting.options.threshold.clone();
    ensure!(!thresholds.is_empty(), "it needs --threshold, like --threshold 10,100,1000");
    let (keys, array) = keys_over(setting.name, Over::Threshold, &thresholds);
    let reaching = |(key, &threshold): (&String, &f64)| Quantity {
        is_fixed: threshold <= least,
        // One large cluster counts for many origins at once.
        has_open_tail: is_averaged,
        unseen: if is_averaged {
            super::heights::steps_of_mean(setting, setting.graph().vertex_count())
        } else {
            Vec::new()
        },
        ..Quantity::event(key)
    };
    let quantities = keys.iter().zip(&thresholds).map(reaching).collect();
    let estimator = Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        let sizes = sizes(snapshot)?;
        for &threshold in &thresholds {
            let count = sizes.iter().filter(|&&size| size >= threshold).count();
            rows.push(&[count as f64 / sizes.len() as f64]);
        }
        Ok(())
    });
    Ok(with_axis_of_cluster(setting, Estimator { array, ..estimator }))
}
