//! What is known of one edge: knots where the value is known, and for each gap between them a band that the path stays
//! in. Values are lifted to the line. Every question about an edge is answered here, and adds to it.

use super::knots::{Knot, Knots};
use crate::edges::{Extreme, HEAD, TAIL};
use cablefield_bridge::{Band, Exit, Gap, Space};
use cablefield_graph::{End, Spot};
use cablefield_numerics::Stream;
use std::ops::Range;

/// A gap of duration t goes further than this many times √t beyond its ends with a chance below 1e-19. That is the
/// tail of a Brownian excursion's height, and so holds beside a wall too.
const REACH: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub(super) struct EdgeHistory {
    pub length: f64,
    /// The offset that users give its tail, if it is a later piece of an edge with a held point.
    pub start: f64,
    /// The duration of a unit of length, 1/β.
    pub pace: f64,
    /// At distinct places.
    pub knots: Knots,
}

/// Where a walk left its band: the index of the knot there, and the wall's value.
pub(super) type Stopped = (usize, f64);

impl EdgeHistory {
    /// Forgets all but the values at the two ends.
    #[inline]
    pub fn reset(&mut self, [tail, head]: [f64; 2]) {
        self.knots.reset([Knot::new(TAIL, tail), Knot::new(HEAD, head)].into_iter());
    }

    /// Records that it stays in `band` from end to end.
    #[inline]
    pub fn confine_whole(&mut self, space: Space, band: Band) {
        self.knots.confine(0..self.knots.last(), space.lift(band, self.knots[0].value));
    }

    /// Records again the values at some places inside, which increase.
    pub fn replay_values(&mut self, values: impl Iterator<Item = (Spot, f64)>) {
        let mut values = values.peekable();
        let mut merged: Vec<Knot> = Vec::with_capacity(self.knots.last() + 1 + values.size_hint().0);
        let mut within = Band::ALL;
        for &knot in self.knots.iter() {
            while let Some((spot, value)) = values.next_if(|&(spot, _)| spot <= knot.spot) {
                if spot != knot.spot {
                    merged.push(Knot { spot, value, within });
                }
            }
            merged.push(knot);
            within = knot.within;
        }
        self.knots = merged.into();
    }

    /// The index of the knot at an end.
    #[inline]
    pub fn end(&self, end: End) -> usize {
        match end {
            End::Tail => 0,
            End::Head => self.knots.last(),
        }
    }

    #[inline]
    fn duration(&self, from: Spot, to: Spot) -> f64 {
        (from.to(to, self.length) * self.pace).max(1e-100)
    }

    #[inline]
    fn gap(&self, index: usize) -> Gap {
        let start = &self.knots[index];
        let end = &self.knots[index + 1];
        Gap { ends: [start.value, end.value], t: self.duration(start.spot, end.spot), within: start.within }
    }

    /// The first of these gaps that may leave `band`, or if not `forwards` the last.
    #[inline]
    fn next_that_may_leave(&mut self, gaps: Range<usize>, band: Band, forwards: bool) -> Option<usize> {
        let Self { length, pace, .. } = *self;
        self.knots.next_that_may_leave(gaps, band, forwards, |start, end| {
            let reach = REACH * (start.spot.to(end.spot, length) * pace).max(1e-100).sqrt();
            let low = start.value.min(end.value) - reach;
            let high = start.value.max(end.value) + reach;
            (band.low < low || band.low <= start.within.low) && (high < band.high || start.within.high <= band.high)
        })
    }

    /// The chance that the whole edge stays in `band`.
    #[inline]
    pub fn stay_probability(&mut self, band: Band) -> f64 {
        let mut gaps = 0..self.knots.last();
        let mut chance = 1.0;
        while chance > 0.0
            && let Some(index) = self.next_that_may_leave(gaps.clone(), band, true)
        {
            chance *= self.gap(index).stay_probability(band);
            gaps.start = index + 1;
        }
        chance
    }

    /// Follows the path from one knot to another until it leaves `band`. It gets through just if the uniform number `u`
    /// is below the chance of that.
    #[inline]
    pub fn walk(&mut self, from: usize, to: usize, band: Band, u: f64, rng: &mut Stream) -> Option<Stopped> {
        let forwards = from < to;
        let mut chance = 1.0;
        let mut ahead = from.min(to)..from.max(to);
        while let Some(index) = self.next_that_may_leave(ahead.clone(), band, forwards) {
            let gap = self.gap(index);
            chance *= gap.stay_probability(band);
            if u < chance {
                ahead = if forwards { index + 1..ahead.end } else { ahead.start..index };
                continue;
            }
            let exit = if forwards { gap } else { gap.reversed() }.exit(band, rng);
            let (before, after) = if forwards { (exit.before, exit.after) } else { (exit.after, exit.before) };
            let spot = self.spot_in(index, before, after);
            let behind_start = self.knots.last() - from;
            let knot = self.split(index, spot, exit.value);
            self.knots.confine(if forwards { from..knot } else { knot..self.knots.last() - behind_start }, band);
            return Some((knot, exit.value));
        }
        self.knots.confine(from.min(to)..from.max(to), band);
        None
    }

    /// Draws the place and the value of the minimum or the maximum of these gaps. Each gap draws its own, and of all but
    /// the one that wins it is kept only that they do not go beyond it. So asking again gives the same value.
    pub fn extreme(&mut self, gaps: Range<usize>, which: Extreme, rng: &mut Stream) -> (Spot, f64) {
        let draw = |index: usize| match which {
            Extreme::Minimum => (index, self.gap(index).minimum(rng)),
            Extreme::Maximum => (index, self.gap(index).negated().minimum(rng)),
        };
        let lowest = gaps.clone().map(draw).min_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
        let Some((index, Exit { before, after, value })) = lowest else {
            return (self.knots[gaps.start].spot, self.knots[gaps.start].value);
        };
        let (value, band) = match which {
            Extreme::Minimum => (value, Band { low: value, ..Band::ALL }),
            Extreme::Maximum => (-value, Band { high: -value, ..Band::ALL }),
        };
        let spot = self.spot_in(index, before, after);
        self.knots.confine(gaps, band);
        let knot = self.split_inside(index, spot, value);
        (self.knots[knot].spot, value)
    }

    /// Records again that the minimum of the whole edge has this place and value.
    pub fn replay_minimum(&mut self, spot: Spot, value: f64) {
        self.confine_whole(Space::Line, Band { low: value, ..Band::ALL });
        let index = self.knots.first_from(spot).saturating_sub(1);
        self.split_inside(index, spot, value);
    }

    /// As [`EdgeHistory::split`], for an extreme. If rounding has put that on a knot with another value, it goes to the
    /// next place that the gap has, so that the value is not lost.
    fn split_inside(&mut self, index: usize, mut spot: Spot, value: f64) -> usize {
        let [start, end] = [self.knots[index], self.knots[index + 1]];
        let step = (f64::EPSILON * spot.signed_distance().abs()).max(1e-100);
        let span = start.spot.to(end.spot, self.length);
        if span > 4.0 * step {
            if spot == start.spot && value != start.value {
                spot = start.spot.split(end.spot, step, span - step, self.length);
            } else if spot == end.spot && value != end.value {
                spot = start.spot.split(end.spot, span - step, step, self.length);
            }
        }
        self.split(index, spot, value)
    }

    /// The place of gap `index` that has these durations before and after it.
    #[inline]
    fn spot_in(&self, index: usize, before: f64, after: f64) -> Spot {
        self.knots[index].spot.split(self.knots[index + 1].spot, before / self.pace, after / self.pace, self.length)
    }

    /// The index of the knot at a place of gap `index`. It is new, with this value, unless the place is an end.
    #[inline]
    fn split(&mut self, index: usize, spot: Spot, value: f64) -> usize {
        if spot != self.knots[index].spot && spot != self.knots[index + 1].spot {
            self.knots.divide(index, spot, value);
        }
        if spot == self.knots[index].spot { index } else { index + 1 }
    }

    /// Records again what a walk from an end found: that it stayed in `band` up to this place and value.
    #[inline]
    pub fn replay(&mut self, from: End, band: Band, spot: Spot, value: f64) {
        let index = self.knots.first_from(spot).saturating_sub(1);
        let knot = self.split(index, spot, value);
        self.knots.confine(if from == End::Tail { 0..knot } else { knot..self.knots.last() }, band);
    }

    /// Whether a knot stands for a place. Users get offsets from the tail, which round the places near the head.
    fn stands_for(&self, knot: &Knot, spot: Spot) -> bool {
        self.start + knot.spot.offset(self.length) == self.start + spot.offset(self.length)
    }

    /// The index of the knot at a place, whose value is drawn if it is new.
    pub fn knot_at(&mut self, spot: Spot, rng: &mut Stream) -> usize {
        let next = self.knots.first_from(spot);
        if self.stands_for(&self.knots[next], spot) {
            return next;
        }
        if self.stands_for(&self.knots[next - 1], spot) {
            return next - 1;
        }
        let before = self.duration(self.knots[next - 1].spot, spot);
        let after = self.duration(spot, self.knots[next].spot);
        self.split(next - 1, spot, self.gap(next - 1).value(before, after, rng))
    }

    /// The value at a place, which is drawn if it is new.
    pub fn value_at(&mut self, spot: Spot, rng: &mut Stream) -> f64 {
        let knot = self.knot_at(spot, rng);
        self.knots[knot].value
    }
}
