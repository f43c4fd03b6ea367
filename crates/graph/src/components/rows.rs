//! The runs of a lattice, and the links between them.

use super::batch::Batch;
use super::forest::Linker;
use super::{Runs, first_of_each};
use crate::{BLOCK_WORDS, Lattice, Vertex};
use cablefield_numerics::bits;
use fearless_simd::Simd;
use std::ops::Range;

/// A block with fewer open edges along the first axis, or with fewer runs, has too few links to be worth a [`Batch`].
const WORTH_A_BATCH: usize = 192;

/// Marks the vertices that start a run. The bits beyond the last vertex mean nothing.
#[inline(always)]
pub(super) fn mark_starts(lattice: &Lattice, open: &[u64], starts: &mut [u64]) {
    let axis = lattice.sides().len() - 1;
    // Whether the last vertex of the word before is joined to the first of this one.
    let mut carry = 0;
    let blocks = starts.chunks_mut(BLOCK_WORDS).zip(lattice.last(axis).chunks(BLOCK_WORDS));
    for (index, (starts, last)) in blocks.enumerate() {
        let edges = &open[lattice.edge_word(index * BLOCK_WORDS, axis)..];
        for ((starts, edges), last) in starts.iter_mut().zip(edges).zip(last) {
            let onward = edges & !last;
            *starts = !(onward << 1 | carry);
            carry = onward >> 63;
        }
    }
}

/// The runs of 64 consecutive vertices.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// Those of the vertices that start a run.
    pub starts: u64,
    /// The number of runs that start before them.
    pub before: u32,
}

impl Window {
    /// The run of the last of the vertices in `up_to`, a mask of the first so many.
    #[inline(always)]
    fn run(self, up_to: u64) -> u32 {
        self.before + (self.starts & up_to).count_ones() - 1
    }
}

impl Runs<'_> {
    /// The 64 vertices from `first`.
    #[inline(always)]
    fn window(self, first: Vertex) -> Window {
        let (word, shift) = (first / 64, first % 64);
        let (low, high) = (self.starts[word], self.starts[word + 1]);
        Window {
            starts: low >> shift | high << 1 << (63 - shift),
            before: self.before[word] + (low & !(u64::MAX << shift)).count_ones(),
        }
    }

    /// Links the runs of a strip, whose `words` hold the tails of its edges. The links that leave it go to `seam`.
    #[inline(always)]
    pub(super) fn link_lattice<S: Simd>(
        self,
        simd: S,
        lattice: &Lattice,
        open: &[u64],
        words: Range<usize>,
        linker: &mut Linker,
        seam: &mut Vec<[u32; 2]>,
    ) {
        let own = self.before[words.start]..self.before[words.end];
        let axes = lattice.sides().len();
        let mut batch = None;
        for first in (words.start / BLOCK_WORDS * BLOCK_WORDS..words.end).step_by(BLOCK_WORDS) {
            let block = first.max(words.start)..words.end.min(first + BLOCK_WORDS);
            let farthest = (block.end + lattice.strides()[0].div_ceil(64)).min(words.end);
            linker.admit((self.before[farthest] - own.start) as usize);
            for axis in 0..axes {
                let edges = &open[lattice.edge_word(block.start, axis)..][..block.len()];
                let last = &lattice.last(axis)[block.clone()];
                // Along the last axis, the edges that do not wrap round are inside runs.
                if axis + 1 < axes {
                    let stride = lattice.strides()[axis];
                    let onward = edges.iter().zip(last).map(|(edges, last)| edges & !last).zip(block.clone());
                    if axis > 0 || self.starting_in(&block).len().min(bits::count(edges)) < WORTH_A_BATCH {
                        for (edges, word) in onward {
                            if let Some(links) = self.onward_links(edges, word, stride, &own, seam) {
                                links.make(simd, linker);
                            }
                        }
                    } else {
                        let batch = batch.get_or_insert_with(Batch::new);
                        for (edges, word) in onward {
                            if let Some(links) = self.onward_links(edges, word, stride, &own, seam) {
                                batch.push(simd, links);
                            }
                            if batch.is_full() {
                                batch.make(simd, linker.parents());
                            }
                        }
                        batch.make(simd, linker.parents());
                    }
                }
                if lattice.wraps(axis) {
                    let mut wrapping = 0;
                    for (index, (edges, last)) in edges.iter().zip(last).enumerate() {
                        wrapping |= u64::from(edges & last != 0) << index;
                    }
                    for index in bits::Ones(wrapping) {
                        // The window of the heads may start before the first vertex, so both start at the first link.
                        let edges = edges[index] & last[index];
                        let tail = 64 * (block.start + index) + edges.trailing_zeros() as usize;
                        let windows = [self.window(tail), self.window(tail - lattice.wrap(axis))];
                        if let Some(links) = Links::within(edges >> (tail % 64), windows, &own, seam) {
                            links.make(simd, linker);
                        }
                    }
                }
            }
        }
    }

    /// [`Links::within`] for `edges` from the vertices of a word to those `stride` further on.
    #[inline(always)]
    fn onward_links(
        self,
        edges: u64,
        word: usize,
        stride: usize,
        own: &Range<u32>,
        seam: &mut Vec<[u32; 2]>,
    ) -> Option<Links> {
        if edges == 0 {
            return None;
        }
        let tails = Window { starts: self.starts[word], before: self.before[word] };
        Links::within(edges, [self.window(64 * word + stride), tails], own, seam)
    }
}

/// Links between the runs of two windows, which are counted from the first run of their strip.
#[derive(Clone, Copy)]
pub(super) struct Links {
    /// The places in the windows at which there is one.
    pub places: u64,
    /// The later window and the earlier one.
    pub windows: [Window; 2],
}

impl Links {
    /// The links that `edges` make between two windows. If those reach beyond the strip's `own` runs, the links go to
    /// `seam` instead.
    #[inline(always)]
    fn within(edges: u64, windows: [Window; 2], own: &Range<u32>, seam: &mut Vec<[u32; 2]>) -> Option<Self> {
        let [later, earlier] = windows;
        // A link is news only if one of the two runs has changed since the link before.
        let places = first_of_each(edges, later.starts | earlier.starts);
        if earlier.run(1) >= own.start && later.run(u64::MAX) < own.end {
            let windows = windows.map(|window| Window { before: window.before - own.start, ..window });
            return Some(Self { places, windows });
        }
        seam.extend(bits::Ones(places).map(|bit| windows.map(|window| window.run(bits::lowest(bit + 1)))));
        None
    }

    /// Makes them one by one.
    #[inline(always)]
    fn make<S: Simd>(self, simd: S, linker: &mut Linker) {
        let [later, earlier] = self.windows;
        linker.link(
            simd,
            self.places,
            #[inline(always)]
            |up_to| [later.run(up_to), earlier.run(up_to)],
        );
    }
}
