//! The bridges of unit vectors, followed until they leave a hemisphere.
//!
//! A bridge u → v with both ends on one side of a mirror R meets it with probability p_t(u, Rv)/p_t(u, v), and until then
//! it runs like the bridge u → Rv. Bisection on that finds the crossing, whatever the space. On a sphere it is drawn
//! directly, and only a long bridge is halved first.

use crate::cables::spin_of;
use crate::sphere::Crossing;
use crate::vectors::shifted;
use crate::{
    Band, BridgeLaw, Departure, Leg, Sphere, Spin, SpinSpace, Walk, chord_squared, dot, normalised, reflected,
};
use cablefield_numerics::{Result, Stream, ensure};
use std::sync::Arc;

/// A spin this near a mirror is on it, and a chance this small is none.
const ROUNDING: f64 = 1e-15;

/// A crossing is found to within 2⁻⁴⁸ of its leg's duration, or to the duration in which spins move by about 1e-13.
const HALVINGS: usize = 48;
const SHORTEST: f64 = 1e-26;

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

/// Whether two spins are on the side of the `normal`, by more than rounding.
#[inline(always)]
fn is_off_wall([a, b]: [&[f64]; 2], normal: [f64; 2]) -> bool {
    dot(&a[..2], &normal).min(dot(&b[..2], &normal)) > ROUNDING
}

/// A spin or its mirror image, whichever is not on the side of the `normal`.
#[inline(always)]
fn beyond(spin: &[f64], normal: [f64; 2]) -> Spin {
    shifted(spin, &normal, -2.0 * dot(spin, &normal).max(0.0))
}

/// What is left to do when the bisection of a leg ends.
enum Narrowed {
    /// On a sphere, to draw the first hit of a part that is this long before the leg's end.
    Crossing(Crossing, f64),
    /// Nothing. The time before is that from the last part that stays.
    Found(Departure),
}

impl Hemispheres {
    /// The chance that a free bridge meets a mirror.
    fn crossing(&self, [a, b]: [&[f64]; 2], t: f64, normal: [f64; 2]) -> f64 {
        if !is_off_wall([a, b], normal) {
            return 1.0;
        }
        (self.space.log_kernel(t, a, &reflected(b, &normal)) - self.space.log_kernel(t, a, b)).exp().min(1.0)
    }

    /// Whether `u` is below the chance that a free bridge misses a mirror.
    #[inline(always)]
    fn misses(&self, [a, b]: [&[f64]; 2], t: f64, normal: [f64; 2], u: f64) -> bool {
        is_off_wall([a, b], normal) && self.space.misses_mirror(t, a, b, &normal, 1.0 - u)
    }

    /// Whether the first hit of a free leg is drawn with no bisection.
    #[inline(always)]
    fn is_direct(&self, ends: [&[f64]; 2], t: f64, normal: [f64; 2]) -> bool {
        self.sphere.is_some() && t >= SHORTEST && Crossing::is_taken(ends, t, normal)
    }

    /// Halves a free leg that starts inside and meets the wall with this normal, for as long as is needed. Each part that
    /// stays goes to `pass`, as its last spin and its duration.
    fn narrow(
        &self,
        [start, end]: [&[f64]; 2],
        mut t: f64,
        normal: [f64; 2],
        rng: &mut Stream,
        mut pass: impl FnMut(&[f64], f64),
    ) -> Narrowed {
        // Until the crossing, the path is a free bridge from `start` to `goal` or its image. What it does later is not kept.
        let mut start = spin_of(start);
        let mut goal = spin_of(end);
        let mut after = 0.0;
        for _ in 0..HALVINGS {
            if t < SHORTEST {
                break;
            }
            if self.is_direct([&start, &goal], t, normal) {
                return Narrowed::Crossing(Crossing::new([&start, &goal], t, normal, rng), after);
            }
            t /= 2.0;
            goal = beyond(&goal, normal);
            let middle = self.space.bridge(&start, &goal, t, t, rng);
            if self.misses([&start, &middle], t, normal, rng.uniform()) {
                pass(&middle, t);
                start = middle;
            } else {
                goal = middle;
                after += t;
            }
        }
        let spin = normalised(&shifted(&start, &normal, -dot(&start, &normal)));
        Narrowed::Found(Departure { before: t / 2.0, after: after + t / 2.0, spin })
    }

    /// Draws where a free leg that starts inside first meets the wall with this normal, given that it does. Returns the
    /// index of the part after that.
    fn cross(&self, leg: Leg, band: Band, normal: [f64; 2], rng: &mut Stream, legs: &mut Vec<Leg>) -> usize {
        let [first, end] = leg.ends;
        let mut start = spin_of(&first);
        let keep = |middle: &[f64], t| {
            let ends = [std::mem::replace(&mut start, spin_of(middle)), spin_of(middle)];
            legs.push(Leg { ends, t, within: Some(band) });
        };
        let departure = match self.narrow([&first, &end], leg.t, normal, rng, keep) {
            Narrowed::Found(departure) => departure,
            Narrowed::Crossing(crossing, rest) => {
                let hit = self.first_hits(&mut [crossing], normal).next().expect("each crossing has a hit");
                Departure { after: hit.after + rest, ..hit }
            }
        };
        Leg::free(start, end, leg.t).cut(band, spin_of(&departure.spin), departure, legs)
    }

    /// Only a sphere has any crossings.
    fn first_hits(&self, crossings: &mut [Crossing], normal: [f64; 2]) -> impl Iterator<Item = Departure> + use<> {
        self.sphere.map_or_else(Vec::new, |sphere| sphere.first_hits(crossings, normal)).into_iter().flatten()
    }

    /// The sphere and the wall's normal, for a leg so near its wall that [`Sphere::above`] rejects less often than free
    /// bridges would be.
    fn near_wall(&self, leg: &Leg) -> Option<(Sphere, [f64; 2])> {
        let sphere = self.sphere?;
        if !(SHORTEST..=Sphere::LONGEST).contains(&leg.t) {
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

    fn stay(&self, walks: &[Walk], band: Band) -> Vec<bool> {
        let normal = normal(band);
        let verdicts =
            self.sphere.map_or_else(|| vec![None; walks.len()], |sphere| sphere.screen_misses(walks, normal));
        let stays = |(&Walk { ends, t, u, .. }, verdict): (&Walk, Option<bool>)| match verdict {
            Some(misses) => misses & is_off_wall(ends, normal),
            None => self.misses(ends, t, normal, u),
        };
        walks.iter().zip(verdicts).map(stays).collect()
    }

    fn leave(&self, walks: &mut [Walk], band: Band) -> Vec<Option<Departure>> {
        let normal = normal(band);
        let mut departures = Vec::from_iter(walks.iter().map(|_| None));
        let mut crossings = Vec::with_capacity(walks.len());
        // For each crossing: its walk, and the times that bisection has taken off its start and its end.
        let mut origins = Vec::with_capacity(walks.len());
        for (index, walk) in walks.iter_mut().enumerate() {
            let Walk { ends, t, u, .. } = *walk;
            if dot(&ends[0][..2], &normal) <= ROUNDING {
                departures[index] = Some(Departure::at_once(walk));
            } else if u < 1.0 && self.misses(ends, t, normal, u) {
                continue;
            } else if self.is_direct(ends, t, normal) {
                crossings.push(Crossing::new(ends, t, normal, &mut walk.rng));
                origins.push((index, 0.0, 0.0));
            } else {
                let mut passed = 0.0;
                match self.narrow(ends, t, normal, &mut walk.rng, |_, t| passed += t) {
                    Narrowed::Found(own) => departures[index] = Some(Departure { before: passed + own.before, ..own }),
                    Narrowed::Crossing(crossing, rest) => {
                        crossings.push(crossing);
                        origins.push((index, passed, rest));
                    }
                }
            }
        }
        for (hit, (index, passed, rest)) in self.first_hits(&mut crossings, normal).zip(origins) {
            departures[index] =
                Some(Departure { before: passed + hit.before, after: hit.after + rest, spin: hit.spin });
        }
        departures
    }

    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin {
        let [start, end] = &leg.ends;
        let near_wall = self.near_wall(leg);
        // In less time a spin moves by less than rounding.
        let is_instant = before.min(after) < ROUNDING * ROUNDING / 100.0;
        // The last sliver of a bisection has no extent.
        let touches_wall = |band| !is_off_wall([start, end], normal(band));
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
            let mut stays = |ends, t, band| self.misses(ends, t, normal(band), rng.uniform());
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
        Some(self.cross(leg, band, inward, rng, legs))
    }
}
