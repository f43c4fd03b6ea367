//! The Laplacian outside a subset, by the solver of the whole graph.
//!
//! A cut of value g, at a distance α from a vertex outside, shortens that vertex's edge from ℓ to α. That is the old edge
//! and a pin to g with the further conductance 1/α − 1/ℓ, if the edge's other end is held at g too. Where that end is held
//! at some h, a charge (g − h)/ℓ makes up for it. The subset's other vertices are shielded, and need no pin. A cut that is
//! very near a vertex only brings a resistance near 0, and nothing cancels.
//!
//! If both ends are outside, the further conductances A and B form the matrix [A, 1/ℓ; 1/ℓ, B], which is two pins: one
//! on a mean of the ends, and one on the end with the lesser of A and B.

use crate::laplacian::{Pin, Pinned};
use crate::point::at_least_a_sliver;
use crate::{Blocks, Cut, Edge, End, Graph, Laplacian, Noise, Subset, Vertex, conductances};
use cablefield_numerics::memory;
use rustc_hash::FxHashMap;

/// A part of the subset that is nearer than this share of its edge to a vertex outside could repeat another's pin.
const NEAREST_ISLAND: f64 = 1e-5;

/// A subset as pins and charges on its graph.
pub(crate) struct Pins {
    pub pins: Vec<Pin>,
    /// They count from the mean that the graph has without them.
    targets: Vec<f64>,
    charges: Vec<(Vertex, f64)>,
    /// Σ target²/resistance over the pins on the graph's boundary, which move nothing and are left out.
    idle_energy: f64,
}

impl Pins {
    /// Those of a subset with its cuts at `level` of their values. `mean` extends the graph's boundary values, and is
    /// empty if they are 0.
    pub fn of(subset: &Subset, mass: f64, mean: &[f64], level: impl Fn(f64) -> f64) -> Option<Self> {
        let graph = subset.graph();
        // Its pins would be too many for any solver, and listing them takes time.
        if subset.cut_count() > graph.vertex_count().max(1000) {
            return None;
        }
        let mut rim = Rim { graph, mass, mean, ties: FxHashMap::default(), pins: vec![], charges: vec![] };
        let mut cuts = subset.cuts().map(|(edge, cut)| (edge, Cut { value: level(cut.value), ..cut })).peekable();
        while let Some((edge, first)) = cuts.next() {
            let mut last = first;
            while let Some((_, cut)) = cuts.next_if(|next| next.0 == edge) {
                last = cut;
            }
            let is_tail_outside = first.side == End::Head;
            let is_head_outside = last.side == End::Tail;
            match (is_tail_outside, is_head_outside) {
                (true, true) => rim.add_island(edge, [first, last])?,
                (true, false) => rim.add_stub(edge, End::Tail, first),
                (false, true) => rim.add_stub(edge, End::Head, last),
                (false, false) => {}
            }
        }
        let Rim { ties, mut pins, charges, .. } = rim;
        let pin_of = |(vertex, tie): (Vertex, Tie)| (Pin::at(vertex, tie.conductance.recip()), tie.target);
        memory::reserve(&mut pins, ties.len());
        pins.extend(ties.into_iter().map(pin_of));
        pins.sort_by_key(|(pin, _)| pin.sites);

        let is_idle = |pin: &Pin| pin.sites.iter().all(|&vertex| graph.boundary_mask().contains(vertex));
        let idle = pins.extract_if(.., |(pin, _)| is_idle(pin));
        let idle_energy = idle.map(|(pin, target)| target * target / pin.resistance).sum();
        let from_mean = |(pin, target): &(Pin, f64)| if mean.is_empty() { *target } else { target - pin.read(mean) };
        let targets = memory::collect(pins.iter().map(from_mean));
        Some(Self { pins: memory::collect(pins.iter().map(|(pin, _)| *pin)), targets, charges, idle_energy })
    }
}

/// What lies outside a subset, ready to be solved.
pub(crate) struct Outside<'a> {
    pinned: Pinned<'a>,
    subset: Pins,
}

impl<'a> Outside<'a> {
    /// As [`Pins::of`], if the `laplacian` of the subset's graph serves.
    pub fn new(subset: &Subset, laplacian: &'a Laplacian, mean: &[f64], level: impl Fn(f64) -> f64) -> Option<Self> {
        let pins = Pins::of(subset, laplacian.mass(), mean, level)?;
        Some(Self { pinned: laplacian.with_pins(subset.graph(), &pins.pins)?, subset: pins })
    }

    /// Twice the energy of the potential, if all cuts are at one level and the mean is 0.
    pub fn energy(&self) -> f64 {
        self.pinned.energy(&self.subset.targets) + self.subset.idle_energy
    }

    /// At the vertices outside, what the cuts and these further charges add to the mean, plus the noise.
    pub fn solve(&self, charges: &[(Vertex, f64)], noise: Option<Noise>) -> Vec<f64> {
        let charges = memory::collect(self.subset.charges.iter().chain(charges).copied());
        self.pinned.solve(&charges, &self.subset.targets, noise)
    }
}

/// All the pins on one vertex, as one. A vertex of the subset has an infinite conductance.
#[derive(Clone, Copy)]
struct Tie {
    conductance: f64,
    target: f64,
}

/// The pins and charges of a subset, while they are collected.
struct Rim<'a> {
    graph: &'a Graph,
    mass: f64,
    mean: &'a [f64],
    ties: FxHashMap<Vertex, Tie>,
    /// Those on two vertices, with their targets.
    pins: Vec<(Pin, f64)>,
    charges: Vec<(Vertex, f64)>,
}

impl Rim<'_> {
    fn tie(&mut self, vertex: Vertex, conductance: f64, target: f64) {
        if conductance > 0.0 {
            let tie = self.ties.entry(vertex).or_insert(Tie { conductance: 0.0, target });
            tie.conductance += conductance;
            tie.target += (target - tie.target) * (conductance / tie.conductance);
        }
    }

    /// Adds the charge at an end that is outside, given the level at the other end. Returns the further conductance.
    fn shorten(&mut self, edge: Edge, outside: End, cut: Cut, other_level: f64) -> f64 {
        let length = self.graph.length(edge);
        let gap = at_least_a_sliver(cut.spot.from(outside, length), length);
        let [conductance, leak] = conductances(self.mass, length);
        let [new_conductance, new_leak] = conductances(self.mass, gap);
        let charge = conductance * (cut.value - other_level) + (leak - new_leak) * cut.value;
        if charge != 0.0 {
            memory::push(&mut self.charges, (self.graph.ends(edge)[outside as usize], charge));
        }
        (new_conductance - conductance) + (new_leak - leak)
    }

    /// For an edge with one end outside, and the cut nearest to that.
    fn add_stub(&mut self, edge: Edge, outside: End, cut: Cut) {
        let ends = self.graph.ends(edge);
        let inner = ends[outside.other() as usize];
        let level = if self.graph.boundary_mask().contains(inner) {
            self.mean.get(inner).copied().unwrap_or(0.0)
        } else {
            self.ties.entry(inner).or_insert(Tie { conductance: f64::INFINITY, target: cut.value }).target
        };
        let further = self.shorten(edge, outside, cut, level);
        self.tie(ends[outside as usize], further, cut.value);
    }

    /// For an edge with both ends outside, and the cuts nearest to them.
    fn add_island(&mut self, edge: Edge, cuts: [Cut; 2]) -> Option<()> {
        let ends = self.graph.ends(edge);
        let [conductance, leak] = conductances(self.mass, self.graph.length(edge));
        let further = [
            self.shorten(edge, End::Tail, cuts[0], cuts[1].value),
            self.shorten(edge, End::Head, cuts[1], cuts[0].value),
        ];
        let [near, far] = if further[0] >= further[1] { [0, 1] } else { [1, 0] };
        let greater = further[near].max(conductance);
        if NEAREST_ISLAND * greater > conductance + leak {
            return None;
        }
        let share = conductance / greater;
        let pin = Pin { sites: [ends[near], ends[far]], share, resistance: greater.recip() };
        memory::push(&mut self.pins, (pin, cuts[near].value + share * cuts[far].value));
        self.tie(ends[far], further[far] - share * conductance, cuts[far].value);
        Some(())
    }
}
