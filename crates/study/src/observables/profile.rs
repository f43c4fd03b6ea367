//! The vertices that a profile averages over, by their distance from `from` or from the boundary.
//!
//! From a point of a lattice they are those on the axes through it, since a correlation depends on the direction too.
//! On a lattice distances count steps, whatever the lengths of its edges.

use super::Setting;
use cablefield_graph::{Graph, Held, Lattice, Point, Ruler, Vertex};
use cablefield_numerics::{Result, ensure, memory};

/// With edges of several lengths, a profile has this many shells unless their radii are given.
const SHELLS: usize = 16;

/// With edges of one length, it has every distance up to this many steps, and from there steps of a tenth.
const EVERY_STEP_UP_TO: f64 = 32.0;

/// Distances that differ by this fraction are equal.
const SLACK: f64 = 1e-9;

pub(super) struct Profile {
    pub distances: Vec<f64>,
    /// The vertices of each distance.
    pub shells: Vec<Vec<Vertex>>,
    /// How the distances are taken, in words.
    pub convention: String,
    /// The edition since which they have been taken so, if they were once taken otherwise.
    pub since: Option<u32>,
}

impl Profile {
    pub fn new(setting: &Setting) -> Result<Self> {
        let graph = setting.graph();
        let from = setting.probe.from.first().copied();
        let mut placed = distances(graph, from)?;
        placed.retain(|&(_, distance)| distance > 0.0 && distance.is_finite());
        let farthest = placed.iter().map(|&(_, distance)| distance).fold(0.0, f64::max);
        let uncut = graph.uncut();
        let step = match uncut.lattice() {
            Some(_) => Some(1.0),
            None => uncut.lengths().are_equal().then_some(uncut.lengths().min),
        };

        let mut radii = setting.options.radius.clone();
        if radii.is_empty() {
            radii = step.map_or_else(|| round_radii(farthest), |step| whole_steps(step, farthest));
        }
        radii.sort_by(f64::total_cmp);
        radii.dedup();
        let mut shells = vec![Vec::new(); radii.len()];
        let mut is_exact = true;
        for (vertex, distance) in placed {
            let index = radii.partition_point(|radius| radius * (1.0 + SLACK) < distance);
            let Some(&radius) = radii.get(index) else { continue };
            if step.is_none_or(|step| radius - distance < step * (1.0 - SLACK)) {
                shells[index].push(vertex);
                is_exact &= radius - distance <= SLACK * radius;
            }
        }
        let (distances, shells): (Vec<_>, Vec<_>) =
            radii.into_iter().zip(shells).filter(|pair| !pair.1.is_empty()).unzip();
        ensure!(
            !shells.is_empty(),
            "no vertex is at any of the distances of the profile: the farthest is at {farthest}"
        );

        let axes = uncut.lattice().map_or(0, Lattice::long_axis_count);
        let route = match from {
            Some(from) if axes >= 2 => format!("along the axes through '{}'", graph.describe(from)),
            Some(from) => format!("along the edges from '{}'", graph.describe(from)),
            None => "along the edges from the boundary".to_string(),
        };
        let members = match step {
            _ if is_exact => "at each",
            Some(_) => "at each, or less than an edge short of it",
            None => "beyond the distance before, up to each",
        };
        let unit = if uncut.lattice().is_some_and(|lattice| !lattice.has_unit_edges()) { " in steps" } else { "" };
        let convention = format!("a profile takes distances{unit} {route}, and averages over the vertices {members}");
        // Format 1 had shells of the sup norm.
        let since = (from.is_some() && axes >= 2).then_some(2);
        Ok(Self { distances, shells, convention, since })
    }
}

/// The vertices that may take part, in order, each with its distance.
fn distances(graph: &Graph, from: Option<Point>) -> Result<Vec<(Vertex, f64)>> {
    let Some(from) = from else {
        return Ok(memory::collect(in_steps(graph)?.distances_to_boundary().into_iter().enumerate()));
    };
    let ruler = Ruler::new(graph, from)?;
    let vertices = match graph.uncut().lattice() {
        Some(lattice) => on_axes_through(lattice, graph.to_uncut(from)),
        None => memory::collect(0..graph.uncut().vertex_count()),
    };
    Ok(memory::collect(vertices.into_iter().map(|vertex| (vertex, ruler.to(vertex)))))
}

/// The graph with its boundary, and if it is a lattice with unit edges.
fn in_steps(graph: &Graph) -> Result<Graph> {
    let uncut = graph.uncut();
    if uncut.lattice().is_none_or(Lattice::has_unit_edges) {
        return Ok(graph.clone());
    }
    let scaled = |(point, _)| match point {
        Point::Inside { edge, offset } => (Point::Inside { edge, offset: offset / uncut.length(edge) }, Held::Default),
        vertex => (vertex, Held::Default),
    };
    uncut.without_boundary().with_lengths(&[1.0])?.with_boundary(graph.uncut_boundary().map(scaled))
}

/// The vertices on the axes through a point. Only one axis goes through a point inside an edge.
fn on_axes_through(lattice: &Lattice, point: Point) -> Vec<Vertex> {
    let (centre, axes) = match point {
        Point::Vertex(vertex) => (vertex, 0..lattice.sides().len()),
        Point::Inside { edge, .. } => {
            let (tail, axis) = lattice.tail_and_axis(edge);
            (tail, axis..axis + 1)
        }
    };
    let mut vertices = Vec::new();
    for axis in axes {
        let side = lattice.sides()[axis];
        let stride = lattice.strides()[axis];
        let first = centre - centre / stride % side * stride;
        vertices.extend((0..side).map(|level| first + level * stride));
    }
    vertices.sort_unstable();
    vertices.dedup();
    vertices
}

fn whole_steps(step: f64, farthest: f64) -> Vec<f64> {
    let most = (farthest / step - SLACK).ceil();
    let next = |&count: &f64| Some(if count < EVERY_STEP_UP_TO { count + 1.0 } else { (1.1 * count).ceil() });
    std::iter::successors(Some(1.0), next).take_while(|&count| count <= most).map(|count| count * step).collect()
}

/// Evenly spaced radii, whose spacing has two digits.
fn round_radii(farthest: f64) -> Vec<f64> {
    let spacing = farthest / SHELLS as f64;
    let last_digit = 10f64.powf(spacing.log10().floor() - 1.0);
    let rounded = (spacing / last_digit).ceil() * last_digit;
    (1..=SHELLS).map(|k| format!("{:.5e}", rounded * k as f64).parse().unwrap_or(farthest)).collect()
}
