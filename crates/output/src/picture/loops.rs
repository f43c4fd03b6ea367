//! The loops of a soup over its clusters. The longest loops have colours of their own. The others, and the clusters, have
//! a darker and a paler shade of a muted colour that tells neighbouring clusters apart.

use super::clusters::{largest_first, with_clusters};
use super::colour::{INK, distinct};
use super::plane::Plane;
use super::{Layer, Scale};
use cablefield_explore::Field;
use cablefield_graph::{BLOCK, Blocks, Slotted};
use cablefield_numerics::{Result, memory};
use cablefield_sample::Walk;
use std::cmp::Reverse;

/// This many loops are in colour.
const COLOURED: usize = 8;

/// The shades of the clusters, and those of their loops. The largest cluster has the first to itself.
const PALE: [u32; 5] = [0xd2d6dc, 0xe9e1cf, 0xd8e4d8, 0xe8dade, 0xdcdcec];
const DARKER: [u32; 5] = [0xa6acb6, 0xc9bd9f, 0xaec2ae, 0xc8b0b7, 0xb3b3d0];

pub(super) fn layers(plane: &Plane, soup: &Field) -> Result<Vec<Layer>> {
    let clusters = soup.clusters()?;
    let mut shades = memory::zeros(clusters.count());
    for (rank, cluster) in largest_first(&clusters.sizes()).into_iter().enumerate().skip(1) {
        shades[cluster] = (1 + rank % (PALE.len() - 1)) as f64;
    }
    let shade = |walk: Walk| shades[clusters.labels()[walk.start] as usize];

    let mut loops = memory::collect(soup.loops()?.iter());
    loops.sort_by_key(|walk| Reverse(walk.edges.len()));
    let (longest, others) = loops.split_at(COLOURED.min(loops.len()));
    let mut layers = vec![
        with_clusters(Layer::new("", Scale::palette(&PALE), 1.35), plane, soup, &clusters, &shades),
        with_walks(Layer::new("", Scale::palette(&DARKER), 0.5), plane, others.iter().map(|&walk| (walk, shade(walk)))),
    ];
    let excursions = soup.excursions()?;
    if !excursions.is_empty() {
        let layer = Layer::new("excursions", Scale::flat(INK), 0.6);
        layers.push(with_walks(layer, plane, excursions.iter().map(|walk| (walk, 0.0))));
    }
    for (rank, &walk) in longest.iter().enumerate() {
        let steps = walk.edges.len();
        let name = format!("{steps} {}", if steps == 1 { "step" } else { "steps" });
        // Each is narrower than the one below, so that close up both show where they overlap.
        let layer = Layer::new(&name, Scale::flat(distinct(rank)), 0.95 - 0.06 * rank as f64);
        layers.push(with_walks(layer, plane, [(walk, 0.0)]));
    }
    Ok(layers)
}

/// Adds the vertices and the edges of some walks, each with a value.
fn with_walks<'a>(layer: Layer, plane: &Plane, walks: impl IntoIterator<Item = (Walk<'a>, f64)>) -> Layer {
    let graph = plane.graph;
    let mut at_vertices = memory::filled(f32::NAN, graph.vertex_count());
    let mut on_edges = memory::filled(f32::NAN, graph.block_count() * BLOCK);
    for (walk, value) in walks {
        walk.vertices(graph).for_each(|vertex| at_vertices[vertex] = value as f32);
        walk.edges.iter().for_each(|edge| on_edges[edge.index()] = value as f32);
    }
    layer
        .with_vertices(plane, |vertex| at_vertices[vertex].into())
        .with_cables(plane, |edge| [([0.0, 1.0], on_edges[edge.index()].into())])
}
