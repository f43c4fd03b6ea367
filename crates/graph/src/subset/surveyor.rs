//! The diameter of a connected set of intervals, by the distance along all cables of a network.
//!
//! A search from each end of an edge gives the farthest point from an interval of it exactly. A search from any vertex w
//! also bounds that of every other interval, since
//!
//! ```text
//! d(x, y) ≤ d(x, w) + d(w, y).
//! ```
//!
//! An interval whose bound is no more than the greatest distance so far is dropped. Later bounds and searches need not
//! reach it, so few intervals need a search of their own (after Takes and Kosters's bounding of eccentricities).

use crate::Interval;
use crate::search::{Chart, ChartSearch, Place};
use cablefield_numerics::memory;

/// A bound that is within this share of the greatest distance so far cannot beat it.
const ROUNDING: f64 = 1e-13;

/// A search goes this share beyond its bound, which is more than the rounding of a sum of lengths.
const MARGIN: f64 = 1e-6;

/// An interval that may have an end of the diameter. It reaches at least one end of its edge.
#[derive(Clone, Copy)]
struct Candidate {
    interval: Interval,
    /// The length and the ends of its edge.
    length: f64,
    ends: [Place; 2],
    /// No point of a candidate is farther than this from one of its own.
    most: f64,
}

impl Candidate {
    /// Which end of its edge it reaches.
    fn near_end(&self) -> usize {
        usize::from(self.interval.from > 0.0)
    }

    /// How far its farthest point is from the vertex that has these distances.
    fn farthest_from(&self, distances: &[f64]) -> f64 {
        let [by_tail, by_head] = [distances[self.ends[0]], distances[self.ends[1]] + self.length];
        (by_tail + self.interval.to).min(by_head - self.interval.from).min((by_tail + by_head) / 2.0)
    }

    /// The greatest distance from one of its points to one of `other`, given the searches from its tail and head.
    fn farthest_of(&self, other: &Self, [from_tail, from_head]: [&[f64]; 2]) -> f64 {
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

/// Measures one component after another.
pub(super) struct Surveyor<'a> {
    chart: &'a Chart<'a>,
    /// The searches from the end that an interval reaches, and from the other.
    near: ChartSearch<'a>,
    far: ChartSearch<'a>,
    candidates: Vec<Candidate>,
    /// The vertices round the component, each with its greatest distance from the outlying intervals so far. The least
    /// of those is at the centre, which gives the best bounds and need not be in the component.
    hubs: Vec<(Place, f64)>,
    diameter: f64,
}

impl<'a> Surveyor<'a> {
    pub fn new(chart: &'a Chart) -> Self {
        let [near, far] = [(); 2].map(|()| ChartSearch::new(chart));
        Self { chart, near, far, candidates: Vec::new(), hubs: Vec::new(), diameter: 0.0 }
    }

    pub fn diameter(&mut self, intervals: impl Iterator<Item = Interval> + Clone) -> f64 {
        let total_length = intervals.clone().map(|interval| interval.to - interval.from).sum();
        self.candidates = memory::collect(intervals.map(|interval| Candidate {
            interval,
            length: self.chart.graph.length(interval.edge),
            ends: self.chart.places_of_ends(interval.edge),
            most: total_length,
        }));
        let first = self.candidates[0];
        self.diameter = self.bound_through(first.ends[first.near_end()], total_length);
        self.hubs = memory::collect(self.near.reached().iter().map(|&place| (place, 0.0)));
        // An outlying interval raises the diameter, and a hub lowers the bounds. It takes two of those to find a centre.
        let mut measured = 0;
        while let Some(outlying) = self.drop_beaten_and_find_outlying() {
            let most = self.candidates[outlying].most;
            self.measure(outlying);
            measured += 1;
            if measured >= 2
                && self.drop_beaten_and_find_outlying().is_some()
                && let Some(hub) = self.take_central_hub()
            {
                self.bound_through(hub, most);
            }
        }
        self.diameter
    }

    /// Drops the candidates that cannot beat the diameter, and returns the one of the others that may beat it by most.
    fn drop_beaten_and_find_outlying(&mut self) -> Option<usize> {
        let candidates = &mut self.candidates;
        candidates.retain(|own| own.most > self.diameter * (1.0 + ROUNDING));
        (0..candidates.len()).max_by(|&a, &b| candidates[a].most.total_cmp(&candidates[b].most))
    }

    fn take_central_hub(&mut self) -> Option<Place> {
        let central = (0..self.hubs.len()).min_by(|&a, &b| self.hubs[a].1.total_cmp(&self.hubs[b].1))?;
        Some(self.hubs.swap_remove(central).0)
    }

    /// Tightens the bounds by a search from a vertex, and returns how far the farthest point of a candidate is from it.
    /// That is exact if it is within `limit`, and otherwise no less than the truth.
    fn bound_through(&mut self, vertex: Place, limit: f64) -> f64 {
        let distances = self.near.run(vertex, ends_of(&self.candidates), limit * (1.0 + MARGIN));
        let radius = self.candidates.iter().map(|own| own.farthest_from(distances)).fold(0.0, f64::max);
        for own in &mut self.candidates {
            own.most = own.most.min(own.farthest_from(distances) + radius);
        }
        radius
    }

    /// Raises the diameter to the greatest distance from one candidate, which is then beaten.
    fn measure(&mut self, index: usize) {
        let chosen = self.candidates[index];
        let near_end = chosen.near_end();
        self.diameter = self.bound_through(chosen.ends[near_end], chosen.most).max(self.diameter);
        let from_near = self.near.distances();
        self.hubs.retain_mut(|(hub, farthest)| {
            *farthest = farthest.max(from_near[*hub]);
            farthest.is_finite()
        });
        let most = std::mem::take(&mut self.candidates[index].most);
        if most <= self.diameter * (1.0 + ROUNDING) {
            return;
        }
        // A route that is longer than the bound is not the shortest, and one by the far end must first get there.
        let gap = chosen.length - (chosen.interval.to - chosen.interval.from);
        let limit = most * (1.0 + MARGIN) - gap;
        let from_far = self.far.run(chosen.ends[1 - near_end], ends_of(&self.candidates), limit);
        let from_ends = if near_end == 0 { [from_near, from_far] } else { [from_far, from_near] };
        let to_each = self.candidates.iter().map(|other| chosen.farthest_of(other, from_ends));
        self.diameter = to_each.fold(self.diameter, f64::max);
    }
}

fn ends_of(candidates: &[Candidate]) -> impl Iterator<Item = Place> + Clone {
    candidates.iter().flat_map(|own| own.ends)
}
