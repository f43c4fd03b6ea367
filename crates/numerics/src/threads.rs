//! The thread pool. Work is cut into pieces that do not depend on who runs them, so neither do the results.

use crate::{Error, Result, memory};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// Work on fewer vertices or edges than this costs less than waking a thread.
const WORTH_SHARING: usize = 1 << 16;

/// The elements of an array that a thread takes at a time. Some draws are keyed by their piece, so this decides what a seed gives.
const PIECE: usize = 1 << 13;

/// The bytes of a thread's stack.
const STACK: f64 = 2.2e6;

thread_local! {
    static TIME_SHARED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static IS_IN_A_LOCK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `job` with this many threads, in place of one for each core.
pub fn with_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> Result<T> {
    crate::ensure!((1..=4096).contains(&threads), "the number of threads must be from 1 to 4096, not {threads}");
    Ok(start_pool(threads)?.install(job))
}

fn start_pool(threads: usize) -> Result<ThreadPool> {
    // A thread that finds no memory once it has begun aborts the process.
    if !memory::make_room_for_threads(STACK * threads as f64) {
        return Err(cannot_start(threads, "their stacks do not fit"));
    }
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(|cause| cannot_start(threads, cause))
}

/// The error for threads that the system refuses.
pub fn cannot_start(threads: usize, cause: impl std::fmt::Display) -> Error {
    let threads = if threads == 1 { "a thread".to_string() } else { format!("{threads} threads") };
    Error::TooLarge(format!("cannot start {threads}, under the limits on memory and processes: {cause}"))
}

/// Starts a thread that nobody joins.
pub fn spawn(job: impl FnOnce() + Send + 'static) -> Result<()> {
    memory::make_room_for_threads(STACK);
    std::thread::Builder::new().spawn(job).map(drop).map_err(|cause| cannot_start(1, cause))
}

/// The threads for callers that did not choose their own.
struct DefaultPool {
    /// A forked child has none of its parent's threads, so it starts its own.
    process: u32,
    /// With none, the callers work alone.
    pool: Option<ThreadPool>,
}

/// It is no lock, since a fork could copy one that is held. What it has pointed to is never freed.
static DEFAULT_POOL: AtomicPtr<DefaultPool> = AtomicPtr::new(std::ptr::null_mut());

#[allow(unsafe_code)]
fn default_pool() -> Option<&'static ThreadPool> {
    loop {
        let current = DEFAULT_POOL.load(Ordering::Acquire);
        // SAFETY: the pointer is null, or comes from a box that is never freed or changed once it is stored.
        if let Some(own) = unsafe { current.as_ref() }.filter(|own| own.process == std::process::id()) {
            return own.pool.as_ref();
        }
        let new = Box::into_raw(Box::new(DefaultPool { process: std::process::id(), pool: largest_pool() }));
        if DEFAULT_POOL.compare_exchange(current, new, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread stored its own first, so nobody else has seen this box.
            drop(unsafe { Box::from_raw(new) });
        }
    }
}

/// A thread for each core, or as many as can be started with most of the address space left for the work.
fn largest_pool() -> Option<ThreadPool> {
    let variable = |name| std::env::var(name).ok()?.parse().ok().filter(|&count| count > 0);
    // Not every cluster confines a job to the cores that it was given.
    let allowed = variable("SLURM_CPUS_PER_TASK").or_else(|| variable("RAYON_NUM_THREADS"));
    let mut threads = allowed.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    while threads > 1 {
        if memory::make_room_for_threads(4.0 * STACK * threads as f64)
            && let Ok(pool) = start_pool(threads)
        {
            return Some(pool);
        }
        threads /= 2;
    }
    None
}

/// Leaves the default pool to itself, since one of its threads may never come back. Later work gets a new one.
pub fn abandon_default_pool() {
    DEFAULT_POOL.store(std::ptr::null_mut(), Ordering::Release);
}

/// How many threads work on `size` elements would get.
pub fn count(size: usize) -> usize {
    if size < WORTH_SHARING || IS_IN_A_LOCK.get() {
        1
    } else if rayon::current_thread_index().is_some() {
        rayon::current_num_threads()
    } else {
        default_pool().map_or(1, ThreadPool::current_num_threads)
    }
}

/// As [`OnceLock::get_or_init`], with `make` on this thread alone. If that shared its work, the thread would take up
/// other work while it waited, which could ask for the same cell and wait for ever.
pub fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_IN_A_LOCK.set(self.0);
        }
    }
    cell.get_or_init(|| {
        let _restore = Restore(IS_IN_A_LOCK.replace(true));
        make()
    })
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
    let shared_size = if workers > 1 { size } else { 0 };
    let mut done: Vec<_> = map(shared_size, 0..workers, work).into_iter().flatten().collect();
    done.sort_unstable_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// As [`map`], lending each call a scratch space that is made once for many pieces.
pub fn map_with<P: Send, W, T: Send>(
    size: usize,
    pieces: impl IntoIterator<Item = P>,
    scratch: impl Fn() -> W + Sync,
    job: impl Fn(&mut W, P) -> T + Sync,
) -> Vec<T> {
    let job = |scratch: &mut W, piece| {
        memory::check();
        job(scratch, piece)
    };
    if count(size) == 1 {
        let mut scratch = scratch();
        return pieces.into_iter().map(|piece| job(&mut scratch, piece)).collect();
    }
    let mut pieces = memory::collect(pieces);
    if pieces.len() < 2 {
        return pieces.pop().map(|piece| job(&mut scratch(), piece)).into_iter().collect();
    }
    in_pool(|| pieces.into_par_iter().map_init(&scratch, job).collect())
}

/// Does `job` on the pieces of an array. It is told the index at which each starts.
pub fn for_each_piece<T: Send>(values: &mut [T], job: impl Fn(usize, &mut [T]) + Sync) {
    map(values.len(), values.chunks_mut(PIECE).enumerate(), |(piece, values)| job(piece * PIECE, values));
}

/// Cuts an array into consecutive parts of these lengths, for threads to take.
pub fn parts<T>(mut array: &mut [T], lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = &mut [T]> {
    lengths.map(move |length| array.split_off_mut(..length).unwrap_or_default())
}

/// As [`memory::zeros`], for an array that will be written all over. The C library would clear it on one thread, or
/// leave it to the kernel, which interrupts all threads for each fresh page that is read before it is written.
pub fn zeros<T: bytemuck::Zeroable + Clone + Send>(len: usize) -> Vec<T> {
    if count(len) == 1 { memory::zeros(len) } else { filled(T::zeroed(), len) }
}

/// As [`memory::filled`].
pub fn filled<T: Clone + Send>(value: T, len: usize) -> Vec<T> {
    if count(len) == 1 {
        return memory::filled(value, len);
    }
    let mut values = memory::room_for(len);
    in_pool(|| values.par_extend(rayon::iter::repeat_n(value, len).with_min_len(PIECE)));
    values
}

/// Drops `items`, which together hold `size` elements. It waits for no thread that is busy with other work, and never
/// unwinds, so it may be part of another drop.
pub fn release<T: Send + 'static>(size: usize, items: Vec<T>) {
    let threads = count(size);
    if threads == 1 {
        return;
    }
    // Neighbours were made by one thread, and the C library has a lock for what each has made.
    let share = items.len().div_ceil(threads).max(1);
    if rayon::current_thread_index().is_some() {
        return in_pool(|| items.into_par_iter().with_min_len(share / 2).for_each(drop));
    }
    let mut items = items.into_iter();
    let shares = Vec::from_iter((0..threads).map(|_| Vec::from_iter(items.by_ref().take(share))));
    let shares = Arc::new(Mutex::new(shares));
    let drop_all = move || {
        let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).pop();
        std::iter::from_fn(next).for_each(drop);
    };
    if let Some(pool) = default_pool() {
        (1..threads).for_each(|_| pool.spawn(drop_all.clone()));
    }
    drop_all();
}

/// Runs `job` in the caller's pool, or else in the default one.
fn in_pool<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    let is_in_pool = rayon::current_thread_index().is_some();
    let before = TIME_SHARED.get();
    let clock = Instant::now();
    let result = if !is_in_pool && let Some(pool) = default_pool() { pool.install(job) } else { job() };
    TIME_SHARED.set(before + clock.elapsed());
    result
}

/// How long this thread has spent on work that it shared with others. The rest of its time was serial.
pub fn time_shared() -> Duration {
    TIME_SHARED.get()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_filled_by_one_thread_which_then_shares_again() {
        let counts = with_threads(3, || {
            let cell = OnceLock::new();
            let failed = crate::unwind::catch(|| Ok(*once(&cell, || crate::unwind::raise(Error::Stopped))));
            assert!(failed.is_err());
            [count(usize::MAX), *once(&cell, || count(usize::MAX)), count(usize::MAX)]
        });
        assert_eq!(counts.unwrap(), [3, 1, 3]);
    }
}
