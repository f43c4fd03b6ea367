//! One continuous path over the cables, with given vertex values, revealed a question at a time.

mod history;
mod mesh;
mod page;
mod revealed;
mod survey;
mod trimmed;

use cablefield_bridge::{Band, Space, lift_head, lift_heads, wound_head};
use cablefield_graph::{BLOCK, BlockMask, Edge, End, Graph, Spot};
use cablefield_numerics::{Key, Stream, bits};
use history::Stopped;
pub(crate) use history::{History, Knot};
pub(crate) use mesh::{mesh_offsets, mesh_parts};
use page::Page;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) struct Path {
    pub graph: Graph,
    pub space: Space,
    pub beta: f64,
    pub values: Arc<Vec<f64>>,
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
    /// A page for each block that has been asked about.
    pages: Vec<Option<Box<Page>>>,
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

    /// Draws the first exit from the tail of a blank edge that is known to leave the band.
    #[inline]
    fn draw_exit(self, space: Space, edge: Edge, history: &mut History) {
        let mut rng = self.key.with(2 * edge.index() as u64).stream();
        history.walk(0, 1, space.lift(self.band, history.knots[0].value), 1.0, &mut rng);
    }

    /// Follows the edge from an end. If a walk from the other end has `stopped`, this one goes no further than that.
    #[inline]
    fn walk(
        self,
        space: Space,
        edge: Edge,
        history: &mut History,
        from: End,
        stopped: Option<usize>,
    ) -> Option<Stopped> {
        let (start, mut rng) = (history.end(from), self.key.with((2 * edge.index() + from as usize) as u64).stream());
        let (goal, u) = match stopped {
            Some(knot) => (knot, rng.uniform()),
            None => (history.end(from.other()), self.uniform(edge)),
        };
        history.walk(start, goal, space.lift(self.band, history.knots[start].value), u, &mut rng)
    }
}

impl Path {
    pub fn new(graph: &Graph, space: Space, beta: f64, values: Arc<Vec<f64>>, key: Key) -> Self {
        Self {
            graph: graph.clone(),
            space,
            beta,
            values,
            key,
            windings: Windings::Keyed(key.named("windings")),
            memory: Mutex::default(),
        }
    }

    /// Locks the memory, and gives the key of the next question.
    fn ask(&self) -> (MutexGuard<'_, Memory>, Key) {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        memory.questions += 1;
        if memory.pages.is_empty() {
            memory.pages.resize_with(self.graph.block_count(), || None);
        }
        let key = self.key.with(memory.questions);
        (memory, key)
    }

    /// Whether nothing has been asked of it.
    pub fn is_blank(&self) -> bool {
        self.memory.lock().is_ok_and(|memory| memory.questions == 0)
    }

    /// The values at the two ends of an edge, with the head's lifted by the edge's winding.
    #[inline]
    pub fn lift(&self, edge: Edge, [tail, head]: [f64; 2]) -> [f64; 2] {
        let lifted = match (self.space, &self.windings) {
            (Space::Line, _) => head,
            (Space::Circle, &Windings::Keyed(key)) => {
                lift_head(tail, head, self.graph.length(edge) / self.beta, key, edge.index() as u64)
            }
            (Space::Circle, Windings::Listed(turns)) => wound_head(tail, head, turns[edge.index()].into()),
        };
        [tail, lifted]
    }

    /// [`Path::lift`] for the marked edges of a block.
    fn lift_block<'a>(
        &self,
        block: usize,
        [tails, heads]: [&'a [f64]; 2],
        edges: &BlockMask,
        room: &'a mut Vec<f64>,
    ) -> [&'a [f64]; 2] {
        if self.space == Space::Line {
            return [tails, heads];
        }
        heads.clone_into(room);
        let first = block * BLOCK;
        match &self.windings {
            &Windings::Keyed(key) => {
                lift_heads(tails, room, self.graph.lengths_of(block), self.beta, edges, key, first as u64)
            }
            Windings::Listed(turns) => bits::for_each(edges, |slot| {
                room[slot] = wound_head(tails[slot], heads[slot], turns[first + slot].into())
            }),
        }
        [tails, room]
    }

    fn with_edge<T>(&self, edge: Edge, question: impl FnOnce(&mut History, &mut Stream) -> T) -> T {
        let (mut memory, key) = self.ask();
        question(memory.pages[edge.block()].get_or_insert_default().own(self, edge), &mut key.stream())
    }

    /// Passes the lifted value at each of these places of an edge, which increase, to `report`.
    pub fn values_at(&self, edge: Edge, spots: &[Spot], mut report: impl FnMut(f64)) {
        if let &[spot] = spots {
            let (mut memory, key) = self.ask();
            let history = memory.pages[edge.block()].get_or_insert_default().own_unsettled(self, edge);
            return report(history.value_at(spot, &mut key.stream()));
        }
        self.with_edge(edge, |history, rng| history.values_at(spots, rng, report));
    }

    /// Follows an edge from one place to another, and returns where and at what lifted value it first leaves `band`.
    pub fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<(Spot, f64)> {
        self.with_edge(edge, |history, rng| {
            let (first, last) = (history.knot_at(from.min(to), rng), history.knot_at(from.max(to), rng));
            let (start, goal) = if from <= to { (first, last) } else { (last, first) };
            let band = self.space.lift(band, history.knots[start].value);
            let (knot, value) = history.walk(start, goal, band, rng.uniform(), rng)?;
            Some((history.knots[knot].spot, value))
        })
    }

    /// Prescribes the knots of an edge that nothing is known of yet.
    pub fn prescribe(&self, edge: Edge, knots: Vec<Knot>) {
        let history =
            History { length: self.graph.length(edge), pace: self.beta.recip(), knots, loose: Default::default() };
        self.ask().0.pages[edge.block()].get_or_insert_default().adopt(edge, history);
    }
}
