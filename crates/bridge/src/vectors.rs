//! Spins that are unit vectors, with mirrors that are hyperplanes: spheres, and spaces of a user's own.

use crate::cables::spin_of;
use crate::{Spin, wrap};
use cablefield_numerics::Stream;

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
pub(crate) fn shifted(spin: &[f64], direction: &[f64], by: f64) -> Spin {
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
