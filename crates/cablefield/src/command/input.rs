//! The options that say which graph.

use super::ending::complain;
use super::values;
use crate::{Crs, Graph, Held, Level, Opposite, Point, ReadOptions, Result, TableFormat};
use cablefield_numerics::ensure;
use clap::Args;
use clap::builder::BoolishValueParser;
use std::path::{Path, PathBuf};

pub(super) const GRAPH_HELP: &str = "A file, or box:65x65, grid:8x8, cylinder:64x32, torus:64x64 (in any dimension, like box:49^7), path:9, cycle:9, disc:32, \
                                     annulus:8x32, tree:2x10, triangular:33x33 or honeycomb:33x33; a side like 32p is periodic";

#[derive(Args)]
#[command(next_help_heading = "Reading the graph")]
pub(super) struct Reading {
    /// Hold points at a value like 1.5, pi/2 or 2lambda, 0 or colour 1 unless given: a vertex, eEDGE:OFFSET, a face (left, right,
    /// bottom, top, front, back), inner, outer, an arc of the rim like arc:0:pi, leaves, or all of the graph's own boundary.
    /// Where two meet, as faces do at a corner, the one named last counts
    #[arg(long, value_name = "WHERE[=VALUE]")]
    boundary: Vec<String>,
    /// Hold the points that a file lists, each with its value
    #[arg(long, value_name = "FILE")]
    boundary_file: Option<PathBuf>,
    /// Give the edges other lengths: one for all, one for each axis of a lattice, like 1,2, or a file with one for each edge
    #[arg(long, value_name = "LIST|FILE")]
    lengths: Option<String>,
    /// The column of each edge's first end
    #[arg(long, value_name = "COLUMN")]
    source: Option<String>,
    /// The column of each edge's second end
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The column of lengths, or `unit`
    #[arg(long, value_name = "COLUMN")]
    length: Option<String>,
    /// The column of conductances
    #[arg(long, value_name = "COLUMN")]
    conductance: Option<String>,
    /// Whether opposite arcs of equal length are one cable or two
    #[arg(long, value_name = "join|keep")]
    opposite: Option<Opposite>,
    /// What the rows of a table are: edges, vertices with their neighbours, or a matrix of conductances or of lengths
    #[arg(long, value_name = "edges|adjacency|matrix|distances")]
    format: Option<TableFormat>,
    /// Whether an edge list starts with a row that is no edge: names, counts or a title
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// Whether rows that start with # or % are comments
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    comments: Option<bool>,
    /// What the coordinates of GeoJSON are
    #[arg(long, value_name = "degrees|planar")]
    crs: Option<Crs>,
    /// Join the lines of GeoJSON wherever they share a position, or one ends within this distance of another
    #[arg(long, value_name = "DISTANCE", value_parser = values::number)]
    snap: Option<f64>,
}

impl Reading {
    fn options(&self) -> ReadOptions {
        ReadOptions {
            source: self.source.clone(),
            target: self.target.clone(),
            length: self.length.clone(),
            conductance: self.conductance.clone(),
            opposite: self.opposite,
            format: self.format,
            header: self.header,
            comments: self.comments,
            crs: self.crs,
            snap: self.snap,
        }
    }

    /// Whether the graph has other lengths than its name says.
    pub fn changes_lengths(&self) -> bool {
        self.lengths.is_some()
    }

    /// The graph with its boundary. Nothing that is read may be among the `outputs`.
    pub fn open(&self, name: &str, outputs: &[Option<&PathBuf>]) -> Result<Graph> {
        check_apart(
            &[Some(Path::new(name)), self.boundary_file.as_deref(), self.lengths.as_deref().map(Path::new)],
            outputs,
        )?;
        let mut graph = crate::open(name, &self.options())?;
        if let Some(lengths) = &self.lengths {
            graph = with_lengths(&graph, lengths).map_err(|error| error.within("--lengths"))?;
        }
        for warning in graph.warnings() {
            complain(format_args!("warning: {name}: {warning}"));
        }
        let mut held = self.boundary_file.as_ref().map_or(Ok(Vec::new()), |path| crate::read_held(path, &graph))?;
        for entry in &self.boundary {
            held.extend(held_by(entry, &graph).map_err(|error| error.within(format_args!("--boundary {entry}")))?);
        }
        if held.is_empty() { Ok(graph) } else { graph.with_boundary(held) }
    }
}

/// The graph with the lengths of a list, or else of a file.
fn with_lengths(graph: &Graph, text: &str) -> Result<Graph> {
    match values::list(text) {
        Ok(list) => graph.with_lengths(&list.0),
        Err(_) => graph.with_lengths(&crate::read_lengths(text, graph)?),
    }
}

/// The points that `WHERE[=VALUE]` holds, each with its value.
fn held_by(entry: &str, graph: &Graph) -> Result<Vec<(Point, Held)>> {
    let (place, value) = match entry.rsplit_once('=') {
        // A label may itself contain `=`.
        Some((place, value)) if graph.vertex(entry).is_err() => (place, value.parse::<Level>()?.into()),
        _ => (entry, Held::Default),
    };
    Ok(region(graph, place)?.into_iter().map(|point| (point, value.clone())).collect())
}

/// A point, or a set of vertices.
fn region(graph: &Graph, text: &str) -> Result<Vec<Point>> {
    match graph.locate(text) {
        Ok(point) => Ok(vec![point]),
        Err(_) => Ok(graph.select(text)?.into_iter().map(Point::Vertex).collect()),
    }
}

/// Fails if one of the `outputs` is among the `inputs`, or if two of them are one file.
pub(super) fn check_apart(inputs: &[Option<&Path>], outputs: &[Option<&PathBuf>]) -> Result<()> {
    let inputs: Vec<PathBuf> = inputs.iter().flatten().flat_map(|path| path.canonicalize()).collect();
    let mut written = Vec::new();
    for &output in outputs.iter().flatten() {
        let file = resolved(output);
        ensure!(
            !inputs.contains(&file),
            "{} is an input, and would be overwritten: write to another file",
            output.display()
        );
        ensure!(
            !written.contains(&file),
            "{} is named for two outputs, and one would be lost: give each its own file",
            output.display()
        );
        written.push(file);
    }
    Ok(())
}

/// One spelling for all paths to a file, which need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let in_its_folder = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_its_folder).unwrap_or_else(|| path.to_path_buf())
}

/// The point that an option names.
pub(super) fn point(graph: &Graph, option: &str, text: &str) -> Result<Point> {
    graph.locate(text).map_err(|error| error.within(option))
}

/// The points that a repeated option names, each a point or a set of vertices.
pub(super) fn points(graph: &Graph, option: &str, texts: &[String]) -> Result<Vec<Point>> {
    let mut points = Vec::new();
    for text in texts {
        points.extend(region(graph, text).map_err(|error| error.within(option))?);
    }
    Ok(points)
}
