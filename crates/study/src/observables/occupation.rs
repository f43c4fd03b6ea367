//! The chance of each state at a point, or the mean occupation of a loop soup there.

use super::probe::held_value;
use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting, origins};
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_graph::Point;
use cablefield_numerics::{Result, ensure, memory};

pub(super) const OCCUPATION: Observable = Observable {
    name: "occupation",
    help: "the chance of each state at x; for loops, the mean occupation there",
    estimator,
};

fn estimator(setting: &Setting) -> Result<Estimator> {
    let kind = setting.model.kind();
    let states: Vec<f64> = kind.states().collect();
    let is_soup = setting.model.as_soup().is_some();
    ensure!(
        is_soup || !states.is_empty(),
        "it is about states or loops, and {} has {}",
        setting.model.name(),
        kind.name()
    );
    let points = match origins::of_one_point(setting)? {
        Some(vertices) => memory::collect(vertices.into_iter().map(Point::Vertex)),
        None => vec![setting.x()],
    };
    let is_fixed = points.iter().all(|&point| held_value(setting.model, point).is_some());
    if is_soup {
        return Ok(of_soup(setting, points, is_fixed));
    }
    // In a mean over many vertices, another phase is a larger event than those that are seen.
    let phase = if points.len() > 1 { setting.probe.flips(setting.model).phase } else { 0.0 };
    let unseen = unseen::greatest([Unseen::of_size(1.0, phase)]);
    let array = Array::new(setting.name, Over::State, states.clone());
    let quantity = |key: &String| Quantity { is_fixed, unseen: unseen.clone(), ..Quantity::event(key) };
    let estimator = Estimator::new(array.keys.iter().map(quantity).collect(), Reads::Field, move |snapshot, rows| {
        let mut counts = vec![0.0; states.len()];
        for &point in &points {
            counts[(snapshot.value(point)? - states[0]) as usize] += 1.0;
        }
        counts.into_iter().for_each(|count| rows.push(&[count / points.len() as f64]));
        Ok(())
    });
    Ok(Estimator { array: Some(array), ..estimator })
}

/// At a small intensity the mean comes from a few soups.
fn of_soup(setting: &Setting, points: Vec<Point>, is_fixed: bool) -> Estimator {
    let quantity = Quantity { is_fixed, has_open_tail: true, ..Quantity::mean(setting.name) };
    Estimator::single(quantity, Reads::Field, move |snapshot| {
        let total: f64 = points.iter().map(|&point| snapshot.value(point)).sum::<Result<_>>()?;
        Ok([total / points.len() as f64])
    })
}
