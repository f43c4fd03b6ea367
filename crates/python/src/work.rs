//! Doing Rust's work for a Python caller: other threads run meanwhile, Ctrl-C is heard, and errors become exceptions.
//!
//! Python hears a signal only on its main thread, between calls. So long work gets a thread of its own, while the
//! caller waits and listens. Work that does not look at its stop flag is left to finish unheeded.

use crate::stranding::{self, Lookout};
use cablefield::{Error, Result, Stop, catch};
use cablefield_numerics::{invalid, memory, threads};
use pyo3::exceptions::{PyKeyError, PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

/// How often a waiting caller looks for signals.
const POLL: Duration = Duration::from_millis(50);

/// The most that some work may take, in nanoseconds. It decides where the work runs, and never its result.
#[derive(Clone, Copy)]
pub struct Cost(pub f64);

impl Cost {
    /// Below this, getting the interpreter's lock back could take longer than the work.
    const BRIEF: f64 = 1e5;
    /// Below this, nobody waits for Ctrl-C.
    const SHORT: f64 = 3e8;
    pub const UNBOUNDED: Self = Self(f64::INFINITY);

    pub fn each(nanoseconds: f64, count: usize) -> Self {
        Self(nanoseconds * count as f64)
    }

    /// Whether there is room for all that could be written in this time, and no lock that is held for ever.
    fn surely_fits(self) -> bool {
        const BYTES_A_NANOSECOND: f64 = 8.0;
        !stranding::has_happened() && memory::require(BYTES_A_NANOSECOND * self.0, "").is_ok()
    }
}

/// Turns cablefield's errors into Python's.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error {
            Error::Unknown(text) => PyKeyError::new_err(text),
            Error::TooLarge(text) => PyMemoryError::new_err(text),
            Error::Io(text) => PyOSError::new_err(text),
            Error::Stopped => PyKeyboardInterrupt::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        })
    }
}

/// Does a job on the caller's thread. Its large arrays must come from [`memory`], since this thread cannot be stranded.
pub fn here<T>(job: impl FnOnce() -> Result<T>) -> PyResult<T> {
    catch(job).or_raise()
}

/// Does a job in the cheapest way that keeps the interpreter responsive.
pub fn work<T: Send + 'static>(
    py: Python,
    cost: Cost,
    job: impl FnOnce(&Stop) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    stranding::mark_caller();
    if cost.0 < Cost::BRIEF {
        return here(|| job(&Stop::default()));
    }
    // A thread of the pool is in a user's observable. If it waited for the pool, it would wait for itself.
    if rayon::current_thread_index().is_some() || (cost.0 < Cost::SHORT && cost.surely_fits()) {
        py.detach(|| catch(|| job(&Stop::default()))).or_raise()
    } else {
        Background::start(Stop::default(), job)?.wait(py, POLL * 6, || Ok(()))?.or_raise()
    }
}

/// Locks something that advances step by step, unless an error left it in the middle of a step.
pub fn unspoilt<T>(stepper: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    stepper.lock().map_err(|_| invalid!("it failed in the middle of an earlier step, and cannot go on: start it anew"))
}

/// A job on a thread of its own.
pub struct Background<T> {
    stop: Stop,
    outcome: Receiver<Result<T>>,
    lookout: Lookout,
}

impl<T: Send + 'static> Background<T> {
    pub fn start(stop: Stop, job: impl FnOnce(&Stop) -> Result<T> + Send + 'static) -> PyResult<Self> {
        let (sender, outcome) = channel();
        let flag = stop.clone();
        let lookout = Lookout::new();
        threads::spawn(move || _ = sender.send(catch(|| job(&flag)))).or_raise()?;
        Ok(Self { stop, outcome, lookout })
    }

    /// Waits for the outcome, and calls `tick` now and then. On an exception from that or from a signal, the job is told
    /// to stop and has `grace` to do so, which a second signal cuts short.
    pub fn wait(mut self, py: Python, grace: Duration, mut tick: impl FnMut() -> PyResult<()>) -> PyResult<Result<T>> {
        let interruption = loop {
            if let Some(outcome) = self.poll(py)? {
                return Ok(outcome);
            }
            if let Err(interruption) = py.check_signals().and_then(|()| self.lookout.check(py)).and_then(|()| tick()) {
                break interruption;
            }
        };
        self.stop.raise();
        for _ in 0..grace.div_duration_f64(POLL) as u64 {
            if self.poll(py)?.is_some() {
                break;
            }
            py.check_signals()?;
        }
        Err(interruption)
    }

    fn poll(&mut self, py: Python) -> PyResult<Option<Result<T>>> {
        let outcome = &mut self.outcome;
        match py.detach(move || outcome.recv_timeout(POLL)) {
            Err(RecvTimeoutError::Disconnected) => Err(PyRuntimeError::new_err("the work failed: this is a bug")),
            received => Ok(received.ok()),
        }
    }
}
