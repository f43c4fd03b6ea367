//! The pairs of faces that are some number of steps apart, and the sum of q q′ over them.
//!
//! On a lattice the two are parallel, and the steps go straight along one of their own axes, as those of a profile do.
//! On a network a step crosses an edge, and the fewest count.

use cablefield_graph::{FacePlane, Faces, Graph, Slotted};
use cablefield_numerics::{memory, sum_of};

pub(super) struct FacePairs {
    /// The distances at which there are pairs, in order, each with their number.
    counts: Vec<(usize, f64)>,
    layout: Layout,
}

enum Layout {
    /// One for each axis of each plane.
    Lattice(Vec<Direction>),
    Network(Neighbours),
}

impl FacePairs {
    /// The pairs at those of these increasing distances that have any.
    pub fn new(graph: &Graph, faces: &Faces, distances: &[usize]) -> Self {
        let layout = match graph.lattice() {
            Some(lattice) => {
                let directions =
                    |plane: &FacePlane| plane.axes.map(|axis| Direction::new(plane, axis, lattice.sides()));
                Layout::Lattice(faces.planes().iter().flat_map(directions).collect())
            }
            None => Layout::Network(Neighbours::new(graph, faces)),
        };
        let counts = layout.products(&memory::filled(1, faces.count()), distances);
        let counts = distances.iter().copied().zip(counts).filter(|&(_, count)| count > 0.0).collect();
        Self { counts, layout }
    }

    /// Each distance, with the number of its pairs.
    pub fn counts(&self) -> impl Iterator<Item = (usize, f64)> {
        self.counts.iter().copied()
    }

    /// How the steps go, in words.
    pub fn route(&self) -> &'static str {
        match self.layout {
            Layout::Lattice(_) => "along an axis of their plane",
            Layout::Network(_) => "across edges",
        }
    }

    /// Σ q q′ at each distance.
    pub fn products(&self, charges: &[i32]) -> Vec<f64> {
        let distances: Vec<usize> = self.counts().map(|(distance, _)| distance).collect();
        self.layout.products(charges, &distances)
    }
}

impl Layout {
    fn products(&self, charges: &[i32], distances: &[usize]) -> Vec<f64> {
        match self {
            Self::Lattice(directions) => {
                let at = |&distance: &usize| directions.iter().map(|own| own.products(charges, distance)).sum();
                distances.iter().map(at).collect()
            }
            Self::Network(neighbours) => neighbours.products(charges, distances),
        }
    }
}

/// The plaquettes of one plane, seen along one of its axes.
struct Direction {
    faces: std::ops::Range<usize>,
    /// How many follow each other along the axis, and how far apart their numbers are.
    count: usize,
    stride: usize,
    is_periodic: bool,
}

impl Direction {
    fn new(plane: &FacePlane, axis: usize, sides: &[usize]) -> Self {
        let count = plane.shape[axis];
        let stride = plane.shape[axis + 1..].iter().product();
        Self { faces: plane.faces.clone(), count, stride, is_periodic: count == sides[axis] }
    }

    fn products(&self, charges: &[i32], distance: usize) -> f64 {
        memory::check();
        let farthest = if self.is_periodic { self.count / 2 } else { self.count - 1 };
        if distance > farthest {
            return 0.0;
        }
        let multiplied = |a: &[i32], b: &[i32]| sum_of(a, b, |a, b| f64::from(a) * f64::from(b));
        let shift = distance * self.stride;
        let within = |slab: &[i32]| {
            let (early, late) = slab.split_at(slab.len() - shift);
            let round_the_back = if self.is_periodic { multiplied(late, &slab[..shift]) } else { 0.0 };
            multiplied(early, &slab[shift..]) + round_the_back
        };
        charges[self.faces.clone()].chunks(self.count * self.stride).map(within).sum()
    }
}

/// The faces across the edges of each face of a network.
struct Neighbours {
    across: Vec<u32>,
    /// Where those of each face start, and where the last end.
    starts: Vec<usize>,
}

impl Neighbours {
    fn new(graph: &Graph, faces: &Faces) -> Self {
        let mut beside = memory::filled([None; 2], graph.edge_count());
        for face in 0..faces.count() {
            for (edge, end) in faces.edges(face) {
                beside[edge.index()][end as usize] = Some(face as u32);
            }
        }
        let mut across = memory::room_for(2 * graph.edge_count());
        let mut starts = vec![0];
        for face in 0..faces.count() {
            across.extend(
                faces.edges(face).into_iter().filter_map(|(edge, end)| beside[edge.index()][end.other() as usize]),
            );
            memory::push(&mut starts, across.len());
        }
        Self { across, starts }
    }

    /// Searches outwards from each face that has a charge.
    fn products(&self, charges: &[i32], distances: &[usize]) -> Vec<f64> {
        let mut totals = vec![0.0; distances.len()];
        let mut last_reached_from = memory::filled(usize::MAX, charges.len());
        let mut shell = Vec::new();
        let mut next = Vec::new();
        for (origin, &charge) in charges.iter().enumerate().filter(|&(_, &charge)| charge != 0) {
            memory::check();
            last_reached_from[origin] = origin;
            shell.clear();
            shell.push(origin);
            let mut reach = 0;
            for (total, &distance) in totals.iter_mut().zip(distances) {
                while reach < distance && !shell.is_empty() {
                    for face in shell.drain(..) {
                        for other in
                            self.across[self.starts[face]..self.starts[face + 1]].iter().map(|&own| own as usize)
                        {
                            if last_reached_from[other] != origin {
                                last_reached_from[other] = origin;
                                next.push(other);
                            }
                        }
                    }
                    std::mem::swap(&mut shell, &mut next);
                    reach += 1;
                }
                *total += f64::from(charge) * shell.iter().map(|&face| f64::from(charges[face])).sum::<f64>();
            }
        }
        totals
    }
}
