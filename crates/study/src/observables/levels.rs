//! Observables at several levels. All levels are questions about one field, so their sets nest in every sweep.
//!
//! An observable is written for one level, and [`at_each_level`] makes an array of it. Where the free field's entry
//! levels answer for all levels in one pass, its entry then [replaces the measuring](in_one_pass).

use super::entry::Reads;
use super::{Estimator, Setting, Snapshot};
use crate::Array;
use crate::layout::Quantity;
use cablefield_explore::Origin;
use cablefield_numerics::{Result, ensure};

/// The estimator that `at_one_level` makes; with several levels, one that has its quantities for each in turn.
pub(super) fn at_each_level(
    setting: &Setting,
    at_one_level: impl Fn(&Setting) -> Result<Estimator>,
) -> Result<Estimator> {
    let levels = &setting.probe.levels;
    if levels.len() < 2 {
        return at_one_level(setting);
    }
    ensure!(!setting.options.map, "--map takes one level");
    let mut parts = Vec::new();
    for &level in levels.iter() {
        let probe = setting.probe.at_level(level);
        let estimator = at_one_level(&Setting { probe: &probe, ..*setting });
        parts.push((probe, estimator.map_err(|error| error.within(format_args!("at level {level}")))?));
    }

    let (_, first) = &parts[0];
    let written = setting.options.all_levels();
    let array = match &first.array {
        Some(inner) => inner.at_levels(setting.name, &written, levels),
        None => Array::of_levels(setting.name, &written, levels),
    };
    let conventions = first.conventions.clone();
    let unnamed = parts.iter().flat_map(|(_, estimator)| &estimator.quantities);
    let quantities = unnamed.zip(&array.keys).map(|(own, key)| Quantity { name: key.clone(), ..own.clone() }).collect();
    let estimator = Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        parts.iter().try_for_each(|(probe, estimator)| (estimator.measure)(&snapshot.with_probe(probe), rows))
    });
    Ok(Estimator { array: Some(array), conventions, ..estimator })
}

/// Whether there are several levels, and the model's fields have entry levels from this origin.
pub(super) fn has_one_pass(setting: &Setting, origin: Origin) -> bool {
    setting.probe.levels.len() > 1 && origin.check_entry_levels(setting.model).is_ok()
}

/// The estimator with one number for each level, which `measure` gives for all the levels at once.
pub(super) fn in_one_pass(
    setting: &Setting,
    each: Estimator,
    measure: impl Fn(&Snapshot, &[f64]) -> Result<Vec<f64>> + Send + Sync + 'static,
) -> Estimator {
    let levels = setting.probe.levels.clone();
    Estimator {
        measure: Box::new(move |snapshot, rows| {
            measure(snapshot, &levels)?.into_iter().for_each(|number| rows.push(&[number]));
            Ok(())
        }),
        ..each
    }
}

/// For each level, 1 if its first passage set has what enters at `entry`, and else 0.
pub(super) fn has_entered(entry: f64, levels: &[f64]) -> Vec<f64> {
    levels.iter().map(|&level| f64::from(entry >= level)).collect()
}
