//! A local set: a compact subset that was found by exploring a field, and the field's values where it ends.

use crate::Field;
use crate::field::fresh_id;
use cablefield_bridge::Space;
use cablefield_graph::{Graph, Point, Subset};
use cablefield_numerics::Result;
use rustc_hash::FxHashSet;

/// A local set of a field. It borrows nothing, and has the methods of [`Subset`]: `length`, `intervals`, `contains`,
/// `extent`, `joins`, `resistance`, `capacity` and more.
#[derive(Clone, Debug)]
pub struct Set {
    pub(crate) subset: Subset,
    space: Space,
    pub(crate) id: u64,
    /// The field that it was explored on.
    pub(crate) field: u64,
    /// For a cluster, the m of the mirror value ↦ m − value that fixes its boundary values.
    pub(crate) mirror: Option<f64>,
}

impl Set {
    pub(crate) fn new(field: &Field, subset: Subset) -> Self {
        Self { subset, space: field.space, id: fresh_id(), field: field.id, mirror: None }
    }

    /// As [`Field::known_as`].
    #[doc(hidden)]
    pub fn known_as(self, id: u64) -> Self {
        Self { id, ..self }
    }

    /// The points where it ends, with the field's values there.
    pub fn boundary(&self) -> impl Iterator<Item = (Point, f64)> + '_ {
        let mut listed = FxHashSet::default();
        let points =
            self.cuts().map(|(edge, cut)| (self.graph().point_at(edge, cut.spot), self.space.report(cut.value)));
        points.filter(move |(point, _)| !matches!(point, &Point::Vertex(vertex) if !listed.insert(vertex)))
    }

    /// What lies outside it, as a metric graph with the field's values on its boundary. By the strong Markov property,
    /// the field outside is the same model on that graph. Its components are those of the complement.
    pub fn complement(&self) -> Result<Graph> {
        self.complement_with(|value| self.space.report(value), |value| value)
    }
}

impl std::ops::Deref for Set {
    type Target = Subset;

    fn deref(&self) -> &Subset {
        &self.subset
    }
}
