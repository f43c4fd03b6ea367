//! The steps of the walk. Wilson's algorithm needs it only at the *roots*: free vertices of which every loop visits one.

mod checkerboard;
mod table;

use cablefield_graph::{Edge, Vertex};
use cablefield_numerics::Bits;
pub(super) use checkerboard::Checkerboard;
pub(super) use table::Table;

/// A graph as the walk sees it. A *move* leads from a root to the next root, or to the boundary.
pub(super) trait Ground: Sync {
    /// Of this many vertices in a row, from a multiple of it, at most one is a root.
    const SPACING: usize;

    /// The roots.
    fn roots(&self) -> &Bits;

    /// How far apart the numbers of the two ends of a move can be, if that is little. The edges of a lattice are in the
    /// order of their tails, block by block, and a ground that has a reach is one.
    fn reach(&self) -> Option<usize>;

    /// One step from a free vertex, by 64 random bits: its edge, and where it ends.
    fn step(&self, from: Vertex, bits: u64) -> (Edge, Vertex);

    /// One move from a root, by 64 random bits: a number that tells it from the others, and where it ends. If that is on the
    /// boundary, it may give a number that no vertex has.
    fn advance(&self, from: Vertex, bits: u64) -> (u32, Vertex);

    /// The edges of a move that ends at a root, in order.
    fn edges(&self, from: Vertex, choice: u32) -> impl IntoIterator<Item = Edge>;

    /// Adds to `sums` the crossings at each end of an edge, for the vertices of the block that starts at `first`.
    fn add_crossings_at(&self, first: Vertex, crossings: &[u32], sums: &mut [u32]);

    /// 1/λ for the free vertices from `first` on, as far as a block goes.
    fn mean_stays(&self, first: Vertex) -> &[f64];
}

/// A uniform integer below `count`, and the random bits that it leaves.
#[inline(always)]
fn pick(count: usize, bits: u64) -> (usize, u64) {
    let product = u128::from(bits) * count as u128;
    ((product >> 64) as usize, product as u64)
}
