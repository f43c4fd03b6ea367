//! The values of a table's gaps at the points of an even mesh. Those of an edge are numbered from 0 at its tail.

use super::{GapTable, ROWS};
use crate::edges::mesh::as_index;
use cablefield_bridge::{EvenPoints, Gap, GapValues};
use cablefield_graph::BLOCK;
use cablefield_numerics::{Key, bits, vectorized};

impl GapTable {
    /// Draws the values at the mesh points inside its edges. Each slot has its count of them, one slot after the other.
    pub fn fill_mesh(&self, counts: &[usize], beta: f64, key: Key, values: &mut [f64]) {
        // Where the values of each slot start, and where the last ones end.
        let mut starts = [0.0; BLOCK + 1];
        let mut total = 0;
        for (start, &count) in starts[1..].iter_mut().zip(counts) {
            total += count as i64;
            *start = total as f64;
        }
        let mut gaps = GapValues::new(values, key);
        let mut points = EvenPoints::of_copies(Gap::free(0.0, 0.0, 1.0), 0);
        let mut firsts = [0.0; ROWS];
        let mut beyond_lasts = [0.0; ROWS];
        // The index of the point that is nearest to the end of each gap.
        let mut at_ends = [0; ROWS];
        vectorized!(_ => for (page, lines) in self.used_pages() {
            for line in 0..ROWS {
                let slot = usize::from(page.slots[line]) % BLOCK;
                firsts[line] = starts[slot];
                beyond_lasts[line] = starts[slot + 1];
            }
            let mut ending_on_a_point = 0;
            for line in 0..ROWS {
                let length = page.spans[line];
                let parts = beyond_lasts[line] - firsts[line] + 1.0;
                let parts_a_length = parts / length;
                let step = length / (parts * beta);
                let start = Located::new(page.spots[0][line].offset(length) * parts_a_length);
                let end = Located::new(page.spots[1][line].offset(length) * parts_a_length);
                let first = if start.beyond >= 0.0 { start.point + 1.0 } else { start.point };
                let last = if end.beyond <= 0.0 { end.point - 1.0 } else { end.point };
                points.before[line] = (first - start.point - start.beyond) * step;
                points.step[line] = step;
                points.after[line] = (end.point - last + end.beyond) * step;
                points.further[line] = last - first;
                points.index[line] = as_index(firsts[line] + first - 1.0);
                at_ends[line] = as_index(firsts[line] + end.point - 1.0);
                ending_on_a_point |= u64::from((end.beyond == 0.0) & (1.0 <= end.point) & (end.point < parts)) << line;
            }
            for line in bits::Ones(ending_on_a_point & lines).map(|line| line % ROWS) {
                gaps.set(at_ends[line], page.values[1][line]);
            }
            points.ends = page.values;
            points.within = page.within;
            gaps.add(&mut points, lines);
        });
        gaps.finish();
    }
}

/// A place, as the nearest point of a mesh and how many parts it lies beyond that.
struct Located {
    point: f64,
    beyond: f64,
}

impl Located {
    /// The place that is so many parts from the tail. If only rounding keeps it from a point, it is taken for that point.
    #[inline(always)]
    fn new(position: f64) -> Self {
        let point = position.round_ties_even();
        let beyond = position - point;
        Self { point, beyond: if beyond.abs() <= 4.0 * f64::EPSILON * point { 0.0 } else { beyond } }
    }
}
