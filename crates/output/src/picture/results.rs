//! The plots and the maps of runs.

use super::colour::{distinct, one_of};
use super::{Curve, Panel, Picture, Plot, Scene, Style, Subject, View};
use crate::scans::places_in_arrays;
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_study::{Estimate, Over, Run, in_order, scanned};

/// A plot has no more panels than this.
pub(super) const MOST_PANELS: usize = 60;

pub(super) fn point(x: f64, estimate: &Estimate) -> [f64; 3] {
    [x, estimate.mean, estimate.error.unwrap_or(f64::NAN)]
}

/// The index of `item`, which is added if it is new.
pub(super) fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    if let Some(index) = list.iter().position(|known| *known == item) {
        return index;
    }
    list.push(item);
    list.len() - 1
}

/// A number of a model as a plot writes it.
pub(super) fn symbol(name: &str) -> &str {
    if name == "beta" { "β" } else { name }
}

/// What can tell runs apart.
#[derive(Clone, Copy, PartialEq)]
enum Feature<'a> {
    Model,
    Graph,
    Number(&'a str),
}

impl Feature<'_> {
    fn of(self, (graph, run): &(String, Run)) -> Option<String> {
        match self {
            Self::Model => Some(run.model.clone()),
            Self::Graph => Some(graph.clone()),
            Self::Number(name) => run.number(name).map(|value| format!("{} = {value}", symbol(name))),
        }
    }
}

/// What an estimate is drawn against.
struct Across<'a> {
    name: &'a str,
    x: f64,
    /// The feature that it shows, which the legend then need not.
    shows: Option<Feature<'a>>,
}

impl Plot {
    /// Runs, each with the name of its graph, and a panel for each observable: against its radius, distance or level
    /// if it has one, or else against the scanned number that has the most values, or with none against the graph.
    pub fn runs(runs: &[(String, Run)]) -> Result<Self> {
        let scanned = scanned(runs);
        let sorted = in_order(runs);
        let first = *sorted.first().ok_or_else(|| invalid!("there is no estimate to plot"))?;
        let mut features = vec![Feature::Model, Feature::Graph];
        let mut graphs = Vec::new();
        for (graph, run) in sorted.iter().copied() {
            index_in(&mut graphs, graph);
            for (name, _) in run.numbers() {
                index_in(&mut features, Feature::Number(name));
            }
        }
        let (varying, shared): (Vec<Feature>, Vec<Feature>) =
            features.into_iter().partition(|feature| runs.iter().any(|entry| feature.of(entry) != feature.of(first)));

        let mut keys = Vec::new();
        let mut names = Vec::new();
        let mut panels = Vec::<Panel>::new();
        for entry @ (graph, run) in sorted {
            let places = places_in_arrays(run);
            for (key, estimate) in &run.observables {
                let place = places.get(key);
                let y_name = place.map_or(key.as_str(), |place| place.observable);
                let coordinates = place.map_or(&[][..], |place| &place.coordinates);
                let across = match (coordinates.last(), scanned.first()) {
                    (Some(&(name, x)), _) => Across { name, x, shows: None },
                    (None, Some(&name)) => {
                        let Some(x) = run.number(name) else { continue };
                        Across { name: symbol(name), x, shows: Some(Feature::Number(name)) }
                    }
                    (None, None) => {
                        Across { name: "", x: index_in(&mut graphs, graph) as f64, shows: Some(Feature::Graph) }
                    }
                };
                let index = index_in(&mut keys, (y_name, across.name));
                ensure!(index < MOST_PANELS, "a plot has room for {MOST_PANELS} observables: write these as a table");
                if index == panels.len() {
                    let mut panel = Panel { x_name: across.name.into(), y_name: y_name.into(), ..Panel::default() };
                    panel.is_power_law = [Over::Radius.name(), Over::Threshold.name()].contains(&across.name);
                    if across.shows == Some(Feature::Graph) {
                        panel.categories = graphs.iter().map(ToString::to_string).collect();
                    }
                    panels.push(panel);
                }

                let in_legend = varying.iter().filter(|&&feature| Some(feature) != across.shows);
                let mut parts: Vec<String> = in_legend.filter_map(|feature| feature.of(entry)).collect();
                parts.extend(coordinates.iter().rev().skip(1).map(|(name, value)| format!("{name} = {value}")));
                let name = parts.join(", ");
                index_in(&mut names, name.clone());
                let curves = &mut panels[index].curves;
                let point = point(across.x, estimate);
                match curves.iter_mut().find(|curve| curve.name == name) {
                    Some(curve) => curve.points.push(point),
                    None => {
                        curves.push(Curve { name, colour: distinct(0), style: Style::Measured, points: vec![point] })
                    }
                }
            }
        }
        ensure!(!panels.is_empty(), "there is no estimate to plot");
        for curve in panels.iter_mut().flat_map(|panel| &mut panel.curves) {
            curve.colour = one_of(index_in(&mut names, curve.name.clone()), names.len());
            curve.points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        }
        let title = Vec::from_iter(shared.iter().filter_map(|feature| feature.of(first))).join(", ");
        Ok(Self { title, panels })
    }
}

impl Picture {
    /// The maps of a run on its graph, side by side.
    pub fn maps(graph: &Graph, run: &Run, view: &View) -> Result<Self> {
        let scenes =
            run.maps.iter().map(|(name, map)| Ok(Scene::new(Subject::Values(graph, name, &map.mean), view)?.picture()));
        scenes
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .reduce(Self::beside)
            .ok_or_else(|| invalid!("this run has no map"))
    }
}
