//! From the records of some chains to a [`Run`], and to the verdict on whether they have done what was asked.

use crate::layout::Layout;
use crate::map::Merger;
use crate::record::{Record, Unsettled, remember_their_starts, slowest_tau};
use crate::{Bins, Estimate, Map, Run};
use cablefield_numerics::gamma::{self, Linearised, Rows};
use cablefield_sample::Update;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// `rel_error` is first tested after this many sweeps. It needs this many independent samples too, because stopping
/// when a noisy error happens to be small would make errors too small.
const FIRST_LOOK: u64 = 200;

/// Under tempering, an autocorrelation time within this factor of the longest is taken to be the longest.
const NEARLY_AS_SLOW: f64 = 4.0;

/// A list of missing chains names this many.
const MOST_NAMED: usize = 8;

/// How much was asked for. Unlike all other options, these may change from one invocation to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub chains: usize,
    pub sweeps: Option<u64>,
    pub rel_error: Option<f64>,
}

/// The number of sweeps that all these chains have measured.
pub(crate) fn common_sweeps(records: &[&Record]) -> u64 {
    records.iter().map(|record| record.sweeps).min().unwrap_or(0)
}

/// Where the relative error is tested next. A chain that lags skips the tests that another has already seen fail.
pub(crate) fn next_look(records: &[&Record]) -> u64 {
    records.iter().map(|record| record.goal.max(record.sweeps)).fold(FIRST_LOOK, u64::max)
}

fn are_exact(records: &[&Record]) -> bool {
    records.iter().any(|record| record.is_exact)
}

fn kind_of_rows(records: &[&Record]) -> Rows {
    if are_exact(records) { Rows::Independent } else { Rows::Correlated }
}

impl Layout {
    fn linearise(&self, records: &[&Record], index: usize) -> Linearised {
        let series: Vec<_> = records.iter().map(|record| &record.series[index]).collect();
        let formula = self.contents.quantities[index].formula;
        let mut linearised = gamma::linearise(&series, &|means| formula.at(means), kind_of_rows(records));
        if self.update == Update::Tempering.name() {
            // Trades between cold rungs are quick and climbs are slow, so the Γ method may close its window too early.
            // An observable that is nearly as slow as the slowest mode is taken to be as slow.
            let analysis = &mut linearised.analysis;
            let slower = slowest_tau(records) / analysis.tau;
            if (1.0..NEARLY_AS_SLOW).contains(&slower) {
                analysis.tau *= slower;
                analysis.error *= slower.sqrt();
            }
        }
        linearised
    }

    /// How many times longer the chains must be for the first observable to have the `wanted` relative error.
    pub fn shortfall(&self, records: &[&Record], wanted: f64) -> f64 {
        if Unsettled::about(records).is_some_and(Unsettled::may_pass) {
            return f64::INFINITY;
        }
        let analysis = self.linearise(records, 0).analysis;
        let (estimate, _) = Estimate::judge(&analysis, &self.contents.quantities[0], kind_of_rows(records));
        let Some(error) = estimate.error else { return f64::INFINITY };
        let excess = error / (wanted * estimate.mean.abs()).max(f64::MIN_POSITIVE);
        let samples = analysis.rows as f64 / (2.0 * estimate.tau);
        excess.powi(2).max(FIRST_LOOK as f64 / samples)
    }

    /// The run of these records, which may come in any order and repeat, and what it lacks for the chains of `share`
    /// to meet the limits.
    pub fn summarise(
        &self,
        limits: &Limits,
        share: &[usize],
        records: Vec<Record>,
        keep_series: bool,
    ) -> (Run, Option<String>) {
        let mut records: Vec<&Record> = records.iter().filter(|record| record.steps() > 0).collect();
        records.sort_by_key(|record| (record.chain, Reverse(record.steps())));
        records.dedup_by_key(|record| record.chain);
        let sweeps = common_sweeps(&records);
        let at_cap = limits.sweeps.is_some_and(|most| sweeps >= most);
        let may_look = at_cap || sweeps == next_look(&records);
        let is_precise = may_look && limits.rel_error.is_some_and(|wanted| self.shortfall(&records, wanted) <= 1.0);
        let imprecision = match limits.rel_error {
            Some(wanted) if !is_precise => {
                Some(format!("the relative error {wanted} was not reached in {sweeps} sweeps"))
            }
            _ => None,
        };

        let is_absent = |chain: &usize| records.binary_search_by_key(chain, |record| record.chain).is_err();
        let absent: Vec<usize> = share.iter().copied().filter(is_absent).collect();
        let mut lacks = Vec::new();
        if !absent.is_empty() {
            lacks.push(name_absent(&absent, limits.chains));
        }
        if records.iter().any(|record| record.sweeps == 0) {
            lacks.push("a chain has not got past its warm-up".to_string());
        } else if !(records.is_empty() || at_cap || is_precise) {
            let short = limits.sweeps.map(|most| format!("only {sweeps} of {most} sweeps are done"));
            lacks.extend(imprecision.clone().or(short));
        }

        let mut warnings = lacks.clone();
        if at_cap {
            warnings.extend(imprecision);
        }
        let longest = records.iter().map(|record| record.sweeps).max().unwrap_or(0);
        if longest > sweeps {
            warnings.push(format!("the chains have from {sweeps} to {longest} sweeps, and all of those are used"));
        }
        if share.len() < limits.chains {
            warnings.push(format!(
                "this shard has {} of the {} chains: `report` merges them",
                share.len(),
                limits.chains
            ));
        }
        let missing = (!lacks.is_empty()).then(|| lacks.join(", and "));
        (self.run(&records, warnings, keep_series), missing)
    }

    fn run(&self, records: &[&Record], mut warnings: Vec<String>, keep_series: bool) -> Run {
        let unsettled = Unsettled::about(records);
        warnings.extend(unsettled.map(|doubt| doubt.warning(&self.update)));
        // If nothing has been measured, the run's own warning says why.
        let has_measured = records.iter().any(|record| record.sweeps > 0);
        let mut observables = IndexMap::new();
        let mut series = IndexMap::new();
        for (index, observable) in self.contents.quantities.iter().enumerate() {
            let linearised = self.linearise(records, index);
            let (estimate, warning) = Estimate::judge(&linearised.analysis, observable, kind_of_rows(records));
            if keep_series {
                series.insert(observable.name.clone(), Bins::new(linearised, &estimate));
            }
            if has_measured {
                warnings.extend(warning.map(|warning| format!("{}: {warning}", observable.name)));
            }
            let mut error = if unsettled.is_some() { None } else { estimate.error };
            if error.is_some_and(|error| error > 0.0) && remember_their_starts(records, estimate.tau) {
                error = None;
                let name = &observable.name;
                warnings
                    .push(format!("{name}: so many chains need a longer warm-up, since tau is {:.1}", estimate.tau));
            }
            observables.insert(observable.name.clone(), Estimate { error, ..estimate });
        }
        let mut maps = IndexMap::new();
        for (index, name) in self.contents.maps.iter().enumerate() {
            let chains: Vec<_> = records.iter().filter_map(|record| record.maps.get(index)).collect();
            let mut map = Merger::new(&chains, self.contents.first_of(name)).map(self.vertices);
            if unsettled.is_some() || (!are_exact(records) && observables.values().any(Estimate::chains_disagree)) {
                map.error = None;
                warnings.push(format!("the map of {name} has no errors, since the chains disagree or drift"));
            } else if has_measured {
                warnings.extend(explain_map(name, &map));
            }
            maps.insert(name.clone(), map);
        }
        Run {
            model: self.model.clone(),
            weight: self.weight.clone(),
            beta: self.beta,
            parameters: self.numbers.clone(),
            side: self.side,
            level: self.level,
            vertices: Some(self.vertices),
            seed: self.seed,
            update: if are_exact(records) { "exact" } else { &self.update }.to_string(),
            route: self.route,
            chains: records.len(),
            warmup: records
                .iter()
                .filter(|record| record.warming.is_over())
                .map(|record| record.warming.steps)
                .max()
                .unwrap_or(0),
            sweeps: common_sweeps(records),
            warnings,
            conventions: self.contents.conventions.clone(),
            observables,
            arrays: self.contents.arrays(),
            maps,
            series,
        }
    }
}

/// Why a map lacks errors, if it does.
fn explain_map(name: &str, map: &Map) -> Option<String> {
    let Some(errors) = &map.error else {
        return Some(format!("the map of {name} has too few batches to give errors: run longer"));
    };
    let withheld = errors.iter().filter(|error| error.is_nan()).count();
    (withheld > 0).then(|| {
        format!("the map of {name} has no error at {withheld} vertices, where it changed too seldom: run longer")
    })
}

fn name_absent(absent: &[usize], chains: usize) -> String {
    let named = absent.iter().take(MOST_NAMED).map(usize::to_string).collect::<Vec<_>>().join(", ");
    match absent.len() {
        count if count == chains => "no chain has begun".to_string(),
        1 => format!("chain {named} of {chains} is missing"),
        ..=MOST_NAMED => format!("chains {named} of {chains} are missing"),
        count => format!("{count} of {chains} chains are missing, among them {named}"),
    }
}
