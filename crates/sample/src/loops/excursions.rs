//! The excursions between boundary values above 0.
//!
//! Along each edge out of a boundary vertex with the value u, Poisson(u·u_max/2t) walks start. One that next meets the
//! boundary at the value v is kept with probability v/u_max.

use super::ground::Ground;
use super::{LoopSoup, Traffic};
use cablefield_graph::{Edge, Graph, Slotted, Vertex};
use cablefield_numerics::{Key, Result, Stop, ensure};

/// Fails unless every boundary value is at least 0.
pub(super) fn check_boundary(graph: &Graph) -> Result<()> {
    if graph.has_zero_boundary() {
        return Ok(());
    }
    for &(vertex, value) in graph.boundary() {
        ensure!(
            value >= 0.0,
            "the boundary value at '{}' is {value}, and a loop soup needs 0 or more: a value u is the occupation u^2/2",
            graph.label(vertex)
        );
    }
    Ok(())
}

/// u_max.
pub(super) fn highest_value(graph: &Graph) -> f64 {
    if graph.has_zero_boundary() { 0.0 } else { graph.boundary().iter().map(|&(_, value)| value).fold(0.0, f64::max) }
}

/// Adds a soup's excursions to the `traffic`.
pub(super) fn add_excursions(
    model: &LoopSoup,
    ground: &impl Ground,
    traffic: &mut Traffic,
    key: Key,
    stop: &Stop,
) -> Result<()> {
    let graph = &model.graph;
    let highest = highest_value(graph);
    if highest == 0.0 {
        return Ok(());
    }
    let is_level = graph.only_boundary_value().is_some();
    let value_at = |vertex: Vertex| graph.held_value(vertex).unwrap_or_default();
    let mut rng = key.stream();
    let mut ways_out = Vec::new();
    for &(start, value) in graph.boundary().iter().filter(|&&(_, value)| value > 0.0) {
        ways_out.clear();
        graph.for_each_neighbour(start, |edge, next| ways_out.push((edge, next)));
        for &(edge, next) in &ways_out {
            let count = rng.poisson(value * highest * model.beta / (2.0 * graph.length(edge)));
            for _ in 0..count as u64 {
                stop.check()?;
                // A walk is known by its key, so it can be tried before it is counted.
                let steps = Key::new(rng.bits());
                if !is_level && rng.uniform() * highest >= value_at(walk(ground, next, steps, |_| {})) {
                    continue;
                }
                if model.keeps_loops {
                    traffic.excursions.begin(start);
                }
                let mut cross = |edge: Edge| {
                    traffic.crossings[edge.index()] += 1;
                    if model.keeps_loops {
                        traffic.excursions.extend(edge);
                    }
                };
                cross(edge);
                walk(ground, next, steps, cross);
            }
        }
    }
    Ok(())
}

/// Walks from a vertex to the boundary, and returns where it ends.
fn walk(ground: &impl Ground, start: Vertex, key: Key, mut cross: impl FnMut(Edge)) -> Vertex {
    let mut steps = key.stream();
    let mut at = ground.site(start);
    while ground.is_free(at) {
        let (edge, next) = ground.step(at, steps.bits());
        cross(edge);
        at = next;
    }
    ground.vertex(at)
}
