//! The paper's sweep, for any spins with mirrors: open the edges, and reflect with probability ½ each cluster that does
//! not touch the boundary.

use crate::markov::Spins;
use cablefield_graph::{BLOCK_WORDS, BlockMask, Blocks, Components, Graph, Noise, Vertex};
use cablefield_numerics::{Bits, Key, Stream, threads};

/// Projections on a mirror's normal are rounded to whole numbers, at this scale.
pub(crate) const PROJECTION_SCALE: f32 = (1 << 20) as f32;

/// The blocks whose bonds a thread draws at a time.
const BLOCKS_A_PIECE: usize = 4;

/// Spins that have mirrors.
pub(crate) trait Mirrored: Spins {
    type Mirror: Sync;
    /// Working space for one block of edges.
    type Room: Default;

    /// Draws a uniform mirror, at right angles to the `earlier` ones if the space has such. Where no law is
    /// uniform, any will do that a reflection in the mirror leaves as likely.
    fn uniform_mirror(&self, earlier: &[Self::Mirror], rng: &mut Stream) -> Self::Mirror;

    /// Comes before the bonds of a sweep.
    fn face(&mut self, _mirror: &Self::Mirror) {}

    /// Of a block's slots that are marked in `open`, keeps those whose edge is open.
    fn keep_open(&self, mirror: &Self::Mirror, block: usize, room: &mut Self::Room, key: Key, open: &mut BlockMask);

    /// Whether [`Mirrored::keep_open`] is vector code, and so far quicker than asking edge by edge.
    fn has_screen(&self) -> bool;

    /// Whether one edge is open, given its uniform number.
    fn is_open(&self, mirror: &Self::Mirror, ends: [Vertex; 2], length: f64, u: f64) -> bool;

    /// Reflects the marked spins, at the end of a sweep.
    fn flip(&mut self, mirror: &Self::Mirror, flipped: &Bits);

    fn flip_one(&mut self, mirror: &Self::Mirror, vertex: Vertex);
}

/// Spins on a circle or a sphere, whose mirrors can have any normal.
pub(crate) trait Round: Mirrored {
    /// Draws a mirror that passes within about `scale` of the spin at a vertex.
    fn aimed_mirror(&self, vertex: Vertex, scale: f64, rng: &mut Stream) -> Self::Mirror;

    /// Draws a mirror that fixes one or more spins of the boundary, which must not be empty.
    fn boundary_mirror(&self, rng: &mut Stream) -> Self::Mirror;

    /// The projections of the spins from vertex `first` on, up to their signs, on the normal of the mirror that they
    /// last faced, times [`PROJECTION_SCALE`]. The signs are the same throughout a cluster.
    fn project(&self, mirror: &Self::Mirror, first: Vertex, projections: &mut [i32]);
}

/// Marks the open edges in `open`, block by block.
pub(crate) fn open_edges<R: Default>(
    graph: &Graph,
    key: Key,
    open: &mut Bits,
    keep_open: impl Fn(usize, &mut R, Key, &mut BlockMask) + Sync,
) {
    let pieces = open.words_mut().as_chunks_mut::<BLOCK_WORDS>().0.chunks_mut(BLOCKS_A_PIECE);
    let key = key.named("bonds");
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
    /// Whether the present sweep is asked for an estimate of |Σ σ_x|², and what its moves have made of that.
    pub wants_estimate: bool,
    pub estimate: Option<f64>,
    /// The noise of the spin wave, if the last sweep ended by drawing one.
    pub spin_wave: Option<Noise>,
}

impl Sweep {
    pub fn new(graph: &Graph) -> Self {
        Self {
            open: graph.no_edges(),
            clusters: Components::default(),
            flipped: Bits::new(graph.vertex_count()),
            wants_estimate: false,
            estimate: None,
            spin_wave: None,
        }
    }

    /// Draws the open edges.
    pub fn bond<S: Mirrored>(&mut self, spins: &mut S, mirror: &S::Mirror, key: Key) {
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
    pub fn reflect<S: Mirrored>(&mut self, spins: &mut S, mirror: &S::Mirror, key: Key) {
        self.bond(spins, mirror, key);
        let flipped = self.toss(spins.graph(), spins.graph().boundary_mask(), key);
        spins.flip(mirror, flipped);
    }

    /// As [`Sweep::reflect`], with these vertices `held` in place of the boundary.
    pub fn reflect_around<S: Mirrored>(&mut self, spins: &mut S, mirror: &S::Mirror, held: &Bits, key: Key) {
        self.bond(spins, mirror, key);
        let flipped = self.toss(spins.graph(), held, key);
        spins.flip(mirror, flipped);
    }

    /// Σ over the last clusters of (Σ over its spins of their projection on the mirror's normal)². Given the clusters,
    /// the signs of those totals are fair coins, so with no boundary this estimates the square of M's projection.
    pub fn squared_projection<S: Round>(&mut self, spins: &S, mirror: &S::Mirror) -> f64 {
        let total = self.clusters.sum_of_squared_totals(|first, projections| spins.project(mirror, first, projections));
        total / f64::from(PROJECTION_SCALE).powi(2)
    }
}
