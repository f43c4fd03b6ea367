//! Putting the histories of all edges of a block together at once, as a table of gaps.
//!
//! A mask of whole edges, a mesh and a table of cuts each state facts, so they can be laid over the table in any order. An
//! exit that is kept as a key depends on what came before it, so the few edges that have one are recalled singly.

use super::{Answer, BlockHistory, MANY_ANSWERS, are_nested, combine};
use crate::edges::brownian::BrownianEdges;
use crate::edges::brownian::all_edges::Room;
use crate::edges::brownian::by_table::Uncut;
use cablefield_bridge::{Band, Space};
use cablefield_graph::{BLOCK, BLOCK_WORDS, BlockMask, Blocks, Edge, Slotted};
use cablefield_numerics::{bits, vectorized};
use std::f64::consts::{PI, TAU};

/// With more points of meshes than this in a block, a set would pay more for its table than for walks that end early.
const MANY_POINTS: usize = 128 * BLOCK;

impl BlockHistory {
    /// Whether a set in `band` should be drawn from a table. It is not if there are minima, or if the bands are nested and this
    /// is no two-valued set inside a wider set: those have a cheaper way. Nor is it if the edges are crowded with knots, over
    /// which a history can leap.
    pub fn suits_table(&self, space: Space, band: Band) -> bool {
        let points: usize = self.meshes.iter().map(|mesh| mesh.point_count).sum();
        // A gap finds its copy of an arc by its own start, which does not tell apart two copies that touch.
        let is_whole_circle = space == Space::Circle && band.high - band.low > TAU - 1e-3;
        if self.minima.is_some() || self.answers.len() >= MANY_ANSWERS || points > MANY_POINTS || is_whole_circle {
            return false;
        }
        let overlap = |a: Band, b: Band| !are_nested(a, b) && !space.are_apart(a, b);
        let is_two_valued = (band.high - band.low).is_finite() && (space == Space::Line || band.high != PI);
        let is_in_the_way = |answer: &Answer| {
            let own = answer.question.band;
            let is_passable =
                answer.cuts.is_some() && if is_two_valued { band.includes(own) } else { are_nested(own, band) };
            own != band && !space.are_apart(own, band) && !is_passable
        };
        let overlaps_another =
            |answer: &Answer| self.answers.iter().any(|other| overlap(answer.question.band, other.question.band));
        !self.meshes.is_empty()
            || self.answers.iter().any(is_in_the_way)
            || self.unnested_answers().any(overlaps_another)
    }

    /// Whether clusters in these `bands` should be drawn from a table. After clusters alone, they have a cheaper way.
    pub fn suits_table_for_clusters(&self, space: Space, bands: &[Band]) -> bool {
        let has_knots = !self.meshes.is_empty() || self.answers.iter().any(|answer| answer.cuts.is_some());
        has_knots && bands.iter().any(|&band| self.suits_table(space, band))
    }

    /// Keeps what a table said of clusters. Most fields are asked nothing after those, so their cuts are put off.
    pub fn put_off(&mut self, answers: Vec<Uncut>) {
        self.uncut = answers;
    }

    /// Draws the cuts that were put off, which makes them answers like those of sets. Nothing has been added since, so each
    /// gap says what it said then.
    #[inline]
    pub fn catch_up(&mut self, path: &BrownianEdges, block: usize, room: &mut Room) {
        while let Some(&uncut) = self.uncut.last() {
            path.cut_from_tails(block, self, uncut, room);
            self.uncut.pop();
        }
    }

    /// Makes the table in `room` that of those of the `edges` which have no history of their own. It must be unfolded.
    pub fn tabulate(&self, path: &BrownianEdges, block: usize, mut edges: BlockMask, room: &mut Room) {
        let Room { ends, lifted, history, table, .. } = room;
        let graph = &path.vertices.graph;
        let space = path.vertices.space;
        combine(&mut edges, &self.has_own, |edges, own| edges & !own);
        let mut singly = if self.minima.is_some() { edges } else { [0; BLOCK_WORDS] };
        for answer in self.unnested_answers().filter(|answer| answer.cuts.is_none()) {
            (0..BLOCK_WORDS).for_each(|k| singly[k] |= answer.left[k] & edges[k]);
        }
        let together: BlockMask = std::array::from_fn(|k| edges[k] & !singly[k]);

        let ends = graph.gather(block, &path.vertices.values, ends);
        let lifted = path.lift_block(block, ends, &edges, lifted);
        let lengths = graph.lengths_of(block);
        let meshes = Vec::from_iter(self.meshes.iter().map(|mesh| mesh.points(path, block)));
        vectorized!(_ => {
            table.reset(edges, lifted, lengths);
            for answer in &self.answers {
                let whole: BlockMask = std::array::from_fn(|k| answer.whole[k] & together[k]);
                bits::for_each(&whole, #[inline(always)] |slot| {
                    table.confine_undivided(slot, space.lift(answer.question.band, ends[0][slot]));
                });
            }
            for mesh in &meshes {
                bits::for_each(&together, #[inline(always)] |slot| table.add_values(slot, mesh.on(slot, lengths[slot])));
            }
            // From the widest band on, each cut lies in the outermost gap.
            for answer in self.nested.iter().rev().chain(&self.unnested).map(|&index| &self.answers[index]) {
                let Some(patch) = &answer.cuts else { continue };
                patch.take_cuts(&mut [together; 2], #[inline(always)] |cut| {
                    table.add_cut(cut, space.lift(answer.question.band, lifted[cut.side as usize][cut.slot]));
                });
            }
        });
        for slot in bits::indices(&singly) {
            self.put_together(path, Edge::of(block, slot), ends.map(|values| values[slot]), history);
            table.add_knots(slot, history.knots.iter());
        }
    }
}
