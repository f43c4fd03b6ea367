//! A boundary inside edges.
//!
//! Holding a point inside an edge *cuts* the edge there: the point becomes a further vertex, after all others, and the
//! edge becomes *pieces*. Models, solvers and sets see just that network, so every law is that of the subdivided graph.
//! Users go on seeing the *uncut* graph, with its edges' numbers and offsets, its names and its shape. This file
//! translates between the two, and on a graph that is not cut all of it does nothing.

use crate::subdivision::Embedding;
use crate::{Edge, End, Graph, Held, Interval, Point, Stretches, Subset, Vertex};
use cablefield_numerics::{Result, invalid};

impl Graph {
    /// Where its pieces lie, if it is cut.
    #[inline]
    fn cutting(&self) -> Option<&Embedding> {
        self.cables.embedding.as_ref().filter(|embedding| embedding.is_for_boundary)
    }

    /// Whether points inside edges were held. Then they are its last vertices, and an [`Edge`] is a piece between them.
    /// [`Graph::point`], [`Graph::locate`] and [`Graph::describe`] still go by the edges of the [uncut](Self::uncut) graph.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// let path = cablefield::Graph::named("path:3")?.with_boundary([(0, 0.0)])?;
    /// let held = path.with_boundary([(path.point(1, 0.25)?, 5.0)])?;
    /// assert!(held.is_cut());
    /// assert!((held.harmonic(held.point(1, 0.125)?)? - 4.5).abs() < 1e-12);
    /// assert_eq!(held.describe(held.point(1, 0.75)?), "e1:0.75");
    /// assert_eq!((held.edge_count(), held.uncut().edge_count()), (3, 2));
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn is_cut(&self) -> bool {
        self.cutting().is_some()
    }

    /// If it [is cut](Self::is_cut), the graph that was given, with no boundary; and otherwise itself.
    #[inline]
    pub fn uncut(&self) -> &Self {
        self.cutting().map_or(self, |embedding| &embedding.parent)
    }

    /// The points at which it is cut, as points of the uncut graph, in the order of their vertices.
    pub fn cut_points(&self) -> &[Point] {
        self.cutting().map_or(&[], |embedding| &embedding.vertices[embedding.parent.vertex_count()..])
    }

    /// Of an array with equally many entries for each vertex, those of the uncut graph's vertices.
    pub fn uncut_part<'a, T>(&self, values: &'a [T]) -> &'a [T] {
        let width = values.len() / self.vertex_count();
        &values[..values.len() - width * self.cut_points().len()]
    }

    /// The edge of the uncut graph and the offset there, for an offset on a piece.
    #[inline]
    pub fn uncut_place(&self, piece: Edge, offset: f64) -> (Edge, f64) {
        match self.cutting().and_then(|embedding| embedding.edges.get(piece.0)) {
            Some(own) if offset >= self.length(piece) => (own.edge, own.to),
            Some(own) => (own.edge, own.to.min(own.from + offset)),
            None => (piece, offset),
        }
    }

    /// The edge's number and the offset that [`Graph::point`] takes for this place.
    #[inline]
    pub fn numbered_place(&self, piece: Edge, offset: f64) -> (usize, f64) {
        let (edge, offset) = self.uncut_place(piece, offset);
        (self.uncut().edge_number(edge), offset)
    }

    /// A point of this graph as one of the uncut graph.
    pub fn to_uncut(&self, point: impl Into<Point>) -> Point {
        match point.into() {
            Point::Vertex(vertex) => {
                let embedded = self.cutting().and_then(|embedding| embedding.vertices.get(vertex));
                embedded.copied().unwrap_or(Point::Vertex(vertex))
            }
            Point::Inside { edge, offset } => {
                let (edge, offset) = self.uncut_place(edge, offset);
                Point::Inside { edge, offset }
            }
        }
    }

    /// A point of the uncut graph as one of this graph. Fails if it is not on that.
    pub fn to_cut(&self, point: impl Into<Point>) -> Result<Point> {
        let point = self.uncut().check(point)?;
        if !self.is_cut() {
            return Ok(point);
        }
        self.locate_from_parent(point).ok_or_else(|| invalid!("the point lies on another graph"))
    }

    /// The pieces of an edge of the uncut graph, from its tail on.
    pub fn pieces(&self, edge: Edge) -> impl Iterator<Item = Edge> + use<> {
        let Some(Embedding { parent, edges, .. }) = self.cutting() else { return (edge.0..edge.0 + 1).map(Edge) };
        let first_from = |number: usize| edges.partition_point(|piece| parent.edge_number(piece.edge) < number);
        let number = parent.edge_number(edge);
        (first_from(number)..first_from(number + 1)).map(Edge)
    }

    /// The intervals of this graph that make up the one between two offsets of the edge with this number.
    pub fn intervals(&self, edge: usize, from: f64, to: f64) -> Result<Vec<Interval>> {
        self.point(edge, from)?;
        self.point(edge, to)?;
        let [from, to] = [from.min(to), from.max(to)];
        let mut intervals = Vec::new();
        for piece in self.pieces(self.uncut().edge(edge)?) {
            let [start, end] = [0.0, self.length(piece)].map(|offset| self.uncut_place(piece, offset).1);
            if from <= end && start <= to {
                intervals.push(Interval { edge: piece, from: from.max(start) - start, to: to.min(end) - start });
            }
        }
        Ok(intervals)
    }

    /// The boundary as points of the uncut graph, with the values as they were given.
    pub fn uncut_boundary(&self) -> impl Iterator<Item = (Point, Held)> + '_ {
        self.given_boundary().map(|(vertex, held)| (self.to_uncut(vertex), held))
    }

    /// As [`Graph::with_boundary`], for points of the uncut graph. Their offsets are then kept to the last digit.
    pub fn with_uncut_boundary(&self, added: Vec<(Point, Held)>) -> Result<Self> {
        let mut points = self.cut_points().to_vec();
        for &(point, _) in &added {
            if let Point::Inside { .. } = self.to_cut(point)? {
                points.push(point);
            }
        }
        if points.len() == self.cut_points().len() {
            return self.holding_vertices_at(added);
        }
        let cut = self.uncut().without_boundary().cut_at_points(&points, true)?;
        cut.holding_vertices_at(self.uncut_boundary().chain(added))
    }

    /// This graph with further vertices held, which are given as points of the uncut graph.
    fn holding_vertices_at(&self, added: impl IntoIterator<Item = (Point, Held)>) -> Result<Self> {
        let mut vertices = Vec::new();
        for (point, held) in added {
            match self.to_cut(point)? {
                Point::Vertex(vertex) => vertices.push((vertex, held)),
                Point::Inside { .. } => return Err(invalid!("'{}' is no vertex", self.uncut().describe(point))),
            }
        }
        self.with_held_vertices(vertices)
    }
}

impl Subset {
    /// Its vertices that are vertices of the [uncut](Graph::uncut) graph, in order.
    pub fn uncut_vertices(&self) -> impl Iterator<Item = Vertex> + '_ {
        let count = self.graph().uncut().vertex_count();
        self.vertices().take_while(move |&vertex| vertex < count)
    }

    /// The number of those.
    pub fn uncut_vertex_count(&self) -> usize {
        let held_points = self.graph().uncut().vertex_count()..self.graph().vertex_count();
        self.vertex_count() - held_points.filter(|&vertex| self.contains(vertex)).count()
    }

    /// The number of edges of the uncut graph that lie in it from end to end.
    pub fn uncut_edge_count(&self) -> usize {
        if !self.graph().is_cut() {
            return self.whole_edge_count();
        }
        let is_whole = |part: &Interval| part.from == 0.0 && part.to == self.graph().uncut().length(part.edge);
        self.uncut_intervals().filter(is_whole).count()
    }

    /// Its [`intervals`](Self::intervals) on the edges of the uncut graph. One goes on through a held point.
    pub fn uncut_intervals(&self) -> impl Iterator<Item = Interval> + '_ {
        self.uncut_intervals_with(|_, _, _| ()).map(|(interval, _)| interval)
    }

    /// Those intervals, each with what `at_end` says of its two ends. It is given the piece, the side, and
    /// the value if the end is a cut.
    pub fn uncut_intervals_with<'a, T: Copy + 'a>(
        &'a self,
        at_end: impl Fn(Edge, End, Option<f64>) -> T + 'a,
    ) -> impl Iterator<Item = (Interval, [T; 2])> + 'a {
        let graph = self.graph();
        let parts = self.all_stretches().map(move |(piece, stretch)| {
            let length = graph.length(piece);
            let [(edge, from), (_, to)] = stretch.map(|(spot, _)| graph.uncut_place(piece, spot.offset(length)));
            let ends = End::BOTH.map(|end| at_end(piece, end, stretch[end as usize].1));
            (piece, Interval { edge, from, to }, ends)
        });
        let mut parts = parts.peekable();
        let is_cut = graph.is_cut();
        let joined = std::iter::from_fn(move || {
            let (mut piece, mut interval, mut ends) = parts.next()?;
            while is_cut
                && let Some((next_piece, next, [_, last])) = parts
                    .next_if(|(own, next, _)| *own != piece && next.edge == interval.edge && next.from == interval.to)
            {
                piece = next_piece;
                interval.to = next.to;
                ends[1] = last;
            }
            Some((interval, ends))
        });
        joined.filter(move |(part, _)| part.to > 0.0 && part.from < graph.uncut().length(part.edge))
    }
}
