//! What all the chains of one invocation share: when to end.

use crate::RunOptions;
use cablefield_numerics::{Result, Stop};
use std::time::Instant;

pub(crate) struct Session {
    user: Stop,
    /// Raised when one chain fails, so that the error does not wait for the others.
    failure: Stop,
    pub deadline: Option<Instant>,
}

impl Session {
    /// Starts the clock.
    pub fn new(options: &RunOptions) -> Self {
        let deadline = options.time.and_then(|time| Instant::now().checked_add(time));
        Self { user: options.stop.clone(), failure: Stop::default(), deadline }
    }

    /// Whether the work must end, whatever the time.
    pub fn is_stopped(&self) -> bool {
        self.user.check().is_err() || self.failure.check().is_err()
    }

    /// Whether the work must end, or its time is up.
    pub fn is_over(&self) -> bool {
        self.is_stopped() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Passes a result on, and ends all work if it is an error.
    pub fn watch<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|_| self.failure.raise())
    }
}
