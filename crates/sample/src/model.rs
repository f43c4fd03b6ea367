//! What the rest of cablefield knows of a model and of a chain.

use crate::{Bridges, Kind, ModelSpec, State};
use cablefield_bridge::{Space, check_duration};
use cablefield_graph::{Graph, Held};
use cablefield_numerics::{Error, Key, Result, Stop, ensure, invalid};
use std::sync::Arc;

/// A law for the values at the vertices of a graph, whose edges last ℓ/β.
pub trait Model: Send + Sync {
    /// Its name on the command line.
    fn name(&self) -> &'static str;

    /// The weight of an edge, as a formula, since conventions for β differ.
    fn weight(&self) -> String;

    /// The graph, with any vertices that the model had to pin on its boundary.
    fn graph(&self) -> &Graph;

    /// The inverse temperature.
    fn beta(&self) -> f64;

    /// What its spins are.
    fn kind(&self) -> Kind;

    /// Where the coordinate of a spin lies.
    fn space(&self) -> Space {
        self.kind().space()
    }

    /// Whether its fields are Gaussian.
    fn is_gaussian(&self) -> bool {
        false
    }

    /// The name and the parameters that make it again. A model that rests on a function or a space of your own has none.
    fn spec(&self) -> Option<ModelSpec> {
        None
    }

    /// A copy that its fields can hold.
    fn shared(&self) -> Arc<dyn Model>;

    /// The same model on what a set leaves of its graph, whose edges can be shorter than any limit.
    fn on_complement(&self, complement: &Graph) -> Result<Arc<dyn Model>>;

    /// What fills its edges.
    #[doc(hidden)]
    fn bridges(&self) -> Bridges;

    /// A hash of what its name, its kind and β leave open.
    #[doc(hidden)]
    fn parameters(&self) -> u64 {
        0
    }

    /// A chain that has this law as its equilibrium.
    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>>;

    /// The root of all draws for this model, graph, β and seed. So the points of a scan are independent.
    #[doc(hidden)]
    fn key(&self, seed: u64) -> Key {
        let key = Key::new(seed)
            .with(self.graph().fingerprint_with_boundary())
            .named(self.name())
            .with(self.beta().to_bits());
        [self.parameters(), self.kind().width() as u64 - 1].into_iter().filter(|&part| part != 0).fold(key, Key::with)
    }

    /// One draw of the vertex values: exact, or the end of a chain that warmed up from `start`.
    #[doc(hidden)]
    fn draw(&self, start: Start, key: Key, stop: &Stop) -> Result<Vec<f64>> {
        let mut chain = self.chain(start, Update::Auto)?;
        let warm_up = crate::warm_up(chain.as_mut(), self.graph(), None, key, stop)?;
        ensure!(
            warm_up.settled,
            "the chain was still drifting after {} sweeps, so it has no sample to give",
            warm_up.steps
        );
        Ok(chain.values())
    }
}

/// A sequence of vertex values. An exact sampler is a chain too.
pub trait Chain: Send {
    /// Moves on by one sweep, with the draws of `key`.
    fn step(&mut self, key: Key);

    /// The present values, as the chain holds them.
    #[doc(hidden)]
    fn state(&self) -> State<'_>;

    /// The present spins, as users see them: [`Kind::width`] numbers for each vertex in turn.
    fn values(&self) -> Vec<f64>;

    /// All that it needs to go on, bit for bit, from [`Start::Saved`].
    fn save(&self) -> Vec<u8>;

    /// Whether each step is an independent, exact sample.
    fn is_exact(&self) -> bool {
        false
    }

    /// As [`Chain::step`], and returns an estimate of |Σ σ_x|² from the clusters, if they give a better one than the
    /// spins do.
    #[doc(hidden)]
    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        self.step(key);
        None
    }
}

/// Where a chain starts. The boundary always has its own values.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// All spins aligned.
    Cold,
    /// Independent uniform spins, drawn with this key; in a dilute model, all vacant.
    Hot(Key),
    /// These values.
    Values(&'a [f64]),
    /// Where a chain of the same model and update was when it was [saved](Chain::save).
    Saved(&'a [u8]),
}

/// What one sweep of a chain does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// Reflections at right angles, and whatever else the model needs in the cold. It is right at every temperature.
    #[default]
    Auto,
    /// The paper's algorithm alone: one reflection of all clusters. It stalls in the cold.
    Clusters,
    /// Reflections of single clusters, as many as cover the graph about once. It stalls in the cold.
    Wolff,
}

impl Update {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["auto", "clusters", "wolff"][self as usize]
    }
}

impl std::str::FromStr for Update {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = [Self::Auto, Self::Clusters, Self::Wolff].into_iter().find(|update| update.name() == name);
        found.ok_or_else(|| invalid!("unknown update '{name}': choose auto, clusters or wolff"))
    }
}

/// As [`check_beta`], for a model whose spins are single numbers.
pub(crate) fn check_scalar(graph: &Graph, beta: f64) -> Result<()> {
    match graph.given_boundary().find(|entry| matches!(entry.1, Held::Spin(_))) {
        Some((vertex, _)) => {
            Err(invalid!("the boundary value at '{}' is a vector, and this model needs a number", graph.label(vertex)))
        }
        None => check_beta(graph, beta),
    }
}

/// Fails unless β is positive and gives every edge a duration within the limits.
pub(crate) fn check_beta(graph: &Graph, beta: f64) -> Result<()> {
    ensure!(beta > 0.0 && beta.is_finite(), "beta must be positive and finite, not {beta}");
    for length in [graph.lengths().min, graph.lengths().max] {
        check_duration(length / beta).map_err(|error| {
            let number = graph.edges().position(|edge| graph.length(edge) == length).unwrap_or(0);
            error.within(format_args!("edge {number}, of length {length:e} at beta {beta:e}"))
        })?;
    }
    Ok(())
}
