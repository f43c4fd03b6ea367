//! What a field has revealed of one block of edges.
//!
//! A question about many edges leaves a *layer*: bit masks and a table of cuts, or just its key, from which its answers
//! can be drawn again. An edge's [`History`] is put together from the layers when it is needed. An edge that was asked
//! about on its own keeps its history, and from then on the layers no longer speak for it.
//!
//! An edge has *merely left* a band if nothing else is known of it, and no answer has rested on where it left. The next
//! question does not draw that exit: it is answered by the chances alone, or replaces it with cuts.

use super::history::{History, Knot};
use super::mesh::Mesh;
use super::{Path, Question};
use crate::revealed::Answers;
use cablefield_bridge::{Band, Space};
use cablefield_graph::{BLOCK_WORDS, BlockMask, Edge, End, Patch};
use cablefield_numerics::{Key, bits, vectorized};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Page {
    layers: Vec<Layer>,
    /// The layers with cuts whose bands are nested, from the narrowest.
    nested: Vec<usize>,
    /// For each end, the edges that one of those has a cut for.
    has_cut: [BlockMask; 2],
    /// The edges that a layer speaks of, and those among them that have merely left its band.
    known: BlockMask,
    merely_left: BlockMask,
    /// The mesh that the block was refined to while nothing else was known of it: its spacing, key and values.
    mesh: Option<(f64, Key, OnceCell<Mesh>)>,
    own: FxHashMap<u16, History>,
    has_own: BlockMask,
}

struct Layer {
    question: Question,
    /// The edges that stayed in the band, less those that another layer knows a narrower band of.
    whole: BlockMask,
    /// The edges that left it.
    left: BlockMask,
    /// Where they left. Without it, the exit from the tail is drawn when it is needed.
    cuts: Option<Arc<Patch>>,
    is_nested: bool,
}

/// What the layers settle, about one band, without looking at single edges.
#[derive(Default)]
pub(super) struct Settled {
    pub stay: BlockMask,
    pub leave: BlockMask,
    /// The edges that cannot be [trimmed](super::trimmed), and need their history.
    pub tangled: BlockMask,
}

#[inline(always)]
pub(super) fn combine(into: &mut BlockMask, other: &BlockMask, operation: impl Fn(u64, u64) -> u64) {
    into.iter_mut().zip(other).for_each(|(word, &other)| *word = operation(*word, other));
}

impl Page {
    pub fn is_blank(&self) -> bool {
        self.layers.is_empty() && self.mesh.is_none() && self.own.is_empty()
    }

    pub fn remember_mesh(&mut self, spacing: f64, key: Key) {
        (self.mesh, self.known) = (Some((spacing, key, OnceCell::new())), [u64::MAX; BLOCK_WORDS]);
    }

    /// Adds the answers to a question.
    pub fn remember(
        &mut self,
        question: Question,
        mut whole: BlockMask,
        mut left: BlockMask,
        cuts: Option<Arc<Patch>>,
    ) {
        vectorized!(_ => {
            // An exit that is drawn again must find the edge as it was the first time.
            let mut forgettable = whole;
            for layer in self.layers.iter().filter(|layer| layer.cuts.is_none()) {
                combine(&mut forgettable, &layer.left, |whole, left| whole & !left);
            }
            for layer in &mut self.layers {
                if question.band.includes(layer.question.band) {
                    combine(&mut whole, &layer.whole, |new, old| new & !old);
                } else if layer.question.band.includes(question.band) {
                    combine(&mut layer.whole, &forgettable, |old, new| old & !new);
                }
                if layer.question.band == question.band && layer.cuts.is_none() {
                    match cuts {
                        None => combine(&mut left, &layer.left, |new, old| new & !old),
                        Some(_) => (0..BLOCK_WORDS).for_each(|k| layer.left[k] &= !(left[k] & self.merely_left[k])),
                    }
                }
            }
        });
        if whole.iter().chain(&left).all(|&word| word == 0) {
            return;
        }
        for k in 0..BLOCK_WORDS {
            let fresh = if cuts.is_none() { left[k] & !self.known[k] } else { 0 };
            self.merely_left[k] = self.merely_left[k] & !(whole[k] | left[k]) | fresh;
            self.known[k] |= whole[k] | left[k];
        }
        let own = |index: &usize| self.layers[*index].question.band;
        if let Some(cuts) = cuts.as_ref().filter(|_| self.nested.iter().all(|at| are_nested(own(at), question.band))) {
            let place = self.nested.partition_point(|index| question.band.includes(own(index)));
            self.nested.insert(place, self.layers.len());
            for end in End::BOTH {
                combine(&mut self.has_cut[end as usize], cuts.cut_towards(end), |a, b| a | b);
            }
        }
        let is_nested = self.nested.contains(&self.layers.len());
        if self.layers.is_empty() {
            // Most fields are asked for one set, or about two halves. Room for more layers would be wasted.
            self.layers.reserve_exact(if cuts.is_some() { 1 } else { 2 });
        }
        self.layers.push(Layer { question, whole, left, cuts, is_nested });
    }

    #[inline(always)]
    pub fn settled(&self, space: Space, band: Band) -> Settled {
        let mut settled = Settled {
            tangled: if self.mesh.is_some() { [u64::MAX; BLOCK_WORDS] } else { self.has_own },
            ..Settled::default()
        };
        let mut unnested_whole = [0; BLOCK_WORDS];
        for layer in &self.layers {
            let own = layer.question.band;
            if !(layer.is_nested && (are_nested(own, band) || space.are_apart(own, band))) {
                let replaceable = if own == band { &self.merely_left } else { &[0; BLOCK_WORDS] };
                (0..BLOCK_WORDS).for_each(|k| settled.tangled[k] |= layer.left[k] & !replaceable[k]);
                combine(&mut unnested_whole, &layer.whole, |a, b| a | b);
            }
            if band.includes(own) {
                combine(&mut settled.stay, &layer.whole, |a, b| a | b);
            }
            if own.includes(band) {
                combine(&mut settled.leave, &layer.left, |a, b| a | b);
            }
        }
        // A band that is not nested with a stop's would narrow the gap that leads to it.
        (0..BLOCK_WORDS)
            .for_each(|k| settled.tangled[k] |= unnested_whole[k] & (self.has_cut[0][k] | self.has_cut[1][k]));
        settled
    }

    /// Each band that some edges have merely left, with those edges.
    pub fn merely_left(&self) -> impl Iterator<Item = (Band, BlockMask)> {
        let layers = self.layers.iter().filter(|layer| layer.cuts.is_none());
        layers.map(|layer| (layer.question.band, std::array::from_fn(|k| layer.left[k] & self.merely_left[k])))
    }

    /// For each end, the edges that have a cut in one of the [`Page::cut_tables`].
    #[inline(always)]
    pub fn has_cut(&self) -> &[BlockMask; 2] {
        &self.has_cut
    }

    /// Each layer's band, and the edges that stayed in it.
    #[inline(always)]
    pub fn whole_edges(&self) -> impl Iterator<Item = (Band, &BlockMask)> {
        self.layers.iter().map(|layer| (layer.question.band, &layer.whole))
    }

    /// The nested bands with their cuts, from the narrowest.
    #[inline(always)]
    pub fn cut_tables(&self) -> impl DoubleEndedIterator<Item = (Band, &Patch)> {
        self.nested
            .iter()
            .map(|&index| &self.layers[index])
            .filter_map(|layer| Some((layer.question.band, layer.cuts.as_deref()?)))
    }

    /// The history of an edge with these vertex values: its own, or else `scratch`, filled from the layers.
    #[inline]
    pub fn recall<'a>(
        &'a mut self,
        path: &Path,
        edge: Edge,
        ends: [f64; 2],
        scratch: &'a mut History,
    ) -> &'a mut History {
        let slot = edge.slot();
        if bits::contains(&self.has_own, slot) {
            return self.own.entry(slot as u16).or_default().settle();
        }
        scratch.reset(path.lift(edge, ends), path.graph.length(edge), path.beta.recip());
        if let Some((spacing, key, mesh)) = &self.mesh {
            let inside = mesh.get_or_init(|| Mesh::draw(path, edge.block(), *spacing, *key)).on(slot, scratch.length);
            scratch.knots.splice(1..1, inside.map(|(spot, value)| Knot::new(spot, value)));
        }
        let speaks = |layer: &&Layer| bits::contains(&layer.whole, slot) || bits::contains(&layer.left, slot);
        let mut layers = self.layers.iter().filter(speaks).peekable();
        if let Some(first) = layers.next() {
            let has_merely_left = self.mesh.is_none() && first.cuts.is_none() && bits::contains(&first.left, slot);
            match layers.next_if(|second| has_merely_left && second.cuts.is_none()) {
                Some(second) => first.replay_with(second, path.space, edge, scratch),
                None if has_merely_left => first.question.draw_exit(path.space, edge, scratch),
                None => first.replay(path.space, edge, scratch),
            }
        }
        layers.for_each(|layer| layer.replay(path.space, edge, scratch));
        scratch
    }

    /// The history of an edge, which it keeps from now on.
    pub fn own(&mut self, path: &Path, edge: Edge) -> &mut History {
        self.own_unsettled(path, edge).settle()
    }

    /// As [`Page::own`], for [`History::value_at`] alone.
    pub fn own_unsettled(&mut self, path: &Path, edge: Edge) -> &mut History {
        if !bits::contains(&self.has_own, edge.slot()) {
            let mut history = History::default();
            self.recall(path, edge, path.graph.ends(edge).map(|end| path.values[end]), &mut history);
            self.adopt(edge, history);
        }
        self.own.entry(edge.slot() as u16).or_default()
    }

    /// Gives an edge a history of its own.
    pub fn adopt(&mut self, edge: Edge, history: History) {
        bits::insert(&mut self.has_own, edge.slot());
        bits::insert(&mut self.known, edge.slot());
        bits::remove(&mut self.merely_left, edge.slot());
        self.own.insert(edge.slot() as u16, history);
    }

    /// Each question that left a layer, with its answers.
    pub fn answers(&self) -> impl Iterator<Item = (Question, Answers)> {
        self.layers
            .iter()
            .map(|layer| (layer.question, Answers { stayed: layer.whole, left: layer.left, cuts: layer.cuts.clone() }))
    }

    /// The edges of which more is known than [`Page::answers`] says: those with a history of their own, those on a mesh,
    /// and those where a later answer may rest on an exit that is kept only as a key.
    pub fn beyond_answers(&self) -> BlockMask {
        let mut edges = if self.mesh.is_some() { [u64::MAX; BLOCK_WORDS] } else { self.has_own };
        for layer in self.layers.iter().filter(|layer| layer.cuts.is_none()) {
            (0..BLOCK_WORDS).for_each(|k| edges[k] |= layer.left[k] & !self.merely_left[k]);
        }
        edges
    }

    /// The edges that have a history of their own.
    pub fn owners(&self) -> &BlockMask {
        &self.has_own
    }
}

impl Layer {
    #[inline]
    fn replay(&self, space: Space, edge: Edge, history: &mut History) {
        if bits::contains(&self.whole, edge.slot()) {
            return history.confine(0..history.end(End::Head), space.lift(self.question.band, history.knots[0].value));
        }
        let Some(patch) = &self.cuts else {
            self.question.walk(space, edge, history, End::Tail, None);
            return;
        };
        for cut in patch.cuts_of(edge.slot()) {
            let band = space.lift(self.question.band, history.knots[history.end(cut.side)].value);
            history.replay(cut.side, band, cut.spot, cut.value);
        }
    }

    /// Draws the exit of a blank edge that had merely left this band, given the answer of the `second` layer too.
    fn replay_with(&self, second: &Self, space: Space, edge: Edge, history: &mut History) {
        let (ends, mut rng) = (
            [0, 1].map(|knot| history.knots[knot].value),
            second.question.key.named("both").with(edge.index() as u64).stream(),
        );
        let [own, other] = [self, second].map(|layer| space.lift(layer.question.band, ends[0]));
        if bits::contains(&second.whole, edge.slot()) {
            history.confine(0..1, other);
            history.walk(0, 1, own, 1.0, &mut rng);
            return;
        }
        loop {
            history.reset(ends, history.length, history.pace);
            history.walk(0, 1, own, 1.0, &mut rng);
            if history.walk(0, history.end(End::Head), other, rng.uniform(), &mut rng).is_some() {
                return;
            }
        }
    }
}

fn are_nested(a: Band, b: Band) -> bool {
    a.includes(b) || b.includes(a)
}
