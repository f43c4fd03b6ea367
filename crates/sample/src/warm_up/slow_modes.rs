//! The numbers that show whether a chain has settled: those that are the last to move.
//!
//! - The mean of 1 − σ_x·σ_y and |M|² tell the phases apart.
//! - The direction of M, where it is not arbitrary, tells the sector or the state.
//! - Under a twisted boundary, M in each of a few parts of the graph tells where vortices and interfaces are.
//! - Sums over all edges are blind to the short ones, so each scale of length has a number of its own.

use crate::terrain::Twist;
use crate::{Kind, Model, State};
use cablefield_graph::{Edge, Graph};
use cablefield_numerics::Key;
use std::collections::BTreeMap;

const PARTS: usize = 4;

/// M is seen along at most this many directions.
const DIRECTIONS: usize = 3;

/// The lengths of one scale are within this factor, and this many of its edges are watched.
const SCALE: f64 = 16.0;
const EDGES_A_SCALE: usize = 256;

pub(super) struct SlowModes {
    graph: Graph,
    beta: f64,
    twist: Twist,
    /// Whether the states are such that no symmetry need exchange them.
    has_unlike_states: bool,
    /// Some edges of each scale. There are none if all edges have one scale.
    scales: Vec<Vec<Edge>>,
}

impl SlowModes {
    pub fn new(model: &(impl Model + ?Sized), twist: Twist) -> Self {
        let graph = model.graph();
        let longest = graph.lengths().max;
        let mut by_scale: BTreeMap<u32, Vec<Edge>> = BTreeMap::new();
        if longest > SCALE * graph.lengths().min && !model.is_gaussian() {
            for edge in graph.edges() {
                by_scale.entry((longest / graph.length(edge)).log(SCALE) as u32).or_default().push(edge);
            }
        }
        let thinned = |edges: Vec<Edge>| edges.iter().copied().step_by(edges.len().div_ceil(EDGES_A_SCALE)).collect();
        let scales = by_scale.into_values().map(thinned).collect();
        let has_unlike_states = matches!(model.kind(), Kind::States { dilute: false, .. });
        Self { graph: graph.clone(), beta: model.beta(), twist, has_unlike_states, scales }
    }

    pub fn vertex_count(&self) -> usize {
        self.graph.vertex_count()
    }

    pub fn measure(&self, state: State) -> Vec<f64> {
        let graph = &self.graph;
        let vertices = graph.vertex_count();
        let total = state.magnetisation(0..vertices);
        let mut modes = vec![state.mean_versine(graph), total.iter().map(|part| part * part).sum()];
        if self.twist != Twist::None || self.has_unlike_states {
            modes.extend(directions(&total));
        } else {
            modes.push(if graph.boundary().is_empty() { 0.0 } else { total.iter().take(2).sum() });
        }
        if self.twist == Twist::Strong {
            for part in 0..PARTS {
                modes.extend(directions(&state.magnetisation(vertices * part / PARTS..vertices * (part + 1) / PARTS)));
            }
        }
        for edges in &self.scales {
            let strain = |&edge: &Edge| state.separation(graph.ends(edge)) * self.beta / graph.length(edge);
            modes.push(edges.iter().map(|edge| strain(edge).ln_1p()).sum());
        }
        modes
    }
}

/// The components of a vector or, if it has many, its projections on a few directions that favour none of them.
fn directions(vector: &[f64]) -> Vec<f64> {
    if vector.len() <= DIRECTIONS {
        return vector.to_vec();
    }
    let along = |key: Key| vector.iter().zip(0..).map(|(part, index)| part * (key.uniform(index) - 0.5)).sum();
    (0..DIRECTIONS as u64).map(|direction| along(Key::new(direction))).collect()
}
