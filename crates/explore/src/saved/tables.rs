//! Sets of vertices and edges, places and cuts in an archive.
//!
//! A file knows an edge by its number, as users do, and never by its block and slot.

use super::archive::{Reader, Writer, damaged, sound};
use cablefield_graph::{
    BLOCK_WORDS, BlockMask, Blocks, Cut, Edge, End, Graph, Patch, Slotted, Spot, Stretches, Subset,
};
use cablefield_numerics::{Bits, Result, bits};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Writes a set of numbers as rows of k and a word, whose bit i says whether it has 64k + i. Empty words are left out.
pub(super) fn write_numbers(out: &mut Writer, name: &str, numbers: &Bits) -> Result<()> {
    let rows = (0..).zip(numbers.words()).filter(|(_, word)| **word != 0).map(|(k, &word)| [k, word]);
    out.rows(name, &rows.collect::<Vec<[u64; 2]>>())
}

/// Reads a set of numbers below `bound`.
pub(super) fn read_numbers(source: &mut Reader, name: &str, bound: usize) -> Result<Bits> {
    let mut numbers = Bits::new(bound);
    for [k, word] in source.rows::<u64, 2>(name)? {
        let allowed = bits::lowest(bound.saturating_sub((k as usize).saturating_mul(64)));
        sound(allowed != 0 && word & !allowed == 0, format_args!("{name} goes beyond the graph"))?;
        numbers.words_mut()[k as usize] = word;
    }
    Ok(numbers)
}

/// The edge with this number, and the place on it at this signed distance.
#[inline]
pub(super) fn place(graph: &Graph, number: u64, distance: f64) -> Result<(Edge, Spot)> {
    let edge = graph.edge(number as usize).map_err(damaged)?;
    let spot = Spot::from_signed_distance(distance, graph.length(edge));
    Ok((edge, spot.ok_or_else(|| damaged(format_args!("edge {number} has no place {distance}")))?))
}

/// The way between the blocks of a graph's edges and their numbers. The edges of one block have consecutive numbers.
pub(super) struct Numbering<'a> {
    pub graph: &'a Graph,
    /// The numbers of the edges of each block.
    numbers: Vec<Range<usize>>,
}

impl<'a> Numbering<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut numbers = vec![0..0; graph.block_count()];
        let mut first = 0;
        for block in graph.blocks_in_order() {
            numbers[block] = first..first + bits::count(&graph.edges_of(block));
            first = numbers[block].end;
        }
        Self { graph, numbers }
    }

    /// For each word of a block: the slots that hold an edge, and the number of the first of those.
    fn words(&self, block: usize) -> [(u64, usize); BLOCK_WORDS] {
        let mut next = self.numbers[block].start;
        self.graph.edges_of(block).map(|edges| {
            let first = next;
            next += edges.count_ones() as usize;
            (edges, first)
        })
    }

    /// Writes the set of the edges that are marked in these blocks.
    pub fn write_edges<'m>(
        &self,
        out: &mut Writer,
        name: &str,
        masks: impl Iterator<Item = (usize, &'m BlockMask)>,
    ) -> Result<()> {
        let mut numbers = Bits::new(self.graph.edge_count() + 128);
        for (block, mask) in masks {
            for (&marked, (edges, first)) in mask.iter().zip(self.words(block)) {
                let packed = match edges {
                    u64::MAX => marked,
                    _ => bits::Ones(edges)
                        .enumerate()
                        .fold(0, |packed, (rank, bit)| packed | (marked >> bit & 1) << rank),
                };
                let shifted = u128::from(packed) << (first % 64);
                numbers.words_mut()[first / 64] |= shifted as u64;
                numbers.words_mut()[first / 64 + 1] |= (shifted >> 64) as u64;
            }
        }
        write_numbers(out, name, &numbers)
    }

    /// Reads a set of edges, as the mask of each block that has one.
    pub fn read_edges(&self, source: &mut Reader, name: &str) -> Result<BTreeMap<usize, BlockMask>> {
        let numbers = read_numbers(source, name, self.graph.edge_count())?;
        let unpack = |(edges, first): (u64, usize)| match bits::window(numbers.words(), first as isize) {
            packed if packed == 0 || edges == u64::MAX => packed,
            packed => bits::Ones(edges).enumerate().fold(0, |marked, (rank, bit)| marked | (packed >> rank & 1) << bit),
        };
        let masks = (0..self.graph.block_count()).map(|block| (block, self.words(block).map(unpack)));
        Ok(masks.filter(|(_, mask)| *mask != [0; BLOCK_WORDS]).collect())
    }

    /// Writes the cuts of these patches, which are in the order of the edges' numbers.
    pub fn write_cuts<'p>(
        &self,
        out: &mut Writer,
        at: &str,
        patches: impl Iterator<Item = (usize, &'p Patch)>,
    ) -> Result<()> {
        let mut edges = Vec::new();
        let mut sides = Vec::new();
        let mut places = Vec::new();
        let mut values = Vec::new();
        for (block, patch) in patches {
            let words = self.words(block);
            for cut in patch.cuts() {
                let (slots, first) = words[cut.slot / 64];
                edges.push(first as u64 + u64::from((slots & bits::lowest(cut.slot % 64)).count_ones()));
                sides.push(cut.side as u8);
                places.push(cut.spot.signed_distance());
                values.push(cut.value);
            }
        }
        out.list(&format!("{at}/cut_edge"), &edges)?;
        out.list(&format!("{at}/cut_side"), &sides)?;
        out.list(&format!("{at}/cut_place"), &places)?;
        out.list(&format!("{at}/cut_value"), &values)
    }

    /// Reads a table of cuts, and makes a patch for each block that has one of those or one of the `whole` edges.
    pub fn read_patches(
        &self,
        source: &mut Reader,
        at: &str,
        mut whole: BTreeMap<usize, BlockMask>,
    ) -> Result<BTreeMap<usize, Arc<Patch>>> {
        let edges: Vec<u64> = source.list(&format!("{at}/cut_edge"))?;
        let sides: Vec<u8> = source.exactly(&format!("{at}/cut_side"), edges.len())?;
        let places: Vec<f64> = source.exactly(&format!("{at}/cut_place"), edges.len())?;
        let values: Vec<f64> = source.exactly(&format!("{at}/cut_value"), edges.len())?;
        sound(edges.is_sorted() && sides.iter().all(|&side| side < 2), "its cuts are out of order")?;
        let mut patches = BTreeMap::new();
        let mut cuts = Vec::new();
        for row in 0..edges.len() {
            let (edge, spot) = place(self.graph, edges[row], places[row])?;
            cuts.push(Cut { slot: edge.slot(), spot, side: End::BOTH[usize::from(sides[row])], value: values[row] });
            if edges.get(row + 1).is_none_or(|&next| next >= self.numbers[edge.block()].end as u64) {
                let whole = whole.remove(&edge.block()).unwrap_or_default();
                patches.insert(edge.block(), Arc::new(Patch::from_cuts(whole, &cuts)));
                cuts.clear();
            }
        }
        patches.extend(whole.into_iter().map(|(block, whole)| (block, Arc::new(Patch::from_cuts(whole, &[])))));
        Ok(patches)
    }

    pub fn write_subset(&self, out: &mut Writer, at: &str, subset: &Subset) -> Result<()> {
        let vertices = Bits::from_indices(self.graph.vertex_count(), subset.vertices());
        write_numbers(out, &format!("{at}/vertices"), &vertices)?;
        let whole = subset.patches_in_order().map(|(block, patch)| (block, patch.whole_edges()));
        self.write_edges(out, &format!("{at}/whole"), whole)?;
        self.write_cuts(out, at, subset.patches_in_order())
    }

    pub fn read_subset(&self, source: &mut Reader, at: &str) -> Result<Subset> {
        let vertices = read_numbers(source, &format!("{at}/vertices"), self.graph.vertex_count())?;
        let whole = self.read_edges(source, &format!("{at}/whole"))?;
        Ok(Subset::from_patches(self.graph, &vertices, self.read_patches(source, at, whole)?))
    }
}
