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

    /// Its two parts, if it has this spin at `before` from its start and `after` from its end.
    #[inline(always)]
    pub fn split(self, spin: Spin, before: f64, after: f64) -> [Self; 2] {
        let Self { ends: [start, end], within, .. } = self;
        [Self { ends: [start, spin_of(&spin)], t: before, within }, Self { ends: [spin, end], t: after, within }]
    }

    /// Adds to `legs` its part in `band`, which ends at the spin `last`, and the free rest. Returns the index of that.
    #[inline(always)]
    pub(crate) fn cut(self, band: Band, last: Spin, departure: Departure, legs: &mut Vec<Self>) -> usize {
        let [start, end] = self.ends;
        legs.push(Self { ends: [start, last], t: departure.before, within: Some(band) });
        legs.push(Self::free(departure.spin, end, departure.after));
        legs.len() - 1
    }
}

/// A free bridge that is followed from its start, with the random numbers of [`BridgeLaw::follow`].
pub struct Walk<'a> {
    /// The spins at its start and at its end.
    pub ends: [&'a [f64]; 2],
    /// Its duration.
    pub t: f64,
    /// It stays in a band if this is below its chance of that. With 1 it surely leaves.
    pub u: f64,
    /// The source of all other draws.
    pub rng: Stream,
}

/// Where a walk first leaves its band.
pub struct Departure {
    /// The time from its start.
    pub before: f64,
    /// The time to its end.
    pub after: f64,
    /// The spin from which the rest is a free bridge: on the wall, or just after a jump.
    pub spin: Spin,
}

impl Departure {
    /// That of a walk which does not start inside its band.
    #[inline]
    pub(crate) fn at_once(walk: &Walk) -> Self {
        Self { before: 0.0, after: walk.t, spin: spin_of(walk.ends[0]) }
    }
}

/// A function of the duration that remembers its last value, since the edges of a lattice have few lengths.
#[inline(always)]
pub(crate) fn remembering<T: Copy>(function: impl Fn(f64) -> T) -> impl FnMut(f64) -> T {
    let mut last = None;
    move |t| match last {
        Some((own, value)) if own == t => value,
        _ => {
            let value = function(t);
            last = Some((t, value));
            value
        }
    }
}

/// The law of the path along an edge.
///
/// [`BridgeLaw::stay`] and [`BridgeLaw::leave`] take many free legs at once, and give each to the bit what
/// [`BridgeLaw::follow`] does with the same random numbers.
pub trait BridgeLaw: Send + Sync {
    /// Fails unless it can say whether a path stays in `band`.
    fn check(&self, band: Band) -> Result<()>;

    /// Whether each of these walks, whose ends are in `band`, stays there.
    fn stay(&self, walks: &[Walk], band: Band) -> Vec<bool>;

    /// Where each of these walks, whose starts are in `band`, leaves it, if it does.
    fn leave(&self, walks: &mut [Walk], band: Band) -> Vec<Option<Departure>>;

    /// Draws the spin of a leg at the time that is `before` from its start and `after` from its end. Both are positive.
    fn value(&self, leg: &Leg, before: f64, after: f64, rng: &mut Stream) -> Spin;

    /// Follows a leg until it leaves `band`, and adds to `legs` the parts that it has become. If it leaves, returns how
    /// many of `legs` come before that.
    fn follow(&self, leg: Leg, band: Band, u: f64, rng: &mut Stream, legs: &mut Vec<Leg>) -> Option<usize>;
}
