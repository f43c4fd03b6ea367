//! Spins that are unit vectors, with mirrors that are hyperplanes: spheres, and spaces of a user's own.
//!
//! A bridge u → v with both ends on one side of a mirror R meets it with probability p_t(u, Rv)/p_t(u, v), and until then
//! it runs like the bridge u → Rv. Bisection on that finds the crossing, whatever the space. On a sphere it is drawn
//! directly once the bridge is short.

use crate::cables::spin_of;
use crate::{Band, BridgeLaw, Leg, Sphere, Spin, wrap};
use cablefield_numerics::{Result, Stream, ensure};
use std::sync::Arc;

/// A spin this near a mirror is on it, and a chance this small is none.
const ROUNDING: f64 = 1e-15;

/// A crossing is found to within 2⁻⁴⁸ of its leg's duration, or to the duration in which spins move by about 1e-13.
const HALVINGS: usize = 48;
const SHORTEST: f64 = 1e-26;

/// A set of unit vectors with a diffusion on it. Implement it to get a model of your own, with sweeps, bridges and
/// clusters.
///
/// Turning and reflecting the first two components must be symmetries. A spin's *coordinate* is its angle in that plane,
/// and clusters are by half circles of it. For any mirror R, two spins on one side must have p_t(a, Rb) ≤ p_t(a, b).
pub trait SpinSpace: Send + Sync + 'static {
    /// The number of components of a spin.
    fn width(&self) -> usize;

    /// The spin that a boundary value, an angle, stands for.
    fn at_angle(&self, angle: f64) -> Spin;

    /// Draws a uniform spin.
    fn uniform(&self, rng: &mut Stream) -> Spin;

    /// Draws the unit normal of a mirror that is a symmetry and that fixes `spin`. Together they must reach every spin.
    fn mirror_through(&self, spin: &[f64], rng: &mut Stream) -> Spin;

    /// ln p_t(a, b), the heat kernel, up to a term that depends on t alone.
    fn log_kernel(&self, t: f64, a: &[f64], b: &[f64]) -> f64;

    /// Draws the spin of a bridge at the time that is `before` from its start `a` and `after` from its end `b`.
    fn bridge(&self, a: &[f64], b: &[f64], before: f64, after: f64, rng: &mut Stream) -> Spin;

    /// Whether p_t(a, Rb)/p_t(a, b) is below `u`, for two spins on one side of the mirror R with this unit normal, which
    /// may leave out its last zeros. Write your own only to make it faster.
    fn misses_mirror(&self, t: f64, a: &[f64], b: &[f64], normal: &[f64], u: f64) -> bool {
        u.ln() > self.log_kernel(t, a, &reflected(b, normal)) - self.log_kernel(t, a, b)
    }
}

/// a·b.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// |a − b|², which keeps its accuracy for near neighbours.
#[inline]
pub fn chord_squared(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The angle of a spin's first two components, in (−π, π].
pub fn longitude(spin: &[f64]) -> f64 {
    wrap(spin.get(1).map_or(0.0, |&second| second).atan2(spin[0]))
}

/// `spin` in the mirror with this unit normal, which may leave out its last zeros.
pub fn reflected(spin: &[f64], normal: &[f64]) -> Spin {
    shifted(spin, normal, -2.0 * dot(spin, normal))
}

#[inline(always)]
fn shifted(spin: &[f64], direction: &[f64], by: f64) -> Spin {
    let mut spin = spin_of(spin);
    spin.iter_mut().zip(direction).for_each(|(part, along)| *part += by * along);
    spin
}

/// Draws a uniform unit vector of this width, at right angles to the orthonormal vectors `across`.
pub fn random_direction(width: usize, across: &[&[f64]], rng: &mut Stream) -> Spin {
    let mut vector: Spin = (0..width).map(|_| rng.normal()).collect();
    // The second pass removes what rounding left of the first.
    for other in across.iter().chain(across) {
        vector = shifted(&vector, other, -dot(&vector, other));
    }
    normalised(&vector)
}

/// The unit vector in this direction.
pub fn normalised(vector: &[f64]) -> Spin {
    let norm = dot(vector, vector).sqrt();
    vector.iter().map(|part| part / norm).collect()
}

/// The bridges of a space, explored by the half circles of their coordinate.
#[derive(Clone)]
pub struct Hemispheres {
    /// The space.
    pub space: Arc<dyn SpinSpace>,
    /// The same, if it is a sphere.
    pub sphere: Option<Sphere>,
}

/// The inward normal of a half circle.
fn normal(band: Band) -> [f64; 2] {
    let (sin, cos) = ((band.low + band.high) / 2.0).sin_cos();
    [cos, sin]
}

/// A spin or its mirror image, whichever is not on the side of the `normal`.
#[inline(always)]
fn beyond(spin: &[f64], normal: [f64; 2]) -> Spin {
    shifted(spin, &normal, -2.0 * dot(spin, &normal).max(0.0))
}

impl Hemispheres {
    /// The chance that a free bridge meets a mirror.
    fn crossing(&self, [a, b]: [&[f64]; 2], t: f64, normal: [f64; 2]) -> f64 {
        if dot(a, &normal).min(dot(b, &normal)) <= ROUNDING {
            return 1.0;
        }
        (self.space.log_kernel(t, a, &reflected(b, &normal)) - self.space.log_kernel(t, a, b)).exp().min(1.0)
    }

    /// Whether `u` is below the chance that a free bridge misses a mirror.
    fn misses(&self, [a, b]: [&[f64]; 2], t: f64, normal: [f64; 2], u: f64) -> bool {
        dot(a, &normal).min(dot(b, &normal)) > ROUNDING && self.space.misses_mirror(t, a, b, &normal, 1.0 - u)
    }

    /// Draws where a free leg that starts inside first meets the wall with this normal, given that it does.
    fn cross(&self, leg: Leg, band: Band, normal: [f64; 2], rng: &mut Stream, legs: &mut Vec<Leg>) {
        let [mut start, end] = leg.ends;
        // Until the crossing, the path is a free bridge from `start` to `goal`. What it does later is not kept.
        let mut goal = beyond(&end, normal);
        let mut t = leg.t;
        let mut after = 0.0;
        legs.reserve(8);
        for _ in 0..HALVINGS {
            if t < SHORTEST {
                break;
            }
            if let Some(sphere) = self.sphere
                && Sphere::is_short([&start, &goal], t)
            {
                let ([before, rest], wall) = sphere.first_hit([&start, &goal], t, normal, rng);
                legs.push(Leg { ends: [start, spin_of(&wall)], t: before, within: Some(band) });
                legs.push(Leg::free(wall, end, after + rest));
                return;
            }
            t /= 2.0;
            let middle = self.space.bridge(&start, &goal, t, t, rng);
            if self.misses([&start, &middle], t, normal, rng.uniform()) {
                let ends = [std::mem::replace(&mut start, spin_of(&middle)), middle];
                legs.push(Leg { ends, t, within: Some(band) });
            } else {
                goal = beyond(&middle, normal);
                after += t;
            }
        }
        let wall = normalised(&shifted(&start, &normal, -dot(&start, &normal)));
        legs.push(Leg { ends: [start, wall.clone()], t: t / 2.0, within: Some(band) });
        legs.push(Leg::free(wall, end, after + t / 2.0));
    }

    /// The sphere and the wall's normal, for a leg so near its wall that [`Sphere::above`] rejects less often than free
    /// bridges would be.
    fn near_wall(&self, leg: &Leg) -> Option<(Sphere, [f64; 2])> {
        let sphere = self.sphere?;
        if !(SHORTEST..=Sphere::SHORT).contains(&leg.t) {
            return None;
        }
        let normal = normal(leg.within?);
        let [a, b] = &leg.ends;
        let product = (dot(a, &normal) - ROUNDING).max(0.0) * (dot(b, &normal) - ROUNDING).max(0.0);
        (product <= leg.t / 4.0 * (-chord_squared(a, b).powi(2) / (20.0 * leg.t)).exp()).then_some((sphere, normal))
    }

    /// For a leg that stays in a half, the chance that a free one would; 0 for the last one before a crossing.
    fn survival(&self, leg: &Leg) -> f64 {
        leg.within.map_or(1.0, |band| 1.0 - self.crossing([&leg.ends[0], &leg.ends[1]], leg.t, normal(band)))
    }
}

impl BridgeLaw for Hemispheres {
    fn check(&self, band: Band) -> Result<()> {
        ensure!(
            band.is_half_circle(),
            "a field of vectors has no level sets: ask for clusters, which are by hemisphere"
        );
        Ok(())
    }

    fn stays(&self, ends: [&[f64]; 2], t: f64, band: Band, u: f64) -> bool {
        self.misses(ends, t, normal(band), u)
    }

    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin {
        let [start, end] = &leg.ends;
        let near_wall = self.near_wall(leg);
        // In less time a spin moves by less than rounding.
        let is_instant = before.min(after) < ROUNDING * ROUNDING / 100.0;
        // The last sliver of a bisection has no extent.
        let touches_wall = |band| dot(start, &normal(band)).min(dot(end, &normal(band))) <= ROUNDING;
        if is_instant || (near_wall.is_none() && leg.within.is_some_and(touches_wall)) {
            let nearer_end = if after < before { end } else { start };
            return nearer_end.clone();
        }
        if let Some((sphere, normal)) = near_wall {
            return sphere.above([start, end], [before, after], normal, rng);
        }
        // A leg that is unlikely to have stayed is as rare as it is costly.
        loop {
            let spin = self.space.bridge(start, end, before, after, rng);
            let mut stays = |ends, t, band| self.stays(ends, t, band, rng.uniform());
            if leg.within.is_none_or(|band| stays([start, &spin], before, band) && stays([&spin, end], after, band)) {
                return spin;
            }
        }
    }

    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize> {
        let inward = normal(band);
        let is_known = leg.within.is_some_and(|own| chord_squared(&normal(own), &inward) < 1e-24);
        if is_known {
            legs.push(leg);
            return None;
        }
        if dot(&leg.ends[0], &inward) <= ROUNDING {
            legs.push(leg);
            return Some(legs.len() - 1);
        }
        let ends = [&leg.ends[0][..], &leg.ends[1]];
        let survival = self.survival(&leg);
        if survival < 1.0 - ROUNDING {
            // It must keep off another wall. Short enough parts of it are far from one of the two.
            let survival = if self.near_wall(&leg).is_some() { survival.max(ROUNDING) } else { survival };
            if survival == 0.0 || leg.t < SHORTEST || self.crossing(ends, leg.t, inward) < ROUNDING * survival {
                legs.push(leg);
                return None;
            }
            let half = leg.t / 2.0;
            let middle = self.value(&leg, half, half, rng);
            let [first, second] = leg.split(middle, half, half);
            let Some(exit) = self.follow(first, band, u, rng, legs) else {
                return self.follow(second, band, rng.uniform(), rng, legs);
            };
            legs.push(second);
            return Some(exit);
        }
        if self.misses(ends, leg.t, inward, u) {
            legs.push(Leg { within: Some(band), ..leg });
            return None;
        }
        self.cross(leg, band, inward, rng, legs);
        Some(legs.len() - 1)
    }
}
