//! A sweep with a mirror that fixes spins of the boundary.
//!
//! Between unequal boundary values, nearly every cluster of a cold field touches the boundary, and is held. No bond
//! is open at a spin that lies on the mirror, so such a mirror sets clusters free. It folds one winding sector onto
//! another, and turns vectors about the plane of their boundary values.

use crate::markov::Move;
use crate::sweep::{Round, Sweep};
use cablefield_numerics::Key;

pub(crate) struct BoundaryReflection;

impl<S: Round> Move<S> for BoundaryReflection {
    fn apply(&mut self, spins: &mut S, sweep: &mut Sweep, key: Key) {
        let key = key.named("fold");
        let mirror = spins.boundary_mirror(&mut key.stream());
        sweep.reflect(spins, &mirror, key);
    }
}
