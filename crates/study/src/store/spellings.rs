//! One point of a store for numbers that differ only by rounding, like 1.14 and 1.1400000000000001.
//!
//! A chain's draws depend on every bit of β and of the model's other numbers. So a task takes the spelling with which its
//! point was begun, and goes on with those chains.

use super::definition::rounded;
use super::{Definition, Store};
use crate::observables::lazy;
use crate::{Estimators, Route, Task};
use cablefield_numerics::Result;
use indexmap::IndexMap;
use std::collections::HashMap;

impl Store {
    /// Each task as this store spells it, if that differs: as its stored point, or else as the first task at that point.
    /// It also takes the plain estimators, if the store has those, and the route of its stored point.
    pub fn respelled(&self, tasks: &[Task]) -> Result<Vec<Option<Task>>> {
        let mut stored = HashMap::<String, Vec<Definition>>::new();
        for request in self.requests()? {
            let namesakes = stored.entry(request.definition.rounded()).or_default();
            if namesakes.iter().all(|known| known.name() != request.definition.name()) {
                namesakes.push(request.definition);
            }
        }
        let is_plain = self.is_plain()?;
        let mut firsts = HashMap::new();
        let respell = |task: &Task| {
            let graph = task.model.graph();
            let own_numbers = task.spec.numbers();
            let point = rounded(task.spec.beta, &own_numbers);
            let spellings = stored.get(&point).into_iter().flatten();
            let spellings = spellings.filter(|known| known.is_on(graph) && known.layout.model == task.spec.model);
            let furthest = self.furthest(spellings.collect())?;
            let has_choice =
                || task.options.route == Route::Auto && lazy::obstacle(task.model(), &task.options).is_none();
            let route = match furthest {
                Some(stored) if has_choice() => stored.layout.route,
                _ => task.options.route,
            };
            let (beta, numbers) = match furthest {
                Some(Definition { layout, .. }) => (layout.beta, layout.numbers.clone()),
                None => {
                    let first = firsts.entry((graph.fingerprint_with_boundary(), task.spec.model.clone(), point));
                    first.or_insert_with(|| (task.spec.beta, own_numbers.clone())).clone()
                }
            };
            let estimator = if is_plain { Estimators::Plain } else { task.options.estimator };
            let has_own_options = estimator == task.options.estimator && route == task.options.route;
            if beta == task.spec.beta && numbers == own_numbers && has_own_options {
                return Ok(None);
            }
            let spec = numbers.iter().try_fold(task.spec.at(beta), |spec, (name, &value)| spec.with(name, value))?;
            let mut respelled = task.with(&spec)?;
            respelled.options.estimator = estimator;
            respelled.options.route = route;
            Ok(Some(respelled))
        };
        tasks.iter().map(respell).collect()
    }

    /// The model's other numbers, if the store was begun in format 1. That had one value of each, and so left them out
    /// of the names of its files.
    pub fn first_numbers(&self) -> Result<Option<IndexMap<String, f64>>> {
        let first = self.requests()?.into_iter().next().map(|request| request.definition);
        Ok(first.filter(Definition::has_short_name).map(|definition| definition.layout.numbers))
    }

    /// Format 1 may have a point in several spellings. That whose first chain has come furthest goes on.
    fn furthest<'a>(&self, spellings: Vec<&'a Definition>) -> Result<Option<&'a Definition>> {
        if let [only] = spellings[..] {
            return Ok(Some(only));
        }
        let mut progress = Vec::new();
        for definition in spellings {
            let reached = self.load(definition, 0)?.map(|(record, _)| (record.sweeps, record.steps()));
            progress.push((reached, definition));
        }
        Ok(progress.into_iter().max_by_key(|&(reached, _)| reached).map(|(_, definition)| definition))
    }
}
