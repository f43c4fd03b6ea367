//! A block of edges as a question sees it, when the bands of all questions so far are nested.
//!
//! A cut of a narrower band is then a *front*: the path up to it is known to be in the new band, so the edge is trimmed
//! there. So is a cut of a band apart, since no walk from the other end gets past it. A cut of a wider band is a *stop*:
//! the path has left the new band by then. So is the minimum of a closed edge. Either way one gap is all that matters from
//! each end, so later sets are explored by columns, like the first, and no history is put together.

use super::Question;
use super::block_history::{BlockHistory, combine};
use super::minima::Minima;
use crate::edges::Vertices;
use cablefield_bridge::{Band, Exits, Gaps, Space};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Cut, Edge, End, Patch, Slotted, Spot};
use cablefield_numerics::bits;

/// Columns over the slots of a block. An index is taken modulo [`BLOCK`] only to spare the check of its bounds.
pub(super) struct NestedBlock {
    /// For each end, the place and the lifted value from which the path is still to be asked about.
    pub spots: [[Spot; BLOCK]; 2],
    pub values: [[f64; BLOCK]; 2],
    /// For each end, the edges that have a stop, and the nearest one with its answer's band.
    pub stopped: [BlockMask; 2],
    stops: [[(Spot, f64, Band); BLOCK]; 2],
    lengths: [f64; BLOCK],
    /// The walls that edges are known to stay between, if `walled`.
    walls: [[f64; BLOCK]; 2],
    walled: bool,
    pub exits: Exits<BLOCK>,
    /// For each of the exits: its slot, the two places that it lies between, and the length of its edge.
    slots: [u16; BLOCK],
    between: [[Spot; BLOCK]; 2],
    spans: [f64; BLOCK],
}

thread_local!(pub(super) static NESTED_BLOCK: std::cell::RefCell<Box<NestedBlock>> = Box::new(NestedBlock {
    spots: [[Spot::end(End::Tail); BLOCK]; 2],
    values: [[0.0; BLOCK]; 2],
    stopped: [[0; BLOCK_WORDS]; 2],
    stops: [[(Spot::end(End::Tail), 0.0, Band::ALL); BLOCK]; 2],
    lengths: [1.0; BLOCK],
    walls: [[0.0; BLOCK]; 2],
    walled: false,
    exits: Exits::default(),
    slots: [0; BLOCK],
    between: [[Spot::end(End::Tail); BLOCK]; 2],
    spans: [1.0; BLOCK],
}).into());

impl NestedBlock {
    /// Starts from whole edges with these lifted ends, and applies what is `known` of the marked `edges`. Only the ends that
    /// are `to_cut` are sure to get the place of their stop.
    #[inline(always)]
    pub fn load(
        &mut self,
        known: &BlockHistory,
        space: Space,
        band: Band,
        ends: [&[f64]; 2],
        edges: &BlockMask,
        to_cut: &[BlockMask; 2],
    ) {
        for end in End::BOTH {
            let values = self.values[end as usize].as_chunks_mut::<64>().0;
            let spots = self.spots[end as usize].as_chunks_mut::<64>().0;
            for ((values, spots), ends) in values.iter_mut().zip(spots).zip(ends[end as usize].as_chunks::<64>().0) {
                *values = *ends;
                *spots = [Spot::end(end); 64];
            }
        }
        self.load_walls(known, space, band, ends[0], edges);
        // Of the fronts and of the stops, only those of the nearest band matter.
        let is_front = |own: Band| band.includes(own) || space.are_apart(own, band);
        let mut wanted = match known.index_for(band) {
            Some((index, rank)) => [index.cut_below(rank), index.cut_from(rank)],
            None => [*known.has_cut(); 2],
        };
        for cut in wanted.as_flattened_mut() {
            combine(cut, edges, |cut, edges| cut & edges);
        }
        let [may_have_front, may_have_stop] = wanted;
        // The stop of an end that the set does not touch may lie many sets back.
        let mut wanted_stops = may_have_stop;
        if known.index_for(band).is_some() {
            for (wanted, to_cut) in wanted_stops.iter_mut().zip(to_cut) {
                combine(wanted, to_cut, |wanted, to_cut| wanted & to_cut);
            }
        }
        let [fronts, stops] = known.cut_tables(band);
        take_nearest(
            fronts.rev().filter(|(own, _)| is_front(*own)),
            may_have_front,
            #[inline(always)]
            |_, Cut { slot, spot, side, value }| {
                self.spots[side as usize][slot % BLOCK] = spot;
                self.values[side as usize][slot % BLOCK] = value;
            },
        );
        let lacking = take_nearest(
            stops.filter(|(own, _)| !is_front(*own)),
            wanted_stops,
            #[inline(always)]
            |own, Cut { slot, spot, side, value }| self.stops[side as usize][slot % BLOCK] = (spot, value, own),
        );
        self.stopped = [0, 1].map(|end| std::array::from_fn(|k| may_have_stop[end][k] & !lacking[end][k]));
    }

    /// Finds the walls that the marked `edges` are known to stay between.
    #[inline(always)]
    fn load_walls(&mut self, known: &BlockHistory, space: Space, band: Band, tails: &[f64], edges: &BlockMask) {
        self.walled = false;
        // A minimum is a stop, which has a wall of its own.
        if known.minima().is_some() {
            return;
        }
        let words = tails.len() / 64;
        if let Some((index, _)) = known.index_for(band) {
            for slot in bits::indices(edges) {
                if let Some(rank) = index.least_whole(slot) {
                    self.raise_walls(words);
                    self.wall_in(slot, space.lift(known.nested_band(rank), tails[slot]));
                }
            }
        }
        for (own, whole) in known.whole_edges(band) {
            let whole: BlockMask = std::array::from_fn(|k| whole[k] & edges[k]);
            if whole == [0; BLOCK_WORDS] {
                continue;
            }
            self.raise_walls(words);
            if bits::count(&whole) < BLOCK / 16 {
                bits::for_each(&whole, |slot| self.wall_in(slot, space.lift(own, tails[slot])));
                continue;
            }
            let [low, high] = self.walls.each_mut().map(|walls| walls.as_chunks_mut::<64>().0);
            for (((low, high), tails), whole) in low.iter_mut().zip(high).zip(tails.as_chunks::<64>().0).zip(whole) {
                for bit in 0..64 {
                    let band = if whole >> bit & 1 == 1 { space.lift(own, tails[bit]) } else { Band::ALL };
                    let both = band.meet(Band { low: low[bit], high: high[bit] });
                    low[bit] = both.low;
                    high[bit] = both.high;
                }
            }
        }
    }

    /// Gives the edges of the first `words` infinite walls, unless they have walls already.
    #[inline(always)]
    fn raise_walls(&mut self, words: usize) {
        if !self.walled {
            self.walled = true;
            self.walls[0][..64 * words].fill(Band::ALL.low);
            self.walls[1][..64 * words].fill(Band::ALL.high);
        }
    }

    /// Moves the walls of one edge in to those of `band`.
    #[inline(always)]
    fn wall_in(&mut self, slot: usize, band: Band) {
        let both = band.meet(Band { low: self.walls[0][slot], high: self.walls[1][slot] });
        self.walls[0][slot] = both.low;
        self.walls[1][slot] = both.high;
    }

    /// Makes its minimum the stop of each end of the marked closed `edges` that has no nearer one.
    #[inline(always)]
    pub fn stop_at_minima(&mut self, minima: &Minima, vertices: &Vertices, block: usize, edges: &BlockMask) {
        for (stops, stopped) in self.stops.iter_mut().zip(&mut self.stopped) {
            let lacking: BlockMask = std::array::from_fn(|k| edges[k] & !stopped[k]);
            for slot in bits::indices(&lacking) {
                let low = minima.values()[slot];
                stops[slot] = (minima.place(vertices, Edge::of(block, slot)), low, Band { low, ..Band::ALL });
            }
            *stopped = *edges;
        }
    }

    /// The gaps between the fronts of the first `slots` edges.
    #[inline(always)]
    pub fn middles(&mut self, lengths: &[f64], slots: usize, beta: f64) -> Gaps<'_> {
        let spots = self.spots[0].iter().zip(&self.spots[1]).zip(&lengths[..lengths.len().min(slots)]);
        for (middle, ((from, to), &length)) in self.lengths.iter_mut().zip(spots) {
            *middle = from.to(*to, length).max(1e-100);
        }
        let within = self.walled.then(|| self.walls.each_ref().map(|walls| &walls[..slots]));
        Gaps {
            ends: self.values.each_ref().map(|values| &values[..slots]),
            lengths: &self.lengths,
            beta,
            within,
            left: None,
        }
    }

    /// Moves the fronts of the marked closed edges, at one end, on to where they leave the band. This is where the
    /// cuts of a first passage set are drawn, by [`Exits::draw`].
    #[inline(always)]
    pub fn advance(
        &mut self,
        end: End,
        edges: &BlockMask,
        lengths: &[f64],
        space: Space,
        beta: f64,
        question: Question,
    ) {
        let near = end as usize;
        let far = end.other() as usize;
        let exits = &mut self.exits;
        // A gap ends at the other front, or else at a stop. Those that end at a stop come last.
        let mut count = 0;
        let mut free = 0;
        for has_stop in [false, true] {
            free = count;
            for (k, (edges, stopped)) in edges.iter().zip(&self.stopped[near]).enumerate() {
                for bit in bits::Ones(edges & if has_stop { *stopped } else { !stopped }) {
                    self.slots[count % BLOCK] = (64 * k + bit) as u16;
                    count += 1;
                }
            }
        }
        if count == 0 {
            return;
        }
        let slots = &self.slots[..count.min(BLOCK)];
        for (index, slot) in slots.iter().map(|&slot| usize::from(slot) % BLOCK).enumerate() {
            exits.ends[0][index] = self.values[near][slot];
            self.between[near][index] = self.spots[near][slot];
            exits.ends[1][index] = self.values[far][slot];
            self.between[far][index] = self.spots[far][slot];
            self.spans[index] = lengths[slot];
        }
        exits.walled = self.walled || free < count;
        if exits.walled {
            for (index, slot) in slots[..free].iter().map(|&slot| usize::from(slot) % BLOCK).enumerate() {
                exits.within[0][index] = if self.walled { self.walls[0][slot] } else { Band::ALL.low };
                exits.within[1][index] = if self.walled { self.walls[1][slot] } else { Band::ALL.high };
            }
        }
        for (index, &slot) in slots.iter().enumerate().skip(free) {
            let (spot, value, band) = self.stops[near][usize::from(slot) % BLOCK];
            let within = space.lift(band, exits.ends[0][index]);
            self.between[far][index] = spot;
            exits.ends[1][index] = value;
            exits.within[0][index] = within.low;
            exits.within[1][index] = within.high;
        }
        let [lows, highs] = &mut self.between;
        let padded = count.next_multiple_of(8).min(BLOCK);
        let pace = beta.recip();
        for index in 0..padded {
            exits.t[index] = (lows[index].to(highs[index], self.spans[index]) * pace).max(1e-100);
        }
        exits.draw(count, space, question.band, question.key.with(near as u64));
        let from_low = &exits.times[near];
        let from_high = &exits.times[far];
        for index in 0..padded {
            lows[index] =
                lows[index].split(highs[index], from_low[index] * beta, from_high[index] * beta, self.spans[index]);
        }
        for ((&slot, &spot), &value) in slots.iter().zip(&*lows).zip(&exits.values) {
            self.spots[near][usize::from(slot) % BLOCK] = spot;
            self.values[near][usize::from(slot) % BLOCK] = value;
        }
    }
}

/// Visits the first cut that `tables` have for each end and edge that is `wanted`, and returns those that have none.
#[inline(always)]
fn take_nearest<'a>(
    tables: impl Iterator<Item = (Band, &'a Patch)>,
    mut wanted: [BlockMask; 2],
    mut visit: impl FnMut(Band, Cut),
) -> [BlockMask; 2] {
    let any = |a: &BlockMask, b: &BlockMask| a.iter().zip(b).fold(0, |any, (a, b)| any | a & b) != 0;
    for (band, patch) in tables {
        if any(patch.cut_towards(End::Tail), &wanted[0]) || any(patch.cut_towards(End::Head), &wanted[1]) {
            patch.take_cuts(
                &mut wanted,
                #[inline(always)]
                |cut| visit(band, cut),
            );
        } else if wanted == [[0; BLOCK_WORDS]; 2] {
            break;
        }
    }
    wanted
}
