//! The seams that lead from one winding sector to another: around a piece of the boundary, or across a torus.
//!
//! Pieces go by nearness, so a face whose values form a ramp is one piece. How near is not known beforehand, so there
//! is a family of pieces for 1, 2, 4, … steps. A boundary whose value jumps has a vortex beside the jump, which may
//! have either sign, so there are also families whose pieces end at jumps.

use super::Seam;
use cablefield_bridge::wrap;
use cablefield_graph::{Blocks, Components, End, Graph, Slotted};
use cablefield_numerics::memory;
use petgraph::unionfind::UnionFind;
use std::collections::{BTreeMap, VecDeque};

/// Neighbours on the boundary whose angles differ by more than this have a jump between them.
const JUMP: f64 = 1.5;

/// The seams of a graph, in families.
pub(super) fn sector_seams(graph: &Graph) -> Vec<Vec<Seam>> {
    let mut families = vec![across_torus(graph)];
    if graph.boundary().len() > 1 {
        let links = neighbours_on_boundary(graph);
        let regions = free_regions(graph);
        let is_smooth = |[a, b]: [usize; 2]| wrap(graph.boundary()[a].1 - graph.boundary()[b].1).abs() <= JUMP;
        let mut partitions: Vec<Vec<usize>> = Vec::new();
        for joins_jumps in [true, false] {
            let mut forest = UnionFind::new(graph.boundary().len());
            let farthest = links.values().copied().max().unwrap_or(1);
            for reach in (0..=farthest.next_power_of_two().ilog2()).map(|power| 1 << power) {
                for (&pair, &steps) in &links {
                    if steps <= reach && (joins_jumps || is_smooth(pair)) {
                        forest.union(pair[0], pair[1]);
                    }
                }
                let pieces = first_members(forest.clone().into_labeling());
                if !partitions.contains(&pieces) {
                    partitions.push(pieces);
                }
            }
        }
        families.extend(partitions.iter().map(|pieces| around_pieces(graph, pieces, &regions)));
    }
    families.retain(|family| !family.is_empty());
    families
}

/// Names each class by its first member, so that equal partitions are equal lists.
fn first_members(labels: Vec<usize>) -> Vec<usize> {
    let mut first = vec![None; labels.len()];
    labels.into_iter().enumerate().map(|(member, label)| *first[label].get_or_insert(member)).collect()
}

/// For each periodic axis, the edges along it that leave its first layer, or on a network those that leave the period.
fn across_torus(graph: &Graph) -> Vec<Seam> {
    let Some(lattice) = graph.lattice() else {
        let leaving = |axis: usize| graph.edges().map(move |edge| (edge, graph.turns(edge)[axis]));
        let axes = (0..2).filter(|&axis| graph.periods()[axis].is_some());
        let seams = axes.map(|axis| Seam::from_iter(leaving(axis).filter(|&(_, turns)| turns != 0.0)));
        return seams.filter(|seam| !seam.is_empty()).collect();
    };
    let axes = (0..lattice.sides().len()).filter(|&axis| lattice.wraps(axis) && lattice.sides()[axis] > 1);
    axes.map(|axis| lattice.layer(axis, 0).map(|tail| (lattice.edge(tail, axis), 1.0)).collect()).collect()
}

/// The pairs of places in the boundary's list whose Voronoi cells touch, with the number of steps between them.
fn neighbours_on_boundary(graph: &Graph) -> BTreeMap<[usize; 2], u32> {
    // For each vertex, the nearest one of the boundary and the steps to it.
    let mut nearest: Vec<Option<(u32, u32)>> = memory::filled(None, graph.vertex_count());
    let mut queue = VecDeque::new();
    for (place, &(vertex, _)) in (0..).zip(graph.boundary()) {
        nearest[vertex] = Some((place, 0));
        queue.push_back((vertex, place, 0));
    }
    let mut links = BTreeMap::new();
    while let Some((vertex, place, steps)) = queue.pop_front() {
        graph.for_each_incident(vertex, |edge, end| {
            let other = graph.ends(edge)[end.other() as usize];
            match nearest[other] {
                None => {
                    nearest[other] = Some((place, steps + 1));
                    queue.push_back((other, place, steps + 1));
                }
                Some((its_place, its_steps)) if its_place != place && its_steps <= steps => {
                    let pair = [place.min(its_place) as usize, place.max(its_place) as usize];
                    links.entry(pair).or_insert(steps + its_steps + 1);
                }
                Some(_) => {}
            }
        });
    }
    links
}

/// The components that are left when the boundary is taken out.
fn free_regions(graph: &Graph) -> Components {
    let mut open = graph.all_edges();
    for &(vertex, _) in graph.boundary() {
        graph.for_each_incident(vertex, |edge, _| open.remove(edge.index()));
    }
    Components::of(graph, &open)
}

/// For each piece and each region that touches another piece too, the edges from the region into the piece.
fn around_pieces(graph: &Graph, pieces: &[usize], regions: &Components) -> Vec<Seam> {
    let mut seams: BTreeMap<u32, BTreeMap<usize, Seam>> = BTreeMap::new();
    for (&(vertex, _), &piece) in graph.boundary().iter().zip(pieces) {
        graph.for_each_incident(vertex, |edge, end| {
            let other = graph.ends(edge)[end.other() as usize];
            if !graph.boundary_mask().contains(other) {
                let seam = seams.entry(regions.root(other)).or_default().entry(piece).or_default();
                seam.push((edge, if end == End::Head { 1.0 } else { -1.0 }));
            }
        });
    }
    seams.into_values().filter(|region| region.len() > 1).flat_map(BTreeMap::into_values).collect()
}
