//! The holes of a set, and curves in the plane.

use crate::arrays::{Array, along_edge, indices, view};
use crate::graph::pass;
use crate::picture::{self, Choices, Picture};
use crate::set::Set;
use crate::work::{Cost, work};
use cablefield::{Contour, Graph};
use cablefield_numerics::memory;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The cost of taking one part out of a table of them. The first takes a pass over the graph, and a small one then
/// takes too little to be worth a thread.
#[derive(Default)]
pub struct PartCost {
    has_passed: AtomicBool,
}

impl PartCost {
    pub fn of_next(&self, graph: &Graph) -> Cost {
        if self.has_passed.swap(true, Relaxed) { pass(graph, 10.0) } else { pass(graph, 500.0) }
    }
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct Holes {
    graph: Graph,
    holes: Arc<cablefield::Holes>,
    cost: PartCost,
}

impl Holes {
    pub fn new(graph: &Graph, holes: cablefield::Holes) -> Self {
        Self { graph: graph.clone(), holes: Arc::new(holes), cost: PartCost::default() }
    }
}

#[pymethods]
impl Holes {
    fn count(&self) -> usize {
        self.holes.count()
    }

    fn labels<'py>(this: &Bound<'py, Self>) -> Array<'py, u32> {
        view(this, |own| own.graph.uncut_part(own.holes.labels()))
    }

    fn sizes<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i64>> {
        let holes = self.holes.clone();
        indices(py, work(py, pass(&self.graph, 10.0), move |_| Ok(holes.sizes()))?)
    }

    fn lengths<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let holes = self.holes.clone();
        Ok(work(py, pass(&self.graph, 20.0), move |_| Ok(holes.lengths()))?.into_pyarray(py))
    }

    fn picture(&self, py: Python, choices: Choices) -> PyResult<Picture> {
        picture::of_holes(py, self.holes.clone(), choices)
    }

    fn get(&self, py: Python, number: usize) -> PyResult<Set> {
        let holes = self.holes.clone();
        work(py, self.cost.of_next(&self.graph), move |_| holes.get(number).map(Set::new))
    }
}

/// A contour's set, and the edge, the offset and the two coordinates of each of its points.
pub struct Traced(Set, Vec<i64>, Vec<f64>, Vec<f64>);

pub type TracedArrays<'py> = (Set, Array<'py, i64>, Array<'py>, Array<'py>);

impl Traced {
    pub fn new(Contour { set, points, .. }: Contour) -> Self {
        let graph = set.graph();
        let places = memory::collect(points.iter().filter_map(|&point| along_edge(graph, point)));
        let edges = memory::collect(places.iter().map(|&(edge, _)| edge as i64));
        let offsets = memory::collect(places.iter().map(|&(_, offset)| offset));
        let positions = memory::collect(points.iter().filter_map(|&point| graph.position(point)).flatten());
        Self(Set::new(set), edges, offsets, positions)
    }

    pub fn into_arrays(self, py: Python<'_>) -> TracedArrays<'_> {
        let Self(set, edges, offsets, positions) = self;
        (set, edges.into_pyarray(py), offsets.into_pyarray(py), positions.into_pyarray(py))
    }
}
