//! One point of a store for βs that differ only by rounding, like 1.14 and 1.1400000000000001.
//!
//! A chain's draws depend on every bit of β. So a task takes the β with which its point was begun, and goes on with
//! those chains.

use super::definition::rounded;
use super::{Definition, Store};
use crate::Task;
use cablefield_numerics::Result;
use std::collections::HashMap;

impl Store {
    /// The β that each task has in this store: that of its stored point, or else of the first task at that point.
    pub fn betas_of(&self, tasks: &[Task]) -> Result<Vec<f64>> {
        let mut stored = HashMap::<String, Vec<Definition>>::new();
        for request in self.requests()? {
            let namesakes = stored.entry(rounded(request.definition.layout.beta)).or_default();
            if namesakes.iter().all(|known| known.name() != request.definition.name()) {
                namesakes.push(request.definition);
            }
        }
        let mut firsts = HashMap::new();
        let beta_of = |task: &Task| {
            let graph = task.model.graph();
            let beta = task.model.beta();
            let spellings = stored.get(&rounded(beta)).into_iter().flatten().filter(|known| known.is_on(graph));
            let first = *firsts.entry((graph.fingerprint_with_boundary(), rounded(beta))).or_insert(beta);
            Ok(self.furthest_beta(spellings.collect())?.unwrap_or(first))
        };
        tasks.iter().map(beta_of).collect()
    }

    /// Format 1 may have a point in several spellings. That whose first chain has come furthest goes on.
    fn furthest_beta(&self, spellings: Vec<&Definition>) -> Result<Option<f64>> {
        if let [only] = spellings[..] {
            return Ok(Some(only.layout.beta));
        }
        let mut progress = Vec::new();
        for definition in spellings {
            let reached = self.load(definition, 0)?.map(|(record, _)| (record.sweeps, record.steps()));
            progress.push((reached, definition.layout.beta));
        }
        Ok(progress.into_iter().max_by_key(|&(reached, _)| reached).map(|(_, beta)| beta))
    }
}
