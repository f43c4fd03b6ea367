//! Clusters, warm for one sign and cool for the other. Far out only the largest have colours of their own, since the many
//! small ones would be noise.

use super::colour::rgb;
use super::layer::shares;
use super::plane::Plane;
use super::scene::background;
use super::{Layer, Scale};
use cablefield_explore::{Clusters, Field};
use cablefield_numerics::{Result, ensure, memory};
use cablefield_sample::Kind;
use std::cmp::Reverse;

/// For each sign, the colours of its clusters from the largest, and then that of all the rest.
const COLOURS: [[u32; OWN_COLOURS + 1]; 2] = [
    [0xd1453b, 0xf4a742, 0x8f1d35, 0xf08a78, 0xc4691c, 0xe06aa0, 0xe8c54a, 0xfbe6dc],
    [0x2a6cb3, 0x6cc5c0, 0x1b3470, 0x7fadea, 0x1f8a78, 0x7a6cc4, 0x38a5dc, 0xdde9f5],
];
const OWN_COLOURS: usize = 7;

pub(super) fn layers(plane: &Plane, field: &Field, clusters: &Clusters) -> Result<Vec<Layer>> {
    ensure!(clusters.labels().len() == field.graph().vertex_count(), "these clusters are not of this field");
    let sides = clusters.sides();
    let mut shades = memory::filled(f64::NAN, clusters.count());
    let mut ranks = [0; 2];
    for cluster in largest_first(&clusters.sizes()) {
        // Colours take turns at being warm and cool, and vacant clusters are left blank.
        let state = field.kind().states().nth(sides[cluster]);
        let side = state.map_or(sides[cluster] % 2, |state| usize::from(state < 0.0 || state % 2.0 == 0.0));
        if !state.is_some_and(|state| field.kind().is_vacant(state)) {
            shades[cluster] = (side * (OWN_COLOURS + 1) + shade(plane, ranks[side])) as f64;
            ranks[side] += 1;
        }
    }
    let coloured = Layer::new("", Scale::palette(COLOURS.as_flattened()), 1.0);
    let mut layers = vec![background(plane), with_clusters(coloured, plane, field, clusters, &shades)];
    if !ranks.contains(&0) && !matches!(field.kind(), Kind::States { .. }) {
        for (colours, name) in COLOURS.iter().zip(["warm: positive", "cool: negative"]) {
            layers.push(Layer::entry(name, rgb(colours[0])));
        }
    }
    Ok(layers)
}

/// The numbers of the parts that have these sizes, from the largest. Equal ones keep their order.
pub(super) fn largest_first(sizes: &[usize]) -> Vec<usize> {
    let mut order = memory::collect(0..sizes.len());
    order.sort_by_key(|&part| Reverse(sizes[part]));
    order
}

/// Which of its sign's colours a cluster has, by its rank in size. The largest has one to itself.
fn shade(plane: &Plane, rank: usize) -> usize {
    match rank {
        0..OWN_COLOURS => rank,
        _ if plane.grid.is_some() => OWN_COLOURS,
        _ => 1 + (rank - 1) % (OWN_COLOURS - 1),
    }
}

/// Adds the clusters of a field, each with its shade.
pub(super) fn with_clusters(layer: Layer, plane: &Plane, field: &Field, clusters: &Clusters, shades: &[f64]) -> Layer {
    let graph = field.graph();
    let shade = |vertex: usize| shades.get(clusters.labels()[vertex] as usize).copied().unwrap_or(f64::NAN);
    let unions = if plane.grid.is_none() { clusters.unions() } else { Vec::new() };
    layer.with_vertices(plane, shade).with_cables(plane, |edge| {
        let [tail, head] = graph.ends(edge).map(shade);
        let parts = unions.iter().flat_map(move |union| shares(union, edge));
        parts.map(move |part| (part, if part[0] == 0.0 && !(tail.is_nan() && part[1] == 1.0) { tail } else { head }))
    })
}
