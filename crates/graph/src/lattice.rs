//! Boxes, grids, cylinders and tori in any dimension, whose edges are never listed.
//!
//! The edge from a vertex to the next along an axis has the slot (⌊v/B⌋·d + axis)·B + v mod B, with B the size of a
//! block. So a block is a stretch of vertices and one axis, and its heads are its tails shifted by a stride.

use crate::lengths::Spacing;
use crate::{BLOCK, BLOCK_WORDS, Edge, End, Vertex};
use cablefield_numerics::{Bits, Error, Result, bits, ensure, unwind};
use std::sync::OnceLock;

/// The most vertices that a graph can have, but for a box that is never built.
pub(crate) const MAX_VERTICES: usize = 1 << 31;

/// The shape of a hypercubic lattice. Each axis may be periodic or not, and its edges may have any lengths.
#[derive(Clone, Debug)]
pub struct Lattice {
    sides: Vec<usize>,
    strides: Vec<usize>,
    periodic: Vec<bool>,
    pub(crate) spacing: Spacing,
    vertices: usize,
    /// For each axis, the vertices of the last layer: their edge wraps round, or does not exist. They are
    /// marked when blocks of edges first need them.
    last: OnceLock<Vec<Bits>>,
}

impl Lattice {
    pub(crate) fn new(sides: &[usize], periodic: &[bool]) -> Result<Self> {
        ensure!((1..=32).contains(&sides.len()), "a lattice has from 1 to 32 sides, not {}", sides.len());
        ensure!(!sides.contains(&0), "a side of a lattice must be at least 1");
        ensure!(periodic.len() == sides.len(), "each of the {} axes must be periodic or not", sides.len());
        let size: f64 = sides.iter().map(|&side| side as f64).product();
        if size * sides.len() as f64 >= isize::MAX as f64 {
            return Err(Error::TooLarge(format!(
                "a lattice of {size:.3e} vertices has too many edges to number: the limit is 2^{}",
                isize::BITS - 1
            )));
        }
        let vertices = sides.iter().product();
        let strides: Vec<usize> = (1..=sides.len()).map(|next| sides[next..].iter().product()).collect();
        let periodic = periodic.to_vec();
        Ok(Self { sides: sides.to_vec(), strides, periodic, spacing: Spacing::Unit, vertices, last: OnceLock::new() })
    }

    /// Fails if it has too many vertices to be built.
    pub(crate) fn check_size(&self) -> Result<()> {
        if self.vertices <= MAX_VERTICES {
            return Ok(());
        }
        let size = self.vertices as f64;
        Err(Error::TooLarge(format!(
            "a lattice of {size:.3e} vertices is past the limit of 2^31, and one field on it needs {:.1} GB of memory. \
             A box of this size is only for runs of gff or loops that grow one cluster, as for one_arm",
            8e-9 * size
        )))
    }

    pub(crate) fn with_spacing(&self, spacing: Spacing) -> Self {
        Self { spacing, ..self.clone() }
    }

    /// The number of vertices along each axis.
    pub fn sides(&self) -> &[usize] {
        &self.sides
    }

    /// How far apart in an array of vertex values the neighbours along each axis are.
    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// Whether it is a torus: all its axes are periodic.
    pub fn is_periodic(&self) -> bool {
        !self.periodic.contains(&false)
    }

    /// Whether it is a torus or a cylinder: some axis is periodic.
    pub fn has_periodic_axis(&self) -> bool {
        self.periodic.contains(&true)
    }

    /// The number of its axes that have more than one vertex.
    pub fn long_axis_count(&self) -> usize {
        self.sides.iter().filter(|&&side| side > 1).count()
    }

    /// For each axis, whether it is periodic.
    pub fn periodic_axes(&self) -> &[bool] {
        &self.periodic
    }

    /// Whether it has this axis, and that is periodic.
    #[inline]
    pub fn wraps(&self, axis: usize) -> bool {
        self.periodic.get(axis) == Some(&true)
    }

    /// Whether all its edges have length 1.
    #[inline]
    pub fn has_unit_edges(&self) -> bool {
        matches!(self.spacing, Spacing::Unit)
    }

    /// The length of the edges along each axis, unless those of one axis differ.
    pub fn axis_lengths(&self) -> Option<Vec<f64>> {
        match self.spacing {
            Spacing::ByEdge(_) => None,
            _ => Some((0..self.sides.len()).map(|axis| self.spacing.of_block(axis)[0]).collect()),
        }
    }

    /// Whether exchanging two axes leaves it as it is, lengths included.
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        let have_one_length = self.axis_lengths().is_some_and(|lengths| lengths[a] == lengths[b]);
        a == b || (self.sides[a] == self.sides[b] && self.periodic[a] == self.periodic[b] && have_one_length)
    }

    /// The coordinates of a vertex.
    pub fn coordinates(&self, vertex: Vertex) -> impl Iterator<Item = usize> + '_ {
        self.sides.iter().zip(&self.strides).map(move |(side, stride)| vertex / stride % side)
    }

    /// The vertex with these coordinates, if there is one.
    pub fn vertex(&self, coordinates: &[usize]) -> Option<Vertex> {
        let fits =
            coordinates.len() == self.sides.len() && coordinates.iter().zip(&self.sides).all(|(x, side)| x < side);
        fits.then(|| coordinates.iter().zip(&self.strides).map(|(x, stride)| x * stride).sum())
    }

    /// The vertices whose coordinate along `axis` is `level`, in order.
    pub fn layer(&self, axis: usize, level: usize) -> impl Iterator<Item = Vertex> + use<> {
        let stride = self.strides[axis];
        (level * stride..self.vertices).step_by(stride * self.sides[axis]).flat_map(move |start| start..start + stride)
    }

    /// The edge from `tail` along `axis`. It is an edge of the lattice if there is a [`next`](Self::next) vertex.
    #[inline]
    pub fn edge(&self, tail: Vertex, axis: usize) -> Edge {
        let block = (tail / BLOCK * self.sides.len()).wrapping_add(axis);
        Edge(block.wrapping_mul(BLOCK) + tail % BLOCK)
    }

    /// The tail and the axis of an edge.
    #[inline]
    pub fn tail_and_axis(&self, edge: Edge) -> (Vertex, usize) {
        let (first, axis) = self.block(edge.0 / BLOCK);
        (first + edge.0 % BLOCK, axis)
    }

    /// The next vertex along `axis`, if there is one.
    #[inline]
    pub fn next(&self, vertex: Vertex, axis: usize) -> Option<Vertex> {
        if axis >= self.sides.len() || vertex >= self.vertices {
            None
        } else if self.is_last(vertex, axis) {
            self.periodic[axis].then(|| vertex - self.wrap(axis))
        } else {
            Some(vertex + self.strides[axis])
        }
    }

    /// The first tail and the axis of a block.
    #[inline]
    pub(crate) fn block(&self, block: usize) -> (Vertex, usize) {
        let dimension = self.sides.len();
        (block / dimension * BLOCK, block % dimension)
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.vertices
    }

    /// How far back the head of an edge that wraps round is.
    #[inline]
    pub(crate) fn wrap(&self, axis: usize) -> usize {
        self.strides[axis] * (self.sides[axis] - 1)
    }

    #[inline]
    pub(crate) fn last(&self, axis: usize) -> &[u64] {
        self.last.get_or_init(|| self.last_layers())[axis].words()
    }

    #[cold]
    fn last_layers(&self) -> Vec<Bits> {
        self.check_size().unwrap_or_else(|error| unwind::raise(error));
        let last_layer = |(axis, side): (usize, &usize)| Bits::from_indices(self.vertices, self.layer(axis, side - 1));
        self.sides.iter().enumerate().map(last_layer).collect()
    }

    /// Whether a vertex is in the last layer along `axis`.
    #[inline]
    fn is_last(&self, vertex: Vertex, axis: usize) -> bool {
        match self.last.get() {
            Some(layers) => layers[axis].contains(vertex),
            None => vertex / self.strides[axis] % self.sides[axis] == self.sides[axis] - 1,
        }
    }

    /// Where the edges along `axis` from the vertices of word `word` are in a mask of edges.
    #[inline]
    pub(crate) fn edge_word(&self, word: usize, axis: usize) -> usize {
        (word / BLOCK_WORDS * self.sides.len() + axis) * BLOCK_WORDS + word % BLOCK_WORDS
    }

    /// Which of the vertices of word `word` have an edge along `axis`.
    #[inline]
    pub(crate) fn tails(&self, word: usize, axis: usize) -> u64 {
        let missing = if self.periodic[axis] { 0 } else { self.last(axis).get(word).copied().unwrap_or(0) };
        bits::lowest(self.vertices.saturating_sub(64 * word)) & !missing
    }

    pub(crate) fn edges_a_line(&self, axis: usize) -> usize {
        self.sides[axis] - usize::from(!self.periodic[axis])
    }

    /// The number of edges along an axis. They are numbered after those of the axes before it.
    pub fn edges_along(&self, axis: usize) -> usize {
        self.vertices / self.sides[axis] * self.edges_a_line(axis)
    }

    /// Edges are numbered axis by axis, and along one axis in the order of their tails.
    pub(crate) fn edge_number(&self, edge: Edge) -> usize {
        let (tail, axis) = self.tail_and_axis(edge);
        let stride = self.strides[axis];
        let earlier: usize = (0..axis).map(|axis| self.edges_along(axis)).sum();
        let period = stride * self.sides[axis];
        earlier + tail / period * stride * self.edges_a_line(axis) + tail % period
    }

    pub(crate) fn numbered_edge(&self, mut number: usize) -> Option<Edge> {
        for axis in 0..self.sides.len() {
            if number < self.edges_along(axis) {
                let period = self.strides[axis] * self.edges_a_line(axis);
                return Some(
                    self.edge(number / period * self.strides[axis] * self.sides[axis] + number % period, axis),
                );
            }
            number -= self.edges_along(axis);
        }
        None
    }

    pub(crate) fn for_each_incident(&self, vertex: Vertex, mut visit: impl FnMut(Edge, End)) {
        for (axis, &stride) in self.strides.iter().enumerate() {
            if self.next(vertex, axis).is_some() {
                visit(self.edge(vertex, axis), End::Tail);
            }
            match vertex.checked_sub(stride).filter(|&before| !self.is_last(before, axis)) {
                Some(before) => visit(self.edge(before, axis), End::Head),
                None if self.periodic[axis] => visit(self.edge(vertex + self.wrap(axis), axis), End::Head),
                None => {}
            }
        }
    }
}
