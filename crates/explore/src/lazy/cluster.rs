//! A cluster that grows one vertex at a time, and only until a question about it is answered.

use super::LazySoup;
use super::strand::Coordinates;
use super::table::{Table, make_room};
use super::zeros::Knot;
use cablefield_graph::{Edge, End, Point, Vertex};
use cablefield_numerics::Result;
use std::collections::BinaryHeap;

/// As much of the cluster of a point as has been found in one [`LazySoup`]. Its methods must be given that soup.
pub struct LazyCluster {
    origin: Place,
    /// It grows first where it is nearest to this; or with none, where it is farthest from its origin.
    target: Option<Coordinates>,
    vertices: Table<Vertex>,
    /// Those whose edges have not been followed, each with how much it is preferred.
    frontier: BinaryHeap<(i64, Vertex)>,
    /// If it has no vertex, the edge that it lies in, and the offset at which it begins.
    within_edge: Option<(Edge, f64)>,
    reach: f64,
    length: f64,
}

/// A point, as a vertex and an offset from that along an axis.
struct Place {
    vertex: Coordinates,
    axis: usize,
    offset: f64,
}

impl Place {
    fn new(soup: &LazySoup, point: Point) -> Self {
        let ((tail, axis), offset) = match point {
            Point::Vertex(vertex) => ((vertex, 0), 0.0),
            Point::Inside { edge, offset } => (soup.lattice.tail_and_axis(edge), offset),
        };
        Self { vertex: soup.coordinates(tail), axis, offset }
    }

    /// How far beyond it a vertex is, along one axis.
    fn displacement(&self, coordinates: &[i64], axis: usize) -> f64 {
        (coordinates[axis] - self.vertex[axis]) as f64 - if axis == self.axis { self.offset } else { 0.0 }
    }

    /// How far it is from the farthest face of a box.
    fn farthest_wall(&self, sides: &[usize]) -> f64 {
        let along = |(axis, &side): (usize, &usize)| {
            let from_first = self.vertex[axis] as f64 + if axis == self.axis { self.offset } else { 0.0 };
            from_first.max((side - 1) as f64 - from_first)
        };
        sides.iter().enumerate().map(along).fold(0.0, f64::max)
    }
}

impl LazyCluster {
    /// The cluster of a vertex, or of one of the soup's points. That of a vertex of the boundary is empty.
    pub fn new(soup: &mut LazySoup, origin: Point) -> Result<Self> {
        Self::towards(soup, origin, None)
    }

    fn towards(soup: &mut LazySoup, origin: Point, target: Option<Point>) -> Result<Self> {
        let mut cluster = Self {
            origin: Place::new(soup, origin),
            target: target.map(|target| Place::new(soup, target).vertex),
            vertices: Table::default(),
            frontier: BinaryHeap::new(),
            within_edge: None,
            reach: 0.0,
            length: 0.0,
        };
        match origin {
            Point::Vertex(vertex) => cluster.add_unless_held(soup, vertex),
            Point::Inside { edge, offset } => cluster.start_inside(soup, edge, offset)?,
        }
        Ok(cluster)
    }

    fn start_inside(&mut self, soup: &mut LazySoup, edge: Edge, offset: f64) -> Result<()> {
        debug_assert!(soup.marks.contains(&(edge, offset)));
        let ends = soup.law.graph.ends(edge);
        let knots = [soup.knot_anywhere(ends[0])?, soup.knot_anywhere(ends[1])?];
        let zeros = soup.zeros_beside(edge, knots, offset);
        for (end, zero) in ends.into_iter().zip(zeros) {
            if zero.is_none() {
                self.add_unless_held(soup, end);
            }
        }
        if self.vertices.is_empty() {
            let from = zeros[0].unwrap_or(0.0);
            let to = zeros[1].unwrap_or(1.0);
            self.within_edge = Some((edge, from));
            self.reach = (offset - from).max(to - offset);
            self.length = to - from;
        }
        Ok(())
    }

    /// Whether it has a point at this distance from its origin, in the sup norm.
    pub fn reaches(&mut self, soup: &mut LazySoup, radius: f64) -> Result<bool> {
        // A cluster that fills a share of the box would have to be grown in full to find this.
        let farthest = self.origin.farthest_wall(soup.lattice.sides());
        if radius > farthest || (radius == farthest && soup.law.intensity < 1.0) {
            return Ok(false);
        }
        while self.reach < radius && self.grow(soup)?.is_some() {}
        Ok(self.reach >= radius)
    }

    /// Whether it has at least this many vertices.
    pub fn has_volume(&mut self, soup: &mut LazySoup, volume: f64) -> Result<bool> {
        while (self.vertices.len() as f64) < volume && self.grow(soup)?.is_some() {}
        Ok(self.vertices.len() as f64 >= volume)
    }

    /// Its length, which takes all of it.
    pub fn length(&mut self, soup: &mut LazySoup) -> Result<f64> {
        while self.grow(soup)?.is_some() {}
        Ok(self.length)
    }

    /// Whether two points are in one cluster. Theirs grow in turn, so the smaller sets the cost.
    pub fn joins(soup: &mut LazySoup, x: Point, y: Point) -> Result<bool> {
        let mut own = Self::towards(soup, x, Some(y))?;
        let mut other = Self::towards(soup, y, Some(x))?;
        if own.within_edge.is_some() {
            return Ok(own.within_edge == other.within_edge);
        }
        let mut turns = [&mut own, &mut other];
        while let Some(vertex) = turns[0].grow(soup)? {
            if turns[1].vertices.contains_key(&vertex) {
                return Ok(true);
            }
            turns.reverse();
        }
        Ok(false)
    }

    /// Follows the edges of one more vertex, and returns that; or none, if the cluster is whole.
    fn grow(&mut self, soup: &mut LazySoup) -> Result<Option<Vertex>> {
        let Some((_, vertex)) = self.frontier.pop() else { return Ok(None) };
        let mut coordinates = soup.coordinates(vertex);
        soup.surround(&coordinates)?;
        make_room(&mut self.vertices, 2 * coordinates.len())?;
        let own = soup.knot(vertex)?;
        for (axis, &stride) in soup.lattice.strides().iter().enumerate() {
            let displacement = self.origin.displacement(&coordinates, axis);
            let [lowest, highest] = soup.law.inside.0[axis];
            for (end, step, neighbour) in [(End::Head, -1, vertex - stride), (End::Tail, 1, vertex + stride)] {
                let is_held = !(lowest..=highest).contains(&(coordinates[axis] + step));
                let other = if is_held { Knot::default() } else { soup.knot(neighbour)? };
                let knots = if end == End::Tail { [own, other] } else { [other, own] };
                let zero = soup.first_zero(soup.lattice.edge(vertex.min(neighbour), axis), knots, end);
                let extent = zero.unwrap_or(1.0);
                self.reach = self.reach.max((displacement + step as f64 * extent).abs());
                if zero.is_some() || is_held {
                    self.length += extent;
                } else {
                    // The other half is counted from the other end.
                    self.length += 0.5;
                    coordinates[axis] += step;
                    self.add(neighbour, &coordinates);
                    coordinates[axis] -= step;
                }
            }
        }
        Ok(Some(vertex))
    }

    fn add_unless_held(&mut self, soup: &LazySoup, vertex: Vertex) {
        let coordinates = soup.coordinates(vertex);
        if soup.law.inside.contains(&coordinates) {
            self.add(vertex, &coordinates);
        }
    }

    fn add(&mut self, vertex: Vertex, coordinates: &[i64]) {
        if self.vertices.insert(vertex, ()).is_some() {
            return;
        }
        let gap_to = |other: &[i64], axis: usize| (coordinates[axis] - other[axis]).abs();
        let axes = 0..coordinates.len();
        let preference = match &self.target {
            Some(target) => -axes.map(|axis| gap_to(target, axis)).sum::<i64>(),
            None => axes.map(|axis| gap_to(&self.origin.vertex, axis)).max().unwrap_or(0),
        };
        self.frontier.push((preference, vertex));
    }
}
