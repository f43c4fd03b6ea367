//! The allocator's last resort under Python, where the interpreter must live on.
//!
//! A thread that can neither get memory nor unwind is *stranded*: it sleeps for ever, and keeps what it holds. The
//! caller that waits for it raises `MemoryError`. So work that may not fit never runs on the caller's own thread.

use cablefield_numerics::{memory, threads};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

static STRANDED: AtomicUsize = AtomicUsize::new(0);

thread_local!(static IS_CALLER: Cell<bool> = const { Cell::new(false) });

/// Work that has had no processor time for this long is waiting for a lock that a stranded thread holds.
const STUCK: Duration = Duration::from_secs(3);

/// Notes that this thread is one of Python's, unless it is the pool's and is in a user's observable.
pub fn mark_caller() {
    IS_CALLER.set(rayon::current_thread_index().is_none());
}

pub fn strand_this_thread(_: &str) {
    if IS_CALLER.get() {
        return;
    }
    threads::abandon_default_pool();
    STRANDED.fetch_add(1, Relaxed);
    loop {
        std::thread::sleep(Duration::from_secs(3600));
    }
}

pub fn has_happened() -> bool {
    STRANDED.load(Relaxed) > 0
}

/// Tells a waiting caller when its work will never end.
pub struct Lookout {
    stranded_before: usize,
    /// When the process was last seen to work, and its processor time then.
    active: (Instant, f64),
}

impl Lookout {
    /// It must be made before the work starts.
    pub fn new() -> Self {
        Self { stranded_before: STRANDED.load(Relaxed), active: (Instant::now(), 0.0) }
    }

    pub fn check(&mut self, py: Python) -> PyResult<()> {
        if STRANDED.load(Relaxed) > self.stranded_before {
            return Err(PyMemoryError::new_err(
                "the work needs more memory than this process can get, and keeps what it had until Python is restarted",
            ));
        }
        if self.stranded_before > 0 {
            let seconds: f64 = py.import("time")?.call_method0("process_time")?.extract()?;
            if seconds > self.active.1 + 0.05 {
                self.active = (Instant::now(), seconds);
            } else if self.active.0.elapsed() > STUCK {
                return Err(PyMemoryError::new_err("this object is held by work that ran out of memory: make it anew"));
            }
        }
        Ok(())
    }
}
