//! The Gaussian free field: heights with weight exp(−β Σ (φ_x − φ_y)²/2ℓ), drawn exactly. With a mass m the
//! weight along a cable is exp(−β ∫ (φ′² + m²φ²)/2).

use crate::model::check_scalar_unbuilt;
use crate::{Bridges, Chain, ChainOptions, Kind, Model, ModelSpec, Start, State, Update};
use cablefield_graph::{Complement, Graph, Held, Laplacian, Noise, Subset};
use cablefield_numerics::{Key, Result, ensure, memory, threads, unwind};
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

    fn massive_operator(&self) -> Result<Operator> {
        let laplacian = Laplacian::with_mass(&self.graph, self.mass)?;
        let mean = if self.graph.has_zero_boundary() { Vec::new() } else { laplacian.extension(&self.graph) };
        Ok((laplacian, mean))
    }

    /// The Laplacian for one field, and the mean, which is empty if it is 0.
    fn operator(&self) -> Result<(&Laplacian, &[f64])> {
        self.graph.build()?;
        if self.mass > 0.0 {
            let (laplacian, mean) =
                threads::once(&self.massive, || self.massive_operator()).as_ref().map_err(Clone::clone)?;
            return Ok((laplacian, mean));
        }
        let mean = if self.graph.has_zero_boundary() { &[] } else { self.graph.harmonic_values()? };
        Ok((Laplacian::for_one(&self.graph)?, mean))
    }

    fn noise(&self, key: Key) -> Noise {
        Noise { scale: self.beta.sqrt().recip(), key }
    }

    /// Replaces zeros by a sample. One that `follows_another` is taken to be one of many.
    fn fill(&self, heights: &mut [f64], key: Key, follows_another: bool) -> Result<()> {
        let (laplacian, mean) = self.operator()?;
        let laplacian = if follows_another { laplacian.for_many(&self.graph)? } else { laplacian };
        laplacian.colour(heights, self.noise(key));
        threads::for_each_piece(&mut heights[..mean.len()], |first, heights| {
            heights.iter_mut().zip(&mean[first..]).for_each(|(height, mean)| *height += mean);
        });
        Ok(())
    }
}

fn check_exact(update: Update) -> Result<()> {
    ensure!(update == Update::Auto, "the free field is drawn exactly, so it has no update '{}'", update.name());
    Ok(())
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

    fn draw_outside(&self, set: &Subset, key: Key) -> Result<Option<Vec<f64>>> {
        let (laplacian, mean) = self.operator()?;
        Ok(set.field_outside(laplacian, mean, Some(self.noise(key))))
    }

    fn bridges(&self) -> Bridges {
        if self.mass > 0.0 { Bridges::Massive(self.mass) } else { Bridges::Brownian }
    }

    fn parameters(&self) -> u64 {
        (self.mass + 0.0).to_bits()
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        check_exact(update)?;
        let (_, mean) = self.operator()?;
        let heights = if mean.is_empty() { memory::zeros(self.graph.vertex_count()) } else { memory::copy(mean) };
        Ok(Box::new(Draws { model: self.clone(), heights, has_drawn: matches!(start, Start::Saved([1])) }))
    }

    fn draw(&self, _: Start, key: Key, options: &ChainOptions) -> Result<Vec<f64>> {
        check_exact(options.update)?;
        self.graph.build()?;
        let mut heights = threads::zeros(self.graph.vertex_count());
        self.fill(&mut heights, key, false)?;
        Ok(heights)
    }
}

/// Independent fields, after the mean. The first comes from the solver that is quickest for one, and all others from
/// the one for many.
struct Draws {
    model: Gff,
    heights: Vec<f64>,
    has_drawn: bool,
}

impl crate::sealed::Sealed for Draws {}

impl Chain for Draws {
    fn step(&mut self, key: Key) {
        threads::for_each_piece(&mut self.heights, |_, heights| heights.fill(0.0));
        self.model.fill(&mut self.heights, key, self.has_drawn).unwrap_or_else(|error| unwind::raise(error));
        self.has_drawn = true;
    }

    fn state(&self) -> State<'_> {
        State::Heights(&self.heights)
    }

    fn values(&self) -> Vec<f64> {
        memory::copy(&self.heights)
    }

    fn save(&self) -> Vec<u8> {
        vec![self.has_drawn.into()]
    }

    fn is_exact(&self) -> bool {
        true
    }
}
