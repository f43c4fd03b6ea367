//! The first passage sets of falling levels, folded up so that their cuts take no memory.
//!
//! Each such set contains the one before, so the next is drawn from the cuts of the last alone. The earlier cuts are a
//! function of their questions' keys and of which edges each set touched. Those masks only grow, so a block keeps for each
//! edge the first step that had it. If anything else is ever asked of the block, it draws the same cuts again, once.

use super::{Answer, BlockHistory};
use crate::edges::brownian::all_edges::Room;
use crate::edges::brownian::{BrownianEdges, Question, has_no_ceiling};
use cablefield_bridge::Band;
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, End, Patch};
use cablefield_numerics::bits;
use std::sync::Arc;

/// This many first passage sets of falling levels are folded into a [`Ladder`].
const SETS_TO_FOLD: usize = 8;

/// The edges of a block that a set touches at the tail, those that it touches at the head, and those that it has whole.
type Reach = [BlockMask; 3];

pub(super) struct Ladder {
    questions: Vec<Question>,
    /// For each mask of a [`Reach`] and each slot, the first step that has it.
    first_steps: [Vec<u32>; 3],
    last: Reach,
}

fn reach(patch: &Patch) -> Reach {
    let whole = *patch.whole_edges();
    let [tails, heads] = End::BOTH.map(|end| std::array::from_fn(|k| whole[k] | patch.cut_towards(end)[k]));
    [tails, heads, whole]
}

/// Whether a set touches all that an earlier one does.
fn goes_beyond(later: &Patch, earlier: &Patch) -> bool {
    reach(later).as_flattened().iter().zip(reach(earlier).as_flattened()).all(|(later, earlier)| earlier & !later == 0)
}

impl Default for Ladder {
    fn default() -> Self {
        let first_steps = std::array::from_fn(|_| vec![u32::MAX; BLOCK]);
        Self { questions: Vec::new(), first_steps, last: [[0; BLOCK_WORDS]; 3] }
    }
}

impl Ladder {
    /// Adds a set that [goes beyond](goes_beyond) the last.
    fn push(&mut self, question: Question, patch: &Patch) {
        let step = self.questions.len() as u32;
        let reach = reach(patch);
        for ((first_steps, now), before) in self.first_steps.iter_mut().zip(&reach).zip(&self.last) {
            let new: BlockMask = std::array::from_fn(|k| now[k] & !before[k]);
            bits::for_each(&new, |slot| first_steps[slot] = step);
        }
        self.questions.push(question);
        self.last = reach;
    }

    /// The question and the reach of each set, in order.
    fn steps(&self) -> impl Iterator<Item = (Question, Reach)> {
        (0..).zip(&self.questions).map(|(step, &question)| {
            let mut reach = [[0; BLOCK_WORDS]; 3];
            for (mask, first_steps) in reach.iter_mut().zip(&self.first_steps) {
                for (slot, &first) in first_steps.iter().enumerate() {
                    mask[slot / 64] |= u64::from(first <= step) << (slot % 64);
                }
            }
            (question, reach)
        })
    }
}

impl BlockHistory {
    /// Takes away all answers, which are first passage sets.
    fn clear_answers(&mut self) {
        self.answers.clear();
        self.nested.clear();
        self.has_cut = Default::default();
    }

    /// The question and the patch of each answer, if all are first passage sets.
    fn first_passage_sets(&self) -> Option<Vec<(Question, Arc<Patch>)>> {
        let set = |answer: &Answer| {
            let patch = answer.cuts.clone()?;
            has_no_ceiling(answer.question.band).then_some((answer.question, patch))
        };
        self.answers.iter().map(set).collect()
    }

    fn remember_set(&mut self, question: Question, patch: Arc<Patch>) {
        self.remember(question, *patch.whole_edges(), *patch.cut_edges(), Some(patch));
    }

    /// Adds a local set that has just been drawn, and folds those before it if they are a ladder.
    pub fn remember_drawn_set(&mut self, question: Question, patch: Arc<Patch>) {
        self.remember_set(question, patch);
        if self.keeps_cuts || self.answers.len() < SETS_TO_FOLD {
            return;
        }
        let mut sets = self.first_passage_sets().unwrap_or_default();
        let are_growing = sets.is_sorted_by(|(earlier, inner), (later, outer)| {
            later.band.includes(earlier.band) && goes_beyond(outer, inner)
        });
        match sets.pop() {
            Some((question, patch)) if are_growing && self.own.is_empty() && self.meshes.is_empty() => {
                let ladder = self.ladder.get_or_insert_default();
                sets.into_iter().for_each(|(question, patch)| ladder.push(question, &patch));
                self.clear_answers();
                self.remember_set(question, patch);
            }
            _ => self.keeps_cuts = true,
        }
    }

    /// Never folds its answers, since they could not be drawn again.
    pub fn keep_cuts(&mut self) {
        self.keeps_cuts = true;
    }

    /// Makes it ready for a local set in `band`.
    pub fn unfold_for(&mut self, path: &BrownianEdges, block: usize, band: Band) {
        let goes_on = self.answers.last().is_some_and(|last| band.includes(last.question.band));
        if !goes_on || self.keeps_cuts {
            self.unfold(path, block);
        }
    }

    /// Draws the folded answers again, and keeps them from now on. It draws the cuts that were put off too.
    #[inline]
    pub fn unfold(&mut self, path: &BrownianEdges, block: usize) {
        if !self.uncut.is_empty() {
            self.catch_up(path, block, &mut Room::default());
        }
        let Some(ladder) = self.ladder.take() else { return };
        let later = self.first_passage_sets().expect("only first passage sets follow a ladder");
        let mut unfolded = Self { keeps_cuts: true, ..Self::default() };
        if let Some((minima, _)) = self.minima.take() {
            unfolded.remember_minima(minima);
        }
        for (question, [tails, heads, whole]) in ladder.steps() {
            path.cut_again(block, &mut unfolded, question, &whole, [tails, heads]);
        }
        later.into_iter().for_each(|(question, patch)| unfolded.remember_set(question, patch));
        *self = unfolded;
    }
}
