//! Conjugate gradients, for networks with no small separator. Their factor would be dense, and the same expansion
//! that makes it so makes iteration converge in a few hundred steps.

use super::Noise;
use cablefield_numerics::cholesky::Link;
use cablefield_numerics::{Key, add_normals};

/// Iteration stops when the residual has fallen by this factor, which is the level of rounding.
const TOLERANCE: f64 = 1e-14;

/// A network that needs more steps than this is factored after all.
const PATIENCE: usize = 1500;

pub(super) struct Iterative {
    links: Vec<Link>,
    leaks: Vec<f64>,
    diagonal: Vec<f64>,
    steps: usize,
}

impl Iterative {
    /// The solver, if the network looks too well connected to factor and a trial converges.
    pub fn if_better(links: &[Link], leaks: &[f64]) -> Option<Self> {
        let n = leaks.len();
        if n < 5000 || widest_cut(n, links).pow(2) < 200 * n {
            return None;
        }
        let mut diagonal = leaks.to_vec();
        for &(a, b, conductance) in links {
            diagonal[a as usize] += conductance;
            diagonal[b as usize] += conductance;
        }
        let mut solver = Self { links: links.to_vec(), leaks: leaks.to_vec(), diagonal, steps: 0 };
        let mut trial = vec![0.0; n];
        solver.add_noise(&mut trial, Noise { scale: 1.0, key: Key::new(0) });
        solver.steps = solver.iterate(&mut trial, PATIENCE);
        (solver.steps < PATIENCE).then_some(solver)
    }

    pub fn work(&self) -> f64 {
        (self.steps * 4 * (self.links.len() + self.leaks.len())) as f64
    }

    pub fn solve(&self, x: &mut [f64], noise: Option<Noise>) {
        if let Some(noise) = noise {
            self.add_noise(x, noise);
        }
        self.iterate(x, 100 * PATIENCE);
    }

    /// A white-noise current on each conductance gives charges of covariance Δ, hence a potential of covariance Δ⁻¹.
    fn add_noise(&self, charges: &mut [f64], noise: Noise) {
        let mut z = vec![0.0; self.links.len() + self.leaks.len()];
        add_normals(&mut z, noise.scale, noise.key);
        for (&(a, b, conductance), z) in self.links.iter().zip(&z) {
            charges[a as usize] += conductance.sqrt() * z;
            charges[b as usize] -= conductance.sqrt() * z;
        }
        let leaks = self.leaks.iter().zip(&z[self.links.len()..]);
        charges.iter_mut().zip(leaks).for_each(|(charge, (leak, z))| *charge += leak.sqrt() * z);
    }

    /// Replaces charges by their potential, preconditioned by the diagonal, and returns the number of steps.
    fn iterate(&self, x: &mut [f64], most: usize) -> usize {
        let mut residual = x.to_vec();
        x.fill(0.0);
        let size = |residual: &[f64]| residual.iter().zip(&self.diagonal).map(|(r, d)| r * r / d).sum::<f64>();
        let (mut direction, mut image) = (vec![0.0; x.len()], vec![0.0; x.len()]);
        let (mut now, mut before) = (size(&residual), f64::INFINITY);
        let goal = now * TOLERANCE * TOLERANCE;
        for step in 0..most {
            if now <= goal {
                return step;
            }
            for i in 0..x.len() {
                direction[i] = residual[i] / self.diagonal[i] + now / before * direction[i];
                image[i] = self.leaks[i] * direction[i];
            }
            for &(a, b, conductance) in &self.links {
                let current = conductance * (direction[a as usize] - direction[b as usize]);
                image[a as usize] += current;
                image[b as usize] -= current;
            }
            let length = now / direction.iter().zip(&image).map(|(d, i)| d * i).sum::<f64>();
            x.iter_mut().zip(&direction).for_each(|(x, d)| *x += length * d);
            residual.iter_mut().zip(&image).for_each(|(r, i)| *r -= length * i);
            (now, before) = (size(&residual), now);
        }
        most
    }
}

/// The most cycles that close in one level of a breadth-first search: a rough size for a separator.
fn widest_cut(n: usize, links: &[Link]) -> usize {
    let mut starts = vec![0u32; n + 1];
    links.iter().flat_map(|&(a, b, _)| [a, b]).for_each(|end| starts[end as usize] += 1);
    (0..n).for_each(|i| starts[i + 1] += starts[i]);
    let mut neighbours = vec![0; 2 * links.len()];
    for (from, to) in links.iter().flat_map(|&(a, b, _)| [(a, b), (b, a)]) {
        starts[from as usize] -= 1;
        neighbours[starts[from as usize] as usize] = to as usize;
    }
    let (mut depth, mut widest) = (vec![usize::MAX; n], 0);
    for root in 0..n {
        let mut level = if depth[root] == usize::MAX { vec![root] } else { continue };
        depth[root] = 0;
        while let Some(&first) = level.first() {
            let (here, mut next, mut cycles) = (depth[first], Vec::new(), 0);
            for &to in level.iter().flat_map(|&from| &neighbours[starts[from] as usize..starts[from + 1] as usize]) {
                if depth[to] == usize::MAX {
                    depth[to] = here + 1;
                    next.push(to);
                } else {
                    cycles += usize::from(depth[to] >= here);
                }
            }
            widest = widest.max(cycles.min(level.len()));
            level = next;
        }
    }
    widest
}
