//! What exploring a field gives: local sets, their growth, all clusters, and the conditional mean.

use crate::arrays::{
    Array, ColumnArrays, along_edge, column_arrays, columns, copyable, indices, long_list, point, points, view,
};
use crate::field::Field;
use crate::geometry::{Holes, PartCost, Traced, TracedArrays};
use crate::graph::{Graph, pass, solve};
use crate::picture::{self, Choices, Picture};
use crate::saved::{copying, finding};
use crate::work::{Cost, unspoilt, work};
use cablefield::{Result, Ruler};
use cablefield_explore::saved::parts::{Finding, is_found_on, name_of_set, named_set};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::sync::{Arc, Mutex};

#[pyclass(frozen, module = "cablefield._core")]
pub struct Set(pub Arc<cablefield::Set>);

impl Set {
    pub fn new(set: cablefield::Set) -> Self {
        Self(Arc::new(set))
    }

    fn with<T: Send + 'static>(
        &self,
        py: Python,
        cost: Cost,
        job: impl FnOnce(&cablefield::Set) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let set = self.0.clone();
        work(py, cost, move |_| job(&set))
    }

    /// The cost of visiting each of its edges.
    fn listing(&self) -> Cost {
        Cost::each(200.0, self.0.whole_edge_count() + self.0.cut_count())
    }
}

#[pymethods]
impl Set {
    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, copying(self.0.graph()), Finding::to_bytes).and_then(copyable)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: PyBackedBytes, field: &Field) -> PyResult<Self> {
        finding(py, data, field).map(Self::new)
    }

    fn known_as(&self, token: u64) -> Self {
        Self::new(named_set(&self.0, token))
    }

    fn token(&self) -> Option<u64> {
        name_of_set(&self.0)
    }

    fn length(&self, py: Python) -> PyResult<f64> {
        self.with(py, Cost(self.listing().0 / 50.0), |set| Ok(set.length()))
    }

    fn vertex_count(&self) -> usize {
        self.0.uncut_vertex_count()
    }

    fn cut_count(&self) -> usize {
        self.0.cut_count()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn touches_boundary(&self) -> bool {
        self.0.touches_boundary()
    }

    fn has(&self, place: &Bound<PyAny>) -> PyResult<bool> {
        Ok(self.0.contains(point(self.0.graph(), place)?))
    }

    fn contains<'py>(&self, py: Python<'py>, places: &Bound<PyAny>) -> PyResult<Array<'py, bool>> {
        let points = points(self.0.graph(), places)?;
        let found: Vec<bool> = self.with(py, Cost::each(200.0, points.len()), move |set| {
            Ok(points.iter().map(|&x| set.contains(x)).collect())
        })?;
        Ok(found.into_pyarray(py))
    }

    fn includes(&self, py: Python, other: &Self) -> PyResult<bool> {
        let cost = other.listing();
        let other = other.0.clone();
        self.with(py, cost, move |set| Ok(set.includes(&other)))
    }

    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i64>> {
        indices(py, self.0.uncut_vertices())
    }

    fn intervals<'py>(&self, py: Python<'py>) -> PyResult<ColumnArrays<'py>> {
        let listed = self.with(py, self.listing(), |set| {
            let rows =
                set.uncut_intervals().map(|part| (set.graph().uncut().edge_number(part.edge), part.from, part.to));
            Ok(columns(set.whole_edge_count() + set.cut_count(), rows))
        })?;
        Ok(column_arrays(py, listed))
    }

    fn boundary<'py>(&self, py: Python<'py>) -> PyResult<ColumnArrays<'py>> {
        let listed = self.with(py, self.listing(), |set| {
            let row = |(point, value)| along_edge(set.graph(), point).map(|(edge, offset)| (edge, offset, value));
            Ok(columns(set.cut_count(), set.boundary().filter_map(row)))
        })?;
        Ok(column_arrays(py, listed))
    }

    /// The edge and the offset of each cut, and the spins just inside and just outside.
    fn cuts<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, i64>, Array<'py>, Array<'py>, Array<'py>)> {
        let ((edges, offsets), (inside, outside)) = self.with(py, Cost(5.0 * self.listing().0), |set| {
            let place = |(edge, cut): (_, cablefield::Cut)| {
                let (number, offset) = set.graph().numbered_place(edge, cut.spot.offset(set.graph().length(edge)));
                (number as i64, offset)
            };
            let spins = set.cut_spins().flat_map(|[inside, outside]| inside.into_iter().zip(outside));
            Ok((set.cuts().map(place).collect::<(Vec<_>, Vec<_>)>(), spins.collect::<(Vec<_>, Vec<_>)>()))
        })?;
        Ok((edges.into_pyarray(py), offsets.into_pyarray(py), inside.into_pyarray(py), outside.into_pyarray(py)))
    }

    fn extent(&self, py: Python) -> PyResult<Option<Vec<[f64; 2]>>> {
        self.with(py, self.listing(), |set| Ok(set.extent()))
    }

    fn radius(&self, py: Python, x: &Bound<PyAny>) -> PyResult<f64> {
        let x = point(self.0.graph(), x)?;
        self.with(py, pass(self.0.graph(), 300.0), move |set| Ok(set.radius(&Ruler::new(set.graph(), x)?)))
    }

    fn joins(&self, py: Python, first: &Bound<PyAny>, second: &Bound<PyAny>) -> PyResult<bool> {
        let first = points(self.0.graph(), first)?;
        let second = points(self.0.graph(), second)?;
        self.with(py, pass(self.0.graph(), 20.0), move |set| Ok(set.joins(&first, &second)))
    }

    fn is_local(&self) -> bool {
        self.0.is_local()
    }

    fn is_found_on(&self, field: &Field) -> bool {
        is_found_on(&self.0, &field.field)
    }

    fn union(&self, py: Python, other: &Self) -> PyResult<Self> {
        let cost = Cost(self.listing().0 + other.listing().0);
        let other = other.0.clone();
        self.with(py, cost, move |set| set.union(&other).map(Self::new))
    }

    fn intersection(&self, py: Python, other: &Self) -> PyResult<Self> {
        let cost = Cost(self.listing().0 + other.listing().0);
        let other = other.0.clone();
        self.with(py, cost, move |set| set.intersection(&other).map(Self::new))
    }

    fn distance<'py>(&self, py: Python<'py>, x: &Bound<PyAny>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let x = point(self.0.graph(), x)?;
        let points = points(self.0.graph(), places)?;
        let cost = Cost(self.listing().0 + 200.0 * points.len() as f64);
        Ok(self.with(py, cost, move |set| set.distances(x, &points))?.into_pyarray(py))
    }

    fn holes(&self, py: Python) -> PyResult<Holes> {
        self.with(py, pass(self.0.graph(), 100.0), |set| Ok(Holes::new(set.graph(), set.holes()?)))
    }

    fn as_graph(&self, py: Python) -> PyResult<Graph> {
        self.with(py, Cost(3.0 * self.listing().0), |set| set.as_graph().map(Graph))
    }

    fn outer_boundary<'py>(&self, py: Python<'py>, field: &Field) -> PyResult<TracedArrays<'py>> {
        let field = field.field.clone();
        // A network is checked to lie in the plane when first asked.
        let cost =
            if field.graph().lattice().is_some() { Cost(3.0 * self.listing().0) } else { pass(field.graph(), 300.0) };
        Ok(self.with(py, cost, move |set| field.outer_boundary(set).map(Traced::new))?.into_arrays(py))
    }

    fn complement(&self, py: Python) -> PyResult<Graph> {
        self.with(py, pass(self.0.graph(), 300.0), |set| set.complement().map(Graph))
    }

    fn resistance<'py>(&self, py: Python<'py>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let points = points(self.0.graph(), places)?;
        let cost = Cost::each(solve(self.0.graph()).0, points.len());
        Ok(self.with(py, cost, move |set| set.resistances(&points))?.into_pyarray(py))
    }

    fn capacity(&self, py: Python) -> PyResult<f64> {
        self.with(py, solve(self.0.graph()), |set| set.capacity())
    }
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct Growth {
    pub field: Field,
    pub growth: Arc<Mutex<cablefield::Growth>>,
}

impl Growth {
    fn advance<T: Send + 'static>(
        &self,
        py: Python,
        cost: Cost,
        job: impl FnOnce(&mut cablefield::Growth) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let growth = self.growth.clone();
        self.field.ask(py, cost, move |_, _| job(&mut *unspoilt(&growth)?))
    }
}

#[pymethods]
impl Growth {
    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.advance(py, copying(self.field.field.graph()), |growth| growth.to_bytes()).and_then(copyable)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: PyBackedBytes, field: &Field) -> PyResult<Self> {
        Ok(Self { field: field.clone(), growth: Arc::new(Mutex::new(finding(py, data, field)?)) })
    }

    fn step(&self, py: Python) -> PyResult<Option<Set>> {
        self.advance(py, self.field.survey(), |growth| Ok(growth.next().map(Set::new)))
    }

    fn out_to(&self, py: Python, distance: f64) -> PyResult<Set> {
        self.advance(py, pass(self.field.field.graph(), 1000.0), move |growth| growth.out_to(distance).map(Set::new))
    }

    fn finish(&self, py: Python) -> PyResult<Set> {
        self.advance(py, pass(self.field.field.graph(), 1000.0), |growth| Ok(Set::new(growth.finish())))
    }

    fn has_met_target(&self, py: Python) -> PyResult<bool> {
        self.advance(py, Cost(0.0), |growth| Ok(growth.has_met_target()))
    }
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct Clusters {
    pub field: Field,
    pub clusters: Arc<cablefield::Clusters>,
    part_cost: PartCost,
}

impl Clusters {
    pub fn new(field: &Field, clusters: cablefield::Clusters) -> Self {
        Self { field: field.clone(), clusters: Arc::new(clusters), part_cost: PartCost::default() }
    }

    /// Asks them something that may be a question to their field, and takes this many nanoseconds an edge.
    fn ask<T: Send + 'static>(
        &self,
        py: Python,
        nanoseconds: f64,
        question: impl FnOnce(&cablefield::Clusters) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let clusters = self.clusters.clone();
        self.field.ask(py, pass(self.field.field.graph(), nanoseconds), move |_, _| question(&clusters))
    }
}

#[pymethods]
impl Clusters {
    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let clusters = self.clusters.clone();
        work(py, copying(self.field.field.graph()), move |_| clusters.to_bytes()).and_then(copyable)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: PyBackedBytes, field: &Field) -> PyResult<Self> {
        Ok(Self::new(field, finding(py, data, field)?))
    }

    fn count(&self) -> usize {
        self.clusters.count()
    }

    fn labels<'py>(this: &Bound<'py, Self>) -> Array<'py, u32> {
        view(this, |own| own.field.field.graph().uncut_part(own.clusters.labels()))
    }

    fn sizes<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i64>> {
        let clusters = self.clusters.clone();
        indices(py, work(py, pass(self.field.field.graph(), 10.0), move |_| Ok(clusters.sizes()))?)
    }

    fn picture(&self, py: Python, choices: Choices) -> PyResult<Picture> {
        picture::of_clusters(py, self, choices)
    }

    fn lengths<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        Ok(self.ask(py, 500.0, |clusters| Ok(clusters.lengths()))?.into_pyarray(py))
    }

    fn signs<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i32>> {
        Ok(self.ask(py, 10.0, |clusters| Ok(clusters.signs()))?.into_pyarray(py))
    }

    fn diameters<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        Ok(self.ask(py, 5e4, |clusters| Ok(clusters.diameters()))?.into_pyarray(py))
    }

    /// An array for each axis.
    fn wraps<'py>(&self, py: Python<'py>) -> PyResult<Vec<Array<'py, bool>>> {
        let by_axis = self.ask(py, 50.0, |clusters| clusters.wraps())?;
        Ok(by_axis.into_iter().map(|wraps| wraps.into_pyarray(py)).collect())
    }

    fn outermost<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
        Ok(self.ask(py, 300.0, |clusters| clusters.outermost())?.into_pyarray(py))
    }

    fn union(&self, py: Python, numbers: &Bound<PyAny>) -> PyResult<Set> {
        let numbers: Vec<usize> = long_list(numbers)?;
        let clusters = self.clusters.clone();
        let cost = self.part_cost.of_next(self.field.field.graph());
        self.field.ask(py, cost, move |_, _| clusters.union(&numbers).map(Set::new))
    }
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct ConditionalMean {
    pub field: Field,
    pub mean: Arc<cablefield::ConditionalMean>,
}

#[pymethods]
impl ConditionalMean {
    fn picture(&self, py: Python, choices: Choices) -> PyResult<Picture> {
        picture::of_conditional_mean(py, self, choices)
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let mean = self.mean.clone();
        work(py, copying(self.field.field.graph()), move |_| mean.to_bytes()).and_then(copyable)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: PyBackedBytes, field: &Field) -> PyResult<Self> {
        Ok(Self { field: field.clone(), mean: Arc::new(finding(py, data, field)?) })
    }

    fn at<'py>(&self, py: Python<'py>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let mean = self.mean.clone();
        let graph = self.field.field.graph();
        let points = points(graph, places)?;
        let values: Vec<f64> =
            self.field.ask(py, solve(graph), move |_, _| points.iter().map(|&x| mean.at(x)).collect())?;
        Ok(values.into_pyarray(py))
    }
}
