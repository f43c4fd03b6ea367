//! Numbered points of the plane, sorted into a k-d tree so that those in a rectangle are found quickly.

use super::Xy;

/// A run of this many points is searched one by one.
const LEAF: usize = 12;

#[derive(Clone, Copy)]
pub struct Rectangle {
    pub low: Xy,
    pub high: Xy,
}

impl Rectangle {
    pub fn around(points: &[Xy]) -> Self {
        let mut found = Self { low: points[0], high: points[0] };
        for point in &points[1..] {
            found.low = [found.low[0].min(point[0]), found.low[1].min(point[1])];
            found.high = [found.high[0].max(point[0]), found.high[1].max(point[1])];
        }
        found
    }

    pub fn widened(self, [x, y]: Xy) -> Self {
        Self { low: [self.low[0] - x, self.low[1] - y], high: [self.high[0] + x, self.high[1] + y] }
    }

    pub fn contains(&self, [x, y]: Xy) -> bool {
        (self.low[0] <= x) & (x <= self.high[0]) & (self.low[1] <= y) & (y <= self.high[1])
    }
}

pub type Numbered = (Xy, usize);

/// The middle point of each run parts the rest of it, along the two axes in turn.
pub struct Tree(Vec<Numbered>);

impl Tree {
    pub fn new(mut points: Vec<Numbered>) -> Self {
        sort(&mut points, 0);
        Self(points)
    }

    /// Fills `found` with the points in a rectangle, but stops soon after it has `most`.
    pub fn find(&self, rectangle: &Rectangle, most: usize, found: &mut Vec<Numbered>) {
        found.clear();
        search(&self.0, 0, rectangle, most, found);
    }
}

fn sort(points: &mut [Numbered], axis: usize) {
    if points.len() > LEAF {
        let (before, _, after) =
            points.select_nth_unstable_by(points.len() / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        sort(before, 1 - axis);
        sort(after, 1 - axis);
    }
}

fn search(mut points: &[Numbered], mut axis: usize, rectangle: &Rectangle, most: usize, found: &mut Vec<Numbered>) {
    while points.len() > LEAF {
        let middle = points.len() / 2;
        let (before, divide, after) = (&points[..middle], points[middle], &points[middle + 1..]);
        if rectangle.high[axis] < divide.0[axis] {
            points = before;
        } else if divide.0[axis] < rectangle.low[axis] {
            points = after;
        } else if found.len() < most {
            search(before, 1 - axis, rectangle, most, found);
            if rectangle.contains(divide.0) {
                found.push(divide);
            }
            points = after;
        } else {
            return;
        }
        axis = 1 - axis;
    }
    found.extend(points.iter().filter(|(point, _)| rectangle.contains(*point)));
}
