//! Runs as the points of a scan: the numbers that place them, their order, and choosing among their observables.

use crate::{Outcome, Run};
use cablefield_numerics::{Error, Result, ensure};
use indexmap::{IndexMap, IndexSet};
use std::cmp::{Ordering, Reverse};
use std::collections::HashSet;

impl Run {
    /// The model's other numbers and then `beta`, each with its name.
    pub fn numbers(&self) -> impl Iterator<Item = (&str, f64)> {
        self.parameters.iter().map(|(name, &value)| (name.as_str(), value)).chain([("beta", self.beta)])
    }

    /// One of those [numbers](Run::numbers).
    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers().find(|&(own, _)| own == name).map(|(_, value)| value)
    }

    /// Whether it has the same model and numbers.
    pub(crate) fn is_at_point_of(&self, other: &Self) -> bool {
        self.model == other.model && self.numbers().eq(other.numbers())
    }

    /// Keeps the estimates of these observables or keys, in their order, and the warnings that concern them.
    fn keep(&mut self, names: &[&str]) {
        let mut kept = IndexMap::new();
        for &name in names {
            let keys = match self.arrays.get(name) {
                Some(array) if !self.observables.contains_key(name) => array.keys.clone(),
                _ => vec![name.to_string()],
            };
            kept.extend(keys.iter().filter_map(|key| self.observables.shift_remove_entry(key)));
        }
        let dropped = std::mem::replace(&mut self.observables, kept);
        self.warnings.retain(|warning| warning.split_once(": ").is_none_or(|(key, _)| !dropped.contains_key(key)));
        self.series.retain(|key, _| !dropped.contains_key(key));
        self.maps.retain(|name, _| names.contains(&name.as_str()));
        self.arrays.retain(|_, array| array.keys.iter().any(|key| !dropped.contains_key(key)));
    }
}

/// Keeps only these observables in each outcome. A name may also be one key of an array, like `one_arm(4)`.
pub fn choose(outcomes: &mut [Outcome], names: &[impl AsRef<str>]) -> Result<()> {
    let names: Vec<&str> = names.iter().map(|name| name.as_ref().trim()).collect();
    ensure!(!names.is_empty(), "name at least one observable");
    let runs = || outcomes.iter().map(|outcome| &outcome.run);
    for &name in &names {
        if !runs().any(|run| run.observables.contains_key(name) || run.arrays.contains_key(name)) {
            return Err(not_measured(name, runs()));
        }
    }
    outcomes.iter_mut().for_each(|outcome| outcome.run.keep(&names));
    Ok(())
}

pub(crate) fn not_measured<'a>(name: &str, runs: impl Iterator<Item = &'a Run>) -> Error {
    let mut known = IndexSet::new();
    for run in runs {
        let in_arrays: HashSet<&String> = run.arrays.values().flat_map(|array| &array.keys).collect();
        let single = run.observables.keys().filter(|key| !in_arrays.contains(key));
        known.extend(single.chain(run.arrays.keys()).map(String::as_str));
    }
    Error::Unknown(format!("'{name}' was not measured: choose from {}", Vec::from_iter(known).join(", ")))
}

/// The order of two runs, each with the name of its graph: by model, size, the model's other numbers, β and seed.
pub fn compare_points((graph, run): (&str, &Run), (other_graph, other): (&str, &Run)) -> Ordering {
    let by_graph = (&run.model, run.vertices, graph).cmp(&(&other.model, other.vertices, other_graph));
    let by_numbers = run.numbers().partial_cmp(other.numbers()).unwrap_or(Ordering::Equal);
    by_graph.then(by_numbers).then(run.seed.cmp(&other.seed))
}

/// Runs in [that order](compare_points).
pub fn in_order(runs: &[(String, Run)]) -> Vec<&(String, Run)> {
    let mut sorted = Vec::from_iter(runs);
    sorted.sort_by(|(graph, run), (other_graph, other)| compare_points((graph, run), (other_graph, other)));
    sorted
}

/// The names of the numbers that differ among these runs: that with the most values first, and in a tie `beta`.
pub fn scanned(runs: &[(String, Run)]) -> Vec<&str> {
    let mut values = IndexMap::from([("beta", HashSet::new())]);
    for (name, value) in runs.iter().flat_map(|(_, run)| run.numbers()) {
        values.entry(name).or_default().insert(value.to_bits());
    }
    values.retain(|_, distinct| distinct.len() > 1);
    values.sort_by_cached_key(|_, distinct| Reverse(distinct.len()));
    values.into_keys().collect()
}
