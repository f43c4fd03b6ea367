//! The loops or the excursions of a soup, as flat arrays.

use crate::arrays::Array;
use cablefield::{Graph, Walks};
use cablefield_numerics::memory;
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// The number of steps of each walk, and the vertices and the edges of one after the other.
pub struct FlatWalks([Vec<i64>; 3]);

impl FlatWalks {
    pub fn new(graph: &Graph, walks: &Walks) -> Self {
        let edges = walks.iter().flat_map(|walk| walk.edges).map(|&edge| graph.numbered_place(edge, 0.0).0 as i64);
        Self([
            memory::collect(walks.iter().map(|walk| walk.edges.len() as i64)),
            memory::collect(walks.iter().flat_map(|walk| walk.vertices(graph)).map(|vertex| vertex as i64)),
            memory::collect(edges),
        ])
    }

    pub fn into_arrays(self, py: Python<'_>) -> [Array<'_, i64>; 3] {
        self.0.map(|numbers| numbers.into_pyarray(py))
    }
}
