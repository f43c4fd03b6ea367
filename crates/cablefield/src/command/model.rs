//! The options that say which model.

use super::values;
use crate::{ModelSpec, Result, read_rates, read_weight};
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct ModelOptions {
    /// villain, gff, xy, weight, on, sphere, dilute-ising, dilute-potts or chain
    #[arg(required = true)]
    model: Option<String>,
    /// gff: the mass, in units of 1/length
    #[arg(long, value_name = "M", value_parser = values::number, help_heading = "The model")]
    mass: Option<f64>,
    /// on and sphere: the components of a spin, 3 unless given
    #[arg(long, help_heading = "The model")]
    n: Option<usize>,
    /// dilute-potts: the number of colours, 3 unless given
    #[arg(long, help_heading = "The model")]
    q: Option<usize>,
    /// Dilute models: the rate from a colour to the vacant state, 1 unless given
    #[arg(long, value_name = "RATE", value_parser = values::number, help_heading = "The model")]
    leave: Option<f64>,
    /// Dilute models: the rate from the vacant state to each colour, 1 unless given
    #[arg(long, value_name = "RATE", value_parser = values::number, help_heading = "The model")]
    enter: Option<f64>,
    /// chain: a square table, whose row i has the rates from state i
    #[arg(long, value_name = "FILE", help_heading = "The model")]
    rates: Option<PathBuf>,
    /// weight: a table of angles from 0 to pi, and their weights
    #[arg(long, value_name = "FILE", help_heading = "The model")]
    weight: Option<PathBuf>,
}

impl ModelOptions {
    /// The files that the model is read from.
    pub fn inputs(&self) -> [Option<&Path>; 2] {
        [self.rates.as_deref(), self.weight.as_deref()]
    }

    /// The model. No file that it is read from may be the `output`.
    pub fn spec(&self, beta: f64, output: Option<&PathBuf>) -> Result<ModelSpec> {
        let Self { mass, n, q, leave, enter, .. } = *self;
        super::input::check_apart(&self.inputs(), &[output])?;
        let (rates, weight) =
            (self.rates.as_deref().map(read_rates).transpose()?, self.weight.as_deref().map(read_weight).transpose()?);
        Ok(ModelSpec { model: self.model.clone().unwrap_or_default(), beta, mass, n, q, leave, enter, rates, weight })
    }
}
