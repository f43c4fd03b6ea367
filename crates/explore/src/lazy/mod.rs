//! One cluster of a loop soup, or one sign cluster of the free field, in a box that is never built.
//!
//! The loops of a soup can be drawn vertex by vertex, in an order that depends on what has been seen. So a cluster needs
//! only the loops through its own vertices and their neighbours, and those are drawn as it grows. At the intensity ½ it is
//! a sign cluster of the free field (Lupu).
//!
//! | file | what it draws |
//! | --- | --- |
//! | `closed_walks.rs` | how many steps a loop takes along each axis. No walk is begun that would not come back |
//! | `strand.rs` | the order of those steps, one by one or in long jumps |
//! | `vertices.rs` | the loops through a vertex, and so its occupation |
//! | `zeros.rs` | the zeros along an edge |
//! | `cluster.rs` | nothing: it follows the edges that have none |
//!
//! A change of β scales all durations and occupations alike and moves no zero. So every edge here lasts 1.

mod closed_walks;
mod cluster;
mod strand;
mod table;
#[cfg(test)]
mod tests;
mod vertices;
mod zeros;

use cablefield_graph::{Graph, Lattice};
use cablefield_numerics::{Error, Result, ensure};
use closed_walks::ClosedWalks;
pub use cluster::LazyCluster;
use std::f64::consts::FRAC_PI_2;
use strand::Cuboid;
pub use vertices::LazySoup;

/// A walk of 2m steps stays in the box with a chance of at most exp(−2m·gap). Loops with m·gap above this are left out,
/// and their share of the intensity is e^(−50), far below rounding.
const LONGEST_TIMES_GAP: f64 = 25.0;

/// Counts of steps are exact as real numbers up to here.
const MOST_STEPS: f64 = 9e15;

/// A box is refused if each vertex would have more loops than this to try.
const MOST_PROPOSALS: f64 = 1e6;

/// The law of the loops of one box, which all its [`LazySoup`]s share.
pub struct LazyBox {
    graph: Graph,
    intensity: f64,
    walks: ClosedWalks,
    /// The vertices that are not held.
    inside: Cuboid,
}

impl LazyBox {
    /// The soups of a positive intensity on a graph, which must be a [zero box](Graph::is_zero_box).
    pub fn new(graph: &Graph, intensity: f64) -> Result<Self> {
        ensure!(graph.is_zero_box(), "it needs a box of unit edges, held at 0 on its outer layer and nowhere else");
        let sides = lattice_of(graph).sides();
        let gap_along = |&side: &usize| 2.0 * (FRAC_PI_2 / (side - 1) as f64).sin().powi(2);
        let gap = sides.iter().map(gap_along).sum::<f64>() / sides.len() as f64;
        let longest = LONGEST_TIMES_GAP / gap;
        if 2.0 * longest > MOST_STEPS {
            return Err(Error::TooLarge(format!(
                "the loops of this box can take {:.0e} steps, and the limit is {MOST_STEPS:e}: take a smaller one",
                2.0 * longest
            )));
        }
        let walks = ClosedWalks::new(sides.len(), longest);
        let proposals = intensity * walks.rate();
        if proposals > MOST_PROPOSALS {
            return Err(Error::TooLarge(format!(
                "each vertex would have {proposals:.0e} loops to try, and the limit is {MOST_PROPOSALS:e}"
            )));
        }
        let inside = Cuboid(sides.iter().map(|&side| [1, side as i64 - 2]).collect());
        Ok(Self { graph: graph.clone(), intensity, walks, inside })
    }
}

fn lattice_of(graph: &Graph) -> &Lattice {
    graph.lattice().expect("a box is a lattice")
}
