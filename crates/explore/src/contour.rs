//! Curves in the plane: the outer boundary of a cluster, and the interface between two arcs of the boundary.

use crate::geometry::Choice;
use crate::{Field, Set};
use cablefield_bridge::Band;
use cablefield_graph::{Blocks, End, Plane, Point, Spot, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_sample::Kind;

const OPPOSITE_ANGLES: &str = ", as by --boundary left=0 --boundary right=pi";

/// A walk along the edge of a set in the plane, with that set on its right. It has the methods of the [`Set`] of all the
/// points that it passes.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// let cluster = field.cluster(field.graph().center())?;
/// let outline = field.outer_boundary(&cluster)?;
/// assert!(cluster.includes(&outline));
/// assert_eq!(outline.points.first(), outline.points.last());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contour {
    /// All that it passes.
    pub set: Set,
    /// The vertices that it passes, and the cuts that it goes out to and turns back from, in order.
    pub points: Vec<Point>,
}

impl std::ops::Deref for Contour {
    type Target = Set;

    fn deref(&self) -> &Set {
        &self.set
    }
}

impl Field {
    /// The part of a connected set, like a cluster, that can be reached from far away in the plane without crossing it.
    /// The walk goes once round it, clockwise. It is not a local set.
    pub fn outer_boundary(&self, set: &Set) -> Result<Contour> {
        self.check_has(set)?;
        catch(|| {
            let walk = Plane::of(self.graph())?.outer_boundary(set, self.vertex_values())?;
            Ok(Contour { set: Set::new(self, walk.subset).chosen(Choice::OuterBoundary), points: walk.points })
        })
    }

    /// The interface between two arcs of a boundary in the plane, which are held on opposite sides of 0, or of `level`.
    /// It is the edge of all that is joined to `first` on that arc's side, from one end of the arc to the other, facing
    /// `second`. It is explored as it goes, at the cost of its length, and is a local set.
    ///
    /// The sides of angles are the half circles around 0 and π.
    /// Vertices of an arc that are not held on its side are left out, like a corner that another face took.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Gff, Graph, Sample};
    ///
    /// let disc = Graph::named("disc:16")?;
    /// let [upper, lower] = [disc.select("arc:0:pi")?, disc.select("arc:pi:2pi")?];
    /// let held = upper.iter().map(|&vertex| (vertex, 0.6)).chain(lower.iter().map(|&vertex| (vertex, -0.6)));
    /// let field = Gff::new(&disc.with_boundary(held)?, 1.0)?.sample(1)?;
    /// let interface = field.interface(&upper, &lower, None)?;
    /// assert!(field.conditional_mean(&interface).is_ok());
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn interface(&self, first: &[Vertex], second: &[Vertex], level: Option<f64>) -> Result<Contour> {
        let plane = Plane::of(self.graph())?;
        for &vertex in first.iter().chain(second) {
            self.graph().check(vertex)?;
        }
        let bands = match level {
            Some(level) => vec![self.above(level)?],
            None => self.sides(0.0)?,
        };
        let held_in = |band: Band| first.iter().filter(move |&&vertex| self.is_held_inside(vertex, band) == Some(true));
        let band = bands.into_iter().max_by_key(|&band| held_in(band).count());
        let band = band.ok_or_else(|| invalid!("this field has no sides"))?;
        self.check_band(band)?;

        let first: Vec<Vertex> = held_in(band).copied().collect();
        let is_opposite = |&vertex: &Vertex| self.is_held_inside(vertex, band) == Some(false);
        let second: Vec<Vertex> = second.iter().copied().filter(is_opposite).collect();
        let (side, advice) = match (level, self.kind()) {
            (Some(_), _) => ("above the level", ""),
            (None, Kind::States { .. }) => ("in one state", ""),
            (None, Kind::Angles) => ("in the half circle around 0 or around π", OPPOSITE_ANGLES),
            (None, Kind::Vectors { width: 2.., .. }) => ("in a hemisphere around the first axis", OPPOSITE_ANGLES),
            (None, _) => ("on one side of 0", ", as by --boundary left=1 --boundary right=-1"),
        };
        ensure!(!first.is_empty(), "the first arc of an interface must be held {side}{advice}");
        ensure!(
            !second.is_empty(),
            "the first arc of an interface is held {side}, and the second must be held off that side{advice}"
        );
        catch(|| {
            let exit = |edge, end: End| self.edges.first_exit(edge, Spot::end(end), Spot::end(end.other()), band);
            let walk = plane.interface([&first, &second], self.vertex_values(), exit)?;
            Ok(Contour { set: Set::new(self, walk.subset), points: walk.points })
        })
    }

    /// For a vertex of the boundary, whether its value is in a band, and not on a wall, from which no path stays in it.
    fn is_held_inside(&self, vertex: Vertex, band: Band) -> Option<bool> {
        let value = self.vertex_values()[vertex];
        let Band { low, high } = self.space().lift(band, value);
        self.graph().boundary_mask().contains(vertex).then_some(low < value && value < high)
    }
}
