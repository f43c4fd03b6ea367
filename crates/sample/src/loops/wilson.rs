//! The loops that cross an edge, from Wilson's algorithm, at an intensity of at most 1. It has three stages.
//!
//! 1. **Walk** from a root that is not *done*, until the boundary or a root that is.
//! 2. **Erase** its loops. Its first vertex is the *base* until the walk leaves that for the last time, the next vertex is
//!    the next base, and so on. Each base is then done, and what was erased at it is a sequence of *returns*.
//! 3. **Thin** the returns of many walks at once: the [`Urn`] says which are in the soup.
//!
//! Only the end of a walk is a branch that chance decides. The stages are short loops that keep the processor full.

use super::ground::Ground;
use super::{Fate, Urn, Walks};
use cablefield_graph::{Slotted, Vertex};
use cablefield_numerics::{Key, Result, Stop, bits, memory, vectorized};
use std::hint::select_unpredictable;
use std::ops::Range;

/// A walk with more moves than this is not stored, and is drawn again from its random bits.
const MOST_STORED: usize = 1 << 15;

/// Random bits are drawn for this many moves at a time.
const BATCH: usize = 256;

/// Consecutive vertices that no walk can leave, with the edges that their loops can cross.
pub(super) struct Region<'a> {
    /// They start at a multiple of a block.
    pub vertices: Range<Vertex>,
    /// For each root: 0 if it is done, and otherwise 1 more than its visits that are still to be erased.
    pub marks: &'a mut [u32],
    pub first_edge: usize,
    pub crossings: &'a mut [u32],
}

/// Where a move starts, and which it is.
type Move = [u32; 2];

/// A move of a return.
#[derive(Clone, Copy)]
struct Erased {
    own: Move,
    /// Whether the return starts with it.
    is_at_base: bool,
    /// Whether it is the first at its base; once it has been kept, whether it is the first of a loop.
    is_first: bool,
}

/// One thread's buffers.
pub(super) struct Room {
    /// The last moves of the walk in hand. Their number is a power of 2.
    path: Vec<Move>,
    /// The returns that wait to be thinned.
    erased: Vec<Erased>,
}

impl Room {
    pub fn new(vertices: usize) -> Self {
        let stored = (16 * vertices).next_power_of_two().min(MOST_STORED);
        let blank = Erased { own: [0; 2], is_at_base: false, is_first: false };
        Self { path: memory::zeros(stored), erased: vec![blank; stored + BATCH] }
    }
}

/// The algorithm at work on one region.
pub(super) struct Wilson<'a, G> {
    ground: &'a G,
    intensity: f64,
    first_vertex: Vertex,
    marks: &'a mut [u32],
    first_edge: usize,
    crossings: &'a mut [u32],
    loops: Option<&'a mut Walks>,
    path: &'a mut [Move],
    erased: &'a mut [Erased],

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
            first_vertex: region.vertices.start,
            marks: region.marks,
            first_edge: region.first_edge,
            crossings: region.crossings,
            loops,
            path: &mut room.path,
            erased: &mut room.erased,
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
    pub fn walk_from_all(mut self, starts: Range<Vertex>, stop: &Stop) -> Result<()> {
        let mut dice = [0; BATCH];
        fill(&mut dice, self.steps, 0);
        for word in starts.start / 64..starts.end.div_ceil(64) {
            for root in bits::Ones(self.ground.roots().words()[word]).map(|bit| 64 * word + bit) {
                let length = self.walk(root, &mut dice, stop)?;
                if length <= self.path.len() {
                    self.erase(length);
                } else {
                    self.draw_again_and_erase(root, length);
                }
            }
        }
        self.thin();
        Ok(())
    }

    /// Walks, and marks the visits. It returns the number of moves. The `dice` are the bits of the batch in hand.
    #[inline(always)]
    fn walk(&mut self, mut from: Vertex, dice: &mut [u64; BATCH], stop: &Stop) -> Result<usize> {
        let last_slot = self.path.len() - 1;
        let mut number = self.moves_made;
        let mut length: usize = 0;
        while let Some(mark) = self.marks.get_mut(from.wrapping_sub(self.first_vertex) / G::SPACING)
            && *mark != 0
        {
            *mark = mark.wrapping_add(1);
            let (choice, end) = self.ground.advance(from, dice[number as usize % BATCH]);
            self.path[length & last_slot] = [from as u32, choice];
            from = end;
            length = length.wrapping_add(1);
            number = number.wrapping_add(1);
            if number.is_multiple_of(BATCH as u64) {
                std::hint::cold_path();
                fill(dice, self.steps, number);
                stop.check()?;
            }
        }
        self.moves_made = number;
        Ok(length)
    }

    /// Erases the walk that has just ended, which was too long to store, a part at a time.
    #[cold]
    fn draw_again_and_erase(&mut self, mut from: Vertex, length: usize) {
        let mut numbers = self.moves_made - length as u64..self.moves_made;
        while !numbers.is_empty() {
            let mut stored = 0;
            for (own, number) in self.path.iter_mut().zip(&mut numbers) {
                let (choice, end) = self.ground.advance(from, self.steps.bits(number));
                *own = [from as u32, choice];
                from = end;
                stored += 1;
            }
            self.erase(stored);
        }
    }

    /// Goes on erasing with the first moves of the path.
    #[inline(always)]
    fn erase(&mut self, length: usize) {
        let Self { mut base, mut has_left, mut waiting, .. } = *self;
        for &own @ [from, _] in &self.path[..length] {
            let is_first = has_left;
            base = select_unpredictable(is_first, from, base);
            let is_at_base = from == base;
            let mark = &mut self.marks[(from as usize).wrapping_sub(self.first_vertex) / G::SPACING];
            has_left = is_at_base & (*mark == 2);
            *mark = mark.wrapping_sub(1 + u32::from(has_left));
            self.erased[waiting] = Erased { own, is_at_base, is_first };
            waiting = waiting.wrapping_add(usize::from(!has_left));
        }
        self.base = base;
        self.has_left = has_left;
        self.waiting = waiting;
        if waiting >= BATCH {
            self.thin();
        }
    }

    /// Thins the returns that wait, and counts the crossings of those that are kept.
    #[inline(never)]
    fn thin(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        let mut dice = [0; 2 * BATCH];
        for start in (0..waiting).step_by(dice.len()) {
            let count = dice.len().min(waiting - start);
            fill(&mut dice[..count], self.fates, self.moves_thinned);
            self.moves_thinned += count as u64;
            let kept = self.move_kept_forward(start, &dice[..count]);
            self.add_to_soup(start..start + kept);
        }
    }

    /// Of the erased moves from `start` on, one for each of the `dice`, brings those that are kept to the front. It returns
    /// their number.
    #[inline(always)]
    fn move_kept_forward(&mut self, start: usize, dice: &[u64]) -> usize {
        let Self { intensity, mut urn, mut is_kept, .. } = *self;
        let erased = &mut self.erased[start..][..dice.len()];
        let mut kept = 0;
        for (index, &bits) in dice.iter().enumerate() {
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

    #[inline(always)]
    fn add_to_soup(&mut self, kept: Range<usize>) {
        let kept = &self.erased[kept];
        for &Erased { own: [from, choice], .. } in kept {
            for edge in self.ground.edges(from as usize, choice) {
                let count = &mut self.crossings[edge.index().wrapping_sub(self.first_edge)];
                *count = count.wrapping_add(1);
            }
        }
        let Some(loops) = &mut self.loops else { return };
        for &Erased { own: [from, choice], is_first, .. } in kept {
            if is_first {
                loops.begin(from as usize);
            }
            self.ground.edges(from as usize, choice).into_iter().for_each(|edge| loops.extend(edge));
        }
    }
}
