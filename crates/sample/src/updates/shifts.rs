//! The order of a move that visits one vertex at a time, made so that threads can share it.
//!
//! The vertices are cut into pieces, and those are dealt into *shifts*, so that no edge joins two pieces of one shift.
//! What happens in a piece then depends on the earlier shifts alone, and not on the threads.

use cablefield_graph::{BLOCK, Vertex};
use cablefield_numerics::{memory, threads};
use std::ops::Range;

const PIECE: usize = 8 * BLOCK;

pub(crate) struct Shifts(Vec<Vec<Range<Vertex>>>);

impl Shifts {
    /// Each piece joins the first shift that has none of its `neighbours`. Vertices that never change may be left out of those.
    pub fn new<I: Iterator<Item = Vertex>>(vertices: usize, neighbours: impl Fn(Range<Vertex>) -> I) -> Self {
        let mut shifts: Vec<Vec<Range<Vertex>>> = Vec::new();
        let mut shift_of_piece: Vec<usize> = Vec::new();
        for first in (0..vertices).step_by(PIECE) {
            memory::check();
            let piece = first..vertices.min(first + PIECE);
            let mut has_neighbour = vec![false; shifts.len()];
            for &shift in neighbours(piece.clone()).filter_map(|other| shift_of_piece.get(other / PIECE)) {
                has_neighbour[shift] = true;
            }
            let shift = has_neighbour.iter().take_while(|&&is_barred| is_barred).count();
            if shift == shifts.len() {
                shifts.push(Vec::new());
            }
            shifts[shift].push(piece);
            shift_of_piece.push(shift);
        }
        Self(shifts)
    }

    /// Visits every piece. Each starts at a multiple of [`BLOCK`].
    pub fn for_each(&self, visit: impl Fn(Range<Vertex>) + Sync) {
        /// A visit to a vertex costs about as much as this many elements of plain work.
        const COST: usize = 4;
        for shift in &self.0 {
            threads::map(COST * PIECE * shift.len(), shift.iter().cloned(), &visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cablefield_graph::Graph;

    #[test]
    fn each_vertex_has_one_turn_and_no_edge_joins_two_pieces_of_a_shift() {
        let scattered = (0..60_000).map(|vertex| (vertex, vertex * 7919 % 60_000, 1.0));
        let named = ["torus:40000", "box:300x301", "torus:100x100x9", "box:3x30000"].map(Graph::named);
        for graph in named.into_iter().chain([Graph::from_edges(scattered)]).map(Result::unwrap) {
            let mut turns = vec![None; graph.vertex_count()];
            let shifts = Shifts::new(graph.vertex_count(), |piece| {
                let mut others = Vec::new();
                piece.for_each(|vertex| graph.for_each_neighbour(vertex, |_, other| others.push(other)));
                others.into_iter()
            });
            for (shift, pieces) in shifts.0.into_iter().enumerate() {
                for piece in pieces {
                    assert!(piece.clone().all(|vertex| turns[vertex].replace((shift, piece.start)).is_none()));
                }
            }
            for edge in graph.edges() {
                let [(shift, piece), (other_shift, other_piece)] = graph.ends(edge).map(|end| turns[end].unwrap());
                assert!(shift != other_shift || piece == other_piece, "{graph:?}");
            }
        }
    }
}
