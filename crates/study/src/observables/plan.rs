//! All that a run measures in a sweep.

use super::entry::Rows;
use super::lazy::{self, LazyPlan};
use super::{Estimator, Probe, Reads, Setting, Snapshot, TABLE, names, own, point};
use crate::layout::{Contents, EDITION};
use crate::record::Record;
use crate::{Route, RunOptions};
use cablefield_numerics::{Error, Result, ensure};
use cablefield_sample::Model;
use std::collections::HashSet;

pub(crate) struct Plan {
    pub probe: Probe,
    pub contents: Contents,
    estimators: Vec<Estimator>,
    /// Whether a sweep's cluster estimate is wanted.
    pub uses_clusters: bool,
    /// On the lazy route, this measures in place of the estimators.
    pub lazy: Option<LazyPlan>,
}

impl Plan {
    pub fn new(model: &dyn Model, options: &RunOptions) -> Result<Self> {
        let route = lazy::choose(model, options)?;
        let probe = Probe::new(model, options)?;
        let mut named = Vec::new();
        for name in names(model, options) {
            let estimator = look_up(&Setting { name, model, options, probe: &probe });
            named.push((name, estimator.map_err(|error| error.within(format_args!("observable {name}")))?));
        }
        named.extend(options.custom.iter().map(|(name, function)| (name.as_str(), own::number(name, function))));
        for custom in &options.custom_arrays {
            named.push((&custom.name, own::array(custom)?));
        }

        let mut contents = contents_of(&named)?;
        contents.conventions.extend(probe.around.get().cloned());
        if route == Route::Lazy {
            contents.conventions.push(lazy::NOTE.to_string());
        }
        ensure!(
            options.around.is_none() || probe.around.get().is_some(),
            "--around needs an observable of a point, like cos, connected or one_arm"
        );
        ensure!(
            !options.map || !contents.maps.is_empty(),
            "a map needs an observable of a point, like cos or connected"
        );
        let estimators: Vec<Estimator> = named.into_iter().map(|(_, estimator)| estimator).collect();
        let uses_clusters = estimators.iter().any(|estimator| estimator.reads == Reads::Clusters);
        let lazy = if route == Route::Lazy { Some(LazyPlan::new(model, options, &probe)?) } else { None };
        Ok(Self { probe, contents, estimators, uses_clusters, lazy })
    }

    /// Adds one sweep to the series of each quantity, and to the batches of each map.
    pub fn measure(&self, snapshot: &Snapshot, record: &mut Record) -> Result<()> {
        // The update counts its own periods from the start of the warm-up too.
        let steps = record.steps() + 1;
        let width = record.series.iter().map(|series| series.width()).sum();
        let is_first = record.latest.len() != width;
        record.latest.resize(width, 0.0);
        let mut rest = &mut record.latest[..];
        let mut maps = record.maps.iter_mut();
        for estimator in &self.estimators {
            let (unfilled, others) = rest.split_at_mut(estimator.quantities.iter().map(|own| own.width).sum());
            rest = others;
            let map = estimator.map.as_ref().and_then(|fixed| {
                let batches = maps.next()?;
                batches.fixed.words_mut().copy_from_slice(fixed.words());
                Some(batches)
            });
            if is_first || estimator.quantities.iter().any(|quantity| steps.is_multiple_of(quantity.period)) {
                (estimator.measure)(snapshot, &mut Rows { unfilled, map })?;
            }
        }
        record.push_latest();
        Ok(())
    }
}

fn look_up(setting: &Setting) -> Result<Estimator> {
    let row = if point::higher_rate(setting.name).is_some() { point::COS3.name } else { setting.name };
    let Some(observable) = TABLE.iter().find(|observable| observable.name == row) else {
        let known: Vec<&str> = TABLE.iter().map(|observable| observable.name).collect();
        return Err(Error::Unknown(format!("no such observable: choose from {}", known.join(", "))));
    };
    let estimator = (observable.estimator)(setting)?;
    ensure!(
        estimator.reads == Reads::Field || setting.model.as_soup().is_none(),
        "it is about spins, and a loop soup has none: try occupation, connected, one_arm or cluster_size"
    );
    Ok(estimator)
}

fn contents_of(named: &[(&str, Estimator)]) -> Result<Contents> {
    let mut contents = Contents { edition: EDITION, ..Contents::default() };
    let arrays = contents.arrays.insert(Default::default());
    for (name, estimator) in named {
        contents.quantities.extend(estimator.quantities.iter().cloned());
        if let Some(array) = &estimator.array {
            ensure!(arrays.insert(name.to_string(), array.clone()).is_none(), "{name} is asked for twice");
        }
        if estimator.map.is_some() {
            contents.maps.push(name.to_string());
        }
        if let Some(edition) = estimator.since {
            contents.since.insert(name.to_string(), edition);
        }
        for convention in &estimator.conventions {
            if !contents.conventions.contains(convention) {
                contents.conventions.push(convention.clone());
            }
        }
    }
    let mut keys = HashSet::new();
    for quantity in &contents.quantities {
        ensure!(keys.insert(&quantity.name), "{} is asked for twice", quantity.name);
    }
    Ok(contents)
}
