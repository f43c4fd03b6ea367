//! Factors of dense positive definite matrices, like the Green function between the points of a set.
//!
//! Between two sets that lie side by side in the plane, such a matrix has a low rank to within rounding. So it is cut in
//! halves again and again (Ambikasaran and Darve's HODLR form):
//!
//! A = [A₁, UVᵀ; VUᵀ, A₂].
//!
//! With yᵢ = Aᵢ⁻¹bᵢ, the solution of Ax = b is x₁ = y₁ − A₁⁻¹U·t and x₂ = y₂ − A₂⁻¹V·s, where s = Uᵀx₁ and t = Vᵀx₂
//! solve the small system s + UᵀA₁⁻¹U·t = Uᵀy₁, t + VᵀA₂⁻¹V·s = Vᵀy₂. For n points on curves, that is O(n log⁴ n) work.

use crate::{memory, threads, vectorized};
use faer::linalg::solvers::{Llt, PartialPivLu, Solve};
use faer::prelude::*;
use faer::{Accum, Side, linalg::matmul::matmul};

/// A block of at most this many rows is not cut.
const LEAF: usize = 192;

/// The entries between two halves are kept to this share of a diagonal entry.
const ROUNDING: f64 = 3e-14;

/// Points that need a higher rank do not lie on a few curves.
const HIGHEST_RANK: usize = 400;

/// A matrix that is ready to be inverted.
pub struct DenseFactor {
    /// The row at each position of the blocks.
    order: Vec<usize>,
    root: Block,
}

enum Block {
    Whole(Llt<f64>),
    Halves(Box<[Half; 2]>, PartialPivLu<f64>),
}

struct Half {
    block: Block,
    /// U or V, and the block's inverse times that.
    basis: Mat<f64>,
    response: Mat<f64>,
}

type Entry<'a> = &'a (dyn Fn(usize, usize) -> f64 + Sync);

impl DenseFactor {
    /// The Cholesky factor of the matrix with these entries, if it is positive definite.
    pub fn whole(size: usize, entry: Entry) -> Option<Self> {
        let order = Vec::from_iter(0..size);
        Some(Self { root: Block::whole(&order, entry)?, order })
    }

    /// The factor of a matrix with a row for each of these places, if it compresses.
    pub fn compressed(places: &[[f64; 2]], entry: Entry) -> Option<Self> {
        let mut order = Vec::from_iter(0..places.len());
        Some(Self { root: Block::compressed(&mut order, places, entry)?, order })
    }

    /// Replaces `x` by A⁻¹x.
    pub fn solve(&self, x: &mut [f64]) {
        let mut column = Mat::from_fn(x.len(), 1, |position, _| x[self.order[position]]);
        self.root.solve(column.as_mut());
        for (&row, &value) in self.order.iter().zip(column.col_as_slice(0)) {
            x[row] = value;
        }
    }
}

impl Block {
    fn whole(rows: &[usize], entry: Entry) -> Option<Self> {
        let size = rows.len();
        memory::make_sure_of(16.0 * (size * size) as f64, "a dense factor");
        let lower = Mat::from_fn(size, size, |i, j| if i >= j { entry(rows[i], rows[j]) } else { 0.0 });
        lower.llt(Side::Lower).ok().map(Self::Whole)
    }

    /// It puts `rows` in the order of its blocks.
    fn compressed(rows: &mut [usize], places: &[[f64; 2]], entry: Entry) -> Option<Self> {
        let size = rows.len();
        if size <= LEAF {
            return Self::whole(rows, entry);
        }
        let extent = |axis: usize| {
            let along = || rows.iter().map(|&row| places[row][axis]);
            along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)
        };
        let axis = usize::from(extent(1) > extent(0));
        rows.sort_by(|&a, &b| places[a][axis].total_cmp(&places[b][axis]));
        let (first, second) = rows.split_at_mut(size / 2);
        let nearest_first = Vec::from_iter(first.iter().rev().copied());
        let [u, v] = cross_approximation(&nearest_first, second, entry)?;
        let before = [(nearest_first, u), (second.to_vec(), v)];

        let pieces = [first, second].into_iter().zip(before);
        let halves = threads::map(size * LEAF, pieces, |(rows, (rows_before, columns))| {
            let block = Self::compressed(rows, places, entry)?;
            let mut index_before = Vec::from_iter(rows_before.into_iter().zip(0..));
            index_before.sort_unstable();
            let find = |row: &usize| index_before[index_before.partition_point(|own| own.0 < *row)].1;
            let indices: Vec<usize> = rows.iter().map(find).collect();
            let basis = Mat::from_fn(rows.len(), columns.len(), |i, k| columns[k][indices[i]]);
            let mut response = basis.clone();
            block.solve(response.as_mut());
            Some(Half { block, basis, response })
        });
        let halves: Box<[Half; 2]> = halves.into_iter().collect::<Option<Box<[Half]>>>()?.try_into().ok()?;

        let rank = halves[0].basis.ncols();
        let mut coupling = Mat::identity(2 * rank, 2 * rank);
        for (half, [row, column]) in halves.iter().zip([[0, rank], [rank, 0]]) {
            let corner = coupling.submatrix_mut(row, column, rank, rank);
            add_product(corner, 1.0, half.basis.transpose(), half.response.as_ref());
        }
        Some(Self::Halves(halves, coupling.partial_piv_lu()))
    }

    fn solve(&self, x: MatMut<f64>) {
        let (halves, coupling) = match self {
            Self::Whole(factor) => return factor.solve_in_place(x),
            Self::Halves(halves, coupling) => (halves, coupling),
        };
        let (size, rank) = (x.nrows(), halves[0].basis.ncols());
        let mut moments = Mat::zeros(2 * rank, x.ncols());
        let mut parts: [MatMut<f64>; 2] = x.split_at_row_mut(halves[0].basis.nrows()).into();
        let own_moments: [MatMut<f64>; 2] = moments.split_at_row_mut(rank).into();
        threads::map(size * rank, halves.iter().zip(&mut parts).zip(own_moments), |((half, part), moments)| {
            half.block.solve(part.rb_mut());
            add_product(moments, 1.0, half.basis.transpose(), part.as_ref());
        });
        coupling.solve_in_place(moments.as_mut());
        for ((half, part), other) in halves.iter().zip(parts).zip([rank, 0]) {
            add_product(part, -1.0, half.response.as_ref(), moments.subrows(other, rank));
        }
    }
}

fn add_product(sum: MatMut<f64>, sign: f64, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(sum, Accum::Add, left, right, sign, Par::Seq);
}

/// The columns of U and V such that UVᵀ has the entries between `rows` and `columns`, by Gaussian elimination that looks
/// only at its pivots' rows and columns (Bebendorf). The rows nearest to the columns come first.
fn cross_approximation(rows: &[usize], columns: &[usize], entry: Entry) -> Option<[Vec<Vec<f64>>; 2]> {
    let tolerance = ROUNDING * entry(rows[0], rows[0]);
    let mut u: Vec<Vec<f64>> = Vec::new();
    let mut v: Vec<Vec<f64>> = Vec::new();
    // A search dies out at one place where the halves meet, so it starts again from rows at all distances from them.
    let starts = std::iter::successors(Some(0), |start| Some(start + 1 + start / 2));
    for mut i in starts.take_while(|&start| start < rows.len()) {
        loop {
            let mut row = memory::collect(columns.iter().map(|&column| entry(rows[i], column)));
            subtract_known(&mut row, &v, u.iter().map(|u| u[i]));
            let j = largest(&row);
            if row[j].abs() <= tolerance {
                break;
            }
            if u.len() == HIGHEST_RANK {
                return None;
            }
            let mut column = memory::collect(rows.iter().map(|&row| entry(row, columns[j])));
            subtract_known(&mut column, &u, v.iter().map(|v| v[j]));
            // A pivot that is small in its column would magnify the rounding errors of its row.
            let best = largest(&column);
            if column[best].abs() > 4.0 * row[j].abs() {
                i = best;
                continue;
            }
            for value in &mut column {
                *value /= row[j];
            }
            let pivot = std::mem::take(&mut column[i]);
            let next = largest(&column);
            column[i] = pivot;
            u.push(column);
            v.push(row);
            i = next;
        }
    }
    Some([u, v])
}

fn subtract_known(line: &mut [f64], known: &[Vec<f64>], weights: impl Iterator<Item = f64>) {
    vectorized!(_ => for (known, weight) in known.iter().zip(weights) {
        line.iter_mut().zip(known).for_each(|(value, known)| *value -= weight * known);
    });
}

/// The index of the entry that is farthest from 0.
fn largest(values: &[f64]) -> usize {
    // Numbers of one sign are ordered as their bits are, and integers compare in vectors.
    let size = |value: &f64| value.abs().to_bits();
    let most = vectorized!(_ => values.iter().map(size).fold(0, u64::max));
    values.iter().position(|value| size(value) == most).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Key;

    #[test]
    fn a_compressed_factor_solves_as_the_whole_one_does() {
        let on_circle = |radius: f64, count: u32| {
            (0..count)
                .map(move |k| (std::f64::consts::TAU * f64::from(k) / f64::from(count)).sin_cos())
                .map(move |(sin, cos)| [radius * cos, radius * sin])
        };
        let places = Vec::from_iter(on_circle(100.0, 601).chain(on_circle(40.0, 250)));
        let entry = |i: usize, j: usize| {
            let distance = (places[i][0] - places[j][0]).hypot(places[i][1] - places[j][1]);
            (1000.0 / distance.max(0.2)).ln()
        };
        let mut rng = Key::new(1).stream();
        let mut x = Vec::from_iter(places.iter().map(|_| rng.normal()));
        let mut y = x.clone();
        DenseFactor::whole(places.len(), &entry).unwrap().solve(&mut x);
        DenseFactor::compressed(&places, &entry).unwrap().solve(&mut y);
        assert!(x.iter().zip(&y).all(|(x, y)| (x - y).abs() < 1e-10));
        assert!(DenseFactor::whole(2, &|i, j| if i == j { 1.0 } else { 2.0 }).is_none());
    }
}
