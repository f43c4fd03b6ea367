//! Refining whole blocks to an even mesh. The field keeps only the key of an unexplored block, and draws the same
//! values again if it is ever asked about it.

use super::{Page, Path};
use cablefield_bridge::{Space, bridge_from_normals, wrap};
use cablefield_graph::{BLOCK, Edge, Gathered, Spot};
use cablefield_numerics::{Key, add_normals, bits, threads, vectorized};

/// The least number of equal parts of an edge that are no longer than `spacing`, give or take rounding.
#[inline(always)]
pub(crate) fn mesh_parts(length: f64, spacing: f64) -> usize {
    ((length / spacing * (1.0 - 1e-12)).ceil() as usize).max(1)
}

/// The offsets that cut an edge into equal parts, without its ends.
pub(crate) fn mesh_offsets(length: f64, parts: usize) -> impl Iterator<Item = f64> {
    (1..parts).map(move |k| length * (k as f64 / parts as f64))
}

/// The lifted values at the mesh points of a block.
pub(super) struct Mesh {
    starts: Vec<usize>,
    values: Vec<f64>,
}

impl Mesh {
    pub fn draw(path: &Path, block: usize, spacing: f64, key: Key) -> Self {
        let (mut starts, edges, lengths) =
            (vec![0; BLOCK + 1], path.graph.edges_of(block), path.graph.lengths_of(block));
        for slot in 0..BLOCK {
            starts[slot + 1] =
                starts[slot] + if bits::contains(&edges, slot) { mesh_parts(lengths[slot], spacing) - 1 } else { 0 };
        }
        let mut values = vec![0.0; starts[BLOCK]];
        path.fill_blank(block, spacing, key, &mut values, false);
        Self { starts, values }
    }

    pub fn on(&self, slot: usize, length: f64) -> impl Iterator<Item = (Spot, f64)> {
        let values = &self.values[self.starts[slot]..self.starts[slot + 1]];
        mesh_offsets(length, values.len() + 1).map(move |offset| Spot::at(offset, length)).zip(values.iter().copied())
    }
}

impl Path {
    /// Replaces the zeros of each block's slice by the reported values at the mesh points inside its edges.
    pub fn refine(&self, spacing: f64, mut blocks: Vec<(usize, &mut [f64])>) {
        let (mut memory, key) = self.ask();
        blocks.sort_unstable_by_key(|block| block.0);
        let size = blocks.iter().map(|block| block.1.len()).sum();
        threads::map(size, memory.pages.iter_mut().zip(blocks), |(page, (block, values))| {
            let (page, key) = (page.get_or_insert_default(), key.with(block as u64));
            if page.is_blank() {
                self.fill_blank(block, spacing, key, values, self.space == Space::Circle);
                page.remember_mesh(spacing, key);
            } else {
                self.fill_explored(block, page, spacing, key, values);
            }
        });
    }

    fn fill_blank(&self, block: usize, spacing: f64, key: Key, values: &mut [f64], wrapped: bool) {
        let (edges, lengths, mut room, mut lifted) =
            (self.graph.edges_of(block), self.graph.lengths_of(block), Gathered::default(), Vec::new());
        let ends = self.lift_block(block, self.graph.gather(block, &self.values, &mut room), &edges, &mut lifted);
        // Normals are drawn a stretch ahead of the edges, while that stretch is in the cache.
        const AHEAD: usize = 2048;
        let (mut start, mut drawn, mut finished) = (0, 0, 0);
        vectorized!(_ => bits::for_each(&edges, #[inline(always)] |slot| {
            let end = start + mesh_parts(lengths[slot], spacing) - 1;
            while drawn < end {
                let stop = values.len().min(drawn + AHEAD);
                add_normals(&mut values[drawn..stop], 1.0, key.with(drawn as u64));
                drawn = stop;
            }
            bridge_from_normals([ends[0][slot], ends[1][slot]], lengths[slot] / self.beta, &mut values[start..end]);
            if wrapped && (end - finished >= AHEAD || end == values.len()) {
                values[finished..end].iter_mut().for_each(|value| *value = wrap(*value));
                finished = end;
            }
            start = end;
        }));
    }

    fn fill_explored(&self, block: usize, page: &mut Page, spacing: f64, key: Key, values: &mut [f64]) {
        let (mut rng, mut values, mut spots) = (key.stream(), values.iter_mut(), Vec::new());
        for edge in bits::indices(&self.graph.edges_of(block)).map(|slot| Edge::of(block, slot)) {
            let length = self.graph.length(edge);
            spots.clear();
            spots.extend(mesh_offsets(length, mesh_parts(length, spacing)).map(|offset| Spot::at(offset, length)));
            if !spots.is_empty() {
                let report = |value| values.next().into_iter().for_each(|to| *to = self.space.report(value));
                page.own(self, edge).values_at(&spots, &mut rng, report);
            }
        }
    }
}
