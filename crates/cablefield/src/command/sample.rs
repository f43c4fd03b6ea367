//! `cablefield sample`.

use super::field::{OneField, Source};
use super::input::{self, Reading};
use super::printer::{Printer, merged, short};
use super::{Common, values};
use crate::{Field, Point, Result};
use cablefield_numerics::ensure;
use cablefield_output::{Document, field_table, part_tables, refinement_table};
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
    /// Also give the windings and vortices of a field of angles, and Villain's spin wave and vortex part
    #[arg(long)]
    parts: bool,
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
    if options.parts {
        cablefield_explore::check_windings(&**model).map_err(|error| error.within("--parts"))?;
        drawing.iter().try_for_each(|drawing| drawing.check_parts(&**model))?;
    }
    let about = source.introduce(printer);
    let field = source.field()?;
    let refinement = options.spacing.map(|spacing| field.refine(spacing)).transpose()?;

    let [min, max] = range(graph.uncut_part(field.vertex_values()));
    printer.say(format_args!(
        "{} at the vertices from {} to {}",
        if field.kind().width() > 1 { "longitudes" } else { "values" },
        short(min),
        short(max)
    ));
    let mut summary = json!({"vertices": graph.uncut().vertex_count(), "min": min, "max": max});
    if let Some(refinement) = &refinement {
        printer.say(format_args!("refined to {} points", refinement.point_count()));
        summary["spacing"] = options.spacing.into();
        summary["points"] = refinement.point_count().into();
    }
    let spins = field.spins_at(&points)?;
    let shown = |spin: &[f64]| if let [value] = spin { json!(value) } else { json!(spin) };
    let found: Vec<_> = options.at.iter().cloned().zip(spins.chunks(field.kind().width()).map(shown)).collect();
    found.iter().for_each(|(point, value)| printer.say(format_args!("at {point}: {value}")));
    let mut summary = json!({"field": summary, "at": Value::from_iter(found)});
    if options.parts {
        summary["parts"] = describe_parts(&field, printer)?;
    }
    if let Some(path) = &common.out {
        let own = if options.parts { part_tables(&field)? } else { vec![field_table(&field)] };
        let (tables, extras) = match &refinement {
            Some(refinement) => (vec![refinement_table(refinement)], own),
            None => (own, Vec::new()),
        };
        let mut document = Document { about: merged(summary.clone(), &about), tables, extras };
        document.add_traffic(&field);
        document.write(path)?;
    }
    printer.record(summary, &about);
    match drawing {
        Some(drawing) if options.parts => drawing.parts(&field, &about)?,
        Some(drawing) => drawing.field(&field, &about)?,
        None => {}
    }
    options.field.save(&source, &field)
}

/// The least and the greatest.
fn range(values: &[f64]) -> [f64; 2] {
    values.iter().fold([f64::MAX, f64::MIN], |[min, max], &value| [min.min(value), max.max(value)])
}

/// Tells a reader of the parts that a field of angles has, and returns the same for a line of JSON.
fn describe_parts(field: &Field, printer: &Printer) -> Result<Value> {
    let wound = field.windings()?.iter().filter(|&&winding| winding != 0).count();
    let mut summary = json!({"wound_edges": wound});
    match field.graph().faces() {
        Ok(faces) => {
            let charges = field.vortices()?;
            let [positive, negative] = [1, -1].map(|sign| charges.iter().filter(|own| own.signum() == sign).count());
            printer
                .say(format_args!("vortices on {positive} and antivortices on {negative} of {} faces", faces.count()));
            summary["faces"] = faces.count().into();
            summary["vortices"] = positive.into();
            summary["antivortices"] = negative.into();
        }
        Err(reason) => printer.say(format_args!("no vortices are given: {reason}")),
    }
    if field.model().has_spin_wave() {
        for (name, values) in [("spin_wave", field.spin_wave()?), ("vortex_part", field.vortex_part()?)] {
            let [min, max] = range(values);
            printer.say(format_args!("{} from {} to {}", name.replace('_', " "), short(min), short(max)));
            summary[name] = json!({"min": min, "max": max});
        }
    }
    Ok(summary)
}
