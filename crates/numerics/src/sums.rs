//! Sums that are vectorised, and that add in one order on every instruction set.

const LANES: usize = 32;

/// Σ values.
pub fn sum<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    sum_of(values, values, |value, _| value.into())
}

/// Σ a·b.
pub fn inner_product(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| a * b)
}

/// Σ term(a, b) over two slices of one length.
#[inline(always)]
pub fn sum_of<T: Copy>(a: &[T], b: &[T], term: impl Fn(T, T) -> f64) -> f64 {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    if a.is_empty() {
        return rest;
    }
    let mut sums = [0.0; LANES];
    crate::vectorized!(_ => for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|k| sums[k] += term(a[k], b[k]));
    });
    (0..8).map(|k| (sums[k] + sums[k + 8]) + (sums[k + 16] + sums[k + 24])).sum::<f64>() + rest
}
