//! Models, and the fields that they draw.

use crate::arrays::{Array, copied, points};
use crate::field::Field;
use crate::graph::{Graph, pass, solve};
use crate::work::{Cost, OrRaise, unspoilt, work};
use cablefield::{ChainOptions, Level, ModelSpec, Sample, Stop};
use cablefield_numerics::{invalid, memory};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[pyclass(frozen, module = "cablefield._core")]
pub struct Model {
    pub model: Arc<dyn cablefield::Model>,
    /// The graph before the model pinned any vertex.
    pub given: cablefield::Graph,
    pub spec: ModelSpec,
    /// How long the last draw took, in nanoseconds; 0 before the first.
    last_draw: AtomicU64,
}

/// The cost of a draw that may have to factor the Laplacian and warm a chain up.
pub fn first_draw(graph: &cablefield::Graph) -> Cost {
    Cost(solve(graph).0 + pass(graph, 1e6).0)
}

fn spec(json: &str) -> PyResult<ModelSpec> {
    serde_json::from_str(json).map_err(|cause| invalid!("the model's parameters make no sense: {cause}")).or_raise()
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, graph: &Graph, parameters: &str, beta: f64) -> PyResult<Self> {
        let spec = ModelSpec { beta, ..spec(parameters)? };
        let given = graph.0.clone();
        work(py, solve(&given), move |_| Ok(Self { model: spec.on(&given)?.into(), given, spec, last_draw: 0.into() }))
    }

    #[staticmethod]
    fn read_weight(path: PathBuf) -> PyResult<Vec<[f64; 2]>> {
        cablefield::read_weight(&path).or_raise()
    }

    #[staticmethod]
    fn read_rates(path: PathBuf) -> PyResult<Vec<Vec<f64>>> {
        cablefield::read_rates(&path).or_raise()
    }

    fn kind(&self) -> (&'static str, usize) {
        (self.model.kind().name(), self.model.kind().width())
    }

    /// The spins of the boundary, one after the other.
    fn boundary_spins<'py>(&self, py: Python<'py>) -> Array<'py> {
        self.model.boundary_spins().into_pyarray(py)
    }

    /// The number that a text like `2lambda` is for it.
    fn level(&self, py: Python, text: &str) -> PyResult<f64> {
        let level: Level = text.parse().or_raise()?;
        let model = self.model.clone();
        work(py, pass(&self.given, 30.0), move |_| level.on(model.graph(), model.beta()))
    }

    fn graph(&self) -> Graph {
        Graph(self.model.graph().clone())
    }

    fn weight(&self) -> String {
        self.model.weight()
    }

    fn remarks(&self) -> Vec<String> {
        cablefield_study::remarks(&*self.model, &self.given)
    }

    fn sample(&self, py: Python, seed: u64, update: &str, warmup: Option<u64>) -> PyResult<Field> {
        let model = self.model.clone();
        let update = update.parse().or_raise()?;
        let cost = match self.last_draw.load(Relaxed) {
            0 if model.is_gaussian() => first_draw(&self.given),
            last @ 1.. if model.is_gaussian() || model.as_soup().is_some() => Cost(8.0 * last as f64),
            // Nothing says how long a first soup will take, or a Markov chain to settle.
            _ => Cost::UNBOUNDED,
        };
        let clock = Instant::now();
        let draw = move |stop: &Stop| model.sample_with(seed, &ChainOptions { update, warmup, stop: stop.clone() });
        let field = work(py, cost, draw)?;
        self.last_draw.store(clock.elapsed().as_nanos() as u64, Relaxed);
        Ok(Field::new(field))
    }

    fn extend(&self, py: Python, values: PyReadonlyArray1<f64>, seed: u64) -> PyResult<Field> {
        let model = self.model.clone();
        let values = copied(&values)?;
        work(py, pass(&self.given, 20.0), move |_| model.extend(values, seed)).map(Field::new)
    }

    /// As `extend`, for the values of a field of this model, which it keeps to the bit.
    fn restore(&self, py: Python, values: PyReadonlyArray1<f64>, seed: u64) -> PyResult<Field> {
        let own = copied(&values)?;
        self.extend(py, values, seed)?;
        Ok(Field::new(cablefield_explore::field_of_chain(&*self.model, own, self.model.key(seed))))
    }

    fn fields(&self, py: Python, seed: u64, update: &str, warmup: Option<u64>, every: u64) -> PyResult<Fields> {
        let model = self.model.clone();
        let update = update.parse().or_raise()?;
        let cost = if model.is_gaussian() { first_draw(&self.given) } else { Cost::UNBOUNDED };
        let fields = work(py, cost, move |stop| cablefield::Fields::new(model, seed, update, warmup, every, stop))?;
        let graph = self.model.graph().clone();
        Ok(Fields { fields: Arc::new(Mutex::new(fields)), cost: pass(&graph, 200.0 * every as f64), graph })
    }
}

#[pyclass(frozen, module = "cablefield._core")]
pub struct Fields {
    fields: Arc<Mutex<cablefield::Fields>>,
    graph: cablefield::Graph,
    cost: Cost,
}

#[pymethods]
impl Fields {
    fn step(&self, py: Python) -> PyResult<(Field, u64)> {
        let fields = self.fields.clone();
        let (field, seed) = work(py, self.cost, move |stop| unspoilt(&fields)?.next_until(stop))?;
        Ok((Field::new(field), seed))
    }

    /// The values of the next `count` fields, one after the other: at these points, or at all vertices.
    fn values<'py>(&self, py: Python<'py>, count: usize, places: Option<&Bound<PyAny>>) -> PyResult<Array<'py>> {
        let fields = self.fields.clone();
        let points = places.map(|places| points(&self.graph, places)).transpose()?;
        let each = points.as_ref().map_or(self.graph.vertex_count(), Vec::len);
        let values = work(py, Cost::each(self.cost.0 + 1000.0 * each as f64, count), move |stop| {
            let mut fields = unspoilt(&fields)?;
            let mut values = Vec::new();
            for index in 0..count {
                let (field, _) = fields.next_until(stop)?;
                let drawn = points.as_ref().map(|points| field.spins_at(points)).transpose()?;
                let row = drawn.as_deref().unwrap_or(field.graph().uncut_part(field.vertex_spins()));
                if index == 0 {
                    values = memory::zeros(row.len().saturating_mul(count));
                }
                values[index * row.len()..][..row.len()].copy_from_slice(row);
            }
            Ok(values)
        })?;
        Ok(values.into_pyarray(py))
    }
}
