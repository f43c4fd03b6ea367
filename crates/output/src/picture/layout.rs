//! Positions for a small network that has none. Pairs of vertices are moved in turn towards their distance in hops, by
//! less and less: stochastic descent on the stress Σ (|x_i − x_j| − d_ij)²/d_ij².

use super::canvas::Xy;
use cablefield_graph::Graph;
use cablefield_numerics::{Key, Result, ensure};

/// The cost is quadratic.
const MOST_VERTICES: usize = 3000;
const ROUNDS: i32 = 30;

pub(super) fn check(graph: &Graph) -> Result<()> {
    let count = graph.vertex_count();
    ensure!(
        count <= MOST_VERTICES,
        "this graph has no coordinates, and its {count} vertices are more than the {MOST_VERTICES} that can be laid \
         out: give a position for each vertex"
    );
    Ok(())
}

/// Each pair of vertices with its hops, or `None` across components.
fn pairs(graph: &Graph) -> Vec<([u16; 2], Option<u16>)> {
    let mut pairs = Vec::new();
    for source in 0..graph.vertex_count() {
        let mut hops = vec![None; graph.vertex_count()];
        let mut queue = std::collections::VecDeque::from([(source, 0)]);
        hops[source] = Some(0);
        while let Some((vertex, reached)) = queue.pop_front() {
            graph.for_each_neighbour(vertex, |_, next| {
                if hops[next].is_none() {
                    hops[next] = Some(reached + 1);
                    queue.push_back((next, reached + 1));
                }
            });
        }
        pairs.extend((0..source).map(|other| ([source as u16, other as u16], hops[other])));
    }
    pairs
}

/// The same positions every time.
pub(super) fn positions(graph: &Graph) -> Result<Vec<Xy>> {
    check(graph)?;
    let mut pairs = pairs(graph);
    let mut rng = Key::new(0).named("layout").stream();
    let diameter = f64::from(pairs.iter().filter_map(|pair| pair.1).max().unwrap_or(1));
    let mut at: Vec<Xy> = (0..graph.vertex_count()).map(|_| [rng.uniform(), rng.uniform()]).collect();
    for last in 1..pairs.len() {
        pairs.swap(last, (rng.uniform() * last as f64) as usize);
    }
    for round in 0..ROUNDS {
        let rate = diameter.powi(2) * (0.05 / diameter.powi(2)).powf(f64::from(round) / f64::from(ROUNDS - 1));
        for &(pair, hops) in &pairs {
            let [a, b] = pair.map(usize::from);
            let wanted = hops.map_or(1.0 + diameter / 4.0, f64::from);
            let apart = [at[a][0] - at[b][0], at[a][1] - at[b][1]];
            let distance = (apart[0] * apart[0] + apart[1] * apart[1]).sqrt().max(1e-9);
            // Components only push each other away.
            if hops.is_some() || distance < wanted {
                let pull = (rate / (wanted * wanted)).min(1.0) * (distance - wanted) / (2.0 * distance);
                at[a] = [at[a][0] - pull * apart[0], at[a][1] - pull * apart[1]];
                at[b] = [at[b][0] + pull * apart[0], at[b][1] + pull * apart[1]];
            }
        }
    }
    Ok(levelled(&at))
}

/// The positions, turned so that their longest direction runs across.
fn levelled(at: &[Xy]) -> Vec<Xy> {
    let mean = [0, 1].map(|axis| at.iter().map(|point| point[axis]).sum::<f64>() / at.len() as f64);
    let moment = |a: usize, b: usize| at.iter().map(|point| (point[a] - mean[a]) * (point[b] - mean[b])).sum::<f64>();
    let (sin, cos) = ((2.0 * moment(0, 1)).atan2(moment(0, 0) - moment(1, 1)) / 2.0).sin_cos();
    at.iter().map(|[x, y]| [cos * x + sin * y, cos * y - sin * x]).collect()
}
