//! The helicity modulus of angles on a torus or a cylinder: the second derivative of the free energy by a twist for each
//! step along a periodic axis, for each vertex. On a tiling of the torus, steps and vertices give way to distance and
//! area in the plane. With edges of one length along each axis (`twist.rs` has the rest),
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
use cablefield_graph::{Graph, Lattice};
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

/// What the modulus needs to know of a lattice, or of a tiling of the torus.
struct Frame {
    /// The periodic axes, each with the distance round it.
    periods: Vec<(usize, f64)>,
    /// The vertices of a lattice, or the area of a tiling.
    volume: f64,
    /// Whether the axes are known to have one modulus.
    are_alike: bool,
    /// If it has faces, a bound on the resistance between neighbours when all edges have length 1.
    neighbour_resistance: Option<f64>,
}

impl Frame {
    fn of(graph: &Graph) -> Result<Self> {
        let vertices = graph.vertex_count() as f64;
        match (graph.lattice(), graph.periods()) {
            (Some(lattice), _) if lattice.has_periodic_axis() => {
                let sides = lattice.sides();
                // An axis of one vertex has only self-loops, which no twist can be put on.
                let axes = Vec::from_iter((0..sides.len()).filter(|&axis| lattice.wraps(axis) && sides[axis] >= 2));
                ensure!(!axes.is_empty(), "the torus needs at least two vertices along some periodic axis");
                Ok(Self {
                    periods: axes.iter().map(|&axis| (axis, sides[axis] as f64)).collect(),
                    volume: vertices,
                    are_alike: axes.iter().all(|&axis| lattice.are_alike(axes[0], axis)),
                    neighbour_resistance: neighbour_resistance(lattice),
                })
            }
            (None, [Some(width), Some(height)]) if !graph.is_cut() => Ok(Self {
                periods: vec![(0, width), (1, height)],
                volume: width * height,
                are_alike: false,
                // Halfway from the mean over the edges, which Foster's theorem gives, to 1.
                neighbour_resistance: Some((1.0 + (vertices / graph.edge_count() as f64).min(1.0)) / 2.0),
            }),
            _ => Err(invalid!(
                "it needs a torus, a cylinder, or a tiling that is periodic both ways, with no point held inside an edge"
            )),
        }
    }
}

/// An edge of a face of a cylinder may have just one plaquette.
fn neighbour_resistance(lattice: &Lattice) -> Option<f64> {
    let sides = Vec::from_iter(lattice.sides().iter().filter(|&&side| side >= 2));
    if sides.len() < 2 {
        None
    } else if !lattice.is_periodic() {
        Some(3.0 / 4.0)
    } else if sides.iter().all(|&side| side == sides[0]) {
        Some(1.0 / 2.0)
    } else {
        Some(2.0 / 3.0)
    }
}

fn estimator(setting: &Setting) -> Result<Estimator> {
    let weight = setting.weight_of_angles()?;
    let graph = setting.graph();
    let frame = Frame::of(graph)?;
    let Frame { volume, are_alike, .. } = frame;
    let twist_along = |&(axis, period): &(usize, f64)| Twist::new(graph, axis, period, &weight, setting.model.beta());
    let twists = frame.periods.iter().map(twist_along).collect::<Result<Vec<_>>>()?;

    let is_villain = setting.model.has_spin_wave();
    let mean_over = |key: &str, own: &[Twist]| Quantity {
        is_fixed: setting.is_all_held(),
        is_fixed_but_for_unseen: is_villain,
        unseen: rare_events(setting, &weight, &frame, own),
        ..Quantity::mean(key)
    };
    let mut quantities = vec![mean_over(setting.name, &twists)];
    let mut conventions = Vec::new();
    let mut array = None;
    if !are_alike {
        let axes = twists.iter().map(|twist| twist.axis as f64).collect();
        let each = array.insert(Array::new(setting.name, Over::Axis, axes));
        let of_axis = |(key, own): (&String, &[Twist])| Quantity { is_extra: true, ..mean_over(key, own) };
        quantities.extend(each.keys.iter().zip(twists.chunks(1)).map(of_axis));
        conventions.push(format!("{} is the mean over unequal axes, which are {}", setting.name, each.keys.join(", ")));
    }
    if graph.lattice().is_none() {
        conventions.push(format!("{} is for each unit of area, of which there are {volume:.6}", setting.name));
    }
    // Format 1 counted the axes of one vertex.
    let since =
        graph.lattice().is_some_and(|lattice| lattice.is_periodic() && lattice.sides().contains(&1)).then_some(2);

    let estimator = Estimator::new(quantities, Reads::Spins, move |snapshot, rows| {
        let responses =
            Vec::from_iter(twists.iter().map(|twist| twist.response(snapshot.model.graph(), snapshot.angles())));
        rows.push(&[responses.iter().sum::<f64>() / responses.len() as f64 / volume]);
        if !are_alike {
            responses.iter().for_each(|response| rows.push(&[response / volume]));
        }
        Ok(())
    });
    Ok(Estimator { array, conventions, since, ..estimator })
}

/// The windings and the vortex pairs, for the mean over these twists. An event costs no less than it would if all edges
/// were as long as the longest that it strains.
fn rare_events(setting: &Setting, weight: &Weight, frame: &Frame, twists: &[Twist]) -> Vec<Unseen> {
    let graph = setting.graph();
    let volume = frame.volume;
    let longest = graph.lengths().max;
    let mean_conductance = twists.iter().map(|twist| twist.conductance).sum::<f64>() / twists.len() as f64;
    let frustration = unseen::other_sector(setting.model);
    let winding = |&Twist { axis, period, conductance, .. }: &Twist| {
        let length = graph.lattice().and_then(Lattice::axis_lengths).map_or(longest, |lengths| lengths[axis]);
        let duration = length / setting.model.beta();
        let turn = TAU / period;
        let cost_of_strain = stiffness_of_chain(weight, duration) * turn * turn / 2.0;
        let cost_an_edge = cost_of_strain.min(-weight.ratio(duration, turn, 0.0).ln());
        // At least this many edges are strained, counted in whole steps.
        let edges = if graph.lattice().is_some() { volume } else { conductance * graph.lengths().min };
        let ways = 2 * twists.iter().filter(|other| other.period == period).count();
        let chance = ways as f64 * (-CAUTION * edges * cost_an_edge).exp();
        let size = volume * turn * turn / twists.len() as f64 * (conductance / mean_conductance).powi(2);
        Unseen::times_power(size, 2, chance.max(frustration))
    };
    let mut events: Vec<Unseen> = twists.iter().map(winding).collect();
    if let Some(resistance) = frame.neighbour_resistance {
        // A pair winds one edge, in either sense, and costs 2π²Υ(1 − R) with R the resistance across that edge.
        let duration = longest / setting.model.beta();
        let stiffness = stiffness_of_chain(weight, duration).min(stiffness_at_rest(weight, duration));
        let cost = 2.0 * PI * PI * (1.0 - resistance) * stiffness;
        let chance = 2.0 * graph.vertex_count() as f64 * (-CAUTION * cost).exp();
        let current = twists.iter().map(|twist| twist.greatest_current).fold(0.0, f64::max) * volume / mean_conductance;
        events.push(Unseen::times_power((TAU * current).powi(2) / volume, 2, chance));
    }
    unseen::greatest(events)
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
