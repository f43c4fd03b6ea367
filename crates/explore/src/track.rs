//! What runs along the edges of a field, behind the few questions that the exploration asks.

use crate::bonds::Bonds;
use crate::connection::lying_in;
use crate::field::coordinates;
use crate::path::Path;
use crate::revealed::Revealed;
use crate::trail::Trail;
use cablefield_bridge::{Band, Cables, Hemispheres, Massive};
use cablefield_graph::{Edge, End, Graph, Spot};
use cablefield_numerics::{Bits, Key, Result, ensure};
use cablefield_sample::{Bridges, Kind};
use std::sync::Arc;

pub(crate) enum Track {
    /// Brownian motion, whose questions can be put to a whole block of edges in vector registers.
    Brownian(Path),
    Other(Trail),
    Bonds(Bonds),
}

impl Track {
    /// Independent bridges between these spins.
    pub fn new(graph: &Graph, kind: Kind, bridges: &Bridges, beta: f64, spins: Arc<Vec<f64>>, key: Key) -> Self {
        let cables: Arc<dyn Cables> = match bridges {
            Bridges::Brownian => return Self::Brownian(Path::new(graph, kind.space(), beta, spins, key)),
            Bridges::Bonds(weight) => {
                return Self::Bonds(Bonds {
                    graph: graph.clone(),
                    beta,
                    weight: weight.clone(),
                    spins,
                    key,
                    drawn: Default::default(),
                });
            }
            Bridges::Massive(mass) => Arc::new(Massive(mass * beta)),
            Bridges::Diffusion(space) => Arc::new(Hemispheres { space: space.clone(), sphere: kind.sphere() }),
            Bridges::Jumps(generator) => generator.clone(),
        };
        Self::Other(Trail {
            graph: graph.clone(),
            kind,
            beta,
            cables,
            spins,
            key,
            given: None,
            memory: Default::default(),
        })
    }

    /// Its spins at the vertices.
    pub fn spins(&self) -> &Arc<Vec<f64>> {
        match self {
            Self::Brownian(path) => &path.values,
            Self::Other(trail) => &trail.spins,
            Self::Bonds(bonds) => &bonds.spins,
        }
    }

    /// All that its answers so far rest on.
    pub fn revealed(&self) -> Result<Revealed> {
        match self {
            Self::Brownian(path) => path.revealed(),
            Self::Other(trail) => trail.revealed(),
            Self::Bonds(bonds) => Ok(bonds.revealed()),
        }
    }

    /// Conditions a track that has been asked nothing on what another had revealed.
    pub fn restore(&mut self, revealed: Revealed) -> Result<()> {
        match self {
            Self::Brownian(path) => path.restore(revealed),
            Self::Other(trail) => trail.restore(revealed),
            Self::Bonds(bonds) => bonds.restore(revealed),
        }
    }

    /// Fails unless it can say whether an edge stays in `band`.
    pub fn check(&self, band: Band) -> Result<()> {
        match self {
            Self::Brownian(_) => {}
            Self::Other(trail) => trail.cables.check(band)?,
            Self::Bonds(_) => ensure!(
                band.is_half_circle(),
                "this model has bonds but no cables, so it has no level sets: ask for clusters, or use the model villain"
            ),
        }
        Ok(())
    }

    /// Passes the spin at each of these places of an edge, which increase, to `report`. An angle may be lifted, and at
    /// a jump the spin is that on the side `towards`.
    pub fn spins_at(&self, edge: Edge, spots: &[Spot], towards: End, mut report: impl FnMut(&[f64])) {
        match self {
            Self::Brownian(path) => path.values_at(edge, spots, |value| report(&[value])),
            Self::Other(trail) => trail.spins_at(edge, spots, towards, report),
            // Only the two ends are ever asked for.
            Self::Bonds(Bonds { graph, spins, .. }) => spots.iter().for_each(|&spot| {
                let (vertex, width) =
                    (graph.ends(edge)[usize::from(spot == Spot::end(End::Head))], spins.len() / graph.vertex_count());
                report(&spins[vertex * width..][..width]);
            }),
        }
    }

    /// Follows an edge from one place to another, and returns where and at what lifted value it first leaves `band`. A
    /// closed bond is left at once.
    pub fn first_exit(&self, edge: Edge, from: Spot, to: Spot, band: Band) -> Option<(Spot, f64)> {
        match self {
            Self::Brownian(path) => path.first_exit(edge, from, to, band),
            Self::Other(trail) => trail.first_exit(edge, from, to, band),
            Self::Bonds(bonds) => (!bonds.open(band).contains(edge.index())).then(|| {
                let mut value = 0.0;
                self.spins_at(edge, &[from], End::Head, |spin| {
                    value = if bonds.weight.is_some() { spin[0] } else { cablefield_bridge::longitude(spin) };
                });
                (from, value)
            }),
        }
    }

    /// The vertices whose values lie in each band. Bonds are never sewn, so they are not asked.
    pub fn vertices_in(&self, bands: &[Band]) -> Vec<Bits> {
        let (values, space) = match self {
            Self::Brownian(path) => (path.values.clone(), path.space),
            Self::Other(trail) => (coordinates(trail.kind, &trail.spins), trail.kind.space()),
            Self::Bonds(_) => unreachable!("a reflected field of bonds is in one piece"),
        };
        bands.iter().map(|&band| lying_in(&values, space, band)).collect()
    }

    /// The edges that stay in one of `bands`, which is a band or all the sides, with the vertices `inside` each.
    pub fn open_edges(&self, bands: &[Band], inside: &[Bits]) -> Bits {
        match self {
            Self::Brownian(path) => path.open_edges(bands, inside),
            Self::Other(trail) => {
                let mut open = trail.graph.no_edges();
                bands.iter().zip(inside).for_each(|(&band, inside)| trail.mark_open(band, inside, &mut open));
                open
            }
            // A bond never joins the two halves, so those of one half are those with their tails in it.
            Self::Bonds(bonds) => {
                let mut open = Bits::clone(&bonds.open(bands[0]));
                for (block, open) in
                    open.words_mut().chunks_mut(cablefield_graph::BLOCK_WORDS).enumerate().filter(|_| bands.len() == 1)
                {
                    open.iter_mut()
                        .zip(bonds.graph.gather_bits(block, &inside[0])[0])
                        .for_each(|(open, tails)| *open &= tails);
                }
                open
            }
        }
    }
}
