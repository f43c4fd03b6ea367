//! The Villain model beside the free field.
//!
//! Given the windings of its edges, a Villain field is a free field plus a function of its vortices. So
//! ⟨cos kθ_x⟩ ≤ exp(−k²G(x, x)/2β), with equality on a tree with one boundary vertex and as β grows; and the set joined
//! to the boundary in a half circle tends to the free field's two-valued set for (−π/2, π/2).

use crate::{Estimate, Estimators, RunOptions, Study};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, fresh_seed};
use cablefield_sample::{Gff, Update, Villain};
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
    /// The mean size of a plaquette's winding, on a lattice that has plaquettes.
    pub vortex_density: Option<Estimate>,
    /// The warnings of both runs.
    pub warnings: Vec<String>,
}

/// As [`analogy`], at each β in turn and with one seed. The time of `options` is for all of them, in equal parts.
pub fn analogies(graph: &Graph, betas: &[f64], options: &RunOptions) -> impl Iterator<Item = Result<Analogy>> {
    let seed = Some(options.seed.unwrap_or_else(fresh_seed));
    let time = options.time.map(|time| time / betas.len().max(1) as u32);
    let each = RunOptions { seed, time, ..options.clone() };
    betas.iter().map(move |&beta| analogy(graph, beta, &each))
}

/// Runs both models at `beta`, with the limits, the seed and the point of `options`. A component with no boundary has
/// its first vertex pinned at 0 in both.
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
        time: options.time.map(|time| time / 2),
        sweeps: options.sweeps,
        rel_error: options.rel_error,
        warmup: options.warmup,
        chains: options.chains,
        stop: options.stop.clone(),
        progress: options.progress.clone(),
        ..RunOptions::default()
    };
    let vortices = if graph.faces().is_ok() { "vortex_density" } else { "none" };
    let villain =
        villain.run(&observing(&format!("cos cos2 connected two_valued_length {vortices}"), options.update))?;
    let gff = gff.run(&observing("two_valued two_valued_length", Update::Auto))?;
    let warnings = [&villain, &gff]
        .into_iter()
        .flat_map(|run| run.warnings.iter().map(|warning| format!("{}: {warning}", run.model)));
    Ok(Analogy {
        beta,
        seed,
        at: graph.describe(x),
        green,
        cos: villain["cos"],
        gff_cos: (-green / (2.0 * beta)).exp(),
        cos2: villain["cos2"],
        gff_cos2: (-2.0 * green / beta).exp(),
        connected: villain["connected"],
        gff_connected: gff["two_valued"],
        length: villain["two_valued_length"],
        gff_length: gff["two_valued_length"],
        vortex_density: villain.observables.get("vortex_density").copied(),
        warnings: warnings.collect(),
    })
}
