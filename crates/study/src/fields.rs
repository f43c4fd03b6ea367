//! One chain, field by field.

use cablefield_explore::Field;
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Key, Result, Stop, ensure, memory};
use cablefield_sample::{Chain, ChainOptions, Model, Start, Update, warmed_chain};
use std::sync::Arc;

/// The fields of one chain, without end. Those of an exact sampler are independent, and those of a Markov chain are not.
///
/// ```
/// # mod cablefield { pub use {cablefield_graph::*, cablefield_sample::*, cablefield_study::*}; }
/// use cablefield::{Graph, Study, Villain};
///
/// let model = Villain::new(&Graph::named("box:9x9")?, 1.0)?;
/// for field in model.fields(1)?.take(3) {
///     println!("{}", field.first_passage_set(-1.0)?);
/// }
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
pub struct Fields {
    model: Arc<dyn Model>,
    chain: Box<dyn Chain>,
    key: Key,
    every: u64,
    sweeps: u64,
}

impl Fields {
    /// Warms a chain up, for `warmup` sweeps or until it has settled. It then gives a field after `every` sweeps.
    pub fn new(
        model: Arc<dyn Model>,
        seed: u64,
        update: Update,
        warmup: Option<u64>,
        every: u64,
        stop: &Stop,
    ) -> Result<Self> {
        ensure!(every >= 1, "there must be at least one sweep between two fields");
        model.graph().build()?;
        memory::expect_reuse(model.graph().vertex_count());
        let key = model.key(seed).named("fields");
        let chain =
            catch(|| warmed_chain(&*model, Start::Cold, key, &ChainOptions { update, warmup, stop: stop.clone() }))?;
        Ok(Self { every: if chain.is_exact() { 1 } else { every }, model, chain, key, sweeps: 0 })
    }

    /// The next field, and the seed with which its vertex values extend to it. After a stop it goes on where it was.
    pub fn next_until(&mut self, stop: &Stop) -> Result<(Field, u64)> {
        loop {
            stop.check()?;
            self.chain.step(self.key.named("sweep").with(self.sweeps));
            self.sweeps += 1;
            if self.sweeps.is_multiple_of(self.every) {
                let seed = self.key.named("seeds").bits(self.sweeps) >> 11;
                return Ok((cablefield_explore::present_field(&*self.model, &*self.chain, self.model.key(seed)), seed));
            }
        }
    }
}

impl Iterator for Fields {
    type Item = Field;

    fn next(&mut self) -> Option<Field> {
        self.next_until(&Stop::default()).ok().map(|(field, _)| field)
    }
}
