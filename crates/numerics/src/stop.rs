//! The flag that ends long work early.

use crate::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

/// A flag that any thread can raise. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    raised: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl From<Arc<AtomicBool>> for Stop {
    /// Follows a flag that something else sets, like a signal handler.
    fn from(raised: Arc<AtomicBool>) -> Self {
        Self { raised, deadline: None }
    }
}

impl Stop {
    /// Asks the work that holds this flag to end.
    pub fn raise(&self) {
        self.raised.store(true, Relaxed);
    }

    /// A clone that also counts as raised from `deadline` on.
    #[must_use]
    pub fn or_at(&self, deadline: Option<Instant>) -> Self {
        Self { raised: self.raised.clone(), deadline }
    }

    /// Fails with [`Error::Stopped`] once the flag is raised.
    pub fn check(&self) -> Result<()> {
        let late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if late || self.raised.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }
}
