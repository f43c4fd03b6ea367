//! Union–find in which a parent is never after its child. So a root is the first member of its component whatever
//! the order of the links, and one pass in order carries anything from the roots to all members.

/// How many merges are put off before they are done together.
const BATCH: usize = 128;

/// Joins members of a forest. A link first takes a step without branches; few need more than that.
pub(super) struct Linker<'a> {
    parents: &'a mut [u32],
    pending: &'a mut Pending,
    count: usize,
}

/// Room for a batch of merges, and for those of one more word of links.
pub(super) type Pending = [[u32; 2]; 2 * BATCH];

impl<'a> Linker<'a> {
    /// Starts with every member on its own.
    #[inline(always)]
    pub fn new(parents: &'a mut [u32], pending: &'a mut Pending) -> Self {
        parents.iter_mut().zip(0..).for_each(|(parent, member)| *parent = member);
        Self { parents, pending, count: 0 }
    }

    /// Joins `later` to `earlier`. Call [`Linker::settle_if_due`] at least once in 128 links.
    #[inline(always)]
    pub fn link(&mut self, later: u32, earlier: u32) {
        let (old, new) = (self.parents[later as usize], self.parents[earlier as usize]);
        self.parents[later as usize] = old.min(new);
        self.pending[self.count % (2 * BATCH)] = [old, new];
        self.count += usize::from((old != later) & (old != new));
    }

    #[inline(always)]
    pub fn settle_if_due(&mut self) {
        if self.count >= BATCH / 4 {
            self.settle();
        }
    }

    /// Does the merges that were put off.
    #[inline(always)]
    pub fn settle(&mut self) {
        for &[a, b] in &self.pending[..std::mem::take(&mut self.count)] {
            unite(self.parents, a, b);
        }
    }
}

#[inline(always)]
pub(super) fn unite(parents: &mut [u32], a: u32, b: u32) {
    let up = |parents: &[u32], member: u32| parents[member as usize];
    let (mut x, mut y) = (up(parents, up(parents, a)), up(parents, up(parents, b)));
    while (up(parents, x) != x) | (up(parents, y) != y) {
        for member in [&mut x, &mut y] {
            let grandparent = up(parents, up(parents, *member));
            (parents[*member as usize], *member) = (grandparent, grandparent);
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
