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
//! What the other gaps said is forgotten, since no answer rests on it.

use super::Question;
use super::knots::Knot;
use super::nested_block::NestedBlock;
use crate::edges::{HEAD, TAIL, mesh};
use cablefield_bridge::{Band, EvenPoints, GapValues, Gaps, Space};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Cut, End, Spot};
use cablefield_numerics::{Key, bits, memory};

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

/// The rows are in no order, but that row k belongs to slot k.
#[derive(Default)]
pub(super) struct GapTable {
    edges: BlockMask,
    rows: Vec<Row>,
    /// For each slot: the length of its edge, and the row at each end.
    lengths: Vec<f64>,
    outermost: Vec<[u32; 2]>,
    /// The rows as vector code reads them: the two values, the two walls and the length.
    columns: [Vec<f64>; 5],
}

/// Whether, going `from` an end, one place comes before another.
#[inline(always)]
fn comes_before(from: End, one: Spot, other: Spot) -> bool {
    if from == End::Tail { one < other } else { other < one }
}

impl GapTable {
    /// Starts from these `edges` as free gaps between their lifted ends, with room for `more` rows.
    pub fn reset(&mut self, edges: BlockMask, [tails, heads]: [&[f64]; 2], lengths: &[f64], more: usize) {
        self.edges = edges;
        self.rows.clear();
        memory::reserve(&mut self.rows, 2 * tails.len() + more);
        self.rows.extend(tails.iter().zip(heads).zip(0..BLOCK as u16).map(|((&tail, &head), slot)| Row {
            spots: [TAIL, HEAD],
            values: [tail, head],
            within: Band::ALL,
            beside: [NO_ROW; 2],
            slot,
        }));
        lengths.clone_into(&mut self.lengths);
        self.lengths.resize(tails.len(), 1.0);
        self.outermost.clear();
        self.outermost.extend((0..tails.len() as u32).map(|row| [row; 2]));
    }

    #[inline(always)]
    fn confine(&mut self, row: usize, band: Band) {
        let within = &mut self.rows[row].within;
        *within = within.meet(band);
    }

    /// Records that an edge which is still one gap stays in `band`.
    #[inline(always)]
    pub fn confine_undivided(&mut self, slot: usize, band: Band) {
        self.confine(slot, band);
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
        let mut within = Band::ALL;
        for knot in knots {
            self.pass(slot, End::Tail, within, knot.spot, knot.value);
            within = knot.within;
        }
    }

    #[inline(always)]
    fn length(&self, row: &Row) -> f64 {
        row.spots[0].to(row.spots[1], self.lengths[usize::from(row.slot)]).max(SHORTEST)
    }

    /// Draws which rows stay in `band`.
    pub fn staying(&mut self, space: Space, beta: f64, band: Band, key: Key) -> Vec<u64> {
        let count = self.rows.len();
        let padded = count.next_multiple_of(64);
        let mut columns = std::mem::take(&mut self.columns);
        let [tails, heads, lows, highs, lengths] = columns.each_mut().map(|column| {
            column.resize(column.len().max(padded), 1.0);
            &mut column[..padded]
        });
        for (index, row) in self.rows.iter().enumerate() {
            [tails[index], heads[index]] = row.values;
            lows[index] = row.within.low;
            highs[index] = row.within.high;
            lengths[index] = self.length(row);
        }
        let mut staying = Vec::from_iter((0..padded).step_by(64).map(|first| bits::lowest(count - first)));
        let words = self.lengths.len() / 64;
        staying[..words].copy_from_slice(&self.edges[..words]);
        let gaps = Gaps { ends: [tails, heads], lengths, beta, within: Some([lows, highs]), left: None };
        gaps.keep_staying(space, &[band], key, 0, &mut staying);
        self.columns = columns;
        staying
    }

    /// The edges that have no rows but these.
    pub fn edges_of_only(&self, rows: &[u64]) -> BlockMask {
        let words = self.lengths.len() / 64;
        let mut edges = [0; BLOCK_WORDS];
        edges[..words].copy_from_slice(&rows[..words]);
        for (chunk, word) in self.rows.chunks(64).zip(rows).skip(words) {
            for bit in bits::Ones(!word & bits::lowest(chunk.len())) {
                bits::remove(&mut edges, usize::from(chunk[bit].slot));
            }
        }
        edges
    }

    /// The first row of an edge that is not `staying`, seen `from` an end.
    #[inline(always)]
    fn first_leaving(&self, slot: usize, from: End, staying: &[u64]) -> Option<usize> {
        let mut row = self.outermost[slot][from as usize];
        while row != NO_ROW && bits::contains(staying, row as usize) {
            row = self.rows[row as usize].beside[from.other() as usize];
        }
        (row != NO_ROW).then_some(row as usize)
    }

    /// Draws the cuts of the edges that are marked for each end, as the `spots` and the `values` of `found`. That spoils
    /// the table.
    pub fn cut(
        &mut self,
        staying: &[u64],
        to_cut: &[BlockMask; 2],
        space: Space,
        beta: f64,
        question: Question,
        found: &mut NestedBlock,
    ) {
        let NestedBlock { spots, values, exits, .. } = found;
        let pace = beta.recip();
        let mut leaving = [0; BLOCK];
        for from in End::BOTH {
            let near = from as usize;
            let far = from.other() as usize;
            let edges: BlockMask = std::array::from_fn(|k| to_cut[near][k] & self.edges[k]);
            let mut count = 0;
            bits::for_each(&edges, |slot| {
                let Some(index) = self.first_leaving(slot, from, staying) else {
                    // Only rounding lets a walk get through a closed edge. Then it ends where it gets to, and one from
                    // the head goes no further than that.
                    let stop = if bits::contains(&to_cut[0], slot) { End::Head } else { End::Tail } as usize;
                    let last = &self.rows[self.outermost[slot][stop] as usize];
                    spots[near][slot] = last.spots[stop];
                    values[near][slot] = last.values[stop];
                    return;
                };
                let row = &self.rows[index];
                exits.ends[0][count] = row.values[near];
                exits.ends[1][count] = row.values[far];
                exits.within[0][count] = row.within.low;
                exits.within[1][count] = row.within.high;
                exits.t[count] = (self.length(row) * pace).max(SHORTEST);
                leaving[count] = index as u32;
                count += 1;
            });
            exits.draw_confined(count, space, question.band, question.key.with(near as u64));
            for (k, &index) in leaving[..count].iter().enumerate() {
                let row = &mut self.rows[index as usize];
                let slot = usize::from(row.slot);
                let [before, after] = [exits.times[near][k] * beta, exits.times[far][k] * beta];
                row.spots[near] = row.spots[0].split(row.spots[1], before, after, self.lengths[slot]);
                row.values[near] = exits.values[k];
                spots[near][slot] = row.spots[near];
                values[near][slot] = row.values[near];
            }
        }
    }

    /// Draws the values at the mesh points inside its edges. Each slot has its count of them, one slot after the other.
    pub fn fill_mesh(&self, counts: &[usize], beta: f64, key: Key, values: &mut [f64]) {
        let mut gaps = GapValues::new(values, key);
        let mut first = 0;
        let pace = beta.recip();
        for (slot, &count) in counts.iter().enumerate() {
            if count > 0 && bits::contains(&self.edges, slot) {
                self.add_mesh_points(slot, first, count + 1, pace, &mut gaps);
            }
            first += count;
        }
        gaps.finish();
    }

    /// Adds each gap of an edge with its points of a mesh. Point k starts part k, and its value is number `first` + k − 1.
    #[inline(always)]
    fn add_mesh_points(&self, slot: usize, first: usize, parts: usize, pace: f64, gaps: &mut GapValues) {
        let length = self.lengths[slot];
        let step = length / parts as f64;
        let mut row = &self.rows[self.outermost[slot][0] as usize];
        let mut start = 0.0;
        let mut next = 1;
        loop {
            let is_last = row.beside[1] == NO_ROW;
            let end = row.spots[1].offset(length);
            // The first point that is not before the gap's end, and whether it is that end.
            let mut stop = parts;
            let mut is_knot = false;
            if !is_last {
                let nearest = ((end / step + 0.5) as usize).min(parts);
                let spot = mesh::spot(nearest, parts, length);
                stop = nearest + usize::from(spot < row.spots[1]);
                is_knot = spot == row.spots[1];
            }
            if next < stop {
                gaps.add(EvenPoints {
                    ends: row.values,
                    within: row.within,
                    before: ((next as f64 * step - start) * pace).max(SHORTEST),
                    step: step * pace,
                    after: ((end - (stop - 1) as f64 * step) * pace).max(SHORTEST),
                    indices: first + next - 1..first + stop - 1,
                });
                next = stop;
            }
            if is_knot {
                gaps.set(first + stop - 1, row.values[1]);
                next = stop + 1;
            }
            if next >= parts {
                return;
            }
            start = end;
            row = &self.rows[row.beside[1] as usize];
        }
    }
}
