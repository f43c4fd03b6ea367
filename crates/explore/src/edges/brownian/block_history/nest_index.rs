//! What many sets of nested bands have said of each edge of a block, so that the next need not read them all.
//!
//! The *rank* of such a set is its place among them, from the narrowest band.

use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, End, Patch};
use cablefield_numerics::bits;

/// What stands for the least and for the greatest of no ranks.
const NO_LEAST: i32 = i32::MAX;
const NO_GREATEST: i32 = -1;

/// Ranks, by slot.
pub(in crate::edges::brownian) struct NestIndex {
    /// The least rank at which the edge stayed whole.
    least_whole: [i32; BLOCK],
    /// For each end, the least and the greatest rank at which it has a cut.
    least_cut: [[i32; BLOCK]; 2],
    greatest_cut: [[i32; BLOCK]; 2],
    sets: i32,
}

impl Default for NestIndex {
    fn default() -> Self {
        Self {
            least_whole: [NO_LEAST; BLOCK],
            least_cut: [[NO_LEAST; BLOCK]; 2],
            greatest_cut: [[NO_GREATEST; BLOCK]; 2],
            sets: 0,
        }
    }
}

#[inline(always)]
fn slots_where(ranks: &[i32; BLOCK], holds: impl Fn(i32) -> bool) -> BlockMask {
    let mut slots = [0; BLOCK_WORDS];
    for (word, ranks) in slots.iter_mut().zip(ranks.as_chunks::<64>().0) {
        for (bit, &rank) in ranks.iter().enumerate() {
            *word |= u64::from(holds(rank)) << bit;
        }
    }
    slots
}

impl NestIndex {
    /// Adds a set with these `whole` edges and these cuts. The sets from its rank on move up by one.
    #[inline(always)]
    pub fn insert(&mut self, rank: usize, whole: &BlockMask, cuts: &Patch) {
        let rank = rank as i32;
        if rank < self.sets {
            for ranks in self.least_cut.iter_mut().chain(&mut self.greatest_cut).chain([&mut self.least_whole]) {
                ranks.iter_mut().for_each(|own| *own += i32::from((rank <= *own) & (*own != NO_LEAST)));
            }
        }
        self.sets += 1;
        bits::for_each(whole, |slot| self.least_whole[slot] = self.least_whole[slot].min(rank));
        for end in End::BOTH {
            let least = &mut self.least_cut[end as usize];
            let greatest = &mut self.greatest_cut[end as usize];
            bits::for_each(cuts.cut_towards(end), |slot| {
                least[slot] = least[slot].min(rank);
                greatest[slot] = greatest[slot].max(rank);
            });
        }
    }

    /// The rank of the narrowest band that an edge stayed in.
    #[inline(always)]
    pub fn least_whole(&self, slot: usize) -> Option<usize> {
        let rank = self.least_whole[slot];
        (rank != NO_LEAST).then_some(rank as usize)
    }

    /// The edges that are whole in a set below this rank.
    #[inline(always)]
    pub fn whole_below(&self, rank: usize) -> BlockMask {
        slots_where(&self.least_whole, |own| own < rank as i32)
    }

    /// For each end, the edges that have a cut in a set below this rank.
    #[inline(always)]
    pub fn cut_below(&self, rank: usize) -> [BlockMask; 2] {
        let [tails, heads] = &self.least_cut;
        [slots_where(tails, |own| own < rank as i32), slots_where(heads, |own| own < rank as i32)]
    }

    /// For each end, the edges that have a cut in a set of this rank or a greater one.
    #[inline(always)]
    pub fn cut_from(&self, rank: usize) -> [BlockMask; 2] {
        let [tails, heads] = &self.greatest_cut;
        [slots_where(tails, |own| own >= rank as i32), slots_where(heads, |own| own >= rank as i32)]
    }
}
