//! The mean of σ_x·σ_y over the edges that join two different vertices.

use super::unseen::{self, Unseen};
use super::{Estimator, Observable, Reads, Setting, Snapshot};
use crate::layout::Quantity;
use cablefield_graph::{Graph, Vertex};
use cablefield_numerics::{Result, ensure};

pub(super) const EDGE_COSINE: Observable = Observable {
    name: "edge_cosine",
    help: "the mean of sigma_x . sigma_y, or cos(theta_x - theta_y), over the edges that are not self-loops",
    estimator,
};

fn estimator(setting: &Setting) -> Result<Estimator> {
    let loops = self_loops(setting.graph());
    ensure!(setting.graph().edge_count() > loops.len(), "the graph has no edges between two vertices");
    let phase = Unseen::of_size(1.0, setting.probe.flips(setting.model).phase);
    let quantity =
        Quantity { is_fixed: setting.is_all_held(), unseen: unseen::greatest([phase]), ..Quantity::mean(setting.name) };
    // Format 1 counted the self-loops.
    let since = (!loops.is_empty()).then_some(2);
    let estimator =
        Estimator::single(quantity, Reads::Spins, move |snapshot| Ok([1.0 - mean_versine(snapshot, &loops)]));
    Ok(Estimator { since, ..estimator })
}

/// The vertex of each self-loop.
fn self_loops(graph: &Graph) -> Vec<Vertex> {
    if graph.lattice().is_some_and(|lattice| !lattice.sides().contains(&1)) {
        return Vec::new();
    }
    graph.edges().map(|edge| graph.ends(edge)).filter(|[tail, head]| tail == head).map(|[tail, _]| tail).collect()
}

/// The mean of 1 − σ_x·σ_y without the self-loops. One of those gives 0, or 1 at a vacant vertex.
fn mean_versine(snapshot: &Snapshot, loops: &[Vertex]) -> f64 {
    let graph = snapshot.model.graph();
    let kind = snapshot.model.kind();
    let state = snapshot.chain.state();
    let over_all = state.mean_versine(graph);
    if loops.is_empty() {
        return over_all;
    }
    let mut total = over_all * graph.edge_count() as f64;
    if kind.is_vacant(0.0) {
        total -= loops.iter().filter(|&&vertex| kind.is_vacant(state.coordinate(vertex))).count() as f64;
    }
    total / (graph.edge_count() - loops.len()) as f64
}
