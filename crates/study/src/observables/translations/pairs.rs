//! What a correlation compares at two vertices, and its mean over all pairs at a displacement.
//!
//! For spins that is σ·σ′ = (|σ|² + |σ′|²)/2 − |σ − σ′|²/2. Only the last term is in single precision, so the rounding
//! is on the fluctuations, however cold the field.

use super::Torus;
use cablefield_bridge::Angle;
use cablefield_explore::Clusters;
use cablefield_graph::Vertex;
use cablefield_numerics::vector::{sum_of_versines, versines_and_sines};
use cablefield_numerics::{inner_product, memory, sum_of, vectorized};
use cablefield_sample::{Kind, State};

pub enum Pairs<'a> {
    /// cos k(θ − θ′), with this k.
    Angles(&'a [Angle], u32),
    /// σ·σ′.
    Spins(&'a Components),
    /// Whether two vertices have one label, which is not [`Clusters::NONE`].
    Labels(&'a [u32]),
}

/// The components of each spin, less a constant.
pub struct Components {
    pub parts: Vec<Vec<f32>>,
    /// The mean of |σ|².
    mean_square: f64,
}

impl Pairs<'_> {
    /// The number of calls of [`Pairs::at`] that take as long as [`Pairs::at_all`].
    pub fn most_passes(&self) -> usize {
        if let Self::Labels(_) = self { 512 } else { 32 }
    }

    /// The mean at one displacement.
    pub fn at(&self, torus: &Torus, displacement: Vertex) -> f64 {
        let vertices = torus.vertex_count() as f64;
        match *self {
            Self::Angles(angles, rate) => {
                1.0 - sum_of_versines(angles, &torus.translated(angles, displacement), rate) / vertices
            }
            Self::Spins(Components { parts, mean_square }) => {
                let squares = |part: &Vec<f32>| {
                    sum_of(part, &torus.translated(part, displacement), |own, other| f64::from(own - other).powi(2))
                };
                mean_square - parts.iter().map(squares).sum::<f64>() / (2.0 * vertices)
            }
            Self::Labels(labels) => {
                let others = torus.translated(labels, displacement);
                let is_joined = |(&own, &other): (&u32, &u32)| u32::from((own == other) & (own != Clusters::NONE));
                f64::from(vectorized!(_ => labels.iter().zip(&others).map(is_joined).fold(0, u32::wrapping_add)))
                    / vertices
            }
        }
    }

    /// The mean at every displacement.
    pub fn at_all(&self, torus: &Torus) -> Vec<f64> {
        match *self {
            Self::Angles(angles, rate) => Components::of_angles(angles, rate).correlations(torus),
            Self::Spins(components) => components.correlations(torus),
            Self::Labels(labels) => joined_shares(torus, labels),
        }
    }
}

impl Components {
    /// Those of (cos kθ, sin kθ).
    pub fn of_angles(angles: &[Angle], rate: u32) -> Self {
        Self { parts: versines_and_sines(angles, angles[0], rate).into(), mean_square: 1.0 }
    }

    /// Those of the spins that add up to M.
    pub fn of_spins(state: State) -> Self {
        match state {
            State::Angles(angles) => Self::of_angles(angles, 1),
            State::Vectors(parts) => {
                Self { parts: parts.iter().map(|part| from_first(part)).collect(), mean_square: 1.0 }
            }
            State::Heights(heights) => {
                let mean_square = inner_product(heights, heights) / heights.len() as f64;
                Self { parts: vec![from_first(heights)], mean_square }
            }
            State::States(states, kind) => Self::of_states(states, kind),
        }
    }

    /// Heights, whose correlation is then −(h − h′)²/2 alone.
    pub fn of_differences(heights: &[f64]) -> Self {
        Self { parts: vec![from_first(heights)], mean_square: 0.0 }
    }

    /// The q colours are the corners of a simplex, √(q/(q − 1))·(e_c − 1/q), and a vacant spin is 0.
    fn of_states(states: &[u8], kind: Kind) -> Self {
        let is_colour: Vec<bool> = kind.states().map(|state| !kind.is_vacant(state)).collect();
        let colours: Vec<usize> = (0..is_colour.len()).filter(|&state| is_colour[state]).collect();
        let q = colours.len() as f64;
        let coordinate = |state: usize, colour: usize| match is_colour[state] {
            false => 0.0,
            true if q == 1.0 => 1.0,
            true => ((f64::from(state == colour) - 1.0 / q) * (q / (q - 1.0)).sqrt()) as f32,
        };
        let part = |&colour: &usize| {
            let table: Vec<f32> = (0..is_colour.len()).map(|state| coordinate(state, colour)).collect();
            memory::collect(states.iter().map(|&state| table[usize::from(state)]))
        };
        let coloured = states.iter().filter(|&&state| is_colour[usize::from(state)]).count();
        Self { parts: colours.iter().map(part).collect(), mean_square: coloured as f64 / states.len() as f64 }
    }

    fn correlations(&self, torus: &Torus) -> Vec<f64> {
        let mut values = torus.fourier.variogram(&torus.fourier.power(&self.parts));
        values.iter_mut().for_each(|value| *value = self.mean_square - *value);
        values
    }
}

/// Each value less the first, in single precision.
fn from_first(values: &[f64]) -> Vec<f32> {
    memory::collect(values.iter().map(|value| (value - values[0]) as f32))
}

/// For each displacement, the share of its pairs that are in one cluster. Small clusters count their pairs one by one,
/// and large ones by transforms.
fn joined_shares(torus: &Torus, labels: &[u32]) -> Vec<f64> {
    let vertices = labels.len();
    let mut members = memory::collect((0..vertices).filter(|&vertex| labels[vertex] != Clusters::NONE));
    members.sort_unstable_by_key(|&vertex| labels[vertex]);
    let mut counts: Vec<f64> = memory::zeros(vertices);
    for cluster in members.chunk_by(|&a, &b| labels[a] == labels[b]) {
        if cluster.len().pow(2) <= vertices {
            for &from in cluster {
                cluster.iter().for_each(|&to| counts[torus.displacement(from, to)] += 1.0);
            }
            continue;
        }
        let mut indicator: Vec<f32> = memory::zeros(vertices);
        cluster.iter().for_each(|&vertex| indicator[vertex] = 1.0);
        let variogram = torus.fourier.variogram(&torus.fourier.power(&[indicator]));
        for (count, leaving) in counts.iter_mut().zip(variogram) {
            *count += (cluster.len() as f64 - leaving * vertices as f64).round();
        }
    }
    counts.iter_mut().for_each(|count| *count /= vertices as f64);
    counts
}
