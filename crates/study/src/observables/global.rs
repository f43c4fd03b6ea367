//! The observables of the whole graph, which need only the vertex values.

use super::{Formula, Observable, Snapshot};
use cablefield_bridge::{Angle, Weight, radians};
use cablefield_graph::{BLOCK, Gathered, Graph};
use cablefield_numerics::{Result, ensure, invalid, vectorized};
use cablefield_sample::{Bridges, Kind, Model, State, rises};
use std::f64::consts::TAU;

pub(super) fn named(name: &str, model: &dyn Model) -> Result<Option<Observable>> {
    let (graph, vertices) = (model.graph(), model.graph().vertex_count() as f64);
    let weight = || match (model.kind(), model.bridges()) {
        (Kind::Angles, Bridges::Bonds(Some(weight))) => Ok(weight),
        (Kind::Angles, _) => Ok(Weight::VILLAIN),
        (kind, _) => Err(invalid!(
            "it is about angles, and {} has {}: try susceptibility or cluster_size",
            model.name(),
            kind.name()
        )),
    };
    let torus = || graph.lattice().filter(|lattice| lattice.is_periodic()).ok_or_else(|| invalid!("it needs a torus"));
    Ok(Some(match name {
        "susceptibility" => Observable::mean(name, move |snapshot| {
            Ok(snapshot.estimate.unwrap_or_else(|| snapshot.squared_magnetisation()) / vertices)
        }),
        "binder" => Observable::derived(
            name,
            |snapshot| Ok([1, 2].map(|power| snapshot.squared_magnetisation().powi(power))),
            Formula::Binder,
        ),
        "edge_cosine" => {
            ensure!(graph.edge_count() > 0, "the graph has no edges");
            Observable::mean(name, |snapshot| Ok(1.0 - snapshot.chain.state().mean_versine(snapshot.model.graph())))
        }
        "correlation_length" => {
            let is_pinned = model.kind() == Kind::Heights && !graph.boundary().is_empty();
            ensure!(!is_pinned, "a pinned free field has none: give it a --mass, or try susceptibility");
            let (vertices, side) = (graph.vertex_count(), torus()?.sides()[0]);
            ensure!(side >= 2, "the torus needs at least two vertices along its first axis");
            let measure = move |snapshot: &Snapshot| {
                Ok([snapshot.squared_magnetisation(), lowest_mode(snapshot.chain.state(), vertices, side)])
            };
            Observable::derived(name, measure, Formula::CorrelationLength { side })
        }
        "helicity_modulus" => {
            let (slopes, axes) = (Slopes::new(&weight()?, model.beta().recip()), torus()?.sides().len());
            Observable::mean(name, move |snapshot| {
                Ok(slopes.helicity(snapshot.model.graph(), axes, angles(snapshot)) / vertices)
            })
        }
        "vortex_density" => {
            // With no cables, an edge takes the shortest arc, as a bridge of no duration would.
            let beta = weight().map(|_| model.bridges().check_cables().map_or(1e30, |()| model.beta()))?;
            ensure!(has_plaquettes(graph), "it needs the plaquettes of a box, grid or torus in two or more dimensions");
            Observable::mean(name, move |snapshot| {
                let graph = snapshot.model.graph();
                let rises = rises(graph, beta, angles(snapshot), snapshot.key);
                Ok(graph.lattice().map_or(0.0, |lattice| mean_winding(graph, lattice.sides(), &rises)))
            })
        }
        _ => return Ok(None),
    }))
}

pub(crate) fn has_plaquettes(graph: &Graph) -> bool {
    graph.lattice().is_some_and(|lattice| lattice.sides().iter().filter(|&&side| side >= 2).count() >= 2)
}

fn angles<'a>(snapshot: &'a Snapshot) -> &'a [Angle] {
    if let State::Angles(angles) = snapshot.chain.state() {
        angles
    } else {
        unreachable!("the plan has checked the kind")
    }
}

/// |Σ_x σ_x e^{2πi x₀/L}|², summed over the components of the spin.
fn lowest_mode(state: State, vertices: usize, side: usize) -> f64 {
    let (mut sums, size) = (Vec::new(), vertices / side);
    for layer in 0..side {
        let (total, (sin, cos)) =
            (state.magnetisation(layer * size..(layer + 1) * size), (TAU * layer as f64 / side as f64).sin_cos());
        sums.resize(total.len(), [0.0; 2]);
        sums.iter_mut().zip(total).for_each(|(sum, part)| *sum = [sum[0] + part * cos, sum[1] + part * sin]);
    }
    sums.as_flattened().iter().map(|sum| sum * sum).sum()
}

/// The torque and the stiffness of an edge, at evenly spaced angles from −π to π. Between them they are interpolated,
/// which is exact in the cold, where the torque is linear, and good to 1e-7 wherever an edge is likely to be.
struct Slopes(Vec<[f64; 4]>);

impl Slopes {
    const BITS: u32 = 12;

    fn new(weight: &Weight, t: f64) -> Self {
        let at = |cell: u32| weight.slopes(t, radians(cell << (32 - Self::BITS)), radians(1 << (32 - Self::BITS)));
        let with_steps = |([torque, stiffness], [next_torque, next_stiffness]): ([f64; 2], [f64; 2])| {
            [torque, stiffness, next_torque - torque, next_stiffness - stiffness]
        };
        Self((0..1 << Self::BITS).map(|cell| with_steps((at(cell), at(cell + 1)))).collect())
    }

    /// Σ stiffness − (Σ torque)² over the edges of one axis, averaged over the axes.
    fn helicity(&self, graph: &Graph, axes: usize, angles: &[Angle]) -> f64 {
        let (mut sums, mut room) = (vec![[0.0; 2]; axes], Gathered::default());
        for block in 0..graph.block_count() {
            let ([tails, heads], edges) =
                (graph.gather(block, angles, &mut room), cablefield_numerics::bits::count(&graph.edges_of(block)));
            sums[block % axes] =
                tails.iter().zip(heads).take(edges).fold(sums[block % axes], |[torque, stiffness], (tail, head)| {
                    let angle = head.wrapping_sub(*tail);
                    let (cell, share) = (
                        self.0[(angle >> (32 - Self::BITS)) as usize],
                        f64::from(angle << Self::BITS) / 4_294_967_296.0,
                    );
                    [torque + (cell[0] + share * cell[2]), stiffness + (cell[1] + share * cell[3])]
                });
        }
        sums.iter().map(|[torque, stiffness]| stiffness - torque * torque).sum::<f64>() / axes as f64
    }
}

/// The mean size of the winding around a plaquette.
fn mean_winding(graph: &Graph, sides: &[usize], rises: &[f64]) -> f64 {
    let (axes, mut rooms, mut total, mut plaquettes) = (sides.len(), <[Gathered<f32>; 2]>::default(), 0, 0);
    // For each axis, the rise of the edge from each vertex. Single precision tells whole turns apart.
    let mut along = vec![Vec::new(); axes];
    for (rises, axis) in rises.chunks(BLOCK).zip((0..axes).cycle()) {
        along[axis].extend(rises.iter().map(|&rise| (rise * (1.0 / TAU)) as f32));
    }
    for (a, b) in (0..axes).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| sides[a].min(sides[b]) >= 2) {
        vectorized!(_ => for first in (0..graph.block_count()).step_by(axes) {
            let [one, other] = &mut rooms;
            let ([bottom, top], [left, right]) = (graph.gather(first + b, &along[a], one), graph.gather(first + a, &along[b], other));
            let corners = graph.edges_of(first + a).into_iter().zip(graph.edges_of(first + b)).map(|(a, b)| a & b);
            for (word, corners) in corners.enumerate().take(bottom.len() / 64) {
                let [bottom, top, left, right] = [bottom, top, left, right].map(|rises| &rises.as_chunks::<64>().0[word]);
                let winding = |k: usize| to_integer((bottom[k] + right[k] - top[k] - left[k]).abs());
                total += (0..64).map(|k| if corners >> k & 1 == 1 { u64::from(winding(k)) } else { 0 }).sum::<u64>();
                plaquettes += u64::from(corners.count_ones());
            }
        });
    }
    total as f64 / plaquettes as f64
}

/// Adding 2²³ rounds a size to an integer and leaves it in the lowest bits.
#[inline(always)]
fn to_integer(size: f32) -> u32 {
    (size + (1 << 23) as f32).to_bits() & ((1 << 23) - 1)
}
