//! `cablefield analogy`.

use super::Common;
use super::effort::{Effort, advancing};
use super::input::{self, GRAPH_HELP, Reading};
use super::printer::{Printer, short};
use super::values::{self, List};
use crate::{Analogy, ChainOptions, Estimate, Gff, Result, RunOptions, analogies};
use cablefield_output::{Document, analogy_table};
use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Args)]
pub(super) struct Options {
    #[arg(long, help = GRAPH_HELP)]
    graph: String,
    /// The inverse temperatures; from 0.5 to 8 times the median length unless given
    #[arg(long, value_parser = values::list)]
    beta: Option<List>,
    /// The point x; the centre unless given
    #[arg(long, value_name = "POINT")]
    at: Option<String>,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    reading: Reading,
}

/// One β as `--json` prints it.
#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    row: &'a Analogy,
    graph: &'a str,
    notes: &'a [String],
}

pub(super) fn perform(options: &Options, common: &Common, printer: &Printer) -> Result<()> {
    common.picture.check_results(None)?;
    let graph = options.reading.open(&options.graph, &[common.out.as_ref()])?;
    let seed = common.seed();
    let at = Some(input::point(&graph, "--at", options.at.as_deref().unwrap_or("center"))?);
    let betas = match &options.beta {
        Some(list) => list.0.clone(),
        None => [0.5, 0.75, 1.0, 2.0, 4.0, 8.0].map(|beta| beta * graph.lengths().median).into(),
    };
    let models = betas.iter().map(|&beta| Gff::new(&graph, beta)).collect::<Result<Vec<_>>>()?;
    let notes = [graph.notes(), &cablefield_study::remarks(&models[0], &graph)].concat();
    let bar = options.effort.bar(f64::from(Analogy::runs_on(&graph)) * betas.len() as f64);
    let effort = RunOptions { at, progress: advancing(&bar), ..options.effort.options(Some(seed)) };
    let mut rows = Vec::new();
    for row in analogies(&graph, &betas, &effort) {
        let row = row?;
        bar.suspend(|| {
            printer.record(json!(Summary { row: &row, graph: &options.graph, notes: &notes }), &Value::Null)
        });
        rows.push(row);
    }
    bar.finish_and_clear();

    printer.say(format_args!(
        "villain beside gff on {}, at x = {} where G(x,x) = {}, seed {seed}",
        options.graph,
        rows[0].at,
        short(rows[0].green)
    ));
    notes.iter().for_each(|note| printer.say(format_args!("  {note}")));
    print_tables(&rows, printer);
    for row in &rows {
        for warning in &row.warnings {
            printer.say(format_args!("warning: at beta {}, {warning}", short(row.beta)));
        }
    }
    let chain = ChainOptions { update: effort.update, warmup: effort.warmup, stop: effort.stop };
    common.picture.analogy(&rows, &graph, &options.graph, &chain)?;
    let Some(path) = &common.out else { return Ok(()) };
    Document::new(json!({"graph": options.graph, "rows": rows}), analogy_table(&rows)).write(path)
}

fn print_tables(rows: &[Analogy], printer: &Printer) {
    let table = |title: &str, header: &[&str], cells: fn(&Analogy) -> Vec<String>| {
        let mut lines = vec![Vec::from_iter(["beta"].iter().chain(header).map(ToString::to_string))];
        lines.extend(rows.iter().map(|row| [vec![short(row.beta)], cells(row)].concat()));
        printer.say(format_args!("\n{title}"));
        printer.table(&lines);
    };
    table(
        "the correlation is the free field's factor times the vortices':",
        &["<cos θ>", "product", "exp(-G/2β)", "<cos v>"],
        |row| vec![row.cos.to_string(), shown(row.product), short(row.gff_cos), shown(row.vortex_factor)],
    );
    table("the same for cos 2θ, which vortices lower too:", &["<cos 2θ>", "exp(-2G/β)", "vortex density"], |row| {
        let vortices = row.vortex_density.map_or("no faces".to_string(), |density| density.to_string());
        vec![row.cos2.to_string(), short(row.gff_cos2), vortices]
    });
    table(
        "the sets that are joined to the boundary within ±π/2:",
        &["P(x ↔ ∂)", "gff: P(x in set)", "length of set", "gff: length"],
        |row| [row.connected, row.gff_connected, row.length, row.gff_length].iter().map(ToString::to_string).collect(),
    );
    if let Some(face) = &rows[0].dual_at {
        table(
            &format!("the duality with integer-gff at 1/β, at {face} of the dual box:"),
            &["Var h", "(2πβ)² Var G*q", "sum", "β G*"],
            |row| {
                let measured = [row.height_variance, row.vortex_variance, row.dual_sum].map(shown);
                measured.into_iter().chain(row.dual_green.map(short)).collect()
            },
        );
    }
}

fn shown(estimate: Option<Estimate>) -> String {
    estimate.map(|estimate| estimate.to_string()).unwrap_or_default()
}
