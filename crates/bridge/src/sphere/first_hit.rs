//! Where bridges first meet an equator: the time and the place together, by rejection from the law of `proposal.rs`.
//!
//! Attempts are made eight at once, and nearly all are settled by the estimates of `screen.rs`. Each is keyed by its bridge
//! and its number, and the first that is accepted counts. So a hit does not depend on the bridges that are drawn with it.

use super::Sphere;
use super::proposal::Proposals;
use crate::{Departure, Spin, chord_squared, dot};
use cablefield_numerics::bits::Ones;
use cablefield_numerics::{Key, Stream, vectorized};
use fearless_simd::prelude::*;

/// A bridge that meets an equator, in components along it: one in the plane of the longitude, and σ₃ and σ₄.
pub(crate) struct Crossing {
    /// a′ and b′.
    pub(super) feet: [[f64; 3]; 2],
    /// sin α and sin δ.
    pub(super) heights: [f64; 2],
    pub(super) t: f64,
    key: Key,
    /// α/sin α and δ/sin δ, and the logarithm of the bound. They are worked out for eight at a time.
    pub(super) stretches: [f64; 2],
    pub(super) bound: f64,
}

impl Crossing {
    /// Whether [`Sphere::first_hits`] takes the bridge between two spins. The second may be on either side.
    ///
    /// Attempts are rarely accepted from a pole, or where the chord is long for the duration.
    #[inline(always)]
    pub fn is_taken([a, b]: [&[f64]; 2], t: f64, normal: [f64; 2]) -> bool {
        let heights = [dot(&a[..2], &normal), dot(&b[..2], &normal)];
        let q = chord_squared(a, b) + 4.0 * (heights[0] * heights[1]).max(0.0);
        let is_near = (q * q <= 20.0 * t) & (q <= 1000.0 * t);
        (t <= Sphere::LONGEST) & is_near & (heights[0].abs().max(heights[1].abs()) < 0.9995)
    }

    /// A bridge that is taken.
    #[inline(always)]
    pub fn new([a, b]: [&[f64]; 2], t: f64, normal: [f64; 2], rng: &mut Stream) -> Self {
        let foot = |end: &[f64]| [normal[0] * end[1] - normal[1] * end[0], end[2], end.get(3).copied().unwrap_or(0.0)];
        Self {
            feet: [foot(a), foot(b)],
            heights: [dot(&a[..2], &normal).abs(), dot(&b[..2], &normal).abs()],
            t,
            key: Key::from_state(rng.bits()),
            stretches: [1.0; 2],
            bound: 0.0,
        }
    }
}

/// So many attempts go through each stage together.
const GROUP: usize = 64;

impl Sphere {
    /// Draws the first hit of each crossing.
    pub(crate) fn first_hits(self, crossings: &mut [Crossing], normal: [f64; 2]) -> Vec<Option<Departure>> {
        let mut hits = Vec::from_iter(crossings.iter().map(|_| None));
        vectorized!(simd => {
            for crossings in crossings.chunks_mut(8) {
                self.prepare(simd, crossings);
            }
            self.attempt_until_accepted(simd, crossings, normal, &mut hits);
        });
        hits
    }

    #[inline(always)]
    fn attempt_until_accepted<S: Simd>(
        self,
        simd: S,
        crossings: &[Crossing],
        normal: [f64; 2],
        hits: &mut [Option<Departure>],
    ) {
        let mut waiting = Vec::from_iter(0..crossings.len());
        let mut attempts = Vec::with_capacity(crossings.len().next_multiple_of(8));
        let vectors_a_group = GROUP.min(crossings.len()).div_ceil(8);
        let mut draws = Vec::with_capacity(vectors_a_group);
        let mut times = Vec::with_capacity(vectors_a_group);
        let mut proposals = Vec::with_capacity(vectors_a_group);
        let mut verdicts = Vec::with_capacity(vectors_a_group);
        let mut made = 0;
        while !waiting.is_empty() {
            // Lanes that would be idle make later attempts, which count only if the earlier ones fail.
            let each = (8 / waiting.len()).max(1) as u64;
            attempts.clear();
            for number in made..made + each {
                attempts.extend(waiting.iter().map(|&index| (index, crossings[index].key.with(number))));
            }
            attempts.resize(attempts.len().next_multiple_of(8), attempts[0]);
            made += each;

            // Each stage has a loop of its own, since short chains of dependent steps keep the processor full.
            for group in attempts.chunks(GROUP) {
                let vectors = group.as_chunks::<8>().0;
                draws.clear();
                for attempts in vectors {
                    draws.push(self.draw(simd, crossings, attempts));
                }
                times.clear();
                for draws in &draws {
                    times.push(draws.times());
                }
                proposals.clear();
                for (draws, &times) in draws.iter().zip(&times) {
                    proposals.push(self.propose(draws, times));
                }
                verdicts.clear();
                for proposals in &proposals {
                    verdicts.push(self.weigh(proposals).compare(proposals.level));
                }
                for (k, &[accepted, rejected]) in verdicts.iter().enumerate() {
                    for lane in Ones(!rejected & 0xFF) {
                        let hit = &mut hits[vectors[k][lane].0];
                        if hit.is_none() && (accepted >> lane & 1 == 1 || self.accepts_exactly(&proposals[k], lane)) {
                            *hit = Some(self.hit(&proposals[k], lane, normal));
                        }
                    }
                }
            }
            // With no branch, since which have been accepted is a matter of chance.
            let mut kept = 0;
            for place in 0..waiting.len() {
                waiting[kept] = waiting[place];
                kept += usize::from(hits[waiting[place]].is_none());
            }
            waiting.truncate(kept);
        }
    }

    #[inline(always)]
    fn accepts_exactly<S: Simd>(self, Proposals { times, chords, level, .. }: &Proposals<S>, lane: usize) -> bool {
        self.weigh_exactly([times[0][lane], times[1][lane]], [chords[0][lane], chords[1][lane]]) > level[lane]
    }

    #[inline(always)]
    fn hit<S: Simd>(self, Proposals { times, place, .. }: &Proposals<S>, lane: usize, normal: [f64; 2]) -> Departure {
        let spin = [-normal[1] * place[0][lane], normal[0] * place[0][lane], place[1][lane], place[2][lane]];
        Departure { before: times[0][lane], after: times[1][lane], spin: Spin::from_buf_and_len(spin, self.0) }
    }
}
