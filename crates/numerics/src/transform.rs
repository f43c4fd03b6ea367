//! The eigenbases of the second difference on a line of n sites, by one complex FFT each.
//!
//! The transforms are real, so one pass over complex numbers serves two lines: the real and the imaginary parts.

use crate::columns::Columns;
use crate::{memory, threads, vectorized};
use rustfft::{Fft, FftPlanner, num_complex::Complex64};
use std::f64::consts::PI;
use std::sync::Arc;

/// What holds at the two ends of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    /// They are zero: the sine transform DST-I of the sites between. The first and last mode are zero too.
    Fixed,
    /// They are free: the cosine transform DCT-II.
    Free,
    /// They are neighbours: Hartley's transform.
    Joined,
    /// The first is zero and the last is free: the sine transform DST-V, with every other site negated. The first mode
    /// is zero too.
    FirstFixed,
    /// The same, seen from the other end.
    LastFixed,
}

/// An orthonormal transform between sites and modes.
pub struct Transform {
    ends: Ends,
    sites: usize,
    fft: Arc<dyn Fft<f64>>,
    /// e^{iπj/N} for fixed ends and e^{−iπj/2N} for free ones, N being the length of the FFT.
    phases: Vec<Complex64>,
}

/// Working space, which grows to fit.
#[derive(Default)]
pub struct Scratch {
    line: Vec<Complex64>,
    work: Vec<Complex64>,
    spectrum: Vec<Complex64>,
    fft: Vec<Complex64>,
}

#[inline(always)]
fn times_i(z: Complex64) -> Complex64 {
    Complex64::new(-z.im, z.re)
}

impl Transform {
    /// Plans the transform of a line of `sites` sites, of which at least one is not fixed.
    pub fn new(ends: Ends, sites: usize) -> Self {
        let n = match ends {
            Ends::Fixed => sites - 1,
            Ends::Free | Ends::Joined => sites,
            Ends::FirstFixed | Ends::LastFixed => 2 * sites - 1,
        };
        let step = if ends == Ends::Fixed { PI } else { -PI / 2.0 } / n as f64;
        let phases = memory::collect((0..n).map(|j| Complex64::cis(step * j as f64)));
        // For an awkward length, the plan holds a few tables that are up to four times as long.
        memory::make_sure_of(200.0 * n as f64, "the transform along a side");
        Self { ends, sites, fft: FftPlanner::new().plan_fft_forward(n), phases }
    }

    /// The number of sites, and of modes.
    pub fn sites(&self) -> usize {
        self.sites
    }

    /// The eigenvalue of 2 − (shift left) − (shift right) on a mode; infinite on one that is held at zero.
    pub fn eigenvalue(&self, mode: usize) -> f64 {
        let (k, n) = (mode as f64, self.sites as f64);
        let half_angle = match self.ends {
            Ends::Fixed if mode == 0 || mode + 1 == self.sites => return f64::INFINITY,
            Ends::Fixed => k / (2.0 * (n - 1.0)),
            Ends::Free => k / (2.0 * n),
            Ends::Joined => k.min(n - k) / n,
            Ends::FirstFixed | Ends::LastFixed if mode == 0 => return f64::INFINITY,
            Ends::FirstFixed | Ends::LastFixed => (n - k - 0.5) / (2.0 * n - 1.0),
        };
        (2.0 * (PI * half_angle).sin()).powi(2)
    }

    /// Transforms every line of `values`, which is an array of shape (any, sites, `stride`), along its middle axis.
    pub fn apply(&self, values: &mut [f64], stride: usize, to_modes: bool, scratch: &mut Scratch) {
        if stride == 1 {
            self.apply_to_rows(values, to_modes, scratch);
        } else {
            for plane in values.chunks_mut(self.sites * stride) {
                self.apply_to_columns(Columns::all(plane, stride), to_modes, scratch);
            }
        }
    }

    /// As [`Transform::apply`], shared among threads.
    pub fn apply_by_threads(&self, values: &mut [f64], stride: usize, to_modes: bool) {
        let (size, plane) = (values.len(), self.sites * stride);
        if stride > 1 && size == plane {
            threads::map_with(size, Columns::strips(values, stride, 2), Scratch::default, |scratch, strip| {
                self.apply_to_columns(strip, to_modes, scratch);
            });
        } else {
            // An even number of planes, since lines are transformed in pairs.
            let pieces = values.chunks_mut(2 * plane * 4096usize.div_ceil(plane));
            threads::map_with(size, pieces, Scratch::default, |scratch, piece| {
                self.apply(piece, stride, to_modes, scratch)
            });
        }
    }

    /// Makes `scratch` fit, and lends its room for so many pairs of lines.
    fn take_lines(&self, pairs: usize, scratch: &mut Scratch) -> Vec<Complex64> {
        let resize = |values: &mut Vec<Complex64>, len: usize| {
            memory::reserve(values, len.saturating_sub(values.len()));
            values.resize(len, Complex64::ZERO);
        };
        resize(&mut scratch.line, self.sites * pairs);
        resize(&mut scratch.work, self.fft.len());
        resize(&mut scratch.spectrum, self.fft.len());
        resize(&mut scratch.fft, self.fft.get_outofplace_scratch_len());
        std::mem::take(&mut scratch.line)
    }

    fn apply_to_rows(&self, values: &mut [f64], to_modes: bool, scratch: &mut Scratch) {
        let n = self.sites;
        let mut lines = self.take_lines(1, scratch);
        vectorized!(_ => for start in (0..values.len()).step_by(2 * n) {
            // The next pair comes from memory while this one is transformed.
            (0..n.min(2048) / 4).for_each(|line| memory::prefetch(values, start + 2 * n + 8 * line));
            let end = values.len().min(start + 2 * n);
            let pair = &mut values[start..end];
            let (first, second) = pair.split_at_mut(n);
            let partner = if second.is_empty() { &*first } else { &*second };
            lines.iter_mut().zip(first.iter().zip(partner)).for_each(|(z, (&re, &im))| *z = Complex64::new(re, im));
            self.apply_to_pair(&mut lines, to_modes, scratch);
            first.iter_mut().zip(&lines).for_each(|(value, z)| *value = z.re);
            second.iter_mut().zip(&lines).for_each(|(value, z)| *value = z.im);
        });
        scratch.line = lines;
    }

    fn apply_to_columns(&self, mut plane: Columns, to_modes: bool, scratch: &mut Scratch) {
        // Neighbouring columns share cache lines, so this many pairs are gathered together.
        const GATHERED: usize = 8;
        let n = self.sites;
        let width = plane.range().len();
        let mut lines = self.take_lines(GATHERED, scratch);
        vectorized!(_ => for start in (0..width).step_by(2 * GATHERED) {
            let columns = start..width.min(start + 2 * GATHERED);
            let used = columns.len().div_ceil(2);
            for (j, row) in plane.rows().enumerate() {
                let (pairs, odd) = row[columns.clone()].as_chunks::<2>();
                lines[j..].iter_mut().step_by(n).zip(pairs).for_each(|(z, &[re, im])| *z = Complex64::new(re, im));
                if let [value] = odd {
                    lines[(used - 1) * n + j] = value.into();
                }
            }
            for line in lines.chunks_exact_mut(n).take(used) {
                self.apply_to_pair(line, to_modes, scratch);
            }
            for (j, row) in plane.rows().enumerate() {
                let (pairs, odd) = row[columns.clone()].as_chunks_mut::<2>();
                lines[j..].iter().step_by(n).zip(pairs).for_each(|(z, pair)| *pair = [z.re, z.im]);
                if let [value] = odd {
                    *value = lines[(used - 1) * n + j].re;
                }
            }
        });
        scratch.line = lines;
    }

    #[inline(always)]
    fn apply_to_pair(&self, line: &mut [Complex64], to_modes: bool, scratch: &mut Scratch) {
        let n = self.fft.len();
        let (work, spectrum, phases) = (&mut scratch.work[..n], &mut scratch.spectrum[..n], &self.phases[..n]);
        let mut fft = |input: &mut [Complex64], output: &mut [Complex64]| {
            self.fft.process_outofplace_with_scratch(input, output, &mut scratch.fft);
        };
        let (unit, scale) = ((1.0 / n as f64).sqrt(), (0.5 / n as f64).sqrt());
        // Makhoul's ordering: the even sites forwards, then the odd ones backwards.
        let makhoul = |j: usize| if j.is_multiple_of(2) { j / 2 } else { n - 1 - j / 2 };
        match (self.ends, to_modes) {
            (Ends::Fixed, _) => {
                // The odd part of the line gives the even modes; its even part, times a sine, the steps between odd ones.
                work[0] = Complex64::ZERO;
                line[0] = Complex64::ZERO;
                line[n] = Complex64::ZERO;
                let line = &mut line[1..n];
                let pairs = line.iter().zip(line.iter().rev());
                for ((y, phase), (&f, &mirrored)) in work[1..].iter_mut().zip(&phases[1..]).zip(pairs) {
                    *y = (f + mirrored) * (phase.im * scale) + (f - mirrored) * (0.5 * scale);
                }
                fft(work, spectrum);
                let mut odd = spectrum[0];
                line[0] = odd;
                let (modes, last) = line[1..].as_chunks_mut::<2>();
                for (modes, (&z, &mirrored)) in modes.iter_mut().zip(spectrum[1..].iter().zip(spectrum.iter().rev())) {
                    odd += z + mirrored;
                    *modes = [times_i(z - mirrored), odd];
                }
                if let [mode] = last {
                    *mode = times_i(spectrum[n / 2] - spectrum[n / 2 + 1]);
                }
            }
            (Ends::Joined, _) => {
                fft(line, spectrum);
                line[0] = spectrum[0] * unit;
                for (mode, (&z, &mirrored)) in line[1..].iter_mut().zip(spectrum[1..].iter().zip(spectrum.iter().rev()))
                {
                    *mode = (z + mirrored + times_i(z - mirrored)) * (0.5 * unit);
                }
            }
            (Ends::Free, true) => {
                (0..n).for_each(|j| work[makhoul(j)] = line[j]);
                fft(work, spectrum);
                line[0] = spectrum[0] * unit;
                (1..n).for_each(|k| line[k] = (phases[k] * spectrum[k] + phases[k].conj() * spectrum[n - k]) * scale);
            }
            (Ends::Free, false) => {
                work[0] = line[0] * unit;
                (1..n).for_each(|k| work[k] = phases[k] * (line[k] + times_i(line[n - k])) * scale);
                fft(work, spectrum);
                (0..n).for_each(|j| line[j] = spectrum[makhoul(j)]);
            }
            (Ends::FirstFixed | Ends::LastFixed, _) => {
                let face_the_fixed_end = |line: &mut [Complex64]| {
                    if self.ends == Ends::LastFixed {
                        line.reverse();
                    }
                };
                let alternate = |line: &mut [Complex64]| line.iter_mut().step_by(2).for_each(|z| *z = -*z);
                if to_modes {
                    face_the_fixed_end(line);
                    alternate(line);
                }
                // The FFT of an odd sequence is −2i times its sum with sines.
                work[0] = Complex64::ZERO;
                let (ahead, behind) = work[1..].split_at_mut(n / 2);
                ahead.copy_from_slice(&line[1..]);
                behind.iter_mut().zip(ahead.iter().rev()).for_each(|(mirrored, &z)| *mirrored = -z);
                fft(work, spectrum);
                line.iter_mut().zip(&*spectrum).for_each(|(mode, &z)| *mode = times_i(z) * unit);
                line[0] = Complex64::ZERO;
                if !to_modes {
                    alternate(line);
                    face_the_fixed_end(line);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Key;

    #[test]
    fn each_transform_is_orthonormal_and_diagonalises_the_second_difference() {
        for ends in [Ends::Fixed, Ends::Free, Ends::Joined, Ends::FirstFixed, Ends::LastFixed] {
            for (n, stride) in [(1, 1), (2, 3), (3, 1), (8, 19), (12, 2), (37, 1), (100, 1)] {
                let (n, fixed) = match ends {
                    Ends::Fixed => (n + 2, vec![0, n + 1]),
                    Ends::FirstFixed => (n + 1, vec![0]),
                    Ends::LastFixed => (n + 1, vec![n]),
                    Ends::Free | Ends::Joined => (n, vec![]),
                };
                let (transform, mut rng) = (Transform::new(ends, n), Key::new(1).stream());
                let held = |i: usize| fixed.contains(&(i / stride % n));
                let x: Vec<f64> = (0..3 * n * stride).map(|i| if held(i) { 0.0 } else { rng.normal() }).collect();
                let neighbour = |i: usize, step: isize| {
                    let j = (i / stride % n) as isize;
                    let at = |j2: isize| x[(i as isize + (j2 - j) * stride as isize) as usize];
                    match ends {
                        Ends::Joined => at((j + step).rem_euclid(n as isize)),
                        _ => at((j + step).clamp(0, n as isize - 1)),
                    }
                };
                let mut y = x.clone();
                transform.apply(&mut y, stride, true, &mut Scratch::default());
                let norm = |v: &[f64]| v.iter().map(|x| x * x).sum::<f64>();
                assert!((norm(&y) / norm(&x) - 1.0).abs() < 1e-13, "{ends:?} {n}");
                y.iter_mut().enumerate().for_each(|(i, y)| *y *= transform.eigenvalue(i / stride % n).min(4.0));
                transform.apply(&mut y, stride, false, &mut Scratch::default());
                for i in (0..x.len()).filter(|&i| !held(i)) {
                    assert!((y[i] - (2.0 * x[i] - neighbour(i, 1) - neighbour(i, -1))).abs() < 1e-11, "{ends:?} {n}");
                }
            }
        }
    }
}
