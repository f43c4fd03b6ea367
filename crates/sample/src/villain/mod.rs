//! The Villain model: angles with weight Π p_t(θ_x − θ_y), p_t being the heat kernel of the circle at t = ℓ/β.

mod reflection;
mod sectors;
mod spin_wave;
mod wolff;

use crate::model::check_beta;
use crate::{Chain, Model, Start, State, Update};
use cablefield_bridge::{Angle, Bonds, Space, radians, to_angle, wrap};
use cablefield_graph::Graph;
use cablefield_numerics::{Key, Result, ensure, memory, vectorized};
use reflection::Reflector;
use spin_wave::SpinWaves;
pub use spin_wave::rises;
use std::sync::{Arc, OnceLock};
use wolff::Wolff;

/// The Villain model on a graph. Components with no boundary are free.
#[derive(Clone)]
pub struct Villain {
    graph: Graph,
    beta: f64,
    bonds: Arc<OnceLock<Bonds>>,
}

impl Villain {
    /// The model at inverse temperature `beta`. On the square lattice it is critical near 0.752.
    pub fn new(graph: &Graph, beta: f64) -> Result<Self> {
        check_beta(graph, beta)?;
        Ok(Self::on_any_lengths(graph, beta))
    }

    /// As [`Villain::new`], with no limit on the durations. The edges that a set leaves of a graph can be very short.
    #[doc(hidden)]
    pub fn on_any_lengths(graph: &Graph, beta: f64) -> Self {
        Self { graph: graph.clone(), beta, bonds: Arc::default() }
    }

    fn bonds(&self) -> &Bonds {
        self.bonds.get_or_init(|| match self.graph.lengths() {
            lengths if lengths.min == lengths.max && self.graph.edge_count() >= 256 => {
                Bonds::for_length(self.beta, lengths.min)
            }
            _ => Bonds::new(self.beta),
        })
    }
}

impl std::fmt::Debug for Villain {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Villain").field("graph", &self.graph).field("beta", &self.beta).finish_non_exhaustive()
    }
}

impl Model for Villain {
    fn name(&self) -> &'static str {
        "villain"
    }

    fn weight(&self) -> &'static str {
        "sum_n exp(-beta (theta_x - theta_y + 2 pi n)^2 / 2 length)"
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn space(&self) -> Space {
        Space::Circle
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        let (graph, vertices) = (&self.graph, self.graph.vertex_count());
        let bytes =
            if update == Update::Auto { 26.0 } else { 10.0 } * vertices as f64 + graph.edge_count() as f64 / 8.0;
        memory::require(bytes, "a Villain chain on this graph")?;
        let mut wolff = Wolff::default();
        let mut waves = if update == Update::Auto { SpinWaves::if_useful(graph, self.beta)? } else { None };
        let mut angles = memory::zeros(vertices);
        match start {
            Start::Saved(bytes) => {
                let mut words = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
                ensure!(words.len() > vertices, "the saved chain is not one of this graph");
                angles.iter_mut().zip(&mut words).for_each(|(angle, word)| *angle = word);
                waves.iter_mut().zip(words.next()).for_each(|(waves, phase)| waves.phase = phase);
                wolff.clusters_a_sweep.extend(words);
            }
            Start::Cold => angles.fill(graph.boundary().first().map_or(0, |entry| to_angle(entry.1))),
            Start::Hot(key) => {
                angles.iter_mut().zip(0..).for_each(|(angle, vertex)| *angle = key.bits(vertex) as Angle)
            }
            Start::Values(values) => {
                ensure!(values.len() == vertices, "there are {} values for {vertices} vertices", values.len());
                angles.iter_mut().zip(values).for_each(|(angle, &value)| *angle = to_angle(value));
            }
        }
        graph.boundary().iter().for_each(|&(vertex, value)| angles[vertex] = to_angle(value));
        let reflector = Reflector::new(graph);
        Ok(Box::new(VillainChain { model: self.clone(), angles, update, reflector, waves, wolff }))
    }
}

struct VillainChain {
    model: Villain,
    angles: Vec<Angle>,
    update: Update,
    reflector: Reflector,
    waves: Option<SpinWaves>,
    wolff: Wolff,
}

impl VillainChain {
    fn advance(&mut self, key: Key, estimate: bool) -> Option<f64> {
        let (model, angles, mirror) = (&self.model, &mut self.angles[..], key.named("mirror").bits(0) as Angle);
        match self.update {
            Update::Clusters => self.reflector.reflect(model, angles, mirror, key),
            Update::Wolff => self.wolff.sweep(model, angles, key),
            Update::Auto => {
                // Given the clusters, the signs of their projections on a mirror's normal are fair coins. So the squares
                // of the projections add up to that of M, and two mirrors at right angles give |M|². When all spins are
                // nearly aligned that gains nothing, and single precision would blur their fluctuations.
                let estimate =
                    estimate && model.graph.boundary().is_empty() && model.graph.lengths().median > 0.2 * model.beta;
                let mut squares = 0.0;
                for (turn, mirror) in [mirror, mirror ^ (1 << 31)].into_iter().enumerate() {
                    self.reflector.reflect(model, angles, mirror, key.with(turn as u64));
                    squares += if estimate { self.reflector.squared_projections(angles, mirror) } else { 0.0 };
                }
                if let Some(waves) = &mut self.waves {
                    if let Some(mirror) =
                        waves.sectors.as_ref().map(|sectors| sectors.mirror(angles, key.named("fold")))
                    {
                        self.reflector.reflect(model, angles, mirror, key.with(2));
                    }
                    waves.redraw_if_due(model, angles, key.named("spin wave"));
                }
                return estimate.then_some(squares);
            }
        }
        None
    }
}

impl Chain for VillainChain {
    fn step(&mut self, key: Key) {
        self.advance(key, false);
    }

    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        self.advance(key, true)
    }

    /// The angles, the phase of the spin waves and Wolff's tuning, as little-endian 32-bit words.
    fn save(&self) -> Vec<u8> {
        let phase = [self.waves.as_ref().map_or(0, |waves| waves.phase)];
        self.angles
            .iter()
            .chain(&phase)
            .chain(&self.wolff.clusters_a_sweep)
            .flat_map(|word| word.to_le_bytes())
            .collect()
    }

    fn state(&self) -> State<'_> {
        State::Angles(&self.angles)
    }

    fn values(&self) -> Vec<f64> {
        let mut values = memory::zeros(self.angles.len());
        vectorized!(_ => values.iter_mut().zip(&self.angles).for_each(|(value, &angle)| *value = radians(angle)));
        self.model.graph.boundary().iter().for_each(|&(vertex, value)| values[vertex] = wrap(value));
        values
    }
}
