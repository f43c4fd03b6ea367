//! The models of unit vectors: O(n), with weight exp(σ·σ′/t), and those whose weight is a heat kernel.

mod bonds;
mod chain;

use crate::kind::NO_COMPLEMENT;
use crate::model::check_beta;
use crate::sweep::Sweep;
use crate::{Bridges, Chain, Kind, Model, ModelSpec, Start, Update};
use bonds::{Coupling, KernelTable};
use cablefield_bridge::{Sphere, SpinSpace, dot};
use cablefield_graph::{Graph, Held};
use cablefield_numerics::{Bits, Key, Result, ensure, invalid};
use chain::{Components, VectorChain};
use std::f64::consts::PI;
use std::sync::Arc;

/// The most components of an O(n) spin.
const MOST_COMPONENTS: usize = 1024;

/// A model whose spins are unit vectors. A boundary value is an angle from the first axis towards the second.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Model, Vectors};
///
/// let heisenberg = Vectors::on(&cablefield::Graph::named("torus:8x8x8")?, 0.693, 3)?;
/// assert_eq!(heisenberg.kind().width(), 3);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct Vectors {
    graph: Graph,
    beta: f64,
    width: usize,
    coupling: Coupling,
}

impl Vectors {
    /// The O(n) model, which has bonds but no cables. For n = 1 it is Ising's, and a boundary value is 1 or −1.
    pub fn on(graph: &Graph, beta: f64, n: usize) -> Result<Self> {
        ensure!((1..=MOST_COMPONENTS).contains(&n), "n must be from 1 to {MOST_COMPONENTS}, not {n}");
        let sign = |(vertex, held)| match held {
            Held::Default | Held::Value(0.0 | 1.0) => Ok((vertex, 0.0)),
            Held::Value(-1.0 | PI) => Ok((vertex, PI)),
            _ => Err(invalid!("with n = 1, the boundary value at '{}' must be 1 or -1", graph.label(vertex))),
        };
        let signed = || graph.with_boundary(graph.given_boundary().map(sign).collect::<Result<Vec<_>>>()?);
        Self::checked(&if n == 1 { signed()? } else { graph.clone() }, beta, n, Coupling::Dot)
    }

    /// Heat-kernel spins with `n` components: on S² for 3, and on S³ for 4.
    pub fn sphere(graph: &Graph, beta: f64, n: usize) -> Result<Self> {
        let (sphere, lengths) = (Sphere::new(n)?, graph.lengths());
        check_beta(graph, beta)?;
        let is_even = lengths.min == lengths.max && graph.edge_count() >= 64;
        let table = is_even.then(|| KernelTable::new(sphere, lengths.min / beta));
        Self::checked(graph, beta, n, Coupling::Sphere(sphere, table))
    }

    /// Heat-kernel spins in a space of your own.
    pub fn in_space(graph: &Graph, beta: f64, space: impl SpinSpace) -> Result<Self> {
        ensure!(space.width() >= 2, "a spin space needs at least two components");
        Self::checked(graph, beta, space.width(), Coupling::Own(Arc::new(space)))
    }

    fn checked(graph: &Graph, beta: f64, width: usize, coupling: Coupling) -> Result<Self> {
        check_beta(graph, beta)?;
        for (vertex, held) in graph.given_boundary() {
            let fits = |spin: &[f64]| spin.len() == width && (dot(spin, spin) - 1.0).abs() < 1e-9;
            ensure!(
                !matches!(held, Held::Spin(spin) if !fits(&spin)),
                "the boundary value at '{}' must be a unit vector of {width} components",
                graph.label(vertex)
            );
        }
        Ok(Self { graph: graph.clone(), beta, width, coupling })
    }
}

impl std::fmt::Debug for Vectors {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Vectors({}, n = {}, at beta {} on {:?})", self.name(), self.width, self.beta, self.graph)
    }
}

impl Model for Vectors {
    fn name(&self) -> &'static str {
        match self.coupling {
            Coupling::Dot => "on",
            Coupling::Sphere(..) => "sphere",
            Coupling::Own(_) => "own",
        }
    }

    fn weight(&self) -> String {
        match self.coupling {
            Coupling::Dot => format!("exp(beta sigma_x . sigma_y / length), n = {}", self.width),
            Coupling::Sphere(..) => format!("the heat kernel of S^{} at time length / beta", self.width - 1),
            Coupling::Own(_) => "the space's heat kernel at time length / beta".into(),
        }
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn kind(&self) -> Kind {
        Kind::Vectors { width: self.width, isotropic: !matches!(self.coupling, Coupling::Own(_)) }
    }

    fn spec(&self) -> Option<ModelSpec> {
        match self.coupling {
            Coupling::Own(_) => None,
            _ => Some(ModelSpec { n: Some(self.width), ..ModelSpec::new(self.name(), self.beta) }),
        }
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, complement: &Graph) -> Result<Arc<dyn Model>> {
        let coupling = match &self.coupling {
            Coupling::Dot => return Err(invalid!("{NO_COMPLEMENT}")),
            // A kernel's table is for edges of one length.
            Coupling::Sphere(sphere, _) => Coupling::Sphere(*sphere, None),
            own @ Coupling::Own(_) => own.clone(),
        };
        Ok(Arc::new(Self { graph: complement.clone(), coupling, ..self.clone() }))
    }

    fn bridges(&self) -> Bridges {
        match &self.coupling {
            Coupling::Dot => Bridges::Bonds(None),
            Coupling::Sphere(sphere, _) => Bridges::Diffusion(Arc::new(*sphere)),
            Coupling::Own(space) => Bridges::Diffusion(space.clone()),
        }
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        Ok(Box::new(VectorChain::new(self, start, update)?))
    }
}

/// Draws which edges of the O(n) model are open for the hemispheres around the longitude `axis`.
pub(crate) fn open_bonds(graph: &Graph, beta: f64, spins: &[f64], axis: f64, key: Key) -> Bits {
    // Only the first two components count.
    let stride = spins.len() / graph.vertex_count();
    let model = Vectors { graph: graph.clone(), beta, width: stride.min(2), coupling: Coupling::Dot };
    let parts = (0..model.width).map(|part| spins[part..].iter().step_by(stride).copied().collect()).collect();
    let (normal, mut sweep) = (model.bridges().at_angle(model.width, axis), Sweep::new(graph));
    sweep.bond(&mut Components::new(&model, parts), &normal, key);
    sweep.open
}
