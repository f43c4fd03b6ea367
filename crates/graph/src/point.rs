//! Names for the places of a cable system.

use crate::Graph;
use cablefield_numerics::{Error, Result, ensure, invalid};
use std::cmp::Ordering;

/// A vertex, by its position in every array of vertex values. On a lattice the last coordinate runs fastest.
pub type Vertex = usize;

/// An edge of one graph. [`Graph::edge`] and [`Graph::edge_number`] convert from and to the numbers that users see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge(pub(crate) usize);

/// One end of an edge. Offsets run from the tail to the head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    /// The first end.
    Tail,
    /// The second end.
    Head,
}

impl End {
    /// Both ends, the tail first.
    pub const BOTH: [Self; 2] = [Self::Tail, Self::Head];

    /// The opposite end.
    #[inline]
    #[must_use]
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// A point of the cable system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Point {
    /// A vertex.
    Vertex(Vertex),
    /// A point of an edge. [`Graph::point`] makes one and checks it.
    Inside {
        /// The edge.
        edge: Edge,
        /// The distance from the edge's tail.
        offset: f64,
    },
}

impl From<Vertex> for Point {
    fn from(vertex: Vertex) -> Self {
        Self::Vertex(vertex)
    }
}

/// A place along an edge, as its distance from the nearer end, so that it is accurate next to either.
/// The sign bit is set when that end is the head.
#[derive(Clone, Copy, Debug)]
pub struct Spot(f64);

impl Spot {
    /// An end of the edge.
    #[inline]
    pub const fn end(end: End) -> Self {
        Self(if matches!(end, End::Tail) { 0.0 } else { -0.0 })
    }

    /// The place at these distances from the tail and from the head.
    #[inline]
    pub fn between(from_tail: f64, from_head: f64) -> Self {
        Self(if from_tail < from_head { from_tail } else { from_head }.copysign(from_head - from_tail))
    }

    /// The place at `offset` on an edge of this length.
    #[inline]
    pub fn at(offset: f64, length: f64) -> Self {
        Self::between(offset, length - offset)
    }

    /// The distance from the nearer end, with the sign bit set if that is the head.
    #[inline]
    pub fn signed_distance(self) -> f64 {
        self.0
    }

    /// The place with this [`signed_distance`](Self::signed_distance), if an edge of this length has one.
    #[inline]
    pub fn from_signed_distance(distance: f64, length: f64) -> Option<Self> {
        (distance.abs() <= length).then_some(Self(distance))
    }

    /// The distance from an end.
    #[inline]
    pub fn from(self, end: End, length: f64) -> f64 {
        // With no branch, since which end is nearer is a matter of chance.
        let is_far = ((self.0.to_bits() >> 63) ^ end as u64).wrapping_neg();
        (f64::from_bits(length.to_bits() & is_far) - self.0.abs()).abs()
    }

    /// The distance from the tail.
    #[inline]
    pub fn offset(self, length: f64) -> f64 {
        self.from(End::Tail, length)
    }

    /// The distance to a later place.
    #[inline]
    pub fn to(self, later: Self, length: f64) -> f64 {
        let crosses_middle = ((self.0.to_bits() ^ later.0.to_bits()) as i64 >> 63) as u64;
        (later.0 - self.0 + f64::from_bits(length.to_bits() & crosses_middle)).abs()
    }

    /// The place that is `before` beyond this one and `after` short of a `later` one.
    #[inline]
    #[must_use]
    pub fn split(self, later: Self, before: f64, after: f64, length: f64) -> Self {
        let spot = Self::between(self.from(End::Tail, length) + before, later.from(End::Head, length) + after);
        let spot = if (after == 0.0) | (later.rank() < spot.rank()) { later } else { spot };
        if (before == 0.0) | (spot.rank() < self.rank()) { self } else { spot }
    }

    /// An integer that increases from the tail to the head.
    #[inline]
    fn rank(self) -> u64 {
        let bits = self.0.to_bits();
        bits ^ ((bits as i64 >> 63) as u64 >> 1)
    }
}

/// The length that a part of an edge has in a graph or a solver. Two places that rounding has merged leave a sliver.
#[inline]
pub(crate) fn at_least_a_sliver(part: f64, length: f64) -> f64 {
    part.max(1e-60 * length)
}

impl PartialEq for Spot {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Spot {}

impl PartialOrd for Spot {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Spot {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl Graph {
    /// The point at `offset` from the first end of edge number `edge`. At either end it is that vertex.
    pub fn point(&self, edge: usize, offset: f64) -> Result<Point> {
        self.to_cut(Point::Inside { edge: self.uncut().edge(edge)?, offset })
    }

    /// The point itself, or its vertex if it is an end of its edge. Fails if it is not on this graph.
    pub fn check(&self, point: impl Into<Point>) -> Result<Point> {
        match point.into() {
            Point::Vertex(vertex) if vertex < self.vertex_count() => Ok(Point::Vertex(vertex)),
            Point::Vertex(vertex) => {
                Err(Error::Unknown(format!("no vertex number {vertex}: the graph has {}", self.vertex_count())))
            }
            Point::Inside { edge, offset } => {
                ensure!(self.has_edge(edge), "the point lies on an edge of another graph");
                let length = self.length(edge);
                ensure!(
                    (0.0..=length).contains(&offset),
                    "offset {offset} is not on edge {}, whose length is {length}",
                    self.edge_number(edge)
                );
                Ok(self.point_at(edge, Spot::at(offset, length)))
            }
        }
    }

    /// The point at a place of an edge.
    pub fn point_at(&self, edge: Edge, spot: Spot) -> Point {
        match End::BOTH.into_iter().find(|&end| spot == Spot::end(end)) {
            Some(end) => Point::Vertex(self.ends(edge)[end as usize]),
            None => Point::Inside { edge, offset: spot.offset(self.length(edge)) },
        }
    }

    /// Reads a point: a vertex's label, lattice coordinates like `32,32`, `center`, or `eEDGE:OFFSET`.
    pub fn locate(&self, text: &str) -> Result<Point> {
        let unknown = match self.vertex(text) {
            Ok(vertex) => return Ok(Point::Vertex(vertex)),
            Err(unknown) => unknown,
        };
        if let Some((edge, offset)) = text.trim().strip_prefix('e').and_then(|rest| rest.split_once(':'))
            && let Ok(edge) = edge.parse()
        {
            let offset = offset.parse().map_err(|_| invalid!("the offset in '{text}' is not a number"))?;
            return self.point(edge, offset);
        }
        if matches!(text.trim(), "center" | "centre") { Ok(Point::Vertex(self.center())) } else { Err(unknown) }
    }

    /// The text that [`Graph::locate`] reads as this point.
    pub fn describe(&self, point: Point) -> String {
        match self.to_uncut(point) {
            Point::Vertex(vertex) => self.uncut().label(vertex).into_owned(),
            Point::Inside { edge, offset } => format!("e{}:{offset}", self.uncut().edge_number(edge)),
        }
    }

    /// Where a point is: on a lattice its coordinates, in which every edge is one step, and on a network its position, if
    /// the vertices have one.
    pub fn position(&self, point: impl Into<Point>) -> Option<Vec<f64>> {
        let point = point.into();
        let is_on_graph = match point {
            Point::Vertex(vertex) => vertex < self.vertex_count(),
            Point::Inside { edge, .. } => self.has_edge(edge),
        };
        if !is_on_graph {
            return None;
        }
        if self.is_cut() {
            return self.uncut().position(self.to_uncut(point));
        }
        if let Some(coordinates) = self.coordinates(point) {
            return Some(coordinates.collect());
        }
        let positions = self.network()?.positions.as_ref()?;
        Some(match point {
            Point::Vertex(vertex) => positions[vertex].to_vec(),
            Point::Inside { edge, offset } => {
                let tail = positions[self.ends(edge)[0]];
                let chord = self.chord(edge)?;
                let share = offset / self.length(edge);
                vec![tail[0] + share * chord[0], tail[1] + share * chord[1]]
            }
        })
    }

    /// The coordinates of a point, if the uncut graph is a lattice. On an edge that wraps round, one is past the last layer.
    pub(crate) fn coordinates(&self, point: Point) -> Option<impl Iterator<Item = f64> + '_> {
        let lattice = self.uncut().lattice()?;
        let ((tail, along), share) = match self.to_uncut(point) {
            Point::Vertex(vertex) => ((vertex, 0), 0.0),
            Point::Inside { edge, offset } => (lattice.tail_and_axis(edge), offset / self.uncut().length(edge)),
        };
        let of_tail = lattice.coordinates(tail).enumerate();
        Some(of_tail.map(move |(axis, x)| x as f64 + if axis == along { share } else { 0.0 }))
    }
}
