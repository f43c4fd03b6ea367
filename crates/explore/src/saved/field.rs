//! What a field adds to its paths in an archive: which piece of which edge is read from which path, and its names.

use super::archive::{Reader, Writer, sound};
use super::parts::{lasting, or_fresh};
use super::tables::{Numbering, place};
use crate::Field;
use crate::edges::pieces::{Piece, Pieces, Source, address};
use crate::edges::{self, Makeup, Path, Vertices};
use crate::strong_markov::Kept;
use cablefield_graph::{BLOCK, Blocks, End, Graph, Slotted, Spot};
use cablefield_numerics::{Result, memory};
use cablefield_sample::Model;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// None, if the field is one path from end to end.
    sources: Option<Vec<SourceHeader>>,
    name: Option<u64>,
    kept: Option<KeptHeader>,
}

#[derive(Serialize, Deserialize)]
struct SourceHeader {
    path: usize,
    sign: f64,
    shift: f64,
}

#[derive(Serialize, Deserialize)]
struct KeptHeader {
    name: u64,
    field: u64,
    unchanged: bool,
}

/// Writes all of a field but its spins and its `paths`.
pub(super) fn write(out: &mut Writer, numbering: &Numbering, field: &Field, paths: &[Arc<dyn Path>]) -> Result<Header> {
    let mut header = Header { sources: None, name: lasting(field.id), kept: None };
    if let Makeup::Spliced(pieces) = field.makeup() {
        header.sources = Some(write_pieces(out, field.graph(), &pieces, paths)?);
    }
    // Only a set with a lasting name can be shown to the field again.
    if let Some(kept) = &field.kept
        && lasting(kept.id).is_some()
    {
        header.kept = Some(KeptHeader { name: kept.id, field: kept.field, unchanged: kept.unchanged.is_some() });
        if let Some(subset) = &kept.unchanged {
            numbering.write_subset(out, "kept", subset)?;
        }
    }
    Ok(header)
}

/// Reads the field that has these spins and these paths.
pub(super) fn read(
    source: &mut Reader,
    header: &Header,
    model: Arc<dyn Model>,
    vertices: Vertices,
    paths: &[Arc<dyn Path>],
) -> Result<Field> {
    let edges = match &header.sources {
        Some(sources) => edges::spliced(vertices, read_pieces(source, model.graph(), sources, paths)?),
        None => {
            sound(paths.len() == 1, "a field in one piece has one path")?;
            paths[0].clone()
        }
    };
    let mut field = Field { id: or_fresh(header.name), ..Field::of_edges(model, edges) };
    if let Some(kept) = &header.kept {
        let unchanged =
            if kept.unchanged { Some(Numbering::new(field.graph()).read_subset(source, "kept")?) } else { None };
        field.kept = Some(Arc::new(Kept { id: kept.name, field: kept.field, unchanged }));
    }
    Ok(field)
}

fn write_pieces(
    out: &mut Writer,
    graph: &Graph,
    pieces: &Pieces,
    paths: &[Arc<dyn Path>],
) -> Result<Vec<SourceHeader>> {
    out.list("pieces/first_source", &Vec::from_iter(graph.edges().map(|edge| pieces.at_tail[edge.index()])))?;
    let mut cut_edges = Vec::from_iter(pieces.divided.iter().map(|(&edge, own)| (graph.edge_number(edge), own)));
    cut_edges.sort_unstable_by_key(|(number, _)| *number);
    let mut edges = Vec::new();
    let mut places = Vec::new();
    let mut sources = Vec::new();
    for (number, own) in cut_edges {
        for &Piece { start, source } in &own[1..] {
            edges.push(number as u64);
            places.push(start.signed_distance());
            sources.push(source);
        }
    }
    out.list("pieces/edge", &edges)?;
    out.list("pieces/place", &places)?;
    out.list("pieces/source", &sources)?;
    let numbers: FxHashMap<_, usize> = paths.iter().map(address).zip(0..).collect();
    let describe = |own: &Source| SourceHeader { path: numbers[&address(&own.path)], sign: own.sign, shift: own.shift };
    Ok(pieces.sources.iter().map(describe).collect())
}

fn read_pieces(
    source: &mut Reader,
    graph: &Graph,
    headers: &[SourceHeader],
    paths: &[Arc<dyn Path>],
) -> Result<Pieces> {
    let firsts: Vec<u32> = source.exactly("pieces/first_source", graph.edge_count())?;
    let edges: Vec<u64> = source.list("pieces/edge")?;
    let places: Vec<f64> = source.exactly("pieces/place", edges.len())?;
    let sources: Vec<u32> = source.exactly("pieces/source", edges.len())?;
    sound(firsts.iter().chain(&sources).all(|&own| (own as usize) < headers.len()), "a piece has no source")?;
    sound(headers.iter().all(|own| own.path < paths.len() && own.sign.abs() == 1.0), "a source has no path")?;

    let restored = |own: &SourceHeader| Source { path: paths[own.path].clone(), sign: own.sign, shift: own.shift };
    let mut pieces = Pieces {
        sources: headers.iter().map(restored).collect(),
        at_tail: memory::zeros(graph.block_count() * BLOCK),
        divided: FxHashMap::default(),
    };
    graph.edges().zip(firsts).for_each(|(edge, first)| pieces.at_tail[edge.index()] = first);
    for row in 0..edges.len() {
        let (edge, start) = place(graph, edges[row], places[row])?;
        let first = Piece { start: Spot::end(End::Tail), source: pieces.at_tail[edge.index()] };
        let own = pieces.divided.entry(edge).or_insert_with(|| vec![first]);
        sound(own[own.len() - 1].start <= start, "its pieces are out of order")?;
        own.push(Piece { start, source: sources[row] });
    }
    Ok(pieces)
}
