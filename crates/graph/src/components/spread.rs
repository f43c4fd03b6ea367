//! Carrying something from each component to its vertices, or from its vertices to the component.

use super::{COST_OF_A_ROOT, Components, Runs, first_of_each, forest};
use crate::{BLOCK, BLOCK_WORDS};
use cablefield_numerics::{Bits, Key, bits, memory, sum_of, threads, vectorized};
use fearless_simd::{i32x16, mask8x64, mask32x16, prelude::*, u8x64};
use std::cell::Cell;
use std::ops::Range;

/// The flag of the run before the first is read, so flags start at this index.
const FIRST_FLAG: usize = 1;

/// The words of a mask that a thread takes at a time.
const WORDS_A_PIECE: usize = 1024;

impl Components {
    /// Sets `heads` to the vertices of the components whose fair coin shows heads, leaving out those that meet `held`.
    pub fn toss_coins(&mut self, key: Key, held: &Bits, heads: &mut Bits) {
        self.paint(Some(key), held, heads);
    }

    /// The vertices of the components that meet `sources`.
    pub fn reached_from(&mut self, sources: &Bits) -> Bits {
        let mut reached = Bits::new(self.vertices);
        self.paint(None, sources, &mut reached);
        reached
    }

    /// Gives each component a coin, or else 0; the opposite of 0 or of heads if it meets `marked`; and copies that to
    /// its vertices.
    fn paint(&mut self, coins: Option<Key>, marked: &Bits, painted: &mut Bits) {
        let mut all_flags = std::mem::take(&mut self.flags);
        if all_flags.is_empty() {
            all_flags = memory::zeros(FIRST_FLAG + self.vertices + 128);
        }
        let flags = &mut all_flags[FIRST_FLAG..];
        let pieces = flags.as_chunks_mut::<64>().0[..self.run_count().div_ceil(64)].chunks_mut(WORDS_A_PIECE);
        threads::map(self.run_count() / 16, pieces.enumerate(), |(piece, chunks)| {
            vectorized!(simd => for (chunk, index) in chunks.iter_mut().zip(piece * WORDS_A_PIECE..) {
                let heads = mask8x64::from_bitmask(simd, coins.map_or(0, |key| key.bits(index as u64)));
                heads.select(u8x64::splat(simd, 1), u8x64::splat(simd, 0)).store_array(chunk);
            });
        });
        // Bit 1 of a flag says that its component is marked.
        let marked_flag = 2 | u8::from(coins.is_none());
        self.flag_roots(marked, marked_flag, flags);
        for &[root, first] in &self.merges {
            if flags[root as usize] == marked_flag {
                flags[first as usize] = marked_flag;
            }
        }
        for &[root, first] in &self.merges {
            flags[root as usize] = flags[first as usize];
        }

        threads::map(self.vertices, self.runs().share(&self.strips, flags), |(words, flags)| {
            inherit(flags, self.parents_in(&words));
        });
        threads::map(self.vertices, painted.words_mut().chunks_mut(WORDS_A_PIECE).enumerate(), |(piece, words)| {
            let runs = self.starts[piece * WORDS_A_PIECE..].iter().zip(&self.before[piece * WORDS_A_PIECE..]);
            vectorized!(simd => for (word, (&starts, &before)) in words.iter_mut().zip(runs) {
                *word = paint_word(simd, starts, &all_flags[before as usize..][..65]);
            });
        });
        if let Some(last) = painted.words_mut().last_mut() {
            *last &= bits::lowest((self.vertices - 1) % 64 + 1);
        }
        self.flags = all_flags;
    }

    /// Gives `flag` to the root in its strip of each run that meets `marked`.
    fn flag_roots(&self, marked: &Bits, flag: u8, flags: &mut [u8]) {
        let marked = marked.words();
        let count = vectorized!(_ => bits::count(marked));
        if count == 0 {
            return;
        }
        let runs = self.runs();
        let marked_in = |words: &Range<usize>| &marked[words.start.min(marked.len())..words.end.min(marked.len())];
        // A strip's first vertices may belong to a run of an earlier strip.
        for words in &self.strips[1..] {
            if let Some(first) = bits::indices(marked_in(words)).next() {
                flags[self.root_in_strip(runs.of(64 * words.start + first)) as usize] = flag;
            }
        }
        threads::map(count * COST_OF_A_ROOT, runs.share(&self.strips, flags), |(words, flags)| {
            let own = runs.starting_in(&words);
            let parents = self.parents_in(&words);
            vectorized!(_ => for (&marked, word) in marked_in(&words).iter().zip(words.start..) {
                for bit in bits::Ones(first_of_each(marked, runs.starts[word])) {
                    if let Some(run) = runs.of(64 * word + bit).checked_sub(own.start as u32) {
                        flags[forest::root_at_any_depth(parents, run) as usize] = flag;
                    }
                }
            });
        });
    }

    /// Σ over components of (Σ over its vertices of a weight)². `weigh(first, weights)` gives the weights of the
    /// vertices from `first` on, as integers of size at most 2²⁰.
    pub fn sum_of_squared_totals(&mut self, weigh: impl Fn(usize, &mut [i32]) + Sync) -> f64 {
        let mut totals = std::mem::take(&mut self.totals);
        if totals.is_empty() {
            totals = memory::zeros(self.vertices);
        }
        let runs = self.runs();
        let spills = threads::map(self.vertices, runs.share(&self.strips, &mut totals), |(words, totals)| {
            let parents = self.parents_in(&words);
            let spill = vectorized!(simd => add_up_runs(simd, runs, words.clone(), self.vertices, &weigh, totals));
            for (run, &parent) in parents.iter().enumerate().rev() {
                let total = std::mem::take(&mut totals[run]);
                totals[parent as usize] += total;
            }
            spill
        });
        for (words, spill) in self.strips.iter().zip(spills).filter(|(_, spill)| *spill != 0) {
            totals[self.root_in_strip(self.before[words.start] - 1) as usize] += spill;
        }
        for &[root, first] in &self.merges {
            totals[first as usize] += std::mem::take(&mut totals[root as usize]);
        }
        let pieces = totals[..self.run_count()].chunks(64 * WORDS_A_PIECE);
        let sums =
            threads::map(self.run_count() / 2, pieces, |own| sum_of(own, own, |total, _| total as f64 * total as f64));
        self.totals = totals;
        sums.iter().sum()
    }
}

/// Gives each run the flag of its parent, and so of its root.
fn inherit(flags: &mut [u8], parents: &[u32]) {
    let flags = Cell::from_mut(flags).as_slice_of_cells();
    let copy = |runs: &[Cell<u8>], parents: &[u32]| {
        runs.iter().zip(parents).for_each(|(flag, &parent)| flag.set(flags[parent as usize].get()));
    };
    // Eight to a turn of the loop, whose own upkeep would take half the time.
    let (whole, rest) = flags.as_chunks::<8>();
    let (parents, last_parents) = parents.as_chunks::<8>();
    whole.iter().zip(parents).for_each(|(runs, parents)| copy(runs, parents));
    copy(rest, last_parents);
}

/// The vertices of a word whose run has bit 0 of its flag set. `flags` begins with the run before the word's first start.
#[inline(always)]
fn paint_word<S: Simd>(simd: S, starts: u64, flags: &[u8]) -> u64 {
    let own = (u8x64::from_slice(simd, &flags[1..]) & 1).simd_eq(1).to_bitmask();
    let before = u64::from(flags[0] & 1);
    // Put a 1 at each start where the flag changes, and integrate.
    let mut word = deposit(simd, own ^ (own << 1 | before), starts);
    for shift in [1, 2, 4, 8, 16, 32] {
        word ^= word << shift;
    }
    word ^ before.wrapping_neg()
}

/// The low bits of `source`, moved in order to the set bits of `places`.
#[inline(always)]
fn deposit<S: Simd>(_simd: S, source: u64, places: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = _simd.level().as_avx2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn pdep(token: Avx2, source: u64, places: u64) -> u64 {
                std::arch::x86_64::_pdep_u64(source, places)
            }
        );
        return pdep(token, source, places);
    }
    bits::Ones(places).enumerate().fold(0, |word, (k, place)| word | (source >> k & 1) << place)
}

/// Sets the total weight of each run that starts in `words`, and returns the weight that belongs to the run before.
#[inline(always)]
fn add_up_runs<S: Simd>(
    simd: S,
    runs: Runs,
    words: Range<usize>,
    vertices: usize,
    weigh: &impl Fn(usize, &mut [i32]),
    totals: &mut [i64],
) -> i64 {
    let mut weights = [0; BLOCK];
    let mut marks = [0; BLOCK + 17];
    let mut spill = 0;
    // The number of runs that started in earlier blocks.
    let mut done = 0usize;
    for (starts, first) in runs.starts[words.clone()].chunks(BLOCK_WORDS).zip((64 * words.start..).step_by(BLOCK)) {
        let weights = &mut weights[..64 * starts.len()];
        let count = weights.len().min(vertices - first);
        weigh(first, &mut weights[..count]);
        weights[count..].fill(0);
        // The running sum at each start; a run's total is the difference of two of them.
        let mut sum = 0;
        let mut found = 0;
        for (k, weights) in weights.as_chunks::<16>().0.iter().enumerate() {
            let own = i32x16::load_array_ref(simd, weights);
            let starts = (starts[k / 4] >> (16 * (k % 4))) as u16;
            let running = own + own.shift_elements_right::<1>(0);
            let running = running + running.shift_elements_right::<2>(0);
            let running = running + running.shift_elements_right::<4>(0);
            let running = running + running.shift_elements_right::<8>(0);
            (running - own + sum)
                .compress(mask32x16::from_bitmask(simd, starts.into()))
                .store_slice(&mut marks[found..][..16]);
            sum += running[15];
            found += starts.count_ones() as usize;
        }
        marks[found] = sum;
        // What comes before the block's first start belongs to the run before.
        match done.checked_sub(1) {
            Some(run) => totals[run] += i64::from(marks[0]),
            None => spill += i64::from(marks[0]),
        }
        for (total, (start, end)) in totals[done..][..found].iter_mut().zip(marks.iter().zip(&marks[1..])) {
            *total = i64::from(end - start);
        }
        done += found;
    }
    spill
}
