//! The helicity modulus of angles on a torus or a cylinder: the second derivative of the free energy by a twist for each
//! step along a periodic axis, for each vertex. With edges of one length along each axis (`twist.rs` has the rest),
//!
//! ```text
//! Υ = [⟨Σ stiffness⟩ − ⟨(Σ torque)²⟩] / V        over the edges of one axis
//! ```
//!
//! The torque and the stiffness of an edge are the first two derivatives of −ln w. Spin waves hardly change the total
//! torque, so in the cold the series is quiet, and the mean rests on rare events. A winding around an axis of L vertices
//! has the torque 2πΥV/L, so it takes 4π²Υ²V/L² from Υ, and it costs 2π²ΥV/L². A vortex pair takes 4π²Υ²/V.
//! For the Villain model nothing else moves it: with neither, it is β times the conductivity.

mod twist;

use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting};
use crate::layout::Quantity;
use crate::{Array, Over};
use cablefield_bridge::Weight;
use cablefield_graph::Lattice;
use cablefield_numerics::{Result, ensure, invalid};
use std::f64::consts::{PI, TAU};
use twist::Twist;

pub(super) const HELICITY_MODULUS: Observable = Observable {
    name: "helicity_modulus",
    help: "the stiffness against a twist, with beta: the mean over the periodic axes, and each of them if they differ",
    estimator,
};

/// A cost is taken at this share of its estimate, so that the chance is a bound.
const CAUTION: f64 = 0.95;

fn estimator(setting: &Setting) -> Result<Estimator> {
    let weight = setting.weight_of_angles()?;
    let graph = setting.graph();
    let lattice = graph.lattice().filter(|lattice| lattice.periodic_axes().contains(&true));
    let lattice = lattice.ok_or_else(|| invalid!("it needs a torus or a cylinder"))?;
    let sides = lattice.sides();
    // An axis of one vertex has only self-loops, which no twist can be put on.
    let axes: Vec<usize> = (0..sides.len()).filter(|&axis| lattice.wraps(axis) && sides[axis] >= 2).collect();
    ensure!(!axes.is_empty(), "the torus needs at least two vertices along some periodic axis");
    let are_alike = axes.iter().all(|&axis| lattice.are_alike(axes[0], axis));
    let twist_along = |&axis: &usize| Twist::new(graph, lattice, axis, &weight, setting.model.beta());
    let twists = axes.iter().map(twist_along).collect::<Result<Vec<_>>>()?;

    let is_villain = setting.model.has_spin_wave();
    let mean_over = |key: &str, own: &[Twist]| Quantity {
        is_fixed: setting.is_all_held(),
        is_fixed_but_for_unseen: is_villain,
        unseen: rare_events(setting, &weight, lattice, own),
        ..Quantity::mean(key)
    };
    let mut quantities = vec![mean_over(setting.name, &twists)];
    let mut conventions = Vec::new();
    let mut array = None;
    if !are_alike {
        let each = array.insert(Array::new(setting.name, Over::Axis, axes.iter().map(|&axis| axis as f64).collect()));
        let of_axis = |(key, own): (&String, &[Twist])| Quantity { is_extra: true, ..mean_over(key, own) };
        quantities.extend(each.keys.iter().zip(twists.chunks(1)).map(of_axis));
        conventions.push(format!("{} is the mean over unequal axes, which are {}", setting.name, each.keys.join(", ")));
    }
    // Format 1 counted the axes of one vertex.
    let since = (lattice.is_periodic() && axes.len() < sides.len()).then_some(2);

    let vertices = graph.vertex_count() as f64;
    let estimator = Estimator::new(quantities, Reads::Spins, move |snapshot, rows| {
        let responses =
            Vec::from_iter(twists.iter().map(|twist| twist.response(snapshot.model.graph(), snapshot.angles())));
        rows.push(&[responses.iter().sum::<f64>() / responses.len() as f64 / vertices]);
        if !are_alike {
            responses.iter().for_each(|response| rows.push(&[response / vertices]));
        }
        Ok(())
    });
    Ok(Estimator { array, conventions, since, ..estimator })
}

/// The windings and the vortex pairs, for the mean over these twists. An event costs no less than it would if all edges
/// were as long as the longest that it strains.
fn rare_events(setting: &Setting, weight: &Weight, lattice: &Lattice, twists: &[Twist]) -> Vec<Unseen> {
    let sides = lattice.sides();
    let vertices = setting.graph().vertex_count() as f64;
    let longest = setting.graph().lengths().max;
    let mean_conductivity = twists.iter().map(|twist| twist.conductivity).sum::<f64>() / twists.len() as f64;
    let frustration = unseen::other_sector(setting.model);
    let winding = |&Twist { axis, conductivity, .. }: &Twist| {
        let duration = lattice.axis_lengths().map_or(longest, |lengths| lengths[axis]) / setting.model.beta();
        let turn = TAU / sides[axis] as f64;
        let cost_of_strain = stiffness_of_chain(weight, duration) * turn * turn / 2.0;
        let cost_an_edge = cost_of_strain.min(-weight.ratio(duration, turn, 0.0).ln());
        let ways = 2 * twists.iter().filter(|other| sides[other.axis] == sides[axis]).count();
        let chance = ways as f64 * (-CAUTION * vertices * cost_an_edge).exp();
        let size = vertices * turn * turn / twists.len() as f64 * (conductivity / mean_conductivity).powi(2);
        Unseen::times_power(size, 2, chance.max(frustration))
    };
    let mut events: Vec<Unseen> = twists.iter().map(winding).collect();
    if sides.iter().filter(|&&side| side >= 2).count() >= 2 {
        // A pair winds one edge, in either sense, and costs 2π²Υ(1 − R) with R the resistance across that edge.
        let duration = longest / setting.model.beta();
        let stiffness = stiffness_of_chain(weight, duration).min(stiffness_at_rest(weight, duration));
        let cost = 2.0 * PI * PI * (1.0 - resistance_across_edge(lattice)) * stiffness;
        let chance = 2.0 * vertices * (-CAUTION * cost).exp();
        let current = twists.iter().map(|twist| twist.greatest_current).fold(0.0, f64::max) / mean_conductivity;
        events.push(Unseen::times_power((TAU * current).powi(2) / vertices, 2, chance));
    }
    unseen::greatest(events)
}

/// A bound on the resistance between neighbours, with unit edges and plaquettes. An edge of a face may have just one.
fn resistance_across_edge(lattice: &Lattice) -> f64 {
    let sides = lattice.sides();
    if !lattice.is_periodic() {
        3.0 / 4.0
    } else if sides.iter().all(|side| *side == 1 || Some(side) == sides.iter().max()) {
        1.0 / 2.0
    } else {
        2.0 / 3.0
    }
}

/// The stiffness of an edge whose ends are nearly equal.
fn stiffness_at_rest(weight: &Weight, duration: f64) -> f64 {
    weight.slopes(duration, 0.0, twist::step())[1]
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
