//! Where each estimate of a run lies in its observable, for tables and plots alike.

use cablefield_study::{Over, Run};
use indexmap::IndexMap;

/// Where an estimate lies in the array of its observable.
pub(crate) struct Place<'a> {
    pub observable: &'a str,
    /// What the array runs over, and the estimate's coordinate. Of two, the level is the first.
    pub coordinates: Vec<(Over, f64)>,
    /// How many numbers the array has.
    pub count: usize,
}

/// The place of each estimate, by its key and in the run's order. A single number is an observable of its own.
pub(crate) fn places(run: &Run) -> IndexMap<&String, Place<'_>> {
    let single = |key| (key, Place { observable: String::as_str(key), coordinates: Vec::new(), count: 1 });
    let mut places: IndexMap<_, _> = run.observables.keys().map(single).collect();
    for (observable, array) in &run.arrays {
        for (index, key) in array.keys.iter().enumerate() {
            let level = array.levels.get(index).map(|&level| (Over::Level, level));
            let coordinates = level.into_iter().chain([(array.over, array.coordinates[index])]).collect();
            if let Some(place) = places.get_mut(key) {
                *place = Place { observable, coordinates, count: array.keys.len() };
            }
        }
    }
    places
}
