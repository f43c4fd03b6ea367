//! Compact subsets of a cable system: some vertices, some whole edges, and finitely many cuts.
//!
//! Only the blocks that a subset touches are stored, so a small subset of a large graph is small.

mod algebra;
mod as_graph;
mod builder;
mod chemical;
mod diameters;
mod holes;
mod labelled;
mod stretches;
mod surveyor;

pub use as_graph::graph_of;
pub use builder::SubsetBuilder;
pub use chemical::Paths;
pub use holes::SubsetHoles;
pub use labelled::{Labelled, Members};
pub use stretches::Stretches;

use crate::{
    BLOCK, BLOCK_WORDS, BlockMask, Blocks, Components, Cut, Edge, End, Graph, Patch, Point, Ruler, Slotted, Spot,
    Stretch, Vertex,
};
use cablefield_numerics::{Result, bits, threads, vectorized};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The points of an edge between two offsets, which may be equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The edge.
    pub edge: Edge,
    /// The offset at which it starts.
    pub from: f64,
    /// The offset at which it ends.
    pub to: f64,
}

/// A connected part of a subset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// It has vertices, whose component has this root.
    Rooted(u32),
    /// It is the interval of this number on an edge, and touches neither end.
    Island(Edge, usize),
}

/// A closed subset of a cable system with finitely many components.
#[derive(Clone, Debug)]
pub struct Subset {
    graph: Graph,
    vertices: BTreeMap<usize, Arc<BlockMask>>,
    patches: BTreeMap<usize, Arc<Patch>>,
}

impl Subset {
    /// The subset made of these points and intervals. Its cuts have the value 0.
    pub fn new(graph: &Graph, points: &[Point], intervals: &[Interval]) -> Result<Self> {
        graph.build()?;
        let mut builder = SubsetBuilder::new(graph);
        let mut ends = Vec::with_capacity(points.len() + 2 * intervals.len());
        for &Interval { edge, from, to } in intervals {
            let offsets = [from.min(to), from.max(to)];
            for offset in [from, to] {
                ends.push(graph.check(Point::Inside { edge, offset })?);
            }
            builder.add_stretch(edge, offsets.map(|offset| (Spot::at(offset, graph.length(edge)), Some(0.0))));
        }
        for &point in points.iter().chain(&ends) {
            match graph.check(point)? {
                Point::Inside { edge, offset } => {
                    builder.add_stretch(edge, [(Spot::at(offset, graph.length(edge)), Some(0.0)); 2])
                }
                Point::Vertex(vertex) => builder.add_vertex_with_ends(vertex, 0.0),
            }
        }
        Ok(builder.snapshot())
    }

    /// The graph that it is a subset of.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Its vertices, in order.
    pub fn vertices(&self) -> impl Iterator<Item = Vertex> + '_ {
        self.vertices.iter().flat_map(|(page, words)| bits::indices(&words[..]).map(move |bit| page * BLOCK + bit))
    }

    /// The number of its vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertices.values().map(|words| bits::count(&words[..])).sum()
    }

    /// Whether it has no point at all.
    pub fn is_empty(&self) -> bool {
        self.vertices.is_empty() && self.patches.is_empty()
    }

    /// Whether a point belongs to it.
    pub fn contains(&self, point: impl Into<Point>) -> bool {
        match self.graph.check(point) {
            Ok(Point::Vertex(vertex)) => {
                self.vertices.get(&(vertex / BLOCK)).is_some_and(|words| bits::contains(&words[..], vertex % BLOCK))
            }
            Ok(Point::Inside { edge, offset }) => self.stretch_with(edge, offset).is_some(),
            Err(_) => false,
        }
    }

    /// Its stretch that has the point at an offset of an edge.
    fn stretch_with(&self, edge: Edge, offset: f64) -> Option<Stretch> {
        // Offsets are compared as users have them, so that a set contains the ends that it reports.
        let reported = |offset| self.graph.uncut_place(edge, offset).1;
        self.stretches(edge).find(|&stretch| {
            let Interval { from, to, .. } = self.interval(edge, stretch);
            (reported(from)..=reported(to)).contains(&reported(offset))
        })
    }

    /// Its stretch at one end of an edge, where the vertex is its own.
    pub(crate) fn stretch_from(&self, edge: Edge, end: End) -> Option<Stretch> {
        let mut stretches = self.stretches(edge);
        if end == End::Tail { stretches.next() } else { stretches.last() }
    }

    /// Its stretches that reach neither end of their edge, in the order of the edges' numbers.
    pub(crate) fn islands(&self) -> impl Iterator<Item = (Edge, Stretch)> + '_ {
        let patches = self.patches_in_order().filter(|(_, patch)| patch.has_islands);
        let stretches = patches
            .flat_map(|(block, patch)| patch.all_stretches().map(move |(slot, own)| (Edge::of(block, slot), own)));
        stretches.filter(|(_, [(_, start), (_, end)])| start.is_some() && end.is_some())
    }

    /// Whether every point of `other` belongs to it.
    pub fn includes(&self, other: &Self) -> bool {
        let covered =
            |edge, [from, to]: Stretch| self.stretches(edge).any(|own| own[0].0 <= from.0 && to.0 <= own[1].0);
        other.vertices().all(|vertex| self.contains(vertex))
            && other.all_stretches().all(|(edge, stretch)| covered(edge, stretch))
    }

    /// Whether it contains a vertex of the graph's boundary.
    pub fn touches_boundary(&self) -> bool {
        let boundary = self.graph.boundary_mask().words();
        self.vertices
            .iter()
            .any(|(page, words)| words.iter().zip(&boundary[page * BLOCK_WORDS..]).any(|(a, b)| a & b != 0))
    }

    /// The edges that it has a point of, in the order of their numbers.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.patches_in_order().flat_map(|(block, patch)| patch.slots().map(move |slot| Edge::of(block, slot)))
    }

    /// The number of edges that lie in it from end to end.
    pub fn whole_edge_count(&self) -> usize {
        self.patches.values().map(|patch| bits::count(&patch.whole)).sum()
    }

    fn interval(&self, edge: Edge, [from, to]: Stretch) -> Interval {
        let length = self.graph.length(edge);
        Interval { edge, from: from.0.offset(length), to: to.0.offset(length) }
    }

    fn intervals_of(&self, edge: Edge) -> impl Iterator<Item = Interval> + '_ {
        self.stretches(edge).map(move |stretch| self.interval(edge, stretch))
    }

    /// Its parts on all edges, in the order of the edges' numbers. A vertex where it ends is not an interval.
    pub fn intervals(&self) -> impl Iterator<Item = Interval> + '_ {
        let is_vertex = |part: &Interval| part.to == 0.0 || part.from == self.graph.length(part.edge);
        self.all_stretches().map(|(edge, stretch)| self.interval(edge, stretch)).filter(move |part| !is_vertex(part))
    }

    /// The places where it ends, in the order of the edges' numbers.
    pub fn cuts(&self) -> impl Iterator<Item = (Edge, Cut)> + '_ {
        self.patches_in_order().flat_map(|(block, patch)| patch.cuts().map(move |cut| (Edge::of(block, cut.slot), cut)))
    }

    /// The number of its cuts.
    pub fn cut_count(&self) -> usize {
        self.patches.values().map(|patch| patch.cut_count()).sum()
    }

    /// Its total length.
    pub fn length(&self) -> f64 {
        let are_unit = self.graph.unit_lattice().is_some();
        let lengths = threads::map_with(
            64 * self.patches.len(),
            &self.patches,
            Vec::new,
            |parts, (&block, patch)| vectorized!(_ => patch.length(self.graph.lengths_of(block), are_unit, parts)),
        );
        lengths.iter().fold(0.0, |sum, length| sum + length)
    }

    /// How far its farthest point is; 0 if it is empty.
    pub fn radius(&self, ruler: &Ruler) -> f64 {
        let graph = &self.graph;
        let longest = ruler.longest_edge();
        // A point inside an edge can be the farthest only if a vertex or a cut that it is joined to nearly is.
        let mut farthest = 0.0f64;
        let mut is_nearly_farthest = |distance: f64| {
            farthest = farthest.max(distance);
            distance + longest > farthest
        };
        let mut vertices = Vec::new();
        for vertex in self.vertices() {
            let distance = ruler.to(vertex);
            if is_nearly_farthest(distance) {
                vertices.push((distance, vertex));
            }
        }
        let mut cut_edges = Vec::new();
        for (&block, patch) in self.patches.iter().filter(|(_, patch)| patch.has_islands) {
            for cut in patch.cuts() {
                let edge = Edge::of(block, cut.slot);
                let distance = ruler.to(graph.point_at(edge, cut.spot));
                if is_nearly_farthest(distance) {
                    cut_edges.push((distance, edge));
                }
            }
        }
        vertices.retain(|(distance, _)| distance + longest > farthest);
        cut_edges.retain(|(distance, _)| distance + longest > farthest);
        let mut measure = |edge| {
            for part in self.intervals_of(edge) {
                farthest = farthest.max(ruler.farthest(&part));
            }
        };
        for (_, vertex) in vertices {
            graph.for_each_incident(vertex, |edge, _| measure(edge));
        }
        for (_, edge) in cut_edges {
            measure(edge);
        }
        // A cluster of loops can be a whole edge without its ends, which has no vertex and no cut.
        if self.vertices.is_empty() {
            self.edges().for_each(measure);
        }
        farthest
    }

    /// The least and the greatest value of each coordinate on it; nothing if it is empty or the graph has none.
    pub fn extent(&self) -> Option<Vec<[f64; 2]>> {
        let cuts = self.cuts().map(|(edge, cut)| self.graph.point_at(edge, cut.spot));
        let mut extent: Option<Vec<[f64; 2]>> = None;
        for point in self.vertices().map(Point::Vertex).chain(cuts) {
            let position = self.graph.position(point)?;
            let ranges = extent.get_or_insert_with(|| position.iter().map(|&x| [x, x]).collect());
            for (range, x) in ranges.iter_mut().zip(position) {
                *range = [range[0].min(x), range[1].max(x)];
            }
        }
        extent
    }

    /// Whether one of its components contains a point of `first` and a point of `second`.
    pub fn joins(&self, first: &[Point], second: &[Point]) -> bool {
        let mut whole = self.graph.no_edges();
        for (&block, patch) in &self.patches {
            whole.words_mut().as_chunks_mut().0[block] = patch.whole;
        }
        let components = Components::of(&self.graph, &whole);
        let part_with = |&point: &Point| self.part_with(point, &components);
        let met: BTreeSet<Part> = first.iter().filter_map(part_with).collect();
        second.iter().filter_map(part_with).any(|part| met.contains(&part))
    }

    /// The part that has a point, given the components of the whole edges.
    fn part_with(&self, point: Point, components: &Components) -> Option<Part> {
        if !self.contains(point) {
            return None;
        }
        let vertex = match self.graph.check(point).ok()? {
            Point::Vertex(vertex) => vertex,
            Point::Inside { edge, offset } => {
                let reported = |offset| self.graph.uncut_place(edge, offset).1;
                let (number, interval) =
                    self.intervals_of(edge).enumerate().find(|(_, part)| reported(offset) <= reported(part.to))?;
                let [tail, head] = self.graph.ends(edge);
                if interval.from == 0.0 && self.contains(tail) {
                    tail
                } else if interval.to == self.graph.length(edge) && self.contains(head) {
                    head
                } else {
                    return Some(Part::Island(edge, number));
                }
            }
        };
        Some(Part::Rooted(components.root(vertex)))
    }
}
