//! `cablefield explore`.

mod found;
mod geometry;
mod plan;
pub(super) mod prose;

use super::Common;
use super::field::OneField;
use super::input::Reading;
use super::picture::Explored;
use super::printer::Printer;
use super::values::{self, LevelList, List};
use crate::{Clusters, EntryLevels, Field, Graph, Holes, Level, Model, Point, Result, Set};
use cablefield_explore::Levels;
use cablefield_output::{
    Column, Document, cluster_table, field_table, hole_table, label_column, set_tables, value_columns, walk_table,
};
use clap::{ArgMatches, Args};
use found::Found;
use plan::Plan;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Diameters take several searches for each cluster of a network. One with more edges than this has them only with --details.
const MOST_EDGES_WITH_DIAMETERS: usize = 10_000;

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
    /// For each set: its capacity, its extent, and the number of its holes; for the clusters of a large network, their diameters
    #[arg(long, help_heading = "About the sets")]
    details: bool,
    /// Write the complement of the last set as a graph, and its boundary values beside it
    #[arg(long, value_name = "FILE", help_heading = "The Markov property")]
    complement: Option<PathBuf>,
    /// Add to --out the field resampled outside the last set; a table also gets the conditional mean
    #[arg(long, requires = "out", help_heading = "The Markov property")]
    resample: bool,
    /// Add to --out the free field's conditional mean, given the last set
    #[arg(long, requires = "out", help_heading = "The Markov property")]
    conditional_mean: bool,
    /// Add to --out the field reflected on the last set, which is a cluster
    #[arg(long, requires = "out", help_heading = "The Markov property")]
    reflect: bool,
    #[command(flatten)]
    geometry: geometry::Options,
    #[command(flatten)]
    reading: Reading,
}

impl Options {
    /// Whether `--out` gets fields that are made from the last set.
    fn adds_fields(&self) -> bool {
        self.resample || self.reflect || self.conditional_mean
    }

    /// What clusters are by.
    fn cluster_levels(&self, model: &dyn Model) -> Result<Levels> {
        let level = self.level.map(|level| level.on(model.graph(), model.beta())).transpose()?;
        Ok(Levels::of_clusters(self.axis.unwrap_or(0.0), level))
    }
}

pub(super) fn perform(options: &Options, matches: &ArgMatches, common: &Common, printer: &Printer) -> Result<()> {
    let graphs = [&options.complement, &options.geometry.as_graph].into_iter().flatten();
    let written: Vec<PathBuf> = graphs.flat_map(|path| [path.clone(), boundary_beside(path)]).collect();
    let source = options.field.open(&options.reading, common, &Vec::from_iter(written.iter().map(Some)))?;
    let seed = source.seed;
    let plan = Plan::new(options, matches, &*source.model)?;
    let drawing = common.picture.on(&source.graph)?;
    let mut about = source.introduce(printer);
    let field = source.field()?;

    let keeps_all_sets = common.out.is_some() || drawing.is_some() || plan.geometry.combines_sets();
    let mut found = Found::new(&plan, &field, printer, &about, keeps_all_sets);
    // The levels come first, since they cost least on a field that nothing is known of.
    let levels = if options.levels { Some(field.entry_levels(plan.origin())?) } else { None };
    if let Some(levels) = &levels {
        found.report("levels", &plan.summarise_levels(field.graph(), levels)?);
    }
    if let (Ok(loops), Ok(excursions)) = (field.loops(), field.excursions()) {
        let longest = loops.iter().map(|walk| walk.edges.len()).max().unwrap_or(0);
        let summary = json!({"count": loops.len(), "longest": longest, "excursions": excursions.len()});
        found.report("loops", &summary);
    }
    for wanted in &plan.wanted {
        for (title, set) in plan.explore(&field, wanted)? {
            found.add(title, set)?;
        }
    }
    let cluster_levels = options.cluster_levels(&*source.model)?;
    let clusters = if options.clusters { Some(cluster_levels.clusters(&field)?) } else { None };
    if let Some(clusters) = &clusters {
        let largest = clusters.sizes().into_iter().max().unwrap_or(0);
        found.report("clusters", &json!({"count": clusters.count(), "largest": largest}));
    }
    let level = if let Levels::Above(level) = cluster_levels { Some(level) } else { None };
    let holes = plan.geometry.explore(&field, level, clusters.as_ref(), &mut found)?;
    let Found { sets, summaries, walks, .. } = found;

    about["sets"] = summaries.into();
    let findings = Findings {
        sets: &sets,
        walks: &walks,
        clusters: clusters.as_ref(),
        holes: holes.as_ref(),
        levels: levels.as_ref(),
    };
    let document =
        common.out.as_ref().map(|_| document(options, &field, &findings, seed, about.clone())).transpose()?;
    if let (Some(path), Some(set)) = (&options.complement, sets.last()) {
        write_with_boundary(&set.complement()?, path)?;
    }
    if let (Some(path), Some(set)) = (&options.geometry.as_graph, sets.last()) {
        write_with_boundary(&set.as_graph()?, path)?;
    }
    if let Some(drawing) = drawing {
        let mut others = Vec::new();
        if let Some(last) = sets.last() {
            if options.resample {
                others.push(("Resampled", field.resample_outside(last, seed)?));
            }
            if options.reflect {
                others.push(("Reflected", field.reflect(last)?));
            }
        }
        let last = sets.last().filter(|_| options.conditional_mean);
        let mean = last.map(|last| field.conditional_mean(last)).transpose()?;
        let found = Explored {
            mean: mean.as_ref(),
            holes: holes.as_ref().filter(|_| options.geometry.holes),
            sets: &sets,
            clusters: clusters.as_ref(),
            levels: levels.as_ref(),
            others,
        };
        drawing.explored(&field, &found, &about)?;
    }
    if let (Some(document), Some(path)) = (document, &common.out) {
        document.write(path)?;
    }
    options.field.save(&source, &field)
}

/// All that has a table.
struct Findings<'a> {
    sets: &'a [Set],
    walks: &'a [(usize, Vec<Point>)],
    clusters: Option<&'a Clusters>,
    holes: Option<&'a Holes>,
    levels: Option<&'a EntryLevels>,
}

fn document<'a>(
    options: &Options,
    field: &'a Field,
    &Findings { sets, walks, clusters, holes, levels }: &Findings<'a>,
    seed: u64,
    about: Value,
) -> Result<Document<'a>> {
    let mut document = Document { about, ..Document::default() };
    let mut vertices = field_table(field);
    let graph = field.graph();
    if let Some(clusters) = clusters {
        let are_quick = graph.uncut().lattice().is_some() || graph.edge_count() <= MOST_EDGES_WITH_DIAMETERS;
        vertices.columns.push(("cluster".into(), label_column(graph, clusters.labels())));
        document.extras.push(cluster_table(graph, clusters, are_quick || options.details)?);
    }
    if let Some(holes) = holes {
        vertices.columns.push(("hole".into(), label_column(graph, holes.labels())));
        document.extras.push(hole_table(holes));
    }
    if !walks.is_empty() {
        document.extras.push(walk_table(graph, walks));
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
        if options.conditional_mean || (options.resample && field.has_conditional_mean()) {
            let mean = field.conditional_mean(last)?.vertex_values()?;
            vertices.columns.push(("conditional_mean".into(), Column::Real(mean.into())));
        }
        if options.reflect {
            vertices.columns.extend(value_columns(&field.reflect(last)?, "reflected", "reflected"));
        }
    }
    let is_news = clusters.is_some() || holes.is_some() || levels.is_some() || options.adds_fields();
    if is_news {
        document.tables.push(vertices);
    } else {
        document.extras.push(vertices);
    }
    document.add_traffic(field);
    Ok(document)
}

/// Where the boundary values of a graph that is written go.
fn boundary_beside(path: &Path) -> PathBuf {
    path.with_extension("boundary.csv")
}

fn write_with_boundary(graph: &Graph, path: &Path) -> Result<()> {
    let labels = graph.boundary().iter().map(|&(vertex, _)| graph.label(vertex).into_owned()).collect();
    let table = cablefield_output::Table::new(
        "boundary",
        [("vertex", labels), ("value", graph.boundary().iter().map(|entry| entry.1).collect())],
    );
    crate::write(graph, path)?;
    Document { tables: vec![table], ..Document::default() }.write(boundary_beside(path))
}
