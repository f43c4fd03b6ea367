//! The walk on any graph, by Walker's alias method: a step is one look into a table, whatever the lengths and the degree.

use super::{Ground, pick};
use cablefield_graph::{BLOCK, Blocks, Edge, Graph, Slotted, Vertex};
use cablefield_numerics::{Bits, Error, memory, unwind};

pub(crate) struct Table {
    roots: Bits,
    /// Where the entries of each vertex start, and where the last end.
    starts: Vec<u32>,
    /// One for each end of an edge.
    entries: Vec<Entry>,
    mean_stays: Vec<f64>,
}

/// A step picks an entry of its vertex uniformly, and takes its first way if further bits are at most its `share`.
#[derive(Clone, Copy, Default)]
struct Entry {
    share: u64,
    /// The entry's own way, and its alias.
    ways: [Way; 2],
}

#[derive(Clone, Copy, Default)]
struct Way {
    /// The index of its edge.
    edge: u32,
    end: u32,
}

fn edge_of(index: u32) -> Edge {
    Edge::of(index as usize / BLOCK, index as usize % BLOCK)
}

impl Table {
    pub fn new(graph: &Graph, beta: f64) -> Self {
        if graph.block_count() * BLOCK >= 1 << 31 {
            unwind::raise(Error::TooLarge("only a box can have a loop soup on 2^31 edges or more".into()));
        }
        let vertices = graph.vertex_count();
        let mut starts: Vec<u32> = memory::zeros(vertices + 1);
        for vertex in graph.edges().flat_map(|edge| graph.ends(edge)) {
            starts[vertex] += 1;
        }
        // For now each is where the vertex's entries end. Filling them from there brings it back to their start.
        for vertex in 0..vertices {
            starts[vertex + 1] += starts[vertex];
        }
        let mut entries = memory::filled(Entry::default(), 2 * graph.edge_count());
        for edge in graph.edges() {
            let [tail, head] = graph.ends(edge);
            for [from, end] in [[tail, head], [head, tail]] {
                starts[from] -= 1;
                let way = Way { edge: edge.index() as u32, end: end as u32 };
                entries[starts[from] as usize] = Entry { share: u64::MAX, ways: [way; 2] };
            }
        }

        let mut mean_stays = memory::zeros(vertices);
        let mut weights = Vec::new();
        for (vertex, mean_stay) in mean_stays.iter_mut().enumerate() {
            let own = &mut entries[starts[vertex] as usize..starts[vertex + 1] as usize];
            weights.clear();
            weights.extend(own.iter().map(|entry| beta / graph.length(edge_of(entry.ways[0].edge))));
            *mean_stay = weights.iter().sum::<f64>().recip();
            weights.iter_mut().for_each(|weight| *weight *= *mean_stay * own.len() as f64);
            give_aliases(own, &mut weights);
        }
        let free = (0..vertices).filter(|&vertex| !graph.boundary_mask().contains(vertex));
        Self { roots: Bits::from_indices(vertices, free), starts, entries, mean_stays }
    }
}

/// Fills up each entry whose weight is below their mean of 1 with the way of a heavier one.
fn give_aliases(entries: &mut [Entry], weights: &mut [f64]) {
    let (mut light, mut heavy): (Indices, Indices) = (0..entries.len()).partition(|&index| weights[index] < 1.0);
    while let (Some(&giver), Some(taker)) = (heavy.last(), light.pop()) {
        entries[taker].share = (weights[taker] * 2f64.powi(64)) as u64;
        entries[taker].ways[1] = entries[giver].ways[0];
        weights[giver] -= 1.0 - weights[taker];
        if weights[giver] < 1.0 {
            heavy.pop();
            light.push(giver);
        }
    }
}

type Indices = smallvec::SmallVec<[usize; 16]>;

impl Ground for Table {
    const SPACING: usize = 1;

    fn roots(&self) -> &Bits {
        &self.roots
    }

    fn reach(&self) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn step(&self, from: Vertex, bits: u64) -> (Edge, Vertex) {
        let (edge, end) = self.advance(from, bits);
        (edge_of(edge), end)
    }

    #[inline(always)]
    fn advance(&self, from: Vertex, bits: u64) -> (u32, Vertex) {
        let start = self.starts[from] as usize;
        let (index, rest) = pick((self.starts[from + 1] as usize).wrapping_sub(start), bits);
        let Entry { share, ways: [own, alias] } = self.entries[start.wrapping_add(index)];
        let way = std::hint::select_unpredictable(rest <= share, own, alias);
        (way.edge, way.end as usize)
    }

    #[inline(always)]
    fn edges(&self, _: Vertex, choice: u32) -> impl IntoIterator<Item = Edge> {
        [edge_of(choice)]
    }

    fn add_crossings_at(&self, first: Vertex, crossings: &[u32], sums: &mut [u32]) {
        for (sum, range) in sums.iter_mut().zip(self.starts[first..].windows(2)) {
            let own = &self.entries[range[0] as usize..range[1] as usize];
            *sum = own.iter().fold(*sum, |sum, entry| sum.wrapping_add(crossings[entry.ways[0].edge as usize]));
        }
    }

    fn mean_stays(&self, first: Vertex) -> &[f64] {
        &self.mean_stays[first..]
    }
}
