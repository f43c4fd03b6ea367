//! The Green function of a box between any two sites, from one table, by the method of images.
//!
//! Along an axis of n sites, G(x, y) depends on x and y through one function T:
//!
//! | ends | G(x, y) | beyond the table |
//! | --- | --- | --- |
//! | joined | T(x − y) | T(a + n) = T(a) |
//! | free | T(x − y) + T(x + y + 1) | T(2n − a) = T(a) |
//! | fixed | T(x − y) − T(x + y) | T(2n − 2 − a) = T(a) |
//! | the first fixed | T(x − y) − T(x + y) | T(2n − 1 − a) = −T(a) |
//!
//! In d dimensions G is the sum of the 2^d products. With y at the first free site, each row of the table gives T as a
//! running sum of G, whose constants cancel. So the table costs one solve, of a charge in a corner.

use cablefield_numerics::transform::Ends;
use cablefield_numerics::{memory, vectorized};

pub(super) struct Images {
    axes: Vec<Axis>,
    table: Vec<f64>,
}

struct Axis {
    ends: Ends,
    sites: usize,
    stride: usize,
    /// Where T(x − y) is in the table, by x − y + n.
    direct: Vec<u32>,
    /// Where the other term is, and its sign, by x + y. The sign is 0 if there is none.
    mirrored: Vec<(u32, f32)>,
}

/// The two terms of one axis.
#[derive(Clone, Copy)]
struct Terms {
    direct: usize,
    mirrored: usize,
    sign: f64,
}

impl Terms {
    #[inline(always)]
    fn sum(self, start: usize, at: impl Fn(usize) -> f64) -> f64 {
        let direct = at(start + self.direct);
        if self.sign == 0.0 { direct } else { direct + self.sign * at(start + self.mirrored) }
    }
}

impl Axis {
    fn new(ends: Ends, n: usize, stride: usize) -> Self {
        let direct = |shifted: usize| if ends == Ends::Joined { shifted % n } else { shifted.abs_diff(n) };
        let beside_fixed_end = |sum: usize| if sum < n { (sum, -1.0) } else { (2 * n - 1 - sum, 1.0) };
        let mirrored = |sum: usize| match ends {
            Ends::Joined => (0, 0.0),
            // T(n) is taken to be 0.
            Ends::Free if sum + 1 == n => (0, 0.0),
            Ends::Free => ((sum + 1).min(2 * n - 1 - sum), 1.0),
            Ends::Fixed => (sum.min(2 * n - 2 - sum), -1.0),
            Ends::FirstFixed => beside_fixed_end(sum),
            Ends::LastFixed => beside_fixed_end(2 * n - 2 - sum),
        };
        let direct = memory::collect((0..2 * n).map(|shifted| (direct(shifted) * stride) as u32));
        let mirrored = memory::collect((0..2 * n - 1).map(mirrored).map(|(a, sign)| ((a * stride) as u32, sign)));
        Self { ends, sites: n, stride, direct, mirrored }
    }

    fn first_free_site(&self) -> usize {
        match self.ends {
            Ends::Free | Ends::Joined => 0,
            Ends::Fixed | Ends::FirstFixed => 1,
            Ends::LastFixed => self.sites - 2,
        }
    }

    #[inline(always)]
    fn terms(&self, x: u32, y: u32) -> Terms {
        let [x, y] = [x as usize, y as usize];
        let (mirrored, sign) = self.mirrored[x + y];
        Terms { direct: self.direct[x + self.sites - y] as usize, mirrored: mirrored as usize, sign: sign.into() }
    }

    /// Turns G into T along this axis, in an array of shape (sites, stride).
    #[inline(always)]
    fn sum_up(&self, rows: &mut [f64]) {
        let stride = self.stride;
        if self.ends == Ends::LastFixed {
            rows.reverse();
            rows.chunks_exact_mut(stride).for_each(<[f64]>::reverse);
        }
        let (step, sign) = match self.ends {
            Ends::Joined => return,
            Ends::Free => (1, -1.0),
            Ends::Fixed | Ends::FirstFixed | Ends::LastFixed => {
                // T(a) = G(a + 1) + T(a + 2).
                rows.copy_within(stride.., 0);
                rows[(self.sites - 1) * stride..].fill(0.0);
                (2, 1.0)
            }
        };
        if stride == 1 {
            let mut sums = [0.0; 2];
            for value in rows.iter_mut().rev() {
                *value += sign * sums[step - 1];
                sums = [*value, sums[0]];
            }
            return;
        }
        for row in (0..self.sites - step).rev() {
            let (own, later) = rows[row * stride..].split_at_mut(step * stride);
            own[..stride].iter_mut().zip(later).for_each(|(own, later)| *own += sign * *later);
        }
    }
}

impl Images {
    /// The table of a box, given the `potential` of a unit charge at a site.
    pub fn new(sides: &[usize], ends: &[Ends], potential: impl FnOnce(usize) -> Vec<f64>) -> Self {
        let axis = |k: usize| Axis::new(ends[k], sides[k], sides[k + 1..].iter().product());
        let axes = Vec::from_iter((0..sides.len()).map(axis));
        let mut table = potential(axes.iter().map(|axis| axis.first_free_site() * axis.stride).sum());
        vectorized!(_ => for axis in &axes {
            for rows in table.chunks_exact_mut(axis.sites * axis.stride) {
                axis.sum_up(rows);
            }
        });
        Self { axes, table }
    }

    /// G between the sites with these coordinates.
    #[inline]
    pub fn between(&self, a: &[u32], b: &[u32]) -> f64 {
        self.sum_from(0, 0, a, b)
    }

    /// The sum over the images along the axes from `first` on, in the part of the table that begins at `start`.
    fn sum_from(&self, first: usize, start: usize, a: &[u32], b: &[u32]) -> f64 {
        let entry = |index: usize| self.table[index];
        // The last axes are written out, so that their terms are found once.
        match &self.axes[first..] {
            [] => entry(start),
            [x, y] => {
                let [x, y] = [x.terms(a[first], b[first]), y.terms(a[first + 1], b[first + 1])];
                x.sum(
                    start,
                    #[inline(always)]
                    |start| y.sum(start, entry),
                )
            }
            [x, y, z] => {
                let [x, y] = [x.terms(a[first], b[first]), y.terms(a[first + 1], b[first + 1])];
                let z = z.terms(a[first + 2], b[first + 2]);
                x.sum(
                    start,
                    #[inline(always)]
                    |start| {
                        y.sum(
                            start,
                            #[inline(always)]
                            |start| z.sum(start, entry),
                        )
                    },
                )
            }
            [x, ..] => x.terms(a[first], b[first]).sum(start, |start| self.sum_from(first + 1, start, a, b)),
        }
    }
}
