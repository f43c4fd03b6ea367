//! The questions to all edges at once: how they are noted and drawn again, which edges stay in a band, and a mesh.

use super::{GeneralEdges, Legs, Memory};
use crate::edges::{Exit, HEAD, TAIL, mesh};
use cablefield_bridge::Band;
use cablefield_graph::{BLOCK_WORDS, BlockMask, Blocks, Edge, End, Slotted, Spot};
use cablefield_numerics::{Bits, Key, bits, threads};
use std::sync::MutexGuard;

/// An edge is about this many times the work of one of a sweep.
pub(super) const WORK: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    /// To the edges with both ends inside.
    Stays(Band),
    /// From each end that is inside.
    Cuts(Band),
    Mesh(f64),
}

/// A question that was put to all edges, and the vertices that lie inside its band.
pub(super) struct Survey {
    pub question: Question,
    pub key: Key,
    pub inside: Bits,
    /// For [`Question::Stays`], the edges that do, once they are known.
    open: Option<Bits>,
}

/// The first exit from each end.
pub(super) type Exits = [Option<Exit>; 2];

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
    pub(super) fn note(&self, question: Question, inside: &Bits) -> (MutexGuard<'_, Memory>, usize) {
        let (mut memory, key) = self.ask();
        let Memory { surveys, edges, .. } = &mut *memory;
        if let Some(place) = surveys.iter().position(|survey| survey.question == question) {
            return (memory, place);
        }
        let survey = Survey { question, key, inside: inside.clone(), open: None };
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
    pub(super) fn put(&self, survey: &Survey, edge: Edge, legs: &mut Legs, mut report: impl FnMut(&[f64])) -> Exits {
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
    pub(super) fn recall(
        &self,
        memory: &Memory,
        place: usize,
        edge: Edge,
        legs: &mut Legs,
        pass: impl FnMut(usize, Exits),
    ) {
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

    /// Whether nothing is known of an edge when it gets the question at `place`.
    #[inline]
    fn is_blank(&self, memory: &Memory, place: usize, edge: Edge) -> bool {
        !memory.edges.contains_key(&edge)
            && !self.is_given(edge)
            && !memory.surveys[..place].iter().any(|survey| survey.concerns(self.vertices.graph.ends(edge)))
    }

    /// The edges that stay in `band`, whose vertices are `inside`.
    pub(super) fn staying(&self, band: Band, inside: &Bits) -> Bits {
        let (mut memory, place) = self.note(Question::Stays(band), inside);
        if let Some(open) = &memory.surveys[place].open {
            return open.clone();
        }
        let graph = &self.vertices.graph;
        let mut open = graph.no_edges();
        let blocks = open.words_mut().as_chunks_mut::<BLOCK_WORDS>().0.iter_mut().enumerate();
        let known = &*memory;
        threads::map_with(WORK * graph.edge_count(), blocks, Legs::default, |scratch, (block, open)| {
            self.mark_staying(known, place, band, block, open, scratch);
        });
        memory.surveys[place].open = Some(open.clone());
        open
    }

    /// Adds to `open` the edges of a block that stay in `band`, which is the question at `place`.
    fn mark_staying(
        &self,
        memory: &Memory,
        place: usize,
        band: Band,
        block: usize,
        open: &mut BlockMask,
        scratch: &mut Legs,
    ) {
        let Survey { key, inside, .. } = &memory.surveys[place];
        let asked = self.vertices.graph.edges_within(block, inside);
        let mut blank = asked;
        bits::for_each(&asked, |slot| {
            let edge = Edge::of(block, slot);
            if !self.is_blank(memory, place, edge) {
                bits::remove(&mut blank, slot);
                if self.answer(memory, place, edge, scratch, |_| {})[0].is_none() {
                    bits::insert(open, slot);
                }
            }
        });
        let walks = self.walks(block, &blank, End::Tail, *key);
        for (slot, stays) in bits::indices(&blank).zip(self.law.stay(&walks, band)) {
            open[slot / 64] |= u64::from(stays) << (slot % 64);
        }
    }

    /// Fills each block's slice with the spins at the mesh points inside its edges.
    pub(super) fn fill_mesh(&self, spacing: f64, blocks: Vec<(usize, &mut [f64])>) {
        let graph = &self.vertices.graph;
        let (memory, place) = self.note(Question::Mesh(spacing), &Bits::default());
        let memory = &*memory;
        let size = blocks.iter().map(|(_, spins)| WORK * spins.len()).sum();
        threads::map_with(size, blocks, Legs::default, |scratch, (block, spins)| {
            let mut spins = spins.iter_mut();
            let mut report = |spin: &[f64]| spin.iter().zip(&mut spins).for_each(|(part, to)| *to = *part);
            bits::for_each(&graph.edges_of(block), |slot| {
                let edge = Edge::of(block, slot);
                // On a piece of an edge that is cut, users' offsets may round two points to one.
                if self.is_blank(memory, place, edge) && !graph.is_cut() {
                    self.mesh_of_blank_edge(edge, spacing, memory.surveys[place].key, &mut report);
                } else {
                    self.answer(memory, place, edge, scratch, &mut report);
                }
            });
        });
    }

    /// The spins that [`GeneralEdges::put`] draws for a mesh, with no list of legs.
    fn mesh_of_blank_edge(&self, edge: Edge, spacing: f64, key: Key, mut report: impl FnMut(&[f64])) {
        let mut rng = key.with(edge.index() as u64).stream();
        let mut rest = self.free_leg(edge);
        let mut start = TAIL;
        for spot in mesh::spots(self.vertices.graph.length(edge), spacing) {
            let after = self.duration(edge, spot, HEAD);
            rest.ends[0] = self.law.value(&rest, self.duration(edge, start, spot), after, &mut rng);
            rest.t = after;
            start = spot;
            report(&rest.ends[0]);
        }
    }
}
