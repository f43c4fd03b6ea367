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
use cablefield_numerics::vectorized;

pub(super) struct Images {
    axes: Vec<Axis>,
    table: Vec<f64>,
}

struct Axis {
    ends: Ends,
    sites: usize,
    stride: usize,
}

/// The two terms of one axis: where they are in the table, and the sign of the second, which is 0 if there is none.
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
        let n = self.sites;
        let beside_fixed_end = |sum: usize| if sum < n { (sum, -1.0) } else { (2 * n - 1 - sum, 1.0) };
        let (mirrored, sign) = match self.ends {
            Ends::Joined => {
                let ahead = if x >= y { x - y } else { x + n - y };
                return Terms { direct: ahead * self.stride, mirrored: 0, sign: 0.0 };
            }
            // T(n) is taken to be 0.
            Ends::Free if x + y + 1 == n => (0, 0.0),
            Ends::Free => ((x + y + 1).min(2 * n - 1 - x - y), 1.0),
            Ends::Fixed => ((x + y).min(2 * n - 2 - x - y), -1.0),
            Ends::FirstFixed => beside_fixed_end(x + y),
            Ends::LastFixed => beside_fixed_end(2 * n - 2 - x - y),
        };
        Terms { direct: x.abs_diff(y) * self.stride, mirrored: mirrored * self.stride, sign }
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
        for index in (0..rows.len() - step * stride).rev() {
            rows[index] += sign * rows[index + step * stride];
        }
    }
}

impl Images {
    /// The table of a box, given the `potential` of a unit charge at a site.
    pub fn new(sides: &[usize], ends: &[Ends], potential: impl FnOnce(usize) -> Vec<f64>) -> Self {
        let axis = |k: usize| Axis { ends: ends[k], sites: sides[k], stride: sides[k + 1..].iter().product() };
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
        let terms = |k: usize| self.axes[first + k].terms(a[first + k], b[first + k]);
        let entry = |index: usize| self.table[index];
        // The last axes are written out, so that their terms are found once.
        match self.axes.len() - first {
            0 => entry(start),
            2 => {
                let [x, y] = [terms(0), terms(1)];
                x.sum(start, |start| y.sum(start, entry))
            }
            3 => {
                let [x, y, z] = [terms(0), terms(1), terms(2)];
                x.sum(start, |start| y.sum(start, |start| z.sum(start, entry)))
            }
            _ => terms(0).sum(start, |start| self.sum_from(first + 1, start, a, b)),
        }
    }
}
