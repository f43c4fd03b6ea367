//! The numbers of a model by name, so that any of them can be scanned as β is. They are the numeric fields of
//! [`ModelSpec`], and are reached through its serialised form: a new one needs only its row in [`NUMBERS`].

use crate::{MODELS, ModelSpec, NUMBERS};
use cablefield_numerics::{Error, Result, ensure, invalid};
use indexmap::IndexMap;
use serde_json::{Value, json};

/// A scan has no more points than this on one graph.
const MOST_POINTS: usize = 1_000_000;

impl ModelSpec {
    /// The numbers of its model beside β, whether they were given or not.
    pub fn numbers(&self) -> IndexMap<String, f64> {
        let given = json!(self);
        let own = MODELS.iter().find(|row| row.0 == self.model).map_or(&[][..], |row| row.1);
        let numbers = NUMBERS.iter().filter(|(name, _)| own.contains(name));
        numbers.map(|&(name, default)| (name.to_string(), given[name].as_f64().unwrap_or(default))).collect()
    }

    /// The same model with another value of `beta` or of one of the [`NUMBERS`].
    pub fn with(&self, name: &str, value: f64) -> Result<Self> {
        if name == "beta" {
            return Ok(self.at(value));
        }
        let names = Vec::from_iter(NUMBERS.iter().map(|&(name, _)| name));
        if !names.contains(&name) {
            return Err(Error::Unknown(format!(
                "no model has a number '{name}': choose from beta, {}",
                names.join(", ")
            )));
        }
        ensure!(value.is_finite(), "{name} must be finite, not {value}");
        let is_count = value.fract() == 0.0 && (0.0..9e15).contains(&value);
        let mut fields = json!(self.at(1.0));
        fields[name] = if is_count { Value::from(value as u64) } else { Value::from(value) };
        let changed: Self = serde_json::from_value(fields)
            .map_err(|_| invalid!("{name} must be a positive whole number, not {value}"))?;
        Ok(changed.at(self.beta))
    }

    /// Whether one of the [`NUMBERS`] takes whole values only.
    pub fn is_whole(name: &str) -> bool {
        Self::default().with(name, 0.5).is_err()
    }

    /// The model at each combination of these values of its numbers. The last number runs fastest.
    ///
    /// ```
    /// # mod cablefield { pub use cablefield_sample::*; }
    /// use cablefield::ModelSpec;
    ///
    /// let points = ModelSpec::new("dilute-potts", 1.0).grid(&[("q", &[2.0, 3.0]), ("beta", &[0.5, 1.0, 2.0])])?;
    /// assert_eq!((points.len(), points[4].q, points[4].beta), (6, Some(3), 1.0));
    /// # Ok::<(), cablefield_numerics::Error>(())
    /// ```
    pub fn grid(&self, values: &[(&str, &[f64])]) -> Result<Vec<Self>> {
        let count = values.iter().fold(1usize, |count, (_, own)| count.saturating_mul(own.len()));
        ensure!(count <= MOST_POINTS, "a scan may have a million points on one graph, and this has {count}");
        let mut points = vec![self.clone()];
        for &(name, own) in values {
            let varied = points.iter().flat_map(|point| own.iter().map(|&value| point.with(name, value)));
            points = varied.collect::<Result<_>>()?;
        }
        Ok(points)
    }
}
