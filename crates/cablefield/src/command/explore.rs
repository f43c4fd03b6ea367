//! `cablefield explore`.

use super::Common;
use super::input::{self, OneField, Reading};
use super::picture::Explored;
use super::printer::{Printer, merged, short};
use super::values::{self, List};
use crate::output::{Column, Document, cluster_tables, field_table, set_tables, value_columns};
use crate::{Band, Clusters, Field, Graph, Kind, Model, Origin, Point, Result, Sample, Set};
use cablefield_explore::check_band;
use cablefield_numerics::ensure;
use clap::{ArgMatches, Args};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    field: OneField,
    /// The points joined to the boundary by a path that stays above this level, or each of a list of levels
    #[arg(long, value_name = "LEVEL", value_parser = values::list, help_heading = "Sets")]
    first_passage: Vec<List>,
    /// The points joined to the boundary by a path that stays between two levels
    #[arg(long, value_name = "LOW,HIGH", value_parser = values::pair, help_heading = "Sets")]
    two_valued: Vec<[f64; 2]>,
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
    #[arg(long, value_parser = values::number, help_heading = "Sets")]
    level: Option<f64>,
    /// Grow first passage and two-valued sets from here, and not from the boundary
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
    /// For each set: whether it has this point, the resistance to it, and the conditional mean there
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

enum Request {
    FirstPassage(f64),
    TwoValued([f64; 2]),
    Cluster(Point),
}

/// The options, checked against the graph before anything is drawn.
struct Plan<'a> {
    options: &'a Options,
    requests: Vec<Request>,
    /// Whether the axis is the angle at the cluster's point, since nothing else singles one out.
    follows_spin: bool,
    from: Vec<Point>,
    until: Vec<Point>,
    at: Option<Point>,
    joins: Vec<Vec<Point>>,
}

impl<'a> Plan<'a> {
    fn new(options: &'a Options, matches: &ArgMatches, model: &dyn Model) -> Result<Self> {
        let (graph, space) = (model.graph(), model.space());
        let positions = |option: &str| matches.indices_of(option).into_iter().flatten();
        let mut requests = Vec::new();
        for (position, List(levels)) in positions("first_passage").zip(&options.first_passage) {
            requests.extend(levels.iter().map(|&level| (position, Request::FirstPassage(level))));
        }
        requests
            .extend(positions("two_valued").zip(options.two_valued.iter().map(|&levels| Request::TwoValued(levels))));
        for (position, text) in positions("cluster").zip(&options.cluster) {
            requests.push((position, Request::Cluster(input::point(graph, "--cluster", text)?)));
        }
        requests.sort_by_key(|request| request.0);
        let mut requests: Vec<Request> = requests.into_iter().map(|request| request.1).collect();
        let is_default = requests.is_empty() && !options.clusters;
        let has_direction = !graph.boundary().is_empty() || options.axis.or(options.level).is_some();
        let follows_spin = is_default && !has_direction && model.kind() == Kind::Angles;
        if is_default {
            requests.push(Request::Cluster(graph.center().into()));
        }
        let has_clusters = options.clusters || requests.iter().any(|request| matches!(request, Request::Cluster(_)));
        ensure!(
            has_clusters || options.axis.or(options.level).is_none(),
            "--axis and --level are for --cluster and --clusters"
        );
        options.level.iter().try_for_each(|&level| check_band(model, space.above(level)?))?;
        cablefield_explore::sides(model.kind(), options.axis.unwrap_or(0.0))?;
        ensure!(
            options.complement.is_none() || model.kind().width() == 1,
            "a boundary file has one number a vertex, so --complement cannot keep vectors: use --resample"
        );
        let needs_a_set = options.resample || options.reflect || options.complement.is_some();
        ensure!(
            !needs_a_set || !requests.is_empty(),
            "--resample, --reflect and --complement need a set, like --cluster POINT"
        );
        options
            .complement
            .iter()
            .try_for_each(|path| crate::output::check_destination(path, &super::graph::EXTENSIONS).map(drop))?;
        let plan = Self {
            options,
            requests,
            follows_spin,
            from: input::points(graph, "--from", &options.from)?,
            until: input::points(graph, "--until", &options.until)?,
            at: options.at.as_ref().map(|at| input::point(graph, "--at", at)).transpose()?,
            joins: options.joins.chunks(1).map(|text| input::points(graph, "--joins", text)).collect::<Result<_>>()?,
        };
        let check = |band| check_band(model, band).and_then(|()| plan.origin().check(graph, space, band));
        for request in &plan.requests {
            match *request {
                Request::FirstPassage(level) => {
                    space.above(level).and_then(check).map_err(|error| error.within("--first-passage"))?
                }
                Request::TwoValued([low, high]) => {
                    check(Band { low, high }).map_err(|error| error.within("--two-valued"))?
                }
                Request::Cluster(_) => {}
            }
        }
        Ok(plan)
    }

    fn origin(&self) -> Origin<'_> {
        if self.from.is_empty() { Origin::Boundary } else { Origin::Points(&self.from) }
    }

    /// What a request is called, and its set or the stages of its growth.
    fn explore(&self, field: &Field, request: &Request) -> Result<(Value, Vec<Set>)> {
        let own_axis = match request {
            &Request::Cluster(x) if self.follows_spin => Some(field.at(x)?),
            _ => self.options.axis,
        };
        let (options, axis) = (self.options, own_axis.unwrap_or(0.0));
        let grows = options.steps || options.within.is_some() || !self.until.is_empty();
        let (title, origin, band) = match request {
            &Request::FirstPassage(level) => {
                (json!({"kind": "first_passage", "level": level}), self.origin(), field.above(level)?)
            }
            &Request::TwoValued([low, high]) => {
                (json!({"kind": "two_valued", "low": low, "high": high}), self.origin(), Band { low, high })
            }
            Request::Cluster(x) => {
                let mut title = json!({"kind": "cluster", "point": field.graph().describe(*x), "value": field.at(*x)?});
                options.level.into_iter().for_each(|level| title["level"] = level.into());
                own_axis.into_iter().for_each(|axis| title["axis"] = axis.into());
                if options.level.is_none() && !grows {
                    return Ok((title, vec![field.cluster_around(*x, axis)?]));
                }
                (
                    title,
                    Origin::Points(std::slice::from_ref(x)),
                    options.level.map_or_else(|| field.side_of(*x, axis), |level| field.above(level))?,
                )
            }
        };
        if !grows {
            return Ok((title, vec![field.local_set(origin, band)?]));
        }
        let mut growth = field.grow(origin, band)?.until(&self.until)?;
        let sets = match &options.within {
            Some(List(distances)) => {
                ensure!(distances.is_sorted(), "the distances of --within must increase");
                distances.iter().map(|&distance| growth.out_to(distance)).collect::<Result<_>>()?
            }
            None if options.steps => growth.collect(),
            None => vec![growth.finish()],
        };
        Ok((title, sets))
    }

    fn summarise(&self, field: &Field, set: &Set, title: &Value) -> Result<Value> {
        let mut summary = merged(
            title.clone(),
            &json!({
                "length": set.length(), "vertices": set.vertex_count(), "edges": set.whole_edge_count(), "cuts": set.cut_count(),
                "touches_boundary": set.touches_boundary(),
            }),
        );
        if !self.until.is_empty() {
            summary["met_target"] = self.until.iter().any(|&target| set.contains(target)).into();
        }
        if let [first, second] = &self.joins[..] {
            summary["joins"] = set.joins(first, second).into();
        }
        if let Some(x) = self.at {
            (summary["contains"], summary["resistance"]) = (set.contains(x).into(), set.resistance(x)?.into());
            if field.has_conditional_mean() {
                summary["conditional_mean"] = field.conditional_mean(set)?.at(x)?.into();
            }
        }
        if self.options.details {
            (summary["capacity"], summary["extent"]) = (set.capacity()?.into(), json!(set.extent()));
            summary["complement_components"] =
                if set.is_everything() { 0 } else { set.complement()?.component_count() }.into();
        }
        Ok(summary)
    }
}

pub(super) fn perform(options: &Options, matches: &ArgMatches, common: &Common, printer: &Printer) -> Result<()> {
    let held = options.complement.as_ref().map(|path| path.with_extension("boundary.csv"));
    let graph = options
        .reading
        .open(&options.field.graph, &[common.out.as_ref(), options.complement.as_ref(), held.as_ref()])?;
    let (model, seed) = (options.field.model(&graph, common.out.as_ref())?, common.seed());
    let plan = Plan::new(options, matches, model.as_ref())?;
    let drawing = common.picture.on(&graph)?;
    let mut about = options.field.introduce(model.as_ref(), &graph, seed, printer);
    let field = model.sample(seed)?;

    let (mut sets, mut summaries) = (Vec::new(), Vec::new());
    for request in &plan.requests {
        let (title, stages) = plan.explore(&field, request)?;
        for set in stages {
            summaries.push(plan.summarise(&field, &set, &title)?);
            report(printer, "set", &summaries[sets.len()], &about);
            sets.push(set);
        }
    }
    let label = || {
        options
            .level
            .map_or_else(|| field.clusters_around(options.axis.unwrap_or(0.0)), |level| field.clusters_above(level))
    };
    let clusters = options.clusters.then(label).transpose()?;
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
        .map(|_| document(options, &field, &sets, clusters.as_ref(), seed, about.clone()))
        .transpose()?;
    if let (Some(path), Some(held), Some(set)) = (&options.complement, &held, sets.last()) {
        write_with_boundary(&set.complement()?, path, held)?;
    }
    if let Some(drawing) = drawing {
        let (within, mut others) = (options.within.as_ref().map(|list| &list.0[..]), Vec::new());
        if let Some(last) = sets.last() {
            others.extend(
                options.resample.then(|| field.resample_outside(last, seed)).transpose()?.map(|new| ("Resampled", new)),
            );
            others.extend(options.reflect.then(|| field.reflect(last)).transpose()?.map(|new| ("Reflected", new)));
        }
        let found = Explored { sets: &sets, clusters: clusters.as_ref(), within, steps: options.steps, others };
        drawing.explored(&field, &found, &about)?;
    }
    document.zip(common.out.as_ref()).map_or(Ok(()), |(document, path)| document.write(path))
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
    seed: u64,
    about: Value,
) -> Result<Document<'a>> {
    let (mut document, mut vertices) = (Document { about, ..Document::default() }, field_table(field));
    if let Some(clusters) = clusters {
        let [labelled, sizes] = cluster_tables(field, clusters)?;
        (vertices, document.extras) = (labelled, vec![sizes]);
    }
    if let Some(last) = sets.last() {
        let [intervals, cuts, members] = set_tables(field, sets);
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
    let is_news = clusters.is_some() || options.resample || options.reflect;
    if is_news { &mut document.tables } else { &mut document.extras }.push(vertices);
    Ok(document)
}

fn write_with_boundary(graph: &Graph, path: &std::path::Path, held: &std::path::Path) -> Result<()> {
    let labels = graph.boundary().iter().map(|&(vertex, _)| graph.label(vertex).into_owned()).collect();
    let table = crate::output::Table::new(
        "boundary",
        [("vertex", labels), ("value", graph.boundary().iter().map(|entry| entry.1).collect())],
    );
    crate::write(graph, path)?;
    Document { tables: vec![table], ..Document::default() }.write(held)
}
