//! A block of edges as a question sees it, when the bands of all questions so far are nested.
//!
//! A cut of a narrower band is then a *front*: the path up to it is known to be in the new band, so the edge is trimmed
//! there. A cut of a wider band is a *stop*: the path has left the new band by then. Either way one gap is all that
//! matters from each end, so later sets are explored by columns, like the first, and no history is put together.

use super::Question;
use super::page::Page;
use cablefield_bridge::{Band, Exits, Gap, Gaps, Space};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Cut, End, Spot};
use cablefield_numerics::bits;

pub(super) struct Trimmed {
    /// For each end, the place and the lifted value from which the path is still to be asked about.
    pub spots: [[Spot; BLOCK]; 2],
    pub values: [[f64; BLOCK]; 2],
    /// For each end, the edges that have a stop, and the nearest one with its layer's band.
    pub stopped: [BlockMask; 2],
    stops: [[(Spot, f64, Band); BLOCK]; 2],
    lengths: [f64; BLOCK],
    /// The walls that edges are known to stay between, if `walled`.
    walls: [[f64; BLOCK]; 2],
    walled: bool,
    exits: Exits,
}

thread_local!(pub(super) static TRIMMED: std::cell::RefCell<Box<Trimmed>> = Box::new(Trimmed {
    spots: [[Spot::end(End::Tail); BLOCK]; 2],
    values: [[0.0; BLOCK]; 2],
    stopped: [[0; BLOCK_WORDS]; 2],
    stops: [[(Spot::end(End::Tail), 0.0, Band::ALL); BLOCK]; 2],
    lengths: [1.0; BLOCK],
    walls: [[0.0; BLOCK]; 2],
    walled: false,
    exits: Exits::default(),
}).into());

impl Trimmed {
    /// Starts from whole edges with these lifted ends, and applies what `page` knows of the marked `edges`.
    #[inline(always)]
    pub fn load(&mut self, page: &Page, space: Space, band: Band, ends: [&[f64]; 2], edges: &BlockMask) {
        let words = ends[0].len() / 64;
        for end in End::BOTH {
            let columns = self.values[end as usize]
                .as_chunks_mut::<64>()
                .0
                .iter_mut()
                .zip(self.spots[end as usize].as_chunks_mut::<64>().0);
            for ((values, spots), ends) in columns.zip(ends[end as usize].as_chunks::<64>().0) {
                (*values, *spots) = (*ends, [Spot::end(end); 64]);
            }
        }
        (self.stopped, self.walled) = ([[0; BLOCK_WORDS]; 2], false);
        let meets = |mask: &BlockMask| mask.iter().zip(edges).any(|(a, b)| a & b != 0);
        for (own, whole) in page.whole_edges().filter(|(_, whole)| meets(whole)) {
            if !std::mem::replace(&mut self.walled, true) {
                self.walls
                    .iter_mut()
                    .zip([Band::ALL.low, Band::ALL.high])
                    .for_each(|(walls, none)| walls[..64 * words].fill(none));
            }
            let [low, high] = self.walls.each_mut().map(|walls| walls.as_chunks_mut::<64>().0);
            for (((low, high), tails), whole) in low.iter_mut().zip(high).zip(ends[0].as_chunks::<64>().0).zip(whole) {
                for bit in 0..64 {
                    let band = if whole >> bit & 1 == 1 { space.lift(own, tails[bit]) } else { Band::ALL };
                    Band { low: low[bit], high: high[bit] } = band.meet(Band { low: low[bit], high: high[bit] });
                }
            }
        }
        // Layers come from the narrowest to the widest, so the last front written is the deepest.
        for (_, patch) in page.cut_tables().filter(|(own, patch)| band.includes(*own) && meets(patch.cut_edges())) {
            for Cut { slot, spot, side, value } in patch.cuts() {
                (self.spots[side as usize][slot % BLOCK], self.values[side as usize][slot % BLOCK]) = (spot, value);
            }
        }
        for (own, patch) in
            page.cut_tables().rev().filter(|(own, patch)| !band.includes(*own) && meets(patch.cut_edges()))
        {
            for Cut { slot, spot, side, value } in patch.cuts() {
                self.stops[side as usize][slot % BLOCK] = (spot, value, own);
            }
            for end in End::BOTH {
                super::page::combine(&mut self.stopped[end as usize], patch.cut_towards(end), |a, b| a | b);
            }
        }
    }

    /// The gaps between the fronts of the first `slots` edges.
    #[inline(always)]
    pub fn middles(&mut self, lengths: &[f64], slots: usize, beta: f64) -> Gaps<'_> {
        let spots = self.spots[0].iter().zip(&self.spots[1]).zip(&lengths[..lengths.len().min(slots)]);
        self.lengths
            .iter_mut()
            .zip(spots)
            .for_each(|(middle, ((from, to), &length))| *middle = from.to(*to, length).max(1e-100));
        let within = self.walled.then(|| self.walls.each_ref().map(|walls| &walls[..slots]));
        Gaps { ends: self.values.each_ref().map(|values| &values[..slots]), lengths: &self.lengths, beta, within }
    }

    /// Moves the fronts of the marked closed edges, at one end, on to where they leave the band.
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
        let (near, far, pace) = (end as usize, end.other() as usize, beta.recip());
        let (mut goals, mut count) = (std::mem::take(&mut self.exits), 0);
        goals.resize(bits::count(edges));
        // The goal of a gap is the stop if there is one, and otherwise the other front. Both cases get a loop of their own.
        let kinds = [0, u64::MAX]
            .map(|kind| std::array::from_fn::<_, BLOCK_WORDS, _>(|k| edges[k] & !(self.stopped[near][k] ^ kind)));
        let duration = |from: Spot, to: Spot, length: f64| {
            (if end == End::Tail { from.to(to, length) } else { to.to(from, length) } * pace).max(1e-100)
        };
        bits::for_each(
            &kinds[0],
            #[inline(always)]
            |slot| {
                let within =
                    if self.walled { Band { low: self.walls[0][slot], high: self.walls[1][slot] } } else { Band::ALL };
                let t = duration(self.spots[near][slot], self.spots[far][slot], lengths[slot]);
                goals.set(count, Gap { ends: [self.values[near][slot], self.values[far][slot]], t, within });
                count += 1;
            },
        );
        bits::for_each(
            &kinds[1],
            #[inline(always)]
            |slot| {
                let ((spot, value, band), start) = (self.stops[near][slot], self.values[near][slot]);
                goals.set(
                    count,
                    Gap {
                        ends: [start, value],
                        t: duration(self.spots[near][slot], spot, lengths[slot]),
                        within: space.lift(band, start),
                    },
                );
                count += 1;
            },
        );
        goals.draw(space, question.band, question.key.with(near as u64));
        count = 0;
        for (kind, edges) in kinds.iter().enumerate() {
            bits::for_each(
                edges,
                #[inline(always)]
                |slot| {
                    let (exit, from) = (goals.get(count), self.spots[near][slot]);
                    let to = if kind == 0 { self.spots[far][slot] } else { self.stops[near][slot].0 };
                    let (before, after) = (exit.before * beta, exit.after * beta);
                    self.spots[near][slot] = if end == End::Tail {
                        from.split(to, before, after, lengths[slot])
                    } else {
                        to.split(from, after, before, lengths[slot])
                    };
                    self.values[near][slot] = exit.value;
                    count += 1;
                },
            );
        }
        self.exits = goals;
    }
}
