//! A twist along a periodic axis, and what one field answers to it.
//!
//! The twist adds a_e to the angle of the edge e. Turning the free spins adds a gradient to a and changes no free energy,
//! so any a that gains the period on the way round the axis gives the same mean of
//!
//! ```text
//! Σ a² stiffness − (Σ a torque)².
//! ```
//!
//! The a with the least Σ a²/ℓ is one that spin waves do not move. Where the edges of each axis have one length, that is
//! 1 along the axis and 0 across. With disorder, or on a tiling, it takes a solve.

use cablefield_bridge::{Angle, Weight, radians};
use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Laplacian, Lattice, Slotted};
use cablefield_numerics::{Result, bits, memory, threads};
use cablefield_sample::BLOCKS_A_PIECE;
use std::ops::Range;

/// The slopes of a weight are tabulated at 2 to this power of angles.
const BITS: u32 = 12;

/// The angle between two of those.
pub(super) fn step() -> f64 {
    radians(1 << (32 - BITS))
}

pub(super) struct Twist {
    pub axis: usize,
    /// The distance round the axis.
    pub period: f64,
    /// Σ a²/ℓ: the conductivity along the axis, times the volume.
    pub conductance: f64,
    /// The greatest |a|/ℓ.
    pub greatest_current: f64,
    form: Form,
}

enum Form {
    /// With the slopes of the edges along the axis, and the number of axes.
    Even(Slopes, usize),
    /// With a, by the index of the edge. The slopes are tabulated if all edges have one length.
    Harmonic { shares: Vec<f64>, slopes: Option<Slopes>, weight: Weight, beta: f64 },
}

impl Twist {
    pub fn new(graph: &Graph, axis: usize, period: f64, weight: &Weight, beta: f64) -> Result<Self> {
        if let Some(lengths) = graph.lattice().and_then(Lattice::axis_lengths) {
            let form = Form::Even(Slopes::new(weight, lengths[axis] / beta), lengths.len());
            let conductance = graph.vertex_count() as f64 / lengths[axis];
            return Ok(Self { axis, period, conductance, greatest_current: lengths[axis].recip(), form });
        }
        let mut shares = memory::zeros(graph.block_count() * BLOCK);
        let mut turns = memory::zeros(graph.vertex_count());
        for edge in graph.edges() {
            let advance = match graph.lattice() {
                Some(lattice) => f64::from(lattice.tail_and_axis(edge).1 == axis),
                None => graph.chord(edge).map_or(0.0, |chord| chord[axis]),
            };
            let [tail, head] = graph.ends(edge);
            shares[edge.index()] = advance;
            turns[tail] += advance / graph.length(edge);
            turns[head] -= advance / graph.length(edge);
        }
        Laplacian::of(graph)?.solve(&mut turns, None);
        let mut conductance = 0.0;
        let mut greatest_current = 0.0f64;
        for edge in graph.edges() {
            let [tail, head] = graph.ends(edge);
            let share = &mut shares[edge.index()];
            *share += turns[head] - turns[tail];
            conductance += share.powi(2) / graph.length(edge);
            greatest_current = greatest_current.max(share.abs() / graph.length(edge));
        }
        let slopes = graph.lengths().are_equal().then(|| Slopes::new(weight, graph.lengths().min / beta));
        let form = Form::Harmonic { shares, slopes, weight: weight.clone(), beta };
        Ok(Self { axis, period, conductance, greatest_current, form })
    }

    /// Σ a² stiffness − (Σ a torque)².
    pub fn response(&self, graph: &Graph, angles: &[Angle]) -> f64 {
        let pieces = (0..graph.block_count()).step_by(BLOCKS_A_PIECE);
        let sums = threads::map_with(angles.len(), pieces, Gathered::default, |room, first| {
            self.sums(graph, angles, first..graph.block_count().min(first + BLOCKS_A_PIECE), room)
        });
        let [torques, stiffnesses] = [0, 1].map(|part| sums.iter().map(|own| own[part]).sum::<f64>());
        stiffnesses - torques * torques
    }

    /// Σ a torque and Σ a² stiffness, over some blocks.
    fn sums(&self, graph: &Graph, angles: &[Angle], blocks: Range<usize>, room: &mut Gathered<Angle>) -> [f64; 2] {
        let mut torques = 0.0;
        let mut stiffnesses = 0.0;
        match &self.form {
            Form::Even(slopes, axes) => {
                for block in blocks.filter(|block| block % axes == self.axis) {
                    let [tails, heads] = graph.gather(block, angles, room);
                    // Along a periodic axis, a block's edges fill its first slots.
                    for (tail, head) in tails.iter().zip(heads).take(bits::count(&graph.edges_of(block))) {
                        let [torque, stiffness] = slopes.at(head.wrapping_sub(*tail));
                        torques += torque;
                        stiffnesses += stiffness;
                    }
                }
            }
            Form::Harmonic { shares, slopes, weight, beta } => {
                for block in blocks {
                    let [tails, heads] = graph.gather(block, angles, room);
                    let shares = &shares[block * BLOCK..];
                    let lengths = graph.lengths_of(block);
                    bits::for_each(&graph.edges_of(block), |slot| {
                        let angle = heads[slot].wrapping_sub(tails[slot]);
                        let [torque, stiffness] = match slopes {
                            Some(slopes) => slopes.at(angle),
                            None => weight.slopes(lengths[slot] / beta, radians(angle), step()),
                        };
                        torques += shares[slot] * torque;
                        stiffnesses += shares[slot].powi(2) * stiffness;
                    });
                }
            }
        }
        [torques, stiffnesses]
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
