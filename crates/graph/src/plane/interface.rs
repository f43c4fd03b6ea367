//! The walk from one end of an arc of the rim to the other, round all that is joined to that arc.
//!
//! The *rim* is the walk round the whole graph, and a *corner* is a visit of it to a vertex. The arc is wired by chords
//! that lie outside the graph and join its successive corners, so the walk jumps from one to the next where it would
//! otherwise pass behind the arc.

use super::{Dart, Plane, Walk};
use crate::{Edge, End, Spot, Vertex};
use cablefield_numerics::{Result, ensure, invalid, memory};
use rustc_hash::{FxHashMap, FxHashSet};

impl Plane<'_> {
    /// The walk round the vertices `first` and all that is joined to them, on the side that faces the vertices `second`.
    /// It has them on its right. `exit` says where an edge that is followed from one end leaves them, and `values` are
    /// those of the vertices. Fails unless the two are arcs of the rim.
    pub fn interface(
        &self,
        [first, second]: [&[Vertex]; 2],
        values: &[f64],
        exit: impl FnMut(Edge, End) -> Option<(Spot, f64)>,
    ) -> Result<Walk> {
        let corners = self.corners_of_arc([first, second])?;
        let before: FxHashMap<usize, Dart> = corners.windows(2).map(|pair| (pair[1].index(), pair[0])).collect();
        let onward = |next: Dart| (next != corners[0]).then(|| before.get(&next.index()).copied().unwrap_or(next));
        Ok(self.walk(corners[corners.len() - 1], values, exit, onward))
    }

    /// The darts by which the rim leaves the vertices of the first arc, clockwise from the second arc on.
    fn corners_of_arc(&self, arcs: [&[Vertex]; 2]) -> Result<Vec<Dart>> {
        let mut rim = self.rim_around(arcs[0][0]);
        let on_rim: FxHashSet<Vertex> = rim.iter().map(|dart| dart.vertex).collect();
        if let Some(&vertex) = arcs.into_iter().flatten().find(|vertex| !on_rim.contains(vertex)) {
            return Err(invalid!(
                "both arcs must lie on the outer rim of one piece of the graph, and '{}' does not",
                self.graph.label(vertex)
            ));
        }
        let [first, second] = arcs.map(|arc| FxHashSet::from_iter(arc.iter().copied()));
        rim.retain(|dart| first.contains(&dart.vertex) || second.contains(&dart.vertex));
        let start = rim.iter().position(|dart| second.contains(&dart.vertex)).unwrap_or(0);
        rim.rotate_left(start);
        let runs = rim.chunk_by(|a, b| first.contains(&a.vertex) == first.contains(&b.vertex));
        let runs: Vec<&[Dart]> = runs.filter(|run| first.contains(&run[0].vertex)).collect();
        ensure!(runs.len() == 1, "the two arcs take turns along the rim, so no one interface parts them");
        Ok(runs[0].to_vec())
    }

    /// The darts round the outside of the graph's component that has this vertex, clockwise.
    fn rim_around(&self, vertex: Vertex) -> Vec<Dart> {
        let component = if self.graph.lattice().is_some() { 0 } else { self.graph.component_labels()[vertex] as usize };
        let Some(first) = self.first_dart(self.westernmost_of_components()[component]) else { return Vec::new() };
        let following = |&dart: &Dart| Some(self.clockwise(self.reversed(dart))).filter(|&next| next != first);
        memory::collect(std::iter::successors(Some(first), following))
    }
}
