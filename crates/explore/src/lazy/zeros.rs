//! The zeros of the occupation along an edge. Each edge has its own key, so it gives the same zeros from either end.

use super::LazySoup;
use cablefield_bridge::{OccupationGap, Zeros};
use cablefield_graph::{Edge, End, Slotted, Vertex};
use cablefield_numerics::{Result, Stream};

/// What is known at the end of an edge. The default is a vertex of the boundary.
#[derive(Clone, Copy, Default)]
pub(super) struct Knot {
    visits: u32,
    pub occupation: f64,
}

impl LazySoup<'_> {
    /// Settles a vertex that is not held, and is in the window.
    #[inline]
    pub(super) fn knot(&mut self, vertex: Vertex) -> Result<Knot> {
        let visits = self.settle(vertex)?;
        Ok(Knot { visits, occupation: self.occupation(vertex, visits) })
    }

    /// Settles any vertex.
    pub(super) fn knot_anywhere(&mut self, vertex: Vertex) -> Result<Knot> {
        let coordinates = self.coordinates(vertex);
        if !self.law.inside.contains(&coordinates) {
            return Ok(Knot::default());
        }
        self.surround(&coordinates)?;
        self.knot(vertex)
    }

    /// How far the first zero inside an edge is from one end, if there is one. The knots are at its tail and its head.
    #[inline]
    pub(super) fn first_zero(&self, edge: Edge, knots: [Knot; 2], end: End) -> Option<f64> {
        if self.marks.iter().any(|mark| mark.0 == edge) {
            return match end {
                End::Tail => self.zeros_beside(edge, knots, 0.0)[1],
                End::Head => self.zeros_beside(edge, knots, 1.0)[0].map(|offset| 1.0 - offset),
            };
        }
        let zeros = self.gap(edge, knots).zeros(&mut self.stream_of(edge))?;
        Some(if end == End::Tail { zeros.before } else { zeros.after })
    }

    /// The offsets of the nearest zeros before and after a mark or an end of an edge, if it has them inside.
    pub(super) fn zeros_beside(&self, edge: Edge, knots: [Knot; 2], offset: f64) -> [Option<f64>; 2] {
        let mut stream = self.stream_of(edge);
        let mut parts = Vec::new();
        let mut rest = self.gap(edge, knots);
        let mut start = 0.0;
        for &(_, mark) in self.marks.iter().filter(|mark| mark.0 == edge) {
            let [part, beyond] = rest.split(mark - start, 1.0 - mark, &mut stream);
            parts.push(([start, mark], part));
            rest = beyond;
            start = mark;
        }
        parts.push(([start, 1.0], rest));

        let mut nearest = [None; 2];
        for ([from, to], part) in parts {
            let Some(Zeros { before, after, .. }) = part.zeros(&mut stream) else { continue };
            if to <= offset {
                nearest[0] = Some(to - after);
            } else {
                nearest[1].get_or_insert(from + before);
            }
        }
        nearest
    }

    #[inline]
    pub(super) fn gap(&self, edge: Edge, knots: [Knot; 2]) -> OccupationGap {
        let may_be_crossed = knots.iter().all(|knot| knot.visits > 0);
        let crossings = if may_be_crossed { self.crossings.get(&edge).copied().unwrap_or(0) } else { 0 };
        let ends = knots.map(|knot| knot.occupation);
        OccupationGap { ends, t: 1.0, shape: self.law.intensity + f64::from(crossings) }
    }

    #[inline]
    fn stream_of(&self, edge: Edge) -> Stream {
        self.edges.with(edge.index() as u64).stream()
    }
}
