//! The plots of runs and of the analogy.

use super::colour::{distinct, one_of};
use super::{Curve, Panel, Picture, Plot, Scene, Style, Subject, View};
use cablefield_graph::Graph;
use cablefield_numerics::{Result, ensure, invalid};
use cablefield_study::{Analogy, Estimate, Over, Run};
use std::collections::HashMap;

/// A plot has no more panels than this.
const MOST_PANELS: usize = 60;

fn point(x: f64, estimate: &Estimate) -> [f64; 3] {
    [x, estimate.mean, estimate.error.unwrap_or(f64::NAN)]
}

/// The index of `item`, which is added if it is new.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    if let Some(index) = list.iter().position(|known| *known == item) {
        return index;
    }
    list.push(item);
    list.len() - 1
}

/// For each key that is part of an array with coordinates: the observable, what it runs over, the coordinate, and
/// its level if it runs over those as well.
fn places_in_arrays(run: &Run) -> HashMap<&String, (&str, Over, f64, Option<f64>)> {
    let mut places = HashMap::new();
    for (name, array) in run.arrays.iter().filter(|(_, array)| array.over != Over::Index) {
        for (index, (key, &x)) in array.keys.iter().zip(&array.coordinates).enumerate() {
            places.insert(key, (name.as_str(), array.over, x, array.levels.get(index).copied()));
        }
    }
    places
}

impl Plot {
    /// Runs, each with the name of its graph, and a panel for each observable: against its radius, distance or level if it has
    /// one, or else against β, or with only one β against the graph.
    pub fn runs(runs: &[(String, Run)]) -> Result<Self> {
        let mut models = Vec::new();
        let mut graphs = Vec::new();
        let mut betas = Vec::new();
        for (graph, run) in runs {
            index_in(&mut models, &run.model);
            index_in(&mut graphs, graph);
            index_in(&mut betas, run.beta);
        }
        let varies = [models.len() > 1, graphs.len() > 1, betas.len() > 1];
        let describe = |(graph, run): &(String, Run), wanted: [bool; 3]| {
            let parts = [run.model.clone(), graph.clone(), format!("β = {}", run.beta)].into_iter().zip(wanted);
            parts.filter(|part| part.1).map(|part| part.0).collect::<Vec<_>>().join(", ")
        };
        let mut keys = Vec::new();
        let mut names = Vec::new();
        let mut panels = Vec::<Panel>::new();
        let places: Vec<_> = runs.iter().map(|(_, run)| places_in_arrays(run)).collect();
        let rows = runs.iter().zip(&places).flat_map(|(entry, places)| {
            entry.1.observables.iter().map(move |(key, estimate)| (entry, key, estimate, places.get(key)))
        });
        for (entry, name, estimate, place) in rows {
            let (y_name, x_name, x, apart) = match place {
                Some(&(observable, over, x, _)) => (observable, over.name(), x, varies),
                None if varies[2] => (name.as_str(), "β", entry.1.beta, [varies[0], varies[1], false]),
                None => (name.as_str(), "", index_in(&mut graphs, &entry.0) as f64, [varies[0], false, false]),
            };
            let index = index_in(&mut keys, (y_name, x_name));
            ensure!(index < MOST_PANELS, "a plot has room for {MOST_PANELS} observables: write these as a table");
            if index == panels.len() {
                let mut panel = Panel { x_name: x_name.to_string(), y_name: y_name.to_string(), ..Panel::default() };
                panel.is_power_law = matches!(place, Some((_, Over::Radius, ..)));
                if x_name.is_empty() {
                    panel.categories = graphs.iter().map(ToString::to_string).collect();
                }
                panels.push(panel);
            }
            let curves = &mut panels[index].curves;
            let mut name = describe(entry, apart);
            if let Some((.., Some(level))) = place {
                let separator = if name.is_empty() { "" } else { ", " };
                name = format!("{name}{separator}level = {level}");
            }
            index_in(&mut names, name.clone());
            match curves.iter_mut().find(|curve| curve.name == name) {
                Some(curve) => curve.points.push(point(x, estimate)),
                None => curves.push(Curve {
                    name,
                    colour: distinct(0),
                    style: Style::Measured,
                    points: vec![point(x, estimate)],
                }),
            }
        }
        ensure!(!panels.is_empty(), "there is no estimate to plot");
        for curve in panels.iter_mut().flat_map(|panel| &mut panel.curves) {
            curve.colour = one_of(index_in(&mut names, curve.name.clone()), names.len());
            curve.points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        }
        Ok(Self { title: describe(&runs[0], varies.map(|varies| !varies)), panels })
    }

    /// The Villain model beside the free field, against β.
    pub fn analogy(rows: &[Analogy]) -> Result<Self> {
        let at = &rows.first().ok_or_else(|| invalid!("there is no estimate to plot"))?.at;
        let mut rows: Vec<&Analogy> = rows.iter().collect();
        rows.sort_by(|a, b| a.beta.total_cmp(&b.beta));
        let curve = |model: usize, style, points| Curve {
            name: ["Villain", "free field"][model].into(),
            colour: distinct(model),
            style,
            points,
        };
        let measured = |model, read: fn(&Analogy) -> Option<Estimate>| {
            curve(model, Style::Measured, rows.iter().filter_map(|row| Some(point(row.beta, &read(row)?))).collect())
        };
        let exact = |read: fn(&Analogy) -> f64| {
            curve(1, Style::Exact, rows.iter().map(|row| [row.beta, read(row), 0.0]).collect())
        };
        let panels = [
            ("⟨cos θ(x)⟩", vec![exact(|row| row.gff_cos), measured(0, |row| Some(row.cos))]),
            ("⟨cos 2θ(x)⟩", vec![exact(|row| row.gff_cos2), measured(0, |row| Some(row.cos2))]),
            (
                "P(x ↔ boundary)",
                vec![measured(1, |row| Some(row.gff_connected)), measured(0, |row| Some(row.connected))],
            ),
            ("length of the set", vec![measured(1, |row| Some(row.gff_length)), measured(0, |row| Some(row.length))]),
            ("vortex density", vec![measured(0, |row| row.vortex_density)]),
        ];
        let panels = panels.into_iter().filter(|panel| !panel.1[0].points.is_empty());
        let panels =
            panels.map(|(name, curves)| Panel { x_name: "β".into(), y_name: name.into(), curves, ..Panel::default() });
        Ok(Self { title: format!("The Villain model and the free field at x = {at}"), panels: panels.collect() })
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
