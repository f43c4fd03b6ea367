//! The faces of a network that its positions draw in the plane.
//!
//! A *dart* is an edge with the end that it starts from. Turning as far left as possible at each vertex takes darts round
//! closed walks. Those that enclose a positive area are the faces, and each component has one more, around its outside.
//! By Euler's formula there are then E − V + C faces, or one fewer on a cylinder or a torus. Edges that cross leave fewer.

use super::none_because;
use crate::{Edge, End, Graph, Vertex};
use cablefield_numerics::{Bits, Result, memory, threads};

/// A walk whose area is below this share of its squared length encloses nothing but rounding.
const LEAST_AREA: f64 = 1e-14;

/// How many faces a thread takes at a time.
const PIECE: usize = 1 << 14;

/// Twice the number of an edge, plus 1 if it starts from the head.
#[derive(Clone, Copy, PartialEq)]
struct Dart(u32);

impl Dart {
    fn new(edge: Edge, from: End) -> Self {
        Self(2 * edge.0 as u32 + from as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }

    fn edge(self) -> Edge {
        Edge(self.index() / 2)
    }

    fn start(self) -> End {
        End::BOTH[self.index() % 2]
    }

    fn reversed(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A network with its positions.
struct Drawing<'a> {
    graph: &'a Graph,
    positions: &'a [[f64; 2]],
}

impl<'a> Drawing<'a> {
    fn of(graph: &'a Graph) -> Option<Self> {
        Some(Self { graph, positions: graph.network()?.positions.as_ref()? })
    }

    fn vertex(&self, dart: Dart) -> Vertex {
        self.graph.ends(dart.edge())[dart.start() as usize]
    }

    /// From the start of a dart to its finish.
    fn chord(&self, dart: Dart) -> [f64; 2] {
        let chord = self.graph.chord(dart.edge()).unwrap_or_default();
        if dart.start() == End::Tail { chord } else { chord.map(|step| -step) }
    }

    /// A number that grows with the angle of a dart, and costs less.
    fn bearing(&self, dart: Dart) -> f64 {
        let [x, y] = self.chord(dart);
        let across = x / (x.abs() + y.abs());
        if y >= 0.0 { 1.0 - across } else { 3.0 + across }
    }

    /// For each dart, the one that follows it with the sharpest turn to the left.
    fn left_turns(&self) -> Vec<Dart> {
        let mut following = memory::filled(Dart(0), 2 * self.graph.edge_count());
        let mut leaving = Vec::new();
        for vertex in 0..self.graph.vertex_count() {
            memory::check();
            leaving.clear();
            self.graph.for_each_incident(vertex, |edge, end| {
                let dart = Dart::new(edge, end);
                leaving.push((self.bearing(dart), dart));
            });
            leaving.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let Some(&(_, mut clockwise)) = leaving.last() else { continue };
            for &(_, dart) in &leaving {
                following[dart.reversed().index()] = clockwise;
                clockwise = dart;
            }
        }
        following
    }

    /// Where each dart of a walk finishes, from where the first starts.
    fn places(&self, walk: &[Dart]) -> impl Iterator<Item = [f64; 2]> {
        walk.iter().scan([0.0; 2], |place, &dart| {
            let [x, y] = self.chord(dart);
            *place = [place[0] + x, place[1] + y];
            Some(*place)
        })
    }

    /// Whether a closed walk goes anticlockwise round some area. The rim of a cylinder does not come back in the plane.
    fn encloses(&self, walk: &[Dart]) -> bool {
        let mut area = 0.0;
        let mut length = 0.0;
        let mut last = [0.0; 2];
        for [x, y] in self.places(walk) {
            area += (last[0] * y - last[1] * x) / 2.0;
            length += (x - last[0]).abs() + (y - last[1]).abs();
            last = [x, y];
        }
        let is_back = |(place, period): (f64, Option<f64>)| period.is_none_or(|period| place.abs() < period / 2.0);
        area > LEAST_AREA * length * length && last.into_iter().zip(self.graph.periods()).all(is_back)
    }

    /// Whether a walk passes the whole inner rim of an annulus.
    fn is_hole(&self, walk: &[Dart]) -> bool {
        let rim = self.graph.group("inner").unwrap_or_default();
        if rim.is_empty() || walk.len() < rim.len() {
            return false;
        }
        let mut passed: Vec<Vertex> = walk.iter().map(|&dart| self.vertex(dart)).collect();
        passed.sort_unstable();
        rim.iter().all(|vertex| passed.binary_search(vertex).is_ok())
    }
}

/// The order of the edges round each vertex of a network in the plane.
pub(crate) struct Rotation {
    left_turns: Vec<Dart>,
}

impl Rotation {
    /// The edge that is next clockwise round the vertex at this end of an edge, and its own end there.
    #[inline]
    pub fn clockwise(&self, edge: Edge, end: End) -> (Edge, End) {
        let next = self.left_turns[Dart::new(edge, end).reversed().index()];
        (next.edge(), next.start())
    }
}

impl Graph {
    /// The rotation of a network, or why it has none.
    pub(crate) fn rotation(&self) -> std::result::Result<&Rotation, &'static str> {
        let rotation = threads::once(&self.cables.rotation, || {
            let drawing = Drawing::of(self).ok_or("its vertices have no positions")?;
            let is_forest = self.edge_count() + self.component_count() == self.vertex_count();
            if !is_forest && self.faces().is_err() {
                return Err("some of its edges cross or overlap where its positions draw them");
            }
            Ok(Rotation { left_turns: drawing.left_turns() })
        });
        rotation.as_ref().map_err(|&reason| reason)
    }
}

/// The faces, in the order of their first edges.
pub(crate) struct Drawn {
    /// The darts of one face after another.
    darts: Vec<Dart>,
    /// Where each face starts among those, and where the last ends.
    starts: Vec<usize>,
}

impl Drawn {
    pub fn of(graph: &Graph) -> Result<Self> {
        let cycles = graph.edge_count() + graph.component_count() - graph.vertex_count();
        if cycles == 0 {
            return Err(none_because("it has no cycle"));
        }
        let drawing = Drawing::of(graph).ok_or_else(|| none_because("its vertices have no positions"))?;
        let following = drawing.left_turns();
        let mut faces = Self { darts: memory::room_for(following.len()), starts: vec![0] };
        let mut is_walked = Bits::new(following.len());
        let mut regions = 0;
        let mut walk = Vec::new();
        for first in 0..following.len() {
            walk.clear();
            let mut dart = Dart(first as u32);
            while !is_walked.contains(dart.index()) {
                is_walked.insert(dart.index());
                memory::push(&mut walk, dart);
                dart = following[dart.index()];
            }
            if drawing.encloses(&walk) {
                regions += 1;
                if !drawing.is_hole(&walk) {
                    faces.darts.extend(&walk);
                    memory::push(&mut faces.starts, faces.darts.len());
                }
            }
        }
        let goes_round = graph.edges().any(|edge| graph.turns(edge) != [0.0; 2]);
        if regions + usize::from(goes_round) != cycles {
            return Err(none_because("some of its edges cross or overlap where its positions draw them"));
        }
        if faces.count() == 0 { Err(none_because("its only cycle goes round a hole")) } else { Ok(faces) }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn walk(&self, face: usize) -> &[Dart] {
        &self.darts[self.starts[face]..self.starts[face + 1]]
    }

    pub fn edges(&self, face: usize) -> impl Iterator<Item = (Edge, End)> {
        self.walk(face).iter().map(|dart| (dart.edge(), dart.start()))
    }

    pub fn center(&self, graph: &Graph, face: usize) -> [f64; 2] {
        let drawing = Drawing::of(graph).expect("faces were drawn from positions");
        let walk = self.walk(face);
        let start = drawing.positions[drawing.vertex(walk[0])];
        let total = drawing.places(walk).fold([0.0; 2], |total, [x, y]| [total[0] + x, total[1] + y]);
        [0, 1].map(|axis| start[axis] + total[axis] / walk.len() as f64)
    }

    pub fn circulate(&self, on_edges: &[i32], around: &mut [i32]) {
        let add = |sum: i32, dart: &Dart| match dart.start() {
            End::Tail => sum.wrapping_add(on_edges[dart.edge().0]),
            End::Head => sum.wrapping_sub(on_edges[dart.edge().0]),
        };
        threads::map(self.darts.len(), around.chunks_mut(PIECE).enumerate(), |(piece, around)| {
            for (face, around) in (piece * PIECE..).zip(around) {
                *around = self.walk(face).iter().fold(0, add);
            }
        });
    }
}
