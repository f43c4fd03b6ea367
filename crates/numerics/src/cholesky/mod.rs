//! The sparse factorisation A = PᵀLLᵀP of an electrical network: conductances between unknowns, and from each a
//! leak to the ground.
//!
//! faer orders and factors. Its pivots cancel where a very short edge joins two unknowns; then the same pattern is
//! filled again by an elimination that never subtracts, which is slower and right for any spread of conductances.

mod solves;

use crate::{Error, Result, memory};
use faer::dyn_stack::MemStack;
use faer::perm::PermRef;
use faer::sparse::linalg::amd;
use faer::sparse::linalg::cholesky::{self, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering};
use faer::sparse::{FaerError, SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Par, Side};
use solves::Branch;
use std::ops::Range;

/// A conductance between two different unknowns.
pub type Link = (u32, u32, f64);

/// The factor, as panels of columns that share their rows.
pub struct Cholesky {
    /// The unknown at each position of the elimination order.
    order: Vec<u32>,
    panels: Vec<Panel>,
    rows: Vec<u32>,
    values: Vec<f64>,
    drift: f64,
    root: Branch,
}

/// The order and the pattern of a factor, which tell its cost before it is made.
pub struct Plan<'a> {
    links: &'a [Link],
    leaks: &'a [f64],
    /// The upper triangle of A, by columns.
    starts: Vec<usize>,
    rows: Vec<usize>,
    entries: Vec<f64>,
    order: Vec<usize>,
    /// There is none if there are no unknowns.
    symbolic: Option<SymbolicCholesky<usize>>,
}

/// A dense block, stored by columns. Its first rows are its own columns.
struct Panel {
    width: usize,
    rows: Range<usize>,
    values: usize,
}

impl Panel {
    /// Where column `k` of the panel is stored, from its diagonal entry down.
    #[inline(always)]
    fn column(&self, k: usize) -> Range<usize> {
        let start = self.values + k * self.rows.len();
        start + k..start + self.rows.len()
    }
}

impl<'a> Plan<'a> {
    /// Orders the unknowns of a network by minimum degree.
    pub fn new(links: &'a [Link], leaks: &'a [f64]) -> Result<Self> {
        Self::ordered(links, leaks, None)
    }

    /// With this unknown at each position.
    pub fn in_order(links: &'a [Link], leaks: &'a [f64], order: &[u32]) -> Result<Self> {
        Self::ordered(links, leaks, Some(order))
    }

    fn ordered(links: &'a [Link], leaks: &'a [f64], order: Option<&[u32]>) -> Result<Self> {
        let n = leaks.len();
        let (starts, rows, entries) = upper_triangle(links, leaks);
        if n == 0 {
            return Ok(Self { links, leaks, starts, rows, entries, order: vec![], symbolic: None });
        }
        let too_large = |_| Error::TooLarge(format!("the sparse factor of {n} vertices does not fit in memory"));
        let pattern = SymbolicSparseColMatRef::new_checked(n, n, &starts, None, &rows);
        let order = match order {
            Some(order) => memory::copy(order),
            None => minimum_degree_order(&starts, &rows).map_err(too_large)?,
        };
        let order = memory::collect(order.into_iter().map(|unknown| unknown as usize));
        let mut position = memory::zeros(n);
        order.iter().enumerate().for_each(|(at, &unknown)| position[unknown] = at);
        let ordering = SymmetricOrdering::Custom(PermRef::new_checked(&order, &position, n));
        // faer makes these arrays itself: a copy of the pattern, and a dozen or so numbers for each unknown.
        memory::make_sure_of(8.0 * (2 * rows.len() + 16 * n) as f64, "the sparse factor");
        let symbolic = cholesky::factorize_symbolic_cholesky(pattern, Side::Upper, ordering, Default::default())
            .map_err(too_large)?;
        Ok(Self { links, leaks, starts, rows, entries, order, symbolic: Some(symbolic) })
    }

    /// The number of entries that the factor would store.
    pub fn entries(&self) -> usize {
        self.symbolic.as_ref().map_or(0, SymbolicCholesky::len_val)
    }

    /// Factors the network. Every unknown must be connected to one with a positive leak.
    pub fn factor(self) -> Cholesky {
        let order = memory::collect(self.order.iter().map(|&unknown| unknown as u32));
        let values = memory::zeros(self.entries());
        let mut factor = Cholesky { order, panels: vec![], rows: vec![], values, drift: 0.0, root: Branch::default() };
        let Self { links, leaks, starts, rows, entries, symbolic: Some(symbolic), .. } = self else { return factor };
        let pattern = SymbolicSparseColMatRef::new_checked(leaks.len(), leaks.len(), &starts, None, &rows);
        let scratch = symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
        let mut scratch = memory::room_for::<u8>(scratch.unaligned_bytes_required());
        let mut add_panel = |columns: Range<usize>, below: &[usize], values: usize| {
            let start = factor.rows.len();
            memory::reserve(&mut factor.rows, columns.len() + below.len());
            memory::reserve(&mut factor.panels, 1);
            factor.rows.extend(columns.clone().chain(below.iter().copied()).map(|row| row as u32));
            factor.panels.push(Panel { width: columns.len(), rows: start..factor.rows.len(), values });
        };
        match symbolic.raw() {
            SymbolicCholeskyRaw::Supernodal(layout) => (0..layout.n_supernodes()).for_each(|s| {
                add_panel(
                    layout.supernode_begin()[s]..layout.supernode_end()[s],
                    layout.supernode(s).pattern(),
                    layout.col_ptr_for_val()[s],
                );
            }),
            SymbolicCholeskyRaw::Simplicial(layout) => {
                layout
                    .col_ptr()
                    .windows(2)
                    .enumerate()
                    .for_each(|(j, at)| add_panel(j..j + 1, &layout.row_idx()[at[0] + 1..at[1]], at[0]));
            }
        }
        factor.root = Branch::whole(factor.panels.len(), leaks.len());
        let factored = symbolic
            .factorize_numeric_llt(
                &mut factor.values,
                SparseColMatRef::new(pattern, &entries),
                Side::Upper,
                Default::default(),
                Par::Seq,
                MemStack::new(scratch.spare_capacity_mut()),
                Default::default(),
            )
            .is_ok();
        factor.drift = if factored { factor.lost_potential(leaks) } else { f64::INFINITY };
        if factor.drift >= 1e-9 {
            factor.eliminate_without_subtracting(links, leaks);
            factor.drift = 0.0;
        }
        factor
    }
}

impl Cholesky {
    /// About the relative error of a solve that comes from cancelled pivots. It is below 1e-9.
    pub fn drift(&self) -> f64 {
        self.drift
    }

    /// The number of stored entries: the work of one triangular solve.
    pub fn entries(&self) -> usize {
        self.values.len()
    }

    /// The unknown at each position. The two solves work on vectors in this order.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// With the ground at potential 1, every unknown is at 1. Lost pivots show here.
    fn lost_potential(&self, leaks: &[f64]) -> f64 {
        let mut potential: Vec<f64> = memory::collect(self.order.iter().map(|&unknown| leaks[unknown as usize]));
        self.forward(&mut potential);
        self.backward(&mut potential);
        let loss = |potential: &f64| if potential.is_nan() { f64::INFINITY } else { (potential - 1.0).abs() };
        potential.iter().map(loss).fold(0.0, f64::max)
    }

    /// Star–mesh elimination: a pivot is the sum of what is still attached to its unknown.
    fn eliminate_without_subtracting(&mut self, links: &[Link], leaks: &[f64]) {
        let n = leaks.len();
        let mut position = memory::zeros::<u32>(n);
        self.order.iter().zip(0..).for_each(|(&unknown, at)| position[unknown as usize] = at);
        let reordered = |&(a, b, c): &Link| (position[a as usize], position[b as usize], c);
        let mut links: Vec<Link> =
            memory::collect(links.iter().map(reordered).map(|(a, b, c)| (a.min(b), a.max(b), c)));
        links.sort_by_key(|link| link.0);
        let mut links = links.into_iter().peekable();

        // `waiting[j]` lists the finished columns whose next row is j, as (panel, column in it, rows passed).
        let mut waiting: Vec<Vec<(usize, usize, usize)>> = memory::filled(Vec::new(), n);
        let mut conductance: Vec<f64> = memory::zeros(n);
        let mut scaled_leak: Vec<f64> = memory::zeros(n);
        for (p, panel) in self.panels.iter().enumerate() {
            for k in 0..panel.width {
                let rows = &self.rows[panel.rows.clone()][k..];
                let j = rows[0] as usize;
                let mut leak = leaks[self.order[j] as usize];
                while let Some((_, i, c)) = links.next_if(|link| link.0 as usize == j) {
                    conductance[i as usize] += c;
                }
                for (q, l, passed) in std::mem::take(&mut waiting[j]) {
                    let rows = &self.rows[self.panels[q].rows.clone()][l..];
                    let column = &self.values[self.panels[q].column(l)];
                    leak -= column[passed] * scaled_leak[rows[0] as usize];
                    for (&i, entry) in rows.iter().zip(column).skip(passed + 1) {
                        conductance[i as usize] += column[passed] * entry;
                    }
                    if let Some(&next) = rows.get(passed + 1) {
                        waiting[next as usize].push((q, l, passed + 1));
                    }
                }
                let root = (leak + rows[1..].iter().map(|&i| conductance[i as usize]).sum::<f64>()).sqrt();
                let column = &mut self.values[panel.column(k)];
                column[0] = root;
                scaled_leak[j] = leak / root;
                for (entry, &i) in column.iter_mut().zip(rows).skip(1) {
                    *entry = -std::mem::take(&mut conductance[i as usize]) / root;
                }
                if let Some(&next) = rows.get(1) {
                    waiting[next as usize].push((p, k, 1));
                }
            }
        }
    }
}

/// The elimination order. Finding it is bound by memory, so it works on 32-bit indices.
fn minimum_degree_order(starts: &[usize], rows: &[usize]) -> Result<Vec<u32>, FaerError> {
    let n = starts.len() - 1;
    if rows.len() > i32::MAX as usize / 4 {
        return Err(FaerError::IndexOverflow);
    }
    let [starts, rows] = [starts, rows].map(|indices| memory::collect(indices.iter().map(|&index| index as u32)));
    let [mut order, mut position] = [(); 2].map(|()| memory::zeros::<u32>(n));
    let mut scratch = memory::room_for::<u8>(amd::order_scratch::<u32>(n, rows.len()).unaligned_bytes_required());
    let pattern = SymbolicSparseColMatRef::new_checked(n, n, &starts, None, &rows);
    amd::order(&mut order, &mut position, pattern, Default::default(), MemStack::new(scratch.spare_capacity_mut()))?;
    Ok(order)
}

/// The upper triangle of A by columns, with parallel links added up.
fn upper_triangle(links: &[Link], leaks: &[f64]) -> (Vec<usize>, Vec<usize>, Vec<f64>) {
    let mut diagonal = memory::copy(leaks);
    let mut above: Vec<(u64, f64)> = memory::room_for(links.len());
    for &(a, b, conductance) in links {
        diagonal[a as usize] += conductance;
        diagonal[b as usize] += conductance;
        above.push((u64::from(a.max(b)) << 32 | u64::from(a.min(b)), conductance));
    }
    above.sort_unstable_by_key(|entry| entry.0);
    let mut above = above.chunk_by(|a, b| a.0 == b.0).peekable();
    let mut starts = memory::room_for(leaks.len() + 1);
    let mut rows = memory::room_for(links.len() + leaks.len());
    let mut entries = memory::room_for(links.len() + leaks.len());
    starts.push(0);
    for (column, &total) in diagonal.iter().enumerate() {
        while let Some(parallel) = above.next_if(|parallel| (parallel[0].0 >> 32) as usize == column) {
            rows.push(parallel[0].0 as u32 as usize);
            entries.push(-parallel.iter().map(|entry| entry.1).sum::<f64>());
        }
        rows.push(column);
        entries.push(total);
        starts.push(rows.len());
    }
    (starts, rows, entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a grounded path the resistance to the ground is a sum of lengths, however they are spread.
    #[test]
    fn resistances_add_over_any_number_of_decades() {
        for decades in [0.0, 8.0, 18.0, 40.0] {
            let mut rng = crate::Key::new(3).stream();
            let lengths: Vec<f64> = (0..300).map(|_| 10f64.powf(decades * (rng.uniform() - 0.5))).collect();
            let links: Vec<Link> = (1..300).map(|i| (i - 1, i, 1.0 / lengths[i as usize])).collect();
            let leaks: Vec<f64> = (0..300).map(|i| if i == 0 { 1.0 / lengths[0] } else { 0.0 }).collect();
            let factor = Plan::new(&links, &leaks).unwrap().factor();
            for end in [0, 17, 299] {
                let mut x: Vec<f64> = factor.order().iter().map(|&i| f64::from(i == end)).collect();
                factor.forward(&mut x);
                let resistance: f64 = x.iter().map(|x| x * x).sum();
                assert!((resistance / lengths[..=end as usize].iter().sum::<f64>() - 1.0).abs() < 1e-9, "{decades}");
            }
        }
    }
}
