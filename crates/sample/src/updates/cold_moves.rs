//! The moves that only some graphs and boundaries need. Each is prepared when a chain first asks for it, and all
//! chains of the model share that.

use super::{BlockTurns, BoundaryReflection, Hierarchy, Lift, Seams, SiteFlips, SiteReflections, Sites, Windings};
use crate::Kind;
use crate::terrain::{Twist, is_stringy, is_uneven, short_length};
use cablefield_graph::{Graph, Renumbering};
use cablefield_numerics::{Result, threads};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub(crate) struct ColdMoves(Arc<Shared>);

struct Shared {
    graph: Graph,
    kind: Kind,
    beta: f64,
    twist: OnceLock<Twist>,
    seams: OnceLock<Result<Option<Arc<Seams>>>>,
    blocks: OnceLock<Option<Arc<Hierarchy>>>,
    sites: OnceLock<Arc<Sites>>,
    on_copy: OnceLock<Option<(ColdMoves, Arc<Renumbering>)>>,
}

impl ColdMoves {
    pub fn new(graph: &Graph, kind: Kind, beta: f64) -> Self {
        let (twist, seams, blocks, sites, on_copy) = Default::default();
        Self(Arc::new(Shared { graph: graph.clone(), kind, beta, twist, seams, blocks, sites, on_copy }))
    }

    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    /// The same moves on the renumbered copy of the graph, if it has one.
    pub fn on_copy(&self) -> Option<(Self, Arc<Renumbering>)> {
        let Shared { graph, kind, beta, on_copy, .. } = &*self.0;
        let make = || Renumbering::of(graph).map(|(copy, renumbering)| (Self::new(&copy, *kind, *beta), renumbering));
        on_copy.get_or_init(make).clone()
    }

    fn twist(&self) -> Twist {
        *threads::once(&self.0.twist, || Twist::of(&self.0.graph, self.0.kind))
    }

    pub fn boundary_reflection(&self) -> Option<BoundaryReflection> {
        (self.twist() != Twist::None).then_some(BoundaryReflection)
    }

    fn sites(&self) -> Arc<Sites> {
        self.0.sites.get_or_init(|| Arc::new(Sites::new(&self.0.graph, self.0.beta))).clone()
    }

    pub fn site_flips(&self) -> Option<SiteFlips> {
        (self.twist() != Twist::None).then(|| SiteFlips(self.sites()))
    }

    /// The move, wherever the heights may spread over many more levels than one edge spans.
    pub fn site_reflections(&self) -> Option<SiteReflections> {
        let graph = &self.0.graph;
        (self.twist() != Twist::None || is_stringy(graph) || is_uneven(graph)).then(|| SiteReflections(self.sites()))
    }

    pub fn windings(&self, lift: Lift) -> Result<Option<Windings>> {
        let Shared { graph, beta, seams, .. } = &*self.0;
        let seams = threads::once(seams, || Ok(Seams::if_useful(graph, *beta, self.twist())?.map(Arc::new))).clone()?;
        Ok(seams.map(|seams| Windings { seams, lift }))
    }

    pub fn block_turns(&self) -> Option<BlockTurns> {
        let Shared { graph, kind, beta, blocks, .. } = &*self.0;
        let build =
            || short_length(graph, *kind, *beta, self.twist()).map(|short| Arc::new(Hierarchy::new(graph, short)));
        threads::once(blocks, build).clone().map(BlockTurns)
    }
}
