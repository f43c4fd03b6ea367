//! Adding what an answer says of one edge to that edge's history.

use super::Answer;
use crate::edges::brownian::edge_history::EdgeHistory;
use cablefield_bridge::Space;
use cablefield_graph::{Edge, End, Slotted};
use cablefield_numerics::bits;

impl Answer {
    /// Adds what it says of an edge to the history that the earlier answers gave.
    #[inline]
    pub(super) fn replay(&self, space: Space, edge: Edge, history: &mut EdgeHistory) {
        if bits::contains(&self.whole, edge.slot()) {
            history.confine(0..history.end(End::Head), space.lift(self.question.band, history.knots[0].value));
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
    pub(super) fn replay_with(&self, second: &Self, space: Space, edge: Edge, history: &mut EdgeHistory) {
        let ends = [0, 1].map(|knot| history.knots[knot].value);
        let mut rng = second.question.key.named("both").with(edge.index() as u64).stream();
        let [own, other] = [self, second].map(|answer| space.lift(answer.question.band, ends[0]));
        if bits::contains(&second.whole, edge.slot()) {
            history.confine(0..1, other);
            history.walk(0, 1, own, 1.0, &mut rng);
            return;
        }
        loop {
            history.reset(ends, history.length, history.pace);
            history.walk(0, 1, own, 1.0, &mut rng);
            if history.walk(0, history.end(End::Head), other, rng.uniform(), &mut rng).is_some() {
                return;
            }
        }
    }
}
