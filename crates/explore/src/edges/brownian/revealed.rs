//! A Brownian path as [`Revealed`] data, and back. Whatever it keeps only as a key is drawn here and written out. A knot
//! has one number, its lifted value, and both ends of an edge are knots.

use super::block_history::combine;
use super::edge_history::EdgeHistory;
use super::knots::Knot;
use super::{BrownianEdges, Question, Windings};
use crate::edges::revealed::{Exploration, Revealed};
use cablefield_bridge::{Space, wound_head};
use cablefield_graph::{BLOCK, Blocks, Edge, End, Gathered, Slotted, Spot};
use cablefield_numerics::{Result, bits, ensure, invalid, memory};
use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::PoisonError;

impl BrownianEdges {
    pub(super) fn write_out(&self) -> Revealed {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let mut revealed = Revealed { windings: self.list_windings(), ..Revealed::nothing(self.key, memory.questions) };
        let mut explorations = BTreeMap::new();
        let mut scratch = EdgeHistory::default();
        for block in self.vertices.graph.blocks_in_order() {
            memory::check();
            let Some(Some(known)) = memory.blocks.get_mut(block) else { continue };
            known.unfold(self, block);
            if let Some(minima) = known.minima() {
                for slot in bits::indices(&self.vertices.graph.edges_of(block)) {
                    let place = minima.place(&self.vertices, Edge::of(block, slot));
                    memory::push(&mut revealed.minima, (place, minima.values()[slot]));
                }
            }
            for (Question { band, number, .. }, outcomes) in known.outcomes() {
                // One question can be about both halves, and the exits that it left to its key may have been drawn since.
                let name = (number, band.low.to_bits(), outcomes.cuts.is_some());
                let exploration = explorations.entry(name).or_insert_with(|| Exploration {
                    band,
                    question: number,
                    outcomes: Vec::new(),
                });
                exploration.outcomes.push((block, outcomes));
            }
            let mut listed = known.beyond_outcomes();
            combine(&mut listed, &self.vertices.graph.edges_of(block), |listed, edges| listed & edges);
            for edge in bits::indices(&listed).map(|slot| Edge::of(block, slot)) {
                let ends = self.vertices.end_values(edge);
                for knot in known.recall(self, edge, ends, &mut scratch).knots.iter() {
                    revealed.knots.push(knot.spot, knot.within, &[&[knot.value]]);
                }
                revealed.knots.end_edge(self.vertices.graph.edge_number(edge));
            }
        }
        revealed.explorations = explorations.into_values().collect();
        revealed
    }

    /// Every winding counts as revealed, since reading one leaves no trace.
    fn list_windings(&self) -> Vec<[i64; 2]> {
        let mut windings = Vec::new();
        if self.vertices.space == Space::Line {
            return windings;
        }
        let mut gathered = Gathered::default();
        let mut room = Vec::new();
        let mut number = 0;
        for block in self.vertices.graph.blocks_in_order() {
            let edges = self.vertices.graph.edges_of(block);
            let [tails, heads] = self.vertices.graph.gather(block, &self.vertices.values, &mut gathered);
            let [_, lifted] = self.lift_block(block, [tails, heads], &edges, &mut room);
            bits::for_each(&edges, |slot| {
                let beyond_nearest = lifted[slot] - wound_head(tails[slot], heads[slot], 0.0);
                if beyond_nearest.abs() > 1.0 {
                    windings.push([number, (beyond_nearest / TAU).round() as i64]);
                }
                number += 1;
            });
        }
        windings
    }

    pub(super) fn read_in(
        &mut self,
        Revealed { questions, windings, explorations, minima, knots, .. }: Revealed,
    ) -> Result<()> {
        if self.vertices.space == Space::Circle {
            let mut listed = memory::zeros(self.vertices.graph.block_count() * BLOCK);
            for [number, turns] in windings {
                listed[self.vertices.graph.edge(number as usize)?.index()] =
                    i32::try_from(turns).map_err(|_| invalid!("edge {number} winds {turns} times"))?;
            }
            self.windings = Windings::Listed(listed);
        }
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        memory.questions = questions;
        memory.blocks.resize_with(self.vertices.graph.block_count(), || None);
        for Exploration { band, question: number, outcomes } in explorations {
            let question = Question { band, key: self.key.with(number), number };
            for (block, own) in outcomes {
                let known = memory.blocks[block].get_or_insert_default();
                known.keep_cuts();
                known.remember(question, own.stayed, own.left, own.cuts);
            }
        }
        if !minima.is_empty() {
            memory.restore_minima(&self.vertices.graph, minima);
        }
        ensure!(knots.edges.is_empty() || knots.width() == 1, "a knot of a Brownian path has one value");
        for (index, &number) in knots.edges.iter().enumerate() {
            memory::check();
            let edge = self.vertices.graph.edge(number as usize)?;
            let knots =
                Vec::from_iter(knots.of(index).map(|(spot, within, value)| Knot { spot, value: value[0], within }));
            ensure!(
                knots[knots.len() - 1].spot == Spot::end(End::Head),
                "the knots of edge {number} stop short of its head"
            );
            memory.blocks[edge.block()].get_or_insert_default().adopt(edge, self.history(edge, knots));
        }
        Ok(())
    }
}
