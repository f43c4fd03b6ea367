//! Brownian bridges on the line or on the circle, revealed a question at a time.
//!
//! A question about one edge goes to its [`EdgeHistory`]. One about all edges is put to each block in vector registers
//! (`all_edges.rs`, `mesh.rs`), and its answers are kept by the block's [`BlockHistory`]. Such a question sees a block that
//! has a history as one gap for each edge if the bands are nested (`nested_block.rs`), and else as all its gaps (`gap_table/`).

mod all_edges;
mod block_history;
mod by_table;
mod edge_history;
mod gap_table;
mod knots;
mod mesh;
mod minima;
mod nested_block;
mod revealed;

use super::revealed::Revealed;
use super::{AllMinima, Edges, Exit, Extreme, HEAD, Makeup, Path, TAIL, Vertices, unsigned_zero};
use block_history::BlockHistory;
use cablefield_bridge::{Band, Space, Spin, lift_head, lift_heads, wound_head};
use cablefield_graph::{BLOCK, BlockMask, Blocks, Edge, End, Slotted, Spot, Stretch, Subset};
use cablefield_numerics::{Bits, Key, Result, bits};
use edge_history::{EdgeHistory, Stopped};
use knots::Knot;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) struct BrownianEdges {
    vertices: Vertices,
    key: Key,
    windings: Windings,
    memory: Mutex<Memory>,
}

/// How many turns each edge makes beyond the shorter way round the circle.
enum Windings {
    /// They are drawn from this key whenever they are needed.
    Keyed(Key),
    /// Those of a saved field, by the index of the edge.
    Listed(Vec<i32>),
}

#[derive(Default)]
struct Memory {
    questions: u64,
    /// A history for each block that has been asked about.
    blocks: Vec<Option<Box<BlockHistory>>>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        // Freeing the histories takes a tenth as long as drawing them.
        cablefield_numerics::threads::release(self.blocks.len() * 64, std::mem::take(&mut self.blocks));
    }
}

/// Whether a band is that of a first passage set on the line: all the values from a level up.
#[inline(always)]
fn has_no_ceiling(band: Band) -> bool {
    band.high == f64::INFINITY
}

/// Whether edges stay in a band, and where they leave it. Each edge has its own draws, so answers can be drawn in any
/// order, or again.
#[derive(Clone, Copy)]
struct Question {
    band: Band,
    key: Key,
    /// How many had been asked, with this one.
    number: u64,
}

impl Question {
    /// The edge stays in the band if this is below the chance of that.
    #[inline]
    fn uniform(self, edge: Edge) -> f64 {
        self.key.uniform(edge.index() as u64)
    }

    /// The question with the key from which a whole block draws at once.
    #[inline]
    fn for_block(self, block: usize) -> Self {
        Self { key: self.key.named("cuts").with(block as u64), ..self }
    }

    /// The question with a key of its band's own. The two halves are asked with one key, and a block that draws at once
    /// would give the same numbers to the edges of both.
    fn for_half(self) -> Self {
        Self { key: self.key.named("half").with(self.band.low.to_bits()), ..self }
    }

    /// Draws the first exit from the tail of a blank edge that is known to leave the band.
    #[inline]
    fn draw_exit(self, space: Space, edge: Edge, history: &mut EdgeHistory) {
        let mut rng = self.key.with(2 * edge.index() as u64).stream();
        history.walk(0, 1, space.lift(self.band, history.knots[0].value), 1.0, &mut rng);
    }

    /// Follows the edge from an end. If a walk from the other end has `stopped`, this one goes no further than that.
    #[inline]
    fn walk(
        self,
        space: Space,
        edge: Edge,
        history: &mut EdgeHistory,
        from: End,
        stopped: Option<usize>,
    ) -> Option<Stopped> {
        let start = history.end(from);
        let mut rng = self.key.with((2 * edge.index() + from as usize) as u64).stream();
        let (goal, u) = match stopped {
            Some(knot) => (knot, rng.uniform()),
            None => (history.end(from.other()), self.uniform(edge)),
        };
        history.walk(start, goal, space.lift(self.band, history.knots[start].value), u, &mut rng)
    }
}

impl BrownianEdges {
    pub fn new(vertices: Vertices, key: Key) -> Self {
        Self { vertices, key, windings: Windings::Keyed(key.named("windings")), memory: Mutex::default() }
    }

    /// Locks the memory, and gives the key of the next question.
    fn ask(&self) -> (MutexGuard<'_, Memory>, Key) {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        memory.questions += 1;
        if memory.blocks.is_empty() {
            memory.blocks.resize_with(self.vertices.graph.block_count(), || None);
        }
        let key = self.key.with(memory.questions);
        (memory, key)
    }

    /// The values at the two ends of an edge, with the head's lifted by the edge's winding.
    #[inline]
    fn lift(&self, edge: Edge, [tail, head]: [f64; 2]) -> [f64; 2] {
        let lifted = match (self.vertices.space, &self.windings) {
            (Space::Line, _) => head,
            (Space::Circle, &Windings::Keyed(key)) => {
                lift_head(tail, head, self.vertices.graph.length(edge) / self.vertices.beta, key, edge.index() as u64)
            }
            (Space::Circle, Windings::Listed(turns)) => wound_head(tail, head, turns[edge.index()].into()),
        };
        [tail, lifted]
    }

    /// [`BrownianEdges::lift`] for the marked edges of a block.
    fn lift_block<'a>(
        &self,
        block: usize,
        [tails, heads]: [&'a [f64]; 2],
        edges: &BlockMask,
        room: &'a mut Vec<f64>,
    ) -> [&'a [f64]; 2] {
        if self.vertices.space == Space::Line {
            return [tails, heads];
        }
        heads.clone_into(room);
        let first = block * BLOCK;
        match &self.windings {
            &Windings::Keyed(key) => lift_heads(
                tails,
                room,
                self.vertices.graph.lengths_of(block),
                self.vertices.beta,
                edges,
                key,
                first as u64,
            ),
            Windings::Listed(turns) => bits::for_each(edges, |slot| {
                room[slot] = wound_head(tails[slot], heads[slot], turns[first + slot].into())
            }),
        }
        [tails, room]
    }

    /// The history of an edge with these knots.
    fn history(&self, edge: Edge, knots: Vec<Knot>) -> EdgeHistory {
        let length = self.vertices.graph.length(edge);
        EdgeHistory { length, start: 0.0, pace: self.vertices.beta.recip(), knots: knots.into() }
    }
}

impl Edges for BrownianEdges {
    fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    fn makeup(self: Arc<Self>) -> Makeup {
        Makeup::Whole(self)
    }

    fn check(&self, _: Band) -> Result<()> {
        Ok(())
    }

    fn spins_at(&self, edge: Edge, spots: &[Spot], _: End, report: &mut dyn FnMut(&[f64])) {
        if spots.is_empty() {
            return;
        }
        let (mut memory, key) = self.ask();
        let history = memory.blocks[edge.block()].get_or_insert_default().own(self, edge);
        let rng = &mut key.stream();
        for &spot in spots {
            report(&[unsigned_zero(history.value_at(spot, rng))]);
        }
    }

    fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<Exit> {
        if from == to {
            return None;
        }
        let (mut memory, key) = self.ask();
        let history = memory.blocks[edge.block()].get_or_insert_default().own(self, edge);
        let rng = &mut key.stream();
        // The earlier knot comes first, so that inserting the later one does not move it.
        let first = history.knot_at(from.min(to), rng);
        let last = history.knot_at(from.max(to), rng);
        let (start, goal) = if from <= to { (first, last) } else { (last, first) };
        let band = self.vertices.space.lift(band, history.knots[start].value);
        let (knot, value) = history.walk(start, goal, band, rng.uniform(), rng)?;
        Some((history.knots[knot].spot, unsigned_zero(value)))
    }

    fn extreme(&self, edge: Edge, from: Spot, to: Spot, which: Extreme) -> f64 {
        let (mut memory, key) = self.ask();
        let history = memory.blocks[edge.block()].get_or_insert_default().own(self, edge);
        let rng = &mut key.stream();
        let first = history.knot_at(from, rng);
        let last = history.knot_at(to, rng);
        let (_, value) = history.extreme(first..last, which, rng);
        unsigned_zero(value)
    }

    fn minima(&self) -> AllMinima {
        self.minima_by_blocks()
    }

    /// An edge's own history comes first, since one that was prescribed has a winding of its own.
    fn rise(&self, edge: Edge) -> f64 {
        let memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let own = memory.blocks.get(edge.block()).and_then(|known| known.as_ref()?.own_ends(edge));
        let [tail, head] = own.unwrap_or_else(|| self.lift(edge, self.vertices.end_values(edge)));
        head - tail
    }

    /// A path with prescribed edges is only read through spliced ones, which ask edge by edge.
    fn lift_heads(&self, block: usize, ends: [&[f64]; 2], lifted: &mut Vec<f64>) {
        self.lift_block(block, ends, &self.vertices.graph.edges_of(block), lifted);
    }

    fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        self.open_by_blocks(bands, inside, false)
    }

    fn open_for_clusters(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        self.open_by_blocks(bands, inside, true)
    }

    fn local_set(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        self.local_set_by_blocks(band, inside, sources)
    }

    fn refine(&self, spacing: f64, blocks: Vec<(usize, &mut [f64])>) {
        self.refine_by_blocks(spacing, blocks);
    }

    /// A blank path keeps only the mesh's key. An explored one keeps its values, and an edge with its own history a knot for each.
    fn mesh_bytes(&self, spacing: f64) -> f64 {
        let memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let lengths = self.vertices.graph.lengths();
        let owners: usize = memory.blocks.iter().flatten().map(|known| bits::count(known.owners())).sum();
        let with_knots = lengths.total.min(owners as f64 * lengths.max);
        let kept = if memory.questions == 0 { lengths.max } else { lengths.total };
        (8.0 * (lengths.total + kept) + 72.0 * with_knots) / spacing
    }
}

impl Path for BrownianEdges {
    fn revealed(&self) -> Revealed {
        self.write_out()
    }

    fn restore(&mut self, revealed: Revealed) -> Result<()> {
        self.read_in(revealed)
    }

    fn prescribe(&self, edge: Edge, gaps: &[Stretch], _: &dyn Fn(Spot, End, f64) -> Spin, key: Key) {
        let [tail, head] = self.vertices.end_values(edge);
        let length = self.vertices.graph.length(edge);
        let mut knots = vec![Knot::new(TAIL, tail)];
        for (index, &[(from, start), (to, end)]) in (0..).zip(gaps) {
            if knots[knots.len() - 1].spot != from {
                knots.push(Knot::new(from, start.unwrap_or(tail)));
            }
            let start = knots[knots.len() - 1].value;
            let mut end = end.unwrap_or(head);
            let t = from.to(to, length) / self.vertices.beta;
            if self.vertices.space == Space::Circle && t > 0.0 {
                end = lift_head(start, end, t, key.with(index), edge.index() as u64);
            }
            if to != from {
                knots.push(Knot::new(to, end));
            }
        }
        if knots[knots.len() - 1].spot != HEAD {
            knots.push(Knot::new(HEAD, head));
        }
        let (mut memory, _) = self.ask();
        memory.blocks[edge.block()].get_or_insert_default().adopt(edge, self.history(edge, knots));
    }

    fn is_brownian(&self) -> bool {
        true
    }
}
