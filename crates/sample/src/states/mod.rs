//! The models of states: the vertex law ∝ Π μ(σ_x) Π p_t(σ_x, σ_y) of a reversible Markov chain that runs along the
//! cables, where p_t(i, j) = exp(tQ)ᵢⱼ/μⱼ.

mod spins;
mod tables;

use crate::markov::{self, Moves, Recipe};
use crate::model::check_scalar;
use crate::updates::{HeatBath, StatePairs};
use crate::{Bridges, Chain, Kind, Model, ModelSpec, Start, Update};
use cablefield_bridge::Generator;
use cablefield_graph::{Blocks, Graph, Held};
use cablefield_numerics::{Key, Result, ensure, invalid};
pub(crate) use spins::States;
use std::sync::{Arc, OnceLock};
pub(crate) use tables::{Tables, sum_over};

/// A model whose spins are the states of a Markov chain.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Jumps, Model};
///
/// let model = Jumps::dilute_ising(&cablefield::Graph::named("box:9x9")?, 1.0, 1.0, 1.0)?;
/// assert_eq!(Vec::from_iter(model.kind().states()), [-1.0, 0.0, 1.0]);
/// assert_eq!(model.graph().boundary()[0], (0, 1.0));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct Jumps {
    graph: Graph,
    beta: f64,
    generator: Arc<Generator>,
    dilute: bool,
    /// The rates, in words.
    rates: String,
    /// The parameters, as they were given.
    given: Arc<ModelSpec>,
    tables: Arc<OnceLock<Result<Arc<Tables>>>>,
}

impl Jumps {
    /// The model of any reversible chain. Each vertex of the boundary must have been given a state.
    pub fn new(graph: &Graph, beta: f64, generator: Generator) -> Result<Self> {
        let rates = format!("Q having {} states", generator.stationary().len());
        let given = Arc::new(ModelSpec { rates: Some(generator.rows().to_vec()), ..ModelSpec::default() });
        Self { rates, given, ..Self::on_any_lengths(graph, beta, Arc::new(generator), false) }.checked()
    }

    /// The dilute Potts model: each of the colours 1 to `q` goes to the vacant state 0 at the rate `leave`, and that to
    /// each colour at the rate `enter`. The boundary has colour 1 unless it was given another state.
    pub fn dilute_potts(graph: &Graph, beta: f64, q: usize, leave: f64, enter: f64) -> Result<Self> {
        Self::dilute(graph, beta, 0, q, [leave, enter])
    }

    /// The dilute Ising model: as [`Jumps::dilute_potts`], with the colours 1 and −1.
    pub fn dilute_ising(graph: &Graph, beta: f64, leave: f64, enter: f64) -> Result<Self> {
        Self::dilute(graph, beta, -1, 2, [leave, enter])
    }

    fn dilute(graph: &Graph, beta: f64, first: i32, q: usize, [leave, enter]: [f64; 2]) -> Result<Self> {
        let generator = Generator::dilute(first, q, leave, enter)?;
        let rates = format!("q = {q}, leave = {leave}, enter = {enter}");
        let q = (first == 0).then_some(q);
        let given = Arc::new(ModelSpec { q, leave: Some(leave), enter: Some(enter), ..ModelSpec::default() });
        Self { rates, given, ..Self::on_any_lengths(graph, beta, Arc::new(generator), true) }.checked()
    }

    fn on_any_lengths(graph: &Graph, beta: f64, generator: Arc<Generator>, dilute: bool) -> Self {
        Self {
            graph: graph.clone(),
            beta,
            generator,
            dilute,
            rates: String::new(),
            given: Arc::default(),
            tables: Arc::default(),
        }
    }

    fn checked(self) -> Result<Self> {
        check_scalar(&self.graph, self.beta)?;
        let first = self.generator.first();
        let last = self.kind().states().last().unwrap_or_default();
        let state = |(vertex, held)| {
            let value = match held {
                Held::Value(value) => value,
                Held::Default if self.dilute => 1.0,
                _ => {
                    return Err(invalid!(
                        "a chain has no default state: give '{}' one, as with --boundary all=0",
                        self.graph.label(vertex)
                    ));
                }
            };
            ensure!(
                self.kind().states().any(|state| state == value),
                "the boundary value at '{}' must be a state from {first} to {last}, not {value}",
                self.graph.label(vertex)
            );
            Ok((vertex, value))
        };
        let held = self.graph.given_boundary().map(state).collect::<Result<Vec<_>>>()?;
        let graph = self.graph.with_boundary(held)?;
        let held_at = |vertex| graph.held_value(vertex).unwrap_or_default();
        self.bridges().check_between(&graph, self.beta, || graph.boundary_mask().clone(), held_at)?;
        Ok(Self { graph, ..self })
    }
}

impl std::fmt::Debug for Jumps {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Jumps({}, {}, at beta {} on {:?})", self.name(), self.rates, self.beta, self.graph)
    }
}

impl Model for Jumps {
    fn name(&self) -> &'static str {
        match (self.dilute, self.generator.first()) {
            (false, _) => "chain",
            (true, 0) => "dilute-potts",
            (true, _) => "dilute-ising",
        }
    }

    fn weight(&self) -> String {
        format!("exp(Q length / beta)_ij / mu_j, with {}", self.rates)
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn kind(&self) -> Kind {
        Kind::States { first: self.generator.first(), count: self.generator.stationary().len(), dilute: self.dilute }
    }

    fn spec(&self) -> Option<ModelSpec> {
        Some(ModelSpec { model: self.name().into(), ..self.given.at(self.beta) })
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, complement: &Graph) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(Self { graph: complement.clone(), tables: Arc::default(), ..self.clone() }))
    }

    fn bridges(&self) -> Bridges {
        Bridges::Jumps(self.generator.clone())
    }

    fn parameters(&self) -> u64 {
        self.generator.rates().fold(Key::new(0), |key, rate| key.with((rate as f32).to_bits().into())).bits(0)
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        markov::chain(self, start, update)
    }
}

impl Recipe for Jumps {
    type Spins = States;

    fn spins<'a>(&self, start: Start<'a>) -> Result<(States, &'a [u8])> {
        let tables = self.tables.get_or_init(|| Tables::new(self).map(Arc::new)).clone()?;
        Ok((States::start(self, tables, start)?, &[]))
    }

    fn moves(&self, update: Update) -> Result<Moves<States>> {
        match update {
            Update::Auto | Update::Tempering => {
                Ok(vec![Box::new(HeatBath), Box::new(StatePairs::new(&self.graph, true))])
            }
            Update::Clusters => Ok(vec![Box::new(StatePairs::new(&self.graph, false))]),
            Update::Wolff => {
                Err(invalid!("states have no mirrors, so there is no update 'wolff': use auto or clusters"))
            }
        }
    }

    fn at_beta(&self, beta: f64) -> Self {
        Self { beta, tables: Arc::default(), ..self.clone() }
    }
}
