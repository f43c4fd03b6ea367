//! The sets that `explore` was asked for: checking them, finding them, and what is said of each.

use super::Options;
use super::geometry::Geometry;
use crate::command::input;
use crate::command::printer::merged;
use crate::command::values::{LevelList, List};
use crate::{EntryLevels, Field, Graph, Kind, Level, LoopSoup, Model, Origin, Point, Result, Set};
use cablefield_explore::{Levels, Request};
use cablefield_numerics::ensure;
use clap::ArgMatches;
use serde_json::{Value, json};

/// A set that was asked for.
pub(super) struct Wanted {
    request: Request,
    /// For a cluster, its point.
    cluster_of: Option<Point>,
}

impl Wanted {
    fn cluster(x: Point, options: &Options, model: &dyn Model) -> Result<Self> {
        Ok(Self {
            request: Request { start: Some(vec![x]), levels: options.cluster_levels(model)? },
            cluster_of: Some(x),
        })
    }

    /// The sets that the options name, in the order in which they were given.
    fn all(
        options: &Options,
        matches: &ArgMatches,
        model: &dyn Model,
        start: &Option<Vec<Point>>,
    ) -> Result<Vec<Self>> {
        let graph = model.graph();
        let number = |level: Level| level.on(graph, model.beta());
        let grown = |levels| Self { request: Request { start: start.clone(), levels }, cluster_of: None };
        let positions = |option: &str| matches.indices_of(option).into_iter().flatten();
        let mut all = Vec::new();
        for (position, LevelList(levels)) in positions("first_passage").zip(&options.first_passage) {
            for &level in levels {
                all.push((position, grown(Levels::Above(number(level)?))));
            }
        }
        for (position, &[low, high]) in positions("two_valued").zip(&options.two_valued) {
            all.push((position, grown(Levels::Between(number(low)?, number(high)?))));
        }
        for (position, text) in positions("cluster").zip(&options.cluster) {
            all.push((position, Self::cluster(input::point(graph, "--cluster", text)?, options, model)?));
        }
        all.sort_by_key(|&(position, _)| position);
        Ok(all.into_iter().map(|(_, wanted)| wanted).collect())
    }
}

fn origin(start: &Option<Vec<Point>>) -> Origin<'_> {
    start.as_deref().map_or(Origin::Boundary, Origin::Points)
}

/// The options, checked against the graph before anything is drawn.
pub(super) struct Plan<'a> {
    options: &'a Options,
    pub wanted: Vec<Wanted>,
    pub geometry: Geometry<'a>,
    /// Whether the axis is the angle at the cluster's point, since nothing else singles one out.
    follows_spin: bool,
    /// The points of `--from`.
    start: Option<Vec<Point>>,
    until: Vec<Point>,
    at: Option<Point>,
    joins: Vec<Vec<Point>>,
}

impl<'a> Plan<'a> {
    pub fn new(options: &'a Options, matches: &ArgMatches, model: &dyn Model) -> Result<Self> {
        let graph = model.graph();
        let start = if options.from.is_empty() { None } else { Some(input::points(graph, "--from", &options.from)?) };
        let mut wanted = Wanted::all(options, matches, model, &start)?;
        let has_loops = model.as_soup().is_some_and(LoopSoup::keeps_loops);
        let has_interface = options.geometry.has_interface();
        let is_default = wanted.is_empty() && !has_loops && !has_interface && !options.clusters && !options.levels;
        let has_axis_or_level = options.axis.is_some() || options.level.is_some();
        let has_direction = !graph.boundary().is_empty() || has_axis_or_level;
        let follows_spin = is_default && !has_direction && model.kind() == Kind::Angles;
        if is_default {
            wanted.push(Wanted::cluster(graph.center().into(), options, model)?);
        }
        let has_sets = !wanted.is_empty() || options.geometry.has_own_sets();
        let has_clusters = options.clusters || has_interface || wanted.iter().any(|own| own.cluster_of.is_some());
        ensure!(has_clusters || !has_axis_or_level, "--axis and --level are for --cluster and --clusters");
        options.cluster_levels(model)?.check(model)?;
        ensure!(
            options.axis.is_none() || !has_interface,
            "--interface is by the sign of cos(theta), or by --level, and takes no --axis"
        );
        ensure!(
            (options.complement.is_none() && options.geometry.as_graph.is_none()) || model.kind().width() == 1,
            "a boundary file has one number a vertex, so --complement and --as-graph cannot keep vectors: use --resample"
        );
        ensure!(options.joins.len() <= 2, "give --joins once");
        let needs_a_set = options.adds_fields() || options.complement.is_some();
        ensure!(
            !needs_a_set || has_sets,
            "--resample, --reflect, --conditional-mean and --complement need a set, like --cluster POINT"
        );
        for path in [&options.complement, &options.geometry.as_graph].into_iter().flatten() {
            cablefield_output::check_destination(path, &crate::command::graph::EXTENSIONS)?;
        }
        for Wanted { request, cluster_of } in &wanted {
            let option = match (cluster_of, request.levels) {
                (Some(_), _) => "--cluster",
                (None, Levels::Above(_)) => "--first-passage",
                (None, _) => "--two-valued",
            };
            request.check(model).map_err(|error| error.within(option))?;
        }
        if options.levels {
            origin(&start).check_entry_levels(model).map_err(|error| error.within("--levels"))?;
            let is_about_sets = options.grows() || options.details || !options.joins.is_empty();
            ensure!(
                !is_about_sets || !wanted.is_empty(),
                "--within, --until, --steps, --joins and --details are for a set, and not for --levels"
            );
        }
        Ok(Self {
            options,
            wanted,
            geometry: Geometry::new(&options.geometry, graph, has_sets)?,
            follows_spin,
            start,
            until: input::points(graph, "--until", &options.until)?,
            at: options.at.as_ref().map(|at| input::point(graph, "--at", at)).transpose()?,
            joins: options.joins.chunks(1).map(|text| input::points(graph, "--joins", text)).collect::<Result<_>>()?,
        })
    }

    /// Where first passage sets start.
    pub fn origin(&self) -> Origin<'_> {
        origin(&self.start)
    }

    /// How many vertices ever enter a first passage set, the range of their levels, and the level at `--at`.
    pub fn summarise_levels(&self, graph: &Graph, levels: &EntryLevels) -> Result<Value> {
        let reached = || graph.uncut_part(levels.vertex_values()).iter().copied().filter(|level| level.is_finite());
        let mut summary = json!({
            "vertices": reached().count(), "lowest": reached().reduce(f64::min), "highest": reached().reduce(f64::max),
        });
        if let Some(x) = self.at {
            summary["at"] = levels.at(x)?.into();
        }
        Ok(summary)
    }

    /// The set or the stages of its growth, each with what it is called.
    pub fn explore(&self, field: &Field, wanted: &Wanted) -> Result<Vec<(Value, Set)>> {
        let options = self.options;
        let mut request = wanted.request.clone();
        if let Some(x) = wanted.cluster_of
            && self.follows_spin
        {
            request.levels = Levels::Side(field.at(x)?);
        }
        let mut title = match wanted.cluster_of {
            Some(x) => json!({"kind": "cluster", "point": field.graph().describe(x), "value": field.at(x)?}),
            None if matches!(request.levels, Levels::Above(_)) => json!({"kind": "first_passage"}),
            None => json!({"kind": "two_valued"}),
        };
        match request.levels {
            Levels::Above(level) => title["level"] = level.into(),
            Levels::Between(low, high) => title = merged(title, &json!({"low": low, "high": high})),
            Levels::Side(axis) if self.follows_spin || options.axis.is_some() => title["axis"] = axis.into(),
            Levels::Side(_) => {}
        }
        if !options.grows() {
            return Ok(vec![(title, request.set(field)?)]);
        }
        let mut growth = request.growth(field, &self.until)?;
        let titled = |stage: Value| merged(title.clone(), &stage);
        match &options.within {
            Some(List(distances)) => {
                ensure!(distances.is_sorted(), "the distances of --within must increase");
                distances
                    .iter()
                    .map(|&within| Ok((titled(json!({"within": within})), growth.out_to(within)?)))
                    .collect()
            }
            None if options.steps => {
                Ok(growth.enumerate().map(|(step, set)| (titled(json!({"step": step})), set)).collect())
            }
            None => Ok(vec![(title, growth.finish())]),
        }
    }

    pub fn summarise(&self, field: &Field, set: &Set, title: &Value) -> Result<Value> {
        let mut summary = merged(
            title.clone(),
            &json!({
                "length": set.length(), "vertices": set.uncut_vertex_count(), "edges": set.uncut_edge_count(),
                "cuts": set.cut_count(), "touches_boundary": set.touches_boundary(),
            }),
        );
        if !set.is_local() {
            summary["local"] = false.into();
        }
        if let [x, y] = self.geometry.ends[..] {
            summary["distance"] = set.distance(x, y)?.into();
        }
        if !self.until.is_empty() {
            summary["met_target"] = self.until.iter().any(|&target| set.contains(target)).into();
        }
        if let [first, second] = &self.joins[..] {
            summary["joins"] = set.joins(first, second).into();
        }
        if let Some(x) = self.at {
            summary["contains"] = set.contains(x).into();
            summary["resistance"] = set.resistance(x)?.into();
            if field.has_conditional_mean() && set.is_local() {
                summary["conditional_mean"] = field.conditional_mean(set)?.at(x)?.into();
            }
        }
        if self.options.details {
            summary["capacity"] = set.capacity()?.into();
            summary["extent"] = json!(set.extent());
            summary["complement_components"] = set.holes()?.count().into();
        }
        Ok(summary)
    }
}
