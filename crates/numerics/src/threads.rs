//! The thread pool. Work is cut into pieces that do not depend on who runs them, so neither do the results.

use crate::{Error, Result};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, Mutex, PoisonError};

/// Work on fewer vertices or edges than this costs less than waking a thread.
const WORTH_SHARING: usize = 1 << 16;

/// Runs `job` with this many threads, in place of one for each core.
pub fn with_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> Result<T> {
    crate::ensure!((1..=4096).contains(&threads), "the number of threads must be from 1 to 4096, not {threads}");
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    Ok(pool.map_err(|cause| Error::TooLarge(format!("cannot start {threads} threads: {cause}")))?.install(job))
}

/// The pool for callers that did not choose one. A forked child has none of its parent's threads, so it gets its own.
fn default_pool() -> Option<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.as_ref().is_none_or(|(owner, _)| *owner != std::process::id()) {
        // Not every cluster confines a job to the cores that it was given. Zero stands for all that are in reach.
        let allocated = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|cpus| cpus.parse().ok()).unwrap_or(0);
        let built = ThreadPoolBuilder::new().num_threads(allocated).build().ok()?;
        std::mem::forget(pool.replace((std::process::id(), Arc::new(built))));
    }
    pool.as_ref().map(|(_, pool)| pool.clone())
}

/// How many threads work on `size` elements would get.
pub fn count(size: usize) -> usize {
    if size < WORTH_SHARING {
        1
    } else if rayon::current_thread_index().is_some() {
        rayon::current_num_threads()
    } else {
        default_pool().map_or(1, |pool| pool.current_num_threads())
    }
}

/// Maps `job` over `pieces`, which together hold `size` elements, and keeps their order.
pub fn map<P: Send, T: Send>(size: usize, pieces: impl IntoIterator<Item = P>, job: impl Fn(P) -> T + Sync) -> Vec<T> {
    map_with(size, pieces, || (), |(), piece| job(piece))
}

/// As [`map`], for long pieces of unequal cost: they start in order, each when a thread comes free, so no more are
/// under way than there are threads. A thread that finds none left helps with the others' inner loops.
pub fn queue<P: Send, T: Send>(size: usize, pieces: Vec<P>, job: impl Fn(P) -> T + Sync) -> Vec<T> {
    let workers = count(size).min(pieces.len());
    let waiting = Mutex::new(pieces.into_iter().enumerate());
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = |_| std::iter::from_fn(next).map(|(index, piece)| (index, job(piece))).collect::<Vec<_>>();
    let mut done: Vec<_> = map(if workers > 1 { size } else { 0 }, 0..workers, work).into_iter().flatten().collect();
    done.sort_unstable_by_key(|entry| entry.0);
    done.into_iter().map(|entry| entry.1).collect()
}

/// As [`map`], lending each call a scratch space that is made once for many pieces.
pub fn map_with<P: Send, W, T: Send>(
    size: usize,
    pieces: impl IntoIterator<Item = P>,
    scratch: impl Fn() -> W + Sync,
    job: impl Fn(&mut W, P) -> T + Sync,
) -> Vec<T> {
    if count(size) == 1 {
        let mut scratch = scratch();
        return pieces.into_iter().map(|piece| job(&mut scratch, piece)).collect();
    }
    let pieces: Vec<P> = pieces.into_iter().collect();
    let share = || pieces.into_par_iter().map_init(&scratch, &job).collect();
    match rayon::current_thread_index().is_none().then(default_pool).flatten() {
        Some(pool) => pool.install(share),
        None => share(),
    }
}
