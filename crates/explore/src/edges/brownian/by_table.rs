//! Which edges of a block stay in a band, on the route of the table of gaps: for a set, and for clusters.

use super::all_edges::{Part, Room, Route};
use super::block_history::{BlockHistory, combine};
use super::{BrownianEdges, Question};
use crate::edges::{NONE, Vertices, mask};
use cablefield_graph::BlockMask;
use cablefield_numerics::vectorized;

/// What a table said of clusters: the edges that stayed `whole` in the band, and those that `left` it, whose cuts are not drawn yet.
#[derive(Clone, Copy)]
pub(super) struct Uncut {
    question: Question,
    whole: BlockMask,
    left: BlockMask,
}

impl BrownianEdges {
    /// Makes a block ready to be [tabulated](BlockHistory::tabulate): the edges that have merely left a band draw where.
    pub(super) fn prepare_table(&self, block: usize, known: &mut BlockHistory, room: &mut Room) {
        known.catch_up(self, block, room);
        known.unfold(self, block);
        for (question, edges) in Vec::from_iter(known.merely_left().filter(|&(_, edges)| edges != NONE)) {
            let question = Question { key: question.key.named("exits"), ..question }.for_half();
            self.cut_block(block, known, question, Part { whole: NONE, cut: [edges, NONE] }, Route::Nested, room);
        }
    }

    /// As [`BrownianEdges::stay_given`], from a table of gaps.
    pub(super) fn stay_by_table(
        &self,
        block: usize,
        known: &mut BlockHistory,
        question: Question,
        edges: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        let Vertices { space, beta, .. } = self.vertices;
        let owners = mask(|k| edges[k] & known.owners()[k]);
        let own = if owners == NONE { NONE } else { self.stay_given(block, known, question, owners, room) };
        let settled = vectorized!(_ => known.settled(space, question.band));
        known.tabulate(self, block, mask(|k| edges[k] & !settled.stay[k] & !settled.leave[k]), room);
        let open = room.table.staying_edges(space, beta, question.for_block(block));
        mask(|k| own[k] | open[k] | settled.stay[k] & edges[k])
    }

    /// The edges of a block that stay in the band of the question which they are marked for, from a table of gaps.
    pub(super) fn open_by_table(
        &self,
        block: usize,
        known: &mut BlockHistory,
        questions: impl Iterator<Item = (Question, BlockMask)>,
        room: &mut Room,
    ) -> BlockMask {
        self.prepare_table(block, known, room);
        let mut open = NONE;
        let mut answers = Vec::new();
        for (question, edges) in questions.filter(|&(_, edges)| edges != NONE) {
            let question = question.for_half();
            let stay = self.stay_by_table(block, known, question, edges, room);
            self.walk_owners(block, known, question, &edges);
            let settled = vectorized!(_ => known.settled(self.vertices.space, question.band));
            let news = mask(|k| edges[k] & !known.owners()[k] & !settled.stay[k] & !settled.leave[k]);
            if news != NONE {
                answers.push(Uncut {
                    question,
                    whole: mask(|k| news[k] & stay[k]),
                    left: mask(|k| news[k] & !stay[k]),
                });
            }
            combine(&mut open, &stay, |open, stay| open | stay);
        }
        known.put_off(answers);
        open
    }

    /// Draws where the edges of an answer left its band, as seen from their tails, and remembers it all.
    pub(super) fn cut_from_tails(&self, block: usize, known: &mut BlockHistory, answer: Uncut, room: &mut Room) {
        let part = Part { whole: answer.whole, cut: [answer.left, NONE] };
        self.cut_block(block, known, answer.question, part, Route::Table, room);
    }
}
