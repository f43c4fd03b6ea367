//! The one Markov chain: some spins, and a list of moves that it applies to them in turn.
//!
//! A model that needs a chain is a [`Recipe`]. It says how its spins start and which moves of `updates/` make a sweep.

use crate::sweep::Sweep;
use crate::updates::Tempering;
use crate::{Chain, Parts, Start, State, Update};
use cablefield_graph::Graph;
use cablefield_numerics::{Key, Result};

/// The spins at all vertices, with the law that they follow.
pub(crate) trait Spins: Send + Sync + Sized + 'static {
    fn graph(&self) -> &Graph;

    fn beta(&self) -> f64;

    /// As [`Chain::state`].
    fn state(&self) -> State<'_>;

    /// As [`Chain::values`].
    fn values(&self) -> Vec<f64>;

    /// The bytes that [`Start::Saved`] reads back.
    fn save(&self) -> Vec<u8>;

    /// The logarithm of the weight that this law gives to the spins of `other`, less any terms that depend on β alone
    /// or on the spins alone.
    fn log_weight(&self, other: &Self) -> f64;

    /// Whether [`Spins::log_weight`] is proportional to β.
    fn is_linear_in_beta(&self) -> bool {
        false
    }

    /// Trades spins with the same model at another β.
    fn exchange(&mut self, other: &mut Self);
}

/// A random change of the spins that keeps their law.
pub(crate) trait Move<S>: Send {
    /// All moves of a sweep get the same `key`, so each draws from a part of it that has a name of its own.
    fn apply(&mut self, spins: &mut S, sweep: &mut Sweep, key: Key);

    /// What it has learnt from its first sweeps, which is saved after the spins. At most one move of a chain has any.
    fn tuning(&self) -> &[u32] {
        &[]
    }

    /// Takes back its [`Move::tuning`].
    fn restore(&mut self, _tuning: &[u32]) {}
}

pub(crate) type Moves<S> = Vec<Box<dyn Move<S>>>;

/// Appends a move, if there is one.
pub(crate) fn add<S>(moves: &mut Moves<S>, next: Option<impl Move<S> + 'static>) {
    if let Some(next) = next {
        moves.push(Box::new(next));
    }
}

/// A model, as far as its Markov chain is concerned.
pub(crate) trait Recipe: Sized {
    type Spins: Spins;

    /// The spins of a start. From [`Start::Saved`], also the bytes that follow theirs.
    fn spins<'a>(&self, start: Start<'a>) -> Result<(Self::Spins, &'a [u8])>;

    /// The moves of one sweep. With [`Update::Tempering`], those at each temperature.
    fn moves(&self, update: Update) -> Result<Moves<Self::Spins>>;

    /// The same model at another β.
    fn at_beta(&self, beta: f64) -> Self;
}

/// The chain of a recipe.
pub(crate) fn chain(recipe: &impl Recipe, start: Start, update: Update) -> Result<Box<dyn Chain>> {
    Ok(match update {
        Update::Tempering => Box::new(Tempering::new(recipe, start)?),
        _ => Box::new(MarkovChain::new(recipe, start, update)?),
    })
}

pub(crate) struct MarkovChain<S> {
    pub spins: S,
    moves: Moves<S>,
    sweep: Sweep,
}

impl<S: Spins> MarkovChain<S> {
    pub fn new(recipe: &impl Recipe<Spins = S>, start: Start, update: Update) -> Result<Self> {
        let moves = recipe.moves(update)?;
        let (spins, tuning) = recipe.spins(start)?;
        let mut chain = Self { sweep: Sweep::new(spins.graph()), spins, moves };
        chain.restore(tuning);
        Ok(chain)
    }

    /// The bytes of these spins, and then the tuning as little-endian 32-bit words.
    pub fn save_with(&self, spins: &S) -> Vec<u8> {
        let mut bytes = spins.save();
        bytes.extend(self.moves.iter().flat_map(|own| own.tuning()).flat_map(|word| word.to_le_bytes()));
        bytes
    }

    /// Takes back the tuning from its bytes.
    pub fn restore(&mut self, tuning: &[u8]) {
        let tuning: Vec<u32> = tuning.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        self.moves.iter_mut().for_each(|own| own.restore(&tuning));
    }

    /// As [`Chain::parts`], for `spins` that are its own in any numbering.
    pub fn parts_of(&self, spins: &S) -> Option<Parts> {
        let State::Angles(angles) = spins.state() else { return None };
        Parts::from_noise(spins.graph(), angles, self.sweep.spin_wave?).ok()
    }

    pub fn advance(&mut self, key: Key, wants_estimate: bool) -> Option<f64> {
        self.sweep.wants_estimate = wants_estimate;
        self.sweep.spin_wave = None;
        for own in &mut self.moves {
            own.apply(&mut self.spins, &mut self.sweep, key);
        }
        self.sweep.estimate.take()
    }
}

impl<S> crate::sealed::Sealed for MarkovChain<S> {}

impl<S: Spins> Chain for MarkovChain<S> {
    fn step(&mut self, key: Key) {
        self.advance(key, false);
    }

    fn step_and_estimate(&mut self, key: Key) -> Option<f64> {
        self.advance(key, true)
    }

    fn parts(&self) -> Option<Parts> {
        self.parts_of(&self.spins)
    }

    fn save(&self) -> Vec<u8> {
        self.save_with(&self.spins)
    }

    fn state(&self) -> State<'_> {
        self.spins.state()
    }

    fn values(&self) -> Vec<f64> {
        self.spins.values()
    }
}
