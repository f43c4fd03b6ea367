//! Refining whole blocks to an even mesh. The field keeps only the key of an unexplored block, and draws the same
//! values again if it is ever asked about it.

use super::{BlockHistory, BrownianEdges};
use crate::edges::Vertices;
use crate::edges::mesh;
use cablefield_bridge::{Space, bridge_from_normals, wrap};
use cablefield_graph::{BLOCK, Blocks, Edge, Gathered, Slotted, Spot};
use cablefield_numerics::{Key, add_normals, bits, threads, vectorized};

/// The lifted values at the mesh points of a block.
pub(super) struct Mesh {
    spacing: f64,
    /// Where the values of each slot start.
    starts: Vec<usize>,
    values: Vec<f64>,
}

impl Mesh {
    pub fn draw(path: &BrownianEdges, block: usize, spacing: f64, key: Key) -> Self {
        let edges = path.vertices.graph.edges_of(block);
        let lengths = path.vertices.graph.lengths_of(block);
        let mut starts = vec![0; BLOCK + 1];
        for slot in 0..BLOCK {
            let points = if bits::contains(&edges, slot) { mesh::parts(lengths[slot], spacing) - 1 } else { 0 };
            starts[slot + 1] = starts[slot] + points;
        }
        let mut values = vec![0.0; starts[BLOCK]];
        path.fill_blank(block, spacing, key, &mut values, false);
        Self { spacing, starts, values }
    }

    /// The places and the values inside the edge at a slot, which has this length.
    pub fn on(&self, slot: usize, length: f64) -> impl Iterator<Item = (Spot, f64)> {
        let values = &self.values[self.starts[slot]..self.starts[slot + 1]];
        mesh::spots(length, self.spacing).zip(values.iter().copied())
    }
}

impl BrownianEdges {
    /// Replaces the zeros of each block's slice by the reported values at the mesh points inside its edges.
    pub(super) fn refine_by_blocks(&self, spacing: f64, blocks: Vec<(usize, &mut [f64])>) {
        let (mut memory, key) = self.ask();
        let size = blocks.iter().map(|(_, values)| values.len()).sum();
        threads::map(size, memory.blocks.iter_mut().zip(blocks), |(known, (block, values))| {
            let known = known.get_or_insert_default();
            let key = key.with(block as u64);
            if known.is_blank() {
                self.fill_blank(block, spacing, key, values, self.vertices.space == Space::Circle);
                known.remember_mesh(spacing, key);
            } else {
                self.fill_explored(block, known, spacing, key, values);
            }
        });
    }

    fn fill_blank(&self, block: usize, spacing: f64, key: Key, values: &mut [f64], wrapped: bool) {
        let Vertices { ref graph, beta, .. } = self.vertices;
        let edges = graph.edges_of(block);
        let lengths = graph.lengths_of(block);
        let mut room = Gathered::default();
        let mut lifted = Vec::new();
        let ends = self.lift_block(block, graph.gather(block, &self.vertices.values, &mut room), &edges, &mut lifted);
        // The loops over an edge's points end at unforeseen branches, which must not wait for a division as well.
        let counts = mesh::counts(graph, block, spacing);
        // Normals are drawn a stretch ahead of the edges, while that stretch is in the cache.
        const AHEAD: usize = 2048;
        let mut start = 0;
        let mut drawn = 0;
        let mut finished = 0;
        vectorized!(_ => bits::for_each(&edges, #[inline(always)] |slot| {
            let end = start + counts[slot];
            while drawn < end {
                let stop = values.len().min(drawn + AHEAD);
                add_normals(&mut values[drawn..stop], 1.0, key.with(drawn as u64));
                drawn = stop;
            }
            bridge_from_normals([ends[0][slot], ends[1][slot]], lengths[slot] / beta, &mut values[start..end]);
            if wrapped && (end - finished >= AHEAD || end == values.len()) {
                values[finished..end].iter_mut().for_each(|value| *value = wrap(*value));
                finished = end;
            }
            start = end;
        }));
    }

    fn fill_explored(&self, block: usize, known: &mut BlockHistory, spacing: f64, key: Key, values: &mut [f64]) {
        let Vertices { ref graph, space, .. } = self.vertices;
        let mut rng = key.stream();
        let mut values = values.iter_mut();
        for edge in bits::indices(&graph.edges_of(block)).map(|slot| Edge::of(block, slot)) {
            let length = graph.length(edge);
            if mesh::parts(length, spacing) == 1 {
                continue;
            }
            let history = known.own(self, edge);
            for (spot, value) in mesh::spots(length, spacing).zip(&mut values) {
                *value = space.report(history.value_at(spot, &mut rng));
            }
        }
    }
}
