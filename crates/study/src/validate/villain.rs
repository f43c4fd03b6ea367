//! Exact values of the Villain model. Those of `small_graphs.json` were computed with no sampler: by quadrature over
//! every spin and a sum over every bond configuration, and for the torus by a transfer matrix.

use super::Check;
use crate::{RunOptions, Study};
use cablefield_graph::{Graph, Point};
use cablefield_numerics::{Result, invalid};
use cablefield_sample::{Update, Villain};
use indexmap::IndexMap;
use serde::Deserialize;
use std::f64::consts::PI;

#[derive(Deserialize)]
struct Reference {
    graphs: Vec<SmallGraph>,
    torus_3x3: Vec<Torus>,
}

#[derive(Deserialize)]
struct SmallGraph {
    edges: Vec<(usize, usize, f64)>,
    boundary: Vec<usize>,
    probe: usize,
    villain: IndexMap<String, f64>,
}

#[derive(Deserialize)]
struct Torus {
    model: String,
    length: f64,
    susceptibility: f64,
    edge_cosine: f64,
}

/// Runs the model and compares each observable with its exact value.
fn compare(place: &str, model: &Villain, exact: &[(&str, f64)], options: RunOptions) -> Result<Vec<Check>> {
    let run =
        model.run(&RunOptions { observe: Some(exact.iter().map(|row| row.0.to_string()).collect()), ..options })?;
    Ok(exact
        .iter()
        .map(|&(name, exact)| Check::estimate(format!("villain, {place}: {name}"), exact, &run[name]))
        .collect())
}

fn options(seed: u64, sweeps: u64, at: Option<Point>) -> RunOptions {
    RunOptions { seed: Some(seed), sweeps: Some(sweeps), at, ..RunOptions::default() }
}

pub(super) fn small_graphs(seed: u64) -> Result<Vec<Check>> {
    let reference: Reference =
        serde_json::from_str(include_str!("small_graphs.json")).map_err(|error| invalid!("{error}"))?;
    let mut checks = Vec::new();
    for SmallGraph { edges, boundary, probe, villain } in &reference.graphs {
        let graph =
            Graph::from_edges(edges.iter().copied())?.with_boundary(boundary.iter().map(|&vertex| (vertex, 0.0)))?;
        let mut exact: Vec<(&str, f64)> = villain.iter().map(|(name, &value)| (name.as_str(), value)).collect();
        exact.extend([("cos_connected", villain["cos"]), ("cos2_connected", villain["cos2"])]);
        exact.push(("cos2_ratio", villain["cos2"] / villain["doubly_connected"]));
        checks.extend(compare(
            &format!("{} edges", edges.len()),
            &Villain::new(&graph, 1.0)?,
            &exact,
            options(seed, 100_000, Some((*probe).into())),
        )?);
    }
    for torus in reference.torus_3x3.iter().filter(|torus| torus.model == "villain") {
        let model = Villain::new(&Graph::torus(&[3, 3])?, torus.length.recip())?;
        for update in [Update::Auto, Update::Clusters, Update::Wolff] {
            let exact = [("susceptibility", torus.susceptibility), ("edge_cosine", torus.edge_cosine)];
            checks.extend(compare(
                &format!("3x3 torus, {}", update.name()),
                &model,
                &exact,
                RunOptions { update, ..options(seed, 100_000, None) },
            )?);
        }
    }
    Ok(checks)
}

/// ⟨cos kθ⟩ on a cycle of duration `total`, at the duration `s` from a vertex that is held at 0.
pub fn cycle_moment(k: f64, s: f64, total: f64) -> f64 {
    let terms = (10.0 / total.sqrt()) as i32 + 10;
    let sum = |k: f64| {
        (-terms..=terms).map(f64::from).map(|m| (-((m + k).powi(2) * s + m * m * (total - s)) / 2.0).exp()).sum::<f64>()
    };
    sum(k) / sum(0.0)
}

pub(super) fn cycles(seed: u64) -> Result<Vec<Check>> {
    let cycle = Graph::from_edges([(0, 1, 0.7), (1, 2, 2.6), (2, 0, 1.1)])?;
    let (x, exact) =
        (cycle.point(1, 0.9)?, |s: f64| [("cos", cycle_moment(1.0, s, 4.4)), ("cos2", cycle_moment(2.0, s, 4.4))]);
    let mut checks = compare(
        "cycle, in an edge",
        &Villain::new(&cycle.with_boundary([(0, 0.0)])?, 1.0)?,
        &exact(1.6),
        options(seed, 100_000, Some(x)),
    )?;
    let between = RunOptions { from: vec![cycle.point(0, 0.5)?], ..options(seed, 100_000, Some(x)) };
    let both_sides = [exact(1.1), [("cos_connected", exact(1.1)[0].1), ("cos2_connected", exact(1.1)[1].1)]].concat();
    checks.extend(compare("free cycle, two points", &Villain::new(&cycle, 1.0)?, &both_sides, between)?);
    Ok(checks)
}

pub(super) fn cold(seed: u64) -> Result<Vec<Check>> {
    let (square, beta) = (Graph::boxed(&[9, 9])?, 1e4);
    let spin_waves = (-square.green(square.center(), square.center())? / (2.0 * beta)).exp();
    let mut checks = compare(
        "9x9 box, beta 1e4",
        &Villain::new(&square, beta)?,
        &[("cos", spin_waves)],
        options(seed, 20_000, None),
    )?;
    let path = Graph::grid(&[5])?.with_boundary([(0, 0.0), (4, PI)])?;
    checks.extend(compare(
        "path from 0 to pi, beta 1e6",
        &Villain::new(&path, 1e6)?,
        &[("sin", 0.0)],
        options(seed, 20_000, None),
    )?);
    Ok(checks)
}
