//! How the unknowns of a solver and the vertices of its graph correspond.

use crate::{Renumbering, pick};
use cablefield_numerics::{memory, threads};

pub(super) struct Unknowns {
    /// The vertex of each unknown.
    pub vertices: Vec<u32>,
    /// The unknown of each vertex, as far as the last that has one. A grounded vertex has `u32::MAX`.
    numbers: Vec<u32>,
}

impl Unknowns {
    pub fn new(vertices: Vec<u32>) -> Self {
        let mut numbers = memory::filled(u32::MAX, vertices.iter().max().map_or(0, |&last| last as usize + 1));
        vertices.iter().zip(0..).for_each(|(&vertex, unknown)| numbers[vertex as usize] = unknown);
        Self { vertices, numbers }
    }

    /// The `original` ones, or else the original vertices, on a copy of their graph.
    pub fn renumbered(original: Option<&Self>, Renumbering { copies, .. }: &Renumbering) -> Self {
        Self::new(match original {
            Some(original) => memory::collect(original.vertices.iter().map(|&vertex| copies[vertex as usize])),
            None => memory::copy(copies),
        })
    }

    /// Does `work` on the `values` of the unknowns, which are zeros unless they are `charged`. Other vertices get 0.
    pub fn work_on(&self, values: &mut [f64], charged: bool, work: impl FnOnce(&mut [f64])) {
        let mut x = threads::zeros(self.vertices.len());
        if charged {
            pick(&mut x, values, &self.vertices);
        }
        work(&mut x);
        let (listed, grounded) = values.split_at_mut(self.numbers.len());
        pick(listed, &x, &self.numbers);
        grounded.fill(0.0);
    }
}
