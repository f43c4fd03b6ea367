//! How far one chain has come, and what it has measured. Every result is worked out from records alone, whether they
//! were made in this process, came from another, or were read from a store.

use crate::map::Batches;
use cablefield_numerics::series::Series;
use cablefield_sample::Warming;

#[derive(Default)]
pub(crate) struct Record {
    /// The chain's number within its task.
    pub chain: usize,
    pub is_exact: bool,
    pub warming: Warming,
    /// The measured sweeps.
    pub sweeps: u64,
    /// The number of sweeps at which the relative error is tested next; 0 if it is not.
    pub goal: u64,
    /// One for each observable.
    pub series: Vec<Series>,
    /// One for each map, from the first measured sweep on.
    pub maps: Vec<Batches>,
}

impl Record {
    /// All its sweeps. Of two records of one chain, that with more contains the other.
    pub fn steps(&self) -> u64 {
        self.warming.steps + self.sweeps
    }
}
