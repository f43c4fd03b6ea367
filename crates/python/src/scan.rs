//! Scans, stored runs and the analogy. Results cross to Python as the JSON that the command prints.

use crate::arrays::Array;
use crate::graph::Graph;
use crate::model::Model;
use crate::run::{Options, Watch};
use crate::work::{Cost, OrRaise, work};
use cablefield::command::duration;
use cablefield::{Analogy, Bins, CrossingOptions, Crossings, Outcome, Run, ScanOptions, Task};
use cablefield_numerics::{invalid, memory};
use cablefield_output::{Column, Document, Table, analogy_table, crossing_table, run_table};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// After Ctrl-C, a run has this long to end; with a store, the second, to write its checkpoints.
const GRACE: [Duration; 2] = [Duration::from_millis(700), Duration::from_secs(60)];

/// An outcome as JSON, and for each estimate in turn: its key, the sweeps in a bin, each chain's bins, and the part of
/// its error that those do not show.
type Reported<'py> = (String, Vec<(String, u64, Vec<Array<'py>>, f64)>);

fn reported(py: Python<'_>, outcomes: Vec<Outcome>) -> PyResult<Vec<Reported<'_>>> {
    let written = work(py, Cost::UNBOUNDED, |_| {
        let write = |outcome: Outcome| {
            let text = serde_json::to_string(&outcome).map_err(|cause| invalid!("cannot pack a result: {cause}"))?;
            memory::require(text.len() as f64, "the result")?;
            Ok((text, outcome.run.series))
        };
        outcomes.into_iter().map(write).collect::<cablefield::Result<Vec<_>>>()
    })?;
    let arrays = |(key, Bins { size, chains, allowance }): (String, Bins)| {
        (key, size, chains.into_iter().map(|bins| bins.into_pyarray(py)).collect(), allowance)
    };
    Ok(written.into_iter().map(|(text, series)| (text, series.into_iter().map(arrays).collect())).collect())
}

/// Reads back what this module wrote as JSON.
pub fn parsed<T: serde::de::DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(|cause| invalid!("these results make no sense: {cause}")).or_raise()
}

fn task(watch: &Watch, name: &str, model: &Model, options: Options) -> PyResult<Task> {
    Task::new(name, &model.given, &model.spec, watch.options(&model.given, options)?).or_raise()
}

#[pyclass(module = "cablefield._core")]
pub struct Scan {
    /// It is taken away on closing, which tells the store that this shard no longer runs.
    scan: Option<Arc<cablefield::Scan>>,
    watch: Watch,
    grace: Duration,
    sweeps: u64,
}

impl Scan {
    fn open(&self) -> PyResult<Arc<cablefield::Scan>> {
        self.scan.clone().ok_or_else(|| invalid!("the scan is closed")).or_raise()
    }
}

#[pymethods]
impl Scan {
    #[new]
    fn new(
        py: Python,
        tasks: Vec<(String, Bound<Model>, Options)>,
        store: Option<PathBuf>,
        shard: Option<&str>,
        checkpoint_every: Option<&str>,
    ) -> PyResult<Self> {
        let watch = Watch::default();
        let grace = GRACE[usize::from(store.is_some())];
        let tasks = tasks.into_iter().map(|(name, model, options)| task(&watch, &name, model.get(), options));
        let tasks = tasks.collect::<PyResult<Vec<_>>>()?;
        let shard = shard.map(str::parse).transpose().or_raise()?;
        let sweeps = tasks.first().and_then(|task| task.options().known_sweeps()).unwrap_or(0);
        let options =
            ScanOptions { store, shard, checkpoint_every: checkpoint_every.map(duration).transpose().or_raise()? };
        let scan = work(py, Cost::UNBOUNDED, |_| cablefield::Scan::new(tasks, options))?;
        Ok(Self { scan: Some(Arc::new(scan)), watch, grace, sweeps })
    }

    fn seed(&self) -> PyResult<u64> {
        Ok(self.open()?.seed())
    }

    /// How many sweeps each chain will measure, or 0 if that is not known beforehand.
    fn sweeps(&self) -> u64 {
        self.sweeps
    }

    fn units(&self) -> PyResult<Vec<(usize, Vec<usize>)>> {
        Ok(self.open()?.units().into_iter().map(|unit| (unit.task, unit.chains)).collect())
    }

    fn run<'py>(&self, tick: &Bound<'py, PyAny>, threads: Option<usize>) -> PyResult<Vec<Reported<'py>>> {
        let scan = self.open()?;
        reported(tick.py(), self.watch.follow(tick, threads, self.grace, move || scan.run())?)
    }

    fn merge<'py>(&self, py: Python<'py>, chains: Vec<PyBackedBytes>) -> PyResult<Vec<Reported<'py>>> {
        let scan = self.open()?;
        reported(py, work(py, Cost::UNBOUNDED, move |_| scan.merge(&chains))?)
    }

    fn close(&mut self) {
        self.scan = None;
    }
}

/// Does one unit of a scan, and returns the bytes of each of its chains.
#[pyfunction]
pub fn run_chains(
    task: (String, Bound<Model>, Options),
    chains: Vec<usize>,
    store: Option<PathBuf>,
    tick: &Bound<PyAny>,
    threads: Option<usize>,
) -> PyResult<Vec<Vec<u8>>> {
    let watch = Watch::default();
    let grace = GRACE[usize::from(store.is_some())];
    let task = self::task(&watch, &task.0, task.1.get(), task.2)?;
    watch.follow(tick, threads, grace, move || task.run_chains(&chains, store.as_deref()))
}

#[pyfunction]
pub fn report(py: Python<'_>, stores: Vec<PathBuf>, observe: Option<Vec<String>>) -> PyResult<Vec<Reported<'_>>> {
    let outcomes = work(py, Cost::UNBOUNDED, move |_| {
        let mut outcomes = cablefield::report(&stores, true)?;
        if let Some(names) = observe {
            cablefield::choose(&mut outcomes, &names)?;
        }
        Ok(outcomes)
    })?;
    reported(py, outcomes)
}

/// The names of the numbers that a model may have beside β.
#[pyfunction]
pub fn model_numbers() -> Vec<&'static str> {
    cablefield::NUMBERS.iter().map(|&(name, _)| name).collect()
}

/// The crossings of runs, each with the name of its graph, as JSON.
#[pyfunction]
pub fn crossings(
    py: Python,
    runs: &str,
    observable: String,
    along: Option<String>,
    power: Option<f64>,
) -> PyResult<String> {
    let runs: Vec<(String, Run)> = parsed(runs)?;
    let options = CrossingOptions { along, power };
    work(py, Cost::UNBOUNDED, move |_| Ok(json!(cablefield::crossings(&runs, &observable, &options)?).to_string()))
}

/// The table of crossings, as lists by column.
#[pyfunction]
pub fn crossing_columns<'py>(py: Python<'py>, found: &str) -> PyResult<Bound<'py, PyDict>> {
    columns(py, crossing_table(&parsed(found)?))
}

/// The rows of crossings as the command prints them, and the lines below those.
#[pyfunction]
pub fn crossing_cells(found: &str) -> PyResult<(Vec<Vec<String>>, Vec<String>)> {
    let found: Crossings = parsed(found)?;
    Ok((found.cells(), found.remarks()))
}

/// Writes crossings as the command does.
#[pyfunction]
pub fn save_crossings(py: Python, found: &str, path: PathBuf) -> PyResult<()> {
    let found: Crossings = parsed(found)?;
    work(py, Cost::UNBOUNDED, move |_| Document::new(json!(found), crossing_table(&found)).write(&path))
}

#[pyfunction]
pub fn analogy(
    graph: &Graph,
    betas: Vec<f64>,
    options: Options,
    tick: &Bound<PyAny>,
    threads: Option<usize>,
) -> PyResult<String> {
    let watch = Watch::default();
    let graph = graph.0.clone();
    let options = watch.options(&graph, options)?;
    watch.follow(tick, threads, GRACE[0], move || {
        let rows = cablefield::analogies(&graph, &betas, &options).collect::<cablefield::Result<Vec<_>>>()?;
        Ok(json!(rows).to_string())
    })
}

/// The table of runs, each with the name of its graph, as lists by column.
#[pyfunction]
pub fn run_columns<'py>(py: Python<'py>, runs: &str) -> PyResult<Bound<'py, PyDict>> {
    columns(py, run_table(&parsed::<Vec<(String, Run)>>(runs)?))
}

/// The table of the analogy, as lists by column.
#[pyfunction]
pub fn analogy_columns<'py>(py: Python<'py>, rows: &str) -> PyResult<Bound<'py, PyDict>> {
    columns(py, analogy_table(&parsed::<Vec<Analogy>>(rows)?))
}

fn columns<'py>(py: Python<'py>, table: Table) -> PyResult<Bound<'py, PyDict>> {
    let lists = PyDict::new(py);
    for (name, column) in table.columns {
        match column {
            Column::Real(values) => lists.set_item(name, values.into_owned()),
            Column::Whole(values) => lists.set_item(name, values),
            Column::Text(values) => lists.set_item(name, values),
            Column::Vertices(graph) => {
                lists.set_item(name, Vec::from_iter((0..graph.vertex_count()).map(|vertex| graph.label(vertex))))
            }
        }?;
    }
    Ok(lists)
}

/// The arrays of a run that was pickled by 0.1, as JSON.
#[pyfunction]
pub fn arrays_of_format_1(keys: Vec<String>) -> String {
    json!(cablefield::Array::in_keys_of_format_1(keys.iter().map(String::as_str))).to_string()
}

/// Writes runs, each with the name of its graph, as the command does.
#[pyfunction]
pub fn save_runs(py: Python, runs: &str, path: PathBuf) -> PyResult<()> {
    let runs: Vec<(String, Run)> = parsed(runs)?;
    let about = json!({"runs": Vec::from_iter(runs.iter().map(|entry| &entry.1))});
    work(py, Cost::UNBOUNDED, move |_| Document::new(about, run_table(&runs)).write(&path))
}
