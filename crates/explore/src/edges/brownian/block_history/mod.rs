//! What a field has revealed of one block of edges.
//!
//! A question about many edges leaves an [`Answer`]: bit masks and a table of cuts, or in place of the cuts just its key,
//! from which they can be drawn. An edge's [`EdgeHistory`] is put together from the answers when it is needed. An edge
//! that was asked about on its own keeps its history, and from then on the answers no longer speak for it.
//!
//! # Edges that have merely left a band
//!
//! Clusters ask of every edge whether it stays in a band A, and nobody may ever ask where the closed ones leave it. Such
//! an edge has *merely left* A if nothing else is known of it. Its exit E from the tail is fixed by the key, but no answer
//! rests on E. So given all answers, the edge is still a free bridge conditioned on one event, that it leaves A, and E may
//! be replaced by any other draw with that law. Write P(B) for the chance that the free bridge stays in B. The next
//! question, about a band B, takes one of three ways.
//!
//! 1. *It wants no cuts.* Staying in both bands is staying in A ∩ B, so
//!
//!    ```text
//!    P(stays in B | leaves A) = (P(B) − P(A ∩ B)) / (1 − P(A)).
//!    ```
//!
//!    `stay_by_chances` decides that for a whole block, without E. The answer is independent of E and might contradict
//!    it, so E is void from then on: [`Answer::replay_with`] draws the history given both answers.
//! 2. *It wants cuts, and B = A.* The cuts of a blank edge are drawn given just that it leaves, which is this law. They
//!    replace E, and [`BlockHistory::remember`] strikes the edge from the old answer.
//! 3. *It wants cuts in another band.* Then E is drawn, and the edge is asked given E. If the set touches the edge, its
//!    answer is remembered and E is replayed before it ever after. If not, the set does not depend on what the edge said,
//!    nothing is remembered, and the edge has still merely left A.
//!
//! In each way, an edge that a second answer speaks of has no longer merely left anything. Nor has any edge of a block that
//! is laid out as a table of gaps: it first takes way 2 from every tail, which makes each E a cut.

mod ladder;
mod layers;
mod nest_index;
mod recall;

use super::by_table::Uncut;
use super::edge_history::EdgeHistory;
use super::mesh::Mesh;
use super::minima::Minima;
use super::{Question, has_no_ceiling};
use crate::edges::revealed::Outcomes;
use cablefield_bridge::{Band, Space};
use cablefield_graph::{BLOCK_WORDS, BlockMask, Edge, End, Patch, Slotted};
use cablefield_numerics::vectorized;
use ladder::Ladder;
use nest_index::NestIndex;
use recall::Recalled;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// From this many answers on, keeping a [`NestIndex`] and [`Recalled`] histories costs less than reading them all.
const MANY_ANSWERS: usize = 24;

#[derive(Default)]
pub(super) struct BlockHistory {
    answers: Vec<Answer>,
    /// The answers with cuts whose bands are nested, from the narrowest.
    nested: Vec<usize>,
    /// The other answers, in order.
    unnested: Vec<usize>,
    /// For each end, the edges that one of those has a cut for.
    has_cut: [BlockMask; 2],
    /// The edges that an answer speaks of, and those among them that have merely left its band.
    spoken_of: BlockMask,
    merely_left: BlockMask,
    meshes: Vec<Mesh>,
    own: FxHashMap<u16, EdgeHistory>,
    has_own: BlockMask,
    recalled: FxHashMap<u16, Recalled>,
    /// The minimum of every edge, and how many of the answers came before.
    minima: Option<(Minima, usize)>,
    /// The answers before the first, which must be [unfolded](BlockHistory::unfold) for any question but a lower level.
    ladder: Option<Box<Ladder>>,
    /// The answers after the last, which must be [caught up](BlockHistory::catch_up) with before any other question.
    uncut: Vec<Uncut>,
    /// Whether no answer may be folded: they are no ladder, came from a file, or were unfolded before.
    keeps_cuts: bool,
    /// That of the nested answers, once they are many.
    index: Option<Box<NestIndex>>,
}

struct Answer {
    question: Question,
    /// The edges that stayed in the band, less those that another answer knows a narrower band of.
    whole: BlockMask,
    /// The edges that left it.
    left: BlockMask,
    /// Where they left. Without it, the exit from the tail is drawn when it is needed.
    cuts: Option<Arc<Patch>>,
    is_nested: bool,
}

/// What the answers settle, about one band, without looking at single edges.
#[derive(Default)]
pub(super) struct Settled {
    pub stay: BlockMask,
    pub leave: BlockMask,
    /// The edges that cannot be [trimmed](super::nested_block), and need their history.
    pub tangled: BlockMask,
}

#[inline(always)]
pub(super) fn combine(into: &mut BlockMask, other: &BlockMask, operation: impl Fn(u64, u64) -> u64) {
    into.iter_mut().zip(other).for_each(|(word, &other)| *word = operation(*word, other));
}

impl BlockHistory {
    pub fn is_blank(&self) -> bool {
        self.answers.is_empty() && self.meshes.is_empty() && self.own.is_empty() && self.minima.is_none()
    }

    /// The lifted values at the two ends of an edge, if it has a history of its own.
    pub fn own_ends(&self, edge: Edge) -> Option<[f64; 2]> {
        let history = self.own.get(&(edge.slot() as u16))?;
        Some(End::BOTH.map(|end| history.knots[history.end(end)].value))
    }

    #[inline(always)]
    pub fn minima(&self) -> Option<&Minima> {
        self.minima.as_ref().map(|(minima, _)| minima)
    }

    pub fn minima_mut(&mut self) -> Option<&mut Minima> {
        self.minima.as_mut().map(|(minima, _)| minima)
    }

    /// Adds minima that were drawn given all answers so far, and so rest on the keyed exits too.
    pub fn remember_minima(&mut self, minima: Minima) {
        self.minima = Some((minima, self.answers.len()));
        self.spoken_of = [u64::MAX; BLOCK_WORDS];
        self.merely_left = [0; BLOCK_WORDS];
        self.recalled.clear();
        self.keeps_cuts |= !self.answers.is_empty();
    }

    /// The edges that stay in `band`, if the minima say so.
    pub fn staying_by_minima(&self, band: Band) -> Option<BlockMask> {
        if has_no_ceiling(band) { self.minima().map(|minima| minima.at_or_above(band.low)) } else { None }
    }

    /// The band of the nested answer of this rank.
    #[inline(always)]
    pub fn nested_band(&self, rank: usize) -> Band {
        self.answers[self.nested[rank]].question.band
    }

    /// How many of the nested answers, from the narrowest, have bands of which this `holds`.
    #[inline(always)]
    fn nested_while(&self, holds: impl Fn(Band) -> bool) -> usize {
        self.nested.partition_point(|&index| holds(self.answers[index].question.band))
    }

    /// The rank that `band` would have among the nested answers, if it is nested with them all.
    #[inline(always)]
    fn rank_of(&self, band: Band) -> Option<usize> {
        let rank = self.nested_while(|own| band.includes(own));
        (rank == self.nested.len() || self.nested_band(rank).includes(band)).then_some(rank)
    }

    /// Its index and the rank of `band`, if the index can answer for that band.
    #[inline(always)]
    pub fn index_for(&self, band: Band) -> Option<(&NestIndex, usize)> {
        Some((self.index.as_deref()?, self.rank_of(band)?))
    }

    #[inline(always)]
    fn unnested_answers(&self) -> impl Iterator<Item = &Answer> {
        self.unnested.iter().map(|&index| &self.answers[index])
    }

    /// The answers that a question in `band` must read, since no index speaks for them.
    #[inline(always)]
    fn unindexed(&self, band: Band) -> impl Iterator<Item = &Answer> {
        let nested = if self.index_for(band).is_some() { &[] } else { &self.nested[..] };
        nested.iter().chain(&self.unnested).map(|&index| &self.answers[index])
    }

    /// Adds a mesh that was drawn given all answers so far. No edge may have merely left a band.
    pub fn remember_mesh(&mut self, mut mesh: Mesh) {
        mesh.answers_before = self.answers.len();
        self.meshes.reserve_exact(1);
        self.meshes.push(mesh);
        self.spoken_of = [u64::MAX; BLOCK_WORDS];
        self.recalled.clear();
    }

    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// Adds the answer to a question: the edges that stayed `whole` in its band, and those that `left` it. What other
    /// answers imply is not kept twice.
    pub fn remember(
        &mut self,
        question: Question,
        mut whole: BlockMask,
        mut left: BlockMask,
        cuts: Option<Arc<Patch>>,
    ) {
        vectorized!(_ => self.strike_implied(question, &mut whole, &mut left, cuts.is_some()));
        if whole.iter().chain(&left).all(|&word| word == 0) {
            return;
        }
        for k in 0..BLOCK_WORDS {
            let fresh = if cuts.is_none() { left[k] & !self.spoken_of[k] } else { 0 };
            self.merely_left[k] = self.merely_left[k] & !(whole[k] | left[k]) | fresh;
            self.spoken_of[k] |= whole[k] | left[k];
        }
        let mut is_nested = false;
        if let Some(cuts) = &cuts
            && let Some(rank) = self.rank_of(question.band)
        {
            is_nested = true;
            self.nested.insert(rank, self.answers.len());
            for end in End::BOTH {
                combine(&mut self.has_cut[end as usize], cuts.cut_towards(end), |a, b| a | b);
            }
            if let Some(index) = &mut self.index {
                vectorized!(_ => index.insert(rank, &whole, cuts));
            }
        } else {
            self.unnested.push(self.answers.len());
        }
        if self.answers.is_empty() {
            // Most fields are asked for one set, or about two halves. Room for more answers would be wasted.
            self.answers.reserve_exact(if cuts.is_some() { 1 } else { 2 });
        }
        self.answers.push(Answer { question, whole, left, cuts, is_nested });
        if is_nested && self.nested.len() == MANY_ANSWERS {
            let mut index = Box::<NestIndex>::default();
            for (rank, answer) in self.nested.iter().map(|&own| &self.answers[own]).enumerate() {
                index.insert(rank, &answer.whole, answer.cuts.as_ref().expect("a nested answer has cuts"));
            }
            self.index = Some(index);
        }
    }

    /// Strikes from a new answer what the old ones imply, and from those that are not indexed what it implies.
    #[inline(always)]
    fn strike_implied(&mut self, question: Question, whole: &mut BlockMask, left: &mut BlockMask, has_cuts: bool) {
        // An exit that is drawn again must find the edge as it was the first time.
        let mut forgettable = *whole;
        for answer in self.unnested_answers().filter(|answer| answer.cuts.is_none()) {
            combine(&mut forgettable, &answer.left, |whole, left| whole & !left);
        }
        let mut nested = &self.nested[..];
        if let Some((index, rank)) = self.index_for(question.band) {
            combine(whole, &index.whole_below(rank), |new, old| new & !old);
            nested = &[];
        }
        for &index in nested.iter().chain(&self.unnested) {
            let answer = &mut self.answers[index];
            if question.band.includes(answer.question.band) {
                combine(whole, &answer.whole, |new, old| new & !old);
            } else if answer.question.band.includes(question.band) {
                combine(&mut answer.whole, &forgettable, |old, new| old & !new);
            }
            if answer.question.band == question.band && answer.cuts.is_none() {
                if has_cuts {
                    // Cuts replace the exit of an edge that had merely left.
                    (0..BLOCK_WORDS).for_each(|k| answer.left[k] &= !(left[k] & self.merely_left[k]));
                } else {
                    combine(left, &answer.left, |new, old| new & !old);
                }
            }
        }
    }

    /// What the answers so far say about a question in `band`.
    #[inline(always)]
    pub fn settled(&self, space: Space, band: Band) -> Settled {
        let mut settled = Settled {
            tangled: if self.meshes.is_empty() { self.has_own } else { [u64::MAX; BLOCK_WORDS] },
            ..Settled::default()
        };
        if let Some((index, rank)) = self.index_for(band) {
            let [tails, heads] = index.cut_from(self.nested_while(|own| !own.includes(band)));
            settled.stay = index.whole_below(rank);
            settled.leave = std::array::from_fn(|k| tails[k] | heads[k]);
            let with_ceiling = self.nested_while(|own| !has_no_ceiling(own));
            if self.minima.is_some() && with_ceiling > 0 {
                let [tails, heads] = index.cut_below(with_ceiling);
                let whole = index.whole_below(with_ceiling);
                (0..BLOCK_WORDS).for_each(|k| settled.tangled[k] |= tails[k] | heads[k] | whole[k]);
            }
        }
        // Minima serve as stops only where no ceiling is asked about or known.
        if self.minima.is_some() && !has_no_ceiling(band) {
            settled.tangled = [u64::MAX; BLOCK_WORDS];
        }
        let mut unnested_whole = [0; BLOCK_WORDS];
        for answer in self.unindexed(band) {
            let own = answer.question.band;
            if self.minima.is_some() && !has_no_ceiling(own) {
                (0..BLOCK_WORDS).for_each(|k| settled.tangled[k] |= answer.whole[k] | answer.left[k]);
            }
            if !(answer.is_nested && (are_nested(own, band) || space.are_apart(own, band))) {
                let replaceable = if own == band { &self.merely_left } else { &[0; BLOCK_WORDS] };
                (0..BLOCK_WORDS).for_each(|k| settled.tangled[k] |= answer.left[k] & !replaceable[k]);
                combine(&mut unnested_whole, &answer.whole, |a, b| a | b);
            }
            if band.includes(own) {
                combine(&mut settled.stay, &answer.whole, |a, b| a | b);
            }
            if own.includes(band) {
                combine(&mut settled.leave, &answer.left, |a, b| a | b);
            }
        }
        // A nested block takes the gap from an end to a cut to be confined to that cut's band A alone. If the edge also
        // stayed whole in a band B that is not nested with the others, that gap is confined to A ∩ B.
        (0..BLOCK_WORDS)
            .for_each(|k| settled.tangled[k] |= unnested_whole[k] & (self.has_cut[0][k] | self.has_cut[1][k]));
        settled
    }

    /// Each question whose band edges may have merely left, with those edges.
    pub fn merely_left(&self) -> impl Iterator<Item = (Question, BlockMask)> {
        let answers = self.unnested_answers().filter(|answer| answer.cuts.is_none());
        answers.map(|answer| (answer.question, std::array::from_fn(|k| answer.left[k] & self.merely_left[k])))
    }

    /// For each end, the edges that have a cut in one of the [`BlockHistory::cut_tables`].
    #[inline(always)]
    pub fn has_cut(&self) -> &[BlockMask; 2] {
        &self.has_cut
    }

    /// The band of each answer that no index speaks for to a question in `band`, and the edges that stayed in it.
    #[inline(always)]
    pub fn whole_edges(&self, band: Band) -> impl Iterator<Item = (Band, &BlockMask)> {
        self.unindexed(band).map(|answer| (answer.question.band, &answer.whole))
    }

    /// The nested bands with their cuts, from the narrowest: those that may hold fronts for a question in `band`, and
    /// those that may hold stops.
    #[inline(always)]
    pub fn cut_tables(&self, band: Band) -> [impl DoubleEndedIterator<Item = (Band, &Patch)>; 2] {
        let parts = match self.index_for(band) {
            Some((_, rank)) => [&self.nested[..rank], &self.nested[rank..]],
            None => [&self.nested[..]; 2],
        };
        parts.map(|part| {
            let answers = part.iter().map(|&index| &self.answers[index]);
            answers.filter_map(|answer| Some((answer.question.band, answer.cuts.as_deref()?)))
        })
    }

    /// Each question that it keeps an answer to, with what the edges said.
    pub fn outcomes(&self) -> impl Iterator<Item = (Question, Outcomes)> {
        self.answers.iter().map(|answer| {
            (answer.question, Outcomes { stayed: answer.whole, left: answer.left, cuts: answer.cuts.clone() })
        })
    }

    /// The edges of which more is known than [`BlockHistory::outcomes`] says: those with a history of their own,
    /// those on a mesh, and those where a later answer may rest on an exit that is kept only as a key.
    pub fn beyond_outcomes(&self) -> BlockMask {
        let mut edges = if self.meshes.is_empty() { self.has_own } else { [u64::MAX; BLOCK_WORDS] };
        for answer in self.answers.iter().filter(|answer| answer.cuts.is_none()) {
            (0..BLOCK_WORDS).for_each(|k| edges[k] |= answer.left[k] & !self.merely_left[k]);
        }
        edges
    }

    /// The edges that have a history of their own.
    pub fn owners(&self) -> &BlockMask {
        &self.has_own
    }
}

fn are_nested(a: Band, b: Band) -> bool {
    a.includes(b) || b.includes(a)
}
