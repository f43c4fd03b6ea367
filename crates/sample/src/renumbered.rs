//! The chain of a large network, which runs on a copy that is [numbered for speed](Renumbering). It starts from, shows
//! and saves spins in the network's own order.

use crate::markov::{self, MarkovChain, Recipe, Spins};
use crate::updates::ColdMoves;
use crate::{Chain, Parts, Start, State, Update};
use cablefield_graph::Renumbering;
use cablefield_numerics::{Key, Result};
use std::cell::{Cell, OnceCell};
use std::sync::Arc;

/// A model that can be moved to a copy of its graph.
pub(crate) trait Portable: Recipe + 'static {
    fn cold_moves(&self) -> &ColdMoves;

    /// The same model on the graph of these moves.
    fn with_cold_moves(&self, cold_moves: ColdMoves) -> Self;

    /// Gives each vertex the spin that `source` has at its place.
    fn pick(spins: &mut Self::Spins, source: &Self::Spins, places: &[u32]);
}

/// The chain of a recipe, on a copy of its graph if that has one.
pub(crate) fn chain<R: Portable>(recipe: &R, start: Start, update: Update) -> Result<Box<dyn Chain>> {
    let copy = if update == Update::Tempering { None } else { recipe.cold_moves().on_copy() };
    let Some((cold_moves, renumbering)) = copy else { return markov::chain(recipe, start, update) };
    let (shown, tuning) = recipe.spins(start)?;
    let mut chain = MarkovChain::new(&recipe.with_cold_moves(cold_moves), Start::Cold, update)?;
    R::pick(&mut chain.spins, &shown, &renumbering.originals);
    chain.restore(tuning);
    Ok(Box::new(Renumbered::<R> { chain, renumbering, shown: shown.into(), outdated: Cell::new(None) }))
}

struct Renumbered<R: Portable> {
    chain: MarkovChain<R::Spins>,
    renumbering: Arc<Renumbering>,
    /// The spins on the network itself are in one of these two. They are brought up to date when they are asked for.
    shown: OnceCell<R::Spins>,
    outdated: Cell<Option<R::Spins>>,
}

impl<R: Portable> Renumbered<R> {
    fn advance(&mut self, key: Key, wants_estimate: bool) -> Option<f64> {
        if let Some(shown) = self.shown.take() {
            self.outdated.set(Some(shown));
        }
        self.chain.advance(key, wants_estimate)
    }

    fn shown(&self) -> &R::Spins {
        self.shown.get_or_init(|| {
            let mut spins = self.outdated.take().expect("the spins are in one of the two cells");
            R::pick(&mut spins, &self.chain.spins, &self.renumbering.copies);
            spins
        })
    }
}

impl<R: Portable> crate::sealed::Sealed for Renumbered<R> {}

impl<R: Portable> Chain for Renumbered<R> {
    fn step(&mut self, key: Key) {
        self.advance(key, false);
    }

    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        self.advance(key, true)
    }

    fn parts(&self) -> Option<Parts> {
        self.chain.parts_of(self.shown())
    }

    fn save(&self) -> Vec<u8> {
        self.chain.save_with(self.shown())
    }

    fn state(&self) -> State<'_> {
        self.shown().state()
    }

    fn values(&self) -> Vec<f64> {
        self.shown().values()
    }
}
