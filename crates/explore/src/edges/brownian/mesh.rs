//! Refining whole blocks to an even mesh. Of a blank block the field keeps only the key, and draws the same values again if
//! it is ever asked about them. Any other block is drawn from its table of gaps, and keeps the values.

use super::all_edges::Room;
use super::{BlockHistory, BrownianEdges};
use crate::edges::Vertices;
use crate::edges::mesh::{self, BlockSpins};
use cablefield_bridge::{EvenBridge, Space};
use cablefield_graph::{Blocks, Edge, Slotted, Spot};
use cablefield_numerics::{Key, add_normals, bits, memory, threads, vectorized};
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

    /// The places and the values inside an edge, which has this length.
    #[inline]
    pub fn on<'a>(
        &'a self,
        path: &BrownianEdges,
        edge: Edge,
        length: f64,
    ) -> impl Iterator<Item = (Spot, f64)> + use<'a> {
        let starts = self.starts.get_or_init(|| {
            let mut starts = vec![0];
            for count in mesh::counts(&path.vertices.graph, edge.block(), self.spacing) {
                starts.push(starts[starts.len() - 1] + count);
            }
            starts
        });
        let values = &self.values(path, edge.block())[starts[edge.slot()]..starts[edge.slot() + 1]];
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
    /// Writes an edge with these `ends`. Its k-th value inside is `value` of k and of the k-th of the `numbers`.
    #[inline(always)]
    fn write(&mut self, ends: [f64; 2], count: usize, numbers: &[f64], value: impl Fn(f64, f64) -> f64) {
        let margin = usize::from(self.shown_in.is_some());
        let space = self.shown_in.unwrap_or(Space::Line);
        let inside = &mut self.unwritten[margin..];
        // Loops of any length end at unforeseen branches. So eight are written at a time, and the next edge overwrites the excess.
        let mut done = 0;
        let mut k = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
        while done < count
            && let Some(&numbers) = numbers[done..].first_chunk::<8>()
            && let Some(values) = inside[done..].first_chunk_mut::<8>()
        {
            for lane in 0..8 {
                values[lane] = space.report(value(k[lane], numbers[lane]));
                k[lane] += 8.0;
            }
            done += 8;
        }
        for index in done..count {
            inside[index] = space.report(value((index + 1) as f64, numbers[index]));
        }
        if margin == 1 {
            [self.unwritten[0], self.unwritten[count + 1]] = ends;
        }
        self.unwritten = &mut std::mem::take(&mut self.unwritten)[count + 2 * margin..];
    }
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
                vectorized!(_ => bits::for_each(&graph.edges_of(block), #[inline(always)] |slot| {
                    sheet.write([tails[slot], heads[slot]], counts[slot], inside, #[inline(always)] |_, value| value);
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
        let mut used = 0;
        let mut drawn = 0;
        vectorized!(_ => bits::for_each(&edges, #[inline(always)] |slot| {
            let count = counts[slot];
            if normals.len() < used + count {
                normals.drain(..used);
                used = 0;
                memory::reserve(&mut normals, count + AHEAD.min(total));
                while normals.len() < count {
                    let more = AHEAD.min(total - drawn);
                    let start = normals.len();
                    normals.resize(start + more, 0.0);
                    add_normals(&mut normals[start..], 1.0, key.with(drawn as u64));
                    drawn += more;
                }
            }
            let bridge = EvenBridge::new([tails[slot], lifted[slot]], lengths[slot] / beta, &mut normals[used..used + count]);
            sheet.write([tails[slot], heads[slot]], count, &normals[used..], #[inline(always)] |k, sum| bridge.at(k, sum));
            used += count;
        }));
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
        self.lay_out(block, known, room);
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
