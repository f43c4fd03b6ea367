//! Holding a few more places of a graph that is solved already: the capacitance matrix method.
//!
//! A *pin* ties the potential at a place to a target, through a resistance that may be 0. With G the Green function
//! between the pins and R their resistances, the charges q that they bring solve
//!
//! (G + R)·q = targets − (the potential that was there).
//!
//! If that potential was a free field, and each target has a noise of variance R, then adding the potential of q gives
//! the free field of the pinned graph. That is the conditioning of a Gaussian vector on noisy observations.

use super::Noise;
use super::host::{Host, coordinates};
use super::regression::Regression;
use cablefield_numerics::dense::DenseFactor;
use cablefield_numerics::{Error, add_normals, inner_product, invalid, memory, threads, unwind, vectorized};
use std::ops::Range;
use std::sync::Arc;

/// Pins count as held once they are off by less than this share of the largest value. By the maximum principle, no other
/// place is then off by more.
const TOLERANCE: f64 = 2e-12;
const MOST_ROUNDS: usize = 6;
const MOST_STEPS: usize = 2000;

/// A tie on the potential at the first site, plus `share` times that at the second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin {
    pub sites: [usize; 2],
    pub share: f64,
    pub resistance: f64,
}

impl Pin {
    pub fn at(site: usize, resistance: f64) -> Self {
        Self { sites: [site; 2], share: 0.0, resistance }
    }

    pub fn read(&self, values: &[f64]) -> f64 {
        values[self.sites[0]] + self.share * values[self.sites[1]]
    }

    pub(super) fn charge(&self, values: &mut [f64], charge: f64) {
        values[self.sites[0]] += charge;
        values[self.sites[1]] += self.share * charge;
    }
}

/// Pins, ready to be held.
pub(super) struct Capacitance {
    pub pins: Vec<Pin>,
    /// G/(G + R) for each pin: how much of an error in its target reaches the graph.
    grips: Vec<f64>,
    inverse: Inverse,
}

enum Inverse {
    /// With the potential of each pin.
    Columns(DenseFactor, Vec<Vec<f64>>),
    Factored(DenseFactor, Arc<dyn Host>),
    /// Conjugate gradients, with a solve in each step.
    Iterated(Regression, Arc<dyn Host>),
}

/// How to invert G + R on a host.
#[derive(Clone, Copy)]
pub(super) enum Method {
    Dense,
    /// For curves in the plane.
    Compressed,
    Iterated,
}

impl Capacitance {
    /// For a very few pins: by one `solve` each, on a graph of this size.
    pub fn by_columns(pins: Vec<Pin>, size: usize, solve: impl Fn(&mut [f64])) -> Option<Self> {
        let potential = |pin: &Pin| {
            let mut column = memory::zeros(size);
            pin.charge(&mut column, 1.0);
            solve(&mut column);
            column
        };
        let columns = Vec::from_iter(pins.iter().map(potential));
        let entry = |i: usize, j: usize| pins[i].read(&columns[j]) + if i == j { pins[i].resistance } else { 0.0 };
        let factor = DenseFactor::whole(pins.len(), &entry)?;
        Some(Self { grips: grips(&pins, entry), pins, inverse: Inverse::Columns(factor, columns) })
    }

    /// By the table of a host's Green function.
    pub fn on(host: &Arc<dyn Host>, pins: Vec<Pin>, method: Method) -> Option<Self> {
        let sides = host.sides();
        let both = [0, 1].map(|end| coordinates(sides, pins.iter().map(|pin| pin.sites[end])));
        let [first, second] = both.each_ref().map(|all| memory::collect(all.chunks(sides.len())));
        let towards = |i: usize, site: &[u32]| match pins[i].share {
            0.0 => host.green(first[i], site),
            share => host.green(first[i], site) + share * host.green(second[i], site),
        };
        let entry = |i: usize, j: usize| {
            let green = match pins[j].share {
                0.0 => towards(i, first[j]),
                share => towards(i, first[j]) + share * towards(i, second[j]),
            };
            if i == j { green + pins[i].resistance } else { green }
        };
        // This makes the host's table, for which threads should not wait.
        let grips = grips(&pins, entry);
        let inverse = match method {
            Method::Dense => Inverse::Factored(DenseFactor::whole(pins.len(), &entry)?, host.clone()),
            Method::Compressed => {
                let places = memory::collect(first.iter().map(|site| [site[0].into(), site[1].into()]));
                Inverse::Factored(DenseFactor::compressed(&places, &entry)?, host.clone())
            }
            Method::Iterated => {
                Inverse::Iterated(Regression::new(sides, &first, |i| grips[i] < 0.9, entry), host.clone())
            }
        };
        Some(Self { pins, grips, inverse })
    }

    /// About how many solves it takes to [hold](Self::hold) the pins.
    pub fn solves(&self) -> f64 {
        match self.inverse {
            Inverse::Columns(..) => 0.05 * self.pins.len() as f64,
            Inverse::Factored(..) => 1.2,
            Inverse::Iterated(..) => 25.0,
        }
    }

    /// Whether that is by iteration.
    pub fn iterates(&self) -> bool {
        matches!(self.inverse, Inverse::Iterated(..))
    }

    /// The targets of the first pins, and 0 for the rest.
    fn padded(&self, targets: &[f64]) -> Vec<f64> {
        let mut all = memory::zeros(self.pins.len());
        all[..targets.len()].copy_from_slice(targets);
        all
    }

    /// Twice the energy of the potential that meets these targets, and 0 at any further pins: tᵀ(G + R)⁻¹t.
    pub fn energy(&self, targets: &[f64]) -> f64 {
        let targets = &self.padded(targets);
        // The energy's error is that of the charges, squared.
        inner_product(targets, &self.charges(targets, |_, error, energy| error <= TOLERANCE * energy))
    }

    /// Adds to a potential that of the charges which bring the pins to their targets, and any further ones to 0. If
    /// the potential has a `noise`, each resistance gets its own.
    pub fn hold(&self, values: &mut [f64], targets: &[f64], noise: Option<Noise>) {
        // The targets, less the drop across each resistance.
        let mut levels = self.padded(targets);
        if let Some(Noise { scale, key }) = noise {
            let mut normals = memory::zeros(levels.len());
            add_normals(&mut normals, scale, key.named("pins"));
            for ((level, normal), pin) in levels.iter_mut().zip(normals).zip(&self.pins) {
                *level += normal * pin.resistance.sqrt();
            }
        }
        let sizes = self
            .pins
            .iter()
            .zip(&levels)
            .zip(&self.grips)
            .map(|((pin, target), grip)| pin.read(values).abs().max(grip * target.abs()));
        let tolerance = TOLERANCE * sizes.fold(0.0, f64::max);
        let within = |gaps: &[f64], most: f64| gaps.iter().zip(&self.grips).all(|(gap, grip)| gap.abs() * grip <= most);
        for _ in 0..MOST_ROUNDS {
            let gaps = memory::collect(self.pins.iter().zip(&levels).map(|(pin, level)| level - pin.read(values)));
            if within(&gaps, tolerance) {
                // A level is known more closely than a sum of potentials is, which counts right beside a cut.
                for ((pin, &level), &grip) in self.pins.iter().zip(&levels).zip(&self.grips) {
                    if pin.share == 0.0 && grip > 0.5 {
                        values[pin.sites[0]] = level;
                    }
                }
                return;
            }
            let charges = self.charges(&gaps, |gaps, _, _| within(gaps, tolerance / 2.0));
            self.add_potential(&charges, values);
            for ((level, pin), charge) in levels.iter_mut().zip(&self.pins).zip(charges) {
                *level -= pin.resistance * charge;
            }
        }
        unwind::raise(no_convergence())
    }

    fn add_potential(&self, charges: &[f64], values: &mut [f64]) {
        let mut add = |weight: f64, potential: &[f64]| {
            threads::for_each_piece(values, |first, values| {
                let terms = values.iter_mut().zip(&potential[first..]);
                vectorized!(_ => terms.for_each(|(value, own)| *value += weight * own));
            });
        };
        match &self.inverse {
            Inverse::Columns(_, columns) => {
                charges.iter().zip(columns).for_each(|(&charge, column)| add(charge, column))
            }
            Inverse::Factored(_, host) | Inverse::Iterated(_, host) => {
                let mut potential = threads::zeros(host.size());
                self.potential(&**host, charges, &mut potential, 0..host.size());
                add(1.0, &potential);
            }
        }
    }

    fn potential(&self, host: &dyn Host, charges: &[f64], zeros: &mut [f64], wanted: Range<usize>) {
        self.pins.iter().zip(charges).for_each(|(pin, &charge)| pin.charge(zeros, charge));
        host.solve(zeros, true, None, wanted);
    }

    /// (G + R)⁻¹·gaps. An iteration asks if it `is_done`, given the gaps that are left, about the energy that is missing,
    /// and the energy so far.
    fn charges(&self, gaps: &[f64], is_done: impl Fn(&[f64], f64, f64) -> bool) -> Vec<f64> {
        let mut gaps = memory::copy(gaps);
        let (regression, host) = match &self.inverse {
            Inverse::Columns(factor, _) | Inverse::Factored(factor, _) => {
                factor.solve(&mut gaps);
                return gaps;
            }
            Inverse::Iterated(regression, host) => (regression, host),
        };
        let sites = || self.pins.iter().flat_map(|pin| pin.sites);
        let span = sites().min().unwrap_or(0)..sites().max().map_or(0, |last| last + 1);
        let mut potential = memory::zeros(host.size());
        let mut charges: Vec<f64> = memory::zeros(gaps.len());
        let mut direction: Vec<f64> = memory::zeros(gaps.len());
        let mut energy = 0.0;
        let mut before = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let guess = regression.apply(&gaps);
            let missing = inner_product(&guess, &gaps);
            if !missing.is_finite() {
                break;
            }
            if is_done(&gaps, missing, energy) {
                return charges;
            }
            direction.iter_mut().zip(guess).for_each(|(own, guess)| *own = guess + missing / before * *own);
            threads::for_each_piece(&mut potential, |_, piece| piece.fill(0.0));
            self.potential(&**host, &direction, &mut potential, span.clone());
            let drop = |(pin, charge): (&Pin, &f64)| pin.read(&potential) + pin.resistance * charge;
            let image = memory::collect(self.pins.iter().zip(&direction).map(drop));
            let length = missing / inner_product(&direction, &image);
            charges.iter_mut().zip(&direction).for_each(|(charge, own)| *charge += length * own);
            gaps.iter_mut().zip(image).for_each(|(gap, image)| *gap -= length * image);
            energy += length * missing;
            before = missing;
        }
        unwind::raise(no_convergence())
    }
}

fn grips(pins: &[Pin], entry: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    memory::collect(pins.iter().enumerate().map(|(i, pin)| 1.0 - pin.resistance / entry(i, i)))
}

fn no_convergence() -> Error {
    invalid!("the charges on the held points did not converge: the values on this graph span too many decades")
}
