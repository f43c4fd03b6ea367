//! The vertices that take the place of x: those within `around` of it, or on an invariant torus all of them.

use super::{Setting, Snapshot, translations};
use cablefield_explore::{Clusters, Set};
use cablefield_graph::{Graph, Point, Ruler, Vertex};
use cablefield_numerics::{Result, ensure, memory};
use std::collections::HashMap;

/// Distances that differ by this fraction are equal.
const SLACK: f64 = 1e-9;

/// The vertices within `around` of x, if that is given.
pub(super) fn around(setting: &Setting) -> Result<Option<Vec<Vertex>>> {
    let Some(radius) = setting.options.around else { return Ok(None) };
    let graph = setting.graph();
    let ruler = Ruler::new(graph, setting.x())?;
    let vertices =
        memory::collect((0..graph.uncut().vertex_count()).filter(|&x| ruler.to(x) <= radius * (1.0 + SLACK)));
    let centre = graph.describe(setting.x());
    ensure!(!vertices.is_empty(), "no vertex is within {radius} of '{centre}': give a larger --around");
    setting.probe.around.get_or_init(|| {
        format!("observables of x are means over the vertices within {radius} of '{centre}', {} in all", vertices.len())
    });
    Ok(Some(vertices))
}

/// The vertices that an observable of x alone is averaged over, unless that is just x.
pub(super) fn of_one_point(setting: &Setting) -> Result<Option<Vec<Vertex>>> {
    let around = around(setting)?;
    let is_about_vertices = around.is_some() || matches!(setting.x(), Point::Vertex(_));
    if is_about_vertices && translations::is_invariant(setting) {
        translations::make_sure_of_room(setting, 24.0);
        return Ok(Some(memory::collect(0..setting.graph().vertex_count())));
    }
    Ok(around)
}

/// A ruler from each origin. On a network each has a table of all vertices.
pub(super) fn rulers(graph: &Graph, origins: &[impl Into<Point> + Copy]) -> Result<Vec<Ruler>> {
    if graph.uncut().lattice().is_none() {
        let bytes = 8.0 * origins.len() as f64 * graph.vertex_count() as f64;
        memory::require(bytes, format_args!("measuring distances from {} origins", origins.len()))?;
    }
    origins.iter().map(|&x| Ruler::new(graph, x)).collect()
}

/// For each origin, what `read` makes of its place in the list and of the `summary` of its cluster. Origins that share a
/// cluster share that.
pub(super) fn by_clusters<T>(
    snapshot: &Snapshot,
    origins: &[Vertex],
    summary: impl Fn(Set) -> Result<T>,
    read: impl Fn(usize, &T) -> f64,
) -> Result<Vec<f64>> {
    let labels = snapshot.clusters()?.labels();
    let mut by_label = HashMap::new();
    let mut numbers = memory::room_for(origins.len());
    for (index, &x) in origins.iter().enumerate() {
        if labels[x] == Clusters::NONE || !by_label.contains_key(&labels[x]) {
            by_label.insert(labels[x], summary(snapshot.cluster_of(x.into())?)?);
        }
        numbers.push(read(index, &by_label[&labels[x]]));
    }
    Ok(numbers)
}
