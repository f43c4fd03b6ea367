//! The Laplacian of a box, cylinder or torus: transforms along all axes but the first, and a recursion along that one.
//!
//! Along the first axis, a mode of the others with eigenvalue λ obeys (2 + λ − S − S⁻¹)x = b, S being the shift.
//! That operator is (1 − rS)(1 − rS⁻¹)/r with r + 1/r = 2 + λ, so it is inverted by one recursion up the rows and one
//! down, and white noise put in between comes out with the right covariance. What the recursions get wrong at the
//! ends is a multiple of r^j, which is added afterwards.

use super::Noise;
use super::host::{Host, coordinates};
use super::images::Images;
use cablefield_numerics::transform::{Ends, Scratch, Transform};
use cablefield_numerics::{add_normals, memory, sum, threads, vectorized};
use std::f64::consts::PI;
use std::ops::Range;
use std::sync::OnceLock;

/// Modes are corrected this many at a time, until all of them have died out.
const MODES_AT_ONCE: usize = 64;

/// One axis of a box.
pub(super) struct Axis {
    pub ends: Ends,
    pub sites: usize,
    /// Those of an edge along it, as [`conductances`](super::conductances) gives them.
    pub conductances: [f64; 2],
}

pub(super) struct Spectral {
    sides: Vec<usize>,
    ends: Vec<Ends>,
    /// The conductance along the first axis, which is the unit of the rest.
    unit: f64,
    first: FirstAxis,
    /// The other axes, with their strides.
    others: Vec<(Transform, usize)>,
    /// For each mode of the other axes: λ, and −ln r, r and √r.
    eigenvalues: Vec<f64>,
    decay: Vec<f64>,
    ratio: Vec<f64>,
    gain: Vec<f64>,
    /// On a triangular lattice, the sine and cosine of half the wave number of the modes from 1 to below the middle.
    half_steps: Option<Vec<(f64, f64)>>,
    /// The site that is held if no face is, with its coordinates.
    anchor: Option<(usize, Vec<u32>)>,
    images: OnceLock<Images>,
}

enum FirstAxis {
    Fixed,
    Joined,
    /// A free end needs corrections that depend on each other, so this axis is transformed like the others.
    Free(Transform),
    /// A path with free ends is a random walk, whose recursions need no correction.
    Walk,
}

impl Spectral {
    /// The solver of a box. With no mass and no fixed end, it must have an anchor.
    pub fn new(axes: &[Axis], anchor: Option<usize>) -> Self {
        let sides = Vec::from_iter(axes.iter().map(|axis| axis.sites));
        let unit = axes[0].conductances[0];
        let mut eigenvalues = vec![axes.iter().map(|axis| 2.0 * axis.conductances[1]).sum::<f64>() / unit];
        let mut others = Vec::new();
        for (number, axis) in axes.iter().enumerate().skip(1) {
            let transform = Transform::new(axis.ends, axis.sites);
            let strength = axis.conductances[0] / unit;
            let own: Vec<f64> = memory::collect((0..axis.sites).map(|mode| strength * transform.eigenvalue(mode)));
            eigenvalues = memory::collect(eigenvalues.iter().flat_map(|total| own.iter().map(move |own| total + own)));
            others.push((transform, sides[number + 1..].iter().product()));
        }
        let first = match axes[0].ends {
            Ends::Fixed => FirstAxis::Fixed,
            Ends::Joined => FirstAxis::Joined,
            Ends::Free if others.is_empty() => FirstAxis::Walk,
            ends => FirstAxis::Free(Transform::new(ends, sides[0])),
        };
        let [decay, ratio, gain] = recursions(&eigenvalues);
        Self {
            anchor: anchor.map(|site| (site, coordinates(&sides, [site]))),
            ends: axes.iter().map(|axis| axis.ends).collect(),
            sides,
            unit,
            first,
            others,
            eigenvalues,
            decay,
            ratio,
            gain,
            half_steps: None,
            images: OnceLock::new(),
        }
    }

    /// The solver of a triangular lattice on a cylinder, with its first and last rows held and its odd rows half a step
    /// ahead. At the wave number k, neighbouring rows are coupled by c = 2 cos(k/2), which is a factor on the operator.
    pub fn triangular([rows, columns]: [usize; 2], conductances: [f64; 2]) -> Self {
        let axes =
            [(Ends::Fixed, rows), (Ends::Joined, columns)].map(|(ends, sites)| Axis { ends, sites, conductances });
        let half_angles =
            memory::collect((0..columns).map(|mode| PI * mode.min(columns - mode) as f64 / columns as f64));
        let coupling = |half_angle: f64| (2.0 * half_angle.cos()).max(1e-30);
        let leak = 6.0 * conductances[1] / conductances[0];
        let eigenvalue =
            |&half: &f64| (leak + 4.0 * half.sin().powi(2) + 8.0 * (half / 2.0).sin().powi(2)) / coupling(half);
        let eigenvalues = memory::collect(half_angles.iter().map(eigenvalue));
        let [decay, ratio, mut gain] = recursions(&eigenvalues);
        gain.iter_mut().zip(&half_angles).for_each(|(gain, &half)| *gain /= coupling(half).sqrt());
        let half_steps = Some(memory::collect(half_angles[1..columns.div_ceil(2)].iter().map(|half| half.sin_cos())));
        Self { eigenvalues, decay, ratio, gain, half_steps, ..Self::new(&axes, None) }
    }

    /// Transforms the rows that are not zero, or else back those that have `wanted` sites or the anchor.
    fn transform_rows(&self, x: &mut [f64], to_modes: bool, wanted: &Range<usize>) {
        let row = self.ratio.len();
        // An even number of rows, since lines are transformed in pairs.
        let rows = if self.others.len() == 1 { (8192 / row).max(1).next_multiple_of(2) } else { (8192 / row).max(1) };
        let (size, pieces) = (x.len(), x.chunks_mut(rows * row).zip((0..).step_by(rows * row)));
        threads::map_with(size, pieces, Scratch::default, |scratch, (rows, start)| {
            let sites = start..start + rows.len();
            let has_anchor = self.anchor.as_ref().is_some_and(|anchor| sites.contains(&anchor.0));
            let is_wanted = has_anchor || (sites.start < wanted.end && wanted.start < sites.end);
            let is_needed = if to_modes { !is_zero(rows) } else { is_wanted };
            if !is_needed {
                return;
            }
            if !to_modes {
                self.shift_odd_rows(rows, -1.0);
            }
            // The last axis goes first, because it reads the rows into the cache in order.
            self.others.iter().rev().for_each(|(transform, stride)| transform.apply(rows, *stride, to_modes, scratch));
            if to_modes {
                self.shift_odd_rows(rows, 1.0);
            }
        });
    }

    /// On a triangular lattice, moves the odd rows by half a step: that turns each mode into its mirror image a little.
    fn shift_odd_rows(&self, rows: &mut [f64], sign: f64) {
        let Some(half_steps) = &self.half_steps else { return };
        vectorized!(_ => for row in rows.chunks_exact_mut(self.ratio.len()).skip(1).step_by(2) {
            let (modes, mirrored) = row[1..].split_at_mut(half_steps.len());
            for ((mode, mirrored), &(sin, cos)) in modes.iter_mut().zip(mirrored.iter_mut().rev()).zip(half_steps) {
                [*mode, *mirrored] = [cos * *mode + sign * sin * *mirrored, cos * *mirrored - sign * sin * *mode];
            }
        });
    }

    /// The table of the Green function. With an anchor, a charge returns evenly through all sites.
    fn images(&self) -> &Images {
        if let Some(images) = self.images.get() {
            return images;
        }
        // It is made outside the lock: a thread that waits in a solve takes up other work, which may ask for it too.
        let images = Images::new(&self.sides, &self.ends, |corner| {
            let size = self.size();
            let mut potential = memory::zeros(size);
            if self.anchor.is_some() {
                potential.fill(-(size as f64).recip());
            }
            potential[corner] += 1.0;
            self.solve(&mut potential, true, None, 0..size);
            potential
        });
        self.images.get_or_init(|| images)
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
        // A mode with λ = 0 is a random walk from the row after the last. It is tied to 0 at the first. So is one with a
        // very slight mass, whose two corrections below would cancel.
        let slowest = self.decay[0];
        if slowest == 0.0 || (matches!(self.first, FirstAxis::Fixed) && slowest * n < 1e-2) {
            let start = x[0];
            let harmonic =
                |j: f64| if slowest == 0.0 { 1.0 - j / n } else { (slowest * (n - j)).sinh() / (slowest * n).sinh() };
            x.iter_mut().step_by(width).zip(0..).for_each(|(x, j)| *x -= start * harmonic(f64::from(j)));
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

impl Host for Spectral {
    fn sides(&self) -> &[usize] {
        &self.sides
    }

    fn solve(&self, x: &mut [f64], charged: bool, noise: Option<Noise>, wanted: Range<usize>) {
        if charged {
            if self.unit != 1.0 {
                x.iter_mut().for_each(|charge| *charge /= self.unit);
            }
            if let Some((anchor, _)) = self.anchor {
                x[anchor] -= sum(x);
            }
            self.transform_rows(x, true, &wanted);
            self.first_half(x);
        }
        if let Some(Noise { scale, key }) = noise {
            add_normals(x, scale / self.unit.sqrt(), key);
        }
        self.second_half(x);
        self.transform_rows(x, false, &wanted);
        if let Some((anchor, _)) = self.anchor {
            let level = x[anchor];
            vectorized!(_ => x.iter_mut().for_each(|x| *x -= level));
        }
    }

    fn green(&self, a: &[u32], b: &[u32]) -> f64 {
        let images = self.images();
        if let Some((_, anchor)) = &self.anchor {
            let through_anchor = images.between(a, anchor) + images.between(anchor, b) - images.between(anchor, anchor);
            return images.between(a, b) - through_anchor;
        }
        if self.half_steps.is_some() && a[0] % 2 == 1 && b[0].is_multiple_of(2) {
            // The table's charge is in an odd row, so it counts from half a step ahead.
            return images.between(&[a[0], (a[1] + 1) % self.sides[1] as u32], b);
        }
        images.between(a, b)
    }
}

/// −ln r, r and √r for each λ.
fn recursions(eigenvalues: &[f64]) -> [Vec<f64>; 3] {
    let decay = memory::collect(eigenvalues.iter().map(|eigenvalue| 2.0 * (eigenvalue.sqrt() / 2.0).asinh()));
    let ratio = memory::collect(decay.iter().map(|decay| (-decay).exp()));
    let gain = memory::collect(ratio.iter().map(|r| r.sqrt()));
    [decay, ratio, gain]
}

fn is_zero(values: &[f64]) -> bool {
    values.chunks(64).all(|values| values.iter().fold(0, |bits, value| bits | value.to_bits()) == 0)
}

fn accumulate<'a>(values: impl Iterator<Item = &'a mut f64>) {
    let mut total = 0.0;
    for value in values {
        *value += total;
        total = *value;
    }
}

/// e^(−x), or 0 where that is below rounding.
fn fade(x: f64) -> f64 {
    if x < 40.0 { (-x).exp() } else { 0.0 }
}
