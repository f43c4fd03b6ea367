//! The Laplacian of a box, grid or torus: transforms along all axes but the first, and a recursion along that one.
//!
//! Along the first axis, a mode of the others with eigenvalue λ obeys (2 + λ − S − S⁻¹)x = b, S being the shift.
//! That operator is (1 − rS)(1 − rS⁻¹)/r with r + 1/r = 2 + λ, so it is inverted by one recursion up the rows and one
//! down, and white noise put in between comes out with the right covariance. What the recursions get wrong at the
//! ends is a multiple of r^j, which is added afterwards.

use super::Noise;
use crate::{Blocks, Graph, Vertex};
use cablefield_numerics::transform::{Ends, Scratch, Transform};
use cablefield_numerics::{add_normals, memory, sum, threads, vectorized};

/// Modes are corrected this many at a time, until all of them have died out.
const MODES_AT_ONCE: usize = 64;

pub(super) struct Spectral {
    first: FirstAxis,
    /// The other axes, with their strides.
    others: Vec<(Transform, usize)>,
    /// For each mode of the other axes: λ, and −ln r, r and √r.
    eigenvalues: Vec<f64>,
    decay: Vec<f64>,
    ratio: Vec<f64>,
    gain: Vec<f64>,
    /// Pairs of opposite faces, or a single vertex that pins a field with no grounded face.
    grounded: Vec<Vertex>,
}

enum FirstAxis {
    Fixed,
    Joined,
    /// Free ends need two corrections that depend on each other, so this axis is transformed like the others.
    Free(Transform),
    /// A path with free ends is a random walk, whose recursions need no correction.
    Walk,
}

impl Spectral {
    /// The solver, if the graph is a unit lattice whose boundary is one vertex, or pairs of opposite faces. With a mass,
    /// all free vertices must have the same degree.
    pub fn new(graph: &Graph, mass: f64) -> Option<Self> {
        let (lattice, boundary) = (graph.unit_lattice()?, graph.boundary_mask());
        let grounded: Vec<Vertex> = boundary.iter().collect();
        let ends_of = |(axis, &side): (usize, &usize)| {
            let held = |level| lattice.layer(axis, level).all(|vertex| boundary.contains(vertex));
            match lattice.wraps(axis) {
                true => Ends::Joined,
                false if side >= 3 && held(0) && held(side - 1) => Ends::Fixed,
                false => Ends::Free,
            }
        };
        let (sides, ends) = (lattice.sides(), lattice.sides().iter().enumerate().map(ends_of).collect::<Vec<_>>());
        let free: usize =
            sides.iter().zip(&ends).map(|(side, &ends)| side - 2 * usize::from(ends == Ends::Fixed)).product();
        let is_uneven = mass > 0.0 && ends.contains(&Ends::Free);
        if is_uneven || ((grounded.len() > 1 || mass > 0.0) && free + grounded.len() != graph.vertex_count()) {
            return None;
        }
        let [conductance, leak] = super::conductances(mass, 1.0);
        let others: Vec<_> =
            (1..sides.len()).map(|axis| (Transform::new(ends[axis], sides[axis]), lattice.strides()[axis])).collect();
        let eigenvalues =
            others.iter().fold(vec![2.0 * sides.len() as f64 * leak / conductance], |sums, (transform, _)| {
                let own: Vec<f64> = memory::collect((0..transform.sites()).map(|mode| transform.eigenvalue(mode)));
                memory::collect(sums.iter().flat_map(|total| own.iter().map(move |own| total + own)))
            });
        let decay: Vec<f64> =
            memory::collect(eigenvalues.iter().map(|eigenvalue| 2.0 * (eigenvalue.sqrt() / 2.0).asinh()));
        let ratio: Vec<f64> = memory::collect(decay.iter().map(|decay| (-decay).exp()));
        let first = match ends[0] {
            Ends::Fixed => FirstAxis::Fixed,
            Ends::Joined => FirstAxis::Joined,
            Ends::Free if others.is_empty() => FirstAxis::Walk,
            Ends::Free => FirstAxis::Free(Transform::new(Ends::Free, sides[0])),
        };
        Some(Self {
            first,
            others,
            eigenvalues,
            decay,
            gain: memory::collect(ratio.iter().map(|r| r.sqrt())),
            ratio,
            grounded,
        })
    }

    pub fn solve(&self, x: &mut [f64], charged: bool, noise: Option<Noise>) {
        if charged {
            if let [pin] = self.grounded[..] {
                x[pin] -= sum(x);
            }
            self.transform_rows(x, true);
            self.first_half(x);
        }
        if let Some(Noise { scale, key }) = noise {
            add_normals(x, scale, key);
        }
        self.second_half(x);
        self.transform_rows(x, false);
        if let [pin] = self.grounded[..] {
            let level = x[pin];
            vectorized!(_ => x.iter_mut().for_each(|x| *x -= level));
        }
        // A line that is transformed beside another picks up its rounding errors.
        self.grounded.iter().for_each(|&vertex| x[vertex] = 0.0);
    }

    fn transform_rows(&self, x: &mut [f64], to_modes: bool) {
        let row = self.ratio.len();
        // An even number of rows, since lines are transformed in pairs.
        let rows = if self.others.len() == 1 { (8192 / row).max(1).next_multiple_of(2) } else { (8192 / row).max(1) };
        threads::map_with(x.len(), x.chunks_mut(rows * row), Scratch::default, |scratch, rows| {
            // The last axis goes first, because it reads the rows into the cache in order.
            self.others.iter().rev().for_each(|(transform, stride)| transform.apply(rows, *stride, to_modes, scratch));
        });
    }

    fn first_half(&self, x: &mut [f64]) {
        let width = self.ratio.len();
        match &self.first {
            FirstAxis::Free(transform) => {
                transform.apply(x, width, true, &mut Scratch::default());
                self.divide_by_roots(transform, x);
            }
            FirstAxis::Walk => accumulate(x.iter_mut()),
            FirstAxis::Fixed => self.recur(x.chunks_exact_mut(width)),
            FirstAxis::Joined => {
                self.recur(x.chunks_exact_mut(width));
                self.close_cycle(x, false);
            }
        }
    }

    fn second_half(&self, x: &mut [f64]) {
        let width = self.ratio.len();
        let x = match &self.first {
            FirstAxis::Free(transform) => {
                self.divide_by_roots(transform, x);
                return transform.apply(x, width, false, &mut Scratch::default());
            }
            FirstAxis::Fixed => {
                let (rows, last) = x.split_at_mut(x.len() - width);
                last.fill(0.0);
                rows
            }
            FirstAxis::Joined => x,
            FirstAxis::Walk => return accumulate(x.iter_mut().rev()),
        };
        self.recur(x.chunks_exact_mut(width).rev());
        let n = (x.len() / width) as f64;
        // A mode with λ = 0 is a random walk from the row after the last. It is tied to 0 at the first.
        if self.decay[0] == 0.0 {
            let start = x[0];
            x.iter_mut().step_by(width).zip(0..).for_each(|(x, j)| *x -= start * (1.0 - f64::from(j) / n));
        }
        if matches!(self.first, FirstAxis::Joined) {
            return self.close_cycle(x, true);
        }
        // Take away x₀·(r^j − r^(2n−j))/(1 − r^2n), which is harmonic, and is x₀ at row 0 and 0 at row n.
        let near: Vec<f64> = self.over_cycle(&x[..width], 2.0 * n).map(|amplitude| -amplitude).collect();
        let far = near.iter().zip(&self.decay).map(|(near, decay)| -near * fade(decay * (n + 1.0))).collect();
        self.add_decaying(x, near, false);
        self.add_decaying(x, far, true);
        x[..width].fill(0.0);
    }

    /// row ← r·(the row before) + √r·row, in the order given.
    fn recur<'a>(&self, rows: impl Iterator<Item = &'a mut [f64]>) {
        let zeros = memory::zeros(self.ratio.len());
        let mut before = zeros.as_slice();
        vectorized!(_ => for row in rows {
            for ((x, before), (ratio, gain)) in row.iter_mut().zip(before).zip(self.ratio.iter().zip(&self.gain)) {
                *x = ratio * before + gain * *x;
            }
            before = row;
        });
    }

    /// Each mode's value, summed over all turns of a cycle of `n` rows: x/(1 − r^n). It is 0 where λ = 0.
    fn over_cycle(&self, row: &[f64], n: f64) -> impl Iterator<Item = f64> {
        row.iter().zip(&self.decay).map(move |(&x, &decay)| match decay * n {
            0.0 => 0.0,
            40.0.. => x,
            exponent => x / -(-exponent).exp_m1(),
        })
    }

    /// Turns a recursion that started from zero into the one that started from its own end.
    fn close_cycle(&self, x: &mut [f64], downwards: bool) {
        let width = self.ratio.len();
        let end = if downwards { &x[..width] } else { &x[x.len() - width..] };
        let amplitudes =
            self.over_cycle(end, (x.len() / width) as f64).zip(&self.ratio).map(|(end, r)| end * r).collect();
        self.add_decaying(x, amplitudes, downwards);
    }

    /// Adds amplitude·r^j to the j-th row, counted from the last if `downwards`.
    fn add_decaying(&self, x: &mut [f64], mut amplitudes: Vec<f64>, downwards: bool) {
        let (width, rows) = (self.ratio.len(), x.len() / self.ratio.len());
        vectorized!(_ => for (group, amplitudes) in amplitudes.chunks_mut(MODES_AT_ONCE).enumerate() {
            let first = group * MODES_AT_ONCE;
            let alive = amplitudes.iter().zip(&self.decay[first..]).filter(|(amplitude, _)| **amplitude != 0.0);
            let slowest = alive.fold(f64::INFINITY, |slowest, (_, &decay)| slowest.min(decay));
            for j in 0..rows.min((40.0 / slowest).ceil() as usize) {
                let row = &mut x[if downwards { rows - 1 - j } else { j } * width + first..];
                for ((x, amplitude), ratio) in row.iter_mut().zip(amplitudes.iter_mut()).zip(&self.ratio[first..]) {
                    *x += *amplitude;
                    // Subnormal numbers are slow.
                    *amplitude = if amplitude.abs() < 1e-200 { 0.0 } else { *amplitude * ratio };
                }
            }
        });
    }

    fn divide_by_roots(&self, first: &Transform, x: &mut [f64]) {
        vectorized!(_ => for (mode, row) in x.chunks_exact_mut(self.ratio.len()).enumerate() {
            let own = first.eigenvalue(mode);
            for (x, eigenvalue) in row.iter_mut().zip(&self.eigenvalues) {
                *x = if own + eigenvalue > 0.0 { *x / (own + eigenvalue).sqrt() } else { 0.0 };
            }
        });
    }
}

fn accumulate<'a>(values: impl Iterator<Item = &'a mut f64>) {
    values.fold(0.0, |total, value| (*value += total, *value).1);
}

/// e^(−x), or 0 where that is below rounding.
fn fade(x: f64) -> f64 {
    if x < 40.0 { (-x).exp() } else { 0.0 }
}
