//! A twist along a periodic axis, and what one field answers to it.
//!
//! The twist adds a_e to the angle of the edge e. Turning the free spins adds a gradient to a and changes no free energy,
//! so any a that gains 1 with each step round the axis gives the same mean of
//!
//! ```text
//! Σ a² stiffness − (Σ a torque)².
//! ```
//!
//! The a with the least Σ a²/ℓ is one that spin waves do not move. Where the edges of each axis have one length, that is
//! 1 along the axis and 0 across. With disorder it takes a solve.

use cablefield_bridge::{Angle, Weight, radians};
use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Laplacian, Lattice, Slotted};
use cablefield_numerics::{Result, bits, memory};

/// The slopes of a weight are tabulated at 2 to this power of angles.
const BITS: u32 = 12;

/// The angle between two of those.
pub(super) fn step() -> f64 {
    radians(1 << (32 - BITS))
}

pub(super) struct Twist {
    pub axis: usize,
    /// Σ a²/ℓ for each vertex: the conductivity along the axis.
    pub conductivity: f64,
    /// The greatest |a|/ℓ.
    pub greatest_current: f64,
    form: Form,
}

enum Form {
    /// With the slopes of the edges along the axis, and the number of axes.
    Even(Slopes, usize),
    /// With a, by the index of the edge.
    Harmonic { shares: Vec<f64>, weight: Weight, beta: f64 },
}

impl Twist {
    pub fn new(graph: &Graph, lattice: &Lattice, axis: usize, weight: &Weight, beta: f64) -> Result<Self> {
        if let Some(lengths) = lattice.axis_lengths() {
            let form = Form::Even(Slopes::new(weight, lengths[axis] / beta), lengths.len());
            return Ok(Self {
                axis,
                conductivity: lengths[axis].recip(),
                greatest_current: lengths[axis].recip(),
                form,
            });
        }
        let mut shares = memory::zeros(graph.block_count() * BLOCK);
        let mut turns = memory::zeros(graph.vertex_count());
        for edge in graph.edges().filter(|&edge| lattice.tail_and_axis(edge).1 == axis) {
            let [tail, head] = graph.ends(edge);
            shares[edge.index()] = 1.0;
            turns[tail] += graph.length(edge).recip();
            turns[head] -= graph.length(edge).recip();
        }
        Laplacian::of(graph)?.solve(&mut turns, None);
        let mut energy = 0.0;
        let mut greatest_current = 0.0f64;
        for edge in graph.edges() {
            let [tail, head] = graph.ends(edge);
            let share = &mut shares[edge.index()];
            *share += turns[head] - turns[tail];
            energy += share.powi(2) / graph.length(edge);
            greatest_current = greatest_current.max(share.abs() / graph.length(edge));
        }
        let form = Form::Harmonic { shares, weight: weight.clone(), beta };
        Ok(Self { axis, conductivity: energy / graph.vertex_count() as f64, greatest_current, form })
    }

    /// Σ a² stiffness − (Σ a torque)².
    pub fn response(&self, graph: &Graph, angles: &[Angle]) -> f64 {
        let mut torques = 0.0;
        let mut stiffnesses = 0.0;
        let mut room = Gathered::default();
        match &self.form {
            Form::Even(slopes, axes) => {
                for block in (self.axis..graph.block_count()).step_by(*axes) {
                    let [tails, heads] = graph.gather(block, angles, &mut room);
                    // Along a periodic axis, a block's edges fill its first slots.
                    for (tail, head) in tails.iter().zip(heads).take(bits::count(&graph.edges_of(block))) {
                        let [torque, stiffness] = slopes.at(head.wrapping_sub(*tail));
                        torques += torque;
                        stiffnesses += stiffness;
                    }
                }
            }
            Form::Harmonic { shares, weight, beta } => {
                for (block, shares) in shares.chunks(BLOCK).enumerate() {
                    let [tails, heads] = graph.gather(block, angles, &mut room);
                    let lengths = graph.lengths_of(block);
                    bits::for_each(&graph.edges_of(block), |slot| {
                        let angle = radians(heads[slot].wrapping_sub(tails[slot]));
                        let [torque, stiffness] = weight.slopes(lengths[slot] / beta, angle, step());
                        torques += shares[slot] * torque;
                        stiffnesses += shares[slot].powi(2) * stiffness;
                    });
                }
            }
        }
        stiffnesses - torques * torques
    }
}

/// The torque and the stiffness of an edge, at evenly spaced angles from −π to π. Between them they are interpolated,
/// which is exact in the cold, where the torque is linear, and good to 1e-7 wherever an edge is likely to be.
struct Slopes(Vec<[f64; 4]>);

impl Slopes {
    fn new(weight: &Weight, t: f64) -> Self {
        let at = |cell: u32| weight.slopes(t, radians(cell << (32 - BITS)), step());
        let with_steps = |cell: u32| {
            let [torque, stiffness] = at(cell);
            let [next_torque, next_stiffness] = at(cell + 1);
            [torque, stiffness, next_torque - torque, next_stiffness - stiffness]
        };
        Self((0..1 << BITS).map(with_steps).collect())
    }

    #[inline(always)]
    fn at(&self, angle: Angle) -> [f64; 2] {
        let [torque, stiffness, torque_step, stiffness_step] = self.0[(angle >> (32 - BITS)) as usize];
        let share = f64::from(angle << BITS) / 4_294_967_296.0;
        [torque + share * torque_step, stiffness + share * stiffness_step]
    }
}
