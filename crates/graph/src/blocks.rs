//! Edges in blocks: the values at their two ends as slices, and bit masks with a slot for each.
//!
//! A block has [`BLOCK`] slots, not all of which hold an edge. Its slices have a whole number of words, and what they
//! hold at an empty slot means nothing.

use crate::graph::Shape;
use crate::{Edge, Graph, Vertex};
use cablefield_numerics::{Bits, bits, memory, threads, vectorized};
use std::ops::Range;

/// The number of slots of a block.
pub const BLOCK: usize = 1024;

/// The number of words of a block's mask.
pub const BLOCK_WORDS: usize = BLOCK / 64;

/// A bit for each slot of a block.
pub type BlockMask = [u64; BLOCK_WORDS];

/// The place of an [`Edge`] among the blocks. Like [`Blocks`], it is no part of the public interface.
pub trait Slotted {
    /// The edge at a slot of a block.
    fn of(block: usize, slot: usize) -> Self;

    /// Its block.
    fn block(self) -> usize;

    /// Its slot in its block.
    fn slot(self) -> usize;

    /// Its bit in a mask of all edges.
    fn index(self) -> usize;
}

impl Slotted for Edge {
    #[inline]
    fn of(block: usize, slot: usize) -> Self {
        Self(block * BLOCK + slot)
    }

    #[inline]
    fn block(self) -> usize {
        self.0 / BLOCK
    }

    #[inline]
    fn slot(self) -> usize {
        self.0 % BLOCK
    }

    #[inline]
    fn index(self) -> usize {
        self.0
    }
}

/// Room for the values at the ends of a block's edges, where they cannot be borrowed.
#[derive(Clone, Debug, Default)]
pub struct Gathered<T>([Vec<T>; 2]);

impl Graph {
    /// How many consecutive blocks share their tails.
    pub(crate) fn axis_count(&self) -> usize {
        self.lattice().map_or(1, |lattice| lattice.sides().len())
    }

    /// A block's tails on a lattice, and its edges on a network.
    #[inline]
    pub(crate) fn extent(&self, block: usize) -> Range<usize> {
        let (first, all) = match &self.cables.shape {
            Shape::Lattice(lattice) => (lattice.block(block).0, lattice.vertex_count()),
            Shape::Network(wiring) => (block * BLOCK, wiring.list.ends.len()),
        };
        first..all.min(first + BLOCK)
    }
}

/// A [`Graph`]'s edges by blocks and masks, for the crates that sweep them. It is a trait that `cablefield` does not
/// export, so that it is no part of the public interface. A block's number must be below [`Blocks::block_count`].
pub trait Blocks {
    /// The number of blocks.
    fn block_count(&self) -> usize;

    /// The blocks, in an order in which the numbers of their edges increase.
    fn blocks_in_order(&self) -> impl Iterator<Item = usize> + use<Self>;

    /// The slots of a block that hold an edge.
    fn edges_of(&self, block: usize) -> BlockMask;

    /// The mask of no edges.
    fn no_edges(&self) -> Bits;

    /// The mask of all edges.
    fn all_edges(&self) -> Bits;

    /// The lengths of a block's edges, as far as it has any.
    fn lengths_of(&self, block: usize) -> &[f64];

    /// The `values` at the tails and at the heads of a block's edges.
    fn gather<'a, T: Copy + Default>(&self, block: usize, values: &'a [T], room: &'a mut Gathered<T>) -> [&'a [T]; 2];

    /// Which of a block's edges have their tail, and which their head, among `vertices`.
    fn gather_bits(&self, block: usize, vertices: &Bits) -> [BlockMask; 2];

    /// The edges of a block with both ends among `vertices`.
    fn edges_within(&self, block: usize, vertices: &Bits) -> BlockMask;

    /// Sets `charges` to the flow out of each vertex. `flow_of` gives that from tail to head for each slot of a block,
    /// with 0 at empty ones, and may be asked twice. Threads share that as work on `size` elements.
    fn divergence<R: Default>(
        &self,
        size: usize,
        charges: &mut [f64],
        flow_of: impl Fn(&mut R, usize, &mut [f64; BLOCK]) + Sync,
    );

    /// A range of vertices for each thread that can share them, with the blocks that may have an end there.
    fn strips_with_blocks(&self) -> Vec<(Range<Vertex>, Vec<usize>)>;

    /// The vertices of the boundary, as a mask.
    fn boundary_mask(&self) -> &Bits;
}

impl Blocks for Graph {
    #[inline]
    fn block_count(&self) -> usize {
        match &self.cables.shape {
            Shape::Lattice(lattice) => lattice.vertex_count().div_ceil(BLOCK) * lattice.sides().len(),
            Shape::Network(wiring) => wiring.list.ends.len().div_ceil(BLOCK),
        }
    }

    fn blocks_in_order(&self) -> impl Iterator<Item = usize> + use<> {
        let (axes, blocks) = (self.axis_count(), self.block_count());
        (0..axes).flat_map(move |axis| (axis..blocks).step_by(axes))
    }

    #[inline]
    fn edges_of(&self, block: usize) -> BlockMask {
        let extent = self.extent(block);
        match &self.cables.shape {
            Shape::Lattice(lattice) => {
                let axis = lattice.block(block).1;
                if extent.len() == BLOCK && lattice.wraps(axis) {
                    return [u64::MAX; BLOCK_WORDS];
                }
                std::array::from_fn(|k| lattice.tails(extent.start / 64 + k, axis))
            }
            Shape::Network(_) => std::array::from_fn(|k| bits::lowest(extent.len().saturating_sub(64 * k))),
        }
    }

    fn no_edges(&self) -> Bits {
        Bits::new(self.block_count() * BLOCK)
    }

    fn all_edges(&self) -> Bits {
        let mut all = self.no_edges();
        for (block, mask) in all.words_mut().as_chunks_mut().0.iter_mut().enumerate() {
            *mask = self.edges_of(block);
        }
        all
    }

    #[inline]
    fn lengths_of(&self, block: usize) -> &[f64] {
        match &self.cables.shape {
            Shape::Lattice(lattice) => lattice.spacing.of_block(block),
            Shape::Network(wiring) => &wiring.list.lengths[self.extent(block)],
        }
    }

    #[inline]
    fn gather<'a, T: Copy + Default>(&self, block: usize, values: &'a [T], room: &'a mut Gathered<T>) -> [&'a [T]; 2] {
        let extent = self.extent(block);
        let len = extent.len().next_multiple_of(64);
        let [tails, heads] = room.0.each_mut().map(|room| {
            room.resize(room.len().max(len), T::default());
            &mut room[..len]
        });
        match &self.cables.shape {
            Shape::Lattice(lattice) => {
                let (first, axis) = lattice.block(block);
                let last = &lattice.last(axis)[first / 64..][..len / 64];
                let wraps = lattice.wraps(axis) && last.iter().fold(0, |any, word| any | word) != 0;
                let shifted = values.get(first + lattice.strides()[axis]..).unwrap_or_default();
                let heads = if shifted.len() >= len && !wraps {
                    &shifted[..len]
                } else {
                    let origin = first.wrapping_sub(lattice.wrap(axis));
                    vectorized!(_ => copy_heads(shifted, if wraps { last } else { &[] }, origin, values, heads));
                    heads
                };
                [values.get(first..first + len).unwrap_or_else(|| copy_start(&values[first..], tails)), heads]
            }
            Shape::Network(wiring) => {
                copy_ends(&wiring.list.ends[extent.clone()], &wiring.list.lengths[extent], values, tails, heads);
                [tails, heads]
            }
        }
    }

    fn gather_bits(&self, block: usize, vertices: &Bits) -> [BlockMask; 2] {
        let mut masks = [[0; BLOCK_WORDS]; 2];
        match &self.cables.shape {
            Shape::Lattice(lattice) => {
                let (first, axis) = lattice.block(block);
                for (k, word) in (first / 64..self.extent(block).end.div_ceil(64)).enumerate() {
                    let shifted = |by: isize| bits::window(vertices.words(), 64 * word as isize + by);
                    let edges = lattice.tails(word, axis);
                    let last = lattice.last(axis)[word];
                    let ahead = shifted(lattice.strides()[axis] as isize) & !last;
                    masks[0][k] = vertices.words()[word] & edges;
                    masks[1][k] = (ahead | shifted(-(lattice.wrap(axis) as isize)) & last) & edges;
                }
            }
            Shape::Network(wiring) => {
                for (k, ends) in wiring.list.ends[self.extent(block)].chunks(64).enumerate() {
                    for (side, mask) in masks.iter_mut().enumerate() {
                        mask[k] = ends
                            .iter()
                            .rev()
                            .fold(0, |word, ends| word << 1 | u64::from(vertices.contains(ends[side] as usize)));
                    }
                }
            }
        }
        masks
    }

    #[inline]
    fn edges_within(&self, block: usize, vertices: &Bits) -> BlockMask {
        let [tails, heads] = self.gather_bits(block, vertices);
        std::array::from_fn(|k| tails[k] & heads[k])
    }

    fn divergence<R: Default>(
        &self,
        size: usize,
        charges: &mut [f64],
        flow_of: impl Fn(&mut R, usize, &mut [f64; BLOCK]) + Sync,
    ) {
        self.divergence_by_strips(size, charges, flow_of);
    }

    fn strips_with_blocks(&self) -> Vec<(Range<Vertex>, Vec<usize>)> {
        let size = self.vertex_count();
        threads::map(size, self.strips(size), |strip| (strip.clone(), memory::collect(self.blocks_touching(strip))))
    }

    fn boundary_mask(&self) -> &Bits {
        &self.listed_boundary().mask
    }
}

/// Fills `tails` and `heads` with the `values` at the `ends` of a network's block. On its own, the loop has all the
/// registers, and knows that its slices do not overlap.
#[inline(never)]
fn copy_ends<T: Copy>(ends: &[[u32; 2]], lengths: &[f64], values: &[T], tails: &mut [T], heads: &mut [T]) {
    // Eight edges fill a cache line. Their lengths are wanted next, and then the ends of the next block.
    let (lines, rest) = ends.as_chunks::<8>();
    let outputs = tails.as_chunks_mut::<8>().0.iter_mut().zip(heads.as_chunks_mut::<8>().0);
    for (line, (ends, (tails, heads))) in lines.iter().zip(outputs).enumerate() {
        memory::prefetch(lengths, 8 * line);
        memory::prefetch(ends, BLOCK);
        for (k, &ends) in ends.iter().enumerate() {
            // Both ends come by one load.
            let both = u64::from_le_bytes(bytemuck::cast(ends.map(u32::to_le_bytes)));
            tails[k] = values[both as u32 as usize];
            heads[k] = values[(both >> 32) as usize];
        }
    }
    for (slot, &[tail, head]) in (8 * lines.len()..).zip(rest) {
        tails[slot] = values[tail as usize];
        heads[slot] = values[head as usize];
    }
}

#[inline]
fn copy_start<'a, T: Copy>(from: &[T], to: &'a mut [T]) -> &'a [T] {
    let len = from.len().min(to.len());
    to[..len].copy_from_slice(&from[..len]);
    to
}

/// Fills `heads` from `shifted`, except that those marked in `wrapped` are `values[origin + slot]`. It copies by words,
/// because the C library's copy of a whole block can be ten times slower, depending on alignment.
#[inline(always)]
fn copy_heads<T: Copy>(shifted: &[T], wrapped: &[u64], origin: usize, values: &[T], heads: &mut [T]) {
    for (k, heads) in heads.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        let word = wrapped.get(k).copied().unwrap_or(0);
        let origin = origin.wrapping_add(64 * k);
        let source = if word == u64::MAX { &values[origin..] } else { shifted.get(64 * k..).unwrap_or_default() };
        match source.first_chunk() {
            Some(source) => *heads = *source,
            None => _ = copy_start(source, heads),
        }
        if word != u64::MAX {
            bits::Ones(word).for_each(|bit| heads[bit] = values[origin.wrapping_add(bit)]);
        }
    }
}
