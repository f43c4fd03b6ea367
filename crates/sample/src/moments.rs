//! Sums of cosines and sines over the vertices and the edges.
//!
//! They work in single precision, on 1 − cos of small angles. So their relative error, about 1e-7, is on the
//! fluctuations, however cold the field.

use cablefield_bridge::{Angle, radians};
use cablefield_graph::{BLOCK, Blocks, Gathered, Graph};
use cablefield_numerics::vector::{sine, versine};
use cablefield_numerics::{threads, vectorized};
use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};

/// Threads take this many blocks at a time, and the partial sums are added in order.
pub const BLOCKS_A_PIECE: usize = 32;

/// Σ (cos θ, sin θ).
pub fn magnetisation(angles: &[Angle]) -> [f64; 2] {
    let Some(&reference) = angles.first() else { return [0.0; 2] };
    let sums = threads::map(angles.len(), angles.chunks(BLOCKS_A_PIECE * BLOCK), |piece| {
        let mut sums = [0.0; 2];
        vectorized!(simd => for block in piece.chunks(BLOCK) {
            let [mut versines, mut sines] = [f32x16::splat(simd, 0.0); 2];
            let (whole, rest) = block.as_chunks::<16>();
            let mut padded = [reference; 16];
            padded[..rest.len()].copy_from_slice(rest);
            for angles in whole.iter().chain([&padded]) {
                let angles = u32x16::load_array_ref(simd, angles) - reference;
                versines += versine(angles);
                sines += sine(angles);
            }
            sums[0] += f64::from(versines.reduce_sum());
            sums[1] += f64::from(sines.reduce_sum());
        });
        sums
    });
    let along = angles.len() as f64 - sums.iter().map(|[versines, _]| versines).sum::<f64>();
    let across: f64 = sums.iter().map(|[_, sines]| sines).sum();
    let (sin, cos) = radians(reference).sin_cos();
    [along * cos - across * sin, along * sin + across * cos]
}

/// The mean of 1 − cos(θ_x − θ_y) over the edges; 0 if there are none.
pub fn mean_versine(graph: &Graph, angles: &[Angle]) -> f64 {
    let blocks = graph.block_count();
    let pieces = (0..blocks).step_by(BLOCKS_A_PIECE);
    let sums = threads::map_with(angles.len(), pieces, Gathered::default, |room, first| {
        let mut total = 0.0;
        vectorized!(simd => for block in first..blocks.min(first + BLOCKS_A_PIECE) {
            let [tails, heads] = graph.gather(block, angles, room);
            let edges = graph.edges_of(block);
            let mut sum = f32x16::splat(simd, 0.0);
            for (k, (tails, heads)) in tails.as_chunks::<16>().0.iter().zip(heads.as_chunks::<16>().0).enumerate() {
                let exist = mask32x16::from_bitmask(simd, edges[k / 4] >> (16 * (k % 4)));
                let apart = u32x16::load_array_ref(simd, tails) - u32x16::load_array_ref(simd, heads);
                sum += versine(exist.select(apart, u32x16::splat(simd, 0)));
            }
            total += f64::from(sum.reduce_sum());
        });
        total
    });
    sums.iter().sum::<f64>() / graph.edge_count().max(1) as f64
}

/// Adds to each slot's sum the square of the difference between the values at its ends.
pub fn add_squared_differences(sums: &mut [f64], [tails, heads]: [&[f64]; 2]) {
    vectorized!(_ => for (sum, (tail, head)) in sums.iter_mut().zip(tails.iter().zip(heads)) {
        *sum += (tail - head) * (tail - head);
    });
}

/// Sets |σ_x − σ_y|² at each slot of a block, from the components of the spins, and returns the number of slots.
pub fn squared_chords(
    graph: &Graph,
    block: usize,
    parts: &[Vec<f64>],
    room: &mut Gathered<f64>,
    chords: &mut [f32; BLOCK],
) -> usize {
    let mut slots = 0;
    for (index, part) in parts.iter().enumerate() {
        let [tails, heads] = graph.gather(block, part, room);
        slots = tails.len();
        vectorized!(_ => for (chord, (tail, head)) in chords.iter_mut().zip(tails.iter().zip(heads)) {
            *chord = if index == 0 { 0.0 } else { *chord } + ((tail - head) as f32).powi(2);
        });
    }
    slots
}
