//! The minimum of every edge, which answers at once whether it stays above any level.
//!
//! A minimum is a knot, with both sides of the edge confined above it. A blank block draws its values in vector
//! registers, and their places only when a cut needs them. In any other block each edge draws both, given its history.

use super::block_history::BlockHistory;
use super::edge_history::EdgeHistory;
use super::{BrownianEdges, HEAD, Memory, TAIL};
use crate::edges::{AllMinima, Extreme, Vertices};
use cablefield_bridge::{Gap, free_minima};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Blocks, Edge, Gathered, Graph, Slotted, Spot};
use cablefield_numerics::{Key, bits, memory, threads, vectorized};
use std::sync::Arc;

/// The minima of one block.
pub(super) struct Minima {
    /// Those of all blocks are one array, since large pages are far cheaper to get.
    all: AllMinima,
    block: usize,
    places: Places,
}

enum Places {
    /// The edges were blank, so their places can be drawn from this key at any time.
    Keyed(Key),
    Listed(Vec<Spot>),
}

impl Minima {
    /// Their values, by slot.
    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        &self.all[self.block * BLOCK..][..BLOCK]
    }

    /// The edges that stay at or above a level.
    pub fn at_or_above(&self, level: f64) -> BlockMask {
        let mut edges = [0; BLOCK_WORDS];
        vectorized!(_ => for (word, values) in edges.iter_mut().zip(self.values().as_chunks::<64>().0) {
            for (bit, &value) in values.iter().enumerate() {
                *word |= u64::from(value >= level) << bit;
            }
        });
        edges
    }

    /// Where the minimum of an edge is.
    pub fn place(&self, vertices: &Vertices, edge: Edge) -> Spot {
        match &self.places {
            Places::Listed(places) => places[edge.slot()],
            Places::Keyed(key) => {
                let Vertices { ref graph, beta, .. } = *vertices;
                let length = graph.length(edge);
                let [tail, head] = vertices.end_values(edge);
                let mut rng = key.with(edge.slot() as u64).stream();
                let lowest = Gap::free(tail, head, length / beta).time_of_minimum(self.values()[edge.slot()], &mut rng);
                TAIL.split(HEAD, lowest.before * beta, lowest.after * beta, length)
            }
        }
    }

    /// Draws the places of the whole block, so that no later set draws them again.
    pub fn list_places(&mut self, vertices: &Vertices) {
        let block = self.block;
        if let Places::Keyed(_) = self.places {
            let mut places = vec![TAIL; BLOCK];
            for slot in bits::indices(&vertices.graph.edges_of(block)) {
                places[slot] = self.place(vertices, Edge::of(block, slot));
            }
            self.places = Places::Listed(places);
        }
    }
}

impl BrownianEdges {
    pub(super) fn minima_by_blocks(&self) -> AllMinima {
        let (mut memory, key) = self.ask();
        if let Some(minima) = memory.blocks.iter().flatten().next().and_then(|known| known.minima()) {
            return minima.all.clone();
        }
        let mut all = memory::zeros(memory.blocks.len() * BLOCK);
        let blocks = memory.blocks.iter_mut().zip(all.chunks_mut(BLOCK)).enumerate();
        let size = self.vertices.values.len();
        let places = threads::map_with(size, blocks, Gathered::default, |room, (block, (known, values))| {
            let Vertices { ref graph, beta, .. } = self.vertices;
            let ends = graph.gather(block, &self.vertices.values, room);
            let key = key.with(block as u64);
            let known = known.get_or_insert_default();
            let places = if known.is_blank() {
                free_minima(ends, graph.lengths_of(block), beta, key, values);
                Places::Keyed(key.named("places"))
            } else {
                Places::Listed(self.minima_given(block, known, ends, key, values))
            };
            let empty_slots = graph.edges_of(block).map(|edges| !edges);
            bits::for_each(&empty_slots, |slot| values[slot] = f64::NEG_INFINITY);
            places
        });
        memory.remember_minima(all, places)
    }

    /// Draws the `values` of the minima of a block that has a history, and returns their places.
    fn minima_given(
        &self,
        block: usize,
        known: &mut BlockHistory,
        ends: [&[f64]; 2],
        key: Key,
        values: &mut [f64],
    ) -> Vec<Spot> {
        let mut places = vec![TAIL; ends[0].len()];
        let mut scratch = EdgeHistory::default();
        let mut rng = key.stream();
        for slot in bits::indices(&self.vertices.graph.edges_of(block)) {
            let history = known.recall(self, Edge::of(block, slot), ends.map(|values| values[slot]), &mut scratch);
            (places[slot], values[slot]) = history.extreme(0..history.knots.last(), Extreme::Minimum, &mut rng);
        }
        places
    }
}

impl Memory {
    /// Gives all blocks their minima together, so that a shortage of memory leaves all with them or none.
    fn remember_minima(&mut self, all: Vec<f64>, places: Vec<Places>) -> AllMinima {
        let all = Arc::new(all);
        for (block, (known, places)) in self.blocks.iter_mut().zip(places).enumerate() {
            known.get_or_insert_default().remember_minima(Minima { all: all.clone(), block, places });
        }
        all
    }

    /// Takes the place and the value of each edge's minimum, in the order of their numbers.
    pub(super) fn restore_minima(&mut self, graph: &Graph, minima: Vec<(Spot, f64)>) {
        let mut all = memory::filled(f64::NEG_INFINITY, self.blocks.len() * BLOCK);
        let mut places = memory::collect(self.blocks.iter().map(|_| vec![TAIL; BLOCK]));
        for (edge, (place, value)) in graph.edges().zip(minima) {
            all[edge.index()] = value;
            places[edge.block()][edge.slot()] = place;
        }
        self.remember_minima(all, places.into_iter().map(Places::Listed).collect());
    }
}
