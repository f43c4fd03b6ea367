//! The sets that `explore` was asked for: checking them, finding them, and what is said of each.

use super::Options;
use crate::command::input;
use crate::command::printer::merged;
use crate::command::values::List;
use crate::{Band, Field, Kind, Model, Origin, Point, Result, Set};
use cablefield_explore::check_band;
use cablefield_numerics::ensure;
use clap::ArgMatches;
use serde_json::{Value, json};

pub(super) enum Request {
    FirstPassage(f64),
    TwoValued([f64; 2]),
    Cluster(Point),
}

/// The options, checked against the graph before anything is drawn.
pub(super) struct Plan<'a> {
    options: &'a Options,
    pub requests: Vec<Request>,
    /// Whether the axis is the angle at the cluster's point, since nothing else singles one out.
    follows_spin: bool,
    from: Vec<Point>,
    until: Vec<Point>,
    at: Option<Point>,
    joins: Vec<Vec<Point>>,
}

impl<'a> Plan<'a> {
    pub fn new(options: &'a Options, matches: &ArgMatches, model: &dyn Model) -> Result<Self> {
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
        options.complement.iter().try_for_each(|path| {
            cablefield_output::check_destination(path, &crate::command::graph::EXTENSIONS).map(drop)
        })?;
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
    pub fn explore(&self, field: &Field, request: &Request) -> Result<(Value, Vec<Set>)> {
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

    pub fn summarise(&self, field: &Field, set: &Set, title: &Value) -> Result<Value> {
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
