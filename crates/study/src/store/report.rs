//! Merging stores into results, without their graphs and while their jobs still run.

use super::{Entry, Shelf, Store};
use crate::Outcome;
use cablefield_numerics::{Result, ensure, invalid, threads};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::path::Path;

/// A task, and each store that may have chains of it, with the most that were ever asked for there.
struct Wanted<'a> {
    entry: Entry,
    places: Vec<(&'a Path, usize)>,
}

/// The outcome of every task that was asked for in these stores, from the furthest copy of each chain.
///
/// Tasks that differ in their model or their seed are kept apart. Stores that disagree in any other way about one task
/// are refused.
pub fn report(stores: &[impl AsRef<Path>], keep_series: bool) -> Result<Vec<Outcome>> {
    let (mut wanted, mut labelled) = (IndexMap::<String, Wanted>::new(), HashMap::new());
    for folder in stores.iter().map(AsRef::as_ref) {
        for (identity, (entry, chains)) in tasks_of(folder)? {
            let Wanted { entry: merged, places } =
                wanted.entry(identity).or_insert_with(|| Wanted { entry: entry.clone(), places: Vec::new() });
            places.push((folder, chains));
            let namesake =
                labelled.entry(entry.definition.label()).or_insert_with(|| (entry.definition.clone(), folder));
            for (earlier, place) in [(&merged.definition, places[0].0), (&namesake.0, namesake.1)] {
                entry.definition.check_continues(earlier).map_err(|differences| {
                    invalid!("{} and {} hold different studies: {differences}", place.display(), folder.display())
                })?;
            }
            let (limits, own) = (&mut merged.limits, entry.limits);
            (limits.chains, limits.sweeps) = (limits.chains.max(own.chains), limits.sweeps.max(own.sweeps));
            limits.rel_error = limits.rel_error.into_iter().chain(own.rel_error).reduce(f64::min);
        }
    }
    threads::queue(usize::MAX, wanted.into_values().collect(), |wanted| gather(wanted, keep_series))
        .into_iter()
        .collect()
}

/// The tasks of a store as they were last asked for, and in that order, each with the most chains it ever had.
fn tasks_of(folder: &Path) -> Result<IndexMap<String, (Entry, usize)>> {
    let mut tasks = IndexMap::<_, (Entry, usize)>::new();
    for entry in Store(folder).requests()?.into_iter().rev().flat_map(|request| request.1.tasks.into_iter().rev()) {
        let chains = entry.limits.chains;
        let most = &mut tasks.entry(entry.definition.identity()).or_insert((entry, 0)).1;
        *most = chains.max(*most);
    }
    ensure!(!tasks.is_empty(), "there is no store at {}: give a folder that `run --store` made", folder.display());
    tasks.reverse();
    Ok(tasks)
}

fn gather(Wanted { entry, places }: Wanted, keep_series: bool) -> Result<Outcome> {
    let furthest = |chain: usize| {
        let load = |&(folder, _): &(&Path, usize)| {
            let shelf = Shelf { folder, definition: &entry.definition, checkpoint_every: None };
            shelf.load(chain).map(|found| found.map(|(record, _)| record)).transpose()
        };
        let copies = places.iter().filter_map(load).collect::<Result<Vec<_>>>()?;
        Ok(copies.into_iter().max_by_key(|record| record.steps()))
    };
    let chains = places.iter().map(|place| place.1).max().unwrap_or(0);
    let records = threads::queue(usize::MAX, (0..chains).collect(), furthest).into_iter().filter_map(Result::transpose);
    Ok(Outcome::new(&entry, &Vec::from_iter(0..entry.limits.chains), records.collect::<Result<_>>()?, keep_series))
}
