//! The observables of M, the sum of the V spins or heights.
//!
//! A flip of a share s of the spins turns M into (1 − 2s)M, so it takes 4s(1 − s) of |M|².

use super::no_spin_wave::FreeField;
use super::translations::Components;
use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting};
use crate::formula::Formula;
use crate::layout::Quantity;
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, memory, sum, sum_of};
use cablefield_sample::{Kind, State};
use std::f64::consts::{PI, TAU};

pub(super) const SUSCEPTIBILITY: Observable =
    Observable { name: "susceptibility", help: "<|M|^2>/V", estimator: susceptibility };

pub(super) const BINDER: Observable = Observable { name: "binder", help: "<|M|^4>/<|M|^2>^2", estimator: binder };

pub(super) const CORRELATION_LENGTH: Observable = Observable {
    name: "correlation_length",
    help: "the second-moment correlation length of a torus or a cylinder, in steps along its first axis",
    estimator: correlation_length,
};

fn susceptibility(setting: &Setting) -> Result<Estimator> {
    let vertices = setting.graph().vertex_count() as f64;
    let quantity =
        Quantity { is_fixed: is_fixed(setting), unseen: events_of_mode(setting, 0), ..Quantity::mean(setting.name) };
    if let Some(free) = FreeField::new(setting)
        && let Some(estimator) = free.susceptibility(setting, &quantity)
    {
        return Ok(estimator);
    }
    Ok(Estimator::single(quantity, Reads::Clusters, move |snapshot| {
        Ok([snapshot.estimate.unwrap_or_else(|| snapshot.squared_magnetisation()) / vertices])
    }))
}

/// The rare events of the structure factor at the n-th momentum, of which χ is the first. What a flip takes from χ goes
/// to the others: a slab's, in shares of about 1/n², and a smaller set's, no more than its own size squared to each.
pub(super) fn events_of_mode(setting: &Setting, n: usize) -> Vec<Unseen> {
    let vertices = setting.graph().vertex_count() as f64;
    let flips = setting.probe.flips(setting.model);
    if n == 0 && setting.model.has_whole_heights() {
        return super::heights::steps(setting, |moved| moved * moved / vertices);
    }
    if n == 0 {
        let losses = losses(setting).map(|(loss, chance)| Unseen::times_mean(loss, chance));
        return unseen::greatest(losses.chain([Unseen::of_size(vertices, flips.phase)]));
    }
    let gain = |flipped: f64| (2.0 * flipped).min(vertices / n as f64).powi(2) / vertices;
    let gains = flips.sets.iter().map(|flip| Unseen::of_size(gain(flip.vertices), flip.chance));
    unseen::greatest(gains.chain([Unseen::times_mean(1.0, flips.phase)]))
}

/// An event that takes a share q of |M|² adds its chance times q² to the ratio.
fn binder(setting: &Setting) -> Result<Estimator> {
    let phase = Unseen::times_mean(1.0, setting.probe.flips(setting.model).phase);
    let events = losses(setting).map(|(loss, chance)| Unseen::times_mean(loss * loss, chance)).chain([phase]);
    let quantity = Quantity {
        is_fixed: is_fixed(setting),
        unseen: unseen::greatest(events.chain(steps_of_binder(setting))),
        ..Quantity::new(setting.name, Formula::Binder)
    };
    Ok(Estimator::single(quantity, Reads::Spins, |snapshot| {
        let square = snapshot.squared_magnetisation();
        Ok([square, square * square])
    }))
}

/// A step of n whole heights adds n⁴/⟨M²⟩² to the ratio, and ⟨M²⟩ is about n² times the chance of the greatest step.
fn steps_of_binder(setting: &Setting) -> Vec<Unseen> {
    let flips = &setting.probe.flips(setting.model).sets;
    let square = flips.iter().map(|flip| flip.vertices.powi(2) * flip.chance).fold(1.0, f64::max);
    super::heights::steps(setting, |moved| (moved * moved / square).powi(2))
}

/// ξ = √(a/b − 1) / 2 sin(π/L), with a = ⟨|M|²⟩ and b the same for the lowest mode. A slab that takes a share q of a
/// adds about 4q²a/π² to b, which changes a long ξ by 8q² sin²(π/L) ξ³/π².
fn correlation_length(setting: &Setting) -> Result<Estimator> {
    ensure!(setting.model.as_soup().is_none(), "a loop soup has none: try connected, with --from and --profile");
    let is_pinned = setting.model.kind() == Kind::Heights && !setting.graph().boundary().is_empty();
    ensure!(!is_pinned, "pinned heights have none: try roughness or susceptibility, or give the free field a --mass");
    let wave = WaveInPlane::new(setting.graph());
    let side = match &wave {
        Some(wave) => wave.side,
        None => setting.periodic_lattice()?.sides()[0],
    };
    let vertices = setting.graph().vertex_count();
    let factor = 8.0 * ((PI / side as f64).sin() / PI).powi(2);
    let events = losses(setting).map(|(loss, chance)| Unseen::times_power(factor * loss * loss, 3, chance));
    let quantity = Quantity {
        is_fixed: setting.is_all_held(),
        unseen: unseen::greatest(events),
        ..Quantity::new(setting.name, Formula::CorrelationLength { side })
    };
    if let Some(free) = FreeField::new(setting) {
        return Ok(free.correlation_length(setting, &quantity));
    }
    Ok(Estimator::single(quantity, Reads::Spins, move |snapshot| {
        let state = snapshot.chain.state();
        let lowest = wave.as_ref().map_or_else(|| lowest_mode(state, vertices, side), |wave| wave.power(state));
        Ok([snapshot.squared_magnetisation(), lowest])
    }))
}

/// Whether |M| is the same in every field.
fn is_fixed(setting: &Setting) -> bool {
    let kind = setting.model.kind();
    let is_one_unit_vector = setting.graph().vertex_count() == 1 && kind != Kind::Heights && !kind.is_vacant(0.0);
    setting.is_all_held() || is_one_unit_vector
}

/// The share of |M|² that each rare event may take, with a bound on its chance.
fn losses<'a>(setting: &Setting<'a>) -> impl Iterator<Item = (f64, f64)> + use<'a> {
    let vertices = setting.graph().vertex_count() as f64;
    let flips = setting.probe.flips(setting.model).sets.iter().map(move |flip| {
        let share = flip.vertices / vertices;
        (4.0 * share * (1.0 - share), flip.chance)
    });
    flips.chain([(1.0, unseen::other_sector(setting.model))])
}

/// The longest wave along the rows of a periodic tiling.
struct WaveInPlane {
    side: usize,
    /// The cosine of its phase at each vertex, and the sine.
    phases: [Vec<f32>; 2],
}

impl WaveInPlane {
    /// The wave, if the graph is a network that repeats in x, and whose vertices are spread so evenly that it sums to 0.
    fn new(graph: &Graph) -> Option<Self> {
        let positions = graph.network().filter(|_| !graph.is_cut())?.positions.as_ref()?;
        let period = graph.periods()[0]?;
        let phases = [f64::cos, f64::sin]
            .map(|part| memory::collect(positions.iter().map(|at| part(TAU * at[0] / period) as f32)));
        let is_even = phases.iter().all(|part| sum(part).abs() < 1e-6 * part.len() as f64);
        is_even.then_some(Self { side: graph.side()?, phases })
    }

    /// As [`lowest_mode`].
    fn power(&self, state: State) -> f64 {
        let mut power = 0.0;
        for part in Components::of_spins(state).parts {
            for phases in &self.phases {
                power += sum_of(&part, phases, |spin, phase| f64::from(spin) * f64::from(phase)).powi(2);
            }
        }
        power
    }
}

/// |Σ_x σ_x e^{2πi x₀/L}|², summed over the components of the spin.
fn lowest_mode(state: State, vertices: usize, side: usize) -> f64 {
    let layer_size = vertices / side;
    let mut sums = Vec::new();
    for layer in 0..side {
        let total = state.magnetisation(layer * layer_size..(layer + 1) * layer_size);
        let (sin, cos) = (TAU * layer as f64 / side as f64).sin_cos();
        sums.resize(total.len(), [0.0; 2]);
        for ([real, imaginary], part) in sums.iter_mut().zip(total) {
            *real += part * cos;
            *imaginary += part * sin;
        }
    }
    sums.as_flattened().iter().map(|sum| sum * sum).sum()
}
