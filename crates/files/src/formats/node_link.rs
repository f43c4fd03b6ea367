//! Node-link JSON, as NetworkX and D3 write it: a list of `nodes`, and one of `links` or `edges`.

use crate::columns::direction;
use crate::json::{Json, Object};
use crate::records::Records;
use crate::text::at;
use crate::{Arcs, Direction, ReadOptions};
use cablefield_numerics::{Result, invalid};

pub fn read(graph: &Object, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let list = match (graph.get("links"), graph.get("edges")) {
        (Some(list), None) | (None, Some(list)) => list,
        (Some(_), Some(second)) => return Err(second.fault("there are both 'links' and 'edges': keep one")),
        (None, None) => return Err(invalid!("this JSON has no 'links', 'edges' or 'features', so it is no network")),
    };
    let stated = |flag: Json| direction(&flag.text()?, Direction::Unstated).map_err(at(text, flag.offset()));
    let edges = edges(list, graph.get("directed").map_or(Ok(Direction::Unstated), stated)?)?;
    let mut arcs = graph.get("nodes").map_or(Ok(Arcs::default()), |nodes| vertices(nodes, &edges, text, options))?;
    arcs.notes.insert(0, "node-link JSON".into());
    edges.add_edges(&mut arcs, text, options)?;
    Ok(arcs)
}

/// A file that is nothing but the list of edges.
pub fn read_list(list: Json, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let mut arcs = Arcs::default();
    arcs.notes.push("a JSON list of edges".into());
    edges(list, Direction::Unstated)?.add_edges(&mut arcs, text, options)?;
    Ok(arcs)
}

/// An edge is an object, or a list of its ends and perhaps its length.
fn edges(list: Json, direction: Direction) -> Result<Records> {
    let mut edges = Records::default();
    for edge in list.items("the list of edges")? {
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

/// A node is an object, or its id alone. Nodes with no id go by name if the edges do, and else by their place.
fn vertices(list: Json, edges: &Records, text: &str, options: &ReadOptions) -> Result<Arcs> {
    let mut nodes = Records::default();
    for node in list.items("the list of nodes")? {
        nodes.begin(node.offset(), Direction::Unstated);
        if node.is_object() { node.object("a node")?.fill(&mut nodes)? } else { nodes.set_named("id", &node.text()?) }
    }
    let header = nodes.header();
    if let Some(id) = header.find("id")? {
        return nodes.to_vertices(Some(id), text);
    }
    let name = header.find_any(["name", "label"])?;
    let ends = if edges.is_empty() { [0; 2] } else { edges.header().ends(options, None)? };
    if let Some(named) = name.and_then(|name| nodes.to_vertices(Some(name), text).ok()) {
        let is_named = |end: Option<&str>| end.is_some_and(|label| named.labels.find(label).is_some());
        if edges.iter().any(|edge| ends.iter().all(|&end| is_named(edge.get(end)))) {
            return Ok(named);
        }
    }
    let mut arcs = nodes.to_vertices(None, text)?;
    if !nodes.is_empty() {
        arcs.notes.push("the nodes have no ids, so they are numbered from 0".into());
    }
    Ok(arcs)
}
