//! The questions to all edges at once: whether they stay in a band, where they leave it, and a mesh.

use super::{GeneralEdges, Legs, Memory};
use crate::edges::{Exit, Vertices, mesh};
use cablefield_bridge::Band;
use cablefield_graph::{BLOCK, BLOCK_WORDS, Blocks, Components, Edge, End, Slotted, Spot, Stretches, Subset};
use cablefield_numerics::{Bits, Key, bits, threads};
use std::sync::{MutexGuard, PoisonError};

/// An edge is about this many times the work of one of a sweep.
const WORK: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Question {
    /// To the edges with both ends inside.
    Stays(Band),
    /// From each end that is inside.
    Cuts(Band),
    Mesh(f64),
}

/// A question that was put to all edges, and the vertices that lie inside its band.
pub(super) struct Survey {
    question: Question,
    key: Key,
    inside: Bits,
}

/// The first exit from each end.
type Exits = [Option<Exit>; 2];

/// A band whose set is being cut off, and the place of that question.
struct Side {
    band: Band,
    place: usize,
    reached: Bits,
    open: Bits,
}

/// What the cutting of a block keeps from one edge to the next.
struct Room {
    legs: Legs,
    /// For each slot, the last answer that was drawn on the way to another: its edge, its question's place, and the exits.
    passed: Vec<Option<(Edge, usize, Exits)>>,
}

impl Default for Room {
    fn default() -> Self {
        Self { legs: Legs::default(), passed: vec![None; BLOCK] }
    }
}

impl Survey {
    #[inline]
    pub fn concerns(&self, [tail, head]: [usize; 2]) -> bool {
        match self.question {
            Question::Stays(_) => self.inside.contains(tail) && self.inside.contains(head),
            Question::Cuts(_) => self.inside.contains(tail) || self.inside.contains(head),
            Question::Mesh(_) => true,
        }
    }
}

impl GeneralEdges {
    /// Notes a question unless it was asked before, and gives its place. Edges with their own legs answer at once.
    fn note(&self, question: Question, inside: &Bits) -> (MutexGuard<'_, Memory>, usize) {
        let (mut memory, key) = self.ask();
        let Memory { surveys, edges, .. } = &mut *memory;
        if let Some(place) = surveys.iter().position(|survey| survey.question == question) {
            return (memory, place);
        }
        let survey = Survey { question, key, inside: inside.clone() };
        for (&edge, legs) in edges {
            if survey.concerns(self.vertices.graph.ends(edge)) {
                self.put(&survey, edge, legs, |_| {});
            }
        }
        surveys.push(survey);
        let place = surveys.len() - 1;
        (memory, place)
    }

    /// Puts a question to an edge that it concerns. The spins of a mesh go to `report`.
    fn put(&self, survey: &Survey, edge: Edge, legs: &mut Legs, mut report: impl FnMut(&[f64])) -> Exits {
        let mut from = |end: End, band, key| self.walk(edge, legs, [Spot::end(end), Spot::end(end.other())], band, key);
        match survey.question {
            Question::Stays(band) => [from(End::Tail, band, survey.key), None],
            Question::Cuts(band) => {
                let mut exits = [None; 2];
                for (end, vertex) in End::BOTH.into_iter().zip(self.vertices.graph.ends(edge)) {
                    if survey.inside.contains(vertex) {
                        exits[end as usize] = from(end, band, survey.key.with(end as u64));
                    }
                }
                exits
            }
            Question::Mesh(spacing) => {
                let length = self.vertices.graph.length(edge);
                let mut rng = survey.key.with(edge.index() as u64).stream();
                for spot in mesh::spots(length, spacing) {
                    let spot = self.knot(edge, legs, spot, &mut rng);
                    report(legs.spin(spot, End::Head));
                }
                [None; 2]
            }
        }
    }

    /// Makes `legs` those of an edge that has been asked nothing but these questions. Each answer goes to `pass`, with its
    /// question's place.
    pub(super) fn replay(&self, surveys: &[Survey], edge: Edge, legs: &mut Legs, mut pass: impl FnMut(usize, Exits)) {
        self.start(edge, legs);
        let ends = self.vertices.graph.ends(edge);
        for (place, survey) in surveys.iter().enumerate() {
            if survey.concerns(ends) {
                pass(place, self.put(survey, edge, legs, |_| {}));
            }
        }
    }

    /// Makes `legs` those with which an edge answers the question at `place`. Answers that it draws again go to `pass`.
    fn recall(&self, memory: &Memory, place: usize, edge: Edge, legs: &mut Legs, pass: impl FnMut(usize, Exits)) {
        match memory.edges.get(&edge) {
            Some(own) => legs.clone_from(own),
            None => self.replay(&memory.surveys[..place], edge, legs, pass),
        }
    }

    /// An edge's answer to the question at `place`.
    fn answer(
        &self,
        memory: &Memory,
        place: usize,
        edge: Edge,
        scratch: &mut Legs,
        report: impl FnMut(&[f64]),
    ) -> Exits {
        self.recall(memory, place, edge, scratch, |_, _| {});
        self.put(&memory.surveys[place], edge, scratch, report)
    }

    /// Adds to `open` the edges that stay in `band`, whose vertices are `inside`.
    pub(super) fn mark_open(&self, band: Band, inside: &Bits, open: &mut Bits) {
        let Vertices { ref graph, beta, .. } = self.vertices;
        let (memory, place) = self.note(Question::Stays(band), inside);
        let memory = &*memory;
        let blocks = open.words_mut().as_chunks_mut::<BLOCK_WORDS>().0.iter_mut().enumerate();
        threads::map_with(WORK * graph.edge_count(), blocks, Legs::default, |scratch, (block, open)| {
            bits::for_each(&graph.edges_within(block, inside), |slot| {
                let edge = Edge::of(block, slot);
                let is_blank = !memory.edges.contains_key(&edge)
                    && !self.is_given(edge)
                    && !memory.surveys[..place].iter().any(|survey| survey.concerns(graph.ends(edge)));
                let stays = if is_blank {
                    let u = memory.surveys[place].key.uniform(edge.index() as u64);
                    self.law.stays(self.vertices.ends(edge), graph.length(edge) / beta, band, u)
                } else {
                    self.answer(memory, place, edge, scratch, |_| {})[0].is_none()
                };
                open[slot / 64] |= u64::from(stays) << (slot % 64);
            });
        });
    }

    /// For each band, whose vertices are `inside`, the set that is joined to its `sources` by the edges that stay in it.
    ///
    /// An edge between two bands draws its cut for the earlier on the way to that for the later. So the later goes first.
    pub(super) fn cut_off(&self, bands: &[Band], inside: &[Bits], sources: &[Bits]) -> Vec<Subset> {
        let graph = &self.vertices.graph;
        let mut sides = Vec::new();
        for ((&band, inside), sources) in bands.iter().zip(inside).zip(sources) {
            let mut open = graph.no_edges();
            self.mark_open(band, inside, &mut open);
            let reached = Components::of(graph, &open).reached_from(sources);
            let place = self.note(Question::Cuts(band), inside).1;
            sides.push(Side { band, place, reached, open });
        }
        sides.reverse();
        let memory = &*self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let pairs = Vec::from_iter(sides.iter().map(|side| [&side.reached, &side.open]));
        let mut subsets = Subset::around_each(graph, &pairs, WORK, |room: &mut Room, side, edge| {
            let Side { band, place, ref reached, .. } = sides[side];
            let passed = &mut room.passed[edge.slot()];
            let [tail, head] = match *passed {
                Some((own_edge, own_place, exits)) if own_edge == edge && own_place == place => exits,
                _ => {
                    self.recall(memory, place, edge, &mut room.legs, |place, exits| {
                        *passed = Some((edge, place, exits))
                    });
                    self.put(&memory.surveys[place], edge, &mut room.legs, |_| {})
                }
            };
            // Only rounding lets a walk get through a closed edge. Then it ends where it gets to. An end that is outside
            // the set has no cut, and nothing is read for it.
            let through = |far: End| {
                let is_cut = reached.contains(graph.ends(edge)[far.other() as usize]);
                let value = if is_cut { self.last_value(band, self.vertices.ends(edge)[far as usize]) } else { 0.0 };
                (Spot::end(far), value)
            };
            [tail.unwrap_or_else(|| through(End::Head)), head.unwrap_or_else(|| through(End::Tail))]
        });
        subsets.reverse();
        subsets
    }

    /// Fills each block's slice with the spins at the mesh points inside its edges.
    pub(super) fn fill_mesh(&self, spacing: f64, blocks: Vec<(usize, &mut [f64])>) {
        let (memory, place) = self.note(Question::Mesh(spacing), &Bits::default());
        let memory = &*memory;
        let size = blocks.iter().map(|(_, spins)| WORK * spins.len()).sum();
        threads::map_with(size, blocks, Legs::default, |scratch, (block, spins)| {
            let mut spins = spins.iter_mut();
            for edge in bits::indices(&self.vertices.graph.edges_of(block)).map(|slot| Edge::of(block, slot)) {
                let report = |spin: &[f64]| spin.iter().zip(&mut spins).for_each(|(part, to)| *to = *part);
                self.answer(memory, place, edge, scratch, report);
            }
        });
    }
}
