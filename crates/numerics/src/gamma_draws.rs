//! Gamma numbers in bulk, each of its own shape, by Marsaglia and Tsang's method.
//!
//! For a shape a ≥ 1 let d = a − ⅓ and v = (1 + z/√(9d))³, with z normal. Then dv is accepted if v > 0 and
//! ln u < z²/2 + d(1 − v + ln v). The margin E of that inequality is then exponential and independent of v, and for
//! a < 1, Gamma(a) is Gamma(a + 1)·exp(−E/a). The few that are rejected are drawn again one by one.

use crate::bits::Ones;
use crate::vector::{exp, ln};
use crate::{Key, Lanes, Stream, vectorized};
use fearless_simd::{f64x8, prelude::*};

/// Rejections are put right after this many draws, so that the vector loop has no branch that chance decides.
const GROUP: usize = 64;

/// Replaces each positive shape by an independent Gamma number of that shape and of scale 1.
pub fn draw_gammas(shapes: &mut [f64], key: Key) {
    let (whole, rest) = shapes.as_chunks_mut::<GROUP>();
    let mut spare = [1.0; GROUP];
    spare[..rest.len()].copy_from_slice(rest);
    let mut retries = key.named("retries").stream();
    vectorized!(simd => {
        let mut lanes = Lanes::new(simd, key);
        for group in whole.iter_mut() {
            draw_group(simd, group, &mut lanes, &mut retries);
        }
        draw_group(simd, &mut spare[..rest.len().next_multiple_of(16)], &mut lanes, &mut retries);
    });
    rest.copy_from_slice(&spare[..rest.len()]);
}

#[inline(always)]
fn draw_group<S: Simd>(simd: S, values: &mut [f64], lanes: &mut Lanes<S>, retries: &mut Stream) {
    // Short loops with short chains of dependent steps keep the processor full, so each stage has its own.
    let mut normals = [f64x8::splat(simd, 0.0); GROUP / 8];
    let [mut draws, mut margins] = [normals; 2];
    let vectors = values.as_chunks_mut::<8>().0;
    for pair in normals[..vectors.len()].as_chunks_mut::<2>().0 {
        *pair = lanes.normals();
    }
    for margin in &mut margins[..vectors.len()] {
        *margin = -ln(lanes.uniforms());
    }
    for (k, shapes) in vectors.iter().enumerate() {
        let shape = f64x8::load_array_ref(simd, shapes);
        let d = shape.simd_lt(1.0).select(shape + 1.0, shape) - 1.0 / 3.0;
        let z = normals[k];
        let root = z / (d * 9.0).sqrt() + 1.0;
        // A v that is not positive becomes one whose logarithm rejects it, since z²/2 and −ln u are below 40.
        let v = (root * root * root).max(f64::MIN_POSITIVE);
        draws[k] = d * v;
        margins[k] += z * z * 0.5 + d * (ln(v) - v + 1.0);
    }
    let mut rejected = 0;
    for (k, values) in vectors.iter_mut().enumerate() {
        let shape = f64x8::load_array_ref(simd, values);
        let is_accepted = margins[k].simd_gt(0.0);
        let draw = shape.simd_lt(1.0).select(draws[k] * exp(-margins[k].abs() / shape), draws[k]);
        is_accepted.select(draw, shape).store_array(values);
        rejected |= (!is_accepted.to_bitmask() & 0xFF) << (8 * k);
    }
    for index in Ones(rejected) {
        values[index] = retries.gamma(values[index]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::goodness::{THRESHOLD, gamma_cdf, kolmogorov_smirnov, normal_cdf};
    use crate::simd;

    #[test]
    fn mixed_shapes_have_their_laws_on_every_instruction_set() {
        const SHAPES: [f64; 7] = [0.03, 0.5, 0.999, 1.0, 1.5, 7.25, 4000.0];
        for (name, level) in simd::available() {
            let mut values = Vec::from_iter(SHAPES.into_iter().cycle().take(7 * 30_001));
            simd::with_level(level, || draw_gammas(&mut values, Key::new(1)));
            for (first, shape) in SHAPES.into_iter().enumerate() {
                let cdf = |&x: &f64| gamma_cdf(shape, x);
                assert!(kolmogorov_smirnov(values[first..].iter().step_by(7).map(cdf)) > THRESHOLD, "{name} {shape}");
            }
        }
    }

    #[test]
    fn poisson_numbers_of_huge_means_are_normal() {
        let mut rng = Key::new(1).stream();
        assert_eq!(rng.poisson(0.0), 0.0);
        for mean in [1e7, 1e11, 9e14, 1e22] {
            let scores = (0..20_000).map(|_| normal_cdf((rng.poisson(mean) - mean) / mean.sqrt()));
            assert!(kolmogorov_smirnov(scores) > THRESHOLD, "{mean}");
        }
    }
}
