//! The models of angles, with weight Π w(θ_x − θ_y). For the Villain model w is p_t, the heat kernel of the circle at
//! t = ℓ/β.

mod chain;
mod sectors;
mod spin_wave;

use crate::kind::NO_COMPLEMENT;
use crate::model::check_scalar;
use crate::sweep::Sweep;
use crate::{Bridges, Chain, Kind, Model, ModelSpec, Start, Update};
use cablefield_bridge::{Bonds, Weight, to_angle};
use cablefield_graph::Graph;
use cablefield_numerics::{Bits, Key, Result, invalid};
use chain::{AngleChain, Angles};
pub use spin_wave::rises;
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

/// What the models of angles have in common.
#[derive(Clone)]
struct Rule {
    graph: Graph,
    beta: f64,
    weight: Weight,
    bonds: Arc<OnceLock<Bonds>>,
}

impl Rule {
    fn new(graph: &Graph, beta: f64, weight: Weight) -> Self {
        Self { graph: graph.clone(), beta, weight, bonds: Arc::default() }
    }

    fn bonds(&self) -> &Bonds {
        self.bonds.get_or_init(|| match self.graph.lengths() {
            lengths if lengths.min == lengths.max && self.graph.edge_count() >= 256 => {
                Bonds::for_length(&self.weight, self.beta, lengths.min)
            }
            _ => Bonds::new(&self.weight, self.beta),
        })
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?} at beta {} on {:?}", self.weight, self.beta, self.graph)
    }
}

/// The Villain model on a graph. Components with no boundary are free.
#[derive(Clone, Debug)]
pub struct Villain(Rule);

impl Villain {
    /// The model at inverse temperature `beta`. On the square lattice it is critical near 0.752.
    pub fn new(graph: &Graph, beta: f64) -> Result<Self> {
        check_scalar(graph, beta)?;
        Ok(Self::on_any_lengths(graph, beta))
    }

    fn on_any_lengths(graph: &Graph, beta: f64) -> Self {
        Self(Rule::new(graph, beta, Weight::VILLAIN))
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

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        Ok(Box::new(AngleChain::new(&self.0, start, update, true)?))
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
    rule: Rule,
    is_xy: bool,
}

impl Rotors {
    /// The XY model. On the square lattice it is critical near 1.12.
    pub fn xy(graph: &Graph, beta: f64) -> Result<Self> {
        Ok(Self { is_xy: true, ..Self::weighted(graph, beta, Weight::XY)? })
    }

    /// The model with this weight.
    pub fn weighted(graph: &Graph, beta: f64, weight: Weight) -> Result<Self> {
        check_scalar(graph, beta)?;
        Ok(Self { rule: Rule::new(graph, beta, weight), is_xy: false })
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
        &self.rule.graph
    }

    fn beta(&self) -> f64 {
        self.rule.beta
    }

    fn kind(&self) -> Kind {
        Kind::Angles
    }

    fn spec(&self) -> Option<ModelSpec> {
        let weight = if self.is_xy { None } else { Some(self.rule.weight.table()?.to_vec()) };
        Some(ModelSpec { weight, ..ModelSpec::new(self.name(), self.rule.beta) })
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, _: &Graph) -> Result<Arc<dyn Model>> {
        Err(invalid!("{NO_COMPLEMENT}"))
    }

    fn bridges(&self) -> Bridges {
        Bridges::Bonds(Some(self.rule.weight.clone()))
    }

    fn parameters(&self) -> u64 {
        (1..=16)
            .fold(Key::new(0), |key, k| {
                key.with((self.rule.weight.ratio(1.0, PI * f64::from(k) / 16.0, 0.0) as f32).to_bits().into())
            })
            .bits(0)
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        Ok(Box::new(AngleChain::new(&self.rule, start, update, false)?))
    }
}

/// Draws which edges are open for the half circles around `axis`.
pub(crate) fn open_bonds(graph: &Graph, beta: f64, weight: &Weight, values: &[f64], axis: f64, key: Key) -> Bits {
    let rule = Rule { bonds: Arc::new(Bonds::new(weight, beta).into()), ..Rule::new(graph, beta, weight.clone()) };
    let (mut spins, mut sweep) =
        (Angles { rule, angles: values.iter().copied().map(to_angle).collect() }, Sweep::new(graph));
    sweep.bond(&mut spins, &to_angle(2.0 * axis + PI), key);
    sweep.open
}
