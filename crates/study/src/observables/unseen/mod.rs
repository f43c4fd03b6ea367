//! Events that may be too rare for a run to see, and large enough to matter.
//!
//! A series can look healthy and yet lack an event that moves its mean by many errors: its chance times its size. An
//! estimator lists those that it knows of, and the error allows for the greatest
//!
//! ```text
//! size × min(1/N, a bound on its chance).
//! ```
//!
//! N is the number of independent samples: an event that is likelier than 1/N would have been seen. It is at most a third
//! of the sweeps, since one that has a chance of 3/n is still missed in n sweeps one time in twenty. In the cold the
//! bound is tiny, and the error stays precise.
//!
//! A winding or a vortex is no such event for a smooth function of the spins under a constant boundary. If it is likely
//! enough to matter, the spin waves move that function about as far in every sweep. It is one once they are
//! integrated out. Such an estimator lists all that can move it, so the sum of those allowances bounds what its series
//! lacks, however few events that has.

mod flips;
mod sectors;
pub(super) mod vortices;

use crate::estimate::ROUNDING_OF_SUMS;
pub(super) use flips::{Flips, flip_of_point};
pub(super) use sectors::other_sector;
use serde::{Deserialize, Serialize};

/// An event with less chance than this is left out.
const LEAST_CHANCE: f64 = 1e-30;

/// An allowance below this share of the error is left out: the series shows many changes as large as the event.
const DROWNED: f64 = 1.0 / 3.0;

/// A rare event. In a sweep that has it, an estimate's measurement differs by `factor`·|estimate|^`power`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unseen {
    factor: f64,
    power: i32,
    /// A bound on its chance in a sweep.
    chance: f64,
}

impl Unseen {
    pub fn of_size(size: f64, chance: f64) -> Self {
        Self::times_power(size, 0, chance)
    }

    pub fn times_mean(factor: f64, chance: f64) -> Self {
        Self::times_power(factor, 1, chance)
    }

    pub fn times_power(factor: f64, power: i32, chance: f64) -> Self {
        Self { factor, power, chance: chance.min(1.0) }
    }

    fn size(&self, estimate: f64) -> f64 {
        self.factor * estimate.abs().powi(self.power)
    }

    fn allowance(&self, estimate: f64, sweeps: f64, tau: f64) -> f64 {
        self.size(estimate) * self.chance.min(rarest_seen(sweeps, tau))
    }

    fn outweighs(&self, other: &Self) -> bool {
        self.power == other.power && self.factor >= other.factor && self.chance >= other.chance
    }
}

/// Those of the events that can be the greatest in some run.
pub(super) fn greatest(events: impl IntoIterator<Item = Unseen>) -> Vec<Unseen> {
    let mut kept: Vec<Unseen> = Vec::new();
    for event in events {
        if event.chance >= LEAST_CHANCE && !kept.iter().any(|known| known.outweighs(&event)) {
            kept.retain(|known| !event.outweighs(known));
            kept.push(event);
        }
    }
    kept
}

/// 1/N.
fn rarest_seen(sweeps: f64, tau: f64) -> f64 {
    (2.0 * tau).max(3.0) / sweeps
}

/// The most that the events can add to a mean, if all are known to be too rare for this many sweeps.
pub(crate) fn bound_on_effect(events: &[Unseen], estimate: f64, sweeps: f64) -> Option<f64> {
    let are_rare = events.iter().all(|event| event.chance < rarest_seen(sweeps, 0.5));
    are_rare.then(|| events.iter().map(|event| event.size(estimate) * event.chance).sum())
}

/// The error of an estimate from this many sweeps, with its allowance for the events.
pub(crate) fn with_allowance(error: f64, events: &[Unseen], estimate: f64, sweeps: f64, tau: f64) -> f64 {
    let allowance = events.iter().map(|event| event.allowance(estimate, sweeps, tau)).fold(0.0, f64::max);
    if allowance < DROWNED * error { error } else { error.hypot(allowance) }
}

/// The error of an estimate that nothing but these events can move, from that of the few which were `seen`.
pub(crate) fn error_with_all_events(seen: f64, events: &[Unseen], estimate: f64, sweeps: f64, tau: f64) -> f64 {
    let allowance: f64 = events.iter().map(|event| event.allowance(estimate, sweeps, tau)).sum();
    seen.hypot(allowance).max(ROUNDING_OF_SUMS * estimate.abs())
}
