//! Random numbers in bulk: eight lanes of xoshiro256++ (Blackman and Vigna), on every instruction set.

use crate::random::bits_x8;
use crate::vector::{ln, sin_cos_octant};
use crate::{Key, threads, vectorized};
use fearless_simd::{f64x8, prelude::*, u64x8};
use std::f64::consts::FRAC_PI_2;

/// A generator that lives in vector registers.
pub struct Lanes<S: Simd>([u64x8<S>; 4]);

impl<S: Simd> Lanes<S> {
    /// Seeds the lanes with the key's first 32 outputs.
    #[inline(always)]
    pub fn new(simd: S, key: Key) -> Self {
        Self([bits_x8(key, simd, 0), bits_x8(key, simd, 8), bits_x8(key, simd, 16), bits_x8(key, simd, 24)])
    }

    /// 512 random bits.
    #[inline(always)]
    pub fn bits(&mut self) -> u64x8<S> {
        let [a, b, c, d] = self.0;
        let sum = a + d;
        let [ca, db] = [c ^ a, d ^ b];
        self.0 = [a ^ db, b ^ ca, ca ^ (b << 17), (db << 45) | (db >> 19)];
        ((sum << 23) | (sum >> 41)) + a
    }

    /// Eight uniform numbers in (0, 1).
    #[inline(always)]
    pub fn uniforms(&mut self) -> f64x8<S> {
        one_to_two(self.bits()) - (1.0 - f64::EPSILON / 2.0)
    }

    /// Sixteen standard normal numbers, by Box and Muller's method. The radius has 52 bits, so tails end at 8.6.
    #[inline(always)]
    pub fn normals(&mut self) -> [f64x8<S>; 2] {
        let radial = self.uniforms();
        let angular = self.bits();
        let radius = (ln(radial) * -2.0).sqrt();
        // The top bits pick an angle within 45° of an axis, and the two lowest pick the axis.
        let (sin, cos) = sin_cos_octant((one_to_two(angular) - 1.5) * FRAC_PI_2);
        let across = radius * sin;
        let along = f64x8::from_bits((radius * cos).to_bits() ^ (angular << 63));
        let swap = (angular & 2).simd_eq(0);
        [swap.select(across, along), swap.select(along, across)]
    }
}

#[inline(always)]
fn one_to_two<S: Simd>(bits: u64x8<S>) -> f64x8<S> {
    f64x8::from_bits((bits >> 12) | 1f64.to_bits())
}

/// Adds independent normal numbers of standard deviation `scale` to `values`.
pub fn add_normals(values: &mut [f64], scale: f64, key: Key) {
    const BLOCK: usize = 4096;
    #[inline(always)]
    fn add<S: Simd>(simd: S, values: &mut [f64], scale: f64, key: Key) {
        let mut lanes = Lanes::new(simd, key);
        let (whole, rest) = values.as_chunks_mut::<16>();
        for chunk in whole {
            for (half, z) in chunk.as_chunks_mut::<8>().0.iter_mut().zip(lanes.normals()) {
                z.mul_add(scale, f64x8::load_array_ref(simd, half)).store_array(half);
            }
        }
        if !rest.is_empty() {
            let [low, high] = lanes.normals();
            rest.iter_mut().zip(low.iter().chain(high.iter())).for_each(|(value, z)| *value += scale * z);
        }
    }
    threads::map(values.len(), values.chunks_mut(BLOCK).zip(0..), |(block, index)| {
        vectorized!(simd => add(simd, block, scale, key.with(index)));
    });
}

/// Fills `values` with independent logistic numbers, ln(u/(1 − u)). Odds of eˣ are met when one is below x.
pub fn fill_logistic(values: &mut [f64], key: Key) {
    vectorized!(simd => {
        let mut lanes = Lanes::new(simd, key);
        let (whole, rest) = values.as_chunks_mut::<8>();
        let mut spare = [0.0; 8];
        for chunk in whole.iter_mut().chain([&mut spare]) {
            let u = lanes.uniforms();
            ln(u / (-u + 1.0)).store_array(chunk);
        }
        rest.copy_from_slice(&spare[..rest.len()]);
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::goodness::{THRESHOLD, kolmogorov_smirnov, normal_cdf};
    use crate::simd;
    use rand::{Rng, SeedableRng};

    #[test]
    fn each_lane_is_the_published_generator() {
        let key = Key::new(5);
        for (name, level) in simd::available() {
            let drawn = simd::dispatch!(level, simd => {
                let mut lanes = Lanes::new(simd, key);
                [(); 20].map(|()| *lanes.bits())
            });
            for lane in 0..8 {
                let state = [0, 8, 16, 24].map(|word| key.bits(word + lane as u64).to_le_bytes());
                let mut reference = rand_xoshiro::Xoshiro256PlusPlus::from_seed(bytemuck::cast(state));
                assert!(drawn.iter().all(|words| words[lane] == reference.next_u64()), "{name}");
            }
        }
    }

    #[test]
    fn normals_are_normal_and_so_are_sums_of_partners() {
        let mut z = vec![0.0; 1_000_003];
        add_normals(&mut z, 1.0, Key::new(1));
        assert!(kolmogorov_smirnov(z.iter().map(|&z| normal_cdf(z))) > THRESHOLD);
        let sums = z.chunks_exact(16).flat_map(|c| (0..8).map(|lane| 0.6 * c[lane] + 0.8 * c[lane + 8]));
        assert!(kolmogorov_smirnov(sums.map(normal_cdf)) > THRESHOLD);
    }
}
