//! What many first passage sets have said of each edge of a block, so that the next need not read them all.

use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, End, Patch};
use cablefield_numerics::bits;

/// Levels, by slot. Where there is none, a highest is −∞ and a lowest is ∞.
pub(in crate::edges::brownian) struct LevelIndex {
    /// The highest level that the edge stayed above.
    pub highest_stayed: [f64; BLOCK],
    /// For each end, the highest and the lowest level at which it has a cut.
    highest_cut: [[f64; BLOCK]; 2],
    lowest_cut: [[f64; BLOCK]; 2],
}

impl Default for LevelIndex {
    fn default() -> Self {
        Self {
            highest_stayed: [f64::NEG_INFINITY; BLOCK],
            highest_cut: [[f64::NEG_INFINITY; BLOCK]; 2],
            lowest_cut: [[f64::INFINITY; BLOCK]; 2],
        }
    }
}

#[inline(always)]
fn slots_where(levels: &[f64; BLOCK], holds: impl Fn(f64) -> bool) -> BlockMask {
    let mut slots = [0; BLOCK_WORDS];
    for (word, levels) in slots.iter_mut().zip(levels.as_chunks::<64>().0) {
        for (bit, &level) in levels.iter().enumerate() {
            *word |= u64::from(holds(level)) << bit;
        }
    }
    slots
}

impl LevelIndex {
    /// Adds the block's part of the first passage set of a level.
    pub fn add(&mut self, level: f64, patch: &Patch) {
        bits::for_each(patch.whole_edges(), |slot| self.highest_stayed[slot] = self.highest_stayed[slot].max(level));
        for end in End::BOTH {
            let highest = &mut self.highest_cut[end as usize];
            let lowest = &mut self.lowest_cut[end as usize];
            bits::for_each(patch.cut_towards(end), |slot| {
                highest[slot] = highest[slot].max(level);
                lowest[slot] = lowest[slot].min(level);
            });
        }
    }

    /// The edges that are known to stay at or above a level.
    #[inline(always)]
    pub fn staying(&self, level: f64) -> BlockMask {
        slots_where(&self.highest_stayed, |own| own >= level)
    }

    /// The edges that are known to go below it.
    #[inline(always)]
    pub fn leaving(&self, level: f64) -> BlockMask {
        let tails = slots_where(&self.lowest_cut[0], |own| own <= level);
        let heads = slots_where(&self.lowest_cut[1], |own| own <= level);
        std::array::from_fn(|k| tails[k] | heads[k])
    }

    /// For each end, the edges that have a cut at this level or a higher one.
    #[inline(always)]
    pub fn with_front(&self, level: f64) -> [BlockMask; 2] {
        let [tails, heads] = &self.highest_cut;
        [slots_where(tails, |own| own >= level), slots_where(heads, |own| own >= level)]
    }

    /// For each end, the edges that have a cut at a lower level.
    #[inline(always)]
    pub fn with_stop(&self, level: f64) -> [BlockMask; 2] {
        let [tails, heads] = &self.lowest_cut;
        [slots_where(tails, |own| own < level), slots_where(heads, |own| own < level)]
    }
}
