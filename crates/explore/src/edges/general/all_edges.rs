//! The questions to all edges at once: whether they stay in a band, where they leave it, and a mesh.

use super::{GeneralEdges, Legs, Memory};
use crate::edges::Vertices;
use crate::edges::{Exit, mesh};
use cablefield_bridge::Band;
use cablefield_graph::{BLOCK_WORDS, Blocks, Components, Edge, End, Slotted, Spot, Stretches, Subset};
use cablefield_numerics::{Bits, Key, bits, threads};
use std::sync::MutexGuard;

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

impl Survey {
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
        let mut from = |end: End, band, key| self.walk(edge, legs, [end, end.other()].map(Spot::end), band, key);
        match survey.question {
            Question::Stays(band) => [from(End::Tail, band, survey.key), None],
            Question::Cuts(band) => End::BOTH.map(|end| {
                let is_inside = survey.inside.contains(self.vertices.graph.ends(edge)[end as usize]);
                if is_inside { from(end, band, survey.key.with(end as u64)) } else { None }
            }),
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

    /// Makes `legs` those of an edge that has been asked nothing but these questions.
    pub(super) fn replay(&self, surveys: &[Survey], edge: Edge, legs: &mut Legs) {
        self.start(edge, legs);
        let ends = self.vertices.graph.ends(edge);
        for survey in surveys.iter().filter(|survey| survey.concerns(ends)) {
            self.put(survey, edge, legs, |_| {});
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
        match memory.edges.get(&edge) {
            Some(legs) => scratch.clone_from(legs),
            None => self.replay(&memory.surveys[..place], edge, scratch),
        }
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

    /// The set that is joined to the vertices `sources` by the edges that are `open` in `band`, whose vertices are `inside`.
    pub(super) fn cut_off(&self, band: Band, inside: &Bits, open: &Bits, sources: &Bits) -> Subset {
        let reached = Components::of(&self.vertices.graph, open).reached_from(sources);
        let (memory, place) = self.note(Question::Cuts(band), inside);
        let memory = &*memory;
        Subset::around(&self.vertices.graph, &reached, open, WORK, |scratch: &mut Legs, edge| {
            let exits = self.answer(memory, place, edge, scratch, |_| {});
            // Only rounding lets a walk get through a closed edge. Then it ends where it gets to.
            let through = |far: End| (Spot::end(far), self.last_value(band, self.vertices.ends(edge)[far as usize]));
            End::BOTH.map(|end| exits[end as usize].unwrap_or_else(|| through(end.other())))
        })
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
