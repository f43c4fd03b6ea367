//! A graph and its boundary in an archive.

use super::archive::{Reader, Writer, sound};
use cablefield_graph::{Graph, Held, Labels, Network, Notes, Point, Vertex};
use cablefield_numerics::Result;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Lattice {
        sides: Vec<usize>,
        periodic: Periodic,
    },
    Network {
        labels: Vec<String>,
        aliases: Vec<(String, Vertex)>,
        groups: Vec<(String, Vec<Vertex>)>,
        notes: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        periods: Option<[Option<f64>; 2]>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Periodic {
    AllAxes(bool),
    ByAxis(Vec<bool>),
}

pub(super) fn write(out: &mut Writer, graph: &Graph) -> Result<Shape> {
    let mut boundary = Vec::new();
    let mut values = Vec::new();
    for (vertex, held) in graph.given_boundary() {
        let before = values.len();
        match held {
            Held::Default => {}
            Held::Lambdas(_) => unreachable!("a model has put in its beta"),
            Held::Value(value) => values.push(value),
            Held::Spin(spin) => values.extend_from_slice(&spin),
        }
        boundary.push([vertex as u64, (values.len() - before) as u64]);
    }
    out.rows("graph/boundary", &boundary)?;
    out.list("graph/boundary_values", &values)?;
    let mut cut_edges = Vec::new();
    let mut cut_offsets = Vec::new();
    for &point in graph.cut_points() {
        if let Point::Inside { edge, offset } = point {
            cut_edges.push(graph.uncut().edge_number(edge) as u64);
            cut_offsets.push(offset);
        }
    }
    out.list("graph/held_edges", &cut_edges)?;
    out.list("graph/held_offsets", &cut_offsets)?;
    write_uncut(out, graph.uncut())
}

fn write_uncut(out: &mut Writer, graph: &Graph) -> Result<Shape> {
    if let Some(lattice) = graph.lattice() {
        match lattice.axis_lengths() {
            _ if lattice.has_unit_edges() => {}
            // With as many edges as axes, a list of lengths is read as those of the edges.
            Some(lengths) if lengths.len() != graph.edge_count() => out.list("graph/lengths", &lengths)?,
            _ => out.list("graph/lengths", &graph.edge_lengths())?,
        }
        let periodic = match lattice.periodic_axes() {
            axes if axes.contains(&true) && axes.contains(&false) => Periodic::ByAxis(axes.to_vec()),
            _ => Periodic::AllAxes(lattice.is_periodic()),
        };
        return Ok(Shape::Lattice { sides: lattice.sides().to_vec(), periodic });
    }
    let mut aliases = Vec::new();
    if let Some(network) = graph.network() {
        out.rows("graph/ends", &network.ends)?;
        out.list("graph/lengths", &network.lengths)?;
        out.rows("graph/positions", network.positions.as_deref().unwrap_or_default())?;
        aliases.extend(network.labels.iter().flat_map(Labels::aliases).map(|(name, vertex)| (name.into(), vertex)));
    }
    let labels = (0..graph.vertex_count()).map(|vertex| graph.label(vertex).into_owned()).collect();
    let periods = Some(graph.periods()).filter(|&periods| periods != [None; 2]);
    Ok(Shape::Network { labels, aliases, groups: graph.groups().to_vec(), notes: graph.notes().to_vec(), periods })
}

fn read_uncut(source: &mut Reader, shape: Shape) -> Result<Graph> {
    match shape {
        Shape::Lattice { sides, periodic } => {
            let periodic = match periodic {
                Periodic::AllAxes(wraps) => vec![wraps; sides.len()],
                Periodic::ByAxis(axes) => axes,
            };
            let graph = Graph::periodic_grid(&sides, &periodic)?;
            let lengths: Vec<f64> = source.list("graph/lengths")?;
            if lengths.is_empty() { Ok(graph) } else { graph.with_lengths(&lengths) }
        }
        Shape::Network { labels: names, aliases, groups, notes, periods } => {
            let mut labels = Labels::default();
            labels.intern_all(names.iter().map(String::as_str), drop);
            for (name, vertex) in aliases {
                sound(vertex < labels.count(), format_args!("'{name}' names no vertex"))?;
                labels.alias(&name, vertex);
            }
            let positions = source.rows("graph/positions")?;
            let network = Network {
                vertices: names.len(),
                ends: source.rows("graph/ends")?,
                lengths: source.list("graph/lengths")?,
                labels: Some(labels),
                positions: if positions.is_empty() { None } else { Some(positions) },
            };
            let graph = Graph::from_network_with_groups(network, Notes { all: notes, warnings: Vec::new() }, groups)?;
            match periods {
                Some(periods) if graph.position(0).is_some() => graph.with_periods(periods),
                _ => Ok(graph),
            }
        }
    }
}

pub(super) fn read(source: &mut Reader, shape: Shape) -> Result<Graph> {
    let uncut = read_uncut(source, shape)?;
    let edges: Vec<u64> = source.list("graph/held_edges")?;
    let offsets: Vec<f64> = source.exactly("graph/held_offsets", edges.len())?;
    let points =
        edges.iter().zip(offsets).map(|(&edge, offset)| Ok((uncut.point(edge as usize, offset)?, Held::Default)));
    let graph = uncut.with_boundary(points.collect::<Result<Vec<_>>>()?)?.without_boundary();
    let values: Vec<f64> = source.list("graph/boundary_values")?;
    let mut rest = values.as_slice();
    let mut boundary = Vec::new();
    for [vertex, count] in source.rows::<u64, 2>("graph/boundary")? {
        sound(count <= rest.len() as u64, "the boundary lacks values")?;
        let held = match rest.split_off(..count as usize).unwrap_or_default() {
            [] => Held::Default,
            &[value] => Held::Value(value),
            spin => Held::Spin(spin.into()),
        };
        boundary.push((vertex as Vertex, held));
    }
    graph.with_boundary(boundary)
}
