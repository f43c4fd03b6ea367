//! The Laplacian Δ with conductances 1/ℓ, grounded on the boundary: solve it, and colour white noise with it.
//! Resistances, the free field and spin waves all use this one.

mod circuit;
mod iterative;
mod spectral;

use crate::{Graph, Vertex};
use cablefield_numerics::cholesky::Cholesky;
use cablefield_numerics::{Key, Result, add_normals, memory, unwind};
use circuit::Circuit;
pub use circuit::conductances;
use iterative::Iterative;
use spectral::Spectral;

/// Gaussian noise of covariance `scale`²·Δ⁻¹.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// The factor on its amplitude.
    pub scale: f64,
    /// Its source.
    pub key: Key,
}

/// A Laplacian that is ready to be inverted. A solve that does not converge [unwinds](unwind) with an error.
pub struct Laplacian {
    vertices: usize,
    mass: f64,
    solver: Solver,
}

enum Solver {
    /// With the conductance of an edge, which it takes to be 1.
    Spectral(Spectral, f64),
    /// With the vertex at each position of the factor.
    Direct(Cholesky, Vec<u32>),
    /// With the vertex of each unknown.
    Iterative(Iterative, Vec<u32>),
}

impl Laplacian {
    pub(crate) fn new(graph: &Graph) -> Result<Self> {
        Self::with_mass(&graph.pinned(), 0.0)
    }

    /// The operator of the massive field at the vertices: every vertex must have an edge, or be on the boundary.
    pub fn with_mass(graph: &Graph, mass: f64) -> Result<Self> {
        let vertices = graph.vertex_count();
        if let Some(spectral) = Spectral::new(graph, mass) {
            return Ok(Self { vertices, mass, solver: Solver::Spectral(spectral, conductances(mass, 1.0)[0]) });
        }
        let circuit = Circuit::new(graph, mass);
        let (links, leaks) = (&circuit.links, &circuit.leaks);
        let solver = match circuit.is_well_connected().then(|| Iterative::if_quick(links, leaks)).flatten() {
            Some(iterative) => Solver::Iterative(iterative, circuit.free),
            None => {
                let factor = Cholesky::new(links, leaks)?;
                let order = memory::collect(factor.order().iter().map(|&unknown| circuit.free[unknown as usize]));
                Solver::Direct(factor, order)
            }
        };
        Ok(Self { vertices, mass, solver })
    }

    /// Replaces the charges at the vertices by their potential, plus the noise. It is 0 at the grounded vertices,
    /// whose charges do not count.
    pub fn solve(&self, values: &mut [f64], noise: Option<Noise>) {
        self.apply(values, true, noise);
    }

    /// Replaces zeros by the noise, in half the time of [`Laplacian::solve`].
    pub fn colour(&self, zeros: &mut [f64], noise: Noise) {
        self.apply(zeros, false, Some(noise));
    }

    fn apply(&self, values: &mut [f64], charged: bool, noise: Option<Noise>) {
        let unknowns = match &self.solver {
            &Solver::Spectral(ref spectral, unit) => {
                if charged && unit != 1.0 {
                    values.iter_mut().for_each(|charge| *charge /= unit);
                }
                let noise = noise.map(|noise| Noise { scale: noise.scale / unit.sqrt(), ..noise });
                return spectral.solve(values, charged, noise);
            }
            Solver::Direct(_, unknowns) | Solver::Iterative(_, unknowns) => unknowns,
        };
        let mut x = memory::zeros(unknowns.len());
        if charged {
            x.iter_mut().zip(unknowns).for_each(|(x, &vertex)| *x = values[vertex as usize]);
            values.fill(0.0);
        }
        if let Solver::Iterative(iterative, _) = &self.solver {
            iterative.solve(&mut x, noise).unwrap_or_else(|error| unwind::raise(error));
        } else if let Solver::Direct(factor, _) = &self.solver {
            if charged {
                factor.forward(&mut x);
            }
            if let Some(Noise { scale, key }) = noise {
                add_normals(&mut x, scale, key);
            }
            factor.backward(&mut x);
        }
        unknowns.iter().zip(x).for_each(|(&vertex, x)| values[vertex as usize] = x);
    }

    /// The function that it takes to 0, and that has the boundary values of its `graph`.
    pub fn extension(&self, graph: &Graph) -> Vec<f64> {
        let mut values = memory::zeros(self.vertices);
        for &(vertex, value) in graph.boundary() {
            graph.for_each_incident(vertex, |edge, end| {
                values[graph.ends(edge)[end.other() as usize]] +=
                    value * conductances(self.mass, graph.length(edge))[0];
            });
        }
        graph.boundary().iter().for_each(|&(vertex, _)| values[vertex] = 0.0);
        self.solve(&mut values, None);
        graph.boundary().iter().for_each(|&(vertex, value)| values[vertex] = value);
        values
    }

    fn spread(&self, charges: &[(Vertex, f64)]) -> Vec<f64> {
        let mut values = memory::zeros(self.vertices);
        for &(vertex, charge) in charges.iter().filter(|(vertex, _)| *vertex < self.vertices) {
            values[vertex] += charge;
        }
        values
    }

    /// The potential of a few charges. Those at unknown vertices count for nothing.
    pub fn potential(&self, charges: &[(Vertex, f64)]) -> Vec<f64> {
        let mut values = self.spread(charges);
        self.solve(&mut values, None);
        values
    }

    /// Twice the energy of a few charges b: bᵀΔ⁻¹b.
    pub fn energy(&self, charges: &[(Vertex, f64)]) -> f64 {
        if let Solver::Direct(factor, order) = &self.solver {
            // A sum of squares keeps a tiny resistance that a difference of potentials would lose.
            let charges = self.spread(charges);
            let mut x: Vec<f64> = memory::collect(order.iter().map(|&vertex| charges[vertex as usize]));
            factor.forward(&mut x);
            return x.iter().fold(0.0, |sum, x| sum + x * x);
        }
        let potential = self.potential(charges);
        charges.iter().map(|&(vertex, charge)| charge * potential.get(vertex).unwrap_or(&0.0)).sum()
    }

    /// About how many multiplications one solve takes for each vertex.
    pub fn work(&self) -> f64 {
        match &self.solver {
            Solver::Spectral(..) => 10.0,
            Solver::Direct(factor, _) => 10.0 + 2.0 * factor.entries() as f64 / self.vertices as f64,
            Solver::Iterative(iterative, _) => iterative.work() / self.vertices as f64,
        }
    }
}
