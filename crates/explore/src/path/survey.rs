//! Asking all edges at once whether they stay in a band: a bond rule on slices, a mask, components, and then the cuts.

use super::history::History;
use super::page::{Page, combine};
use super::{Memory, Path, Question};
use cablefield_bridge::{Band, Gaps};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Components, Cut, Edge, End, Gathered, Patch, Subset};
use cablefield_numerics::{Bits, bits, threads, vectorized};
use std::sync::Arc;

#[derive(Default)]
struct Room {
    ends: Gathered<f64>,
    lifted: Vec<f64>,
    walls: Vec<f64>,
    history: History,
}

impl Path {
    /// The edges that stay in `band`, whose vertices are `inside`. The field remembers the answer for all of them.
    pub fn open_edges(&self, band: Band, inside: &Bits) -> Bits {
        let (mut memory, key) = self.ask();
        self.survey(&mut memory, Question { band, key }, inside, true)
    }

    /// The points that are joined in `band`, whose vertices are `inside`, to the vertices `sources`. The field
    /// remembers only the edges that this set touches, so the rest is as unexplored as the Markov property says.
    pub fn local_set(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        let (mut memory, key) = self.ask();
        let question = Question { band, key };
        let open = self.survey(&mut memory, question, inside, false);
        let reached = Components::of(&self.graph, &open).reached_from(sources);
        let blocks = memory.pages.iter_mut().zip(open.words().as_chunks().0).enumerate();
        let patches = threads::map_with(self.values.len(), blocks, Room::default, |room, (block, (page, open))| {
            let touched = self.graph.gather_bits(block, &reached);
            let any = touched.as_flattened().iter().any(|&word| word != 0);
            any.then(|| (block, self.cut_block(block, page.get_or_insert_default(), question, open, &touched, room)))
        });
        Subset::from_patches(&self.graph, &reached, patches.into_iter().flatten())
    }

    fn survey(&self, memory: &mut Memory, question: Question, inside: &Bits, remember: bool) -> Bits {
        let mut open = self.graph.no_edges();
        let blocks = memory.pages.iter_mut().zip(open.words_mut().as_chunks_mut().0).enumerate();
        threads::map_with(self.values.len(), blocks, Room::default, |room, (block, (page, open))| {
            let [mut candidates, heads] = self.graph.gather_bits(block, inside);
            combine(&mut candidates, &heads, |tail, head| tail & head);
            if candidates == [0; BLOCK_WORDS] {
                return;
            }
            *open = self.survey_block(block, page.as_deref_mut(), question, candidates, room);
            if remember {
                let page = page.get_or_insert_default();
                for slot in bits::indices(&page.owners().clone()).filter(|&slot| bits::contains(&candidates, slot)) {
                    let edge = Edge::of(block, slot);
                    question.walk(self.space, edge, page.own(self, edge), End::Tail, None);
                }
                combine(&mut candidates, open, |candidate, open| candidate & !open);
                page.remember(question, *open, candidates, None);
            }
        });
        open
    }

    /// Which of the `candidates` stay in the band. It changes nothing that is known.
    fn survey_block(
        &self,
        block: usize,
        page: Option<&mut Page>,
        question: Question,
        candidates: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        let settled = page.as_ref().map(|page| page.settled(question.band)).unwrap_or_default();
        let unsettled: BlockMask = std::array::from_fn(|k| candidates[k] & !settled.stay[k] & !settled.leave[k]);
        let mut open: BlockMask = std::array::from_fn(|k| unsettled[k] & !settled.knotted[k]);
        let ends = self.graph.gather(block, &self.values, &mut room.ends);
        let walled =
            page.as_ref().is_some_and(|page| vectorized!(_ => page.walls(self.space, ends[0], &open, &mut room.walls)));
        let gaps = Gaps {
            ends: self.lift_block(block, ends, &open, &mut room.lifted),
            lengths: self.graph.lengths_of(block),
            beta: self.beta,
            within: walled.then(|| room.walls.split_at(BLOCK).into()),
        };
        gaps.keep_staying(self.space, question.band, question.key, (block * BLOCK) as u64, &mut open);
        if let Some(page) = page {
            combine(&mut open, &settled.stay, |open, stay| open | stay);
            for slot in bits::indices(&std::array::from_fn::<_, BLOCK_WORDS, _>(|k| unsettled[k] & settled.knotted[k]))
            {
                let edge = Edge::of(block, slot);
                let history = page.recall(self, edge, ends.map(|values| values[slot]), &mut room.history);
                let stays =
                    question.uniform(edge) < history.stay_probability(self.space.lift(question.band, ends[0][slot]));
                open[slot / 64] |= u64::from(stays) << (slot % 64);
            }
        }
        combine(&mut open, &candidates, |open, candidate| open & candidate);
        open
    }

    /// Draws the cuts of the closed edges from the ends that are `touched`, and remembers the block's part of the set.
    fn cut_block(
        &self,
        block: usize,
        page: &mut Page,
        question: Question,
        open: &BlockMask,
        touched: &[BlockMask; 2],
        room: &mut Room,
    ) -> Arc<Patch> {
        let whole: BlockMask = std::array::from_fn(|k| open[k] & touched[0][k]);
        let cut = touched.map(|touched| std::array::from_fn::<_, BLOCK_WORDS, _>(|k| touched[k] & !open[k]));
        let mut patch = Patch::new(whole, bits::count(cut.as_flattened()));
        let ends = self.graph.gather(block, &self.values, &mut room.ends);
        for slot in bits::indices(&std::array::from_fn::<_, BLOCK_WORDS, _>(|k| cut[0][k] | cut[1][k])) {
            let edge = Edge::of(block, slot);
            let history = page.recall(self, edge, ends.map(|values| values[slot]), &mut room.history);
            let mut stopped = None;
            for side in End::BOTH.into_iter().filter(|&side| bits::contains(&cut[side as usize], slot)) {
                // Only rounding lets a walk get through a closed edge. Then it ends where it gets to.
                let (knot, value) = question.walk(self.space, edge, history, side, stopped).unwrap_or_else(|| {
                    let knot = stopped.unwrap_or(history.end(side.other()));
                    (knot, history.knots[knot].value)
                });
                patch.push(Cut { slot, spot: history.knots[knot].spot, side, value });
                stopped = Some(knot);
            }
        }
        for slot in bits::indices(&std::array::from_fn::<_, BLOCK_WORDS, _>(|k| whole[k] & page.owners()[k])) {
            let history = page.own(self, Edge::of(block, slot));
            history.confine(0..history.end(End::Head), self.space.lift(question.band, ends[0][slot]));
        }
        let patch = Arc::new(patch);
        page.remember(question, whole, *patch.cut_edges(), Some(patch.clone()));
        patch
    }
}
