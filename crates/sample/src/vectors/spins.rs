//! The spins of a model of unit vectors. A mirror is the unit normal of a hyperplane.

use super::Vectors;
use super::bonds::Coupling;
use crate::markov::Spins;
use crate::moments::BLOCKS_A_PIECE;
use crate::sweep::{Mirrored, PROJECTION_SCALE, Round};
use crate::{Model, Start, State, moments};
use cablefield_bridge::{Spin, dot, keep_open_by_exponents, normalised, random_direction, reflected};
use cablefield_graph::{BLOCK, BlockMask, Blocks, Edge, Gathered, Graph, Held, Slotted, Vertex};
use cablefield_numerics::vector::ROUNDER_F32;
use cablefield_numerics::{Bits, Key, Result, Stream, bits, ensure, memory, sum_of, threads, vectorized};
use fearless_simd::{f64x8, mask64x8, prelude::*};

const PIECE: usize = BLOCKS_A_PIECE * BLOCK;

/// The spins, component by component.
pub(crate) struct UnitVectors {
    pub(super) model: Vectors,
    pub(super) parts: Vec<Vec<f64>>,
    /// On the normal of the mirror that they last faced. The screens need no more than single precision.
    projections: Vec<f32>,
    /// An orthonormal basis of what the spins of the boundary span.
    boundary_span: Vec<Spin>,
    /// An orthonormal basis of the plane in which blocks are being turned.
    pub(super) plane: [Spin; 2],
}

pub(crate) struct Room {
    projections: Gathered<f32>,
    parts: Gathered<f64>,
    chords: [f32; BLOCK],
    exponents: [[f32; BLOCK]; 2],
}

impl Default for Room {
    fn default() -> Self {
        let (projections, parts) = Default::default();
        Self { projections, parts, chords: [0.0; BLOCK], exponents: [[0.0; BLOCK]; 2] }
    }
}

impl UnitVectors {
    /// These spins as they are, even on the boundary.
    pub(super) fn new(model: &Vectors, parts: Vec<Vec<f64>>) -> Self {
        let projections = memory::zeros(model.graph.vertex_count());
        Self { model: model.clone(), projections, parts, boundary_span: Vec::new(), plane: Default::default() }
    }

    pub(super) fn start<'a>(model: &Vectors, start: Start<'a>) -> Result<(Self, &'a [u8])> {
        let Vectors { ref graph, width, .. } = *model;
        let vertices = graph.vertex_count();
        let mut spins = Self::new(model, (0..width).map(|_| memory::zeros(vertices)).collect());
        let bridges = model.bridges();
        let spin_of = |held: Held| match held {
            Held::Spin(spin) => Spin::from_slice(&spin),
            Held::Value(angle) => bridges.at_angle(width, angle),
            Held::Lambdas(_) => unreachable!("a model has put in its beta"),
            Held::Default => bridges.at_angle(width, 0.0),
        };
        let mut rest = &[][..];
        match start {
            Start::Saved(bytes) => {
                ensure!(bytes.len() >= 8 * width * vertices, "the saved chain is not one of this graph");
                for (value, own) in spins.parts.iter_mut().flatten().zip(bytes.as_chunks().0) {
                    *value = f64::from_le_bytes(*own);
                }
                rest = &bytes[8 * width * vertices..];
            }
            Start::Cold => spins.fill(&spin_of(graph.given_boundary().next().map_or(Held::Default, |entry| entry.1))),
            Start::Hot(key) => {
                (0..vertices).for_each(|v| spins.set(v, &spins.uniform(&mut key.with(v as u64).stream())))
            }
            Start::Aligned(spin) => {
                ensure!(spin.len() == width, "a spin has {width} components, not {}", spin.len());
                spins.fill(spin);
            }
            Start::Values(values) => {
                ensure!(
                    values.len() == width * vertices,
                    "there are {} numbers for {vertices} spins of {width}",
                    values.len()
                );
                values.chunks(width).enumerate().for_each(|(vertex, spin)| spins.set(vertex, spin));
            }
        }
        for (vertex, held) in graph.given_boundary() {
            let spin = spin_of(held);
            spins.set(vertex, &spin);
            extend_basis(&mut spins.boundary_span, spin);
        }
        Ok((spins, rest))
    }

    /// The spins, if they have one component.
    pub fn signs_mut(&mut self) -> &mut [f64] {
        &mut self.parts[0]
    }

    fn fill(&mut self, spin: &[f64]) {
        self.parts.iter_mut().zip(spin).for_each(|(part, &value)| part.fill(value));
    }

    /// The spin at a vertex, with no rounding in its length. A mirror that took that on would pass it to other spins,
    /// and it would grow.
    fn unit_spin(&self, vertex: Vertex) -> Spin {
        normalised(&self.spin(vertex))
    }

    pub(super) fn spin(&self, vertex: Vertex) -> Spin {
        self.parts.iter().map(|part| part[vertex]).collect()
    }

    pub(super) fn set(&mut self, vertex: Vertex, spin: &[f64]) {
        self.parts.iter_mut().zip(spin).for_each(|(part, &value)| part[vertex] = value);
    }

    fn uniform(&self, rng: &mut Stream) -> Spin {
        match &self.model.coupling {
            Coupling::Own(space) => space.uniform(rng),
            _ => random_direction(self.parts.len(), &[], rng),
        }
    }
}

/// The projections of the spins from vertex `first` on.
#[inline(always)]
fn project(parts: &[Vec<f64>], first: usize, normal: &[f64], projections: &mut [f64]) {
    projections.fill(0.0);
    for (part, &along) in parts.iter().zip(normal) {
        projections.iter_mut().zip(&part[first..]).for_each(|(sum, value)| *sum += along * value);
    }
}

/// Makes an orthonormal basis span a further vector.
fn extend_basis(basis: &mut Vec<Spin>, mut vector: Spin) {
    for earlier in basis.iter() {
        let along = dot(&vector, earlier);
        vector.iter_mut().zip(earlier).for_each(|(part, earlier)| *part -= along * earlier);
    }
    if dot(&vector, &vector) > 1e-12 {
        basis.push(normalised(&vector));
    }
}

impl Spins for UnitVectors {
    fn graph(&self) -> &Graph {
        &self.model.graph
    }

    fn beta(&self) -> f64 {
        self.model.beta
    }

    fn state(&self) -> State<'_> {
        State::Vectors(&self.parts)
    }

    fn values(&self) -> Vec<f64> {
        let width = self.parts.len();
        let mut values = memory::zeros(width * self.parts[0].len());
        for (vertex, spin) in values.chunks_mut(width).enumerate() {
            spin.iter_mut().zip(&self.parts).for_each(|(value, part)| *value = part[vertex]);
            // Each reflection has rounded its length.
            let correction = 1.5 - dot(spin, spin) / 2.0;
            spin.iter_mut().for_each(|value| *value *= correction);
        }
        values
    }

    /// Each component at all vertices, as little-endian doubles.
    fn save(&self) -> Vec<u8> {
        memory::collect(self.parts.iter().flatten().flat_map(|value| value.to_le_bytes()))
    }

    fn log_weight(&self, other: &Self) -> f64 {
        let Vectors { graph, beta, coupling, .. } = &self.model;
        if !matches!(coupling, Coupling::Dot) {
            let of_edge = |edge| {
                let [tail, head] = graph.ends(edge).map(|end| other.spin(end));
                coupling.log_weight([&tail, &head], graph.length(edge) / beta)
            };
            return graph.edges().map(of_edge).sum();
        }
        let mut room = Gathered::default();
        let of_block = |block| {
            let mut chords = [0.0; BLOCK];
            for part in &other.parts {
                moments::add_squared_differences(&mut chords, graph.gather(block, part, &mut room));
            }
            let lengths = graph.lengths_of(block);
            let slots = bits::extent(&graph.edges_of(block));
            let empty = graph.edges_of(block).map(|word| !word);
            bits::for_each(&empty[..slots.div_ceil(64)], |slot| chords[slot] = 0.0);
            sum_of(&chords[..slots], &lengths[..slots], |chord, length| chord / length)
        };
        -beta / 2.0 * (0..graph.block_count()).map(of_block).sum::<f64>()
    }

    fn is_linear_in_beta(&self) -> bool {
        matches!(self.model.coupling, Coupling::Dot)
    }

    fn exchange(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.parts, &mut other.parts);
    }
}

impl Mirrored for UnitVectors {
    type Mirror = Spin;
    type Room = Room;

    fn uniform_mirror(&self, earlier: &[Spin], rng: &mut Stream) -> Spin {
        match &self.model.coupling {
            Coupling::Own(space) => space.mirror_through(&space.uniform(rng), rng),
            _ => random_direction(self.parts.len(), &Vec::from_iter(earlier.iter().map(Spin::as_slice)), rng),
        }
    }

    fn face(&mut self, normal: &Spin) {
        let parts = &self.parts;
        let size = self.projections.len();
        threads::map(size, self.projections.chunks_mut(PIECE).zip((0..).step_by(PIECE)), |(piece, start)| {
            let mut exact = [0.0; 256];
            vectorized!(_ => for (rounded, first) in piece.chunks_mut(256).zip((start..).step_by(256)) {
                project(parts, first, normal, &mut exact[..rounded.len()]);
                rounded.iter_mut().zip(&exact).for_each(|(rounded, &exact)| *rounded = exact as f32);
            });
        });
    }

    fn keep_open(&self, normal: &Spin, block: usize, room: &mut Room, key: Key, open: &mut BlockMask) {
        let Vectors { ref graph, beta, .. } = self.model;
        let [tails, heads] = graph.gather(block, &self.projections, &mut room.projections);
        let lengths = graph.lengths_of(block);
        let slots = tails.len();
        let products = tails.iter().zip(heads).map(|(a, b)| a * b);
        let [low, high] = &mut room.exponents;
        let exponents = match &self.model.coupling {
            Coupling::Dot => {
                let pull = -2.0 * beta as f32;
                vectorized!(_ => for ((low, product), &length) in low.iter_mut().zip(products).zip(lengths) {
                    *low = pull * product / length as f32;
                });
                [&low[..slots]; 2]
            }
            Coupling::Sphere(_, Some(table)) => {
                let table = *table;
                moments::squared_chords(graph, block, &self.parts, &mut room.parts, &mut room.chords);
                let bounds = low.iter_mut().zip(high.iter_mut());
                vectorized!(_ => for (((low, high), product), &q) in bounds.zip(products).zip(&room.chords) {
                    let [least, most] = table.bounds(q);
                    let [least_mirrored, most_mirrored] = table.bounds(q + 4.0 * product);
                    *low = least_mirrored - most;
                    *high = most_mirrored - least;
                });
                [&low[..slots], &high[..slots]]
            }
            _ => {
                for (low, product) in low.iter_mut().zip(products) {
                    *low = if product < 0.0 { 1.0 } else { f32::MIN };
                }
                high.fill(1.0);
                [&low[..slots], &high[..slots]]
            }
        };
        let rule = |slot, u| self.is_open(normal, graph.ends(Edge::of(block, slot)), lengths[slot], u);
        keep_open_by_exponents(exponents, key, open, rule);
    }

    fn has_screen(&self) -> bool {
        matches!(self.model.coupling, Coupling::Dot | Coupling::Sphere(_, Some(_)))
    }

    fn is_open(&self, normal: &Spin, [a, b]: [Vertex; 2], length: f64, u: f64) -> bool {
        self.model.coupling.is_open([&self.spin(a), &self.spin(b)], normal, length / self.model.beta, u)
    }

    fn flip(&mut self, normal: &Spin, flipped: &Bits) {
        let mut pieces: Vec<_> = flipped.words().chunks(PIECE / 64).map(|words| (words, Vec::new())).collect();
        for part in &mut self.parts {
            pieces.iter_mut().zip(part.chunks_mut(PIECE)).for_each(|(piece, own)| piece.1.push(own));
        }
        let size = self.projections.len();
        threads::map(size, pieces, |(words, mut parts)| vectorized!(simd => flip(simd, &mut parts, words, normal)));
    }

    fn flip_one(&mut self, normal: &Spin, vertex: Vertex) {
        self.set(vertex, &reflected(&self.spin(vertex), normal));
    }
}

impl Round for UnitVectors {
    fn aimed_mirror(&self, vertex: Vertex, scale: f64, rng: &mut Stream) -> Spin {
        let spin = self.unit_spin(vertex);
        if let Coupling::Own(space) = &self.model.coupling {
            let t = 2.0 * scale * scale;
            return space.mirror_through(&space.bridge(&spin, &spin, t, t, rng), rng);
        }
        let (sin, cos) = (scale * rng.normal()).sin_cos();
        let aside = random_direction(spin.len(), &[&spin], rng);
        aside.iter().zip(&spin).map(|(aside, own)| cos * aside + sin * own).collect()
    }

    fn boundary_mirror(&self, rng: &mut Stream) -> Spin {
        let boundary = self.graph().boundary();
        let spin = self.unit_spin(boundary[rng.below(boundary.len())].0);
        match &self.model.coupling {
            Coupling::Own(space) => space.mirror_through(&spin, rng),
            _ if self.boundary_span.len() < spin.len() && rng.below(2) == 0 => {
                self.uniform_mirror(&self.boundary_span, rng)
            }
            _ => self.uniform_mirror(&[spin], rng),
        }
    }

    fn project(&self, _: &Spin, first: Vertex, projections: &mut [i32]) {
        vectorized!(_ => for (rounded, projection) in projections.iter_mut().zip(&self.projections[first..]) {
            *rounded = (projection * PROJECTION_SCALE + ROUNDER_F32).to_bits() as i32 - ROUNDER_F32.to_bits() as i32;
        });
    }
}

#[inline(always)]
fn flip<S: Simd>(simd: S, parts: &mut [&mut [f64]], words: &[u64], normal: &[f64]) {
    let whole = parts[0].len() / 64;
    for (index, &word) in words[..whole].iter().enumerate().filter(|(_, word)| **word != 0) {
        let mut steps = [f64x8::splat(simd, 0.0); 8];
        for (part, &along) in parts.iter().zip(normal) {
            for (step, values) in steps.iter_mut().zip(part.as_chunks::<64>().0[index].as_chunks().0) {
                *step += f64x8::load_array_ref(simd, values) * (-2.0 * along);
            }
        }
        for (k, step) in steps.iter_mut().enumerate() {
            *step = mask64x8::from_bitmask(simd, word >> (8 * k)).select(*step, f64x8::splat(simd, 0.0));
        }
        for (part, &along) in parts.iter_mut().zip(normal) {
            for (&step, values) in steps.iter().zip(part.as_chunks_mut::<64>().0[index].as_chunks_mut().0) {
                (f64x8::load_array_ref(simd, values) + step * along).store_array(values);
            }
        }
    }
    for vertex in bits::indices(&words[whole..]).map(|bit| 64 * whole + bit) {
        let step = -2.0 * parts.iter().zip(normal).map(|(part, along)| part[vertex] * along).sum::<f64>();
        parts.iter_mut().zip(normal).for_each(|(part, along)| part[vertex] += step * along);
    }
}
