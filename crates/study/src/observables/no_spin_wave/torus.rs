//! All translations of a torus.
//!
//! The correlation at r is K(r) = exp(−R(r)/2β) times that of e^{iv}. With P the power of e^{iv} and K̂ the transform
//! of K, the structure factor is then a fixed sum, of which χ is the case k = 0:
//!
//! ```text
//! S(k) = K̂(k) − Σ_q P(q) [K̂(k) − (K̂(q + k) + K̂(q − k))/2] / V².
//! ```

use super::{Cosine, LEAST_FACTOR, eigenvalues, is_wanted, moved_by, thinned};
use crate::layout::Quantity;
use crate::observables::local::Local;
use crate::observables::translations::{self, Pairs, Reading, Torus};
use crate::observables::unseen::{Unseen, vortices};
use crate::observables::{Estimator, Reads, Setting};
use cablefield_graph::Vertex;
use cablefield_numerics::{memory, sum_of};
use std::f64::consts::PI;
use std::sync::Arc;

/// The least vortex must cost this much for χ to gain, in two dimensions and in more: that is β = 0.68 and 0.365. In the
/// heat the update's clusters estimate it better.
const LEAST_COSTS: [f64; 2] = [6.7, 4.8];

/// The estimator of cos k(θ_x − θ_y), or of the vortex factor, for a reading, if it is Villain's.
pub fn correlation_on_torus(
    setting: &Setting,
    local: Local,
    reading: Arc<Reading>,
    plain: &[Quantity],
) -> Option<Estimator> {
    let cosine = Cosine::of(local)?;
    let rate = cosine.rate;
    let free = FreeField::new(setting)?;
    let mut quantities = Vec::new();
    for (shell, plain) in plain.iter().enumerate() {
        let displacements = reading.displacements_of(shell);
        let resistance = displacements.iter().map(|&r| free.resistances[r]).fold(0.0, f64::max);
        if cosine.factor(resistance, free.beta) < LEAST_FACTOR {
            return None;
        }
        let share = displacements.iter().map(|&r| free.torus.share_of_sides(r)).fold(0.0, f64::max);
        let turn = 2.0 * PI * f64::from(rate) * share;
        let events = free.events(vortices::effect_of_pairs(rate, resistance), (turn * turn / 2.0).min(2.0));
        quantities.push(moved_by(events, plain));
    }
    let factors = free.factors_of(cosine);
    let estimator = Estimator::new(quantities, Reads::Spins, move |snapshot, rows| {
        reading.push(&Pairs::Angles(snapshot.vortex_part()?, rate), |r| factors[r], rows);
        Ok(())
    });
    Some(thinned(setting, estimator))
}

/// The free field that is Villain's spin wave on a torus.
pub struct FreeField {
    torus: Torus,
    beta: f64,
    /// R at each displacement.
    resistances: Vec<f64>,
}

/// The sum that gives S at some momenta, in their mean.
struct Mode {
    /// Its value with no vortices.
    free: f64,
    weights: Vec<f32>,
}

impl Mode {
    fn at(&self, power: &[f32]) -> f64 {
        self.free - sum_of(power, &self.weights, |power, weight| f64::from(power) * f64::from(weight))
    }
}

impl FreeField {
    /// It is there if the spin wave is to be integrated out, and the torus is invariant and has unit edges, which the
    /// chances of its vortices assume.
    pub fn new(setting: &Setting) -> Option<Self> {
        if !is_wanted(setting)
            || !translations::are_differences_invariant(setting)
            || setting.graph().unit_lattice().is_none()
            || setting.graph().vertex_count() < 2
        {
            return None;
        }
        translations::make_sure_of_room(setting, 40.0);
        let torus = Torus::new(setting.graph());
        let mut green = eigenvalues(torus.lattice().sides(), |mode, side| 2.0 * PI * mode as f64 / side as f64);
        green[1..].iter_mut().for_each(|eigenvalue| *eigenvalue = eigenvalue.recip());
        torus.fourier.cosine_transform(&mut green);
        let resistances = memory::collect(green.iter().map(|own| 2.0 * (green[0] - own) / green.len() as f64));
        Some(Self { torus, beta: setting.model.beta(), resistances })
    }

    /// K at each displacement.
    pub fn factors(&self) -> Vec<f64> {
        self.factors_of(Cosine::of_angle(1))
    }

    fn factors_of(&self, cosine: Cosine) -> Vec<f64> {
        memory::collect(self.resistances.iter().map(|&resistance| cosine.factor(resistance, self.beta)))
    }

    /// K̂. It is K − 1 that is transformed, which keeps its digits in the cold.
    fn transform(&self) -> Vec<f64> {
        let mut values = memory::collect(self.resistances.iter().map(|own| (-own / (2.0 * self.beta)).exp_m1()));
        self.torus.fourier.cosine_transform(&mut values);
        values[0] += values.len() as f64;
        values
    }

    /// The strides of the axes that have edges between different vertices.
    fn strides(&self) -> impl Iterator<Item = Vertex> + '_ {
        self.torus.axes().filter(|&(side, _)| side >= 2).map(|(_, stride)| stride)
    }

    fn neighbour_resistance(&self) -> f64 {
        self.strides().map(|stride| self.resistances[stride]).fold(0.0, f64::max)
    }

    /// The events of a mean over all translations, in which every edge has an equal share of the `total` of the pairs.
    fn events(&self, total: f64, size_of_winding: f64) -> [Unseen; 2] {
        let largest = total / self.torus.vertex_count() as f64;
        [
            vortices::pairs(self.beta, self.neighbour_resistance(), largest, total),
            vortices::winding(self.beta, self.torus.lattice().sides(), size_of_winding),
        ]
    }

    /// The `total` of the pairs for S(k). They act as a rise of 1/β, which lowers K, and raises S in proportion for k ≠ 0.
    fn effect_on_modes(&self, has_momentum: bool) -> f64 {
        let greatest = self.resistances.iter().copied().fold(0.0, f64::max);
        vortices::effect_of_pairs(1, greatest + 2.0 * self.beta * f64::from(has_momentum))
    }

    fn mode(&self, transform: &[f64], momenta: &[Vertex]) -> Mode {
        let free = transform[momenta[0]];
        let mut shifted: Vec<f64> = memory::zeros(transform.len());
        for signed in momenta.iter().flat_map(|&k| [k, self.torus.displacement(k, 0)]) {
            shifted.iter_mut().zip(self.torus.translated(transform, signed)).for_each(|(sum, own)| *sum += own);
        }
        let weight = |sum: &f64| (free - sum / (2 * momenta.len()) as f64) / (transform.len() as f64).powi(2);
        let mut weights = memory::collect(shifted.iter().map(|sum| weight(sum) as f32));
        weights[0] = 0.0;
        Mode { free, weights }
    }

    /// The estimator of χ, if it wins.
    pub fn susceptibility(self, setting: &Setting, plain: &Quantity) -> Option<Estimator> {
        let cost = 2.0 * PI * PI * self.beta * (1.0 - self.neighbour_resistance());
        if cost < LEAST_COSTS[usize::from(self.strides().count() > 2)] {
            return None;
        }
        let quantity = moved_by(self.events(self.effect_on_modes(false), 1.0), plain);
        let zero = self.mode(&self.transform(), &[0]);
        let torus = self.torus;
        let estimator =
            Estimator::single(quantity, Reads::Spins, move |snapshot| Ok([zero.at(snapshot.vortex_power(&torus)?)]));
        Some(thinned(setting, estimator))
    }

    /// The estimator of ξ, whose row is S at 0 and at the lowest momentum. A relative change ε of their ratio changes ξ
    /// by ε/2 over 1 − S(k)/χ, and a winding moves all of χ to that momentum.
    pub fn correlation_length(self, setting: &Setting, plain: &Quantity) -> Estimator {
        let transform = self.transform();
        let zero = self.mode(&transform, &[0]);
        let lowest = self.mode(&transform, &self.torus.strides_like_first());
        let gain = 0.5 / (1.0 - lowest.free / zero.free);
        let events = self.events(gain * self.effect_on_modes(true), gain * zero.free / lowest.free);
        let torus = self.torus;
        let estimator = Estimator::single(moved_by(events, plain), Reads::Spins, move |snapshot| {
            let power = snapshot.vortex_power(&torus)?;
            Ok([zero.at(power), lowest.at(power)])
        });
        thinned(setting, estimator)
    }

    /// The estimator of S at these momenta, with its events. A winding gives each the S of a neighbour.
    pub fn for_structure_factor(&self, setting: &Setting, momenta: &[Vertex], plain: Estimator) -> Estimator {
        let transform = self.transform();
        let quantity = |(&k, plain): (&Vertex, &Quantity)| {
            let steps = self.strides().flat_map(|stride| [stride, self.torus.displacement(stride, 0)]);
            let greatest = steps.map(|step| transform[self.torus.displacement(step, k)]).fold(0.0, f64::max);
            moved_by(self.events(self.effect_on_modes(k != 0), (greatest / transform[k]).max(1.0)), plain)
        };
        let quantities = momenta.iter().zip(&plain.quantities).map(quantity).collect();
        thinned(setting, Estimator { quantities, ..plain })
    }
}
