//! The energy and the specific heat, for each of the V vertices, from the derivatives of ln Z in β.
//!
//! Z is the integral over the free spins of Π w, with w the weight of an edge as the model prints it. Give each edge
//!
//! ```text
//! an action  a = −β ∂ ln w/∂β        and a curvature  b = β² ∂² ln w/∂β²,
//! ```
//!
//! and let A and B be their sums over the edges. Then
//!
//! ```text
//! energy = −(∂ ln Z/∂β)/V = ⟨A⟩/βV,        specific heat = β² (∂² ln Z/∂β²)/V = (⟨A²⟩ − ⟨A⟩² + ⟨B⟩)/V.
//! ```
//!
//! Where the weight is exp(−βH), A is βH and B is 0. A heat kernel has no H, and its B is not 0.

mod action;
mod kernels;
mod villain;

use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting};
use crate::formula::Formula;
use crate::layout::Quantity;
pub(super) use action::{Action, Terms};
use cablefield_numerics::Result;
use cablefield_sample::State;

pub(super) const ENERGY: Observable =
    Observable { name: "energy", help: "-(d ln Z / d beta)/V, for the weight that is printed", estimator: energy };

pub(super) const SPECIFIC_HEAT: Observable = Observable {
    name: "specific_heat",
    help: "beta^2 (d^2 ln Z / d beta^2)/V, for the weight that is printed",
    estimator: specific_heat,
};

fn energy(setting: &Setting) -> Result<Estimator> {
    let action = Action::of(setting.model)?;
    let vertices = setting.graph().vertex_count() as f64;
    let scale = 1.0 / (setting.model.beta() * vertices);
    let at_rest = action.energy_at_rest(setting.graph()) / vertices;
    let quantity = Quantity {
        is_fixed: is_fixed(setting),
        unseen: other_phase(setting, &action, |gap| gap * scale),
        ..Quantity::mean(setting.name)
    };
    Ok(Estimator::single(quantity, Reads::Spins, move |snapshot| {
        let terms = snapshot.terms(&action);
        Ok([at_rest + terms.action * scale])
    }))
}

fn specific_heat(setting: &Setting) -> Result<Estimator> {
    let action = Action::of(setting.model)?;
    let vertices = setting.graph().vertex_count() as f64;
    let is_fixed = is_fixed(setting);
    let quantity = Quantity {
        is_fixed,
        unseen: other_phase(setting, &action, |gap| gap * gap / vertices),
        ..Quantity::new(setting.name, Formula::Variance)
    };
    Ok(Estimator::single(quantity, Reads::Spins, move |snapshot| {
        let terms = snapshot.terms(&action);
        // A constant has no variance, and would only cost digits.
        let varying = if is_fixed { 0.0 } else { terms.action / vertices.sqrt() };
        Ok([varying, varying * varying + terms.curvature / vertices])
    }))
}

fn is_fixed(setting: &Setting) -> bool {
    setting.is_all_held() || setting.graph().edge_count() == 0
}

/// The change of a small dilute model between its vacant and its coloured phase, whose actions are a gap apart.
fn other_phase(setting: &Setting, action: &Action, size_of_gap: impl Fn(f64) -> f64) -> Vec<Unseen> {
    let chance = setting.probe.flips(setting.model).phase;
    if chance == 0.0 {
        return Vec::new();
    }
    let graph = setting.graph();
    // In both dilute models, one of the first two states is vacant and the other is a colour.
    let [first, second] = [0, 1].map(|state| {
        let uniform = vec![state; graph.vertex_count()];
        action.sum(graph, State::States(&uniform, setting.model.kind())).action
    });
    unseen::greatest([Unseen::of_size(size_of_gap((first - second).abs()), chance)])
}
