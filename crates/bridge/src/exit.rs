//! Where a gap first leaves a band.
//!
//! Let the start be a distance α from a wall c, and let h_s(α) = (α/s)·γ_s(α) be the density of the time to reach it.
//! The path first leaves through c at time s with a density proportional to
//!
//! ```text
//! h_s(α) · ρ_s · q_{t−s}(c, y),
//! ```
//!
//! where ρ_s is the chance of having missed the band's other wall, and q is the kernel killed outside the band that the
//! gap is known to stay in. With no such band, q is γ and s/(t − s) is inverse Gaussian. With one wall,
//! q_u(c, y) = ∫ h_u(δ) dδ over an interval, so one draws δ and then splits t between two hitting times. Second walls,
//! in ρ and in q, are left to rejection.

use crate::band::smaller;
use crate::gap::truncated_exponential;
use crate::survival::{Clearance, hair};
use crate::{Band, Gap};
use cablefield_numerics::Stream;
use std::f64::consts::E;

/// A first exit, or a minimum. Both durations are accurate, however small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exit {
    /// The time from the start of the gap.
    pub before: f64,
    /// The time to its end.
    pub after: f64,
    /// The wall that is hit, or the least value.
    pub value: f64,
}

impl Gap {
    /// Draws its first exit from `band`, given that there is one. A start that is not inside is an exit at once.
    #[inline]
    pub fn exit(&self, band: Band, rng: &mut Stream) -> Exit {
        let Self { ends: [x, y], t, .. } = *self;
        if self.is_past(band, x) {
            return Exit { before: 0.0, after: t, value: band.nearest(x) };
        }
        if self.within == Band::ALL && (band.high - band.low).is_infinite() {
            let value = if band.low.is_finite() { band.low } else { band.high };
            let (before, after) = hitting_time((x - value).abs(), (y - value).abs(), t, false, rng);
            return Exit { before, after, value };
        }
        self.exit_by_rejection(band, rng)
    }

    fn exit_by_rejection(&self, band: Band, rng: &mut Stream) -> Exit {
        let narrow = band.meet(self.within);
        let reachable = [band.low > self.within.low, band.high < self.within.high];
        let proposal = |wall: usize| Proposal::new(self, narrow, wall);
        let first = proposal(if reachable[0] { 0 } else { 1 });
        let second = (reachable == [true; 2]).then(|| proposal(1));
        let chance_of_second = second.as_ref().map_or(0.0, |second| 1.0 / (1.0 + first.mass_over(second)));
        loop {
            let chosen = match &second {
                Some(second) if rng.uniform() < chance_of_second => second,
                _ => &first,
            };
            if let Some(exit) = chosen.attempt(self, narrow, rng) {
                return exit;
            }
        }
    }
}

/// Splits `t` into s and t − s with density ∝ h_s(α)·γ_{t−s}(δ), or ∝ h_s(α)·h_{t−s}(δ) if `then_hits`.
///
/// This is Michael, Schucany and Haas's method, with both roots written so that nothing cancels.
#[inline(always)]
pub(crate) fn hitting_time(alpha: f64, delta: f64, t: f64, then_hits: bool, rng: &mut Stream) -> (f64, f64) {
    let product = alpha * delta;
    let spread = rng.normal().powi(2) * t / 2.0;
    let root = product + spread + (spread * (spread + 2.0 * product)).sqrt();
    let (chance, total) = if then_hits {
        ((root + alpha * alpha) * delta, (root + product) * (alpha + delta))
    } else {
        (root, root + product)
    };
    // The choice is a coin toss, which an index makes faster than a branch does.
    let is_early = rng.uniform() * total < chance;
    let [before, after] = [[root, delta * delta], [alpha * alpha, root]][usize::from(is_early)];
    let scale = t / (before + after);
    (before * scale, after * scale)
}

/// An upper bound on the density of exits through one wall, from which one can draw.
struct Proposal {
    value: f64,
    /// α, and the start's distance from the other wall.
    distances: [f64; 2],
    /// The least δ.
    delta: f64,
    /// The wall of the gap's own band that the rest of the path is kept off, and how much further δ ranges for it.
    kept_off: Option<(usize, f64)>,
    /// When the start is all but on the other wall, ρ_s is tiny, and at most 2α′w/s. That 1/s is absorbed by
    /// proposing with α² − 2·`tilt` for α². The bound is then `factor` times the proposal.
    tilt: f64,
    alpha: f64,
    factor: f64,
    t: f64,
}

impl Proposal {
    #[inline]
    fn new(gap: &Gap, narrow: Band, wall: usize) -> Self {
        let value = [narrow.low, narrow.high][wall];
        let t = gap.t;
        let start = Clearance::new(gap.ends, narrow, t).start;
        let distances = [start[wall], start[1 - wall]];
        let delta = (gap.ends[1] - value).abs();
        let mut alpha = distances[0];
        let mut tilt = 0.0;
        let mut factor = 1.0;
        let mut kept_off = None;
        if gap.within != Band::ALL {
            let rest = Clearance::new([value, gap.ends[1]], gap.within, t);
            let [low, high] = [0, 1].map(|own| 2.0 * smaller(rest.start[own], rest.end[own]));
            kept_off = Some((usize::from(high < low), smaller(low, high)));
            let typical = smaller(t * alpha / (alpha + delta), alpha * alpha / 3.0);
            let bound = 2.0 * distances[1] * (alpha + distances[1]) / typical;
            if bound < 0.5 {
                tilt = typical;
                alpha = (alpha * alpha - 2.0 * typical).sqrt();
                factor = distances[0] / alpha * bound / E;
            }
        }
        Self { value, distances, delta, kept_off, tilt, alpha, factor, t }
    }

    /// How far ((α + δ)² − (α + least δ)²)/2t ranges.
    fn range(&self, further: f64) -> f64 {
        further * (2.0 * (self.alpha + self.delta) + further) / (2.0 * self.t)
    }

    /// The integral of this bound over that of another.
    fn mass_over(&self, other: &Self) -> f64 {
        let weight = |of: &Self| of.factor * of.kept_off.map_or(1.0, |(_, further)| -(-of.range(further)).exp_m1());
        let own = self.alpha + self.delta;
        let others = other.alpha + other.delta;
        weight(self) / weight(other) * ((others - own) * (others + own) / (2.0 * self.t)).exp()
    }

    #[inline]
    fn attempt(&self, gap: &Gap, narrow: Band, rng: &mut Stream) -> Option<Exit> {
        let beyond = self.kept_off.map_or(0.0, |(_, further)| {
            let least = self.alpha + self.delta;
            let excess = 2.0 * self.t * truncated_exponential(self.range(further), rng);
            excess / ((least * least + excess).sqrt() + least)
        });
        let (before, after) = hitting_time(self.alpha, self.delta + beyond, self.t, self.kept_off.is_some(), rng);
        let exit = Exit { before, after, value: self.value };
        let [alpha, other] = self.distances;
        let width = narrow.high - narrow.low;
        if width.is_infinite() || before == 0.0 {
            return Some(exit);
        }
        let mut needed = rng.uniform();
        if self.tilt > 0.0 {
            needed *= self.factor * self.alpha / alpha * (self.tilt / before).exp();
        }
        if let Some((own, _)) = self.kept_off
            && after > 0.0
        {
            needed /= Clearance::new([self.value, gap.ends[1]], gap.within, after).survival_given(own, after);
        }
        // The first image alone bounds ρ from below, and settles most cases.
        let surely = 1.0 - (1.0 + 2.0 * other / alpha) * (-2.0 * other * width / before).exp();
        let is_accepted = needed < surely - 1e-15 || needed < rho(self.distances, width, before);
        is_accepted.then_some(exit)
    }
}

/// ρ_s, for a start at these distances from the wall that is hit and from the other.
pub(crate) fn rho(distances: [f64; 2], width: f64, s: f64) -> f64 {
    Clearance { start: distances, end: [hair(s), width] }.survival_given(0, s)
}
