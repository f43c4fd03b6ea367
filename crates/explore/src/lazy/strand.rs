//! A part of a loop whose steps have been counted, and not yet put in order. All orders are equally likely.
//!
//! So it can be followed step by step, as from an urn, or cut in two at no cost that grows with its length: if each step
//! comes at a uniform time, then those of the first half are a binomial share of each count.

use super::closed_walks::binomial;
use cablefield_numerics::Stream;
use smallvec::SmallVec;

/// A walk of n steps along one axis goes w beyond both of its ends with a chance of at most exp(−2w²/(n + 1)), by
/// reflection. With w this many times √(n + 1) that is e^(−50), which is far below rounding.
const WIDEST_DETOUR: f64 = 5.0;

/// The coordinates of a vertex.
pub(super) type Coordinates = SmallVec<[i64; 8]>;

/// The vertices whose coordinates are all within their ranges, the ends included.
#[derive(Clone, Default)]
pub(super) struct Cuboid(pub SmallVec<[[i64; 2]; 8]>);

impl Cuboid {
    pub fn contains(&self, coordinates: &[i64]) -> bool {
        self.0.iter().zip(coordinates).all(|([low, high], x)| low <= x && x <= high)
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own[0] <= other[0] && other[1] <= own[1])
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own[0] <= other[1] && other[0] <= own[1])
    }
}

#[derive(Clone)]
pub(super) struct Strand {
    pub start: Coordinates,
    /// For each axis in turn, its steps down and its steps up.
    steps: SmallVec<[u64; 16]>,
    len: u64,
}

impl Strand {
    /// The closed walk with this many steps each way along each axis.
    pub fn closed(start: Coordinates, counts: &[u64]) -> Self {
        let steps = counts.iter().flat_map(|&count| [count; 2]).collect();
        Self { start, steps, len: 2 * counts.iter().sum::<u64>() }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// Takes its first step off it, and returns the axis and whether it went up.
    #[inline]
    pub fn step(&mut self, stream: &mut Stream) -> (usize, bool) {
        let drawn = stream.below(self.len as usize) as u64;
        let mut total = 0;
        let mut direction = 0;
        // With no branch, since where the search would end is a matter of chance.
        for count in &self.steps {
            total += count;
            direction += usize::from(total <= drawn);
        }
        self.steps[direction] -= 1;
        self.len -= 1;
        let axis = direction / 2;
        let is_up = direction % 2 == 1;
        self.start[axis] += if is_up { 1 } else { -1 };
        (axis, is_up)
    }

    /// Takes about half of its steps off its start, and returns those.
    pub fn take_half(&mut self, stream: &mut Stream) -> Self {
        let steps: SmallVec<_> = self.steps.iter().map(|&count| binomial(count, 0.5, stream)).collect();
        let half = Self { start: self.start.clone(), len: steps.iter().sum(), steps };
        self.len -= half.len;
        self.steps.iter_mut().zip(&half.steps).for_each(|(count, taken)| *count -= taken);
        self.start = half.by_axis().map(|(start, down, up)| start - down + up).collect();
        half
    }

    /// What it stays in, whatever the order of its steps.
    pub fn hull(&self) -> Cuboid {
        let range = |(start, down, up): (i64, i64, i64)| {
            let end = start - down + up;
            let detour = (WIDEST_DETOUR * ((down + up + 1) as f64).sqrt()) as i64;
            [(start.min(end) - detour).max(start - down), (start.max(end) + detour).min(start + up)]
        };
        Cuboid(self.by_axis().map(range).collect())
    }

    /// For each axis, where it starts and its steps down and up.
    fn by_axis(&self) -> impl Iterator<Item = (i64, i64, i64)> {
        let pairs = self.steps.as_chunks::<2>().0;
        self.start.iter().zip(pairs).map(|(&start, &[down, up])| (start, down as i64, up as i64))
    }
}
