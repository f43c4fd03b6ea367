//! The links along a lattice's first axis, made in batches.
//!
//! A loop over the bits of each word would end at a branch that cannot be predicted. Here the links are listed eight
//! vertices at a time, with no branch: one table numbers their runs, and another picks out those that have a link.
//!
//! No edge reaches farther ahead than these. So each later run, but for a batch's first, is still on its own, and just
//! takes the parent of its earlier run. If it has several of those, they follow one another in the list, and are merged.

use super::forest::unite;
use super::rows::Links;
use cablefield_numerics::bits;
use fearless_simd::{prelude::*, u8x16, u8x32, u16x8, u32x8};
use std::cell::Cell;

/// The most links of a batch. With more, the paths to the roots grow long before they are shortened.
const ROOM: usize = 256;

/// For each byte, how many of its bits are set up to and including each.
static RANKS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 8 * 256 {
        let (byte, bit) = (entry / 8, entry % 8);
        table[byte][bit] = ((byte as u8) << (7 - bit)).count_ones() as u16;
        entry += 1;
    }
    table
};

/// For each byte, the shuffle that brings the 16-bit lanes of its set bits to the front. Unlike `compress`, that is one
/// instruction on every set.
static PICKS: [[u8; 16]; 256] = {
    let mut table = [[0; 16]; 256];
    let mut entry = 0;
    while entry < 8 * 256 {
        let (byte, bit) = (entry / 8, entry % 8);
        if byte >> bit & 1 == 1 {
            let place = RANKS[byte][bit] as usize - 1;
            table[byte][2 * place] = 2 * bit as u8;
            table[byte][2 * place + 1] = 2 * bit as u8 + 1;
        }
        entry += 1;
    }
    table
};

/// The shuffle that copies the last 16-bit lane to all.
const LAST: [u8; 16] = [14, 15, 14, 15, 14, 15, 14, 15, 14, 15, 14, 15, 14, 15, 14, 15];

/// Links whose tails are in one block and in order, so that their runs are close together.
pub(super) struct Batch {
    count: usize,
    /// The later and the earlier run of each link, as `offsets` from these `origins`.
    origins: [u32; 2],
    offsets: [[u16; ROOM + 8]; 2],
    /// The parent that each link gave to its later run.
    given: [u32; ROOM + 8],
    /// The links whose parent the next one replaced by another.
    replaced: [u16; ROOM + 8],
}

impl Batch {
    pub fn new() -> Self {
        Self { count: 0, origins: [0; 2], offsets: [[0; _]; _], given: [0; _], replaced: [0; _] }
    }

    /// Whether another word of links may not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count > ROOM - 64
    }

    /// Lists the two runs of each link.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, Links { places, windows }: Links) {
        if self.count == 0 {
            self.origins = windows.map(|window| window.before.saturating_sub(1));
        }
        // Each half of a vector is for one window. This one has the run of the vertex before the next eight.
        let [later, earlier] = [0, 1].map(|side| (windows[side].before - self.origins[side]).wrapping_sub(1) as u16);
        let mut previous = u16x8::splat(simd, later).combine(u16x8::splat(simd, earlier));
        let mut count = self.count;
        for shift in (0..64).step_by(8) {
            let byte = |word: u64| usize::from((word >> shift) as u8);
            let [later, earlier] = windows.map(|window| &RANKS[byte(window.starts)]);
            let ranks = u16x8::load_array_ref(simd, later).combine(u16x8::load_array_ref(simd, earlier));
            let picks = u8x32::block_splat(u8x16::load_array_ref(simd, &PICKS[byte(places)]));
            let (later, earlier) = (previous + ranks).swizzle_dyn_within_blocks(picks).split();
            later.store_slice(&mut self.offsets[0][count % ROOM..][..8]);
            earlier.store_slice(&mut self.offsets[1][count % ROOM..][..8]);
            previous += ranks.swizzle_dyn_within_blocks(u8x32::block_splat(u8x16::load_array(simd, LAST)));
            count += byte(places).count_ones() as usize;
        }
        self.count = count;
    }

    /// Makes the links in the forest of `parents`, and forgets them.
    #[inline(always)]
    pub fn make<S: Simd>(&mut self, simd: S, parents: &mut [u32]) {
        if self.count == 0 {
            return;
        }
        let first_run = self.origins[0] + u32::from(self.offsets[0][0]);
        let old_parent = parents[first_run as usize];
        self.hang(parents);
        unite(parents, old_parent, first_run);
        let found = self.list_replaced(simd);
        for &link in &self.replaced[..found] {
            let link = usize::from(link) % ROOM;
            unite(parents, self.given[link], self.given[link + 1]);
        }
        self.count = 0;
    }

    /// Gives each later run the parent of its earlier one. On its own, the loop has all the registers.
    #[inline(never)]
    fn hang(&mut self, parents: &mut [u32]) {
        // The last link is repeated, to make up whole eights.
        for offsets in &mut self.offsets {
            let last = offsets[self.count - 1];
            offsets[self.count..][..8].fill(last);
        }
        let [later, earlier] =
            self.offsets.each_ref().map(|offsets| &offsets.as_chunks::<8>().0[..self.count.div_ceil(8)]);
        let parents = Cell::from_mut(parents).as_slice_of_cells();
        let [of_later, of_earlier] = self.origins.map(|origin| &parents[origin as usize..]);
        for ((later, earlier), given) in later.iter().zip(earlier).zip(self.given.as_chunks_mut::<8>().0) {
            for link in 0..8 {
                let parent = of_earlier[usize::from(earlier[link])].get();
                of_later[usize::from(later[link])].set(parent);
                given[link] = parent;
            }
        }
    }

    /// Fills `replaced`, and returns their number.
    #[inline(always)]
    fn list_replaced<S: Simd>(&mut self, simd: S) -> usize {
        let mut found = 0;
        let mut links = u16x8::from_fn(simd, |lane| lane as u16);
        let last = (self.count - 1) % ROOM;
        for first in (0..last).step_by(8) {
            let (runs, given) = (&self.offsets[0][first..][..9], &self.given[first..][..9]);
            let same_run = u16x8::from_slice(simd, &runs[..8]).simd_eq(u16x8::from_slice(simd, &runs[1..]));
            let same_parent = u32x8::from_slice(simd, &given[..8]).simd_eq(u32x8::from_slice(simd, &given[1..]));
            let replaced = (same_run.to_bitmask() & !same_parent.to_bitmask() & bits::lowest(last - first)) as u8;
            let picks = u8x16::load_array_ref(simd, &PICKS[usize::from(replaced)]);
            links.swizzle_dyn_within_blocks(picks).store_slice(&mut self.replaced[found % ROOM..][..8]);
            found += replaced.count_ones() as usize;
            links += 8;
        }
        found
    }
}
