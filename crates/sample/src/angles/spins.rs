//! The spins of a model of angles. A mirror is θ ↦ m − θ.

use super::AngleLaw;
use crate::markov::Spins;
use crate::moments::BLOCKS_A_PIECE;
use crate::sweep::{Mirrored, PROJECTION_SCALE, Round};
use crate::updates::{Planar, Turnable};
use crate::{Start, State};
use cablefield_bridge::{Angle, radians, to_angle, wrap};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Blocks, Gathered, Graph, Vertex, pick};
use cablefield_numerics::vector::sine;
use cablefield_numerics::{Bits, Key, Result, Stream, bits, ensure, memory, sum, threads, vectorized};
use fearless_simd::{i32x16, mask32x16, prelude::*, u32x16};
use std::borrow::Cow;

const HALF_TURN: Angle = 1 << 31;

pub(crate) struct Angles {
    law: AngleLaw,
    angles: Vec<Angle>,
    /// It is saved with the angles, whether or not the chain has spin waves.
    pub sweeps_since_wave: u32,
}

impl Angles {
    /// These angles as they are, even on the boundary.
    pub(super) fn new(law: &AngleLaw, angles: Vec<Angle>) -> Self {
        Self { law: law.clone(), angles, sweeps_since_wave: 0 }
    }

    pub(super) fn start<'a>(law: &AngleLaw, start: Start<'a>) -> Result<(Self, &'a [u8])> {
        let boundary = law.graph.boundary();
        let vertices = law.graph.vertex_count();
        let mut spins = Self::new(law, memory::zeros(vertices));
        let angles = &mut spins.angles;
        let mut rest = &[][..];
        match start {
            Start::Saved(bytes) => {
                let words = bytes.as_chunks().0;
                ensure!(words.len() > vertices, "the saved chain is not one of this graph");
                angles.iter_mut().zip(words).for_each(|(angle, word)| *angle = u32::from_le_bytes(*word));
                spins.sweeps_since_wave = u32::from_le_bytes(words[vertices]);
                rest = words[vertices + 1..].as_flattened();
            }
            Start::Cold => angles.fill(boundary.first().map_or(0, |entry| to_angle(entry.1))),
            Start::Hot(key) => {
                angles.iter_mut().zip(0..).for_each(|(angle, vertex)| *angle = key.bits(vertex) as Angle)
            }
            Start::Aligned(spin) => {
                ensure!(spin.len() == 1, "an angle is one number, not {}", spin.len());
                angles.fill(to_angle(spin[0]));
            }
            Start::Values(values) => {
                ensure!(values.len() == vertices, "there are {} values for {vertices} vertices", values.len());
                angles.iter_mut().zip(values).for_each(|(angle, &value)| *angle = to_angle(value));
            }
        }
        boundary.iter().for_each(|&(vertex, value)| spins.angles[vertex] = to_angle(value));
        Ok((spins, rest))
    }

    /// Gives each vertex the angle that `source` has at its place.
    pub(super) fn pick(&mut self, source: &Self, places: &[u32]) {
        pick(&mut self.angles, &source.angles, places);
        self.sweeps_since_wave = source.sweeps_since_wave;
    }
}

impl Spins for Angles {
    fn graph(&self) -> &Graph {
        &self.law.graph
    }

    fn beta(&self) -> f64 {
        self.law.beta
    }

    fn state(&self) -> State<'_> {
        State::Angles(&self.angles)
    }

    fn values(&self) -> Vec<f64> {
        let mut values = memory::zeros(self.angles.len());
        vectorized!(_ => values.iter_mut().zip(&self.angles).for_each(|(value, &angle)| *value = radians(angle)));
        self.graph().boundary().iter().for_each(|&(vertex, value)| values[vertex] = wrap(value));
        values
    }

    /// The angles and the sweeps since the last spin wave, as little-endian 32-bit words.
    fn save(&self) -> Vec<u8> {
        memory::collect(self.angles.iter().chain([&self.sweeps_since_wave]).flat_map(|word| word.to_le_bytes()))
    }

    fn log_weight(&self, other: &Self) -> f64 {
        let graph = self.graph();
        let mut room = Gathered::default();
        let of_block = |block| {
            let [tails, heads] = graph.gather(block, &other.angles, &mut room);
            let mut terms = [0.0; BLOCK];
            bits::for_each(&graph.edges_of(block), |slot| terms[slot] = radians(heads[slot].wrapping_sub(tails[slot])));
            let terms = &mut terms[..bits::extent(&graph.edges_of(block))];
            self.law.weight.replace_by_energies(terms, graph.lengths_of(block), self.law.beta);
            -sum(terms)
        };
        (0..graph.block_count()).map(of_block).sum()
    }

    fn is_linear_in_beta(&self) -> bool {
        self.law.weight.is_xy()
    }

    fn exchange(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.angles, &mut other.angles);
    }
}

impl Mirrored for Angles {
    type Mirror = Angle;
    type Room = Gathered<Angle>;

    fn uniform_mirror(&self, earlier: &[Angle], rng: &mut Stream) -> Angle {
        earlier.first().map_or_else(|| rng.bits() as Angle, |first| first ^ HALF_TURN)
    }

    fn keep_open(&self, &mirror: &Angle, block: usize, room: &mut Self::Room, key: Key, open: &mut BlockMask) {
        let ends = self.graph().gather(block, &self.angles, room);
        self.law.bonds(block).keep_open(mirror, ends, self.graph().lengths_of(block), key, open);
    }

    fn has_screen(&self) -> bool {
        self.law.bonds(0).has_screen()
    }

    fn is_open(&self, &mirror: &Angle, [a, b]: [Vertex; 2], length: f64, u: f64) -> bool {
        self.law.bonds(0).is_open(mirror, self.angles[a], self.angles[b], length, u)
    }

    fn flip(&mut self, &mirror: &Angle, flipped: &Bits) {
        let size = self.angles.len();
        let words = flipped.words().chunks(BLOCKS_A_PIECE * BLOCK_WORDS);
        let pieces = self.angles.chunks_mut(BLOCKS_A_PIECE * BLOCK).zip(words);
        threads::map(size, pieces, |(angles, flipped)| vectorized!(simd => flip(simd, angles, flipped, mirror)));
    }

    fn flip_one(&mut self, mirror: &Angle, vertex: Vertex) {
        self.angles[vertex] = mirror.wrapping_sub(self.angles[vertex]);
    }
}

impl Round for Angles {
    fn aimed_mirror(&self, vertex: Vertex, scale: f64, rng: &mut Stream) -> Angle {
        self.angles[vertex].wrapping_add(to_angle(scale * rng.normal())).wrapping_mul(2)
    }

    fn boundary_mirror(&self, rng: &mut Stream) -> Angle {
        let boundary = self.graph().boundary();
        self.angles[boundary[rng.below(boundary.len())].0].wrapping_mul(2)
    }

    fn project(&self, &mirror: &Angle, first: Vertex, projections: &mut [i32]) {
        let (whole, rest) = self.angles[first..][..projections.len()].as_chunks::<16>();
        let (projections, last_projections) = projections.as_chunks_mut::<16>();
        let (mut padded, mut spare) = ([0; 16], [0; 16]);
        padded[..rest.len()].copy_from_slice(rest);
        vectorized!(simd => for (angles, projections) in whole.iter().zip(projections).chain([(&padded, &mut spare)]) {
            let projection = sine(u32x16::load_array_ref(simd, angles) - mirror / 2) * PROJECTION_SCALE;
            projection.round_ties_even().to_int::<i32x16<_>>().store_array(projections);
        });
        last_projections.copy_from_slice(&spare[..rest.len()]);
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

impl Planar for Angles {
    fn angles(&self) -> Cow<'_, [Angle]> {
        Cow::from(&self.angles)
    }

    fn turn_each(&mut self, turns: &[f64]) {
        threads::for_each_piece(&mut self.angles, |first, angles| {
            vectorized!(_ => for (angle, &turn) in angles.iter_mut().zip(&turns[first..]) {
                *angle = angle.wrapping_add(to_angle(turn));
            });
        });
    }
}

impl Turnable for Angles {
    type Turn = Angle;

    fn turn(&self, _: Vertex, angle: f64, _: &mut Stream) -> Angle {
        to_angle(angle)
    }

    fn cost(&self, &turn: &Angle, [inside, outside]: [Vertex; 2], length: f64) -> f64 {
        let apart = self.angles[inside].wrapping_sub(self.angles[outside]);
        let energy = |apart: Angle| self.law.weight.energy(length / self.law.beta, radians(apart));
        energy(apart.wrapping_add(turn)) - energy(apart)
    }

    fn apply_turn(&mut self, &turn: &Angle, vertex: Vertex) {
        self.angles[vertex] = self.angles[vertex].wrapping_add(turn);
    }
}
