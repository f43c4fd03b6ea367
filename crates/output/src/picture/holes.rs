//! The holes of a set: the largest in colours of their own, and the set between them in grey.

use super::clusters::largest_first;
use super::colour::{DISTINCT, rgb};
use super::layer::shares;
use super::plane::Plane;
use super::{Layer, Scale};
use cablefield_explore::Holes;
use cablefield_graph::Subset;
use cablefield_numerics::memory;

const SET: u32 = 0xd0d3d9;
const SMALLER_HOLES: u32 = 0x4a4f5c;

pub(super) fn layers(plane: &Plane, holes: &Holes) -> Vec<Layer> {
    let set: &Subset = holes.set();
    let sizes = holes.sizes();
    let largest = largest_first(&sizes).into_iter().take(DISTINCT.len()).filter(|&hole| sizes[hole] > 0);
    let smaller = DISTINCT.len() as f64;
    let mut shades = memory::filled(smaller, sizes.len());
    for (rank, hole) in largest.enumerate() {
        shades[hole] = rank as f64;
    }
    let shade = |vertex: usize| shades.get(holes.labels()[vertex] as usize).copied();
    let gaps = |edge| {
        let [tail, head] = plane.graph.ends(edge).map(shade);
        let ends = Vec::from_iter([0.0].into_iter().chain(shares(set, edge).flatten()).chain([1.0]));
        let shaded = |&gap: &[f64; 2]| match (gap, tail, head) {
            ([0.0, _], Some(shade), _) | ([_, 1.0], _, Some(shade)) => (gap, shade),
            _ => (gap, smaller),
        };
        Vec::from_iter(ends.as_chunks().0.iter().map(shaded))
    };
    let palette = Scale::palette(&[&DISTINCT[..], &[SMALLER_HOLES]].concat());
    vec![
        Layer::new("the set", Scale::flat(rgb(SET)), 0.6).with_sets(plane, &[(0.0, set)]),
        Layer::new("", palette, 1.0)
            .with_vertices(plane, |vertex| shade(vertex).unwrap_or(f64::NAN))
            .with_cables(plane, gaps),
        Layer::entry("holes other than the eight largest", rgb(SMALLER_HOLES)),
    ]
}
