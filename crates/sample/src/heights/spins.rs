//! The spins of integer heights, and their mirrors.
//!
//! A mirror is h ↦ 2c − h, for a *level* c that is whole or halfway between. An edge is open if its bridge misses c,
//! which has the chance 1 − exp(−2(h_x − c)(h_y − c)/t) if that is positive.
//!
//! The line has no uniform mirror, so the level is drawn around the height at one end of a uniform edge. Its chance
//! depends only on the distances |h_x − c|, which no reflection in c changes. So the way back is as likely, and no
//! cluster need be held.
//!
//! Both kinds of level are needed. One halfway between moves steps, and changes parities. A whole one has no bonds on
//! its own terrace, so it turns each hill on that into a valley or leaves it, which cures critical slowing down.

use crate::markov::Spins;
use crate::moments::BLOCKS_A_PIECE;
use crate::sweep::Mirrored;
use crate::terrain::boundary_range;
use crate::updates::Turnable;
use crate::{Start, State};
use cablefield_bridge::keep_open_by_exponents;
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Blocks, Gathered, Graph, Vertex};
use cablefield_numerics::{Bits, Key, Result, Stream, bits, ensure, memory, sum, threads, vectorized};
use fearless_simd::{f64x8, mask64x8, prelude::*};

/// A level is drawn within about this many √t of a height, t being the duration of the edge that was chosen.
const AIM: f64 = 0.5;

pub(crate) struct Heights {
    graph: Graph,
    beta: f64,
    /// They are whole, but for those of the boundary.
    pub heights: Vec<f64>,
}

/// Working space for one block.
pub(crate) struct Room {
    ends: Gathered<f64>,
    exponents: [f32; BLOCK],
}

impl Default for Room {
    fn default() -> Self {
        Self { ends: Gathered::default(), exponents: [0.0; BLOCK] }
    }
}

/// The nearest whole number, with 0 in place of −0.
fn whole(value: f64) -> f64 {
    value.round() + 0.0
}

impl Heights {
    pub(super) fn start<'a>(graph: &Graph, beta: f64, start: Start<'a>) -> Result<(Self, &'a [u8])> {
        let vertices = graph.vertex_count();
        let mut rest = &[][..];
        let mut heights = match start {
            Start::Saved(bytes) => {
                ensure!(bytes.len() >= 8 * vertices, "the saved chain is not one of this graph");
                let (own, tuning) = bytes.split_at(8 * vertices);
                rest = tuning;
                memory::collect(own.as_chunks().0.iter().map(|word| whole(f64::from_le_bytes(*word))))
            }
            Start::Cold => memory::filled(graph.boundary().first().map_or(0.0, |entry| whole(entry.1)), vertices),
            Start::Hot(key) => {
                // No law is uniform on the line. These reach beyond the boundary's values, by more than an edge allows.
                let [lowest, highest] = boundary_range(graph);
                let margin = 1.0 + 2.0 * (graph.lengths().median / beta).sqrt();
                let width = highest - lowest + 2.0 * margin;
                memory::collect((0..vertices as u64).map(|vertex| whole(lowest - margin + width * key.uniform(vertex))))
            }
            Start::Aligned(spin) => {
                ensure!(spin.len() == 1, "a height is one number, not {}", spin.len());
                memory::filled(whole(spin[0]), vertices)
            }
            Start::Values(values) => {
                ensure!(values.len() == vertices, "there are {} values for {vertices} vertices", values.len());
                memory::collect(values.iter().copied().map(whole))
            }
        };
        ensure!(
            heights.iter().all(|height| height.is_finite()),
            "a chain cannot start from heights that are not finite"
        );
        graph.boundary().iter().for_each(|&(vertex, value)| heights[vertex] = value);
        Ok((Self { graph: graph.clone(), beta, heights }, rest))
    }

    /// The level that is whole, or else halfway between, and nearest to the height at a vertex plus an offset.
    fn level_near(&self, vertex: Vertex, offset: f64, is_whole: bool) -> f64 {
        // A small offset would be lost if it were added to a great height.
        let base = whole(self.heights[vertex]);
        let beyond = (self.heights[vertex] - base) + offset;
        base + if is_whole { beyond.round() } else { beyond.floor() + 0.5 }
    }

    /// The logarithm of the chance that a bridge meets a level, if that is negative.
    #[inline(always)]
    fn exponent(level: f64, [tail, head]: [f64; 2], stiffness: f64) -> f64 {
        (tail - level) * (head - level) * (-2.0 * stiffness)
    }
}

impl Spins for Heights {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn state(&self) -> State<'_> {
        State::Heights(&self.heights)
    }

    fn values(&self) -> Vec<f64> {
        memory::copy(&self.heights)
    }

    /// The heights, as little-endian doubles.
    fn save(&self) -> Vec<u8> {
        memory::collect(self.heights.iter().flat_map(|height| height.to_le_bytes()))
    }

    fn log_weight(&self, other: &Self) -> f64 {
        let graph = &self.graph;
        let mut room = Gathered::default();
        let of_block = |block| {
            let [tails, heads] = graph.gather(block, &other.heights, &mut room);
            let edges = graph.edges_of(block);
            let lengths = graph.lengths_of(block);
            let mut terms = [0.0; BLOCK];
            bits::for_each(&edges, |slot| terms[slot] = (heads[slot] - tails[slot]).powi(2) / lengths[slot]);
            sum(&terms[..bits::extent(&edges)])
        };
        -self.beta / 2.0 * (0..graph.block_count()).map(of_block).sum::<f64>()
    }

    fn is_linear_in_beta(&self) -> bool {
        true
    }

    fn exchange(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.heights, &mut other.heights);
    }
}

impl Mirrored for Heights {
    /// Its level.
    type Mirror = f64;
    type Room = Room;

    /// The first level is of either kind, and each later one is of the other kind than the last.
    fn uniform_mirror(&self, earlier: &[f64], rng: &mut Stream) -> f64 {
        let is_whole = earlier.last().map_or_else(|| rng.uniform() < 0.5, |last| last.fract() != 0.0);
        let Ok(edge) = self.graph.edge(rng.below(self.graph.edge_count().max(1))) else { return 0.0 };
        let vertex = self.graph.ends(edge)[rng.below(2)];
        let scale = AIM * (self.graph.length(edge) / self.beta).sqrt();
        self.level_near(vertex, scale * rng.normal(), is_whole)
    }

    fn keep_open(&self, &level: &f64, block: usize, room: &mut Room, key: Key, open: &mut BlockMask) {
        let [tails, heads] = self.graph.gather(block, &self.heights, &mut room.ends);
        let lengths = self.graph.lengths_of(block);
        let exponents = &mut room.exponents[..tails.len()];
        let slots = exponents.iter_mut().zip(tails.iter().zip(heads));
        let beta = self.beta;
        if self.graph.unit_lattice().is_some() {
            vectorized!(_ => for (exponent, (&tail, &head)) in slots {
                *exponent = Self::exponent(level, [tail, head], beta) as f32;
            });
        } else {
            vectorized!(_ => for ((exponent, (&tail, &head)), &length) in slots.zip(lengths) {
                *exponent = Self::exponent(level, [tail, head], beta / length) as f32;
            });
        }
        let rule = |slot: usize, u| u > Self::exponent(level, [tails[slot], heads[slot]], beta / lengths[slot]).exp();
        keep_open_by_exponents([exponents, exponents], key, open, rule);
    }

    fn has_screen(&self) -> bool {
        true
    }

    fn is_open(&self, &level: &f64, ends: [Vertex; 2], length: f64, u: f64) -> bool {
        u > Self::exponent(level, ends.map(|end| self.heights[end]), self.beta / length).exp()
    }

    fn flip(&mut self, &level: &f64, flipped: &Bits) {
        let size = self.heights.len();
        let words = flipped.words().chunks(BLOCKS_A_PIECE * BLOCK_WORDS);
        let pieces = self.heights.chunks_mut(BLOCKS_A_PIECE * BLOCK).zip(words);
        threads::map(size, pieces, |(heights, flipped)| vectorized!(simd => flip(simd, heights, flipped, level)));
    }

    fn flip_one(&mut self, &level: &f64, vertex: Vertex) {
        self.heights[vertex] = (level - self.heights[vertex]) + level;
    }
}

#[inline(always)]
fn flip<S: Simd>(simd: S, heights: &mut [f64], flipped: &[u64], level: f64) {
    let (whole_words, rest) = heights.as_chunks_mut::<64>();
    let level_x8 = f64x8::splat(simd, level);
    for (heights, &word) in whole_words.iter_mut().zip(flipped) {
        if word == 0 {
            continue;
        }
        for (k, heights) in heights.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let old = f64x8::load_array_ref(simd, heights);
            mask64x8::from_bitmask(simd, word >> (8 * k)).select((level_x8 - old) + level_x8, old).store_array(heights);
        }
    }
    bits::indices(&flipped[whole_words.len()..]).for_each(|vertex| rest[vertex] = (level - rest[vertex]) + level);
}

impl Turnable for Heights {
    /// A whole number to add.
    type Turn = f64;

    const WIDEST_TURN: f64 = f64::INFINITY;

    fn turn(&self, _: Vertex, shift: f64, rng: &mut Stream) -> f64 {
        (shift + rng.uniform()).floor()
    }

    fn cost(&self, &shift: &f64, [inside, outside]: [Vertex; 2], length: f64) -> f64 {
        self.beta / length * shift * (self.heights[inside] - self.heights[outside] + shift / 2.0)
    }

    fn apply_turn(&mut self, &shift: &f64, vertex: Vertex) {
        self.heights[vertex] += shift;
    }
}
