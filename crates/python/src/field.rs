//! A field, and the questions that can be put to it.

use crate::arrays::{Array, copyable, point, points, view};
use crate::geometry::{Traced, TracedArrays};
use crate::graph::{Graph, pass, solve};
use crate::model::Model;
use crate::picture::{self, Choices, Picture};
use crate::saved::{Path, copying};
use crate::set::{Clusters, ConditionalMean, Growth, Set};
use crate::soup::FlatWalks;
use crate::work::{Cost, OrRaise, work};
use cablefield::{Bridges, Kind, Origin, Result, Stop};
use cablefield_explore::saved::{self, parts};
use cablefield_explore::{Levels, Request};
use cablefield_numerics::{invalid, memory};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[pyclass(frozen, module = "cablefield._core")]
#[derive(Clone)]
pub struct Field {
    pub field: cablefield::Field,
    /// Held while a question is answered, by all that share a path. So one that Ctrl-C left running ends before the next.
    turn: Arc<Mutex<()>>,
}

impl Field {
    pub fn new(field: cablefield::Field) -> Self {
        Self { field, turn: Arc::default() }
    }

    pub fn ask<T: Send + 'static>(
        &self,
        py: Python,
        cost: Cost,
        question: impl FnOnce(&cablefield::Field, &Stop) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Self { field, turn, .. } = self.clone();
        let is_free = self.turn.try_lock().is_ok();
        work(py, if is_free { cost } else { Cost::UNBOUNDED }, move |stop| {
            let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
            question(&field, stop)
        })
    }

    /// The cost of exploring all of it.
    pub fn survey(&self) -> Cost {
        let is_brownian =
            matches!(self.field.model().bridges(), Bridges::Brownian) || self.field.kind() == Kind::Angles;
        let nanoseconds = match (is_brownian, self.field.is_spliced()) {
            (true, false) => 20.0,
            (true, true) => 500.0,
            (false, _) if self.field.kind() == Kind::Occupations => 200.0,
            (false, _) => 5e4,
        };
        pass(self.field.graph(), nanoseconds)
    }

    /// A descendant, unless it is this same field.
    fn descendant(&self, field: cablefield::Field) -> Option<Self> {
        let is_new = !std::ptr::eq(field.vertex_values(), self.field.vertex_values());
        is_new.then(|| Self { field, turn: self.turn.clone() })
    }

    fn request(&self, starts: Option<&Bound<PyAny>>, levels: Levels) -> PyResult<Request> {
        let start = starts.map(|places| points(self.field.graph(), places)).transpose()?;
        Ok(Request { start, levels })
    }
}

/// The values from `low` to `high`, or with no `high` all above `low`.
fn levels(low: f64, high: Option<f64>) -> Levels {
    high.map_or(Levels::Above(low), |high| Levels::Between(low, high))
}

// The pickles of 0.1.0 call these methods by name, with the arguments that they had then.
#[pymethods]
impl Field {
    fn known_as(&self, token: u64) -> Self {
        Self { field: parts::named_field(&self.field, token), turn: self.turn.clone() }
    }

    fn token(&self) -> Option<u64> {
        parts::name_of_field(&self.field)
    }

    fn graph(&self) -> Graph {
        Graph(self.field.graph().clone())
    }

    /// Its model's name and parameters, as JSON.
    fn spec(&self) -> String {
        serde_json::json!(self.field.model().spec()).to_string()
    }

    fn save(&self, py: Python, path: PathBuf, notes: &str) -> PyResult<()> {
        let notes =
            serde_json::from_str(notes).map_err(|cause| invalid!("the notes are no JSON: {cause}")).or_raise()?;
        self.ask(py, Cost::UNBOUNDED, move |field, _| saved::save(field, &path, notes))
    }

    /// A saved field, and its notes as JSON.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<(Self, String)> {
        let (field, notes) = work(py, Cost::UNBOUNDED, move |_| saved::load(&path, None))?;
        Ok((Self::new(field), notes.to_string()))
    }

    fn paths(&self) -> Vec<Path> {
        parts::Path::all_of(&self.field).into_iter().map(Path).collect()
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.ask(py, copying(self.field.graph()), |field, _| parts::field_to_bytes(field)).and_then(copyable)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: PyBackedBytes, model: &Model, paths: Vec<Bound<Path>>) -> PyResult<Self> {
        let paths = Vec::from_iter(paths.iter().map(|own| own.get().0.clone()));
        let model = model.model.clone();
        work(py, copying(model.graph()), move |_| parts::field_from_bytes(&data, model, &paths)).map(Self::new)
    }

    fn vertex_values<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |own| own.field.graph().uncut_part(own.field.vertex_spins()))
    }

    fn at_vertex(&self, vertex: usize) -> PyResult<f64> {
        self.field.at(vertex).or_raise()
    }

    fn at<'py>(&self, py: Python<'py>, places: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let points = points(self.field.graph(), places)?;
        Ok(self.ask(py, Cost::each(5000.0, points.len()), move |field, _| field.spins_at(&points))?.into_pyarray(py))
    }

    fn refine(&self, py: Python, spacing: f64) -> PyResult<Refinement> {
        let cost = Cost(self.survey().0 + 200.0 * self.field.graph().lengths().total / spacing);
        self.ask(py, cost, move |field, _| field.refine(spacing)).map(|mesh| Refinement(Arc::new(mesh)))
    }

    fn local_set(&self, py: Python, starts: Option<&Bound<PyAny>>, low: f64, high: Option<f64>) -> PyResult<Set> {
        let request = self.request(starts, levels(low, high))?;
        self.ask(py, self.survey(), move |field, _| request.set(field).map(Set::new))
    }

    /// With no `places`, those of all vertices.
    fn entry_levels<'py>(
        &self,
        py: Python<'py>,
        starts: Option<&Bound<PyAny>>,
        places: Option<&Bound<PyAny>>,
    ) -> PyResult<Array<'py>> {
        let located = |places: Option<&Bound<PyAny>>| places.map(|own| points(self.field.graph(), own)).transpose();
        let starts = located(starts)?;
        let places = located(places)?;
        let cost = Cost(20.0 * self.survey().0 + 5000.0 * places.as_ref().map_or(0, Vec::len) as f64);
        let levels = self.ask(py, cost, move |field, _| {
            let levels = field.entry_levels(starts.as_deref().map_or(Origin::Boundary, Origin::Points))?;
            match places {
                Some(places) => levels.at_all(&places),
                None => {
                    let mut values = levels.into_vertex_values();
                    values.truncate(field.graph().uncut().vertex_count());
                    Ok(values)
                }
            }
        })?;
        Ok(levels.into_pyarray(py))
    }

    fn cluster(&self, py: Python, x: &Bound<PyAny>, axis: f64) -> PyResult<Set> {
        let x = point(self.field.graph(), x)?;
        self.ask(py, self.survey(), move |field, _| field.cluster_around(x, axis).map(Set::new))
    }

    fn clusters(&self, py: Python, axis: f64, level: Option<f64>) -> PyResult<Clusters> {
        let clusters = self.ask(py, self.survey(), move |field, _| Levels::of_clusters(axis, level).clusters(field))?;
        Ok(Clusters::new(self, clusters))
    }

    fn interface<'py>(
        &self,
        py: Python<'py>,
        first: Vec<usize>,
        second: Vec<usize>,
        level: Option<f64>,
    ) -> PyResult<TracedArrays<'py>> {
        let cost = Cost(10.0 * self.survey().0);
        let traced = self.ask(py, cost, move |field, _| field.interface(&first, &second, level).map(Traced::new))?;
        Ok(traced.into_arrays(py))
    }

    /// With no `band`, it stays in the side that its one start lies in.
    fn grow(
        &self,
        py: Python,
        starts: Option<&Bound<PyAny>>,
        band: Option<(f64, Option<f64>)>,
        axis: f64,
        targets: &Bound<PyAny>,
    ) -> PyResult<Growth> {
        let request = self.request(starts, band.map_or(Levels::Side(axis), |(low, high)| levels(low, high)))?;
        let targets = points(self.field.graph(), targets)?;
        let growth = self.ask(py, self.survey(), move |field, _| request.growth(field, &targets))?;
        Ok(Growth { field: self.clone(), growth: Arc::new(Mutex::new(growth)) })
    }

    fn reveal(&self, py: Python, places: &Bound<PyAny>, intervals: Vec<(usize, f64, f64)>) -> PyResult<Set> {
        let graph = self.field.graph();
        let points = points(graph, places)?;
        let pieces = intervals.into_iter().map(|(edge, from, to)| graph.intervals(edge, from, to));
        let intervals = pieces.collect::<Result<Vec<_>>>().or_raise()?.concat();
        let cost = Cost::each(5000.0, points.len() + intervals.len());
        self.ask(py, cost, move |field, _| field.reveal(&points, &intervals).map(Set::new))
    }

    fn reflect(&self, py: Python, cluster: &Set) -> PyResult<Option<Self>> {
        let cluster = cluster.0.clone();
        Ok(self.descendant(self.ask(py, pass(self.field.graph(), 200.0), move |field, _| field.reflect(&cluster))?))
    }

    fn resample_outside(&self, py: Python, set: &Set, seed: u64) -> PyResult<Option<Self>> {
        let set = set.0.clone();
        let cost = crate::model::first_draw(self.field.graph());
        Ok(self.descendant(self.ask(py, cost, move |field, stop| field.resample_outside_until(&set, seed, stop))?))
    }

    fn resample_outside_as_first_released(&self, py: Python, set: &Set, seed: u64) -> PyResult<Option<Self>> {
        let set = set.0.clone();
        let cost = crate::model::first_draw(self.field.graph());
        Ok(self.descendant(self.ask(py, cost, move |field, _| field.resample_outside_as_first_released(&set, seed))?))
    }

    fn conditional_mean(&self, py: Python, set: &Set) -> PyResult<ConditionalMean> {
        let set = set.0.clone();
        let mean = self.ask(py, solve(self.field.graph()), move |field, _| field.conditional_mean(&set))?;
        Ok(ConditionalMean { field: self.clone(), mean: Arc::new(mean) })
    }

    fn crossings<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i64>> {
        let widened = |counts: Vec<u32>| memory::collect(counts.into_iter().map(i64::from));
        Ok(self.ask(py, self.survey(), move |field, _| field.crossings().map(widened))?.into_pyarray(py))
    }

    fn loops<'py>(&self, py: Python<'py>) -> PyResult<[Array<'py, i64>; 3]> {
        Ok(self.ask(py, self.survey(), |field, _| Ok(FlatWalks::new(field.graph(), field.loops()?)))?.into_arrays(py))
    }

    fn excursions<'py>(&self, py: Python<'py>) -> PyResult<[Array<'py, i64>; 3]> {
        let walks = self.ask(py, self.survey(), |field, _| Ok(FlatWalks::new(field.graph(), field.excursions()?)))?;
        Ok(walks.into_arrays(py))
    }

    fn free_field(&self, py: Python, seed: u64) -> PyResult<Self> {
        self.ask(py, self.survey(), move |field, _| field.free_field(seed)).map(Self::new)
    }

    #[pyo3(signature = (choices, path, names, *sets))]
    fn picture(
        &self,
        py: Python,
        choices: Choices,
        path: Vec<usize>,
        names: Vec<String>,
        sets: Vec<Bound<Set>>,
    ) -> PyResult<Picture> {
        picture::of_field(py, self, choices, path, names, sets)
    }
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct Refinement(pub Arc<cablefield::Refinement>);

#[pymethods]
impl Refinement {
    fn point_count(&self) -> usize {
        self.0.point_count()
    }

    /// The edge and the offset of each point.
    fn places<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, i64>, Array<'py>)> {
        let mesh = self.0.clone();
        let (edges, offsets) = work(py, Cost::each(50.0, mesh.point_count()), move |_| {
            let mut edges = memory::room_for(mesh.point_count());
            let mut offsets = memory::room_for(mesh.point_count());
            mesh.spins().for_each(|(edge, offset, _)| {
                edges.push(edge as i64);
                offsets.push(offset);
            });
            Ok((edges, offsets))
        })?;
        Ok((edges.into_pyarray(py), offsets.into_pyarray(py)))
    }

    fn values<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |own| own.0.values())
    }
}
