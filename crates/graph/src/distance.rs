//! Distances along the cables.

use crate::search::Search;
use crate::{Edge, Graph, Interval, Lattice, Point, Vertex};
use cablefield_numerics::{Result, memory, threads};

/// Measures how far places are from one point: on a lattice in the sup norm of the coordinates, in which every edge is
/// one step, and on a network along the cables.
#[derive(Clone, Debug)]
pub struct Ruler {
    graph: Graph,
    origin: Point,
    /// Whether it measures in the sup norm.
    counts_steps: bool,
    /// If so the origin's coordinates, and otherwise its distance to each vertex.
    table: Vec<f64>,
}

impl Ruler {
    /// The ruler from `origin`.
    pub fn new(graph: &Graph, origin: impl Into<Point>) -> Result<Self> {
        let origin = graph.check(origin)?;
        match graph.coordinates(origin) {
            Some(table) => Ok(Self { graph: graph.clone(), origin, counts_steps: true, table: table.collect() }),
            None => Self::along_cables(graph, origin),
        }
    }

    /// The ruler from `origin` that measures along the cables, on a lattice too.
    pub fn along_cables(graph: &Graph, origin: impl Into<Point>) -> Result<Self> {
        let origin = graph.check(origin)?;
        Ok(Self { graph: graph.clone(), origin, counts_steps: false, table: graph.distances_from(origin) })
    }

    /// The point that it measures from.
    pub fn origin(&self) -> Point {
        self.origin
    }

    /// The most that it measures along one edge.
    pub fn longest_edge(&self) -> f64 {
        if self.counts_steps { 1.0 } else { self.graph.lengths().max }
    }

    /// How far a point is. It is infinite in another component of a network, or off the network.
    pub fn to(&self, point: impl Into<Point>) -> f64 {
        let point = point.into();
        match (self.graph.uncut().lattice(), self.graph.coordinates(point)) {
            (Some(lattice), Some(coordinates)) if self.counts_steps => {
                let gaps = coordinates.zip(&self.table).enumerate();
                gaps.map(|(axis, (x, origin))| separation(lattice, axis, x - origin)).fold(0.0, f64::max)
            }
            _ => self
                .graph
                .via_ends(self.origin, point, |vertex| self.table.get(vertex).copied().unwrap_or(f64::INFINITY)),
        }
    }

    /// The length that it takes to get `radius` away by following an edge from this offset, in a direction that does.
    pub(crate) fn way_to(&self, radius: f64, edge: Edge, offset: f64) -> f64 {
        let point = Point::Inside { edge, offset };
        let uncut = self.graph.uncut();
        let Some(lattice) = uncut.lattice().filter(|_| self.counts_steps) else { return radius - self.to(point) };
        // Only the coordinate along the edge changes.
        let (edge, offset) = self.graph.uncut_place(edge, offset);
        let (tail, axis) = lattice.tail_and_axis(edge);
        let coordinate = (tail / lattice.strides()[axis] % lattice.sides()[axis]) as f64 + offset / uncut.length(edge);
        (radius - separation(lattice, axis, coordinate - self.table[axis])) * uncut.length(edge)
    }

    /// How far the farthest point of an interval is.
    pub fn farthest(&self, interval: &Interval) -> f64 {
        let Interval { edge, from, to } = *interval;
        let length = self.graph.length(edge);
        let step = if self.counts_steps { self.graph.uncut().length(self.graph.uncut_place(edge, 0.0).0) } else { 1.0 };
        let [tail, head] = self.graph.ends(edge).map(|end| step * self.to(end));
        // The distance is piecewise linear, and peaks only where two routes are equally long.
        let mut peaks = [(head + length - tail) / 2.0, from, from];
        if let Point::Inside { edge: own, offset } = self.origin
            && own == edge
        {
            peaks = [peaks[0], (offset - tail) / 2.0, (head + length + offset) / 2.0];
        }
        let candidates = peaks.into_iter().filter(|peak| (from..to).contains(peak)).chain([from, to]);
        candidates.map(|offset| self.to(Point::Inside { edge, offset })).fold(0.0, f64::max)
    }
}

fn separation(lattice: &Lattice, axis: usize, difference: f64) -> f64 {
    let around = if lattice.wraps(axis) { lattice.sides()[axis] as f64 - difference.abs() } else { f64::INFINITY };
    difference.abs().min(around)
}

impl Graph {
    /// The length of the shortest path between two points; infinite if there is none.
    pub fn distance(&self, x: impl Into<Point>, y: impl Into<Point>) -> Result<f64> {
        Ok(self.distances(x, &[y.into()])?[0])
    }

    /// The [`distance`](Self::distance) from x to many points, by at most one search.
    pub fn distances(&self, x: impl Into<Point>, points: &[Point]) -> Result<Vec<f64>> {
        let x = self.check(x)?;
        let Some((lattice, lengths)) = self.lattice().and_then(|lattice| Some((lattice, lattice.axis_lengths()?)))
        else {
            let ruler = Ruler::along_cables(self, x)?;
            return points.iter().map(|&y| Ok(ruler.to(self.check(y)?))).collect();
        };
        let between = |a: Vertex, b: Vertex| {
            let pairs = lattice.coordinates(a).zip(lattice.coordinates(b)).enumerate();
            pairs.map(|(axis, (a, b))| lengths[axis] * separation(lattice, axis, a.abs_diff(b) as f64)).sum::<f64>()
        };
        let to = |y: Point| self.via_ends(x, y, |b| self.via_ends(b.into(), x, |a| between(a, b)));
        points.iter().map(|&y| self.check(y).map(to)).collect()
    }

    /// The distance from `origin` to `point`, given its distance to each vertex.
    fn via_ends(&self, origin: Point, point: Point, to_vertex: impl Fn(Vertex) -> f64) -> f64 {
        let around =
            self.exits(point).map(|(vertex, distance)| to_vertex(vertex) + distance).fold(f64::INFINITY, f64::min);
        match (origin, point) {
            (Point::Inside { edge, offset: a }, Point::Inside { edge: other, offset: b }) if edge == other => {
                around.min((a - b).abs())
            }
            _ => around,
        }
    }

    /// The vertices by which a path can leave a point, and how far they are.
    fn exits(&self, point: Point) -> impl Iterator<Item = (Vertex, f64)> {
        let ends = |edge: Edge, offset: f64| {
            let [tail, head] = self.ends(edge);
            [Some((tail, offset)), Some((head, self.length(edge) - offset))]
        };
        let exits = match point {
            Point::Vertex(vertex) => [Some((vertex, 0.0)), None],
            Point::Inside { edge, offset } => ends(edge, offset),
        };
        exits.into_iter().flatten()
    }

    /// The distance from a point to each vertex.
    fn distances_from(&self, origin: Point) -> Vec<f64> {
        self.distances_beyond(self.exits(origin))
    }

    /// The distance from each vertex to the boundary.
    pub fn distances_to_boundary(&self) -> Vec<f64> {
        self.distances_beyond(self.boundary().iter().map(|&(vertex, _)| (vertex, 0.0)))
    }

    /// Dijkstra's search from several vertices, each with a distance to start from.
    fn distances_beyond(&self, starts: impl Iterator<Item = (Vertex, f64)>) -> Vec<f64> {
        let mut distances = memory::filled(f64::INFINITY, self.vertex_count());
        let mut search = Search::new(self);
        search.start(starts);
        while let Some((vertex, distance)) = search.next(|_| true) {
            distances[vertex] = distance;
        }
        distances
    }

    /// The middle of a lattice, the root of a tree, and on other networks a vertex halfway between two far-apart
    /// vertices of the largest component.
    pub fn center(&self) -> Vertex {
        if self.is_cut() {
            return self.uncut().center();
        }
        if let Some(lattice) = self.lattice() {
            return lattice.sides().iter().zip(lattice.strides()).map(|(side, stride)| side / 2 * stride).sum();
        }
        if let Some(&[center]) = self.group("center") {
            return center;
        }
        *threads::once(&self.cables.center, || self.halfway())
    }

    fn halfway(&self) -> Vertex {
        let labels = self.component_labels();
        let mut sizes = memory::zeros::<i32>(labels.len());
        for &label in &labels {
            sizes[label as usize] += 1;
        }
        let best = |score: &dyn Fn(Vertex) -> f64| {
            let candidates = (0..labels.len()).filter(|&vertex| score(vertex).is_finite());
            candidates.max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0)
        };
        let from_farthest = |distances: &[f64]| self.distances_from(best(&|vertex| distances[vertex]).into());
        let in_largest = best(&|vertex| f64::from(sizes[labels[vertex] as usize]));
        let from_one_end = from_farthest(&self.distances_from(in_largest.into()));
        let from_other_end = from_farthest(&from_one_end);
        best(&|vertex| -from_one_end[vertex].max(from_other_end[vertex]))
    }
}
