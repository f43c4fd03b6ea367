//! The diameter of each component of a subset: the greatest distance between two of its points, as a [`Ruler`] measures.
//!
//! On a lattice that is the sup norm. A component's shadow on an axis is an interval, so its diameter is the length of
//! the longest shadow, or on a periodic axis at most half the side.
//!
//! On a network it is the distance along all cables. A search from each end of an edge gives the farthest point from a
//! stretch of it exactly. Each search from a vertex w also bounds that of every other stretch, by the triangle
//! inequality through w, so that few stretches need a search (Takes and Kosters's bounding of eccentricities).
//!
//! [`Ruler`]: crate::Ruler

use super::Labelled;
use crate::search::Search;
use crate::{Graph, Interval, Lattice, Slotted, Vertex};
use cablefield_numerics::{Bits, memory};

/// A bound that is within this share of the greatest distance so far cannot beat it.
const ROUNDING: f64 = 1e-13;

/// A search goes this share beyond its bound, which is more than the rounding of a sum of lengths.
const MARGIN: f64 = 1e-6;

impl Labelled<'_> {
    /// The diameter of each component.
    pub fn diameters(self) -> Vec<f64> {
        let graph = self.subsets[0].graph();
        match graph.uncut().lattice() {
            Some(lattice) => self.longest_shadows(graph, lattice),
            None => self.greatest_distances(graph),
        }
    }

    fn longest_shadows(self, graph: &Graph, lattice: &Lattice) -> Vec<f64> {
        let axes = lattice.sides().len();
        let mut shadows = memory::filled(Shadow::NONE, self.count * axes);
        let is_cut = graph.is_cut();
        // The first tail and the axis of a block, which are worked out once for all its edges.
        let mut block = (usize::MAX, 0, 0);
        self.for_each_stretch(|label, mut edge, mut length, stretch| {
            let mut offsets = stretch.map(|(spot, _)| spot.offset(length));
            if is_cut {
                offsets = offsets.map(|offset| graph.uncut_place(edge, offset).1);
                edge = graph.uncut_place(edge, 0.0).0;
                length = graph.uncut().length(edge);
            }
            if block.0 != edge.block() {
                let (first_tail, axis) = lattice.block(edge.block());
                block = (edge.block(), first_tail, axis);
            }
            let (_, first_tail, axis) = block;
            let side = lattice.sides()[axis] as u32;
            let layer = (first_tail + edge.slot()) as u32 / lattice.strides()[axis] as u32 % side;
            let period = lattice.wraps(axis).then_some(side.into());
            shadows[label * axes + axis].add(layer.into(), offsets.map(|offset| offset / length), period);
        });
        let most = |axis: usize| if lattice.wraps(axis) { lattice.sides()[axis] as f64 / 2.0 } else { f64::INFINITY };
        let longest = |own: &[Shadow]| {
            own.iter().enumerate().map(|(axis, shadow)| shadow.length().min(most(axis))).fold(0.0, f64::max)
        };
        memory::collect(shadows.chunks(axes).map(longest))
    }

    fn greatest_distances(self, graph: &Graph) -> Vec<f64> {
        let mut intervals = Vec::new();
        self.for_each_stretch(|label, edge, _, stretch| {
            memory::push(&mut intervals, (label, self.subsets[0].interval(edge, stretch)));
        });
        intervals.sort_unstable_by_key(|&(label, _)| label);
        let mut surveyor = Surveyor::new(graph);
        let mut diameters = memory::zeros(self.count);
        for own in intervals.chunk_by(|a, b| a.0 == b.0) {
            diameters[own[0].0] = surveyor.diameter(own.iter().map(|&(_, interval)| interval));
        }
        diameters
    }
}

/// The coordinates that a component covers along one axis, from the first layer that it was met at.
#[derive(Clone, Copy)]
struct Shadow {
    origin: f64,
    low: f64,
    high: f64,
}

impl Shadow {
    const NONE: Self = Self { origin: f64::NAN, low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// Adds a part of the step from a layer to the next. On a periodic axis it takes the image that is nearest to
    /// what it has, which is the right one for as long as the whole shadow is shorter than half the period.
    #[inline]
    fn add(&mut self, layer: f64, [from, to]: [f64; 2], period: Option<f64>) {
        if self.origin.is_nan() {
            self.origin = layer + from;
        }
        let mut start = layer - self.origin;
        if let Some(period) = period {
            if 2.0 * (start + from) > period {
                start -= period;
            } else if 2.0 * (start + from) < -period {
                start += period;
            }
        }
        self.low = self.low.min(start + from);
        self.high = self.high.max(start + to);
    }

    fn length(&self) -> f64 {
        (self.high - self.low).max(0.0)
    }
}

/// An interval of a component, with what is known of the distance from it to the component's farthest point.
struct Candidate {
    interval: Interval,
    length: f64,
    /// The ends of its edge, by their places among the ports.
    ends: [usize; 2],
    /// That distance is at most this. It is 0 once the interval has been measured.
    most: f64,
    /// About the least that it can be.
    least: f64,
}

impl Candidate {
    /// How far its farthest point is from a vertex that has these distances to the ports.
    fn farthest_from(&self, distances: &[f64]) -> f64 {
        let [by_tail, by_head] = [distances[self.ends[0]], distances[self.ends[1]] + self.length];
        (by_tail + self.interval.to).min(by_head - self.interval.from).min((by_tail + by_head) / 2.0)
    }

    /// The greatest distance from one of its points to one of `other`, given those from its tail and head to the ports.
    fn farthest_of(&self, other: &Self, [from_tail, from_head]: &[Vec<f64>; 2]) -> f64 {
        let Interval { from: a, to: b, .. } = self.interval;
        let Interval { from: c, to: d, .. } = other.interval;
        if self.interval.edge == other.interval.edge {
            // Only the search from the nearer end may have gone far enough to find the way round.
            let cycle = self.length + from_tail[self.ends[1]].min(from_head[self.ends[0]]);
            let [least_gap, greatest_gap] = [(c - b).max(a - d).max(0.0), (d - a).max(b - c)];
            return greatest_gap.min(cycle - least_gap).min(cycle / 2.0);
        }
        // At the offsets s and t, the four routes have the lengths tt + s + t, th + s − t, ht − s + t and hh − s − t.
        // By duality, the greatest of their minimum is the least bound that one of them or the mean of two gives.
        let tt = from_tail[other.ends[0]];
        let th = from_tail[other.ends[1]] + other.length;
        let ht = from_head[other.ends[0]] + self.length;
        let hh = from_head[other.ends[1]] + self.length + other.length;
        let by_one = [tt + b + d, th + b - c, ht - a + d, hh - a - c];
        let by_two = [tt + hh, th + ht, tt + th + 2.0 * b, ht + hh - 2.0 * a, tt + ht + 2.0 * d, th + hh - 2.0 * c];
        by_one.into_iter().chain(by_two.map(|sum| sum / 2.0)).fold(f64::INFINITY, f64::min)
    }
}

/// Measures one component after another. A component's *ports* are the ends of the edges that it touches.
struct Surveyor<'a> {
    graph: &'a Graph,
    search: Search<'a>,
    ports: Vec<Vertex>,
    is_port: Bits,
    /// For a vertex that is a port, its place among them.
    places: Vec<u32>,
}

impl<'a> Surveyor<'a> {
    fn new(graph: &'a Graph) -> Self {
        let count = graph.vertex_count();
        Self {
            graph,
            search: Search::new(graph),
            ports: Vec::new(),
            is_port: Bits::new(count),
            places: memory::zeros(count),
        }
    }

    fn diameter(&mut self, intervals: impl Iterator<Item = Interval> + Clone) -> f64 {
        for port in self.ports.drain(..) {
            self.is_port.remove(port);
        }
        let total_length = intervals.clone().map(|interval| interval.to - interval.from).sum();
        let mut candidates = memory::collect(intervals.map(|interval| Candidate {
            interval,
            length: self.graph.length(interval.edge),
            ends: self.graph.ends(interval.edge).map(|end| self.place_of(end)),
            most: total_length,
            least: 0.0,
        }));
        let mut diameter = 0.0;
        // An outlying interval raises the diameter, and a central one lowers the bounds. They take turns.
        for wants_central in [false, true].into_iter().cycle() {
            let indices = 0..candidates.len();
            let outlying = indices.clone().max_by(|&a, &b| candidates[a].most.total_cmp(&candidates[b].most));
            let Some(outlying) = outlying.filter(|&own| candidates[own].most > diameter * (1.0 + ROUNDING)) else {
                break;
            };
            let unmeasured = indices.filter(|&own| candidates[own].most > 0.0);
            let central = || unmeasured.min_by(|&a, &b| candidates[a].least.total_cmp(&candidates[b].least));
            let chosen = if wants_central { central().unwrap_or(outlying) } else { outlying };
            diameter = self.measure(chosen, &mut candidates).max(diameter);
        }
        diameter
    }

    fn place_of(&mut self, vertex: Vertex) -> usize {
        if !self.is_port.contains(vertex) {
            self.is_port.insert(vertex);
            self.places[vertex] = self.ports.len() as u32;
            memory::push(&mut self.ports, vertex);
        }
        self.places[vertex] as usize
    }

    /// The distance from the chosen interval to the farthest point. It tightens the bounds of the others.
    fn measure(&mut self, chosen: usize, candidates: &mut [Candidate]) -> f64 {
        let Candidate { interval, length, ends, most, .. } = candidates[chosen];
        // A route that is longer than the bound is not the shortest, and one by an end must first get there.
        let gaps = [interval.from, length - interval.to];
        let from_ends = [0, 1].map(|end| self.distances_from(ends[end], most * (1.0 + MARGIN) - gaps[end]));
        let to_each = candidates.iter().map(|other| candidates[chosen].farthest_of(other, &from_ends));
        let farthest = to_each.fold(0.0, f64::max);
        candidates[chosen].most = 0.0;
        for (distances, gap) in from_ends.iter().zip(gaps) {
            if gap > 0.0 {
                continue;
            }
            let radius = candidates.iter().map(|own| own.farthest_from(distances)).fold(0.0, f64::max);
            for own in candidates.iter_mut() {
                let distance = own.farthest_from(distances);
                own.most = own.most.min(distance + radius);
                own.least = own.least.max(distance).max(radius - distance);
            }
        }
        farthest
    }

    /// The distance from one port to each, or infinity where that is beyond `limit`.
    fn distances_from(&mut self, port: usize, limit: f64) -> Vec<f64> {
        let mut distances = memory::filled(f64::INFINITY, self.ports.len());
        let mut missing = self.ports.len();
        self.search.start([(self.ports[port], 0.0)]);
        while missing > 0
            && let Some((vertex, distance)) = self.search.next(|_| true)
            && distance <= limit
        {
            if self.is_port.contains(vertex) {
                distances[self.places[vertex] as usize] = distance;
                missing -= 1;
            }
        }
        distances
    }
}
