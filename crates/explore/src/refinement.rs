//! A field on an even mesh.

use crate::Field;
use crate::edges::mesh;
use cablefield_graph::{Blocks, Graph, Point};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, bits, ensure, memory};
use std::sync::OnceLock;

/// The values of a field at the points that cut each edge into the fewest equal parts no longer than a spacing.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// let mesh = field.refine(0.25)?;
/// assert_eq!(mesh.point_count(), 5 * field.graph().edge_count());
/// for (edge, offset, value) in mesh.points() {
///     assert_eq!(field.at(field.graph().point(edge, offset)?)?, value);
/// }
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Refinement {
    field: Field,
    spacing: f64,
    values: Vec<f64>,
    inside: OnceLock<Vec<f64>>,
}

impl Field {
    /// Its values on a mesh. They are part of the field: later answers agree with them.
    pub fn refine(&self, spacing: f64) -> Result<Refinement> {
        catch(|| {
            ensure!(spacing > 0.0, "the spacing must be positive, not {spacing}");
            self.bridges.check_cables()?;
            let graph = self.graph();
            let bytes_of_ends = (16 * self.kind().width() * graph.edge_count()) as f64;
            memory::require(
                self.edges.mesh_bytes(spacing) + bytes_of_ends,
                format_args!("a mesh of spacing {spacing}"),
            )?;
            let counts = Vec::from_iter(
                (0..graph.block_count()).map(|block| self.kind().width() * points_in(graph, block, spacing)),
            );
            let mut values = memory::zeros(counts.iter().sum());
            // The values are laid out in the order of the edges' numbers, which is not that of the blocks.
            let mut rest = values.as_mut_slice();
            let mut blocks = Vec::from_iter(
                graph.blocks_in_order().map(|block| (block, rest.split_off_mut(..counts[block]).unwrap_or_default())),
            );
            blocks.sort_unstable_by_key(|&(block, _)| block);
            self.edges.refine(spacing, blocks);
            if graph.is_cut() {
                values = self.on_uncut_edges(&values, spacing)?;
            }
            Ok(Refinement { field: self.clone(), spacing, values, inside: OnceLock::new() })
        })
    }

    /// The mesh of the uncut graph, from that of its pieces. An edge with a held point is asked for its own.
    fn on_uncut_edges(&self, mut on_pieces: &[f64], spacing: f64) -> Result<Vec<f64>> {
        let graph = self.graph();
        let mut values = memory::room_for(on_pieces.len());
        for edge in graph.uncut().edges() {
            let points: usize = graph.pieces(edge).map(|piece| mesh::parts(graph.length(piece), spacing) + 1).sum();
            let width = self.kind().width();
            let drawn = on_pieces.split_off(..points * width).unwrap_or_default();
            if graph.pieces(edge).count() == 1 {
                values.extend_from_slice(drawn);
            } else {
                let offsets = mesh::offsets(graph.uncut().length(edge), spacing);
                let points = offsets.map(|offset| graph.to_cut(Point::Inside { edge, offset }));
                values.extend_from_slice(&drawn[..width]);
                values.extend(self.spins_at(&points.collect::<Result<Vec<_>>>()?)?);
                values.extend_from_slice(&drawn[drawn.len() - width..]);
            }
        }
        Ok(values)
    }
}

/// The number of a block's points, with both ends of each edge.
fn points_in(graph: &Graph, block: usize, spacing: f64) -> usize {
    mesh::counts(graph, block, spacing).iter().sum::<usize>() + 2 * bits::count(&graph.edges_of(block))
}

impl Refinement {
    /// The spins at the points inside the edges, edge by edge. They are copied from [`values`](Self::values) at the first call.
    pub fn inner_values(&self) -> &[f64] {
        self.inside.get_or_init(|| {
            let width = self.field.kind().width();
            let mut inside = memory::room_for(self.values.len());
            for (_, spins) in self.by_edge() {
                inside.extend_from_slice(&spins[width..spins.len() - width]);
            }
            inside
        })
    }

    /// The number of [`points`](Self::points).
    pub fn point_count(&self) -> usize {
        self.values.len() / self.field.kind().width()
    }

    /// The edge's number, the offset and the value of each point, edge by edge, with both ends of each.
    pub fn points(&self) -> impl Iterator<Item = (usize, f64, f64)> + '_ {
        self.spins().map(|(edge, offset, spin)| (edge, offset, self.field.kind().coordinate(spin)))
    }

    /// For each edge: its length, and its spins from the tail to the head.
    fn by_edge(&self) -> impl Iterator<Item = (f64, &[f64])> {
        let graph = self.field.graph().uncut();
        let width = self.field.kind().width();
        let mut rest = self.values.as_slice();
        graph.edges().map(move |edge| {
            let length = graph.length(edge);
            (length, rest.split_off(..width * (mesh::parts(length, self.spacing) + 1)).unwrap_or_default())
        })
    }

    /// As [`Refinement::points`], with whole spins.
    pub fn spins(&self) -> impl Iterator<Item = (usize, f64, &[f64])> {
        let width = self.field.kind().width();
        self.by_edge().enumerate().flat_map(move |(number, (length, spins))| {
            let offsets = [0.0].into_iter().chain(mesh::offsets(length, self.spacing)).chain([length]);
            offsets.zip(spins.chunks_exact(width)).map(move |(offset, spin)| (number, offset, spin))
        })
    }

    /// The [spins](Self::spins) alone, one after the other.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The field that it is of.
    pub fn field(&self) -> &Field {
        &self.field
    }
}
