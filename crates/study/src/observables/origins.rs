//! The vertices that take the place of x: those within `around` of it, or on an invariant torus all of them.

use super::{Setting, translations};
use cablefield_graph::{Point, Ruler, Vertex};
use cablefield_numerics::{Result, ensure, memory};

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
