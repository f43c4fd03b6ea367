//! Dijkstra's search along the edges. A [`Search`] goes one vertex at a time, and needs a bit for each. Many searches of one
//! network are quicker on a [`Chart`] of it.

use crate::{Edge, Graph, Vertex};
use cablefield_numerics::{Bits, memory};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// The vertices that have been reached. Each is one number, whose high half is the bits of its distance, which order as
/// distances do.
#[derive(Default)]
struct Fronts {
    /// Those that came in order, as all do where the edges are equally long. They need no heap.
    in_order: VecDeque<u128>,
    others: BinaryHeap<Reverse<u128>>,
}

impl Fronts {
    fn clear(&mut self) {
        self.in_order.clear();
        self.others.clear();
    }

    #[inline]
    fn push(&mut self, vertex: usize, distance: f64) {
        let front = u128::from(distance.to_bits()) << 64 | vertex as u128;
        if self.in_order.back().is_none_or(|last| last >> 64 <= front >> 64) {
            self.in_order.push_back(front);
        } else {
            self.others.push(Reverse(front));
        }
    }

    #[inline]
    fn take_nearest(&mut self) -> Option<(usize, f64)> {
        let front = match (self.in_order.front(), self.others.peek()) {
            (Some(first), Some(Reverse(other))) if first >> 64 <= other >> 64 => self.in_order.pop_front(),
            (_, None) => self.in_order.pop_front(),
            (_, Some(_)) => self.others.pop().map(|Reverse(front)| front),
        };
        front.map(|front| (front as usize, f64::from_bits((front >> 64) as u64)))
    }
}

/// Gives the vertices in the order of their distances. It can start again at the cost of what it had reached.
pub(crate) struct Search<'a> {
    graph: &'a Graph,
    is_settled: Bits,
    settled: Vec<u32>,
    fronts: Fronts,
    /// The vertex that was given last. Its edges are followed only if another is asked for.
    latest: Option<(Vertex, f64)>,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            is_settled: Bits::new(graph.vertex_count()),
            settled: Vec::new(),
            fronts: Fronts::default(),
            latest: None,
        }
    }

    /// Starts afresh from these vertices, each with a distance to start from.
    pub fn start(&mut self, starts: impl IntoIterator<Item = (Vertex, f64)>) {
        for vertex in self.settled.drain(..) {
            self.is_settled.remove(vertex as usize);
        }
        self.fronts.clear();
        self.latest = None;
        for (vertex, distance) in starts {
            self.fronts.push(vertex, distance);
        }
    }

    /// The nearest vertex that has not been given yet, by paths of the edges that are open, and its distance.
    #[inline]
    pub fn next(&mut self, is_open: impl Fn(Edge) -> bool) -> Option<(Vertex, f64)> {
        let graph = self.graph;
        if let Some((vertex, distance)) = self.latest.take() {
            graph.for_each_neighbour(vertex, |edge, other| {
                if !self.is_settled.contains(other) && is_open(edge) {
                    self.fronts.push(other, distance + graph.length(edge));
                }
            });
        }
        while let Some((vertex, distance)) = self.fronts.take_nearest() {
            if !self.is_settled.contains(vertex) {
                self.is_settled.insert(vertex);
                memory::push(&mut self.settled, vertex as u32);
                self.latest = Some((vertex, distance));
                break;
            }
        }
        self.latest
    }
}

/// A vertex, by its number on a [`Chart`].
pub(crate) type Place = usize;

/// The neighbours of all vertices in one list. They are numbered breadth first, so that near ones are near in the memory.
pub(crate) struct Chart<'a> {
    pub graph: &'a Graph,
    places: Vec<Option<u32>>,
    /// The place that each edge leads to from each of its ends, with its length.
    ways: Vec<(Place, f64)>,
    /// Where the ways of each place start, and where the last end.
    starts: Vec<usize>,
}

impl<'a> Chart<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut places = memory::filled(None, graph.vertex_count());
        let mut place_of = |vertex: Vertex, order: &mut Vec<Vertex>| {
            *places[vertex].get_or_insert_with(|| {
                order.push(vertex);
                order.len() as u32 - 1
            })
        };
        let mut order = memory::room_for(graph.vertex_count());
        let mut ways = memory::room_for(2 * graph.edge_count());
        let mut starts = memory::room_for(graph.vertex_count() + 1);
        for root in 0..graph.vertex_count() {
            place_of(root, &mut order);
            while let Some(&vertex) = order.get(starts.len()) {
                starts.push(ways.len());
                graph.for_each_neighbour(vertex, |edge, other| {
                    ways.push((place_of(other, &mut order) as Place, graph.length(edge)));
                });
            }
        }
        starts.push(ways.len());
        Self { graph, places, ways, starts }
    }

    pub fn places_of_ends(&self, edge: Edge) -> [Place; 2] {
        self.graph.ends(edge).map(|end| self.places[end].expect("every vertex has a place") as Place)
    }
}

/// One search after another on a chart. Each costs what it reaches.
pub(crate) struct ChartSearch<'a> {
    chart: &'a Chart<'a>,
    distances: Vec<f64>,
    reached: Vec<Place>,
    is_wanted: Bits,
    fronts: Fronts,
}

impl<'a> ChartSearch<'a> {
    pub fn new(chart: &'a Chart) -> Self {
        let count = chart.places.len();
        let distances = memory::filled(f64::INFINITY, count);
        Self { chart, distances, reached: Vec::new(), is_wanted: Bits::new(count), fronts: Fronts::default() }
    }

    /// For each place, the length of the shortest path that the last search found, or infinity.
    pub fn distances(&self) -> &[f64] {
        &self.distances
    }

    /// The places to which it found a path.
    pub fn reached(&self) -> &[Place] {
        &self.reached
    }

    /// The [distances](Self::distances) from `origin`. Those of the `wanted` places are exact if they are within `limit`.
    pub fn run(&mut self, origin: Place, wanted: impl Iterator<Item = Place> + Clone, limit: f64) -> &[f64] {
        memory::check();
        for place in self.reached.drain(..) {
            self.distances[place] = f64::INFINITY;
        }
        self.fronts.clear();
        let mut missing = 0;
        for place in wanted.clone() {
            missing += usize::from(!self.is_wanted.contains(place));
            self.is_wanted.insert(place);
        }
        self.reach(origin, 0.0);
        let Chart { ways, starts, .. } = self.chart;
        while missing > 0
            && let Some((place, distance)) = self.fronts.take_nearest()
            && distance <= limit
        {
            if distance > self.distances[place] {
                continue;
            }
            missing -= usize::from(self.is_wanted.contains(place));
            for &(other, length) in &ways[starts[place]..starts[place + 1]] {
                self.reach(other, distance + length);
            }
        }
        wanted.for_each(|place| self.is_wanted.remove(place));
        &self.distances
    }

    #[inline]
    fn reach(&mut self, place: Place, distance: f64) {
        let known = &mut self.distances[place];
        if distance < *known {
            if *known == f64::INFINITY {
                memory::push(&mut self.reached, place);
            }
            *known = distance;
            self.fronts.push(place, distance);
        }
    }
}
