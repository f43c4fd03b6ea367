//! `cablefield graph`.

use super::Common;
use super::input::{self, GRAPH_HELP, Reading};
use super::printer::{Printer, short};
use crate::Result;
use clap::Args;
use serde_json::json;

/// The formats that a graph is written in.
pub(super) const EXTENSIONS: [&str; 3] = ["csv", "json", "graphml"];

#[derive(Args)]
pub(super) struct Options {
    #[arg(help = GRAPH_HELP)]
    graph: String,
    /// Give G(x, x), the harmonic extension and the capacity at this point
    #[arg(long, value_name = "POINT")]
    at: Option<String>,
    /// Also give the Green function, the resistance and the distance between this point and --at
    #[arg(long, value_name = "POINT", requires = "at")]
    from: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<()> {
    if let Some(path) = &common.out {
        cablefield_output::check_destination(path, &EXTENSIONS)?;
    }
    let graph = options.reading.open(&options.graph, &[common.out.as_ref()])?;
    let drawing = common.picture.on(&graph)?;
    let mut potential = Vec::new();
    if let Some(at) = &options.at {
        let x = input::point(&graph, "--at", at)?;
        let y = options.from.as_ref().map(|from| input::point(&graph, "--from", from)).transpose()?;
        potential.extend([
            ("variance", graph.green(x, x)?),
            ("harmonic", graph.harmonic(x)?),
            ("capacity", graph.capacity(&[x])?),
        ]);
        if let Some(y) = y {
            potential.extend([
                ("green", graph.green(x, y)?),
                ("resistance", graph.resistance(x, y)?),
                ("distance", graph.distance(x, y)?),
            ]);
        }
    }
    if let Some(path) = &common.out {
        crate::write(&graph, path)?;
    }

    let vertices = graph.uncut().vertex_count();
    let edges = graph.uncut().edge_count();
    let components = graph.component_count();
    let lengths = graph.uncut().lengths();
    let mut notes = graph.notes().to_vec();
    if options.at.is_some() && !graph.unanchored().is_empty() {
        notes.push("the first vertex of each component with no boundary is held at 0".to_string());
    }
    printer.say(format_args!("{}: {vertices} vertices, {edges} edges, {components} component(s)", options.graph));
    printer.say(format_args!(
        "  {} vertices on the boundary; {} component(s) without one",
        graph.boundary_count(),
        graph.unanchored().len()
    ));
    let [min, median, max, total] = [lengths.min, lengths.median, lengths.max, lengths.total].map(short);
    printer.say(format_args!("  lengths from {min} to {max}, median {median}, total {total}"));
    notes.iter().for_each(|note| printer.say(format_args!("  {note}")));
    printer.table(&potential.iter().map(|(name, value)| vec![name.to_string(), short(*value)]).collect::<Vec<_>>());
    let summary = json!({
        "vertices": vertices, "edges": edges, "components": components, "total_length": lengths.total,
        "min_length": lengths.min, "median_length": lengths.median, "max_length": lengths.max,
        "boundary": graph.boundary_count(), "graph": options.graph, "notes": notes,
        "warnings": graph.warnings(),
    });
    printer.record(summary, &potential.into_iter().collect());
    drawing.map_or(Ok(()), |drawing| drawing.graph(&graph, &options.graph))
}
