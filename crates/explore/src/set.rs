//! A set of a field: a compact subset that was found by exploring it, and the field's values where it ends.

use crate::Field;
use crate::edges::Edges;
use crate::field::fresh_id;
use crate::geometry::Choice;
use crate::strong_markov::Kept;
use cablefield_bridge::Spin;
use cablefield_graph::{Complement, Edge, End, Graph, Held, Point, Spot, Subset};
use cablefield_numerics::Result;
use cablefield_numerics::unwind::catch;
use cablefield_sample::Kind;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A set of a field, which [is local](Set::is_local) unless it was picked from others. It borrows nothing, and has the
/// methods of [`Subset`]: `length`, `intervals`, `contains`, `extent`, `joins`, `distance`, `resistance`, `capacity` and more.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// let set = field.first_passage_set(-0.5)?;
/// assert!(set.length() < field.graph().lengths().total);
/// assert!(set.boundary().all(|(_, value)| value == -0.5));
/// assert_eq!(set.complement()?.boundary().len(), set.cut_count());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct Set {
    pub(crate) subset: Subset,
    pub(crate) kind: Kind,
    /// The field's edges, where a cut's one value does not say all: for vectors and states.
    edges: Option<Arc<dyn Edges>>,
    /// The name by which a field that kept it knows it.
    pub(crate) id: u64,
    /// The field that it was explored on.
    pub(crate) field: u64,
    /// The set that its field was resampled outside of or reflected on.
    pub(crate) kept: Option<Arc<Kept>>,
    /// How it was chosen, unless it is local.
    pub(crate) choice: Option<Choice>,
    /// For a cluster, the m of the mirror value ↦ m − value that fixes its boundary values.
    pub(crate) mirror: Option<f64>,
}

impl Set {
    pub(crate) fn new(field: &Field, subset: Subset) -> Self {
        let edges = matches!(field.kind(), Kind::Vectors { .. } | Kind::States { .. }).then(|| field.edges.clone());
        let kept = field.kept.clone();
        Self { subset, kind: field.kind(), edges, id: fresh_id(), field: field.id, kept, choice: None, mirror: None }
    }

    /// The same set, marked as not local.
    pub(crate) fn chosen(self, choice: Choice) -> Self {
        Self { choice: Some(choice), ..self }
    }

    /// Another set of the same field.
    pub(crate) fn sibling(&self, subset: Subset, choice: Option<Choice>) -> Self {
        let Self { kind, field, .. } = *self;
        Self {
            subset,
            kind,
            edges: self.edges.clone(),
            id: fresh_id(),
            field,
            kept: self.kept.clone(),
            choice,
            mirror: None,
        }
    }

    /// Whether it was explored on the field of this name, or lies in what that field `kept` of its parent.
    pub(crate) fn is_known_to(&self, field: u64, kept: Option<&Kept>) -> bool {
        let is_inherited = |kept: &Kept| {
            let lies_within = |unchanged: &Subset| unchanged.includes(self);
            kept.id == self.id || (kept.field == self.field && kept.unchanged.as_ref().is_some_and(lies_within))
        };
        self.field == field || kept.is_some_and(is_inherited)
    }

    /// The points where it ends, with the field's values there.
    pub fn boundary(&self) -> impl Iterator<Item = (Point, f64)> + '_ {
        let mut listed = FxHashSet::default();
        let points =
            self.cuts().map(|(edge, cut)| (self.graph().point_at(edge, cut.spot), self.kind.space().report(cut.value)));
        // A vertex is a cut of each edge that the set does not follow from it.
        points.filter(move |&(point, _)| match point {
            Point::Vertex(vertex) => listed.insert(vertex),
            Point::Inside { .. } => true,
        })
    }

    /// The field's spin at one of its cuts, which has this value: at a jump, that on the side `towards`.
    pub(crate) fn spin_at_cut(&self, edge: Edge, spot: Spot, towards: End, value: f64) -> Spin {
        match &self.edges {
            Some(edges) => edges.spin_beside(edge, spot, towards),
            None => Spin::from_elem(self.kind.space().report(value), 1),
        }
    }

    /// For each of its [`cuts`](Subset::cuts), the field's spins just inside it and just outside. They differ only where
    /// the field jumps.
    pub fn cut_spins(&self) -> impl Iterator<Item = [Spin; 2]> + '_ {
        self.cuts().map(|(edge, cut)| {
            [cut.side, cut.side.other()].map(|towards| self.spin_at_cut(edge, cut.spot, towards, cut.value))
        })
    }

    /// That spin, as a boundary holds it.
    pub(crate) fn held_at_cut(&self, edge: Edge, spot: Spot, towards: End, value: f64) -> Held {
        match self.spin_at_cut(edge, spot, towards, value)[..] {
            [value] => Held::Value(value),
            ref spin => Held::Spin(spin.into()),
        }
    }

    /// What lies outside it, as a metric graph with the field's values on its boundary. If the set is local, the field
    /// outside is the same model on that graph, by the strong Markov property. Its components are those of the complement.
    pub fn complement(&self) -> Result<Graph> {
        let at_cut = |edge, spot, towards, value| self.held_at_cut(edge, spot, towards, value);
        catch(|| self.complement_with(at_cut, |held| held))
    }
}

impl std::fmt::Debug for Set {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.subset.fmt(out)
    }
}

impl std::ops::Deref for Set {
    type Target = Subset;

    fn deref(&self) -> &Subset {
        &self.subset
    }
}

impl std::fmt::Display for Set {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "a set of length {}, vertices: {}, cuts: {}", self.length(), self.vertex_count(), self.cut_count())
    }
}
