//! What is known of one edge: knots where the value is known, and for each gap between them a band that the path stays
//! in. Values are lifted to the line. Every question about an edge is answered here, and adds to it.

use crate::edges::Extreme;
use cablefield_bridge::{Band, Exit, Gap};
use cablefield_graph::{End, Spot};
use cablefield_numerics::Stream;
use std::collections::BTreeMap;
use std::ops::Range;

/// Below this many knots, moving them costs less than a tree.
const MANY_KNOTS: usize = 512;

#[derive(Clone, Copy, Debug)]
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

#[derive(Clone, Debug, Default)]
pub(super) struct EdgeHistory {
    pub length: f64,
    /// The duration of a unit of length, 1/β.
    pub pace: f64,
    /// At distinct places, from the tail to the head.
    pub knots: Vec<Knot>,
    /// Further values, while single places are asked for one after the other. Inserting each would move many knots.
    pub loose: BTreeMap<Spot, f64>,
}

/// Where a walk left its band: the index of the knot there, and the wall's value.
pub(super) type Stopped = (usize, f64);

impl EdgeHistory {
    /// Forgets all but the two ends.
    #[inline]
    pub fn reset(&mut self, [tail, head]: [f64; 2], length: f64, pace: f64) {
        self.length = length;
        self.pace = pace;
        self.knots.clear();
        self.knots.extend([Knot::new(Spot::end(End::Tail), tail), Knot::new(Spot::end(End::Head), head)]);
    }

    /// The index of the knot at an end.
    #[inline]
    pub fn end(&self, end: End) -> usize {
        match end {
            End::Tail => 0,
            End::Head => self.knots.len() - 1,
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

    /// The chance that the whole edge stays in `band`.
    #[inline]
    pub fn stay_probability(&self, band: Band) -> f64 {
        if self.knots.iter().any(|knot| !band.contains(knot.value)) {
            return 0.0;
        }
        (0..self.knots.len() - 1).map(|index| self.gap(index).stay_probability(band)).product()
    }

    /// Records that the gaps between two knots stay in `band`.
    #[inline]
    pub fn confine(&mut self, gaps: Range<usize>, band: Band) {
        self.knots[gaps].iter_mut().for_each(|knot| knot.within = knot.within.meet(band));
    }

    /// Follows the path from one knot to another until it leaves `band`. It gets through just if the uniform number `u`
    /// is below the chance of that.
    #[inline]
    pub fn walk(&mut self, from: usize, to: usize, band: Band, u: f64, rng: &mut Stream) -> Option<Stopped> {
        let forwards = from < to;
        let mut chance = 1.0;
        for step in 0..from.abs_diff(to) {
            let index = if forwards { from + step } else { from - step - 1 };
            let gap = self.gap(index);
            if band.includes(gap.within) {
                continue;
            }
            chance *= gap.stay_probability(band);
            if u < chance {
                self.confine(index..index + 1, band);
                continue;
            }
            let exit = if forwards { gap } else { gap.reversed() }.exit(band, rng);
            let (before, after) = if forwards { (exit.before, exit.after) } else { (exit.after, exit.before) };
            let spot = self.spot_in(index, before, after);
            let behind = self.knots.len() - index - 1;
            let knot = self.split(index, spot, exit.value);
            self.confine(if forwards { index..knot } else { knot..self.knots.len() - behind }, band);
            return Some((knot, exit.value));
        }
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
        self.confine(gaps, band);
        let knot = self.split_inside(index, spot, value);
        (self.knots[knot].spot, value)
    }

    /// Records again that the minimum of the whole edge has this place and value.
    pub fn replay_minimum(&mut self, spot: Spot, value: f64) {
        self.confine(0..self.end(End::Head), Band { low: value, ..Band::ALL });
        let index = self.knots[1..].iter().position(|knot| spot <= knot.spot).unwrap_or(0);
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
            self.knots.insert(index + 1, Knot { spot, value, within: self.knots[index].within });
        }
        if spot == self.knots[index].spot { index } else { index + 1 }
    }

    /// Records again what a walk from an end found: that it stayed in `band` up to this place and value.
    #[inline]
    pub fn replay(&mut self, from: End, band: Band, spot: Spot, value: f64) {
        let index = self.knots[1..].iter().position(|knot| spot <= knot.spot).unwrap_or(0);
        let knot = self.split(index, spot, value);
        self.confine(if from == End::Tail { 0..knot } else { knot..self.knots.len() - 1 }, band);
    }

    /// Whether a knot stands for a place. Users get offsets from the tail, which round the places near the head.
    fn stands_for(&self, knot: &Knot, spot: Spot) -> bool {
        knot.spot.offset(self.length) == spot.offset(self.length)
    }

    /// The index of the knot at a place, whose value is drawn if it is new.
    pub fn knot_at(&mut self, spot: Spot, rng: &mut Stream) -> usize {
        let next = self.knots.partition_point(|knot| knot.spot < spot);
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

    /// The value at one place. Before any other question, the history must be [settled](EdgeHistory::settle).
    pub fn value_at(&mut self, spot: Spot, rng: &mut Stream) -> f64 {
        if self.knots.len() < MANY_KNOTS {
            let knot = self.knot_at(spot, rng);
            return self.knots[knot].value;
        }
        let next = self.knots.partition_point(|knot| knot.spot < spot);
        let last = self.knots[next.saturating_sub(1)];
        let next = self.knots[next];
        let loose = |(&spot, &value): (&Spot, &f64)| Knot { spot, value, ..last };
        let start = self.loose.range(last.spot..spot).next_back().map_or(last, loose);
        let end = self.loose.range(spot..next.spot).next().map_or(next, loose);
        if let Some(known) = [end, start].iter().find(|knot| self.stands_for(knot, spot)) {
            return known.value;
        }
        let gap = Gap { ends: [start.value, end.value], t: self.duration(start.spot, end.spot), within: last.within };
        let value = gap.value(self.duration(start.spot, spot), self.duration(spot, end.spot), rng);
        self.loose.insert(spot, value);
        value
    }

    /// Makes knots of the loose values.
    #[inline]
    pub fn settle(&mut self) -> &mut Self {
        if !self.loose.is_empty() {
            let mut loose = std::mem::take(&mut self.loose).into_iter().peekable();
            for knot in std::mem::take(&mut self.knots) {
                let within = self.knots.last().map_or(Band::ALL, |last| last.within);
                let before = std::iter::from_fn(|| loose.next_if(|own| own.0 < knot.spot));
                self.knots.extend(before.map(|(spot, value)| Knot { spot, value, within }).chain([knot]));
            }
        }
        self
    }

    /// Passes the value at each of these places, which increase, to `report`. The cost is linear in places and knots.
    pub fn values_at(&mut self, spots: &[Spot], rng: &mut Stream, mut report: impl FnMut(f64)) {
        // Knots beyond the place in hand are set aside, so that inserting moves none of them.
        let kept = match *spots {
            [first, _, ..] => self.knots.partition_point(|knot| knot.spot < first) + 1,
            _ => self.knots.len(),
        };
        let mut aside = self.knots.split_off(kept).into_iter();
        for &spot in spots {
            while self.knots[self.knots.len() - 1].spot < spot {
                self.knots.extend(aside.next());
            }
            let knot = self.knot_at(spot, rng);
            report(self.knots[knot].value);
        }
        self.knots.extend(aside);
    }
}
