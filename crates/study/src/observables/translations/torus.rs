//! The displacements of a torus, and its symmetries. A displacement, or a momentum, is known by the vertex that has its
//! coordinates.

use cablefield_graph::{Graph, Lattice, Vertex};
use cablefield_numerics::fourier::Fourier;
use cablefield_numerics::memory;

pub struct Torus {
    graph: Graph,
    pub fourier: Fourier,
}

impl Torus {
    /// The graph must be a lattice. Displacements go round all its axes, periodic or not.
    pub fn new(graph: &Graph) -> Self {
        Self { graph: graph.clone(), fourier: Fourier::new(lattice_of(graph).sides()) }
    }

    pub fn lattice(&self) -> &Lattice {
        lattice_of(&self.graph)
    }

    pub fn vertex_count(&self) -> usize {
        self.graph.vertex_count()
    }

    /// The side and the stride of each axis.
    pub fn axes(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        let lattice = self.lattice();
        lattice.sides().iter().copied().zip(lattice.strides().iter().copied())
    }

    /// The strides of the first axis and of those that are like it.
    pub fn strides_like_first(&self) -> Vec<usize> {
        let lattice = self.lattice();
        (0..lattice.sides().len())
            .filter(|&axis| lattice.are_alike(0, axis))
            .map(|axis| lattice.strides()[axis])
            .collect()
    }

    /// `to` − `from`.
    pub fn displacement(&self, from: Vertex, to: Vertex) -> Vertex {
        self.axes().map(|(side, stride)| (to / stride + side - from / stride % side) % side * stride).sum()
    }

    /// The greatest share of a side that a displacement goes along, the short way round.
    pub fn share_of_sides(&self, displacement: Vertex) -> f64 {
        let share = |(side, stride): (usize, usize)| {
            let steps = displacement / stride % side;
            steps.min(side - steps) as f64 / side as f64
        };
        self.axes().map(share).fold(0.0, f64::max)
    }

    /// For each displacement, the image whose coordinates are at most half their sides, and rise over equal axes.
    pub fn representatives(&self) -> Vec<u32> {
        // Axes that are alike are known by the first of them.
        let kind = |axis: usize| (0..axis).find(|&other| self.lattice().are_alike(other, axis)).unwrap_or(axis);
        let mut axes = Vec::from_iter(self.axes().enumerate().map(|(axis, (side, stride))| (kind(axis), side, stride)));
        axes.sort_unstable();
        let mut folded = Vec::new();
        memory::collect((0..self.vertex_count()).map(|displacement| {
            folded.clear();
            folded.extend(axes.iter().map(|&(kind, side, stride)| {
                let steps = displacement / stride % side;
                (kind, steps.min(side - steps))
            }));
            folded.sort_unstable();
            folded.iter().zip(&axes).map(|((_, steps), (.., stride))| steps * stride).sum::<usize>() as u32
        }))
    }

    /// Replaces the value at each displacement by the mean over its images.
    pub fn symmetrise(representatives: &[u32], values: &mut [f64]) {
        let mut sums: Vec<[f64; 2]> = memory::zeros(values.len());
        for (&representative, value) in representatives.iter().zip(&*values) {
            let [total, count] = &mut sums[representative as usize];
            *total += value;
            *count += 1.0;
        }
        for (&representative, value) in representatives.iter().zip(values) {
            let [total, count] = sums[representative as usize];
            *value = total / count;
        }
    }

    /// The values at x + `displacement`, for each x.
    pub fn translated<T: Copy>(&self, values: &[T], displacement: Vertex) -> Vec<T> {
        let mut translated = memory::room_for(values.len());
        append_translated(values, self.lattice().strides(), displacement, &mut translated);
        translated
    }
}

fn lattice_of(graph: &Graph) -> &Lattice {
    graph.lattice().expect("only a torus has translations")
}

/// Appends the slices across the first of these axes from the displacement's on, each translated along the others.
fn append_translated<T: Copy>(values: &[T], strides: &[usize], displacement: Vertex, out: &mut Vec<T>) {
    let onward = displacement % strides[0];
    let (before, after) = values.split_at(displacement - onward);
    if onward == 0 {
        out.extend_from_slice(after);
        out.extend_from_slice(before);
        return;
    }
    for slice in after.chunks(strides[0]).chain(before.chunks(strides[0])) {
        append_translated(slice, &strides[1..], onward, out);
    }
}
