//! One path over cables of any law, revealed a question at a time: spheres, jumps, and bridges with a mass.
//!
//! An edge that was asked about on its own keeps a list of legs. A question to all edges at once is only noted: its
//! answers are keyed by the edge, so an edge that is looked into later draws them again first.

mod legs;
mod revealed;
mod survey;

use cablefield_bridge::{Band, Cables};
use cablefield_graph::{Edge, End, Graph, Spot};
use cablefield_numerics::Key;
use cablefield_sample::Kind;
pub(crate) use legs::Legs;
use revealed::Given;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use survey::Survey;

pub(crate) struct Trail {
    pub graph: Graph,
    pub kind: Kind,
    pub beta: f64,
    pub cables: Arc<dyn Cables>,
    pub spins: Arc<Vec<f64>>,
    pub key: Key,
    /// For a saved field, what it had revealed.
    pub given: Option<Given>,
    pub memory: Mutex<Memory>,
}

#[derive(Default)]
pub(crate) struct Memory {
    questions: u64,
    surveys: Vec<Survey>,
    edges: FxHashMap<Edge, Legs>,
}

impl Trail {
    /// The spins at the tail and at the head.
    pub fn ends(&self, edge: Edge) -> [&[f64]; 2] {
        self.graph.ends(edge).map(|end| &self.spins[end * self.kind.width()..][..self.kind.width()])
    }

    /// Locks the memory, and gives the key of the next question.
    fn ask(&self) -> (MutexGuard<'_, Memory>, Key) {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        memory.questions += 1;
        let key = self.key.with(memory.questions);
        (memory, key)
    }

    /// The legs of an edge, which it keeps from now on.
    fn own<'a>(&self, Memory { surveys, edges, .. }: &'a mut Memory, edge: Edge) -> &'a mut Legs {
        edges.entry(edge).or_insert_with(|| {
            let mut legs = Legs::default();
            self.replay(surveys, edge, &mut legs);
            legs
        })
    }

    /// Passes the spin at each of these places of an edge to `report`: at a jump, that on the side `towards`.
    pub fn spins_at(&self, edge: Edge, spots: &[Spot], towards: End, mut report: impl FnMut(&[f64])) {
        let (mut memory, key) = self.ask();
        let (legs, mut rng) = (self.own(&mut memory, edge), key.stream());
        let known = legs.count();
        for &spot in spots {
            let spot = self.knot(edge, legs, spot, &mut rng);
            report(legs.spin(spot, towards));
        }
        // Reading what is known already, like the spins at a set's cuts, changes no later answer.
        let is_news = legs.count() > known;
        memory.questions -= u64::from(!is_news);
    }

    /// Follows an edge from one place to another, and returns where it first leaves `band`, with its last value in it.
    pub fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<(Spot, f64)> {
        let (mut memory, key) = self.ask();
        let (legs, mut rng) = (self.own(&mut memory, edge), key.named("knots").stream());
        let ends = [from, to].map(|spot| self.knot(edge, legs, spot, &mut rng));
        self.walk(edge, legs, ends, band, key)
    }

    /// Prescribes the legs of an edge that nothing is known of yet.
    pub fn prescribe(&self, edge: Edge, legs: Legs) {
        self.ask().0.edges.insert(edge, legs);
    }
}
