//! What all chains of one model of states share.

use super::Jumps;
use crate::updates::Shifts;
use cablefield_graph::{BLOCK, Blocks, Slotted, Vertex};
use cablefield_numerics::{Result, ensure, memory};
use std::collections::HashMap;

/// The weights of the edges, and each vertex's neighbours.
pub(crate) struct Tables {
    pub count: usize,
    pub log_law: Vec<f64>,
    /// ln p_t(i, j) for each distinct length, by rows.
    pub log_kernels: Vec<f64>,
    /// Where each edge's kernel starts, by the edge's index. It is empty if they all have the same.
    pub kernel_of: Vec<u32>,
    /// If all edges have one length and none is a loop, their kernel, padded so that any state can index it.
    pub plain_rows: Option<Box<[[f64; 128]; 128]>>,
    /// The other end of each edge at each vertex, with where its kernel starts; and where each vertex's list ends.
    pub neighbours: Vec<[u32; 2]>,
    pub ends: Vec<usize>,
    pub shifts: Shifts,
}

impl Tables {
    pub fn new(Jumps { graph, beta, generator, .. }: &Jumps) -> Result<Self> {
        let law = generator.stationary();
        let count = law.len();
        let edges = graph.edge_count();
        let is_even = graph.lengths().are_equal();
        let entries = (count * count) as f64 * if is_even { 1.0 } else { edges as f64 };
        memory::require(8.0 * entries, "the weights of all edges")?;
        ensure!(entries < 4e9, "{count} states on {edges} edges of unequal lengths need too many weights");
        let mut log_kernels = Vec::new();
        let mut known = HashMap::new();
        let mut kernel_of = memory::zeros(if is_even { 0 } else { graph.block_count() * BLOCK });
        for edge in graph.edges().take(if is_even { 1 } else { usize::MAX }) {
            let start = *known.entry(graph.length(edge).to_bits()).or_insert_with(|| {
                let chances = generator.transitions(graph.length(edge) / beta);
                memory::reserve(&mut log_kernels, chances.len());
                log_kernels.extend(
                    chances.iter().zip(law.iter().cycle()).map(|(chance, share)| (chance.max(1e-300) / share).ln()),
                );
                (log_kernels.len() - chances.len()) as u32
            });
            if !is_even {
                kernel_of[edge.index()] = start;
            }
        }
        // The first kernel is read even on a graph with no edges.
        log_kernels.resize(log_kernels.len().max(count * count), 0.0);
        let mut neighbours = memory::room_for(2 * graph.edge_count());
        let mut ends = memory::room_for(graph.vertex_count());
        for vertex in 0..graph.vertex_count() {
            graph.for_each_neighbour(vertex, |edge, other| {
                neighbours.push([other as u32, kernel_of.get(edge.index()).copied().unwrap_or(0)]);
            });
            ends.push(neighbours.len());
        }
        let is_plain = is_even && graph.edges().all(|edge| graph.ends(edge)[0] != graph.ends(edge)[1]);
        let entry = |i: usize, j: usize| if i.max(j) < count { log_kernels[i * count + j] } else { 0.0 };
        let plain_rows = is_plain.then(|| Box::new(std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j)))));
        let log_law = law.iter().map(|share| share.ln()).collect();
        let shifts = Shifts::new(ends.len(), |piece| {
            neighbours[listed_before(&ends, piece.start)..listed_before(&ends, piece.end)]
                .iter()
                .map(|&[other, _]| other as Vertex)
        });
        Ok(Self { count, log_law, log_kernels, kernel_of, plain_rows, neighbours, ends, shifts })
    }

    #[inline(always)]
    pub fn around(&self, vertex: Vertex) -> &[[u32; 2]] {
        let own = &self.neighbours[listed_before(&self.ends, vertex)..self.ends[vertex]];
        // The moves go through the vertices in order, but skip some.
        memory::prefetch(own, 512);
        own
    }

    #[inline(always)]
    pub fn at(&self, kernel: u32, i: u8, j: u8) -> f64 {
        self.log_kernels[kernel as usize + usize::from(i) * self.count + usize::from(j)]
    }

    /// The logarithm of the chance that an edge between equal states of the pair is closed.
    pub fn closed(&self, kernel: u32, [i, j]: [u8; 2]) -> f64 {
        self.at(kernel, i, j) - (self.at(kernel, i, i) + self.at(kernel, j, j)) / 2.0
    }

    /// What a neighbour in the state `k` adds to the log-odds of the first of the pair.
    #[inline(always)]
    pub fn field(&self, kernel: u32, [i, j]: [u8; 2], k: u8) -> f64 {
        if k == i || k == j {
            (self.at(kernel, i, i) - self.at(kernel, j, j)) / 2.0
        } else {
            self.at(kernel, i, k) - self.at(kernel, j, k)
        }
    }
}

/// How many neighbours are listed before those of a vertex.
#[inline(always)]
fn listed_before(ends: &[usize], vertex: Vertex) -> usize {
    vertex.checked_sub(1).map_or(0, |last| ends[last])
}

/// `first` plus a term for each neighbour. The usual degrees get no loop.
#[inline(always)]
pub(crate) fn sum_over(neighbours: &[[u32; 2]], first: f64, term: impl Fn(&[u32; 2]) -> f64) -> f64 {
    match neighbours {
        [a, b, c, d] => (first + term(a) + term(b)) + (term(c) + term(d)),
        [a, b, c, d, e, f] => (first + term(a) + term(b)) + (term(c) + term(d)) + (term(e) + term(f)),
        others => others.iter().map(term).fold(first, |sum, term| sum + term),
    }
}
