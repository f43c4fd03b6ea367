//! The links of a network, made a block at a time.
//!
//! A link hangs its later end under an ancestor of the earlier one, with no branch. If that takes it from another parent,
//! the two are a link of the next round. Each round has far fewer than the one before.

use super::forest::unite;
use crate::network::Wiring;
use crate::{BLOCK, BLOCK_WORDS, BlockMask, Vertex};
use cablefield_numerics::{bits, memory};
use fearless_simd::{mask32x16, prelude::*, u32x16};
use std::ops::Range;

/// A round with fewer links than this waits for those of the next block.
const WORTH_A_ROUND: usize = 64;

const ROOM: usize = WORTH_A_ROUND + BLOCK + 16;

/// Makes `parents` the forest of a strip's open edges. Those that come from an earlier strip go to `seam`.
#[inline(always)]
pub(super) fn link_network<S: Simd>(
    simd: S,
    wiring: &Wiring,
    open: &[u64],
    strip: Range<Vertex>,
    parents: &mut [u32],
    seam: &mut Vec<[u32; 2]>,
) {
    parents.iter_mut().zip(0..).for_each(|(parent, member)| *parent = member);
    // A tiny network takes less time than clearing the room for a block's links.
    if wiring.list.ends.len() < WORTH_A_ROUND && strip.len() == wiring.list.vertices {
        return bits::for_each(open, |edge| unite(parents, wiring.list.ends[edge][0], wiring.list.ends[edge][1]));
    }
    let mut links = Links { count: 0, later: [0; ROOM], earlier: [0; ROOM], parents: [0; ROOM] };
    let blocks = wiring.list.ends.chunks(BLOCK).zip(open.as_chunks::<BLOCK_WORDS>().0);
    for ((ends, &(mut open)), span) in blocks.zip(wiring.spans()) {
        if span.end <= strip.start || strip.end <= span.start {
            continue;
        }
        if span.start < strip.start || strip.end < span.end {
            keep_within(&strip, ends, &mut open, seam);
        }
        links.list(simd, ends, &open, strip.start as u32);
        while links.count >= WORTH_A_ROUND {
            links.hang(parents);
            links.keep_merges(simd);
        }
    }
    (0..links.count).for_each(|link| unite(parents, links.later[link], links.earlier[link]));
}

/// Keeps the `open` edges that have both ends in a strip. Those that have just their later end there go to `seam`.
fn keep_within(strip: &Range<Vertex>, ends: &[[u32; 2]], open: &mut BlockMask, seam: &mut Vec<[u32; 2]>) {
    bits::for_each(&open.clone(), |slot| {
        let [tail, head] = ends[slot];
        let [has_later, has_earlier] = [tail.max(head), tail.min(head)].map(|end| strip.contains(&(end as usize)));
        if has_later && !has_earlier {
            seam.push([tail, head]);
        }
        if !(has_later && has_earlier) {
            bits::remove(open, slot);
        }
    });
}

/// Pairs of members of a forest that must be joined.
struct Links {
    count: usize,
    later: [u32; ROOM],
    earlier: [u32; ROOM],
    /// The parent that each later member had, when it was hung.
    parents: [u32; ROOM],
}

impl Links {
    /// Adds the `open` edges of a block, with their ends counted from the vertex `first`.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, ends: &[[u32; 2]], open: &BlockMask, first: u32) {
        let (whole, rest) = ends.as_chunks::<16>();
        let mut count = self.count;
        for (ends, group) in whole.iter().zip(0..BLOCK / 16) {
            let ends = ends.as_flattened();
            memory::prefetch(ends, 2 * BLOCK);
            memory::prefetch(ends, 2 * BLOCK + 16);
            let (low, high) = (u32x16::from_slice(simd, &ends[..16]), u32x16::from_slice(simd, &ends[16..]));
            let (tails, heads) = (low - first).deinterleave(high - first);
            count = self.put(count, tails, heads, open[group / 4] >> (16 * (group % 4)));
        }
        for (&[tail, head], slot) in rest.iter().zip(16 * whole.len()..) {
            self.later[count] = tail.max(head).wrapping_sub(first);
            self.earlier[count] = tail.min(head).wrapping_sub(first);
            count += usize::from(bits::contains(open, slot));
        }
        self.count = count;
    }

    /// Puts the `wanted` links between `a` and `b` after the first `count`, and returns the new count.
    #[inline(always)]
    fn put<S: Simd>(&mut self, count: usize, a: u32x16<S>, b: u32x16<S>, wanted: u64) -> usize {
        let lanes = mask32x16::from_bitmask(a.token(), wanted);
        a.max(b).compress(lanes).store_slice(&mut self.later[count..][..16]);
        a.min(b).compress(lanes).store_slice(&mut self.earlier[count..][..16]);
        count + (wanted as u16).count_ones() as usize
    }

    /// Hangs each later member, and replaces the earlier one by its ancestor. On its own, the loop has all the registers.
    #[inline(never)]
    fn hang(&mut self, parents: &mut [u32]) {
        let links = self.later[..self.count].iter().zip(&mut self.earlier).zip(&mut self.parents);
        for ((&later, earlier), old_parent) in links {
            *earlier = parents[parents[*earlier as usize] as usize];
            let parent = &mut parents[later as usize];
            *old_parent = *parent;
            *parent = (*parent).min(*earlier);
        }
    }

    /// Becomes the links between the two parents of each member that had to choose.
    #[inline(always)]
    fn keep_merges<S: Simd>(&mut self, simd: S) {
        let mut kept = 0;
        for first in (0..self.count).step_by(16) {
            let later = u32x16::from_slice(simd, &self.later[first..][..16]);
            let new = u32x16::from_slice(simd, &self.earlier[first..][..16]);
            let old = u32x16::from_slice(simd, &self.parents[first..][..16]);
            let had_to_choose = (old.simd_ne(later) & old.simd_ne(new)).to_bitmask();
            kept = self.put(kept, old, new, had_to_choose & bits::lowest(self.count - first));
        }
        self.count = kept;
    }
}
