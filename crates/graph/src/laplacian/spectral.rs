//! The Laplacian of a box, cylinder or torus: transforms along all axes but the first, and a [`Recursion`] along that one.

use super::Noise;
use super::host::{Host, coordinates};
use super::images::Images;
use super::recursion::Recursion;
use cablefield_numerics::transform::{Ends, Scratch, Transform};
use cablefield_numerics::{add_normals, memory, sum, threads, vectorized};
use std::f64::consts::PI;
use std::ops::Range;
use std::sync::OnceLock;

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
    /// λ, for each mode of the other axes.
    eigenvalues: Vec<f64>,
    /// On a triangular lattice, the sine and cosine of half the wave number of the modes from 1 to below the middle.
    half_steps: Option<Vec<(f64, f64)>>,
    /// The site that is held if no face is, with its coordinates.
    anchor: Option<(usize, Vec<u32>)>,
    images: OnceLock<Images>,
}

enum FirstAxis {
    /// Both its ends are fixed, or they are joined.
    Recursive(Recursion),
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
            ends @ (Ends::Fixed | Ends::Joined) => {
                FirstAxis::Recursive(Recursion::new(&eigenvalues, ends == Ends::Joined))
            }
            Ends::Free if others.is_empty() => FirstAxis::Walk,
            ends => FirstAxis::Free(Transform::new(ends, sides[0])),
        };
        Self {
            anchor: anchor.map(|site| (site, coordinates(&sides, [site]))),
            ends: axes.iter().map(|axis| axis.ends).collect(),
            sides,
            unit,
            first,
            others,
            eigenvalues,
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
        let mut recursion = Recursion::new(&eigenvalues, false);
        recursion.gain.iter_mut().zip(&half_angles).for_each(|(gain, &half)| *gain /= coupling(half).sqrt());
        let half_steps = Some(memory::collect(half_angles[1..columns.div_ceil(2)].iter().map(|half| half.sin_cos())));
        Self { eigenvalues, first: FirstAxis::Recursive(recursion), half_steps, ..Self::new(&axes, None) }
    }

    /// Transforms the rows that are not zero, or else back those that have `wanted` sites or the anchor.
    fn transform_rows(&self, x: &mut [f64], to_modes: bool, wanted: &Range<usize>) {
        let row = self.eigenvalues.len();
        // An even number of rows, since lines are transformed in pairs.
        let rows = if self.others.len() == 1 { (8192 / row).max(1).next_multiple_of(2) } else { (8192 / row).max(1) };
        let size = x.len();
        let pieces = x.chunks_mut(rows * row).zip((0..).step_by(rows * row));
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
        vectorized!(_ => for row in rows.chunks_exact_mut(self.eigenvalues.len()).skip(1).step_by(2) {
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
        match &self.first {
            FirstAxis::Free(transform) => {
                transform.apply_by_threads(x, self.eigenvalues.len(), true);
                self.divide_by_roots(transform, x);
            }
            FirstAxis::Walk => accumulate(x.iter_mut()),
            FirstAxis::Recursive(recursion) => recursion.go_up(x),
        }
    }

    fn second_half(&self, x: &mut [f64]) {
        match &self.first {
            FirstAxis::Free(transform) => {
                self.divide_by_roots(transform, x);
                transform.apply_by_threads(x, self.eigenvalues.len(), false);
            }
            FirstAxis::Walk => accumulate(x.iter_mut().rev()),
            FirstAxis::Recursive(recursion) => recursion.go_down(x),
        }
    }

    fn divide_by_roots(&self, first: &Transform, x: &mut [f64]) {
        threads::map(x.len(), x.chunks_exact_mut(self.eigenvalues.len()).enumerate(), |(mode, row)| {
            let own = first.eigenvalue(mode);
            vectorized!(_ => for (x, eigenvalue) in row.iter_mut().zip(&self.eigenvalues) {
                *x = if own + eigenvalue > 0.0 { *x / (own + eigenvalue).sqrt() } else { 0.0 };
            });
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
                threads::for_each_piece(x, |_, x| x.iter_mut().for_each(|charge| *charge /= self.unit));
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
            threads::for_each_piece(x, |_, x| vectorized!(_ => x.iter_mut().for_each(|x| *x -= level)));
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
