//! Graphs that are drawn in the plane and close up along an axis of it, like a periodic honeycomb.
//!
//! Their positions lie in one period. An edge goes from its tail to the nearest image of its head.

use crate::{Edge, Graph};
use cablefield_numerics::{Result, ensure, invalid};

impl Graph {
    /// For x and y, the distance after which the [positions](Self::position) of a graph in the plane repeat, if they do.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// assert_eq!(cablefield::Graph::named("triangular:8px6")?.periods(), [Some(8.0), None]);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn periods(&self) -> [Option<f64>; 2] {
        match self.lattice() {
            Some(lattice) if lattice.sides().len() == 2 => {
                [0, 1].map(|axis| lattice.wraps(axis).then(|| lattice.sides()[axis] as f64))
            }
            _ => self.cables.periods,
        }
    }

    /// Its size, as a scaling study counts it: the vertices along the first axis of a lattice, or the fewest steps that
    /// could take a network round its period in x, which for a tiling are the vertices of a row.
    pub fn side(&self) -> Option<usize> {
        let graph = self.uncut();
        if let Some(lattice) = graph.lattice() {
            return Some(lattice.sides()[0]);
        }
        let period = graph.periods()[0]?;
        let longest = graph.edges().filter_map(|edge| graph.chord(edge)).map(|[x, _]| x.abs()).fold(0.0, f64::max);
        (longest > 0.0).then(|| (period / longest).round() as usize)
    }

    /// This network, with positions that repeat after these distances in x and in y.
    pub fn with_periods(&self, periods: [Option<f64>; 2]) -> Result<Self> {
        let network = self.network().filter(|network| network.positions.is_some() && self.cables.embedding.is_none());
        let network = network.ok_or_else(|| invalid!("only a network with positions of its own takes periods"))?;
        ensure!(
            periods.iter().flatten().all(|period| period.is_normal() && *period > 0.0),
            "a period must be positive"
        );
        let mut cables = self.cables.with_network(network.clone())?;
        cables.periods = periods;
        cables.finish().with_boundary(self.given_boundary())
    }

    /// The step in the plane from the tail of an edge to its head, on a network with positions.
    pub fn chord(&self, edge: Edge) -> Option<[f64; 2]> {
        let step = self.step_between_positions(edge)?;
        let turns = self.turns(edge);
        Some([0, 1].map(|axis| step[axis] + turns[axis] * self.cables.periods[axis].unwrap_or(0.0)))
    }

    /// For x and y, whether an edge of a network leaves the period forwards (1), backwards (−1) or not at all (0).
    pub fn turns(&self, edge: Edge) -> [f64; 2] {
        let step = self.step_between_positions(edge).unwrap_or_default();
        [0, 1].map(|axis| self.cables.periods[axis].map_or(0.0, |period| 0.0 - (step[axis] / period).round()))
    }

    fn step_between_positions(&self, edge: Edge) -> Option<[f64; 2]> {
        let network = self.network()?;
        let positions = network.positions.as_ref()?;
        let [tail, head] = network.ends.get(edge.0)?.map(|end| positions[end as usize]);
        Some([head[0] - tail[0], head[1] - tail[1]])
    }
}
