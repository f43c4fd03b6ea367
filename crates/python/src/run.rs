//! Runs: their options, users' observables, and progress.

use crate::arrays::{point, points};
use crate::field::Field;
use crate::work::{Background, OrRaise};
use cablefield::{CustomArray, Graph, Level, Result, RunOptions, Stop, with_threads};
use cablefield_numerics::invalid;
use pyo3::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The options of a run on one graph, as the Python half has checked and located them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options<'py> {
    seed: Option<u64>,
    sweeps: Option<u64>,
    rel_error: Option<f64>,
    time: Option<String>,
    warmup: Option<u64>,
    chains: Option<usize>,
    update: String,
    observe: Option<Vec<String>>,
    /// The name of each function, the shape of what it gives, and the function.
    functions: Vec<(String, Vec<usize>, Py<PyAny>)>,
    at: Option<Bound<'py, PyAny>>,
    start: Bound<'py, PyAny>,
    to: Bound<'py, PyAny>,
    radius: Vec<f64>,
    threshold: Vec<f64>,
    levels: Vec<String>,
    band: Option<[String; 2]>,
    profile: bool,
    map: bool,
    around: Option<f64>,
    estimator: String,
    route: String,
}

fn band([low, high]: [String; 2]) -> Result<[Level; 2]> {
    Ok([low.parse()?, high.parse()?])
}

/// What the runs of one call share with the caller who waits for them.
#[derive(Default)]
pub struct Watch {
    stop: Stop,
    sweeps: Arc<AtomicU64>,
    /// The first exception of a user's observable.
    raised: Arc<OnceLock<PyErr>>,
}

impl Watch {
    pub fn options(&self, graph: &Graph, given: Options) -> PyResult<RunOptions> {
        let sweeps = self.sweeps.clone();
        Ok(RunOptions {
            seed: given.seed,
            sweeps: given.sweeps,
            rel_error: given.rel_error,
            time: given.time.as_deref().map(cablefield::command::duration).transpose().or_raise()?,
            warmup: given.warmup,
            chains: given.chains,
            update: given.update.parse().or_raise()?,
            observe: given.observe,
            custom: Vec::new(),
            custom_arrays: given
                .functions
                .into_iter()
                .map(|(name, shape, own)| self.observable(&name, &shape, own))
                .collect(),
            at: given.at.map(|at| point(graph, &at)).transpose()?,
            from: points(graph, &given.start)?,
            to: points(graph, &given.to)?,
            radius: given.radius,
            threshold: given.threshold,
            level: None,
            levels: Vec::new(),
            band: None,
            written_levels: given.levels.iter().map(|level| level.parse()).collect::<Result<_>>().or_raise()?,
            written_band: given.band.map(band).transpose().or_raise()?,
            profile: given.profile,
            map: given.map,
            around: given.around,
            estimator: given.estimator.parse().or_raise()?,
            route: given.route.parse().or_raise()?,
            progress: Some(Arc::new(move |done| _ = sweeps.fetch_add(done, Relaxed))),
            keep_series: true,
            stop: self.stop.clone(),
        })
    }

    /// The observable that calls a function. Its first exception is kept for the caller.
    fn observable(&self, name: &str, shape: &[usize], function: Py<PyAny>) -> CustomArray {
        let raised = self.raised.clone();
        CustomArray::new(name, shape, move |field| {
            let values = Python::attach(|py| match raised.get() {
                Some(earlier) => Err(earlier.clone_ref(py)),
                None => function.bind(py).call1((Field::new(field.clone()),))?.extract(),
            });
            values.map_err(|error| {
                _ = raised.set(error);
                invalid!("an observable failed")
            })
        })
    }

    /// Does a job in the background, and tells `tick` how many sweeps have been measured. It has `grace` to stop in.
    pub fn follow<T: Send + 'static>(
        &self,
        tick: &Bound<PyAny>,
        threads: Option<usize>,
        grace: Duration,
        job: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let py = tick.py();
        let report = || tick.call1((self.sweeps.load(Relaxed),)).map(drop);
        let background = Background::start(self.stop.clone(), move |_| match threads {
            // A thread that Python already knows calls an observable several times faster than a stranger does.
            Some(threads) => with_threads(threads, || Python::attach(|py| py.detach(job))).flatten(),
            None => job(),
        })?;
        let outcome = background.wait(py, grace, report)?;
        match self.raised.get() {
            Some(error) => Err(error.clone_ref(py)),
            None => report().and_then(|()| outcome.or_raise()),
        }
    }
}
