//! Walks round sets in the plane: outer boundaries, interfaces, and what can be seen from outside.
//!
//! A *dart* is an edge as it leaves one of its ends. A walk keeps a set on its right by one rule: where it has come along
//! a dart, it goes on by the next dart clockwise from the one that leads back. Along an edge that leaves the set, it goes
//! out to the cut and comes back, and then takes the next dart clockwise.

mod interface;

use crate::faces::Rotation;
use crate::{
    BLOCK, Blocks, Edge, End, Graph, Lattice, Members, Point, Slotted, Spot, Stretch, Subset, SubsetBuilder, Vertex,
};
use cablefield_numerics::{Bits, Result, ensure, memory};

/// An edge, as it leaves a vertex by one of its ends.
#[derive(Clone, Copy, PartialEq)]
struct Dart {
    vertex: Vertex,
    edge: Edge,
    end: End,
}

impl Dart {
    fn index(self) -> usize {
        2 * self.edge.index() + self.end as usize
    }
}

/// The ways out of a vertex of the square lattice, clockwise from the north: an axis, and the end that the vertex is.
const COMPASS: [(usize, End); 4] = [(1, End::Tail), (0, End::Tail), (1, End::Head), (0, End::Head)];

/// A graph that is drawn in the plane with no crossings.
pub struct Plane<'a> {
    graph: &'a Graph,
    drawing: Drawing<'a>,
}

enum Drawing<'a> {
    Lattice(&'a Lattice),
    Network(&'a Rotation),
}

/// A walk along a cable system.
pub struct Walk {
    /// The vertices that it passes and the cuts at which it turns back, in order.
    pub points: Vec<Point>,
    /// All that it passes.
    pub subset: Subset,
}

impl<'a> Plane<'a> {
    /// Fails, with the reason, unless the graph is a lattice with two axes, or a network whose positions draw it.
    pub fn of(graph: &'a Graph) -> Result<Self> {
        let drawing = match graph.lattice() {
            _ if graph.periods() != [None; 2] => return Err(not_plane("it is periodic")),
            Some(lattice) if lattice.sides().len() == 2 => Drawing::Lattice(lattice),
            Some(_) => return Err(not_plane("it is a lattice that does not have two axes")),
            None => Drawing::Network(graph.rotation().map_err(not_plane)?),
        };
        Ok(Self { graph, drawing })
    }

    #[inline]
    fn reversed(&self, dart: Dart) -> Dart {
        let end = dart.end.other();
        let vertex = match self.drawing {
            Drawing::Lattice(lattice) => {
                let stride = lattice.strides()[dart.edge.block() % 2];
                if end == End::Head { dart.vertex + stride } else { dart.vertex - stride }
            }
            Drawing::Network(_) => self.graph.ends(dart.edge)[end as usize],
        };
        Dart { vertex, edge: dart.edge, end }
    }

    /// The next dart clockwise round the same vertex.
    #[inline]
    fn clockwise(&self, dart: Dart) -> Dart {
        match self.drawing {
            Drawing::Lattice(lattice) => {
                let axis = dart.edge.block() % 2;
                let bearing = 1 - axis + 2 * dart.end as usize;
                (1..4).find_map(|turn| lattice_dart(lattice, dart.vertex, (bearing + turn) % 4)).unwrap_or(dart)
            }
            Drawing::Network(rotation) => {
                let (edge, end) = rotation.clockwise(dart.edge, dart.end);
                Dart { vertex: dart.vertex, edge, end }
            }
        }
    }

    /// Of several vertices, which are in order, one that lies farthest to the west.
    fn westernmost(&self, mut vertices: impl Iterator<Item = Vertex>) -> Option<Vertex> {
        match self.drawing {
            Drawing::Lattice(_) => vertices.next(),
            Drawing::Network(_) => {
                let positions = self.graph.network()?.positions.as_ref()?;
                vertices.min_by(|&a, &b| positions[a][0].total_cmp(&positions[b][0]))
            }
        }
    }

    /// The first dart of a vertex, clockwise from the west. It has none if it has no edge.
    fn first_dart(&self, vertex: Vertex) -> Option<Dart> {
        if let Drawing::Lattice(lattice) = self.drawing {
            return (0..4).find_map(|bearing| lattice_dart(lattice, vertex, bearing));
        }
        let mut darts = Vec::new();
        self.graph.for_each_incident(vertex, |edge, end| darts.push(Dart { vertex, edge, end }));
        let angle = |dart: &Dart| {
            let [x, y] = self.graph.chord(dart.edge).unwrap_or_default();
            if dart.end == End::Tail { y.atan2(x) } else { (-y).atan2(-x) }
        };
        darts.into_iter().max_by(|a, b| angle(a).total_cmp(&angle(b)))
    }

    /// The walk from `first` on. `exit` says where an edge that is followed from one end leaves the set, and `onward`
    /// gives the dart to take in place of the next one, or nothing to end the walk. `values` are those of the vertices.
    fn walk(
        &self,
        first: Dart,
        values: &[f64],
        mut exit: impl FnMut(Edge, End) -> Option<(Spot, f64)>,
        onward: impl Fn(Dart) -> Option<Dart>,
    ) -> Walk {
        let mut points = vec![Point::Vertex(first.vertex)];
        let mut builder = SubsetBuilder::new(self.graph);
        let mut dart = first;
        loop {
            let Dart { vertex, edge, end } = dart;
            builder.add_vertex_with_ends(vertex, values[vertex]);
            let mut stretch: Stretch = End::BOTH.map(|end| (Spot::end(end), None));
            match exit(edge, end) {
                Some((spot, _)) if spot == Spot::end(end) => {}
                Some((spot, value)) => {
                    stretch[end.other() as usize] = (spot, Some(value));
                    builder.add_stretch(edge, stretch);
                    memory::push(&mut points, self.graph.point_at(edge, spot));
                    memory::push(&mut points, Point::Vertex(vertex));
                }
                None => {
                    builder.add_stretch(edge, stretch);
                    dart = self.reversed(dart);
                    builder.add_vertex_with_ends(dart.vertex, values[dart.vertex]);
                    memory::push(&mut points, Point::Vertex(dart.vertex));
                }
            }
            let Some(next) = onward(self.clockwise(dart)) else { break };
            if next.vertex != dart.vertex {
                memory::push(&mut points, Point::Vertex(next.vertex));
            }
            dart = next;
        }
        Walk { points, subset: builder.snapshot() }
    }

    /// The closed walk round the outside of a connected subset, clockwise. `values` are those of the vertices.
    pub fn outer_boundary(&self, subset: &Subset, values: &[f64]) -> Result<Walk> {
        ensure!(
            subset.is_connected(),
            "only a connected set has one outer boundary, and this set has several components"
        );
        let start = self.westernmost(subset.vertices());
        let Some(first) = start.and_then(|vertex| self.first_dart(vertex)) else {
            // It is empty, a vertex with no edge, or an interval inside one edge.
            let mut points = Vec::from_iter(start.map(Point::Vertex));
            for (edge, [(from, _), (to, _)]) in subset.islands() {
                points.extend([from, to, from].map(|spot| self.graph.point_at(edge, spot)));
            }
            return Ok(Walk { points, subset: subset.clone() });
        };
        let exit = |edge, end: End| {
            let (spot, value) = subset.stretch_from(edge, end)?[end.other() as usize];
            Some((spot, value?))
        };
        Ok(self.walk(first, values, exit, |next| (next != first).then_some(next)))
    }

    /// The vertices that no cycle of the `open` edges surrounds, though they may lie on one. Each component of the graph
    /// is taken by itself.
    pub fn exposed_vertices(&self, open: &Bits) -> Bits {
        let mut exposed = Bits::new(self.graph.vertex_count());
        let mut is_walked = Bits::new(2 * BLOCK * self.graph.block_count());
        // Each of these has on its left a face that is joined to the outside across closed edges.
        let mut waiting = Vec::new();
        for vertex in self.westernmost_of_components() {
            exposed.insert(vertex);
            waiting.extend(self.first_dart(vertex));
        }
        while let Some(mut dart) = waiting.pop() {
            while !is_walked.contains(dart.index()) {
                is_walked.insert(dart.index());
                exposed.insert(dart.vertex);
                let back = self.reversed(dart);
                if !open.contains(dart.edge.index()) && !is_walked.contains(back.index()) {
                    memory::push(&mut waiting, back);
                }
                dart = self.clockwise(back);
            }
        }
        exposed
    }

    /// The westernmost vertex of each component of the graph.
    fn westernmost_of_components(&self) -> Vec<Vertex> {
        if let Drawing::Lattice(_) = self.drawing {
            return vec![0];
        }
        let count = self.graph.component_count();
        let members = Members::new(&self.graph.component_labels(), count);
        memory::collect((0..count).filter_map(|label| self.westernmost(members.of(label))))
    }
}

/// The dart that leaves a vertex in one of the ways of the compass, if the lattice has it.
#[inline]
fn lattice_dart(lattice: &Lattice, vertex: Vertex, bearing: usize) -> Option<Dart> {
    let (axis, end) = COMPASS[bearing];
    let tail = if end == End::Tail { vertex } else { vertex.checked_sub(lattice.strides()[axis])? };
    lattice.next(tail, axis).map(|_| Dart { vertex, edge: lattice.edge(tail, axis), end })
}

fn not_plane(reason: impl std::fmt::Display) -> cablefield_numerics::Error {
    cablefield_numerics::invalid!(
        "this needs a graph in the plane, like a box with two axes or a disc, and this graph is not: {reason}"
    )
}
