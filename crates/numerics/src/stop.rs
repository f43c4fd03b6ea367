//! The flag that ends long work early.

use crate::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A flag that any thread can raise. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    raised: Arc<AtomicBool>,
}

impl From<Arc<AtomicBool>> for Stop {
    /// Follows a flag that something else sets, like a signal handler.
    fn from(raised: Arc<AtomicBool>) -> Self {
        Self { raised }
    }
}

impl Stop {
    /// Asks the work that holds this flag to end.
    pub fn raise(&self) {
        self.raised.store(true, Relaxed);
    }

    /// Fails with [`Error::Stopped`] once the flag is raised.
    pub fn check(&self) -> Result<()> {
        if self.raised.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }
}
