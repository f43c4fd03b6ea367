//! The chain of a model of unit vectors. A mirror is the unit normal of a hyperplane.

use super::Vectors;
use super::bonds::Coupling;
use crate::moments::BLOCKS_A_PIECE;
use crate::sweep::{PROJECTION_SCALE, Spins, Sweep, estimates_well};
use crate::wolff::Wolff;
use crate::{Chain, Model, Start, State, Update, moments};
use cablefield_bridge::{Spin, dot, keep_open_by_exponents, normalised, random_direction, reflected};
use cablefield_graph::{BLOCK, BlockMask, Edge, Gathered, Graph, Held, Vertex};
use cablefield_numerics::{Bits, Key, Result, Stream, bits, ensure, memory, threads, vectorized};
use fearless_simd::{f64x8, mask64x8, prelude::*};

/// A sweep of the default update has a mirror for each component, up to this many.
const MOST_MIRRORS: usize = 8;

const PIECE: usize = BLOCKS_A_PIECE * BLOCK;

/// The spins, component by component.
pub(super) struct Components {
    model: Vectors,
    parts: Vec<Vec<f64>>,
    /// On the normal of the mirror that they last faced. The screens need no more than single precision.
    projections: Vec<f32>,
}

pub(super) struct Room {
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

impl Components {
    pub fn new(model: &Vectors, parts: Vec<Vec<f64>>) -> Self {
        Self { model: model.clone(), projections: memory::zeros(model.graph.vertex_count()), parts }
    }

    fn spin(&self, vertex: Vertex) -> Spin {
        self.parts.iter().map(|part| part[vertex]).collect()
    }

    fn set(&mut self, vertex: Vertex, spin: &[f64]) {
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

impl Spins for Components {
    type Mirror = Spin;
    type Room = Room;

    fn graph(&self) -> &Graph {
        &self.model.graph
    }

    fn mirror(&self, aim: Option<(Vertex, f64)>, rng: &mut Stream) -> Spin {
        // A mirror that took on the rounding in a spin's length would pass it on to others, and it would grow.
        let aim = aim.map(|(vertex, scale)| (normalised(&self.spin(vertex)), scale));
        match (&self.model.coupling, aim) {
            (Coupling::Own(space), None) => space.mirror_through(&space.uniform(rng), rng),
            (Coupling::Own(space), Some((spin, scale))) => {
                space.mirror_through(&space.bridge(&spin, &spin, 2.0 * scale * scale, 2.0 * scale * scale, rng), rng)
            }
            (_, None) => self.uniform(rng),
            (_, Some((spin, scale))) => {
                let ((sin, cos), aside) =
                    ((scale * rng.normal()).sin_cos(), random_direction(spin.len(), &[&spin], rng));
                aside.iter().zip(&spin).map(|(aside, own)| cos * aside + sin * own).collect()
            }
        }
    }

    fn face(&mut self, normal: &Spin) {
        let (parts, size) = (&self.parts, self.projections.len());
        threads::map(size, self.projections.chunks_mut(PIECE).zip((0..).step_by(PIECE)), |(piece, start)| {
            let mut exact = [0.0; 256];
            vectorized!(_ => for (rounded, first) in piece.chunks_mut(256).zip((start..).step_by(256)) {
                project(parts, first, normal, &mut exact[..rounded.len()]);
                rounded.iter_mut().zip(&exact).for_each(|(rounded, &exact)| *rounded = exact as f32);
            });
        });
    }

    fn keep_open(&self, normal: &Spin, block: usize, room: &mut Room, key: Key, open: &mut BlockMask) {
        let (graph, beta, [low, high]) = (self.graph(), self.model.beta, &mut room.exponents);
        let ([tails, heads], lengths) =
            (graph.gather(block, &self.projections, &mut room.projections), graph.lengths_of(block));
        let (products, slots) = (tails.iter().zip(heads).map(|(a, b)| a * b), tails.len());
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
                vectorized!(_ => for (((low, high), product), &q) in low.iter_mut().zip(high.iter_mut()).zip(products).zip(&room.chords) {
                    let (own, mirrored) = (table.bounds(q), table.bounds(q + 4.0 * product));
                    (*low, *high) = (mirrored[0] - own[1], mirrored[1] - own[0]);
                });
                [&low[..slots], &high[..slots]]
            }
            _ => {
                low.iter_mut()
                    .zip(products)
                    .for_each(|(low, product)| *low = if product < 0.0 { 1.0 } else { f32::MIN });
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
        threads::map(
            self.projections.len(),
            pieces,
            |(words, mut parts)| vectorized!(simd => flip(simd, &mut parts, words, normal)),
        );
    }

    fn flip_one(&mut self, normal: &Spin, vertex: Vertex) {
        self.set(vertex, &reflected(&self.spin(vertex), normal));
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

pub(super) struct VectorChain {
    spins: Components,
    update: Update,
    sweep: Sweep,
    wolff: Wolff,
}

impl VectorChain {
    pub fn new(model: &Vectors, start: Start, update: Update) -> Result<Self> {
        let (graph, width, vertices) = (&model.graph, model.width, model.graph.vertex_count());
        memory::require((8.0 * width as f64 + 18.0) * vertices as f64, "a chain on this graph")?;
        let mut spins = Components::new(model, (0..width).map(|_| memory::zeros(vertices)).collect());
        let bridges = model.bridges();
        let spin_of = |held: Held| match held {
            Held::Spin(spin) => Spin::from_slice(&spin),
            Held::Value(angle) => bridges.at_angle(width, angle),
            Held::Default => bridges.at_angle(width, 0.0),
        };
        let mut wolff = Wolff::default();
        match start {
            Start::Saved(bytes) => {
                let (own, rest) = bytes.split_at(bytes.len().min(8 * width * vertices));
                ensure!(own.len() == 8 * width * vertices, "the saved chain is not one of this graph");
                spins
                    .parts
                    .iter_mut()
                    .flatten()
                    .zip(own.as_chunks().0)
                    .for_each(|(value, own)| *value = f64::from_le_bytes(*own));
                wolff.clusters_a_sweep.extend(rest.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
            }
            Start::Cold => {
                let spin = spin_of(graph.given_boundary().next().map_or(Held::Default, |entry| entry.1));
                spins.parts.iter_mut().zip(spin).for_each(|(part, value)| part.fill(value));
            }
            Start::Hot(key) => {
                (0..vertices).for_each(|v| spins.set(v, &spins.uniform(&mut key.with(v as u64).stream())))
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
        graph.given_boundary().for_each(|(vertex, held)| spins.set(vertex, &spin_of(held)));
        Ok(Self { spins, update, sweep: Sweep::new(graph), wolff })
    }

    fn advance(&mut self, key: Key, estimate: bool) -> Option<f64> {
        let (Self { spins, sweep, .. }, mut rng) = (self, key.named("mirror").stream());
        let (width, beta, is_own) =
            (spins.parts.len(), spins.model.beta, matches!(spins.model.coupling, Coupling::Own(_)));
        // The estimates of a full set of mirrors at right angles add up to one of |M|².
        let estimate = estimate && !is_own && width <= MOST_MIRRORS && estimates_well(spins.graph(), beta);
        let (mut normals, mut squares) = (Vec::<Spin>::new(), 0.0);
        for turn in 0..width.min(MOST_MIRRORS) as u64 {
            let earlier: Vec<&[f64]> = normals.iter().map(Spin::as_slice).collect();
            let normal =
                if is_own { spins.mirror(None, &mut rng) } else { random_direction(width, &earlier, &mut rng) };
            sweep.reflect(spins, &normal, key.with(turn));
            if estimate {
                squares += sweep.squared_projections(|first, weights| {
                    // Adding 1.5·2²³ rounds to an integer and leaves it in the lowest bits.
                    const ROUNDER: f32 = 12_582_912.0;
                    vectorized!(_ => for (weight, projection) in weights.iter_mut().zip(&spins.projections[first..]) {
                        *weight = (projection * PROJECTION_SCALE + ROUNDER).to_bits() as i32 - ROUNDER.to_bits() as i32;
                    });
                });
            }
            normals.push(normal);
        }
        if width > 1 {
            (0..width.min(MOST_MIRRORS) as u64 - 1).for_each(|turn| sweep.reflect_aimed(spins, beta, key.with(turn)));
        }
        estimate.then_some(squares)
    }
}

impl Chain for VectorChain {
    fn step(&mut self, key: Key) {
        match self.update {
            Update::Auto => _ = self.advance(key, false),
            Update::Wolff => self.wolff.sweep(&mut self.spins, &mut self.sweep, key),
            Update::Clusters => {
                let normal = self.spins.mirror(None, &mut key.named("mirror").stream());
                self.sweep.reflect(&mut self.spins, &normal, key);
            }
        }
    }

    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        if self.update == Update::Auto { self.advance(key, true) } else { (self.step(key), None).1 }
    }

    /// Each component at all vertices as little-endian doubles, and then Wolff's tuning as 32-bit words.
    fn save(&self) -> Vec<u8> {
        let spins = self.spins.parts.iter().flatten().flat_map(|value| value.to_le_bytes());
        spins.chain(self.wolff.clusters_a_sweep.iter().flat_map(|word| word.to_le_bytes())).collect()
    }

    fn state(&self) -> State<'_> {
        State::Vectors(&self.spins.parts)
    }

    fn values(&self) -> Vec<f64> {
        let (parts, width) = (&self.spins.parts, self.spins.parts.len());
        let mut values = memory::zeros(width * parts[0].len());
        for (vertex, spin) in values.chunks_mut(width).enumerate() {
            spin.iter_mut().zip(parts).for_each(|(value, part)| *value = part[vertex]);
            // Each reflection has rounded its length.
            let correction = 1.5 - dot(spin, spin) / 2.0;
            spin.iter_mut().for_each(|value| *value *= correction);
        }
        values
    }
}
