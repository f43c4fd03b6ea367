//! What is needed to read the records of a run. It is data, so that a store can be read without its graph or its model.

use crate::formula::Formula;
use crate::observables::Unseen;
use crate::observables::lazy::WORK_OF_A_CLUSTER;
use crate::{Array, Over, Route};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The edition of the observables' meanings. Raise it when one changes, and give that observable's estimator the new
/// number as its `since`, wherever its numbers differ.
pub(crate) const EDITION: u32 = 3;

/// What a run is of, and what each series of its records means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub model: String,
    pub weight: String,
    pub beta: f64,
    /// The model's other numbers.
    #[serde(default)]
    pub numbers: IndexMap<String, f64>,
    pub seed: u64,
    pub update: String,
    /// Lazy or whole.
    #[serde(default = "Route::whole", skip_serializing_if = "Route::is_whole")]
    pub route: Route,
    pub vertices: usize,
    /// The first side of a lattice.
    #[serde(default)]
    pub side: Option<usize>,
    /// The level of the options, if they have just one.
    #[serde(default)]
    pub level: Option<f64>,
    #[serde(flatten)]
    pub contents: Contents,
}

impl Layout {
    /// About the work of one sweep, in vertices.
    pub fn sweep_size(&self) -> usize {
        if self.route == Route::Lazy { WORK_OF_A_CLUSTER } else { self.vertices }
    }
}

/// What a run measures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Contents {
    /// One for each series.
    #[serde(rename = "observables")]
    pub quantities: Vec<Quantity>,
    /// The observable of each map.
    pub maps: Vec<String>,
    /// The observables that have several quantities. Format 1 lacks them: see [`Contents::arrays`].
    pub arrays: Option<IndexMap<String, Array>>,
    /// Sentences on what the numbers mean here.
    #[serde(default)]
    pub conventions: Vec<String>,
    /// The [`EDITION`] that measured them; 0 in format 1.
    #[serde(default)]
    pub edition: u32,
    /// The observables that meant something else here before some edition, each with that edition.
    #[serde(default)]
    pub since: IndexMap<String, u32>,
}

/// One number that a run estimates, less the way to measure it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quantity {
    /// Its key in a run.
    pub name: String,
    /// The numbers in a row of its series.
    pub width: usize,
    /// Whether it is 0 or 1.
    pub is_event: bool,
    /// The estimate, from the mean row.
    pub formula: Formula,
    /// Whether it is constant by construction.
    #[serde(default)]
    pub is_fixed: bool,
    /// Whether it is constant by construction but for its `unseen` events.
    #[serde(default)]
    pub is_fixed_but_for_unseen: bool,
    /// Whether all that moves it is among its `unseen` events, so that they bound its error where the series shows too
    /// few of them.
    #[serde(default)]
    pub knows_all_events: bool,
    /// It is measured once in this many sweeps, and its series repeats that row until the next time.
    #[serde(default = "every_sweep")]
    pub period: u64,
    /// Whether nothing is known of how large a measurement can be, so that a heavy tail may go on beyond what was seen.
    #[serde(default)]
    pub has_open_tail: bool,
    /// Whether it only comes beside what was asked for. A store that lacks it can still be extended.
    #[serde(default)]
    pub is_extra: bool,
    /// The events that would change it, and may be too rare for a run to see.
    #[serde(default)]
    pub unseen: Vec<Unseen>,
}

fn every_sweep() -> u64 {
    1
}

impl Quantity {
    /// A function of the means of what is measured.
    pub fn new(name: &str, formula: Formula) -> Self {
        Self {
            name: name.to_string(),
            width: formula.width(),
            is_event: false,
            formula,
            is_fixed: false,
            is_fixed_but_for_unseen: false,
            knows_all_events: false,
            period: 1,
            has_open_tail: false,
            is_extra: false,
            unseen: Vec::new(),
        }
    }

    /// The mean of one number.
    pub fn mean(name: &str) -> Self {
        Self::new(name, Formula::Mean)
    }

    /// The chance of an event.
    pub fn event(name: &str) -> Self {
        Self { is_event: true, ..Self::mean(name) }
    }
}

impl Contents {
    /// The observables that have several quantities.
    pub fn arrays(&self) -> IndexMap<String, Array> {
        let keys = self.quantities.iter().map(|quantity| quantity.name.as_str());
        self.arrays.clone().unwrap_or_else(|| Array::in_keys_of_format_1(keys))
    }

    /// The first quantity of an observable, if it is measured.
    pub fn first_of(&self, observable: &str) -> Option<&Quantity> {
        let named = |key: &str| self.quantities.iter().find(|quantity| quantity.name == key);
        named(observable).or_else(|| named(self.arrays().get(observable)?.keys.first()?))
    }

    /// The keys of the quantities that were asked for. An array over the states has its name in their place, since a
    /// scan may vary their number.
    pub fn asked(&self) -> Vec<String> {
        let arrays = self.arrays();
        let over_states: Vec<_> = arrays.iter().filter(|(_, array)| array.over == Over::State).collect();
        let mut keys = Vec::new();
        for quantity in self.quantities.iter().filter(|quantity| !quantity.is_extra) {
            let array = over_states.iter().find(|(_, array)| array.keys.contains(&quantity.name));
            keys.push(array.map_or(&quantity.name, |&(name, _)| name).clone());
        }
        keys.dedup();
        keys
    }

    /// The observables that the `older` contents measured in another sense than these do.
    pub fn changed_since<'a>(&'a self, older: &'a Self) -> impl Iterator<Item = &'a str> {
        let differs = |(name, since): &(&String, &u32)| **since > older.edition && older.first_of(name).is_some();
        self.since.iter().filter(differs).map(|(name, _)| name.as_str())
    }
}
