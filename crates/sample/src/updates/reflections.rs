//! The paper's sweep with uniform mirrors: one alone, two in turn, or several at right angles.

use crate::markov::Move;
use crate::sweep::{Mirrored, Round, Sweep};
use cablefield_numerics::Key;

/// Clusters estimate |M|² better than the spins do, unless the median edge lasts less than this. Then all spins are
/// nearly aligned, and single precision would blur their fluctuations.
const ESTIMATE_ABOVE: f64 = 0.2;

/// One uniform mirror.
pub(crate) struct Reflection;

impl<S: Mirrored> Move<S> for Reflection {
    fn apply(&mut self, spins: &mut S, sweep: &mut Sweep, key: Key) {
        let mirror = spins.uniform_mirror(&[], &mut key.named("mirror").stream());
        sweep.reflect(spins, &mirror, key);
    }
}

/// Two mirrors, the second drawn given the first, for spins that have no right angles.
pub(crate) struct TwoReflections;

impl<S: Mirrored> Move<S> for TwoReflections {
    fn apply(&mut self, spins: &mut S, sweep: &mut Sweep, key: Key) {
        let mut rng = key.named("mirror").stream();
        let first = spins.uniform_mirror(&[], &mut rng);
        sweep.reflect(spins, &first, key.with(0));
        let second = spins.uniform_mirror(&[first], &mut rng);
        sweep.reflect(spins, &second, key.with(1));
    }
}

/// Uniform mirrors, each at right angles to those before it.
pub(crate) struct RightAngles {
    pub count: usize,
    /// Whether their normals are a basis of the space, so that the squared projections of M on them add up to |M|².
    pub span_the_space: bool,
}

impl<S: Round> Move<S> for RightAngles {
    fn apply(&mut self, spins: &mut S, sweep: &mut Sweep, key: Key) {
        let graph = spins.graph();
        let estimates = sweep.wants_estimate
            && self.span_the_space
            && graph.boundary().is_empty()
            && graph.lengths().median > ESTIMATE_ABOVE * spins.beta();
        let mut rng = key.named("mirror").stream();
        let mut mirrors = smallvec::SmallVec::<[S::Mirror; 4]>::new();
        for turn in 0..self.count as u64 {
            let mirror = spins.uniform_mirror(&mirrors, &mut rng);
            sweep.reflect(spins, &mirror, key.with(turn));
            if estimates {
                let square = sweep.squared_projection(spins, &mirror);
                *sweep.estimate.get_or_insert(0.0) += square;
            }
            mirrors.push(mirror);
        }
    }
}
