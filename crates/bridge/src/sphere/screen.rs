//! Estimates of a sphere's kernels for eight angles at once, with bounds on their errors.
//!
//! With k = m − 1, R = d/sin d and x = t·(1 − d cot d)/d², the expansions in t of the kernel and of its flux are
//!
//! ```text
//! ln (2πt)^{m/2} p_t    = −d²/2t + (k/2) ln R + (t + x)/8 on S², or t/2 on S³,
//! ln (2πt)^{m/2} 2t·G_t = that + ln R − kx/2,
//! ```
//!
//! plus c·x². The factor c varies little, but for the neighbourhood of the antipode, where x grows without bound. Its value
//! and its margin are fitted: for the kernel at every duration, and for the flux up to [`Sphere::LONGEST`].

use super::Sphere;
use crate::{Walk, chord_squared, dot};
use cablefield_numerics::vector::ln;
use cablefield_numerics::vectorized;
use fearless_simd::{f64x8, prelude::*};
use std::f64::consts::PI;

/// The Taylor series of asin(√z)/√z.
const ARCSINE: [f64; 14] = {
    let mut series = [1.0; 14];
    let mut n = 1;
    while n < series.len() {
        let odd = (2 * n - 1) as f64;
        series[n] = series[n - 1] * odd * odd / ((odd + 1.0) * (odd + 2.0));
        n += 1;
    }
    series
};

/// Eight angles d. They are good to 1e-13 up to a right angle, and to 1e-6 beyond.
#[derive(Clone, Copy)]
pub(super) struct Angles<S: Simd> {
    /// d².
    pub squared: f64x8<S>,
    /// R = d/sin d.
    pub stretch: f64x8<S>,
}

impl<S: Simd> Angles<S> {
    /// Those whose squared chords are `q`.
    #[inline(always)]
    pub fn of_chords(q: f64x8<S>) -> Self {
        let half_cosine = (q * -0.25 + 1.0).sqrt();
        let quarter_cosine = (half_cosine * 0.5 + 0.5).sqrt();
        // This is sin²(d/4).
        let z = q / (half_cosine * 8.0 + 8.0);
        let mut ratio = f64x8::splat(q.token(), 0.0);
        for k in (0..ARCSINE.len()).rev() {
            ratio = ratio.mul_add(z, ARCSINE[k]);
        }
        Self { squared: z * ratio * ratio * 16.0, stretch: ratio / (half_cosine * quarter_cosine) }
    }
}

/// Eight numbers, each known to within its margin.
#[derive(Clone, Copy)]
pub(super) struct Estimate<S: Simd> {
    pub value: f64x8<S>,
    pub margin: f64x8<S>,
}

impl<S: Simd> Estimate<S> {
    /// As bits, the lanes that are surely above `level`, and those that are surely below. A NaN is in neither.
    #[inline(always)]
    pub fn compare(self, level: f64x8<S>) -> [u64; 2] {
        let lead = self.value - level;
        [lead.simd_gt(self.margin).to_bitmask(), lead.simd_lt(-self.margin).to_bitmask()]
    }
}

impl Sphere {
    /// The first formula above, or with `IS_FLUX` the second, at the squared chords `q`.
    #[inline(always)]
    pub(super) fn estimate<const IS_FLUX: bool, S: Simd>(self, t: f64x8<S>, q: f64x8<S>) -> Estimate<S> {
        let half = self.equator_dimension() / 2.0;
        let Angles { squared, stretch } = Angles::of_chords(q);
        let fall = squared / (t + t);
        // The first pole of (1 − d cot d)/d² = Σ 2/(n²π² − d²), and a line for the others.
        let x = t / (squared * -0.5 + PI * PI / 2.0) + t * (squared * 0.002 + 0.1307);
        let gain = if self.0 == 3 { (t + x) * 0.125 } else { t * 0.5 };
        let (power, loss, far_margin) = if IS_FLUX { (half + 1.0, half, half) } else { (half, 0.0, 0.2) };
        let [c_at_0, c_slope] = match (self.0, IS_FLUX) {
            (3, false) => [0.03, 0.0],
            (3, true) => [-0.15, -0.05],
            (_, false) => [0.0, 0.0],
            (_, true) => [-0.5, -0.18],
        };
        let c = t * c_slope + c_at_0;
        let c_margin = (t * 0.04 + 0.02) * half + squared * squared * (far_margin / PI.powi(4));
        Estimate {
            value: ln(stretch) * power + gain + x * (c * x - loss) - fall,
            margin: x * x * c_margin + t * 1e-3 + fall * 1e-5 + 1e-9,
        }
    }

    /// For each walk, [`misses_mirror`](crate::SpinSpace::misses_mirror) with 1 − u, or `None` if the call is close. The
    /// answer means nothing unless both ends are on the side of the `normal`.
    pub(crate) fn screen_misses(self, walks: &[Walk], normal: [f64; 2]) -> Vec<Option<bool>> {
        let mut verdicts = Vec::with_capacity(walks.len());
        vectorized!(simd => for walks in walks.chunks(8) {
            let mut columns = [[1.0; 8]; 4];
            for (lane, &Walk { ends: [a, b], t, u, .. }) in walks.iter().enumerate() {
                let near = chord_squared(a, b);
                columns[0][lane] = near;
                columns[1][lane] = near + 4.0 * dot(a, &normal) * dot(b, &normal);
                columns[2][lane] = t;
                columns[3][lane] = 1.0 - u;
            }
            let t = f64x8::load_array(simd, columns[2]);
            let own = self.estimate::<false, _>(t, f64x8::load_array(simd, columns[0]));
            let image = self.estimate::<false, _>(t, f64x8::load_array(simd, columns[1]));
            let ratio = Estimate { value: image.value - own.value, margin: image.margin + own.margin };
            let [meets, misses] = ratio.compare(ln(f64x8::load_array(simd, columns[3])));
            let verdict = |lane| ((meets | misses) >> lane & 1 == 1).then_some(misses >> lane & 1 == 1);
            verdicts.extend((0..walks.len()).map(verdict));
        });
        verdicts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cablefield_numerics::simd;

    #[test]
    fn estimates_keep_their_margins_on_every_instruction_set() {
        for (sphere, (name, level)) in [3, 4]
            .map(Sphere)
            .into_iter()
            .flat_map(|sphere| simd::available().into_iter().map(move |level| (sphere, level)))
        {
            for t in [1e-20, 1e-9, 1e-4, 0.003, 0.02, 0.1, 0.25, 0.5, 0.8, 1.0, 1.3, 1.6, 2.0, 2.8, 4.0, 7.0, 15.0, 1e3]
            {
                let near = (0..100).map(|k| f64::min(f64::from(k) * t, 3.9));
                for q in near.chain((1..400).map(|k| 2.0 - 2.0 * (f64::from(k) * PI / 400.0).cos())) {
                    let [kernel, flux] = simd::dispatch!(level, simd => {
                        let [t, q] = [f64x8::splat(simd, t), f64x8::splat(simd, q)];
                        let [kernel, flux] = [sphere.estimate::<false, _>(t, q), sphere.estimate::<true, _>(t, q)];
                        [[kernel.value[0], kernel.margin[0]], [flux.value[0], flux.margin[0]]]
                    });
                    let keeps =
                        |[value, margin]: [f64; 2], excess: f64| (excess - q / (2.0 * t) - value).abs() < margin;
                    assert!(keeps(kernel, sphere.kernel_excess(t, q)), "{name}: {sphere:?} at {t} and {q}");
                    // Further out the flux is below e⁻⁴⁰ of its peak, and its difference quotient is not accurate.
                    if t <= Sphere::LONGEST && q < 40.0 * t {
                        assert!(keeps(flux, sphere.flux_excess(t, q)), "{name}: flux of {sphere:?} at {t} and {q}");
                    }
                }
            }
        }
    }
}
