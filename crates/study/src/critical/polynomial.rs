//! A weighted polynomial through the means of one size near a place, with a window and a degree that keep it honest.
//!
//! The widest window that passes χ² still hides a bias as large as its error. So the polynomial that is used has one
//! term more than the one that passed: a cubic where a parabola fits, and a parabola where a line does. What one more
//! term would change counts as error. If the scan is too coarse for any window to pass, the polynomial goes through the
//! nearest few means, and what its own last term adds counts as error too.

use super::Mean;
use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// A polynomial fits unless its χ² is less likely than this.
const LEAST_CHANCE: f64 = 0.02;

/// A least-squares polynomial.
pub(super) struct Polynomial {
    /// The first and the last place of its means.
    pub range: [f64; 2],
    /// Of the powers of the place, which runs from −1 to 1 over the range.
    coefficients: DVector<f64>,
    /// The coefficients have the covariance (RᵀR)⁻¹ for this triangle R.
    triangle: DMatrix<f64>,
    pub chi2: f64,
    pub dof: usize,
}

impl Polynomial {
    /// It needs more means than its degree, at increasing places.
    fn new(means: &[Mean], degree: usize) -> Self {
        let range = [means[0].at, means[means.len() - 1].at];
        let entry = |row: usize, power: usize| scaled(range, means[row].at).powi(power as i32) / means[row].error;
        let design = DMatrix::from_fn(means.len(), degree + 1, entry);
        let values = DVector::from_iterator(means.len(), means.iter().map(|mean| mean.value / mean.error));
        let (basis, triangle) = design.qr().unpack();
        let projection = basis.tr_mul(&values);
        let coefficients = triangle.solve_upper_triangular_unchecked(&projection);
        let dof = means.len() - degree - 1;
        let chi2 = if dof == 0 { 0.0 } else { (values - basis * projection).norm_squared() };
        Self { range, coefficients, triangle, chi2, dof }
    }

    pub fn degree(&self) -> usize {
        self.coefficients.len() - 1
    }

    /// The value at a place, and its variance.
    pub fn value(&self, at: f64) -> [f64; 2] {
        let place = scaled(self.range, at);
        self.combination(|power| place.powi(power))
    }

    /// The slope at a place, and its variance.
    pub fn slope(&self, at: f64) -> [f64; 2] {
        let place = scaled(self.range, at);
        let stretch = 2.0 / (self.range[1] - self.range[0]);
        self.combination(|power| stretch * f64::from(power) * place.powi((power - 1).max(0)))
    }

    fn combination(&self, weight: impl Fn(i32) -> f64) -> [f64; 2] {
        let weights = DVector::from_fn(self.coefficients.len(), |power, _| weight(power as i32));
        let variance = self.triangle.tr_solve_upper_triangular_unchecked(&weights).norm_squared();
        [weights.dot(&self.coefficients), variance]
    }

    fn fits(&self) -> bool {
        is_likely(self.chi2, self.dof)
    }
}

fn scaled([first, last]: [f64; 2], at: f64) -> f64 {
    (2.0 * at - first - last) / (last - first)
}

/// With no degree of freedom, nothing has been tested.
fn is_likely(chi2: f64, dof: usize) -> bool {
    ChiSquared::new(dof as f64).is_ok_and(|law| law.sf(chi2.max(0.0)) > LEAST_CHANCE)
}

/// The curve of one size near a place.
pub(super) struct Local {
    pub polynomial: Polynomial,
    /// The polynomial of one degree more, if there are means enough.
    finer: Option<Polynomial>,
    /// On a coarse scan, the polynomial of one degree less through the nearest means.
    cruder: Option<Polynomial>,
}

impl Local {
    /// From at least two means at increasing places, which surround `centre`.
    pub fn new(means: &[Mean], centre: f64) -> Self {
        let fit = |count: usize, degree: usize| Polynomial::new(nearest(means, centre, count), degree);
        let with = |count: usize, degree: usize, is_coarse: bool| Self {
            polynomial: fit(count, degree),
            finer: (means.len() >= degree + 2).then(|| fit(count.max(degree + 2), degree + 1)),
            cruder: is_coarse.then(|| fit(degree, degree - 1)),
        };
        let mut count = means.len();
        while count >= 4 {
            if is_parabola(nearest(means, centre, count)) {
                let degree = if fit(count, 1).fits() { 2 } else { 3 };
                return with(count, degree, false);
            }
            count -= count.div_ceil(8);
        }
        match means.len() {
            2 => with(2, 1, false),
            3 => with(3, 2, !fit(3, 1).fits()),
            5.. if fit(5, 3).fits() => with(5, 3, true),
            _ => with(4, 3, true),
        }
    }

    /// The variance that allows for the choice of the degree.
    pub fn allowance(&self, at: f64) -> f64 {
        let [value, _] = self.polynomial.value(at);
        self.finer.iter().chain(&self.cruder).map(|other| (other.value(at)[0] - value).powi(2)).sum()
    }
}

/// Among many means, χ² alone is slow to see a smooth misfit. So the next two terms must not lower it much either.
fn is_parabola(means: &[Mean]) -> bool {
    let parabola = Polynomial::new(means, 2);
    parabola.fits() && (means.len() <= 5 || is_likely(parabola.chi2 - Polynomial::new(means, 4).chi2, 2))
}

/// The two means around `centre`, and the nearest others up to `count`.
fn nearest(means: &[Mean], centre: f64, count: usize) -> &[Mean] {
    let mut start = means.partition_point(|mean| mean.at <= centre).clamp(1, means.len() - 1) - 1;
    let mut end = start + 2;
    while end - start < count {
        if end == means.len() || (start > 0 && centre - means[start - 1].at < means[end].at - centre) {
            start -= 1;
        } else {
            end += 1;
        }
    }
    &means[start..end]
}
