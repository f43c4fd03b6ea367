//! A field on an even mesh.

use crate::Field;
use crate::edges::mesh;
use cablefield_graph::{Blocks, Graph, Point};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, memory};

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
    inside: Vec<f64>,
}

impl Field {
    /// Its values on a mesh. They are part of the field: later answers agree with them.
    pub fn refine(&self, spacing: f64) -> Result<Refinement> {
        catch(|| {
            ensure!(spacing > 0.0, "the spacing must be positive, not {spacing}");
            self.bridges.check_cables()?;
            memory::require(self.edges.mesh_bytes(spacing), format_args!("a mesh of spacing {spacing}"))?;
            let graph = self.graph();
            let counts = Vec::from_iter(
                (0..graph.block_count()).map(|block| self.kind().width() * points_in(graph, block, spacing)),
            );
            let mut inside = memory::zeros(counts.iter().sum());
            // The values are laid out in the order of the edges' numbers, which is not that of the blocks.
            let mut rest = inside.as_mut_slice();
            let mut blocks = Vec::from_iter(
                graph.blocks_in_order().map(|block| (block, rest.split_off_mut(..counts[block]).unwrap_or_default())),
            );
            blocks.sort_unstable_by_key(|&(block, _)| block);
            self.edges.refine(spacing, blocks);
            if graph.is_cut() {
                inside = self.on_uncut_edges(&inside, spacing)?;
            }
            Ok(Refinement { field: self.clone(), spacing, inside })
        })
    }

    /// The mesh of the uncut graph, from that of its pieces. An edge with a held point is asked for its own.
    fn on_uncut_edges(&self, mut on_pieces: &[f64], spacing: f64) -> Result<Vec<f64>> {
        let graph = self.graph();
        let mut inside = memory::room_for(on_pieces.len());
        for edge in graph.uncut().edges() {
            let points: usize = graph.pieces(edge).map(|piece| mesh::parts(graph.length(piece), spacing) - 1).sum();
            let drawn = on_pieces.split_off(..points * self.kind().width()).unwrap_or_default();
            if graph.pieces(edge).count() == 1 {
                inside.extend_from_slice(drawn);
            } else {
                let offsets = mesh::offsets(graph.uncut().length(edge), spacing);
                let points = offsets.map(|offset| graph.to_cut(Point::Inside { edge, offset }));
                inside.extend(self.spins_at(&points.collect::<Result<Vec<_>>>()?)?);
            }
        }
        Ok(inside)
    }
}

fn points_in(graph: &Graph, block: usize, spacing: f64) -> usize {
    mesh::counts(graph, block, spacing).iter().sum()
}

impl Refinement {
    /// The spins at the points inside the edges, edge by edge.
    pub fn inner_values(&self) -> &[f64] {
        &self.inside
    }

    /// The number of [`points`](Self::points).
    pub fn point_count(&self) -> usize {
        self.inside.len() / self.field.kind().width() + 2 * self.field.graph().uncut().edge_count()
    }

    /// The edge's number, the offset and the value of each point, edge by edge, with both ends of each.
    pub fn points(&self) -> impl Iterator<Item = (usize, f64, f64)> + '_ {
        self.spins().map(|(edge, offset, spin)| (edge, offset, self.field.kind().coordinate(spin)))
    }

    /// For each edge: its length, and the spins at its tail, inside it and at its head.
    fn by_edge(&self) -> impl Iterator<Item = (f64, [&[f64]; 3])> {
        let graph = self.field.graph().uncut();
        let width = self.field.kind().width();
        let mut rest = self.inside.as_slice();
        graph.edges().map(move |edge| {
            let [tail, head] = graph.ends(edge).map(|end| self.field.vertices.spin(end));
            let length = graph.length(edge);
            let inside = rest.split_off(..width * (mesh::parts(length, self.spacing) - 1)).unwrap_or_default();
            (length, [tail, inside, head])
        })
    }

    /// As [`Refinement::points`], with whole spins.
    pub fn spins(&self) -> impl Iterator<Item = (usize, f64, &[f64])> {
        let width = self.field.kind().width();
        self.by_edge().enumerate().flat_map(move |(number, (length, [tail, inside, head]))| {
            let inside = mesh::offsets(length, self.spacing).zip(inside.chunks_exact(width));
            [(0.0, tail)]
                .into_iter()
                .chain(inside)
                .chain([(length, head)])
                .map(move |(offset, spin)| (number, offset, spin))
        })
    }

    /// The [spins](Self::spins) alone, one after the other.
    pub fn values(&self) -> Vec<f64> {
        let mut values = memory::room_for(self.point_count() * self.field.kind().width());
        for (_, parts) in self.by_edge() {
            parts.iter().for_each(|part| values.extend_from_slice(part));
        }
        values
    }

    /// The field that it is of.
    pub fn field(&self) -> &Field {
        &self.field
    }
}
