//! The boundary ∂: vertices whose values are given, and the names of sets of vertices.

use crate::graph::CableSystem;
use crate::level::lambda_at;
use crate::{Graph, Laplacian, Lattice, Level, Point, Vertex};
use cablefield_numerics::{Bits, Error, Key, Result, ensure, invalid, memory, threads, unwind};
use std::sync::{Arc, OnceLock};

/// The names of a lattice's faces, the low one first, for its first three axes.
const FACES: [[&str; 2]; 3] = [["left", "right"], ["bottom", "top"], ["front", "back"]];

/// What a vertex of the boundary is held at.
#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    /// The model's own choice: 0 for heights and angles, the first basis vector on spheres, colour 1 in dilute models.
    Default,
    /// A height, an angle or a state. For a vector it is the angle from the first axis towards the second.
    Value(f64),
    /// A whole vector.
    Spin(Arc<[f64]>),
    /// This many times λ = √(π/8β). Each model [puts in](Graph::at_beta) its own β, and until then β is 1.
    Lambdas(f64),
}

impl From<Level> for Held {
    fn from(level: Level) -> Self {
        match level {
            Level::Value(value) => Self::Value(value),
            Level::Lambdas(count) => Self::Lambdas(count),
        }
    }
}

impl From<f64> for Held {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

impl From<Option<f64>> for Held {
    fn from(value: Option<f64>) -> Self {
        value.map_or(Self::Default, Self::Value)
    }
}

impl Held {
    fn value(&self) -> f64 {
        match self {
            Self::Default => 0.0,
            Self::Value(value) => *value,
            Self::Lambdas(count) => count * lambda_at(1.0),
            Self::Spin(spin) => spin.get(1).map_or(0.0, |&second| second).atan2(spin.first().map_or(f64::NAN, |&x| x)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Boundary {
    /// Whether it is the outer layer of a box, as that was made.
    pub is_rim: bool,
    /// Such a layer, or an empty boundary, is listed when that is first needed.
    listed: OnceLock<Listed>,
    pub laplacian: Arc<OnceLock<Result<Laplacian>>>,
    pub harmonic: OnceLock<Vec<f64>>,
    pub unanchored: OnceLock<Vec<Vertex>>,
    fingerprint: OnceLock<u64>,
}

pub(crate) struct Listed {
    /// In the order of the vertices.
    values: Vec<(Vertex, f64)>,
    given: Vec<Held>,
    pub mask: Bits,
}

impl Listed {
    fn new(held: Vec<(Vertex, Held)>, vertices: usize) -> Self {
        let (values, given): (Vec<_>, _) =
            held.into_iter().map(|(vertex, held)| ((vertex, held.value()), held)).unzip();
        let mask = Bits::from_indices(vertices, values.iter().map(|entry| entry.0));
        Self { values, given, mask }
    }
}

impl Boundary {
    fn new(held: Vec<(Vertex, Held)>, vertices: usize) -> Self {
        Self { listed: Listed::new(held, vertices).into(), ..Self::default() }
    }

    pub fn none(cables: &CableSystem) -> Self {
        Self { laplacian: cables.unwired.clone(), ..Self::default() }
    }
}

impl Graph {
    /// The vertices of the boundary with their values, in order.
    pub fn boundary(&self) -> &[(Vertex, f64)] {
        &self.listed_boundary().values
    }

    #[inline]
    pub(crate) fn listed_boundary(&self) -> &Listed {
        self.boundary.listed.get_or_init(|| self.list_boundary().unwrap_or_else(|error| unwind::raise(error)))
    }

    #[cold]
    fn list_boundary(&self) -> Result<Listed> {
        self.lattice().map_or(Ok(()), Lattice::check_size)?;
        let vertices = if self.boundary.is_rim { self.rim()? } else { Vec::new() };
        Ok(Listed::new(vertices.into_iter().map(|vertex| (vertex, Held::Default)).collect(), self.vertex_count()))
    }

    /// This box with its outer layer held, and nothing listed.
    pub(crate) fn with_rim_held(self) -> Self {
        Self { boundary: Arc::new(Boundary { is_rim: true, ..Boundary::default() }), ..self }
    }

    /// The lattice, if the boundary is known to be its outer layer without a list.
    fn rimmed(&self) -> Option<&Lattice> {
        if self.boundary.is_rim { self.lattice() } else { None }
    }

    /// The number of vertices of the boundary.
    pub fn boundary_count(&self) -> usize {
        match self.rimmed() {
            Some(lattice) => lattice.rim_count(),
            None => self.boundary.listed.get().map_or(0, |listed| listed.values.len()),
        }
    }

    /// The value of a vertex, if it is on the boundary.
    pub fn held_value(&self, vertex: Vertex) -> Option<f64> {
        if let Some(lattice) = self.rimmed() {
            return (vertex < self.vertex_count() && lattice.is_on_rim(vertex)).then_some(0.0);
        }
        let found = self.boundary().binary_search_by_key(&vertex, |&(held, _)| held).ok()?;
        Some(self.boundary()[found].1)
    }

    /// Whether every value of the boundary is 0, as it is if there is no boundary.
    pub fn has_zero_boundary(&self) -> bool {
        self.boundary.is_rim || self.boundary().iter().all(|&(_, value)| value == 0.0)
    }

    /// The value of the boundary, unless it has several. It is 0 if there is no boundary.
    pub fn only_boundary_value(&self) -> Option<f64> {
        let first = self.boundary().first().map_or(0.0, |&(_, value)| value);
        self.boundary().iter().all(|&(_, value)| value == first).then_some(first)
    }

    /// As [`Graph::boundary`], with the values as they were given.
    pub fn given_boundary(&self) -> impl Iterator<Item = (Vertex, Held)> + '_ {
        self.boundary().iter().zip(&self.listed_boundary().given).map(|(entry, held)| (entry.0, held.clone()))
    }

    /// This graph with these points held at these values, beside its own boundary. The last value of a point counts. A
    /// point inside an edge [cuts](Self::is_cut) it, so ask the new graph for the points that you use on it.
    pub fn with_boundary(&self, added: impl IntoIterator<Item = (impl Into<Point>, impl Into<Held>)>) -> Result<Self> {
        let mut vertices = Vec::new();
        let mut inside = Vec::new();
        for (point, held) in added {
            match self.check(point)? {
                Point::Vertex(vertex) => vertices.push((vertex, held.into())),
                point => inside.push((self.to_uncut(point), held.into())),
            }
        }
        let graph = self.with_held_vertices(vertices)?;
        if inside.is_empty() { Ok(graph) } else { graph.with_uncut_boundary(inside) }
    }

    /// This graph with numbers in place of the boundary values that are [multiples of λ](Held::Lambdas).
    pub fn at_beta(&self, beta: f64) -> Result<Self> {
        if self.is_plain_box() {
            return Ok(self.clone());
        }
        let mut numbers = Vec::new();
        for (vertex, held) in self.given_boundary() {
            if let Held::Lambdas(count) = held {
                numbers.push((vertex, Held::Value(count * self.lambda(beta)?)));
            }
        }
        if numbers.is_empty() { Ok(self.clone()) } else { self.with_held_vertices(numbers) }
    }

    pub(crate) fn with_held_vertices(&self, added: Vec<(Vertex, Held)>) -> Result<Self> {
        self.build()?;
        let mut values = Vec::from_iter(self.given_boundary());
        for (vertex, held) in added {
            if let Held::Lambdas(_) = held {
                self.lambda(1.0)?;
            }
            let value = held.value();
            ensure!(value.is_finite(), "the boundary value at '{}' must be finite, not {value}", self.label(vertex));
            values.push((vertex, held));
        }
        values.sort_by_key(|entry| entry.0);
        values.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                std::mem::swap(later, kept);
            }
            same
        });
        let listed = Listed::new(values, self.vertex_count());
        let has_same_vertices = listed.mask == self.listed_boundary().mask;
        let laplacian = if has_same_vertices { self.boundary.laplacian.clone() } else { Arc::default() };
        let boundary = Boundary { listed: listed.into(), laplacian, ..Boundary::default() };
        if self.boundary.unanchored.get().is_some_and(Vec::is_empty) {
            boundary.unanchored.get_or_init(Vec::new);
        }
        Ok(Self { cables: self.cables.clone(), boundary: Arc::new(boundary) })
    }

    /// The graph of these cables and held vertices, whose Laplacian is known.
    pub(crate) fn with_laplacian(
        cables: Arc<CableSystem>,
        mut held: Vec<(Vertex, Held)>,
        laplacian: Laplacian,
    ) -> Self {
        held.sort_by_key(|entry| entry.0);
        let laplacian = Arc::new(Ok(laplacian).into());
        Self { boundary: Arc::new(Boundary { laplacian, ..Boundary::new(held, cables.vertex_count()) }), cables }
    }

    /// This graph with no boundary. If it [is cut](Self::is_cut) it stays so, and its points stay valid.
    #[must_use]
    pub fn without_boundary(&self) -> Self {
        Self { cables: self.cables.clone(), boundary: Arc::new(Boundary::none(&self.cables)) }
    }

    /// The first vertex of each component that has no boundary.
    pub fn unanchored(&self) -> &[Vertex] {
        let find = || {
            if self.lattice().is_some() {
                return if self.boundary_count() == 0 { vec![0] } else { vec![] };
            }
            let labels = self.component_labels();
            let mut has_anchor =
                Bits::from_indices(labels.len(), self.boundary().iter().map(|&(held, _)| labels[held] as usize));
            let mut firsts = Vec::new();
            for (vertex, &label) in labels.iter().enumerate() {
                if !has_anchor.contains(label as usize) {
                    has_anchor.insert(label as usize);
                    firsts.push(vertex);
                }
            }
            firsts
        };
        threads::once(&self.boundary.unanchored, find).as_slice()
    }

    /// This graph with its [`unanchored`](Self::unanchored) vertices held at 0, which gives it a free field.
    #[must_use]
    pub fn pinned(&self) -> Self {
        if self.unanchored().is_empty() {
            return self.clone();
        }
        let mut values: Vec<_> = self.unanchored().iter().map(|&vertex| (vertex, Held::Default)).collect();
        values.extend(self.given_boundary());
        values.sort_by_key(|entry| entry.0);
        let laplacian = self.boundary.laplacian.clone();
        let boundary = Boundary { laplacian, ..Boundary::new(values, self.vertex_count()) };
        Self { cables: self.cables.clone(), boundary: Arc::new(boundary) }
    }

    /// A hash of the graph and its boundary, to key randomness with.
    pub fn fingerprint_with_boundary(&self) -> u64 {
        if let Some(&known) = self.boundary.fingerprint.get() {
            return known;
        }
        // No lock is held meanwhile, since threads share the work.
        let hash = self.fingerprint().wrapping_add(self.hash_of_boundary());
        *self.boundary.fingerprint.get_or_init(|| hash)
    }

    fn hash_of_boundary(&self) -> u64 {
        if let Some(lattice) = self.rimmed() {
            return lattice.hash_of_rim(Key::new(0f64.to_bits()));
        }
        let hash = |(vertex, held): (Vertex, Held)| {
            // Adding zero turns -0 into 0.
            let mut key = Key::new((held.value() + 0.0).to_bits());
            match &held {
                Held::Spin(spin) => key = spin.iter().fold(key, |key, part| key.with(part.to_bits())),
                Held::Lambdas(_) => key = key.named("lambda"),
                Held::Default | Held::Value(_) => {}
            }
            key.bits(vertex as u64)
        };
        self.given_boundary().map(hash).fold(0, u64::wrapping_add)
    }

    /// The vertices that a name stands for: a vertex's label or `center`; `all` of the boundary; `leaves`; `inner` or
    /// `outer`; an [arc](Self::arc) like `arc:0:pi` or `inner:-pi/2:pi/2`; or a lattice's face (`left`, `right`,
    /// `bottom`, `top`, `front`, `back`, and `low3`, `high3`, … by axis).
    pub fn select(&self, name: &str) -> Result<Vec<Vertex>> {
        let unknown = match self.locate(name) {
            Ok(Point::Vertex(vertex)) => return Ok(vec![vertex]),
            Ok(Point::Inside { .. }) => {
                return Err(invalid!("'{name}' is inside an edge, and a vertex is needed here"));
            }
            Err(unknown) => unknown,
        };
        let name = name.trim();
        if self.is_cut() && name != "all" {
            return self.uncut().select(name);
        }
        // Names of sets begin with a letter, and a lattice's labels do not.
        if name.starts_with(char::is_alphabetic) {
            self.build()?;
        }
        let face = |(axis, high): (usize, bool)| {
            let lattice = self.lattice().filter(|lattice| axis < lattice.sides().len())?;
            Some(lattice.layer(axis, if high { lattice.sides()[axis] - 1 } else { 0 }).collect())
        };
        let vertices = match (name, face_of(name)) {
            ("all", _) => self.boundary().iter().map(|entry| entry.0).collect(),
            ("leaves", _) => (0..self.vertex_count()).filter(|&vertex| self.degree(vertex) == 1).collect(),
            ("outer", _) if self.lattice().is_some() => self.rim()?,
            ("inner" | "outer", _) => self.group(name).unwrap_or_default().to_vec(),
            (_, Some(which)) => face(which).or_else(|| self.group(name).map(<[_]>::to_vec)).unwrap_or_default(),
            _ => self.named_arc(name)?.ok_or(unknown)?,
        };
        if vertices.is_empty() {
            return Err(Error::Unknown(format!(
                "'{name}' names no vertex of this graph: name a vertex by its label, or an arc of a disc like arc:0:pi"
            )));
        }
        Ok(vertices)
    }

    pub(crate) fn group(&self, name: &str) -> Option<&[Vertex]> {
        self.groups().iter().find(|group| group.0 == name).map(|group| group.1.as_slice())
    }

    /// The outer layer of a lattice, in order.
    pub(crate) fn rim(&self) -> Result<Vec<Vertex>> {
        let Some(lattice) = self.lattice() else { return Ok(Vec::new()) };
        memory::require(80.0 * lattice.rim_count() as f64, "the boundary")?;
        let axes = (0..lattice.sides().len()).filter(|&axis| lattice.has_faces(axis));
        let faces = axes.flat_map(|axis| [(axis, 0), (axis, lattice.sides()[axis] - 1)]);
        let rim = Bits::from_indices(self.vertex_count(), faces.flat_map(|(axis, level)| lattice.layer(axis, level)));
        Ok(rim.iter().collect())
    }

    pub(crate) fn degree(&self, vertex: Vertex) -> usize {
        let mut degree = 0;
        self.for_each_incident(vertex, |_, _| degree += 1);
        degree
    }
}

/// The axis of a face, and whether it is the high one.
fn face_of(name: &str) -> Option<(usize, bool)> {
    let numbered = |prefix: &str, high: bool| Some((name.strip_prefix(prefix)?.parse().ok()?, high));
    let named = (0..6).find(|k| FACES[k / 2][k % 2] == name).map(|k| (k / 2, k % 2 == 1));
    named.or_else(|| numbered("low", false)).or_else(|| numbered("high", true))
}
