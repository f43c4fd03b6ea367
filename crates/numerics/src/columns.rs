//! Strips of the columns of an array that is stored by rows, so that threads can each work down their own.

use crate::threads;
use faer::MatMut;
use faer::reborrow::ReborrowMut;
use std::ops::Range;

/// A narrower strip would read too little of each page of memory.
const NARROWEST: usize = 256;

/// Some consecutive columns, in all rows.
pub struct Columns<'a> {
    /// faer stores by columns, so this is the transpose.
    transposed: MatMut<'a, f64>,
    first: usize,
}

impl<'a> Columns<'a> {
    /// All columns of an array with rows of this width.
    #[inline(always)]
    pub fn all(values: &'a mut [f64], width: usize) -> Self {
        let height = values.len() / width;
        Self { transposed: MatMut::from_column_major_slice_mut(values, width, height), first: 0 }
    }

    /// Cuts an array with rows of this width into a strip for each thread. Each starts at a multiple of `unit`.
    pub fn strips(values: &'a mut [f64], width: usize, unit: usize) -> Vec<Self> {
        let count = threads::count(values.len()).min(width / NARROWEST).max(1);
        let mut rest = Self::all(values, width).transposed;
        let mut strips = Vec::with_capacity(count);
        for strip in (0..count).rev() {
            let first = width * strip / count / unit * unit;
            let (earlier, transposed) = rest.split_at_row_mut(first);
            strips.push(Self { transposed, first });
            rest = earlier;
        }
        strips
    }

    /// Which columns of the array they are.
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.transposed.nrows()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.transposed.ncols()
    }

    /// The same columns, in the first so many rows.
    #[must_use]
    pub fn up_to(self, height: usize) -> Self {
        Self { transposed: self.transposed.subcols_mut(0, height), ..self }
    }

    /// Their part of one row.
    #[inline(always)]
    pub fn row(&mut self, row: usize) -> &mut [f64] {
        contiguous(self.transposed.rb_mut().col_mut(row))
    }

    /// Their part of each row.
    #[inline(always)]
    pub fn rows(&mut self) -> impl DoubleEndedIterator<Item = &mut [f64]> {
        self.transposed.rb_mut().col_iter_mut().map(contiguous)
    }
}

#[inline(always)]
fn contiguous(row: faer::ColMut<'_, f64>) -> &mut [f64] {
    row.try_as_col_major_mut().expect("a row is stored in one piece").as_slice_mut()
}
