//! The paper's sweep, for any spins with mirrors: open the edges, and reflect with probability ½ each cluster that does
//! not touch the boundary.

use crate::moments::BLOCKS_A_PIECE;
use cablefield_graph::{BLOCK_WORDS, BlockMask, Components, Graph, Vertex};
use cablefield_numerics::{Bits, Key, Stream, threads};

/// Aimed mirrors pay once an edge is this short. Then this many follow the uniform ones.
const AIM_BELOW: f64 = 0.4;
const AIMED: u64 = 3;

/// The spins at all vertices, as the sweep and Wolff's update see them.
pub(crate) trait Spins: Sync {
    type Mirror: Sync;
    /// Working space for one block of edges.
    type Room: Default;

    fn graph(&self) -> &Graph;

    /// Draws a uniform mirror, or one that passes within about a distance of the spin at a vertex.
    fn mirror(&self, aim: Option<(Vertex, f64)>, rng: &mut Stream) -> Self::Mirror;

    /// Comes before the bonds of a sweep.
    fn face(&mut self, _mirror: &Self::Mirror) {}

    /// Of a block's slots that are marked in `open`, keeps those whose edge is open.
    fn keep_open(&self, mirror: &Self::Mirror, block: usize, room: &mut Self::Room, key: Key, open: &mut BlockMask);

    /// Whether [`Spins::keep_open`] is vector code, and so far quicker than asking edge by edge.
    fn has_screen(&self) -> bool;

    /// Whether one edge is open, given its uniform number.
    fn is_open(&self, mirror: &Self::Mirror, ends: [Vertex; 2], length: f64, u: f64) -> bool;

    /// Reflects the marked spins, at the end of a sweep.
    fn flip(&mut self, mirror: &Self::Mirror, flipped: &Bits);

    fn flip_one(&mut self, mirror: &Self::Mirror, vertex: Vertex);
}

/// Marks the open edges in `open`, block by block.
pub(crate) fn open_edges<R: Default>(
    graph: &Graph,
    key: Key,
    open: &mut Bits,
    keep_open: impl Fn(usize, &mut R, Key, &mut BlockMask) + Sync,
) {
    let (pieces, key) =
        (open.words_mut().as_chunks_mut::<BLOCK_WORDS>().0.chunks_mut(BLOCKS_A_PIECE), key.named("bonds"));
    threads::map_with(graph.vertex_count(), pieces.enumerate(), R::default, |room, (piece, masks)| {
        for (open, block) in masks.iter_mut().zip(piece * BLOCKS_A_PIECE..) {
            *open = graph.edges_of(block);
            keep_open(block, room, key.with(block as u64), open);
        }
    });
}

/// The working space of the sweep. It keeps the last clusters, for estimators.
pub(crate) struct Sweep {
    pub open: Bits,
    pub clusters: Components,
    flipped: Bits,
}

impl Sweep {
    pub fn new(graph: &Graph) -> Self {
        Self { open: graph.no_edges(), clusters: Components::default(), flipped: Bits::new(graph.vertex_count()) }
    }

    /// Draws the open edges.
    pub fn bond<S: Spins>(&mut self, spins: &mut S, mirror: &S::Mirror, key: Key) {
        spins.face(mirror);
        let spins = &*spins;
        open_edges(spins.graph(), key, &mut self.open, |block, room, key, open| {
            spins.keep_open(mirror, block, room, key, open)
        });
    }

    /// The vertices of a random half of the clusters of the open edges, without those that meet `held`.
    pub fn toss(&mut self, graph: &Graph, held: &Bits, key: Key) -> &Bits {
        self.clusters.relabel(graph, &self.open);
        self.clusters.toss_coins(key.named("coins"), held, &mut self.flipped);
        &self.flipped
    }

    /// One sweep with this mirror.
    pub fn reflect<S: Spins>(&mut self, spins: &mut S, mirror: &S::Mirror, key: Key) {
        self.bond(spins, mirror, key);
        let flipped = self.toss(spins.graph(), spins.graph().boundary_mask(), key);
        spins.flip(mirror, flipped);
    }

    /// In the cold, where a uniform mirror seldom cuts the cloud of spins, sweeps with mirrors that are aimed at it.
    /// The cluster of the spin that a mirror was aimed at stays, so the way back has the same chance.
    pub fn reflect_aimed<S: Spins>(&mut self, spins: &mut S, beta: f64, key: Key) {
        let graph = spins.graph().clone();
        for key in
            (0..AIMED).filter(|_| graph.lengths().min < AIM_BELOW * beta).map(|turn| key.named("aimed").with(turn))
        {
            let mut rng = key.stream();
            let Ok(edge) = graph.edge(rng.below(graph.edge_count().max(1))) else { return };
            let (vertex, scale) = (graph.ends(edge)[rng.below(2)], (graph.length(edge) / beta).min(1.0).sqrt());
            let (mirror, mut held) = (spins.mirror(Some((vertex, scale)), &mut rng), graph.boundary_mask().clone());
            held.insert(vertex);
            self.bond(spins, &mirror, key);
            spins.flip(&mirror, self.toss(&graph, &held, key));
        }
    }

    /// Σ over the last clusters of (Σ over its spins of their projection on the mirror's normal)². Given the clusters,
    /// the signs of those totals are fair coins, so with no boundary this estimates the square of M's projection.
    /// `project(first, weights)` gives the projections from vertex `first` on, times [`PROJECTION_SCALE`].
    pub fn squared_projections(&mut self, project: impl Fn(usize, &mut [i32]) + Sync) -> f64 {
        self.clusters.sum_of_squared_totals(project) / f64::from(PROJECTION_SCALE).powi(2)
    }
}

pub(crate) const PROJECTION_SCALE: f32 = (1 << 20) as f32;

/// Whether clusters estimate |M|² better than the spins. When all are nearly aligned that gains nothing, and single
/// precision would blur their fluctuations.
pub(crate) fn estimates_well(graph: &Graph, beta: f64) -> bool {
    graph.boundary().is_empty() && graph.lengths().median > 0.2 * beta
}
