//! Crossings as people read them.

use super::{Crossing, Crossings};
use crate::Estimate;

impl Crossing {
    /// The crossing and the value there, each with its error, to print.
    pub fn estimates(&self) -> [Estimate; 2] {
        let estimate = |mean, error| Estimate { mean, error, tau: f64::NAN, rhat: f64::NAN, variance: f64::NAN };
        [estimate(self.crossing, self.error), estimate(self.value, self.value_error)]
    }
}

impl Crossings {
    /// A header, and a row of text for each crossing.
    pub fn cells(&self) -> Vec<Vec<String>> {
        let models_differ = self.curves.iter().any(|curve| curve.model != self.curves[0].model);
        let has_fixed = models_differ || self.pairs.iter().any(|pair| !pair.fixed.is_empty());
        let header = ["smaller", "larger", &self.along, &self.observable, "chi2/dof", "degrees", "at"];
        let mut rows = vec![header.map(String::from).to_vec()];
        for pair in &self.pairs {
            let [smaller, larger] = pair.graphs.clone();
            let [crossing, value] = pair.estimates().map(|estimate| estimate.to_string());
            let chi2 = format!("{:.1}/{}", pair.chi2, pair.dof);
            let degrees = format!("{}, {}", pair.fits[0].degree, pair.fits[1].degree);
            let mut fixed: Vec<String> = pair.fixed.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            if models_differ {
                fixed.insert(0, pair.model.clone());
            }
            rows.push(vec![smaller, larger, crossing, value, chi2, degrees, fixed.join(", ")]);
        }
        if !has_fixed {
            rows.iter_mut().for_each(|row| row.truncate(header.len() - 1));
        }
        rows
    }

    /// A line for each warning, its own and those of its crossings.
    pub fn remarks(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.warnings.iter().map(|warning| format!("warning: {warning}")).collect();
        for Crossing { graphs: [smaller, larger], warnings, .. } in &self.pairs {
            lines.extend(warnings.iter().map(|warning| format!("warning: {smaller} and {larger}: {warning}")));
        }
        lines
    }
}
