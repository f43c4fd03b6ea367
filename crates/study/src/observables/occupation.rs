//! The chance of each state at a point.

use super::probe::held_value;
use super::{Estimator, Observable, Reads, Setting};
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_numerics::{Result, ensure};

pub(super) const OCCUPATION: Observable =
    Observable { name: "occupation", help: "the chance of each state at x", estimator };

fn estimator(setting: &Setting) -> Result<Estimator> {
    let kind = setting.model.kind();
    let states: Vec<f64> = kind.states().collect();
    ensure!(!states.is_empty(), "it is about states, and {} has {}", setting.model.name(), kind.name());
    let x = setting.x();
    let is_fixed = held_value(setting.model, x).is_some();
    let array = Array::new(setting.name, Over::State, states.clone());
    let quantities = array.keys.iter().map(|key| Quantity { is_fixed, ..Quantity::event(key) }).collect();
    let estimator = Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        let present = snapshot.value(x)?;
        states.iter().for_each(|&state| rows.push(&[f64::from(present == state)]));
        Ok(())
    });
    Ok(Estimator { array: Some(array), ..estimator })
}
