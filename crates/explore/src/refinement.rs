//! A field on an even mesh.

use crate::Field;
use crate::path::{mesh_offsets, mesh_parts};
use crate::track::Track;
use cablefield_graph::{Edge, Graph, Point};
use cablefield_numerics::{Result, bits, ensure, memory};

/// The values of a field at the points that cut each edge into the fewest equal parts no longer than a spacing.
#[derive(Clone, Debug)]
pub struct Refinement {
    field: Field,
    spacing: f64,
    inside: Vec<f64>,
}

impl Field {
    /// Its values on a mesh. They are part of the field: later answers agree with them.
    pub fn refine(&self, spacing: f64) -> Result<Refinement> {
        ensure!(spacing > 0.0, "the spacing must be positive, not {spacing}");
        self.bridges.check_cables()?;
        let (graph, width, track) = (&self.graph, self.kind.width(), self.cables.as_whole());
        // An explored edge keeps a knot or a leg for each point.
        let bytes = match track {
            Some(Track::Brownian(path)) if path.is_blank() => 8.0,
            Some(Track::Brownian(_)) => 80.0,
            Some(Track::Other(trail)) if trail.keeps_nothing() => 8.0 * width as f64,
            _ => 300.0,
        };
        let (lengths, in_hand) = (graph.lengths(), if let Some(Track::Other(_)) = track { 300.0 } else { 0.0 });
        let needed = (bytes * lengths.total + in_hand * lengths.max) / spacing;
        memory::require(needed, format_args!("a mesh of spacing {spacing}"))?;
        let counts: Vec<_> =
            graph.blocks_in_order().map(|block| (block, width * points_in(graph, block, spacing))).collect();
        let mut inside = memory::zeros(counts.iter().map(|count| count.1).sum());
        let mut rest = inside.as_mut_slice();
        let blocks = counts.iter().map(|&(block, count)| (block, rest.split_off_mut(..count).unwrap_or_default()));
        match track {
            Some(Track::Brownian(path)) => path.refine(spacing, blocks.collect()),
            Some(Track::Other(trail)) => trail.refine(spacing, blocks.collect()),
            _ => {
                let points = |edge| offsets(graph, edge, spacing).map(move |offset| Point::Inside { edge, offset });
                inside = self.spins_at(&graph.edges().flat_map(points).collect::<Vec<_>>())?;
            }
        }
        Ok(Refinement { field: self.clone(), spacing, inside })
    }
}

fn points_in(graph: &Graph, block: usize, spacing: f64) -> usize {
    bits::indices(&graph.edges_of(block)).map(|slot| mesh_parts(graph.lengths_of(block)[slot], spacing) - 1).sum()
}

fn offsets(graph: &Graph, edge: Edge, spacing: f64) -> impl Iterator<Item = f64> + use<> {
    mesh_offsets(graph.length(edge), mesh_parts(graph.length(edge), spacing))
}

impl Refinement {
    /// The spins at the points inside the edges, edge by edge.
    pub fn inner_values(&self) -> &[f64] {
        &self.inside
    }

    /// The number of [`points`](Self::points).
    pub fn point_count(&self) -> usize {
        self.inside.len() / self.field.kind.width() + 2 * self.field.graph.edge_count()
    }

    /// The edge's number, the offset and the value of each point, edge by edge, with both ends of each.
    pub fn points(&self) -> impl Iterator<Item = (usize, f64, f64)> + '_ {
        self.spins().map(|(edge, offset, spin)| (edge, offset, self.field.kind.coordinate(spin)))
    }

    /// As [`Refinement::points`], with whole spins.
    pub fn spins(&self) -> impl Iterator<Item = (usize, f64, &[f64])> {
        let (graph, width, mut rest) = (&self.field.graph, self.field.kind.width(), self.inside.as_slice());
        graph.edges().enumerate().flat_map(move |(number, edge)| {
            let ([tail, head], length) = (graph.ends(edge).map(|end| self.field.spin(end)), graph.length(edge));
            let spins = rest.split_off(..width * (mesh_parts(length, self.spacing) - 1)).unwrap_or_default();
            let inside = offsets(graph, edge, self.spacing).zip(spins.chunks_exact(width));
            [(0.0, tail)]
                .into_iter()
                .chain(inside)
                .chain([(length, head)])
                .map(move |(offset, spin)| (number, offset, spin))
        })
    }

    /// The field that it is of.
    pub fn field(&self) -> &Field {
        &self.field
    }
}
