//! The density of vortices: the mean size of the winding around a plaquette.

use super::unseen::Unseen;
use super::{Estimator, Observable, Reads, Setting};
use crate::layout::Quantity;
use cablefield_graph::{BLOCK, Blocks, Gathered, Graph, Lattice};
use cablefield_numerics::{Result, ensure, vectorized};
use cablefield_sample::rises;
use std::f64::consts::TAU;

pub(super) const VORTEX_DENSITY: Observable = Observable {
    name: "vortex_density",
    help: "the mean size of a plaquette's winding: along the bridges, or else the shortest arcs",
    estimator,
};

/// With no cables, an edge takes the shortest arc, as a bridge would at this β.
const FROZEN: f64 = 1e30;

fn estimator(setting: &Setting) -> Result<Estimator> {
    setting.weight_of_angles()?;
    let graph = setting.graph();
    ensure!(has_plaquettes(graph), "it needs the plaquettes of a box, grid or torus in two or more dimensions");
    let has_cables = setting.model.bridges().check_cables().is_ok();
    let beta = if has_cables { setting.model.beta() } else { FROZEN };
    // A pair winds two plaquettes, of which there are about half as many as edges.
    let pair = Unseen::of_size(4.0 / graph.edge_count() as f64, 1.0);
    let quantity =
        Quantity { is_fixed: setting.is_all_held() && !has_cables, unseen: vec![pair], ..Quantity::mean(setting.name) };
    Ok(Estimator::single(quantity, Reads::Spins, move |snapshot| {
        let graph = snapshot.model.graph();
        let rises = rises(graph, beta, snapshot.angles(), snapshot.key);
        Ok([mean_winding(graph, &rises)])
    }))
}

pub(crate) fn has_plaquettes(graph: &Graph) -> bool {
    graph.lattice().is_some_and(|lattice| lattice.sides().iter().filter(|&&side| side >= 2).count() >= 2)
}

fn mean_winding(graph: &Graph, rises: &[f64]) -> f64 {
    let sides = graph.lattice().map_or(&[][..], Lattice::sides);
    let axes = sides.len();
    // For each axis, the rise of the edge from each vertex. Single precision tells whole turns apart.
    let mut along = Vec::from_iter((0..axes).map(|_| cablefield_numerics::memory::room_for(rises.len() / axes)));
    for (rises, axis) in rises.chunks(BLOCK).zip((0..axes).cycle()) {
        along[axis].extend(rises.iter().map(|&rise| (rise * (1.0 / TAU)) as f32));
    }
    let [mut one, mut other] = <[Gathered<f32>; 2]>::default();
    let mut total = 0;
    let mut plaquettes = 0;
    let planes = (0..axes).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| sides[a].min(sides[b]) >= 2);
    for (a, b) in planes {
        vectorized!(_ => for first in (0..graph.block_count()).step_by(axes) {
            let [bottom, top] = graph.gather(first + b, &along[a], &mut one);
            let [left, right] = graph.gather(first + a, &along[b], &mut other);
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
