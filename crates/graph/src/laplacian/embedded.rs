//! A graph as a part of a host: the host's solver, with the rest of the graph's boundary held by pins.
//!
//! A box with whole faces held is its own host, and needs no pin. Otherwise only those held vertices that have a free
//! neighbour need one, since they shield the free vertices from whatever lies behind them. Points that are held inside
//! edges are pins on the uncut graph.

use super::capacitance::{Capacitance, Method, Pin};
use super::host::Host;
use super::spectral::{Axis, Spectral};
use super::tiling::Placement;
use super::{Noise, conductances};
use crate::outside::Pins;
use crate::{Blocks, Graph, Held, Lattice, Subset, Vertex, pick};
use cablefield_numerics::transform::Ends;
use cablefield_numerics::{Bits, memory, threads};
use std::sync::Arc;

/// A smaller graph that needs pins is as quick to factor.
const FEWEST_VERTICES: usize = 1000;

/// The potentials of this many pins are kept, which saves a solve for each field.
const MOST_COLUMNS: usize = 4;

/// The recursion along an axis loses digits if its edges are this much shorter than another's.
const MOST_ANISOTROPY: f64 = 1e4;

/// The table of a host loses digits if the resistance along it is that of this many edges.
const MOST_RESISTANCE: f64 = 200.0;

pub(super) struct Embedded {
    host: Arc<dyn Host>,
    /// The site of each vertex, unless they are the same.
    sites: Option<Vec<u32>>,
    grounded: Vec<Vertex>,
    pub rim: Option<Capacitance>,
    /// Whether the host's table is accurate.
    is_stout: bool,
}

impl Embedded {
    /// The solver, if the graph lies in a host.
    pub fn new(graph: &Graph, mass: f64) -> Option<Self> {
        let (mut embedded, pins) =
            if graph.is_cut() { Self::of_cut(graph, mass)? } else { Self::of_uncut(graph, mass)? };
        if pins.is_empty() {
            return Some(embedded);
        }
        if graph.vertex_count() < FEWEST_VERTICES || !embedded.is_stout {
            return None;
        }
        let pins = memory::collect(pins.into_iter().map(|pin| embedded.on_host(pin)));
        let host = &embedded.host;
        let size = host.size();
        let rim = if pins.len() <= MOST_COLUMNS {
            Capacitance::by_columns(pins, size, |column| host.solve(column, true, None, 0..size))
        } else if host.sides().len() == 2 {
            Capacitance::on(host, pins, Method::Compressed)
        } else {
            // Many fields may follow, so a dense factor may cost more than for one set.
            embedded.capacitance(pins, 30_000.0)
        };
        embedded.rim = Some(rim?);
        Some(embedded)
    }

    /// The solver with only the host's own boundary held, and the pins on vertices that the graph needs.
    fn of_uncut(graph: &Graph, mass: f64) -> Option<(Self, Vec<Pin>)> {
        let (embedded, rim) = match graph.lattice() {
            Some(lattice) => Self::of_lattice(graph, lattice, mass)?,
            None if graph.vertex_count() < FEWEST_VERTICES => return None,
            None => {
                let Placement { host, sites, rim } = Placement::of(graph, mass)?;
                let is_stout = is_stout(host.sides(), &[1.0; 2]);
                (Self { host, sites: Some(sites), grounded: grounded(graph), rim: None, is_stout }, rim)
            }
        };
        Some((embedded, memory::collect(rim.into_iter().map(|vertex| Pin::at(vertex, 0.0)))))
    }

    /// The same, for a graph whose last vertices are points inside edges.
    fn of_cut(graph: &Graph, mass: f64) -> Option<(Self, Vec<Pin>)> {
        let uncut = graph.uncut();
        let (vertices, points): (Vec<_>, Vec<_>) =
            grounded(graph).into_iter().partition(|&held| held < uncut.vertex_count());
        let uncut = uncut.with_boundary(vertices.into_iter().map(|vertex| (vertex, Held::Default))).ok()?;
        // The host would ground a vertex that is free.
        if points.len() < graph.cut_points().len() || (mass == 0.0 && !uncut.unanchored().is_empty()) {
            return None;
        }
        let (embedded, mut pins) = Self::of_uncut(&uncut, mass)?;
        let points = Subset::new(&uncut, graph.cut_points(), &[]).ok()?;
        pins.extend(Pins::of(&points, mass, &[], |_| 0.0)?.pins);
        Some((embedded, pins))
    }

    /// The solver with the lattice's whole faces held, and the other vertices that it must hold.
    fn of_lattice(graph: &Graph, lattice: &Lattice, mass: f64) -> Option<(Self, Vec<Vertex>)> {
        let lengths = lattice.axis_lengths()?;
        if graph.lengths().max > MOST_ANISOTROPY * graph.lengths().min {
            return None;
        }
        let boundary = graph.boundary_mask();
        let grounded = grounded(graph);
        let mut own = Bits::new(graph.vertex_count());
        let mut axes = Vec::new();
        for (axis, &sites) in lattice.sides().iter().enumerate() {
            let is_held =
                |level| grounded.len() > 1 && lattice.layer(axis, level).all(|vertex| boundary.contains(vertex));
            let (ends, faces) = match [is_held(0), is_held(sites - 1)] {
                _ if lattice.wraps(axis) => (Ends::Joined, vec![]),
                [true, true] if sites >= 3 => (Ends::Fixed, vec![0, sites - 1]),
                [true, false] => (Ends::FirstFixed, vec![0]),
                [false, true] => (Ends::LastFixed, vec![sites - 1]),
                _ => (Ends::Free, vec![]),
            };
            // With a mass, a vertex on a free face leaks less than the others.
            if mass > 0.0 && !matches!(ends, Ends::Joined | Ends::Fixed) {
                return None;
            }
            faces.into_iter().flat_map(|level| lattice.layer(axis, level)).for_each(|vertex| own.insert(vertex));
            axes.push(Axis { ends, sites, conductances: conductances(mass, lengths[axis]) });
        }
        let anchor = if mass == 0.0 && own.count() == 0 { grounded.first().copied() } else { None };
        let has_free_neighbour = |vertex: Vertex| {
            let mut found = false;
            graph.for_each_neighbour(vertex, |_, other| found |= !boundary.contains(other));
            found
        };
        let needs_pin =
            |&vertex: &Vertex| !own.contains(vertex) && Some(vertex) != anchor && has_free_neighbour(vertex);
        let rim = memory::collect(grounded.iter().copied().filter(needs_pin));
        // On a torus, a mass is the only way to the ground.
        let leak = 2.0 * graph.edge_count() as f64 * axes[0].conductances[1] / axes[0].conductances[0];
        let is_grounded = mass == 0.0 || own.count() > 0 || MOST_RESISTANCE * leak >= 1.0;
        let is_stout = is_grounded && is_stout(lattice.sides(), &lengths);
        Some((Self { host: Arc::new(Spectral::new(&axes, anchor)), sites: None, grounded, rim: None, is_stout }, rim))
    }

    /// The vertices that have a site. Any further ones are points inside edges.
    fn vertices(&self) -> usize {
        self.sites.as_ref().map_or(self.host.size(), Vec::len)
    }

    fn on_host(&self, pin: Pin) -> Pin {
        let Some(sites) = &self.sites else { return pin };
        Pin { sites: pin.sites.map(|vertex| sites[vertex] as usize), ..pin }
    }

    /// These pins on vertices and then the graph's own, unless they are too many to gain by the host.
    pub fn with_pins(&self, pins: &[Pin]) -> Option<Capacitance> {
        let vertices = self.vertices();
        if !self.is_stout || pins.iter().flat_map(|pin| pin.sites).any(|vertex| vertex >= vertices) {
            return None;
        }
        let added = pins.iter().map(|&pin| self.on_host(pin));
        let own = self.rim.iter().flat_map(|rim| rim.pins.iter().copied());
        self.capacitance(memory::collect(added.chain(own)), 3000.0)
    }

    /// By a dense factor if that costs at most so much for each site, and else by iteration.
    fn capacitance(&self, pins: Vec<Pin>, budget: f64) -> Option<Capacitance> {
        let [count, size] = [pins.len() as f64, self.host.size() as f64];
        // In the plane, what so many pins leave is soon factored.
        let most = if self.host.sides().len() <= 2 { size / 6.0 } else { size / 4.0 };
        if count.powi(3) <= budget * size {
            Capacitance::on(&self.host, pins, Method::Dense)
        } else if count <= most {
            Capacitance::on(&self.host, pins, Method::Iterated)
        } else {
            None
        }
    }

    /// As [`Host::solve`], with some pins held at their targets.
    pub fn solve(&self, values: &mut [f64], charged: bool, noise: Option<Noise>, held: Option<(&Capacitance, &[f64])>) {
        let (values, points) = values.split_at_mut(self.vertices());
        points.fill(0.0);
        let clear_boundary = |values: &mut [f64]| self.grounded.iter().for_each(|&vertex| values[vertex] = 0.0);
        let solve_on_host = |values: &mut [f64]| {
            if charged || noise.is_some() {
                self.host.solve(values, charged, noise, 0..self.host.size());
            }
            if let Some((capacitance, targets)) = held {
                capacitance.hold(values, targets, noise);
            }
        };
        if charged && held.is_some() {
            clear_boundary(values);
        }
        if let Some(sites) = &self.sites {
            let mut on_host = threads::zeros(self.host.size());
            if charged {
                sites.iter().zip(&*values).for_each(|(&site, &charge)| on_host[site as usize] = charge);
            }
            solve_on_host(&mut on_host);
            pick(values, &on_host, sites);
        } else {
            solve_on_host(values);
        }
        // A line that is transformed beside another picks up its rounding errors.
        clear_boundary(values);
    }

    /// Whether each solve is an iteration.
    pub fn iterates(&self) -> bool {
        self.rim.as_ref().is_some_and(Capacitance::iterates)
    }

    /// About how many multiplications one solve takes.
    pub fn work(&self) -> f64 {
        10.0 * self.host.size() as f64 * (1.0 + self.rim.as_ref().map_or(0.0, Capacitance::solves))
    }
}

fn grounded(graph: &Graph) -> Vec<Vertex> {
    memory::collect(graph.boundary_mask().iter())
}

/// Whether no axis has a large resistance from face to face, in units of the shortest edge.
fn is_stout(sides: &[usize], lengths: &[f64]) -> bool {
    let size: f64 = sides.iter().map(|&side| side as f64).product();
    let shortest = lengths.iter().copied().fold(f64::MAX, f64::min);
    sides.iter().zip(lengths).all(|(&side, length)| (side as f64).powi(2) / size * length <= MOST_RESISTANCE * shortest)
}
