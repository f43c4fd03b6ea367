//! Writing a graph as CSV, node-link JSON or GraphML. Each says that its edges are undirected, so that opposite ones
//! read back as two, and spells its numbers so that they read back to the bit.

use crate::lookalikes::Lookalikes;
use crate::text::{extension, quoted};
use crate::{escape_cell, write_atomically};
use cablefield_graph::{Graph, Vertex};
use cablefield_numerics::{Bits, Result, invalid};
use std::io::{self, Write};
use std::path::Path;

/// Writes the vertices, edges and lengths of a graph in the format of the path's extension: `.csv`, `.json` or
/// `.graphml`. The last two also keep the order of the vertices and their positions in the plane.
pub fn write(graph: &Graph, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let graph = graph.uncut();
    graph.build()?;
    if let Some(labels) = graph.network().and_then(|network| network.labels.as_ref())
        && let Some(pair) = Lookalikes::among(labels).same.first()
    {
        let [first, second] = pair.map(|vertex| quoted(labels.name(vertex)));
        return Err(invalid!("cannot write {}: {first} and {second} would read back as one label", path.display()));
    }
    match extension(path).as_str() {
        "csv" => write_atomically(path, |out| edge_list(graph, out)),
        "json" => write_atomically(path, |out| node_link(graph, out)),
        "graphml" => write_atomically(path, |out| graphml(graph, out)),
        _ => Err(invalid!("cannot write a graph as {}: use .csv, .json or .graphml", path.display())),
    }
}

fn position(graph: &Graph, vertex: Vertex) -> Option<[f64; 2]> {
    graph.position(vertex)?.try_into().ok()
}

/// An isolated vertex is a loop of length 0 with no number, which merges into nothing but the vertex.
fn edge_list(graph: &Graph, out: impl Write) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(["edge", "source", "target", "length", "directed"])?;
    let mut row = |number: Option<usize>, ends: [Vertex; 2], length: f64| {
        let [tail, head] = ends.map(|end| graph.label(end));
        out.serialize((number, escape_cell(&tail), escape_cell(&head), length, false))
    };
    for (number, edge) in graph.edges().enumerate() {
        row(Some(number), graph.ends(edge), graph.length(edge))?;
    }
    let listed = Bits::from_indices(graph.vertex_count(), graph.edges().flat_map(|edge| graph.ends(edge)));
    for vertex in (0..graph.vertex_count()).filter(|&vertex| !listed.contains(vertex)) {
        row(None, [vertex; 2], 0.0)?;
    }
    out.flush()
}

fn node_link(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    let id = |vertex| serde_json::to_string(&graph.label(vertex));
    let comma = |index: usize| if index == 0 { "" } else { "," };
    write!(out, r#"{{"directed": false, "multigraph": true, "graph": {{}}, "nodes": ["#)?;
    for vertex in 0..graph.vertex_count() {
        write!(out, "{}\n  {{\"id\": {}", comma(vertex), id(vertex)?)?;
        if let Some([x, y]) = position(graph, vertex) {
            write!(out, r#", "x": {x:?}, "y": {y:?}"#)?;
        }
        write!(out, "}}")?;
    }
    write!(out, "\n], \"edges\": [")?;
    for (number, edge) in graph.edges().enumerate() {
        let [tail, head] = graph.ends(edge).map(id);
        let length = graph.length(edge);
        write!(out, "{}\n  ", comma(number))?;
        write!(out, r#"{{"source": {}, "target": {}, "key": {number}, "length": {length:?}}}"#, tail?, head?)?;
    }
    writeln!(out, "\n]}}")
}

const GRAPHML_HEAD: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="x" for="node" attr.name="x" attr.type="double"/>
  <key id="y" for="node" attr.name="y" attr.type="double"/>
  <key id="length" for="edge" attr.name="length" attr.type="double"/>
  <graph edgedefault="undirected">"#;

fn graphml(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    let id = |vertex| xml_attribute(&graph.label(vertex));
    writeln!(out, "{GRAPHML_HEAD}")?;
    for vertex in 0..graph.vertex_count() {
        write!(out, r#"    <node id="{}">"#, id(vertex)?)?;
        if let Some([x, y]) = position(graph, vertex) {
            write!(out, r#"<data key="x">{x:?}</data><data key="y">{y:?}</data>"#)?;
        }
        writeln!(out, "</node>")?;
    }
    for (number, edge) in graph.edges().enumerate() {
        let [tail, head] = graph.ends(edge).map(id);
        let length = graph.length(edge);
        write!(out, r#"    <edge id="e{number}" source="{}" target="{}">"#, tail?, head?)?;
        writeln!(out, r#"<data key="length">{length:?}</data></edge>"#)?;
    }
    writeln!(out, "  </graph>\n</graphml>")
}

/// A parser turns a tab or a line break in an attribute into a space, unless it is written as a reference.
fn xml_attribute(label: &str) -> io::Result<String> {
    if label.contains(|c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')) {
        let label = quoted(label);
        return Err(io::Error::other(format!("XML cannot hold a character of the label {label}: write .json or .csv")));
    }
    Ok(quick_xml::escape::escape(label).replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;"))
}
