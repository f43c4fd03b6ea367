//! Seams along segments of the plane in which a graph is drawn.
//!
//! The edges that the segment from P to Q crosses make a seam that carries a vortex from the face around P to that
//! around Q. P is near the middle of an edge that draws attention, or now and then anywhere. Q is at a distance of any
//! scale. The way back starts from Q. A lattice of more dimensions is seen along all axes but two, so that straight
//! lines of vortices move. A poor drawing makes the seams useless, and never wrong.

use super::{Aim, Attention, Offer};
use cablefield_graph::{Blocks, Edge, Gathered, Graph, Slotted};
use cablefield_numerics::{Bits, Stream, bits, memory, vectorized};
use std::f64::consts::{PI, TAU};

/// The chance that P is uniform in the frame.
const ANYWHERE: f64 = 0.1;

/// The positions of the vertices, in units of the median edge.
pub(super) struct Plane {
    /// For each axis, the coordinate of each vertex. The least is 0.
    coordinates: Vec<Vec<f32>>,
    /// The greatest coordinate along each axis.
    extents: Vec<f64>,
    /// An edge that is drawn longer than this goes round a torus.
    longest: f32,
}

/// P is within this distance of the middle of its edge, and the frame is twice as far beyond the outermost vertices.
const REACH: f64 = 0.5;

impl Plane {
    /// The drawing of a graph, if it has one in at least two dimensions.
    pub fn of(graph: &Graph) -> Option<Self> {
        let origin = graph.position(0)?;
        let mut coordinates = Vec::from_iter(origin.iter().map(|_| memory::room_for(graph.vertex_count())));
        for vertex in 0..graph.vertex_count() {
            for ((axis, x), origin) in coordinates.iter_mut().zip(graph.position(vertex)?).zip(&origin) {
                axis.push((x - origin) as f32);
            }
        }
        let drawn_length = |edge: Edge| {
            let [tail, head] = graph.ends(edge);
            coordinates.iter().map(|axis| (axis[head] - axis[tail]).powi(2)).sum::<f32>().sqrt()
        };
        let mut unit = 1.0;
        if graph.lattice().is_none() {
            let mut lengths: Vec<f32> = graph.edges().map(drawn_length).collect();
            unit = *lengths.select_nth_unstable_by(graph.edge_count() / 2, f32::total_cmp).1;
        }
        for axis in &mut coordinates {
            let least = axis.iter().copied().fold(0.0, f32::min);
            axis.iter_mut().for_each(|x| *x = (*x - least) / unit);
        }
        coordinates.retain(|axis| axis.iter().all(|x| x.is_finite()) && axis.iter().any(|&x| x > 0.0));
        let extents = coordinates.iter().map(|axis| axis.iter().copied().fold(0.0, f32::max).into()).collect();
        let may_go_round = graph.uncut().lattice().is_some() || graph.periods() != [None; 2];
        let longest = if may_go_round { 1.5 } else { f32::INFINITY };
        (coordinates.len() >= 2).then_some(Self { coordinates, extents, longest })
    }

    pub fn offer(&self, graph: &Graph, held: &Bits, attention: &Attention, rng: &mut Stream) -> Option<Offer<'static>> {
        let first = rng.below(self.extents.len());
        let axes = [first, (first + 1 + rng.below(self.extents.len() - 1)) % self.extents.len()];
        let frame = axes.map(|axis| self.extents[axis] + 4.0 * REACH);
        let step = |from: [f64; 2], length: f64, rng: &mut Stream| {
            let (sin, cos) = (TAU * rng.uniform()).sin_cos();
            [from[0] + length * cos, from[1] + length * sin]
        };
        let p = if rng.uniform() < ANYWHERE {
            frame.map(|side| side * rng.uniform() - 2.0 * REACH)
        } else {
            let [tail, head] = graph.ends(attention.draw(graph, rng)?);
            let middle = axes.map(|axis| f64::from(self.coordinates[axis][tail] + self.coordinates[axis][head]) / 2.0);
            step(middle, REACH * rng.uniform().sqrt(), rng)
        };
        let q = step(p, frame[0].max(frame[1]).powf(rng.uniform()), rng);
        if (0..2).any(|k| !(0.0..frame[k]).contains(&(q[k] + 2.0 * REACH))) {
            return None;
        }
        // The density of P, over what an edge that had all the attention would give it.
        let base = ANYWHERE / (frame[0] * frame[1]) / ((1.0 - ANYWHERE) / (PI * REACH * REACH));
        let mut aims = [Aim { base, edges: Vec::new() }, Aim { base, edges: Vec::new() }];
        let mut seam = Vec::new();
        let mut rooms = [Gathered::default(), Gathered::default()];
        for block in 0..graph.block_count() {
            let [x_room, y_room] = &mut rooms;
            let xs = graph.gather(block, &self.coordinates[axes[0]], x_room);
            let ys = graph.gather(block, &self.coordinates[axes[1]], y_room);
            bits::for_each(&near_line(xs, ys, [p, q], graph.edges_of(block)), |slot| {
                let edge = Edge::of(block, slot);
                let [tail, head] = [0, 1].map(|end| [xs[end][slot], ys[end][slot]].map(f64::from));
                for (aim, end) in aims.iter_mut().zip([p, q]) {
                    let offset = [0, 1].map(|k| (tail[k] + head[k]) / 2.0 - end[k]);
                    if offset[0].powi(2) + offset[1].powi(2) < REACH * REACH {
                        aim.edges.push(edge);
                    }
                }
                let crosses = is_left([p, q], tail) != is_left([p, q], head)
                    && is_left([tail, head], p) != is_left([tail, head], q);
                let goes_round = (0..2).any(|k| (head[k] - tail[k]).abs() > self.longest.into());
                if crosses && !goes_round && !held.contains(edge.index()) {
                    seam.push((edge, if is_left([p, q], head) { 1.0 } else { -1.0 }));
                }
            });
        }
        let [there, back] = aims;
        (!seam.is_empty()).then(|| Offer { seam: seam.into(), there, back })
    }
}

fn is_left([from, to]: [[f64; 2]; 2], point: [f64; 2]) -> bool {
    (to[0] - from[0]) * (point[1] - from[1]) > (to[1] - from[1]) * (point[0] - from[0])
}

/// Those of a block's `edges` that come near the line through two points. The rest can be passed over quickly.
fn near_line<const N: usize>(xs: [&[f32]; 2], ys: [&[f32]; 2], [p, q]: [[f64; 2]; 2], mut edges: [u64; N]) -> [u64; N] {
    let length = (q[0] - p[0]).hypot(q[1] - p[1]);
    let normal = [(p[1] - q[1]) / length, (q[0] - p[0]) / length];
    let level = normal[0] * p[0] + normal[1] * p[1];
    let [xs, ys] = [xs, ys].map(|ends| ends.map(|values| values.as_chunks::<64>().0));
    vectorized!(_ => for (k, word) in edges[..xs[0].len()].iter_mut().enumerate() {
        let mut near = 0;
        for bit in 0..64 {
            let tail = normal[0] * f64::from(xs[0][k][bit]) + normal[1] * f64::from(ys[0][k][bit]) - level;
            let head = normal[0] * f64::from(xs[1][k][bit]) + normal[1] * f64::from(ys[1][k][bit]) - level;
            near |= u64::from(((tail < REACH) | (head < REACH)) & ((tail > -REACH) | (head > -REACH))) << bit;
        }
        *word &= near;
    });
    edges
}
