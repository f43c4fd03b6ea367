//! The user's own observables. Nothing is known of them but what they give.

use super::{Estimator, Reads};
use crate::layout::Quantity;
use crate::{Array, Custom, CustomArray};
use cablefield_numerics::{Result, ensure};

/// An array of more numbers than this is a map or a profile, which a run gives more cheaply.
const MOST_NUMBERS: usize = 10_000;

fn quantity(key: &str) -> Quantity {
    Quantity { has_open_tail: true, ..Quantity::mean(key) }
}

pub(super) fn number(name: &str, function: &Custom) -> Estimator {
    let function = function.clone();
    Estimator::single(quantity(name), Reads::Field, move |snapshot| Ok([function(snapshot.field())?]))
}

pub(super) fn array(custom: &CustomArray) -> Result<Estimator> {
    let CustomArray { name, shape, function } = custom.clone();
    let count = shape.iter().fold(1, |count: usize, &side| count.saturating_mul(side));
    ensure!((1..=MOST_NUMBERS).contains(&count), "observable {name} must have from 1 to {MOST_NUMBERS} numbers");
    let array = (!shape.is_empty()).then(|| Array::of_shape(&name, &shape));
    let quantities = match &array {
        Some(array) => array.keys.iter().map(|key| quantity(key)).collect(),
        None => vec![quantity(&name)],
    };
    let estimator = Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        let numbers = function(snapshot.field())?;
        ensure!(numbers.len() == count, "observable {name} gave {} numbers, and its shape has {count}", numbers.len());
        numbers.iter().for_each(|&number| rows.push(&[number]));
        Ok(())
    });
    Ok(Estimator { array, ..estimator })
}
