//! The holes of a set: the largest in colours of their own, and the set between them in grey.

use super::colour::{DISTINCT, rgb};
use super::layer::shares;
use super::plane::Plane;
use super::{Layer, Scale};
use cablefield_explore::Holes;
use cablefield_graph::Subset;
use cablefield_numerics::memory;
use std::cmp::Reverse;

const SET: u32 = 0xd0d3d9;
const SMALLER_HOLES: u32 = 0x4a4f5c;

pub(super) fn layers(plane: &Plane, holes: &Holes) -> Vec<Layer> {
    let set: &Subset = holes.set();
    let sizes = holes.sizes();
    let mut order = memory::collect((0..sizes.len()).filter(|&hole| sizes[hole] > 0));
    order.sort_by_key(|&hole| Reverse(sizes[hole]));
    let smaller = DISTINCT.len() as f64;
    let mut shades = memory::filled(smaller, sizes.len());
    for (rank, &hole) in order.iter().take(DISTINCT.len()).enumerate() {
        shades[hole] = rank as f64;
    }
    let shade = |vertex: usize| shades.get(holes.labels()[vertex] as usize).copied();
    let gaps = |edge| {
        let [tail, head] = plane.graph.ends(edge).map(shade);
        let ends = Vec::from_iter([0.0].into_iter().chain(shares(set, edge).flatten()).chain([1.0]));
        let shaded = |&[from, to]: &[f64; 2]| {
            let of_an_end = if from == 0.0 && tail.is_some() { tail } else { head.filter(|_| to == 1.0) };
            ([from, to], of_an_end.unwrap_or(smaller))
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
