//! The paper's sweep: open the edges, and reflect with probability ½ each cluster that does not touch the boundary.

use super::Villain;
use crate::moments::BLOCKS_A_PIECE;
use cablefield_bridge::Angle;
use cablefield_graph::{BLOCK, BLOCK_WORDS, Components, Gathered, Graph};
use cablefield_numerics::vector::sine;
use cablefield_numerics::{Bits, Key, bits, threads, vectorized};
use fearless_simd::{i32x16, mask32x16, prelude::*, u32x16};

/// The working space of the sweep. It keeps the last clusters, for estimators.
pub(super) struct Reflector {
    open: Bits,
    clusters: Components,
    flipped: Bits,
}

impl Reflector {
    pub fn new(graph: &Graph) -> Self {
        Self { open: graph.no_edges(), clusters: Components::default(), flipped: Bits::new(graph.vertex_count()) }
    }

    /// One sweep with the mirror θ ↦ `mirror` − θ.
    pub fn reflect(&mut self, model: &Villain, angles: &mut [Angle], mirror: Angle, key: Key) {
        let (graph, bonds, size, bond_key) = (&model.graph, model.bonds(), angles.len(), key.named("bonds"));
        let pieces = self.open.words_mut().as_chunks_mut::<BLOCK_WORDS>().0.chunks_mut(BLOCKS_A_PIECE).enumerate();
        threads::map_with(size, pieces, Gathered::default, |room, (piece, masks)| {
            for (open, block) in masks.iter_mut().zip(piece * BLOCKS_A_PIECE..) {
                *open = graph.edges_of(block);
                let ends = graph.gather(block, angles, room);
                bonds.keep_open(mirror, ends, graph.lengths_of(block), bond_key.with(block as u64), open);
            }
        });
        self.clusters.relabel(graph, &self.open);
        self.clusters.toss_coins(key.named("coins"), graph.boundary_mask(), &mut self.flipped);
        let pieces =
            angles.chunks_mut(BLOCKS_A_PIECE * BLOCK).zip(self.flipped.words().chunks(BLOCKS_A_PIECE * BLOCK_WORDS));
        threads::map(size, pieces, |(angles, flipped)| vectorized!(simd => flip(simd, angles, flipped, mirror)));
    }

    /// Σ over the last clusters of (Σ over its spins of their projection on the normal of the last `mirror`)².
    pub fn squared_projections(&mut self, angles: &[Angle], mirror: Angle) -> f64 {
        const SCALE: f32 = (1 << 20) as f32;
        let sum = self.clusters.sum_of_squared_totals(|first, weights| {
            let (whole, rest) = angles[first..][..weights.len()].as_chunks::<16>();
            let (weights, last_weights) = weights.as_chunks_mut::<16>();
            let (mut padded, mut spare) = ([0; 16], [0; 16]);
            padded[..rest.len()].copy_from_slice(rest);
            vectorized!(simd => for (angles, weights) in whole.iter().zip(weights).chain([(&padded, &mut spare)]) {
                let projection = sine(u32x16::load_array_ref(simd, angles) - mirror / 2) * SCALE;
                projection.round_ties_even().to_int::<i32x16<_>>().store_array(weights);
            });
            last_weights.copy_from_slice(&spare[..rest.len()]);
        });
        sum / f64::from(SCALE * SCALE)
    }
}

#[inline(always)]
fn flip<S: Simd>(simd: S, angles: &mut [Angle], flipped: &[u64], mirror: Angle) {
    let (whole, rest) = angles.as_chunks_mut::<64>();
    for (angles, &word) in whole.iter_mut().zip(flipped) {
        for (k, angles) in angles.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let old = u32x16::load_array_ref(simd, angles);
            mask32x16::from_bitmask(simd, word >> (16 * k))
                .select(u32x16::splat(simd, mirror) - old, old)
                .store_array(angles);
        }
    }
    bits::indices(&flipped[whole.len()..]).for_each(|vertex| rest[vertex] = mirror.wrapping_sub(rest[vertex]));
}
