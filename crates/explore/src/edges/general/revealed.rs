//! A path of any law as [`Revealed`] data, and back. Its questions to all edges are kept only as keys, so they are answered here
//! and written out. A knot starts a leg, and has the spin at the leg's start, the spin at its end, and its duration.

use super::{GeneralEdges, Legs};
use crate::edges::revealed::{Exploration, Knots, Revealed};
use cablefield_bridge::{Band, Leg, Spin};
use cablefield_graph::{Blocks, Edge, End, Slotted, Spot};
use cablefield_numerics::{Bits, Result, ensure};
use std::sync::PoisonError;

/// What a saved path had revealed. It comes before every question.
pub(super) struct Given {
    /// The edges of which something is known.
    pub known: Bits,
    /// Those of which it is only that they stay in a band.
    stayed: Vec<(Band, Bits)>,
    knots: Knots,
}

impl GeneralEdges {
    /// Whether something was known of an edge when the path was loaded.
    pub(super) fn is_given(&self, edge: Edge) -> bool {
        self.given.as_ref().is_some_and(|given| given.known.contains(edge.index()))
    }

    /// Makes `legs` those of an edge before any question.
    pub(super) fn start(&self, edge: Edge, legs: &mut Legs) {
        let mut whole = self.free_leg(edge);
        if let Some(given) = &self.given
            && given.known.contains(edge.index())
        {
            if let Ok(index) = given.knots.edges.binary_search(&(self.vertices.graph.edge_number(edge) as u64)) {
                legs.reset(given.knots.of(index).map(|(spot, band, values)| (spot, leg_of(band, values))));
                return;
            }
            whole.within = given.stayed.iter().find(|(_, edges)| edges.contains(edge.index())).map(|(band, _)| *band);
        }
        legs.reset(std::iter::once((Spot::end(End::Tail), whole)));
    }

    pub(super) fn write_out(&self) -> Revealed {
        let memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let mut revealed = Revealed::nothing(self.key, memory.questions);
        let mut stayed: Vec<(Band, Bits)> = Vec::new();
        let mut legs = Legs::default();
        for edge in self.vertices.graph.edges() {
            let is_surveyed = || memory.surveys.iter().any(|survey| survey.concerns(self.vertices.graph.ends(edge)));
            match memory.edges.get(&edge) {
                Some(own) => legs.clone_from(own),
                None if self.is_given(edge) || is_surveyed() => {
                    self.replay(&memory.surveys, edge, &mut legs, |_, _| {})
                }
                None => continue,
            }
            match &legs.settle()[..] {
                [(_, leg)] if *leg == Leg { within: leg.within, ..self.free_leg(edge) } => {
                    let Some(band) = leg.within else { continue };
                    let place = stayed.iter().position(|own| own.0 == band).unwrap_or(stayed.len());
                    if place == stayed.len() {
                        stayed.push((band, self.vertices.graph.no_edges()));
                    }
                    stayed[place].1.insert(edge.index());
                }
                several => {
                    for (spot, Leg { ends: [start, end], t, within }) in several {
                        revealed.knots.push(*spot, within.unwrap_or(Band::ALL), &[start, end, &[*t]]);
                    }
                    revealed.knots.end_edge(self.vertices.graph.edge_number(edge));
                }
            }
        }
        revealed.explorations = stayed.iter().map(|(band, edges)| Exploration::of_stayed(*band, edges)).collect();
        revealed
    }

    pub(super) fn read_in(&mut self, Revealed { questions, explorations, knots, .. }: Revealed) -> Result<()> {
        ensure!(
            knots.edges.is_empty() || knots.width() == 2 * self.vertices.kind.width() + 1,
            "a knot needs two spins and a duration"
        );
        let stayed = Vec::from_iter(explorations.iter().map(|own| (own.band, own.stayed(&self.vertices.graph))));
        let mut known = self.vertices.graph.no_edges();
        for (_, edges) in &stayed {
            known.words_mut().iter_mut().zip(edges.words()).for_each(|(known, edges)| *known |= edges);
        }
        for &number in &knots.edges {
            known.insert(self.vertices.graph.edge(number as usize)?.index());
        }
        self.given = Some(Given { known, stayed, knots });
        self.memory.get_mut().unwrap_or_else(PoisonError::into_inner).questions = questions;
        Ok(())
    }
}

/// The leg that starts at a knot with this band and these numbers.
fn leg_of(band: Band, values: &[f64]) -> Leg {
    let width = values.len() / 2;
    let ends = [&values[..width], &values[width..2 * width]].map(Spin::from_slice);
    Leg { ends, t: values[2 * width], within: (band != Band::ALL).then_some(band) }
}
