//! The flag that ends long work early.

use crate::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A flag that any thread can raise. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Asks the work that holds this flag to end.
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    /// Fails with [`Error::Stopped`] once the flag is raised.
    pub fn check(&self) -> Result<()> {
        if self.0.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }
}
