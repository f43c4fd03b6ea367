//! The table of models, which every interface builds them from.

use cablefield_bridge::Space;
use cablefield_graph::Graph;
use cablefield_numerics::{Error, Result};
use cablefield_sample::{Gff, Model, Villain};
use serde::{Deserialize, Serialize};

/// A model and its parameters, apart from the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelSpec {
    /// A name from [`MODELS`].
    pub model: String,
    /// The inverse temperature.
    pub beta: f64,
}

type Constructor = fn(&Graph, &ModelSpec) -> Result<Box<dyn Model>>;

/// Each model's name and constructor.
pub const MODELS: [(&str, Constructor); 2] = [
    ("villain", |graph, spec| Ok(Box::new(Villain::new(graph, spec.beta)?))),
    ("gff", |graph, spec| Ok(Box::new(Gff::new(graph, spec.beta)?))),
];

impl ModelSpec {
    /// The model of this name, with no further parameters.
    pub fn new(model: &str, beta: f64) -> Self {
        Self { model: model.to_string(), beta }
    }

    /// The same model at another β.
    #[must_use]
    pub fn at(&self, beta: f64) -> Self {
        Self { beta, ..self.clone() }
    }

    /// The model on a graph.
    pub fn on(&self, graph: &Graph) -> Result<Box<dyn Model>> {
        let unknown = || {
            Error::Unknown(format!(
                "unknown model '{}': choose from {}",
                self.model,
                MODELS.map(|row| row.0).join(", ")
            ))
        };
        MODELS.iter().find(|row| row.0 == self.model).ok_or_else(unknown)?.1(graph, self)
    }
}

/// What a user should know about a model that was made on `graph`: pinned vertices, and a β that drowns all order.
pub fn remarks(model: &dyn Model, graph: &Graph) -> Vec<String> {
    let mut remarks = Vec::new();
    if model.graph().boundary().len() > graph.boundary().len() {
        let first = graph.label(graph.unanchored()[0]);
        remarks.push(match graph.unanchored().len() {
            1 => format!("vertex '{first}' is pinned at 0, because its component has no boundary"),
            count => format!(
                "{count} components have no boundary, so the first vertex of each is pinned at 0, like '{first}'"
            ),
        });
    }
    let median = graph.lengths().median;
    if model.space() == Space::Circle && median / model.beta() > 20.0 {
        let suggestion = 10f64.powf((4.0 * median).log10().round());
        remarks.push(format!(
            "the median edge lasts {:.3e}, so neighbouring angles are pure noise: for order try a beta near {suggestion}",
            median / model.beta()
        ));
    }
    remarks
}
