//! A copy of a network that is numbered for sweeping, whatever the order of its file.
//!
//! Its vertices are in the order of a breadth-first search, and its edges in that of their later ends. So a block's ends
//! are near each other in memory, and threads can work on [strips](crate::strips). Within a block the edges are sorted
//! by length, so that the lanes of a vector need the same series of a kernel.

use crate::adjacency::Adjacency;
use crate::graph::{CableSystem, Shape};
use crate::network::Wiring;
use crate::{BLOCK, Graph, Laplacian, Network};
use cablefield_numerics::{memory, threads};
use std::sync::Arc;

/// A network with fewer edges gains nothing.
const FEWEST_EDGES: usize = 4 * BLOCK;

/// How the vertices of a network and of its copy correspond.
pub struct Renumbering {
    /// For each vertex of the copy, the one that it stands for.
    pub originals: Vec<u32>,
    /// For each original vertex, the one that stands for it.
    pub copies: Vec<u32>,
    cables: Arc<CableSystem>,
}

impl Renumbering {
    /// The copy of a graph, with its boundary. Lattices, their patches and small networks have none.
    pub fn of(graph: &Graph) -> Option<(Graph, Arc<Self>)> {
        let Shape::Network(wiring) = &graph.cables.shape else { return None };
        if graph.edge_count() < FEWEST_EDGES || graph.cables.cells.is_some() || graph.is_cut() {
            return None;
        }
        let renumbering = wiring.renumbering.get_or_init(|| Arc::new(Self::new(&wiring.list, graph.periods())));
        let held = graph.given_boundary().map(|(vertex, held)| (renumbering.copies[vertex] as usize, held));
        let laplacian = Laplacian::renumbered(graph, renumbering);
        let copy = Graph::with_laplacian(renumbering.cables.clone(), held.collect(), laplacian);
        Some((copy, renumbering.clone()))
    }

    fn new(network: &Network, periods: [Option<f64>; 2]) -> Self {
        let vertices = network.vertices;
        let adjacency = Adjacency::new(network.ends.iter().copied(), vertices);
        // The last vertex of a search is far out, so the levels of a search from there are narrow.
        let (trial, _) = adjacency.breadth_first(0..vertices as u32);
        let (originals, _) = adjacency.breadth_first(trial.into_iter().rev());
        drop(adjacency);
        let mut copies = memory::zeros(vertices);
        originals.iter().zip(0..).for_each(|(&original, copy)| copies[original as usize] = copy);

        // The bits of positive numbers are in the order of the numbers.
        let mut edges = memory::collect(network.ends.iter().zip(&network.lengths).map(|(ends, length)| {
            let [a, b]: [u32; 2] = ends.map(|end| copies[end as usize]);
            ([a.max(b), a.min(b)], length.to_bits())
        }));
        edges.sort_unstable();
        edges.chunks_mut(BLOCK).for_each(|block| block.sort_by_key(|&(_, length)| length));
        let list = Network {
            vertices,
            ends: memory::collect(edges.iter().map(|&(ends, _)| ends)),
            lengths: memory::collect(edges.iter().map(|&(_, length)| f64::from_bits(length))),
            labels: None,
            positions: (network.positions.as_ref())
                .map(|positions| memory::collect(originals.iter().map(|&original| positions[original as usize]))),
        };
        let mut cables = CableSystem::new(Shape::Network(Wiring::new(list)));
        cables.periods = periods;
        Self { originals, copies, cables: Arc::new(cables) }
    }
}

/// Sets each of `values` to the one of `source` at its place, or to the default if that has no such place.
pub fn pick<T: Copy + Default + Send + Sync>(values: &mut [T], source: &[T], places: &[u32]) {
    threads::for_each_piece(values, |first, values| {
        for (value, &place) in values.iter_mut().zip(&places[first..]) {
            *value = source.get(place as usize).copied().unwrap_or_default();
        }
    });
}
