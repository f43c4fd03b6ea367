//! Keyed randomness. A draw is named by what it is for, never by the thread or the time at which it is made.
//!
//! A key is a state of SplitMix64 (Steele, Lea and Flood), whose n-th output costs as little as its first.

use fearless_simd::{prelude::*, u64x8};
use rand::rngs::SysRng;
use rand::{RngExt, TryRng};
use rand_distr::{Exp1, Gamma, Poisson, StandardNormal};
use std::convert::Infallible;

const STEP: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64's output function, for a `u64` or a vector of them.
macro_rules! scramble {
    ($state:expr, $times:expr) => {{
        let z = $state;
        let z = $times(z ^ (z >> 30), 0xBF58_476D_1CE4_E5B9);
        let z = $times(z ^ (z >> 27), 0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }};
}

/// A seed from the operating system, small enough to survive any JSON reader. A generator of the process's own would be
/// copied by a fork, and give each child the same seeds.
pub fn fresh_seed() -> u64 {
    SysRng.try_next_u64().expect("the operating system has random numbers") >> 16
}

/// The middle of the cell of (0, 1) that the top 52 bits pick: never 0 or 1.
#[inline(always)]
pub fn unit_interval(bits: u64) -> f64 {
    f64::from_bits(bits >> 12 | 1f64.to_bits()) - (1.0 - f64::EPSILON / 2.0)
}

/// The name of a source of randomness. Different names give independent draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// The root of all the draws of one seed.
    pub fn new(seed: u64) -> Self {
        Self(Self(seed).bits(0))
    }

    /// The number that it is, for a file.
    pub fn state(self) -> u64 {
        self.0
    }

    /// The key with this [`state`](Self::state).
    pub fn from_state(state: u64) -> Self {
        Self(state)
    }

    /// The key of a numbered part: a chain, a step, a block, an edge.
    #[inline(always)]
    #[must_use]
    pub fn with(self, part: u64) -> Self {
        Self(Self(!self.0).bits(part))
    }

    /// The key of a purpose.
    #[inline]
    #[must_use]
    pub fn named(self, purpose: &str) -> Self {
        self.with(purpose.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(STEP)))
    }

    /// Output number `index` of this key.
    #[inline(always)]
    pub fn bits(self, index: u64) -> u64 {
        scramble!(self.0.wrapping_add(STEP.wrapping_mul(index.wrapping_add(1))), u64::wrapping_mul)
    }

    /// Output number `index`, as a uniform number in (0, 1).
    #[inline(always)]
    pub fn uniform(self, index: u64) -> f64 {
        unit_interval(self.bits(index))
    }

    /// This key's outputs, in order.
    #[inline(always)]
    pub fn stream(self) -> Stream {
        Stream(self)
    }
}

/// Eight consecutive outputs of a key, from number `first`.
#[inline(always)]
pub fn bits_x8<S: Simd>(key: Key, simd: S, first: u64) -> u64x8<S> {
    let steps: [u64; 8] = std::array::from_fn(|lane| STEP.wrapping_mul(lane as u64 + 1));
    scramble!(u64x8::load_array(simd, steps) + key.0.wrapping_add(STEP.wrapping_mul(first)), std::ops::Mul::mul)
}

/// A sequence of draws, usable with any distribution of `rand`.
#[derive(Clone, Debug)]
pub struct Stream(Key);

impl Stream {
    /// 64 random bits.
    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        let bits = self.0.bits(0);
        self.0.0 = self.0.0.wrapping_add(STEP);
        bits
    }

    /// A uniform number in (0, 1).
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        unit_interval(self.bits())
    }

    /// A uniform integer in `0..count`.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.random_range(0..count as u64) as usize
    }

    /// A standard normal number.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        self.sample(StandardNormal)
    }

    /// An exponential number of mean 1.
    #[inline(always)]
    pub fn exponential(&mut self) -> f64 {
        self.sample(Exp1)
    }

    /// A Gamma number of scale 1 and a positive shape. With a tiny shape it can underflow to 0.
    #[inline]
    pub fn gamma(&mut self, shape: f64) -> f64 {
        // The free field's shape has a much quicker way.
        if shape == 0.5 {
            return self.normal().powi(2) / 2.0;
        }
        self.sample(Gamma::new(shape, 1.0).expect("the shape is positive"))
    }

    /// A Poisson number of any mean from 0 on.
    pub fn poisson(&mut self, mean: f64) -> f64 {
        /// From here on, the normal approximation is off by no more than a rounding.
        const NORMAL: f64 = 1e15;
        match Poisson::new(mean) {
            Ok(law) if mean < NORMAL => self.sample(law),
            _ => (mean + mean.sqrt() * self.normal()).round(),
        }
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.bits() >> 32) as u32)
    }

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn every_route_gives_the_published_generator() {
        let (key, mut reference) = (Key(1234567), rand_xoshiro::SplitMix64::seed_from_u64(1234567));
        let mut stream = key.stream();
        for index in 0..100 {
            let expected = reference.next_u64();
            assert_eq!((stream.bits(), key.bits(index)), (expected, expected));
            assert_eq!(crate::vectorized!(simd => bits_x8(key, simd, index / 8 * 8)[index as usize % 8]), expected);
        }
    }

    #[test]
    fn uniforms_avoid_both_ends() {
        assert!(unit_interval(0) > 0.0 && unit_interval(u64::MAX) < 1.0);
    }
}
