//! Sharing the vertices among threads, for work that carries something along the edges.
//!
//! Each thread owns a *strip* of consecutive vertices, and goes through the blocks that touch it. That pays if few
//! blocks touch several strips: on a lattice, and on a network whose neighbours have numbers close together.

use crate::graph::Shape;
use crate::{BLOCK, Blocks, Graph, Lattice, Vertex};
use cablefield_numerics::{bits, threads, vectorized};
use std::ops::Range;

/// A strip of a network is at least this many times as wide as the span of an average block.
const SPANS_A_STRIP: usize = 4;

impl Graph {
    /// The strips for work on `size` elements. Each starts at a multiple of 64, and all but the last end at one.
    pub(crate) fn strips(&self, size: usize) -> impl Iterator<Item = Range<Vertex>> + use<> {
        let vertices = self.vertex_count();
        let mut count = threads::count(size);
        if let Shape::Network(wiring) = &self.cables.shape
            && count > 1
        {
            let total_span: usize = wiring.spans().iter().map(Range::len).sum();
            count = count.min(vertices * self.block_count() / (SPANS_A_STRIP * total_span).max(1)).max(1);
        }
        let start = move |strip: usize| vertices.min(vertices.div_ceil(64) * strip / count * 64);
        (0..count).map(move |strip| start(strip)..start(strip + 1))
    }

    /// The blocks with an edge that may have an end in a strip, in order.
    pub(crate) fn blocks_touching(&self, strip: Range<Vertex>) -> impl Iterator<Item = usize> {
        (0..self.block_count()).filter(move |&block| self.touches(block, &strip))
    }

    /// Whether an edge of a block may have an end in a strip.
    #[inline]
    fn touches(&self, block: usize, strip: &Range<Vertex>) -> bool {
        let overlaps = |span: &Range<Vertex>| span.start < strip.end && strip.start < span.end;
        match &self.cables.shape {
            _ if strip.len() == self.vertex_count() => true,
            Shape::Network(wiring) => overlaps(&wiring.spans()[block]),
            Shape::Lattice(lattice) => {
                let (first, axis) = lattice.block(block);
                let ahead = first + lattice.strides()[axis];
                let back = if lattice.wraps(axis) { lattice.wrap(axis) } else { 0 };
                let wrapped = first.saturating_sub(back)..(first + BLOCK).saturating_sub(back);
                [first..first + BLOCK, ahead..ahead + BLOCK, wrapped].iter().any(overlaps)
            }
        }
    }

    /// As [`Blocks::divergence`]. Each charge has its terms in the order of the blocks, whatever the strips.
    pub(crate) fn divergence_by_strips<R: Default>(
        &self,
        size: usize,
        mut charges: &mut [f64],
        flow_of: impl Fn(&mut R, usize, &mut [f64; BLOCK]) + Sync,
    ) {
        let strips = self.strips(size).map(|vertices| Strip {
            charges: charges.split_off_mut(..vertices.len()).unwrap_or_default(),
            first: vertices.start,
        });
        threads::map(size, strips, |mut strip| {
            let vertices = strip.first..strip.first + strip.charges.len();
            let mut room = R::default();
            let mut flow = [0.0; BLOCK];
            strip.charges.fill(0.0);
            for block in self.blocks_touching(vertices) {
                flow_of(&mut room, block, &mut flow);
                let extent = self.extent(block);
                match &self.cables.shape {
                    Shape::Lattice(lattice) => {
                        vectorized!(_ => strip.add_on_lattice(lattice, block, &flow[..extent.len()]))
                    }
                    Shape::Network(wiring) => strip.add_on_network(&wiring.list.ends[extent], &flow),
                }
            }
        });
    }
}

/// The charges of one strip. What is added to another vertex is dropped.
struct Strip<'a> {
    first: Vertex,
    charges: &'a mut [f64],
}

impl Strip<'_> {
    #[inline(always)]
    fn add(&mut self, vertex: Vertex, amount: f64) {
        if let Some(charge) = self.charges.get_mut(vertex.wrapping_sub(self.first)) {
            *charge += amount;
        }
    }

    /// Adds `sign` times the `amounts` to the vertices from `first` on.
    #[inline(always)]
    fn add_from(&mut self, first: Vertex, sign: f64, amounts: &[f64]) {
        let charges = self.charges.get_mut(first.saturating_sub(self.first)..).unwrap_or_default();
        let amounts = amounts.get(self.first.saturating_sub(first)..).unwrap_or_default();
        charges.iter_mut().zip(amounts).for_each(|(charge, amount)| *charge += sign * amount);
    }

    #[inline(always)]
    fn add_on_lattice(&mut self, lattice: &Lattice, block: usize, flow: &[f64]) {
        let (first, axis) = lattice.block(block);
        let stride = lattice.strides()[axis];
        self.add_from(first, 1.0, flow);
        self.add_from(first + stride, -1.0, flow);
        if lattice.wraps(axis) {
            bits::for_each(&lattice.last(axis)[first / 64..][..flow.len().div_ceil(64)], |slot| {
                self.add(first + slot - lattice.wrap(axis), -flow[slot]);
                self.add(first + slot + stride, flow[slot]);
            });
        }
    }

    fn add_on_network(&mut self, ends: &[[u32; 2]], flow: &[f64]) {
        for (&[tail, head], &flow) in ends.iter().zip(flow) {
            self.add(tail as usize, flow);
            self.add(head as usize, -flow);
        }
    }
}
