//! Villain's observables with the spin wave integrated out.
//!
//! The angle is a free field φ plus a vortex part v that is independent of it. So, with R the resistance between x and y
//! when the boundary is wired,
//!
//! ```text
//! ⟨cos k(θ_x − θ_y)⟩ = exp(−k²R/2β) ⟨cos k(v_x − v_y)⟩,
//! ```
//!
//! and only v is left to vary. In the cold it moves only with a rare vortex, so each estimator here lists all that can
//! move it (`unseen/vortices.rs`), and takes its error from that list while the series shows too little.
//!
//! | file | for | what a sweep costs |
//! | --- | --- | --- |
//! | `point.rs` | one point or pair, on any graph | the rises |
//! | `boxes.rs` | many vertices of a box | a solve |
//! | `torus.rs` | all translations, and sums over them | a solve, and for a sum a transform |
//!
//! The solve is shared with the update, in the sweeps that have one.

mod boxes;
mod point;
mod torus;

use super::local::Local;
use super::unseen::{self, Unseen};
use super::{Estimator, Setting};
use crate::Estimators;
use crate::layout::Quantity;
pub(super) use boxes::in_box;
use cablefield_numerics::memory;
use cablefield_sample::spin_wave_period;
pub(super) use point::at_point;
pub(super) use torus::{FreeField, correlation_on_torus};

/// Where the free field's factor is below this, the correlation is beyond any run, and its square may underflow.
const LEAST_FACTOR: f64 = 1e-12;

fn is_wanted(setting: &Setting) -> bool {
    setting.model.has_spin_wave() && setting.options.estimator == Estimators::Auto
}

/// An observable that is a known factor times cos kv.
#[derive(Clone, Copy)]
pub(super) struct Cosine {
    /// k.
    rate: u32,
    /// Whether it is the cosine of the whole angle, and not of v alone.
    has_spin_wave: bool,
}

impl Cosine {
    pub fn of(local: Local) -> Option<Self> {
        match local {
            Local::VortexFactor => Some(Self { rate: 1, has_spin_wave: false }),
            _ => local.rate().map(Self::of_angle),
        }
    }

    /// cos kθ.
    fn of_angle(rate: u32) -> Self {
        Self { rate, has_spin_wave: true }
    }

    /// The variance of the spin wave under the cosine: k²R/β, or none.
    fn variance(self, resistance: f64, beta: f64) -> f64 {
        if self.has_spin_wave { f64::from(self.rate).powi(2) * resistance / beta } else { 0.0 }
    }

    /// exp(−k²R/2β), or 1.
    fn factor(self, resistance: f64, beta: f64) -> f64 {
        (-self.variance(resistance, beta) / 2.0).exp()
    }
}

/// The quantity, when only these events move it.
fn moved_by(events: impl IntoIterator<Item = Unseen>, plain: &Quantity) -> Quantity {
    Quantity { knows_all_events: true, unseen: unseen::greatest(events), ..plain.clone() }
}

/// The estimator, measuring every other sweep unless each has a solve to share. The τ of v is about 1 at the
/// transition, where a solve of its own costs more than a sweep. A map takes every sweep.
fn thinned(setting: &Setting, mut estimator: Estimator) -> Estimator {
    let is_always_shared = matches!(spin_wave_period(setting.graph(), setting.model.beta()), Ok(Some(1)));
    if !is_always_shared && !setting.options.map {
        estimator.quantities.iter_mut().for_each(|quantity| quantity.period = 2);
    }
    estimator
}

/// The Laplacian's eigenvalue at each mode of a lattice of unit edges: the sum over the axes of 4 sin²(k/2), with k the
/// `momentum` of a mode along a side.
fn eigenvalues(sides: &[usize], momentum: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0];
    for &side in sides {
        let own = memory::collect((0..side).map(|mode| (2.0 * (momentum(mode, side) / 2.0).sin()).powi(2)));
        sums = memory::collect(sums.iter().flat_map(|sum| own.iter().map(move |own| sum + own)));
    }
    sums
}
