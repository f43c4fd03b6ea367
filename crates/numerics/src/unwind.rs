//! Errors that arise far below any `Result`: memory runs out, or a solver fails in the middle of a sweep.
//!
//! [`raise`] unwinds the stack as a panic does, freeing what the work holds and passing through the thread pool, and
//! [`catch`] turns that back into an `Err`. The command, every call from Python and the main calls of the library stand
//! in a `catch`, so the code between needs no `?`.

use crate::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The calls of [`catch`] that are under way, on any thread.
static CATCHING: AtomicUsize = AtomicUsize::new(0);

/// Does `job`, and returns an error if it runs out of memory or a solver fails in it.
///
/// Drawing, exploring and running do this themselves. It is needed around the calls that return no `Result`, like
/// `Chain::step`, which otherwise panic. What `job` was changing when it failed may be half changed.
pub fn catch<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    CATCHING.fetch_add(1, Relaxed);
    let outcome = catch_unwind(AssertUnwindSafe(job));
    CATCHING.fetch_sub(1, Relaxed);
    outcome.unwrap_or_else(|payload| match payload.downcast::<Error>() {
        Ok(error) => Err(*error),
        Err(panic) => resume_unwind(panic),
    })
}

/// What `known` holds, which is worked out in a [`catch`] if it is empty. No lock is held meanwhile, so threads may share
/// the work.
pub fn remembered<T>(known: &OnceLock<T>, work_out: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = known.get() {
        return Ok(value);
    }
    let value = catch(work_out)?;
    Ok(known.get_or_init(|| value))
}

/// Ends the work in hand, so that the nearest [`catch`] returns `error`.
#[cold]
pub fn raise(error: Error) -> ! {
    assert!(CATCHING.load(Relaxed) > 0, "{error}");
    resume_unwind(Box::new(error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::threads;

    #[test]
    fn an_error_crosses_the_pool_and_a_panic_stays_one() {
        let fail_once = |piece| if piece == 77 { raise(Error::Stopped) } else { piece };
        let outcome = threads::with_threads(3, || catch(|| Ok(threads::map(usize::MAX, 0..100, fail_once))));
        assert_eq!(outcome, Ok(Err(Error::Stopped)));
        assert!(catch_unwind(|| catch::<()>(|| panic!("a bug"))).is_err());
    }
}
