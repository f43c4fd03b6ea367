//! What the rest of cablefield knows of a model.

use crate::{Bridges, Chain, ChainOptions, Kind, LoopSoup, ModelSpec, Start, Update};
use cablefield_bridge::{Space, check_duration};
use cablefield_graph::{Graph, Held, Subset};
use cablefield_numerics::{Key, Result, ensure, invalid};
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

    /// Whether its fields have the free field's weight, on heights that are whole at the vertices off the boundary.
    fn has_whole_heights(&self) -> bool {
        false
    }

    /// Whether its fields are angles that are a plain free field given the windings of their bridges, as Villain's are.
    /// Brownian bridges alone do not make them so.
    fn has_spin_wave(&self) -> bool {
        false
    }

    /// Itself, if it is a loop soup. The values at the vertices are then not all that a field needs.
    fn as_soup(&self) -> Option<&LoopSoup> {
        None
    }

    /// The name and the parameters that make it again. A model that rests on a function or a space of your own has none.
    fn spec(&self) -> Option<ModelSpec> {
        None
    }

    /// A copy that its fields can hold.
    fn shared(&self) -> Arc<dyn Model>;

    /// The same model on what a set leaves of its graph, whose edges can be shorter than any limit.
    fn on_complement(&self, complement: &Graph) -> Result<Arc<dyn Model>>;

    /// An exact draw of the vertex values outside a set, given those of its cuts, if the model has a quicker way than
    /// to draw [on the complement](Model::on_complement). The values at the set's own vertices mean nothing.
    fn draw_outside(&self, _set: &Subset, _key: Key) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    /// What fills its edges.
    fn bridges(&self) -> Bridges;

    /// A hash of what its name, its kind and β leave open.
    fn parameters(&self) -> u64 {
        0
    }

    /// A chain that has this law as its equilibrium.
    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>>;

    /// The root of all draws for this model, graph, β and seed. So the points of a scan are independent.
    fn key(&self, seed: u64) -> Key {
        let key = Key::new(seed)
            .with(self.graph().fingerprint_with_boundary())
            .named(self.name())
            .with(self.beta().to_bits());
        [self.parameters(), self.kind().width() as u64 - 1].into_iter().filter(|&part| part != 0).fold(key, Key::with)
    }

    /// Whether a chain may be caught in a phase that is not the stable one, even on a plain box or torus. The
    /// ferromagnets whose clusters are reflected cannot.
    fn may_have_rival_phases(&self) -> bool {
        true
    }

    /// One draw of the vertex values: exact, or the end of a chain that warmed up from `start`.
    fn draw(&self, start: Start, key: Key, options: &ChainOptions) -> Result<Vec<f64>> {
        Ok(crate::warmed_chain(self, start, key, options)?.values())
    }
}

/// Fails if a point inside an edge is held, which a model with no cables has no value at.
pub(crate) fn check_uncut(graph: &Graph) -> Result<()> {
    let Some(&point) = graph.cut_points().first() else { return Ok(()) };
    Err(invalid!("this model has no values inside edges, so '{}' cannot be held", graph.uncut().describe(point)))
}

/// As [`check_beta`], for a model whose spins are single numbers.
pub(crate) fn check_scalar(graph: &Graph, beta: f64) -> Result<()> {
    graph.build()?;
    match graph.given_boundary().find(|entry| matches!(entry.1, Held::Spin(_))) {
        Some((vertex, _)) => {
            Err(invalid!("the boundary value at '{}' is a vector, and this model needs a number", graph.label(vertex)))
        }
        None => check_beta(graph, beta),
    }
}

/// As [`check_scalar`], for a model whose clusters can be grown in a box that is never built.
pub(crate) fn check_scalar_unbuilt(graph: &Graph, beta: f64) -> Result<()> {
    if graph.is_zero_box() { check_durations(graph, beta) } else { check_scalar(graph, beta) }
}

/// Fails unless β is positive, and the boundary values and the durations of the edges are within the limits.
pub(crate) fn check_beta(graph: &Graph, beta: f64) -> Result<()> {
    graph.build()?;
    let has_lambdas = graph.given_boundary().any(|(_, held)| matches!(held, Held::Lambdas(_)));
    ensure!(!has_lambdas, "this model takes no boundary value in units of lambda: give a number");
    for &(vertex, value) in graph.boundary() {
        cablefield_bridge::check_value(value, || format!("the boundary value at '{}'", graph.label(vertex)))?;
    }
    check_durations(graph, beta)
}

fn check_durations(graph: &Graph, beta: f64) -> Result<()> {
    ensure!(beta > 0.0 && beta.is_finite(), "beta must be positive and finite, not {beta}");
    for length in [graph.lengths().min, graph.lengths().max] {
        check_duration(length / beta).map_err(|error| {
            let mut edges = (0..graph.edge_count()).flat_map(|number| graph.edge(number));
            let edge = edges.find(|&edge| graph.length(edge) == length);
            let number = edge.map_or(0, |edge| graph.numbered_place(edge, 0.0).0);
            error.within(format_args!("edge {number}, of length {length:e} at beta {beta:e}"))
        })?;
    }
    Ok(())
}
