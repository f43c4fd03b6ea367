//! The Gaussian free field: heights with weight exp(−β Σ (φ_x − φ_y)²/2ℓ), drawn exactly. With a mass m the
//! weight along a cable is exp(−β ∫ (φ′² + m²φ²)/2).

use crate::model::check_scalar_unbuilt;
use crate::{Bridges, Chain, ChainOptions, Kind, Model, ModelSpec, Start, State, Update};
use cablefield_graph::{Graph, Held, Laplacian, Noise};
use cablefield_numerics::{Key, Result, ensure, memory};
use std::sync::{Arc, OnceLock};

/// The Gaussian free field on a graph. Its covariance is G/β, and its mean is the harmonic extension of the boundary.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Model};
///
/// // A torus has no boundary, so its first vertex is pinned.
/// let gff = Gff::new(&cablefield::Graph::named("torus:16x16")?, 1.0)?;
/// assert_eq!(gff.graph().boundary(), [(0, 0.0)]);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct Gff {
    graph: Graph,
    beta: f64,
    mass: f64,
    /// With a mass, the operator and the mean.
    massive: Arc<OnceLock<Result<Operator>>>,
}

type Operator = (Laplacian, Vec<f64>);

impl Gff {
    /// The free field at inverse temperature `beta`. In each component with no boundary the first vertex is pinned
    /// at 0; [`Graph::unanchored`] lists those.
    pub fn new(graph: &Graph, beta: f64) -> Result<Self> {
        Self::massive(graph, beta, 0.0)
    }

    /// The free field with a mass, in units of 1/length. Unless that is 0, only a vertex with no edge is pinned.
    pub fn massive(graph: &Graph, beta: f64, mass: f64) -> Result<Self> {
        let graph = &graph.at_beta(beta)?;
        check_scalar_unbuilt(graph, beta)?;
        if mass != 0.0 {
            graph.build()?;
        }
        ensure!(mass == 0.0 || (1e-12..=1e12).contains(&mass), "the mass must be 0, or from 1e-12 to 1e12, not {mass}");
        Ok(Self::on_any_lengths(graph, beta, mass))
    }

    fn on_any_lengths(graph: &Graph, beta: f64, mass: f64) -> Self {
        let is_alone = |&&vertex: &&usize| {
            let mut is_alone = true;
            graph.for_each_incident(vertex, |_, _| is_alone = false);
            is_alone
        };
        let alone = graph.unanchored().iter().filter(is_alone).map(|&vertex| (vertex, Held::Default));
        let graph =
            if mass == 0.0 { graph.pinned() } else { graph.with_boundary(alone).expect("they are its vertices") };
        Self { graph, beta, mass, massive: Arc::default() }
    }

    fn operator(&self) -> Result<Operator> {
        let (graph, laplacian) = (&self.graph, Laplacian::with_mass(&self.graph, self.mass)?);
        let has_mean = !graph.has_zero_boundary();
        let mean = if has_mean { laplacian.extension(graph) } else { Vec::new() };
        Ok((laplacian, mean))
    }

    /// Replaces zeros by a sample.
    fn fill(&self, heights: &mut [f64], key: Key) -> Result<()> {
        let (laplacian, mean) = if self.mass > 0.0 {
            let (laplacian, mean) = self.massive.get_or_init(|| self.operator()).as_ref().map_err(Clone::clone)?;
            (laplacian, &mean[..])
        } else if !self.graph.has_zero_boundary() {
            (Laplacian::of(&self.graph)?, self.graph.harmonic_values()?)
        } else {
            (Laplacian::of(&self.graph)?, &[][..])
        };
        laplacian.colour(heights, Noise { scale: self.beta.sqrt().recip(), key });
        heights.iter_mut().zip(mean).for_each(|(height, mean)| *height += mean);
        Ok(())
    }
}

impl std::fmt::Debug for Gff {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Gff(mass {}, at beta {} on {:?})", self.mass, self.beta, self.graph)
    }
}

impl Model for Gff {
    fn name(&self) -> &'static str {
        "gff"
    }

    fn weight(&self) -> String {
        match self.mass {
            0.0 => "exp(-beta (phi_x - phi_y)^2 / 2 length)".into(),
            mass => format!("exp(-beta integral (phi'^2 + m^2 phi^2) / 2), m = {mass}"),
        }
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn kind(&self) -> Kind {
        Kind::Heights
    }

    fn is_gaussian(&self) -> bool {
        true
    }

    fn spec(&self) -> Option<ModelSpec> {
        Some(ModelSpec { mass: (self.mass > 0.0).then_some(self.mass), ..ModelSpec::new(self.name(), self.beta) })
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, complement: &Graph) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(Self::on_any_lengths(complement, self.beta, self.mass)))
    }

    fn bridges(&self) -> Bridges {
        if self.mass > 0.0 { Bridges::Massive(self.mass) } else { Bridges::Brownian }
    }

    fn parameters(&self) -> u64 {
        (self.mass + 0.0).to_bits()
    }

    fn chain(&self, _: Start, update: Update) -> Result<Box<dyn Chain>> {
        // A first draw finds whatever can fail.
        Ok(Box::new(Draws {
            heights: self.draw(Start::Cold, Key::new(0), &ChainOptions { update, ..ChainOptions::default() })?,
            model: self.clone(),
        }))
    }

    fn draw(&self, _: Start, key: Key, options: &ChainOptions) -> Result<Vec<f64>> {
        let update = options.update;
        ensure!(update == Update::Auto, "the free field is drawn exactly, so it has no update '{}'", update.name());
        self.graph.build()?;
        let mut heights = memory::zeros(self.graph.vertex_count());
        self.fill(&mut heights, key)?;
        Ok(heights)
    }
}

struct Draws {
    model: Gff,
    heights: Vec<f64>,
}

impl crate::sealed::Sealed for Draws {}

impl Chain for Draws {
    fn step(&mut self, key: Key) {
        self.heights.fill(0.0);
        self.model.fill(&mut self.heights, key).expect("the first draw factored the graph");
    }

    fn state(&self) -> State<'_> {
        State::Heights(&self.heights)
    }

    fn values(&self) -> Vec<f64> {
        memory::copy(&self.heights)
    }

    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    fn is_exact(&self) -> bool {
        true
    }
}
