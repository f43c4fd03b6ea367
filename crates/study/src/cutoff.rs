//! When work must end before it is done: the user stops it, another chain fails, or its time is up.

use crate::RunOptions;
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, Stop};
use std::time::{Duration, Instant};

/// A round that was misjudged may overrun the deadline by this much, so that the chains end at one length.
const GRACE: Duration = Duration::from_secs(1);

/// All the chains of one invocation have the same flags and the same deadline.
#[derive(Clone)]
pub(crate) struct Cutoff {
    user: Stop,
    /// Raised when one chain fails, so that the error does not wait for the others.
    failure: Stop,
    deadline: Option<Instant>,
    /// For chains that keep abreast and have a share of the time, the end of that share.
    pub end_of_turn: Option<Instant>,
}

impl Cutoff {
    /// Starts the clock.
    pub fn new(options: &RunOptions) -> Self {
        let deadline = options.time.and_then(|time| Instant::now().checked_add(time));
        Self { user: options.stop.clone(), failure: Stop::default(), deadline, end_of_turn: None }
    }

    /// For the first of `turns` that divide the time that is left equally.
    pub fn first_of(&self, turns: usize) -> Self {
        let now = Instant::now();
        let end_of_turn = self.deadline.map(|deadline| now + deadline.saturating_duration_since(now) / turns as u32);
        Self { end_of_turn, ..self.clone() }
    }

    /// Whether the work must end, whatever the time.
    pub fn is_stopped(&self) -> bool {
        self.user.check().is_err() || self.failure.check().is_err()
    }

    /// Whether the work must end, or its time is up.
    pub fn has_come(&self) -> bool {
        self.is_stopped() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether a chain must pause now, though its round is not over. A warm-up keeps to its turn. Rounds of measuring
    /// are planned to fit the turn, so only the deadline cuts one short.
    pub fn interrupts(&self, is_measuring: bool, now: Instant) -> bool {
        let limit = match (self.end_of_turn, is_measuring) {
            (None, _) => self.deadline,
            (Some(end_of_turn), false) => Some(end_of_turn),
            (Some(_), true) => self.deadline.and_then(|deadline| deadline.checked_add(GRACE)),
        };
        self.is_stopped() || limit.is_some_and(|limit| now >= limit)
    }

    /// Does a part of the work, and ends all the others if it fails.
    pub fn watch<T>(&self, part: impl FnOnce() -> Result<T>) -> Result<T> {
        catch(part).inspect_err(|_| self.failure.raise())
    }
}
