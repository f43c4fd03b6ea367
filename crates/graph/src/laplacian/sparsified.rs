//! Conjugate gradients with an approximate Cholesky factor, for networks whose exact one is too dear.
//!
//! The factor is that of a random [elimination](super::elimination) with a fixed key. With it, some forty steps converge
//! whatever the lengths.

use super::Noise;
use super::circuit::Circuit;
use super::elimination::{Ray, Remaining};
use cablefield_numerics::{Key, Result, ensure, inner_product, memory, vectorized};

/// A round ends when the potential is off by about this share of its largest value, which is the level of rounding.
const TOLERANCE: f64 = 1e-13;

/// A solution stands if its true currents call for less than this share of change.
const SETTLED: f64 = 1e-12;
const MOST_ROUNDS: usize = 10;
const MOST_STEPS: usize = 1000;

pub(super) struct Sparsified {
    circuit: Circuit,
    /// In the order of the elimination.
    shares: Vec<Shares>,
    /// For each unknown, 1/W, with W all its conductance when it is eliminated.
    resistances: Vec<f64>,
}

/// Some of the cᵢ/W of one unknown. There are always four, since a loop of another length for each is mispredicted.
/// Reading them is most of the work, so only the largest has all its digits, and it makes up for the others' rounding.
struct Shares {
    from: u32,
    to: [u32; 4],
    largest: f64,
    others: [f32; 3],
}

impl Shares {
    /// For up to four rays, in increasing order.
    fn new(from: u32, rays: &[Ray], resistance: f64) -> Self {
        let last = rays.len() - 1;
        let mut shares =
            Self { from, to: [rays[last].to; 4], largest: rays[last].conductance * resistance, others: [0.0; 3] };
        for (k, ray) in rays[..last].iter().enumerate() {
            let share = ray.conductance * resistance;
            shares.to[k + 1] = ray.to;
            shares.others[k] = share as f32;
            shares.largest += share - f64::from(shares.others[k]);
        }
        shares
    }

    #[inline(always)]
    fn all(&self) -> [f64; 4] {
        [self.largest, self.others[0].into(), self.others[1].into(), self.others[2].into()]
    }
}

impl Sparsified {
    pub fn new(mut circuit: Circuit) -> Self {
        circuit.links.sort_unstable_by_key(|&(a, b, _)| a.min(b));
        let mut remaining = Remaining::new(&circuit);
        let mut rng = Key::new(0).named("elimination").stream();
        let mut shares = memory::room_for(circuit.links.len());
        let mut resistances = memory::zeros(circuit.leaks.len());
        let mut waiting = memory::collect(0..circuit.leaks.len() as u32);
        let mut star = Vec::new();
        // Unknowns with few links go first. Passes in their own order keep neighbours in the cache.
        let mut most_links = 1;
        while !waiting.is_empty() {
            memory::check();
            waiting.retain(|&from| {
                if remaining.count(from) > most_links {
                    return true;
                }
                let resistance = remaining.eliminate(from, &mut star, &mut rng);
                resistances[from as usize] = resistance;
                for rays in star.chunks(4) {
                    memory::push(&mut shares, Shares::new(from, rays, resistance));
                }
                false
            });
            most_links += 1 + most_links / 8;
        }
        Self { circuit, shares, resistances }
    }

    /// About how many multiplications one solve takes.
    pub fn work(&self) -> f64 {
        40.0 * (8 * self.shares.len() + self.circuit.links.len() + 4 * self.resistances.len()) as f64
    }

    /// Replaces charges by their potential, plus the noise.
    pub fn solve(&self, x: &mut [f64], noise: Option<Noise>) -> Result<()> {
        if let Some(noise) = noise {
            self.circuit.add_noise(x, noise);
        }
        ensure!(
            vectorized!(_ => self.refine(x)).is_some(),
            "conjugate gradients did not converge on this graph: its lengths or its values span too many decades"
        );
        Ok(())
    }

    /// Each round starts from the true currents, from which those of the iteration drift.
    #[inline(always)]
    fn refine(&self, x: &mut [f64]) -> Option<()> {
        let charges = memory::copy(x);
        x.fill(0.0);
        let [mut surplus, mut guess, mut direction, mut image] = [(); 4].map(|()| memory::zeros::<f64>(x.len()));
        for _ in 0..MOST_ROUNDS {
            self.circuit.surplus(&charges, x, &mut surplus);
            let mut before = f64::INFINITY;
            for step in 0.. {
                self.precondition(&surplus, &mut guess);
                let now = inner_product(&guess, &surplus);
                if !now.is_finite() || step == MOST_STEPS {
                    return None;
                }
                let (change, size) = (largest(&guess), largest(x));
                if step == 0 && change <= SETTLED * size {
                    x.iter_mut().zip(&guess).for_each(|(x, guess)| *x += guess);
                    return Some(());
                }
                if change <= TOLERANCE * size {
                    break;
                }
                let kept = now / before;
                direction.iter_mut().zip(&guess).for_each(|(own, guess)| *own = guess + kept * *own);
                self.circuit.currents(&direction, &mut image);
                let length = now / inner_product(&direction, &image);
                x.iter_mut().zip(&direction).for_each(|(x, own)| *x += length * own);
                surplus.iter_mut().zip(&image).for_each(|(surplus, image)| *surplus -= length * image);
                before = now;
            }
        }
        None
    }

    /// Each unknown hands its charge on to its neighbours, and then takes its potential from theirs.
    #[inline(never)]
    fn precondition(&self, charges: &[f64], x: &mut [f64]) {
        x.copy_from_slice(charges);
        for shares in &self.shares {
            let charge = x[shares.from as usize];
            shares.to.iter().zip(shares.all()).for_each(|(&to, share)| x[to as usize] += share * charge);
        }
        x.iter_mut().zip(&self.resistances).for_each(|(x, resistance)| *x *= resistance);
        for shares in self.shares.iter().rev() {
            let term = |k: usize| shares.all()[k] * x[shares.to[k] as usize];
            x[shares.from as usize] += (term(0) + term(1)) + (term(2) + term(3));
        }
    }
}

/// The greatest size among some numbers.
#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    // Numbers of one sign are ordered as their bits are, and integers compare in vectors.
    f64::from_bits(values.iter().map(|value| value.abs().to_bits()).fold(0, u64::max))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Graph;

    #[test]
    fn a_solve_that_does_not_converge_is_an_error() {
        let solver = Sparsified::new(Circuit::new(&Graph::named("box:6x6x6").unwrap(), 0.0));
        assert!(solver.solve(&mut [1.0; 64], None).is_ok());
        for charge in [1e200, f64::INFINITY, f64::NAN] {
            assert!(solver.solve(&mut [charge; 64], None).is_err(), "{charge}");
        }
        // With no way to the ground, charges have no potential.
        let floating = Sparsified::new(Circuit::new(&Graph::named("torus:4x4x4").unwrap(), 0.0));
        assert!(floating.solve(&mut [1.0; 64], None).is_err());
    }
}
