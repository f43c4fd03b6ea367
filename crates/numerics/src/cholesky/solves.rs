//! The two triangular solves, shared among threads.
//!
//! A panel's rows are its ancestors in the elimination tree. So the panels are cut into a *trunk* and two *branches* that
//! share no column, and each branch likewise. The cuts depend on the factor alone, so threads change no bit.

use super::{Cholesky, Panel};
use crate::{memory, threads, vectorized};
use fearless_simd::{f64x8, prelude::*};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// A factor with fewer entries is solved in the time that it takes to wake a few threads.
const WORTH_CUTTING: usize = 1 << 19;

/// A branch with fewer entries is left whole.
const SMALLEST_BRANCH: usize = 1 << 16;

/// Nor is one cut that has less than one in this many of all the entries.
const MOST_BRANCHES: usize = 256;

/// Consecutive panels that no earlier one has a row in, but for those of its branches.
///
/// It is solved on a copy of its trunk's columns, followed by its border. The trunk's rows count places in that copy.
#[derive(Default)]
pub(super) struct Branch {
    trunk: Range<usize>,
    /// The number of columns, with those of its branches.
    width: usize,
    /// The later columns in which it has rows, as places in the copy of its parent.
    border: Vec<u32>,
    /// None or two. They come before the trunk.
    branches: Vec<Branch>,
}

impl Branch {
    /// All panels, uncut.
    pub fn whole(panels: usize, width: usize) -> Self {
        Self { trunk: 0..panels, width, ..Self::default() }
    }

    /// Cuts its `columns` into those of each branch, and those of the trunk.
    fn share<'a>(&self, mut columns: &'a mut [f64]) -> (Vec<(&Self, &'a mut [f64])>, &'a mut [f64]) {
        let own =
            self.branches.iter().map(|branch| (branch, columns.split_off_mut(..branch.width).unwrap_or_default()));
        (own.collect(), columns)
    }
}

impl Cholesky {
    /// This factor, with solves that threads share. They round otherwise.
    #[must_use]
    pub fn for_threads(mut self) -> Self {
        if self.entries() >= WORTH_CUTTING {
            let mut places = memory::zeros(self.order.len());
            self.root = self.cut(0..self.panels.len(), &mut places);
        }
        self
    }

    /// Replaces `x` by L⁻¹x.
    pub fn forward(&self, x: &mut [f64]) {
        if self.root.branches.is_empty() {
            self.forward_on(self.root.trunk.clone(), x);
        } else {
            self.forward_in(&self.root, x);
        }
    }

    /// Replaces `x` by L⁻ᵀx.
    pub fn backward(&self, x: &mut [f64]) {
        if self.root.branches.is_empty() {
            self.backward_on(self.root.trunk.clone(), x);
        } else {
            self.backward_in(&self.root, x, &[]);
        }
    }

    /// Solves the columns `x` of a branch, and returns what that adds to its border.
    fn forward_in(&self, branch: &Branch, x: &mut [f64]) -> Vec<f64> {
        let (branches, trunk) = branch.share(x);
        let added = threads::map(self.entries(), branches, |(branch, x)| self.forward_in(branch, x));
        let mut copy = memory::zeros(trunk.len() + branch.border.len());
        copy[..trunk.len()].copy_from_slice(trunk);
        for (branch, added) in branch.branches.iter().zip(added) {
            branch.border.iter().zip(added).for_each(|(&place, added)| copy[place as usize] += added);
        }
        self.forward_on(branch.trunk.clone(), &mut copy);
        trunk.copy_from_slice(&copy[..trunk.len()]);
        copy.split_off(trunk.len())
    }

    /// Solves the columns `x` of a branch, given the solved copy of its parent.
    fn backward_in(&self, branch: &Branch, x: &mut [f64], parent: &[f64]) {
        let (branches, trunk) = branch.share(x);
        let border = branch.border.iter().map(|&place| parent[place as usize]);
        let mut copy = memory::collect(trunk.iter().copied().chain(border));
        self.backward_on(branch.trunk.clone(), &mut copy);
        trunk.copy_from_slice(&copy[..trunk.len()]);
        threads::map(self.entries(), branches, |(branch, x)| self.backward_in(branch, x, &copy));
    }

    fn forward_on(&self, panels: Range<usize>, x: &mut [f64]) {
        let mut local = Vec::new();
        vectorized!(_ => for panel in &self.panels[panels] {
            let rows = &self.rows[panel.rows.clone()];
            if x[rows[0] as usize..][..panel.width].iter().all(|&value| value == 0.0) {
                continue;
            }
            local.clear();
            local.extend(rows.iter().map(|&row| x[row as usize]));
            for k in 0..panel.width {
                let column = &self.values[panel.column(k)];
                let solved = local[k] / column[0];
                local[k] = solved;
                local[k + 1..].iter_mut().zip(&column[1..]).for_each(|(value, entry)| *value -= solved * entry);
            }
            rows.iter().zip(&local).for_each(|(&row, &value)| x[row as usize] = value);
        });
    }

    fn backward_on(&self, panels: Range<usize>, x: &mut [f64]) {
        let mut local = Vec::new();
        vectorized!(simd => for panel in self.panels[panels].iter().rev() {
            let rows = &self.rows[panel.rows.clone()];
            local.clear();
            local.extend(rows.iter().map(|&row| x[row as usize]));
            for k in (0..panel.width).rev() {
                let column = &self.values[panel.column(k)];
                local[k] = (local[k] - dot(simd, &column[1..], &local[k + 1..])) * column[0].recip();
                x[rows[k] as usize] = local[k];
            }
        });
    }

    /// The branch of these panels, whose border is still in the columns of the whole factor. `places` is working space.
    fn cut(&mut self, panels: Range<usize>, places: &mut [u32]) -> Branch {
        let end = self.columns(&self.panels[panels.end - 1]).end;
        let width = end - self.columns(&self.panels[panels.start]).start;
        let (mut branches, trunk) = match self.best_cut(panels.clone()) {
            Some([middle, trunk]) => {
                (vec![self.cut(panels.start..middle, places), self.cut(middle..trunk, places)], trunk..panels.end)
            }
            None => (Vec::new(), panels),
        };
        let first = end - width + branches.iter().map(|branch| branch.width).sum::<usize>();
        let own = &self.panels[trunk.clone()];
        let rows = own.first().zip(own.last()).map_or(0..0, |(first, last)| first.rows.start..last.rows.end);
        let rows = &mut self.rows[rows];

        let reached = rows.iter().chain(branches.iter().flat_map(|branch| &branch.border));
        let mut border = memory::collect(reached.copied().filter(|&row| row as usize >= end));
        border.sort_unstable();
        border.dedup();
        border.shrink_to_fit();
        let copied = (first..end).chain(border.iter().map(|&column| column as usize));
        copied.zip(0..).for_each(|(column, place)| places[column] = place);
        for row in rows.iter_mut().chain(branches.iter_mut().flat_map(|branch| &mut branch.border)) {
            *row = places[*row as usize];
        }
        Branch { trunk, width, border, branches }
    }

    /// Where the second branch and the trunk of these panels should start, if they are worth cutting.
    fn best_cut(&self, panels: Range<usize>) -> Option<[usize; 2]> {
        let entries_before = |panel: usize| self.panels.get(panel).map_or(self.entries(), |panel| panel.values);
        let entries = |from: usize, to: usize| entries_before(to) - entries_before(from);
        let total = entries(panels.start, panels.end);
        if total < SMALLEST_BRANCH.max(self.entries() / MOST_BRANCHES) {
            return None;
        }
        // The first row below each earlier panel, unless that is earlier too. The trunk must have the least of them.
        let mut parents = BinaryHeap::new();
        let mut best = None;
        // The larger branch will be cut again, so its entries count for less than the trunk's.
        let mut least_cost = total * 15 / 16;
        for middle in panels.start + 1..panels.end {
            let earlier = &self.panels[middle - 1];
            parents.extend(self.rows[earlier.rows.clone()].get(earlier.width).map(|&row| Reverse(row as usize)));
            let first_column = self.columns(&self.panels[middle]).start;
            while parents.peek().is_some_and(|&Reverse(parent)| parent < first_column) {
                parents.pop();
            }
            let parent = parents.peek().map_or(usize::MAX, |&Reverse(parent)| parent);
            let later = &self.panels[middle..panels.end];
            let trunk = middle + later.partition_point(|panel| self.columns(panel).end <= parent);
            let cost = entries(panels.start, middle).max(entries(middle, trunk)) + 2 * entries(trunk, panels.end);
            if trunk > middle && cost < least_cost {
                least_cost = cost;
                best = Some([middle, trunk]);
            }
        }
        best
    }

    /// The columns of a panel whose rows still count those of the whole factor.
    fn columns(&self, panel: &Panel) -> Range<usize> {
        let first = self.rows[panel.rows.start] as usize;
        first..first + panel.width
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    // The entries solved last come first, and are added last: the rest does not wait for them.
    let (a_head, a) = a.as_rchunks::<8>();
    let (b_head, b) = b.as_rchunks::<8>();
    let mut sum = f64x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b).rev() {
        sum = f64x8::load_array_ref(simd, a).mul_add(f64x8::load_array_ref(simd, b), sum);
    }
    a_head.iter().zip(b_head).rev().fold(sum.reduce_sum(), |sum, (a, b)| sum + a * b)
}

#[cfg(test)]
mod tests {
    use super::super::{Link, Plan};
    use crate::{Key, add_normals, threads::with_threads};

    #[test]
    fn branches_solve_what_the_whole_factor_does_on_any_threads() {
        // A grid with gaps, a path, and lone unknowns: so the elimination tree is a forest of unlike trees.
        let (side, n) = (170, 170 * 170 + 600);
        let mut rng = Key::new(1).stream();
        let grid = (0..side * (side - 1)).flat_map(|v| [(v, v + 1), (v, v + side)]);
        let pairs = grid.filter(|(a, b)| (a + b) % 23 != 0).chain((n - 500..n - 100).map(|v| (v, v + 1)));
        let links: Vec<Link> = pairs.map(|(a, b)| (a, b, rng.normal().exp())).collect();
        let leaks = vec![1e-3; n as usize];
        let factor = || Plan::new(&links, &leaks).unwrap().factor();
        let (whole, cut) = (factor(), factor().for_threads());
        assert!(cut.root.branches.iter().any(|branch| !branch.branches.is_empty()));

        let solved = |factor: &super::Cholesky| {
            let mut x = vec![0.0; n as usize];
            add_normals(&mut x, 1.0, Key::new(2));
            factor.forward(&mut x);
            factor.backward(&mut x);
            x
        };
        let [one, five] = [1, 5].map(|threads| with_threads(threads, || solved(&cut)).unwrap());
        assert!(one == five);
        assert!(one.iter().zip(solved(&whole)).all(|(x, plain)| (x - plain).abs() < 1e-9 * (1.0 + plain.abs())));
    }
}
