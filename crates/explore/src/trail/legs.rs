//! What is known of one edge of a trail, and the two questions that add to it: a value, and a first exit.

use super::Trail;
use cablefield_bridge::{Band, Leg};
use cablefield_graph::{Edge, End, Spot};
use cablefield_numerics::{Key, Stream};
use cablefield_sample::Kind;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

const TAIL: Spot = Spot::end(End::Tail);
const HEAD: Spot = Spot::end(End::Head);

/// Moving up to this many legs costs less than a tree.
const MANY_LEGS: usize = 64;

/// The legs of an edge, each with the place where it starts.
#[derive(Clone, Default)]
pub(crate) struct Legs {
    /// From the tail to the head. Some may have no extent.
    list: Vec<(Spot, Leg)>,
    /// Further ones, until the next walk. Inserting each would move many others.
    loose: BTreeMap<Spot, Leg>,
}

impl From<Vec<(Spot, Leg)>> for Legs {
    fn from(list: Vec<(Spot, Leg)>) -> Self {
        Self { list, loose: BTreeMap::new() }
    }
}

impl Legs {
    /// Replaces them by these, which are in order.
    pub fn reset(&mut self, legs: impl IntoIterator<Item = (Spot, Leg)>) {
        self.list.clear();
        self.loose.clear();
        self.list.extend(legs);
    }

    pub fn count(&self) -> usize {
        self.list.len() + self.loose.len()
    }

    /// The spin where a leg starts or ends: at a jump, that on the side `towards`.
    pub fn spin(&self, spot: Spot, towards: End) -> &[f64] {
        let is_earlier = |own: Spot| own < spot || (own == spot && towards == End::Head);
        let Some((start, leg)) = self.list[..self.list.partition_point(|leg| is_earlier(leg.0))].last() else {
            return &self.list[0].1.ends[0];
        };
        let leg = self.loose.range(*start..=spot).rfind(|own| is_earlier(*own.0)).map_or(leg, |own| own.1);
        &leg.ends[usize::from(towards == End::Tail || spot == HEAD)]
    }

    /// All of them, in order.
    pub fn settle(&mut self) -> &mut Vec<(Spot, Leg)> {
        if !self.loose.is_empty() {
            self.list.extend(std::mem::take(&mut self.loose));
            self.list.sort_by_key(|leg| leg.0);
        }
        &mut self.list
    }
}

impl Trail {
    /// Makes a leg start at a place, and returns the place. Users' offsets round the places near the head.
    pub(super) fn knot(&self, edge: Edge, Legs { list, loose }: &mut Legs, spot: Spot, rng: &mut Stream) -> Spot {
        let (length, next) = (self.graph.length(edge), list.partition_point(|leg| leg.0 <= spot));
        let end = list.get(next).map_or(HEAD, |next| next.0);
        let end = loose.range((Excluded(spot), Unbounded)).next().map_or(end, |next| end.min(*next.0));
        let (start, leg) = &mut list[next - 1];
        let (&start, leg) = loose.range_mut(*start..=spot).next_back().unwrap_or((start, leg));
        let near = [start, end].into_iter().filter(|own| own.offset(length) == spot.offset(length));
        if let Some(own) = near.min_by_key(|&own| own != spot) {
            return own;
        }
        let duration = |from: Spot, to| (from.to(to, length) / self.beta).max(1e-100);
        let (before, after) = (duration(start, spot), duration(spot, end));
        let spin = self.cables.value(leg, before, after, rng);
        let [first, second] = std::mem::take(leg).split(spin, before, after);
        *leg = first;
        if list.len() - next < MANY_LEGS && loose.is_empty() {
            list.insert(next, (spot, second));
        } else {
            loose.insert(spot, second);
        }
        spot
    }

    /// Follows an edge from one knot to another, and returns where it first leaves `band`, with its last value in it.
    pub(super) fn walk(
        &self,
        edge: Edge,
        legs: &mut Legs,
        [from, to]: [Spot; 2],
        band: Band,
        key: Key,
    ) -> Option<(Spot, f64)> {
        if from == to {
            return None;
        }
        let (legs, forwards, mut rng) = (legs.settle(), from <= to, key.with(edge.index() as u64).stream());
        let (low, high) = (from.min(to), from.max(to));
        let first = if low == TAIL { 0 } else { legs.partition_point(|leg| leg.0 <= low) - 1 };
        let last = if high == HEAD { legs.len() } else { legs.partition_point(|leg| leg.0 < high) };
        let (mut u, mut added, mut parts) = (key.uniform(edge.index() as u64), 0, Vec::new());
        for step in first..last {
            let index = if forwards { step + added } else { first + last - 1 - step };
            if legs[index].1.within == Some(band) {
                continue;
            }
            let leg = std::mem::take(&mut legs[index].1);
            let exit = self.cables.follow(if forwards { leg } else { leg.reversed() }, band, u, &mut rng, &mut parts);
            let (exit, count) = (exit.map(|exit| (exit, self.last_value(band, &parts[exit].ends[0]))), parts.len());
            if !forwards {
                parts.reverse();
                parts.iter_mut().for_each(|part| part.ends.reverse());
            }
            self.place(edge, legs, index, &mut parts);
            if let Some((exit, value)) = exit {
                let next = index + if forwards { exit } else { count - exit };
                return Some((legs.get(next).map_or(HEAD, |leg| leg.0), value));
            }
            (u, added) = (rng.uniform(), added + count - 1);
        }
        None
    }

    /// Replaces a leg by its parts. Each place is measured from both ends, so that it is accurate next to either.
    fn place(&self, edge: Edge, legs: &mut Vec<(Spot, Leg)>, index: usize, parts: &mut Vec<Leg>) {
        let (start, end) = (legs[index].0, legs.get(index + 1).map_or(HEAD, |next| next.0));
        let mut afters: SmallVec<[f64; 64]> =
            parts[1..].iter().rev().scan(0.0, |sum, part| Some((*sum += part.t, *sum).1)).collect();
        let (length, mut before, mut spot) = (self.graph.length(edge), parts[0].t, start);
        let known = legs.len();
        legs.extend(parts.drain(1..).map(|part| {
            spot = spot.max(start.split(end, before * self.beta, afters.pop().unwrap_or(0.0) * self.beta, length));
            before += part.t;
            (spot, part)
        }));
        legs[index].1 = parts.swap_remove(0);
        legs[index + 1..].rotate_left(known - index - 1);
    }

    /// The state of a band, or the wall at which a path with this spin has left it.
    pub(super) fn last_value(&self, band: Band, spin: &[f64]) -> f64 {
        let value = self.kind.coordinate(spin);
        let Band { low, high } = self.kind.space().lift(band, value);
        match self.kind {
            Kind::States { .. } if low.is_finite() => low.ceil(),
            Kind::States { .. } => high.floor(),
            _ if (value - low).abs() < (high - value).abs() => low,
            _ => high,
        }
    }
}
