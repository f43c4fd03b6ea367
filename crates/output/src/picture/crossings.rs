//! The plot of a scan's crossings: all its curves, and a close-up of each crossing with its two fits.

use super::colour::{INK, one_of};
use super::plot::MOST_PANELS;
use super::words::symbol;
use super::{Curve, Panel, Plot, Style};
use cablefield_numerics::{Result, ensure};
use cablefield_study::{Crossing, Crossings, Mean, SizeCurve};
use indexmap::IndexSet;

fn point(mean: &Mean) -> [f64; 3] {
    [mean.at, mean.value, mean.error]
}

/// A dot with a bar for each of its two errors.
fn marks(pair: &Crossing) -> [Curve; 2] {
    let mark = |style, points| Curve { name: "crossing".into(), colour: INK, style, points };
    let error = pair.error.unwrap_or(0.0);
    [
        mark(Style::Path, [-error, error].map(|shift| [pair.crossing + shift, pair.value, 0.0]).into()),
        mark(Style::Measured, vec![[pair.crossing, pair.value, pair.value_error.unwrap_or(f64::NAN)]]),
    ]
}

fn is_among(pair: &Crossing, sizes: &[SizeCurve]) -> bool {
    pair.model == sizes[0].model && pair.fixed == sizes[0].fixed
}

impl Plot {
    /// The scaled means of all sizes, and for each crossing the means that were fitted, with their polynomials.
    pub fn crossings(found: &Crossings) -> Result<Self> {
        let families: Vec<_> = found.curves.chunk_by(|a, b| a.model == b.model && a.fixed == b.fixed).collect();
        ensure!(
            families.len() + found.pairs.len() <= MOST_PANELS,
            "a plot has room for {MOST_PANELS} panels: write these crossings as a table"
        );
        let graphs: IndexSet<&String> = found.curves.iter().map(|size| &size.graph).collect();
        let curve = |size: &SizeCurve, style, points| {
            let index = graphs.get_index_of(&size.graph).unwrap_or(0);
            Curve { name: size.graph.clone(), colour: one_of(index, graphs.len()), style, points }
        };
        let along = symbol(&found.along);
        let mut panels = Vec::new();
        for sizes in families {
            let varies =
                |name: &String| found.curves.iter().any(|other| other.fixed.get(name) != sizes[0].fixed.get(name));
            let apart = sizes[0].fixed.iter().filter(|(name, _)| varies(name));
            let place: String = apart.map(|(name, value)| format!(", {} = {value}", symbol(name))).collect();
            let panel = |x_name, curves| Panel {
                x_name,
                y_name: format!("{}{place}", found.observable),
                curves,
                ..Panel::default()
            };
            let pairs = || found.pairs.iter().filter(|pair| is_among(pair, sizes));

            let whole = sizes.iter().map(|size| curve(size, Style::Measured, size.means.iter().map(point).collect()));
            panels.push(panel(super::words::number(&found.along), whole.chain(pairs().flat_map(marks)).collect()));
            for pair in pairs() {
                let mut curves = Vec::new();
                for (size, fit) in sizes.iter().filter(|size| pair.graphs.contains(&size.graph)).zip(&pair.fits) {
                    let fitted = size.means.iter().filter(|mean| (fit.range[0]..=fit.range[1]).contains(&mean.at));
                    // A NaN after each dot keeps them from being joined.
                    let dots = fitted.flat_map(|mean| [point(mean), [f64::NAN; 3]]);
                    curves.push(curve(size, Style::Path, fit.line.iter().map(|&[x, y]| [x, y, 0.0]).collect()));
                    curves.push(curve(size, Style::Measured, dots.collect()));
                }
                curves.extend(marks(pair));
                let [crossing, _] = pair.estimates();
                panels.push(panel(format!("{along} = {crossing}, χ²/dof = {:.1}/{}", pair.chi2, pair.dof), curves));
            }
        }
        let model = found.curves.first().map_or("", |size| &size.model);
        Ok(Self { title: format!("{model}: where {} crosses", found.observable), panels })
    }
}
