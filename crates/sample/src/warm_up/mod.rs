//! Running a chain until it has forgotten its start, or finding that it never does.
//!
//! A chain that is stuck looks as steady as one that has settled. So it runs beside *rivals* from other starts
//! (`party.rs`), and a *trial* (`trial.rs`) compares their slow modes (`slow_modes.rs`). Nothing here depends on the
//! clock, the threads, or what is measured afterwards.

mod party;
mod slow_modes;
mod trial;

use crate::{Chain, Model, Start, Update};
use cablefield_numerics::{Key, Result, Stop, invalid};
pub use party::Party;
pub use trial::{Trial, Verdict};

/// How a Markov chain makes a field. An exact sampler has no use for a warm-up, and no other update.
#[derive(Clone, Default)]
pub struct ChainOptions {
    /// What a sweep does.
    pub update: Update,
    /// The number of sweeps before the first field, which is then given whatever it is worth. Without it, the chain
    /// runs until it agrees with others from different starts, and is refused if it never does.
    pub warmup: Option<u64>,
    /// Ends the work early, with an error.
    pub stop: Stop,
}

/// How far a chain is with its warm-up. With the saved [`Party`], this is all that is needed to go on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warming {
    /// The number of sweeps of warm-up so far.
    pub steps: u64,
    /// The number that it will take, once that is known.
    pub length: Option<u64>,
    /// If the length was fixed beforehand, the trial goes on after the warm-up, for as long as it has not been passed.
    pub trial: Trial,
}

impl Warming {
    /// The start of a warm-up that lasts a `fixed` number of sweeps, or until the trial is over.
    pub fn new(party: &Party, fixed: Option<u64>) -> Self {
        let length = if party.chain.is_exact() { Some(0) } else { fixed };
        let mut trial = Trial::default();
        if length.is_some() && !party.has_rivals() {
            trial.verdict = Some(Verdict::UNTRIED);
        }
        Self { steps: 0, length, trial }
    }

    /// That of independent, exact samples: none.
    pub fn needless() -> Self {
        Self { steps: 0, length: Some(0), trial: Trial { verdict: Some(Verdict::UNTRIED), ..Trial::default() } }
    }

    /// Begins the trial anew if a stored chain, which began from `start`, needs rivals and has never met any.
    pub fn try_if_untried(
        &mut self,
        party: &mut Party,
        model: &dyn Model,
        start: Start,
        update: Update,
        key: Key,
    ) -> Result<()> {
        if !party.has_rivals() && self.trial.verdict.is_none_or(|verdict| verdict == Verdict::UNTRIED) {
            party.add_rivals_for_run(model, start, update, key)?;
            if party.has_rivals() {
                self.trial = Trial::default();
            }
        }
        Ok(())
    }

    /// Whether the warm-up is over.
    pub fn is_over(&self) -> bool {
        self.length.is_some_and(|length| self.steps >= length)
    }

    /// Moves the chain on by one sweep of its warm-up.
    pub fn step(&mut self, party: &mut Party, key: Key) {
        party.chain.step(key.named("warm-up").with(self.steps));
        self.steps += 1;
        self.follow(party, key);
    }

    /// Lets the trial follow a sweep that the chain has made.
    pub fn follow(&mut self, party: &mut Party, key: Key) {
        if self.trial.verdict.is_some() {
            return;
        }
        self.trial.step(party, self.length.is_none(), key);
        if self.trial.verdict.is_some() {
            party.dismiss_rivals();
            // Passing the trial says something about the last state. Half a stage more forgets it.
            self.length.get_or_insert(self.steps + self.trial.last_stage() / 2);
        }
    }
}

/// A chain that has warmed up from `start`. Fails, with advice, unless it has forgotten that start or its warm-up was
/// given.
pub fn warmed_chain(
    model: &(impl Model + ?Sized),
    start: Start,
    key: Key,
    options: &ChainOptions,
) -> Result<Box<dyn Chain>> {
    let mut party = Party::alone(model, start, options.update)?;
    if options.warmup.is_none() {
        party.add_rivals(model, start, options.update, key)?;
    }
    let mut warming = Warming::new(&party, options.warmup);
    while !warming.is_over() {
        warming.step(&mut party, key);
        options.stop.check()?;
        if let Some(doubt) = warming.trial.verdict.and_then(|verdict| verdict.doubt()) {
            let remedy = options.update.remedy();
            return Err(invalid!("{doubt} after {} sweeps, so there is no sample to give: {remedy}", warming.steps));
        }
    }
    Ok(party.chain)
}

impl Update {
    /// What to try when chains with this update do not settle.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Auto => "try --update tempering",
            Self::Clusters | Self::Wolff => "try --update auto, or --update tempering",
            Self::Tempering => "even --update tempering needs a smaller graph, or a longer --warmup",
        }
    }
}
