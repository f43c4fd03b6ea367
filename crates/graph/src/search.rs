//! Dijkstra's search along the edges, one vertex at a time.

use crate::{Edge, Graph, Vertex};
use cablefield_numerics::{Bits, memory};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// A vertex that has been reached, after the bits of its distance, which order as distances do.
type Front = (u64, Vertex);

/// Gives the vertices in the order of their distances. It can start again at the cost of what it had reached.
pub(crate) struct Search<'a> {
    graph: &'a Graph,
    is_settled: Bits,
    settled: Vec<u32>,
    /// The fronts that came in order, as all do where the edges are equally long. They need no heap.
    in_order: VecDeque<Front>,
    others: BinaryHeap<Reverse<Front>>,
    /// The vertex that was given last. Its edges are followed only if another is asked for.
    latest: Option<(Vertex, f64)>,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            is_settled: Bits::new(graph.vertex_count()),
            settled: Vec::new(),
            in_order: VecDeque::new(),
            others: BinaryHeap::new(),
            latest: None,
        }
    }

    /// Starts afresh from these vertices, each with a distance to start from.
    pub fn start(&mut self, starts: impl IntoIterator<Item = (Vertex, f64)>) {
        for vertex in self.settled.drain(..) {
            self.is_settled.remove(vertex as usize);
        }
        self.in_order.clear();
        self.others.clear();
        self.latest = None;
        for (vertex, distance) in starts {
            self.reach(vertex, distance);
        }
    }

    /// The nearest vertex that has not been given yet, by paths of the edges that are open, and its distance.
    #[inline]
    pub fn next(&mut self, is_open: impl Fn(Edge) -> bool) -> Option<(Vertex, f64)> {
        let graph = self.graph;
        if let Some((vertex, distance)) = self.latest.take() {
            graph.for_each_incident(vertex, |edge, end| {
                let other = graph.ends(edge)[end.other() as usize];
                if !self.is_settled.contains(other) && is_open(edge) {
                    self.reach(other, distance + graph.length(edge));
                }
            });
        }
        while let Some((bits, vertex)) = self.take_nearest() {
            if !self.is_settled.contains(vertex) {
                self.is_settled.insert(vertex);
                memory::push(&mut self.settled, vertex as u32);
                self.latest = Some((vertex, f64::from_bits(bits)));
                break;
            }
        }
        self.latest
    }

    #[inline]
    fn reach(&mut self, vertex: Vertex, distance: f64) {
        let front = (distance.to_bits(), vertex);
        if self.in_order.back().is_none_or(|last| last.0 <= front.0) {
            self.in_order.push_back(front);
        } else {
            self.others.push(Reverse(front));
        }
    }

    #[inline]
    fn take_nearest(&mut self) -> Option<Front> {
        match (self.in_order.front(), self.others.peek()) {
            (Some(first), Some(Reverse(other))) if first.0 <= other.0 => self.in_order.pop_front(),
            (_, None) => self.in_order.pop_front(),
            (_, Some(_)) => self.others.pop().map(|Reverse(front)| front),
        }
    }
}
