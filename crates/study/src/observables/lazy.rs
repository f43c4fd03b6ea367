//! The lazy route: the observables of one cluster, from a loop soup that is drawn only as that cluster grows.
//!
//! An observable's entry in the table still says what its quantities are, and where it has no meaning. This file only
//! measures them in another way, and says when that is possible and when it pays.

use super::{Probe, names};
use crate::{Route, RunOptions};
use cablefield_explore::{LazyBox, LazyCluster, LazySoup};
use cablefield_graph::Point;
use cablefield_numerics::{Error, Key, Result, invalid, memory, threads};
use cablefield_sample::{Bridges, LoopSoup, Model, Update};
use std::ops::Range;

/// What a result says of it.
pub(super) const NOTE: &str = "the lazy route grew one cluster at a time, with no box in memory; --route whole draws whole fields, of the same law";

/// A cluster takes about as long as a sweep over this many vertices.
pub(crate) const WORK_OF_A_CLUSTER: usize = 1 << 10;

/// In two or more dimensions, the clusters of a greater intensity than this fill a share of the box.
const CRITICAL_INTENSITY: f64 = 0.5;

/// One vertex of a cluster takes as long as about this many vertices of a whole field: in the plane, and above it.
const COST_OF_A_VERTEX: [f64; 2] = [1000.0, 30.0];

/// Starting a cluster takes as long as about this many of its vertices.
const LEAST_GROWN: f64 = 10.0;

/// A vertex of a cluster takes at least this much memory.
const LEAST_BYTES_A_VERTEX: f64 = 32.0;

/// What an observable asks of the cluster of x.
#[derive(Clone, Copy, PartialEq)]
enum Question {
    Reach,
    Join,
    Volume,
    Length,
}

const QUESTIONS: [(&str, Question); 4] = [
    ("one_arm", Question::Reach),
    ("connected", Question::Join),
    ("cluster_volume", Question::Volume),
    ("cluster_size", Question::Length),
];

impl Question {
    fn of(name: &str) -> Option<Self> {
        QUESTIONS.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    fn all_of(model: &dyn Model, options: &RunOptions) -> Vec<Self> {
        names(model, options).into_iter().filter_map(Self::of).collect()
    }
}

/// The intensity of the loop soup whose clusters are the model's, if there is one.
fn intensity(model: &dyn Model) -> Option<f64> {
    match model.bridges() {
        Bridges::Brownian if model.is_gaussian() => Some(0.5),
        _ => model.as_soup().map(LoopSoup::intensity),
    }
}

/// Why a run cannot take the lazy route, if it cannot.
pub(crate) fn obstacle(model: &dyn Model, options: &RunOptions) -> Option<String> {
    let Some(intensity) = intensity(model) else {
        return Some("it is for loops, and for gff with no mass".to_string());
    };
    if !model.graph().is_zero_box() {
        return Some("it needs a box of unit edges, held at 0 on its outer layer and nowhere else".to_string());
    }
    let given = [
        (!options.all_levels().is_empty(), "--level"),
        (options.around.is_some(), "--around"),
        (options.profile, "--profile"),
        (options.map, "--map"),
        (options.update != Update::Auto, "--update"),
        (options.has_custom(), "observable of your own"),
    ];
    if let Some((_, option)) = given.iter().find(|(is_given, _)| *is_given) {
        return Some(format!("it takes no {option}"));
    }
    let names = names(model, options);
    let other = names.iter().find(|name| Question::of(name).is_none());
    if let Some(other) = other.or(names.is_empty().then_some(&"none")) {
        let known = QUESTIONS.map(|known| known.0).join(", ");
        return Some(format!("it gives {known}, and not {other}: choose from those with --observe"));
    }
    let takes_all = Question::all_of(model, options).contains(&Question::Length);
    if takes_all && intensity > CRITICAL_INTENSITY && model.graph().is_too_large_to_build() {
        return Some(format!(
            "cluster_size takes all of a cluster, which above the intensity {CRITICAL_INTENSITY} can fill a share of \
             the box: try cluster_volume"
        ));
    }
    None
}

/// The route of a run. It depends on the request alone, so every shard and every worker finds the same.
pub(super) fn choose(model: &dyn Model, options: &RunOptions) -> Result<Route> {
    let graph = model.graph();
    match (options.route, obstacle(model, options)) {
        (Route::Lazy, Some(obstacle)) => Err(invalid!("the lazy route is closed to this run: {obstacle}")),
        (Route::Auto, Some(obstacle)) if graph.is_too_large_to_build() => Err(Error::TooLarge(format!(
            "a box of {:.3e} vertices is past the limit of 2^31 for whole fields in memory, and the lazy route is \
             closed to this run: {obstacle}",
            graph.vertex_count() as f64
        ))),
        (Route::Lazy, None) => Ok(Route::Lazy),
        (Route::Auto, None) if graph.is_too_large_to_build() || pays(model, options) => Ok(Route::Lazy),
        _ => graph.build().map(|()| Route::Whole),
    }
}

/// Whether every question is likely to be answered sooner than a whole field is drawn.
fn pays(model: &dyn Model, options: &RunOptions) -> bool {
    let dimension = model.graph().lattice().map_or(0, |lattice| lattice.sides().len());
    if dimension < 2 {
        return false;
    }
    // Above the plane, a cluster that fills no share of the box is far smaller than that in the mean.
    let is_small = intensity(model).is_some_and(|intensity| intensity <= CRITICAL_INTENSITY);
    if dimension > 2 && is_small {
        return true;
    }
    let affordable = model.graph().vertex_count() as f64 / COST_OF_A_VERTEX[usize::from(dimension > 2)];
    // About how many vertices it grows, if the cluster is large.
    let grown = |question: Question| match question {
        Question::Reach => greatest(&options.radius).powi(2),
        Question::Volume => greatest(&options.threshold),
        Question::Join => {
            let x = options.at.unwrap_or(model.graph().center().into());
            let distance = options.from.first().and_then(|&from| model.graph().distance(x, from).ok());
            distance.unwrap_or(0.0).powi(2)
        }
        Question::Length => f64::INFINITY,
    };
    Question::all_of(model, options).into_iter().all(|question| LEAST_GROWN + grown(question) <= affordable)
}

fn greatest(list: &[f64]) -> f64 {
    list.iter().copied().fold(0.0, f64::max)
}

/// All that a run measures of each cluster.
pub(crate) struct LazyPlan {
    law: LazyBox,
    x: Point,
    from: Option<Point>,
    questions: Vec<Question>,
    radii: Vec<f64>,
    thresholds: Vec<f64>,
}

impl LazyPlan {
    /// The plan of a run that has no [`obstacle`], and whose observables have been checked.
    pub(super) fn new(model: &dyn Model, options: &RunOptions, probe: &Probe) -> Result<Self> {
        let intensity = intensity(model).expect("another model is an obstacle");
        let questions = Question::all_of(model, options);
        if intensity > CRITICAL_INTENSITY && questions.contains(&Question::Volume) {
            let volume = greatest(&options.threshold);
            memory::require(volume * LEAST_BYTES_A_VERTEX, format_args!("a cluster of {volume:e} vertices"))?;
        }
        Ok(Self {
            law: LazyBox::new(model.graph(), intensity).map_err(|error| error.within("the lazy route"))?,
            x: probe.at(model),
            from: probe.from.first().copied(),
            questions,
            radii: options.radius.clone(),
            thresholds: options.threshold.clone(),
        })
    }

    /// A number for each quantity, from each of these sweeps of a chain. They are shared among the threads, and each gives
    /// up if `check` fails.
    pub fn measure(
        &self,
        chain: Key,
        sweeps: Range<u64>,
        check: &(dyn Fn() -> Result<()> + Sync),
    ) -> Vec<Result<Vec<f64>>> {
        let points = Vec::from_iter(self.from.into_iter().chain([self.x]));
        let key = chain.named("lazy");
        let work = (sweeps.end - sweeps.start) as usize * WORK_OF_A_CLUSTER;
        let fresh_soup = || LazySoup::new(&self.law, key, &points, check);
        threads::map_with(work, sweeps, fresh_soup, |soup, sweep| {
            check()?;
            soup.renew(key.with(sweep));
            self.answers(soup)
        })
    }

    fn answers(&self, soup: &mut LazySoup) -> Result<Vec<f64>> {
        let mut cluster = LazyCluster::new(soup, self.x)?;
        let mut answers = Vec::new();
        for question in &self.questions {
            match question {
                Question::Reach => {
                    for &radius in &self.radii {
                        answers.push(cluster.reaches(soup, radius)?.into());
                    }
                }
                Question::Volume => {
                    for &threshold in &self.thresholds {
                        answers.push(cluster.has_volume(soup, threshold)?.into());
                    }
                }
                Question::Join => {
                    let from = self.from.expect("nothing is joined to a zero boundary, so that has been refused");
                    answers.push(LazyCluster::joins(soup, self.x, from)?.into());
                }
                Question::Length => answers.push(cluster.length(soup)?),
            }
        }
        Ok(answers)
    }
}
