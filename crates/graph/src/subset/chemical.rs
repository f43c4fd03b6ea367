//! The chemical distance: the length of the shortest path that stays inside a subset.

use super::Subset;
use crate::search::Search;
use crate::{BlockMask, End, Interval, Point, Ruler, Slotted, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, bits, memory};
use rustc_hash::FxHashMap;

impl Subset {
    /// The chemical distance: the length of the shortest path from x to y inside the subset. It is infinite if there is
    /// none, as when the subset lacks one of them.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// use cablefield::{Graph, Interval, Subset};
    ///
    /// let graph = Graph::named("cycle:3")?;
    /// let whole = |number| graph.edge(number).map(|edge| Interval { edge, from: 0.0, to: 1.0 });
    /// let bent = Subset::new(&graph, &[], &[whole(0)?, whole(1)?])?;
    /// assert_eq!((graph.distance(0, 2)?, bent.distance(0, 2)?), (1.0, 2.0));
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn distance(&self, x: impl Into<Point>, y: impl Into<Point>) -> Result<f64> {
        Ok(self.distances(x, &[y.into()])?[0])
    }

    /// The [`distance`](Self::distance) from x to many points, by one search.
    pub fn distances(&self, x: impl Into<Point>, points: &[Point]) -> Result<Vec<f64>> {
        let x = self.graph.check(x)?;
        catch(|| {
            let mut checked = memory::room_for(points.len());
            for &point in points {
                checked.push(self.graph.check(point)?);
            }
            Ok(Paths::new(self).lengths_to_points(x, &checked))
        })
    }

    /// The vertices that a point is joined to along its own edge, and how far they are.
    fn exits(&self, point: Point) -> impl Iterator<Item = (Vertex, f64)> + use<> {
        let exits = match point {
            Point::Vertex(vertex) => [self.contains(vertex).then_some((vertex, 0.0)), None],
            Point::Inside { edge, offset } => {
                let [tail, head] = self.graph.ends(edge);
                match self.stretch_with(edge, offset) {
                    Some([(_, start), (_, end)]) => [
                        start.is_none().then_some((tail, offset)),
                        end.is_none().then_some((head, self.graph.length(edge) - offset)),
                    ],
                    None => [None; 2],
                }
            }
        };
        exits.into_iter().flatten()
    }

    /// The distance between two points of one stretch, without leaving it; infinite for any others.
    fn distance_along_stretch(&self, x: Point, y: Point) -> f64 {
        if let (Point::Inside { edge, offset: a }, Point::Inside { edge: other, offset: b }) = (x, y)
            && edge == other
            && self.stretch_with(edge, a).is_some_and(|own| self.stretch_with(edge, b) == Some(own))
        {
            return (a - b).abs();
        }
        f64::INFINITY
    }

    /// Whether any two of its points are joined inside it.
    pub fn is_connected(&self) -> bool {
        let islands = self.islands().count();
        let Some(first) = self.vertices().next() else { return islands <= 1 };
        let mut paths = Paths::new(self);
        paths.search.start([(first, 0.0)]);
        let reached = std::iter::from_fn(|| paths.next()).filter(|&(vertex, _)| self.contains(vertex));
        islands == 0 && reached.count() == self.vertex_count()
    }
}

/// The shortest paths inside one subset, from one origin after another. Each search costs what it reaches.
pub struct Paths<'a> {
    subset: &'a Subset,
    whole_edges: FxHashMap<usize, &'a BlockMask>,
    search: Search<'a>,
}

impl<'a> Paths<'a> {
    /// Those inside this subset.
    pub fn new(subset: &'a Subset) -> Self {
        let whole_edges = subset.patches.iter().map(|(&block, patch)| (block, &patch.whole)).collect();
        Self { subset, whole_edges, search: Search::new(&subset.graph) }
    }

    #[inline]
    fn next(&mut self) -> Option<(Vertex, f64)> {
        let whole_edges = &self.whole_edges;
        self.search.next(|edge| whole_edges.get(&edge.block()).is_some_and(|&whole| bits::contains(whole, edge.slot())))
    }

    fn lengths_to_points(&mut self, x: Point, points: &[Point]) -> Vec<f64> {
        let subset = self.subset;
        let exits = points.iter().flat_map(|&y| subset.exits(y));
        let mut wanted: FxHashMap<Vertex, f64> = exits.map(|(vertex, _)| (vertex, f64::INFINITY)).collect();
        let mut missing = wanted.len();
        self.search.start(subset.exits(x));
        while missing > 0
            && let Some((vertex, distance)) = self.next()
        {
            if let Some(known) = wanted.get_mut(&vertex) {
                *known = distance;
                missing -= 1;
            }
        }
        let distance = |&y: &Point| {
            let by_vertices = subset.exits(y).map(|(vertex, rest)| wanted[&vertex] + rest);
            by_vertices.fold(subset.distance_along_stretch(x, y), f64::min)
        };
        memory::collect(points.iter().map(distance))
    }

    /// For each of the `radii`, which increase, the length of the shortest path from the ruler's origin to a point that
    /// is so far from it. It is infinite if there is none.
    pub fn lengths_to_radii(&mut self, ruler: &Ruler, radii: &[f64]) -> Vec<f64> {
        let subset = self.subset;
        let x = ruler.origin();
        let mut shortest = Shortest { ruler, radii, lengths: vec![f64::INFINITY; radii.len()] };
        if let Point::Inside { edge, offset } = x
            && let Some(stretch) = subset.stretch_with(edge, offset)
        {
            shortest.arrive(0.0, 0.0);
            shortest.follow(subset.interval(edge, stretch), offset, 0.0);
        }
        self.search.start(subset.exits(x));
        // No later path can shorten those to the radii before this one.
        let mut pending = 0;
        while let Some((vertex, length)) = self.next() {
            let reach = ruler.to(vertex);
            if reach >= radii[pending] {
                shortest.arrive(reach, length);
            }
            pending += shortest.lengths[pending..].partition_point(|&known| known <= length);
            if pending == radii.len() {
                break;
            }
            if reach + ruler.longest_edge() >= radii[pending] {
                subset.graph.for_each_incident(vertex, |edge, end| {
                    let offset = if end == End::Tail { 0.0 } else { subset.graph.length(edge) };
                    if let Some(stretch) = subset.stretch_from(edge, end) {
                        shortest.follow(subset.interval(edge, stretch), offset, length);
                    }
                });
            }
        }
        shortest.lengths
    }
}

/// The shortest paths to some radii that have been found so far.
struct Shortest<'a> {
    ruler: &'a Ruler,
    radii: &'a [f64],
    lengths: Vec<f64>,
}

impl Shortest<'_> {
    /// Takes in a path of this length, which ends `reach` from the origin.
    fn arrive(&mut self, reach: f64, length: f64) {
        let passed = self.radii.partition_point(|&radius| radius <= reach);
        self.lengths[..passed].iter_mut().for_each(|known| *known = known.min(length));
    }

    /// Takes in the paths that have this length at an `offset` of an interval, and go on along it.
    fn follow(&mut self, interval: Interval, offset: f64, length: f64) {
        let reach = self.ruler.to(Point::Inside { edge: interval.edge, offset });
        let farthest = self.ruler.farthest(&interval);
        for (&radius, known) in self.radii.iter().zip(&mut self.lengths) {
            if reach < radius && radius <= farthest {
                *known = known.min(length + self.ruler.way_to(radius, interval.edge, offset));
            }
        }
    }
}
