//! Which edges of a table stay in a band, and where the others leave it.

use super::{GapTable, NO_ROW, Page, ROWS, comes_before};
use crate::edges::brownian::Question;
use crate::edges::brownian::nested_block::NestedBlock;
use crate::edges::mask;
use cablefield_bridge::{Exit, Gaps, Space};
use cablefield_graph::{BLOCK, BlockMask, End, Spot};
use cablefield_numerics::{bits, vectorized};

/// The shortest gap, which stands for one that rounding has left no length.
const SHORTEST: f64 = 1e-100;

impl Page {
    #[inline(always)]
    fn length(&self, line: usize) -> f64 {
        self.spots[0][line].to(self.spots[1][line], self.spans[line]).max(SHORTEST)
    }
}

impl GapTable {
    /// Draws which rows leave the band of a question to this block.
    fn decide(&mut self, space: Space, beta: f64, question: Question) {
        let key = question.key.named("gaps");
        let mut leaving = std::mem::take(&mut self.leaving);
        leaving.clear();
        let mut lengths = [0.0; ROWS];
        let mut uniforms = [0.0; ROWS];
        vectorized!(_ => for (page, lines) in self.used_pages() {
            let mut is_walled = false;
            for line in 0..ROWS {
                lengths[line] = page.length(line);
                uniforms[line] = key.with(page.slots[line].into()).uniform(page.spots[0][line].signed_distance().to_bits());
                is_walled |= page.within[0][line].is_finite() | page.within[1][line].is_finite();
            }
            let [tails, heads] = &page.values;
            let [lows, highs] = &page.within;
            let within = is_walled.then_some([&lows[..], highs]);
            let mut staying = [lines];
            let gaps = Gaps { ends: [tails, heads], lengths: &lengths, beta, within, left: None };
            gaps.keep_staying_with(space, question.band, &uniforms, &mut staying);
            leaving.push(lines & !staying[0]);
        });
        self.leaving = leaving;
    }

    /// Draws which of its edges stay in the band of a question to this block.
    pub fn staying_edges(&mut self, space: Space, beta: f64, question: Question) -> BlockMask {
        self.decide(space, beta, question);
        let mut edges = self.edges;
        vectorized!(_ => for (page, &leaving) in self.pages.iter().zip(&self.leaving) {
            for line in bits::Ones(leaving) {
                bits::remove(&mut edges, usize::from(page.slots[line % ROWS]) % BLOCK);
            }
        });
        edges
    }

    /// For each end and slot, the outermost row that does not stay.
    #[inline(always)]
    fn outermost_leaving(&self) -> [[u32; BLOCK]; 2] {
        let mut found = [[NO_ROW; BLOCK]; 2];
        // Where each of those starts. At first that is the other end, which every row beats.
        let mut starts = End::BOTH.map(|from| [Spot::end(from.other()); BLOCK]);
        for (first, (page, &leaving)) in (0..).step_by(ROWS).zip(self.pages.iter().zip(&self.leaving)) {
            for line in bits::Ones(leaving).map(|line| line % ROWS) {
                let spot = page.spots[0][line];
                let slot = usize::from(page.slots[line]) % BLOCK;
                for from in End::BOTH {
                    let best = &mut found[from as usize][slot];
                    let start = &mut starts[from as usize][slot];
                    let is_beaten = comes_before(from, *start, spot);
                    *best = std::hint::select_unpredictable(is_beaten, *best, first + line as u32);
                    *start = std::hint::select_unpredictable(is_beaten, *start, spot);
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
            let edges = mask(|k| to_cut[near][k] & self.edges[k]);
            // The rows of the marked edges move up to the front.
            let leaving = &mut leaving[near];
            let count = vectorized!(_ => {
                let mut count = 0;
                bits::for_each(&edges, #[inline(always)] |slot| {
                    let row = leaving[slot % BLOCK];
                    if row == NO_ROW {
                        // Only rounding lets a walk get through a closed edge. Then it ends where it gets to, and one from
                        // the head goes no further than that.
                        let stop = if bits::contains(&to_cut[0], slot) { End::Head } else { End::Tail } as usize;
                        let (page, line) = self.find(self.outermost[slot][stop]);
                        spots[near][slot] = page.spots[stop][line];
                        values[near][slot] = page.values[stop][line];
                        return;
                    }
                    let (page, line) = self.find(row);
                    let index = count % BLOCK;
                    exits.ends[0][index] = page.values[near][line];
                    exits.ends[1][index] = page.values[far][line];
                    exits.within[0][index] = page.within[0][line];
                    exits.within[1][index] = page.within[1][line];
                    exits.t[index] = (page.length(line) * pace).max(SHORTEST);
                    leaving[index] = row;
                    count += 1;
                });
                count
            });
            self.exits.resize(count, Exit { before: 0.0, after: 0.0, value: 0.0 });
            exits.draw_confined(space, question.band, question.key.with(near as u64), &mut self.exits);
            vectorized!(_ => for (&row, exit) in leaving.iter().zip(&self.exits) {
                let page = &mut self.pages[row as usize / ROWS];
                let line = row as usize % ROWS;
                let slot = usize::from(page.slots[line]) % BLOCK;
                let times = [exit.before * beta, exit.after * beta];
                let spot = page.spots[0][line].split(page.spots[1][line], times[near], times[far], page.spans[line]);
                page.spots[near][line] = spot;
                page.values[near][line] = exit.value;
                spots[near][slot] = spot;
                values[near][slot] = exit.value;
            });
        }
    }
}
