//! One reader for each format, and the choice among them.

mod adjacency;
mod dictionaries;
mod dimacs;
mod edge_list;
mod entries;
mod geojson;
mod graphml;
mod matrix;
mod matrix_market;
mod node_link;
mod swc;
mod tntp;

use crate::json::{self, Json};
use crate::text::{extension, parse_file};
use crate::{Arcs, ReadOptions, TableFormat, foreign};
use cablefield_graph::{FAMILIES, Graph};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure};
use std::path::Path;

/// The graph in the file of this name or, if there is none, the one of a family, like `box:9x9`.
///
/// ```
/// # mod cablefield { pub use {cablefield_files::*}; }
/// let graph = cablefield::open("box:9x9", &Default::default())?;
/// assert_eq!(graph.vertex_count(), 81);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
pub fn open(name: impl AsRef<Path>, options: &ReadOptions) -> Result<Graph> {
    let path = name.as_ref();
    let Some(name) = path.to_str() else { return read(path, options) };
    let family = name.trim().split(':').next().unwrap_or(name);
    let is_family = FAMILIES.iter().any(|known| known.0 == family) || !name.contains(['.', '/', '\\']);
    if is_family && !path.is_file() { Graph::named(name) } else { read(path, options) }
}

/// The network in a file: an edge list, node-link JSON, GraphML, GeoJSON, SWC, Matrix Market, DIMACS or TNTP. Its
/// [notes](Graph::notes) say how it was read, and a program should show its [warnings](Graph::warnings).
///
/// ```
/// # mod cablefield { pub use {cablefield_files::*}; }
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("roads.csv");
/// std::fs::write(&path, "From;To;Length\nBern;Zürich;95,5\n")?;
/// assert_eq!(cablefield::read(&path, &Default::default())?.lengths().total, 95.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Graph> {
    let path = path.as_ref();
    catch(|| {
        let mut arcs = parse_file(path, |text| {
            let reader = reader_for(text, &extension(path), options)?;
            reader(text, options)
        })?;
        arcs.unify_spellings();
        arcs.into_graph(options.opposite).map_err(|error| error.within(path.display()))
    })
}

type Reader = fn(&str, &ReadOptions) -> Result<Arcs>;

/// The options decide first, then a start that only one format has, and then the extension.
fn reader_for(text: &str, extension: &str, options: &ReadOptions) -> Result<Reader> {
    let start = text.trim_start();
    let starts_with_any = |starts: &[&str]| starts.iter().any(|own| start.starts_with(own));
    let is_table = matches!(extension, "csv" | "tsv");
    let is_json = matches!(extension, "json" | "geojson")
        || starts_with_any(&["{\"", "{\n", "{\r", "[{", "[["])
        || (!is_table && starts_with_any(&["{", "["]));
    ensure!(
        is_json || (options.crs.is_none() && options.snap.is_none()),
        "--crs and --snap are for GeoJSON, and this file is not"
    );
    Ok(match (options.format, extension) {
        (Some(TableFormat::Edges), _) => edge_list::read,
        (Some(TableFormat::Adjacency), _) => adjacency::read,
        (Some(TableFormat::Matrix | TableFormat::Distances), _) => matrix::read,
        _ if matrix_market::has_banner(start) => matrix_market::read,
        _ if dimacs::recognises(text) => dimacs::read,
        _ if tntp::recognises(text) => tntp::read,
        _ if starts_with_any(&["<?xml", "<!", "<graph", "<gexf", "<osm", "<kml", "<html"]) => graphml::read,
        (_, "mtx" | "mm") => matrix_market::read,
        (_, "tntp") => tntp::read,
        (_, "swc") => swc::read,
        (_, "graphml" | "xml") => graphml::read,
        (_, "adjlist") => {
            foreign::check_text(text, "")?;
            adjacency::read
        }
        _ if is_json => read_json,
        _ => {
            foreign::check_text(text, extension)?;
            if swc::recognises(text) && !options.names_an_end() { swc::read } else { edge_list::read }
        }
    })
}

fn read_json(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let text = &json::prepare(text)?;
    let read = read_json_value(Json::root(text), text, options);
    if read.is_err() {
        // A fault of the syntax is the better message.
        foreign::check_json_lines(text)?;
        json::check(text)?;
    }
    read
}

fn read_json_value(root: Json, text: &str, options: &ReadOptions) -> Result<Arcs> {
    if root.is_array() {
        return node_link::read_list(root, text, options);
    }
    let members = root.object("the network")?;
    let has_any = |names: &[&str]| names.iter().any(|name| members.get(name).is_some());
    if has_any(&["features", "geometry", "geometries", "coordinates"]) && !has_any(&["links", "edges"]) {
        geojson::read(root, &members, text, options)
    } else {
        node_link::read(&members, text, options)
    }
}

/// For a format with no columns to choose from: whether the options ask for unit lengths, which is all they can.
fn unit_lengths(options: &ReadOptions, format: &str) -> Result<bool> {
    let names_a_measure =
        options.conductance.is_some() || (options.length.is_some() && !options.asks_for_unit_lengths());
    ensure!(
        !options.names_an_end() && !names_a_measure,
        "{format} has no columns for --source, --target, --length or --conductance to name"
    );
    Ok(options.asks_for_unit_lengths())
}
