//! The connected components of a set of open edges.
//!
//! On a lattice, consecutive vertices joined along the last axis form a *run*, and only runs are linked. A mask marks
//! where each starts, so counting bits gives a vertex's run. On a network every vertex is a run. Threads each label a
//! *strip* of the runs; a component that crosses a seam has a root in each strip, and a short list merges those.

mod batch;
mod forest;
mod rows;
mod seams;
mod spread;

use crate::graph::Shape;
use crate::{Graph, Lattice, Network, Vertex};
use cablefield_numerics::{Bits, bits, memory, threads, vectorized};
use fearless_simd::Simd;
use forest::{Linker, Pending};
use std::ops::Range;

/// Finding a root takes about as long as labelling this many vertices.
const COST_OF_A_ROOT: usize = 4;

/// Which vertices are joined by open edges. It can be relabelled without allocating.
#[derive(Clone, Debug, Default)]
pub struct Components {
    vertices: usize,
    /// The vertices that start a run.
    starts: Vec<u64>,
    /// The number of runs that start before each word, and in all.
    before: Vec<u32>,
    /// For each run, an earlier one of its strip and component, or itself; counted from the strip's first run.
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
        let (vertices, words) = (graph.vertex_count(), graph.vertex_count().div_ceil(64));
        if self.vertices != vertices {
            // A spare word at the end lets 64 bits be read from any vertex.
            let (starts, before) = (memory::zeros(words + 2), memory::zeros(words + 3));
            *self = Self { vertices, starts, before, parents: memory::zeros(vertices + 8), ..Self::default() };
        }
        vectorized!(_ => self.find_runs(graph.lattice(), open.words()));
        let threads = if graph.lattice().is_some() { threads::count(vertices) } else { 1 };
        self.strips.clear();
        self.strips.extend((0..threads).map(|strip| words * strip / threads..words * (strip + 1) / threads));
        let runs = Runs { starts: &self.starts, before: &self.before };
        let seams = threads::map(vertices, runs.share(&self.strips, &mut self.parents), |(words, parents)| {
            let mut seam = Vec::new();
            let mut pending: Pending = [[0; _]; _];
            vectorized!(simd => {
                let mut linker = Linker::new(parents, &mut pending);
                match &graph.cables.shape {
                    Shape::Lattice(lattice) => runs.link_lattice(simd, lattice, open.words(), words, &mut linker, &mut seam),
                    Shape::Network(wiring) => link_network(simd, &wiring.list, open.words(), &mut linker),
                }
                linker.settle(simd);
            });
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

    #[inline]
    fn root_in_strip(&self, run: u32) -> u32 {
        let strip = self.strips[1..].partition_point(|words| self.before[words.start] <= run);
        let first = self.before[self.strips[strip].start];
        first + forest::root(&self.parents[first as usize..], run - first)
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
            let parents = &self.parents[self.runs().starting_in(words)];
            parents.iter().zip(0..).filter(|&(&parent, run)| parent == run).count()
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
        mut array: &'a mut [T],
    ) -> impl Iterator<Item = (Range<usize>, &'a mut [T])> {
        strips
            .iter()
            .map(move |words| (words.clone(), array.split_off_mut(..self.starting_in(words).len()).unwrap_or_default()))
    }
}

/// The first of `marks` in each of the segments that begin at `starts` or at bit 0.
#[inline(always)]
fn first_of_each(marks: u64, starts: u64) -> u64 {
    // Subtracting a segment's lowest bit borrows up to its first mark, or to its last bit.
    marks & !(marks | starts >> 1 | 1 << 63).wrapping_sub(starts | 1)
}

#[inline(always)]
fn link_network<S: Simd>(simd: S, network: &Network, open: &[u64], linker: &mut Linker) {
    linker.admit(network.vertices);
    for (index, (ends, &word)) in network.ends.chunks(64).zip(open).enumerate() {
        (0..8).for_each(|line| memory::prefetch(&network.ends, 64 * (index + 8) + 8 * line));
        // Edges come in any order, so parents are often out of date. Two steps find more links that need no merge.
        linker.link::<S, 2>(
            simd,
            word,
            #[inline(always)]
            |up_to| {
                let [a, b] = ends[up_to.count_ones() as usize - 1];
                [a.max(b), a.min(b)]
            },
        );
    }
}
