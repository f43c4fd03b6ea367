//! The models of angles, with weight Π w(θ_x − θ_y). For the Villain model w is p_t, the heat kernel of the circle at
//! t = ℓ/β.

mod spins;

use crate::kind::NO_COMPLEMENT;
use crate::markov::{Moves, Recipe, add};
use crate::model::{check_scalar, check_uncut};
use crate::renumbered::{self, Portable};
use crate::sweep::Sweep;
use crate::updates::{AimedReflections, ColdMoves, Lift, Reflection, RightAngles, SpinWave, Wolff};
use crate::{Bridges, Chain, Kind, Model, ModelSpec, Start, Update};
use cablefield_bridge::{Bonds, Weight, to_angle};
use cablefield_graph::{Graph, Lattice};
use cablefield_numerics::{Bits, Key, Result, invalid, memory};
pub(crate) use spins::Angles;
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

/// What the models of angles have in common.
#[derive(Clone)]
struct AngleLaw {
    graph: Graph,
    beta: f64,
    weight: Weight,
    /// One rule for all edges, or one for each axis of a lattice.
    bonds: Arc<OnceLock<Vec<Bonds>>>,
    cold_moves: ColdMoves,
}

impl AngleLaw {
    fn new(graph: &Graph, beta: f64, weight: Weight) -> Self {
        let cold_moves = ColdMoves::new(graph, Kind::Angles, beta);
        Self { graph: graph.clone(), beta, weight, bonds: Arc::default(), cold_moves }
    }

    /// The same law on the graph of these moves, which has the same lengths.
    fn with_cold_moves(&self, cold_moves: ColdMoves) -> Self {
        Self { graph: cold_moves.graph().clone(), cold_moves, ..self.clone() }
    }

    /// The moves of an update, if the default is two reflections at right angles and then `more`.
    fn moves(&self, update: Update, more: impl FnOnce(&mut Moves<Angles>) -> Result<()>) -> Result<Moves<Angles>> {
        Ok(match update {
            Update::Clusters => vec![Box::new(Reflection)],
            Update::Wolff => vec![Box::new(Wolff::default())],
            Update::Auto | Update::Tempering => {
                let mut moves: Moves<Angles> = vec![Box::new(RightAngles { count: 2, span_the_space: true })];
                more(&mut moves)?;
                moves
            }
        })
    }

    /// The rule for the edges of a block. The blocks of a lattice take its axes in turn.
    fn bonds(&self, block: usize) -> &Bonds {
        let rules = self.bonds.get_or_init(|| {
            let all = self.graph.lengths();
            let lengths = if all.are_equal() {
                Some(vec![all.min])
            } else {
                self.graph.lattice().and_then(Lattice::axis_lengths)
            };
            match lengths {
                Some(lengths) if self.graph.edge_count() >= 256 => {
                    lengths.into_iter().map(|length| Bonds::for_length(&self.weight, self.beta, length)).collect()
                }
                _ => vec![Bonds::new(&self.weight, self.beta)],
            }
        });
        &rules[block % rules.len()]
    }
}

impl std::fmt::Debug for AngleLaw {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?} at beta {} on {:?}", self.weight, self.beta, self.graph)
    }
}

/// The Villain model on a graph. Components with no boundary are free.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Kind, Model, Villain};
///
/// let villain = Villain::new(&cablefield::Graph::named("torus:16x16")?, 0.752)?;
/// assert_eq!(villain.kind(), Kind::Angles);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Villain(AngleLaw);

impl Villain {
    /// The model at inverse temperature `beta`. On the square lattice it is critical near 0.752.
    pub fn new(graph: &Graph, beta: f64) -> Result<Self> {
        let graph = &graph.at_beta(beta)?;
        check_scalar(graph, beta)?;
        Ok(Self::on_any_lengths(graph, beta))
    }

    fn on_any_lengths(graph: &Graph, beta: f64) -> Self {
        Self(AngleLaw::new(graph, beta, Weight::VILLAIN))
    }
}

impl Model for Villain {
    fn name(&self) -> &'static str {
        "villain"
    }

    fn weight(&self) -> String {
        "sum_n exp(-beta (theta_x - theta_y + 2 pi n)^2 / 2 length)".into()
    }

    fn graph(&self) -> &Graph {
        &self.0.graph
    }

    fn beta(&self) -> f64 {
        self.0.beta
    }

    fn kind(&self) -> Kind {
        Kind::Angles
    }

    fn spec(&self) -> Option<ModelSpec> {
        Some(ModelSpec::new(self.name(), self.0.beta))
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, complement: &Graph) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(Self::on_any_lengths(complement, self.0.beta)))
    }

    fn bridges(&self) -> Bridges {
        Bridges::Brownian
    }

    fn has_spin_wave(&self) -> bool {
        true
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        renumbered::chain(self, start, update)
    }

    fn may_have_rival_phases(&self) -> bool {
        false
    }
}

impl Recipe for Villain {
    type Spins = Angles;

    fn spins<'a>(&self, start: Start<'a>) -> Result<(Angles, &'a [u8])> {
        Angles::start(&self.0, start)
    }

    fn moves(&self, update: Update) -> Result<Moves<Angles>> {
        let AngleLaw { graph, beta, cold_moves, .. } = &self.0;
        self.0.moves(update, |moves| {
            add(moves, cold_moves.boundary_reflection());
            add(moves, cold_moves.windings(Lift::Bridges)?);
            add(moves, SpinWave::if_useful(graph, *beta)?);
            Ok(())
        })
    }

    fn at_beta(&self, beta: f64) -> Self {
        Self::on_any_lengths(&self.0.graph, beta)
    }
}

impl Portable for Villain {
    fn cold_moves(&self) -> &ColdMoves {
        &self.0.cold_moves
    }

    fn with_cold_moves(&self, cold_moves: ColdMoves) -> Self {
        Self(self.0.with_cold_moves(cold_moves))
    }

    fn pick(spins: &mut Angles, source: &Angles, places: &[u32]) {
        spins.pick(source, places);
    }
}

/// Angles with bonds but no cables: the XY model, or any other weight.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Model, Rotors};
///
/// let xy = Rotors::xy(&cablefield::Graph::named("torus:16x16")?, 1.1199)?;
/// assert_eq!(xy.name(), "xy");
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rotors {
    law: AngleLaw,
    is_xy: bool,
}

impl Rotors {
    /// The XY model. On the square lattice it is critical near 1.12.
    pub fn xy(graph: &Graph, beta: f64) -> Result<Self> {
        Ok(Self { is_xy: true, ..Self::weighted(graph, beta, Weight::XY)? })
    }

    /// The model with this weight.
    pub fn weighted(graph: &Graph, beta: f64, weight: Weight) -> Result<Self> {
        let graph = &graph.at_beta(beta)?;
        check_uncut(graph)?;
        check_scalar(graph, beta)?;
        Ok(Self { law: AngleLaw::new(graph, beta, weight), is_xy: false })
    }
}

impl Model for Rotors {
    fn name(&self) -> &'static str {
        if self.is_xy { "xy" } else { "weight" }
    }

    fn weight(&self) -> String {
        if self.is_xy { "exp(beta cos(theta_x - theta_y) / length)" } else { "w(theta_x - theta_y)^(beta / length)" }
            .into()
    }

    fn graph(&self) -> &Graph {
        &self.law.graph
    }

    fn beta(&self) -> f64 {
        self.law.beta
    }

    fn kind(&self) -> Kind {
        Kind::Angles
    }

    fn spec(&self) -> Option<ModelSpec> {
        let weight = if self.is_xy { None } else { Some(self.law.weight.table()?.to_vec()) };
        Some(ModelSpec { weight, ..ModelSpec::new(self.name(), self.law.beta) })
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, _: &Graph) -> Result<Arc<dyn Model>> {
        Err(invalid!("{NO_COMPLEMENT}"))
    }

    fn bridges(&self) -> Bridges {
        Bridges::Bonds(Some(self.law.weight.clone()))
    }

    fn parameters(&self) -> u64 {
        (1..=16)
            .fold(Key::new(0), |key, k| {
                key.with((self.law.weight.ratio(1.0, PI * f64::from(k) / 16.0, 0.0) as f32).to_bits().into())
            })
            .bits(0)
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        renumbered::chain(self, start, update)
    }

    fn may_have_rival_phases(&self) -> bool {
        !self.law.weight.is_xy()
    }
}

impl Recipe for Rotors {
    type Spins = Angles;

    fn spins<'a>(&self, start: Start<'a>) -> Result<(Angles, &'a [u8])> {
        Angles::start(&self.law, start)
    }

    fn moves(&self, update: Update) -> Result<Moves<Angles>> {
        let AngleLaw { graph, beta, weight, cold_moves, .. } = &self.law;
        self.law.moves(update, |moves| {
            add(moves, AimedReflections::if_useful(graph, *beta, 1));
            add(moves, cold_moves.boundary_reflection());
            add(moves, cold_moves.windings(Lift::ShortestArcs(weight.clone()))?);
            add(moves, cold_moves.block_turns());
            Ok(())
        })
    }

    fn at_beta(&self, beta: f64) -> Self {
        Self { law: AngleLaw::new(&self.law.graph, beta, self.law.weight.clone()), is_xy: self.is_xy }
    }
}

impl Portable for Rotors {
    fn cold_moves(&self) -> &ColdMoves {
        &self.law.cold_moves
    }

    fn with_cold_moves(&self, cold_moves: ColdMoves) -> Self {
        Self { law: self.law.with_cold_moves(cold_moves), is_xy: self.is_xy }
    }

    fn pick(spins: &mut Angles, source: &Angles, places: &[u32]) {
        spins.pick(source, places);
    }
}

/// Draws which edges are open for the half circles around `axis`.
pub(crate) fn open_bonds(graph: &Graph, beta: f64, weight: &Weight, values: &[f64], axis: f64, key: Key) -> Bits {
    let law = AngleLaw {
        bonds: Arc::new(vec![Bonds::new(weight, beta)].into()),
        ..AngleLaw::new(graph, beta, weight.clone())
    };
    let mut spins = Angles::new(&law, memory::collect(values.iter().copied().map(to_angle)));
    let mut sweep = Sweep::new(graph);
    sweep.bond(&mut spins, &to_angle(2.0 * axis + PI), key);
    sweep.open
}
