//! What is measured of all clusters at once, and any of them as a set.

use crate::geometry::{Choice, check_number};
use crate::{Clusters, Set};
use cablefield_graph::{Labelled, Members, Plane, Seam, Subset, SubsetBuilder, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, ensure, memory};
use cablefield_sample::Kind;

impl Clusters {
    /// The sign of each cluster, which is 1 for all that are above a level. For a model of states it is their state.
    pub fn signs(&self) -> Vec<i32> {
        let sign = |side: usize| match self.field.kind() {
            Kind::States { .. } if self.bands[side].high - self.bands[side].low < 1.0 => {
                self.bands[side].low.ceil() as i32
            }
            _ if side == 0 => 1,
            _ => -1,
        };
        memory::collect(self.sides().into_iter().map(sign))
    }

    /// The length of each cluster.
    pub fn lengths(&self) -> Vec<f64> {
        self.labelled().lengths()
    }

    /// The greatest distance between two points of each cluster, its ends inside edges included. As for a
    /// [radius](Subset::radius), that is in the sup norm on a lattice, and on a network along all its cables.
    ///
    /// On a network each cluster takes several searches, and a large one in an expander may take one for each vertex.
    pub fn diameters(&self) -> Vec<f64> {
        self.labelled().diameters()
    }

    fn labelled(&self) -> Labelled<'_> {
        Labelled { subsets: self.subsets(), labels: &self.labels, count: self.count }
    }

    /// For each cluster, whether it has a cycle that goes round this periodic axis.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Graph, Sample, Villain};
    ///
    /// let aligned = Villain::new(&Graph::named("torus:4x4")?, 100.0)?.extend(vec![0.0; 16], 1)?;
    /// assert_eq!(aligned.clusters()?.wraps_round(0)?, [true]);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn wraps_round(&self, axis: usize) -> Result<Vec<bool>> {
        catch(|| Ok(self.having(Seam::new(self.field.graph(), axis)?.wrapping_vertices(self.open_edges()))))
    }

    /// For each axis of a torus, a cylinder or a cycle, [whether each cluster goes round it](Self::wraps_round). None goes
    /// round an axis that is not periodic.
    pub fn wraps(&self) -> Result<Vec<Vec<bool>>> {
        let periodic = self.field.graph().periodic_axes();
        ensure!(
            periodic.contains(&true),
            "no cluster can wrap round this graph, which has no periodic axis: it needs a torus, a cylinder or a cycle"
        );
        let round = |(axis, is_periodic)| if is_periodic { self.wraps_round(axis) } else { Ok(self.having([])) };
        periodic.into_iter().enumerate().map(round).collect()
    }

    /// In the plane, for each cluster, whether no other surrounds it. Each component of the graph is taken by itself.
    pub fn outermost(&self) -> Result<Vec<bool>> {
        catch(|| Ok(self.having(Plane::of(self.field.graph())?.exposed_vertices(self.open_edges()).iter())))
    }

    /// For each cluster, whether it has one of these vertices.
    fn having(&self, vertices: impl IntoIterator<Item = Vertex>) -> Vec<bool> {
        let mut marks = memory::zeros(self.count);
        for vertex in vertices {
            if let Some(mark) = marks.get_mut(self.labels[vertex] as usize) {
                *mark = true;
            }
        }
        marks
    }

    /// The cluster with this number, as a set. It is not local, since its number tells of the other clusters. The first
    /// call finds the end points of them all, and each later one costs the size of its own.
    ///
    /// ```
    /// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
    /// use cablefield::{Gff, Graph, Sample};
    ///
    /// let clusters = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?.clusters()?;
    /// assert_eq!(clusters.get(3)?.vertex_count(), clusters.sizes()[3]);
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn get(&self, number: usize) -> Result<Set> {
        self.union(&[number])
    }

    /// The clusters with these numbers, as one set, which is not local.
    pub fn union(&self, numbers: &[usize]) -> Result<Set> {
        numbers.iter().try_for_each(|&number| check_number("cluster", number, self.count))?;
        catch(|| {
            let members = self.members.get_or_init(|| Members::new(&self.labels, self.count));
            let mut union: Subset = SubsetBuilder::new(self.field.graph()).snapshot();
            for side in self.subsets() {
                let is_on_side = |&number: &usize| members.of(number).next().is_some_and(|first| side.contains(first));
                union = union.union(&members.part_of(side, numbers.iter().copied().filter(is_on_side)))?;
            }
            Ok(Set::new(&self.field, union).chosen(Choice::AmongClusters))
        })
    }
}
