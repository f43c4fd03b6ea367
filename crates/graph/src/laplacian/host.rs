//! A regular lattice whose Laplacian is solved by transforms, and whose Green function comes from a table. A graph that
//! lies in one, with more of its sites held, borrows that solver.

use super::Noise;
use std::ops::Range;

/// A regular lattice. Its sites are numbered as the vertices of a box are.
pub(super) trait Host: Send + Sync {
    /// The number of sites along each axis.
    fn sides(&self) -> &[usize];

    /// Replaces the charges by their potential, plus the noise. Unless it is `charged`, they must be zeros. Only the
    /// `wanted` sites need come out right.
    fn solve(&self, values: &mut [f64], charged: bool, noise: Option<Noise>, wanted: Range<usize>);

    /// The Green function between the sites with these coordinates.
    fn green(&self, a: &[u32], b: &[u32]) -> f64;

    /// The number of sites.
    fn size(&self) -> usize {
        self.sides().iter().product()
    }
}

/// The coordinates of some sites, one site after the other.
pub(super) fn coordinates(sides: &[usize], sites: impl IntoIterator<Item = usize>) -> Vec<u32> {
    let mut all = Vec::new();
    for mut site in sites {
        let first = all.len();
        for &side in sides.iter().rev() {
            cablefield_numerics::memory::push(&mut all, (site % side) as u32);
            site /= side;
        }
        all[first..].reverse();
    }
    all
}
