//! `cablefield sample`.

use super::field::{OneField, Source};
use super::input::{self, Reading};
use super::printer::{Printer, merged, short};
use super::{Common, values};
use crate::{Point, Result};
use cablefield_numerics::ensure;
use cablefield_output::{Document, field_table, refinement_table};
use clap::Args;
use serde_json::{Value, json};

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    field: OneField,
    /// Also draw the field along the edges, at points at most this far apart
    #[arg(long, value_name = "H", value_parser = values::number)]
    spacing: Option<f64>,
    /// Print the field's value at this point
    #[arg(long, value_name = "POINT")]
    at: Vec<String>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<()> {
    let source = options.field.open(&options.reading, common, &[])?;
    let Source { model, graph, .. } = &source;
    let points = options.at.iter().map(|text| input::point(graph, "--at", text)).collect::<Result<Vec<_>>>()?;
    if options.spacing.is_some() || points.iter().any(|point| matches!(point, Point::Inside { .. })) {
        model.bridges().check_cables()?;
    }
    if let Some(spacing) = options.spacing {
        ensure!(spacing > 0.0, "--spacing must be positive, not {spacing}");
        // An absurd spacing need not wait for the warm-up.
        let bytes = 8.0 * graph.lengths().total / spacing;
        cablefield_numerics::memory::require(bytes, format_args!("--spacing {spacing}"))?;
    }
    let drawing = common.picture.on(graph)?;
    let about = source.introduce(printer);
    let field = source.field()?;
    let refinement = options.spacing.map(|spacing| field.refine(spacing)).transpose()?;

    let (min, max) =
        field.vertex_values().iter().fold((f64::MAX, f64::MIN), |(min, max), &value| (min.min(value), max.max(value)));
    printer.say(format_args!(
        "{} at the vertices from {} to {}",
        if field.kind().width() > 1 { "longitudes" } else { "values" },
        short(min),
        short(max)
    ));
    let mut summary = json!({"vertices": graph.vertex_count(), "min": min, "max": max});
    if let Some(refinement) = &refinement {
        printer.say(format_args!("refined to {} points", refinement.point_count()));
        summary["spacing"] = options.spacing.into();
        summary["points"] = refinement.point_count().into();
    }
    let spins = field.spins_at(&points)?;
    let shown = |spin: &[f64]| if let [value] = spin { json!(value) } else { json!(spin) };
    let found: Vec<_> = options.at.iter().cloned().zip(spins.chunks(field.kind().width()).map(shown)).collect();
    found.iter().for_each(|(point, value)| printer.say(format_args!("at {point}: {value}")));
    let summary = json!({"field": summary, "at": Value::from_iter(found)});
    if let Some(path) = &common.out {
        let mut tables: Vec<_> = refinement.iter().map(refinement_table).chain([field_table(&field)]).collect();
        Document { about: merged(summary.clone(), &about), extras: tables.split_off(1), tables }.write(path)?;
    }
    printer.record(summary, &about);
    drawing.map_or(Ok(()), |drawing| drawing.field(&field, &about))?;
    options.field.save(&source, &field)
}
