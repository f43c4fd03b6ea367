//! The plot of runs: a panel for each observable, against what was scanned.

use super::colour::{INK, one_of};
use super::plot::MOST_PANELS;
use super::words::symbol;
use super::{Curve, Panel, Plot, Style, words};
use crate::places::{Place, places};
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_study::{Estimate, Over, Run, in_order, scanned};
use indexmap::{IndexMap, IndexSet};

/// In a scan, an array with at most this many numbers has a curve for each. A longer one is drawn against its own
/// coordinate, with a curve for each run.
const MOST_CURVES: usize = 8;

/// A run with the name of its graph.
type Named = (String, Run);

/// What can tell runs apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature<'a> {
    Model,
    Graph,
    Number(&'a str),
}

impl Feature<'_> {
    fn of(self, (graph, run): &Named) -> Option<String> {
        match self {
            Self::Model => Some(run.model.clone()),
            Self::Graph => Some(graph.clone()),
            Self::Number(name) => run.number(name).map(|value| format!("{} = {value}", symbol(name))),
        }
    }
}

/// What a panel runs across.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Across<'a> {
    /// A number of the model.
    Number(&'a str),
    Side,
    Vertices,
    /// Graphs that no size tells apart, by their names.
    Graph,
    Array(Over),
}

impl<'a> Across<'a> {
    /// For a single number: the scanned number that has the most values, or else the graph's size.
    fn of_runs(runs: &'a [Named], graphs: &IndexSet<&String>) -> Self {
        let tells_graphs_apart = |size: fn(&Run) -> Option<usize>| {
            let sizes: IndexSet<_> = runs.iter().map(|(_, run)| size(run)).collect();
            graphs.len() > 1 && sizes.len() == graphs.len() && !sizes.contains(&None)
        };
        match scanned(runs).first() {
            Some(name) => Self::Number(name),
            None if tells_graphs_apart(|run| run.side) => Self::Side,
            None if tells_graphs_apart(|run| run.vertices) => Self::Vertices,
            None => Self::Graph,
        }
    }

    /// The feature that it shows, which the legend then need not.
    fn shows(self) -> Option<Feature<'a>> {
        match self {
            Self::Number(name) => Some(Feature::Number(name)),
            Self::Side | Self::Vertices | Self::Graph => Some(Feature::Graph),
            Self::Array(_) => None,
        }
    }

    fn panel(self, observable: &str, graphs: &IndexSet<&String>) -> Panel {
        let x_name = match self {
            Self::Number(name) => words::number(name),
            Self::Side => "side L".into(),
            Self::Vertices => "number of vertices".into(),
            Self::Graph => String::new(),
            Self::Array(over) => over.name().into(),
        };
        let is_power_law = match self {
            Self::Side | Self::Vertices => words::scales_with_size(observable),
            _ => matches!(self, Self::Array(Over::Radius | Over::Threshold)),
        };
        let categories =
            if self == Self::Graph { graphs.iter().map(ToString::to_string).collect() } else { Vec::new() };
        Panel { x_name, y_name: words::observable(observable), is_power_law, categories, ..Panel::default() }
    }
}

impl Plot {
    /// Runs, each with the name of its graph, and a panel for each observable. It is drawn against the scanned number that
    /// has the most values; with none, against its radius, distance or level, or else the size of the graph. Where a power
    /// law is expected, the axes are logarithmic and each curve has a straight line with its slope.
    pub fn runs(runs: &[Named]) -> Result<Self> {
        let sorted = in_order(runs);
        let first = *sorted.first().ok_or_else(|| invalid!("there is no estimate to plot"))?;
        let graphs: IndexSet<&String> = sorted.iter().map(|(graph, _)| graph).collect();
        let mut features = IndexSet::from([Feature::Model, Feature::Graph]);
        features.extend(sorted.iter().flat_map(|(_, run)| run.numbers()).map(|(name, _)| Feature::Number(name)));
        let (varying, shared): (Vec<Feature>, Vec<Feature>) =
            features.into_iter().partition(|feature| runs.iter().any(|entry| feature.of(entry) != feature.of(first)));
        let usual = Across::of_runs(runs, &graphs);

        let mut panels = IndexMap::new();
        for entry @ (graph, run) in sorted {
            for (key, Place { observable, mut coordinates, count }) in places(run) {
                let follows_scan = matches!(usual, Across::Number(_)) && count <= MOST_CURVES;
                let own = if follows_scan { None } else { coordinates.pop() };
                let (across, x) = match (own, usual) {
                    (Some((over, x)), _) => (Across::Array(over), Some(x)),
                    (None, Across::Number(name)) => (usual, run.number(name)),
                    (None, Across::Side) => (usual, run.side.map(|side| side as f64)),
                    (None, Across::Vertices) => (usual, run.vertices.map(|count| count as f64)),
                    (None, _) => (usual, graphs.get_index_of(graph).map(|index| index as f64)),
                };
                let Some(x) = x else { continue };
                let panel = panels.entry((observable, across)).or_insert_with(|| across.panel(observable, &graphs));
                let in_legend = varying.iter().filter(|&&feature| Some(feature) != across.shows());
                let mut parts: Vec<String> = in_legend.filter_map(|feature| feature.of(entry)).collect();
                parts.extend(coordinates.iter().map(|(over, value)| format!("{} = {value}", over.name())));
                add_point(panel, parts.join(", "), point(x, &run.observables[key]));
            }
        }
        ensure!(!panels.is_empty(), "there is no estimate to plot");
        ensure!(panels.len() <= MOST_PANELS, "a plot has room for {MOST_PANELS} observables: write these as a table");
        let mut panels: Vec<Panel> = panels.into_values().collect();
        colour_by_name(&mut panels);
        for panel in panels.iter_mut().filter(|panel| panel.is_power_law) {
            let lines = Vec::from_iter(panel.curves.iter().filter_map(power_law));
            panel.curves.extend(lines);
        }
        let title = Vec::from_iter(shared.iter().filter_map(|feature| feature.of(first))).join(", ");
        Ok(Self { title, panels })
    }
}

/// An estimate as a point of a curve.
pub(super) fn point(x: f64, estimate: &Estimate) -> [f64; 3] {
    [x, estimate.mean, estimate.error.unwrap_or(f64::NAN)]
}

fn add_point(panel: &mut Panel, name: String, point: [f64; 3]) {
    match panel.curves.iter_mut().find(|curve| curve.name == name) {
        Some(curve) => curve.points.insert(curve.points.partition_point(|own| own[0] <= point[0]), point),
        None => panel.curves.push(Curve { name, colour: INK, style: Style::Measured, points: vec![point] }),
    }
}

/// Gives each name one colour in all panels. A curve with no name, which the legend does not have, stays black.
fn colour_by_name(panels: &mut [Panel]) {
    let mut names = IndexSet::new();
    let curves = panels.iter_mut().flat_map(|panel| &mut panel.curves).filter(|curve| !curve.name.is_empty());
    let numbered = Vec::from_iter(curves.map(|curve| (names.insert_full(curve.name.clone()).0, curve)));
    for (index, curve) in numbered {
        curve.colour = one_of(index, names.len());
    }
}

/// The least-squares line through the logarithms of the points that are known to a third. They all count alike, since
/// weights would favour the smallest sizes, where a power law holds least. Its slope guides the eye, and has no error.
fn power_law(curve: &Curve) -> Option<Curve> {
    let known = curve.points.iter().filter(|&&[x, y, error]| x > 0.0 && 3.0 * error < y);
    let logs = Vec::from_iter(known.map(|point| [point[0].ln(), point[1].ln()]));
    let ends = [logs.first()?[0], logs.last()?[0]];
    if ends[0] == ends[1] {
        return None;
    }
    let mean = [0, 1].map(|axis| logs.iter().map(|point| point[axis]).sum::<f64>() / logs.len() as f64);
    let moment = |axis: usize| logs.iter().map(|point| (point[0] - mean[0]) * (point[axis] - mean[axis])).sum::<f64>();
    let slope = moment(1) / moment(0);
    Some(Curve {
        name: format!("slope {slope:.2}").replace('-', "−"),
        colour: curve.colour,
        style: Style::Fit,
        points: ends.map(|x| [x.exp(), (mean[1] + slope * (x - mean[0])).exp(), 0.0]).into(),
    })
}
