//! Asking all edges at once whether they stay in a band: a bond rule on slices, a mask, components, and then the cuts.
//!
//! A block with a history takes one of two [`Route`]s. The edges that neither can speak for go singly, by their histories.

use super::block_history::{BlockHistory, combine};
use super::edge_history::EdgeHistory;
use super::gap_table::GapTable;
use super::nested_block::{NESTED_BLOCK, NestedBlock};
use super::{BrownianEdges, Question};
use crate::edges::{NONE, Vertices, mask};
use cablefield_bridge::{Band, Gaps};
use cablefield_graph::{
    BLOCK, BLOCK_WORDS, BlockMask, Blocks, Components, Edge, End, Gathered, Patch, Slotted, Stretches, Subset,
};
use cablefield_numerics::{Bits, Key, bits, threads, vectorized};
use std::sync::Arc;

/// Working space for one block after another.
#[derive(Default)]
pub(super) struct Room {
    pub ends: Gathered<f64>,
    pub lifted: Vec<f64>,
    pub history: EdgeHistory,
    pub table: GapTable,
    /// The normal numbers of a mesh, and their running sums.
    pub normals: Vec<f64>,
    pub sums: Vec<f64>,
}

/// How a set sees a block that has a history: as a [`NestedBlock`], or as a [`GapTable`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    Nested,
    Table,
}

/// A set's part of a block: the edges that it has whole, and for each end those that it enters there and ends on.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub whole: BlockMask,
    pub cut: [BlockMask; 2],
}

impl Part {
    /// That of a set which has `touched` these ends, if these edges are `open`.
    fn of(open: &BlockMask, touched: [BlockMask; 2]) -> Self {
        Self { whole: mask(|k| open[k] & touched[0][k]), cut: touched.map(|touched| mask(|k| touched[k] & !open[k])) }
    }
}

impl BrownianEdges {
    /// The edges that stay in one of `bands`, which is a band or the two halves, with the vertices `inside` each. The
    /// field remembers the answer for all of them. Only the question `for_clusters` may take the route of the table.
    pub(super) fn open_by_blocks(&self, bands: &[Band], inside: &[Bits], for_clusters: bool) -> Bits {
        let Vertices { ref graph, space, .. } = self.vertices;
        let (mut memory, key) = self.ask();
        let mut open = graph.no_edges();
        let number = memory.questions;
        let blocks = memory.blocks.iter_mut().zip(open.words_mut().as_chunks_mut().0).enumerate();
        threads::map_with(self.vertices.values.len(), blocks, Room::default, |room, (block, (known, open))| {
            let mut candidates = [NONE; 2];
            for (edges, inside) in candidates.iter_mut().zip(inside) {
                *edges = graph.edges_within(block, inside);
            }
            if candidates == [NONE; 2] {
                return;
            }
            // An edge with both ends on the wall between the halves is asked once.
            candidates[1] = mask(|k| candidates[1][k] & !candidates[0][k]);
            let known = known.get_or_insert_default();
            known.catch_up(self, block, room);
            known.unfold(self, block);
            if for_clusters && known.suits_table_for_clusters(space, bands) {
                let questions = bands.iter().map(|&band| Question { band, key, number }).zip(candidates);
                *open = self.open_by_table(block, known, questions, room);
                return;
            }
            // Both halves of a blank block are decided in one pass.
            let at_once = if known.is_blank() {
                Some(self.stay_if_blank(block, bands, None, key, mask(|k| candidates[0][k] | candidates[1][k]), room))
            } else {
                None
            };
            for (&band, candidates) in bands.iter().zip(candidates) {
                if let Some(stay) = known.staying_by_minima(band) {
                    (0..BLOCK_WORDS).for_each(|k| open[k] |= stay[k] & candidates[k]);
                    continue;
                }
                let question = Question { band, key, number };
                let stay = match at_once {
                    Some(stay) => mask(|k| stay[k] & candidates[k]),
                    None => self.stay_by_chances(block, known, question, candidates, room),
                };
                self.walk_owners(block, known, question, &candidates);
                known.remember(question, stay, mask(|k| candidates[k] & !stay[k]), None);
                combine(open, &stay, |open, stay| open | stay);
            }
        });
        open
    }

    /// Adds its answer to each of the `edges` that has a history of its own.
    pub(super) fn walk_owners(&self, block: usize, known: &mut BlockHistory, question: Question, edges: &BlockMask) {
        for edge in bits::indices(&mask(|k| known.owners()[k] & edges[k])).map(|slot| Edge::of(block, slot)) {
            question.walk(self.vertices.space, edge, known.own(self, edge), End::Tail, None);
        }
    }

    /// The points that are joined in `band`, whose vertices are `inside`, to the vertices `sources`. The field
    /// remembers only the edges that this set touches, so the rest is as unexplored as the Markov property says.
    pub(super) fn local_set_by_blocks(&self, band: Band, inside: &Bits, sources: &Bits) -> Subset {
        let graph = &self.vertices.graph;
        let (mut memory, key) = self.ask();
        let mut open = graph.no_edges();
        let question = Question { band, key, number: memory.questions };
        let size = self.vertices.values.len();
        let blocks = memory.blocks.iter_mut().zip(open.words_mut().as_chunks_mut().0).enumerate();
        let routes = threads::map_with(size, blocks, Room::default, |room, (block, (known, open))| {
            let candidates = graph.edges_within(block, inside);
            if candidates == NONE {
                return None;
            }
            let Some(known) = known else {
                *open = self.stay_if_blank(block, &[band], None, key, candidates, room);
                return Some(Route::Nested);
            };
            let route = self.prepare(block, known, band, room);
            *open = match route {
                Route::Nested => self.stay_given(block, known, question, candidates, room),
                Route::Table => self.stay_by_table(block, known, question, candidates, room),
            };
            Some(route)
        });
        let reached = Components::of(graph, &open).reached_from(sources);
        let blocks = memory.blocks.iter_mut().zip(open.words().as_chunks().0).zip(routes).enumerate();
        let patches = threads::map_with(size, blocks, Room::default, |room, (block, ((known, open), route))| {
            let touched = graph.gather_bits(block, &reached);
            if touched == [NONE; 2] {
                return None;
            }
            let known = known.get_or_insert_default();
            let route = route.unwrap_or_else(|| self.prepare(block, known, band, room));
            Some((block, self.cut_block(block, known, question, Part::of(open, touched), route, room)))
        });
        Subset::from_patches(graph, &reached, patches.into_iter().flatten())
    }

    /// Chooses the route of a set in `band` through a block, and makes the block ready for it.
    fn prepare(&self, block: usize, known: &mut BlockHistory, band: Band, room: &mut Room) -> Route {
        known.catch_up(self, block, room);
        known.unfold_for(self, block, band);
        if !known.suits_table(self.vertices.space, band) {
            return Route::Nested;
        }
        self.prepare_table(block, known, room);
        Route::Table
    }

    /// Which of the `edges` of a block stay in their band, if nothing is known of them but a band that they have `left`.
    fn stay_if_blank(
        &self,
        block: usize,
        bands: &[Band],
        left: Option<Band>,
        key: Key,
        mut edges: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        let Vertices { ref graph, space, beta, .. } = self.vertices;
        let ends = self.lift_block(
            block,
            graph.gather(block, &self.vertices.values, &mut room.ends),
            &edges,
            &mut room.lifted,
        );
        let gaps = Gaps { ends, lengths: graph.lengths_of(block), beta, within: None, left };
        gaps.keep_staying(space, bands, key, (block * BLOCK) as u64, &mut edges);
        edges
    }

    /// As [`BrownianEdges::stay_given`], without drawing the exits of the edges that have merely left a band A. Those
    /// stay in the new band B with the chance (P(B) − P(A ∩ B)) / (1 − P(A)), which `block_history/mod.rs` derives. That voids
    /// their keyed exits, so the caller must remember the answer of every edge.
    fn stay_by_chances(
        &self,
        block: usize,
        known: &mut BlockHistory,
        question: Question,
        mut edges: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        let mut open = NONE;
        for (left, own) in known.merely_left().filter(|(left, _)| !left.band.includes(question.band)) {
            let own = mask(|k| own[k] & edges[k]);
            if own != NONE {
                let stay = self.stay_if_blank(block, &[question.band], Some(left.band), question.key, own, room);
                combine(&mut open, &stay, |open, stay| open | stay);
                combine(&mut edges, &own, |edges, own| edges & !own);
            }
        }
        let stay = self.stay_given(block, known, question, edges, room);
        mask(|k| open[k] | stay[k])
    }

    /// Which of the `edges` of a block stay in the band, given its history. It changes nothing that is known.
    pub(super) fn stay_given(
        &self,
        block: usize,
        known: &mut BlockHistory,
        question: Question,
        edges: BlockMask,
        room: &mut Room,
    ) -> BlockMask {
        if let Some(stay) = known.staying_by_minima(question.band) {
            return mask(|k| stay[k] & edges[k]);
        }
        known.unfold_for(self, block, question.band);
        let Vertices { ref graph, space, beta, .. } = self.vertices;
        let settled = vectorized!(_ => known.settled(space, question.band));
        let unsettled = mask(|k| edges[k] & !settled.stay[k] & !settled.leave[k]);
        let ends = graph.gather(block, &self.vertices.values, &mut room.ends);
        let mut open = mask(|k| unsettled[k] & !settled.tangled[k]);
        if open != NONE {
            let lifted = self.lift_block(block, ends, &open, &mut room.lifted);
            NESTED_BLOCK.with_borrow_mut(|nested| {
                let gaps = vectorized!(_ => {
                    nested.load(known, space, question.band, lifted, &open, &[NONE; 2]);
                    nested.middles(graph.lengths_of(block), ends[0].len(), beta)
                });
                gaps.keep_staying(space, &[question.band], question.key, (block * BLOCK) as u64, &mut open);
            });
        }
        for slot in bits::indices(&mask(|k| unsettled[k] & settled.tangled[k])) {
            let edge = Edge::of(block, slot);
            let history = known.recall(self, edge, ends.map(|values| values[slot]), &mut room.history);
            let stays = question.uniform(edge) < history.stay_probability(space.lift(question.band, ends[0][slot]));
            open[slot / 64] |= u64::from(stays) << (slot % 64);
        }
        mask(|k| open[k] | settled.stay[k] & edges[k])
    }

    /// Draws the same cuts of a set again, on a block that knows what it did the first time.
    pub(super) fn cut_again(
        &self,
        block: usize,
        known: &mut BlockHistory,
        question: Question,
        whole: &BlockMask,
        touched: [BlockMask; 2],
    ) {
        self.cut_block(block, known, question, Part::of(whole, touched), Route::Nested, &mut Room::default());
    }

    /// Draws the cuts that a [`NestedBlock`] can. It returns the edges that need their history.
    fn cut_nested(
        &self,
        block: usize,
        known: &BlockHistory,
        question: Question,
        cut: &[BlockMask; 2],
        nested: &mut NestedBlock,
        room: &mut Room,
    ) -> BlockMask {
        let Vertices { ref graph, space, beta, .. } = self.vertices;
        let tangled = vectorized!(_ => known.settled(space, question.band).tangled);
        let plain = mask(|k| (cut[0][k] | cut[1][k]) & !tangled[k]);
        let ends = graph.gather(block, &self.vertices.values, &mut room.ends);
        let lifted = self.lift_block(block, ends, &plain, &mut room.lifted);
        vectorized!(_ => {
            nested.load(known, space, question.band, lifted, &plain, cut);
            if let Some(minima) = known.minima() {
                nested.stop_at_minima(minima, &self.vertices, block, &plain);
            }
            // From an end with no stop, the way to a stop of the other end may pass several knots.
            let [tails, heads] = nested.stopped;
            let tangled = mask(|k| tangled[k] | cut[0][k] & !tails[k] & heads[k] | cut[1][k] & !heads[k] & tails[k]);
            let lengths = graph.lengths_of(block);
            nested.advance(End::Tail, &mask(|k| cut[0][k] & !tangled[k]), lengths, space, beta, question);
            nested.advance(End::Head, &mask(|k| cut[1][k] & !tangled[k]), lengths, space, beta, question);
            tangled
        })
    }

    /// Draws the cuts of a set's part of a block, and remembers it.
    pub(super) fn cut_block(
        &self,
        block: usize,
        known: &mut BlockHistory,
        question: Question,
        Part { whole, cut }: Part,
        route: Route,
        room: &mut Room,
    ) -> Arc<Patch> {
        let Vertices { space, beta, .. } = self.vertices;
        if let Some(minima) = known.minima_mut() {
            minima.list_places(&self.vertices);
        }
        if route == Route::Table {
            known.tabulate(self, block, mask(|k| cut[0][k] | cut[1][k]), room);
        }
        let for_block = question.for_block(block);
        let patch = NESTED_BLOCK.with_borrow_mut(|nested| {
            let tangled = match route {
                Route::Nested => self.cut_nested(block, known, for_block, &cut, nested, room),
                Route::Table => {
                    room.table.cut(&cut, space, beta, for_block, nested);
                    *known.owners()
                }
            };
            for slot in bits::indices(&mask(|k| (cut[0][k] | cut[1][k]) & tangled[k])) {
                let edge = Edge::of(block, slot);
                let mut stopped = None;
                let history = known.recall(self, edge, self.vertices.end_values(edge), &mut room.history);
                for side in End::BOTH.into_iter().filter(|&side| bits::contains(&cut[side as usize], slot)) {
                    // Only rounding lets a walk get through a closed edge. Then it ends where it gets to.
                    let (knot, value) = question.walk(space, edge, history, side, stopped).unwrap_or_else(|| {
                        let knot = stopped.unwrap_or(history.end(side.other()));
                        (knot, history.knots[knot].value)
                    });
                    nested.spots[side as usize][slot] = history.knots[knot].spot;
                    nested.values[side as usize][slot] = value;
                    stopped = Some(knot);
                }
            }
            Arc::new(Patch::from_ends(whole, cut, &nested.spots, &nested.values))
        });
        for slot in bits::indices(&mask(|k| whole[k] & known.owners()[k])) {
            let history = known.own(self, Edge::of(block, slot));
            history.confine_whole(space, question.band);
        }
        known.remember_drawn_set(question, patch.clone());
        patch
    }
}
