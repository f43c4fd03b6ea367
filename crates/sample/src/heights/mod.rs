//! Integer heights: the free field's weight exp(−β Σ (h_x − h_y)²/2ℓ), on whole numbers at the vertices.
//!
//! Line bridges fill the edges, so the field is whole only at the vertices, and subdividing an edge changes the law. A
//! boundary value may be any number. Outside a local set the field is therefore the same model: its vertices are whole,
//! and the set's cuts are a boundary.

mod spins;

use crate::markov::{Moves, Recipe, add};
use crate::model::check_scalar;
use crate::renumbered::{self, Portable};
use crate::updates::{ColdMoves, Reflection, TwoReflections, Wolff};
use crate::{Bridges, Chain, Kind, Model, ModelSpec, Start, Update};
use cablefield_graph::Graph;
use cablefield_numerics::Result;
pub(crate) use spins::Heights;
use std::sync::Arc;

/// The integer-valued Gaussian free field. On a planar graph it is dual to the Villain model at 1/β.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{ChainOptions, IntegerGff, Model, Start};
///
/// let model = IntegerGff::new(&cablefield::Graph::named("box:9x9")?, 1.0)?;
/// let heights = model.draw(Start::Cold, model.key(1), &ChainOptions::default())?;
/// assert!(heights.iter().all(|height| height.fract() == 0.0));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct IntegerGff {
    graph: Graph,
    beta: f64,
    cold_moves: ColdMoves,
}

impl IntegerGff {
    /// The model at inverse temperature `beta`. On the square lattice it is rough below 1.3306, and flat above. In each
    /// component with no boundary the first vertex is pinned at 0.
    pub fn new(graph: &Graph, beta: f64) -> Result<Self> {
        let graph = &graph.at_beta(beta)?;
        check_scalar(graph, beta)?;
        Ok(Self::on_any_lengths(graph, beta))
    }

    fn on_any_lengths(graph: &Graph, beta: f64) -> Self {
        let graph = graph.pinned();
        Self { cold_moves: ColdMoves::new(&graph, Kind::Heights, beta), graph, beta }
    }
}

impl std::fmt::Debug for IntegerGff {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "IntegerGff(at beta {} on {:?})", self.beta, self.graph)
    }
}

impl Model for IntegerGff {
    fn name(&self) -> &'static str {
        "integer-gff"
    }

    fn weight(&self) -> String {
        "exp(-beta (h_x - h_y)^2 / 2 length), h whole".into()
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

    fn has_whole_heights(&self) -> bool {
        true
    }

    fn spec(&self) -> Option<ModelSpec> {
        Some(ModelSpec::new(self.name(), self.beta))
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, complement: &Graph) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(Self::on_any_lengths(complement, self.beta)))
    }

    fn bridges(&self) -> Bridges {
        Bridges::Brownian
    }

    fn chain(&self, start: Start, update: Update) -> Result<Box<dyn Chain>> {
        renumbered::chain(self, start, update)
    }

    fn may_have_rival_phases(&self) -> bool {
        false
    }
}

impl Recipe for IntegerGff {
    type Spins = Heights;

    fn spins<'a>(&self, start: Start<'a>) -> Result<(Heights, &'a [u8])> {
        Heights::start(&self.graph, self.beta, start)
    }

    fn moves(&self, update: Update) -> Result<Moves<Heights>> {
        Ok(match update {
            Update::Clusters => vec![Box::new(Reflection)],
            Update::Wolff => vec![Box::new(Wolff::default())],
            Update::Auto | Update::Tempering => {
                let mut moves: Moves<Heights> = vec![Box::new(TwoReflections)];
                add(&mut moves, self.cold_moves.site_reflections());
                add(&mut moves, self.cold_moves.block_turns());
                moves
            }
        })
    }

    fn at_beta(&self, beta: f64) -> Self {
        Self::on_any_lengths(&self.graph, beta)
    }
}

impl Portable for IntegerGff {
    fn cold_moves(&self) -> &ColdMoves {
        &self.cold_moves
    }

    fn with_cold_moves(&self, cold_moves: ColdMoves) -> Self {
        Self { graph: cold_moves.graph().clone(), cold_moves, ..self.clone() }
    }

    fn pick(spins: &mut Heights, source: &Heights, places: &[u32]) {
        cablefield_graph::pick(&mut spins.heights, &source.heights, places);
    }
}
