//! Graphs, with their vertices known by index and by name.

use crate::arrays::{Array, along_edge, copied, indices, long_list, point, points};
use crate::work::{Cost, OrRaise, here, work};
use cablefield::{Held, Level, Point, Result};
use cablefield_numerics::memory;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "cablefield._core")]
pub struct Graph(pub cablefield::Graph);

/// The cost of visiting each vertex and edge.
pub fn pass(graph: &cablefield::Graph, nanoseconds: f64) -> Cost {
    Cost::each(nanoseconds, graph.vertex_count() + graph.edge_count())
}

/// The cost of what may have to factor the Laplacian.
pub fn solve(graph: &cablefield::Graph) -> Cost {
    pass(graph, 1000.0 + 10.0 * graph.vertex_count() as f64)
}

impl Graph {
    fn with<T: Send + 'static>(
        &self,
        py: Python,
        cost: Cost,
        job: impl FnOnce(&cablefield::Graph) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let graph = self.0.clone();
        work(py, cost, move |_| job(&graph))
    }

    /// An array whose size follows the uncut graph's, which for a lattice may be more than there is room for.
    fn listed<'py, T: numpy::Element + 'static>(
        &self,
        py: Python<'py>,
        list: impl FnOnce(&cablefield::Graph) -> Vec<T> + Send + 'static,
    ) -> PyResult<Array<'py, T>> {
        Ok(self.with(py, pass(&self.0, 30.0), |graph| graph.build().map(|()| list(graph.uncut())))?.into_pyarray(py))
    }
}

#[pymethods]
impl Graph {
    #[staticmethod]
    fn periodic_name(name: &str, periodic: Vec<bool>) -> PyResult<String> {
        cablefield::periodic_name(name, &periodic).or_raise()
    }

    fn vertex_count(&self) -> usize {
        self.0.uncut().vertex_count()
    }

    fn edge_count(&self) -> usize {
        self.0.uncut().edge_count()
    }

    fn boundary_count(&self) -> usize {
        self.0.boundary_count()
    }

    /// Fails if it is too large for an array over its vertices.
    fn build(&self, py: Python) -> PyResult<()> {
        self.with(py, pass(&self.0, 1.0), cablefield::Graph::build)
    }

    fn is_plain_box(&self) -> bool {
        self.0.is_plain_box()
    }

    fn sides(&self) -> Option<Vec<usize>> {
        Some(self.0.uncut().lattice()?.sides().to_vec())
    }

    /// For each axis of a lattice, or for x and y, whether it is periodic.
    fn periodic(&self) -> Vec<bool> {
        match self.0.uncut().lattice() {
            Some(lattice) => lattice.periodic_axes().to_vec(),
            None => self.0.periods().map(|period| period.is_some()).to_vec(),
        }
    }

    fn periods(&self) -> [Option<f64>; 2] {
        self.0.periods()
    }

    fn with_periods(&self, py: Python, periods: [Option<f64>; 2]) -> PyResult<Self> {
        self.with(py, pass(&self.0, 30.0), move |graph| graph.with_periods(periods).map(Self))
    }

    fn has_unit_lattice(&self) -> bool {
        self.0.uncut().unit_lattice().is_some()
    }

    fn with_lengths(&self, py: Python, lengths: PyReadonlyArray1<f64>) -> PyResult<Self> {
        let lengths = copied(&lengths)?;
        self.with(py, pass(&self.0, 30.0), move |graph| graph.with_lengths(&lengths).map(Self))
    }

    fn read_lengths<'py>(&self, py: Python<'py>, path: PathBuf) -> PyResult<Array<'py>> {
        Ok(self
            .with(py, Cost::UNBOUNDED, move |graph| cablefield::read_lengths(&path, graph.uncut()))?
            .into_pyarray(py))
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn total_length(&self) -> PyResult<f64> {
        here(|| Ok(self.0.uncut().lengths().total))
    }

    fn name(&self, vertex: usize) -> PyResult<String> {
        here(|| Ok(self.0.describe(self.0.check(vertex)?)))
    }

    fn names(&self, py: Python) -> PyResult<Vec<String>> {
        self.build(py)?;
        memory::require(200.0 * self.0.vertex_count() as f64, "a list of the vertices").or_raise()?;
        self.with(py, pass(&self.0, 200.0), |graph| {
            Ok((0..graph.uncut().vertex_count()).map(|vertex| graph.label(vertex).into_owned()).collect())
        })
    }

    /// The further names of vertices that were merged.
    fn aliases(&self) -> Vec<(&str, usize)> {
        let Some(labels) = self.0.uncut().network().and_then(|network| network.labels.as_ref()) else {
            return Vec::new();
        };
        labels.aliases().collect()
    }

    fn center(&self, py: Python) -> PyResult<usize> {
        self.with(py, pass(&self.0, 1000.0), |graph| Ok(graph.center()))
    }

    fn fingerprint(&self) -> u64 {
        self.0.fingerprint_with_boundary()
    }

    fn locate<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
        match here(|| self.0.uncut().locate(text))? {
            Point::Vertex(vertex) => vertex.into_bound_py_any(py),
            Point::Inside { edge, offset } => (self.0.uncut().edge_number(edge), offset).into_bound_py_any(py),
        }
    }

    fn select<'py>(&self, py: Python<'py>, name: String) -> PyResult<Array<'py, i64>> {
        indices(py, self.with(py, pass(&self.0, 300.0), move |graph| graph.select(&name))?)
    }

    fn check(&self, places: &Bound<PyAny>) -> PyResult<()> {
        points(&self.0, places).map(drop)
    }

    fn ends<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i64>> {
        self.listed(py, |graph| {
            let mut ends = memory::room_for(2 * graph.edge_count());
            ends.extend(graph.edges().flat_map(|edge| graph.ends(edge).map(|end| end as i64)));
            ends
        })
    }

    fn lengths<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        self.listed(py, cablefield::Graph::edge_lengths)
    }

    fn components<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u32>> {
        self.listed(py, cablefield::Graph::component_labels)
    }

    /// The coordinates of each point in turn, if the graph has any.
    fn positions<'py>(&self, py: Python<'py>, places: &Bound<PyAny>) -> PyResult<Option<Array<'py>>> {
        let points = points(&self.0, places)?;
        let positions = self.with(py, Cost::each(100.0, points.len()), move |graph| {
            Ok(graph.position(0).map(|_| points.iter().flat_map(|&point| graph.position(point)).flatten().collect()))
        })?;
        Ok(positions.map(|positions: Vec<f64>| positions.into_pyarray(py)))
    }

    fn boundary<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, i64>, Vec<Option<Given>>)> {
        self.build(py)?;
        let (vertices, values): (Vec<_>, _) =
            self.0.given_boundary().map(|(vertex, held)| (vertex, Given::of(held))).unzip();
        Ok((indices(py, vertices)?, values))
    }

    /// The edge and the offset of each point that is held inside an edge. In `boundary` they follow the vertices.
    fn held_points(&self) -> Vec<(usize, f64)> {
        self.0.cut_points().iter().filter_map(|&point| along_edge(self.0.uncut(), point)).collect()
    }

    fn with_boundary_file(&self, py: Python, path: PathBuf) -> PyResult<Self> {
        self.with(py, Cost::UNBOUNDED, move |graph| {
            graph.with_uncut_boundary(cablefield::read_held(&path, graph.uncut())?).map(Self)
        })
    }

    /// The points are as `arrays.rs` reads them.
    fn with_boundary(
        &self,
        py: Python,
        places: (PyReadonlyArray1<i64>, PyReadonlyArray1<f64>),
        #[pyo3(from_py_with = long_list)] values: Vec<Option<Given>>,
    ) -> PyResult<Self> {
        let mut added = here(|| Ok(memory::room_for(values.len())))?;
        for ((&number, &offset), value) in places.0.as_array().iter().zip(places.1.as_array()).zip(values) {
            let number = number as usize;
            let point = if offset.is_nan() {
                self.0.to_uncut(number)
            } else {
                self.0.uncut().point(number, offset).or_raise()?
            };
            let held = value.map_or(Ok(Held::Default), Given::into_held).or_raise()?;
            added.push((point, held));
        }
        self.with(py, pass(&self.0, 200.0), |graph| graph.with_uncut_boundary(added).map(Self))
    }

    fn without_boundary(&self) -> Self {
        Self(self.0.uncut().without_boundary())
    }

    fn subdivide(&self, py: Python, parts: usize) -> PyResult<Self> {
        self.with(py, pass(&self.0, 200.0 * parts as f64), move |graph| graph.subdivide(parts).map(Self))
    }

    fn subdivide_at(&self, py: Python, places: &Bound<PyAny>) -> PyResult<Self> {
        let points = points(&self.0, places)?;
        let cost = Cost(pass(&self.0, 200.0).0 + 500.0 * points.len() as f64);
        self.with(py, cost, move |graph| graph.subdivide_at(&points).map(Self))
    }

    /// Its vertices as points of a graph that it was cut from.
    fn vertices_in<'py>(&self, py: Python<'py>, whole: &Self) -> PyResult<(Array<'py, i64>, Array<'py>)> {
        let whole = whole.0.clone();
        let (numbers, offsets): (Vec<i64>, Vec<f64>) = self.with(py, pass(&self.0, 100.0), move |graph| {
            let located = |point| match whole.to_uncut(point) {
                Point::Vertex(vertex) => (vertex as i64, f64::NAN),
                Point::Inside { edge, offset } => (whole.uncut().edge_number(edge) as i64, offset),
            };
            Ok(graph.uncut().vertices_in(&whole)?.into_iter().map(located).collect())
        })?;
        Ok((numbers.into_pyarray(py), offsets.into_pyarray(py)))
    }

    fn green<'py>(&self, py: Python<'py>, x: &Bound<PyAny>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let x = point(&self.0, x)?;
        let points = points(&self.0, places)?;
        Ok(self.with(py, solve(&self.0), move |graph| graph.green_from(x, &points))?.into_pyarray(py))
    }

    fn resistance<'py>(&self, py: Python<'py>, x: &Bound<PyAny>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let graph = self.0.clone();
        let x = point(&self.0, x)?;
        let points = points(&self.0, places)?;
        let resistances: Vec<f64> = work(py, Cost::each(solve(&graph).0, points.len()), move |stop| {
            points.iter().map(|&y| stop.check().and_then(|()| graph.resistance(x, y))).collect()
        })?;
        Ok(resistances.into_pyarray(py))
    }

    fn distance<'py>(&self, py: Python<'py>, x: &Bound<PyAny>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let x = point(&self.0, x)?;
        let points = points(&self.0, places)?;
        Ok(self.with(py, pass(&self.0, 300.0), move |graph| graph.distances(x, &points))?.into_pyarray(py))
    }

    fn harmonic<'py>(&self, py: Python<'py>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let points = points(&self.0, places)?;
        let values: Vec<f64> =
            self.with(py, solve(&self.0), move |graph| points.iter().map(|&x| graph.harmonic(x)).collect())?;
        Ok(values.into_pyarray(py))
    }

    fn capacity(&self, py: Python, places: &Bound<PyAny>) -> PyResult<f64> {
        let points = points(&self.0, places)?;
        self.with(py, solve(&self.0), move |graph| graph.capacity(&points))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, Cost::UNBOUNDED, move |graph| cablefield::write(graph, &path))
    }
}

/// A boundary value that is not left to the model.
#[derive(FromPyObject, IntoPyObject)]
enum Given {
    Value(f64),
    /// Like `2lambda`.
    Written(String),
    Spin(Vec<f64>),
}

impl Given {
    fn of(held: Held) -> Option<Self> {
        match held {
            Held::Default => None,
            Held::Value(value) => Some(Self::Value(value)),
            Held::Lambdas(count) => Some(Self::Written(Level::Lambdas(count).to_string())),
            Held::Spin(spin) => Some(Self::Spin(spin.to_vec())),
        }
    }

    fn into_held(self) -> Result<Held> {
        Ok(match self {
            Self::Value(value) => Held::Value(value),
            Self::Written(text) => text.parse::<Level>()?.into(),
            Self::Spin(spin) => Held::Spin(spin.into()),
        })
    }
}
