//! Union–find in which a parent is never after its child. So a root is the first member of its component whatever
//! the order of the links, and one pass in order carries anything from the roots to all members.

use cablefield_numerics::bits;
use fearless_simd::{prelude::*, u32x16};

/// Room for the links that have not been settled.
const ROOM: usize = 256;

/// For each recent link: its later member, that member's old parent, and the earlier member's parent.
pub(super) type Pending = [[u32; ROOM]; 3];

/// Joins members of a forest. A link only hangs the later member under the earlier one's parent, with no branch. If
/// that takes it from another parent, the two parents are merged later, with others.
pub(super) struct Linker<'a> {
    parents: &'a mut [u32],
    pending: &'a mut Pending,
    count: usize,
    admitted: usize,
}

impl<'a> Linker<'a> {
    #[inline(always)]
    pub fn new(parents: &'a mut [u32], pending: &'a mut Pending) -> Self {
        Self { parents, pending, count: 0, admitted: 0 }
    }

    /// Puts each member below `end` that is new on its own. Done just ahead of the links, it stays in the cache.
    #[inline(always)]
    pub fn admit(&mut self, end: usize) {
        let first = std::mem::replace(&mut self.admitted, end);
        self.parents[first..end].iter_mut().zip(first as u32..).for_each(|(parent, member)| *parent = member);
    }

    /// The forest, without the merges that have been put off.
    #[inline(always)]
    pub fn parents(&mut self) -> &mut [u32] {
        self.parents
    }

    /// For each bit of `links`, joins the later member that `members` gives to the earlier one. It is passed the bits
    /// up to that one.
    #[inline(always)]
    pub fn link<S: Simd>(&mut self, simd: S, mut links: u64, members: impl Fn(u64) -> [u32; 2]) {
        while links != 0 {
            let [later, earlier] = members(links ^ (links - 1));
            let (old, new) = (self.parents[later as usize], self.parents[earlier as usize]);
            self.parents[later as usize] = old.min(new);
            self.pending
                .iter_mut()
                .zip([later, old, new])
                .for_each(|(column, member)| column[self.count % ROOM] = member);
            self.count += 1;
            links &= links - 1;
        }
        if self.count > ROOM - 64 {
            self.settle(simd);
        }
    }

    /// Does the merges that were put off.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S) {
        let [later, old, new] = &*self.pending;
        let count = std::mem::take(&mut self.count);
        let mut due = [0; ROOM / 64];
        for first in (0..count.min(ROOM)).step_by(16) {
            let parent = u32x16::from_slice(simd, &old[first..][..16]);
            let differs = parent.simd_ne(u32x16::from_slice(simd, &later[first..][..16]))
                & parent.simd_ne(u32x16::from_slice(simd, &new[first..][..16]));
            due[first / 64] |= (differs.to_bitmask() & bits::lowest(count - first)) << (first % 64);
        }
        bits::for_each(
            &due,
            #[inline(always)]
            |link| unite(self.parents, old[link % ROOM], new[link % ROOM]),
        );
    }
}

#[inline(always)]
pub(super) fn unite(parents: &mut [u32], a: u32, b: u32) {
    let up = |parents: &[u32], member: u32| parents[member as usize];
    let (mut x, mut y) = (up(parents, up(parents, a)), up(parents, up(parents, b)));
    while (up(parents, x) ^ x) | (up(parents, y) ^ y) != 0 {
        for member in [&mut x, &mut y] {
            let grandparent = up(parents, up(parents, *member));
            parents[*member as usize] = grandparent;
            *member = grandparent;
        }
    }
    let root = x.min(y);
    for member in [x.max(y), a, b] {
        parents[member as usize] = root;
    }
}

#[inline(always)]
pub(super) fn root(parents: &[u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        member = parents[member as usize];
    }
    member
}

/// [`root`] for members whose depths follow no pattern, where a step too many costs less than a branch.
#[inline(always)]
pub(super) fn root_at_any_depth(parents: &[u32], member: u32) -> u32 {
    root(parents, (0..3).fold(member, |member, _| parents[member as usize]))
}
