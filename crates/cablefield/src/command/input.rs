//! The options that say which graph.

use super::values;
use crate::{Graph, Opposite, Point, ReadOptions, Result};
use cablefield_numerics::ensure;
use clap::Args;
use std::path::{Path, PathBuf};

pub(super) const GRAPH_HELP: &str = "A file, or box:65x65, grid:8x8, torus:64x64 (in any dimension), path:9, cycle:9, disc:32, \
                                     annulus:8x32, tree:2x10, triangular:33x33 or honeycomb:33x33";

#[derive(Args)]
#[command(next_help_heading = "Reading the graph")]
pub(super) struct Reading {
    /// Hold vertices at a value, 0 or colour 1 unless given: a vertex, a face (left, right, bottom, top, front, back), inner, outer,
    /// leaves, or all of the graph's own boundary
    #[arg(long, value_name = "WHERE[=VALUE]")]
    boundary: Vec<String>,
    /// Hold the vertices that a file lists, each with its value
    #[arg(long, value_name = "FILE")]
    boundary_file: Option<PathBuf>,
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
}

impl Reading {
    /// The graph with its boundary. Nothing that is read may be among the `outputs`.
    pub fn open(&self, name: &str, outputs: &[Option<&PathBuf>]) -> Result<Graph> {
        check_apart(&[Some(Path::new(name)), self.boundary_file.as_deref()], outputs)?;
        let (source, target, length, conductance) =
            (self.source.clone(), self.target.clone(), self.length.clone(), self.conductance.clone());
        let graph = crate::open(name, &ReadOptions { source, target, length, conductance, opposite: self.opposite })?;
        let mut held = self.boundary_file.as_ref().map_or(Ok(Vec::new()), |path| crate::read_boundary(path, &graph))?;
        for entry in &self.boundary {
            // A label may itself contain `=`.
            let parts = entry.rsplit_once('=').filter(|_| graph.vertex(entry).is_err());
            let (place, value) =
                (parts.map_or(entry.as_str(), |parts| parts.0), parts.map(|parts| values::number(parts.1)).transpose());
            let found = value.and_then(|value| Ok(graph.select(place)?.into_iter().map(move |vertex| (vertex, value))));
            held.extend(found.map_err(|error| error.within(format_args!("--boundary {entry}")))?);
        }
        if held.is_empty() { Ok(graph) } else { graph.with_boundary(held) }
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
        match graph.locate(text) {
            Ok(point) => points.push(point),
            Err(_) => {
                points.extend(graph.select(text).map_err(|error| error.within(option))?.into_iter().map(Point::Vertex))
            }
        }
    }
    Ok(points)
}
