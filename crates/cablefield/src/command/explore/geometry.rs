//! What `explore` makes from its sets and clusters: further sets, holes and curves.

use super::Found;
use crate::command::input;
use crate::{Clusters, Field, Graph, Holes, Point, Result, Set, Vertex};
use cablefield_graph::Plane;
use cablefield_numerics::{ensure, invalid};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
#[group(id = "geometry")]
#[command(next_help_heading = "Geometry; the sets come in this order, after those above")]
pub(super) struct Options {
    /// In the plane, the interface between two arcs of the boundary that are held on opposite sides of 0 or of --level; for angles, in the half circles around 0 and pi
    #[arg(long, num_args = 2, value_names = ["ARC", "ARC"])]
    interface: Vec<String>,
    /// The cluster that has this number in the table of --clusters, or each of a list
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',', requires = "clusters")]
    cluster_number: Vec<usize>,
    /// In the plane, those of --clusters that no other surrounds, as one set
    #[arg(long, requires = "clusters")]
    outermost: bool,
    /// The union of those sets
    #[arg(long)]
    union: bool,
    /// The intersection of those sets
    #[arg(long)]
    intersection: bool,
    /// Label the holes of the last set so far, which are the components of its complement
    #[arg(long)]
    pub holes: bool,
    /// The hole that has this number, with its rim, or each of a list
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',')]
    hole: Vec<usize>,
    /// In the plane, the outer boundary of the last set so far
    #[arg(long)]
    outer_boundary: bool,
    /// For each set: the length of the shortest path inside it between these two
    #[arg(long, num_args = 2, value_names = ["POINT", "POINT"])]
    distance: Vec<String>,
    /// Write the last set as a graph of its own, and its boundary values beside it
    #[arg(long, value_name = "FILE")]
    pub as_graph: Option<PathBuf>,
}

impl Options {
    pub fn has_interface(&self) -> bool {
        !self.interface.is_empty()
    }

    /// Whether they give a set that rests on no other.
    pub fn has_own_sets(&self) -> bool {
        self.has_interface() || !self.cluster_number.is_empty() || self.outermost
    }
}

/// The options, checked against the graph before anything is drawn.
pub(super) struct Geometry<'a> {
    options: &'a Options,
    arcs: Vec<Vec<Vertex>>,
    /// The two points of `--distance`.
    pub ends: Vec<Point>,
}

impl<'a> Geometry<'a> {
    /// `has_sets` says whether any set is asked for.
    pub fn new(options: &'a Options, graph: &Graph, has_sets: bool) -> Result<Self> {
        ensure!(
            options.interface.len() <= 2 && options.distance.len() <= 2,
            "give --interface and --distance once each"
        );
        let of_sets = [
            ("--union", options.union),
            ("--intersection", options.intersection),
            ("--holes", options.holes),
            ("--hole", !options.hole.is_empty()),
            ("--outer-boundary", options.outer_boundary),
            ("--distance", !options.distance.is_empty()),
            ("--as-graph", options.as_graph.is_some()),
        ];
        for (option, is_given) in of_sets {
            ensure!(!is_given || has_sets, "{option} needs a set, like --cluster POINT");
        }
        let in_plane = [
            ("--interface", options.has_interface()),
            ("--outermost", options.outermost),
            ("--outer-boundary", options.outer_boundary),
        ];
        for (option, is_given) in in_plane {
            if is_given {
                Plane::of(graph).map_err(|error| error.within(option))?;
            }
        }
        let arc = |name: &String| graph.select(name).map_err(|error| error.within("--interface"));
        let arcs = options.interface.iter().map(arc).collect::<Result<_>>()?;
        let ends =
            options.distance.iter().map(|text| input::point(graph, "--distance", text)).collect::<Result<_>>()?;
        Ok(Self { options, arcs, ends })
    }

    /// Whether every set must be kept, to be combined with the others.
    pub fn combines_sets(&self) -> bool {
        self.options.union || self.options.intersection
    }

    /// Adds the sets that were asked for to those that have been found, and gives the holes if those were.
    pub fn explore(
        &self,
        field: &Field,
        level: Option<f64>,
        clusters: Option<&Clusters>,
        found: &mut Found,
    ) -> Result<Option<Holes>> {
        let options = self.options;
        if let [first, second] = &self.arcs[..] {
            let interface = field.interface(first, second, level).map_err(|error| error.within("--interface"))?;
            found.add_contour(json!({"kind": "interface"}), interface)?;
        }
        if let Some(clusters) = clusters {
            self.pick_clusters(clusters, found)?;
        }
        self.combine(found)?;
        let holes = if options.holes || !options.hole.is_empty() { Some(self.holes(found)?) } else { None };
        if options.outer_boundary {
            let boundary = field.outer_boundary(last(found)?).map_err(|error| error.within("--outer-boundary"))?;
            found.add_contour(json!({"kind": "outer_boundary"}), boundary)?;
        }
        Ok(holes)
    }

    fn pick_clusters(&self, clusters: &Clusters, found: &mut Found) -> Result<()> {
        for &number in &self.options.cluster_number {
            found.add(json!({"kind": "cluster", "number": number}), clusters.get(number)?)?;
        }
        if self.options.outermost {
            let is_outermost = clusters.outermost()?;
            let numbers: Vec<usize> = (0..clusters.count()).filter(|&number| is_outermost[number]).collect();
            found.add(json!({"kind": "outermost_clusters", "count": numbers.len()}), clusters.union(&numbers)?)?;
        }
        Ok(())
    }

    fn combine(&self, found: &mut Found) -> Result<()> {
        let count = found.sets.len();
        let mut add = |kind: &str, operation: fn(&Set, &Set) -> Result<Set>| {
            ensure!(count >= 2, "--{kind} needs two or more sets");
            let combined = found.sets[1..count].iter().try_fold(found.sets[0].clone(), |all, set| operation(&all, set));
            found.add(json!({"kind": kind}), combined?)
        };
        if self.options.union {
            add("union", Set::union)?;
        }
        if self.options.intersection {
            add("intersection", Set::intersection)?;
        }
        Ok(())
    }

    fn holes(&self, found: &mut Found) -> Result<Holes> {
        let holes = last(found)?.holes()?;
        let largest = holes.sizes().into_iter().max().unwrap_or(0);
        found.report("holes", &json!({"count": holes.count(), "largest": largest}));
        for &number in &self.options.hole {
            found.add(json!({"kind": "hole", "number": number}), holes.get(number)?)?;
        }
        Ok(holes)
    }
}

fn last<'a>(found: &'a Found) -> Result<&'a Set> {
    found.sets.last().ok_or_else(|| invalid!("no set was found to go on from"))
}
