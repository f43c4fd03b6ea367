//! Fourier transforms on a torus of any dimension, whose V values are in order with the last axis running fastest.
//!
//! Those of a field are in single precision. Take a constant from the field first, so that the relative error of about
//! 1e-7 is on its fluctuations.

use crate::transform::{Ends, Transform};
use crate::{memory, threads, vectorized};
use rustfft::{Fft, FftPlanner, num_complex::Complex32};
use std::sync::Arc;

/// A thread transforms rows with about this many values at a time.
const PIECE: usize = 1 << 13;

/// The transforms of one torus.
pub struct Fourier {
    /// One for each axis.
    ffts: Vec<Arc<dyn Fft<f32>>>,
    hartleys: Vec<Transform>,
}

impl Fourier {
    /// Plans the transforms for these sides.
    pub fn new(sides: &[usize]) -> Self {
        let hartleys = sides.iter().map(|&side| Transform::new(Ends::Joined, side)).collect();
        let mut planner = FftPlanner::new();
        Self { ffts: sides.iter().map(|&side| planner.plan_fft_forward(side)).collect(), hartleys }
    }

    /// The power of a field with these real components: Σ over them of |Σ_x f(x) e^{−iqx}|², at each momentum q. It
    /// is that only in the mean of q and −q, since two components share one complex transform.
    pub fn power(&self, components: &[Vec<f32>]) -> Vec<f32> {
        let mut power: Vec<f32> = threads::zeros(components.first().map_or(0, Vec::len));
        for pair in components.chunks(2) {
            let spectrum = self.transform(&pair[0], pair.get(1).map(Vec::as_slice));
            threads::for_each_piece(&mut power, |first, power| {
                vectorized!(_ => power.iter_mut().zip(&spectrum[first..]).for_each(|(power, mode)| *power += mode.norm_sqr()));
            });
        }
        power
    }

    /// From the [power](Fourier::power) of a field, the mean over x of |f(x + r) − f(x)|²/2 at each r.
    pub fn variogram(&self, power: &[f32]) -> Vec<f64> {
        // The mean of the field drops out, and would only add to the rounding.
        let mut fluctuations = memory::copy(power);
        fluctuations[0] = 0.0;
        let sums = self.transform(&fluctuations, None);
        let scale = (power.len() as f64).powi(-2);
        memory::collect(sums.iter().map(|sum| (f64::from(sums[0].re) - f64::from(sum.re)) * scale))
    }

    /// Replaces f, which is even along each axis, by Σ_x f(x) cos qx, in double precision. Twice, it multiplies by V.
    pub fn cosine_transform(&self, values: &mut [f64]) {
        let mut stride = values.len();
        for hartley in &self.hartleys {
            stride /= hartley.sites();
            hartley.apply_by_threads(values, stride, true);
        }
        let scale = (values.len() as f64).sqrt();
        values.iter_mut().for_each(|value| *value *= scale);
    }

    /// Transforms the last axis and moves it to the front, until all are back in their places.
    fn transform(&self, real: &[f32], imaginary: Option<&[f32]>) -> Vec<Complex32> {
        let size = real.len();
        let mut values = threads::filled(Complex32::ZERO, size);
        threads::for_each_piece(&mut values, |first, values| {
            let values = values.iter_mut().zip(&real[first..]);
            vectorized!(_ => match imaginary {
                Some(imaginary) => values.zip(&imaginary[first..]).for_each(|((z, &re), &im)| *z = Complex32::new(re, im)),
                None => values.for_each(|(z, &re)| *z = re.into()),
            });
        });
        let mut turned = threads::filled(Complex32::ZERO, size);
        for fft in self.ffts.iter().rev() {
            let scratch = || memory::filled(Complex32::ZERO, fft.get_inplace_scratch_len());
            let pieces = values.chunks_mut(fft.len() * PIECE.div_ceil(fft.len()));
            threads::map_with(size, pieces, scratch, |scratch, rows| fft.process_with_scratch(rows, scratch));
            transpose(&values, &mut turned, fft.len());
            std::mem::swap(&mut values, &mut turned);
        }
        values
    }
}

/// Makes the columns of `values`, whose rows have this width, the rows of `turned`.
fn transpose(values: &[Complex32], turned: &mut [Complex32], width: usize) {
    /// The side of a tile that is two cache lines wide.
    const TILE: usize = 16;
    let height = values.len() / width;
    threads::map(values.len(), turned.chunks_mut(TILE * height).enumerate(), |(piece, turned)| {
        for (rows, first) in values.chunks(TILE * width).zip((0..).step_by(TILE)) {
            for (turned, column) in turned.chunks_exact_mut(height).zip(piece * TILE..) {
                turned[first..].iter_mut().zip(rows.chunks_exact(width)).for_each(|(value, row)| *value = row[column]);
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Key;

    #[test]
    fn the_variogram_and_the_cosine_transform_are_their_sums() {
        let mut rng = Key::new(1).stream();
        let components = [(); 3].map(|()| Vec::from_iter((0..60).map(|_| rng.normal() as f32)));
        let fourier = Fourier::new(&[3, 1, 5, 4]);
        let place = |x: usize| [x / 20, x / 4 % 5, x % 4];
        let variogram = fourier.variogram(&fourier.power(&components));
        for (r, found) in variogram.into_iter().enumerate() {
            let [i, j, k] = place(r);
            let moved = |[a, b, c]: [usize; 3]| (a + i) % 3 * 20 + (b + j) % 5 * 4 + (c + k) % 4;
            let squares = components.iter().flat_map(|f| (0..60).map(|x| (f[moved(place(x))] - f[x]).powi(2)));
            assert!((f64::from(squares.sum::<f32>()) / 120.0 - found).abs() < 1e-5);
        }
        let wave = |x: usize| (std::f64::consts::TAU * place(x)[1] as f64 * 2.0 / 5.0).cos();
        let mut values = Vec::from_iter((0..60).map(wave));
        fourier.cosine_transform(&mut values);
        assert!((0..60).all(|q| (values[q] - if q == 8 || q == 12 { 30.0 } else { 0.0 }).abs() < 1e-12));
    }
}
