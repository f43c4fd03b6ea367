//! Integer heights on small graphs, against a sum over all their configurations.

use super::{Check, compare, irregular_graph, options};
use crate::RunOptions;
use cablefield_graph::{Blocks, Graph};
use cablefield_numerics::{Result, ensure};
use cablefield_sample::{IntegerGff, Model, Update};
use std::ops::RangeInclusive;

/// A sum has at most this many terms.
const MOST_CONFIGURATIONS: f64 = 1e7;

/// The law of integer heights at the vertices, by their weights alone.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*, cablefield_study::*}; }
/// use cablefield::{Graph, IntegerGff, validate::Enumeration};
///
/// let law = Enumeration::new(&IntegerGff::new(&Graph::named("box:4x4")?, 1.0 / 0.6)?, -3..=3)?;
/// assert!((law.variance(|heights| heights[5]) - 0.0844009).abs() < 1e-7);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Enumeration {
    /// The heights of each configuration at all vertices, and its chance.
    pub configurations: Vec<(Vec<f64>, f64)>,
}

impl Enumeration {
    /// The configurations whose free heights are all in `range`. It fails if there are more than ten million.
    pub fn new(model: &IntegerGff, range: RangeInclusive<i32>) -> Result<Self> {
        let graph = model.graph();
        let free = Vec::from_iter((0..graph.vertex_count()).filter(|&vertex| !graph.boundary_mask().contains(vertex)));
        let count = (range.clone().count() as f64).powf(free.len() as f64);
        ensure!((1.0..=MOST_CONFIGURATIONS).contains(&count), "a sum takes from 1 to 1e7 configurations, not {count}");

        let mut held = vec![0.0; graph.vertex_count()];
        graph.boundary().iter().for_each(|&(vertex, value)| held[vertex] = value);
        let mut all = vec![held];
        for vertex in free {
            let with_height = |heights: &Vec<f64>, height: i32| {
                let mut heights = heights.clone();
                heights[vertex] = height.into();
                heights
            };
            all = all.iter().flat_map(|own| range.clone().map(move |height| with_height(own, height))).collect();
        }

        let actions = Vec::from_iter(all.iter().map(|heights| model.beta() * energy(graph, heights)));
        let least = actions.iter().copied().fold(f64::INFINITY, f64::min);
        let total: f64 = actions.iter().map(|action| (least - action).exp()).sum();
        let chances = actions.iter().map(|action| (least - action).exp() / total);
        Ok(Self { configurations: all.into_iter().zip(chances).collect() })
    }

    /// The mean of a function of the heights.
    pub fn mean(&self, function: impl Fn(&[f64]) -> f64) -> f64 {
        self.configurations.iter().map(|(heights, chance)| chance * function(heights)).sum()
    }

    /// Its variance.
    pub fn variance(&self, function: impl Fn(&[f64]) -> f64) -> f64 {
        let mean = self.mean(&function);
        self.mean(|heights| (function(heights) - mean).powi(2))
    }
}

/// Σ (h_x − h_y)²/2ℓ.
fn energy(graph: &Graph, heights: &[f64]) -> f64 {
    let of_edge = |edge| {
        let [tail, head] = graph.ends(edge);
        (heights[tail] - heights[head]).powi(2) / (2.0 * graph.length(edge))
    };
    graph.edges().map(of_edge).sum()
}

/// With a boundary at 0, and with one that is tilted and not whole.
pub(super) fn on_irregular_graph(seed: u64) -> Result<Vec<Check>> {
    let level = irregular_graph()?;
    let tilted = level.with_boundary([(0, -0.7), (4, 2.5)])?;
    let mut checks = Vec::new();
    for (place, graph, update) in
        [("level", &level, Update::Auto), ("level", &level, Update::Wolff), ("tilted", &tilted, Update::Auto)]
    {
        let model = IntegerGff::new(graph, 1.2)?;
        let law = Enumeration::new(&model, -6..=6)?;
        let exact = [
            ("variance", law.variance(|heights| heights[3] - heights[1])),
            ("energy", law.mean(|heights| energy(graph, heights)) / graph.vertex_count() as f64),
        ];
        let options = RunOptions { update, from: vec![1.into()], ..options(seed, 50_000, Some(3.into())) };
        checks.extend(compare(&format!("{place}, {}", update.name()), &model, &exact, options)?);
    }
    Ok(checks)
}
