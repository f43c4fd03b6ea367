//! The spins at the vertices, which the edges of a field run between.

use super::AllMinima;
use cablefield_bridge::{Band, Space, wrap};
use cablefield_graph::{BLOCK, Blocks, Edge, Graph, Slotted, Vertex};
use cablefield_numerics::{Bits, bits, memory, threads, vectorized};
use cablefield_sample::{Kind, Model};
use fearless_simd::{f64x8, prelude::*};
use std::sync::Arc;

/// Spins at the vertices of a graph. Clones share them.
#[derive(Clone)]
pub struct Vertices {
    pub graph: Graph,
    pub kind: Kind,
    pub space: Space,
    pub beta: f64,
    /// [`Kind::width`] numbers for each vertex.
    pub spins: Arc<Vec<f64>>,
    /// The coordinate of each spin. But for vectors, these are the spins.
    pub values: Arc<Vec<f64>>,
}

impl Vertices {
    pub fn new(model: &(impl Model + ?Sized), spins: Vec<f64>) -> Self {
        let kind = model.kind();
        let spins = Arc::new(spins);
        let values = match kind {
            Kind::Vectors { width, .. } => {
                Arc::new(memory::collect(spins.chunks(width).map(|spin| kind.coordinate(spin))))
            }
            _ => spins.clone(),
        };
        Self { graph: model.graph().clone(), kind, space: kind.space(), beta: model.beta(), spins, values }
    }

    #[inline]
    pub fn spin(&self, vertex: Vertex) -> &[f64] {
        &self.spins[vertex * self.kind.width()..][..self.kind.width()]
    }

    /// The spins at the tail and at the head.
    #[inline]
    pub fn ends(&self, edge: Edge) -> [&[f64]; 2] {
        self.graph.ends(edge).map(|end| self.spin(end))
    }

    /// The values at the tail and at the head.
    #[inline]
    pub fn end_values(&self, edge: Edge) -> [f64; 2] {
        self.graph.ends(edge).map(|end| self.values[end])
    }

    /// The head's value less the tail's; on the circle, the shorter way round.
    pub fn shortest_rise(&self, edge: Edge) -> f64 {
        let [tail, head] = self.end_values(edge);
        self.space.report(head - tail)
    }

    /// Makes a spin what users see: a lifted angle is taken to (−π, π].
    #[inline]
    pub fn report(&self, spin: &mut [f64]) {
        if self.kind == Kind::Angles {
            spin[0] = wrap(spin[0]);
        }
    }

    /// The vertices whose values lie in `band`.
    pub fn lying_in(&self, band: Band) -> Bits {
        const WORDS_A_TASK: usize = 512;
        let space = self.space;
        let mut inside = Bits::new(self.values.len());
        let tasks = inside.words_mut().chunks_mut(WORDS_A_TASK).zip(self.values.chunks(64 * WORDS_A_TASK));
        threads::map(self.values.len(), tasks, |(words, values)| {
            let (whole, rest) = values.as_chunks::<64>();
            vectorized!(simd => for (word, values) in words.iter_mut().zip(whole) {
                for (k, values) in values.as_chunks::<8>().0.iter().enumerate() {
                    *word |= space.holds_x8(band, f64x8::load_array_ref(simd, values)) << (8 * k);
                }
            });
            for (k, &value) in rest.iter().enumerate() {
                if space.holds(band, value) {
                    bits::insert(words, 64 * whole.len() + k);
                }
            }
        });
        inside
    }

    /// The `minimum` of each edge. It is asked in order.
    pub fn minima_by(&self, minimum: impl Fn(Edge) -> f64) -> AllMinima {
        let mut minima = memory::filled(f64::NEG_INFINITY, self.graph.block_count() * BLOCK);
        for (block, own) in minima.chunks_mut(BLOCK).enumerate() {
            memory::check();
            bits::for_each(&self.graph.edges_of(block), |slot| own[slot] = minimum(Edge::of(block, slot)));
        }
        Arc::new(minima)
    }

    /// The edges with both ends `inside` one of `bands` of which `stays` holds. It is asked band by band, in order.
    pub fn edges_where(&self, bands: &[Band], inside: &[Bits], stays: impl Fn(Edge, Band) -> bool) -> Bits {
        let mut open = self.graph.no_edges();
        for (&band, inside) in bands.iter().zip(inside) {
            for block in 0..self.graph.block_count() {
                bits::for_each(&self.graph.edges_within(block, inside), |slot| {
                    let edge = Edge::of(block, slot);
                    open.words_mut()[edge.index() / 64] |= u64::from(stays(edge, band)) << (slot % 64);
                });
            }
        }
        open
    }
}
