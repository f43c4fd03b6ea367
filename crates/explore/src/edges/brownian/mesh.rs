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

impl Sheet<'_> {
    /// Writes an edge with these `ends`. Its values inside are the first `count` of the `numbers`, or those of a `bridge`
    /// that has them as its running sums.
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, ends: [f64; 2], count: usize, numbers: &[f64], bridge: Option<EvenBridge>) {
        let margin = usize::from(self.shown_in.is_some());
        let space = self.shown_in.unwrap_or(Space::Line);
        let inside = &mut self.unwritten[margin..];
        // Loops of any length end at unforeseen branches. So eight are written at a time, and the next edge overwrites the excess.
        let mut k = f64x8::load_array(simd, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
        let mut done = 0;
        while done < count {
            let mut values = f64x8::load_array(
                simd,
                numbers[done..].first_chunk().copied().unwrap_or_else(|| padded(&numbers[done..])),
            );
            if let Some(EvenBridge { slope, deviation }) = bridge {
                values = k * slope + ends[0] + values * deviation;
            }
            let values = *space.report_x8(values);
            memory::prefetch(inside, done + 256);
            match inside[done..].first_chunk_mut() {
                Some(eight) => *eight = values,
                None => inside[done..count].copy_from_slice(&values[..count - done]),
            }
            k += 8.0;
            done += 8;
        }
        if margin == 1 {
            [self.unwritten[0], self.unwritten[count + 1]] = ends;
        }
        self.unwritten = &mut std::mem::take(&mut self.unwritten)[count + 2 * margin..];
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
                vectorized!(simd => bits::for_each(&graph.edges_of(block), #[inline(always)] |slot| {
                sheet.write(simd, [tails[slot], heads[slot]], counts[slot], inside, None);
                inside = &inside[counts[slot]..];
                }));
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
        let mut normals = Vec::new();
        let mut drawn = 0;
        let mut first = 0;
        // Each stage has its own loop, over as many edges as there are numbers for, so that none waits for a division.
        let mut sums = [0.0; 64];
        let mut slopes = [0.0; 64];
        let mut deviations = [0.0; 64];
        let mut used = 0;
        while first < counts.len() {
            if normals.len() < used + counts[first] {
                normals.drain(..used);
                used = 0;
                memory::reserve(&mut normals, counts[first] + AHEAD.min(total));
            }
            while normals.len() < used + counts[first] {
                let start = normals.len();
                normals.resize(start + AHEAD.min(total - drawn), 0.0);
                add_normals(&mut normals[start..], 1.0, key.with(drawn as u64));
                drawn += normals.len() - start;
            }
            vectorized!(simd => {
                let mut unsummed = &mut normals[used..];
                let mut stop = first;
                for (sum, &count) in sums.iter_mut().zip(&counts[first..]) {
                    let Some(own) = unsummed.split_off_mut(..count) else { break };
                    *sum = running_sums(own);
                    stop += 1;
                }
                let [tails, heads, lifted, lengths] =
                    [&tails[first..stop], &heads[first..stop], &lifted[first..stop], &lengths[first..stop]];
                let counts = &counts[first..stop];
                for k in 0..counts.len().min(64) {
                    let bridge = EvenBridge::new([tails[k], lifted[k]], lengths[k] / beta, counts[k] as f64 + 1.0, sums[k]);
                    slopes[k] = bridge.slope;
                    deviations[k] = bridge.deviation;
                }
                for (k, &count) in counts.iter().enumerate() {
                    if bits::contains(&edges, first + k) {
                        let bridge = EvenBridge { slope: slopes[k], deviation: deviations[k] };
                        sheet.write(simd, [tails[k], heads[k]], count, &normals[used..], Some(bridge));
                        used += count;
                    }
                }
                first = stop;
            });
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
