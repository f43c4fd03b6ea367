//! The helicity modulus of a torus of angles: the second derivative of the free energy by a twist, for each vertex.
//!
//! ```text
//! Υ = [⟨Σ stiffness⟩ − ⟨(Σ torque)²⟩] / V        over the edges of one axis
//! ```
//!
//! The torque and the stiffness of an edge are the first two derivatives of −ln w. Spin waves hardly change the total
//! torque, so in the cold the series is quiet, and the mean rests on rare events. A winding around an axis of L vertices
//! has the torque 2πΥV/L, so it takes 4π²Υ²V/L² from Υ, and it costs 2π²ΥV/L². A vortex pair takes 4π²Υ²/V.
//! For the Villain model nothing else moves it: with neither, it is β.

use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting};
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_bridge::{Angle, Weight, radians};
use cablefield_graph::{Blocks, Gathered, Graph};
use cablefield_numerics::{Result, bits, ensure};
use std::f64::consts::{PI, TAU};

pub(super) const HELICITY_MODULUS: Observable = Observable {
    name: "helicity_modulus",
    help: "a torus's stiffness against a twist, with beta: the mean over its axes, and each axis if their sides differ",
    estimator,
};

/// A cost is taken at this share of its estimate, so that the chance is a bound.
const CAUTION: f64 = 0.95;

fn estimator(setting: &Setting) -> Result<Estimator> {
    let weight = setting.weight_of_angles()?;
    let sides = setting.torus()?.sides();
    // An axis of one vertex has only self-loops, which no twist can be put on.
    let axes: Vec<usize> = (0..sides.len()).filter(|&axis| sides[axis] >= 2).collect();
    ensure!(!axes.is_empty(), "the torus needs at least two vertices along some axis");
    let are_alike = are_alike(sides);

    let is_villain = setting.model.has_spin_wave();
    let mean_over = |key: &str, own: &[usize]| Quantity {
        is_fixed: setting.is_all_held(),
        is_fixed_but_for_unseen: is_villain,
        unseen: rare_events(setting, &weight, sides, own),
        ..Quantity::mean(key)
    };
    let mut quantities = vec![mean_over(setting.name, &axes)];
    let mut conventions = Vec::new();
    let mut array = None;
    if !are_alike {
        let each = array.insert(Array::new(setting.name, Over::Axis, axes.iter().map(|&axis| axis as f64).collect()));
        let of_axis = |(key, &axis): (&String, &usize)| Quantity { is_extra: true, ..mean_over(key, &[axis]) };
        quantities.extend(each.keys.iter().zip(&axes).map(of_axis));
        conventions.push(format!("{} is the mean over unequal axes, which are {}", setting.name, each.keys.join(", ")));
    }
    // Format 1 counted the axes of one vertex.
    let since = (axes.len() < sides.len()).then_some(2);

    let slopes = Slopes::new(&weight, setting.model.beta().recip());
    let dimension = sides.len();
    let vertices = setting.graph().vertex_count() as f64;
    let estimator = Estimator::new(quantities, Reads::Spins, move |snapshot, rows| {
        let responses = slopes.responses(snapshot.model.graph(), dimension, snapshot.angles());
        rows.push(&[axes.iter().map(|&axis| responses[axis]).sum::<f64>() / axes.len() as f64 / vertices]);
        if !are_alike {
            axes.iter().for_each(|&axis| rows.push(&[responses[axis] / vertices]));
        }
        Ok(())
    });
    Ok(Estimator { array, conventions, since, ..estimator })
}

/// Whether all axes of several vertices have the same number.
fn are_alike(sides: &[usize]) -> bool {
    sides.iter().all(|side| *side == 1 || Some(side) == sides.iter().max())
}

/// The windings and the vortex pairs, for the mean over these axes.
fn rare_events(setting: &Setting, weight: &Weight, sides: &[usize], axes: &[usize]) -> Vec<Unseen> {
    let vertices = setting.graph().vertex_count() as f64;
    let duration = setting.model.beta().recip();
    let stiffness = stiffness_of_chain(weight, duration);
    let frustration = unseen::other_sector(setting.model);
    let winding = |&axis: &usize| {
        let turn = TAU / sides[axis] as f64;
        let cost_an_edge = (stiffness * turn * turn / 2.0).min(-weight.ratio(duration, turn, 0.0).ln());
        let ways = 2 * axes.iter().filter(|&&other| sides[other] == sides[axis]).count();
        let chance = ways as f64 * (-CAUTION * vertices * cost_an_edge).exp();
        Unseen::times_power(vertices * turn * turn / axes.len() as f64, 2, chance.max(frustration))
    };
    let mut events: Vec<Unseen> = axes.iter().map(winding).collect();
    if super::has_plaquettes(setting.graph()) {
        // A pair winds one edge, in either sense, and costs 2π²Υ(1 − R) with R the resistance across that edge.
        let resistance = if are_alike(sides) { 1.0 / 2.0 } else { 2.0 / 3.0 };
        let cost = 2.0 * PI * PI * (1.0 - resistance) * stiffness.min(stiffness_at_rest(weight, duration));
        let chance = 2.0 * vertices * (-CAUTION * cost).exp();
        events.push(Unseen::times_power(TAU * TAU / vertices, 2, chance));
    }
    unseen::greatest(events)
}

/// The stiffness of an edge whose ends are nearly equal.
fn stiffness_at_rest(weight: &Weight, duration: f64) -> f64 {
    weight.slopes(duration, 0.0, radians(1 << (32 - Slopes::BITS)))[1]
}

/// 1/⟨θ²⟩ for one edge. That is the stiffness of a long chain of them, which fluctuations soften more than a torus.
fn stiffness_of_chain(weight: &Weight, duration: f64) -> f64 {
    const STEPS: u32 = 256;
    let mut reach = PI;
    while weight.ratio(duration, reach / 2.0, 0.0) < 1e-20 {
        reach /= 2.0;
    }
    let angles = || (0..STEPS).map(|step| reach * (f64::from(step) + 0.5) / f64::from(STEPS));
    let moment = |power: i32| angles().map(|angle| angle.powi(power) * weight.ratio(duration, angle, 0.0)).sum::<f64>();
    moment(0) / moment(2)
}

/// The torque and the stiffness of an edge, at evenly spaced angles from −π to π. Between them they are interpolated,
/// which is exact in the cold, where the torque is linear, and good to 1e-7 wherever an edge is likely to be.
struct Slopes(Vec<[f64; 4]>);

impl Slopes {
    const BITS: u32 = 12;

    fn new(weight: &Weight, t: f64) -> Self {
        let at = |cell: u32| weight.slopes(t, radians(cell << (32 - Self::BITS)), radians(1 << (32 - Self::BITS)));
        let with_steps = |cell: u32| {
            let [torque, stiffness] = at(cell);
            let [next_torque, next_stiffness] = at(cell + 1);
            [torque, stiffness, next_torque - torque, next_stiffness - stiffness]
        };
        Self((0..1 << Self::BITS).map(with_steps).collect())
    }

    #[inline(always)]
    fn at(&self, angle: Angle) -> [f64; 2] {
        let [torque, stiffness, torque_step, stiffness_step] = self.0[(angle >> (32 - Self::BITS)) as usize];
        let share = f64::from(angle << Self::BITS) / 4_294_967_296.0;
        [torque + share * torque_step, stiffness + share * stiffness_step]
    }

    /// Σ stiffness − (Σ torque)² over the edges of each axis.
    fn responses(&self, graph: &Graph, dimension: usize, angles: &[Angle]) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; dimension];
        let mut room = Gathered::default();
        for block in 0..graph.block_count() {
            let [tails, heads] = graph.gather(block, angles, &mut room);
            let edges = tails.iter().zip(heads).take(bits::count(&graph.edges_of(block)));
            let axis = block % dimension;
            sums[axis] = edges.fold(sums[axis], |[torques, stiffnesses], (tail, head)| {
                let [torque, stiffness] = self.at(head.wrapping_sub(*tail));
                [torques + torque, stiffnesses + stiffness]
            });
        }
        sums.iter().map(|[torque, stiffness]| stiffness - torque * torque).collect()
    }
}
