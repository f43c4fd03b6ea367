//! All the gaps of a block of edges, whatever questions left them.
//!
//! Given its knots, the gaps of a path are independent. So a question to the block is put to all its gaps at once, in
//! vector registers, and no edge is walked along:
//!
//! - An edge stays in a band if each of its gaps does.
//! - Its cut from the tail is the first exit of the first gap that leaves, and that from the head is the last exit of the
//!   last. If those are one gap, the second cut is drawn on what the first leaves of it.
//! - The points of a mesh are drawn gap by gap.
//!
//! What the other gaps said is forgotten, since no answer rests on it. A gap's uniform number is keyed by its place, so it says
//! the same in a table of other edges.

use super::Question;
use super::knots::Knot;
use super::nested_block::NestedBlock;
use crate::edges::{HEAD, TAIL};
use cablefield_bridge::{Band, EvenPoints, Exit, GapValues, Gaps, Space};
use cablefield_graph::{BLOCK, BlockMask, Cut, End, Spot};
use cablefield_numerics::{Key, bits, memory, vectorized};

/// What lies beyond the end of an edge.
const NO_ROW: u32 = u32::MAX;

/// The shortest gap, which stands for one that rounding has left no length.
const SHORTEST: f64 = 1e-100;

/// A gap. Its arrays are indexed by [`End`].
#[derive(Clone, Copy)]
struct Row {
    spots: [Spot; 2],
    /// They are lifted.
    values: [f64; 2],
    within: Band,
    /// The next gap of its edge on each side.
    beside: [u32; 2],
    slot: u16,
}

/// The gaps of some of a block's edges, as rows in no order.
#[derive(Default)]
pub(super) struct GapTable {
    edges: BlockMask,
    rows: Vec<Row>,
    /// For each slot: the length of its edge, and the row at each end.
    lengths: Vec<f64>,
    outermost: Vec<[u32; 2]>,
    /// The rows as vector code reads them: the two values, the two walls, the length and a uniform number; and the slot.
    columns: [Vec<f64>; 6],
    slots: Vec<u64>,
    /// The rows that stay in the band of the last question.
    staying: Vec<u64>,
    exits: Vec<Exit>,
}

/// Whether, going `from` an end, one place comes before another.
#[inline(always)]
fn comes_before(from: End, one: Spot, other: Spot) -> bool {
    if from == End::Tail { one < other } else { other < one }
}

impl GapTable {
    /// Starts from these `edges` as free gaps between their lifted ends, with room for `more` rows.
    #[inline(always)]
    pub fn reset(&mut self, edges: BlockMask, [tails, heads]: [&[f64]; 2], lengths: &[f64], more: usize) {
        self.edges = edges;
        self.rows.clear();
        memory::reserve(&mut self.rows, 2 * tails.len() + more);
        lengths[..lengths.len().min(tails.len())].clone_into(&mut self.lengths);
        self.outermost.resize(tails.len(), [NO_ROW; 2]);
        for (word, &edges) in edges.iter().enumerate() {
            for slot in bits::Ones(edges).map(|bit| 64 * word + bit) {
                self.outermost[slot] = [self.rows.len() as u32; 2];
                let values = [tails[slot], heads[slot]];
                self.rows.push(Row {
                    spots: [TAIL, HEAD],
                    values,
                    within: Band::ALL,
                    beside: [NO_ROW; 2],
                    slot: slot as u16,
                });
            }
        }
    }

    #[inline(always)]
    fn confine(&mut self, row: usize, band: Band) {
        let within = &mut self.rows[row].within;
        *within = within.meet(band);
    }

    /// Records that an edge which is still one gap stays in `band`.
    #[inline(always)]
    pub fn confine_undivided(&mut self, slot: usize, band: Band) {
        self.confine(self.outermost[slot][0] as usize, band);
    }

    /// Records that the path, going on `from` an end through `row`, stays in `band` up to a place where it has this value.
    /// It returns a row from which to go on to later places.
    #[inline(always)]
    fn pass(&mut self, mut row: usize, from: End, band: Band, spot: Spot, value: f64) -> usize {
        let near = from as usize;
        let far = from.other() as usize;
        while comes_before(from, self.rows[row].spots[far], spot) {
            self.confine(row, band);
            row = self.rows[row].beside[far] as usize;
        }
        let Row { spots, beside, slot, .. } = self.rows[row];
        if spot == spots[far] {
            self.confine(row, band);
        } else if spot != spots[near] {
            // The part that was passed becomes a new row.
            let new = u32::try_from(self.rows.len()).expect("a block has fewer than 2³² gaps");
            let rest = &mut self.rows[row];
            let mut passed = Row { within: rest.within.meet(band), ..*rest };
            passed.spots[far] = spot;
            passed.values[far] = value;
            passed.beside[far] = row as u32;
            rest.spots[near] = spot;
            rest.values[near] = value;
            rest.beside[near] = new;
            self.rows.push(passed);
            match beside[near] {
                NO_ROW => self.outermost[usize::from(slot)][near] = new,
                earlier => self.rows[earlier as usize].beside[far] = new,
            }
        }
        row
    }

    /// Adds a cut of a set, whose band is lifted.
    #[inline(always)]
    pub fn add_cut(&mut self, Cut { slot, spot, side, value }: Cut, band: Band) {
        let [first, last] = self.outermost[slot];
        // With a constant end, the row stays in registers.
        match side {
            End::Tail => self.pass(first as usize, End::Tail, band, spot, value),
            End::Head => self.pass(last as usize, End::Head, band, spot, value),
        };
    }

    /// Adds the values at some places of an edge, which increase.
    #[inline(always)]
    pub fn add_values(&mut self, slot: usize, values: impl Iterator<Item = (Spot, f64)>) {
        let mut row = self.outermost[slot][0] as usize;
        for (spot, value) in values {
            row = self.pass(row, End::Tail, Band::ALL, spot, value);
        }
    }

    /// Gives an edge that is still one free gap all its knots, from the tail to the head.
    pub fn add_knots<'a>(&mut self, slot: usize, knots: impl Iterator<Item = &'a Knot>) {
        let row = self.outermost[slot][0] as usize;
        let mut within = Band::ALL;
        for knot in knots {
            self.pass(row, End::Tail, within, knot.spot, knot.value);
            within = knot.within;
        }
    }

    #[inline(always)]
    fn length(&self, row: &Row) -> f64 {
        row.spots[0].to(row.spots[1], self.lengths[usize::from(row.slot)]).max(SHORTEST)
    }

    /// Draws which rows stay in the band of a question to this block.
    fn decide(&mut self, space: Space, beta: f64, question: Question) {
        let key = question.key.named("gaps");
        let count = self.rows.len();
        let padded = count.next_multiple_of(64);
        let mut columns = std::mem::take(&mut self.columns);
        let [tails, heads, lows, highs, lengths, uniforms] = columns.each_mut().map(|column| {
            column.resize(column.len().max(padded), 1.0);
            &mut column[..padded]
        });
        let mut slots = std::mem::take(&mut self.slots);
        slots.resize(padded, 0);
        vectorized!(_ => {
            // Until the second loop, the uniform numbers are the places that they are keyed by.
            for (index, row) in self.rows[..count].iter().enumerate() {
                [tails[index], heads[index]] = row.values;
                lows[index] = row.within.low;
                highs[index] = row.within.high;
                lengths[index] = self.length(row);
                uniforms[index] = row.spots[0].signed_distance();
                slots[index] = row.slot.into();
            }
            for (u, &slot) in uniforms.iter_mut().zip(&slots) {
                *u = key.with(slot).uniform(u.to_bits());
            }
        });
        self.slots = slots;
        self.staying.clear();
        self.staying.extend((0..padded).step_by(64).map(|first| bits::lowest(count - first)));
        let gaps = Gaps { ends: [tails, heads], lengths, beta, within: Some([lows, highs]), left: None };
        gaps.keep_staying_with(space, question.band, uniforms, &mut self.staying);
        self.columns = columns;
    }

    /// Draws which of its edges stay in the band of a question to this block.
    pub fn staying_edges(&mut self, space: Space, beta: f64, question: Question) -> BlockMask {
        self.decide(space, beta, question);
        let mut edges = self.edges;
        for (rows, staying) in self.rows.chunks(64).zip(&self.staying) {
            for bit in bits::Ones(!staying & bits::lowest(rows.len())) {
                bits::remove(&mut edges, usize::from(rows[bit].slot));
            }
        }
        edges
    }

    /// For each end and slot, the outermost row that does not stay.
    #[inline(always)]
    fn outermost_leaving(&self) -> [[u32; BLOCK]; 2] {
        let mut found = [[NO_ROW; BLOCK]; 2];
        for (word, staying) in self.staying.iter().enumerate() {
            for index in bits::Ones(!staying & bits::lowest(self.rows.len() - 64 * word)).map(|bit| 64 * word + bit) {
                let Row { spots: [spot, _], slot, .. } = self.rows[index];
                for from in End::BOTH {
                    // Where there is none yet, the row is compared with itself.
                    let best = &mut found[from as usize][usize::from(slot) % BLOCK];
                    let rival = (*best).min(index as u32);
                    let is_beaten = comes_before(from, self.rows[rival as usize].spots[0], spot);
                    *best = std::hint::select_unpredictable(is_beaten, rival, index as u32);
                }
            }
        }
        found
    }

    /// Draws the cuts of the edges that are marked for each end, as the `spots` and the `values` of `found`. That spoils
    /// the table.
    pub fn cut(
        &mut self,
        to_cut: &[BlockMask; 2],
        space: Space,
        beta: f64,
        question: Question,
        found: &mut NestedBlock,
    ) {
        self.decide(space, beta, question);
        let NestedBlock { spots, values, exits, .. } = found;
        let pace = beta.recip();
        let mut leaving = vectorized!(_ => self.outermost_leaving());
        for from in End::BOTH {
            let near = from as usize;
            let far = from.other() as usize;
            let edges: BlockMask = std::array::from_fn(|k| to_cut[near][k] & self.edges[k]);
            // The rows of the marked edges move up to the front.
            let leaving = &mut leaving[near];
            let mut count = 0;
            vectorized!(_ => bits::for_each(&edges, #[inline(always)] |slot| {
                let Some(row) = self.rows.get(leaving[slot] as usize) else {
                    // Only rounding lets a walk get through a closed edge. Then it ends where it gets to, and one from
                    // the head goes no further than that.
                    let stop = if bits::contains(&to_cut[0], slot) { End::Head } else { End::Tail } as usize;
                    let last = &self.rows[self.outermost[slot][stop] as usize];
                    spots[near][slot] = last.spots[stop];
                    values[near][slot] = last.values[stop];
                    return;
                };
                exits.ends[0][count] = row.values[near];
                exits.ends[1][count] = row.values[far];
                exits.within[0][count] = row.within.low;
                exits.within[1][count] = row.within.high;
                exits.t[count] = (self.length(row) * pace).max(SHORTEST);
                leaving[count] = leaving[slot];
                count += 1;
            }));
            self.exits.resize(count, Exit { before: 0.0, after: 0.0, value: 0.0 });
            exits.draw_confined(space, question.band, question.key.with(near as u64), &mut self.exits);
            vectorized!(_ => for (&index, exit) in leaving.iter().zip(&self.exits) {
                let row = &mut self.rows[index as usize];
                let slot = usize::from(row.slot);
                let times = [exit.before * beta, exit.after * beta];
                let spot = row.spots[0].split(row.spots[1], times[near], times[far], self.lengths[slot]);
                row.spots[near] = spot;
                row.values[near] = exit.value;
                spots[near][slot] = spot;
                values[near][slot] = exit.value;
            });
        }
    }

    /// Draws the values at the mesh points inside its edges. Each slot has its count of them, one slot after the other.
    pub fn fill_mesh(&self, counts: &[usize], beta: f64, key: Key, values: &mut [f64]) {
        let mut first = 0;
        let scales = Vec::from_iter(counts.iter().zip(&self.lengths).map(|(&count, &length)| {
            let parts = (count + 1) as f64;
            first += count;
            Scale { first: first - count, length, parts_a_length: parts / length, step: length / (parts * beta) }
        }));
        let mut gaps = GapValues::new(values, key);
        vectorized!(_ => for row in &self.rows {
            let scale = &scales[usize::from(row.slot)];
            let start = scale.locate(row.spots[0]);
            let end = scale.locate(row.spots[1]);
            let first = start.point + f64::from(u8::from(start.beyond >= 0.0));
            let last = end.point - f64::from(u8::from(end.beyond <= 0.0));
            gaps.add(EvenPoints {
                ends: row.values,
                within: row.within,
                before: (first - start.point - start.beyond) * scale.step,
                step: scale.step,
                after: (end.point - last + end.beyond) * scale.step,
                indices: scale.index(first)..scale.index(last + 1.0),
            });
            if (end.beyond == 0.0) & (1.0 <= end.point) & (end.point <= counts[usize::from(row.slot)] as f64) {
                gaps.set(scale.index(end.point), row.values[1]);
            }
        });
        gaps.finish();
    }
}

/// The mesh of one edge, whose points are numbered from 0 at the tail.
struct Scale {
    /// Where the value of point 1 goes.
    first: usize,
    length: f64,
    parts_a_length: f64,
    /// The duration of a part.
    step: f64,
}

/// A place, as the nearest point of a mesh and how many parts it lies beyond that.
struct Located {
    point: f64,
    beyond: f64,
}

impl Scale {
    /// A place that only rounding keeps from a point is taken for that point.
    #[inline(always)]
    fn locate(&self, spot: Spot) -> Located {
        let position = spot.offset(self.length) * self.parts_a_length;
        let point = position.round_ties_even();
        let beyond = position - point;
        Located { point, beyond: if beyond.abs() <= 4.0 * f64::EPSILON * point { 0.0 } else { beyond } }
    }

    /// Where the value of a point goes. The tail counts as point 1.
    #[inline(always)]
    fn index(&self, point: f64) -> usize {
        self.first + (point.max(1.0) - 1.0) as i64 as usize
    }
}
