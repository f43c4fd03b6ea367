//! A soup as [`Revealed`] data, and back.
//!
//! One exploration has the first and the last zero of every edge. A knot has four numbers: its value; the shape of the gap
//! that follows, or 0 if that has a zero; and the places of its first and its last zero.

use super::history::{History, Inside, Knot};
use super::{OCCUPIED, SoupEdges, WORK};
use crate::edges::revealed::{Exploration, Knots, Outcomes, Revealed};
use crate::edges::{HEAD, TAIL};
use cablefield_bridge::Band;
use cablefield_graph::{BLOCK, BlockMask, Blocks, Cut, Edge, End, Gathered, Patch, Slotted, Spot};
use cablefield_numerics::{Result, bits, ensure, invalid, threads};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

impl SoupEdges {
    /// For each of some bands, what the edges answer about it. `band_at` says which an end of an edge is in, if any.
    pub(super) fn explorations<const N: usize>(
        &self,
        bands: [Band; N],
        band_at: impl Fn(usize) -> Option<usize> + Sync,
    ) -> Vec<Exploration> {
        let graph = &self.vertices.graph;
        let answers =
            threads::map_with(WORK * graph.edge_count(), graph.blocks_in_order(), Gathered::default, |room, block| {
                let broken = self.broken_edges(block, room);
                let mut stayed = [BlockMask::default(); N];
                let mut cuts = [const { Vec::new() }; N];
                bits::for_each(&graph.edges_of(block), |slot| {
                    let edge = Edge::of(block, slot);
                    let own_bands = graph.ends(edge).map(&band_at);
                    if bits::contains(&broken, slot) {
                        for ((side, spot), band) in End::BOTH.into_iter().zip(self.outer_zeros(edge)).zip(own_bands) {
                            if let Some(band) = band {
                                cuts[band].push(Cut { slot, spot, side, value: 0.0 });
                            }
                        }
                    } else if let [Some(band), _] = own_bands {
                        bits::insert(&mut stayed[band], slot);
                    }
                });
                (block, std::array::from_fn::<_, N, _>(|band| Arc::new(Patch::from_cuts(stayed[band], &cuts[band]))))
            });
        let of_band = |(index, band): (usize, Band)| {
            let outcomes = answers.iter().map(|(block, patches)| (*block, Outcomes::of_patch(patches[index].clone())));
            Exploration { band, question: index as u64 + 1, outcomes: outcomes.collect() }
        };
        bands.into_iter().enumerate().map(of_band).collect()
    }

    /// The table of the knots that `write` gives for each edge with a history.
    pub(super) fn knots(&self, mut write: impl FnMut(Edge, &History, &mut Knots)) -> Knots {
        let graph = &self.vertices.graph;
        let mut knots = Knots::default();
        for block in graph.blocks_in_order() {
            let histories = self.histories_of(block);
            for (&edge, history) in BTreeMap::from_iter(histories.iter()) {
                write(edge, history, &mut knots);
                knots.end_edge(graph.edge_number(edge));
            }
        }
        knots
    }

    pub(super) fn write_out(&self) -> Revealed {
        let mut revealed = Revealed { traffic: Some(self.traffic.clone()), ..Revealed::nothing(self.key, 0) };
        if self.was_asked.load(Relaxed) {
            revealed.explorations = self.explorations([OCCUPIED], |_| Some(0));
        }
        revealed.knots = self.knots(|_, history, knots| {
            for (&spot, &Knot { value, inside }) in &history.0 {
                let (shape, zeros) = match inside {
                    Inside::Positive(shape) => (shape, [TAIL; 2]),
                    Inside::Broken(zeros) => (0.0, zeros),
                };
                knots.push(spot, Band::ALL, &[&[value, shape], &zeros.map(Spot::signed_distance)]);
            }
        });
        revealed
    }

    pub(super) fn read_in(&mut self, Revealed { traffic, mut explorations, knots, .. }: Revealed) -> Result<()> {
        let traffic = traffic.ok_or_else(|| invalid!("a soup needs its crossings"))?;
        let graph = self.vertices.graph.clone();
        ensure!(self.vertices.values.iter().all(|&value| value >= 0.0), "an occupation is negative");
        *self = Self::new(self.vertices.clone(), self.chances.clone(), traffic, self.key);
        if let Some(exploration) = explorations.pop() {
            self.given.resize_with(self.traffic.crossings.len() / BLOCK, Outcomes::default);
            for (block, outcomes) in exploration.outcomes {
                self.given[block] = outcomes;
            }
            self.note_question();
        }
        ensure!(knots.edges.is_empty() || knots.width() == 4, "a knot of a soup has four numbers");
        for (index, &number) in knots.edges.iter().enumerate() {
            let edge = graph.edge(number as usize)?;
            let place = |distance: f64| Spot::from_signed_distance(distance, graph.length(edge));
            let read = |(spot, _, numbers): (Spot, Band, &[f64])| {
                let inside = match numbers[1] {
                    0.0 => Inside::Broken([place(numbers[2])?, place(numbers[3])?]),
                    shape if shape > 0.0 && shape.is_finite() => Inside::Positive(shape),
                    _ => return None,
                };
                (numbers[0] >= 0.0).then_some((spot, Knot { value: numbers[0], inside }))
            };
            let own =
                knots.of(index).map(read).collect::<Option<BTreeMap<_, _>>>().filter(|own| own.contains_key(&HEAD));
            let own = own.ok_or_else(|| invalid!("the knots of edge {number} are not those of a soup"))?;
            self.histories_of(edge.block()).insert(edge, History(own));
        }
        Ok(())
    }
}
