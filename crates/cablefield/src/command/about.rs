//! What a result says of its model and its graph.

use super::printer::{Printer, short};
use crate::{Graph, Model, Outcome};
use serde::{Deserialize, Serialize};

/// What every result says of its model and its graph.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct About {
    model: String,
    graph: String,
    beta: f64,
    weight: String,
    /// A scan that was begun from Python or Rust stores none.
    #[serde(flatten)]
    size: Option<Size>,
    /// The choices that were made in reading the graph.
    reading: String,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    boundary_values: String,
}

#[derive(Serialize, Deserialize)]
struct Size {
    vertices: usize,
    edges: usize,
    boundary: usize,
    median_duration: f64,
}

impl About {
    /// Of a model that was made on `graph`, which is known by `name`.
    pub fn new(model: &dyn Model, graph: &Graph, name: &str) -> Self {
        Self {
            model: model.name().to_string(),
            graph: name.to_string(),
            beta: model.beta(),
            weight: model.weight(),
            size: Some(Size {
                vertices: graph.uncut().vertex_count(),
                edges: graph.uncut().edge_count(),
                boundary: model.graph().boundary_count(),
                median_duration: graph.uncut().lengths().median / model.beta(),
            }),
            reading: graph.notes().join("; "),
            notes: cablefield_study::remarks(model, graph),
            boundary_values: cablefield_study::boundary_in_words(model),
        }
    }

    /// Of a result, with as much as its task has stored.
    pub fn of(Outcome { graph, about, run, .. }: &Outcome) -> Self {
        let stored = Self::deserialize(about).unwrap_or_default();
        Self { model: run.model.clone(), graph: graph.clone(), beta: run.beta, weight: run.weight.clone(), ..stored }
    }

    /// Tells a reader.
    pub fn introduce(&self, seed: u64, printer: &Printer) {
        let Self { model, graph, beta, weight, size, reading, notes, boundary_values } = self;
        printer.say(format_args!("{model} at beta = {beta} on {graph}, seed {seed}"));
        if let Some(Size { vertices, edges, boundary, median_duration }) = size {
            let median = short(*median_duration);
            printer.say(format_args!(
                "  {vertices} vertices, {boundary} on the boundary; {edges} edges, of median duration {median}"
            ));
        }
        if !boundary_values.is_empty() {
            printer.say(format_args!("  boundary values: {boundary_values}"));
        }
        if !reading.is_empty() {
            printer.say(format_args!("  {reading}"));
        }
        printer.say(format_args!("  weight of an edge: {weight}"));
        for note in notes {
            printer.say(format_args!("  note: {note}"));
        }
    }
}
