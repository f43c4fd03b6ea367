//! The Villain model beside the free field.
//!
//! A Villain field is a free field plus an independent vortex part v. So
//!
//! ```text
//! ⟨cos kθ_x⟩ = exp(−k²G(x, x)/2β) ⟨cos kv_x⟩.
//! ```
//!
//! The last factor is 1 on a tree with one boundary vertex, and tends to 1 as β grows. The set joined to the boundary in a
//! half circle then tends to the free field's two-valued set for (−π/2, π/2). On a free grid it is also dual to
//! integer heights: see `observables/duality.rs`.

use crate::observables::Dual;
use crate::{Estimate, Estimators, RunOptions, Study};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, fresh_seed};
use cablefield_sample::{Gff, IntegerGff, Update, Villain};
use serde::{Deserialize, Serialize};

/// The two models at one temperature and one point x.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Analogy {
    /// The inverse temperature.
    pub beta: f64,
    /// The seed.
    pub seed: u64,
    /// The point x.
    pub at: String,
    /// G(x, x).
    pub green: f64,
    /// Villain's ⟨cos θ_x⟩.
    pub cos: Estimate,
    /// The free field's, exp(−G/2β).
    pub gff_cos: f64,
    /// The vortices' factor, ⟨cos v_x⟩. Results of version 0.1 lack it.
    pub vortex_factor: Option<Estimate>,
    /// The free field's factor times the vortices', which equals `cos`.
    pub product: Option<Estimate>,
    /// Villain's ⟨cos 2θ_x⟩.
    pub cos2: Estimate,
    /// The free field's, exp(−2G/β).
    pub gff_cos2: f64,
    /// The chance that x is joined to the boundary in the half circle cos θ > 0.
    pub connected: Estimate,
    /// The chance that x is in the free field's two-valued set for (−π/2, π/2).
    pub gff_connected: Estimate,
    /// The length of Villain's set.
    pub length: Estimate,
    /// The length of the free field's set.
    pub gff_length: Estimate,
    /// The mean size of a face's charge, on a graph that has faces.
    pub vortex_density: Option<Estimate>,
    /// On a free grid, the face f beside x, as a vertex of the dual box. The next four are about that.
    pub dual_at: Option<String>,
    /// Var h_f, of integer heights at 1/β on that box.
    pub height_variance: Option<Estimate>,
    /// (2πβ)² Var (G*q)_f, of Villain's charges q and the Green function G* of that box.
    pub vortex_variance: Option<Estimate>,
    /// The sum of those two, which equals `dual_green`.
    pub dual_sum: Option<Estimate>,
    /// β G*(f, f).
    pub dual_green: Option<f64>,
    /// The warnings of all runs.
    pub warnings: Vec<String>,
}

impl Analogy {
    /// How many runs each β takes on this graph: Villain, the free field, and on a free grid integer heights.
    pub fn runs_on(graph: &Graph) -> u32 {
        if Dual::sides(graph).is_some() { 3 } else { 2 }
    }
}

/// As [`analogy`], at each β in turn and with one seed. The time of `options` is for all of them, in equal parts.
pub fn analogies(graph: &Graph, betas: &[f64], options: &RunOptions) -> impl Iterator<Item = Result<Analogy>> {
    let seed = Some(options.seed.unwrap_or_else(fresh_seed));
    let time = options.time.map(|time| time / betas.len().max(1) as u32);
    let each = RunOptions { seed, time, ..options.clone() };
    betas.iter().map(move |&beta| analogy(graph, beta, &each))
}

/// Runs the models at `beta`, with the limits, the seed and the point of `options`. A component with no boundary has
/// its first vertex pinned at 0.
pub fn analogy(graph: &Graph, beta: f64, options: &RunOptions) -> Result<Analogy> {
    let graph = &graph.pinned();
    ensure!(graph.has_zero_boundary(), "the analogy is for a boundary at 0");
    let x = graph.check(options.at.unwrap_or_else(|| graph.center().into()))?;
    let seed = options.seed.unwrap_or_else(fresh_seed);
    let villain = Villain::new(graph, beta)?;
    let gff = Gff::new(graph, beta)?;
    let green = graph.green(x, x)?;
    ensure!(green > 0.0, "'{}' is on the boundary, where both fields are 0: give --at a free point", graph.describe(x));
    let observing = |names: &str, update| RunOptions {
        seed: Some(seed),
        at: Some(x),
        observe: Some(names.split(' ').map(String::from).collect()),
        update,
        // The others take the factor exp(−k²G/2β) for granted.
        estimator: Estimators::Plain,
        time: options.time.map(|time| time / Analogy::runs_on(graph)),
        sweeps: options.sweeps,
        rel_error: options.rel_error,
        warmup: options.warmup,
        chains: options.chains,
        stop: options.stop.clone(),
        progress: options.progress.clone(),
        ..RunOptions::default()
    };
    let dual = Dual::of(graph, x)?;
    let mut names = "cos cos2 vortex_factor connected two_valued_length".to_string();
    if graph.faces().is_ok() {
        names += " vortex_density";
    }
    let mut heights = None;
    if let Some(dual) = &dual {
        names += " vortex_variance";
        let of_heights = RunOptions { at: Some(dual.face.into()), ..observing("variance", Update::Auto) };
        heights = Some(IntegerGff::new(&dual.graph, beta.recip())?.run(&of_heights)?);
    }
    let villain = villain.run(&observing(&names, options.update))?;
    let gff = gff.run(&observing("two_valued two_valued_length", Update::Auto))?;
    let gff_cos = (-green / (2.0 * beta)).exp();
    let height_variance = heights.as_ref().map(|run| run["variance"]);
    let vortex_variance = villain.observables.get("vortex_variance").copied();
    let dual_green = dual.as_ref().map(|dual| dual.graph.green(dual.face, dual.face)).transpose()?;
    let warnings = [&villain, &gff]
        .into_iter()
        .chain(&heights)
        .flat_map(|run| run.warnings.iter().map(|warning| format!("{}: {warning}", run.model)));
    Ok(Analogy {
        beta,
        seed,
        at: graph.describe(x),
        green,
        cos: villain["cos"],
        gff_cos,
        vortex_factor: Some(villain["vortex_factor"]),
        product: Some(villain["vortex_factor"].times(gff_cos)),
        cos2: villain["cos2"],
        gff_cos2: (-2.0 * green / beta).exp(),
        connected: villain["connected"],
        gff_connected: gff["two_valued"],
        length: villain["two_valued_length"],
        gff_length: gff["two_valued_length"],
        vortex_density: villain.observables.get("vortex_density").copied(),
        dual_at: dual.map(|dual| dual.graph.describe(dual.face.into())),
        height_variance,
        vortex_variance,
        dual_sum: height_variance.zip(vortex_variance).map(|(heights, vortices)| heights.plus(vortices)),
        dual_green: dual_green.map(|green| beta * green),
        warnings: warnings.collect(),
    })
}
