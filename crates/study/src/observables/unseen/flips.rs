//! The chance that a set of spins flips as a whole, where a weight lets an edge break: in the Ising model, among states,
//! and with a weight of the user's own, whose tail may be flat. A set of whole heights flips by one step, up or down.
//!
//! By Peierls's argument that chance is at most exp(−Σ cost) over the edges that leave the set. Small sets flip often
//! enough to be seen. The danger is a large set that hangs by a few weak edges, so this looks for those.

use crate::observables::probe::{has_free_neighbour, has_whole_boundary, held_value};
use cablefield_bridge::Generator;
use cablefield_graph::{Blocks, Edge, Graph, Lattice, Point, Vertex};
use cablefield_sample::{Bridges, Kind, Model};
use petgraph::unionfind::UnionFind;
use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

/// A greater cost than this is as good as infinite, and would only lose the digits of a sum.
const MOST_COST: f64 = 100.0;

/// A dilute model on more vertices than this does not change its phase by chance.
const MOST_FOR_PHASES: usize = 1 << 12;

/// The rare events of a model whose edges can break.
#[derive(Default)]
pub struct Flips {
    /// The flips of sets, of about one size each.
    pub sets: Vec<Flip>,
    /// In a dilute model, the chance that all free vertices are vacant or of one colour, whichever is rarer.
    pub phase: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Flip {
    pub vertices: f64,
    pub chance: f64,
}

impl Flips {
    pub fn new(model: &dyn Model) -> Self {
        let graph = model.graph();
        let Some(mut cost) = cost_by_length(model) else { return Self::default() };
        let mut sets = match graph.unit_lattice() {
            Some(lattice) => on_lattice(graph, lattice, cost(1.0)),
            None => on_network(graph, &Vec::from_iter(graph.edges().map(|edge| (edge, cost(graph.length(edge)))))),
        };
        // Unequal boundary values force a wall, which may move to another cut for any cost at all.
        if !graph.lengths().are_equal() && has_wall(graph) {
            sets.push(Flip { vertices: graph.vertex_count() as f64 / 2.0, chance: 1.0 });
        }
        // Whole heights may lie on either side of a boundary value between them, and a step may move as a whole.
        if model.has_whole_heights() && (!has_whole_boundary(graph) || has_wall(graph)) {
            sets.push(Flip { vertices: graph.vertex_count() as f64, chance: 1.0 });
        }
        let phase = match model.bridges() {
            Bridges::Jumps(generator) if model.kind().is_vacant(0.0) && graph.vertex_count() <= MOST_FOR_PHASES => {
                rarer_phase(model, &generator)
            }
            _ => 0.0,
        };
        Self { sets, phase }
    }
}

/// A bound on the chance that the spin at one point flips by itself.
pub fn flip_of_point(model: &dyn Model, point: Point) -> f64 {
    let Some(mut cost) = cost_by_length(model) else { return 0.0 };
    let Point::Vertex(vertex) = point else { return 1.0 };
    let graph = model.graph();
    let mut total = 0.0;
    graph.for_each_neighbour(vertex, |edge, other| {
        if other != vertex {
            total += cost(graph.length(edge));
        }
    });
    (-total).exp()
}

/// The least cost of breaking an edge, as a function of its length, if edges can break.
fn cost_by_length(model: &dyn Model) -> Option<impl FnMut(f64) -> f64 + use<>> {
    let beta = model.beta();
    let by_duration: Box<dyn Fn(f64) -> f64> = match (model.kind(), model.bridges()) {
        (Kind::Vectors { width: 1, .. }, _) => Box::new(|duration| 2.0 / duration),
        (Kind::Heights, _) if model.has_whole_heights() => Box::new(|duration| 0.5 / duration),
        (_, Bridges::Jumps(generator)) => Box::new(move |duration| cheapest_jump(&generator, duration)),
        (_, Bridges::Bonds(Some(weight))) if !weight.is_xy() => Box::new(move |duration| {
            // A broken edge has the whole circle, and a whole one only the width of the peak.
            let [_, stiffness] = weight.slopes(duration, 0.0, 1e-3);
            -weight.ratio(duration, PI, 0.0).ln() - (TAU * stiffness).ln_1p() / 2.0
        }),
        _ => return None,
    };
    let mut known = HashMap::new();
    Some(move |length: f64| {
        let duration = coarse(length / beta);
        *known.entry(duration.to_bits()).or_insert_with(|| by_duration(duration).clamp(0.0, MOST_COST))
    })
}

/// A duration, rounded up by at most 1%, so that few need a table of transitions.
fn coarse(duration: f64) -> f64 {
    ((duration.log2() * 64.0).ceil() / 64.0).exp2()
}

/// The least of −ln p(i, j)/√(p(i, i) p(j, j)) over two different states.
fn cheapest_jump(generator: &Generator, duration: f64) -> f64 {
    let count = generator.stationary().len();
    let chances = generator.transitions(duration);
    let at = |i: usize, j: usize| chances[i * count + j];
    let pairs = (0..count).flat_map(|i| (0..i).map(move |j| (i, j)));
    -pairs.map(|(i, j)| at(i, j) * at(j, i) / (at(i, i) * at(j, j))).fold(0.0, f64::max).ln() / 2.0
}

fn has_wall(graph: &Graph) -> bool {
    let mut felt = graph.boundary().iter().filter(|entry| has_free_neighbour(graph, entry.0)).map(|entry| entry.1);
    felt.next().is_some_and(|first| felt.any(|value| value != first))
}

/// On a unit lattice: one vertex, a slab across the longest axis, and all that is not held.
fn on_lattice(graph: &Graph, lattice: &Lattice, cost: f64) -> Vec<Flip> {
    let vertices = graph.vertex_count() as f64;
    let longest = lattice.sides().iter().copied().max().unwrap_or(1) as f64;
    // A cylinder has the greater chances of a grid.
    let walls = if lattice.is_periodic() { 2.0 } else { 1.0 };
    let axes = lattice.long_axis_count() as f64;
    let mut sets = vec![
        Flip { vertices: 1.0, chance: vertices * (-cost * walls * axes).exp() },
        Flip { vertices: vertices / 2.0, chance: longest.powf(walls) * (-cost * walls * vertices / longest).exp() },
    ];
    let mut ties = 0.0;
    for &(vertex, _) in graph.boundary() {
        graph.for_each_neighbour(vertex, |_, other| ties += f64::from(!graph.boundary_mask().contains(other)));
    }
    if ties > 0.0 {
        sets.push(Flip { vertices: vertices - graph.boundary().len() as f64, chance: (-cost * ties).exp() });
    }
    sets
}

/// On a network: the sets that form as edges are added, first from the farthest from the boundary inwards, which finds
/// what lies beyond a neck, and then from the strongest down, which finds what hangs by weak edges.
fn on_network(graph: &Graph, costs: &[(Edge, f64)]) -> Vec<Flip> {
    let pinned = graph.pinned();
    let distances = pinned.distances_to_boundary();
    let depth = |edge: Edge| graph.ends(edge).map(|end| distances[end]).into_iter().fold(f64::INFINITY, f64::min);
    let mut edges: Vec<_> =
        costs.iter().copied().filter(|&(edge, _)| graph.ends(edge)[0] != graph.ends(edge)[1]).collect();
    // One for each power of two of the number of vertices.
    let mut by_size = [Flip::default(); 32];
    let mut note = |size: usize, cut: f64| {
        // With no boundary, flipping a set is as good as flipping the rest.
        let size = if graph.boundary().is_empty() { size.min(graph.vertex_count() - size) } else { size };
        let class = &mut by_size[size.max(1).ilog2() as usize];
        let chance = (-cut).exp();
        if chance > class.chance / 2.0 {
            class.vertices = size as f64;
        }
        class.chance += chance;
    };
    edges.sort_by(|a, b| depth(b.0).total_cmp(&depth(a.0)));
    merge_in_order(&pinned, &edges, &mut note);
    if !graph.lengths().are_equal() {
        edges.sort_by(|a, b| b.1.total_cmp(&a.1));
        merge_in_order(&pinned, &edges, &mut note);
    }
    by_size.into_iter().filter(|flip| flip.chance > 0.0).collect()
}

/// Joins the free vertices by these edges in turn, and notes the size of each set with the cost of the edges out of it.
fn merge_in_order(graph: &Graph, edges: &[(Edge, f64)], note: &mut impl FnMut(usize, f64)) {
    let is_free = |vertex: &Vertex| !graph.boundary_mask().contains(*vertex);
    let mut sets = UnionFind::<usize>::new(graph.vertex_count());
    let mut sizes = vec![1; graph.vertex_count()];
    let mut cuts = vec![0.0; graph.vertex_count()];
    for &(edge, cost) in edges {
        graph.ends(edge).into_iter().for_each(|end| cuts[end] += cost);
    }
    for &(edge, cost) in edges.iter().filter(|&&(edge, _)| graph.ends(edge).iter().all(is_free)) {
        let [a, b] = graph.ends(edge).map(|end| sets.find_mut(end));
        if sets.union(a, b) {
            note(sizes[a], cuts[a]);
            note(sizes[b], cuts[b]);
            let root = sets.find_mut(a);
            sizes[root] = sizes[a] + sizes[b];
            cuts[root] = cuts[a] + cuts[b];
        }
        cuts[sets.find_mut(a)] -= 2.0 * cost;
    }
    for root in (0..graph.vertex_count()).filter(|vertex| is_free(vertex) && sets.find(*vertex) == *vertex) {
        note(sizes[root], cuts[root]);
    }
}

/// The weight of the rarer of the two uniform phases of a dilute model, over a lower bound on the sum of all weights:
/// that of the other phase, or the 1 of independent spins.
fn rarer_phase(model: &dyn Model, generator: &Generator) -> f64 {
    let graph = model.graph();
    let law = generator.stationary();
    let index = |state: f64| (state - f64::from(generator.first())) as usize;
    let mut tables = HashMap::new();
    let mut log_weight = |phase: f64| {
        let mut total = (graph.vertex_count() - graph.boundary().len()) as f64 * law[index(phase)].ln();
        for edge in graph.edges() {
            let held = graph.ends(edge).map(|end| held_value(model, end.into()));
            if held.contains(&None) {
                let [a, b] = held.map(|value| index(value.unwrap_or(phase)));
                let duration = coarse(graph.length(edge) / model.beta());
                let chances = tables.entry(duration.to_bits()).or_insert_with(|| generator.transitions(duration));
                total += (chances[a * law.len() + b] / law[b]).ln();
            }
        }
        total
    };
    let vacant = log_weight(0.0);
    let coloured = match graph.boundary().iter().find(|entry| entry.1 != 0.0) {
        Some(&(_, colour)) => log_weight(colour),
        None => log_weight(1.0) + ((law.len() - 1) as f64).ln(),
    };
    (vacant.min(coloured) - vacant.max(coloured).max(0.0)).exp()
}
