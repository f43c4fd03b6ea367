//! Graphs that list their edges: any lengths, parallel edges, self-loops and several components.

use crate::lattice::MAX_VERTICES;
use crate::{BLOCK, Graph, Labels, Renumbering, Vertex};
use cablefield_numerics::{Error, Result, ensure, memory};
use petgraph::graph::{NodeIndex, UnGraph};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Fails unless `length` is positive and finite.
pub fn check_length(length: f64) -> Result<f64> {
    ensure!(length > 0.0 && length.is_finite(), "a length must be positive and finite, not {length}");
    Ok(length)
}

/// The parts of a network, which [`Graph::from_network`] checks and puts together.
#[derive(Clone, Debug, Default)]
pub struct Network {
    /// The number of vertices.
    pub vertices: usize,
    /// The tail and head of each edge.
    pub ends: Vec<[u32; 2]>,
    /// The length of each edge.
    pub lengths: Vec<f64>,
    /// The names of the vertices. Without them, [`Graph::label`] gives a vertex its number, or its place in a named
    /// lattice or in the graph that it was cut from.
    pub labels: Option<Labels>,
    /// Where to draw each vertex.
    pub positions: Option<Vec<[f64; 2]>>,
}

impl Network {
    /// A network with this many vertices and no edge yet.
    pub fn new(vertices: usize) -> Self {
        Self { vertices, ..Self::default() }
    }

    /// Adds an edge.
    pub fn add_edge(&mut self, tail: Vertex, head: Vertex, length: f64) {
        memory::push(&mut self.ends, [tail, head].map(|vertex| u32::try_from(vertex).unwrap_or(u32::MAX)));
        memory::push(&mut self.lengths, length);
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.vertices > 0, "the graph has no vertices");
        if self.vertices.max(self.ends.len()) > MAX_VERTICES {
            return Err(Error::TooLarge("a network can have at most 2^31 vertices and as many edges".into()));
        }
        ensure!(self.ends.len() == self.lengths.len(), "each edge needs one length");
        ensure!(
            self.labels.as_ref().is_none_or(|labels| labels.count() == self.vertices),
            "each vertex needs one label"
        );
        ensure!(self.positions.as_ref().is_none_or(|at| at.len() == self.vertices), "each vertex needs one position");
        for (edge, (ends, &length)) in self.ends.iter().zip(&self.lengths).enumerate() {
            check_length(length).map_err(|error| error.within(format_args!("edge {edge}")))?;
            ensure!(
                ends.iter().all(|&end| (end as usize) < self.vertices),
                "edge {edge} ends at no vertex of the graph"
            );
        }
        Ok(())
    }
}

/// A checked network. Sweeps read its flat lists; searches walk a petgraph, which is built when one first needs it.
pub(crate) struct Wiring {
    pub list: Network,
    pub renumbering: OnceLock<Arc<Renumbering>>,
    adjacency: OnceLock<UnGraph<(), ()>>,
    spans: OnceLock<Vec<Range<Vertex>>>,
}

impl Wiring {
    pub fn new(list: Network) -> Self {
        Self { list, renumbering: OnceLock::new(), adjacency: OnceLock::new(), spans: OnceLock::new() }
    }

    /// For each block, the vertices from the first to the last of its ends.
    pub fn spans(&self) -> &[Range<Vertex>] {
        let span = |ends: &[[u32; 2]]| {
            let ends = || ends.as_flattened().iter().copied();
            ends().fold(u32::MAX, u32::min) as Vertex..ends().fold(0, u32::max) as Vertex + 1
        };
        self.spans.get_or_init(|| memory::collect(self.list.ends.chunks(BLOCK).map(span)))
    }

    pub fn adjacency(&self) -> &UnGraph<(), ()> {
        self.adjacency.get_or_init(|| {
            memory::make_sure_of((8 * self.list.vertices + 16 * self.list.ends.len()) as f64, "the adjacency");
            let mut graph = UnGraph::with_capacity(self.list.vertices, self.list.ends.len());
            for _ in 0..self.list.vertices {
                graph.add_node(());
            }
            for &[tail, head] in &self.list.ends {
                graph.add_edge(NodeIndex::from(tail), NodeIndex::from(head), ());
            }
            graph
        })
    }
}

impl Graph {
    /// The network with these edges, each a tail, a head and a length. Its vertices are 0 to the largest one named.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// let triangle = cablefield::Graph::from_edges([(0, 1, 0.8), (1, 2, 0.5), (0, 2, 1.9)])?;
    /// assert_eq!(triangle.distance(0, 2)?, 1.3);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn from_edges(edges: impl IntoIterator<Item = (Vertex, Vertex, f64)>) -> Result<Self> {
        let mut network = Network::default();
        for (tail, head, length) in edges {
            network.vertices = network.vertices.max(tail.max(head).saturating_add(1));
            network.add_edge(tail, head, length);
        }
        Self::from_network(network)
    }

    /// The network of a petgraph whose edge weights are lengths. Vertices and edges keep their numbers.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// let path = petgraph::graph::UnGraph::<(), f64>::from_edges([(0, 1, 0.5), (1, 2, 2.0)]);
    /// assert_eq!(cablefield::Graph::from_petgraph(&path)?.distance(0, 2)?, 2.5);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn from_petgraph<N>(graph: &UnGraph<N, f64>) -> Result<Self> {
        let mut network = Network::new(graph.node_count());
        for edge in graph.raw_edges() {
            network.add_edge(edge.source().index(), edge.target().index(), edge.weight);
        }
        Self::from_network(network)
    }
}
