//! First passage sets, two-valued sets and the cluster K_x: the points joined to an origin by paths that stay in a band.

use crate::{Field, Growth, Origin, Set};
use cablefield_bridge::Band;
use cablefield_graph::{Edge, Point, Stretch, Subset, SubsetBuilder, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Bits, Result, memory};
use cablefield_sample::Kind;
use std::f64::consts::PI;

/// Growing a set vertex by vertex costs about this many times what asking all edges at once does, for each vertex.
const GROWTH_COST: usize = 200;

impl Field {
    /// The band of the values at or above `level`. On the circle it ends at π, so that these bands nest.
    pub fn above(&self, level: f64) -> Result<Band> {
        self.space().above(level)
    }

    /// The bands that its clusters are by: the two signs, the half circle around `axis` and the opposite one, or the states.
    pub fn sides(&self, axis: f64) -> Result<Vec<Band>> {
        crate::bands::sides(self.kind(), axis)
    }

    /// Fails unless it can be explored in `band`.
    pub(crate) fn check_band(&self, band: Band) -> Result<()> {
        self.space().check(band)?;
        self.edges.check(band)
    }

    /// The points that are joined to `origin` by a path on which the field stays in `band`. From a few points, the
    /// cost follows the size of the set.
    pub fn local_set(&self, origin: Origin, band: Band) -> Result<Set> {
        let (sources, stretches) = self.launch(origin, band)?;
        catch(|| Ok(self.set_from(sources, stretches, band)))
    }

    /// The local set of these vertices and stretches, which lie in `band`.
    fn set_from(&self, sources: Vec<Vertex>, stretches: Vec<(Edge, Stretch)>, band: Band) -> Set {
        let vertices = self.graph().vertex_count();
        let budget = vertices / GROWTH_COST;
        if self.are_few(sources.len())
            && let Some(subset) = Growth::launched(self, band, &sources, &stretches).finish_within(budget)
        {
            return Set::new(self, subset);
        }
        let subset = self.edges.local_set(band, &self.vertices.lying_in(band), &Bits::from_indices(vertices, sources));
        if stretches.is_empty() {
            return Set::new(self, subset);
        }
        let mut builder = SubsetBuilder::from(subset);
        stretches.into_iter().for_each(|(edge, stretch)| builder.add_stretch(edge, stretch));
        Set::new(self, builder.snapshot())
    }

    /// A set from few sources is probably small, so it is grown until it has proved large.
    fn are_few(&self, sources: usize) -> bool {
        sources <= self.graph().vertex_count() / GROWTH_COST / 8
    }

    /// For each band, whose vertices are `inside`, what [`Field::set_from`] gives for its `sources`.
    pub(crate) fn subsets_from(&self, bands: &[Band], inside: &[Bits], sources: &[Bits]) -> Vec<Subset> {
        if !sources.iter().any(|sources| self.are_few(sources.count())) {
            return self.edges.local_sets(bands, inside, sources);
        }
        let alone = |(&band, sources): (&Band, &Bits)| self.set_from(memory::collect(sources.iter()), Vec::new(), band);
        bands.iter().zip(sources).map(|side| alone(side).subset).collect()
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
        Origin::Boundary.check(self.graph(), self.space(), band)?;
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
        set.mirror = mirror_of(self.kind(), self.at(x)?, axis);
        Ok(set)
    }

    /// The one of [`Field::sides`] that the value at `x` lies in.
    pub fn side_of(&self, x: Point, axis: f64) -> Result<Band> {
        let sides = self.sides(axis)?;
        let value = self.at(x)?;
        Ok(sides.iter().copied().find(|&side| self.space().holds(side, value)).unwrap_or(sides[sides.len() - 1]))
    }

    /// The component of `x` among the points at or above `level`. It is empty if `x` is below.
    pub fn cluster_above(&self, x: impl Into<Point>, level: f64) -> Result<Set> {
        self.local_set(Origin::Points(&[x.into()]), self.above(level)?)
    }
}

/// For a cluster that has this value, the m of the mirror value ↦ m − value that keeps the law, if there is one.
fn mirror_of(kind: Kind, value: f64, axis: f64) -> Option<f64> {
    match kind {
        Kind::Heights => Some(0.0),
        Kind::Angles | Kind::Vectors { .. } => Some(2.0 * axis + PI),
        Kind::Occupations | Kind::States { dilute: false, .. } => None,
        Kind::States { .. } if kind.is_vacant(value) => None,
        // The colours are 1 to q, and each becomes the next.
        Kind::States { first: 0, count, .. } => {
            let q = (count - 1) as f64;
            let next_colour = value % q + 1.0;
            Some(value + next_colour)
        }
        // The colours are −1 and 1.
        Kind::States { .. } => Some(0.0),
    }
}
