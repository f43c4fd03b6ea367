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

mod mesh;
mod sets;

use super::knots::Knot;
use crate::edges::{HEAD, TAIL};
use cablefield_bridge::{Band, Exit};
use cablefield_graph::{BlockMask, Cut, End, Spot};
use cablefield_numerics::{bits, memory};
use std::mem::replace;

/// What lies beyond the end of an edge.
const NO_ROW: u32 = u32::MAX;

/// The rows of a [`Page`], which are the bits of one word.
const ROWS: usize = 64;

/// Some gaps, by columns. Its pairs of columns are indexed by [`End`], but for the walls.
#[derive(Clone)]
#[repr(align(64))]
struct Page {
    spots: [[Spot; ROWS]; 2],
    /// They are lifted.
    values: [[f64; ROWS]; 2],
    /// The lower and the upper wall.
    within: [[f64; ROWS]; 2],
    /// The length of the whole edge.
    spans: [f64; ROWS],
    /// The next gap of the edge on each side.
    beside: [[u32; ROWS]; 2],
    slots: [u16; ROWS],
}

impl Page {
    /// Whole edges of which nothing is known.
    const FREE: Self = Self {
        spots: [[TAIL; ROWS], [HEAD; ROWS]],
        values: [[0.0; ROWS]; 2],
        within: [[Band::ALL.low; ROWS], [Band::ALL.high; ROWS]],
        spans: [1.0; ROWS],
        beside: [[NO_ROW; ROWS]; 2],
        slots: [0; ROWS],
    };

    #[inline(always)]
    fn band(&self, line: usize) -> Band {
        Band { low: self.within[0][line], high: self.within[1][line] }
    }

    #[inline(always)]
    fn set_band(&mut self, line: usize, band: Band) {
        self.within[0][line] = band.low;
        self.within[1][line] = band.high;
    }
}

/// The gaps of some of a block's edges, as rows in no order.
#[derive(Default)]
pub(super) struct GapTable {
    edges: BlockMask,
    /// Beyond its `count` of rows, they hold those of earlier blocks.
    pages: Vec<Page>,
    count: usize,
    /// For each slot, the row at each end.
    outermost: Vec<[u32; 2]>,
    /// For each page, the rows that leave the band of the last question.
    leaving: Vec<u64>,
    exits: Vec<Exit>,
}

/// Whether, going `from` an end, one place comes before another.
#[inline(always)]
fn comes_before(from: End, one: Spot, other: Spot) -> bool {
    if from == End::Tail { one < other } else { other < one }
}

impl GapTable {
    /// Starts from these `edges` as free gaps between their lifted ends.
    #[inline(always)]
    pub fn reset(&mut self, edges: BlockMask, [tails, heads]: [&[f64]; 2], lengths: &[f64]) {
        self.edges = edges;
        self.count = bits::count(&edges);
        while self.pages.len() * ROWS < self.count {
            self.add_page();
        }
        self.outermost.resize(tails.len(), [NO_ROW; 2]);
        let pages = &mut self.pages[..self.count.div_ceil(ROWS)];
        for page in &mut *pages {
            page.spots = Page::FREE.spots;
            page.within = Page::FREE.within;
            page.beside = Page::FREE.beside;
        }
        let outermost = &mut self.outermost[..];
        let mut row = 0;
        bits::for_each(
            &edges,
            #[inline(always)]
            |slot| {
                let page = &mut pages[row / ROWS];
                page.values[0][row % ROWS] = tails[slot];
                page.values[1][row % ROWS] = heads[slot];
                page.spans[row % ROWS] = lengths[slot];
                page.slots[row % ROWS] = slot as u16;
                outermost[slot] = [row as u32; 2];
                row += 1;
            },
        );
    }

    #[cold]
    fn add_page(&mut self) {
        assert!((self.pages.len() + 1) * ROWS < NO_ROW as usize, "a block has fewer than 2³² gaps");
        memory::push(&mut self.pages, Page::FREE);
    }

    /// Each page that is in use, and its lines that are.
    #[inline(always)]
    fn used_pages(&self) -> impl Iterator<Item = (&Page, u64)> {
        self.pages.iter().zip((0..self.count).step_by(ROWS).map(|first| bits::lowest(self.count - first)))
    }

    /// The page of a row, and its line there.
    #[inline(always)]
    fn find(&mut self, row: u32) -> (&mut Page, usize) {
        (&mut self.pages[row as usize / ROWS], row as usize % ROWS)
    }

    #[inline(always)]
    fn confine(&mut self, row: u32, band: Band) {
        let (page, line) = self.find(row);
        page.set_band(line, page.band(line).meet(band));
    }

    /// Records that an edge which is still one gap stays in `band`.
    #[inline(always)]
    pub fn confine_undivided(&mut self, slot: usize, band: Band) {
        self.confine(self.outermost[slot][0], band);
    }

    /// Records that the path, going on `from` an end through `row`, stays in `band` up to a place where it has this value.
    /// It returns a row from which to go on to later places.
    #[inline(always)]
    fn pass(&mut self, mut row: u32, from: End, band: Band, spot: Spot, value: f64) -> u32 {
        loop {
            let (page, line) = self.find(row);
            let far = page.spots[from.other() as usize][line];
            if comes_before(from, spot, far) {
                if spot != page.spots[from as usize][line] {
                    self.split(row, from, band, spot, value);
                }
                return row;
            }
            page.set_band(line, page.band(line).meet(band));
            if spot == far {
                return row;
            }
            row = page.beside[from.other() as usize][line];
        }
    }

    /// As [`GapTable::pass`], for a place inside the row. The part that was passed becomes a new row.
    #[inline(always)]
    fn split(&mut self, row: u32, from: End, band: Band, spot: Spot, value: f64) {
        let near = from as usize;
        let far = from.other() as usize;
        if self.count == self.pages.len() * ROWS {
            self.add_page();
        }
        let new = self.count as u32;
        self.count += 1;
        let (rest, line) = self.find(row);
        let start = replace(&mut rest.spots[near][line], spot);
        let start_value = replace(&mut rest.values[near][line], value);
        let earlier = replace(&mut rest.beside[near][line], new);
        let within = rest.band(line).meet(band);
        let span = rest.spans[line];
        let slot = rest.slots[line];

        let (passed, line) = self.find(new);
        passed.spots[near][line] = start;
        passed.spots[far][line] = spot;
        passed.values[near][line] = start_value;
        passed.values[far][line] = value;
        passed.beside[near][line] = earlier;
        passed.beside[far][line] = row;
        passed.set_band(line, within);
        passed.spans[line] = span;
        passed.slots[line] = slot;
        if earlier == NO_ROW {
            self.outermost[usize::from(slot)][near] = new;
        } else {
            let (page, line) = self.find(earlier);
            page.beside[far][line] = new;
        }
    }

    /// Adds a cut of a set, whose band is lifted.
    #[inline(always)]
    pub fn add_cut(&mut self, Cut { slot, spot, side, value }: Cut, band: Band) {
        let [first, last] = self.outermost[slot];
        // With a constant end, the places of the columns are constant too.
        match side {
            End::Tail => self.pass(first, End::Tail, band, spot, value),
            End::Head => self.pass(last, End::Head, band, spot, value),
        };
    }

    /// Adds the values at some places of an edge, which increase.
    #[inline(always)]
    pub fn add_values(&mut self, slot: usize, values: impl Iterator<Item = (Spot, f64)>) {
        let mut row = self.outermost[slot][0];
        for (spot, value) in values {
            row = self.pass(row, End::Tail, Band::ALL, spot, value);
        }
    }

    /// Gives an edge that is still one free gap all its knots, from the tail to the head.
    pub fn add_knots<'a>(&mut self, slot: usize, knots: impl Iterator<Item = &'a Knot>) {
        let row = self.outermost[slot][0];
        let mut within = Band::ALL;
        for knot in knots {
            self.pass(row, End::Tail, within, knot.spot, knot.value);
            within = knot.within;
        }
    }
}
