//! One thing drawn on a graph: close up its cables and vertices, far out a pixel for each vertex.

use super::pieces::Pieces;
use super::plane::Plane;
use super::{Rgb, Scale};
use cablefield_graph::{Edge, Stretches, Subset, Vertex};

/// Segments, dots or an image, with the values that colour them.
#[derive(Clone, Debug)]
pub struct Layer {
    /// What its colour bar or its entry in the legend says. If it is empty, it has neither.
    pub name: String,
    /// Its colours.
    pub scale: Scale,
    /// The width of its segments, as a multiple of the usual one.
    pub weight: f64,
    /// The diameter of its dots, as a multiple of that width.
    pub dot: f64,
    /// The two ends of each segment.
    pub segments: Vec<[[f64; 2]; 2]>,
    /// The value of each segment.
    pub values: Vec<f64>,
    /// The centre of each dot.
    pub points: Vec<[f64; 2]>,
    /// The value of each dot.
    pub point_values: Vec<f64>,
    /// Far out, the value of each cell of the scene's grid, in rows from the bottom. NaN lets lower layers through.
    pub image: Vec<f32>,
}

impl Layer {
    pub(super) fn new(name: &str, scale: Scale, weight: f64) -> Self {
        Self {
            name: name.to_string(),
            scale,
            weight,
            dot: 1.0,
            segments: Vec::new(),
            values: Vec::new(),
            points: Vec::new(),
            point_values: Vec::new(),
            image: Vec::new(),
        }
    }

    /// A layer with nothing on it, for its entry in the legend.
    pub(super) fn entry(name: &str, colour: Rgb) -> Self {
        Self::new(name, Scale::flat(colour), 1.0)
    }

    /// All the values that it shows.
    pub(super) fn shown(&self) -> impl Iterator<Item = f64> + Clone {
        let image = self.image.iter().map(|&value| f64::from(value));
        self.values.iter().chain(&self.point_values).copied().chain(image).filter(|value| !value.is_nan())
    }

    /// Adds a value at each vertex, or nothing where it is NaN.
    pub(super) fn with_vertices(mut self, plane: &Plane, value: impl Fn(Vertex) -> f64) -> Self {
        if plane.grid.is_some() {
            self.image = plane.image(value);
        } else {
            let found = plane.vertices().into_iter().map(|vertex| (plane.position(vertex), value(vertex)));
            (self.points, self.point_values) = found.filter(|dot| !dot.1.is_nan()).unzip();
        }
        self
    }

    /// Close up, adds the parts of each edge that `parts` lists, by shares of its length and with a value.
    pub(super) fn with_cables<I>(mut self, plane: &Plane, mut parts: impl FnMut(Edge) -> I) -> Self
    where
        I: IntoIterator<Item = ([f64; 2], f64)>,
    {
        if plane.grid.is_some() {
            return self;
        }
        for edge in plane.edges() {
            for (shares, value) in parts(edge) {
                if shares[0] < shares[1] && !value.is_nan() {
                    self.segments.extend(plane.segments(edge, shares));
                    self.values.resize(self.segments.len(), value);
                }
            }
        }
        self
    }

    /// Close up, adds the pieces of the cables.
    pub(super) fn with_pieces(self, plane: &Plane, pieces: &Pieces) -> Self {
        let mut edges = pieces.edges();
        self.with_cables(plane, |_| edges.next().unwrap_or_default().iter().copied())
    }

    /// Adds sets, each with a value. A point gets that of the first set that has it.
    pub(super) fn with_sets(self, plane: &Plane, sets: &[(f64, &Subset)]) -> Self {
        let mut first = vec![u32::MAX; plane.graph.vertex_count()];
        for (index, (_, set)) in sets.iter().enumerate().rev() {
            let earlier = index.checked_sub(1).map(|last| sets[last].1);
            set.vertices_beyond(earlier).for_each(|vertex| first[vertex] = index as u32);
        }
        let layer = self.with_vertices(plane, |vertex| sets.get(first[vertex] as usize).map_or(f64::NAN, |set| set.0));
        layer.with_cables(plane, |edge| {
            let mut free = vec![[0.0, 1.0]];
            let mut parts = Vec::new();
            for &(value, set) in sets {
                for [from, to] in shares(set, edge) {
                    parts.extend(free.iter().map(|gap: &[f64; 2]| ([gap[0].max(from), gap[1].min(to)], value)));
                    free = free.iter().flat_map(|gap| [[gap[0], gap[1].min(from)], [gap[0].max(to), gap[1]]]).collect();
                    free.retain(|gap| gap[0] < gap[1]);
                }
                if free.is_empty() {
                    break;
                }
            }
            parts
        })
    }
}

/// The parts of an edge that are in a set, by shares of its length.
pub(super) fn shares(set: &Subset, edge: Edge) -> impl Iterator<Item = [f64; 2]> + '_ {
    let length = set.graph().length(edge);
    set.stretches(edge).map(move |ends| ends.map(|(spot, _)| spot.offset(length) / length))
}
