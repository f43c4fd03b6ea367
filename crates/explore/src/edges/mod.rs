//! What a field does inside its edges, behind one interface: [`Edges`].
//!
//! # Glossary
//!
//! | word | meaning |
//! | --- | --- |
//! | path | a bridge on every edge, between given spins at the vertices |
//! | spot | a place on an edge, measured from the nearer end |
//! | band | an interval of values, or an arc; its ends are its *walls* |
//! | stay, leave | an edge *stays* in a band, or is *open*, if its path is in the band from end to end |
//! | cut | where a path, followed from a point of a set, first leaves the set's band |
//! | knot | a spot where the value is known |
//! | gap, leg | the path between two knots, with a band that it is known to stay in; a leg owns both ends, so it can jump |
//! | lift | an angle as a real number, continuous along its edge from the tail |
//! | question | one call that may reveal something; the n-th draws from the path's key with n |
//! | block | 1024 slots for edges, which are asked together |
//!
//! # Invariants
//!
//! 1. **One path.** Every answer is drawn given all earlier ones, and is never contradicted. Given its knots and their
//!    bands, the gaps of a path are independent bridges, each conditioned to stay in its band.
//! 2. **What no answer rests on is not revealed.** A store may draw more than it was asked and forget it. A local set
//!    asks every edge, and rests only on those that it touches.
//! 3. **A key may stand for an answer**, if drawing it again finds the edge as it was the first time. No key does so in
//!    [`Revealed`], which is what a file holds.
//! 4. **No draw depends on threads.** A question to all edges keys its draws by edge or by block, and questions to
//!    single edges come in a fixed order.
//!
//! # Stores
//!
//! | store | for | how it keeps what was revealed |
//! | --- | --- | --- |
//! | `brownian/` | Brownian motion on the line or the circle | masks and tables of cuts by block, asked in vector registers |
//! | `general/` | any other [`BridgeLaw`] | legs, edge by edge |
//! | `soup/` | the occupation of a loop soup | knots, and the first and last zero of each gap |
//! | `bonds.rs` | models with no cables | the open edges of each axis |
//! | `spliced.rs` | reflected and resampled fields | nothing: it reads [`Pieces`] of the others |
//!
//! No store is named outside this module.

mod bonds;
mod brownian;
mod general;
pub mod mesh;
pub mod pieces;
pub mod revealed;
mod soup;
mod spliced;
mod vertices;

use bonds::BondEdges;
use brownian::BrownianEdges;
use cablefield_bridge::{Band, BridgeLaw, Hemispheres, Massive, Spin};
use cablefield_graph::{
    BLOCK_WORDS, BlockMask, Blocks, Components, Edge, End, Slotted, Spot, Stretch, Stretches, Subset,
};
use cablefield_numerics::{Bits, Key, Result, bits};
use cablefield_sample::{Bridges, Traffic};
use general::GeneralEdges;
use pieces::{Pieces, Source};
use revealed::Revealed;
pub use soup::OCCUPIED;
use soup::SoupEdges;
use spliced::SplicedEdges;
use std::sync::Arc;
pub use vertices::Vertices;

const TAIL: Spot = Spot::end(End::Tail);
const HEAD: Spot = Spot::end(End::Head);

/// No edge of a block.
const NONE: BlockMask = [0; BLOCK_WORDS];

/// The edges of a block, word by word.
#[inline]
fn mask(word: impl FnMut(usize) -> u64) -> BlockMask {
    std::array::from_fn(word)
}

/// Where a path first leaves a band, and its last value in there, in any lift.
pub type Exit = (Spot, f64);

/// The minimum of each edge, by its index. It is −∞ at an empty slot.
pub type AllMinima = Arc<Vec<f64>>;

/// Which end of a path's range is asked for. A reflected field's minimum is its source's maximum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extreme {
    Minimum,
    Maximum,
}

/// A value with 0 in place of −0, which users would see.
#[inline]
fn unsigned_zero(value: f64) -> f64 {
    value + 0.0
}

/// The questions that can be put to the edges of a field. A store must answer those about one edge. Those about all
/// edges ask edge by edge, unless it knows a faster way.
pub trait Edges: Send + Sync {
    /// The spins that it runs between.
    fn vertices(&self) -> &Vertices;

    /// The paths that it is made of.
    fn makeup(self: Arc<Self>) -> Makeup;

    /// Fails unless it can say whether an edge stays in `band`.
    fn check(&self, band: Band) -> Result<()>;

    /// Passes the spin at each of these places of an edge, which increase, to `report`. An angle may be lifted, and at
    /// a jump the spin is that on the side `towards`.
    fn spins_at(&self, edge: Edge, spots: &[Spot], towards: End, report: &mut dyn FnMut(&[f64]));

    /// Follows an edge from one place to another, and returns where it first leaves `band`, if it does.
    fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<Exit>;

    /// The least or the greatest value from one place of an edge to a later one. Only Brownian heights have it.
    fn extreme(&self, _edge: Edge, _from: Spot, _to: Spot, _which: Extreme) -> f64 {
        unreachable!("entry levels are checked to be of heights with Brownian bridges")
    }

    /// The minimum of every edge.
    fn minima(&self) -> AllMinima {
        self.vertices().minima_by(|edge| self.extreme(edge, TAIL, HEAD, Extreme::Minimum))
    }

    /// The spin at one place, as users see it.
    fn spin_beside(&self, edge: Edge, spot: Spot, towards: End) -> Spin {
        let mut found = Spin::new();
        self.spins_at(edge, &[spot], towards, &mut |spin| found = Spin::from_slice(spin));
        self.vertices().report(&mut found);
        found
    }

    /// How much the value rises from the tail to the head. Angles take the shorter way, unless the store lifts them.
    fn rise(&self, edge: Edge) -> f64 {
        self.vertices().shortest_rise(edge)
    }

    /// Replaces `lifted` by the angle at each head of a block, as its edge's [rise](Edges::rise) reaches it from the tail.
    fn lift_heads(&self, block: usize, [tails, _]: [&[f64]; 2], lifted: &mut Vec<f64>) {
        tails.clone_into(lifted);
        let edges = self.vertices().graph.edges_of(block);
        bits::for_each(&edges, |slot| lifted[slot] += self.rise(Edge::of(block, slot)));
    }

    /// The edges that stay in one of `bands`, which is a band or all the sides, with the vertices `inside` each.
    fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        self.vertices().edges_where(bands, inside, |edge, band| self.first_exit(edge, TAIL, HEAD, band).is_none())
    }

    /// As [`Edges::open_edges`], for the clusters of this very path. The sets of a path that reads from this one follow up
    /// with questions about single edges; clusters do not, so a store may answer those in another way.
    fn open_for_clusters(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        self.open_edges(bands, inside)
    }

    /// The points that are joined in `band`, whose vertices are `inside`, to the vertices `sources`.
    fn local_set(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        let Vertices { graph, values, .. } = self.vertices();
        let open = self.open_edges(&[band], std::slice::from_ref(inside));
        let reached = Components::of(graph, &open).reached_from(sources);
        let cut = |edge, from: End| {
            let [near, far] = [from, from.other()].map(|end| graph.ends(edge)[end as usize]);
            let far_end = Spot::end(from.other());
            let exit =
                if reached.contains(near) { self.first_exit(edge, Spot::end(from), far_end, band) } else { None };
            // Only rounding lets a walk get through a closed edge. Then it ends where it gets to.
            exit.unwrap_or((far_end, values[far]))
        };
        // Claiming no work keeps these questions on one thread, and so in order.
        Subset::around(graph, &reached, &open, 0, |edge| End::BOTH.map(|end| cut(edge, end)))
    }

    /// [`Edges::local_set`] for each of several bands, in order.
    fn local_sets(&self, bands: &[Band], inside: &[Bits], sources: &[Bits]) -> Vec<Subset> {
        (0..bands.len()).map(|k| self.local_set(bands[k], &inside[k], &sources[k])).collect()
    }

    /// Fills each block's slice of zeros with the spins on a mesh of its edges, with both ends of each. The blocks are in order.
    fn refine(&self, spacing: f64, blocks: Vec<(usize, &mut [f64])>) {
        mesh::with_ends(self.vertices(), spacing, blocks, |blocks| {
            for (block, spins) in blocks {
                mesh::fill_edge_by_edge(self, spacing, block, spins);
            }
        });
    }

    /// About how many bytes a mesh takes, with what the store must remember of it.
    fn mesh_bytes(&self, spacing: f64) -> f64 {
        mesh::BYTES_A_LEG * self.vertices().graph.lengths().total / spacing
    }

    /// What the loops do between the vertices, if it is a soup.
    fn traffic(&self) -> Option<&Traffic> {
        None
    }

    /// The path ±√(2L), with a sign for each cluster, as its heights at the vertices and all that is known between them.
    /// The clusters of the vertices have these `labels`.
    fn with_signs(&self, _labels: &[u32], _seed: u64) -> (Vec<f64>, Revealed) {
        unreachable!("a free field is checked to be of a soup")
    }
}

/// Edges that draw their own bridges.
pub trait Path: Edges {
    /// All that its answers so far rest on.
    fn revealed(&self) -> Revealed;

    /// Conditions a path that has been asked nothing on what another had revealed.
    fn restore(&mut self, revealed: Revealed) -> Result<()>;

    /// Makes each of the `gaps` of an edge that nothing is known of yet a fresh bridge between its end values. The rest
    /// of the edge is never read. `spin_at_cut` gives the spin beside a cut that has a value.
    fn prescribe(&self, edge: Edge, gaps: &[Stretch], spin_at_cut: &dyn Fn(Spot, End, f64) -> Spin, key: Key);

    /// Whether it is Brownian motion, which is continuous and reports its angles lifted.
    fn is_brownian(&self) -> bool {
        false
    }

    /// What it becomes when a cluster is reflected in this mirror, if that cannot be spliced from it.
    fn reflected(&self, _vertices: &Vertices, _mirror: f64) -> Option<Arc<dyn Edges>> {
        None
    }
}

/// What the edges of a field are made of.
pub enum Makeup {
    Whole(Arc<dyn Path>),
    Spliced(Arc<Pieces>),
}

impl Makeup {
    /// The paths that it reads from, once each.
    pub fn paths(&self) -> Vec<Arc<dyn Path>> {
        match self {
            Self::Whole(path) => vec![path.clone()],
            Self::Spliced(pieces) => pieces.paths(),
        }
    }

    fn into_pieces(self) -> Arc<Pieces> {
        match self {
            Self::Whole(path) => Arc::new(Pieces::whole(path)),
            Self::Spliced(pieces) => pieces,
        }
    }
}

/// Independent bridges between these spins. Those of a soup lack their crossings until they are restored.
pub fn fresh(vertices: Vertices, bridges: &Bridges, key: Key) -> Box<dyn Path> {
    let law: Arc<dyn BridgeLaw> = match bridges {
        Bridges::Brownian => return Box::new(BrownianEdges::new(vertices, key)),
        Bridges::Bonds(weight) => return Box::new(BondEdges::new(vertices, weight.clone(), key)),
        Bridges::Loops(_) => return soup(vertices, bridges, Arc::default(), key),
        Bridges::Massive(mass) => Arc::new(Massive(mass * vertices.beta)),
        Bridges::Diffusion(space) => Arc::new(Hemispheres { space: space.clone(), sphere: vertices.kind.sphere() }),
        Bridges::Jumps(generator) => generator.clone(),
    };
    Box::new(GeneralEdges::new(vertices, law, key))
}

/// The occupation of a soup with these `bridges`, between its values at the vertices.
pub fn soup(vertices: Vertices, bridges: &Bridges, traffic: Arc<Traffic>, key: Key) -> Box<dyn Path> {
    let Bridges::Loops(chances) = bridges else { unreachable!("only a soup has traffic") };
    Box::new(SoupEdges::new(vertices, chances.clone(), traffic, key))
}

/// The edges that are read from these pieces.
pub fn spliced(vertices: Vertices, pieces: Pieces) -> Arc<dyn Edges> {
    Arc::new(SplicedEdges { vertices, pieces: Arc::new(pieces) })
}

/// The edges that are `old`, but on `cluster` in the mirror value ↦ `mirror` − value. They run between `vertices`.
pub fn reflected(old: Arc<dyn Edges>, vertices: Vertices, cluster: &Subset, mirror: f64) -> Arc<dyn Edges> {
    let makeup = old.makeup();
    if let Makeup::Whole(path) = &makeup
        && let Some(reflected) = path.reflected(&vertices, mirror)
    {
        return reflected;
    }
    let space = vertices.space;
    let change = |source: &Source, on_set| if on_set { source.mirrored(space, mirror) } else { source.clone() };
    spliced(vertices, makeup.into_pieces().changed(cluster, change))
}

/// The edges that are `old` on `set`, and `new` outside it.
pub fn replaced_outside(old: Arc<dyn Edges>, set: &Subset, new: Arc<dyn Path>) -> Arc<dyn Edges> {
    let vertices = new.vertices().clone();
    let new = Source::new(new);
    let change = |source: &Source, on_set| if on_set { source.clone() } else { new.clone() };
    spliced(vertices, old.makeup().into_pieces().changed(set, change))
}
