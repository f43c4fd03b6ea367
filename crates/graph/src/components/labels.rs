//! Numbering the components in the order of their first vertices.
//!
//! A strip's parents lie where its labels will. They turn into the labels of its runs, and those into the labels of its
//! vertices. Only the labels that come from an earlier strip are worked out beforehand.

use super::{Components, Runs, count_before};
use cablefield_numerics::{Bits, bits, memory, threads, vectorized};
use fearless_simd::{prelude::*, u32x8, u32x16};
use std::ops::Range;

/// The parent, and the label, of a vertex that is left out.
const NONE: u32 = u32::MAX;

/// The runs of a strip that are the first of their components.
struct Leaders {
    marks: Vec<u64>,
    before: Vec<u32>,
}

impl Components {
    /// The component of each vertex, numbered from 0 in the order of their first vertices, and the number of components.
    /// The vertices `left_out`, which must be isolated, get `u32::MAX`.
    pub fn into_labels(mut self, left_out: &Bits) -> (Vec<u32>, usize) {
        let runs = Runs { starts: &self.starts, before: &self.before };
        let leaders = threads::map(self.vertices, by_vertices(&self.strips, &mut self.parents), |(words, parents)| {
            let own = runs.starting_in(&words);
            vectorized!(simd => {
                for (&left_out, word) in left_out.words().iter().skip(words.start).zip(words) {
                    bits::Ones(left_out).for_each(|bit| parents[runs.of(64 * word + bit) as usize - own.start] = NONE);
                }
                Leaders::find(simd, parents, &own, merges_in(&self.merges, &own))
            })
        });
        let mut firsts = vec![0];
        leaders.iter().for_each(|own| firsts.push(firsts[firsts.len() - 1] + own.count()));

        let label_of = |leader: u32| {
            let strip = self.strip_of(leader);
            let Leaders { marks, before } = &leaders[strip];
            firsts[strip] + Runs { starts: marks, before }.of((leader - self.before[self.strips[strip].start]) as usize)
        };
        let merged = memory::collect(self.merges.iter().map(|&[root, leader]| [root, label_of(leader)]));
        let label_before = |words: &Range<usize>| {
            let goes_on = !words.is_empty() && self.starts[words.start] & 1 == 0;
            if goes_on { label_of(self.root(64 * words.start)) } else { NONE }
        };
        let labels_before = Vec::from_iter(self.strips.iter().map(label_before));

        let strips = by_vertices(&self.strips, &mut self.parents).enumerate();
        threads::map(self.vertices, strips, |(strip, (words, labels))| {
            let own = runs.starting_in(&words);
            label_runs(&mut labels[..own.len()], own.start, firsts[strip], merges_in(&merged, &own));
            vectorized!(simd => label_vertices(simd, runs, words, labels_before[strip], labels));
        });
        self.parents.truncate(self.vertices);
        (self.parents, firsts[leaders.len()] as usize)
    }
}

/// Hands each strip its words and its part of an array over the vertices of all words.
pub(super) fn by_vertices<'a>(
    strips: &[Range<usize>],
    array: &'a mut [u32],
) -> impl Iterator<Item = (Range<usize>, &'a mut [u32])> {
    strips.iter().cloned().zip(threads::parts(array, strips.iter().map(|words| 64 * words.len())))
}

/// Those of `merges` whose root is among `runs`.
fn merges_in<'a>(merges: &'a [[u32; 2]], runs: &Range<usize>) -> &'a [[u32; 2]] {
    let first_from = |run: usize| merges.partition_point(|&[root, _]| (root as usize) < run);
    &merges[first_from(runs.start)..first_from(runs.end)]
}

impl Leaders {
    /// The roots among the runs `own` that are not merged into another.
    #[inline(always)]
    fn find<S: Simd>(simd: S, parents: &[u32], own: &Range<usize>, merges: &[[u32; 2]]) -> Self {
        let mut marks = memory::zeros(own.len().div_ceil(64));
        let mut runs = u32x16::from_fn(simd, |lane| lane as u32);
        for (word, (marks, parents)) in marks.iter_mut().zip(parents.as_chunks::<64>().0).enumerate() {
            for (k, parents) in parents.as_chunks::<16>().0.iter().enumerate() {
                *marks |= u32x16::load_array_ref(simd, parents).simd_eq(runs).to_bitmask() << (16 * k);
                runs += 16;
            }
            *marks &= bits::lowest(own.len() - 64 * word);
        }
        merges.iter().for_each(|&[root, _]| bits::remove(&mut marks, root as usize - own.start));
        let mut before = memory::zeros(marks.len() + 1);
        count_before(&marks, &mut before);
        Self { marks, before }
    }

    fn count(&self) -> u32 {
        self.before[self.marks.len()]
    }
}

/// Replaces the parents of a strip's runs by their labels. Its roots take those from `next` on, but for the `merged`.
fn label_runs(labels: &mut [u32], first_run: usize, mut next: u32, merged: &[[u32; 2]]) {
    let mut label = |labels: &mut [u32], runs: Range<usize>| {
        for run in runs {
            let parent = labels[run] as usize;
            let is_root = parent == run;
            labels[run] = std::hint::select_unpredictable(is_root, next, labels[run.min(parent)]);
            next += u32::from(is_root);
        }
    };
    let mut done = 0;
    for &[root, own] in merged {
        let root = root as usize - first_run;
        label(labels, done..root);
        labels[root] = own;
        done = root + 1;
    }
    label(labels, done..labels.len());
}

/// Replaces the labels of a strip's runs by those of its vertices, from the last to the first. Those before its first
/// start have `label_before`.
#[inline(always)]
fn label_vertices<S: Simd>(simd: S, runs: Runs, words: Range<usize>, label_before: u32, labels: &mut [u32]) {
    let starts = &runs.starts[words.clone()];
    let first_start = bits::indices(starts).next().unwrap_or(labels.len());
    let run_of = |vertex: usize| (runs.of(64 * words.start + vertex) - runs.before[words.start]) as usize;
    for first in (first_start.next_multiple_of(8)..labels.len()).step_by(8).rev() {
        let later_starts = (starts[first / 64] >> (first % 64)) as u32 & 0xFE;
        let ranks = (u32x8::load_array(simd, [0, 3, 7, 15, 31, 63, 127, 255]) & later_starts).count_ones();
        let own = u32x8::from_slice(simd, &labels[run_of(first)..][..8]);
        own.swizzle_dyn((ranks * 0x0404_0404 + 0x0302_0100).to_bytes()).store_slice(&mut labels[first..][..8]);
    }
    for vertex in (first_start..first_start.next_multiple_of(8)).rev() {
        labels[vertex] = labels[run_of(vertex)];
    }
    labels[..first_start].fill(label_before);
}
