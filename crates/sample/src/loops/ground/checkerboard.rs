//! The walk on a lattice of equal edges whose outer layer is all boundary, two steps at a time.
//!
//! Colour the vertices by the parity of the sum of their coordinates. The walk alternates between black and white, so the
//! black vertices are roots enough. That halves the moves, and more than halves the walks.

use super::{Ground, Site, pick};
use cablefield_graph::{BLOCK, Blocks, Edge, Graph, Lattice, Slotted, Vertex};
use cablefield_numerics::{Bits, vectorized};

pub(crate) struct Checkerboard {
    strides: Vec<usize>,
    boundary: Bits,
    roots: Bits,
    /// For each pair of directions, where its two steps end, counted from the start of the move.
    ends: Vec<[isize; 2]>,
    /// And their edges.
    legs: Vec<[Leg; 2]>,
    mean_stays: Vec<f64>,
}

/// The edge of a step.
#[derive(Clone, Copy)]
struct Leg {
    /// It is counted from the start of the move.
    tail: i32,
    axis: u32,
}

impl Checkerboard {
    /// The ground of a graph, if it is such a lattice.
    pub fn new(graph: &Graph, beta: f64) -> Option<Self> {
        let lattice = graph.lattice()?;
        let lengths = graph.lengths();
        if !lengths.are_equal() || lattice.has_periodic_axis() {
            return None;
        }
        let boundary = graph.boundary_mask();
        let faces = lattice.sides().iter().enumerate().flat_map(|(axis, side)| [(axis, 0), (axis, side - 1)]);
        if !faces.flat_map(|(axis, level)| lattice.layer(axis, level)).all(|vertex| boundary.contains(vertex)) {
            return None;
        }
        let strides = lattice.strides();
        let directions = || {
            let both_ways = |(&stride, axis): (&usize, u32)| [(stride as isize, axis), (-(stride as isize), axis)];
            strides.iter().zip(0..).flat_map(both_ways)
        };
        let mut ends = Vec::new();
        let mut legs = Vec::new();
        for (white, first_axis) in directions() {
            for (onward, second_axis) in directions() {
                let black = white + onward;
                ends.push([white, black]);
                legs.push([
                    Leg { tail: white.min(0) as i32, axis: first_axis },
                    Leg { tail: white.min(black) as i32, axis: second_axis },
                ]);
            }
        }
        Some(Self {
            strides: strides.to_vec(),
            boundary: boundary.clone(),
            roots: free_black_vertices(graph, lattice),
            ends,
            legs,
            mean_stays: vec![lengths.max / (2.0 * strides.len() as f64 * beta); BLOCK],
        })
    }

    /// As [`Lattice::edge`].
    #[inline(always)]
    fn edge(&self, tail: Vertex, axis: usize) -> Edge {
        Edge::of(tail / BLOCK * self.strides.len() + axis, tail % BLOCK)
    }

    #[inline(always)]
    fn edge_of_leg(&self, from: Vertex, leg: Leg) -> Edge {
        self.edge((from as u32).wrapping_add_signed(leg.tail) as usize, leg.axis as usize)
    }

    /// Adds to `sums` the crossings of the edges along an axis from consecutive tails, the first of which is given.
    fn add_along(&self, axis: usize, mut tail: Vertex, crossings: &[u32], mut sums: &mut [u32]) {
        while !sums.is_empty() {
            let (in_block, later) = sums.split_at_mut(sums.len().min(BLOCK - tail % BLOCK));
            let counts = &crossings[self.edge(tail, axis).index()..];
            vectorized!(_ => in_block.iter_mut().zip(counts).for_each(|(sum, count)| *sum = sum.wrapping_add(*count)));
            tail += in_block.len();
            sums = later;
        }
    }
}

fn free_black_vertices(graph: &Graph, lattice: &Lattice) -> Bits {
    let width = lattice.sides()[lattice.sides().len() - 1];
    let black_in_row =
        |start: Vertex| (start + lattice.coordinates(start).sum::<usize>() % 2..start + width).step_by(2);
    let black = (0..graph.vertex_count()).step_by(width).flat_map(black_in_row);
    Bits::from_indices(graph.vertex_count(), black.filter(|&vertex| !graph.boundary_mask().contains(vertex)))
}

impl Ground for Checkerboard {
    /// Two vertices in a row have different colours, unless both are on the outer layer.
    const SPACING: usize = 2;

    const EDGES_A_MOVE: usize = 2;

    fn site(&self, vertex: Vertex) -> Site {
        vertex
    }

    fn vertex(&self, site: Site) -> Vertex {
        site
    }

    #[inline(always)]
    fn is_free(&self, site: Site) -> bool {
        !self.boundary.contains(site)
    }

    fn roots(&self) -> &Bits {
        &self.roots
    }

    fn reach(&self) -> Option<usize> {
        Some(2 * self.strides[0])
    }

    #[inline(always)]
    fn step(&self, from: Site, bits: u64) -> (Edge, Site) {
        let (choice, _) = pick(self.ends.len(), bits);
        (self.edge_of_leg(from, self.legs[choice][0]), from.wrapping_add_signed(self.ends[choice][0]))
    }

    #[inline(always)]
    fn advance(&self, from: Site, bits: u64) -> (u32, Site) {
        let (choice, _) = pick(self.ends.len(), bits);
        let [white, black] = self.ends[choice];
        if !self.is_free(from.wrapping_add_signed(white)) {
            std::hint::cold_path();
            return (choice as u32, Vertex::MAX);
        }
        (choice as u32, from.wrapping_add_signed(black))
    }

    #[inline(always)]
    fn edges(&self, from: Site, choice: u32) -> impl IntoIterator<Item = Edge> {
        let [first, second] = self.legs[choice as usize];
        [self.edge_of_leg(from, first), self.edge_of_leg(from, second)]
    }

    fn add_crossings_at(&self, first: Vertex, crossings: &[u32], sums: &mut [u32]) {
        for (axis, &stride) in self.strides.iter().enumerate() {
            self.add_along(axis, first, crossings, sums);
            let with_no_tail = stride.saturating_sub(first).min(sums.len());
            self.add_along(axis, first.saturating_sub(stride), crossings, &mut sums[with_no_tail..]);
        }
    }

    fn mean_stays(&self, _: Vertex) -> &[f64] {
        &self.mean_stays
    }
}
