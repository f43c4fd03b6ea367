//! A Villain field as a free field plus its vortices.
//!
//! The *rise* ρ_e of an edge is that of its lifted bridge, from tail to head. The *spin wave* φ is the function, 0 on the
//! boundary, whose gradient is nearest to ρ in Σ (ρ_e − ∇φ_e)²/ℓ_e. The *vortex part* is v = θ − φ, modulo 2π. At every
//! β, φ is a free field and is independent of v. In a component with no boundary, φ is 0 at the first vertex.

use cablefield_bridge::{Angle, lift_heads, radians, to_angle};
use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Laplacian, Noise};
use cablefield_numerics::{Key, Result, bits, inner_product, memory, threads, vectorized};

/// The two parts of some angles, at each vertex.
pub struct Parts {
    /// φ.
    pub spin_wave: Vec<f64>,
    /// v.
    pub vortex_part: Vec<Angle>,
}

impl Parts {
    /// The parts of angles whose edges have the rises of this key. Those are never all held at once.
    pub fn draw(graph: &Graph, beta: f64, angles: &[Angle], key: Key) -> Result<Self> {
        let mut charges = memory::zeros(angles.len());
        draw_charges(graph, beta, angles, key, &mut charges);
        Ok(Self::with_spin_wave(angles, spin_wave_of(graph, charges)?))
    }

    /// The parts of angles whose spin wave was just drawn from this noise. That takes half a solve, and no rises.
    pub(crate) fn from_noise(graph: &Graph, angles: &[Angle], noise: Noise) -> Result<Self> {
        let mut spin_wave = threads::zeros(angles.len());
        Laplacian::of(graph)?.colour(&mut spin_wave, noise);
        Ok(Self::with_spin_wave(angles, spin_wave))
    }

    fn with_spin_wave(angles: &[Angle], spin_wave: Vec<f64>) -> Self {
        let mut vortex_part = threads::zeros(angles.len());
        threads::for_each_piece(&mut vortex_part, |first, parts| {
            vectorized!(_ => for ((part, angle), &wave) in parts.iter_mut().zip(&angles[first..]).zip(&spin_wave[first..]) {
                *part = angle.wrapping_sub(to_angle(wave));
            });
        });
        Self { spin_wave, vortex_part }
    }
}

/// φ, from the charges div(ρ/ℓ), whose potential is −φ.
fn spin_wave_of(graph: &Graph, mut charges: Vec<f64>) -> Result<Vec<f64>> {
    threads::for_each_piece(
        &mut charges,
        |_, own| vectorized!(_ => own.iter_mut().for_each(|charge| *charge = -*charge)),
    );
    Laplacian::of(graph)?.solve(&mut charges, None);
    Ok(charges)
}

/// Sets the charges to div(ρ/ℓ), for the [`rises`] of this key.
pub(crate) fn draw_charges(graph: &Graph, beta: f64, angles: &[Angle], key: Key, charges: &mut [f64]) {
    graph.divergence(angles.len(), charges, |room, block, rises| {
        vectorized!(_ => {
            block_rises(graph, beta, angles, block, key, room, rises);
            to_currents(graph, block, rises);
        });
    });
}

/// Divides the rises of a block by the lengths of their edges.
#[inline(always)]
pub fn to_currents(graph: &Graph, block: usize, rises: &mut [f64]) {
    if graph.unit_lattice().is_none() {
        rises.iter_mut().zip(graph.lengths_of(block)).for_each(|(rise, length)| *rise /= length);
    }
}

/// Σ weight·ρ over the rises of this key, with each weight at its edge's index. With the current of a unit charge
/// at x as the weights, that is φ_x, for no solve.
pub fn weighted_rises(graph: &Graph, beta: f64, angles: &[Angle], key: Key, weights: &[f64]) -> f64 {
    let room = || (Gathered::default(), [0.0; BLOCK]);
    let sums =
        threads::map_with(angles.len(), weights.chunks(BLOCK).enumerate(), room, |(room, rises), (block, weights)| {
            vectorized!(_ => block_rises(graph, beta, angles, block, key, room, rises));
            inner_product(rises, weights)
        });
    sums.iter().sum()
}

/// Draws the rise of each edge's lifted bridge, at its [`index`](cablefield_graph::Slotted::index). Empty slots have 0.
pub(crate) fn rises(graph: &Graph, beta: f64, angles: &[Angle], key: Key) -> Vec<f64> {
    let mut rises = memory::zeros(graph.block_count() * BLOCK);
    threads::map_with(
        angles.len(),
        rises.as_chunks_mut().0.iter_mut().enumerate(),
        Gathered::default,
        |room, (block, rises)| {
            vectorized!(_ => block_rises(graph, beta, angles, block, key, room, rises));
        },
    );
    rises
}

/// The rises of one block, with 0 at its empty slots.
#[inline(always)]
fn block_rises(
    graph: &Graph,
    beta: f64,
    angles: &[Angle],
    block: usize,
    key: Key,
    room: &mut Gathered<Angle>,
    rises: &mut [f64; BLOCK],
) {
    static LEVEL: [f64; BLOCK] = [0.0; BLOCK];
    let [tails, heads] = graph.gather(block, angles, room);
    let edges = graph.edges_of(block);
    for (rise, (&tail, &head)) in rises.iter_mut().zip(tails.iter().zip(heads)) {
        *rise = radians(head.wrapping_sub(tail));
    }
    lift_heads(&LEVEL, rises, graph.lengths_of(block), beta, &edges, key.named("windings"), (block * BLOCK) as u64);
    clear_empty_slots(graph, block, rises);
}

/// Puts 0 where a block has no edge.
#[inline(always)]
pub fn clear_empty_slots(graph: &Graph, block: usize, rises: &mut [f64; BLOCK]) {
    for (rises, edges) in rises.as_chunks_mut::<64>().0.iter_mut().zip(graph.edges_of(block)) {
        if edges == 0 {
            rises.fill(0.0);
        } else {
            bits::Ones(!edges).for_each(|slot| rises[slot] = 0.0);
        }
    }
}
