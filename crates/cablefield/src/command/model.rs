//! The options that say which model.

use crate::{ModelSpec, Result};
use clap::Args;

#[derive(Args)]
pub(super) struct ModelOptions {
    /// villain or gff
    model: String,
}

impl ModelOptions {
    pub fn spec(&self, beta: f64) -> Result<ModelSpec> {
        Ok(ModelSpec::new(&self.model, beta))
    }
}
