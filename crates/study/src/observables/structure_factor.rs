//! The structure factor, S(k) = ⟨|Σ_x σ_x e^{ikx}|²⟩/V. It is the transform of the correlation.
//!
//! With k along the first axis, the pairs that a displacement along another takes round its end count like any others. So
//! only the first axis need be periodic, and the law need not be invariant.

use super::no_spin_wave::FreeField;
use super::translations::{Components, Pairs, Torus};
use super::{Estimator, Observable, Reads, Setting, order};
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_numerics::{Result, ensure};

pub(super) const STRUCTURE_FACTOR: Observable = Observable {
    name: "structure_factor",
    help: "<|sum of sigma_x exp(ikx)|^2>/V on a torus, at k = 2 pi n/L along its first axis; n = 0 is susceptibility",
    estimator,
};

/// It has every n up to this, and from there steps of a tenth.
const EVERY_MOMENTUM_UP_TO: usize = 128;

fn estimator(setting: &Setting) -> Result<Estimator> {
    let lattice = setting.periodic_lattice()?;
    ensure!(setting.graph().boundary().len() <= 1, "it needs a torus with at most one vertex held");
    let side = lattice.sides()[0];
    let next = |&n: &usize| Some(if n < EVERY_MOMENTUM_UP_TO { n + 1 } else { n + n / 10 });
    let numbers: Vec<usize> =
        std::iter::successors(Some(0), next).take_while(|&n| n < side / 2).chain([side / 2]).collect();
    let momenta: Vec<usize> = numbers.iter().map(|n| n * lattice.strides()[0]).collect();

    let array = Array::new(setting.name, Over::Momentum, numbers.iter().map(|&n| n as f64).collect());
    let quantity =
        |(key, &n): (&String, &usize)| Quantity { unseen: order::events_of_mode(setting, n), ..Quantity::mean(key) };
    let quantities = array.keys.iter().zip(&numbers).map(quantity).collect();

    let torus = Torus::new(setting.graph());
    let representatives = torus.representatives();
    let free = FreeField::new(setting);
    let factors = free.as_ref().map(FreeField::factors);
    let measured = momenta.clone();
    let estimator = Estimator::new(quantities, Reads::Spins, move |snapshot, rows| {
        let mut values = match &factors {
            None => Pairs::Spins(&Components::of_spins(snapshot.chain.state())).at_all(&torus),
            Some(factors) => {
                let mut values = torus.fourier.variogram(snapshot.vortex_power(&torus)?);
                values.iter_mut().zip(factors).for_each(|(value, factor)| *value = factor * (1.0 - *value));
                values
            }
        };
        Torus::symmetrise(&representatives, &mut values);
        torus.fourier.cosine_transform(&mut values);
        measured.iter().for_each(|&momentum| rows.push(&[values[momentum]]));
        Ok(())
    });
    let estimator = Estimator { array: Some(array), ..estimator };
    Ok(match free {
        Some(free) => free.for_structure_factor(setting, &momenta, estimator),
        None => estimator,
    })
}
