//! The loops that cross an edge, from Wilson's algorithm.
//!
//! A walk starts at a root that is not *done*, and goes on until it meets the boundary or one that is. It is then retraced.
//! Its first vertex is the *base* until the walk leaves that for the last time, the next vertex is the next base, and so on
//! along its loop-erasure. Each base is then done, and the [`Urn`] says which of the returns to it are in the soup.
//!
//! The order of the roots is free. On a box, a band of them through the middle comes first. No later walk passes that, so
//! the two halves are independent: threads share them, and each is halved in its turn.

use super::ground::Ground;
use super::{Fate, LoopSoup, Traffic, Urn, Walks, layers};
use cablefield_graph::{BLOCK, Slotted, Vertex};
use cablefield_numerics::{Key, Result, Stop, Stream, bits, memory, threads};
use std::hint::select_unpredictable;
use std::ops::Range;

/// A walk with more moves than this is not stored, and is drawn again from its random bits.
const MOST_STORED: usize = 1 << 16;

/// A region with fewer vertices than this is not halved.
const LEAST_HALVED: usize = 1 << 17;

/// Adds a soup's loops to the `traffic`.
pub(super) fn add_loops<G: Ground>(
    model: &LoopSoup,
    ground: &G,
    traffic: &mut Traffic,
    key: Key,
    stop: &Stop,
) -> Result<()> {
    let vertices = model.graph.vertex_count();
    let mut marks = memory::zeros(vertices.div_ceil(G::SPACING));
    let stored = (16 * vertices).next_power_of_two().min(MOST_STORED);
    for (intensity, layer) in layers(model.intensity()).zip(0..) {
        bits::for_each(ground.roots().words(), |root| marks[root / G::SPACING] = 1);
        let whole =
            Region { vertices: 0..vertices, marks: &mut marks, first_edge: 0, crossings: &mut traffic.crossings };
        let mut regions = vec![whole];
        while !regions.is_empty() {
            let room = || vec![Move::default(); stored];
            let outcomes =
                threads::map_with(if regions.len() > 1 { vertices } else { 0 }, regions, room, |path, region| {
                    let loops = model.keeps_loops.then(Walks::default);
                    Wilson { ground, intensity, path, loops, stop }.work_on(region, key.with(layer))
                });
            regions = Vec::new();
            for outcome in outcomes {
                let (halves, loops) = outcome?;
                regions.extend(halves.into_iter().flatten());
                loops.iter().flat_map(Walks::iter).for_each(|walk| traffic.loops.push(walk));
            }
        }
    }
    Ok(())
}

/// Consecutive vertices that no walk can leave, with the edges whose tails they are.
struct Region<'a> {
    /// They start at a multiple of a block.
    vertices: Range<Vertex>,
    /// For each root: 0 if it is done, and otherwise 1 more than its visits that are still to be retraced.
    marks: &'a mut [u32],
    first_edge: usize,
    crossings: &'a mut [u32],
}

impl<'a> Region<'a> {
    /// A band through its middle that no move can jump, if it is worth halving.
    fn middle_band(&self, ground: &impl Ground) -> Option<Range<Vertex>> {
        let reach = ground.reach().filter(|&reach| self.vertices.len() >= LEAST_HALVED.max(4 * reach))?;
        let start = self.vertices.start + (self.vertices.len() - reach) / 2 / BLOCK * BLOCK;
        Some(start..start + reach)
    }

    /// Its parts before a band and from the band on.
    fn halves<G: Ground>(self, middle: Vertex) -> [Self; 2] {
        let before = middle - self.vertices.start;
        let axes = self.crossings.len() / self.vertices.len().next_multiple_of(BLOCK);
        let (early_marks, late_marks) = self.marks.split_at_mut(before / G::SPACING);
        let (early, late) = self.crossings.split_at_mut(before * axes);
        [
            Self {
                vertices: self.vertices.start..middle,
                marks: early_marks,
                first_edge: self.first_edge,
                crossings: early,
            },
            Self { vertices: middle..self.vertices.end, marks: late_marks, first_edge: middle * axes, crossings: late },
        ]
    }

    /// The mark of a root, if it lies in the region.
    #[inline(always)]
    fn mark<G: Ground>(&mut self, root: Vertex) -> Option<&mut u32> {
        self.marks.get_mut(root.wrapping_sub(self.vertices.start) / G::SPACING)
    }
}

#[derive(Clone, Copy, Default)]
struct Move {
    from: u32,
    choice: u32,
}

/// One thread's work on a soup of an intensity of at most 1.
struct Wilson<'a, G> {
    ground: &'a G,
    intensity: f64,
    /// The last moves of the walk in hand. Their number is a power of 2.
    path: &'a mut [Move],
    loops: Option<Walks>,
    stop: &'a Stop,
}

impl<G: Ground> Wilson<'_, G> {
    /// Does the middle band of a region and gives its halves, or does all of it. It also gives the loops.
    fn work_on<'r>(mut self, mut region: Region<'r>, key: Key) -> Result<(Option<[Region<'r>; 2]>, Option<Walks>)> {
        let band = region.middle_band(self.ground);
        let starts = band.clone().unwrap_or(region.vertices.clone());
        let key = key.with(region.vertices.start as u64).with(region.vertices.end as u64);
        if self.loops.is_some() {
            self.walk_from_all::<true>(starts, &mut region, key)?;
        } else {
            self.walk_from_all::<false>(starts, &mut region, key)?;
        }
        Ok((band.map(|band| region.halves::<G>(band.start)), self.loops))
    }

    /// Makes all the roots among `starts` done, and those up to the end of their word.
    #[inline(never)]
    fn walk_from_all<const KEEPS_LOOPS: bool>(
        &mut self,
        starts: Range<Vertex>,
        region: &mut Region,
        key: Key,
    ) -> Result<()> {
        let ground = self.ground;
        let mut steps = key.named("steps").stream();
        let mut fates = key.named("fates").stream();
        for word in starts.start / 64..starts.end.div_ceil(64) {
            self.stop.check()?;
            for root in bits::Ones(ground.roots().words()[word]).map(|bit| 64 * word + bit) {
                let mut same_steps = steps.clone();
                let length = self.walk(root, region, &mut steps)?;
                let mut tracer = Tracer::new(self.intensity, self.loops.as_mut().filter(|_| KEEPS_LOOPS));
                if let Some(path) = self.path.get(..length) {
                    for own in path {
                        tracer.follow(ground, region, own.from as usize, own.choice, fates.bits());
                    }
                } else {
                    let mut from = root;
                    for _ in 0..length {
                        let (choice, end) = ground.advance(from, same_steps.bits());
                        tracer.follow(ground, region, from, choice, fates.bits());
                        from = end;
                    }
                }
            }
        }
        Ok(())
    }

    /// Walks until the boundary or a root that is done, and marks the visits. It returns the number of moves.
    #[inline(always)]
    fn walk(&mut self, mut from: Vertex, region: &mut Region, steps: &mut Stream) -> Result<usize> {
        let last_slot = self.path.len() - 1;
        let mut length: usize = 0;
        while let Some(mark) = region.mark::<G>(from).filter(|mark| **mark != 0) {
            *mark = mark.wrapping_add(1);
            let (choice, end) = self.ground.advance(from, steps.bits());
            self.path[length & last_slot] = Move { from: from as u32, choice };
            length = length.wrapping_add(1);
            from = end;
            if length & last_slot == 0 {
                self.stop.check()?;
            }
        }
        Ok(length)
    }
}

/// Retraces one walk. No branch in it depends on chance, unless the loops are kept.
struct Tracer<'a> {
    intensity: f64,
    loops: Option<&'a mut Walks>,
    base: Vertex,
    /// Whether the walk has left the base for the last time, so that the next vertex is the next base.
    has_left: bool,
    urn: Urn,
    /// Whether the return in hand is in the soup.
    is_kept: bool,
}

impl<'a> Tracer<'a> {
    #[inline(always)]
    fn new(intensity: f64, loops: Option<&'a mut Walks>) -> Self {
        Self { intensity, loops, base: 0, has_left: true, urn: Urn::default(), is_kept: false }
    }

    /// Follows one move. The random `bits` decide a return that starts with it.
    #[inline(always)]
    fn follow<G: Ground>(&mut self, ground: &G, region: &mut Region, from: Vertex, choice: u32, bits: u64) {
        self.base = select_unpredictable(self.has_left, from, self.base);
        self.urn = select_unpredictable(self.has_left, Urn::default(), self.urn);
        let is_at_base = from == self.base;
        let mark = region.mark::<G>(from).expect("the walk has marked it");
        self.has_left = is_at_base & (*mark == 2);
        *mark = mark.wrapping_sub(1 + u32::from(self.has_left));

        let fate = self.urn.fate(self.intensity, bits);
        self.is_kept = select_unpredictable(is_at_base, (fate != Fate::Dropped) & !self.has_left, self.is_kept);
        self.urn.returns = self.urn.returns.wrapping_add(u32::from(is_at_base));
        self.urn.kept = self.urn.kept.wrapping_add(u32::from(is_at_base & self.is_kept));
        for edge in ground.edges(from, choice) {
            // Only a last move, which is never kept, can have an edge outside the region.
            if let Some(count) = region.crossings.get_mut(edge.index().wrapping_sub(region.first_edge)) {
                *count = count.wrapping_add(u32::from(self.is_kept));
            }
        }
        if let Some(loops) = &mut self.loops
            && self.is_kept
        {
            if is_at_base && fate == Fate::Begins {
                loops.begin(from);
            }
            ground.edges(from, choice).into_iter().for_each(|edge| loops.extend(edge));
        }
    }
}
