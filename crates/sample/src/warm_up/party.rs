//! A chain, and the rivals that it must come to agree with.
//!
//! They start wherever a chain could be caught: in disorder, aligned with each of the boundary's most different values,
//! and in each state that is a phase of its own.

use super::slow_modes::SlowModes;
use crate::terrain::{Twist, boundary_directions, is_uneven};
use crate::updates::AimedReflections;
use crate::{Chain, Kind, Model, Start, Update};
use cablefield_bridge::chord_squared;
use cablefield_graph::{Graph, Vertex};
use cablefield_numerics::{Key, Result};

/// Chains start aligned with at most this many values of the boundary, and in at most this many states.
const MOST_BOUNDARY_VALUES: usize = 3;
const MOST_STATES: usize = 8;

/// Under a strongly twisted boundary this many chains start hot, since each may fall into any of several sectors.
const HOT_STARTS: u64 = 3;

/// A chain with its rivals.
pub struct Party {
    /// The chain whose fields are wanted.
    pub chain: Box<dyn Chain>,
    pub(super) rivals: Vec<Box<dyn Chain>>,
    pub(super) slow_modes: SlowModes,
    twist: Twist,
}

impl Party {
    pub(super) fn alone(model: &(impl Model + ?Sized), start: Start, update: Update) -> Result<Self> {
        let twist = Twist::of(model.graph(), model.kind());
        let slow_modes = SlowModes::new(model, twist);
        Ok(Self { chain: model.chain(start, update)?, rivals: Vec::new(), slow_modes, twist })
    }

    /// One of the chains of a run.
    pub fn for_run(model: &dyn Model, start: Start, update: Update, key: Key) -> Result<Self> {
        let mut party = Self::alone(model, start, update)?;
        party.add_rivals_for_run(model, start, update, key)?;
        Ok(party)
    }

    /// The chains of a run start cold and hot in turn, and their measurements are compared. That is enough for a
    /// ferromagnet on an even graph with an even boundary, so there they get no rivals.
    pub(super) fn add_rivals_for_run(&mut self, model: &dyn Model, own: Start, update: Update, key: Key) -> Result<()> {
        let stalls = matches!(update, Update::Clusters | Update::Wolff)
            && AimedReflections::is_cold(model.graph(), model.beta());
        if model.may_have_rival_phases() || self.twist != Twist::None || is_uneven(model.graph()) || stalls {
            self.add_rivals(model, own, update, key)?;
        }
        Ok(())
    }

    /// The party that was [saved](Party::save) as these parts.
    pub fn restore(model: &dyn Model, update: Update, saved: &[Vec<u8>]) -> Result<Self> {
        let (own, rivals) = saved.split_first().map_or((&[][..], saved), |(own, rivals)| (own, rivals));
        let mut party = Self::alone(model, Start::Saved(own), update)?;
        party.rivals = rivals.iter().map(|rival| model.chain(Start::Saved(rival), update)).collect::<Result<_>>()?;
        Ok(party)
    }

    /// The chain, and then each rival.
    pub fn save(&self) -> Vec<Vec<u8>> {
        self.chains().map(Chain::save).collect()
    }

    pub(super) fn chains(&self) -> impl Iterator<Item = &dyn Chain> {
        std::iter::once(&self.chain).chain(&self.rivals).map(Box::as_ref)
    }

    pub(super) fn has_rivals(&self) -> bool {
        !self.rivals.is_empty()
    }

    pub(super) fn dismiss_rivals(&mut self) {
        self.rivals.clear();
    }

    /// Adds a rival for each start but the chain's `own`.
    pub(super) fn add_rivals(
        &mut self,
        model: &(impl Model + ?Sized),
        own: Start,
        update: Update,
        key: Key,
    ) -> Result<()> {
        if self.chain.is_exact() {
            return Ok(());
        }
        let hot_start = |number: u64| Start::Hot(key.named("rival start").with(number));
        if let Start::Values(_) = own {
            // Those of a field have the law already, and only have to be forgotten.
            self.rivals = vec![model.chain(hot_start(0), update)?];
            return Ok(());
        }
        let aligned = self.other_aligned_spins(model.graph(), model.kind());
        // Tempering has a hot start on each of its rungs.
        let hot = if self.twist == Twist::Strong && update != Update::Tempering { HOT_STARTS } else { 1 };
        let mut starts: Vec<Start> = aligned.iter().map(|spin| Start::Aligned(spin)).collect();
        if !matches!(own, Start::Cold) {
            starts.push(Start::Cold);
        }
        let first_hot = u64::from(matches!(own, Start::Hot(_)));
        starts.extend((first_hot..hot).map(hot_start));
        self.rivals = starts.into_iter().map(|start| model.chain(start, update)).collect::<Result<_>>()?;
        Ok(())
    }

    /// The spins that are worth an aligned start, beside that of [`Start::Cold`].
    fn other_aligned_spins(&self, graph: &Graph, kind: Kind) -> Vec<Vec<f64>> {
        let mut spins = Vec::new();
        if self.twist == Twist::Strong {
            let values = self.chain.values();
            let spin_at = |vertex: Vertex| values[vertex * kind.width()..][..kind.width()].to_vec();
            spins.extend(most_different(graph, kind).into_iter().skip(1).map(spin_at));
        }
        if let Kind::States { count, dilute, .. } = kind {
            // The colours of a dilute model are all alike.
            let stride = count.div_ceil(MOST_STATES);
            let phases = if dilute { vec![0.0, 1.0] } else { kind.states().step_by(stride).collect() };
            let cold = graph.boundary().first().map_or(f64::from(dilute), |entry| entry.1);
            let is_like = |a: f64, b: f64| a == b || (dilute && a != 0.0 && b != 0.0);
            for state in phases {
                if !is_like(state, cold) && !spins.iter().any(|spin| is_like(state, spin[0])) {
                    spins.push(vec![state]);
                }
            }
        }
        spins
    }
}

/// The first vertex of the boundary, and then each time the one whose value is farthest from those before.
fn most_different(graph: &Graph, kind: Kind) -> Vec<Vertex> {
    let mut chosen = Vec::from_iter(boundary_directions(graph, kind).take(1));
    while chosen.len() < MOST_BOUNDARY_VALUES {
        let distance = |spin: &[f64]| chosen.iter().map(|own| chord_squared(&own.1, spin)).fold(f64::MAX, f64::min);
        match boundary_directions(graph, kind).max_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))) {
            Some(farthest) if distance(&farthest.1) > 1.0 => chosen.push(farthest),
            _ => break,
        }
    }
    chosen.into_iter().map(|entry| entry.0).collect()
}
