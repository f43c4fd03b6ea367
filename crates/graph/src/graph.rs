//! The metric graph: a lattice or a network, and a boundary with values.

use crate::boundary::Boundary;
use crate::cells::Cells;
use crate::network::Wiring;
use crate::subdivision::Embedding;
use crate::{
    BLOCK, Blocks, Components, Edge, End, Labels, Laplacian, Lattice, Lengths, Network, Notes, Slotted, Vertex,
    standard_spelling,
};
use cablefield_numerics::{Bits, Error, Key, Result, bits, ensure};
use petgraph::Direction;
use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// A metric graph with a boundary. It never changes, and clones share everything, its factorisation too.
///
/// A method that returns a `Result` refuses a vertex, an edge or a point that is not on the graph. The others are for
/// inner loops: they never panic on one, but their answer means nothing. [`Graph::check`] tells the two apart.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*}; }
/// let graph = cablefield::Graph::named("box:3x4")?;
/// assert_eq!(graph.to_string(), "a 3x4 grid with 12 vertices, 17 edges and 10 vertices on the boundary");
/// assert!(graph.check(12).is_err());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph {
    pub(crate) cables: Arc<CableSystem>,
    pub(crate) boundary: Arc<Boundary>,
}

/// What does not depend on the boundary.
pub(crate) struct CableSystem {
    pub shape: Shape,
    pub embedding: Option<Embedding>,
    /// Named sets of vertices, such as `inner`, and the single vertex `center`.
    pub groups: Vec<(String, Vec<Vertex>)>,
    pub notes: Notes,
    /// For a patch of a planar lattice, its cells, which label it.
    pub cells: Option<Cells>,
    /// The Laplacian with no boundary.
    pub unwired: Arc<OnceLock<Result<Laplacian>>>,
    pub center: OnceLock<Vertex>,
    pub faces: OnceLock<Result<Arc<crate::faces::Layout>>>,
    pub rotation: OnceLock<std::result::Result<crate::faces::Rotation, &'static str>>,
    fingerprint: OnceLock<u64>,
    pub lengths: OnceLock<Lengths>,
    /// For a network in the plane, how far apart in x and in y its positions repeat.
    pub periods: [Option<f64>; 2],
    /// Whether a network is a part of the square lattice.
    pub is_square: OnceLock<bool>,
    /// The vertices by the standard spellings of those labels that are spelt otherwise.
    respelt: OnceLock<FxHashMap<String, Vertex>>,
}

pub(crate) enum Shape {
    Lattice(Lattice),
    Network(Wiring),
}

impl CableSystem {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            embedding: None,
            groups: Vec::new(),
            notes: Notes::default(),
            cells: None,
            unwired: Arc::default(),
            center: OnceLock::new(),
            faces: OnceLock::new(),
            rotation: OnceLock::new(),
            fingerprint: OnceLock::new(),
            lengths: OnceLock::new(),
            periods: [None; 2],
            is_square: OnceLock::new(),
            respelt: OnceLock::new(),
        }
    }

    pub fn of(network: Network) -> Result<Self> {
        network.check()?;
        Ok(Self::new(Shape::Network(Wiring::new(network))))
    }

    /// Another network on the same vertices, with the names, the notes and the periods of this one.
    pub fn with_network(&self, network: Network) -> Result<Self> {
        let Self { groups, notes, cells, periods, .. } = self;
        Ok(Self {
            groups: groups.clone(),
            notes: notes.clone(),
            cells: cells.clone(),
            periods: *periods,
            ..Self::of(network)?
        })
    }

    pub fn finish(self) -> Graph {
        Graph { boundary: Arc::new(Boundary::none(&self)), cables: Arc::new(self) }
    }

    pub fn vertex_count(&self) -> usize {
        match &self.shape {
            Shape::Lattice(lattice) => lattice.vertex_count(),
            Shape::Network(wiring) => wiring.list.vertices,
        }
    }
}

impl Graph {
    /// The network with these parts, and no boundary.
    pub fn from_network(network: Network) -> Result<Self> {
        Self::from_network_with_notes(network, Notes::default())
    }

    /// As [`Graph::from_network`], with a sentence for each choice that was made in reading it.
    pub fn from_network_with_notes(network: Network, notes: Notes) -> Result<Self> {
        Self::from_network_with_groups(network, notes, Vec::new())
    }

    /// As [`Graph::from_network`], with its [`notes`](Self::notes) and its [`groups`](Self::groups).
    pub fn from_network_with_groups(
        network: Network,
        notes: Notes,
        groups: Vec<(String, Vec<Vertex>)>,
    ) -> Result<Self> {
        for (name, members) in &groups {
            ensure!(
                members.iter().all(|&vertex| vertex < network.vertices),
                "the group '{name}' has a vertex that the graph lacks"
            );
        }
        Ok(CableSystem { notes, groups, ..CableSystem::of(network)? }.finish())
    }

    /// The sets of vertices that a network knows by name, such as `inner` and `center`.
    pub fn groups(&self) -> &[(String, Vec<Vertex>)] {
        &self.uncut().cables.groups
    }

    /// The choices that were made in reading the graph.
    pub fn notes(&self) -> &[String] {
        &self.uncut().cables.notes.all
    }

    /// Those of the [notes](Self::notes) that a person must see, since the graph may not be the one that was meant.
    pub fn warnings(&self) -> &[String] {
        &self.uncut().cables.notes.warnings
    }

    /// The shape, if this is a box, a grid, a cylinder or a torus, with edges of any lengths.
    #[inline]
    pub fn lattice(&self) -> Option<&Lattice> {
        if let Shape::Lattice(lattice) = &self.cables.shape { Some(lattice) } else { None }
    }

    /// The [lattice](Self::lattice), if all its edges have length 1.
    #[inline]
    pub fn unit_lattice(&self) -> Option<&Lattice> {
        self.lattice().filter(|lattice| lattice.has_unit_edges())
    }

    /// The lists of edges, labels and positions, if this is no lattice.
    #[inline]
    pub fn network(&self) -> Option<&Network> {
        if let Shape::Network(wiring) = &self.cables.shape { Some(&wiring.list) } else { None }
    }

    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.cables.vertex_count()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        match &self.cables.shape {
            Shape::Lattice(lattice) => (0..lattice.sides().len()).map(|axis| lattice.edges_along(axis)).sum(),
            Shape::Network(wiring) => wiring.list.ends.len(),
        }
    }

    /// The edges, in the order of their numbers.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.blocks_in_order().flat_map(|block| {
            let words = self.edges_of(block).into_iter().enumerate();
            words.flat_map(move |(k, word)| bits::Ones(word).map(move |bit| Edge::of(block, 64 * k + bit)))
        })
    }

    /// The edge with this number.
    pub fn edge(&self, number: usize) -> Result<Edge> {
        let edge = match &self.cables.shape {
            Shape::Lattice(lattice) => lattice.numbered_edge(number),
            Shape::Network(wiring) => (number < wiring.list.ends.len()).then_some(Edge(number)),
        };
        edge.ok_or_else(|| Error::Unknown(format!("no edge {number}: the {} edges count from 0", self.edge_count())))
    }

    /// The number of an edge, from 0.
    pub fn edge_number(&self, edge: Edge) -> usize {
        self.lattice().map_or(edge.0, |lattice| lattice.edge_number(edge))
    }

    pub(crate) fn has_edge(&self, edge: Edge) -> bool {
        self.lattice().map_or(edge.0 < self.edge_count(), |lattice| {
            let (tail, axis) = lattice.tail_and_axis(edge);
            edge.0 < self.block_count() * BLOCK && tail < self.vertex_count() && lattice.next(tail, axis).is_some()
        })
    }

    /// The tail and the head of an edge.
    #[inline]
    pub fn ends(&self, edge: Edge) -> [Vertex; 2] {
        match &self.cables.shape {
            Shape::Lattice(lattice) => {
                let (tail, axis) = lattice.tail_and_axis(edge);
                [tail, lattice.next(tail, axis).unwrap_or(tail)]
            }
            Shape::Network(wiring) => match wiring.list.ends.get(edge.0) {
                Some(ends) => ends.map(|end| end as usize),
                None => [Vertex::MAX; 2],
            },
        }
    }

    /// The length of an edge.
    #[inline]
    pub fn length(&self, edge: Edge) -> f64 {
        match &self.cables.shape {
            Shape::Lattice(lattice) if lattice.has_unit_edges() => 1.0,
            Shape::Lattice(lattice) => lattice.spacing.of_block(edge.block())[edge.slot()],
            Shape::Network(wiring) => wiring.list.lengths.get(edge.0).copied().unwrap_or(f64::NAN),
        }
    }

    /// Visits each edge at a vertex, with the end that is there. A self-loop comes twice.
    pub fn for_each_incident(&self, vertex: Vertex, mut visit: impl FnMut(Edge, End)) {
        if vertex >= self.vertex_count() {
            return;
        }
        match &self.cables.shape {
            Shape::Lattice(lattice) => lattice.for_each_incident(vertex, visit),
            Shape::Network(wiring) => {
                let adjacency = wiring.adjacency();
                for (direction, end) in [(Direction::Outgoing, End::Tail), (Direction::Incoming, End::Head)] {
                    let mut next = adjacency.first_edge(NodeIndex::new(vertex), direction);
                    while let Some(edge) = next {
                        visit(Edge(edge.index()), end);
                        next = adjacency.next_edge(edge, direction);
                    }
                }
            }
        }
    }

    /// Visits each edge at a vertex, with the vertex at its other end. A self-loop comes twice.
    #[inline]
    pub fn for_each_neighbour(&self, vertex: Vertex, mut visit: impl FnMut(Edge, Vertex)) {
        self.for_each_incident(vertex, |edge, end| visit(edge, self.ends(edge)[end.other() as usize]));
    }

    /// The label of a vertex: its name in the file, or its coordinates on a lattice.
    pub fn label(&self, vertex: Vertex) -> Cow<'_, str> {
        match &self.cables.shape {
            Shape::Lattice(lattice) => {
                lattice.coordinates(vertex).map(|x| x.to_string()).collect::<Vec<_>>().join(",").into()
            }
            Shape::Network(_) if self.is_cut() => self.describe(vertex.into()).into(),
            Shape::Network(_) if let Some(cells) = &self.cables.cells => cells.label(vertex).into(),
            Shape::Network(_) => {
                self.labels().map_or_else(|| vertex.to_string().into(), |labels| labels.name(vertex).into())
            }
        }
    }

    pub(crate) fn labels(&self) -> Option<&Labels> {
        self.network()?.labels.as_ref().or_else(|| Some(self.cables.embedding.as_ref()?.labels()))
    }

    /// The vertex whose label has the same standard spelling.
    fn vertex_spelt_like(&self, label: &str, labels: &Labels) -> Option<Vertex> {
        let respelt = self.cables.respelt.get_or_init(|| {
            let entry = |name| {
                let standard = standard_spelling(name);
                if standard == name { None } else { Some((standard.into_owned(), labels.find(name)?)) }
            };
            labels.spellings().filter_map(entry).collect()
        });
        let standard = standard_spelling(label);
        labels.find(&standard).or_else(|| respelt.get(&*standard).copied())
    }

    /// The vertex with this label. Accents may be composed or not, and a whole number may end in `.0` or not.
    pub fn vertex(&self, label: &str) -> Result<Vertex> {
        let found = match &self.cables.shape {
            Shape::Lattice(lattice) => {
                let coordinates: Option<Vec<usize>> =
                    label.split(',').map(|x| standard_spelling(x.trim()).parse().ok()).collect();
                coordinates.and_then(|coordinates| lattice.vertex(&coordinates))
            }
            Shape::Network(_) if self.is_cut() => return self.uncut().vertex(label),
            Shape::Network(_) if let Some(cells) = &self.cables.cells => cells.vertex(label),
            Shape::Network(wiring) => match self.labels() {
                Some(labels) => labels.find(label).or_else(|| self.vertex_spelt_like(label.trim(), labels)),
                None => standard_spelling(label.trim()).parse().ok().filter(|&vertex| vertex < wiring.list.vertices),
            },
        };
        found.ok_or_else(|| {
            let [first, last] = [0, self.vertex_count() - 1].map(|vertex| self.label(vertex));
            Error::Unknown(format!(
                "unknown vertex '{label}': this graph's first is '{first}' and its last is '{last}'"
            ))
        })
    }

    /// The connected component of each vertex, numbered from 0 in the order of their first vertices.
    pub fn component_labels(&self) -> Vec<u32> {
        Components::of(self, &self.all_edges()).into_labels(&Bits::default()).0
    }

    /// The number of connected components.
    pub fn component_count(&self) -> usize {
        if self.lattice().is_some() { 1 } else { Components::of(self, &self.all_edges()).count() }
    }

    /// A hash of the vertices, edges and lengths. The boundary and the labels do not enter it.
    pub fn fingerprint(&self) -> u64 {
        *self.cables.fingerprint.get_or_init(|| {
            let key = match &self.cables.shape {
                Shape::Lattice(lattice) => {
                    let kind = if lattice.has_periodic_axis() && !lattice.is_periodic() {
                        lattice.periodic_axes().iter().fold(Key::new(3), |key, &wraps| key.with(wraps.into()))
                    } else {
                        Key::new(lattice.is_periodic().into())
                    };
                    lattice.spacing.mixed_into(lattice.sides().iter().fold(kind, |key, &side| key.with(side as u64)))
                }
                Shape::Network(Wiring { list, .. }) => {
                    let mut key = Key::new(2).with(list.vertices as u64);
                    for (&[tail, head], length) in list.ends.iter().zip(&list.lengths) {
                        let ends = u64::from(tail) << 32 | u64::from(head);
                        key = key.with(Key::new(length.to_bits()).bits(ends));
                    }
                    key
                }
            };
            key.bits(0)
        })
    }
}

impl std::fmt::Display for Graph {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.uncut().lattice() {
            Some(lattice) => {
                let sides: Vec<String> = lattice.sides().iter().map(usize::to_string).collect();
                let kind = match lattice.periodic_axes() {
                    axes if !axes.contains(&true) => "grid",
                    axes if !axes.contains(&false) => "torus",
                    _ => "cylinder",
                };
                write!(out, "a {} {kind}", sides.join("x"))?;
            }
            None => write!(out, "a network")?,
        }
        let counted = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
        let vertices = counted(self.uncut().vertex_count(), "vertex", "vertices");
        let edges = counted(self.uncut().edge_count(), "edge", "edges");
        let held = counted(self.boundary_count(), "vertex", "vertices");
        write!(out, " with {vertices}, {edges} and {held} on the boundary")
    }
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (vertices, edges, boundary) = (self.vertex_count(), self.edge_count(), self.boundary_count());
        write!(out, "Graph({vertices} vertices, {edges} edges, {boundary} on the boundary)")
    }
}
