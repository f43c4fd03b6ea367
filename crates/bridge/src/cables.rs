//! What the exploration needs of a bridge that is not Brownian motion on the line or on the circle.

use crate::Band;
use cablefield_numerics::{Result, Stream};

/// The whole value of a field at a point: one number, or the components of a vector.
pub type Spin = smallvec::SmallVec<[f64; 4]>;

/// A spin with these components. The usual widths need no call to copy memory, which would cost more than the copy.
#[inline(always)]
pub(crate) fn spin_of(components: &[f64]) -> Spin {
    match *components {
        [a] => Spin::from_buf_and_len([a, 0.0, 0.0, 0.0], 1),
        [a, b, c] => Spin::from_buf_and_len([a, b, c, 0.0], 3),
        [a, b, c, d] => Spin::from_buf([a, b, c, d]),
        _ => Spin::from_slice(components),
    }
}

/// A stretch of path between two known spins. It owns both ends, so a jump is two neighbours that disagree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Leg {
    /// The spins at its start and at its end.
    pub ends: [Spin; 2],
    /// Its duration.
    pub t: f64,
    /// The sign, hemisphere or state that it is known to stay in, as a band of the spins' coordinate.
    pub within: Option<Band>,
}

impl Leg {
    /// A bridge about which nothing more is known.
    #[inline]
    pub fn free(start: Spin, end: Spin, t: f64) -> Self {
        Self { ends: [start, end], t, within: None }
    }

    /// [`Leg::free`] between copies of two spins.
    #[inline(always)]
    pub fn between([start, end]: [&[f64]; 2], t: f64) -> Self {
        Self::free(spin_of(start), spin_of(end), t)
    }

    /// The same path, run backwards.
    #[must_use]
    #[inline]
    pub fn reversed(mut self) -> Self {
        self.ends.reverse();
        self
    }

    /// Its two parts, if it has this spin at `before` from its start and `after` from its end.
    #[inline(always)]
    pub fn split(self, spin: Spin, before: f64, after: f64) -> [Self; 2] {
        let Self { ends: [start, end], within, .. } = self;
        [Self { ends: [start, spin_of(&spin)], t: before, within }, Self { ends: [spin, end], t: after, within }]
    }
}

/// The law of the path along an edge.
pub trait BridgeLaw: Send + Sync {
    /// Fails unless it can say whether a path stays in `band`.
    fn check(&self, band: Band) -> Result<()>;

    /// Whether `u` is below the chance that a bridge of duration `t` between two spins in `band` stays there.
    fn stays(&self, ends: [&[f64]; 2], t: f64, band: Band, u: f64) -> bool;

    /// Draws the spin of a leg at the time that is `before` from its start and `after` from its end. Both are positive.
    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin;

    /// Follows a leg until it leaves `band`, and adds to `legs` the parts that it has become. If it leaves, returns how
    /// many of `legs` come before that. A free leg stays just if [`BridgeLaw::stays`] says so for `u`.
    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize>;
}
