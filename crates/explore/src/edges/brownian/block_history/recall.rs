//! Putting the history of one edge together, from the answers that speak of it.

use super::{Answer, BlockHistory, MANY_ANSWERS};
use crate::edges::brownian::BrownianEdges;
use crate::edges::brownian::edge_history::EdgeHistory;
use cablefield_bridge::Space;
use cablefield_graph::{Edge, End, Slotted};
use cablefield_numerics::bits;

/// A history that is kept only to spare putting it together again. Unlike an edge's own, it changes no draw.
pub(super) struct Recalled {
    history: EdgeHistory,
    /// How many of the answers it has.
    answers: usize,
}

impl BlockHistory {
    /// The history of an edge with these vertex values. Whatever the caller adds to it must then be remembered as an
    /// answer, unless the edge has a history of its own.
    #[inline]
    pub fn recall<'a>(
        &'a mut self,
        path: &BrownianEdges,
        edge: Edge,
        ends: [f64; 2],
        scratch: &'a mut EdgeHistory,
    ) -> &'a mut EdgeHistory {
        self.unfold(path, edge.block());
        let slot = edge.slot();
        if bits::contains(&self.has_own, slot) {
            return self.own.entry(slot as u16).or_default();
        }
        // The exit of an edge that has merely left a band may yet be replaced, and a blank edge may come to be one.
        let is_final = bits::contains(&self.spoken_of, slot) && !bits::contains(&self.merely_left, slot);
        if self.answers.len() < MANY_ANSWERS || !is_final {
            self.put_together(path, edge, ends, scratch);
            return scratch;
        }
        if !self.recalled.contains_key(&(slot as u16)) {
            let mut history = EdgeHistory::default();
            self.put_together(path, edge, ends, &mut history);
            self.recalled.insert(slot as u16, Recalled { history, answers: self.answers.len() });
        }
        let Recalled { history, answers } = self.recalled.get_mut(&(slot as u16)).expect("it has just been put there");
        for answer in self.answers[*answers..].iter().filter(|answer| answer.speaks_of(slot)) {
            answer.replay(path.vertices.space, edge, history);
        }
        *answers = self.answers.len();
        history
    }

    /// The history of an edge, which it keeps from now on.
    pub fn own(&mut self, path: &BrownianEdges, edge: Edge) -> &mut EdgeHistory {
        if !bits::contains(&self.has_own, edge.slot()) {
            let mut scratch = EdgeHistory::default();
            let history = std::mem::take(self.recall(path, edge, path.vertices.end_values(edge), &mut scratch));
            self.adopt(edge, history);
        }
        let history = self.own.entry(edge.slot() as u16).or_default();
        history.start = path.vertices.graph.uncut_place(edge, 0.0).1;
        history
    }

    /// Gives an edge a history of its own.
    pub fn adopt(&mut self, edge: Edge, history: EdgeHistory) {
        bits::insert(&mut self.has_own, edge.slot());
        bits::insert(&mut self.spoken_of, edge.slot());
        bits::remove(&mut self.merely_left, edge.slot());
        self.recalled.remove(&(edge.slot() as u16));
        self.own.insert(edge.slot() as u16, history);
    }

    /// Makes `history` that of an edge with these vertex values.
    #[inline]
    pub(super) fn put_together(&self, path: &BrownianEdges, edge: Edge, ends: [f64; 2], history: &mut EdgeHistory) {
        let slot = edge.slot();
        let space = path.vertices.space;
        history.length = path.vertices.graph.length(edge);
        history.pace = path.vertices.beta.recip();
        history.reset(path.lift(edge, ends));
        if !bits::contains(&self.spoken_of, slot) {
            return;
        }
        if bits::contains(&self.merely_left, slot) {
            let only = self.unnested_answers().find(|answer| answer.speaks_of(slot));
            only.expect("an edge has merely left the band of an answer").question.draw_exit(space, edge, history);
            return;
        }
        // A keyed exit must find the edge as it was, so meshes and minima keep their places among the answers.
        let meshes = self.meshes.iter().map(|mesh| mesh.answers_before);
        let plain = meshes.chain(self.minima.iter().map(|&(_, before)| before)).min().unwrap_or(self.answers.len());
        let mut answers = self.answers[..plain].iter().filter(|answer| answer.speaks_of(slot)).peekable();
        if let Some(first) = answers.next() {
            let had_merely_left = first.cuts.is_none() && bits::contains(&first.left, slot);
            match answers.next_if(|second| had_merely_left && second.cuts.is_none()) {
                Some(second) => first.replay_with(second, space, edge, history),
                None if had_merely_left => first.question.draw_exit(space, edge, history),
                None => first.replay(space, edge, history),
            }
        }
        answers.for_each(|answer| answer.replay(space, edge, history));
        for position in plain..=self.answers.len() {
            for mesh in self.meshes.iter().filter(|mesh| mesh.answers_before == position) {
                history.replay_values(mesh.points(path, edge.block()).on(slot, history.length));
            }
            if let Some((minima, _)) = self.minima.as_ref().filter(|&&(_, before)| before == position) {
                history.replay_minimum(minima.place(&path.vertices, edge), minima.values()[slot]);
            }
            if let Some(answer) = self.answers.get(position).filter(|answer| answer.speaks_of(slot)) {
                answer.replay(space, edge, history);
            }
        }
    }
}

impl Answer {
    #[inline]
    fn speaks_of(&self, slot: usize) -> bool {
        bits::contains(&self.whole, slot) || bits::contains(&self.left, slot)
    }

    /// Adds what it says of an edge to the history that the earlier answers gave.
    #[inline]
    fn replay(&self, space: Space, edge: Edge, history: &mut EdgeHistory) {
        if bits::contains(&self.whole, edge.slot()) {
            history.confine_whole(space, self.question.band);
            return;
        }
        let Some(patch) = &self.cuts else {
            self.question.walk(space, edge, history, End::Tail, None);
            return;
        };
        for cut in patch.cuts_of(edge.slot()) {
            let band = space.lift(self.question.band, history.knots[history.end(cut.side)].value);
            history.replay(cut.side, band, cut.spot, cut.value);
        }
    }

    /// Draws the exit of a blank edge that had merely left this band, given the `second` answer too.
    ///
    /// If the edge stayed in the second band, it is a gap confined to that, and its exit is drawn as for any gap. If it left
    /// both, exits are drawn until the rest of the path leaves the second band too. That takes 1/p tries for an answer that
    /// had the chance p, so on average one for each edge that was asked.
    fn replay_with(&self, second: &Self, space: Space, edge: Edge, history: &mut EdgeHistory) {
        let ends = [0, 1].map(|knot| history.knots[knot].value);
        let mut rng = second.question.key.named("both").with(edge.index() as u64).stream();
        let [own, other] = [self, second].map(|answer| space.lift(answer.question.band, ends[0]));
        if bits::contains(&second.whole, edge.slot()) {
            history.knots.confine(0..1, other);
            history.walk(0, 1, own, 1.0, &mut rng);
            return;
        }
        loop {
            history.reset(ends);
            history.walk(0, 1, own, 1.0, &mut rng);
            if history.walk(0, history.end(End::Head), other, rng.uniform(), &mut rng).is_some() {
                return;
            }
        }
    }
}
