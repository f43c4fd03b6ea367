//! The components of a subset, where each vertex has the number of its component as a label.
//!
//! A table of all components takes one pass over the subset, and one component is then taken out at the cost of its size.

use super::Subset;
use crate::{BLOCK, BlockMask, Blocks, Cut, Edge, End, Gathered, Patch, Slotted, Stretch, Stretches, Vertex};
use cablefield_numerics::{bits, memory};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Disjoint subsets, whose components are numbered from 0 by the labels of their vertices.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    /// The subsets, of which there is at least one.
    pub subsets: &'a [Subset],
    /// For each vertex of the graph, its component. A vertex that is in none has a label beyond the count.
    pub labels: &'a [u32],
    /// The number of components.
    pub count: usize,
}

impl Labelled<'_> {
    /// The length of each component.
    pub fn lengths(self) -> Vec<f64> {
        let mut lengths = memory::zeros(self.count);
        self.for_each_stretch(|label, _, length, [(from, _), (to, _)]| lengths[label] += from.to(to, length));
        lengths
    }

    /// Visits each stretch that reaches a vertex, with the label of that, and its edge with the length of that.
    #[inline]
    pub(super) fn for_each_stretch(self, mut visit: impl FnMut(usize, Edge, f64, Stretch)) {
        let mut room = Gathered::default();
        for subset in self.subsets {
            for (block, patch) in subset.patches_in_order() {
                let [tails, heads] = subset.graph.gather(block, self.labels, &mut room);
                let lengths = subset.graph.lengths_of(block);
                for (slot, stretch) in patch.all_stretches() {
                    let label = match stretch {
                        [(_, None), _] => tails[slot] as usize,
                        [_, (_, None)] => heads[slot] as usize,
                        _ => continue,
                    };
                    if label < self.count {
                        visit(label, Edge::of(block, slot), lengths[slot], stretch);
                    }
                }
            }
        }
    }
}

/// The vertices that have each label.
#[derive(Clone, Debug)]
pub struct Members {
    /// Those of one label after another, each in order.
    vertices: Vec<u32>,
    /// Where those of each label start, and where the last end.
    starts: Vec<u32>,
}

impl Members {
    /// The number of vertices that have each label below `count`.
    pub fn sizes(labels: &[u32], count: usize) -> Vec<usize> {
        let mut sizes = memory::zeros(count);
        for &label in labels {
            if let Some(size) = sizes.get_mut(label as usize) {
                *size += 1;
            }
        }
        sizes
    }

    /// Sorts the vertices by their labels. Those with a label from `count` on are left out.
    pub fn new(labels: &[u32], count: usize) -> Self {
        let mut starts: Vec<u32> = memory::zeros(count + 1);
        for (label, size) in Self::sizes(labels, count).into_iter().enumerate() {
            starts[label + 1] = starts[label] + size as u32;
        }
        let mut vertices = memory::zeros(starts[count] as usize);
        let mut free = memory::copy(&starts[..count]);
        for (&label, vertex) in labels.iter().zip(0..) {
            if let Some(place) = free.get_mut(label as usize) {
                vertices[*place as usize] = vertex;
                *place += 1;
            }
        }
        Self { vertices, starts }
    }

    /// The vertices with this label, in order.
    pub fn of(&self, label: usize) -> impl Iterator<Item = Vertex> + '_ {
        let own = self.starts[label] as usize..self.starts[label + 1] as usize;
        self.vertices[own].iter().map(|&vertex| vertex as usize)
    }

    /// The components of `subset` that have these labels.
    pub fn part_of(&self, subset: &Subset, labels: impl IntoIterator<Item = usize>) -> Subset {
        let mut vertices = memory::collect(labels.into_iter().flat_map(|label| self.of(label)));
        vertices.sort_unstable();
        vertices.dedup();
        subset.hanging_on(&vertices)
    }
}

impl Subset {
    /// Some of its vertices, which are in order, with its stretches that reach them.
    fn hanging_on(&self, vertices: &[Vertex]) -> Self {
        let mut pages = BTreeMap::new();
        // Twice the index of an edge, plus the end at which it is met.
        let mut ends = Vec::new();
        for on_page in vertices.chunk_by(|a, b| a / BLOCK == b / BLOCK) {
            let mut words = BlockMask::default();
            for &vertex in on_page {
                bits::insert(&mut words, vertex % BLOCK);
                self.graph.for_each_incident(vertex, |edge, end| memory::push(&mut ends, 2 * edge.0 + end as usize));
            }
            pages.insert(on_page[0] / BLOCK, Arc::new(words));
        }
        ends.sort_unstable();

        let mut patches = BTreeMap::new();
        let mut cuts: Vec<Cut> = Vec::new();
        for in_block in ends.chunk_by(|a, b| Edge(a / 2).block() == Edge(b / 2).block()) {
            memory::check();
            let block = Edge(in_block[0] / 2).block();
            let Some(patch) = self.patches.get(&block) else { continue };
            let mut whole = BlockMask::default();
            cuts.clear();
            for &number in in_block {
                let slot = Edge(number / 2).slot();
                if bits::contains(&patch.whole, slot) {
                    bits::insert(&mut whole, slot);
                } else if End::BOTH[number % 2] == End::Tail {
                    cuts.extend(patch.cuts_of(slot).next());
                } else {
                    cuts.extend(patch.cuts_of(slot).last());
                }
            }
            patches.insert(block, Arc::new(Patch::from_cuts(whole, &cuts)));
        }
        Self { graph: self.graph.clone(), vertices: pages, patches }
    }
}
