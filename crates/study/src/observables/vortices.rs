//! The charges q of the faces: their density ⟨|q|⟩, and their correlation ⟨q q′⟩ against distance.

use super::face_pairs::FacePairs;
use super::unseen::Unseen;
use super::{Estimator, Observable, Reads, Setting};
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_explore::check_windings;
use cablefield_graph::{Faces, Lattice};
use cablefield_numerics::{Result, ensure, sum_of};

pub(super) const VORTEX_DENSITY: Observable = Observable {
    name: "vortex_density",
    help: "the mean size of a face's charge: its winding along the bridges, or else the shortest arcs",
    estimator: density,
};

pub(super) const VORTEX_CORRELATION: Observable = Observable {
    name: "vortex_correlation",
    help: "<q q'> for the charges of two faces that are each --radius steps apart: 0 to 8 unless given",
    estimator: correlation,
};

/// The correlation goes this far unless it is given its distances.
const USUAL_REACH: usize = 8;

fn faces(setting: &Setting) -> Result<Faces> {
    check_windings(setting.model)?;
    setting.graph().faces()
}

/// A mean that one more pair of vortices, which may be rare, changes by `size`.
fn moved_by_pairs(setting: &Setting, key: &str, size: f64) -> Quantity {
    let has_cables = setting.model.bridges().check_cables().is_ok();
    let is_fixed = setting.is_all_held() && !has_cables;
    Quantity { is_fixed, unseen: vec![Unseen::of_size(size, 1.0)], ..Quantity::mean(key) }
}

fn density(setting: &Setting) -> Result<Estimator> {
    let count = faces(setting)?.count() as f64;
    // A pair winds the faces beside one edge: two in the plane, and two for each further axis.
    let axes = setting.graph().uncut().lattice().map_or(2, Lattice::long_axis_count);
    let quantity = moved_by_pairs(setting, setting.name, 2.0 * (axes - 1) as f64 / count);
    Ok(Estimator::single(quantity, Reads::Field, move |snapshot| {
        let charges = snapshot.field().vortices()?;
        Ok([sum_of(charges, charges, |charge, _| f64::from(charge).abs()) / count])
    }))
}

fn correlation(setting: &Setting) -> Result<Estimator> {
    let faces = faces(setting)?;
    let pairs = FacePairs::new(setting.graph().uncut(), &faces, &steps(setting)?);
    let (steps, counts): (Vec<usize>, Vec<f64>) = pairs.counts().unzip();
    ensure!(!steps.is_empty(), "no two faces are as far apart as any --radius");
    let array = Array::new(setting.name, Over::Distance, steps.iter().map(|&steps| steps as f64).collect());
    let quantities = array.keys.iter().zip(&counts).map(|(key, count)| moved_by_pairs(setting, key, 2.0 / count));
    let quantities = quantities.collect();
    let convention = format!("the distance between two faces is in steps {}", pairs.route());
    let estimator = Estimator::new(quantities, Reads::Field, move |snapshot, rows| {
        for (total, count) in pairs.products(snapshot.field().vortices()?).into_iter().zip(&counts) {
            rows.push(&[total / count]);
        }
        Ok(())
    });
    Ok(Estimator { array: Some(array), conventions: vec![convention], ..estimator })
}

/// The distances that were asked for, in order.
fn steps(setting: &Setting) -> Result<Vec<usize>> {
    if setting.options.radius.is_empty() {
        return Ok((0..=USUAL_REACH).collect());
    }
    let mut steps = Vec::new();
    for &radius in &setting.options.radius {
        ensure!(radius.fract() == 0.0, "it counts whole steps from face to face, and --radius has {radius}");
        steps.push(radius as usize);
    }
    steps.sort_unstable();
    steps.dedup();
    Ok(steps)
}
