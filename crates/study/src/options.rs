//! What a run is asked to do.

use cablefield_explore::Field;
use cablefield_graph::{Level, Point};
use cablefield_numerics::{Error, Result, Stop, ensure, invalid};
use cablefield_sample::{Model, Update};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

/// Each level has a series of its own in every chain.
const MOST_LEVELS: usize = 10_000;

/// An observable of the user's own: a function of the field.
pub type Custom = Arc<dyn Fn(&Field) -> Result<f64> + Send + Sync>;

/// An observable of the user's own with several numbers, which come from one call.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*, cablefield_study::*}; }
/// use cablefield::{CustomArray, Gff, Graph, RunOptions, Study};
///
/// let moments = CustomArray::new("moments", &[2], |field| field.at(4).map(|value| vec![value, value * value]));
/// let options = RunOptions { custom_arrays: vec![moments], seed: Some(1), ..Default::default() };
/// let run = Gff::new(&Graph::named("box:3x3")?, 1.0)?.run(&options)?;
/// assert!(run["moments[1]"].z_score(0.25).abs() < 4.0);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct CustomArray {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    pub(crate) function: Arc<ArrayFunction>,
}

type ArrayFunction = dyn Fn(&Field) -> Result<Vec<f64>> + Send + Sync;

impl CustomArray {
    /// The observable whose numbers `function` gives, with the last index of `shape` running fastest. Their keys are
    /// like `name[2,0]`; with an empty shape there is one number, whose key is the name.
    pub fn new(
        name: &str,
        shape: &[usize],
        function: impl Fn(&Field) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.to_string(), shape: shape.to_vec(), function: Arc::new(function) }
    }
}

/// How observables are estimated. Both ways have the same means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Estimators {
    /// From all translations of a torus, and with Villain's spin wave integrated out, wherever that is valid and wins.
    /// A store that was begun with the plain ones goes on with those.
    #[default]
    Auto,
    /// From the points that were named, assuming nothing of the law.
    Plain,
}

impl std::str::FromStr for Estimators {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "plain" => Ok(Self::Plain),
            _ => Err(invalid!("unknown estimator '{name}': choose auto or plain")),
        }
    }
}

/// How the clusters of a run are drawn. Both ways have the same law, and one seed gives other numbers on each.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*, cablefield_study::*}; }
/// use cablefield::{Gff, Graph, Route, RunOptions, Study};
///
/// let options = RunOptions { radius: vec![2.0, 4.0], sweeps: Some(500), seed: Some(1), ..Default::default() };
/// let run = Gff::new(&Graph::named("box:49^7")?, 1.0)?.run(&options)?;
/// assert_eq!(run.route, Route::Lazy);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Route {
    /// The lazy one where it is open and pays, judged from the request alone. A stored task goes on by its own.
    #[default]
    Auto,
    /// Only the cluster of x is drawn, and only until the answers are known. It gives `one_arm`, `connected`,
    /// `cluster_volume` and `cluster_size`, for loops and for the free field with no mass, in a box of any size with a
    /// zero boundary.
    Lazy,
    /// Each sweep has a field on the whole graph.
    Whole,
}

impl Route {
    /// That of a file which names none.
    pub(crate) fn whole() -> Self {
        Self::Whole
    }

    pub(crate) fn is_whole(&self) -> bool {
        *self == Self::Whole
    }
}

impl std::str::FromStr for Route {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "lazy" => Ok(Self::Lazy),
            "whole" => Ok(Self::Whole),
            _ => Err(invalid!("unknown route '{name}': choose auto, lazy or whole")),
        }
    }
}

/// Is told of each batch of sweeps that a chain has measured.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

/// The options of a run. It stops at the first of its limits, and with none after 10,000 sweeps.
#[derive(Clone, Default)]
pub struct RunOptions {
    /// The seed. Without one, one is drawn and reported.
    pub seed: Option<u64>,
    /// The number of measured sweeps of each chain. For an exact sampler a sweep is an independent field.
    pub sweeps: Option<u64>,
    /// The relative error to reach, of the first observable. With no other limit, sweeps are capped at 10⁷.
    pub rel_error: Option<f64>,
    /// The time to stop after.
    pub time: Option<Duration>,
    /// The number of sweeps before measuring. Without it, each chain finds its own.
    pub warmup: Option<u64>,
    /// The number of chains, which start cold and hot in turn; 2 unless given.
    pub chains: Option<usize>,
    /// What a sweep does.
    pub update: Update,
    /// Names from [`OBSERVABLES`](crate::OBSERVABLES). Without them, a few that suit the other options.
    pub observe: Option<Vec<String>>,
    /// How they are estimated.
    pub estimator: Estimators,
    /// Whether one cluster is drawn, or whole fields.
    pub route: Route,
    /// Further observables, with their names.
    pub custom: Vec<(String, Custom)>,
    /// Further observables that have several numbers each.
    pub custom_arrays: Vec<CustomArray>,
    /// The point x of an observable; the graph's centre unless given.
    pub at: Option<Point>,
    /// Averages the observables of x over the vertices within this distance of it; on a lattice, in the sup norm.
    pub around: Option<f64>,
    /// The point that correlations and connections are relative to, in place of the boundary; or one side of a crossing.
    pub from: Vec<Point>,
    /// The other side of a crossing.
    pub to: Vec<Point>,
    /// The radii of `one_arm` and `chemical_distance`, and the distances of a profile or of `vortex_correlation`.
    pub radius: Vec<f64>,
    /// The thresholds at which `cluster_volume` and `capacity` give their tails.
    pub threshold: Vec<f64>,
    /// Clusters are above this level, and not by sign.
    pub level: Option<f64>,
    /// Further levels. With several in all, an observable that has a level gives a number for each, from the same fields.
    pub levels: Vec<f64>,
    /// The levels of the two-valued set; ±π/2 unless given.
    pub band: Option<[f64; 2]>,
    /// Further levels as people write them, like `-2lambda`. Each model puts in its own β, so one scan can follow λ.
    pub written_levels: Vec<Level>,
    /// The same, in place of `band`.
    pub written_band: Option<[Level; 2]>,
    /// Measures the observables of a point at all vertices, and averages them by distance.
    pub profile: bool,
    /// Measures the observables of a point at all vertices, one by one.
    pub map: bool,
    /// Keeps the measurements in the result, beside their estimates.
    pub keep_series: bool,
    /// Ends the work early: a run with an error, and a [`Scan`](crate::Scan) with what it has.
    pub stop: Stop,
    /// Follows the run.
    pub progress: Option<Progress>,
}

impl RunOptions {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.sweeps != Some(0), "the number of sweeps must be at least 1");
        ensure!(
            (1..=10_000).contains(&self.chain_count()),
            "the number of chains must be from 1 to 10,000, not {}",
            self.chain_count()
        );
        if let Some(error) = self.rel_error {
            ensure!(
                error > 0.0 && error < 1.0,
                "the relative error must be between 0 and 1, like 0.01 for 1%, not {error}"
            );
        }
        if let Some(around) = self.around {
            ensure!(around >= 0.0 && around.is_finite(), "--around must be finite and at least 0, not {around}");
            ensure!(!self.profile, "a profile has no point x to average around: leave out --around or --profile");
        }
        for &radius in &self.radius {
            ensure!(radius >= 0.0 && radius.is_finite(), "a radius must be finite and at least 0, not {radius}");
        }
        for &threshold in &self.threshold {
            ensure!(
                threshold > 0.0 && threshold.is_finite(),
                "a threshold must be finite and above 0, not {threshold}"
            );
        }
        let levels = self.all_levels().len();
        ensure!(levels <= MOST_LEVELS, "a run takes at most {MOST_LEVELS} levels, not {levels}");
        Ok(())
    }

    /// Its `level`, `levels` and `written_levels`, with 0 in place of −0.
    pub(crate) fn all_levels(&self) -> Vec<Level> {
        let plain = self.level.iter().chain(&self.levels).map(|&level| Level::Value(level));
        let unsigned = |level| match level {
            Level::Value(value) => Level::Value(value + 0.0),
            Level::Lambdas(count) => Level::Lambdas(count + 0.0),
        };
        plain.chain(self.written_levels.iter().copied()).map(unsigned).collect()
    }

    /// Those as numbers, for a model.
    pub(crate) fn levels_for(&self, model: &dyn Model) -> Result<Vec<f64>> {
        self.all_levels().into_iter().map(|level| level.on(model.graph(), model.beta())).collect()
    }

    /// The levels of the two-valued set, if they are given in either way.
    pub(crate) fn given_band(&self) -> Option<[Level; 2]> {
        self.written_band.or(self.band.map(|band| band.map(Level::Value)))
    }

    /// Whether there are observables of the user's own.
    pub(crate) fn has_custom(&self) -> bool {
        !self.custom.is_empty() || !self.custom_arrays.is_empty()
    }

    /// The number of chains.
    pub fn chain_count(&self) -> usize {
        self.chains.unwrap_or(2)
    }

    /// The most sweeps that each chain will measure, if there is a limit on that.
    pub fn most_sweeps(&self) -> Option<u64> {
        match (self.sweeps, self.time, self.rel_error) {
            (Some(sweeps), ..) => Some(sweeps),
            (None, Some(_), _) => None,
            (None, None, Some(_)) => Some(10_000_000),
            (None, None, None) => Some(10_000),
        }
    }

    /// How many sweeps each chain will measure, unless another limit may come first.
    pub fn known_sweeps(&self) -> Option<u64> {
        if self.rel_error.is_some() || self.time.is_some() { None } else { self.most_sweeps() }
    }
}
