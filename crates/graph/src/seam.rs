//! Which components of the open edges go round a periodic axis.
//!
//! The *seam* of an axis is the edges that leave its period. Without them the open edges fall into pieces, none of which
//! goes round. The seam's open edges join those pieces, each with one turn forwards or backwards, and a component goes
//! round just if some cycle of them has turns that do not cancel. Crossing the whole period is not enough.

use crate::{Components, Edge, Graph, Slotted, Vertex};
use cablefield_numerics::{Bits, Result, ensure, memory};
use rustc_hash::FxHashMap;

impl Graph {
    /// For each axis, whether it is periodic. A network that is one cycle has one such axis.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// assert_eq!(cablefield::Graph::named("torus:4x4")?.periodic_axes(), [true, true]);
    /// assert_eq!(cablefield::Graph::from_edges([(0, 1, 0.5), (0, 1, 2.0)])?.periodic_axes(), [true]);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn periodic_axes(&self) -> Vec<bool> {
        let graph = self.uncut();
        match graph.lattice() {
            Some(lattice) => lattice.periodic_axes().to_vec(),
            None if graph.periods() != [None; 2] => graph.periods().iter().map(Option::is_some).collect(),
            None if graph.is_cycle() => vec![true],
            None => Vec::new(),
        }
    }

    fn is_cycle(&self) -> bool {
        self.edge_count() == self.vertex_count()
            && (0..self.vertex_count()).all(|vertex| self.degree(vertex) == 2)
            && self.component_count() == 1
    }
}

/// The edges that leave the period of one axis, each with its turn from the tail to the head.
pub struct Seam<'a> {
    graph: &'a Graph,
    edges: Vec<(Edge, i64)>,
}

impl<'a> Seam<'a> {
    /// Fails unless the graph has this axis, and it is periodic.
    pub fn new(graph: &'a Graph, axis: usize) -> Result<Self> {
        ensure!(
            graph.periodic_axes().get(axis) == Some(&true),
            "nothing can go round axis {axis} of this graph, which is not periodic: it needs a torus, a cylinder or a cycle"
        );
        let uncut = graph.uncut();
        let edges = match uncut.lattice() {
            Some(lattice) => {
                let last_layer = lattice.layer(axis, lattice.sides()[axis] - 1);
                memory::collect(last_layer.map(|tail| (lattice.edge(tail, axis), 1)))
            }
            None if uncut.periods() == [None; 2] => vec![(Edge(0), 1)],
            None => {
                let turning = uncut.edges().map(|edge| (edge, uncut.turns(edge)[axis] as i64));
                memory::collect(turning.filter(|&(_, turn)| turn != 0))
            }
        };
        // Where held points have cut an edge, one piece stands for it.
        let edges = edges.into_iter().filter_map(|(edge, turn)| Some((graph.pieces(edge).next()?, turn)));
        Ok(Self { graph, edges: memory::collect(edges) })
    }

    /// Some vertices of each component of the `open` edges that goes round, and none of any other.
    pub fn wrapping_vertices(&self, open: &Bits) -> Vec<Vertex> {
        let crossings: Vec<_> = self.edges.iter().filter(|(edge, _)| open.contains(edge.index())).collect();
        if crossings.is_empty() {
            return Vec::new();
        }
        let mut unsewn = open.clone();
        crossings.iter().for_each(|(edge, _)| unsewn.remove(edge.index()));
        let pieces = Components::of(self.graph, &unsewn);
        // For each piece: the pieces beyond the seam, the turn to each, and a vertex on the way.
        let mut links: FxHashMap<u32, Vec<(u32, i64, Vertex)>> = FxHashMap::default();
        for &&(edge, turn) in &crossings {
            let [tail, head] = self.graph.ends(edge);
            let [before, after] = [pieces.root(tail), pieces.root(head)];
            links.entry(before).or_default().push((after, turn, tail));
            links.entry(after).or_default().push((before, -turn, tail));
        }

        let mut turns: FxHashMap<u32, i64> = FxHashMap::default();
        let mut wrapping = Vec::new();
        for &first in links.keys() {
            if turns.contains_key(&first) {
                continue;
            }
            turns.insert(first, 0);
            let mut waiting = vec![first];
            while let Some(piece) = waiting.pop() {
                for &(other, turn, vertex) in &links[&piece] {
                    let expected = turns[&piece] + turn;
                    match turns.get(&other) {
                        Some(&known) if known != expected => wrapping.push(vertex),
                        Some(_) => {}
                        None => {
                            turns.insert(other, expected);
                            waiting.push(other);
                        }
                    }
                }
            }
        }
        wrapping
    }
}
