//! The Laplacian Δ with conductances 1/ℓ, grounded on the boundary: solve it, and colour white noise with it.
//! Resistances, the free field and spin waves all use this one.
//!
//! | solver | for |
//! | --- | --- |
//! | `embedded` | lattices and their patches: the transforms of a `host`, and a `capacitance` matrix for what else is held |
//! | a sparse Cholesky factor | networks that are small or flat; and solid ones, if many solves are asked for |
//! | `gauss_seidel` | expanders whose lengths are alike |
//! | `sparsified` | all other networks |
//!
//! The choice rests on the graph alone, and on whether [one solve](Laplacian::for_one) is asked for or
//! [many](Laplacian::of). So nothing that was asked before changes a bit.

mod capacitance;
mod circuit;
mod dissection;
mod elimination;
mod embedded;
mod gauss_seidel;
mod honeycomb;
mod host;
mod images;
mod pinned;
mod recursion;
mod regression;
mod sparsified;
mod spectral;
mod tiling;
mod unknowns;

use crate::{Graph, Renumbering, Vertex};
use cablefield_numerics::cholesky::Cholesky;
use cablefield_numerics::unwind::{self, catch};
use cablefield_numerics::{Key, Result, add_normals, memory, threads};
pub(crate) use capacitance::Pin;
use circuit::Circuit;
pub use circuit::conductances;
use embedded::Embedded;
use gauss_seidel::GaussSeidel;
pub(crate) use pinned::Pinned;
use sparsified::Sparsified;
use std::sync::{Arc, OnceLock};
use unknowns::Unknowns;

/// A factor with more entries is not made where iteration can do.
const LARGEST_FACTOR: f64 = 5e8;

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
    /// Whether its solver may lose digits, which a second solve wins back.
    drifts: bool,
    /// A factor that serves many solves better, if there is one.
    factored: OnceLock<Result<Option<Box<Self>>>>,
}

/// Those of a circuit work on its unknowns.
enum Solver {
    Embedded(Embedded),
    Direct(Cholesky, Unknowns),
    GaussSeidel(GaussSeidel, Unknowns),
    Sparsified(Sparsified, Unknowns),
    /// The graph is a copy of this one, and uses its solver.
    Renumbered(Graph, Arc<Renumbering>, OnceLock<Unknowns>),
}

impl Solver {
    fn of_circuit(circuit: Circuit) -> Result<Self> {
        if circuit.is_well_connected() {
            let trial = if circuit.is_even() { GaussSeidel::if_within(&circuit, gauss_seidel::QUICK) } else { None };
            if let Some(solver) = trial {
                return Ok(Self::GaussSeidel(solver, Unknowns::new(circuit.free)));
            }
        } else if !circuit.is_solid()? {
            return Ok(Self::direct(&circuit, circuit.plan()?.factor().for_threads()));
        }
        let free = Unknowns::new(memory::copy(&circuit.free));
        Ok(Self::Sparsified(Sparsified::new(circuit), free))
    }

    fn direct(circuit: &Circuit, factor: Cholesky) -> Self {
        let order = memory::collect(factor.order().iter().map(|&unknown| circuit.free[unknown as usize]));
        Self::Direct(factor, Unknowns::new(order))
    }

    /// What it works on, unless that is the vertices.
    fn unknowns(&self) -> Option<&Unknowns> {
        match self {
            Self::Direct(_, unknowns) | Self::GaussSeidel(_, unknowns) | Self::Sparsified(_, unknowns) => {
                Some(unknowns)
            }
            Self::Embedded(_) | Self::Renumbered(..) => None,
        }
    }

    fn solve(&self, x: &mut [f64], charged: bool, noise: Option<Noise>) -> Result<()> {
        match self {
            Self::Embedded(embedded) => {
                embedded.solve(x, charged, noise, embedded.rim.as_ref().map(|rim| (rim, &[][..])))
            }
            Self::GaussSeidel(solver, _) => solver.solve(x, noise)?,
            Self::Sparsified(solver, _) => solver.solve(x, noise)?,
            Self::Direct(factor, _) => {
                if charged {
                    factor.forward(x);
                }
                if let Some(Noise { scale, key }) = noise {
                    add_normals(x, scale, key);
                }
                factor.backward(x);
            }
            Self::Renumbered(..) => unreachable!("a copy is not copied again"),
        }
        Ok(())
    }
}

impl Laplacian {
    /// The Laplacian of a graph for many solves, grounded on the boundary and at the
    /// [`unanchored`](Graph::unanchored) vertices. It is prepared when first asked for, and the graph keeps it.
    pub fn of(graph: &Graph) -> Result<&Self> {
        Self::for_one(graph)?.for_many(graph)
    }

    /// As [`Laplacian::of`], for a solve or a few. It may colour the same noise otherwise.
    pub fn for_one(graph: &Graph) -> Result<&Self> {
        let kept = &graph.boundary.laplacian;
        if let Some(laplacian) = kept.get() {
            return laplacian.as_ref().map_err(Clone::clone);
        }
        catch(|| {
            let graph = graph.pinned();
            // This is outside the lock, so that threads can share it.
            let embedded = Embedded::new(&graph, 0.0);
            threads::once(kept, || Self::new(&graph, 0.0, embedded)).as_ref().map_err(Clone::clone)
        })
    }

    /// The operator of the massive field at the vertices, for a few solves. Every vertex must have an edge, or be on
    /// the boundary.
    pub fn with_mass(graph: &Graph, mass: f64) -> Result<Self> {
        Self::new(graph, mass, Embedded::new(graph, mass))
    }

    /// The operator of a network as version 0.1 solved it, whose pickles must draw their fields again, bit for bit.
    pub fn of_first_release(network: &Graph, mass: f64) -> Result<Self> {
        let circuit = Circuit::new(network, mass);
        let trial = circuit.is_well_connected().then(|| GaussSeidel::if_within(&circuit, gauss_seidel::PATIENCE));
        let solver = match trial.flatten() {
            Some(solver) => Solver::GaussSeidel(solver, Unknowns::new(circuit.free)),
            None => Solver::direct(&circuit, circuit.plan()?.factor()),
        };
        Ok(Self { drifts: false, ..Self::with_solver(network, mass, solver) })
    }

    /// The Laplacian of a renumbered copy of `original`.
    pub(crate) fn renumbered(original: &Graph, renumbering: &Arc<Renumbering>) -> Self {
        Self::with_solver(original, 0.0, Solver::Renumbered(original.clone(), renumbering.clone(), OnceLock::new()))
    }

    fn new(graph: &Graph, mass: f64, embedded: Option<Embedded>) -> Result<Self> {
        let solver = match embedded {
            Some(embedded) => Solver::Embedded(embedded),
            None => Solver::of_circuit(Circuit::new(graph, mass))?,
        };
        Ok(Self::with_solver(graph, mass, solver))
    }

    fn with_solver(graph: &Graph, mass: f64, solver: Solver) -> Self {
        let drifts = matches!(&solver, Solver::Direct(factor, _) if factor.drift() > 1e-13);
        Self { vertices: graph.vertex_count(), mass, solver, drifts, factored: OnceLock::new() }
    }

    /// This operator of its `graph` for many solves: a factor in place of an iteration, where that is quicker.
    pub fn for_many(&self, graph: &Graph) -> Result<&Self> {
        let iterates = match &self.solver {
            Solver::Embedded(embedded) => embedded.iterates(),
            Solver::Sparsified(..) => true,
            Solver::Direct(..) | Solver::GaussSeidel(..) => false,
            Solver::Renumbered(original, ..) => return Self::of(original).and(Ok(self)),
        };
        if !iterates {
            return Ok(self);
        }
        let factored = || {
            let graph = if self.mass == 0.0 { graph.pinned() } else { graph.clone() };
            let circuit = Circuit::new(&graph, self.mass);
            // A multiplication by an entry of a factor is the quicker kind, and a field needs each entry once.
            let most_entries = LARGEST_FACTOR.min(self.work() * self.vertices as f64);
            if circuit.separator_entries() > most_entries {
                return Ok(None);
            }
            let plan = circuit.thorough_plan()?;
            if plan.entries() as f64 > most_entries {
                return Ok(None);
            }
            Ok(Some(Box::new(Self::with_solver(
                &graph,
                self.mass,
                Solver::direct(&circuit, plan.factor().for_threads()),
            ))))
        };
        catch(|| match threads::once(&self.factored, factored) {
            Ok(factored) => Ok(factored.as_deref().unwrap_or(self)),
            Err(error) => Err(error.clone()),
        })
    }

    pub(crate) fn mass(&self) -> f64 {
        self.mass
    }

    /// Replaces the charges at the vertices by their potential, plus the noise. It is 0 at the grounded vertices,
    /// whose charges do not count.
    pub fn solve(&self, values: &mut [f64], noise: Option<Noise>) {
        self.apply(values, true, noise);
    }

    /// Replaces zeros by the noise, in as little as half the time of [`Laplacian::solve`].
    pub fn colour(&self, zeros: &mut [f64], noise: Noise) {
        self.apply(zeros, false, Some(noise));
    }

    fn apply(&self, values: &mut [f64], charged: bool, noise: Option<Noise>) {
        let (solver, unknowns) = match &self.solver {
            Solver::Renumbered(original, renumbering, unknowns) => {
                let solver = &Self::of(original).unwrap_or_else(|error| unwind::raise(error)).solver;
                (solver, Some(unknowns.get_or_init(|| Unknowns::renumbered(solver.unknowns(), renumbering))))
            }
            solver => (solver, solver.unknowns()),
        };
        let solve = |x: &mut [f64]| solver.solve(x, charged, noise).unwrap_or_else(|error| unwind::raise(error));
        match unknowns {
            Some(unknowns) => unknowns.work_on(values, charged, solve),
            None => solve(values),
        }
    }

    /// The function that it takes to 0, and that has the boundary values of its `graph`.
    pub fn extension(&self, graph: &Graph) -> Vec<f64> {
        let mut values = memory::zeros(self.vertices);
        for &(vertex, value) in graph.boundary().iter().filter(|(_, value)| *value != 0.0) {
            graph.for_each_neighbour(vertex, |edge, other| {
                values[other] += value * conductances(self.mass, graph.length(edge))[0];
            });
        }
        graph.boundary().iter().for_each(|&(vertex, _)| values[vertex] = 0.0);
        self.solve(&mut values, None);
        graph.boundary().iter().for_each(|&(vertex, value)| values[vertex] = value);
        if self.drifts {
            self.correct(graph, &mut values);
        }
        values
    }

    /// Adds the potential of the currents that `values` fail to conserve.
    fn correct(&self, graph: &Graph, values: &mut [f64]) {
        let mut surplus: Vec<f64> = memory::zeros(self.vertices);
        for edge in graph.edges() {
            let [a, b] = graph.ends(edge);
            let [conductance, leak] = conductances(self.mass, graph.length(edge));
            let current = conductance * (values[a] - values[b]);
            surplus[a] -= current + leak * values[a];
            surplus[b] += current - leak * values[b];
        }
        self.solve(&mut surplus, None);
        values.iter_mut().zip(surplus).for_each(|(value, change)| *value += change);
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
        if let Solver::Direct(factor, unknowns) = &self.solver {
            // A sum of squares keeps a tiny resistance that a difference of potentials would lose.
            let charges = self.spread(charges);
            let mut x: Vec<f64> = memory::collect(unknowns.vertices.iter().map(|&vertex| charges[vertex as usize]));
            factor.forward(&mut x);
            return x.iter().fold(0.0, |sum, x| sum + x * x);
        }
        let potential = self.potential(charges);
        charges.iter().map(|&(vertex, charge)| charge * potential.get(vertex).unwrap_or(&0.0)).sum()
    }

    /// About how many multiplications one solve takes for each vertex.
    pub fn work(&self) -> f64 {
        let vertices = self.vertices as f64;
        match &self.solver {
            Solver::Embedded(embedded) => embedded.work() / vertices,
            Solver::Direct(factor, _) => 10.0 + 2.0 * factor.entries() as f64 / vertices,
            Solver::GaussSeidel(solver, _) => solver.work() / vertices,
            Solver::Sparsified(solver, _) => solver.work() / vertices,
            Solver::Renumbered(original, ..) => Self::of(original).unwrap_or_else(|error| unwind::raise(error)).work(),
        }
    }
}
