//! What a field has revealed of one block of edges.
//!
//! A question about many edges leaves a *layer*: bit masks and a table of cuts, or just its key, from which its answers
//! can be drawn again. An edge's [`History`] is put together from the layers when it is needed. An edge that was asked
//! about on its own keeps its history, and from then on the layers no longer speak for it.

use super::history::{History, Knot};
use super::mesh::Mesh;
use super::{Path, Question};
use cablefield_bridge::{Band, Space};
use cablefield_graph::{BLOCK_WORDS, BlockMask, Edge, End, Patch};
use cablefield_numerics::{Key, bits};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Page {
    layers: Vec<Layer>,
    /// The layers with cuts whose bands are nested, from the narrowest.
    nested: Vec<usize>,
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
}

/// What the layers settle, about one band, without looking at single edges.
#[derive(Default)]
pub(super) struct Settled {
    pub stay: BlockMask,
    pub leave: BlockMask,
    /// The edges that cannot be [trimmed](super::trimmed), and need their history.
    pub tangled: BlockMask,
}

pub(super) fn combine(into: &mut BlockMask, other: &BlockMask, operation: impl Fn(u64, u64) -> u64) {
    into.iter_mut().zip(other).for_each(|(word, &other)| *word = operation(*word, other));
}

impl Page {
    pub fn is_blank(&self) -> bool {
        self.layers.is_empty() && self.mesh.is_none() && self.own.is_empty()
    }

    pub fn remember_mesh(&mut self, spacing: f64, key: Key) {
        self.mesh = Some((spacing, key, OnceCell::new()));
    }

    /// Adds the answers to a question.
    pub fn remember(
        &mut self,
        question: Question,
        mut whole: BlockMask,
        mut left: BlockMask,
        cuts: Option<Arc<Patch>>,
    ) {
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
            if cuts.is_none() && layer.question.band == question.band && layer.cuts.is_none() {
                combine(&mut left, &layer.left, |new, old| new & !old);
            }
        }
        if whole.iter().chain(&left).any(|&word| word != 0) {
            let own = |index: &usize| self.layers[*index].question.band;
            if cuts.is_some() && self.nested.iter().all(|index| are_nested(own(index), question.band)) {
                self.nested
                    .insert(self.nested.partition_point(|index| question.band.includes(own(index))), self.layers.len());
            }
            self.layers.push(Layer { question, whole, left, cuts });
        }
    }

    pub fn settled(&self, band: Band) -> Settled {
        let mut settled = Settled {
            tangled: if self.mesh.is_some() { [u64::MAX; BLOCK_WORDS] } else { self.has_own },
            ..Settled::default()
        };
        let mut is_nested = vec![false; self.layers.len()];
        self.nested.iter().for_each(|&index| is_nested[index] = are_nested(self.layers[index].question.band, band));
        let mut unnested_whole = [0; BLOCK_WORDS];
        for (layer, is_nested) in self.layers.iter().zip(is_nested) {
            if !is_nested {
                combine(&mut settled.tangled, &layer.left, |a, b| a | b);
                combine(&mut unnested_whole, &layer.whole, |a, b| a | b);
            }
            if band.includes(layer.question.band) {
                combine(&mut settled.stay, &layer.whole, |a, b| a | b);
            }
            if layer.question.band.includes(band) {
                combine(&mut settled.leave, &layer.left, |a, b| a | b);
            }
        }
        let has_unnested = unnested_whole != [0; BLOCK_WORDS];
        // A band that is not nested with a stop's would narrow the gap that leads to it.
        for (_, patch) in self.cut_tables().filter(|_| has_unnested) {
            (0..BLOCK_WORDS).for_each(|k| settled.tangled[k] |= unnested_whole[k] & patch.cut_edges()[k]);
        }
        settled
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
        for layer in &self.layers {
            if bits::contains(&layer.whole, slot) {
                scratch.confine(0..scratch.end(End::Head), path.space.lift(layer.question.band, ends[0]));
            } else if bits::contains(&layer.left, slot) {
                layer.replay(path.space, edge, scratch);
            }
        }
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
        self.own.insert(edge.slot() as u16, history);
    }

    /// The edges that have a history of their own.
    pub fn owners(&self) -> &BlockMask {
        &self.has_own
    }
}

impl Layer {
    #[inline]
    fn replay(&self, space: Space, edge: Edge, history: &mut History) {
        let Some(patch) = &self.cuts else {
            self.question.walk(space, edge, history, End::Tail, None);
            return;
        };
        for cut in patch.cuts_of(edge.slot()) {
            let band = space.lift(self.question.band, history.knots[history.end(cut.side)].value);
            history.replay(cut.side, band, cut.spot, cut.value);
        }
    }
}

fn are_nested(a: Band, b: Band) -> bool {
    a.includes(b) || b.includes(a)
}
