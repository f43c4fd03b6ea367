//! The holes of a subset: the components of its complement.

use super::{Labelled, Members, Subset, SubsetBuilder};
use crate::{BlockMask, Blocks, Components, Cut, Edge, End, Patch, Point, Slotted, Stretch, Stretches};
use cablefield_numerics::{Bits, bits, memory};
use std::sync::{Arc, OnceLock};

/// The components of what lies outside a subset. Those with a vertex come first, in the order of their first vertices,
/// and then those inside one edge, in the order of the edges.
#[derive(Clone, Debug)]
pub struct SubsetHoles {
    /// The complement, which is open: it lacks its cuts, and so the vertices at which it has one.
    open: Subset,
    labels: Vec<u32>,
    with_vertices: usize,
    inside_edges: Vec<(Edge, Stretch)>,
    members: OnceLock<Members>,
}

impl SubsetHoles {
    /// The outside of a subset. `value_beyond` gives the value that a cut has on its other side.
    pub fn new(subset: &Subset, value_beyond: impl Fn(Edge, Cut) -> f64) -> Self {
        let graph = subset.graph();
        let inside = Bits::from_indices(graph.vertex_count(), subset.vertices());
        let mut outside = inside.clone();
        for (k, word) in outside.words_mut().iter_mut().enumerate() {
            *word = !*word & bits::lowest(graph.vertex_count() - 64 * k);
        }

        let mut untouched = graph.all_edges();
        let mut patches = Vec::new();
        let mut cuts = Vec::new();
        let empty = Arc::default();
        for (block, whole) in untouched.words_mut().as_chunks_mut().0.iter_mut().enumerate() {
            memory::check();
            let own: &Patch = subset.patches.get(&block).unwrap_or(&empty);
            *whole = std::array::from_fn(|k| whole[k] & !own.whole[k] & !own.cut_edges()[k]);
            let turned =
                |cut: Cut| Cut { side: cut.side.other(), value: value_beyond(Edge::of(block, cut.slot), cut), ..cut };
            cuts.clear();
            cuts.extend(own.cuts().map(turned));
            if *whole != BlockMask::default() || !cuts.is_empty() {
                patches.push((block, Arc::new(Patch::from_cuts(*whole, &cuts))));
            }
        }
        let open = Subset::from_patches(graph, &outside, patches);
        let (labels, with_vertices) = Components::of(graph, &untouched).into_labels(&inside);
        let inside_edges = memory::collect(open.islands());
        Self { open, labels, with_vertices, inside_edges, members: OnceLock::new() }
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.with_vertices + self.inside_edges.len()
    }

    /// The component of each vertex, which is `u32::MAX` for one of the subset.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The length of each component.
    pub fn lengths(&self) -> Vec<f64> {
        let subsets = std::slice::from_ref(&self.open);
        let mut lengths = Labelled { subsets, labels: &self.labels, count: self.count() }.lengths();
        for (length, &(edge, [(from, _), (to, _)])) in lengths[self.with_vertices..].iter_mut().zip(&self.inside_edges)
        {
            *length = from.to(to, self.open.graph.length(edge));
        }
        lengths
    }

    /// The closure of the component with this number, which is below the count.
    pub fn closure(&self, number: usize) -> Subset {
        if number < self.with_vertices {
            let members = self.members.get_or_init(|| Members::new(&self.labels, self.with_vertices));
            return closure(members.part_of(&self.open, [number]));
        }
        let (edge, [(from, start), (to, end)]) = self.inside_edges[number - self.with_vertices];
        let cut =
            |spot, side, value: Option<f64>| Cut { slot: edge.slot(), spot, side, value: value.unwrap_or_default() };
        let patch = Patch::from_cuts(BlockMask::default(), &[cut(from, End::Head, start), cut(to, End::Tail, end)]);
        closure(Subset::from_patches(&self.open.graph, &Bits::default(), [(edge.block(), Arc::new(patch))]))
    }
}

/// An open set with its cuts. One at a vertex brings that vertex in, and two at one place close up.
fn closure(open: Subset) -> Subset {
    let mut builder = SubsetBuilder::from(open.clone());
    let mut previous = None;
    for (edge, cut) in open.cuts() {
        if let Point::Vertex(vertex) = open.graph.point_at(edge, cut.spot) {
            builder.add_vertex_with_ends(vertex, cut.value);
        } else if previous == Some((edge, cut.spot)) {
            builder.add_stretch(edge, [(cut.spot, Some(cut.value)); 2]);
        }
        previous = Some((edge, cut.spot));
    }
    builder.snapshot()
}
