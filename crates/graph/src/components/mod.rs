//! The connected components of a set of open edges.
//!
//! On a lattice, consecutive vertices joined along the last axis form a *run*, and only runs are linked. A mask marks
//! where each starts, so counting bits gives a vertex's run. On a network every vertex is a run. Threads each label a
//! *strip* of the runs; a component that crosses a seam has a root in each strip, and a short list merges those.

mod batch;
mod forest;
mod labels;
mod network;
mod rows;
mod seams;
mod spread;

use crate::graph::Shape;
use crate::{Graph, Lattice, Vertex};
use cablefield_numerics::{Bits, bits, memory, threads, vectorized};
use forest::{Linker, Pending};
use std::ops::Range;

/// Finding a root takes about as long as labelling this many vertices.
const COST_OF_A_ROOT: usize = 16;

/// Which vertices are joined by open edges. It can be relabelled without allocating.
#[derive(Clone, Debug, Default)]
pub struct Components {
    vertices: usize,
    /// The vertices that start a run.
    starts: Vec<u64>,
    /// The number of runs that start before each word, and in all.
    before: Vec<u32>,
    /// For each run, an earlier one of its strip and component, or itself; counted from the strip's first run.
    /// Those of a strip start at the index of its first vertex.
    parents: Vec<u32>,
    /// The words of each strip. It owns the runs that start in them.
    strips: Vec<Range<usize>>,
    /// Roots of strips that are not the first run of their component, in order, with that run.
    merges: Vec<[u32; 2]>,
    flags: Vec<u8>,
    totals: Vec<i64>,
}

impl Components {
    /// The components of the edges marked in `open`.
    pub fn of(graph: &Graph, open: &Bits) -> Self {
        let mut components = Self::default();
        components.relabel(graph, open);
        components
    }

    /// Becomes the components of the edges marked in `open`, which must mark no empty slot.
    pub fn relabel(&mut self, graph: &Graph, open: &Bits) {
        let vertices = graph.vertex_count();
        let words = vertices.div_ceil(64);
        if self.vertices != vertices {
            // A spare word at the end lets 64 bits be read from any vertex.
            let (starts, before) = (memory::zeros(words + 2), memory::zeros(words + 3));
            *self = Self { vertices, starts, before, parents: threads::zeros(64 * words), ..Self::default() };
        }
        vectorized!(_ => self.find_runs(graph.lattice(), open.words()));
        self.strips.clear();
        self.strips.extend(graph.strips(vertices).map(|strip| strip.start.div_ceil(64)..strip.end.div_ceil(64)));
        let runs = Runs { starts: &self.starts, before: &self.before };
        let seams = threads::map(vertices, labels::by_vertices(&self.strips, &mut self.parents), |(words, parents)| {
            let mut seam = Vec::new();
            let own = runs.starting_in(&words);
            let parents = &mut parents[..own.len()];
            match &graph.cables.shape {
                Shape::Lattice(lattice) => vectorized!(simd => {
                    let mut pending: Pending = [[0; _]; _];
                    let mut linker = Linker::new(parents, &mut pending);
                    runs.link_lattice(simd, lattice, open.words(), words, &mut linker, &mut seam);
                    linker.settle(simd);
                }),
                Shape::Network(wiring) => {
                    vectorized!(simd => network::link_network(simd, wiring, open.words(), own.clone(), parents, &mut seam))
                }
            }
            // These parents are still in this thread's cache.
            for run in seam.as_flattened_mut().iter_mut().filter(|run| own.contains(&(**run as usize))) {
                *run = own.start as u32 + forest::root(parents, *run - own.start as u32);
            }
            seam
        });
        self.sew(seams);
    }

    #[inline(always)]
    fn find_runs(&mut self, lattice: Option<&Lattice>, open: &[u64]) {
        let words = self.vertices.div_ceil(64);
        let starts = &mut self.starts[..words];
        match lattice {
            Some(lattice) => rows::mark_starts(lattice, open, starts),
            None => starts.fill(u64::MAX),
        }
        if let Some(last) = starts.last_mut() {
            *last &= bits::lowest((self.vertices - 1) % 64 + 1);
        }
        count_before(&self.starts, &mut self.before);
    }

    fn runs(&self) -> Runs<'_> {
        Runs { starts: &self.starts, before: &self.before }
    }

    fn run_count(&self) -> usize {
        self.before.last().map_or(0, |&runs| runs as usize)
    }

    /// The parents of the runs of the strip with these words.
    fn parents_in(&self, words: &Range<usize>) -> &[u32] {
        &self.parents[64 * words.start..][..self.runs().starting_in(words).len()]
    }

    #[inline]
    fn strip_of(&self, run: u32) -> usize {
        self.strips[1..].partition_point(|words| self.before[words.start] <= run)
    }

    #[inline]
    fn root_in_strip(&self, run: u32) -> u32 {
        let word = self.strips[self.strip_of(run)].start;
        let first = self.before[word];
        first + forest::root(&self.parents[64 * word..], run - first)
    }

    /// A number that two vertices share just if they are in one component. It is `u32::MAX` for an unknown vertex.
    pub fn root(&self, vertex: Vertex) -> u32 {
        if vertex >= self.vertices {
            return u32::MAX;
        }
        let root = self.root_in_strip(self.runs().of(vertex));
        self.merges.binary_search_by_key(&root, |merge| merge[0]).map_or(root, |found| self.merges[found][1])
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        let roots = |words: &Range<usize>| {
            self.parents_in(words).iter().zip(0..).filter(|&(&parent, run)| parent == run).count()
        };
        self.strips.iter().map(roots).sum::<usize>() - self.merges.len()
    }
}

/// Sets the number of bits of `marks` that come before each word, and after those the number in all.
#[inline(always)]
fn count_before(marks: &[u64], before: &mut [u32]) {
    let mut count = 0;
    for (before, word) in before.iter_mut().zip(marks) {
        *before = count;
        count += word.count_ones();
    }
    before[marks.len()] = count;
}

/// The numbering of the runs.
#[derive(Clone, Copy)]
struct Runs<'a> {
    starts: &'a [u64],
    before: &'a [u32],
}

impl Runs<'_> {
    #[inline(always)]
    fn of(self, vertex: Vertex) -> u32 {
        self.before[vertex / 64] + (self.starts[vertex / 64] << (63 - vertex % 64)).count_ones() - 1
    }

    fn starting_in(self, words: &Range<usize>) -> Range<usize> {
        self.before[words.start] as usize..self.before[words.end] as usize
    }

    /// Hands each strip its words and its part of an array over the runs.
    fn share<'a, T>(
        self,
        strips: &[Range<usize>],
        array: &'a mut [T],
    ) -> impl Iterator<Item = (Range<usize>, &'a mut [T])> {
        strips.iter().cloned().zip(threads::parts(array, strips.iter().map(move |words| self.starting_in(words).len())))
    }
}

/// The first of `marks` in each of the segments that begin at `starts` or at bit 0.
#[inline(always)]
fn first_of_each(marks: u64, starts: u64) -> u64 {
    // Subtracting a segment's lowest bit borrows up to its first mark, or to its last bit.
    marks & !(marks | starts >> 1 | 1 << 63).wrapping_sub(starts | 1)
}
