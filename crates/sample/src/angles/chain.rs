//! The chain of a model of angles. A mirror is θ ↦ m − θ.

use super::Rule;
use super::spin_wave::SpinWaves;
use crate::moments::BLOCKS_A_PIECE;
use crate::sweep::{PROJECTION_SCALE, Spins, Sweep, estimates_well};
use crate::wolff::Wolff;
use crate::{Chain, Start, State, Update};
use cablefield_bridge::{Angle, radians, to_angle, wrap};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Gathered, Graph, Vertex};
use cablefield_numerics::vector::sine;
use cablefield_numerics::{Bits, Key, Result, Stream, bits, ensure, memory, threads, vectorized};
use fearless_simd::{i32x16, mask32x16, prelude::*, u32x16};

pub(super) struct Angles {
    pub rule: Rule,
    pub angles: Vec<Angle>,
}

impl Spins for Angles {
    type Mirror = Angle;
    type Room = Gathered<Angle>;

    fn graph(&self) -> &Graph {
        &self.rule.graph
    }

    fn mirror(&self, aim: Option<(Vertex, f64)>, rng: &mut Stream) -> Angle {
        match aim {
            Some((vertex, scale)) => self.angles[vertex].wrapping_add(to_angle(scale * rng.normal())).wrapping_mul(2),
            None => rng.bits() as Angle,
        }
    }

    fn keep_open(&self, &mirror: &Angle, block: usize, room: &mut Self::Room, key: Key, open: &mut BlockMask) {
        let ends = self.graph().gather(block, &self.angles, room);
        self.rule.bonds().keep_open(mirror, ends, self.graph().lengths_of(block), key, open);
    }

    fn has_screen(&self) -> bool {
        self.rule.bonds().has_screen()
    }

    fn is_open(&self, &mirror: &Angle, [a, b]: [Vertex; 2], length: f64, u: f64) -> bool {
        self.rule.bonds().is_open(mirror, self.angles[a], self.angles[b], length, u)
    }

    fn flip(&mut self, &mirror: &Angle, flipped: &Bits) {
        let (size, words) = (self.angles.len(), flipped.words().chunks(BLOCKS_A_PIECE * BLOCK_WORDS));
        let pieces = self.angles.chunks_mut(BLOCKS_A_PIECE * BLOCK).zip(words);
        threads::map(size, pieces, |(angles, flipped)| vectorized!(simd => flip(simd, angles, flipped, mirror)));
    }

    fn flip_one(&mut self, mirror: &Angle, vertex: Vertex) {
        self.angles[vertex] = mirror.wrapping_sub(self.angles[vertex]);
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

/// The projections of angles on the normal of a mirror, as the estimator wants them.
fn project(angles: &[Angle], mirror: Angle, weights: &mut [i32]) {
    let (whole, rest) = angles[..weights.len()].as_chunks::<16>();
    let (weights, last_weights) = weights.as_chunks_mut::<16>();
    let (mut padded, mut spare) = ([0; 16], [0; 16]);
    padded[..rest.len()].copy_from_slice(rest);
    vectorized!(simd => for (angles, weights) in whole.iter().zip(weights).chain([(&padded, &mut spare)]) {
        let projection = sine(u32x16::load_array_ref(simd, angles) - mirror / 2) * PROJECTION_SCALE;
        projection.round_ties_even().to_int::<i32x16<_>>().store_array(weights);
    });
    last_weights.copy_from_slice(&spare[..rest.len()]);
}

pub(super) struct AngleChain {
    spins: Angles,
    update: Update,
    sweep: Sweep,
    /// The Villain model has spin waves in the cold, and the others aimed mirrors.
    is_villain: bool,
    waves: Option<SpinWaves>,
    wolff: Wolff,
}

impl AngleChain {
    pub fn new(rule: &Rule, start: Start, update: Update, is_villain: bool) -> Result<Self> {
        let (graph, vertices, has_waves) =
            (&rule.graph, rule.graph.vertex_count(), is_villain && update == Update::Auto);
        let bytes =
            if update == Update::Auto { 26.0 } else { 10.0 } * vertices as f64 + graph.edge_count() as f64 / 8.0;
        memory::require(bytes, "a chain on this graph")?;
        let mut wolff = Wolff::default();
        let mut waves = if has_waves { SpinWaves::if_useful(graph, rule.beta)? } else { None };
        let mut angles = memory::zeros(vertices);
        match start {
            Start::Saved(bytes) => {
                let mut words = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
                ensure!(words.len() > vertices, "the saved chain is not one of this graph");
                angles.iter_mut().zip(&mut words).for_each(|(angle, word)| *angle = word);
                let phase = words.next().unwrap_or(0);
                waves.iter_mut().for_each(|waves| waves.phase = phase);
                wolff.clusters_a_sweep.extend(words);
            }
            Start::Cold => angles.fill(graph.boundary().first().map_or(0, |entry| to_angle(entry.1))),
            Start::Hot(key) => {
                angles.iter_mut().zip(0..).for_each(|(angle, vertex)| *angle = key.bits(vertex) as Angle)
            }
            Start::Values(values) => {
                ensure!(values.len() == vertices, "there are {} values for {vertices} vertices", values.len());
                angles.iter_mut().zip(values).for_each(|(angle, &value)| *angle = to_angle(value));
            }
        }
        graph.boundary().iter().for_each(|&(vertex, value)| angles[vertex] = to_angle(value));
        Ok(Self {
            spins: Angles { rule: rule.clone(), angles },
            update,
            sweep: Sweep::new(graph),
            is_villain,
            waves,
            wolff,
        })
    }

    fn advance(&mut self, key: Key, estimate: bool) -> Option<f64> {
        let Self { spins, sweep, .. } = self;
        let (mirror, beta) = (spins.mirror(None, &mut key.named("mirror").stream()), spins.rule.beta);
        match self.update {
            Update::Clusters => sweep.reflect(spins, &mirror, key),
            Update::Wolff => self.wolff.sweep(spins, sweep, key),
            Update::Auto => {
                // The estimates of two mirrors at right angles add up to one of |M|².
                let (estimate, mut squares) = (estimate && estimates_well(spins.graph(), beta), 0.0);
                for (turn, mirror) in [mirror, mirror ^ (1 << 31)].into_iter().enumerate() {
                    sweep.reflect(spins, &mirror, key.with(turn as u64));
                    if estimate {
                        squares += sweep
                            .squared_projections(|first, weights| project(&spins.angles[first..], mirror, weights));
                    }
                }
                if !self.is_villain {
                    sweep.reflect_aimed(spins, beta, key);
                } else if let Some(waves) = &mut self.waves {
                    if let Some(sectors) = &waves.sectors {
                        sweep.reflect(spins, &sectors.mirror(&spins.angles, key.named("fold")), key.with(2));
                    }
                    waves.redraw_if_due(&spins.rule, &mut spins.angles, key.named("spin wave"));
                }
                return estimate.then_some(squares);
            }
        }
        None
    }
}

impl Chain for AngleChain {
    fn step(&mut self, key: Key) {
        self.advance(key, false);
    }

    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        self.advance(key, true)
    }

    /// The angles, the phase of the spin waves and Wolff's tuning, as little-endian 32-bit words.
    fn save(&self) -> Vec<u8> {
        let phase = [self.waves.as_ref().map_or(0, |waves| waves.phase)];
        let words = self.spins.angles.iter().chain(&phase).chain(&self.wolff.clusters_a_sweep);
        words.flat_map(|word| word.to_le_bytes()).collect()
    }

    fn state(&self) -> State<'_> {
        State::Angles(&self.spins.angles)
    }

    fn values(&self) -> Vec<f64> {
        let mut values = memory::zeros(self.spins.angles.len());
        vectorized!(_ => values.iter_mut().zip(&self.spins.angles).for_each(|(value, &angle)| *value = radians(angle)));
        self.spins.graph().boundary().iter().for_each(|&(vertex, value)| values[vertex] = wrap(value));
        values
    }
}
