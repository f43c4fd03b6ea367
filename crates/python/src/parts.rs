//! The faces of a graph, and the parts of a field of angles.

use crate::arrays::{Array, view};
use crate::field::Field;
use crate::graph::{Graph, pass, solve};
use crate::work::{Cost, work};
use cablefield::Result;
use cablefield_numerics::memory;
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;

#[pyclass(frozen, module = "cablefield._core")]
pub struct Faces(cablefield::Faces);

/// The cost of finding the faces of a graph.
fn tracing(graph: &cablefield::Graph) -> Cost {
    pass(graph, if graph.lattice().is_some() { 0.0 } else { 100.0 })
}

#[pymethods]
impl Faces {
    #[staticmethod]
    fn of(py: Python, graph: &Graph) -> PyResult<Self> {
        let graph = graph.0.clone();
        work(py, tracing(&graph), move |_| graph.faces().map(Self))
    }

    fn shape(&self) -> Vec<usize> {
        self.0.shape()
    }

    fn plane_shapes(&self) -> Vec<Vec<usize>> {
        self.0.planes().iter().map(|plane| plane.shape.clone()).collect()
    }

    fn corners(&self, py: Python) -> PyResult<Vec<Vec<usize>>> {
        let faces = self.0.clone();
        work(py, Cost::each(200.0, faces.count()), move |_| {
            // Python's own lists take more than ours.
            memory::require(400.0 * faces.count() as f64, "a list of the faces")?;
            Ok(memory::collect((0..faces.count()).map(|face| faces.corners(face))))
        })
    }

    fn centers<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let faces = self.0.clone();
        let cost = Cost::each(100.0, faces.count());
        let centers = work(py, cost, move |_| {
            memory::require(16.0 * faces.count() as f64, "a list of the faces' centres")?;
            Ok(memory::collect((0..faces.count()).flat_map(|face| faces.center(face))))
        });
        Ok(centers?.into_pyarray(py))
    }
}

type Part<T> = fn(&cablefield::Field) -> Result<&[T]>;

/// A read-only array over a part, which the field works out and then keeps.
fn kept<'py, T: Element + 'static>(field: &Bound<'py, Field>, cost: Cost, part: Part<T>) -> PyResult<Array<'py, T>> {
    field.get().ask(field.py(), cost, move |field, _| part(field).map(drop))?;
    Ok(view(field, |own| part(&own.field).unwrap_or_default()))
}

#[pyfunction]
pub fn windings<'py>(field: &Bound<'py, Field>) -> PyResult<Array<'py, i32>> {
    kept(field, field.get().survey(), cablefield::Field::windings)
}

#[pyfunction]
pub fn vortices<'py>(field: &Bound<'py, Field>) -> PyResult<Array<'py, i32>> {
    let cost = Cost(field.get().survey().0 + tracing(field.get().field.graph()).0);
    kept(field, cost, cablefield::Field::vortices)
}

#[pyfunction]
pub fn spin_wave<'py>(field: &Bound<'py, Field>) -> PyResult<Array<'py>> {
    kept(field, solve(field.get().field.graph()), |field| Ok(field.graph().uncut_part(field.spin_wave()?)))
}

#[pyfunction]
pub fn vortex_part<'py>(field: &Bound<'py, Field>) -> PyResult<Array<'py>> {
    kept(field, solve(field.get().field.graph()), |field| Ok(field.graph().uncut_part(field.vortex_part()?)))
}
