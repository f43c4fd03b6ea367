//! Gaussian elimination that keeps a network sparse (Gao, Kyng and Spielman).
//!
//! Eliminating an unknown with conductances cᵢ and W in all joins each pair of its neighbours by cᵢcⱼ/W. Here a random
//! tree with that mean stands for those pairs: with the cᵢ in increasing order, each neighbour is joined to one later one,
//! which is drawn in proportion to cⱼ. So the number of links never grows, and nothing is subtracted.

use super::circuit::Circuit;
use cablefield_numerics::{Stream, memory};
use std::ops::Range;

/// The network that is left during the elimination.
pub(super) struct Remaining {
    /// The links of each unknown are a list in here, among which may be some to unknowns that are gone.
    arcs: Vec<Arc>,
    lists: Vec<List>,
    /// The number of the others, or `GONE`.
    counts: Vec<u32>,
    leaks: Vec<f64>,
    /// Where each unknown is in the star that is being gathered, if it is there.
    places: Vec<u32>,
}

const GONE: u32 = u32::MAX;

/// A link, seen from one end.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Arc {
    to: u32,
    conductance: f64,
}

#[derive(Clone, Copy, Default)]
struct List {
    start: usize,
    len: u32,
    room: u32,
}

impl List {
    fn places(self) -> Range<usize> {
        self.start..self.start + self.len as usize
    }
}

/// A link of the unknown that is being eliminated.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub to: u32,
    pub conductance: f64,
    /// The conductance of the later rays.
    beyond: f64,
}

impl Remaining {
    pub fn new(circuit: &Circuit) -> Self {
        let n = circuit.leaks.len();
        let mut lists = memory::filled(List::default(), n);
        circuit.links.iter().flat_map(|&(a, b, _)| [a, b]).for_each(|end| lists[end as usize].room += 2);
        let mut end = 0;
        for list in &mut lists {
            list.start = end;
            end += list.room as usize;
        }
        let mut arcs = memory::room_for(3 * end);
        arcs.resize(end, Arc::default());
        let leaks = memory::copy(&circuit.leaks);
        let mut remaining = Self { arcs, lists, counts: memory::zeros(n), leaks, places: memory::zeros(n) };
        circuit.links.iter().for_each(|&(a, b, conductance)| remaining.join(a, b, conductance));
        remaining
    }

    /// The number of links of an unknown that is not gone.
    pub fn count(&self, unknown: u32) -> u32 {
        self.counts[unknown as usize]
    }

    #[inline(always)]
    fn join(&mut self, a: u32, b: u32, conductance: f64) {
        for (from, to) in [(a as usize, b), (b as usize, a)] {
            if self.lists[from].len == self.lists[from].room {
                self.make_room(from);
            }
            let list = &mut self.lists[from];
            self.arcs[list.places().end] = Arc { to, conductance };
            list.len += 1;
            self.counts[from] += 1;
        }
    }

    /// Drops the links to unknowns that are gone.
    fn tidy(&mut self, unknown: usize) {
        let list = &mut self.lists[unknown];
        let arcs = &mut self.arcs[list.places()];
        let mut kept = 0;
        for index in 0..arcs.len() {
            let arc = arcs[index];
            arcs[kept] = arc;
            kept += usize::from(self.counts[arc.to as usize] != GONE);
        }
        list.len = kept as u32;
    }

    /// Tidies a full list, and moves it to a larger place if it would soon be full again.
    #[inline(never)]
    fn make_room(&mut self, unknown: usize) {
        self.tidy(unknown);
        let list = self.lists[unknown];
        if list.room - list.len <= list.room / 4 {
            let moved = List { start: self.arcs.len(), len: list.len, room: 2 * list.room };
            memory::reserve(&mut self.arcs, moved.room as usize);
            self.arcs.extend_from_within(list.places());
            self.arcs.resize(moved.start + moved.room as usize, Arc::default());
            self.lists[unknown] = moved;
        }
    }

    /// Takes an unknown out, and lists its links from the weakest, with parallel ones added up.
    fn gather(&mut self, center: u32, star: &mut Vec<Ray>) {
        star.clear();
        self.counts[center as usize] = GONE;
        self.tidy(center as usize);
        for &Arc { to, conductance } in &self.arcs[self.lists[center as usize].places()] {
            self.counts[to as usize] -= 1;
            let place = &mut self.places[to as usize];
            if let Some(ray) = star.get_mut(*place as usize).filter(|ray| ray.to == to) {
                ray.conductance += conductance;
            } else {
                *place = star.len() as u32;
                star.push(Ray { to, conductance, beyond: 0.0 });
            }
        }
        star.sort_unstable_by_key(|ray| ray.conductance.to_bits());
    }

    /// Replaces the `star` of an unknown by a tree, and returns 1/W.
    pub fn eliminate(&mut self, center: u32, star: &mut Vec<Ray>, rng: &mut Stream) -> f64 {
        self.gather(center, star);
        let mut total = 0.0;
        for ray in star.iter_mut().rev() {
            ray.beyond = total;
            total += ray.conductance;
        }
        let leak = self.leaks[center as usize];
        let resistance = (total + leak).recip();
        for (index, ray) in star.iter().enumerate() {
            let share = ray.conductance * resistance;
            self.leaks[ray.to as usize] += share * leak;
            let conductance = share * ray.beyond;
            if conductance > 0.0 {
                let later = &star[index + 1..];
                let drawn = rng.uniform() * ray.beyond;
                self.join(ray.to, later[later.partition_point(|own| own.beyond > drawn)].to, conductance);
            }
        }
        resistance
    }
}
