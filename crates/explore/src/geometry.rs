//! Sets that are made from other sets: unions, intersections and holes; and which of them are local.
//!
//! A set is local if finding it shows nothing of the field outside it. Finding two local sets of one field shows just
//! their union, so that is local. Their intersection is not: K_x ∩ {y} is empty just if x and y are apart, and the field
//! given that is no longer the model's.

use crate::Set;
use cablefield_graph::{Cut, Graph, Members, SubsetHoles, graph_of};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Error, Result, invalid};
use cablefield_sample::Kind;
use serde::{Deserialize, Serialize};

/// How a set that is not local was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Choice {
    AmongClusters,
    Hole,
    Intersection,
    OuterBoundary,
}

impl Choice {
    /// Why the Markov property does not hold for it.
    pub fn refusal(self) -> Error {
        let reason = match self {
            Self::AmongClusters => {
                "it was picked from all the clusters, which tells of the others. The cluster of a fixed point is local"
            }
            Self::Hole => {
                "a hole was found by exploring the field around it. The set that it is a hole of may be local"
            }
            Self::Intersection => "an intersection tells of the parts of the two sets that it lacks. A union does not",
            Self::OuterBoundary => "an outer boundary tells of the field that it encloses",
        };
        invalid!("that set is not local, so the Markov property does not hold for it: {reason}")
    }
}

impl Set {
    /// Whether it is a local set, so that [`Field::resample_outside`](crate::Field::resample_outside) and its like take it.
    pub fn is_local(&self) -> bool {
        self.choice.is_none()
    }

    /// The points that lie in either of two sets of one field. It is local if both are, and can be reflected if they
    /// are clusters with one mirror.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Gff, Graph, Sample};
    ///
    /// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
    /// let [outer, inner] = [field.first_passage_set(-0.5)?, field.cluster(field.graph().center())?];
    /// assert!(field.resample_outside(&outer.union(&inner)?, 1).is_ok());
    /// assert!(field.resample_outside(&outer.intersection(&inner)?, 1).is_err());
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn union(&self, other: &Self) -> Result<Self> {
        let mut union = self.host(other)?.sibling(self.subset.union(other)?, self.choice.or(other.choice));
        if self.mirror == other.mirror {
            union.mirror = self.mirror;
        }
        Ok(union)
    }

    /// The points that lie in both of two sets of one field. It is not local.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        Ok(self.host(other)?.sibling(self.subset.intersection(other)?, Some(Choice::Intersection)))
    }

    /// The one of two sets whose field the other is a set of too.
    fn host<'a>(&'a self, other: &'a Self) -> Result<&'a Self> {
        if other.is_known_to(self.field, self.kept.as_deref()) {
            Ok(self)
        } else if self.is_known_to(other.field, other.kept.as_deref()) {
            Ok(other)
        } else {
            Err(invalid!("those sets were explored on different fields, so no one field has both"))
        }
    }

    /// The components of its complement.
    pub fn holes(&self) -> Result<Holes> {
        let value_beyond = |edge, cut: Cut| match self.kind {
            Kind::States { .. } => self.spin_at_cut(edge, cut.spot, cut.side.other(), cut.value)[0],
            _ => cut.value,
        };
        catch(|| Ok(Holes { outside: SubsetHoles::new(self, value_beyond), set: self.clone() }))
    }

    /// The set as a metric graph of its own. Its vertices come first, with their labels, then its ends inside edges, and
    /// each of its intervals is an edge. Where it ends it is held at the field's values, as a
    /// [complement](Self::complement) is, so the graph of a hole is where the field goes on.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Gff, Graph, Sample};
    ///
    /// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
    /// let cluster = field.cluster(field.graph().center())?;
    /// let own = cluster.as_graph()?;
    /// assert_eq!(own.vertex_count(), cluster.vertex_count() + cluster.cut_count());
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn as_graph(&self) -> Result<Graph> {
        catch(|| graph_of(self, |edge, spot, towards, value| self.held_at_cut(edge, spot, towards, value)))
    }
}

/// The components of the complement of a set, numbered from 0. Those with a vertex come first, in the order of their
/// first vertices, and then those inside one edge. Each becomes a set when it is asked for, at the cost of its size.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// let holes = field.first_passage_set(-0.5)?.holes()?;
/// let first = holes.get(0)?;
/// assert_eq!(first.vertex_count(), holes.sizes()[0]);
/// assert!(first.boundary().all(|(_, value)| value == -0.5));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Holes {
    set: Set,
    outside: SubsetHoles,
}

impl Holes {
    /// The set that they are the holes of.
    pub fn set(&self) -> &Set {
        &self.set
    }

    /// The number of holes.
    pub fn count(&self) -> usize {
        self.outside.count()
    }

    /// The hole of each vertex, which is [`Clusters::NONE`](crate::Clusters::NONE) for one of the set.
    pub fn labels(&self) -> &[u32] {
        self.outside.labels()
    }

    /// The number of vertices inside each hole.
    pub fn sizes(&self) -> Vec<usize> {
        Members::sizes(self.set.graph().uncut_part(self.labels()), self.count())
    }

    /// The length of each hole.
    pub fn lengths(&self) -> Vec<f64> {
        self.outside.lengths()
    }

    /// The hole with this number, together with its rim. It is not a local set.
    pub fn get(&self, number: usize) -> Result<Set> {
        check_number("hole", number, self.count())?;
        catch(|| Ok(self.set.sibling(self.outside.closure(number), Some(Choice::Hole))))
    }
}

/// Fails unless there is a hole or a cluster with this number.
pub(crate) fn check_number(what: &str, number: usize, count: usize) -> Result<()> {
    if number < count {
        return Ok(());
    }
    Err(Error::Unknown(format!("no {what} {number}: there are {count}, and they count from 0")))
}
