//! The bonds between unit vectors. With a and b their projections on the mirror's normal, and q the square of the chord
//! between them, the mirror turns q into q + 4ab. An edge is closed with probability w(q + 4ab)/w(q), if that is below 1.

use crate::Kind;
use cablefield_bridge::{Sphere, SpinSpace, chord_squared, dot};
use cablefield_graph::Graph;
use std::f64::consts::PI;
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum Coupling {
    /// ln w = −q/2t.
    Dot,
    /// With the kernel's table, if all edges have one length.
    Sphere(Sphere, Option<KernelTable>),
    Own(Arc<dyn SpinSpace>),
}

impl Coupling {
    pub fn on_sphere(sphere: Sphere, graph: &Graph, beta: f64) -> Self {
        let lengths = graph.lengths();
        let is_even = lengths.are_equal() && graph.edge_count() >= 64;
        Self::Sphere(sphere, is_even.then(|| KernelTable::new(sphere, lengths.min / beta)))
    }

    pub fn kind(&self, width: usize) -> Kind {
        Kind::Vectors { width, isotropic: !matches!(self, Self::Own(_)) }
    }

    /// ln w on an edge of duration `t`, up to a term that depends on `t` alone.
    pub fn log_weight(&self, [a, b]: [&[f64]; 2], t: f64) -> f64 {
        match self {
            Self::Dot => -chord_squared(a, b) / (2.0 * t),
            Self::Sphere(sphere, _) => sphere.log_kernel_at_chord(t, chord_squared(a, b)),
            Self::Own(space) => space.log_kernel(t, a, b),
        }
    }

    /// Whether an edge of duration `t` is open, given its uniform number.
    pub fn is_open(&self, [a, b]: [&[f64]; 2], normal: &[f64], t: f64, u: f64) -> bool {
        let product = dot(a, normal) * dot(b, normal);
        product > 0.0
            && match self {
                Self::Dot => u > (-2.0 * product / t).exp(),
                Self::Sphere(sphere, _) => sphere.misses_mirror(t, a, b, normal, u),
                Self::Own(space) => space.misses_mirror(t, a, b, normal, u),
            }
    }
}

/// ln p_t(q)/p_t(0) against the squared chord q, as a Chebyshev series with its error.
#[derive(Clone, Copy)]
pub(super) struct KernelTable {
    series: [f32; Self::TERMS],
    /// It covers the chords up to this. Beyond, the kernel is less than there.
    end: f32,
    margin: f32,
}

impl KernelTable {
    const TERMS: usize = 12;

    /// A longer range has a larger error, and a shorter one leaves more edges to the exact rule.
    pub fn new(sphere: Sphere, t: f64) -> Self {
        let close_calls =
            |table: &Self| table.margin + if table.end < 4.0 { table.bounds(table.end)[1].exp() } else { 0.0 };
        let tables = [14.0, 10.0, 8.0, 6.5, 5.0].map(|fall| Self::down_to(sphere, t, fall));
        tables.into_iter().fold(tables[0], |best, own| if close_calls(&own) < close_calls(&best) { own } else { best })
    }

    fn down_to(sphere: Sphere, t: f64, fall: f64) -> Self {
        let terms = Self::TERMS as f64;
        let top = sphere.log_kernel_at_chord(t, 0.0);
        let exact = |q: f64| sphere.log_kernel_at_chord(t, q) - top;
        // It ends at the antipode, or about where the kernel has fallen by e^−fall.
        let end = (2.0 * ((2.0 * fall * t).sqrt().min(PI) / 2.0).sin()).powi(2);
        let nodes: [_; Self::TERMS] = std::array::from_fn(|k| PI * (k as f64 + 0.5) / terms);
        let nodes = nodes.map(|angle| (angle, exact(end * (1.0 + angle.cos()) / 2.0)));
        let term =
            |k: usize| 2.0 / terms * nodes.iter().map(|(angle, value)| value * (k as f64 * angle).cos()).sum::<f64>();
        let mut table = Self { series: std::array::from_fn(|k| term(k) as f32), end: end as f32, margin: 0.0 };
        // The error is a smooth ripple, so twenty points to each of its waves find its height.
        let chords = (0..=128).map(|k| end * (1.0 + (PI * f64::from(k) / 128.0).cos()) / 2.0);
        let worst = chords.map(|q| (f64::from(table.bounds(q as f32)[1]) - exact(q)).abs()).fold(0.0, f64::max);
        table.margin = (1.2 * worst + 1e-4) as f32;
        table
    }

    /// The least and the greatest that it can be.
    #[inline(always)]
    pub fn bounds(&self, q: f32) -> [f32; 2] {
        let is_beyond = q > self.end;
        let x = if is_beyond { 1.0 } else { (2.0 / self.end * q - 1.0).max(-1.0) };
        // Clenshaw's recurrence.
        let (mut last, mut before) = (0.0, 0.0);
        for k in (1..Self::TERMS).rev() {
            (last, before) = ((x + x) * last + (self.series[k] - before), last);
        }
        let value = x * last + (self.series[0] / 2.0 - before);
        [if is_beyond { -1e30 } else { value - self.margin }, value + self.margin]
    }
}
