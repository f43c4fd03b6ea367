//! Merging stores into results, without their graphs and while their jobs still run.

use super::{Definition, Request, Store};
use crate::Outcome;
use crate::record::Record;
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, invalid, threads};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::path::Path;

/// A point of a study, and each place that may have chains of it.
struct Wanted<'a> {
    request: Request,
    places: Vec<Place<'a>>,
}

/// A store, and one spelling of a point's numbers in it.
struct Place<'a> {
    folder: &'a Path,
    definition: Definition,
    /// The most chains that were ever asked for there.
    chains: usize,
}

/// The outcome of every task that was asked for in these stores, from the furthest copy of each chain.
///
/// Tasks that differ in their model or their seed are kept apart, and those whose numbers agree to twelve digits are one.
/// Stores that disagree in any other way about one task are refused.
pub fn report(stores: &[impl AsRef<Path>], keep_series: bool) -> Result<Vec<Outcome>> {
    let mut points = IndexMap::<String, Wanted>::new();
    let mut rows = HashMap::<String, (Definition, &Path)>::new();
    for folder in stores.iter().map(AsRef::as_ref) {
        for (point, wanted) in points_of(folder)? {
            let definition = &wanted.request.definition;
            let (namesake, its_folder) = rows.entry(definition.label()).or_insert_with(|| (definition.clone(), folder));
            check_agree(definition, folder, namesake, its_folder)?;
            if let Some(known) = points.get_mut(&point) {
                known.absorb(wanted)?;
            } else {
                points.insert(point, wanted);
            }
        }
    }
    let gather = |wanted: Wanted| wanted.gather(keep_series);
    catch(|| threads::queue(usize::MAX, points.into_values().collect(), gather).into_iter().collect())
}

fn check_agree(definition: &Definition, folder: &Path, earlier: &Definition, its_folder: &Path) -> Result<()> {
    definition.check_continues(earlier).map_err(|differences| {
        invalid!("{} and {} hold different studies: {differences}", its_folder.display(), folder.display())
    })
}

/// The points of a store as they were last asked for, and in that order.
fn points_of(folder: &Path) -> Result<IndexMap<String, Wanted<'_>>> {
    let mut points = IndexMap::<String, Wanted>::new();
    for request in Store::new(folder, None).requests()?.into_iter().rev() {
        let place = Place { folder, definition: request.definition.clone(), chains: request.limits.chains };
        let places =
            &mut points.entry(request.definition.point()).or_insert(Wanted { request, places: Vec::new() }).places;
        match places.iter_mut().find(|known| known.definition.name() == place.definition.name()) {
            Some(known) => known.chains = known.chains.max(place.chains),
            None => places.push(place),
        }
    }
    ensure!(!points.is_empty(), "there is no store at {}: give a folder that `run --store` made", folder.display());
    points.reverse();
    Ok(points)
}

impl Wanted<'_> {
    /// Takes in the same point of another store, and wants the most that either does.
    fn absorb(&mut self, other: Self) -> Result<()> {
        check_agree(
            &other.request.definition,
            other.places[0].folder,
            &self.request.definition,
            self.places[0].folder,
        )?;
        let limits = &mut self.request.limits;
        let theirs = other.request.limits;
        limits.chains = limits.chains.max(theirs.chains);
        limits.sweeps = limits.sweeps.max(theirs.sweeps);
        limits.rel_error = limits.rel_error.into_iter().chain(theirs.rel_error).reduce(f64::min);
        if other.request.definition.layout.contents.edition > self.request.definition.layout.contents.edition {
            self.request.definition = other.request.definition;
        }
        self.places.extend(other.places);
        Ok(())
    }

    /// The copy of a chain that has come furthest.
    fn furthest(&self, chain: usize) -> Result<Option<Record>> {
        let mut copies = Vec::new();
        for Place { folder, definition, .. } in &self.places {
            let expected = self.request.definition.spelled_as(definition);
            if let Some((record, _)) = Store::new(folder, None).load(&expected, chain)? {
                copies.push(record);
            }
        }
        Ok(copies.into_iter().max_by_key(|record| (record.sweeps, record.steps())))
    }

    fn gather(self, keep_series: bool) -> Result<Outcome> {
        let chains = self.places.iter().map(|place| place.chains).max().unwrap_or(0);
        let found = threads::queue(usize::MAX, (0..chains).collect(), |chain| self.furthest(chain));
        let records = found.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        Ok(Outcome::new(&self.request, &Vec::from_iter(0..self.request.limits.chains), records, keep_series))
    }
}
