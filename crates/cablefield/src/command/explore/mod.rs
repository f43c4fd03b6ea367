//! `cablefield explore`.

mod found;
mod geometry;
mod plan;
pub(super) mod prose;
mod tables;

use super::Common;
use super::field::OneField;
use super::input::Reading;
use super::picture::Explored;
use super::printer::Printer;
use super::values::{self, LevelList, List};
use crate::{Clusters, EntryLevels, Field, Holes, Level, Model, Point, Result, Set};
use cablefield_explore::Levels;
use clap::{ArgMatches, Args};
use found::Found;
use plan::Plan;
use serde_json::json;
use std::path::PathBuf;
use tables::{boundary_beside, write_with_boundary};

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

    /// Whether the sets are grown in stages, or up to a target.
    fn grows(&self) -> bool {
        self.steps || self.within.is_some() || !self.until.is_empty()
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
    let findings = Findings { sets, walks, clusters, holes, levels };
    let sets = &findings.sets;
    let document =
        common.out.as_ref().map(|_| tables::document(options, &field, &findings, seed, about.clone())).transpose()?;
    if let (Some(path), Some(set)) = (&options.complement, sets.last()) {
        write_with_boundary(&set.complement()?, path)?;
    }
    if let (Some(path), Some(set)) = (&options.geometry.as_graph, sets.last()) {
        write_with_boundary(&set.as_graph()?, path)?;
    }
    if let Some(drawing) = drawing {
        drawing.explored(&field, &to_draw(options, &field, &findings, seed)?, &about)?;
    }
    if let (Some(document), Some(path)) = (document, &common.out) {
        document.write(path)?;
    }
    options.field.save(&source, &field)
}

/// All that has been found on the field.
struct Findings {
    sets: Vec<Set>,
    walks: Vec<(usize, Vec<Point>)>,
    clusters: Option<Clusters>,
    holes: Option<Holes>,
    levels: Option<EntryLevels>,
}

/// The findings that get a picture, and the fields that are made from the last set.
fn to_draw<'a>(options: &Options, field: &Field, findings: &'a Findings, seed: u64) -> Result<Explored<'a>> {
    let Findings { sets, clusters, holes, levels, .. } = findings;
    let mut explored = Explored { sets, clusters: clusters.as_ref(), levels: levels.as_ref(), ..Explored::default() };
    if options.geometry.holes {
        explored.holes = holes.as_ref();
    }
    let Some(last) = sets.last() else { return Ok(explored) };
    if options.resample {
        explored.others.push(("Resampled", field.resample_outside(last, seed)?));
    }
    if options.reflect {
        explored.others.push(("Reflected", field.reflect(last)?));
    }
    if options.conditional_mean {
        explored.mean = Some(field.conditional_mean(last)?);
    }
    Ok(explored)
}
