//! The cuts of the sets of several bands, block by block.
//!
//! Most closed edges are *plain*: they have been asked only about bands that are apart, and each end lies in at most one of
//! those. Then the edge is walked once from each end. The first walk is on a free bridge, and the second on the free
//! rest of it. So the law takes a block's walks together, and no legs are made. They have the keys that
//! [`GeneralEdges::replay`] gives them, so an edge that is looked into later finds the same cuts.

use super::all_edges::{Exits, Question, WORK};
use super::legs::LastValue;
use super::{GeneralEdges, Legs, Memory};
use crate::edges::{HEAD, NONE, TAIL, mask};
use cablefield_bridge::{Band, Departure, Walk};
use cablefield_graph::{
    BLOCK, BLOCK_WORDS, BlockMask, Blocks, Components, Edge, End, Patch, Slotted, Spot, Stretches, Subset,
};
use cablefield_numerics::{Bits, Key, bits, threads};
use std::sync::{Arc, PoisonError};

/// A band whose set is being cut off, and the place of that question.
struct Side {
    band: Band,
    place: usize,
    reached: Bits,
    open: Bits,
}

/// The walks of one question from one end, on these edges of a block.
struct Step {
    band: Band,
    from: End,
    key: Key,
    /// Whether the edges are known to leave the band on this walk.
    are_closed: bool,
    /// The edges whose first walk this is, and those whose second.
    edges: [BlockMask; 2],
}

/// What is known of the block in hand, by end and by slot.
struct Room {
    spots: Box<[[Spot; BLOCK]; 2]>,
    values: Box<[[f64; BLOCK]; 2]>,
    /// Where the first walk on each plain edge left its band.
    departures: Vec<Option<Departure>>,
    legs: Legs,
    /// For each other edge, the last answer that was drawn on the way to another: the edge, its question's place, the exits.
    passed: Vec<Option<(Edge, usize, Exits)>>,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            spots: Box::new([[TAIL; BLOCK]; 2]),
            values: Box::new([[0.0; BLOCK]; 2]),
            departures: Vec::from_iter((0..BLOCK).map(|_| None)),
            legs: Legs::default(),
            passed: vec![None; BLOCK],
        }
    }
}

impl GeneralEdges {
    /// For each band, whose vertices are `inside`, the set that is joined to its `sources` by the edges that stay in it.
    pub(super) fn cut_off(&self, bands: &[Band], inside: &[Bits], sources: &[Bits]) -> Vec<Subset> {
        let graph = &self.vertices.graph;
        let mut sides = Vec::new();
        for ((&band, inside), sources) in bands.iter().zip(inside).zip(sources) {
            let open = self.staying(band, inside);
            let reached = Components::of(graph, &open).reached_from(sources);
            let place = self.note(Question::Cuts(band), inside).1;
            sides.push(Side { band, place, reached, open });
        }
        let memory = &*self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let last = sides.iter().map(|side| side.place).max().unwrap_or(0);
        let plain = self.plain_edges(memory, last);
        let blocks = plain.words().as_chunks().0.iter().enumerate();
        let patches = threads::map_with(WORK * graph.edge_count(), blocks, Room::default, |room, (block, plain)| {
            self.cut_block(memory, &sides, last, block, plain, room)
        });
        let subset = |(index, side): (usize, &Side)| {
            let own = patches.iter().enumerate().filter_map(|(block, patches)| Some((block, patches[index].clone()?)));
            Subset::from_patches(graph, &side.reached, own)
        };
        sides.iter().enumerate().map(subset).collect()
    }

    /// The edges that are plain for the questions up to the place `last`, unless an end lies in two bands.
    fn plain_edges(&self, memory: &Memory, last: usize) -> Bits {
        let graph = &self.vertices.graph;
        let mut bands: Vec<Band> = Vec::new();
        for survey in &memory.surveys[..=last] {
            match survey.question {
                Question::Stays(band) if bands.iter().all(|&other| self.vertices.space.are_apart(band, other)) => {
                    bands.push(band);
                }
                Question::Cuts(_) => {}
                Question::Stays(_) | Question::Mesh(_) => return graph.no_edges(),
            }
        }
        let mut plain = graph.all_edges();
        if let Some(given) = &self.given {
            plain.words_mut().iter_mut().zip(given.known.words()).for_each(|(plain, known)| *plain &= !known);
        }
        memory.edges.keys().for_each(|edge| plain.remove(edge.index()));
        plain
    }

    /// Each side's part of a block, if it has one.
    fn cut_block(
        &self,
        memory: &Memory,
        sides: &[Side],
        last: usize,
        block: usize,
        plain: &BlockMask,
        room: &mut Room,
    ) -> Vec<Option<Arc<Patch>>> {
        let touched = Vec::from_iter(sides.iter().map(|side| self.vertices.graph.gather_bits(block, &side.reached)));
        let open = |side: usize| &sides[side].open.words().as_chunks::<BLOCK_WORDS>().0[block];
        let cut = |side: usize| touched[side].map(|touched| mask(|k| touched[k] & !open(side)[k]));
        let mut wanted = [NONE; 2];
        for cut in (0..sides.len()).map(cut) {
            wanted = [0, 1].map(|end| mask(|k| wanted[end][k] | cut[end][k] & plain[k]));
        }
        let steps = if wanted == [NONE; 2] { Vec::new() } else { self.steps(memory, last, block, wanted) };
        let done = self.walk_plain_edges(block, &steps, room);

        // An edge between two bands draws its cut for the earlier on the way to that for the later. So the later goes first.
        let mut patches = vec![None; sides.len()];
        for side in (0..sides.len()).rev().filter(|&side| touched[side] != [NONE; 2]) {
            let [tails, heads] = cut(side);
            bits::for_each(&mask(|k| (tails[k] | heads[k]) & !done[k]), |slot| {
                self.cut_alone(memory, &sides[side], Edge::of(block, slot), room);
            });
            let whole = mask(|k| open(side)[k] & touched[side][0][k]);
            patches[side] = Some(Arc::new(Patch::from_ends(whole, [tails, heads], &room.spots, &room.values)));
        }
        patches
    }

    /// The walks that give a block the cuts that are `wanted` from each end, on the edges with no end in two bands.
    fn steps(&self, memory: &Memory, last: usize, block: usize, wanted: [BlockMask; 2]) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut in_a_band = [NONE; 2];
        let mut in_two_bands = NONE;
        let mut walked = [NONE; 2];
        for survey in &memory.surveys[..=last] {
            let inside = self.vertices.graph.gather_bits(block, &survey.inside);
            let mut add = |band, from: End, key, are_closed, asked: BlockMask| {
                let (own, other) = (from as usize, from.other() as usize);
                let new = mask(|k| asked[k] & !walked[own][k]);
                let first = mask(|k| new[k] & !walked[other][k] & (wanted[0][k] | wanted[1][k]));
                let second = mask(|k| new[k] & walked[other][k] & wanted[own][k]);
                walked[own] = mask(|k| walked[own][k] | new[k]);
                steps.push(Step { band, from, key, are_closed, edges: [first, second] });
            };
            match survey.question {
                Question::Stays(band) => {
                    for end in 0..2 {
                        in_two_bands = mask(|k| in_two_bands[k] | in_a_band[end][k] & inside[end][k]);
                        in_a_band[end] = mask(|k| in_a_band[end][k] | inside[end][k]);
                    }
                    add(band, End::Tail, survey.key, true, mask(|k| inside[0][k] & inside[1][k]));
                }
                Question::Cuts(band) => {
                    for end in End::BOTH {
                        add(band, end, survey.key.with(end as u64), false, inside[end as usize]);
                    }
                }
                Question::Mesh(_) => unreachable!("no edge is plain after a mesh"),
            }
        }
        for edges in steps.iter_mut().flat_map(|step| &mut step.edges) {
            *edges = mask(|k| edges[k] & !in_two_bands[k]);
        }
        steps
    }

    /// Takes these steps, and returns the edges whose cuts are in the `room` then.
    fn walk_plain_edges(&self, block: usize, steps: &[Step], room: &mut Room) -> BlockMask {
        let Room { spots, values, departures, .. } = room;
        let beta = self.vertices.beta;
        let lengths = self.vertices.graph.lengths_of(block);
        let mut done = NONE;
        // The cut of a walk between two places.
        let spot_of = |from: End, [start, end]: [Spot; 2], departure: &Departure, length: f64| match from {
            End::Tail => start.split(end, departure.before * beta, departure.after * beta, length),
            End::Head => start.split(end, departure.after * beta, departure.before * beta, length),
        };
        for step in steps.iter().filter(|step| step.edges[0] != NONE) {
            let own = step.from as usize;
            let last_value = LastValue::new(self.vertices.kind, step.band);
            let mut walks = self.walks(block, &step.edges[0], step.from, step.key);
            if step.are_closed {
                walks.iter_mut().for_each(|walk| walk.u = 1.0);
            }
            for (slot, departure) in bits::indices(&step.edges[0]).zip(self.law.leave(&mut walks, step.band)) {
                // Only rounding lets a walk get through a closed edge.
                if let Some(departure) = &departure {
                    spots[own][slot] = spot_of(step.from, [TAIL, HEAD], departure, lengths[slot]);
                    values[own][slot] = last_value.of(&departure.spin);
                    bits::insert(&mut done, slot);
                }
                departures[slot] = departure;
            }
        }
        for step in steps.iter().filter(|step| step.edges[1] != NONE) {
            let (own, other) = (step.from as usize, step.from.other() as usize);
            let last_value = LastValue::new(self.vertices.kind, step.band);
            let edges = mask(|k| step.edges[1][k] & done[k]);
            let mut walks = self.walks(block, &edges, step.from, step.key);
            for (walk, first) in walks.iter_mut().zip(bits::indices(&edges).flat_map(|slot| &departures[slot])) {
                walk.ends[1] = &first.spin;
                walk.t = first.after;
            }
            let seconds = self.law.leave(&mut walks, step.band);
            for ((slot, walk), departure) in bits::indices(&edges).zip(&walks).zip(seconds) {
                let mut between = [TAIL, HEAD];
                between[other] = spots[other][slot];
                // A walk that stays has come to a jump, and ends there.
                (spots[own][slot], values[own][slot]) = match &departure {
                    Some(own) => (spot_of(step.from, between, own, lengths[slot]), last_value.of(&own.spin)),
                    None => (between[other], last_value.of(walk.ends[1])),
                };
            }
        }
        done
    }

    /// The walks along these whole edges of a block, with the random numbers that [`GeneralEdges::walk`] takes from `key`.
    pub(super) fn walks(&self, block: usize, edges: &BlockMask, from: End, key: Key) -> Vec<Walk<'_>> {
        let lengths = self.vertices.graph.lengths_of(block);
        let mut walks = Vec::with_capacity(bits::count(edges));
        bits::for_each(edges, |slot| {
            let edge = Edge::of(block, slot);
            let [tail, head] = self.vertices.ends(edge);
            walks.push(Walk {
                ends: if from == End::Tail { [tail, head] } else { [head, tail] },
                t: lengths[slot] / self.vertices.beta,
                u: key.uniform(edge.index() as u64),
                rng: key.with(edge.index() as u64).stream(),
            });
        });
        walks
    }

    /// Puts in the `room` the cuts of one edge for one side, from its legs.
    fn cut_alone(&self, memory: &Memory, side: &Side, edge: Edge, room: &mut Room) {
        let passed = &mut room.passed[edge.slot()];
        let exits = match *passed {
            Some((own_edge, place, exits)) if own_edge == edge && place == side.place => exits,
            _ => {
                let remember = |place, exits| *passed = Some((edge, place, exits));
                self.recall(memory, side.place, edge, &mut room.legs, remember);
                self.put(&memory.surveys[side.place], edge, &mut room.legs, |_| {})
            }
        };
        for (end, vertex) in End::BOTH.into_iter().zip(self.vertices.graph.ends(edge)) {
            if side.reached.contains(vertex) {
                // Only rounding lets a walk get through a closed edge. Then it ends where it gets to.
                let (spot, value) = exits[end as usize].unwrap_or_else(|| {
                    let spin = self.vertices.ends(edge)[end.other() as usize];
                    (Spot::end(end.other()), LastValue::new(self.vertices.kind, side.band).of(spin))
                });
                room.spots[end as usize][edge.slot()] = spot;
                room.values[end as usize][edge.slot()] = value;
            }
        }
    }
}
