//! The steps of the walk. Wilson's algorithm needs it only at the *roots*: free vertices of which every loop visits one.

mod checkerboard;
mod table;

use cablefield_graph::{Edge, Vertex};
use cablefield_numerics::Bits;
pub(super) use checkerboard::Checkerboard;
pub(super) use table::Table;

/// A vertex, by the number that a ground gives it.
pub(super) type Site = usize;

/// A graph as the walk sees it. A *move* leads from a root to the next root, or to the boundary.
pub(super) trait Ground: Sync {
    /// Of this many sites in a row, from a multiple of it, at most one is a root.
    const SPACING: usize;

    const EDGES_A_MOVE: usize;

    fn site(&self, vertex: Vertex) -> Site;

    fn vertex(&self, site: Site) -> Vertex;

    /// Whether a site is off the boundary.
    fn is_free(&self, site: Site) -> bool;

    /// The sites that are roots.
    fn roots(&self) -> &Bits;

    /// On a lattice whose sites are its vertices, how far apart the two ends of a move can be.
    fn reach(&self) -> Option<usize>;

    /// One step from a free site, by 64 random bits: its edge, and where it ends.
    fn step(&self, from: Site, bits: u64) -> (Edge, Site);

    /// One move from a root, by 64 random bits: a *choice* below 2³² that tells it from the others, and where it ends. If
    /// that is on the boundary, it may give a number that no site has.
    fn advance(&self, from: Site, bits: u64) -> (u32, Site);

    /// The edges of a move that ends at a root, in order.
    fn edges(&self, from: Site, choice: u32) -> impl IntoIterator<Item = Edge>;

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
