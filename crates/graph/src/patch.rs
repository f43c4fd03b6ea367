//! The part of a subset that lies in one block of edges: a mask of whole edges and a table of cuts.

use crate::{BLOCK, BLOCK_WORDS, BlockMask, Edge, End, Slotted, Spot};
use cablefield_numerics::{bits, sum, vectorized};

/// A place where a subset ends on an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The place of its edge in a block of 1024, by which a subset stores its cuts.
    pub slot: usize,
    /// Where on the edge.
    pub spot: Spot,
    /// The side of the cut on which the subset lies.
    pub side: End,
    /// The value that the place has as a boundary vertex of the complement.
    pub value: f64,
}

/// A part of an edge, towards the tail and towards the head. A side has a value if it is a cut.
pub type Stretch = [(Spot, Option<f64>); 2];

/// The part of a subset in one block of edges.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// The edges that lie in the subset from end to end.
    pub(crate) whole: BlockMask,
    cut: BlockMask,
    towards: [BlockMask; 2],
    /// The cuts are in the order of their slots, and on one edge from the tail to the head.
    spots: Vec<Spot>,
    /// Twice the slot, plus the side.
    tags: Vec<u16>,
    /// The last value also serves all the cuts after it, so a single level is stored once.
    values: Vec<f64>,
    /// Whether some part of an edge touches neither end.
    pub(crate) has_islands: bool,
}

impl Patch {
    /// The patch with these whole edges, and with a part from each end that is marked in `towards` to its spot.
    pub fn from_ends(
        whole: BlockMask,
        towards: [BlockMask; 2],
        spots: &[[Spot; BLOCK]; 2],
        values: &[[f64; BLOCK]; 2],
    ) -> Self {
        let cut = std::array::from_fn(|k| towards[0][k] | towards[1][k]);
        let count = bits::count(towards.as_flattened());
        // Every side of a cut edge is written, and kept only if it is marked. So there is one spare place.
        let mut tags = vec![0; count + 1];
        let mut next = 0;
        vectorized!(_ => bits::for_each(&cut, #[inline(always)] |slot| {
            for (side, towards) in towards.iter().enumerate() {
                tags[next] = (2 * slot + side) as u16;
                next += usize::from(bits::contains(towards, slot));
            }
        }));
        tags.pop();
        let place = |&tag: &u16| (usize::from(tag) % 2, usize::from(tag) / 2 % BLOCK);
        let level = tags.first().map(place).map_or(0, |(side, slot)| values[side][slot].to_bits());
        let mut differs = 0;
        let read = |(side, slot): (usize, usize)| {
            differs |= values[side][slot].to_bits() ^ level;
            spots[side][slot]
        };
        let spots = tags.iter().map(place).map(read).collect();
        let values = tags
            .iter()
            .map(place)
            .take(if differs == 0 { 1 } else { count })
            .map(|(side, slot)| values[side][slot])
            .collect();
        Self { whole, cut, towards, spots, tags, values, has_islands: false }
    }

    /// The patch with these whole edges and these cuts, which are in order.
    pub fn from_cuts(whole: BlockMask, cuts: &[Cut]) -> Self {
        let spots = Vec::with_capacity(cuts.len());
        let tags = Vec::with_capacity(cuts.len());
        let mut patch = Self { whole, spots, tags, ..Self::default() };
        for &cut in cuts {
            patch.push(cut);
        }
        patch
    }

    /// The edges that lie in the subset from end to end.
    pub fn whole_edges(&self) -> &BlockMask {
        &self.whole
    }

    fn push(&mut self, cut: Cut) {
        if self.values.last() != Some(&cut.value) {
            self.values.resize(self.spots.len(), self.values.last().copied().unwrap_or_default());
            self.values.push(cut.value);
        }
        self.has_islands |= cut.side == End::Tail && bits::contains(&self.towards[1], cut.slot);
        bits::insert(&mut self.cut, cut.slot);
        bits::insert(&mut self.towards[cut.side as usize], cut.slot);
        self.spots.push(cut.spot);
        self.tags.push((2 * cut.slot + cut.side as usize) as u16);
    }

    /// The edges that have a cut.
    #[inline]
    pub fn cut_edges(&self) -> &BlockMask {
        &self.cut
    }

    /// The edges that have a cut with the subset on this side.
    #[inline]
    pub fn cut_towards(&self, side: End) -> &BlockMask {
        &self.towards[side as usize]
    }

    pub(crate) fn cut_count(&self) -> usize {
        self.tags.len()
    }

    #[inline(always)]
    fn cuts_from(&self, first: usize) -> impl Iterator<Item = Cut> + '_ {
        self.tags[first..].iter().zip(&self.spots[first..]).zip(first..).map(|((&tag, &spot), index)| {
            let value = self.values[index.min(self.values.len() - 1)];
            Cut { slot: usize::from(tag / 2), spot, side: End::BOTH[usize::from(tag % 2)], value }
        })
    }

    /// All cuts, in order.
    #[inline(always)]
    pub fn cuts(&self) -> impl Iterator<Item = Cut> + '_ {
        self.cuts_from(0)
    }

    /// Visits the cuts that are `wanted`, by their side and their slot, and takes them off that list. The patch has at
    /// most one cut a side on each edge.
    #[inline(always)]
    pub fn take_cuts(&self, wanted: &mut [BlockMask; 2], mut visit: impl FnMut(Cut)) {
        let found =
            [0, 1].map(|side| std::array::from_fn::<_, BLOCK_WORDS, _>(|k| wanted[side][k] & self.towards[side][k]));
        wanted.as_flattened_mut().iter_mut().zip(found.as_flattened()).for_each(|(wanted, found)| *wanted ^= found);
        let mut before = 0;
        for (k, (&tails, &heads)) in self.towards[0].iter().zip(&self.towards[1]).enumerate() {
            for (side, found) in found.iter().enumerate() {
                for bit in bits::Ones(found[k]) {
                    // On one edge, the cut towards the tail comes first.
                    let earlier_tails = (tails & bits::lowest(bit + side)).count_ones();
                    let earlier_heads = (heads & bits::lowest(bit)).count_ones();
                    let index = before + (earlier_tails + earlier_heads) as usize;
                    let spot = self.spots[index];
                    let value = self.values[index.min(self.values.len() - 1)];
                    visit(Cut { slot: 64 * k + bit, spot, side: End::BOTH[side], value });
                }
            }
            before += (tails.count_ones() + heads.count_ones()) as usize;
        }
    }

    /// The cuts of the edge at a slot, from its tail to its head.
    pub fn cuts_of(&self, slot: usize) -> impl Iterator<Item = Cut> + '_ {
        let first = if bits::contains(&self.cut, slot) {
            self.tags.partition_point(|&tag| usize::from(tag) < 2 * slot)
        } else {
            self.tags.len()
        };
        self.cuts_from(first).take_while(move |cut| cut.slot == slot)
    }

    /// The parts of the edge at a slot, from its tail to its head.
    pub(crate) fn stretches(&self, slot: usize) -> impl Iterator<Item = Stretch> + '_ {
        stretches(bits::contains(&self.whole, slot).then_some(slot).into_iter(), self.cuts_of(slot)).map(|own| own.1)
    }

    /// The parts of all its edges, in order, with their slots.
    pub(crate) fn all_stretches(&self) -> impl Iterator<Item = (usize, Stretch)> + '_ {
        stretches(bits::indices(&self.whole), self.cuts())
    }

    /// The slots of the edges that the subset has a point of.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> + '_ {
        (0..BLOCK_WORDS).flat_map(|k| bits::Ones(self.whole[k] | self.cut[k]).map(move |bit| 64 * k + bit))
    }

    /// Its length, given those of the block's edges, which may be known to be 1. `parts` is working space.
    #[inline(always)]
    pub(crate) fn length(&self, lengths: &[f64], are_unit: bool, parts: &mut Vec<f64>) -> f64 {
        let whole = if are_unit {
            bits::count(&self.whole) as f64
        } else {
            bits::indices(&self.whole).map(|slot| lengths[slot]).sum()
        };
        if self.has_islands {
            let parts = stretches(std::iter::empty(), self.cuts());
            return whole + parts.map(|(slot, [from, to])| from.0.to(to.0, lengths[slot])).sum::<f64>();
        }
        let reach =
            |tag: u16, spot: Spot, length| spot.from(if tag.is_multiple_of(2) { End::Tail } else { End::Head }, length);
        parts.resize(self.tags.len(), 0.0);
        let cuts = parts.iter_mut().zip(self.tags.iter().zip(&self.spots));
        if are_unit {
            cuts.for_each(|(part, (&tag, &spot))| *part = reach(tag, spot, 1.0));
        } else {
            cuts.for_each(|(part, (&tag, &spot))| *part = reach(tag, spot, lengths[usize::from(tag / 2)]));
        }
        whole + sum(parts)
    }

    /// Its union with stretches of its block, which are sorted by their edges.
    pub(crate) fn united(&self, added: &[(Edge, Stretch)]) -> Self {
        let mut patch = Self { whole: self.whole, ..Self::default() };
        let mut kept = self.cuts().peekable();
        let mut parts: Vec<Stretch> = Vec::new();
        for added in added.chunk_by(|a, b| a.0 == b.0) {
            let slot = added[0].0.slot();
            // The cuts of earlier edges stay, and those of this one are made anew.
            while let Some(cut) = kept.next_if(|cut| cut.slot <= slot) {
                if cut.slot < slot {
                    patch.push(cut);
                }
            }
            parts.clear();
            parts.extend(self.stretches(slot).chain(added.iter().map(|added| added.1)));
            parts.sort_by_key(|part| part[0].0);
            parts.dedup_by(|next, part| {
                let overlaps = next[0].0 <= part[1].0;
                if overlaps {
                    // Of two sides at one place, the one that has a value is kept.
                    part[0] = std::cmp::min_by_key(part[0], next[0], |side| (side.0, side.1.is_none()));
                    part[1] = std::cmp::max_by_key(next[1], part[1], |side| (side.0, side.1.is_some()));
                }
                overlaps
            });
            for part in &parts {
                let ends = End::BOTH.map(|end| part[end as usize].0 == Spot::end(end));
                if ends == [true; 2] {
                    bits::insert(&mut patch.whole, slot);
                }
                for end in End::BOTH.into_iter().filter(|&end| !ends[end as usize]) {
                    let (spot, value) = part[end as usize];
                    patch.push(Cut { slot, spot, side: end.other(), value: value.unwrap_or_default() });
                }
            }
        }
        kept.for_each(|cut| patch.push(cut));
        patch
    }
}

/// The stretches of these whole edges and between these cuts, in the order of their slots.
fn stretches(
    whole: impl Iterator<Item = usize>,
    cuts: impl Iterator<Item = Cut>,
) -> impl Iterator<Item = (usize, Stretch)> {
    let mut whole = whole.peekable();
    let mut cuts = cuts.peekable();
    let [tail, head] = End::BOTH.map(|end| (Spot::end(end), None));
    let side = |cut: Cut| (cut.spot, Some(cut.value));
    std::iter::from_fn(move || {
        if let Some(slot) = whole.next_if(|&slot| cuts.peek().is_none_or(|cut| slot < cut.slot)) {
            return Some((slot, [tail, head]));
        }
        let cut = cuts.next()?;
        Some(match cut.side {
            End::Tail => (cut.slot, [tail, side(cut)]),
            End::Head => (cut.slot, [side(cut), cuts.next_if(|next| next.slot == cut.slot).map_or(head, side)]),
        })
    })
}
