//! Node-link JSON, as NetworkX, D3 and Cytoscape write it: a list of `nodes`, and one of `links` or `edges`.

use super::matrix;
use crate::columns::{Header, direction};
use crate::foreign::CONVERT;
use crate::json::{Json, Object};
use crate::records::Records;
use crate::table::Table;
use crate::text::at;
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Error, Result, ensure, invalid};

pub fn read(outer: &Object, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let has_edges = |object: &Object| object.get("links").or(object.get("edges")).is_some();
    let inner = match outer.get("elements").or(outer.get("graph")) {
        Some(wrapped) if wrapped.is_object() && !has_edges(outer) => Some(wrapped.object("the network")?),
        _ => None,
    };
    let graph = inner.as_ref().unwrap_or(outer);
    let list = match (graph.get("links"), graph.get("edges")) {
        (Some(list), None) | (None, Some(list)) => list,
        (Some(_), Some(second)) => return Err(second.fault("there are both 'links' and 'edges': keep one")),
        (None, None) => return Err(other_kind(outer)),
    };
    let direction = match graph.get("directed").or(outer.get("directed")) {
        Some(flag) => direction(&flag.text()?, Direction::Unstated).map_err(at(text, flag.offset()))?,
        None => Direction::Unstated,
    };
    let edges = edges(list.items("the list of edges")?, direction)?;
    let nodes = graph.get("nodes").map_or(Ok(Records::default()), nodes)?;
    let mut arcs = vertices(&nodes, &edges, text, options)?;
    arcs.notes.all.insert(0, "node-link JSON".into());
    edges.add_edges(&mut arcs, text, options)?;
    nodes.add_names(&mut arcs);
    Ok(arcs)
}

/// The refusal of JSON that lists no edges.
fn other_kind(members: &Object) -> Error {
    let has = |name| members.get(name).is_some();
    if has("adjacency") {
        invalid!("cannot read NetworkX's adjacency JSON: save it with node_link_data, or as GraphML")
    } else if has("arcs") && has("objects") {
        invalid!("cannot read TopoJSON: save its lines as GeoJSON, as `ogr2ogr lines.geojson FILE` does")
    } else if has("elements") {
        invalid!("cannot read Cytoscape or Overpass JSON whose 'elements' have no list of 'edges': {CONVERT}")
    } else {
        invalid!(
            "this JSON has no 'links', 'edges' or 'features'. If it maps each vertex to its neighbours, or is another \
             kind of network, {CONVERT}"
        )
    }
}

/// A file that is nothing but the list of edges.
pub fn read_list(list: Json, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let items: Vec<Json> = list.items("the list of edges")?.collect();
    if !items.is_empty() && items.iter().all(|item| item.is_array()) {
        check_rows(&items)?;
    }
    let mut arcs = Arcs::default();
    arcs.notes.note("a JSON list of edges");
    edges(items.into_iter(), Direction::Unstated)?.add_edges(&mut arcs, text, options)?;
    Ok(arcs)
}

/// A list of lists is a table, and like one it could be a matrix or start with a header.
fn check_rows(rows: &[Json]) -> Result<()> {
    let cells =
        |row: &Json| row.items("an edge")?.map(|item| Ok(item.text()?.into_owned())).collect::<Result<Vec<_>>>();
    let first = cells(&rows[0])?;
    let advice = "if each list is an edge, write the file as {\"edges\": […]}";
    if first.len() == 2 && Header::new(&first).names_usual_ends() {
        return Err(rows[0].fault(format_args!("the first list looks like a header: remove it; or {advice}")));
    }
    if first.len() == rows.len() {
        let lines = rows.iter().map(|row| Ok(cells(row)?.join("\t"))).collect::<Result<Vec<_>>>()?;
        ensure!(
            !matrix::resembles(&Table::most_numeric(&lines.join("\n"), None)),
            "this looks like an adjacency matrix: save it as CSV, or use Graph.from_scipy in Python; or {advice}"
        );
    }
    Ok(())
}

/// An edge is an object, or a list of its ends and perhaps its length.
fn edges<'a>(list: impl Iterator<Item = Json<'a>>, direction: Direction) -> Result<Records> {
    let mut edges = Records::default();
    for edge in list {
        edges.begin(edge.offset(), direction);
        if !edge.is_array() {
            edge.object("an edge")?.fill(&mut edges)?;
            continue;
        }
        for (place, item) in edge.items("an edge")?.enumerate() {
            let name = ["source", "target", "length"].get(place);
            edges.set_named(name.ok_or_else(|| edge.fault("an edge is two ends and at most a length"))?, &item.text()?);
        }
    }
    Ok(edges)
}

/// A node is an object, or its id alone.
fn nodes(list: Json) -> Result<Records> {
    let mut nodes = Records::default();
    for node in list.items("the list of nodes")? {
        nodes.begin(node.offset(), Direction::Unstated);
        if node.is_object() { node.object("a node")?.fill(&mut nodes)? } else { nodes.set_named("id", &node.text()?) }
    }
    Ok(nodes)
}

/// Nodes with no id go by name if the edges do, and else by their place.
fn vertices(nodes: &Records, edges: &Records, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let header = nodes.header();
    if let Some(id) = header.find("id")? {
        return nodes.to_vertices(Some(id), text);
    }
    let name = header.find_any(["key", "name", "label"])?;
    let ends = if edges.is_empty() { [0; 2] } else { edges.header().ends(options, None)? };
    if let Some(named) = name.and_then(|name| nodes.to_vertices(Some(name), text).ok()) {
        let is_named = |end: Option<&str>| end.is_some_and(|label| named.labels.find(label).is_some());
        if edges.iter().any(|edge| ends.iter().all(|&end| is_named(edge.get(end)))) {
            return Ok(named);
        }
    }
    let mut arcs = nodes.to_vertices(None, text)?;
    if !nodes.is_empty() {
        arcs.notes.note("the nodes have no ids, so they are numbered from 0");
    }
    Ok(arcs)
}
