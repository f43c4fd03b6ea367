//! First passage sets, two-valued sets and the cluster K_x: the points joined to an origin by paths that stay in a band.

use crate::track::Track;
use crate::{Field, Growth, Origin, Set};
use cablefield_bridge::Band;
use cablefield_graph::{Components, Edge, End, Point, Spot, Stretch, Subset, SubsetBuilder, Vertex};
use cablefield_numerics::{Bits, Result};
use cablefield_sample::Kind;
use std::f64::consts::PI;

/// Growing a set vertex by vertex costs about this many times what asking all edges at once does, for each vertex.
const GROWTH_COST: usize = 200;

impl Field {
    /// The band of the values at or above `level`. On the circle it ends at π, so that these bands nest.
    pub fn above(&self, level: f64) -> Result<Band> {
        self.space.above(level)
    }

    /// The bands that its clusters are by: the two signs, the half circle around `axis` and the opposite one, or the states.
    pub fn sides(&self, axis: f64) -> Result<Vec<Band>> {
        crate::sides(self.kind, axis)
    }

    /// Fails unless it can be explored in `band`.
    pub(crate) fn check_band(&self, band: Band) -> Result<()> {
        self.space.check(band).and_then(|()| self.cables.check(band))
    }

    /// The points that are joined to `origin` by a path on which the field stays in `band`. From a few points, the
    /// cost follows the size of the set.
    pub fn local_set(&self, origin: Origin, band: Band) -> Result<Set> {
        let (sources, stretches) = self.launch(origin, band)?;
        Ok(self.set_from(sources, stretches, band))
    }

    /// The local set of these vertices and stretches, which lie in `band`.
    pub(crate) fn set_from(&self, sources: Vec<Vertex>, stretches: Vec<(Edge, Stretch)>, band: Band) -> Set {
        let budget = self.values.len() / GROWTH_COST;
        let grow = || Growth::launched(self, band, &sources, &stretches).finish_within(budget);
        if let Some(subset) = (sources.len() <= budget / 8).then(grow).flatten() {
            return Set::new(self, subset);
        }
        let subset = self.ask_all_edges(band, &Bits::from_indices(self.values.len(), sources));
        if stretches.is_empty() {
            return Set::new(self, subset);
        }
        let mut builder = SubsetBuilder::from(subset);
        stretches.into_iter().for_each(|(edge, stretch)| builder.add_stretch(edge, stretch));
        Set::new(self, builder.snapshot())
    }

    /// The points that are joined in `band` to the vertices `sources`.
    fn ask_all_edges(&self, band: Band, sources: &Bits) -> Subset {
        let (graph, inside) = (&self.graph, self.vertices_in(band));
        if let Some(path) = self.cables.as_plain() {
            return path.local_set(band, &inside, sources);
        }
        let open = self.cables.open_edges(graph, &[band], std::slice::from_ref(&inside));
        let reached = Components::of(graph, &open).reached_from(sources);
        let vertex = |edge, end: End| (Spot::end(end), self.values[graph.ends(edge)[end as usize]]);
        match self.cables.as_whole() {
            Some(Track::Other(trail)) => trail.cut_off(band, &inside, &open, &reached),
            Some(_) => Subset::around(graph, &reached, &open, 1, |(), edge| End::BOTH.map(|end| vertex(edge, end))),
            // These are questions to single edges, whose order must not depend on threads.
            None => Subset::around(graph, &reached, &open, 0, |(), edge| {
                End::BOTH.map(|end| {
                    let exit = || self.cables.first_exit(edge, Spot::end(end), Spot::end(end.other()), band);
                    let exit = reached.contains(graph.ends(edge)[end as usize]).then(exit).flatten();
                    exit.unwrap_or_else(|| vertex(edge, end.other()))
                })
            }),
        }
    }

    /// The points that are joined to the boundary by a path on which the field stays at or above `level`.
    pub fn first_passage_set(&self, level: f64) -> Result<Set> {
        self.grown_from_boundary(self.above(level)?)
    }

    /// The first passage sets of a list of levels, each explored when it is asked for. Falling levels give growing sets.
    pub fn first_passage_sets<'a>(
        &'a self,
        levels: impl IntoIterator<Item = f64> + 'a,
    ) -> impl Iterator<Item = Result<Set>> + 'a {
        levels.into_iter().map(|level| self.first_passage_set(level))
    }

    /// The points that are joined to the boundary by a path on which the field stays between `low` and `high`.
    pub fn two_valued_set(&self, low: f64, high: f64) -> Result<Set> {
        self.grown_from_boundary(Band { low, high })
    }

    fn grown_from_boundary(&self, band: Band) -> Result<Set> {
        self.check_band(band)?;
        Origin::Boundary.check(&self.graph, self.space, band)?;
        self.local_set(Origin::Boundary, band)
    }

    /// The cluster K_x: the closure of the component of `x` in its sign or its state; on the circle, in the sign of
    /// cos θ; for vectors, in the sign of the first component.
    pub fn cluster(&self, x: impl Into<Point>) -> Result<Set> {
        self.cluster_around(x, 0.0)
    }

    /// The cluster of `x` in the sign of cos(θ − `axis`).
    pub fn cluster_around(&self, x: impl Into<Point>, axis: f64) -> Result<Set> {
        let x = x.into();
        let mut set = self.local_set(Origin::Points(&[x]), self.side_of(x, axis)?)?;
        set.mirror = match (self.kind, self.at(x)?) {
            (Kind::Heights, _) => Some(0.0),
            // A colour becomes the next.
            (Kind::States { dilute: true, first: 0, count }, colour) if colour > 0.0 => {
                Some(colour + colour % (count - 1) as f64 + 1.0)
            }
            (Kind::States { dilute: true, .. }, sign) if sign != 0.0 => Some(0.0),
            (Kind::States { .. }, _) => None,
            _ => Some(2.0 * axis + PI),
        };
        Ok(set)
    }

    /// The one of [`Field::sides`] that the value at `x` lies in.
    pub fn side_of(&self, x: Point, axis: f64) -> Result<Band> {
        let (sides, value) = (self.sides(axis)?, self.at(x)?);
        Ok(sides.iter().copied().find(|&side| self.space.holds(side, value)).unwrap_or(sides[sides.len() - 1]))
    }

    /// The component of `x` among the points at or above `level`. It is empty if `x` is below.
    pub fn cluster_above(&self, x: impl Into<Point>, level: f64) -> Result<Set> {
        self.local_set(Origin::Points(&[x.into()]), self.above(level)?)
    }
}
