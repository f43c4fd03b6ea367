//! Conjugate gradients with nothing to prepare, for expanders whose lengths are alike. Their factor would be dense, and
//! the same expansion that makes it so makes iteration converge in a few dozen steps.
//!
//! Scaled to a unit diagonal, Δ = 1 − L − Lᵀ with L below it. The preconditioner is symmetric Gauss–Seidel, in
//! Eisenstat's form: (1 − L)⁻¹Δ(1 − Lᵀ)⁻¹p = t + (1 − L)⁻¹(p − t) with t = (1 − Lᵀ)⁻¹p, so it costs nothing.

use super::Noise;
use super::circuit::Circuit;
use cablefield_numerics::cholesky::Link;
use cablefield_numerics::{Key, Result, ensure, inner_product as dot, memory, vectorized};

/// Iteration stops when the residual has fallen by this factor, which is the level of rounding.
const TOLERANCE: f64 = 1e-14;

/// A solution stands once a further round changes it by less than this share. Each round starts from the true currents,
/// since a rounded diagonal loses a weak link beside a very strong one.
const SETTLED: f64 = 1e-10;
const MOST_ROUNDS: usize = 20;

/// With more steps than this, a better preconditioner pays.
pub const QUICK: usize = 150;

/// The steps for which version 0.1 waited, before it made a factor.
pub const PATIENCE: usize = 1500;

pub(super) struct GaussSeidel {
    circuit: Circuit,
    /// The diagonal to the power −½.
    scales: Vec<f64>,
    /// The entries of L, as their column, row and size, column by column.
    lower: Vec<Link>,
    steps: usize,
}

impl GaussSeidel {
    /// The solver, if a trial converges within this many steps.
    pub fn if_within(circuit: &Circuit, steps: usize) -> Option<Self> {
        let Circuit { links, leaks, .. } = circuit;
        let n = leaks.len();
        let mut diagonal = memory::copy(leaks);
        for &(a, b, conductance) in links {
            diagonal[a as usize] += conductance;
            diagonal[b as usize] += conductance;
        }
        let scales: Vec<f64> = memory::collect(diagonal.iter().map(|sum| sum.sqrt().recip()));
        let scaled =
            |&(a, b, conductance): &Link| (a.min(b), a.max(b), conductance * scales[a as usize] * scales[b as usize]);
        let mut lower: Vec<Link> = memory::collect(links.iter().map(scaled));
        lower.sort_by_key(|link| link.0);
        let mut solver = Self { circuit: circuit.clone(), scales, lower, steps: 0 };
        let mut trial = memory::zeros(n);
        circuit.add_noise(&mut trial, Noise { scale: 1.0, key: Key::new(0) });
        solver.steps = solver.refine(&mut trial, steps)?;
        Some(solver)
    }

    pub fn work(&self) -> f64 {
        (self.steps * 4 * (self.lower.len() + self.scales.len())) as f64
    }

    /// Replaces charges by their potential, plus the noise.
    pub fn solve(&self, x: &mut [f64], noise: Option<Noise>) -> Result<()> {
        if let Some(noise) = noise {
            self.circuit.add_noise(x, noise);
        }
        ensure!(
            self.refine(x, 100 * PATIENCE).is_some(),
            "conjugate gradients did not converge on this graph: its lengths or its values span too many decades"
        );
        Ok(())
    }

    /// Replaces charges by their potential. Returns the number of steps, if it settles within `most`.
    fn refine(&self, x: &mut [f64], most: usize) -> Option<usize> {
        let charges = memory::copy(x);
        let mut residual = memory::copy(x);
        let mut goal = None;
        let mut steps = 0;
        x.fill(0.0);
        for _ in 0..MOST_ROUNDS {
            residual.iter_mut().zip(&self.scales).for_each(|(r, scale)| *r *= scale);
            self.forward(&mut residual);
            let goal = *goal.get_or_insert(dot(&residual, &residual) * TOLERANCE * TOLERANCE);
            // With no finite goal, every comparison below would pass for convergence.
            if !goal.is_finite() {
                return None;
            }
            let (mut change, taken) = vectorized!(_ => self.iterate(&mut residual, goal, most - steps));
            self.backward(&mut change);
            change.iter_mut().zip(&self.scales).for_each(|(change, scale)| *change *= scale);
            x.iter_mut().zip(&change).for_each(|(x, change)| *x += change);
            steps += taken;
            let size = dot(x, x);
            if steps == most || !size.is_finite() {
                return None;
            }
            if dot(&change, &change) <= size * SETTLED * SETTLED {
                return Some(steps);
            }
            self.circuit.surplus(&charges, x, &mut residual);
        }
        None
    }

    /// Solves the preconditioned system until the squared residual is at most `goal`, and counts the steps.
    #[inline(always)]
    fn iterate(&self, residual: &mut [f64], goal: f64, most: usize) -> (Vec<f64>, usize) {
        let [mut x, mut direction, mut half, mut image] = [(); 4].map(|()| memory::zeros::<f64>(residual.len()));
        let mut now = dot(residual, residual);
        let mut before = f64::INFINITY;
        let mut steps = 0;
        while now > goal && steps < most {
            for ((direction, half), r) in direction.iter_mut().zip(&mut half).zip(&*residual) {
                *direction = r + now / before * *direction;
                *half = *direction;
            }
            self.backward(&mut half);
            image.iter_mut().zip(&direction).zip(&half).for_each(|((image, d), half)| *image = d - half);
            self.forward(&mut image);
            image.iter_mut().zip(&half).for_each(|(image, half)| *image += half);
            let length = now / dot(&direction, &image);
            x.iter_mut().zip(&direction).for_each(|(x, d)| *x += length * d);
            residual.iter_mut().zip(&image).for_each(|(r, i)| *r -= length * i);
            (now, before, steps) = (dot(residual, residual), now, steps + 1);
        }
        (x, steps)
    }

    /// Applies (1 − L)⁻¹.
    fn forward(&self, x: &mut [f64]) {
        self.lower.iter().for_each(|&(a, b, size)| x[b as usize] += size * x[a as usize]);
    }

    /// Applies (1 − Lᵀ)⁻¹.
    fn backward(&self, x: &mut [f64]) {
        self.lower.iter().rev().for_each(|&(a, b, size)| x[a as usize] += size * x[b as usize]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solve_that_does_not_converge_is_an_error() {
        let mut circuit = Circuit::new(&crate::Graph::named("path:100").unwrap(), 0.0);
        circuit.leaks.fill(0.1);
        let solver = GaussSeidel::if_within(&circuit, QUICK).unwrap();
        let mut charges = [0.1; 100];
        solver.solve(&mut charges, None).unwrap();
        assert!(charges.iter().all(|potential| (potential - 1.0).abs() < 1e-12));
        for charge in [1e200, f64::INFINITY, f64::NAN] {
            assert!(solver.solve(&mut [charge; 100], None).is_err(), "{charge}");
        }
        // With no way to the ground, charges have no potential.
        circuit.leaks.fill(0.0);
        let floating = GaussSeidel { circuit, ..solver };
        assert!(floating.solve(&mut [0.1; 100], None).is_err());
    }
}
