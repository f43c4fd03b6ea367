//! The action and the curvature of the heat kernels of spheres and of Markov chains, by differences in β.
//!
//! ln p_t is smooth on the scale of t itself at every duration, so one relative step serves all. Five points give both
//! derivatives to about 1e-8.

use super::Terms;
use cablefield_bridge::{Generator, Sphere};
use cablefield_graph::{BLOCK, Blocks, Edge, Graph, Slotted};
use cablefield_numerics::memory;
use std::collections::HashMap;

/// The relative step in β.
const STEP: f64 = 1.0 / 128.0;

/// Logarithms of a kernel that differ by less than this differ by rounding alone.
const ROUNDING: f64 = 1e-12;

/// The durations of an edge at the five values of β around that at which it lasts `t`.
fn durations_around(t: f64) -> [f64; 5] {
    [-2.0, -1.0, 0.0, 1.0, 2.0].map(|steps| t / (1.0 + steps * STEP))
}

/// The terms of an edge, from ln w at [those durations](durations_around).
fn by_differences(log_weights: [f64; 5]) -> Terms {
    let [far_below, below, _, above, far_above] = log_weights.map(|own| own - log_weights[2]);
    if far_below.abs().max(far_above.abs()) < ROUNDING {
        return Terms::default();
    }
    Terms {
        action: (8.0 * (below - above) - (far_below - far_above)) / (12.0 * STEP),
        curvature: (16.0 * (below + above) - (far_below + far_above)) / (12.0 * STEP * STEP),
    }
}

/// The terms of an edge of duration `t` between each pair of states, by rows.
pub(super) fn terms_of_jumps(generator: &Generator, t: f64) -> Vec<Terms> {
    let chances = durations_around(t).map(|t| generator.transitions(t));
    let of_pair = |pair: usize| by_differences(chances.each_ref().map(|own| own[pair].max(1e-300).ln()));
    memory::collect((0..chances[0].len()).map(of_pair))
}

/// Something that depends on an edge's length, worked out once for each length.
pub(super) struct ByLength<T> {
    values: Vec<T>,
    /// The place of each edge's value. It is empty if they all have the first.
    places: Vec<u32>,
}

impl<T> ByLength<T> {
    pub fn new(graph: &Graph, value: impl Fn(f64) -> T) -> Self {
        let lengths = graph.lengths();
        if lengths.are_equal() {
            return Self { values: vec![value(lengths.min)], places: Vec::new() };
        }
        let mut values = Vec::new();
        let mut places = memory::zeros(graph.block_count() * BLOCK);
        let mut known = HashMap::new();
        for edge in graph.edges() {
            let length = graph.length(edge);
            places[edge.index()] = *known.entry(length.to_bits()).or_insert_with(|| {
                memory::push(&mut values, value(length));
                values.len() as u32 - 1
            });
        }
        Self { values, places }
    }

    #[inline]
    pub fn of(&self, edge: Edge) -> &T {
        &self.values[self.places.get(edge.index()).map_or(0, |&place| place as usize)]
    }
}

/// The terms of a sphere's kernel against the squared chord. If all edges have one length, the likely chords are cut
/// into cells, and in each the terms are parabolas.
pub(super) struct SphereTerms {
    sphere: Sphere,
    cell_width: f64,
    /// The terms at the start, the middle and the end of each cell, unless parabolas through those are too coarse.
    cells: Vec<Option<[Terms; 3]>>,
}

impl SphereTerms {
    const CELLS: usize = 512;
    const TOLERANCE: f64 = 1e-7;

    pub fn new(sphere: Sphere, graph: &Graph, beta: f64) -> Self {
        let lengths = graph.lengths();
        if !lengths.are_equal() || graph.edge_count() == 0 {
            return Self { sphere, cell_width: 1.0, cells: Vec::new() };
        }
        let t = lengths.min / beta;
        // Beyond 40t the kernel has fallen by e⁻²⁰.
        let cell_width = (40.0 * t).min(4.0) / Self::CELLS as f64;
        let cell = |index: usize| {
            let exact = |share: f64| exact_terms(sphere, t, (index as f64 + share) * cell_width);
            let nodes = [0.0, 0.5, 1.0].map(exact);
            let between = parabolas(&nodes, 0.2);
            let truth = exact(0.2);
            let error = (between.action - truth.action).abs().max((between.curvature - truth.curvature).abs());
            (error < Self::TOLERANCE).then_some(nodes)
        };
        Self { sphere, cell_width, cells: (0..Self::CELLS).map(cell).collect() }
    }

    #[inline]
    pub fn at(&self, t: f64, squared_chord: f64) -> Terms {
        let place = squared_chord / self.cell_width;
        let index = place as u32;
        match self.cells.get(index as usize) {
            Some(Some(nodes)) => parabolas(nodes, place - f64::from(index)),
            _ => exact_terms(self.sphere, t, squared_chord),
        }
    }
}

fn exact_terms(sphere: Sphere, t: f64, squared_chord: f64) -> Terms {
    by_differences(durations_around(t).map(|t| sphere.log_kernel_at_chord(t, squared_chord)))
}

/// The terms at a share of a cell, by Lagrange's formula.
#[inline]
fn parabolas(nodes: &[Terms; 3], share: f64) -> Terms {
    let rest = 1.0 - share;
    let weights = [rest * (rest - share), 4.0 * share * rest, share * (share - rest)];
    let weighted =
        |(node, weight): (&Terms, f64)| Terms { action: weight * node.action, curvature: weight * node.curvature };
    nodes.iter().zip(weights).map(weighted).sum()
}
