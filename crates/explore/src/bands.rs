//! Which sets a model has: the sides that its clusters are by, and the bands that it can be explored in.

use crate::edges::{self, Vertices};
use cablefield_bridge::Band;
use cablefield_numerics::{Key, Result, ensure};
use cablefield_sample::{Kind, Model};

/// The bands that clusters are by: the two signs, the half circle around `axis` and the opposite one, or the states.
pub(crate) fn sides(kind: Kind, axis: f64) -> Result<Vec<Band>> {
    if let Kind::States { .. } = kind {
        ensure!(axis == 0.0, "states have no axis: their clusters are by state");
        return Ok(kind.states().map(|state| Band { low: state - 0.25, high: state + 0.25 }).collect());
    }
    if kind == Kind::Occupations {
        ensure!(axis == 0.0, "a loop soup has no axis: its clusters are where its occupation is above 0");
        return Ok(vec![edges::OCCUPIED]);
    }
    let is_ising = matches!(kind, Kind::Vectors { width: 1, .. });
    ensure!(!is_ising || axis.sin().abs() < 1e-12, "spins with one component have no axis: their clusters are by sign");
    kind.space().halves(axis).map(Vec::from)
}

/// Fails, with the reason, unless the fields of a model can be explored in `band`.
pub fn check_band(model: &dyn Model, band: Band) -> Result<()> {
    model.space().check(band)?;
    // What a store can answer does not depend on the spins, so one with none is asked.
    edges::fresh(Vertices::new(model, Vec::new()), &model.bridges(), Key::new(0)).check(band)
}
