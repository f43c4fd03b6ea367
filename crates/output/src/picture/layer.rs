//! One thing drawn on a graph: close up its cables and vertices, far out a pixel for each vertex.

use super::plane::Plane;
use super::{Rgb, Scale};
use cablefield_explore::Field;
use cablefield_graph::{Edge, Point, Stretches, Subset, Vertex};
use cablefield_numerics::Result;

/// The field along a cable is drawn in pieces of about this many pixels.
const PIECE: f64 = 4.0;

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
        let value = |vertex| if plane.only.is_none_or(|set| set.contains(vertex)) { value(vertex) } else { f64::NAN };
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
            let seen = seen(plane, edge);
            for ([from, to], value) in parts(edge) {
                for shares in seen.iter().map(|seen| [seen[0].max(from), seen[1].min(to)]) {
                    if shares[0] < shares[1] && !value.is_nan() {
                        self.segments.extend(plane.segments(edge, shares));
                        self.values.resize(self.segments.len(), value);
                    }
                }
            }
        }
        self
    }

    /// Close up, adds a field's own values along the cables, which are a question to it.
    pub(super) fn with_field(self, plane: &Plane, field: &Field) -> Result<Self> {
        if field.has_cables() {
            return self.with_values_along(plane, |points| field.at_all(points));
        }
        let halves = |edge| {
            [[0.0, 0.5], [0.5, 1.0]].into_iter().zip(plane.graph.ends(edge).map(|end| field.vertex_values()[end]))
        };
        Ok(self.with_cables(plane, halves))
    }

    /// Close up, adds short pieces of the cables, with what `values_at` gives for their middles.
    pub(super) fn with_values_along(
        self,
        plane: &Plane,
        values_at: impl FnOnce(&[Point]) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let pieces = |edge| {
            let pixels = plane.pixels_along(edge);
            seen(plane, edge).into_iter().flat_map(move |[from, to]| {
                let count = (pixels * (to - from) / PIECE).ceil().max(1.0);
                (0..count as usize).map(move |k| [k, k + 1].map(|k| from + (to - from) * k as f64 / count))
            })
        };
        let middles = |edge| {
            pieces(edge)
                .map(move |[from, to]| Point::Inside { edge, offset: (from + to) / 2.0 * plane.graph.length(edge) })
        };
        let edges = if plane.grid.is_none() { plane.edges() } else { Vec::new() };
        let points: Vec<Point> = edges.into_iter().flat_map(middles).collect();
        let mut values = values_at(&points)?.into_iter();
        Ok(self.with_cables(plane, |edge| pieces(edge).zip(&mut values).collect::<Vec<_>>()))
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

/// The parts of an edge that are drawn on, by shares of its length.
fn seen(plane: &Plane, edge: Edge) -> Vec<[f64; 2]> {
    plane.only.map_or(vec![[0.0, 1.0]], |set| shares(set, edge).collect())
}

/// The parts of an edge that are in a set, by shares of its length.
pub(super) fn shares(set: &Subset, edge: Edge) -> impl Iterator<Item = [f64; 2]> + '_ {
    let length = set.graph().length(edge);
    set.stretches(edge).map(move |ends| ends.map(|(spot, _)| spot.offset(length) / length))
}
