//! The models of unit vectors: O(n), with weight exp(σ·σ′/t), and those whose weight is a heat kernel.

mod bonds;
mod spins;
mod turns;

use crate::kind::NO_COMPLEMENT;
use crate::markov::{Moves, Recipe, add};
use crate::model::{check_beta, check_uncut};
use crate::renumbered::{self, Portable};
use crate::sweep::Sweep;
use crate::updates::{AimedReflections, ColdMoves, Lift, Reflection, RightAngles, Wolff};
use crate::{Bridges, Chain, Kind, Model, ModelSpec, Start, Update};
use bonds::Coupling;
use cablefield_bridge::{Sphere, SpinSpace, Weight, dot};
use cablefield_graph::{Graph, Held};
use cablefield_numerics::{Bits, Key, Result, ensure, invalid, memory};
pub(crate) use spins::UnitVectors;
use std::f64::consts::PI;
use std::sync::Arc;

/// The most components of an O(n) spin.
const MOST_COMPONENTS: usize = 1024;

/// A sweep of the default update has a mirror for each component, up to this many.
const MOST_MIRRORS: usize = 8;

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
    cold_moves: ColdMoves,
}

impl Vectors {
    /// The O(n) model, which has bonds but no cables. For n = 1 it is Ising's, and a boundary value is 1 or −1.
    pub fn on(graph: &Graph, beta: f64, n: usize) -> Result<Self> {
        ensure!((1..=MOST_COMPONENTS).contains(&n), "n must be from 1 to {MOST_COMPONENTS}, not {n}");
        check_uncut(graph)?;
        if n > 1 {
            return Self::checked(graph, beta, n, Coupling::Dot);
        }
        let sign = |(vertex, held)| match held {
            Held::Default | Held::Value(0.0 | 1.0) => Ok((vertex, 0.0)),
            Held::Value(-1.0 | PI) => Ok((vertex, PI)),
            _ => Err(invalid!("with n = 1, the boundary value at '{}' must be 1 or -1", graph.label(vertex))),
        };
        let signed = graph.with_boundary(graph.given_boundary().map(sign).collect::<Result<Vec<_>>>()?)?;
        Self::checked(&signed, beta, n, Coupling::Dot)
    }

    /// Heat-kernel spins with `n` components: on S² for 3, and on S³ for 4.
    pub fn sphere(graph: &Graph, beta: f64, n: usize) -> Result<Self> {
        let sphere = Sphere::new(n)?;
        let graph = &graph.at_beta(beta)?;
        check_beta(graph, beta)?;
        Self::checked(graph, beta, n, Coupling::on_sphere(sphere, graph, beta))
    }

    /// Heat-kernel spins in a space of your own.
    pub fn in_space(graph: &Graph, beta: f64, space: impl SpinSpace) -> Result<Self> {
        ensure!(space.width() >= 2, "a spin space needs at least two components");
        Self::checked(graph, beta, space.width(), Coupling::Own(Arc::new(space)))
    }

    fn checked(graph: &Graph, beta: f64, width: usize, coupling: Coupling) -> Result<Self> {
        let graph = &graph.at_beta(beta)?;
        check_beta(graph, beta)?;
        for (vertex, held) in graph.given_boundary() {
            let fits = |spin: &[f64]| spin.len() == width && (dot(spin, spin) - 1.0).abs() < 1e-9;
            ensure!(
                !matches!(held, Held::Spin(spin) if !fits(&spin)),
                "the boundary value at '{}' must be a unit vector of {width} components",
                graph.label(vertex)
            );
        }
        Ok(Self::unchecked(graph, beta, width, coupling))
    }

    fn unchecked(graph: &Graph, beta: f64, width: usize, coupling: Coupling) -> Self {
        let cold_moves = ColdMoves::new(graph, coupling.kind(width), beta);
        Self { graph: graph.clone(), beta, width, coupling, cold_moves }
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
        self.coupling.kind(self.width)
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
        Ok(Arc::new(Self::unchecked(complement, self.beta, self.width, coupling)))
    }

    fn bridges(&self) -> Bridges {
        match &self.coupling {
            Coupling::Dot => Bridges::Bonds(None),
            Coupling::Sphere(sphere, _) => Bridges::Diffusion(Arc::new(*sphere)),
            Coupling::Own(space) => Bridges::Diffusion(space.clone()),
        }
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        renumbered::chain(self, start, update)
    }

    fn may_have_rival_phases(&self) -> bool {
        matches!(self.coupling, Coupling::Own(_))
    }
}

impl Recipe for Vectors {
    type Spins = UnitVectors;

    fn spins<'a>(&self, start: Start<'a>) -> Result<(UnitVectors, &'a [u8])> {
        UnitVectors::start(self, start)
    }

    fn moves(&self, update: Update) -> Result<Moves<UnitVectors>> {
        match update {
            Update::Clusters => return Ok(vec![Box::new(Reflection)]),
            Update::Wolff => return Ok(vec![Box::new(Wolff::default())]),
            Update::Auto | Update::Tempering => {}
        }
        let count = self.width.min(MOST_MIRRORS);
        let span_the_space = count == self.width && !matches!(self.coupling, Coupling::Own(_));
        let mut moves: Moves<UnitVectors> = vec![Box::new(RightAngles { count, span_the_space })];
        if self.width == 1 {
            add(&mut moves, self.cold_moves.site_flips());
        } else {
            add(&mut moves, AimedReflections::if_useful(&self.graph, self.beta, count - 1));
            add(&mut moves, self.cold_moves.boundary_reflection());
            if self.width == 2 && matches!(self.coupling, Coupling::Dot) {
                add(&mut moves, self.cold_moves.windings(Lift::ShortestArcs(Weight::XY))?);
            }
            add(&mut moves, self.cold_moves.block_turns());
        }
        Ok(moves)
    }

    fn at_beta(&self, beta: f64) -> Self {
        let coupling = match &self.coupling {
            &Coupling::Sphere(sphere, _) => Coupling::on_sphere(sphere, &self.graph, beta),
            other => other.clone(),
        };
        Self::unchecked(&self.graph, beta, self.width, coupling)
    }
}

impl Portable for Vectors {
    fn cold_moves(&self) -> &ColdMoves {
        &self.cold_moves
    }

    fn with_cold_moves(&self, cold_moves: ColdMoves) -> Self {
        Self { graph: cold_moves.graph().clone(), cold_moves, ..self.clone() }
    }

    fn pick(spins: &mut UnitVectors, source: &UnitVectors, places: &[u32]) {
        spins
            .parts
            .iter_mut()
            .zip(&source.parts)
            .for_each(|(part, source)| cablefield_graph::pick(part, source, places));
    }
}

/// Draws which edges of the O(n) model are open for the hemispheres around the longitude `axis`.
pub(crate) fn open_bonds(graph: &Graph, beta: f64, spins: &[f64], axis: f64, key: Key) -> Bits {
    // Only the first two components count.
    let stride = spins.len() / graph.vertex_count();
    let model = Vectors::unchecked(graph, beta, stride.min(2), Coupling::Dot);
    let parts = (0..model.width).map(|part| memory::collect(spins[part..].iter().step_by(stride).copied())).collect();
    let normal = model.bridges().at_angle(model.width, axis);
    let mut sweep = Sweep::new(graph);
    sweep.bond(&mut UnitVectors::new(&model, parts), &normal, key);
    sweep.open
}
