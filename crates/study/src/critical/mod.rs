//! From a scan to a critical point: where the curves of an observable cross, for each two successive sizes.

mod pair;
mod polynomial;
mod text;

use crate::points::{in_order, scanned};
use crate::{Estimate, Run};
use cablefield_numerics::{Error, Result, ensure, invalid};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// How to find [`crossings`].
#[derive(Clone, Debug, Default)]
pub struct CrossingOptions {
    /// The number that the curves run along, like `beta` or `leave`. Unless given, it is the one with the most values.
    pub along: Option<String>,
    /// Multiplies the observable by this power of the side L. Unless given, `correlation_length` is divided by L,
    /// `helicity_modulus` is multiplied by L^(d − 2), and the others are not scaled.
    pub power: Option<f64>,
}

/// The crossings of one observable in a scan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crossings {
    /// The observable as it was scaled, like `correlation_length/L`.
    pub observable: String,
    /// The number that the curves run along.
    pub along: String,
    /// One for each two successive sizes that cross, and for each value of the other numbers.
    pub pairs: Vec<Crossing>,
    /// The curves that were fitted.
    pub curves: Vec<SizeCurve>,
    /// The means that were left out, and the sizes that have no crossing.
    pub warnings: Vec<String>,
}

/// Where the curves of two sizes cross. There is no correction for finite size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crossing {
    /// The model's name.
    pub model: String,
    /// The numbers of the model that are the same along the curves.
    pub fixed: IndexMap<String, f64>,
    /// The smaller graph and the larger.
    pub graphs: [String; 2],
    /// Their sides, if they are lattices.
    pub sides: [Option<usize>; 2],
    /// The β, or other number, at which they cross.
    pub crossing: f64,
    /// Its standard error, if the scan can support one. If not, a warning says why.
    pub error: Option<f64>,
    /// The scaled observable there.
    pub value: f64,
    /// Its standard error.
    pub value_error: Option<f64>,
    /// The χ² of both fits together.
    pub chi2: f64,
    /// Its degrees of freedom.
    pub dof: usize,
    /// The fit of each size.
    pub fits: [Fit; 2],
    /// What must be known before using the numbers.
    pub warnings: Vec<String>,
}

/// The weighted polynomial through one size's means near a crossing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// Its degree, from 1 to 3.
    pub degree: usize,
    /// The places of the first and the last mean that it fits.
    pub range: [f64; 2],
    /// Its χ².
    pub chi2: f64,
    /// The number of those means, less that of its coefficients.
    pub dof: usize,
    /// Points on it, to draw.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub line: Vec<[f64; 2]>,
}

/// The scaled means of one graph along the scanned number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SizeCurve {
    /// The model's name.
    pub model: String,
    /// The numbers of the model that are the same along it.
    pub fixed: IndexMap<String, f64>,
    /// The name of the graph.
    pub graph: String,
    /// Its side, if it is a lattice.
    pub side: Option<usize>,
    /// The means, at increasing places.
    pub means: Vec<Mean>,
}

/// A point of a [`SizeCurve`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mean {
    /// The β, or other number.
    pub at: f64,
    /// The scaled mean.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
}

/// Where an observable's curves cross, for each two successive sizes among these runs, each with the name of its graph.
/// It fails, with the reasons, if no two cross.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*, cablefield_study::*}; }
/// use cablefield::{CrossingOptions, Graph, RunOptions, Study, Vectors, crossings};
///
/// let options = RunOptions { observe: Some(vec!["binder".into()]), seed: Some(1), ..Default::default() };
/// let mut runs = Vec::new();
/// for name in ["torus:4x4", "torus:16x16"] {
///     for beta in [0.40, 0.42, 0.44, 0.46] {
///         runs.push((name.to_string(), Vectors::on(&Graph::named(name)?, beta, 1)?.run(&options)?));
///     }
/// }
/// let found = crossings(&runs, "binder", &CrossingOptions::default())?;
/// assert!((found.pairs[0].crossing - 0.4407).abs() < 0.02);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
pub fn crossings(runs: &[(String, Run)], observable: &str, options: &CrossingOptions) -> Result<Crossings> {
    check_measured(runs, observable)?;
    let along = choose_along(runs, options)?;
    let scaling = Scaling::new(observable, options.power)?;
    let mut warnings = Vec::new();
    let families = gather(runs, observable, &along, scaling, &mut warnings)?;
    ensure!(families.iter().any(|sizes| sizes.len() > 1), "a crossing needs graphs of two sizes, and there is one");

    let others: Vec<&str> = scanned(runs).into_iter().filter(|name| *name != along).collect();
    let mut pairs = Vec::new();
    for sizes in &families {
        for (small, large) in sizes.iter().zip(&sizes[1..]) {
            match pair::cross([small, large], &along) {
                Ok(crossing) => pairs.push(crossing),
                Err(reason) => {
                    let told = small.fixed.iter().filter(|(name, _)| others.contains(&name.as_str()));
                    let place: String = told.map(|(name, value)| format!(", {name} = {value}")).collect();
                    warnings.push(format!("{} and {}{place}: {reason}", small.graph, large.graph));
                }
            }
        }
    }
    let observable = scaling.name(observable);
    ensure!(!pairs.is_empty(), "{observable} has no crossing: {}", warnings.join("; "));
    Ok(Crossings { observable, along, pairs, curves: families.concat(), warnings })
}

fn check_measured(runs: &[(String, Run)], observable: &str) -> Result<()> {
    if runs.iter().any(|(_, run)| run.observables.contains_key(observable)) {
        return Ok(());
    }
    match runs.iter().find_map(|(_, run)| run.arrays.get(observable)?.keys.first()) {
        Some(key) => Err(invalid!("{observable} has several numbers: name one, like {key}")),
        None => Err(crate::points::not_measured(observable, runs.iter().map(|(_, run)| run))),
    }
}

fn choose_along(runs: &[(String, Run)], options: &CrossingOptions) -> Result<String> {
    let names = scanned(runs);
    let Some(&most) = names.first() else {
        return Err(invalid!("a crossing needs a scan over beta, or over another number of the model"));
    };
    let along = options.along.as_deref().unwrap_or(most);
    if !names.contains(&along) {
        return Err(Error::Unknown(format!("{along} was not scanned: choose from {}", names.join(", "))));
    }
    Ok(along.to_string())
}

/// For each model and each value of its other numbers, the curves from the smallest graph to the largest.
fn gather(
    runs: &[(String, Run)],
    observable: &str,
    along: &str,
    scaling: Scaling,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<SizeCurve>>> {
    let mut families = IndexMap::<String, IndexMap<Option<usize>, SizeCurve>>::new();
    let mut points = in_order(runs);
    // One point with one seed has the same chains, however often it is given.
    points.dedup_by(|(a, one), (b, other)| a == b && one.seed == other.seed && one.is_at_point_of(other));
    for (graph, run) in points {
        let Some(at) = run.number(along) else { continue };
        let Some(&Estimate { mean, error, .. }) = run.observables.get(observable) else { continue };
        let others = run.numbers().filter(|&(name, _)| name != along);
        let fixed: IndexMap<String, f64> = others.map(|(name, value)| (name.to_string(), value)).collect();
        let sizes = families.entry(format!("{} {fixed:?}", run.model)).or_default();
        let curve = sizes.entry(run.vertices).or_insert_with(|| SizeCurve {
            model: run.model.clone(),
            fixed,
            graph: graph.clone(),
            side: run.side,
            means: Vec::new(),
        });
        ensure!(curve.graph == *graph, "{} and {graph} are not known to differ in size", curve.graph);
        let factor =
            scaling.factor(run).ok_or_else(|| invalid!("{graph} is no lattice, so it has no side to scale by"))?;
        match error {
            Some(error) if error > 0.0 => curve.add(Mean { at, value: factor * mean, error: factor * error }),
            _ => warnings.push(format!("{graph} at {along} = {at} has no error, and is left out")),
        }
    }
    Ok(families.into_values().map(|sizes| sizes.into_values().collect()).collect())
}

impl SizeCurve {
    /// Adds a mean at or after the last. Those of several seeds at one place are averaged.
    fn add(&mut self, mean: Mean) {
        match self.means.last_mut() {
            Some(last) if last.at == mean.at => {
                let share = last.error.powi(2) / (last.error.powi(2) + mean.error.powi(2));
                last.value += share * (mean.value - last.value);
                last.error = mean.error * share.sqrt();
            }
            _ => self.means.push(mean),
        }
    }
}

/// What makes an observable the same for all sizes at a critical point.
#[derive(Clone, Copy)]
enum Scaling {
    None,
    /// A power of the side.
    Power(f64),
    /// V/L², which is L^(d − 2) for a cube.
    Stiffness,
}

impl Scaling {
    fn new(observable: &str, power: Option<f64>) -> Result<Self> {
        Ok(match (power, observable) {
            (Some(0.0), _) => Self::None,
            (Some(power), _) => {
                ensure!(power.abs() <= 10.0, "the power of the side must be from -10 to 10, not {power}");
                Self::Power(power)
            }
            (None, "correlation_length") => Self::Power(-1.0),
            (None, _) if observable.starts_with("helicity_modulus") => Self::Stiffness,
            (None, _) => Self::None,
        })
    }

    fn factor(self, run: &Run) -> Option<f64> {
        Some(match self {
            Self::None => 1.0,
            Self::Power(power) => (run.side? as f64).powf(power),
            Self::Stiffness => run.vertices? as f64 / (run.side? as f64).powi(2),
        })
    }

    fn name(self, observable: &str) -> String {
        match self {
            Self::None => observable.to_string(),
            Self::Power(-1.0) => format!("{observable}/L"),
            Self::Power(power) => format!("{observable}*L^{power}"),
            Self::Stiffness => format!("{observable}*L^(d-2)"),
        }
    }
}
