//! The Brownian loop soup on a cable system, drawn exactly. Its field is the occupation L.
//!
//! The loops that cross an edge are those of the walk that leaves x along each end of an edge at the rate 1/t, in all λ_x,
//! and dies on the boundary. With n_x their visits to x, and the intensity α,
//!
//! ```text
//! L_x = Gamma(α + n_x) / λ_x.
//! ```
//!
//! | file | what it has |
//! | --- | --- |
//! | `ground/` | the walk's steps, on a box and on any other graph |
//! | `wilson.rs`, `urn.rs` | the loops, from Wilson's algorithm |
//! | `regions.rs` | the order of its walks, in which threads can share them |
//! | `excursions.rs` | the walks between boundary values above 0 |
//! | `cost.rs` | the number of steps, and its limit |
//! | `walks.rs` | the list of loops or excursions, if it is kept |

mod cost;
mod excursions;
mod ground;
mod regions;
mod urn;
mod walks;
mod wilson;

use crate::model::check_scalar_unbuilt;
use crate::{Bridges, Chain, ChainOptions, Kind, Model, ModelSpec, Start, State, Update};
use cablefield_bridge::{LEAST_OCCUPATION, ZeroChances};
use cablefield_graph::{BLOCK, Blocks, Graph, Slotted};
use cablefield_numerics::{Key, Result, Stop, draw_gammas, ensure, invalid, memory, threads, vectorized};
use ground::{Checkerboard, Ground, Table};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
pub use urn::{Fate, Urn, layers};
pub use walks::{Walk, Walks};

/// Up to this many crossings are too few for huge pages, and faulting fresh ones in would be a fifth of a soup's time.
const MOST_REUSED: usize = 1 << 21;

/// The loop soup of an intensity on a graph. At intensity ½ its occupation is half the square of the free field.
///
/// A boundary value u > 0 is the occupation u²/2, and adds the excursions between such values.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Graph, LoopSoup, Model};
///
/// let model = LoopSoup::new(&Graph::named("box:33x33")?, 1.0, 0.5)?;
/// assert_eq!(model.name(), "loops");
/// // The walk would cross this short edge too often.
/// assert!(LoopSoup::new(&Graph::from_edges([(0, 1, 1.0), (1, 2, 1e-12)])?, 1.0, 0.5).is_err());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct LoopSoup {
    graph: Graph,
    beta: f64,
    keeps_loops: bool,
    zeros: Arc<ZeroChances>,
    ground: Arc<OnceLock<AnyGround>>,
    /// The traffic of its last soup, if that is small. Its array serves again once no field has it.
    last: Arc<Mutex<Option<Arc<Traffic>>>>,
}

enum AnyGround {
    Checkerboard(Checkerboard),
    Table(Table),
}

/// What the loops and the excursions of one soup did between the vertices.
#[derive(Default)]
pub struct Traffic {
    /// How often each edge was crossed, both ways together, by its index.
    pub crossings: Vec<u32>,
    /// The loops that cross an edge, if they are kept.
    pub loops: Walks,
    /// The excursions, if the loops are kept.
    pub excursions: Walks,
}

impl Traffic {
    /// The crossings of the edges of `graph`, by their numbers.
    pub fn crossings_in_order(&self, graph: &Graph) -> Vec<u32> {
        let mut in_order = memory::room_for(graph.edge_count());
        graph.edges().for_each(|edge| in_order.push(self.crossings[edge.index()]));
        in_order
    }
}

impl LoopSoup {
    /// The soup of this `intensity`, on edges that last their length over `beta`. In each component with no boundary the
    /// first vertex is pinned at 0, as for the free field. Fails, with the figure, if a soup would take too many steps.
    pub fn new(graph: &Graph, beta: f64, intensity: f64) -> Result<Self> {
        let graph = &graph.at_beta(beta)?;
        check_scalar_unbuilt(graph, beta)?;
        ensure!(intensity > 0.0 && intensity.is_finite(), "the intensity must be positive and finite, not {intensity}");
        let graph = graph.pinned();
        excursions::check_boundary(&graph)?;
        cost::check(&graph, beta, intensity)?;
        Ok(Self {
            graph,
            beta,
            keeps_loops: false,
            zeros: Arc::new(ZeroChances::new(intensity)),
            ground: Arc::default(),
            last: Arc::default(),
        })
    }

    /// The same model, whose soups keep their loops and excursions. A seed gives the same soup as before.
    #[must_use]
    pub fn with_loops(self) -> Self {
        Self { keeps_loops: true, ..self }
    }

    /// Its intensity.
    pub fn intensity(&self) -> f64 {
        self.zeros.intensity()
    }

    /// Whether its soups keep their loops and excursions.
    pub fn keeps_loops(&self) -> bool {
        self.keeps_loops
    }

    /// One soup: the occupation at the vertices, and what goes between them. `Sample::sample` makes a field of those.
    pub fn draw_soup(&self, key: Key, options: &ChainOptions) -> Result<(Vec<f64>, Arc<Traffic>)> {
        let update = options.update;
        ensure!(update == Update::Auto, "a loop soup is drawn exactly, so it has no update '{}'", update.name());
        self.graph.build()?;
        let lay_ground = || match Checkerboard::new(&self.graph, self.beta) {
            Some(checkerboard) => AnyGround::Checkerboard(checkerboard),
            None => AnyGround::Table(Table::new(&self.graph, self.beta)),
        };
        match threads::once(&self.ground, lay_ground) {
            AnyGround::Checkerboard(ground) => self.draw_on(ground, key, &options.stop),
            AnyGround::Table(ground) => self.draw_on(ground, key, &options.stop),
        }
    }

    fn draw_on(&self, ground: &impl Ground, key: Key, stop: &Stop) -> Result<(Vec<f64>, Arc<Traffic>)> {
        let mut traffic = Traffic { crossings: self.blank_crossings(), ..Traffic::default() };
        regions::add_loops(self, ground, &mut traffic, key.named("loops"), stop)?;
        excursions::add_excursions(self, ground, &mut traffic, key.named("excursions"), stop)?;
        let occupation = self.occupation(ground, &traffic.crossings, key.named("occupation"));
        let traffic = Arc::new(traffic);
        if traffic.crossings.len() <= MOST_REUSED && !self.keeps_loops {
            *self.last.lock().unwrap_or_else(PoisonError::into_inner) = Some(traffic.clone());
        }
        Ok((occupation, traffic))
    }

    fn blank_crossings(&self) -> Vec<u32> {
        let last = self.last.lock().unwrap_or_else(PoisonError::into_inner).take();
        match last.and_then(Arc::into_inner) {
            Some(Traffic { mut crossings, .. }) => {
                crossings.fill(0);
                crossings
            }
            None => memory::zeros(self.graph.block_count() * BLOCK),
        }
    }

    fn occupation(&self, ground: &impl Ground, crossings: &[u32], key: Key) -> Vec<f64> {
        let intensity = self.intensity();
        let mut occupation: Vec<f64> = memory::zeros(self.graph.vertex_count());
        let pieces = occupation.chunks_mut(BLOCK).zip((0..).step_by(BLOCK));
        threads::map_with(self.graph.vertex_count(), pieces, Vec::new, |ends, (values, first)| {
            ends.clear();
            ends.resize(values.len(), 0);
            ground.add_crossings_at(first, crossings, ends);
            // A visit arrives by one crossing and leaves by another.
            vectorized!(_ => for (shape, &ends) in values.iter_mut().zip(ends.iter()) {
                *shape = intensity + f64::from(ends / 2);
            });
            draw_gammas(values, key.with(first as u64));
            vectorized!(_ => for (value, stay) in values.iter_mut().zip(ground.mean_stays(first)) {
                *value = (*value * stay).max(LEAST_OCCUPATION);
            });
        });
        for &(vertex, value) in self.graph.boundary() {
            occupation[vertex] = if value > 0.0 { (value * value / 2.0).max(LEAST_OCCUPATION) } else { 0.0 };
        }
        occupation
    }
}

impl std::fmt::Debug for LoopSoup {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "LoopSoup(intensity {}, at beta {} on {:?})", self.intensity(), self.beta, self.graph)
    }
}

impl Model for LoopSoup {
    fn name(&self) -> &'static str {
        "loops"
    }

    fn weight(&self) -> String {
        format!("Brownian loops of intensity {}, whose occupation at intensity 0.5 is phi^2 / 2", self.intensity())
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn beta(&self) -> f64 {
        self.beta
    }

    fn kind(&self) -> Kind {
        Kind::Occupations
    }

    fn as_soup(&self) -> Option<&LoopSoup> {
        Some(self)
    }

    fn spec(&self) -> Option<ModelSpec> {
        let plain = ModelSpec::new(self.name(), self.beta);
        Some(ModelSpec { intensity: Some(self.intensity()), loops: self.keeps_loops, ..plain })
    }

    fn shared(&self) -> Arc<dyn Model> {
        Arc::new(self.clone())
    }

    fn on_complement(&self, _: &Graph) -> Result<Arc<dyn Model>> {
        Err(invalid!(
            "a loop soup cannot be resampled outside a set: draw a new soup on the complement of a cluster, or at \
             intensity 0.5 resample its free field"
        ))
    }

    fn bridges(&self) -> Bridges {
        Bridges::Loops(self.zeros.clone())
    }

    fn parameters(&self) -> u64 {
        self.intensity().to_bits()
    }

    fn chain(&self, _: Start, update: Update) -> Result<Box<dyn Chain>> {
        let (occupation, traffic) = self.draw_soup(Key::new(0), &ChainOptions { update, ..ChainOptions::default() })?;
        Ok(Box::new(Soups { model: self.clone(), occupation, traffic }))
    }

    fn draw(&self, _: Start, key: Key, options: &ChainOptions) -> Result<Vec<f64>> {
        self.draw_soup(key, options).map(|(occupation, _)| occupation)
    }
}

/// Independent soups, as a chain.
struct Soups {
    model: LoopSoup,
    occupation: Vec<f64>,
    traffic: Arc<Traffic>,
}

impl crate::sealed::Sealed for Soups {}

impl Chain for Soups {
    fn step(&mut self, key: Key) {
        // The memory of the last soup is then free for the next.
        (self.occupation, self.traffic) = Default::default();
        let drawn = self.model.draw_soup(key, &ChainOptions::default());
        (self.occupation, self.traffic) = drawn.expect("only a stop or another update makes a draw fail");
    }

    fn state(&self) -> State<'_> {
        State::Heights(&self.occupation)
    }

    fn values(&self) -> Vec<f64> {
        memory::copy(&self.occupation)
    }

    fn traffic(&self) -> Option<Arc<Traffic>> {
        Some(self.traffic.clone())
    }

    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    fn is_exact(&self) -> bool {
        true
    }
}
