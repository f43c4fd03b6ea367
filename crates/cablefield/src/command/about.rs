//! What a result says of its model and its graph.

use super::printer::{Printer, short};
use crate::{Graph, Model};
use serde_json::{Value, json};

/// What every result says of its model and its graph, which is known by `name`.
pub(super) fn about(model: &dyn Model, graph: &Graph, name: &str) -> Value {
    json!({
        "model": model.name(), "graph": name, "beta": model.beta(), "weight": model.weight(),
        "vertices": graph.vertex_count(), "edges": graph.edge_count(), "boundary": model.graph().boundary().len(),
        "median_duration": graph.lengths().median / model.beta(), "reading": graph.notes().join("; "),
        "notes": cablefield_study::remarks(model, graph),
    })
}

/// Tells a reader of what [`about`] gave, with a seed added.
pub(super) fn introduce(about: &Value, printer: &Printer) {
    let text = |key: &str| about[key].as_str().unwrap_or_default();
    let number = |key: &str| about[key].as_f64().unwrap_or(f64::NAN);
    printer.say(format_args!(
        "{} at beta = {} on {}, seed {}",
        text("model"),
        number("beta"),
        text("graph"),
        about["seed"]
    ));
    if about["edges"].is_number() {
        let ([vertices, held, edges], median) =
            (["vertices", "boundary", "edges"].map(number), number("median_duration"));
        let median = short(median);
        printer.say(format_args!(
            "  {vertices} vertices, {held} on the boundary; {edges} edges, of median duration {median}"
        ));
    }
    if !text("reading").is_empty() {
        printer.say(format_args!("  {}", text("reading")));
    }
    printer.say(format_args!("  weight of an edge: {}", text("weight")));
    for note in about["notes"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        printer.say(format_args!("  note: {note}"));
    }
}
