//! A Brownian path as [`Revealed`] data, and back. Whatever it keeps only as a key is drawn here and written out. A knot
//! has one number, its lifted value, and both ends of an edge are knots.

use super::history::{History, Knot};
use super::page::combine;
use super::{Path, Question, Windings};
use crate::revealed::{Exploration, Revealed};
use cablefield_bridge::{Space, wound_head};
use cablefield_graph::{BLOCK, Edge, End, Gathered, Spot};
use cablefield_numerics::{Result, bits, ensure, invalid, memory};
use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::PoisonError;

impl Path {
    pub fn revealed(&self) -> Result<Revealed> {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let mut revealed = Revealed { windings: self.list_windings(), ..Revealed::nothing(self.key, memory.questions) };
        let mut explorations = BTreeMap::new();
        let mut scratch = History::default();
        for block in self.graph.blocks_in_order() {
            let Some(Some(page)) = memory.pages.get_mut(block) else { continue };
            for (Question { band, number, .. }, answers) in page.answers() {
                // One question can be about both halves.
                let exploration = explorations.entry((number, band.low.to_bits())).or_insert_with(|| Exploration {
                    band,
                    question: number,
                    answers: Vec::new(),
                });
                exploration.answers.push((block, answers));
            }
            let mut listed = page.beyond_answers();
            combine(&mut listed, &self.graph.edges_of(block), |listed, edges| listed & edges);
            for edge in bits::indices(&listed).map(|slot| Edge::of(block, slot)) {
                let ends = self.graph.ends(edge).map(|end| self.values[end]);
                for knot in &page.recall(self, edge, ends, &mut scratch).knots {
                    revealed.knots.push(knot.spot, knot.within, &[&[knot.value]])?;
                }
                revealed.knots.end_edge(self.graph.edge_number(edge));
            }
        }
        revealed.explorations = explorations.into_values().collect();
        Ok(revealed)
    }

    /// Every winding counts as revealed, since reading one leaves no trace.
    fn list_windings(&self) -> Vec<[i64; 2]> {
        let mut windings = Vec::new();
        if self.space == Space::Line {
            return windings;
        }
        let (mut gathered, mut room) = (Gathered::default(), Vec::new());
        let mut number = 0;
        for block in self.graph.blocks_in_order() {
            let edges = self.graph.edges_of(block);
            let [tails, heads] = self.graph.gather(block, &self.values, &mut gathered);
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

    pub fn restore(&mut self, Revealed { questions, windings, explorations, knots, .. }: Revealed) -> Result<()> {
        if self.space == Space::Circle {
            let mut listed = memory::zeros(self.graph.block_count() * BLOCK);
            for [number, turns] in windings {
                listed[self.graph.edge(number as usize)?.index()] =
                    i32::try_from(turns).map_err(|_| invalid!("edge {number} winds {turns} times"))?;
            }
            self.windings = Windings::Listed(listed);
        }
        let memory = self.memory.get_mut().unwrap_or_else(PoisonError::into_inner);
        memory.questions = questions;
        memory.pages.resize_with(self.graph.block_count(), || None);
        for Exploration { band, question: number, answers } in explorations {
            let question = Question { band, key: self.key.with(number), number };
            for (block, own) in answers {
                memory.pages[block].get_or_insert_default().remember(question, own.stayed, own.left, own.cuts);
            }
        }
        ensure!(knots.edges.is_empty() || knots.width() == 1, "a knot of a Brownian path has one value");
        memory::require(32.0 * knots.spots.len() as f64 + 160.0 * knots.edges.len() as f64, "this field")?;
        for (index, &number) in knots.edges.iter().enumerate() {
            let edge = self.graph.edge(number as usize)?;
            let knots =
                Vec::from_iter(knots.of(index).map(|(spot, within, value)| Knot { spot, value: value[0], within }));
            ensure!(
                knots[knots.len() - 1].spot == Spot::end(End::Head),
                "the knots of edge {number} stop short of its head"
            );
            let history =
                History { length: self.graph.length(edge), pace: self.beta.recip(), knots, loose: BTreeMap::new() };
            memory.pages[edge.block()].get_or_insert_default().adopt(edge, history);
        }
        Ok(())
    }
}
