//! An order of elimination by nested dissection (George and Liu). In three dimensions its factor has about half the
//! entries of one by minimum degree.
//!
//! A level of a breadth-first search from a far end separates a network. It is eliminated last, after the two sides, which
//! are ordered in the same way.

use crate::adjacency::Adjacency;
use cablefield_numerics::memory;

/// A part this small is left in the order that it has.
const LEAF: usize = 8;

/// The depth of an unknown outside the part in hand, and of one in it that the search has not reached.
const OUTSIDE: u32 = u32::MAX;
const UNSEEN: u32 = u32::MAX - 1;

/// The unknown at each position.
pub(super) fn order(adjacency: &Adjacency, unknowns: usize) -> Vec<u32> {
    let mut order = memory::collect(0..unknowns as u32);
    let mut search =
        Search { adjacency, depths: memory::filled(OUTSIDE, unknowns), reached: memory::room_for(unknowns) };
    let mut parts = vec![order.as_mut_slice()];
    while let Some(part) = parts.pop() {
        if part.len() > LEAF {
            let mut rest = part;
            for size in search.split(rest) {
                parts.extend(rest.split_off_mut(..size));
            }
        }
    }
    order
}

struct Search<'a> {
    adjacency: &'a Adjacency,
    depths: Vec<u32>,
    /// In the order of the search.
    reached: Vec<u32>,
}

impl Search<'_> {
    fn restart(&mut self, part: &[u32]) {
        part.iter().for_each(|&unknown| self.depths[unknown as usize] = UNSEEN);
        self.reached.clear();
    }

    /// Reaches the component of a root that is unseen, and returns its size.
    fn spread_from(&mut self, root: u32) -> usize {
        let first = self.reached.len();
        self.depths[root as usize] = 0;
        self.reached.push(root);
        let mut next = first;
        while let Some(&from) = self.reached.get(next) {
            for &to in self.adjacency.of(from) {
                if self.depths[to as usize] == UNSEEN {
                    self.depths[to as usize] = self.depths[from as usize] + 1;
                    self.reached.push(to);
                }
            }
            next += 1;
        }
        next - first
    }

    /// Reorders a part as some smaller ones, whose sizes it returns, and then their separator.
    fn split(&mut self, part: &mut [u32]) -> Vec<usize> {
        self.restart(part);
        let mut sizes = Vec::new();
        for &root in &*part {
            if self.depths[root as usize] == UNSEEN {
                sizes.push(self.spread_from(root));
            }
        }
        part.copy_from_slice(&self.reached);
        if sizes.len() == 1 {
            sizes = self.bisect(part);
        }
        part.iter().for_each(|&unknown| self.depths[unknown as usize] = OUTSIDE);
        sizes
    }

    /// As [`split`](Self::split), for a connected part that was just searched. It searches again from the far end, a few
    /// times, and takes the level that is smallest for the sides that it leaves.
    fn bisect(&mut self, part: &mut [u32]) -> Vec<usize> {
        let mut least_cost = f64::INFINITY;
        let mut sizes = Vec::new();
        for _ in 0..3 {
            let root = self.reached[part.len() - 1];
            self.restart(part);
            self.spread_from(root);
            let depth = |unknown: u32| self.depths[unknown as usize];
            let leads_on = |from: u32| self.adjacency.of(from).iter().any(|&to| depth(to) == depth(from) + 1);
            let mut best = None;
            let mut end = 0;
            for level in self.reached.chunk_by(|&a, &b| depth(a) == depth(b)) {
                end += level.len();
                let separator = level.iter().filter(|&&unknown| leads_on(unknown)).count();
                let sides = [end - separator, part.len() - end];
                let cost = separator as f64 / (sides[0] as f64 * sides[1] as f64);
                // Cutting off a little at a time would take quadratic time.
                if cost < least_cost && sides.iter().all(|side| 8 * side >= part.len()) {
                    least_cost = cost;
                    best = Some((level, end));
                }
            }
            if let Some((level, end)) = best {
                let (separator, dead_ends): (Vec<u32>, Vec<u32>) =
                    level.iter().partition(|&&unknown| leads_on(unknown));
                let (before, beyond) = (&self.reached[..end - level.len()], &self.reached[end..]);
                part.copy_from_slice(&[before, &dead_ends, beyond, &separator].concat());
                sizes = vec![before.len() + dead_ends.len(), beyond.len()];
            }
        }
        sizes
    }
}
