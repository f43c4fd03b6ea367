//! Compact subsets of a cable system: some vertices, some whole edges, and finitely many cuts.
//!
//! Only the blocks that a subset touches are stored, so a small subset of a large graph is small.

use crate::{BLOCK, BLOCK_WORDS, BlockMask, Edge, End, Graph, Point, Ruler, Spot, Vertex};
use cablefield_numerics::{Bits, Result, bits};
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

/// A place where a subset ends on an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The slot of the edge in its block.
    pub slot: usize,
    /// Where on the edge.
    pub spot: Spot,
    /// The side of the cut on which the subset lies.
    pub side: End,
    /// The value that the place has as a boundary vertex of the complement.
    pub value: f64,
}

/// A part of an edge, towards the tail and towards the head. A side has a value if it is a cut.
pub type Stretch = [(Spot, Option<f64>); 2];

/// The part of a subset in one block of edges.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// The edges that lie in the subset from end to end.
    pub whole: BlockMask,
    cut: BlockMask,
    spots: Vec<Spot>,
    /// Twice the slot, plus the side.
    tags: Vec<u16>,
    /// The last value also serves all the cuts after it, so a single level is stored once.
    values: Vec<f64>,
}

impl Patch {
    /// A patch with these whole edges and room for this many cuts.
    pub fn new(whole: BlockMask, cuts: usize) -> Self {
        Self { whole, spots: Vec::with_capacity(cuts), tags: Vec::with_capacity(cuts), ..Self::default() }
    }

    /// Adds a cut. They must come in the order of their slots, and on one edge from the tail to the head.
    #[inline]
    pub fn push(&mut self, cut: Cut) {
        if self.values.last() != Some(&cut.value) {
            self.values.resize(self.spots.len(), self.values.last().copied().unwrap_or_default());
            self.values.push(cut.value);
        }
        bits::insert(&mut self.cut, cut.slot);
        self.spots.push(cut.spot);
        self.tags.push((2 * cut.slot + cut.side as usize) as u16);
    }

    /// The edges that have a cut.
    #[inline]
    pub fn cut_edges(&self) -> &BlockMask {
        &self.cut
    }

    /// The cut at a position of the list, if the list is that long.
    #[inline]
    pub fn cut(&self, index: usize) -> Option<Cut> {
        let tag = usize::from(*self.tags.get(index)?);
        let value = self.values[index.min(self.values.len() - 1)];
        Some(Cut { slot: tag / 2, spot: self.spots[index], side: End::BOTH[tag % 2], value })
    }

    /// The position of the first cut at or after a slot.
    #[inline]
    pub fn first_cut(&self, slot: usize) -> usize {
        self.tags.partition_point(|&tag| usize::from(tag) < 2 * slot)
    }

    fn cuts(&self, first: usize) -> impl Iterator<Item = Cut> + '_ {
        (first..).map_while(|index| self.cut(index))
    }

    /// The parts of the edge at a slot, from its tail to its head.
    pub fn stretches(&self, slot: usize) -> impl Iterator<Item = Stretch> + '_ {
        let [tail, head] = End::BOTH.map(|end| (Spot::end(end), None));
        let first = if bits::contains(&self.cut, slot) { self.first_cut(slot) } else { self.tags.len() };
        let mut cuts = self.cuts(first).take_while(move |cut| cut.slot == slot);
        let side = |cut: Cut| (cut.spot, Some(cut.value));
        let parts = std::iter::from_fn(move || {
            let cut = cuts.next()?;
            Some(if cut.side == End::Tail { [tail, side(cut)] } else { [side(cut), cuts.next().map_or(head, side)] })
        });
        bits::contains(&self.whole, slot).then_some([tail, head]).into_iter().chain(parts)
    }

    fn length(&self, lengths: &[f64], uniform: Option<f64>) -> f64 {
        let whole = match uniform {
            Some(length) => length * bits::count(&self.whole) as f64,
            None => bits::indices(&self.whole).map(|slot| lengths[slot]).sum(),
        };
        let (mut total, mut index) = (whole, 0);
        while let Some(&tag) = self.tags.get(index) {
            let (spot, length) = (self.spots[index], lengths[usize::from(tag / 2)]);
            let closed_by_next = tag % 2 == 1 && self.tags.get(index + 1) == Some(&(tag - 1));
            total += if closed_by_next {
                spot.to(self.spots[index + 1], length)
            } else {
                spot.from(End::BOTH[usize::from(tag % 2)], length)
            };
            index += 1 + usize::from(closed_by_next);
        }
        total
    }
}

/// A closed subset of a cable system with finitely many components.
#[derive(Clone, Debug)]
pub struct Subset {
    graph: Graph,
    vertices: BTreeMap<usize, Arc<BlockMask>>,
    patches: BTreeMap<usize, Arc<Patch>>,
}

impl Subset {
    /// The subset with these vertices and patches. Each edge at one of the vertices must be whole, or cut on that side.
    pub fn from_patches(
        graph: &Graph,
        vertices: &Bits,
        patches: impl IntoIterator<Item = (usize, Arc<Patch>)>,
    ) -> Self {
        let pages =
            vertices.words().chunks(BLOCK_WORDS).enumerate().filter(|(_, words)| words.iter().any(|&word| word != 0));
        let padded = |words: &[u64]| Arc::new(std::array::from_fn(|k| words.get(k).copied().unwrap_or(0)));
        let vertices = pages.map(|(page, words)| (page, padded(words))).collect();
        Self { graph: graph.clone(), vertices, patches: patches.into_iter().collect() }
    }

    /// The subset made of these points and intervals. Its cuts have the value 0.
    pub fn new(graph: &Graph, points: &[Point], intervals: &[Interval]) -> Result<Self> {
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
                Point::Vertex(vertex) if builder.add_vertex(vertex) => {
                    graph.for_each_incident(vertex, |edge, end| {
                        builder.add_stretch(edge, [(Spot::end(end), Some(0.0)); 2])
                    });
                }
                Point::Vertex(_) => {}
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
            Ok(Point::Inside { edge, offset }) => {
                self.intervals_of(edge).any(|part| (part.from..=part.to).contains(&offset))
            }
            Err(_) => false,
        }
    }

    /// Whether every point of `other` belongs to it.
    pub fn includes(&self, other: &Self) -> bool {
        let covered =
            |edge, [from, to]: Stretch| self.stretches(edge).any(|own| own[0].0 <= from.0 && to.0 <= own[1].0);
        other.vertices().all(|vertex| self.contains(vertex))
            && other.edges().all(|edge| other.stretches(edge).all(|stretch| covered(edge, stretch)))
    }

    /// Whether it contains a vertex of the graph's boundary.
    pub fn touches_boundary(&self) -> bool {
        let boundary = self.graph.boundary_mask().words();
        self.vertices
            .iter()
            .any(|(page, words)| words.iter().zip(&boundary[page * BLOCK_WORDS..]).any(|(a, b)| a & b != 0))
    }

    fn patches_in_order(&self) -> impl Iterator<Item = (usize, &Patch)> {
        let axes = self.graph.axis_count();
        let along = move |axis| self.patches.iter().filter(move |(block, _)| *block % axes == axis);
        (0..axes).flat_map(along).map(|(&block, patch)| (block, &**patch))
    }

    /// The edges that it has a point of, in the order of their numbers.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.patches_in_order().flat_map(|(block, patch)| {
            (0..BLOCK_WORDS).flat_map(move |k| {
                bits::Ones(patch.whole[k] | patch.cut[k]).map(move |bit| Edge::of(block, 64 * k + bit))
            })
        })
    }

    /// The number of edges that lie in it from end to end.
    pub fn whole_edge_count(&self) -> usize {
        self.patches.values().map(|patch| bits::count(&patch.whole)).sum()
    }

    /// Its parts on one edge, from the tail to the head.
    pub fn stretches(&self, edge: Edge) -> impl Iterator<Item = Stretch> + '_ {
        self.patches.get(&edge.block()).into_iter().flat_map(move |patch| patch.stretches(edge.slot()))
    }

    fn intervals_of(&self, edge: Edge) -> impl Iterator<Item = Interval> + '_ {
        let length = self.graph.length(edge);
        self.stretches(edge).map(move |[from, to]| Interval {
            edge,
            from: from.0.offset(length),
            to: to.0.offset(length),
        })
    }

    /// Its parts on all edges, in the order of the edges' numbers. A vertex where it ends is not an interval.
    pub fn intervals(&self) -> impl Iterator<Item = Interval> + '_ {
        let is_vertex = |part: &Interval| part.to == 0.0 || part.from == self.graph.length(part.edge);
        self.edges().flat_map(|edge| self.intervals_of(edge)).filter(move |part| !is_vertex(part))
    }

    /// The places where it ends, in the order of the edges' numbers.
    pub fn cuts(&self) -> impl Iterator<Item = (Edge, Cut)> + '_ {
        self.patches_in_order()
            .flat_map(|(block, patch)| patch.cuts(0).map(move |cut| (Edge::of(block, cut.slot), cut)))
    }

    /// The number of its cuts.
    pub fn cut_count(&self) -> usize {
        self.patches.values().map(|patch| patch.tags.len()).sum()
    }

    /// Its total length.
    pub fn length(&self) -> f64 {
        let uniform = self.graph.lattice().map(|_| 1.0);
        self.patches.iter().fold(0.0, |sum, (&block, patch)| sum + patch.length(self.graph.lengths_of(block), uniform))
    }

    /// How far its farthest point is; 0 if it is empty.
    pub fn radius(&self, ruler: &Ruler) -> f64 {
        let inside = self.intervals().map(|part| ruler.farthest(&part));
        self.vertices().map(|vertex| ruler.to(vertex)).chain(inside).fold(0.0, f64::max)
    }

    /// The least and the greatest value of each coordinate on it; nothing if it is empty or the graph has none.
    pub fn extent(&self) -> Option<Vec<[f64; 2]>> {
        let cuts = self.cuts().map(|(edge, cut)| self.graph.point_at(edge, cut.spot));
        let mut extent: Option<Vec<[f64; 2]>> = None;
        for point in self.vertices().map(Point::Vertex).chain(cuts) {
            let position = self.graph.position(point)?;
            let ranges = extent.get_or_insert_with(|| position.iter().map(|&x| [x, x]).collect());
            ranges.iter_mut().zip(position).for_each(|(range, x)| *range = [range[0].min(x), range[1].max(x)]);
        }
        extent
    }

    /// Whether one of its components contains a point of `first` and a point of `second`.
    pub fn joins(&self, first: &[Point], second: &[Point]) -> bool {
        let mut whole = self.graph.no_edges();
        self.patches.iter().for_each(|(&block, patch)| whole.words_mut().as_chunks_mut().0[block] = patch.whole);
        let components = crate::Components::of(&self.graph, &whole);
        let component = |&point: &Point| match self.graph.check(point).ok().filter(|&point| self.contains(point))? {
            Point::Vertex(vertex) => Some(Ok(components.root(vertex))),
            Point::Inside { edge, offset } => {
                let (k, part) = self.intervals_of(edge).enumerate().find(|(_, part)| offset <= part.to)?;
                let end = [part.from == 0.0, part.to == self.graph.length(edge)].iter().position(|&touches| touches);
                Some(end.map(|end| components.root(self.graph.ends(edge)[end])).ok_or((edge, k)))
            }
        };
        let met: BTreeSet<_> = first.iter().filter_map(component).collect();
        second.iter().filter_map(component).any(|component| met.contains(&component))
    }
}

/// Collects a subset piece by piece, in any order. A snapshot costs what changed since the last, and a pointer a block.
#[derive(Clone, Debug)]
pub struct SubsetBuilder {
    subset: Subset,
    added: Vec<(Edge, Stretch)>,
}

impl SubsetBuilder {
    /// Starts from the empty subset.
    pub fn new(graph: &Graph) -> Self {
        Self::from(Subset { graph: graph.clone(), vertices: BTreeMap::new(), patches: BTreeMap::new() })
    }

    /// Adds a vertex, and says whether it is new.
    pub fn add_vertex(&mut self, vertex: Vertex) -> bool {
        let words = self.subset.vertices.entry(vertex / BLOCK).or_default();
        let new = !bits::contains(&words[..], vertex % BLOCK);
        if new {
            bits::insert(&mut Arc::make_mut(words)[..], vertex % BLOCK);
        }
        new
    }

    /// Adds a part of an edge.
    pub fn add_stretch(&mut self, edge: Edge, stretch: Stretch) {
        self.added.push((edge, stretch));
    }

    /// The union of all that was added.
    pub fn snapshot(&mut self) -> Subset {
        self.added.sort_unstable_by_key(|&(edge, stretch)| (edge, stretch[0].0));
        for added in self.added.chunk_by(|a, b| a.0.block() == b.0.block()) {
            let patch = self.subset.patches.entry(added[0].0.block()).or_default();
            *patch = Arc::new(united(patch, added));
        }
        self.added.clear();
        self.subset.clone()
    }
}

impl From<Subset> for SubsetBuilder {
    fn from(subset: Subset) -> Self {
        Self { subset, added: Vec::new() }
    }
}

/// The union of a patch and of stretches of its block, which are sorted.
fn united(old: &Patch, added: &[(Edge, Stretch)]) -> Patch {
    let (mut patch, mut kept) = (Patch::new(old.whole, old.tags.len() + added.len()), old.cuts(0).peekable());
    let mut parts: Vec<Stretch> = Vec::new();
    for added in added.chunk_by(|a, b| a.0 == b.0) {
        let slot = added[0].0.slot();
        while let Some(cut) = kept.next_if(|cut| cut.slot <= slot) {
            if cut.slot < slot {
                patch.push(cut);
            }
        }
        parts.clear();
        parts.extend(old.stretches(slot).chain(added.iter().map(|added| added.1)));
        parts.sort_by_key(|part| part[0].0);
        parts.dedup_by(|next, part| {
            let overlaps = next[0].0 <= part[1].0;
            if overlaps {
                // Of two sides at one place, the one that has a value is kept.
                part[0] = std::cmp::min_by_key(part[0], next[0], |side| (side.0, side.1.is_none()));
                part[1] = std::cmp::max_by_key(next[1], part[1], |side| (side.0, side.1.is_some()));
            }
            overlaps
        });
        for part in &parts {
            let ends = End::BOTH.map(|end| part[end as usize].0 == Spot::end(end));
            if ends == [true; 2] {
                bits::insert(&mut patch.whole, slot);
            }
            for end in End::BOTH.into_iter().filter(|&end| !ends[end as usize]) {
                let (spot, value) = part[end as usize];
                patch.push(Cut { slot, spot, side: end.other(), value: value.unwrap_or_default() });
            }
        }
    }
    kept.for_each(|cut| patch.push(cut));
    patch
}
