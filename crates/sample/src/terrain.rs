//! What about a graph and its boundary makes a chain slow. The default update and the warm-up both go by it.

use crate::Kind;
use cablefield_bridge::{Spin, chord_squared};
use cablefield_graph::{Graph, Held, Vertex};
use std::f64::consts::PI;

/// A mirror refreshes an edge of duration t if it passes within √t of its spins. In a cloud of spins of width W that
/// happens once in W/√t mirrors, which is too seldom if W² is more than this many times t.
const WIDEST_CLOUD: f64 = 25.0;

/// Across an edge that lasts less than this, a whole height changes by a few levels at most.
const FEW_LEVELS: f64 = 4.0;

/// How far the values of a boundary are from being all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Twist {
    /// They are all the same, or there are none.
    None,
    /// They are within a quarter turn of the first, so one winding sector has the least energy by far.
    Mild,
    /// Sectors, vortices or interfaces may compete.
    Strong,
}

/// The least and the greatest value of the boundary; 0 if there is none.
pub(crate) fn boundary_range(graph: &Graph) -> [f64; 2] {
    let values = || graph.boundary().iter().map(|&(_, value)| value);
    [values().reduce(f64::min), values().reduce(f64::max)].map(Option::unwrap_or_default)
}

/// The values of the boundary, as unit vectors. Those of different states are at right angles. Heights are spread over
/// half a turn, since any difference between them may force a step.
pub(crate) fn boundary_directions(graph: &Graph, kind: Kind) -> impl Iterator<Item = (Vertex, Spin)> {
    let [lowest, highest] = boundary_range(graph);
    graph.given_boundary().zip(graph.boundary()).map(move |((vertex, held), &(_, value))| {
        let mut direction = match (held, kind) {
            (Held::Spin(spin), _) => Spin::from_slice(&spin),
            (_, Kind::States { .. }) => kind.states().map(|state| f64::from(state == value)).collect(),
            (_, Kind::Heights) => {
                let angle = PI * ((value - lowest) / (highest - lowest).max(f64::MIN_POSITIVE));
                Spin::from_slice(&[angle.cos(), angle.sin()])
            }
            _ => Spin::from_slice(&[value.cos(), value.sin()]),
        };
        direction.resize(direction.len().max(kind.width()), 0.0);
        (vertex, direction)
    })
}

impl Twist {
    pub fn of(graph: &Graph, kind: Kind) -> Self {
        if kind.width() == 1 && graph.only_boundary_value().is_some() {
            return Self::None;
        }
        let mut directions = boundary_directions(graph, kind).map(|entry| entry.1);
        let Some(first) = directions.next() else { return Self::None };
        match directions.map(|other| chord_squared(&first, &other)).fold(0.0, f64::max) {
            ..1e-24 => Self::None,
            ..1.9 => Self::Mild,
            _ => Self::Strong,
        }
    }
}

/// Whether a graph is made of long strands, along which the spins wander far even in the cold.
pub(crate) fn is_stringy(graph: &Graph) -> bool {
    let graph = graph.uncut();
    let Some(lattice) = graph.lattice() else { return (graph.edge_count() as f64) < 1.4 * graph.vertex_count() as f64 };
    // The resistance from face to face, in units of the shortest edge. Disorder does not make strands.
    let lengths = lattice.axis_lengths();
    let resistance = |(axis, &side): (usize, &usize)| {
        let stretch = lengths.as_ref().map_or(1.0, |lengths| lengths[axis] / graph.lengths().min);
        stretch * side as f64 / (graph.vertex_count() / side) as f64
    };
    lattice.sides().iter().enumerate().map(resistance).any(|resistance| resistance >= 8.0)
}

/// Whether some edges are much longer than others.
pub(crate) fn is_uneven(graph: &Graph) -> bool {
    graph.lengths().max > 4.0 * graph.lengths().min
}

/// The length below which an edge is too short for mirrors: the spins around it spread far wider than it lets its ends
/// part. It is `None` if there is no such edge.
pub(crate) fn short_length(graph: &Graph, kind: Kind, beta: f64, twist: Twist) -> Option<f64> {
    let lengths = graph.lengths();
    // The squared width of the cloud of spins, as a length.
    let cloud = match twist {
        // Whole heights that keep to a few levels are met by every mirror.
        _ if kind == Kind::Heights && lengths.max <= FEW_LEVELS * beta => return None,
        _ if kind == Kind::Heights => lengths.max,
        Twist::None if is_stringy(graph) => lengths.total.min(beta),
        Twist::None => lengths.max.min(beta),
        // It spans the circle, and the boundary holds most clusters.
        _ => PI * PI * beta,
    };
    let short = cloud / WIDEST_CLOUD;
    (lengths.min < short && graph.edge_count() > 0).then_some(short)
}
