//! The knots of an edge, from its tail to its head. Gap k runs from knot k to the next.
//!
//! Every set that ends on an edge adds a knot to it, and the next set must not pay for them all. So the knots are kept in
//! chunks: a new one moves only those of its own chunk, and a walk leaps over a chunk whose gaps all stay in its band.

use cablefield_bridge::Band;
use cablefield_graph::Spot;
use smallvec::{SmallVec, smallvec};
use std::ops::{Index, Range};

/// A chunk is halved when it has this many knots more than there are chunks, so that both numbers grow as a square root.
const CHUNK: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Knot {
    pub spot: Spot,
    pub value: f64,
    /// The band of the gap that follows.
    pub within: Band,
}

impl Knot {
    #[inline]
    pub fn new(spot: Spot, value: f64) -> Self {
        Self { spot, value, within: Band::ALL }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Knots {
    chunks: SmallVec<[Chunk; 1]>,
    len: usize,
}

#[derive(Clone, Debug)]
struct Chunk {
    /// The index of its first knot.
    first: usize,
    /// It includes the bands of all the chunk's gaps, and may be wider than they need.
    hull: Band,
    knots: Vec<Knot>,
}

impl Chunk {
    /// Where in the chunk those of the `gaps` are that it has.
    #[inline]
    fn share_of(&self, gaps: &Range<usize>) -> Range<usize> {
        gaps.start.saturating_sub(self.first)..self.knots.len().min(gaps.end - self.first)
    }

    /// Makes the hull as narrow as it can be, on an edge with this many gaps.
    fn tighten(&mut self, gap_count: usize) {
        let bands = self.knots[self.share_of(&(0..gap_count))].iter().map(|knot| knot.within);
        let hull = bands.reduce(|a, b| Band { low: a.low.min(b.low), high: a.high.max(b.high) });
        self.hull = hull.unwrap_or(Band::ALL);
    }
}

impl Default for Knots {
    fn default() -> Self {
        Self::from(Vec::new())
    }
}

impl From<Vec<Knot>> for Knots {
    fn from(knots: Vec<Knot>) -> Self {
        Self { len: knots.len(), chunks: smallvec![Chunk { first: 0, hull: Band::ALL, knots }] }
    }
}

impl Index<usize> for Knots {
    type Output = Knot;

    #[inline]
    fn index(&self, index: usize) -> &Knot {
        let chunk = &self.chunks[self.chunk_of(index)];
        &chunk.knots[index - chunk.first]
    }
}

impl Knots {
    /// Replaces all knots by these.
    #[inline]
    pub fn reset(&mut self, knots: impl Iterator<Item = Knot>) {
        self.chunks.truncate(1);
        let chunk = &mut self.chunks[0];
        chunk.hull = Band::ALL;
        chunk.knots.clear();
        chunk.knots.extend(knots);
        self.len = chunk.knots.len();
    }

    /// The index of the knot at the head, which is also the number of gaps.
    #[inline]
    pub fn last(&self) -> usize {
        self.len - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &Knot> {
        self.chunks.iter().flat_map(|chunk| &chunk.knots)
    }

    #[inline]
    fn chunk_of(&self, index: usize) -> usize {
        self.chunks[1..].partition_point(|chunk| chunk.first <= index)
    }

    /// The chunks that have some of these gaps.
    #[inline]
    fn chunks_of(&self, gaps: &Range<usize>) -> Range<usize> {
        if gaps.is_empty() { 0..0 } else { self.chunk_of(gaps.start)..self.chunk_of(gaps.end - 1) + 1 }
    }

    /// The index of the first knot that is at or beyond a place.
    #[inline]
    pub fn first_from(&self, spot: Spot) -> usize {
        if spot <= self.chunks[0].knots[0].spot {
            return 0;
        }
        if spot == self[self.last()].spot {
            return self.last();
        }
        let chunk = &self.chunks[self.chunks[1..].partition_point(|chunk| chunk.knots[0].spot < spot)];
        chunk.first + chunk.knots.partition_point(|knot| knot.spot < spot)
    }

    /// Divides a gap by a new knot. Both parts stay in the gap's band.
    #[inline]
    pub fn divide(&mut self, gap: usize, spot: Spot, value: f64) {
        let position = self.chunk_of(gap);
        let Chunk { first, knots, .. } = &mut self.chunks[position];
        let within = knots[gap - *first].within;
        knots.insert(gap - *first + 1, Knot { spot, value, within });
        self.len += 1;
        self.chunks[position + 1..].iter_mut().for_each(|later| later.first += 1);
        if self.chunks[position].knots.len() > CHUNK + self.chunks.len() {
            self.halve(position);
        }
    }

    fn halve(&mut self, position: usize) {
        let chunk = &mut self.chunks[position];
        let half = chunk.knots.len() / 2;
        let second = Chunk { first: chunk.first + half, hull: chunk.hull, knots: chunk.knots.split_off(half) };
        chunk.knots.shrink_to_fit();
        self.chunks.insert(position + 1, second);
    }

    /// Records that these gaps stay in `band`.
    #[inline]
    pub fn confine(&mut self, gaps: Range<usize>, band: Band) {
        let gap_count = self.last();
        for position in self.chunks_of(&gaps) {
            let chunk = &mut self.chunks[position];
            if band.includes(chunk.hull) {
                continue;
            }
            let share = chunk.share_of(&gaps);
            if share == chunk.share_of(&(0..gap_count)) {
                chunk.hull = chunk.hull.meet(band);
            }
            chunk.knots[share].iter_mut().for_each(|knot| knot.within = knot.within.meet(band));
        }
    }

    /// The first of these gaps that may leave `band`, or if not `forwards` the last. One is taken not to if the band
    /// includes its own, or if the walls are `out_of_reach` between its two knots.
    #[inline]
    pub fn next_that_may_leave(
        &mut self,
        gaps: Range<usize>,
        band: Band,
        forwards: bool,
        out_of_reach: impl Fn(&Knot, &Knot) -> bool,
    ) -> Option<usize> {
        let gap_count = self.last();
        let is_long = self.chunks.len() > 1;
        let mut positions = self.chunks_of(&gaps);
        while let Some(position) = if forwards { positions.next() } else { positions.next_back() } {
            let chunk = &mut self.chunks[position];
            if band.includes(chunk.hull) {
                continue;
            }
            let mut share = chunk.share_of(&gaps);
            let may_leave = |&own: &usize| {
                let start = &chunk.knots[own];
                !band.includes(start.within) && !chunk.knots.get(own + 1).is_some_and(|end| out_of_reach(start, end))
            };
            if let Some(found) = if forwards { share.find(may_leave) } else { share.rfind(may_leave) } {
                return Some(chunk.first + found);
            }
            if is_long {
                chunk.tighten(gap_count);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edges::{HEAD, TAIL};
    use cablefield_numerics::Key;

    #[test]
    fn chunks_answer_as_one_list_does() {
        let mut rng = Key::new(1).stream();
        let mut list = vec![Knot::new(TAIL, 0.0), Knot::new(HEAD, 0.0)];
        let mut knots = Knots::from(list.clone());
        for step in 0..3000 {
            let offset = rng.uniform();
            let spot = TAIL.split(HEAD, offset, 1.0 - offset, 1.0);
            let next = list.partition_point(|knot| knot.spot < spot);
            assert_eq!(knots.first_from(spot), next);
            list.insert(next, Knot { spot, value: step.into(), within: list[next - 1].within });
            knots.divide(next - 1, spot, step.into());

            // As in a walk, the bands of gaps that are far from the start are wide.
            let forwards = step % 2 == 0;
            let (walked, reach) = if forwards { (0..next, offset) } else { (next..knots.last(), 1.0 - offset) };
            let band = Band { low: -reach - 0.1 * rng.uniform(), high: reach + 0.1 * rng.uniform() };
            let mut may_leave = walked.clone().filter(|&gap| !band.includes(list[gap].within));
            let expected = if forwards { may_leave.next() } else { may_leave.next_back() };
            assert_eq!(knots.next_that_may_leave(walked.clone(), band, forwards, |_, _| false), expected);
            list[walked.clone()].iter_mut().for_each(|knot| knot.within = knot.within.meet(band));
            knots.confine(walked, band);
            assert_eq!(knots[next], list[next]);
        }
        assert!(knots.chunks.len() > 30 && knots.iter().eq(&list));
    }
}
