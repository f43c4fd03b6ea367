//! The points of an even mesh on one edge.

use super::{Edges, Vertices};
use cablefield_graph::{Blocks, Edge, End, Graph, Slotted, Spot};
use cablefield_numerics::{bits, threads, vectorized};

/// What a store that keeps a leg for each point of a mesh needs for one.
pub const BYTES_A_LEG: f64 = 300.0;

/// The least number of equal parts of an edge that are no longer than `spacing`, give or take rounding.
#[inline(always)]
pub fn parts(length: f64, spacing: f64) -> usize {
    as_index((length / spacing * (1.0 - 1e-12)).ceil().max(1.0))
}

/// A whole number as an index, which is held between 0 and 2⁵¹. Unlike a cast, this can be done in vector registers.
#[inline(always)]
#[expect(clippy::manual_clamp, reason = "NaN must be held too")]
pub fn as_index(whole: f64) -> usize {
    /// The last bits of a larger number count in ones.
    const UNIT_LAST_BIT: f64 = (1u64 << 52) as f64;
    ((whole.max(0.0).min(UNIT_LAST_BIT / 2.0) + UNIT_LAST_BIT).to_bits() ^ UNIT_LAST_BIT.to_bits()) as usize
}

/// The number of mesh points inside the edge at each slot of a block, up to its last edge. It is 0 at an empty slot.
pub fn counts(graph: &Graph, block: usize, spacing: f64) -> Vec<usize> {
    let edges = graph.edges_of(block);
    let lengths = graph.lengths_of(block);
    let mut counts = vec![0; bits::extent(&edges)];
    vectorized!(_ => for ((counts, lengths), edges) in counts.chunks_mut(64).zip(lengths.chunks(64)).zip(edges) {
        for (count, &length) in counts.iter_mut().zip(lengths) {
            *count = parts(length, spacing).wrapping_sub(1);
        }
        for bit in bits::Ones(!edges & bits::lowest(counts.len())) {
            counts[bit] = 0;
        }
    });
    counts
}

/// The offset at which part number `k` of so many starts.
#[inline(always)]
fn offset(k: usize, parts: usize, length: f64) -> f64 {
    length * (k as f64 / parts as f64)
}

/// The place at that offset.
#[inline(always)]
pub fn spot(k: usize, parts: usize, length: f64) -> Spot {
    Spot::at(offset(k, parts, length), length)
}

/// The offsets that cut an edge into its parts, without its ends.
pub fn offsets(length: f64, spacing: f64) -> impl Iterator<Item = f64> {
    let parts = parts(length, spacing);
    (1..parts).map(move |k| offset(k, parts, length))
}

/// The places at those offsets.
pub fn spots(length: f64, spacing: f64) -> impl Iterator<Item = Spot> {
    offsets(length, spacing).map(move |offset| Spot::at(offset, length))
}

/// A block, and the slice for its spins on a mesh.
pub type BlockSpins<'a> = (usize, &'a mut [f64]);

/// Fills each block's slice with the spins at the ends of its edges, and between them those that `fill_inside` gives.
pub fn with_ends(
    vertices: &Vertices,
    spacing: f64,
    mut blocks: Vec<BlockSpins>,
    fill_inside: impl FnOnce(Vec<BlockSpins>),
) {
    let graph = &vertices.graph;
    let width = vertices.kind.width();
    // The spins inside are drawn into the last part of each slice, and then moved forward.
    let room_for_ends = |block| 2 * width * bits::count(&graph.edges_of(block));
    fill_inside(blocks.iter_mut().map(|(block, spins)| (*block, &mut spins[room_for_ends(*block)..])).collect());
    let size = blocks.iter().map(|(_, spins)| spins.len()).sum();
    threads::map(size, blocks, |(block, spins)| {
        let counts = counts(graph, block, spacing);
        let mut from = room_for_ends(block);
        let mut to = 0;
        for slot in bits::indices(&graph.edges_of(block)) {
            let [tail, head] = vertices.ends(Edge::of(block, slot));
            let inside = width * counts[slot];
            spins[to..][..width].copy_from_slice(tail);
            spins.copy_within(from..from + inside, to + width);
            spins[to + width + inside..][..width].copy_from_slice(head);
            from += inside;
            to += inside + 2 * width;
        }
    });
}

/// Fills a block's slice with the spins at the mesh points inside its edges, which it asks in order.
pub fn fill_edge_by_edge(edges: &(impl Edges + ?Sized), spacing: f64, block: usize, spins: &mut [f64]) {
    let vertices = edges.vertices();
    let mut unfilled = spins.chunks_exact_mut(vertices.kind.width());
    let mut places = Vec::new();
    for edge in bits::indices(&vertices.graph.edges_of(block)).map(|slot| Edge::of(block, slot)) {
        places.clear();
        places.extend(spots(vertices.graph.length(edge), spacing));
        edges.spins_at(edge, &places, End::Head, &mut |spin| {
            if let Some(own) = unfilled.next() {
                own.copy_from_slice(spin);
                vertices.report(own);
            }
        });
    }
}
