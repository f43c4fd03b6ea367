//! The exact laws of the parts of a Villain field. At every β its spin wave φ is a free field, and is independent of its
//! vortex part v.

use super::{Check, compare_run, irregular_graph, options};
use crate::{Fields, RunOptions, Study};
use cablefield_explore::Field;
use cablefield_graph::{Graph, Vertex};
use cablefield_numerics::goodness::normal_cdf;
use cablefield_numerics::{Result, Stop, invalid};
use cablefield_sample::{Model, Update, Villain};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// The number of fields behind each check, and the sweeps between two of them.
const FIELDS: usize = 4000;
const SWEEPS_APART: u64 = 8;

/// Values of v that differ by less than this are equal but for rounding.
const ROUNDING: f64 = 1e-6;

pub(super) fn of_villain(seed: u64) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for beta in [0.2, 2.0] {
        let model = Villain::new(&irregular_graph()?, beta)?;
        let place = format!("villain, beta {beta}");
        checks.extend(spin_wave_laws(&place, &model, 3, seed, |field| Ok(field.spin_wave()?.to_vec()))?);
    }
    // The values are by enumeration of the four charges.
    let charges = RunOptions { observe: Some(vec!["vortex_correlation".into()]), ..options(seed, 50_000, None) };
    let run = Villain::new(&Graph::grid(&[3, 3])?, 0.6)?.run(&charges)?;
    let exact = [("vortex_correlation(0)", 0.078_272_0), ("vortex_correlation(1)", -0.013_010_6)];
    checks.extend(compare_run("3x3 grid", &run, &exact));
    Ok(checks)
}

/// Tests the spin waves that `spin_wave_of` finds in a model's fields: that φ_x is normal with the variance G(x, x)/β;
/// that β Σ (∇φ)²/ℓ is χ² with a degree for each free vertex; and that φ_x keeps its law given v_x.
pub fn spin_wave_laws(
    place: &str,
    model: &Villain,
    x: Vertex,
    seed: u64,
    spin_wave_of: impl Fn(&Field) -> Result<Vec<f64>>,
) -> Result<Vec<Check>> {
    let graph = model.graph();
    let deviation = (graph.green(x, x)? / model.beta()).sqrt();
    let free_vertices = graph.vertex_count() - graph.pinned().boundary().len();
    let law_of_energy = ChiSquared::new(free_vertices as f64).map_err(|_| invalid!("no vertex is free"))?;

    let mut energy_ranks = Vec::new();
    let mut parts_at_x = Vec::new();
    for field in Fields::new(model.shared(), seed, Update::Auto, None, SWEEPS_APART, &Stop::default())?.take(FIELDS) {
        let wave = spin_wave_of(&field)?;
        let energy = |edge| {
            let [tail, head] = graph.ends(edge);
            model.beta() * (wave[head] - wave[tail]).powi(2) / graph.length(edge)
        };
        energy_ranks.push(law_of_energy.cdf(graph.edges().map(energy).sum()));
        parts_at_x.push((wave[x] / deviation, field.vertex_values()[x] - wave[x]));
    }
    let ranks = Vec::from_iter(parts_at_x.iter().map(|&(wave, _)| normal_cdf(wave)));

    // These are the fields that the vortices turn most, in the mirror that makes them turn anticlockwise.
    parts_at_x.sort_by_key(|&(_, v)| (v.cos() / ROUNDING).round() as i64);
    let rank_given = |&(wave, v): &(f64, f64)| normal_cdf(if v.sin() < -ROUNDING { -wave } else { wave });
    let ranks_given = Vec::from_iter(parts_at_x[..FIELDS / 4].iter().map(rank_given));
    Ok(vec![
        Check::distribution(format!("{place}: the spin wave at x"), &ranks),
        Check::distribution(format!("{place}: the energy of the spin wave"), &energy_ranks),
        Check::distribution(format!("{place}: the spin wave, given the vortex part"), &ranks_given),
    ])
}
