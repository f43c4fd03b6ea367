//! The plaquettes of a lattice. That of the axes a < b at the corner x goes x, x + a, x + a + b, x + b, so the
//! circulation of w is
//!
//! ```text
//! w_a(x) + w_b(x + a) − w_a(x + b) − w_b(x).
//! ```

use super::none_because;
use crate::{Edge, End, Lattice};
use cablefield_numerics::{Result, threads, vectorized};
use std::ops::Range;

/// About how many plaquettes a thread takes at a time.
const PIECE: usize = 1 << 15;

/// The plaquettes of a lattice that lie along two of its axes. They are in the order of their least corners.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FacePlane {
    /// The two axes. Anticlockwise is from the first towards the second.
    pub axes: [usize; 2],
    /// How many there are along each axis of the lattice: its side, or one less along those two unless they are periodic.
    pub shape: Vec<usize>,
    /// Their numbers among all faces.
    pub faces: Range<usize>,
}

/// A plane for each two axes that have several vertices.
pub(super) fn planes(lattice: &Lattice) -> Result<Vec<FacePlane>> {
    let sides = lattice.sides();
    let long_axes: Vec<usize> = (0..sides.len()).filter(|&axis| sides[axis] >= 2).collect();
    let mut planes = Vec::new();
    let mut first = 0;
    for (place, &a) in long_axes.iter().enumerate() {
        for &b in &long_axes[place + 1..] {
            let mut shape = sides.to_vec();
            shape[a] = lattice.edges_a_line(a);
            shape[b] = lattice.edges_a_line(b);
            let faces = first..first + shape.iter().product::<usize>();
            first = faces.end;
            planes.push(FacePlane { axes: [a, b], shape, faces });
        }
    }
    if planes.is_empty() { Err(none_because("it runs along one axis")) } else { Ok(planes) }
}

pub(super) fn plane_of(planes: &[FacePlane], face: usize) -> &FacePlane {
    planes.iter().find(|plane| plane.faces.contains(&face)).expect("a face's number is below their count")
}

impl FacePlane {
    /// The coordinates of the least corner of a face.
    fn corner(&self, face: usize) -> Vec<usize> {
        let mut rest = face - self.faces.start;
        let mut coordinates = self.shape.clone();
        for (coordinate, count) in coordinates.iter_mut().zip(&self.shape).rev() {
            *coordinate = rest % count;
            rest /= count;
        }
        coordinates
    }

    pub(super) fn center(&self, face: usize) -> Vec<f64> {
        let mut center: Vec<f64> = self.corner(face).into_iter().map(|x| x as f64).collect();
        self.axes.iter().for_each(|&axis| center[axis] += 0.5);
        center
    }

    pub(super) fn edges(&self, lattice: &Lattice, face: usize) -> [(Edge, End); 4] {
        let [a, b] = self.axes;
        let corner = lattice.vertex(&self.corner(face)).expect("a plaquette's corner is on the lattice");
        let next = |axis| lattice.next(corner, axis).expect("a plaquette has an edge along each of its axes");
        [
            (lattice.edge(corner, a), End::Tail),
            (lattice.edge(next(a), b), End::Tail),
            (lattice.edge(next(b), a), End::Head),
            (lattice.edge(corner, b), End::Head),
        ]
    }

    /// Fills `around` with the circulations of this plane.
    ///
    /// It goes by *lines*, in which the coordinates before b are fixed. The plaquettes of a line are consecutive, and so
    /// are its edges along a, and those along b.
    pub(super) fn circulate(&self, lattice: &Lattice, on_edges: &[i32], around: &mut [i32]) {
        let [a, b] = self.axes;
        let sides = lattice.sides();
        let along = |axis: usize| &on_edges[(0..axis).map(|earlier| lattice.edges_along(earlier)).sum()..];
        let [along_a, along_b] = self.axes.map(along);
        let step = lattice.strides()[b];
        let vertices_a_line = sides[b] * step;
        let faces_a_line = self.shape[b] * step;
        let lines_a_level: usize = sides[a + 1..b].iter().product();
        let lines_a_piece = PIECE.div_ceil(faces_a_line);

        let size = around.len();
        threads::map(size, around.chunks_mut(lines_a_piece * faces_a_line).enumerate(), |(piece, around)| {
            vectorized!(_ => for (line, around) in (piece * lines_a_piece..).zip(around.chunks_mut(faces_a_line)) {
                // The line's coordinates before a, along a, and between a and b.
                let before = line / lines_a_level / self.shape[a];
                let level = line / lines_a_level % self.shape[a];
                let between = line % lines_a_level;
                let first_along_b = |level: usize| ((before * sides[a] + level) * lines_a_level + between) * faces_a_line;
                let bottom = &along_a[line * vertices_a_line..][..vertices_a_line];
                let left = &along_b[first_along_b(level)..];
                let right = &along_b[first_along_b((level + 1) % sides[a])..];

                // The last plaquettes of a periodic line have their top at its start.
                let last = vertices_a_line - step;
                let (inner, closing) = around.split_at_mut(last);
                add_up([bottom, right, &bottom[step..], left], inner);
                add_up([&bottom[last..], &right[last..], bottom, &left[last..]], closing);
            });
        });
    }
}

/// From the numbers on the four sides of consecutive plaquettes, their circulations.
#[inline(always)]
fn add_up(sides: [&[i32]; 4], around: &mut [i32]) {
    let [bottom, right, top, left] = sides.map(|side| &side[..around.len()]);
    for (k, around) in around.iter_mut().enumerate() {
        *around = bottom[k].wrapping_add(right[k]).wrapping_sub(top[k]).wrapping_sub(left[k]);
    }
}
