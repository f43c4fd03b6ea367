//! The Gaussian free field: heights with weight exp(−β Σ (φ_x − φ_y)²/2ℓ), drawn exactly.

use crate::model::check_beta;
use crate::{Chain, Model, Start, State, Update};
use cablefield_bridge::Space;
use cablefield_graph::{Graph, Noise};
use cablefield_numerics::{Key, Result, Stop, ensure, memory};

/// The Gaussian free field on a graph. Its covariance is G/β, and its mean is the harmonic extension of the boundary.
#[derive(Clone, Debug)]
pub struct Gff {
    graph: Graph,
    beta: f64,
}

impl Gff {
    /// The free field at inverse temperature `beta`. In each component with no boundary the first vertex is pinned
    /// at 0; [`Graph::unanchored`] lists those.
    pub fn new(graph: &Graph, beta: f64) -> Result<Self> {
        check_beta(graph, beta)?;
        Ok(Self::on_any_lengths(graph, beta))
    }

    /// As [`Gff::new`], with no limit on the durations. The edges that a set leaves of a graph can be very short.
    #[doc(hidden)]
    pub fn on_any_lengths(graph: &Graph, beta: f64) -> Self {
        Self { graph: graph.pinned(), beta }
    }

    /// Replaces zeros by a sample.
    fn fill(&self, heights: &mut [f64], key: Key) -> Result<()> {
        self.graph.laplacian()?.colour(heights, Noise { scale: self.beta.sqrt().recip(), key });
        if self.graph.boundary().iter().any(|entry| entry.1 != 0.0) {
            heights.iter_mut().zip(self.graph.harmonic_values()?).for_each(|(height, mean)| *height += mean);
        }
        Ok(())
    }
}

impl Model for Gff {
    fn name(&self) -> &'static str {
        "gff"
    }

    fn weight(&self) -> &'static str {
        "exp(-beta (phi_x - phi_y)^2 / 2 length)"
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn space(&self) -> Space {
        Space::Line
    }

    fn chain(&self, _: Start, update: Update) -> Result<Box<dyn Chain>> {
        ensure!(update == Update::Auto, "the free field is drawn exactly, so it has no update '{}'", update.name());
        // A first draw finds whatever can fail.
        Ok(Box::new(Draws { heights: self.draw(Start::Cold, Key::new(0), &Stop::default())?, model: self.clone() }))
    }

    fn draw(&self, _: Start, key: Key, _: &Stop) -> Result<Vec<f64>> {
        memory::require(8.0 * self.graph.vertex_count() as f64, "a free field on this graph")?;
        let mut heights = memory::zeros(self.graph.vertex_count());
        self.fill(&mut heights, key)?;
        Ok(heights)
    }
}

struct Draws {
    model: Gff,
    heights: Vec<f64>,
}

impl Chain for Draws {
    fn step(&mut self, key: Key) {
        self.heights.fill(0.0);
        self.model.fill(&mut self.heights, key).expect("the first draw factored the graph");
    }

    fn state(&self) -> State<'_> {
        State::Heights(&self.heights)
    }

    fn values(&self) -> Vec<f64> {
        self.heights.clone()
    }

    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    fn is_exact(&self) -> bool {
        true
    }
}
