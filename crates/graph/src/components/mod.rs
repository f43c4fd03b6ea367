//! The connected components of a set of open edges.
//!
//! On a lattice, consecutive vertices joined along the last axis form a *run*, and only runs are linked. A mask marks
//! where each starts, so counting bits gives a vertex's run. On a network every vertex is a run. Threads each label a
//! *strip* of the runs; a component that crosses a seam has a root in each strip, and a short list merges those.

mod forest;
mod spread;

use crate::graph::Shape;
use crate::{BLOCK_WORDS, Graph, Lattice, Network, Vertex};
use cablefield_numerics::{Bits, bits, memory, threads, vectorized};
use fearless_simd::Simd;
use forest::{Linker, Pending};
use std::ops::Range;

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
        self.sew(seams.concat());
    }

    #[inline(always)]
    fn find_runs(&mut self, lattice: Option<&Lattice>, open: &[u64]) {
        let words = self.vertices.div_ceil(64);
        let mut runs = 0;
        // Whether the last vertex of the word before is joined to the first of this one.
        let mut carry = 0;
        let axis = lattice.map_or(0, |lattice| lattice.sides().len() - 1);
        for word in 0..words {
            let onward = lattice.map_or(0, |lattice| open[lattice.edge_word(word, axis)] & !lattice.last(axis)[word]);
            let starts = !(onward << 1 | carry) & bits::lowest(self.vertices - 64 * word);
            self.starts[word] = starts;
            self.before[word] = runs;
            runs += starts.count_ones();
            carry = onward >> 63;
        }
        self.before[words..].fill(runs);
    }

    /// Lists the merges that the links across seams cause.
    fn sew(&mut self, mut seam: Vec<[u32; 2]>) {
        for run in seam.as_flattened_mut() {
            *run = self.root_in_strip(*run);
        }
        seam.dedup();
        let mut roots: Vec<u32> = seam.as_flattened().to_vec();
        roots.sort_unstable();
        roots.dedup();
        let mut forest: Vec<u32> = (0..roots.len() as u32).collect();
        for link in seam {
            let [a, b] = link.map(|run| roots.partition_point(|&root| root < run) as u32);
            forest::unite(&mut forest, a, b);
        }
        self.merges.clear();
        for (index, &root) in roots.iter().enumerate() {
            forest[index] = forest[forest[index] as usize];
            let first = roots[forest[index] as usize];
            if first != root {
                self.merges.push([root, first]);
            }
        }
    }

    fn runs(&self) -> Runs<'_> {
        Runs { starts: &self.starts, before: &self.before }
    }

    fn run_count(&self) -> usize {
        self.before.last().map_or(0, |&runs| runs as usize)
    }

    #[inline]
    fn root_in_strip(&self, run: u32) -> u32 {
        let first = self.strips.iter().map(|words| self.before[words.start]).rfind(|&first| first <= run).unwrap_or(0);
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

    /// The starts among the 64 vertices from `first`, and the number of runs that start before it.
    #[inline(always)]
    fn window(self, first: Vertex) -> (u64, u32) {
        let (word, shift) = (first / 64, first % 64);
        let (low, high) = (self.starts[word], self.starts[word + 1]);
        (low >> shift | high << 1 << (63 - shift), self.before[word] + (low & !(u64::MAX << shift)).count_ones())
    }

    #[inline(always)]
    fn link_lattice<S: Simd>(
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
        for first in (words.start / BLOCK_WORDS * BLOCK_WORDS..words.end).step_by(BLOCK_WORDS) {
            let block = first.max(words.start)..words.end.min(first + BLOCK_WORDS);
            let farthest = (block.end + lattice.strides()[0].div_ceil(64)).min(words.end);
            linker.admit((self.before[farthest] - own.start) as usize);
            for axis in 0..axes {
                let (stride, wrap) = (lattice.strides()[axis], lattice.wrap(axis));
                let masks = || {
                    open[lattice.edge_word(block.start, axis)..]
                        .iter()
                        .zip(&lattice.last(axis)[block.clone()])
                        .zip(block.clone())
                };
                // Along the last axis, the edges that do not wrap round are inside runs.
                if axis + 1 < axes {
                    for ((edges, last), word) in masks() {
                        if edges & !last != 0 {
                            let heads = self.window(64 * word + stride);
                            let tails = (self.starts[word], self.before[word]);
                            link_word(simd, edges & !last, heads, tails, &own, linker, seam);
                        }
                    }
                }
                let wraps = lattice.wraps(axis) && masks().fold(0, |any, ((edges, last), _)| any | edges & last) != 0;
                if wraps {
                    for ((edges, last), word) in masks() {
                        if edges & last != 0 {
                            // The window of the heads may start before the first vertex, so both start at the first link.
                            let tail = 64 * word + (edges & last).trailing_zeros() as usize;
                            let links = (edges & last) >> (tail % 64);
                            link_word(simd, links, self.window(tail), self.window(tail - wrap), &own, linker, seam);
                        }
                    }
                }
            }
        }
    }
}

/// The first of `marks` in each of the segments that begin at `starts` or at bit 0.
#[inline(always)]
fn first_of_each(marks: u64, starts: u64) -> u64 {
    // Subtracting a segment's lowest bit borrows up to its first mark, or to its last bit.
    marks & !(marks | starts >> 1 | 1 << 63).wrapping_sub(starts | 1)
}

/// Joins the runs of two windows at each bit of `links`.
#[inline(always)]
fn link_word<S: Simd>(
    simd: S,
    links: u64,
    later: (u64, u32),
    earlier: (u64, u32),
    own: &Range<u32>,
    linker: &mut Linker,
    seam: &mut Vec<[u32; 2]>,
) {
    // A link is news only if one of the two runs has changed since the link before.
    let links = first_of_each(links, later.0 | earlier.0);
    let run =
        |(starts, before): (u64, u32), up_to: u64| before.wrapping_add((starts & up_to).count_ones()).wrapping_sub(1);
    if run(earlier, 1) >= own.start && run(later, u64::MAX) < own.end {
        let [later, earlier] = [later, earlier].map(|(starts, before)| (starts, before.wrapping_sub(own.start)));
        linker.link(
            simd,
            links,
            #[inline(always)]
            |up_to| [run(later, up_to), run(earlier, up_to)],
        );
    } else {
        seam.extend(bits::Ones(links).map(|bit| [later, earlier].map(|window| run(window, bits::lowest(bit + 1)))));
    }
}

#[inline(always)]
fn link_network<S: Simd>(simd: S, network: &Network, open: &[u64], linker: &mut Linker) {
    linker.admit(network.vertices);
    for (index, (ends, &word)) in network.ends.chunks(64).zip(open).enumerate() {
        (0..8).for_each(|line| memory::prefetch(&network.ends, 64 * (index + 8) + 8 * line));
        linker.link(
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
