//! What a field has revealed of one block of edges.
//!
//! A question about many edges leaves a *layer*: bit masks and a table of cuts, or just its key, from which its answers
//! can be drawn again. An edge's [`History`] is put together from the layers when it is needed. An edge that was asked
//! about on its own keeps its history, and from then on the layers no longer speak for it.

use super::history::{History, Knot};
use super::mesh::Mesh;
use super::{Path, Question};
use cablefield_bridge::{Band, Space};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Edge, End, Patch};
use cablefield_numerics::{Key, bits};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Page {
    layers: Vec<Layer>,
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
    /// How far the cuts have been read. Edges are mostly recalled in order.
    cursor: usize,
}

/// What the layers settle, about one band, without looking at single edges.
#[derive(Default)]
pub(super) struct Settled {
    pub stay: BlockMask,
    pub leave: BlockMask,
    /// The edges with more than one gap, or with a history of their own.
    pub knotted: BlockMask,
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
        for layer in &mut self.layers {
            if question.band.includes(layer.question.band) {
                combine(&mut whole, &layer.whole, |new, old| new & !old);
            } else if layer.question.band.includes(question.band) {
                combine(&mut layer.whole, &whole, |old, new| old & !new);
            }
            if cuts.is_none() && layer.question.band == question.band && layer.cuts.is_none() {
                combine(&mut left, &layer.left, |new, old| new & !old);
            }
        }
        if whole.iter().chain(&left).any(|&word| word != 0) {
            self.layers.push(Layer { question, whole, left, cuts, cursor: 0 });
        }
    }

    pub fn settled(&self, band: Band) -> Settled {
        let mut settled = Settled {
            knotted: if self.mesh.is_some() { [u64::MAX; BLOCK_WORDS] } else { self.has_own },
            ..Settled::default()
        };
        for layer in &self.layers {
            combine(&mut settled.knotted, &layer.left, |a, b| a | b);
            if band.includes(layer.question.band) {
                combine(&mut settled.stay, &layer.whole, |a, b| a | b);
            }
            if layer.question.band.includes(band) {
                combine(&mut settled.leave, &layer.left, |a, b| a | b);
            }
        }
        settled
    }

    /// Sets the lifted walls that each of `edges`, which have no knots, is known to stay between. False if there are none.
    #[inline(always)]
    pub fn walls(&self, space: Space, tails: &[f64], edges: &BlockMask, walls: &mut Vec<f64>) -> bool {
        let mut layers =
            self.layers.iter().filter(|layer| layer.whole.iter().zip(edges).any(|(a, b)| a & b != 0)).peekable();
        if layers.peek().is_none() {
            return false;
        }
        walls.clear();
        walls.resize(BLOCK, Band::ALL.low);
        walls.resize(2 * BLOCK, Band::ALL.high);
        let (low, high) = walls.split_at_mut(BLOCK);
        for layer in layers {
            let words =
                low.as_chunks_mut::<64>().0.iter_mut().zip(high.as_chunks_mut::<64>().0).zip(tails.as_chunks::<64>().0);
            for (((low, high), tails), &whole) in words.zip(&layer.whole).filter(|(_, whole)| **whole != 0) {
                for bit in 0..64 {
                    let band =
                        if whole >> bit & 1 == 1 { space.lift(layer.question.band, tails[bit]) } else { Band::ALL };
                    Band { low: low[bit], high: high[bit] } = band.meet(Band { low: low[bit], high: high[bit] });
                }
            }
        }
        true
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
            return self.own.entry(slot as u16).or_default();
        }
        scratch.reset(path.lift(edge, ends), path.graph.length(edge), path.beta.recip());
        if let Some((spacing, key, mesh)) = &self.mesh {
            let inside = mesh.get_or_init(|| Mesh::draw(path, edge.block(), *spacing, *key)).on(slot, scratch.length);
            scratch.knots.splice(1..1, inside.map(|(spot, value)| Knot::new(spot, value)));
        }
        for layer in &mut self.layers {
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
    fn replay(&mut self, space: Space, edge: Edge, history: &mut History) {
        let Some(patch) = &self.cuts else {
            self.question.walk(space, edge, history, End::Tail, None);
            return;
        };
        let is_past = |cursor: usize| patch.cut(cursor).is_none_or(|cut| cut.slot >= edge.slot());
        if self.cursor == 0 || is_past(self.cursor - 1) {
            self.cursor = patch.first_cut(edge.slot());
        }
        while !is_past(self.cursor) {
            self.cursor += 1;
        }
        while let Some(cut) = patch.cut(self.cursor).filter(|cut| cut.slot == edge.slot()) {
            let band = space.lift(self.question.band, history.knots[history.end(cut.side)].value);
            history.replay(cut.side, band, cut.spot, cut.value);
            self.cursor += 1;
        }
    }
}
