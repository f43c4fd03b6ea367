//! How far the clusters of many origins reach, from one labelling.
//!
//! On a lattice a cluster is connected, so it reaches the whole distance r from x just if, along some axis, it has a
//! vertex in the layer r before or after that of x. That needs no cut, and nothing beyond r of the origins.

use super::{Setting, Snapshot, origins};
use cablefield_explore::{Clusters, Set, field_of_chain};
use cablefield_graph::{Graph, Lattice, Ruler, Vertex};
use cablefield_numerics::{Result, memory};
use cablefield_sample::{Model, State};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// Some origins, and the way to find how far each one's cluster reaches.
pub(super) enum Arms {
    /// For whole radii on a lattice.
    Layers(Layers),
    /// Each origin with its own ruler.
    Rulers(Vec<Vertex>, Vec<Ruler>),
}

pub(super) struct Layers {
    radii: Vec<usize>,
    window: Option<Window>,
    /// The graph that is labelled, which is the window if there is one, and the origins in it.
    graph: Graph,
    origins: Vec<Vertex>,
    /// For each axis and each layer across it, which origins lie there.
    by_layer: Vec<Vec<Vec<u32>>>,
}

/// The part of a box that arms of the origins can be in.
struct Window {
    model: Arc<dyn Model>,
    /// Its rows along the last axis, in the whole box.
    rows: Vec<Range<Vertex>>,
}

impl Arms {
    /// Whether [`Arms::Layers`] can be used. From the intensity 1 on, a cluster of loops goes all the way to the vertices
    /// that are held at 0, and they are not its own.
    pub fn fit_layers(model: &dyn Model, radii: &[f64]) -> bool {
        let ends_at_vertices = model.as_soup().is_some_and(|soup| soup.intensity() >= 1.0);
        !ends_at_vertices && model.graph().lattice().is_some() && radii.iter().all(|radius| radius.fract() == 0.0)
    }

    pub fn new(setting: &Setting, origins: Vec<Vertex>, radii: &[f64]) -> Result<Self> {
        if Self::fit_layers(setting.model, radii) {
            let radii = radii.iter().map(|&radius| radius as usize).collect();
            return Layers::new(setting.model, origins, radii).map(Self::Layers);
        }
        let rulers = origins::rulers(setting.graph(), &origins)?;
        Ok(Self::Rulers(origins, rulers))
    }

    /// How far the cluster of each origin reaches, or at least which of the radii it does.
    pub fn reaches(&self, snapshot: &Snapshot) -> Result<Vec<f64>> {
        match self {
            Self::Layers(layers) => layers.reaches(snapshot),
            Self::Rulers(origins, rulers) => {
                origins::by_clusters(snapshot, origins, Ok, |index, cluster| reach(cluster, &rulers[index]))
            }
        }
    }
}

/// How far a cluster reaches; −∞ if it is empty.
pub(super) fn reach(cluster: &Set, ruler: &Ruler) -> f64 {
    if cluster.is_empty() { f64::NEG_INFINITY } else { cluster.radius(ruler) }
}

fn lattice_of(graph: &Graph) -> &Lattice {
    graph.lattice().expect("only a lattice has layers")
}

impl Layers {
    fn new(model: &dyn Model, mut origins: Vec<Vertex>, radii: Vec<usize>) -> Result<Self> {
        let window = Window::around(model, &mut origins, radii.iter().copied().max().unwrap_or(0))?;
        let graph = window.as_ref().map_or(model.graph(), |window| window.model.graph()).clone();
        let lattice = lattice_of(&graph);
        let mut by_layer: Vec<_> = lattice.sides().iter().map(|&side| memory::filled(Vec::new(), side)).collect();
        for (&origin, index) in origins.iter().zip(0..) {
            for (layers, level) in by_layer.iter_mut().zip(lattice.coordinates(origin)) {
                memory::push(&mut layers[level], index);
            }
        }
        Ok(Self { radii, window, graph, origins, by_layer })
    }

    /// For each origin, the greatest of the radii that its cluster reaches, or 0; −∞ if it is empty.
    fn reaches(&self, snapshot: &Snapshot) -> Result<Vec<f64>> {
        let clusters = match &self.window {
            Some(window) => Cow::Owned(window.clusters(snapshot)?),
            None => Cow::Borrowed(snapshot.clusters()?),
        };
        let labels = clusters.labels();
        let lattice = lattice_of(&self.graph);
        // Vertices in no cluster share the last slot, which is never marked.
        let slot = |vertex: Vertex| (labels[vertex] as usize).min(clusters.count());
        let slots = memory::collect(self.origins.iter().map(|&origin| slot(origin)));
        let mut reaches: Vec<u32> = memory::zeros(slots.len());
        // For each cluster, the last layer that it was seen in. Those of all axes are numbered together, from 1.
        let mut seen_in: Vec<u32> = memory::zeros(clusters.count() + 1);
        let layers =
            self.by_layer.iter().enumerate().flat_map(|(axis, own)| (0..own.len()).map(move |level| (axis, level)));
        for ((axis, level), number) in layers.zip(1..) {
            let mut asking = self.origins_at_radii(axis, level).peekable();
            if asking.peek().is_none() {
                continue;
            }
            lattice.layer(axis, level).for_each(|vertex| seen_in[slot(vertex)] = number);
            seen_in[clusters.count()] = 0;
            for (radius, origins) in asking {
                for &origin in origins {
                    let is_reached = seen_in[slots[origin as usize]] == number;
                    let reach = &mut reaches[origin as usize];
                    *reach = (*reach).max(radius as u32 * u32::from(is_reached));
                }
            }
        }
        let is_empty = |slot: usize| slot == clusters.count() && !snapshot.has_lone_vertices();
        let as_distance = |(reach, slot): (u32, usize)| if is_empty(slot) { f64::NEG_INFINITY } else { reach.into() };
        Ok(memory::collect(reaches.into_iter().zip(slots).map(as_distance)))
    }

    /// The groups of origins that are one of the radii away from a layer, each with that radius.
    fn origins_at_radii(&self, axis: usize, level: usize) -> impl Iterator<Item = (usize, &[u32])> {
        let layers = &self.by_layer[axis];
        let side = layers.len();
        let wraps = lattice_of(&self.graph).wraps(axis);
        let levels_at = move |radius: usize| match wraps {
            true if 2 * radius > side => [None; 2],
            true => [Some((level + radius) % side), Some((level + side - radius) % side)],
            false => [Some(level + radius), level.checked_sub(radius)],
        };
        let groups_at = move |&radius: &usize| {
            levels_at(radius).into_iter().flatten().filter_map(move |own| Some((radius, layers.get(own)?.as_slice())))
        };
        self.radii.iter().flat_map(groups_at).filter(|(_, origins)| !origins.is_empty())
    }
}

impl Window {
    /// The window that has all within `radius` of the origins, which become its own vertices. There is none unless it is
    /// a proper part of a unit box, and the model has cables that rest on one number at each vertex.
    fn around(model: &dyn Model, origins: &mut [Vertex], radius: usize) -> Result<Option<Self>> {
        let lattice = lattice_of(model.graph());
        let is_unit_box = lattice.has_unit_edges() && !lattice.has_periodic_axis();
        let needs_more = model.kind().width() > 1 || model.as_soup().is_some();
        if !is_unit_box || needs_more || model.bridges().check_cables().is_err() {
            return Ok(None);
        }
        let extent = |(&side, &stride): (&usize, &usize)| {
            let levels = origins.iter().map(|origin| origin / stride % side);
            let lowest = levels.clone().min().unwrap_or(0);
            let highest = levels.max().unwrap_or(0);
            lowest.saturating_sub(radius)..side.min(highest + radius + 1)
        };
        let extents: Vec<Range<usize>> = lattice.sides().iter().zip(lattice.strides()).map(extent).collect();
        let sides: Vec<usize> = extents.iter().map(Range::len).collect();
        if sides == lattice.sides() || sides.iter().all(|&side| side == 1) {
            return Ok(None);
        }
        let graph = Graph::grid(&sides)?;
        let own = lattice_of(&graph);
        let corner: Vertex = extents.iter().zip(lattice.strides()).map(|(extent, stride)| extent.start * stride).sum();
        let moved = |offset: Vertex, from: &Lattice, to: &Lattice| -> Vertex {
            from.coordinates(offset).zip(to.strides()).map(|(level, stride)| level * stride).sum()
        };
        origins.iter_mut().for_each(|origin| *origin = moved(*origin - corner, lattice, own));
        let width = sides[sides.len() - 1];
        let starts = (0..graph.vertex_count()).step_by(width).map(|start| corner + moved(start, own, lattice));
        let rows = memory::collect(starts.map(|start| start..start + width));
        Ok(Some(Self { model: model.on_complement(&graph)?, rows }))
    }

    /// Its clusters, for bridges of its own between the sweep's spins.
    fn clusters(&self, snapshot: &Snapshot) -> Result<Clusters> {
        let whole = match snapshot.chain.state() {
            State::Heights(heights) => Cow::Borrowed(heights),
            _ => Cow::Owned(snapshot.chain.values()),
        };
        let mut values = memory::room_for(self.model.graph().vertex_count());
        self.rows.iter().for_each(|row| values.extend_from_slice(&whole[row.clone()]));
        snapshot.clusters_of(&field_of_chain(self.model.as_ref(), values, snapshot.key.named("window")))
    }
}
