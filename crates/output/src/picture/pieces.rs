//! Values along the cables, as short pieces that have one colour each. Far out there are none.

use super::layer::shares;
use super::plane::Plane;
use cablefield_explore::Field;
use cablefield_graph::{Edge, Point, Subset};
use cablefield_numerics::Result;

/// A piece is about this many pixels long.
const PIXELS: f64 = 4.0;

/// A part of an edge by shares of its length, and the value at its middle.
type Piece = ([f64; 2], f64);

/// The pieces of each edge that is seen, in the plane's order.
pub(super) struct Pieces(Vec<Vec<Piece>>);

fn cables(plane: &Plane) -> Vec<Edge> {
    if plane.grid.is_none() { plane.edges() } else { Vec::new() }
}

impl Pieces {
    /// Those with what `values_at` gives for their middles.
    pub fn new(plane: &Plane, values_at: impl FnOnce(&[Point]) -> Result<Vec<f64>>) -> Result<Self> {
        let pieces = |edge| {
            let count = (plane.pixels_along(edge) / PIXELS).ceil().max(1.0);
            (0..count as usize).map(move |k| [k as f64 / count, (k + 1) as f64 / count])
        };
        let middles = |edge| {
            pieces(edge)
                .map(move |[from, to]| Point::Inside { edge, offset: (from + to) / 2.0 * plane.graph.length(edge) })
        };
        let edges = cables(plane);
        let mut values = values_at(&Vec::from_iter(edges.iter().copied().flat_map(middles)))?.into_iter();
        Ok(Self(edges.into_iter().map(|edge| pieces(edge).zip(&mut values).collect()).collect()))
    }

    /// A field's own values. They are a question to it, which the pickles of 0.1.0 ask again: so it must not change.
    pub fn of_field(plane: &Plane, field: &Field) -> Result<Self> {
        if field.has_cables() {
            return Self::new(plane, |points| field.at_all(points));
        }
        let halves = |edge| {
            let [tail, head] = plane.graph.ends(edge).map(|end| field.vertex_values()[end]);
            vec![([0.0, 0.5], tail), ([0.5, 1.0], head)]
        };
        Ok(Self(cables(plane).into_iter().map(halves).collect()))
    }

    pub fn edges(&self) -> impl Iterator<Item = &[Piece]> {
        self.0.iter().map(Vec::as_slice)
    }

    /// Those whose middles are in a set, stretched to its true ends. A part of it that is too short to have one takes the
    /// value at the nearer vertex.
    pub fn within(&self, plane: &Plane, set: &Subset, vertex_values: &[f64]) -> Self {
        let on_edge = |(edge, pieces): (Edge, &[Piece])| {
            let mut kept = Vec::new();
            for [from, to] in shares(set, edge) {
                let first = kept.len();
                kept.extend(pieces.iter().filter(|([start, end], _)| (from..=to).contains(&((start + end) / 2.0))));
                if kept.len() == first {
                    let [tail, head] = plane.graph.ends(edge);
                    kept.push(([from, to], vertex_values[if from < 1.0 - to { tail } else { head }]));
                }
                let last = kept.len() - 1;
                kept[first].0[0] = from;
                kept[last].0[1] = to;
            }
            kept
        };
        Self(cables(plane).into_iter().zip(self.edges()).map(on_edge).collect())
    }
}
