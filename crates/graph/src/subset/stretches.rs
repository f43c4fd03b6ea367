//! A subset block by block and edge by edge, as the crates that make and draw sets see it.

use super::Subset;
use crate::{BLOCK, BLOCK_WORDS, BlockMask, Blocks, Edge, End, Graph, Patch, Slotted, Spot, Stretch, Vertex};
use cablefield_numerics::{Bits, bits, threads};
use std::sync::Arc;

/// A [`Subset`] as it is stored, for the crates that make and draw sets. It is no part of the public interface.
pub trait Stretches: Sized {
    /// The subset with these vertices and patches. Each edge at one of the vertices must be whole, or cut on that side.
    fn from_patches(graph: &Graph, vertices: &Bits, patches: impl IntoIterator<Item = (usize, Arc<Patch>)>) -> Self;

    /// The `open` edges between the vertices `reached`, and the parts of their other edges up to the places and values
    /// that `cuts` gives for the two ends. That takes about `work` times as long as an edge of a sweep.
    fn around(
        graph: &Graph,
        reached: &Bits,
        open: &Bits,
        work: usize,
        cuts: impl Fn(Edge) -> [(Spot, f64); 2] + Sync,
    ) -> Self;

    /// Its vertices that `other` lacks, in order. The cost follows the blocks, and those vertices.
    fn vertices_beyond<'a>(&'a self, other: Option<&'a Self>) -> impl Iterator<Item = Vertex> + 'a;

    /// Its part in each block that it touches, in the order of the edges' numbers.
    fn patches_in_order(&self) -> impl Iterator<Item = (usize, &Patch)>;

    /// Its parts on one edge, from the tail to the head.
    fn stretches(&self, edge: Edge) -> impl Iterator<Item = Stretch> + '_;

    /// Its parts on all edges, in the order of the edges' numbers. Unlike [`Subset::intervals`], it has those that are
    /// just a vertex.
    fn all_stretches(&self) -> impl Iterator<Item = (Edge, Stretch)> + '_;

    /// Visits every edge of the graph in order, with the subset's parts on it.
    fn for_each_edge(&self, visit: impl FnMut(Edge, &[Stretch]));
}

impl Stretches for Subset {
    fn from_patches(graph: &Graph, vertices: &Bits, patches: impl IntoIterator<Item = (usize, Arc<Patch>)>) -> Self {
        let pages =
            vertices.words().chunks(BLOCK_WORDS).enumerate().filter(|(_, words)| words.iter().any(|&word| word != 0));
        let padded = |words: &[u64]| Arc::new(std::array::from_fn(|k| words.get(k).copied().unwrap_or(0)));
        let vertices = pages.map(|(page, words)| (page, padded(words))).collect();
        Self { graph: graph.clone(), vertices, patches: patches.into_iter().collect() }
    }

    fn around(
        graph: &Graph,
        reached: &Bits,
        open: &Bits,
        work: usize,
        cuts: impl Fn(Edge) -> [(Spot, f64); 2] + Sync,
    ) -> Self {
        let room = || (Box::new([[Spot::end(End::Tail); BLOCK]; 2]), Box::new([[0.0; BLOCK]; 2]));
        let blocks = 0..graph.block_count();
        let patches = threads::map_with(work * graph.edge_count(), blocks, room, |(spots, values), block| {
            let touched = graph.gather_bits(block, reached);
            if touched == [[0; BLOCK_WORDS]; 2] {
                return None;
            }
            let open = &open.words().as_chunks::<BLOCK_WORDS>().0[block];
            let cut: [BlockMask; 2] = touched.map(|touched| std::array::from_fn(|k| touched[k] & !open[k]));
            let cut_edges: BlockMask = std::array::from_fn(|k| cut[0][k] | cut[1][k]);
            bits::for_each(&cut_edges, |slot| {
                for (side, (spot, value)) in cuts(Edge::of(block, slot)).into_iter().enumerate() {
                    spots[side][slot] = spot;
                    values[side][slot] = value;
                }
            });
            let whole = std::array::from_fn(|k| open[k] & touched[0][k]);
            Some((block, Arc::new(Patch::from_ends(whole, cut, spots, values))))
        });
        Self::from_patches(graph, reached, patches.into_iter().flatten())
    }

    fn vertices_beyond<'a>(&'a self, other: Option<&'a Self>) -> impl Iterator<Item = Vertex> + 'a {
        self.vertices.iter().flat_map(move |(page, words)| {
            let known = other.and_then(|other| other.vertices.get(page));
            let new = move |k: usize| bits::Ones(words[k] & !known.map_or(0, |known| known[k]));
            (0..BLOCK_WORDS).flat_map(move |k| new(k).map(move |bit| page * BLOCK + 64 * k + bit))
        })
    }

    fn patches_in_order(&self) -> impl Iterator<Item = (usize, &Patch)> {
        let axes = self.graph.axis_count();
        let along = move |axis| self.patches.iter().filter(move |(block, _)| *block % axes == axis);
        (0..axes).flat_map(along).map(|(&block, patch)| (block, &**patch))
    }

    fn stretches(&self, edge: Edge) -> impl Iterator<Item = Stretch> + '_ {
        self.patches.get(&edge.block()).into_iter().flat_map(move |patch| patch.stretches(edge.slot()))
    }

    fn all_stretches(&self) -> impl Iterator<Item = (Edge, Stretch)> + '_ {
        self.patches_in_order()
            .flat_map(|(block, patch)| patch.all_stretches().map(move |(slot, own)| (Edge::of(block, slot), own)))
    }

    fn for_each_edge(&self, mut visit: impl FnMut(Edge, &[Stretch])) {
        let none = Arc::default();
        let mut parts = Vec::new();
        for block in self.graph.blocks_in_order() {
            let mut all = self.patches.get(&block).unwrap_or(&none).all_stretches().peekable();
            bits::for_each(&self.graph.edges_of(block), |slot| {
                parts.clear();
                while let Some((_, part)) = all.next_if(|part| part.0 == slot) {
                    parts.push(part);
                }
                visit(Edge::of(block, slot), &parts);
            });
        }
    }
}
