//! Fields and what rests on them, each as bytes of its own, for Python's pickles.
//!
//! A reflected or resampled field shares [`Path`]s with its parent. A pickle holds each path once, whichever of those
//! fields it has, so their copies share them too. No part holds the model or the graph.

use super::archive::{Reader, Writer, damaged, sound};
use super::tables::{Numbering, place, read_numbers, write_numbers};
use super::{field, path};
use crate::edges::{self, pieces::address};
use crate::field::fresh_id;
use crate::geometry::Choice;
use crate::growth::{Distance, Front};
use crate::{Clusters, ConditionalMean, Field, Growth, Set};
use cablefield_graph::{End, Graph, Vertex};
use cablefield_numerics::{Bits, Result};
use cablefield_sample::Model;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::sync::Arc;

/// A set knows its field by a name. The names from this one on are the caller's to give, and are saved. Those below hold
/// in one process only.
pub const FIRST_LASTING_NAME: u64 = 1 << 62;

pub(super) fn lasting(name: u64) -> Option<u64> {
    (name >= FIRST_LASTING_NAME).then_some(name)
}

pub(super) fn or_fresh(name: Option<u64>) -> u64 {
    name.and_then(lasting).unwrap_or_else(fresh_id)
}

/// A field under a lasting name. The caller must show a copy only those sets that were found before it was made.
pub fn named_field(field: &Field, name: u64) -> Field {
    Field { id: name, ..field.clone() }
}

/// A set under a lasting name.
pub fn named_set(set: &Set, name: u64) -> Set {
    let mut named = set.clone();
    named.id = name;
    named
}

/// The lasting name of a field, if it has one.
pub fn name_of_field(field: &Field) -> Option<u64> {
    lasting(field.id)
}

/// The lasting name of a set, if it has one.
pub fn name_of_set(set: &Set) -> Option<u64> {
    lasting(set.id)
}

/// Whether a set was explored on this very field, and not on one that it came from.
pub fn is_found_on(set: &Set, field: &Field) -> bool {
    set.field == field.id
}

/// Bridges on all edges, which one field or several read from.
#[derive(Clone)]
pub struct Path(Arc<dyn edges::Path>);

impl Path {
    /// The paths that a field reads from.
    pub fn all_of(field: &Field) -> Vec<Self> {
        field.makeup().paths().into_iter().map(Self).collect()
    }

    /// The graph that it is on.
    pub fn graph(&self) -> &Graph {
        &self.0.vertices().graph
    }

    /// A number that no other path has while this one lives.
    pub fn address(&self) -> usize {
        address(&self.0)
    }

    /// Its spins and all that it has revealed.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Writer::new();
        path::write_spins(&mut out, "path/values", self.0.vertices())?;
        let header = path::write(&mut out, "path", &Numbering::new(&self.0.vertices().graph), &*self.0)?;
        out.finish("path", header)
    }

    /// The path that gave these bytes.
    pub fn from_bytes(bytes: &[u8], model: &dyn Model) -> Result<Self> {
        let (mut source, header) = Reader::open(bytes, "path")?;
        let vertices = path::read_spins(&mut source, "path/values", model)?;
        path::read(&mut source, "path", &header, model, vertices).map(Self)
    }
}

/// What a field adds to its [paths](Path::all_of).
pub fn field_to_bytes(field: &Field) -> Result<Vec<u8>> {
    let mut out = Writer::new();
    if field.is_spliced() {
        path::write_spins(&mut out, "values", &field.vertices)?;
    }
    let header = field::write(&mut out, &Numbering::new(field.graph()), field, &field.makeup().paths())?;
    out.finish("pieces", header)
}

/// The field that gave these bytes and these paths.
pub fn field_from_bytes(bytes: &[u8], model: Arc<dyn Model>, paths: &[Path]) -> Result<Field> {
    let (mut source, header) = Reader::open(bytes, "pieces")?;
    let paths = Vec::from_iter(paths.iter().map(|path| path.0.clone()));
    let vertices = match &paths[..] {
        [path] if !source.has("values") => path.vertices().clone(),
        _ => path::read_spins(&mut source, "values", &*model)?,
    };
    field::read(&mut source, &header, model, vertices, &paths)
}

/// Something that was found on a field.
pub trait Finding: Sized {
    /// All of it but its field.
    fn to_bytes(&self) -> Result<Vec<u8>>;

    /// What gave these bytes, on a copy of its field.
    fn from_bytes(bytes: &[u8], field: &Field) -> Result<Self>;
}

#[derive(Serialize, Deserialize)]
struct SetHeader {
    name: Option<u64>,
    mirror: Option<f64>,
    /// How it was chosen. A local set lacks this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    choice: Option<Choice>,
}

impl Finding for Set {
    fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Writer::new();
        Numbering::new(self.graph()).write_subset(&mut out, "set", self)?;
        out.finish("set", SetHeader { name: lasting(self.id), mirror: self.mirror, choice: self.choice })
    }

    fn from_bytes(bytes: &[u8], field: &Field) -> Result<Self> {
        let (mut source, header): (_, SetHeader) = Reader::open(bytes, "set")?;
        let mut set = Self::new(field, Numbering::new(field.graph()).read_subset(&mut source, "set")?);
        set.id = or_fresh(header.name);
        set.mirror = header.mirror;
        set.choice = header.choice;
        Ok(set)
    }
}

impl Finding for ConditionalMean {
    fn to_bytes(&self) -> Result<Vec<u8>> {
        self.set.to_bytes()
    }

    fn from_bytes(bytes: &[u8], field: &Field) -> Result<Self> {
        Ok(Self::new(field, Set::from_bytes(bytes, field)?))
    }
}

#[derive(Serialize, Deserialize)]
struct ClustersHeader {
    count: usize,
}

impl Finding for Clusters {
    fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Writer::new();
        path::write_bands(&mut out, "bands", self.bands.iter().copied())?;
        out.list("labels", &self.labels)?;
        out.finish("clusters", ClustersHeader { count: self.count })
    }

    fn from_bytes(bytes: &[u8], field: &Field) -> Result<Self> {
        let (mut source, ClustersHeader { count }) = Reader::open(bytes, "clusters")?;
        let labels: Vec<u32> = source.exactly("labels", field.graph().vertex_count())?;
        let is_cluster = |&label: &u32| label == Self::NONE || (label as usize) < count;
        sound(count <= labels.len() && labels.iter().all(is_cluster), "a label is of no cluster")?;
        Ok(Self::new(field, path::read_bands(&mut source, "bands")?, labels, count))
    }
}

#[derive(Serialize, Deserialize)]
struct GrowthHeader {
    met_target: bool,
    started: bool,
    /// The vertices that it has reached and not gone on from, each with its distance.
    front_vertices: Vec<(Vertex, f64)>,
    /// The same inside edges: an edge, a place, whether it goes towards the head, and the distance.
    fronts_inside: Vec<(u64, f64, bool, f64)>,
    targets_inside: Vec<(u64, f64)>,
}

impl Finding for Growth {
    fn to_bytes(&self) -> Result<Vec<u8>> {
        let graph = self.field.graph();
        let mut out = Writer::new();
        path::write_bands(&mut out, "band", [self.band].into_iter())?;
        Numbering::new(graph).write_subset(&mut out, "set", &self.set.clone().snapshot())?;
        for (name, vertices) in [("passed", &self.passed), ("targets", &self.target_vertices)] {
            write_numbers(&mut out, name, &Bits::from_indices(graph.vertex_count(), vertices.iter().copied()))?;
        }
        let number = |edge| graph.edge_number(edge) as u64;
        let targets_inside = self.targets_inside.iter().map(|&(edge, spot)| (number(edge), spot.signed_distance()));
        let mut header = GrowthHeader {
            met_target: self.met_target,
            started: self.started,
            front_vertices: Vec::new(),
            fronts_inside: Vec::new(),
            targets_inside: targets_inside.collect(),
        };
        for &Reverse((distance, front)) in &self.fronts {
            let distance = distance.get();
            match front {
                Front::Vertex(vertex) => header.front_vertices.push((vertex, distance)),
                Front::Inside(edge, spot, towards) => {
                    header.fronts_inside.push((number(edge), spot.signed_distance(), towards == End::Head, distance))
                }
            }
        }
        out.finish("growth", header)
    }

    fn from_bytes(bytes: &[u8], field: &Field) -> Result<Self> {
        let graph = field.graph();
        let (mut source, header): (_, GrowthHeader) = Reader::open(bytes, "growth")?;
        let band = path::read_bands(&mut source, "band")?.pop().ok_or_else(|| damaged("it has no band"))?;
        let mut growth = Self::launched(field, band, &[], &[]);
        growth.set = Numbering::new(graph).read_subset(&mut source, "set")?.into();
        let mut vertices =
            |name| read_numbers(&mut source, name, graph.vertex_count()).map(|own| FxHashSet::from_iter(own.iter()));
        growth.passed = vertices("passed")?;
        growth.target_vertices = vertices("targets")?;
        growth.met_target = header.met_target;
        growth.started = header.started;
        for (vertex, distance) in header.front_vertices {
            graph.check(vertex).map_err(damaged)?;
            growth.fronts.push(Reverse((Distance::new(distance), Front::Vertex(vertex))));
        }
        for (number, at, towards_head, distance) in header.fronts_inside {
            let (edge, spot) = place(graph, number, at)?;
            let towards = if towards_head { End::Head } else { End::Tail };
            growth.fronts.push(Reverse((Distance::new(distance), Front::Inside(edge, spot, towards))));
        }
        for (number, at) in header.targets_inside {
            growth.targets_inside.insert(place(graph, number, at)?);
        }
        Ok(growth)
    }
}
