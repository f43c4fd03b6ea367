//! The options that say which model.

use super::values::{self, List};
use crate::{MODELS, ModelSpec, Result, read_rates, read_weight};
use cablefield_numerics::{ensure, invalid};
use clap::Args;
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct ModelOptions {
    #[arg(required = true, help = Vec::from_iter(MODELS.iter().map(|row| row.0)).join(", "))]
    model: Option<String>,
    #[command(flatten)]
    numbers: Numbers,
    /// chain: a square table, whose row i has the rates from state i
    #[arg(long, value_name = "FILE", help_heading = "The model")]
    rates: Option<PathBuf>,
    /// weight: a table of angles from 0 to pi, and their weights
    #[arg(long, value_name = "FILE", help_heading = "The model")]
    weight: Option<PathBuf>,
    /// loops: keep the loops themselves, for a picture, a table or a saved field. A seed gives the same soup
    #[arg(long, help_heading = "The model")]
    loops: bool,
}

/// The numbers beside β, under their names in [`ModelSpec`]. `run` takes a list or a range of each.
#[derive(Args, Serialize)]
struct Numbers {
    /// gff: the mass, in units of 1/length
    #[arg(long, value_name = "M", value_parser = values::list, help_heading = "The model")]
    mass: Option<List>,
    /// on and sphere: the components of a spin, 3 unless given
    #[arg(long, value_parser = values::list, help_heading = "The model")]
    n: Option<List>,
    /// dilute-potts: the number of colours, 3 unless given
    #[arg(long, value_parser = values::list, help_heading = "The model")]
    q: Option<List>,
    /// Dilute models: the rate from a colour to the vacant state, 1 unless given
    #[arg(long, value_name = "RATE", value_parser = values::list, help_heading = "The model")]
    leave: Option<List>,
    /// Dilute models: the rate from the vacant state to each colour, 1 unless given
    #[arg(long, value_name = "RATE", value_parser = values::list, help_heading = "The model")]
    enter: Option<List>,
    /// loops: the intensity of the soup, 0.5 unless given
    #[arg(long, value_name = "A", value_parser = values::list, help_heading = "The model")]
    intensity: Option<List>,
}

impl Numbers {
    /// Those that were given, each with its name.
    fn given(&self) -> Result<Vec<(String, Vec<f64>)>> {
        let fields = json!(self);
        let mut given = Vec::new();
        for (name, list) in fields.as_object().into_iter().flatten().filter(|(_, list)| !list.is_null()) {
            let values = serde_json::from_value(list.clone()).map_err(|_| invalid!("the {name} must be finite"))?;
            given.push((name.clone(), values));
        }
        Ok(given)
    }
}

impl ModelOptions {
    /// The files that the model is read from.
    pub fn inputs(&self) -> [Option<&Path>; 2] {
        [self.rates.as_deref(), self.weight.as_deref()]
    }

    /// The one model of a command that does not scan.
    pub fn spec(&self, beta: f64) -> Result<ModelSpec> {
        for (name, values) in self.numbers.given()? {
            ensure!(values.len() == 1, "--{name} takes one value here: only `run` scans");
        }
        Ok(self.grid(&[beta], None)?.remove(0))
    }

    /// The model at each combination of its numbers and these βs. No file that it is read from may be the `output`.
    pub fn grid(&self, betas: &[f64], output: Option<&PathBuf>) -> Result<Vec<ModelSpec>> {
        super::input::check_apart(&self.inputs(), &[output])?;
        let plain = ModelSpec {
            rates: self.rates.as_deref().map(read_rates).transpose()?,
            weight: self.weight.as_deref().map(read_weight).transpose()?,
            loops: self.loops,
            ..ModelSpec::new(self.model.as_deref().unwrap_or_default(), 1.0)
        };
        let given = self.numbers.given()?;
        let numbers = given.iter().map(|(name, values)| (name.as_str(), values.as_slice()));
        plain.grid(&Vec::from_iter(numbers.chain([("beta", betas)])))
    }
}
