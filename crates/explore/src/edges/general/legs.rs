//! What is known of one edge, and the two questions that add to it: a value, and a first exit.

use super::GeneralEdges;
use crate::edges::{Exit, HEAD, TAIL};
use cablefield_bridge::{Band, Leg, Space, wrap};
use cablefield_graph::{Edge, End, Slotted, Spot};
use cablefield_numerics::{Key, Stream};
use cablefield_sample::Kind;
use smallvec::SmallVec;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

/// Moving up to this many legs costs less than a tree.
const MANY_LEGS: usize = 64;

thread_local! {
    /// Room for the parts of the leg that a walk is following.
    static PARTS: Cell<Vec<Leg>> = const { Cell::new(Vec::new()) };
}

/// The legs of an edge, each with the place where it starts.
#[derive(Clone, Default)]
pub(super) struct Legs {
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
    #[inline]
    pub fn reset(&mut self, legs: impl IntoIterator<Item = (Spot, Leg)>) {
        self.list.clear();
        if !self.loose.is_empty() {
            self.loose.clear();
        }
        for leg in legs {
            self.list.push(leg);
        }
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
        let leg = self.loose.range(*start..=spot).rfind(|(own, _)| is_earlier(**own)).map_or(leg, |(_, leg)| leg);
        let [at_start, at_end] = &leg.ends;
        if towards == End::Tail || spot == HEAD { at_end } else { at_start }
    }

    /// All of them, in order.
    #[inline]
    pub fn settle(&mut self) -> &mut Vec<(Spot, Leg)> {
        if !self.loose.is_empty() {
            self.list.extend(std::mem::take(&mut self.loose));
            self.list.sort_by_key(|leg| leg.0);
        }
        &mut self.list
    }
}

impl GeneralEdges {
    /// Makes a leg start at a place, and returns the place. Users' offsets round the places near the head.
    pub(super) fn knot(&self, edge: Edge, Legs { list, loose }: &mut Legs, spot: Spot, rng: &mut Stream) -> Spot {
        let length = self.vertices.graph.length(edge);
        let next = list.partition_point(|leg| leg.0 <= spot);
        let end = list.get(next).map_or(HEAD, |next| next.0);
        let end = loose.range((Excluded(spot), Unbounded)).next().map_or(end, |next| end.min(*next.0));
        let (start, leg) = &mut list[next - 1];
        let (&start, leg) = loose.range_mut(*start..=spot).next_back().unwrap_or((start, leg));
        if spot == start || spot == end {
            return spot;
        }
        let reported = |spot: Spot| self.vertices.graph.uncut_place(edge, spot.offset(length)).1;
        if let Some(knot) = [start, end].into_iter().find(|&knot| reported(knot) == reported(spot)) {
            return knot;
        }
        let before = self.duration(edge, start, spot);
        let after = self.duration(edge, spot, end);
        let spin = self.law.value(leg, before, after, rng);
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
    ) -> Option<Exit> {
        if from == to {
            return None;
        }
        let legs = legs.settle();
        let forwards = from <= to;
        let mut rng = key.with(edge.index() as u64).stream();
        let low = from.min(to);
        let high = from.max(to);
        let first = if low == TAIL { 0 } else { legs.partition_point(|leg| leg.0 <= low) - 1 };
        let last = if high == HEAD { legs.len() } else { legs.partition_point(|leg| leg.0 < high) };
        let mut u = key.uniform(edge.index() as u64);
        let mut added = 0;
        for step in first..last {
            let index = if forwards { step + added } else { first + last - 1 - step };
            if legs[index].1.within == Some(band) {
                continue;
            }
            let mut parts = PARTS.take();
            let mut leg = std::mem::take(&mut legs[index].1);
            if !forwards {
                leg.ends.reverse();
            }
            let exit = self.law.follow(leg, band, u, &mut rng, &mut parts);
            let exit = exit.map(|exit| (exit, LastValue::new(self.vertices.kind, band).of(&parts[exit].ends[0])));
            let count = parts.len();
            if !forwards {
                parts.reverse();
                parts.iter_mut().for_each(|part| part.ends.reverse());
            }
            self.place(edge, legs, index, &mut parts);
            PARTS.set(parts);
            if let Some((exit, value)) = exit {
                let next = index + if forwards { exit } else { count - exit };
                return Some((legs.get(next).map_or(HEAD, |leg| leg.0), value));
            }
            u = rng.uniform();
            added += count - 1;
        }
        None
    }

    /// Replaces a leg by its parts. Each place is measured from both ends, so that it is accurate next to either.
    fn place(&self, edge: Edge, legs: &mut Vec<(Spot, Leg)>, index: usize, parts: &mut Vec<Leg>) {
        if parts.len() == 1 {
            legs[index].1 = parts.swap_remove(0);
            return;
        }
        let start = legs[index].0;
        let end = legs.get(index + 1).map_or(HEAD, |next| next.0);
        // For each part but the first, from the last: the time from its start to the end of the leg.
        let mut afters = SmallVec::<[f64; 64]>::new();
        let mut after = 0.0;
        for part in parts[1..].iter().rev() {
            after += part.t;
            afters.push(after);
        }
        let length = self.vertices.graph.length(edge);
        let mut before = parts[0].t;
        let mut spot = start;
        let known = legs.len();
        let beta = self.vertices.beta;
        for (part, after) in parts.drain(1..).zip(afters.iter().rev()) {
            spot = spot.max(start.split(end, before * beta, after * beta, length));
            before += part.t;
            legs.push((spot, part));
        }
        legs[index].1 = parts.swap_remove(0);
        legs[index + 1..].rotate_left(known - index - 1);
    }
}

/// The last value in a band of a path that leaves it.
pub(super) enum LastValue {
    /// The band's state, or its one wall.
    Only(f64),
    /// The lower and the upper wall of a half circle, and the direction of the upper.
    Nearer([f64; 2], [f64; 2]),
}

impl LastValue {
    #[inline]
    pub fn new(kind: Kind, band @ Band { low, high }: Band) -> Self {
        match kind {
            Kind::Vectors { .. } => {
                let (sin, cos) = high.sin_cos();
                Self::Nearer(
                    [Space::Circle.lift(band, wrap(low)).low, Space::Circle.lift(band, wrap(high)).high],
                    [cos, sin],
                )
            }
            Kind::States { .. } => Self::Only(if low.is_finite() { low.ceil() } else { high.floor() }),
            _ => Self::Only(if low.is_finite() { low } else { high }),
        }
    }

    /// That of a path which leaves with this spin.
    #[inline]
    pub fn of(&self, spin: &[f64]) -> f64 {
        match self {
            Self::Only(value) => *value,
            Self::Nearer(walls, upper) => walls[usize::from(spin[0] * upper[0] + spin[1] * upper[1] >= 0.0)],
        }
    }
}
