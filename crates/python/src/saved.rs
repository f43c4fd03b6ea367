//! The parts of a pickle: the paths that fields share, and what was found on a field.

use crate::arrays::copyable;
use crate::field::Field;
use crate::graph::pass;
use crate::model::Model;
use crate::work::{Cost, work};
use cablefield_explore::saved::parts::{self, Finding};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// The cost of turning something on a graph into bytes, or back.
pub fn copying(graph: &cablefield::Graph) -> Cost {
    pass(graph, 500.0)
}

/// What gave these bytes, on a copy of its field.
pub fn finding<T: Finding + Send + 'static>(py: Python, data: PyBackedBytes, field: &Field) -> PyResult<T> {
    field.ask(py, copying(field.field.graph()), move |field, _| T::from_bytes(&data, field))
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct Path(pub parts::Path);

#[pymethods]
impl Path {
    fn address(&self) -> usize {
        self.0.address()
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let path = self.0.clone();
        work(py, copying(path.graph()), move |_| path.to_bytes()).and_then(copyable)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: PyBackedBytes, model: &Model) -> PyResult<Self> {
        let model = model.model.clone();
        work(py, copying(model.graph()), move |_| parts::Path::from_bytes(&data, &*model).map(Self))
    }
}
