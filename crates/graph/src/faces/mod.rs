//! The faces of a graph: the small cycles that a field of angles can wind around.
//!
//! | file | for | its faces |
//! | --- | --- | --- |
//! | `plaquettes.rs` | a lattice in two or more dimensions | the unit squares in the plane of each two axes, never listed |
//! | `drawn.rs` | a network whose positions draw it with no crossings | the regions that its edges enclose, listed once |
//!
//! A face is gone round anticlockwise. The *circulation* of a number on each edge is its sum around a face, in which an
//! edge that points the other way counts negatively.

mod drawn;
mod plaquettes;

use crate::{Edge, End, Graph, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, threads};
use drawn::Drawn;
pub(crate) use drawn::Rotation;
pub use plaquettes::FacePlane;
use std::sync::Arc;

/// The faces of a graph, which are numbered from 0. Clones share them.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*}; }
/// let faces = cablefield::Graph::named("grid:3x4")?.faces()?;
/// assert_eq!(faces.shape(), [2, 3]);
/// assert_eq!(faces.corners(0), [0, 4, 5, 1]);
/// assert_eq!(faces.center(5), [1.5, 2.5]);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone)]
pub struct Faces {
    graph: Graph,
    layout: Arc<Layout>,
}

pub(crate) enum Layout {
    Plaquettes(Vec<FacePlane>),
    Drawn(Drawn),
}

impl Layout {
    fn of(graph: &Graph) -> Result<Self> {
        match graph.lattice() {
            Some(lattice) => plaquettes::planes(lattice).map(Self::Plaquettes),
            None => Drawn::of(graph).map(Self::Drawn),
        }
    }
}

impl Graph {
    /// The plaquettes of a lattice, or the regions that a network's edges enclose if its positions draw it with no
    /// crossings. The hole of an annulus is not one of them. It fails, with the reason, if there are none. Their
    /// edges are those of the [uncut](Self::uncut) graph.
    pub fn faces(&self) -> Result<Faces> {
        if self.is_cut() {
            return self.uncut().faces();
        }
        self.build()?;
        let layout = catch(|| threads::once(&self.cables.faces, || Layout::of(self).map(Arc::new)).clone())?;
        Ok(Faces { graph: self.clone(), layout })
    }
}

/// The error of a graph that has no faces.
fn none_because(reason: &str) -> cablefield_numerics::Error {
    cablefield_numerics::invalid!(
        "this graph has no faces, since {reason}. Lattices in two or more dimensions have them, and so do discs, annuli, \
         triangular and honeycomb patches, and networks whose positions draw them with no crossings"
    )
}

impl Faces {
    /// How many there are.
    pub fn count(&self) -> usize {
        match &*self.layout {
            Layout::Plaquettes(planes) => planes.iter().map(|plane| plane.faces.len()).sum(),
            Layout::Drawn(drawn) => drawn.count(),
        }
    }

    /// On a lattice, the plaquettes of each two axes, in the order (0, 1), (0, 2), …, (1, 2), …. A network has none.
    pub fn planes(&self) -> &[FacePlane] {
        match &*self.layout {
            Layout::Plaquettes(planes) => planes,
            Layout::Drawn(_) => &[],
        }
    }

    /// The shape of an array with a number for each face: that of the one plane, or of several equal planes one after
    /// the other. Otherwise it is their count.
    pub fn shape(&self) -> Vec<usize> {
        match self.planes() {
            [plane] => plane.shape.clone(),
            planes @ [first, ..] if planes.iter().all(|plane| plane.shape == first.shape) => {
                [&[planes.len()], first.shape.as_slice()].concat()
            }
            _ => vec![self.count()],
        }
    }

    /// The edges around a face, each with the end that comes first.
    ///
    /// # Panics
    ///
    /// If there is no such face.
    pub fn edges(&self, face: usize) -> Vec<(Edge, End)> {
        match &*self.layout {
            Layout::Plaquettes(planes) => plaquettes::plane_of(planes, face).edges(self.lattice(), face).into(),
            Layout::Drawn(drawn) => drawn.edges(face).collect(),
        }
    }

    /// The vertices around a face, at which its [`edges`](Self::edges) start.
    pub fn corners(&self, face: usize) -> Vec<Vertex> {
        self.edges(face).into_iter().map(|(edge, end)| self.graph.ends(edge)[end as usize]).collect()
    }

    /// The mean position of the [`corners`](Self::corners) of a face. One that closes a torus sticks out of it.
    pub fn center(&self, face: usize) -> Vec<f64> {
        match &*self.layout {
            Layout::Plaquettes(planes) => plaquettes::plane_of(planes, face).center(face),
            Layout::Drawn(drawn) => drawn.center(&self.graph, face).into(),
        }
    }

    /// The circulation around each face of whole numbers, which are given in the order of [`Graph::edges`].
    ///
    /// # Panics
    ///
    /// Unless there is one for each edge.
    pub fn circulations(&self, on_edges: &[i32]) -> Vec<i32> {
        assert_eq!(on_edges.len(), self.graph.edge_count(), "each edge needs one number");
        let mut around = cablefield_numerics::memory::zeros(self.count());
        match &*self.layout {
            Layout::Plaquettes(planes) => {
                for plane in planes {
                    plane.circulate(self.lattice(), on_edges, &mut around[plane.faces.clone()]);
                }
            }
            Layout::Drawn(drawn) => drawn.circulate(on_edges, &mut around),
        }
        around
    }

    fn lattice(&self) -> &crate::Lattice {
        self.graph.lattice().expect("only a lattice has plaquettes")
    }
}

impl std::fmt::Debug for Faces {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Faces({:?})", self.shape())
    }
}
