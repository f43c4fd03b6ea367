//! What has been revealed of a path, as plain data: no part of it stands for a draw.
//!
//! Every store of edges can say what it has revealed in these terms, and can be conditioned on them. They are what a
//! saved field holds.

use cablefield_bridge::Band;
use cablefield_graph::{BLOCK_WORDS, BlockMask, Blocks, Graph, Patch, Spot};
use cablefield_numerics::{Bits, Key, memory};
use cablefield_sample::Traffic;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// All that is known of a path inside its edges. Given this, the rest of it has the law of its bridges.
pub struct Revealed {
    /// The source of what is still to be drawn, and how many questions have drawn from it.
    pub key: Key,
    pub questions: u64,
    /// For Brownian motion on the circle, the number of each edge that does not take the shorter way, and its further turns.
    pub windings: Vec<[i64; 2]>,
    /// In the order in which they were made.
    pub explorations: Vec<Exploration>,
    /// For Brownian heights, the place and the value of every edge's minimum in the order of their numbers, or nothing.
    pub minima: Vec<(Spot, f64)>,
    /// For the edges that it lists, this says all, and the explorations and minima add nothing.
    pub knots: Knots,
    /// For a soup, its crossings and its loops.
    pub traffic: Option<Arc<Traffic>>,
}

impl Revealed {
    pub fn nothing(key: Key, questions: u64) -> Self {
        Self {
            key,
            questions,
            windings: Vec::new(),
            explorations: Vec::new(),
            minima: Vec::new(),
            knots: Knots::default(),
            traffic: None,
        }
    }
}

/// What many edges answered about one band.
pub struct Exploration {
    pub band: Band,
    /// Which question it was.
    pub question: u64,
    /// By block. If there are cuts, the blocks must be in the order of their edges' numbers to be written.
    pub outcomes: Vec<(usize, Outcomes)>,
}

/// What the edges of one block answered.
#[derive(Default)]
pub struct Outcomes {
    /// The edges that stay in the band from end to end.
    pub stayed: BlockMask,
    /// The edges that leave it.
    pub left: BlockMask,
    /// Where they first leave it, seen from one end or from both. Without cuts, an edge that left has knots, or nothing
    /// else is known of it.
    pub cuts: Option<Arc<Patch>>,
}

impl Outcomes {
    /// Those of which a patch says all.
    pub fn of_patch(patch: Arc<Patch>) -> Self {
        Self { stayed: *patch.whole_edges(), left: *patch.cut_edges(), cuts: Some(patch) }
    }
}

impl Exploration {
    /// The exploration which says only that these edges stay in `band`.
    pub fn of_stayed(band: Band, edges: &Bits) -> Self {
        let blocks = edges.words().as_chunks::<BLOCK_WORDS>().0.iter().enumerate();
        let outcomes = blocks.map(|(block, &stayed)| (block, Outcomes { stayed, ..Outcomes::default() }));
        Self { band, question: 0, outcomes: outcomes.collect() }
    }

    /// The edges that stay in its band.
    pub fn stayed(&self, graph: &Graph) -> Bits {
        let mut edges = graph.no_edges();
        for (block, outcomes) in &self.outcomes {
            edges.words_mut().as_chunks_mut().0[*block] = outcomes.stayed;
        }
        edges
    }
}

/// A table of knots: places where the path is known, edge by edge, from the tail to the head.
#[derive(Default)]
pub struct Knots {
    /// The numbers of the edges, which increase, and for each the row after its last.
    pub edges: Vec<u64>,
    pub stops: Vec<u64>,
    pub spots: Vec<Spot>,
    /// For each row, which of `bands` the path stays in until the next knot.
    pub within: Vec<u32>,
    pub bands: Vec<Band>,
    /// Equally many numbers for each row. What they are depends on the law of the bridges.
    pub values: Vec<f64>,
    band_numbers: FxHashMap<[u64; 2], u32>,
}

impl Knots {
    /// Adds a knot to the edge in hand.
    pub fn push(&mut self, spot: Spot, within: Band, values: &[&[f64]]) {
        let number = self.band_numbers.entry([within.low, within.high].map(f64::to_bits)).or_insert_with(|| {
            self.bands.push(within);
            self.bands.len() as u32 - 1
        });
        memory::push(&mut self.spots, spot);
        memory::push(&mut self.within, *number);
        for &value in values.iter().copied().flatten() {
            memory::push(&mut self.values, value);
        }
    }

    /// Ends the edge in hand, which has this number.
    pub fn end_edge(&mut self, number: usize) {
        self.edges.push(number as u64);
        self.stops.push(self.spots.len() as u64);
    }

    /// How many numbers each knot has.
    pub fn width(&self) -> usize {
        self.values.len().checked_div(self.spots.len()).unwrap_or(0)
    }

    /// The place, the band and the numbers of each knot of the edge that is listed at `index`.
    pub fn of(&self, index: usize) -> impl Iterator<Item = (Spot, Band, &[f64])> {
        let start = if index == 0 { 0 } else { self.stops[index - 1] as usize };
        let width = self.width();
        (start..self.stops[index] as usize).map(move |row| {
            (self.spots[row], self.bands[self.within[row] as usize], &self.values[row * width..][..width])
        })
    }
}
