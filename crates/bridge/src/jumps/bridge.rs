//! The bridges of a Markov chain: their values, and their first jumps.
//!
//! The chain takes a step of P = 1 + Q/λ at each tick of a Poisson clock of rate λ, and some steps stay where they are.
//! Let Jₙ be the chance of going from i to j in n steps, not all of which stay. A bridge that jumps has n ticks with
//! probability ∝ Jₙ (λt)ⁿ/n!, at uniform times. With n ticks left, the next one stays with probability Pᵢᵢ Jₙ₋₁/Jₙ,
//! and it multiplies the time that is left by exp(−E/n), for an exponential number E.
//!
//! A bridge with many ticks is first halved, down to the part that has its first jump.

use super::{Generator, MOST_EXPECTED, sum};
use crate::cables::{remembering, spin_of};
use crate::{Band, BridgeLaw, Departure, Leg, Spin, Walk};
use cablefield_numerics::{Result, Stream, ensure};
use nalgebra::DMatrix;
use smallvec::SmallVec;

/// Draws an index in proportion to its weight. The weights add up to `total`.
#[inline(always)]
fn choose(weights: impl Iterator<Item = f64>, total: f64, rng: &mut Stream) -> usize {
    let mut left = rng.uniform() * total;
    // Rounding may leave a little over, which goes to the last that has any weight.
    let mut chosen = 0;
    for (index, weight) in weights.enumerate() {
        if weight > 0.0 {
            chosen = index;
        }
        left -= weight;
        if left < 0.0 {
            break;
        }
    }
    chosen
}

/// Whether `u` is below the chance that a bridge from a state to itself has no jump. That is the chance that the chain
/// `waits` there, over the chance that it `returns` or waits.
#[inline(always)]
fn never_jumps(u: f64, waits: f64, returns: impl FnOnce() -> f64) -> bool {
    u < waits || (waits > 0.0 && u * returns() < waits)
}

/// exp(sQ) for s = …, t/4, t/2, for the last t that had many ticks.
#[derive(Default)]
struct Halves {
    t: f64,
    matrices: Vec<DMatrix<f64>>,
}

/// The part of a bridge that has its first jump. It goes from the state i to j in the time t.
#[derive(Clone, Copy)]
struct Part {
    i: usize,
    j: usize,
    t: f64,
    /// The times of the bridge before it and after it.
    around: [f64; 2],
}

impl Generator {
    fn spin(&self, state: usize) -> Spin {
        spin_of(&[state as f64 + f64::from(self.first)])
    }

    /// The chance that the chain waits in state i for the time t.
    #[inline(always)]
    fn waits(&self, i: usize, t: f64) -> f64 {
        (t * self.rates[(i, i)]).exp()
    }

    /// Draws the part of a free bridge that has its first jump, if it has one, and the number of that part's ticks.
    #[inline(always)]
    fn locate(
        &self,
        ends: [&[f64]; 2],
        t: f64,
        u: f64,
        halves: &mut Halves,
        rng: &mut Stream,
    ) -> Option<(Part, usize)> {
        let [i, j] = [self.index(ends[0]), self.index(ends[1])];
        if i == j && u < 1.0 && never_jumps(u, self.waits(i, t), || self.exp(t)(i, i)) {
            return None;
        }
        let whole = Part { i, j, t, around: [0.0; 2] };
        let part = if self.pace * t <= MOST_EXPECTED { whole } else { self.halve(whole, halves, rng) };
        Some((part, self.ticks(part, rng)))
    }

    /// The series of Jₙ.
    #[inline(always)]
    fn jumping(&self, Part { i, j, .. }: Part) -> &[f64] {
        if i == j { &self.returns[i] } else { self.series(i, j) }
    }

    /// Draws the number of ticks of a part. It counts eight at a time, since a branch for each would be a matter of chance.
    #[inline(always)]
    fn ticks(&self, part: Part, rng: &mut Stream) -> usize {
        let jumping = self.jumping(part);
        let expected = self.pace * part.t;
        let level = rng.uniform() * sum(jumping, expected);
        let mut power = 1.0;
        let mut below = 0.0;
        let mut ticks = 1;
        for terms in jumping[1..jumping.len() - 1].as_chunks::<8>().0 {
            for term in terms {
                power *= expected / MOST_EXPECTED;
                below += term * power;
                ticks += usize::from(below <= level);
            }
            if below > level {
                break;
            }
        }
        ticks
    }

    /// Draws the first jump of a part that has this many ticks.
    #[inline(always)]
    fn first_jump(&self, part: Part, mut ticks: usize, rng: &mut Stream) -> Departure {
        let Part { i, j, t, around } = part;
        let jumping = self.jumping(part);
        // Of one term of the series over the one before, X/n is not P's.
        let staying = (1.0 + self.rates[(i, i)] / self.pace) * MOST_EXPECTED;
        let mut decay = rng.exponential() / ticks as f64;
        while rng.uniform() * ticks as f64 * jumping[ticks] < staying * jumping[ticks - 1] {
            ticks -= 1;
            decay += rng.exponential() / ticks as f64;
        }
        let after = t * (-decay).exp();

        let moves = &self.moves[i];
        let weights = moves.iter().map(|&(k, rate)| rate * self.series(k, j)[ticks - 1]);
        let next = if moves.len() == 1 { 0 } else { choose(weights.clone(), weights.sum(), rng) };
        Departure { before: around[0] + (t - after), after: around[1] + after, spin: self.spin(moves[next].0) }
    }

    /// Halves a part until it has few ticks. Up to its first jump it is a bridge to its middle: what it does later is not kept.
    fn halve(&self, mut part: Part, halves: &mut Halves, rng: &mut Stream) -> Part {
        if halves.t != part.t {
            *halves = Halves { t: part.t, matrices: Vec::new() };
            self.by_squaring(part.t, |matrix| halves.matrices.push(matrix));
        }
        for chances in halves.matrices.iter().rev() {
            part.t /= 2.0;
            let Part { i, j, t, .. } = part;
            let waits = self.waits(i, t);
            let jumping = |k: usize| if k == i { (chances[(i, i)] - waits).max(0.0) } else { chances[(i, k)] };
            let through = (0..self.law.len()).map(|k| jumping(k) * chances[(k, j)]);
            let early: f64 = through.clone().sum();
            if rng.uniform() * (early + waits * jumping(j)) < early {
                part.j = choose(through, early, rng);
                part.around[1] += t;
            } else {
                part.around[0] += t;
            }
        }
        part
    }
}

impl BridgeLaw for Generator {
    fn check(&self, band: Band) -> Result<()> {
        let states = (self.first..).take(self.law.len()).filter(|&state| band.contains(state.into()));
        ensure!(states.count() <= 1, "a field of states has no level sets: ask for clusters, which are by state");
        Ok(())
    }

    fn stay(&self, walks: &[Walk], _: Band) -> Vec<bool> {
        let Some(first) = walks.first() else { return Vec::new() };
        let i = self.index(first.ends[0]);
        let mut waits = remembering(|t| self.waits(i, t));
        let mut returns = remembering(|t| self.exp(t)(i, i));
        walks.iter().map(|&Walk { t, u, .. }| never_jumps(u, waits(t), || returns(t))).collect()
    }

    /// Each stage has a loop of its own, since short chains of dependent steps keep the processor full.
    fn leave(&self, walks: &mut [Walk], _: Band) -> Vec<Option<Departure>> {
        let mut halves = Halves::default();
        let locate = |walk: &mut Walk| self.locate(walk.ends, walk.t, walk.u, &mut halves, &mut walk.rng);
        let parts = Vec::from_iter(walks.iter_mut().map(locate));
        let jumps = parts.into_iter().zip(walks);
        jumps.map(|(part, walk)| part.map(|(part, ticks)| self.first_jump(part, ticks, &mut walk.rng))).collect()
    }

    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin {
        if leg.within.is_some() {
            return spin_of(&leg.ends[0]);
        }
        let [i, j] = [0, 1].map(|end| self.index(&leg.ends[end]));
        let first = self.exp(before);
        let second = self.exp(after);
        let mut weights = SmallVec::<[f64; 16]>::new();
        for k in 0..self.law.len() {
            weights.push(first(i, k) * second(k, j));
        }
        self.spin(choose(weights.iter().copied(), weights.iter().sum(), rng))
    }

    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize> {
        let [start, end] = &leg.ends;
        if !band.contains(start[0]) {
            legs.push(leg);
            return Some(legs.len() - 1);
        }
        if leg.within.is_none()
            && let Some((part, ticks)) = self.locate([start, end], leg.t, u, &mut Halves::default(), rng)
        {
            let last = spin_of(start);
            return Some(leg.cut(band, last, self.first_jump(part, ticks, rng), legs));
        }
        legs.push(Leg { within: Some(band), ..leg });
        None
    }
}
