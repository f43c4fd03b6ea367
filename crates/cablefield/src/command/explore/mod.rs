//! `cablefield explore`.

mod plan;

use super::Common;
use super::field::OneField;
use super::input::Reading;
use super::picture::Explored;
use super::printer::{Printer, short};
use super::values::{self, LevelList, List};
use crate::{Clusters, EntryLevels, Field, Graph, Level, Model, Result, Set};
use cablefield_explore::Levels;
use cablefield_output::{Column, Document, cluster_tables, field_table, set_tables, value_columns};
use clap::{ArgMatches, Args};
use plan::Plan;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    field: OneField,
    /// The points joined to the boundary by a path that stays above this level, or each of a list of levels
    #[arg(long, value_name = "LEVEL", value_parser = values::levels, help_heading = "Sets")]
    first_passage: Vec<LevelList>,
    /// The level at which each vertex enters the first passage set, for integer heights and the free field with no mass
    #[arg(long, help_heading = "Sets")]
    levels: bool,
    /// The points joined to the boundary by a path that stays between two levels, like -1,2 or -2lambda,2lambda
    #[arg(long, value_name = "LOW,HIGH", value_parser = values::pair, help_heading = "Sets")]
    two_valued: Vec<[Level; 2]>,
    /// The cluster K_x of a point: a label, coordinates, `center`, or eEDGE:OFFSET
    #[arg(long, value_name = "POINT", help_heading = "Sets")]
    cluster: Vec<String>,
    /// Label all clusters that have a vertex
    #[arg(long, help_heading = "Sets")]
    clusters: bool,
    /// Clusters of angles are by the sign of cos(theta - axis)
    #[arg(long, value_name = "ANGLE", value_parser = values::number, conflicts_with = "level", help_heading = "Sets")]
    axis: Option<f64>,
    /// Clusters are above this level, and not by sign
    #[arg(long, help_heading = "Sets")]
    level: Option<Level>,
    /// Grow first passage sets, their levels and two-valued sets from here, and not from the boundary
    #[arg(long, value_name = "WHERE", help_heading = "Growing")]
    from: Vec<String>,
    /// Grow each set only along paths of at most this length, or of each of a list of lengths
    #[arg(long, value_name = "DISTANCE", value_parser = values::list, help_heading = "Growing")]
    within: Option<List>,
    /// Stop growing each set when it meets this point or set of vertices
    #[arg(long, value_name = "WHERE", help_heading = "Growing")]
    until: Vec<String>,
    /// Give each set after every step of its growth
    #[arg(long, conflicts_with = "within", help_heading = "Growing")]
    steps: bool,
    /// For each set: whether it has this point, the resistance to it, and the conditional mean there; with --levels, its level
    #[arg(long, value_name = "POINT", help_heading = "About the sets")]
    at: Option<String>,
    /// For each set: whether it joins these two
    #[arg(long, num_args = 2, value_names = ["WHERE", "WHERE"], help_heading = "About the sets")]
    joins: Vec<String>,
    /// For each set: its capacity, its extent, and the number of components of its complement
    #[arg(long, help_heading = "About the sets")]
    details: bool,
    /// Write the complement of the last set as a graph, and its boundary values beside it
    #[arg(long, value_name = "FILE", help_heading = "The Markov property")]
    complement: Option<PathBuf>,
    /// Add to --out the field resampled outside the last set, and the free field's conditional mean
    #[arg(long, requires = "out", help_heading = "The Markov property")]
    resample: bool,
    /// Add to --out the field reflected on the last set, which is a cluster
    #[arg(long, requires = "out", help_heading = "The Markov property")]
    reflect: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Options {
    /// What clusters are by.
    fn cluster_levels(&self, model: &dyn Model) -> Result<Levels> {
        let level = self.level.map(|level| level.on(model.graph(), model.beta())).transpose()?;
        Ok(Levels::of_clusters(self.axis.unwrap_or(0.0), level))
    }
}

pub(super) fn perform(options: &Options, matches: &ArgMatches, common: &Common, printer: &Printer) -> Result<()> {
    let held = options.complement.as_ref().map(|path| path.with_extension("boundary.csv"));
    let source = options.field.open(&options.reading, common, &[options.complement.as_ref(), held.as_ref()])?;
    let seed = source.seed;
    let plan = Plan::new(options, matches, &*source.model)?;
    let drawing = common.picture.on(&source.graph)?;
    let mut about = source.introduce(printer);
    let field = source.field()?;

    // The levels come first, since they cost least on a field that nothing is known of.
    let levels = if options.levels { Some(field.entry_levels(plan.origin())?) } else { None };
    if let Some(levels) = &levels {
        report(printer, "levels", &plan.summarise_levels(field.graph(), levels)?, &about);
    }
    if let (Ok(loops), Ok(excursions)) = (field.loops(), field.excursions()) {
        let longest = loops.iter().map(|walk| walk.edges.len()).max().unwrap_or(0);
        let summary = json!({"count": loops.len(), "longest": longest, "excursions": excursions.len()});
        report(printer, "loops", &summary, &about);
    }
    let writes_all_sets = common.out.is_some() || drawing.is_some();
    let mut sets = Vec::new();
    let mut summaries = Vec::new();
    for wanted in &plan.wanted {
        let (title, stages) = plan.explore(&field, wanted)?;
        for set in stages {
            let summary = plan.summarise(&field, &set, &title)?;
            report(printer, "set", &summary, &about);
            summaries.push(summary);
            if !writes_all_sets {
                sets.clear();
            }
            sets.push(set);
        }
    }
    let clusters =
        if options.clusters { Some(options.cluster_levels(&*source.model)?.clusters(&field)?) } else { None };
    if let Some(clusters) = &clusters {
        report(
            printer,
            "clusters",
            &json!({"count": clusters.count(), "largest": clusters.sizes().into_iter().max().unwrap_or(0)}),
            &about,
        );
    }
    about["sets"] = summaries.into();
    let document = common
        .out
        .as_ref()
        .map(|_| document(options, &field, &sets, clusters.as_ref(), levels.as_ref(), seed, about.clone()))
        .transpose()?;
    if let (Some(path), Some(held), Some(set)) = (&options.complement, &held, sets.last()) {
        write_with_boundary(&set.complement()?, path, held)?;
    }
    if let Some(drawing) = drawing {
        let within = options.within.as_ref().map(|list| &list.0[..]);
        let mut others = Vec::new();
        if let Some(last) = sets.last() {
            if options.resample {
                others.push(("Resampled", field.resample_outside(last, seed)?));
            }
            if options.reflect {
                others.push(("Reflected", field.reflect(last)?));
            }
        }
        let found = Explored {
            sets: &sets,
            clusters: clusters.as_ref(),
            levels: levels.as_ref(),
            within,
            steps: options.steps,
            others,
        };
        drawing.explored(&field, &found, &about)?;
    }
    if let (Some(document), Some(path)) = (document, &common.out) {
        document.write(path)?;
    }
    options.field.save(&source, &field)
}

fn report(printer: &Printer, kind: &str, summary: &Value, about: &Value) {
    let show = |(key, value): (&String, &Value)| match value {
        Value::Number(number) if number.is_f64() => format!("{key} {}", short(number.as_f64().unwrap_or_default())),
        Value::String(text) if key == "kind" => text.clone(),
        Value::Null if key != "extent" => format!("{key} infinite"),
        _ => format!("{key} {value}"),
    };
    let entries: Vec<String> = summary.as_object().into_iter().flatten().map(show).collect();
    printer.say(format_args!("{kind}: {}", entries.join(", ")));
    printer.record(json!({kind: summary}), about);
}

fn document<'a>(
    options: &Options,
    field: &'a Field,
    sets: &[Set],
    clusters: Option<&Clusters>,
    levels: Option<&'a EntryLevels>,
    seed: u64,
    about: Value,
) -> Result<Document<'a>> {
    let mut document = Document { about, ..Document::default() };
    let mut vertices = field_table(field);
    if let Some(clusters) = clusters {
        let [labelled, sizes] = cluster_tables(field, clusters);
        vertices = labelled;
        document.extras = vec![sizes];
    }
    if let Some(levels) = levels {
        vertices.columns.push(("level".into(), Column::Real(levels.vertex_values().into())));
    }
    if let Some(last) = sets.last() {
        let [intervals, cuts, members] = set_tables(field, sets)?;
        document.tables.push(intervals);
        document.extras.extend([cuts, members]);
        if options.resample {
            vertices.columns.extend(value_columns(&field.resample_outside(last, seed)?, "resampled", "resampled"));
        }
        if options.resample && field.has_conditional_mean() {
            let mean = field.conditional_mean(last)?.vertex_values()?;
            vertices.columns.push(("conditional_mean".into(), Column::Real(mean.into())));
        }
        if options.reflect {
            vertices.columns.extend(value_columns(&field.reflect(last)?, "reflected", "reflected"));
        }
    }
    let is_news = clusters.is_some() || levels.is_some() || options.resample || options.reflect;
    if is_news {
        document.tables.push(vertices);
    } else {
        document.extras.push(vertices);
    }
    document.add_traffic(field);
    Ok(document)
}

fn write_with_boundary(graph: &Graph, path: &std::path::Path, held: &std::path::Path) -> Result<()> {
    let labels = graph.boundary().iter().map(|&(vertex, _)| graph.label(vertex).into_owned()).collect();
    let table = cablefield_output::Table::new(
        "boundary",
        [("vertex", labels), ("value", graph.boundary().iter().map(|entry| entry.1).collect())],
    );
    crate::write(graph, path)?;
    Document { tables: vec![table], ..Document::default() }.write(held)
}
