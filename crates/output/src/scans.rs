//! The tidy tables of scans: their estimates, and their crossings.

use crate::places::{Place, places};
use crate::{Column, Table};
use cablefield_study::{Crossings, Estimate, ModelSpec, Over, Run, in_order};
use indexmap::IndexSet;

struct Row<'a> {
    graph: &'a String,
    run: &'a Run,
    key: &'a String,
    estimate: &'a Estimate,
    observable: &'a str,
    /// Its radius, distance, level, state or axis, each with that word.
    coordinates: Vec<(&'static str, f64)>,
}

/// The observables in the order in which they were asked for, and each by its coordinates.
fn rows_of<'a>((graph, run): &'a (String, Run)) -> Vec<Row<'a>> {
    let row = |(key, Place { mut observable, mut coordinates, .. }): (&'a String, Place<'a>)| {
        // An array of the user's own has no column for its index.
        if coordinates.iter().any(|&(over, _)| over == Over::Index) {
            observable = key;
            coordinates.clear();
        }
        // The axes of `helicity_modulus` keep their keys, since that name alone is their mean.
        if run.observables.contains_key(observable) {
            observable = key;
        }
        coordinates.extend(run.level.map(|level| (Over::Level, level)));
        let coordinates = coordinates.into_iter().map(|(over, value)| (over.name(), value)).collect();
        Row { graph, run, key, estimate: &run.observables[key], observable, coordinates }
    };
    let mut rows: Vec<Row> = places(run).into_iter().map(row).collect();
    for array in rows.chunk_by_mut(|a, b| a.observable == b.observable) {
        array.sort_by(|a, b| a.coordinates.partial_cmp(&b.coordinates).unwrap_or(std::cmp::Ordering::Equal));
    }
    rows
}

/// Whole numbers, unless one is missing.
fn counts(values: impl Iterator<Item = Option<usize>> + Clone) -> Column<'static> {
    let whole: Option<Column> = values.clone().collect();
    whole.unwrap_or_else(|| values.map(|value| value.map_or(f64::NAN, |value| value as f64)).collect())
}

/// The values of one of a model's numbers.
fn numbers(name: &str, values: impl Iterator<Item = Option<f64>> + Clone) -> Column<'static> {
    if ModelSpec::is_whole(name) {
        counts(values.map(|value| value.map(|value| value as usize)))
    } else {
        values.map(|value| value.unwrap_or(f64::NAN)).collect()
    }
}

/// `estimate`: a row for each number that a run estimated, with the name of its graph. The rows are
/// [sorted](in_order). The models' numbers, and the radius or the like, have a column if any row has one.
pub fn run_table(runs: &[(String, Run)]) -> Table<'static> {
    let rows: Vec<Row> = in_order(runs).into_iter().flat_map(rows_of).collect();
    let columns = [
        ("model", rows.iter().map(|row| row.run.model.clone()).collect()),
        ("graph", rows.iter().map(|row| row.graph.clone()).collect()),
        ("beta", rows.iter().map(|row| row.run.beta).collect()),
        ("observable", rows.iter().map(|row| row.observable.to_string()).collect()),
        ("mean", rows.iter().map(|row| row.estimate.mean).collect()),
        ("error", rows.iter().map(|row| row.estimate.error.unwrap_or(f64::NAN)).collect()),
        ("tau", rows.iter().map(|row| row.estimate.tau).collect()),
        ("rhat", rows.iter().map(|row| row.estimate.rhat).collect()),
        ("sweeps", rows.iter().map(|row| row.run.sweeps as usize).collect()),
        ("chains", rows.iter().map(|row| row.run.chains).collect()),
        ("seed", rows.iter().map(|row| row.run.seed.to_string()).collect()),
        ("variance", rows.iter().map(|row| row.estimate.variance).collect()),
        ("key", rows.iter().map(|row| row.key.clone()).collect()),
        ("side", counts(rows.iter().map(|row| row.run.side))),
        ("vertices", counts(rows.iter().map(|row| row.run.vertices))),
    ];
    let mut table = Table::new("estimate", columns);
    for name in IndexSet::<&str>::from_iter(rows.iter().flat_map(|row| row.run.parameters.keys()).map(String::as_str)) {
        table.columns.push((name.to_string(), numbers(name, rows.iter().map(|row| row.run.number(name)))));
    }
    for name in IndexSet::<&str>::from_iter(rows.iter().flat_map(|row| &row.coordinates).map(|&(name, _)| name)) {
        let coordinate = |row: &Row| row.coordinates.iter().find(|own| own.0 == name).map_or(f64::NAN, |own| own.1);
        table.columns.push((name.to_string(), rows.iter().map(coordinate).collect()));
    }
    table
}

/// `crossing`: a row for each two successive sizes that cross.
pub fn crossing_table(found: &Crossings) -> Table<'static> {
    let pairs = || found.pairs.iter();
    let columns = [
        ("model", pairs().map(|pair| pair.model.clone()).collect()),
        ("observable", pairs().map(|_| found.observable.clone()).collect()),
        ("smaller", pairs().map(|pair| pair.graphs[0].clone()).collect()),
        ("larger", pairs().map(|pair| pair.graphs[1].clone()).collect()),
        ("smaller_side", counts(pairs().map(|pair| pair.sides[0]))),
        ("larger_side", counts(pairs().map(|pair| pair.sides[1]))),
        ("along", pairs().map(|_| found.along.clone()).collect()),
        ("crossing", pairs().map(|pair| pair.crossing).collect()),
        ("error", pairs().map(|pair| pair.error.unwrap_or(f64::NAN)).collect()),
        ("value", pairs().map(|pair| pair.value).collect()),
        ("value_error", pairs().map(|pair| pair.value_error.unwrap_or(f64::NAN)).collect()),
        ("chi2", pairs().map(|pair| pair.chi2).collect()),
        ("dof", pairs().map(|pair| pair.dof).collect()),
    ];
    let mut table = Table::new("crossing", columns);
    for name in IndexSet::<&str>::from_iter(pairs().flat_map(|pair| pair.fixed.keys()).map(String::as_str)) {
        let values = pairs().map(|pair| pair.fixed.get(name).copied());
        table.columns.push((name.to_string(), numbers(name, values)));
    }
    table
}
