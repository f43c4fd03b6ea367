//! A box is only its sides until something needs a table over its vertices. So it may be far larger than the memory.
//!
//! Its size, its points and the values of its boundary are all worked out from coordinates. The masks of its last layers
//! and the list of its boundary are made by [`Graph::build`], or by the first call that reads them.

use crate::{Graph, Held, Lattice, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Key, Result, threads, vectorized};
use std::collections::BTreeSet;

/// The hash of an outer layer lists that of a box of at most this many vertices.
const SMALL_BOX: usize = 1 << 12;

/// Threads share it in this many pieces. This many of its terms take about as long as an edge of a sweep.
const PIECES: usize = 256;
const TERMS_AN_EDGE: usize = 64;

impl Graph {
    /// Makes the tables that work on all of the graph needs, which only a lattice puts off. Fails if they do not fit, or
    /// if this is a box of more than 2³¹ vertices, which is only for runs that grow one cluster.
    ///
    /// Whatever needs the tables makes them itself. But a call that returns no `Result`, like [`Graph::boundary`] or
    /// [`Graph::edges`], panics outside a `catch` if it cannot.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_graph::*}; }
    /// let graph = cablefield::Graph::named("box:49^7")?;
    /// assert_eq!(graph.label(graph.center()), "24,24,24,24,24,24,24");
    /// assert!(graph.build().is_err());
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn build(&self) -> Result<()> {
        catch(|| {
            self.lattice().map_or(Ok(()), Lattice::check_size)?;
            // The boundary comes first, since it knows at once whether it fits.
            self.boundary();
            if let Some(lattice) = self.lattice() {
                lattice.last(0);
            }
            Ok(())
        })
    }

    /// Whether it has more than 2³¹ vertices, so that no machine can [build](Graph::build) it.
    pub fn is_too_large_to_build(&self) -> bool {
        self.lattice().is_some_and(|lattice| lattice.check_size().is_err())
    }

    /// Whether it is a box with the boundary that [`Graph::boxed`] gave it.
    pub fn is_plain_box(&self) -> bool {
        self.boundary.is_rim
    }

    /// Whether it is a box of unit edges whose boundary is its outer layer, however it was made.
    pub fn is_unit_box(&self) -> bool {
        self.unit_lattice().is_some_and(|lattice| {
            !lattice.has_periodic_axis()
                && lattice.sides().iter().all(|&side| side >= 3)
                && self.boundary_count() == lattice.rim_count()
                && (self.is_plain_box() || self.boundary().iter().all(|&(vertex, _)| lattice.is_on_rim(vertex)))
        })
    }

    /// Whether it is [such a box](Self::is_unit_box), held at 0.
    pub fn is_zero_box(&self) -> bool {
        let is_zero = |(_, held): (Vertex, Held)| held == Held::Default || held == Held::Value(0.0);
        self.is_unit_box() && (self.is_plain_box() || self.given_boundary().all(is_zero))
    }
}

impl Lattice {
    /// Whether the first and the last layer of an axis are part of the outer layer. Of a cylinder that is just its ends,
    /// and of a torus the layers at its seams.
    pub(crate) fn has_faces(&self, axis: usize) -> bool {
        !self.wraps(axis) || self.is_periodic()
    }

    /// Whether a vertex of a box is in the first or the last layer of some axis.
    pub(crate) fn is_on_rim(&self, vertex: Vertex) -> bool {
        self.coordinates(vertex).zip(self.sides()).any(|(level, side)| level == 0 || level == side - 1)
    }

    pub(crate) fn rim_count(&self) -> usize {
        let inner = |(axis, &side): (usize, &usize)| if self.has_faces(axis) { side.saturating_sub(2) } else { side };
        self.vertex_count() - self.sides().iter().enumerate().map(inner).product::<usize>()
    }

    /// The sum of a key's outputs at the vertices of a box's outer layer. If the box is too large to build, one output
    /// stands for them all.
    pub(crate) fn hash_of_rim(&self, key: Key) -> u64 {
        if self.check_size().is_err() {
            return key.named("rim").bits(0);
        }
        // The last few axes span many small boxes, whose outer layers are alike and too broken up to vectorise as runs.
        let axes = self.sides().len();
        let small = (0..axes).find(|&axis| self.sides()[axis] * self.strides()[axis] <= SMALL_BOX).unwrap_or(axes - 1);
        let small_size = self.sides()[small] * self.strides()[small];
        let ends = (small..axes).flat_map(|axis| [(axis, 0), (axis, self.sides()[axis] - 1)]);
        let faces = ends.flat_map(|(axis, level)| self.layer(axis, level).take_while(|&vertex| vertex < small_size));
        let small_rim = Vec::from_iter(BTreeSet::from_iter(faces));
        RimHash { lattice: self, key, small, small_rim }.of_part(0, 0)
    }
}

/// The sum of a key's outputs at the vertices of a box's outer layer. It has no closed form, and takes them all.
struct RimHash<'a> {
    lattice: &'a Lattice,
    key: Key,
    /// The first axis of the small boxes, and the outer layer of the first of those.
    small: usize,
    small_rim: Vec<Vertex>,
}

impl RimHash<'_> {
    /// Its terms at the vertices that agree with `first` along the axes before `axis`, on none of which it is at an end.
    fn of_part(&self, axis: usize, first: Vertex) -> u64 {
        if axis == self.small {
            return self.of_offsets(first, self.small_rim.iter().copied());
        }
        let side = self.lattice.sides()[axis];
        let stride = self.lattice.strides()[axis];
        let of_layer = |level: usize| {
            let first = first + level * stride;
            if level == 0 || level == side - 1 {
                self.of_offsets(first, 0..stride)
            } else {
                self.of_part(axis + 1, first)
            }
        };
        if axis > 0 {
            return (0..side).map(of_layer).fold(0, u64::wrapping_add);
        }
        let of_piece = |start: usize| (start..side).step_by(PIECES).map(of_layer).fold(0, u64::wrapping_add);
        let work = self.lattice.rim_count() / TERMS_AN_EDGE;
        threads::map(work, 0..side.min(PIECES), of_piece).into_iter().fold(0, u64::wrapping_add)
    }

    fn of_offsets(&self, first: Vertex, offsets: impl Iterator<Item = usize>) -> u64 {
        let key = self.key;
        vectorized!(_ => {
            let mut sum = 0u64;
            for offset in offsets {
                sum = sum.wrapping_add(key.bits(first.wrapping_add(offset) as u64));
            }
            sum
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;
    use cablefield_numerics::Error;

    #[test]
    fn a_box_answers_as_the_grid_that_lists_its_outer_layer() -> Result<()> {
        for sides in [&[3][..], &[7], &[3, 3], &[5, 4], &[3, 6, 4], &[4, 3, 5, 3]] {
            let boxed = Graph::boxed(sides)?;
            let grid = Graph::grid(sides)?;
            let listed = grid.with_boundary(grid.select("outer")?.into_iter().map(|vertex| (vertex, 0.0)))?;
            assert_eq!(boxed.fingerprint_with_boundary(), listed.fingerprint_with_boundary());
            assert_eq!(boxed.boundary_count(), listed.boundary().len());
            listed.build()?;
            for vertex in 0..=boxed.vertex_count() {
                assert_eq!(boxed.held_value(vertex), listed.held_value(vertex));
                let [unbuilt, built] = [&boxed, &listed].map(|graph| {
                    let mut incident = Vec::new();
                    graph.for_each_incident(vertex, |edge, end| incident.push((edge, end, graph.ends(edge))));
                    incident
                });
                assert_eq!(unbuilt, built);
            }
            assert_eq!(boxed.boundary(), listed.boundary());
            assert!(boxed.is_zero_box() && listed.is_zero_box() && !grid.is_zero_box());
            assert!(!boxed.with_boundary([(0, 1.0)])?.is_zero_box());
            assert!(!boxed.with_boundary([(boxed.center(), 0.0)])?.is_zero_box());
        }
        Ok(())
    }

    #[test]
    fn a_box_past_the_limit_has_its_points_and_refuses_the_rest() -> Result<()> {
        let graph = Graph::named("box:49^5x49x49")?;
        assert_eq!(graph.vertex_count(), 49usize.pow(7));
        assert_eq!(graph.boundary_count(), 49usize.pow(7) - 47usize.pow(7));
        assert_eq!(Graph::named("box:1000001^3")?.vertex_count(), 1_000_003_000_003_000_001);
        let last = graph.edge_count() - 1;
        let Point::Inside { edge, .. } = graph.point(last, 0.5)? else { panic!("it is inside an edge") };
        assert_eq!(graph.edge_number(edge), last);
        assert_eq!(graph.ends(edge), [graph.vertex_count() - 2, graph.vertex_count() - 1]);

        let refusals = [
            graph.select("left").err(),
            graph.with_boundary([(1, 1.0)]).err(),
            graph.green(graph.center(), graph.center()).err(),
            graph.resistance(0, 1).err(),
            graph.harmonic(0).err(),
            graph.capacity(&[graph.center().into()]).err(),
            graph.subdivide_at(&[]).err(),
            graph.faces().err(),
            Graph::named("torus:49^7").err(),
            Graph::named("grid:49^7").err(),
            Graph::named("box:1001^7").err(),
        ];
        for refusal in refusals {
            assert!(matches!(refusal, Some(Error::TooLarge(_))), "{refusal:?}");
        }
        for name in ["box:5^0", "box:5^", "box:^3", "box:3^2^2", "box:3^99999999999"] {
            assert!(Graph::named(name).is_err(), "{name}");
        }
        Ok(())
    }
}
