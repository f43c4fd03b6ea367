//! One path over cables of any law, revealed a question at a time: spheres, jumps, and bridges with a mass.
//!
//! An edge that was asked about on its own keeps a list of legs. A question to all edges at once is only noted: its
//! answers are keyed by the edge, so an edge that is looked into later draws them again first. Those of edges
//! about which little is known are drawn a block at a time: `all_edges.rs` says which stay in a band, and `cuts.rs` where the
//! others leave it.

mod all_edges;
mod cuts;
mod legs;
mod revealed;

use super::revealed::Revealed;
use super::{Edges, Exit, HEAD, Makeup, Path, TAIL, Vertices, mesh, unsigned_zero};
use all_edges::Survey;
use cablefield_bridge::{Band, BridgeLaw, Leg, Spin};
use cablefield_graph::{Blocks, Edge, End, Spot, Stretch, Subset};
use cablefield_numerics::{Bits, Key, Result};
use legs::Legs;
use revealed::Given;
use rustc_hash::FxHashMap;
use std::slice::from_ref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) struct GeneralEdges {
    vertices: Vertices,
    law: Arc<dyn BridgeLaw>,
    key: Key,
    /// For a saved field, what it had revealed.
    given: Option<Given>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    questions: u64,
    surveys: Vec<Survey>,
    edges: FxHashMap<Edge, Legs>,
}

impl GeneralEdges {
    pub fn new(vertices: Vertices, law: Arc<dyn BridgeLaw>, key: Key) -> Self {
        Self { vertices, law, key, given: None, memory: Mutex::default() }
    }

    /// How long the path takes between two places of an edge. It is never 0.
    fn duration(&self, edge: Edge, from: Spot, to: Spot) -> f64 {
        (from.to(to, self.vertices.graph.length(edge)) / self.vertices.beta).max(1e-100)
    }

    /// An edge of which nothing is known but its ends.
    #[inline(always)]
    fn free_leg(&self, edge: Edge) -> Leg {
        Leg::between(self.vertices.ends(edge), self.vertices.graph.length(edge) / self.vertices.beta)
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
            self.replay(surveys, edge, &mut legs, |_, _| {});
            legs
        })
    }
}

impl Edges for GeneralEdges {
    fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    fn makeup(self: Arc<Self>) -> Makeup {
        Makeup::Whole(self)
    }

    fn check(&self, band: Band) -> Result<()> {
        self.law.check(band)
    }

    fn spins_at(&self, edge: Edge, spots: &[Spot], towards: End, report: &mut dyn FnMut(&[f64])) {
        if spots.is_empty() {
            return;
        }
        let (mut memory, key) = self.ask();
        let legs = self.own(&mut memory, edge);
        let mut rng = key.stream();
        let known = legs.count();
        for &spot in spots {
            let spot = self.knot(edge, legs, spot, &mut rng);
            report(legs.spin(spot, towards));
        }
        // Reading what is known already, like the spins at a set's cuts, is no question and changes no later answer.
        if legs.count() == known {
            memory.questions -= 1;
        }
    }

    fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<Exit> {
        if from == to {
            return None;
        }
        let (mut memory, key) = self.ask();
        let legs = self.own(&mut memory, edge);
        let mut rng = key.named("knots").stream();
        let ends = [from, to].map(|spot| self.knot(edge, legs, spot, &mut rng));
        let (spot, value) = self.walk(edge, legs, ends, band, key)?;
        Some((spot, unsigned_zero(value)))
    }

    fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        let mut open = self.vertices.graph.no_edges();
        for (&band, inside) in bands.iter().zip(inside) {
            let own = self.staying(band, inside);
            open.words_mut().iter_mut().zip(own.words()).for_each(|(open, own)| *open |= own);
        }
        open
    }

    fn local_set(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        self.local_sets(&[band], from_ref(inside), from_ref(sources)).swap_remove(0)
    }

    fn local_sets(&self, bands: &[Band], inside: &[Bits], sources: &[Bits]) -> Vec<Subset> {
        self.cut_off(bands, inside, sources)
    }

    fn refine(&self, spacing: f64, blocks: Vec<(usize, &mut [f64])>) {
        mesh::with_ends(&self.vertices, spacing, blocks, |blocks| self.fill_mesh(spacing, blocks));
    }

    /// Only the edge in hand, and those that keep their own legs, have a leg for each point.
    fn mesh_bytes(&self, spacing: f64) -> f64 {
        let keeps_legs = !self.memory.lock().is_ok_and(|memory| memory.edges.is_empty());
        let bytes_a_point = if keeps_legs { mesh::BYTES_A_LEG } else { 8.0 * self.vertices.kind.width() as f64 };
        let lengths = self.vertices.graph.lengths();
        (bytes_a_point * lengths.total + mesh::BYTES_A_LEG * lengths.max) / spacing
    }
}

impl Path for GeneralEdges {
    fn revealed(&self) -> Revealed {
        self.write_out()
    }

    fn restore(&mut self, revealed: Revealed) -> Result<()> {
        self.read_in(revealed)
    }

    fn prescribe(&self, edge: Edge, gaps: &[Stretch], spin_at_cut: &dyn Fn(Spot, End, f64) -> Spin, _: Key) {
        let unread = self.free_leg(edge);
        let spin_at = |end: End, (spot, value): (Spot, Option<f64>)| match value {
            Some(value) => spin_at_cut(spot, end.other(), value),
            None => unread.ends[end as usize].clone(),
        };
        let mut legs = Vec::new();
        let mut reached = TAIL;
        for &[start @ (from, _), end @ (to, _)] in gaps {
            if reached < from {
                legs.push((reached, unread.clone()));
            }
            legs.push((
                from,
                Leg::free(spin_at(End::Tail, start), spin_at(End::Head, end), self.duration(edge, from, to)),
            ));
            reached = to;
        }
        if reached < HEAD {
            legs.push((reached, unread));
        }
        let (mut memory, _) = self.ask();
        memory.edges.insert(edge, legs.into());
    }
}
