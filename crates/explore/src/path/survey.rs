//! Asking all edges at once whether they stay in a band: a bond rule on slices, a mask, components, and then the cuts.

use super::history::History;
use super::page::{Page, combine};
use super::trimmed::TRIMMED;
use super::{Path, Question};
use cablefield_bridge::{Band, Gaps};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Components, Edge, End, Gathered, Patch, Subset};
use cablefield_numerics::{Bits, Key, bits, threads, vectorized};
use std::sync::Arc;

const NONE: BlockMask = [0; BLOCK_WORDS];

#[derive(Default)]
struct Room {
    ends: Gathered<f64>,
    lifted: Vec<f64>,
    history: History,
}

fn mask(word: impl FnMut(usize) -> u64) -> BlockMask {
    std::array::from_fn(word)
}

impl Path {
    /// The edges that stay in one of `bands`, which is a band or the two halves, with the vertices `inside` each. The
    /// field remembers the answer for all of them.
    pub fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        let ((mut memory, key), mut open) = (self.ask(), self.graph.no_edges());
        let number = memory.questions;
        let blocks = memory.pages.iter_mut().zip(open.words_mut().as_chunks_mut().0).enumerate();
        threads::map_with(self.values.len(), blocks, Room::default, |room, (block, (page, open))| {
            let mut candidates = [NONE; 2];
            candidates
                .iter_mut()
                .zip(inside)
                .for_each(|(edges, inside)| *edges = self.graph.edges_within(block, inside));
            if candidates == [NONE; 2] {
                return;
            }
            // An edge with both ends on the wall between the halves is asked once.
            candidates[1] = mask(|k| candidates[1][k] & !candidates[0][k]);
            let page = page.get_or_insert_default();
            let at_once = page.is_blank().then(|| {
                self.survey_free(block, bands, None, key, mask(|k| candidates[0][k] | candidates[1][k]), room)
            });
            for (&band, candidates) in bands.iter().zip(candidates) {
                let question = Question { band, key, number };
                let stay = at_once.map_or_else(
                    || self.survey_by_chances(block, page, question, candidates, room),
                    |stay| mask(|k| stay[k] & candidates[k]),
                );
                for edge in bits::indices(&mask(|k| page.owners()[k] & candidates[k])).map(|slot| Edge::of(block, slot))
                {
                    question.walk(self.space, edge, page.own(self, edge), End::Tail, None);
                }
                page.remember(question, stay, mask(|k| candidates[k] & !stay[k]), None);
                combine(open, &stay, |open, stay| open | stay);
            }
        });
        open
    }

    /// The points that are joined in `band`, whose vertices are `inside`, to the vertices `sources`. The field
    /// remembers only the edges that this set touches, so the rest is as unexplored as the Markov property says.
    pub fn local_set(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        let ((mut memory, key), mut open) = (self.ask(), self.graph.no_edges());
        let (question, size) = (Question { band, key, number: memory.questions }, self.values.len());
        let blocks = memory.pages.iter_mut().zip(open.words_mut().as_chunks_mut().0).enumerate();
        threads::map_with(size, blocks, Room::default, |room, (block, (page, open))| {
            *open = match (self.graph.edges_within(block, inside), page) {
                (NONE, _) => NONE,
                (candidates, None) => self.survey_free(block, &[band], None, key, candidates, room),
                (candidates, Some(page)) => self.survey(block, page, question, candidates, room),
            };
        });
        let reached = Components::of(&self.graph, &open).reached_from(sources);
        let blocks = memory.pages.iter_mut().zip(open.words().as_chunks().0).enumerate();
        let patches = threads::map_with(size, blocks, Room::default, |room, (block, (page, open))| {
            let touched = self.graph.gather_bits(block, &reached);
            (touched != [NONE; 2])
                .then(|| (block, self.cut_block(block, page.get_or_insert_default(), question, open, touched, room)))
        });
        Subset::from_patches(&self.graph, &reached, patches.into_iter().flatten())
    }

    /// Which of the `edges` of a block stay in their band, if nothing is known of them but a band that they have `left`.
    fn survey_free(
        &self,
        block: usize,
        bands: &[Band],
        left: Option<Band>,
        key: Key,
        mut edges: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        let ends =
            self.lift_block(block, self.graph.gather(block, &self.values, &mut room.ends), &edges, &mut room.lifted);
        let gaps = Gaps { ends, lengths: self.graph.lengths_of(block), beta: self.beta, within: None, left };
        gaps.keep_staying(self.space, bands, key, (block * BLOCK) as u64, &mut edges);
        edges
    }

    /// As [`Path::survey`], without drawing the exits of the edges that have merely left a band. The page must remember
    /// every answer.
    fn survey_by_chances(
        &self,
        block: usize,
        page: &mut Page,
        question: Question,
        mut edges: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        let mut open = NONE;
        for (left, own) in page.merely_left().filter(|(left, _)| !left.includes(question.band)) {
            let own = mask(|k| own[k] & edges[k]);
            if own != NONE {
                let stay = self.survey_free(block, &[question.band], Some(left), question.key, own, room);
                (0..BLOCK_WORDS).for_each(|k| (open[k], edges[k]) = (open[k] | stay[k], edges[k] & !own[k]));
            }
        }
        let stay = self.survey(block, page, question, edges, room);
        mask(|k| open[k] | stay[k])
    }

    /// Which of the `edges` of a block stay in the band, given its page. It changes nothing that is known.
    fn survey(
        &self,
        block: usize,
        page: &mut Page,
        question: Question,
        edges: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        let settled = vectorized!(_ => page.settled(self.space, question.band));
        let unsettled = mask(|k| edges[k] & !settled.stay[k] & !settled.leave[k]);
        let (ends, mut open) =
            (self.graph.gather(block, &self.values, &mut room.ends), mask(|k| unsettled[k] & !settled.tangled[k]));
        if open != NONE {
            let lifted = self.lift_block(block, ends, &open, &mut room.lifted);
            TRIMMED.with_borrow_mut(|trimmed| {
                let gaps = vectorized!(_ => {
                    trimmed.load(page, self.space, question.band, lifted, &open);
                    trimmed.middles(self.graph.lengths_of(block), ends[0].len(), self.beta)
                });
                gaps.keep_staying(self.space, &[question.band], question.key, (block * BLOCK) as u64, &mut open);
            });
        }
        for slot in bits::indices(&mask(|k| unsettled[k] & settled.tangled[k])) {
            let edge = Edge::of(block, slot);
            let history = page.recall(self, edge, ends.map(|values| values[slot]), &mut room.history);
            let stays =
                question.uniform(edge) < history.stay_probability(self.space.lift(question.band, ends[0][slot]));
            open[slot / 64] |= u64::from(stays) << (slot % 64);
        }
        mask(|k| open[k] | settled.stay[k] & edges[k])
    }

    /// Draws the cuts of the closed edges from the ends that are `touched`, and remembers the block's part of the set.
    fn cut_block(
        &self,
        block: usize,
        page: &mut Page,
        question: Question,
        open: &BlockMask,
        touched: [BlockMask; 2],
        room: &mut Room,
    ) -> Arc<Patch> {
        let (whole, cut) = (mask(|k| open[k] & touched[0][k]), touched.map(|touched| mask(|k| touched[k] & !open[k])));
        let ends = self.graph.gather(block, &self.values, &mut room.ends);
        let mut tangled = vectorized!(_ => page.settled(self.space, question.band).tangled);
        let plain = mask(|k| (cut[0][k] | cut[1][k]) & !tangled[k]);
        let lifted = self.lift_block(block, ends, &plain, &mut room.lifted);
        let patch = TRIMMED.with_borrow_mut(|trimmed| {
            vectorized!(_ => {
                trimmed.load(page, self.space, question.band, lifted, &plain);
                // From an end with no stop, the way to a stop of the other end may pass several knots.
                let [tails, heads] = trimmed.stopped;
                tangled = mask(|k| tangled[k] | cut[0][k] & !tails[k] & heads[k] | cut[1][k] & !heads[k] & tails[k]);
                let (lengths, own) = (self.graph.lengths_of(block), Question { key: question.key.named("cuts").with(block as u64), ..question });
                trimmed.advance(End::Tail, &mask(|k| cut[0][k] & !tangled[k]), lengths, self.space, self.beta, own);
                trimmed.advance(End::Head, &mask(|k| cut[1][k] & !tangled[k]), lengths, self.space, self.beta, own);
            });
            for slot in bits::indices(&mask(|k| (cut[0][k] | cut[1][k]) & tangled[k])) {
                let (edge, mut stopped) = (Edge::of(block, slot), None);
                let history = page.recall(self, edge, ends.map(|values| values[slot]), &mut room.history);
                for side in End::BOTH.into_iter().filter(|&side| bits::contains(&cut[side as usize], slot)) {
                    // Only rounding lets a walk get through a closed edge. Then it ends where it gets to.
                    let (knot, value) = question.walk(self.space, edge, history, side, stopped).unwrap_or_else(|| {
                        let knot = stopped.unwrap_or(history.end(side.other()));
                        (knot, history.knots[knot].value)
                    });
                    (trimmed.spots[side as usize][slot], trimmed.values[side as usize][slot]) = (history.knots[knot].spot, value);
                    stopped = Some(knot);
                }
            }
            Arc::new(Patch::from_ends(whole, cut, &trimmed.spots, &trimmed.values))
        });
        for slot in bits::indices(&mask(|k| whole[k] & page.owners()[k])) {
            let history = page.own(self, Edge::of(block, slot));
            history.confine(0..history.end(End::Head), self.space.lift(question.band, ends[0][slot]));
        }
        page.remember(question, whole, *patch.cut_edges(), Some(patch.clone()));
        patch
    }
}
