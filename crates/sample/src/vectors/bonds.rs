//! The bonds between unit vectors. With a and b their projections on the mirror's normal, and q the square of the chord
//! between them, the mirror turns q into q + 4ab. An edge is closed with probability w(q + 4ab)/w(q), if that is below 1.

use cablefield_bridge::{Sphere, SpinSpace, chord_squared, dot, reflected};
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum Coupling {
    /// ln w = −q/2t.
    Dot,
    /// With the kernel's table, if all edges have one length.
    Sphere(Sphere, Option<Arc<KernelTable>>),
    Own(Arc<dyn SpinSpace>),
}

impl Coupling {
    /// Whether an edge of duration `t` is open, given its uniform number.
    pub fn is_open(&self, [a, b]: [&[f64]; 2], normal: &[f64], t: f64, u: f64) -> bool {
        let product = dot(a, normal) * dot(b, normal);
        product > 0.0
            && match self {
                Self::Dot => u > (-2.0 * product / t).exp(),
                Self::Sphere(sphere, _) => {
                    let q = chord_squared(a, b);
                    sphere.ratio_is_below(t, q + 4.0 * product, q, u)
                }
                Self::Own(space) => u.ln() > space.log_kernel(t, a, &reflected(b, normal)) - space.log_kernel(t, a, b),
            }
    }
}

/// ln p_t against the squared chord, on cells where it is a line to within a known gap: it is concave.
pub(super) struct KernelTable {
    /// For each cell: the value at its start, the rise across it, and the most that the curve is above that line.
    cells: Vec<[f32; 4]>,
    cells_a_unit: f32,
}

impl KernelTable {
    const CELLS: usize = 256;

    pub fn new(sphere: Sphere, t: f64) -> Self {
        // It ends where the kernel has fallen by e⁻⁶⁴, if it does.
        let step = (128.0 * t).min(4.0) / Self::CELLS as f64;
        let top = sphere.log_kernel_at_chord(t, 0.0);
        let at: Vec<f64> =
            (0..=2 * Self::CELLS).map(|k| sphere.log_kernel_at_chord(t, k as f64 * step / 2.0) - top).collect();
        let cell =
            |k: usize| [at[2 * k], at[2 * k + 2] - at[2 * k], 2.0 * at[2 * k + 1] - at[2 * k] - at[2 * k + 2], 0.0];
        let beyond = [at[2 * Self::CELLS] as f32 - 1e30, 0.0, 1e30, 0.0];
        let cells = (0..Self::CELLS).map(|k| cell(k).map(|entry| entry as f32)).chain([beyond]).collect();
        Self { cells, cells_a_unit: step.recip() as f32 }
    }

    /// The least and the greatest that ln p_t(q)/p_t(0) can be.
    #[inline(always)]
    pub fn bounds(&self, q: f32) -> [f32; 2] {
        let place = (q * self.cells_a_unit).clamp(0.0, Self::CELLS as f32);
        let (cell, last) = (place as usize, self.cells[Self::CELLS - 1]);
        let [start, rise, gap, _] = self.cells[cell];
        let low = start + rise * (place - cell as f32);
        [low, (low + gap).min(if cell == Self::CELLS { last[0] } else { 0.0 })]
    }
}
