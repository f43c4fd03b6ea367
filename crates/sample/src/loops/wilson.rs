//! The loops that cross an edge, from Wilson's algorithm, at an intensity of at most 1. It has three stages.
//!
//! 1. **Walk** from a root that is not *done*, until the boundary or a root that is.
//! 2. **Erase** its loops. Its first vertex is the *base* until the walk leaves that for the last time, the next vertex is
//!    the next base, and so on. Each base is then done, and what was erased at it is a sequence of *returns*.
//! 3. **Thin** the returns of many walks at once: the [`Urn`] says which are in the soup.
//!
//! Only the end of a walk is a branch that chance decides. The stages are short loops that keep the processor full.

use super::ground::{Ground, Site};
use super::{Fate, Urn, Walks};
use cablefield_graph::Slotted;
use cablefield_numerics::{Key, Result, Stop, bits, memory, vectorized};
use std::hint::select_unpredictable;
use std::ops::Range;

/// A walk with more moves than this is not stored, and is drawn again from its random bits.
const MOST_STORED: usize = 1 << 21;

/// Random bits are drawn for this many moves at a time.
const BATCH: usize = 256;

/// Returns are thinned when this many of their moves wait.
const WAITING: usize = 4 * BATCH;

/// Consecutive sites that no walk can leave, with the edges that their loops can cross.
pub(super) struct Region<'a> {
    /// They start at a multiple of a block.
    pub sites: Range<Site>,
    /// For each root: 0 if it is done, and otherwise 1 more than its visits that are still to be erased.
    pub marks: &'a mut [u32],
    pub first_edge: usize,
    pub crossings: &'a mut [u32],
}

/// Where a move starts, and which it is.
type Move = [u32; 2];

/// A move of a return.
#[derive(Clone, Copy, Default)]
struct Erased {
    own: Move,
    /// Whether the return starts with it.
    is_at_base: bool,
    /// Whether it is the first at its base; once it has been kept, whether it is the first of a loop.
    is_first: bool,
}

/// One thread's buffers.
pub(super) struct Room {
    /// The last moves of the walk in hand. Their number is a power of 2, which grows with the longest walk.
    path: Vec<Move>,
    /// The returns that wait to be thinned.
    erased: Vec<Erased>,
    /// Random bits for those.
    dice: Vec<u64>,
    /// The places in a region's crossings of the edges of those that are kept.
    crossed: Vec<usize>,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            path: vec![[0; 2]; 2 * BATCH],
            erased: vec![Erased::default(); WAITING + BATCH],
            dice: Vec::with_capacity(WAITING + BATCH),
            crossed: Vec::with_capacity(2 * (WAITING + BATCH)),
        }
    }
}

impl Room {
    /// Lets a walk that has this length go on for a batch of moves, unless it is too long to store.
    #[inline(never)]
    fn make_way_for_batch(&mut self, length: usize) {
        let stored = self.path.len();
        if length + BATCH > stored && stored < MOST_STORED {
            memory::reserve(&mut self.path, stored);
            self.path.resize(2 * stored, [0; 2]);
        }
    }
}

/// The algorithm at work on one region.
pub(super) struct Wilson<'a, G> {
    ground: &'a G,
    intensity: f64,
    first_site: Site,
    marks: &'a mut [u32],
    first_edge: usize,
    crossings: &'a mut [u32],
    loops: Option<&'a mut Walks>,
    room: &'a mut Room,

    /// The n-th move has the n-th output of this key.
    steps: Key,
    moves_made: u64,

    /// The base, and whether the walk has left it for the last time, as it has at its end.
    base: u32,
    has_left: bool,
    waiting: usize,

    /// The n-th erased move has the n-th output of this key.
    fates: Key,
    moves_thinned: u64,
    urn: Urn,
    /// Whether the return in hand is in the soup.
    is_kept: bool,
}

/// Sets `bits` to the outputs of a key from number `first` on.
#[inline(never)]
fn fill(bits: &mut [u64], key: Key, first: u64) {
    vectorized!(_ => for (k, bits) in bits.iter_mut().enumerate() {
        *bits = key.bits(first.wrapping_add(k as u64));
    });
}

impl<'a, G: Ground> Wilson<'a, G> {
    /// It adds the loops to `loops`, if that is given.
    pub fn new(
        ground: &'a G,
        intensity: f64,
        region: &'a mut Region,
        room: &'a mut Room,
        loops: Option<&'a mut Walks>,
        key: Key,
    ) -> Self {
        Self {
            ground,
            intensity,
            first_site: region.sites.start,
            marks: region.marks,
            first_edge: region.first_edge,
            crossings: region.crossings,
            loops,
            room,
            steps: key.named("steps"),
            moves_made: 0,
            base: 0,
            has_left: true,
            waiting: 0,
            fates: key.named("fates"),
            moves_thinned: 0,
            urn: Urn::default(),
            is_kept: false,
        }
    }

    /// Makes all the roots among `starts` done, and those up to the end of their word.
    #[inline(never)]
    pub fn walk_from_all(mut self, starts: Range<Site>, stop: &Stop) -> Result<()> {
        let mut dice = [0; BATCH];
        fill(&mut dice, self.steps, 0);
        for word in starts.start / 64..starts.end.div_ceil(64) {
            for root in bits::Ones(self.ground.roots().words()[word]).map(|bit| 64 * word + bit) {
                let length = self.walk(root, &mut dice, stop)?;
                if length <= self.room.path.len() {
                    self.erase(length);
                } else {
                    self.draw_again_and_erase(root, length, stop)?;
                }
            }
        }
        self.thin();
        Ok(())
    }

    /// Walks, and marks the visits. It returns the number of moves. The `dice` are the bits of the batch in hand.
    #[inline(always)]
    fn walk(&mut self, mut from: Site, dice: &mut [u64; BATCH], stop: &Stop) -> Result<usize> {
        let mut number = self.moves_made;
        let mut length: usize = 0;
        while let Some(mark) = self.marks.get_mut(from.wrapping_sub(self.first_site) / G::SPACING)
            && *mark != 0
        {
            *mark = mark.wrapping_add(1);
            let (choice, end) = self.ground.advance(from, dice[number as usize % BATCH]);
            let path = &mut self.room.path;
            let last_slot = path.len().wrapping_sub(1);
            path[length & last_slot] = [from as u32, choice];
            from = end;
            length = length.wrapping_add(1);
            number = number.wrapping_add(1);
            if number.is_multiple_of(BATCH as u64) {
                std::hint::cold_path();
                fill(dice, self.steps, number);
                self.room.make_way_for_batch(length);
                stop.check()?;
            }
        }
        self.moves_made = number;
        Ok(length)
    }

    /// Erases the walk that has just ended, which was too long to store, a part at a time.
    #[cold]
    fn draw_again_and_erase(&mut self, mut from: Site, length: usize, stop: &Stop) -> Result<()> {
        let mut numbers = self.moves_made - length as u64..self.moves_made;
        while !numbers.is_empty() {
            let mut stored = 0;
            for (own, number) in self.room.path.iter_mut().zip(&mut numbers) {
                let (choice, end) = self.ground.advance(from, self.steps.bits(number));
                *own = [from as u32, choice];
                from = end;
                stored += 1;
            }
            self.erase(stored);
            stop.check()?;
        }
        Ok(())
    }

    /// Goes on erasing with the first moves of the path.
    #[inline(always)]
    fn erase(&mut self, length: usize) {
        let mut start = 0;
        while start < length {
            let end = length.min(start + BATCH);
            self.erase_batch(start..end);
            if self.waiting >= WAITING {
                self.thin();
            }
            start = end;
        }
    }

    #[inline(always)]
    fn erase_batch(&mut self, moves: Range<usize>) {
        let Self { first_site, mut base, mut has_left, mut waiting, .. } = *self;
        let erased = &mut self.room.erased[..];
        for &own @ [from, _] in &self.room.path[moves] {
            let is_first = has_left;
            base = select_unpredictable(is_first, from, base);
            let is_at_base = from == base;
            let mark = &mut self.marks[(from as usize).wrapping_sub(first_site) / G::SPACING];
            has_left = is_at_base & (*mark == 2);
            *mark = mark.wrapping_sub(1 + u32::from(has_left));
            erased[waiting] = Erased { own, is_at_base, is_first };
            waiting = waiting.wrapping_add(usize::from(!has_left));
        }
        self.base = base;
        self.has_left = has_left;
        self.waiting = waiting;
    }

    /// Thins the returns that wait, and adds those that are kept to the soup.
    #[inline(never)]
    fn thin(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        // At intensity 1 all are kept, and the urn only says where the loops begin.
        let needs_urn = self.intensity < 1.0 || self.loops.is_some();
        let kept = if needs_urn { self.move_kept_forward(waiting) } else { waiting };
        self.count_crossings(kept);
        if let Some(loops) = &mut self.loops {
            for &Erased { own: [from, choice], is_first, .. } in &self.room.erased[..kept] {
                if is_first {
                    loops.begin(self.ground.vertex(from as usize));
                }
                self.ground.edges(from as usize, choice).into_iter().for_each(|edge| loops.extend(edge));
            }
        }
    }

    /// Of the erased moves that are `waiting`, brings those that are kept to the front. It returns their number.
    #[inline(always)]
    fn move_kept_forward(&mut self, waiting: usize) -> usize {
        self.room.dice.resize(waiting, 0);
        fill(&mut self.room.dice, self.fates, self.moves_thinned);
        self.moves_thinned += waiting as u64;
        let Self { intensity, mut urn, mut is_kept, .. } = *self;
        let erased = &mut self.room.erased[..self.room.dice.len()];
        let mut kept = 0;
        for (index, &bits) in self.room.dice.iter().enumerate() {
            let Erased { own, is_at_base, is_first } = erased[index];
            urn = select_unpredictable(is_first, Urn::default(), urn);
            let fate = urn.fate(intensity, bits);
            is_kept = select_unpredictable(is_at_base, fate != Fate::Dropped, is_kept);
            urn.returns = urn.returns.wrapping_add(u32::from(is_at_base));
            urn.kept = urn.kept.wrapping_add(u32::from(is_at_base & is_kept));
            erased[kept] = Erased { own, is_at_base, is_first: is_at_base & (fate != Fate::Extends) };
            kept = kept.wrapping_add(usize::from(is_kept));
        }
        self.urn = urn;
        self.is_kept = is_kept;
        kept
    }

    /// Counts the edges of the first erased moves. Few of their counts are in the cache, so all are sent for first.
    #[inline(always)]
    fn count_crossings(&mut self, moves: usize) {
        let Room { erased, crossed, .. } = &mut *self.room;
        let crossings = &mut *self.crossings;
        crossed.resize(G::EDGES_A_MOVE * moves, 0);
        for (&Erased { own: [from, choice], .. }, places) in
            erased.iter().zip(crossed.chunks_exact_mut(G::EDGES_A_MOVE))
        {
            for (edge, place) in self.ground.edges(from as usize, choice).into_iter().zip(places) {
                *place = edge.index().wrapping_sub(self.first_edge);
                memory::prefetch(crossings, *place);
            }
        }
        for &place in crossed.iter() {
            crossings[place] = crossings[place].wrapping_add(1);
        }
    }
}
