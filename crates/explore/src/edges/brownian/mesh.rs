//! Refining whole blocks to an even mesh. Of a blank block the field keeps only the key, and draws the same values again if
//! it is ever asked about them. Any other block is drawn from its table of gaps, and keeps the values.

use super::all_edges::Room;
use super::{BlockHistory, BrownianEdges};
use crate::edges::Vertices;
use crate::edges::mesh::{self, BlockSpins};
use cablefield_bridge::{EvenBridge, Space, running_sums};
use cablefield_graph::{Blocks, Edge, Slotted, Spot};
use cablefield_numerics::{Key, add_normals, bits, memory, threads, vectorized};
use fearless_simd::{f64x8, prelude::*};
use std::cell::OnceCell;

/// The lifted values at the mesh points inside the edges of a block.
pub(super) struct Mesh {
    spacing: f64,
    pub point_count: usize,
    /// How many of the block's answers came before it.
    pub answers_before: usize,
    values: Values,
    /// Where the values of each slot start, and where the last ones end.
    starts: OnceCell<Vec<usize>>,
}

enum Values {
    /// The block was blank, so they can be drawn from this key at any time.
    Keyed(Key, OnceCell<Vec<f64>>),
    Listed(Vec<f64>),
}

impl Mesh {
    fn new(spacing: f64, counts: &[usize], values: Values) -> Self {
        Self { spacing, point_count: counts.iter().sum(), answers_before: 0, values, starts: OnceCell::new() }
    }

    #[inline]
    fn values(&self, path: &BrownianEdges, block: usize) -> &[f64] {
        match &self.values {
            Values::Listed(values) => values,
            Values::Keyed(key, values) => values.get_or_init(|| {
                let mut values = memory::zeros(self.point_count);
                let counts = mesh::counts(&path.vertices.graph, block, self.spacing);
                let sheet = Sheet { unwritten: &mut values, shown_in: None };
                path.fill_blank(block, &counts, *key, sheet, &mut Room::default());
                values
            }),
        }
    }

    /// Its points, for reading edge by edge.
    #[inline]
    pub fn points(&self, path: &BrownianEdges, block: usize) -> Points<'_> {
        let starts = self.starts.get_or_init(|| {
            let mut total = 0;
            let ends = mesh::counts(&path.vertices.graph, block, self.spacing).into_iter().map(|count| {
                total += count;
                total
            });
            [0].into_iter().chain(ends).collect()
        });
        Points { starts, values: self.values(path, block) }
    }
}

pub(super) struct Points<'a> {
    starts: &'a [usize],
    values: &'a [f64],
}

impl<'a> Points<'a> {
    /// The places and the values inside the edge at a slot, which has this length.
    #[inline(always)]
    pub fn on(&self, slot: usize, length: f64) -> impl Iterator<Item = (Spot, f64)> + use<'a> {
        let values = &self.values[self.starts[slot]..self.starts[slot + 1]];
        values.iter().enumerate().map(move |(k, &value)| (mesh::spot(k + 1, values.len() + 1, length), value))
    }
}

/// A slice that is written edge by edge.
struct Sheet<'a> {
    unwritten: &'a mut [f64],
    /// With a space, it gets the values as users see them, and both ends of each edge. Without, only the lifted ones inside.
    shown_in: Option<Space>,
}

/// Some edges in a row, by columns.
struct Batch<'a> {
    ends: [&'a [f64]; 2],
    /// How many points each has inside.
    counts: &'a [usize],
    /// Which of them are edges, and not empty slots.
    edges: u64,
}

impl Sheet<'_> {
    /// Writes a batch. The values inside are what `inside` makes of the `numbers`, eight at a time: it gets the edge's place
    /// in the batch, how many parts lie before each of the points, and their numbers. This returns how many it used.
    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        simd: S,
        Batch { ends: [tails, heads], counts, edges }: Batch,
        numbers: &[f64],
        inside: impl Fn(usize, f64x8<S>, f64x8<S>) -> f64x8<S>,
    ) -> usize {
        let margin = usize::from(self.shown_in.is_some());
        let space = self.shown_in.unwrap_or(Space::Line);
        let mut unwritten = std::mem::take(&mut self.unwritten);
        let mut unused = numbers;
        for edge in bits::Ones(edges) {
            let count = counts[edge];
            let mut parts = f64x8::load_array(simd, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
            // Loops of any length end at unforeseen branches. So eight are written at a time, and the next edge overwrites the excess.
            let rounded = count.wrapping_add(7) & !7;
            if let Some(numbers) = unused.get(..rounded)
                && let Some(values) = unwritten[margin..].get_mut(..rounded)
            {
                for (numbers, values) in numbers.as_chunks().0.iter().zip(values.as_chunks_mut().0) {
                    *values = *space.report_x8(inside(edge, parts, f64x8::load_array(simd, *numbers)));
                    memory::prefetch(values, 256);
                    parts += 8.0;
                }
            } else {
                for (numbers, values) in unused[..count].chunks(8).zip(unwritten[margin..][..count].chunks_mut(8)) {
                    let eight = *space.report_x8(inside(edge, parts, f64x8::load_array(simd, padded(numbers))));
                    values.copy_from_slice(&eight[..values.len()]);
                    parts += 8.0;
                }
            }
            unused = &unused[count..];
            let (own, rest) = unwritten.split_at_mut(count + 2 * margin);
            if margin == 1 {
                own[0] = tails[edge];
                own[count + 1] = heads[edge];
            }
            unwritten = rest;
        }
        self.unwritten = unwritten;
        numbers.len() - unused.len()
    }
}

#[cold]
fn padded(numbers: &[f64]) -> [f64; 8] {
    std::array::from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0))
}

impl BrownianEdges {
    /// Fills each block's slice with the values on a mesh of its edges, as users see them.
    pub(super) fn refine_by_blocks(&self, spacing: f64, blocks: Vec<BlockSpins>) {
        let Vertices { ref graph, space, .. } = self.vertices;
        let (mut memory, key) = self.ask();
        let size = blocks.iter().map(|(_, values)| values.len()).sum();
        threads::map_with(
            size,
            memory.blocks.iter_mut().zip(blocks),
            Room::default,
            |room, (known, (block, values))| {
                let known = known.get_or_insert_default();
                let key = key.with(block as u64);
                let counts = mesh::counts(graph, block, spacing);
                let mut sheet = Sheet { unwritten: values, shown_in: Some(space) };
                if known.is_blank() {
                    self.fill_blank(block, &counts, key, sheet, room);
                    known.remember_mesh(Mesh::new(spacing, &counts, Values::Keyed(key, OnceCell::new())));
                    return;
                }
                let position = known.meshes().iter().position(|mesh| mesh.spacing == spacing).unwrap_or_else(|| {
                    let values = self.draw_given(block, known, &counts, key, room);
                    known.remember_mesh(Mesh::new(spacing, &counts, Values::Listed(values)));
                    known.meshes().len() - 1
                });
                let mut inside = known.meshes()[position].values(self, block);
                let [tails, heads] = graph.gather(block, &self.vertices.values, &mut room.ends);
                vectorized!(simd => for (word, (counts, edges)) in counts.chunks(64).zip(graph.edges_of(block)).enumerate() {
                    let batch = Batch { ends: [&tails[64 * word..], &heads[64 * word..]], counts, edges };
                    inside = &inside[sheet.write(simd, batch, inside, #[inline(always)] |_, _, values| values)..];
                });
            },
        );
    }

    /// Writes free bridges with these `counts` of points inside.
    fn fill_blank(&self, block: usize, counts: &[usize], key: Key, mut sheet: Sheet, room: &mut Room) {
        /// Normal numbers are drawn this many at a time, just ahead of the edges, so that they stay in the cache.
        const AHEAD: usize = 2048;
        let Vertices { ref graph, beta, .. } = self.vertices;
        let edges = graph.edges_of(block);
        let lengths = graph.lengths_of(block);
        let [tails, heads] = graph.gather(block, &self.vertices.values, &mut room.ends);
        let [_, lifted] = self.lift_block(block, [tails, heads], &edges, &mut room.lifted);
        let total: usize = counts.iter().sum();
        let Room { normals, sums, .. } = room;
        let mut drawn = 0;
        // The numbers from `used` to `ready` are waiting. Some spare places follow them.
        let mut used = 0;
        let mut ready = 0;
        let mut first = 0;
        // Each stage has its own loop, over as many edges as there are numbers for, so that none waits for a division.
        let mut parts = [0.0; 64];
        let mut totals = [0.0; 64];
        let mut slopes = [0.0; 64];
        let mut deviations = [0.0; 64];
        while first < counts.len() {
            if normals.is_empty() || ready < used + counts[first] {
                normals.copy_within(used..ready, 0);
                ready -= used;
                used = 0;
                for numbers in [&mut *normals, &mut *sums] {
                    let missing = (counts[first] + AHEAD.min(total) + 8).saturating_sub(numbers.len());
                    memory::reserve(numbers, missing);
                    numbers.resize(numbers.len() + missing, 0.0);
                }
            }
            while ready < used + counts[first] {
                let new = &mut normals[ready..][..AHEAD.min(total - drawn)];
                new.fill(0.0);
                add_normals(new, 1.0, key.with(drawn as u64));
                drawn += new.len();
                ready += new.len();
            }
            let counts = &counts[first..];
            let (edge_count, point_count) = vectorized!(simd => {
                let mut unsummed = &normals[used..];
                let mut unfilled = &mut sums[..];
                let spare = normals.len() - ready;
                let mut edge_count = 0;
                for ((total, parts), &count) in totals.iter_mut().zip(&mut parts).zip(counts) {
                    if unsummed.len() < count + spare {
                        break;
                    }
                    *total = running_sums(unsummed, count, unfilled);
                    *parts = count as i64 as f64 + 1.0;
                    unsummed = &unsummed[count..];
                    unfilled = &mut unfilled[count..];
                    edge_count += 1;
                }
                let stop = first + edge_count;
                let [tails, heads, lifted, lengths] =
                    [&tails[first..stop], &heads[first..stop], &lifted[first..stop], &lengths[first..stop]];
                for k in 0..tails.len().min(64) {
                    let bridge = EvenBridge::new([tails[k], lifted[k]], lengths[k] / beta, parts[k], totals[k]);
                    slopes[k] = bridge.slope;
                    deviations[k] = bridge.deviation;
                }
                let edges = bits::window(&edges, first as isize) & bits::lowest(edge_count);
                let batch = Batch { ends: [tails, heads], counts, edges };
                let point_count = sheet.write(simd, batch, sums, #[inline(always)] |edge, parts, sums| {
                    parts * slopes[edge % 64] + tails[edge] + sums * deviations[edge % 64]
                });
                (edge_count, point_count)
            });
            first += edge_count;
            used += point_count;
        }
    }

    /// Draws the lifted values at these `counts` of points inside the edges, given what is known.
    fn draw_given(
        &self,
        block: usize,
        known: &mut BlockHistory,
        counts: &[usize],
        key: Key,
        room: &mut Room,
    ) -> Vec<f64> {
        let Vertices { ref graph, beta, .. } = self.vertices;
        let mut values = memory::zeros(counts.iter().sum());
        self.prepare_table(block, known, room);
        known.tabulate(self, block, graph.edges_of(block), room);
        room.table.fill_mesh(counts, beta, key, &mut values);
        let owners = *known.owners();
        if bits::count(&owners) == 0 {
            return values;
        }
        let mut rng = key.named("own").stream();
        let mut first = 0;
        for (slot, &count) in counts.iter().enumerate() {
            if bits::contains(&owners, slot) {
                let edge = Edge::of(block, slot);
                let history = known.own(self, edge);
                for (k, value) in values[first..first + count].iter_mut().enumerate() {
                    *value = history.value_at(mesh::spot(k + 1, count + 1, graph.length(edge)), &mut rng);
                }
            }
            first += count;
        }
        values
    }
}
