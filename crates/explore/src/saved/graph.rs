//! A graph and its boundary in an archive.

use super::archive::{Reader, Writer, sound};
use cablefield_graph::{Graph, Held, Labels, Network, Notes, Vertex};
use cablefield_numerics::Result;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Lattice {
        sides: Vec<usize>,
        periodic: bool,
    },
    Network {
        labels: Vec<String>,
        aliases: Vec<(String, Vertex)>,
        groups: Vec<(String, Vec<Vertex>)>,
        notes: Vec<String>,
    },
}

pub(super) fn write(out: &mut Writer, graph: &Graph) -> Result<Shape> {
    let mut boundary = Vec::new();
    let mut values = Vec::new();
    for (vertex, held) in graph.given_boundary() {
        let before = values.len();
        match held {
            Held::Default => {}
            Held::Value(value) => values.push(value),
            Held::Spin(spin) => values.extend_from_slice(&spin),
        }
        boundary.push([vertex as u64, (values.len() - before) as u64]);
    }
    out.rows("graph/boundary", &boundary)?;
    out.list("graph/boundary_values", &values)?;

    if let Some(lattice) = graph.lattice() {
        return Ok(Shape::Lattice { sides: lattice.sides().to_vec(), periodic: lattice.is_periodic() });
    }
    let mut aliases = Vec::new();
    if let Some(network) = graph.network() {
        out.rows("graph/ends", &network.ends)?;
        out.list("graph/lengths", &network.lengths)?;
        out.rows("graph/positions", network.positions.as_deref().unwrap_or_default())?;
        aliases.extend(network.labels.iter().flat_map(Labels::aliases).map(|(name, vertex)| (name.into(), vertex)));
    }
    let labels = (0..graph.vertex_count()).map(|vertex| graph.label(vertex).into_owned()).collect();
    Ok(Shape::Network { labels, aliases, groups: graph.groups().to_vec(), notes: graph.notes().to_vec() })
}

pub(super) fn read(source: &mut Reader, shape: Shape) -> Result<Graph> {
    let graph = match shape {
        Shape::Lattice { sides, periodic: true } => Graph::torus(&sides)?,
        Shape::Lattice { sides, periodic: false } => Graph::grid(&sides)?,
        Shape::Network { labels: names, aliases, groups, notes } => {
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
            Graph::from_network_with_groups(network, Notes { all: notes, warnings: Vec::new() }, groups)?
        }
    };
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
