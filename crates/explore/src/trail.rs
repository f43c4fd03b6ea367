//! One path over cables of any law, revealed a question at a time: spheres, jumps, and bridges with a mass.
//!
//! An edge that has been looked into is a list of legs. A question to all edges at once is only noted: its answers are
//! keyed by the edge, so an edge that is looked into later draws them again first.

use cablefield_bridge::{Band, Cables, Leg, Spin};
use cablefield_graph::{BLOCK_WORDS, Edge, End, Graph, Spot};
use cablefield_numerics::{Bits, Key, Stream, bits, threads};
use cablefield_sample::Kind;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) struct Trail {
    pub graph: Graph,
    pub kind: Kind,
    pub beta: f64,
    pub cables: Arc<dyn Cables>,
    pub spins: Arc<Vec<f64>>,
    pub key: Key,
    pub memory: Mutex<Memory>,
}

#[derive(Default)]
pub(crate) struct Memory {
    questions: u64,
    surveys: Vec<Survey>,
    edges: FxHashMap<Edge, Legs>,
}

/// A question to every edge that has both ends `inside` the band.
struct Survey {
    band: Band,
    key: Key,
    inside: Bits,
}

/// The legs of an edge from its tail to its head, each with the place where it starts. Some may have no extent.
pub(crate) type Legs = Vec<(Spot, Leg)>;

const ENDS: [Spot; 2] = [Spot::end(End::Tail), Spot::end(End::Head)];

impl Trail {
    fn ends(&self, edge: Edge) -> [&[f64]; 2] {
        self.graph.ends(edge).map(|end| &self.spins[end * self.kind.width()..][..self.kind.width()])
    }

    /// Locks the memory, and gives the key of the next question.
    fn ask(&self) -> (MutexGuard<'_, Memory>, Key) {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        memory.questions += 1;
        let key = self.key.with(memory.questions);
        (memory, key)
    }

    fn surveys_of<'a>(&self, surveys: &'a [Survey], edge: Edge) -> impl Iterator<Item = &'a Survey> + use<'a> {
        let ends = self.graph.ends(edge);
        surveys.iter().filter(move |survey| ends.iter().all(|&end| survey.inside.contains(end)))
    }

    fn legs<'a>(&self, Memory { surveys, edges, .. }: &'a mut Memory, edge: Edge) -> &'a mut Legs {
        edges.entry(edge).or_insert_with(|| {
            let [tail, head] = self.ends(edge).map(Spin::from_slice);
            let mut legs = vec![(ENDS[0], Leg::free(tail, head, self.graph.length(edge) / self.beta))];
            self.surveys_of(surveys, edge)
                .for_each(|survey| _ = self.walk(edge, &mut legs, ENDS, survey.band, survey.key));
            legs
        })
    }

    /// Makes a leg start at a place, and returns the place. Users' offsets round the places near the head.
    fn knot(&self, edge: Edge, legs: &mut Legs, spot: Spot, rng: &mut Stream) -> Spot {
        let (length, index) = (self.graph.length(edge), legs.partition_point(|leg| leg.0 <= spot) - 1);
        let (start, end) = (legs[index].0, legs.get(index + 1).map_or(ENDS[1], |next| next.0));
        let near = [start, end].into_iter().filter(|own| own.offset(length) == spot.offset(length));
        if let Some(own) = near.min_by_key(|&own| own != spot) {
            return own;
        }
        let [before, after] = [start.to(spot, length), spot.to(end, length)].map(|gap| (gap / self.beta).max(1e-100));
        let spin = self.cables.value(&legs[index].1, before, after, rng);
        let [first, second] = legs[index].1.clone().split(spin, before, after);
        legs[index].1 = first;
        legs.insert(index + 1, (spot, second));
        spot
    }

    /// Follows an edge from one knot to another, and returns where it first leaves `band`, with the spin there.
    fn walk(&self, edge: Edge, legs: &mut Legs, [from, to]: [Spot; 2], band: Band, key: Key) -> Option<(Spot, f64)> {
        let (forwards, length, mut rng) = (from <= to, self.graph.length(edge), key.with(edge.index() as u64).stream());
        let (low, high) = (from.min(to), from.max(to));
        let first = if low == ENDS[0] { 0 } else { legs.partition_point(|leg| leg.0 <= low) - 1 };
        let last = if high == ENDS[1] { legs.len() } else { legs.partition_point(|leg| leg.0 < high) };
        let (mut u, mut added, mut parts) = (key.uniform(edge.index() as u64), 0, Vec::new());
        for step in first..last {
            let index = if forwards { step + added } else { first + last - 1 - step };
            let (start, end) = (legs[index].0, legs.get(index + 1).map_or(ENDS[1], |next| next.0));
            let turned = |leg: Leg| if forwards { leg } else { leg.reversed() };
            let exit = self.cables.follow(turned(legs[index].1.clone()), band, u, &mut rng, &mut parts);
            let (value, count) = (exit.map(|exit| self.kind.coordinate(&parts[exit].ends[0])), parts.len());
            if !forwards {
                parts.reverse();
            }
            // Each place is measured from both ends, so that it is accurate next to either.
            let mut afters: Vec<f64> =
                parts.iter().rev().scan(0.0, |sum, part| Some((*sum += part.t, *sum).1)).collect();
            let (mut before, mut spot) = (0.0, start);
            let placed = parts.drain(..).map(|part| {
                spot = spot.max(start.split(end, before * self.beta, afters.pop().unwrap_or(0.0) * self.beta, length));
                before += part.t;
                (if before == part.t { start } else { spot }, turned(part))
            });
            legs.splice(index..=index, placed);
            if let (Some(exit), Some(value)) = (exit, value) {
                return Some((
                    legs.get(index + if forwards { exit } else { count - exit }).map_or(ENDS[1], |leg| leg.0),
                    value,
                ));
            }
            (u, added) = (rng.uniform(), added + count - 1);
        }
        None
    }

    /// Passes the spin at each of these places of an edge to `report`: at a jump, that on the side `towards`.
    pub fn spins_at(&self, edge: Edge, spots: &[Spot], towards: End, mut report: impl FnMut(&[f64])) {
        let (mut memory, key) = self.ask();
        let (legs, mut rng) = (self.legs(&mut memory, edge), key.stream());
        let known = legs.len();
        for &spot in spots {
            let spot = self.knot(edge, legs, spot, &mut rng);
            report(match (towards, legs.partition_point(|leg| leg.0 < spot)) {
                (End::Head, _) if spot == ENDS[1] => &legs[legs.len() - 1].1.ends[1],
                (End::Head, _) => &legs[legs.partition_point(|leg| leg.0 <= spot) - 1].1.ends[0],
                (End::Tail, 0) => &legs[0].1.ends[0],
                (End::Tail, next) => &legs[next - 1].1.ends[1],
            });
        }
        // Reading what is known already, like the spins at a set's cuts, changes no later answer.
        let is_news = legs.len() > known;
        memory.questions -= u64::from(!is_news);
    }

    /// Follows an edge from one place to another, and returns where it first leaves `band`, with its last value in it.
    pub fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<(Spot, f64)> {
        let (mut memory, key) = self.ask();
        let (legs, mut rng) = (self.legs(&mut memory, edge), key.named("knots").stream());
        let ends = [from, to].map(|spot| self.knot(edge, legs, spot, &mut rng));
        let (spot, value) = self.walk(edge, legs, ends, band, key)?;
        let Band { low, high } = self.kind.space().lift(band, value);
        Some(match self.kind {
            Kind::States { .. } => (spot, if low.is_finite() { low.ceil() } else { high.floor() }),
            _ => (spot, if (value - low).abs() < (high - value).abs() { low } else { high }),
        })
    }

    /// Adds to `open` the edges that stay in `band`, whose vertices are `inside`.
    pub fn mark_open(&self, band: Band, inside: &Bits, open: &mut Bits) {
        let (mut memory, key) = self.ask();
        let Memory { surveys, edges, .. } = &*memory;
        let blocks = open.words_mut().as_chunks_mut::<BLOCK_WORDS>().0.iter_mut().enumerate();
        let put_off = threads::map(16 * self.graph.edge_count(), blocks, |(block, open)| {
            let ([tails, heads], mut put_off) = (self.graph.gather_bits(block, inside), Vec::new());
            bits::for_each(&std::array::from_fn::<_, BLOCK_WORDS, _>(|k| tails[k] & heads[k]), |slot| {
                let edge = Edge::of(block, slot);
                let earlier = self.surveys_of(surveys, edge).next();
                if edges.contains_key(&edge) || earlier.is_some_and(|survey| survey.band != band) {
                    return put_off.push(edge);
                }
                let chance = self.cables.stay_probability(self.ends(edge), self.graph.length(edge) / self.beta, band);
                if earlier.map_or(key, |survey| survey.key).uniform(edge.index() as u64) < chance {
                    bits::insert(open, slot);
                }
            });
            put_off
        });
        for edge in put_off.into_iter().flatten() {
            if self.walk(edge, self.legs(&mut memory, edge), ENDS, band, key).is_none() {
                open.insert(edge.index());
            }
        }
        if memory.surveys.iter().all(|survey| survey.band != band) {
            memory.surveys.push(Survey { band, key, inside: inside.clone() });
        }
    }

    /// Prescribes the legs of an edge that nothing is known of yet.
    pub fn prescribe(&self, edge: Edge, legs: Legs) {
        self.ask().0.edges.insert(edge, legs);
    }
}
