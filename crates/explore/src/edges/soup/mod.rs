//! The occupation of a loop soup inside the edges. Its one band is the values above 0, whose components are the clusters.
//!
//! The first and the last zero of an edge, or that it has none, come before all else that is drawn on it, from a key of its
//! own. So the clusters of the vertices are the same whatever was asked before, and are stored nowhere. Only an edge that
//! was asked for a value has a [`History`], whose n-th knot draws from the edge's key with n.

mod history;
mod revealed;
mod signs;

use super::revealed::{Outcomes, Revealed};
use super::{Edges, Exit, HEAD, Makeup, Path, TAIL, Vertices, mesh};
use cablefield_bridge::{Band, LEAST_OCCUPATION, OccupationGap, Spin, ZeroChances};
use cablefield_graph::{
    BLOCK, BLOCK_WORDS, BlockMask, Blocks, Components, Edge, End, Gathered, Slotted, Spot, Stretch, Stretches, Subset,
};
use cablefield_numerics::{Bits, Key, Result, bits, ensure, threads, vectorized};
use cablefield_sample::Traffic;
use fearless_simd::{prelude::*, u32x16};
use history::{Cable, History, Inside};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The band of a soup's clusters.
pub const OCCUPIED: Band = Band { low: LEAST_OCCUPATION, high: f64::INFINITY };

/// A cut or a knot is about this many times the work of an edge of a sweep.
const WORK: usize = 16;

pub(super) struct SoupEdges {
    vertices: Vertices,
    chances: Arc<ZeroChances>,
    traffic: Arc<Traffic>,
    key: Key,
    /// For a saved soup that had been asked anything, each block's first and last zeros. Otherwise it is empty.
    given: Vec<Outcomes>,
    was_asked: AtomicBool,
    /// By block.
    histories: Vec<Mutex<FxHashMap<Edge, History>>>,
}

impl SoupEdges {
    pub fn new(vertices: Vertices, chances: Arc<ZeroChances>, traffic: Arc<Traffic>, key: Key) -> Self {
        let histories = (0..traffic.crossings.len() / BLOCK).map(|_| Mutex::default()).collect();
        Self { vertices, chances, traffic, key, given: Vec::new(), was_asked: false.into(), histories }
    }

    fn histories_of(&self, block: usize) -> MutexGuard<'_, FxHashMap<Edge, History>> {
        self.histories[block].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cable(&self, edge: Edge) -> Cable {
        Cable {
            start: self.vertices.graph.uncut_place(edge, 0.0).1,
            length: self.vertices.graph.length(edge),
            beta: self.vertices.beta,
            intensity: self.chances.intensity(),
            key: self.key.with(edge.index() as u64),
        }
    }

    /// The key whose output at an edge's index says whether it has a zero.
    fn key_of_bonds(&self) -> Key {
        self.key.named("bonds")
    }

    /// What a whole edge does.
    fn inside(&self, edge: Edge) -> Inside {
        let crossings = self.traffic.crossings[edge.index()];
        let has_zero = match self.given.get(edge.block()) {
            Some(given) => bits::contains(&given.left, edge.slot()),
            None => {
                let t = self.vertices.graph.length(edge) * self.vertices.beta.recip();
                let bits = self.key_of_bonds().bits(edge.index() as u64);
                crossings == 0 && self.chances.has_zero(self.vertices.end_values(edge), t, bits)
            }
        };
        if has_zero {
            Inside::Broken(self.outer_zeros(edge))
        } else {
            Inside::Positive(self.chances.intensity() + f64::from(crossings))
        }
    }

    /// The first and the last zero of an edge that has one.
    fn outer_zeros(&self, edge: Edge) -> [Spot; 2] {
        if let Some(Outcomes { cuts: Some(cuts), .. }) = self.given.get(edge.block()) {
            let mut zeros = [TAIL, HEAD];
            cuts.cuts_of(edge.slot()).for_each(|cut| zeros[cut.side as usize] = cut.spot);
            return zeros;
        }
        let cable = self.cable(edge);
        let gap = OccupationGap {
            ends: self.vertices.end_values(edge),
            t: cable.length / cable.beta,
            shape: cable.intensity,
        };
        cable.place([TAIL, HEAD], gap.zeros_given_one(&mut cable.key.with(0).stream()))
    }

    /// The edges of a block that have a zero, by the rule of [`SoupEdges::inside`].
    fn broken_edges(&self, block: usize, room: &mut Gathered<f64>) -> BlockMask {
        if let Some(given) = self.given.get(block) {
            return given.left;
        }
        if self.chances.intensity() >= 1.0 {
            return BlockMask::default();
        }
        let Vertices { graph, values, beta, .. } = &self.vertices;
        let mut edges = graph.edges_of(block);
        let crossings = self.traffic.crossings[block * BLOCK..][..BLOCK].as_chunks::<16>().0;
        vectorized!(simd => for (k, crossings) in crossings.iter().enumerate() {
            edges[k / 4] &= !(u32x16::load_array_ref(simd, crossings).simd_gt(0).to_bitmask() << (16 * (k % 4)));
        });
        let ends = graph.gather(block, values, room);
        let first = (block * BLOCK) as u64;
        self.chances.keep_zeros(ends, graph.lengths_of(block), *beta, self.key_of_bonds(), first, &mut edges);
        edges
    }

    /// Lends the history of an edge, which it keeps from now on.
    fn with_history<T>(&self, edge: Edge, ask: impl FnOnce(&mut History) -> T) -> T {
        let fresh = || History::new(self.vertices.end_values(edge), self.inside(edge));
        ask(self.histories_of(edge.block()).entry(edge).or_insert_with(fresh))
    }

    /// Whether a place is a vertex at which the occupation is 0.
    fn is_empty_end(&self, edge: Edge, spot: Spot) -> bool {
        End::BOTH
            .into_iter()
            .zip(self.vertices.end_values(edge))
            .any(|(end, value)| spot == Spot::end(end) && value == 0.0)
    }

    /// Notes that an answer rests on the zeros of the edges, so that a file must hold them.
    fn note_question(&self) {
        if !self.was_asked.load(Relaxed) {
            self.was_asked.store(true, Relaxed);
        }
    }
}

impl Edges for SoupEdges {
    fn vertices(&self) -> &Vertices {
        &self.vertices
    }

    fn makeup(self: Arc<Self>) -> Makeup {
        Makeup::Whole(self)
    }

    /// A path leaves the level 0 where it touches it, as a free field does.
    fn check(&self, band: Band) -> Result<()> {
        ensure!(
            band == OCCUPIED || band == Band { low: 0.0, ..OCCUPIED },
            "a loop soup has no sets but its clusters, which are at level 0: at intensity 0.5, its free field has all others"
        );
        Ok(())
    }

    fn spins_at(&self, edge: Edge, spots: &[Spot], _: End, report: &mut dyn FnMut(&[f64])) {
        if spots.is_empty() {
            return;
        }
        self.note_question();
        let cable = self.cable(edge);
        self.with_history(edge, |history| spots.iter().for_each(|&spot| report(&[history.reveal(cable, spot).1])));
    }

    fn first_exit(&self, edge: Edge, from: Spot, to: Spot, _: Band) -> Option<Exit> {
        self.note_question();
        let zero = if from == to {
            return None;
        } else if self.is_empty_end(edge, from) {
            Some(from)
        } else if from == TAIL {
            self.inside(edge).zeros().map(|[first, _]| first).filter(|&first| first <= to)
        } else if from == HEAD {
            self.inside(edge).zeros().map(|[_, last]| last).filter(|&last| last >= to)
        } else {
            self.with_history(edge, |history| match history.reveal(self.cable(edge), from) {
                (zero, 0.0) => Some(zero),
                (knot, _) => history.next_zero(knot, to),
            })
        };
        zero.or(self.is_empty_end(edge, to).then_some(to)).map(|zero| (zero, 0.0))
    }

    fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        self.note_question();
        let graph = &self.vertices.graph;
        let without_zeros = (bands[0] != OCCUPIED).then(|| self.vertices.lying_in(OCCUPIED));
        let occupied = without_zeros.as_ref().unwrap_or(&inside[0]);
        let mut open = graph.no_edges();
        let blocks = open.words_mut().as_chunks_mut::<BLOCK_WORDS>().0.iter_mut().enumerate();
        threads::map_with(graph.edge_count(), blocks, Gathered::default, |room, (block, open)| {
            let within = graph.edges_within(block, occupied);
            let broken = self.broken_edges(block, room);
            *open = std::array::from_fn(|k| within[k] & !broken[k]);
        });
        open
    }

    fn local_set(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        let graph = &self.vertices.graph;
        let open = self.open_edges(&[band], std::slice::from_ref(inside));
        let reached = Components::of(graph, &open).reached_from(sources);
        Subset::around(graph, &reached, &open, WORK, |edge| {
            // With no zero inside, an edge is closed only by one at an end.
            let cuts = self.inside(edge).zeros().unwrap_or_else(|| match self.vertices.end_values(edge) {
                [0.0, 0.0] => [TAIL, HEAD],
                [0.0, _] => [TAIL; 2],
                _ => [HEAD; 2],
            });
            cuts.map(|cut| (cut, 0.0))
        })
    }

    fn refine(&self, spacing: f64, blocks: Vec<(usize, &mut [f64])>) {
        let size = blocks.iter().map(|(_, values)| WORK * values.len()).sum();
        mesh::with_ends(&self.vertices, spacing, blocks, |blocks| {
            threads::map(size, blocks, |(block, values)| mesh::fill_edge_by_edge(self, spacing, block, values));
        });
    }

    fn mesh_bytes(&self, spacing: f64) -> f64 {
        const BYTES_A_KNOT: f64 = 90.0;
        const BYTES_AN_EDGE: f64 = 500.0;
        let graph = &self.vertices.graph;
        let points = graph.lengths().total / spacing;
        BYTES_A_KNOT * points + BYTES_AN_EDGE * points.min(graph.edge_count() as f64)
    }

    fn traffic(&self) -> Option<&Traffic> {
        Some(&self.traffic)
    }

    fn with_signs(&self, labels: &[u32], seed: u64) -> (Vec<f64>, Revealed) {
        let key = self.key.named("signs").with(seed);
        let heights = self.signed_heights(labels, key);
        let revealed = self.signed_path(&heights, key);
        (heights, revealed)
    }
}

impl Path for SoupEdges {
    fn revealed(&self) -> Revealed {
        self.write_out()
    }

    fn restore(&mut self, revealed: Revealed) -> Result<()> {
        self.read_in(revealed)
    }

    fn prescribe(&self, _: Edge, _: &[Stretch], _: &dyn Fn(Spot, End, f64) -> Spin, _: Key) {
        unreachable!("a loop soup has no model on a complement")
    }
}
