//! The minimum of every edge, which answers at once whether it stays above any level.
//!
//! A minimum is a knot, with both sides of the edge confined above it. A blank block draws its values in vector
//! registers, and their places only when a cut needs them. In any other block each edge draws both, given its history.

use super::block_history::BlockHistory;
use super::edge_history::EdgeHistory;
use super::{BrownianEdges, HEAD, TAIL};
use crate::edges::{BlockMinima, Extreme, Vertices};
use cablefield_bridge::{Gap, free_minima};
use cablefield_graph::{BLOCK_WORDS, BlockMask, Blocks, Edge, Gathered, Slotted, Spot};
use cablefield_numerics::{Key, bits, threads, vectorized};
use std::sync::{Arc, PoisonError};

/// The minima of one block.
pub(super) struct Minima {
    pub values: BlockMinima,
    places: Places,
}

enum Places {
    /// The edges were blank, so their places can be drawn from this key at any time.
    Keyed(Key),
    Listed(Vec<Spot>),
}

impl Minima {
    pub fn listed(values: Vec<f64>, places: Vec<Spot>) -> Self {
        Self { values: Arc::new(values), places: Places::Listed(places) }
    }

    /// The edges that stay at or above a level.
    pub fn at_or_above(&self, level: f64) -> BlockMask {
        let mut edges = [0; BLOCK_WORDS];
        vectorized!(_ => for (word, values) in edges.iter_mut().zip(self.values.as_chunks::<64>().0) {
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
                let lowest = Gap::free(tail, head, length / beta).time_of_minimum(self.values[edge.slot()], &mut rng);
                TAIL.split(HEAD, lowest.before * beta, lowest.after * beta, length)
            }
        }
    }

    /// Draws the places of the whole block, so that no later set draws them again.
    pub fn list_places(&mut self, vertices: &Vertices, block: usize) {
        if let Places::Keyed(_) = self.places {
            let mut places = vec![TAIL; self.values.len()];
            for slot in bits::indices(&vertices.graph.edges_of(block)) {
                places[slot] = self.place(vertices, Edge::of(block, slot));
            }
            self.places = Places::Listed(places);
        }
    }
}

impl BrownianEdges {
    pub(super) fn minima_by_blocks(&self) -> Vec<BlockMinima> {
        let (mut memory, key) = self.ask();
        let blocks = memory.blocks.iter_mut().enumerate();
        threads::map_with(self.vertices.values.len(), blocks, Gathered::default, |room, (block, known)| {
            let known = known.get_or_insert_default();
            if let Some(minima) = known.minima() {
                return minima.values.clone();
            }
            let ends = self.vertices.graph.gather(block, &self.vertices.values, room);
            let key = key.with(block as u64);
            let minima = if known.is_blank() {
                self.minima_if_blank(block, ends, key)
            } else {
                self.minima_given(block, known, ends, key)
            };
            let values = minima.values.clone();
            known.remember_minima(minima);
            values
        })
    }

    pub(super) fn has_only_some_minima(&self) -> bool {
        let memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let drawn = memory.blocks.iter().flatten().filter(|known| known.minima().is_some()).count();
        0 < drawn && drawn < memory.blocks.len()
    }

    fn minima_if_blank(&self, block: usize, ends: [&[f64]; 2], key: Key) -> Minima {
        let Vertices { ref graph, beta, .. } = self.vertices;
        let mut values = free_minima(ends, graph.lengths_of(block), beta, key);
        let empty_slots = graph.edges_of(block).map(|edges| !edges);
        bits::for_each(&empty_slots[..values.len() / 64], |slot| values[slot] = f64::NEG_INFINITY);
        Minima { values: Arc::new(values), places: Places::Keyed(key.named("places")) }
    }

    fn minima_given(&self, block: usize, known: &mut BlockHistory, ends: [&[f64]; 2], key: Key) -> Minima {
        let mut values = vec![f64::NEG_INFINITY; ends[0].len()];
        let mut places = vec![TAIL; ends[0].len()];
        let mut scratch = EdgeHistory::default();
        let mut rng = key.stream();
        for slot in bits::indices(&self.vertices.graph.edges_of(block)) {
            let history = known.recall(self, Edge::of(block, slot), ends.map(|values| values[slot]), &mut scratch);
            (places[slot], values[slot]) = history.extreme(0..history.knots.len() - 1, Extreme::Minimum, &mut rng);
        }
        Minima::listed(values, places)
    }
}
