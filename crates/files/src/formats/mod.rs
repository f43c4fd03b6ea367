//! One reader for each format, and the choice among them.

mod dictionaries;
mod edge_list;
mod geojson;
mod graphml;
mod matrix_market;
mod node_link;
mod swc;

use crate::json::{self, Json};
use crate::text::{extension, parse_file};
use crate::{Arcs, ReadOptions};
use cablefield_graph::{FAMILIES, Graph};
use cablefield_numerics::{Result, ensure, invalid};
use std::path::Path;

/// The graph in the file of this name or, if there is none, the one of a family, like `box:9x9`.
///
/// ```
/// # mod cablefield { pub use {cablefield_files::*}; }
/// let graph = cablefield::open("box:9x9", &Default::default())?;
/// assert_eq!(graph.vertex_count(), 81);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
pub fn open(name: &str, options: &ReadOptions) -> Result<Graph> {
    let family = name.trim().split(':').next().unwrap_or(name);
    let is_family = FAMILIES.iter().any(|known| known.0 == family) || !name.contains(['.', '/', '\\']);
    if is_family && !Path::new(name).is_file() { Graph::named(name) } else { read(Path::new(name), options) }
}

/// The network in a file: an edge list, node-link JSON, GraphML, GeoJSON, SWC or Matrix Market. Its
/// [notes](Graph::notes) say how it was read.
///
/// ```
/// # mod cablefield { pub use {cablefield_files::*}; }
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("roads.csv");
/// std::fs::write(&path, "From;To;Length\nBern;Zürich;95,5\n")?;
/// assert_eq!(cablefield::read(&path, &Default::default())?.lengths().total, 95.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(path: &Path, options: &ReadOptions) -> Result<Graph> {
    let arcs = parse_file(path, |text| {
        let start = text.trim_start();
        match extension(path).as_str() {
            _ if matrix_market::has_banner(start) => matrix_market::read(text, options),
            "mtx" | "mm" => matrix_market::read(text, options),
            "csv" | "tsv" => edge_list::read(text, options),
            "swc" => swc::read(text, options),
            "graphml" | "xml" => graphml::read(text, options),
            "json" | "geojson" => read_json(text, options),
            other @ ("adjlist" | "dot" | "gexf" | "gml" | "gv" | "net") => {
                Err(invalid!("cannot read .{other} files: save the network as GraphML or as a list of edges"))
            }
            _ if start.starts_with("<?xml") || start.starts_with("<graphml") => graphml::read(text, options),
            _ if start.starts_with(['{', '[']) => read_json(text, options),
            _ => edge_list::read(text, options),
        }
    })?;
    arcs.into_graph(options.opposite).map_err(|error| error.within(path.display()))
}

fn read_json(text: &str, options: &ReadOptions) -> Result<Arcs> {
    let text = json::prepare(text)?;
    let root = Json::root(&text)?;
    if root.is_array() {
        return node_link::read_list(root, &text, options);
    }
    let members = root.object("the network")?;
    let has_any = |names: &[&str]| names.iter().any(|name| members.get(name).is_some());
    if has_any(&["features", "geometry", "geometries", "coordinates"]) && !has_any(&["links", "edges"]) {
        geojson::read(root, &members, &text, options)
    } else {
        node_link::read(&members, &text, options)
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
