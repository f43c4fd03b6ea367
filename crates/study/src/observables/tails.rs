//! The tails of the volume and of the capacity of K_x: for each threshold, the chance that it is at least that large.
//!
//! For the free field with a zero boundary, P(cap K_x ≥ r) = 1 − (2/π) arctan √(G(x,x) r − 1) on every graph.

use super::clusters::{checked_origins, keys_over, with_axis_of_cluster};
use super::levels::at_each_level;
use super::{Estimator, Observable, Reads, Setting, Snapshot, heights, origins};
use crate::Over;
use crate::layout::Quantity;
use cablefield_graph::{Point, Vertex};
use cablefield_numerics::{Result, ensure, memory};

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
    let tail = Tail::of_thresholds(setting, least, origins.is_some())?;
    Ok(tail.estimator(setting, move |snapshot| match &origins {
        Some(origins) => volumes(snapshot, origins),
        None => Ok(vec![snapshot.cluster()?.uncut_vertex_count() as f64]),
    }))
}

/// The number of vertices in the cluster of each origin, from one labelling.
fn volumes(snapshot: &Snapshot, origins: &[Vertex]) -> Result<Vec<f64>> {
    let clusters = snapshot.clusters()?;
    let sizes = clusters.sizes();
    let unlabelled = usize::from(snapshot.has_lone_vertices());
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
    let tail = Tail::of_thresholds(setting, least, origins.is_some())?;
    Ok(tail.estimator(setting, move |snapshot| match &origins {
        Some(origins) => origins::by_clusters(snapshot, origins, |cluster| cluster.capacity(), |_, &own| own),
        None => Ok(vec![snapshot.cluster()?.capacity()?]),
    }))
}

/// The chances that some size of K_x is at least each of several numbers.
pub(super) struct Tail {
    pub over: Over,
    pub thresholds: Vec<f64>,
    /// The size is never below this.
    pub least: f64,
    /// If it is a mean over origins, the number of vertices that it is taken to rest on.
    pub averaged: Option<usize>,
}

impl Tail {
    /// That at the thresholds which were given.
    fn of_thresholds(setting: &Setting, least: f64, is_averaged: bool) -> Result<Self> {
        let thresholds = setting.options.threshold.clone();
        ensure!(!thresholds.is_empty(), "it needs --threshold, like --threshold 10,100,1000");
        let averaged = is_averaged.then(|| setting.graph().vertex_count());
        Ok(Self { over: Over::Threshold, thresholds, least, averaged })
    }

    /// Its estimator, from the `sizes`: one for x, or one for each origin.
    pub fn estimator(
        self,
        setting: &Setting,
        sizes: impl Fn(&Snapshot) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Estimator {
        let (keys, array) = keys_over(setting.name, self.over, &self.thresholds);
        let reaching = |(key, &threshold): (&String, &f64)| Quantity {
            is_fixed: threshold <= self.least,
            // One large cluster counts for many origins at once.
            has_open_tail: self.averaged.is_some(),
            unseen: self.averaged.map_or_else(Vec::new, |vertices| heights::steps_of_mean(setting, vertices)),
            ..Quantity::event(key)
        };
        let quantities = keys.iter().zip(&self.thresholds).map(reaching).collect();
        let estimator = Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
            let sizes = sizes(snapshot)?;
            for &threshold in &self.thresholds {
                let count = sizes.iter().filter(|&&size| size >= threshold).count();
                rows.push(&[count as f64 / sizes.len() as f64]);
            }
            Ok(())
        });
        with_axis_of_cluster(setting, Estimator { array, ..estimator })
    }
}
