//! The honeycomb lattice as a host, by the star–triangle transformation.
//!
//! It is drawn as a brick wall: the site (y, x) is joined to (y, x ± 1), and to (y + 1, x) if x + y is even. The even
//! sites form a triangular lattice. An odd site, with conductances c to its three corners and D in all, has the
//! potential (c·Σ corners + its charge)/D. Taking it out leaves c²/D between its corners.

use super::Noise;
use super::host::Host;
use super::spectral::Spectral;
use cablefield_numerics::{add_normals, memory};
use std::ops::Range;

pub(super) struct Honeycomb {
    sides: [usize; 2],
    triangles: Spectral,
    /// c/D and 1/D.
    share: f64,
    resistance: f64,
}

impl Honeycomb {
    /// The cylinder of an even number of columns whose first and last rows are held, for edges with this conductance and
    /// this leak at each end.
    pub fn new(sides: [usize; 2], [conductance, leak]: [f64; 2]) -> Self {
        let total = 3.0 * (conductance + leak);
        let share = conductance / total;
        // D − 9c²/D, with no difference taken.
        let leak_of_site = 3.0 * leak * (1.0 + 3.0 * share);
        let triangles = Spectral::triangular([sides[0], sides[1] / 2], [conductance * share, leak_of_site / 6.0]);
        Self { sides, triangles, share, resistance: total.recip() }
    }

    /// The corners of an odd site that is not in the first row, in the coordinates of the triangular lattice.
    #[inline]
    fn corners(&self, y: usize, x: usize) -> [[usize; 2]; 3] {
        let columns = self.sides[1];
        let before = if x == 0 { columns - 1 } else { x - 1 };
        let after = if x + 1 == columns { 0 } else { x + 1 };
        [[y, before / 2], [y, after / 2], [y - 1, x / 2]]
    }

    /// Visits each odd site beyond the first row, with the numbers of its corners.
    fn for_each_star(&self, mut visit: impl FnMut(usize, [usize; 3])) {
        let [rows, columns] = self.sides;
        for y in 1..rows {
            for x in (1 - y % 2..columns).step_by(2) {
                visit(y * columns + x, self.corners(y, x).map(|[y, x]| y * (columns / 2) + x));
            }
        }
    }

    /// The mean of `at` over the even sites that a site follows.
    fn through_corners(&self, site: &[u32], at: impl Fn(&[u32]) -> f64) -> f64 {
        if is_even(site) {
            return at(&[site[0], site[1] / 2]);
        }
        let corners = self.corners(site[0] as usize, site[1] as usize);
        self.share * corners.iter().map(|corner| at(&corner.map(|x| x as u32))).sum::<f64>()
    }
}

fn is_even(site: &[u32]) -> bool {
    (site[0] + site[1]).is_multiple_of(2)
}

impl Host for Honeycomb {
    fn sides(&self) -> &[usize] {
        &self.sides
    }

    fn solve(&self, values: &mut [f64], charged: bool, noise: Option<Noise>, _: Range<usize>) {
        let columns = self.sides[1];
        let mut even: Vec<f64> = memory::zeros(values.len() / 2);
        if charged {
            for (y, (even, row)) in even.chunks_mut(columns / 2).zip(values.chunks(columns)).enumerate() {
                even.iter_mut().zip(row.as_chunks::<2>().0).for_each(|(even, pair)| *even = pair[y % 2]);
            }
            self.for_each_star(|site, corners| {
                for corner in corners {
                    even[corner] += self.share * values[site];
                }
                values[site] *= self.resistance;
            });
        }
        let all = 0..even.len();
        self.triangles.solve(&mut even, charged, noise, all);
        if let Some(Noise { scale, key }) = noise {
            add_normals(values, scale * self.resistance.sqrt(), key.named("odd sites"));
        }
        self.for_each_star(|site, [a, b, c]| values[site] += self.share * (even[a] + even[b] + even[c]));
        for (y, (even, row)) in even.chunks(columns / 2).zip(values.chunks_mut(columns)).enumerate() {
            even.iter().zip(row.as_chunks_mut::<2>().0).for_each(|(&even, pair)| pair[y % 2] = even);
        }
    }

    fn green(&self, a: &[u32], b: &[u32]) -> f64 {
        let own = if a == b && !is_even(a) { self.resistance } else { 0.0 };
        own + self.through_corners(a, |a| self.through_corners(b, |b| self.triangles.green(a, b)))
    }
}
