//! Finding the stops that are near a line.

use super::Xy;
use super::tree::{Numbered, Rectangle, Tree};
use crate::Crs;

/// A piece of a line with more stops than this around it is searched in halves.
const CROWD: usize = 48;

/// A stop that may be within reach of a segment of a line.
pub struct Near {
    pub stop: usize,
    pub position: Xy,
    pub segment: usize,
}

pub struct Search {
    tree: Tree,
    crs: Crs,
    reach: f64,
    /// Stops this close to the end of a piece are found however crowded it is there.
    rounding: f64,
    around: Vec<Numbered>,
    /// What has been found.
    pub near: Vec<Near>,
    /// How often a segment has been halved.
    pub halvings: usize,
}

impl Search {
    pub fn new(stops: &[Xy], crs: Crs, reach: f64, rounding: f64) -> Self {
        let mut points: Vec<Numbered> = stops.iter().copied().zip(0..).collect();
        if crs == Crs::Degrees {
            // Longitudes that differ by a turn are the same.
            let at_a_seam = stops.iter().zip(0..).filter(|([x, _], _)| x.abs() > 179.0);
            points.extend(at_a_seam.map(|(&[x, y], stop)| ([x - 360f64.copysign(x), y], stop)));
        }
        Self { tree: Tree::new(points), crs, reach, rounding, around: Vec::new(), near: Vec::new(), halvings: 0 }
    }

    /// Adds the stops that are near a piece of a line, which starts in the segment number `first`.
    pub fn along(&mut self, piece: &[Xy], first: usize) {
        let bounds = Rectangle::around(piece);
        let margin = self.crs.scale(bounds.low[1].abs().max(bounds.high[1].abs())).map(|unit| self.reach / unit);
        let size = [0, 1].map(|axis| bounds.high[axis] - bounds.low[axis]);
        let crosses_date_line = self.crs == Crs::Degrees && size[0] > 180.0;
        self.tree.find(&bounds.widened(margin), CROWD, &mut self.around);
        let is_crowded = self.around.len() >= CROWD;
        match *piece {
            // A segment that goes the short way round is not where its coordinates are, but for its ends.
            [a, b] if crosses_date_line => {
                self.along(&[a, a], first);
                self.along(&[b, b], first);
            }
            [a, b] if is_crowded && (size[0] > margin[0] || size[1] > margin[1]) => {
                let middle = [a[0].midpoint(b[0]), a[1].midpoint(b[1])];
                if middle != a && middle != b {
                    self.halvings += 1;
                    self.along(&[a, middle], first);
                    self.along(&[middle, b], first);
                }
            }
            [_, _, _, ..] if is_crowded || crosses_date_line => {
                let middle = piece.len() / 2;
                self.along(&piece[..=middle], first);
                self.along(&piece[middle..], first + middle);
            }
            _ => {
                self.add_near(piece, first, margin);
                if is_crowded {
                    let margin = margin.map(|side| side * self.rounding / self.reach);
                    for &end in piece {
                        self.tree.find(&Rectangle::around(&[end]).widened(margin), CROWD, &mut self.around);
                        self.add_near(piece, first, margin);
                    }
                }
            }
        }
    }

    /// Pairs each segment of a piece with those stops around the piece that are within `margin` of its bounds.
    fn add_near(&mut self, piece: &[Xy], first: usize, margin: Xy) {
        for (segment, ends) in (first..).zip(piece.windows(2)) {
            let bounds = Rectangle::around(ends).widened(margin);
            let inside = self.around.iter().filter(|(position, _)| bounds.contains(*position));
            self.near.extend(inside.map(|&(position, stop)| Near { stop, position, segment }));
        }
    }
}
