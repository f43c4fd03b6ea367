//! How rough a surface is. With h̄ the mean of the V heights, and ĥ(k) = Σ_x h_x e^{ikx} on a torus:
//!
//! ```text
//! squared width = ⟨Σ_x (h_x − h̄)²⟩/V,        roughness = 4 sin²(k/2) ⟨|ĥ(k)|²⟩/Vℓ    at k = 2π/L along an axis.
//! ```
//!
//! The roughness of the free field with no mass is 1/β, so that of integer heights is the temperature of the free field
//! that they resemble at the scale L. In two dimensions the squared width grows by roughness × ln 2/2π when L doubles.
//! There it is dual to Villain's helicity modulus, and as L grows it jumps from 2/π to 0 at the roughening transition.

use super::{require_heights, steps, steps_of_mean};
use crate::layout::Quantity;
use crate::observables::{Estimator, Observable, Reads, Setting};
use cablefield_numerics::{Result, ensure, invalid, memory, sum, sum_of, vectorized};
use std::f64::consts::{PI, TAU};

pub(in crate::observables) const SQUARED_WIDTH: Observable = Observable {
    name: "squared_width",
    help: "the mean over the vertices of (h_x - the mean height)^2",
    estimator: squared_width,
};

pub(in crate::observables) const ROUGHNESS: Observable = Observable {
    name: "roughness",
    help: "on a torus or a cylinder of heights, 1/beta of the free field whose longest waves are as large",
    estimator: roughness,
};

fn squared_width(setting: &Setting) -> Result<Estimator> {
    require_heights(setting)?;
    let vertices = setting.graph().vertex_count() as f64;
    let quantity = Quantity {
        is_fixed: setting.is_all_held() || vertices == 1.0,
        unseen: steps_of_mean(setting, setting.graph().vertex_count()),
        ..Quantity::mean(setting.name)
    };
    Ok(Estimator::single(quantity, Reads::Spins, move |snapshot| {
        let heights = snapshot.heights();
        let mean = sum(heights) / vertices;
        Ok([sum_of(heights, heights, |height, _| (height - mean) * (height - mean)) / vertices])
    }))
}

fn roughness(setting: &Setting) -> Result<Estimator> {
    require_heights(setting)?;
    let lattice = setting.graph().lattice().ok_or_else(|| invalid!("it needs a torus or a cylinder"))?;
    let lengths = lattice.axis_lengths().ok_or_else(|| invalid!("it needs edges of one length along each axis"))?;
    ensure!(setting.graph().boundary().len() <= 1, "it needs a torus with at most one vertex held");
    let axes = (0..lengths.len()).filter(|&axis| lattice.wraps(axis) && lattice.sides()[axis] >= 2);
    let waves =
        Vec::from_iter(axes.map(|axis| Wave::new(lattice.sides()[axis], lattice.strides()[axis], lengths[axis])));
    ensure!(!waves.is_empty(), "it needs a torus or a cylinder, with at least two vertices along some periodic axis");

    // A set that moves adds to ĥ(k) at most its size, or that of the rest.
    let vertices = setting.graph().vertex_count() as f64;
    let eigenvalue = waves.iter().map(|wave| wave.eigenvalue).fold(0.0, f64::max);
    let unseen = steps(setting, |moved| eigenvalue * moved.min(vertices / 2.0).powi(2) / vertices);
    let quantity = Quantity { unseen, ..Quantity::mean(setting.name) };
    Ok(Estimator::single(quantity, Reads::Spins, move |snapshot| {
        let total: f64 = waves.iter().map(|wave| wave.eigenvalue * wave.power(snapshot.heights())).sum();
        Ok([total / (waves.len() as f64 * vertices)])
    }))
}

/// The longest wave along one axis of a torus.
struct Wave {
    stride: usize,
    /// That of the Laplacian.
    eigenvalue: f64,
    /// The sine and the cosine of its phase in each layer.
    phases: Vec<(f64, f64)>,
}

impl Wave {
    fn new(side: usize, stride: usize, length: f64) -> Self {
        let phases = memory::collect((0..side).map(|layer| (TAU * layer as f64 / side as f64).sin_cos()));
        Self { stride, eigenvalue: (2.0 * (PI / side as f64).sin()).powi(2) / length, phases }
    }

    /// |ĥ(k)|².
    fn power(&self, heights: &[f64]) -> f64 {
        // The first height is taken from all, so that a flat field gives exactly 0.
        let first = heights[0];
        let mut layers: Vec<f64> = memory::zeros(self.phases.len());
        vectorized!(_ => for period in heights.chunks(self.stride * layers.len()) {
            if self.stride == 1 {
                layers.iter_mut().zip(period).for_each(|(total, height)| *total += height - first);
            } else {
                for (total, layer) in layers.iter_mut().zip(period.chunks(self.stride)) {
                    *total += sum_of(layer, layer, |height, _| height - first);
                }
            }
        });
        let terms = || layers.iter().zip(&self.phases);
        let real: f64 = terms().map(|(total, (_, cos))| total * cos).sum();
        let imaginary: f64 = terms().map(|(total, (sin, _))| total * sin).sum();
        real * real + imaginary * imaginary
    }
}
