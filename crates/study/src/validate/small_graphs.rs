//! The values of `small_graphs.json`, which were computed with no sampler: by quadrature over every spin and a sum over
//! every bond configuration, and for the torus by a transfer matrix. And spheres on a tree, which are free diffusions.

use super::{Check, compare, compare_run, options};
use crate::{ModelSpec, RunOptions, Study};
use cablefield_graph::{Graph, Held};
use cablefield_numerics::{Result, invalid};
use cablefield_sample::{Jumps, Update, Vectors};
use indexmap::IndexMap;
use serde::Deserialize;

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
    xy: IndexMap<String, f64>,
    dilute_potts: Vec<Potts>,
}

#[derive(Deserialize)]
struct Potts {
    q: usize,
    leave: f64,
    enter: f64,
    state_law: Vec<f64>,
    connected: f64,
}

#[derive(Deserialize)]
struct Torus {
    model: String,
    length: f64,
    susceptibility: f64,
    edge_cosine: f64,
}

const SWEEPS: u64 = 100_000;

fn reference() -> Result<Reference> {
    serde_json::from_str(include_str!("small_graphs.json")).map_err(|error| invalid!("{error}"))
}

pub(super) fn networks(seed: u64) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for SmallGraph { edges, boundary, probe, villain, xy, dilute_potts } in &reference()?.graphs {
        let graph = Graph::from_edges(edges.iter().copied())?
            .with_boundary(boundary.iter().map(|&vertex| (vertex, Held::Default)))?;
        let place = format!("{} edges", edges.len());
        let options = options(seed, SWEEPS, Some((*probe).into()));
        for (name, values) in [("villain", villain), ("xy", xy)] {
            let mut exact: Vec<(&str, f64)> = values.iter().map(|(name, &value)| (name.as_str(), value)).collect();
            exact.extend([("cos_connected", values["cos"]), ("cos2_connected", values["cos2"])]);
            exact.push(("cos2_ratio", values["cos2"] / values["doubly_connected"]));
            checks.extend(compare(&place, &*ModelSpec::new(name, 1.0).on(&graph)?, &exact, options.clone())?);
        }
        for Potts { q, leave, enter, state_law, connected } in dilute_potts {
            let model = Jumps::dilute_potts(&graph, 1.0, *q, *leave, *enter)?;
            let observe = Some(["occupation", "magnetisation", "connected"].map(String::from).into());
            let run = model.run(&RunOptions { observe, ..options.clone() })?;
            let keys = run.arrays["occupation"].keys.iter().map(String::as_str);
            let mut exact: Vec<(&str, f64)> = keys.zip(state_law.iter().copied()).collect();
            exact.extend([("magnetisation", state_law[1] - state_law[2]), ("connected", *connected)]);
            checks.extend(compare_run(&format!("q = {q}, {place}"), &run, &exact));
        }
    }
    Ok(checks)
}

pub(super) fn tori(seed: u64) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for torus in reference()?.torus_3x3 {
        let model = ModelSpec::new(&torus.model, torus.length.recip()).on(&Graph::torus(&[3, 3])?)?;
        for update in [Update::Auto, Update::Clusters, Update::Wolff] {
            let exact = [("susceptibility", torus.susceptibility), ("edge_cosine", torus.edge_cosine)];
            let options = RunOptions { update, ..options(seed, SWEEPS, None) };
            checks.extend(compare(&format!("3x3 torus, {}", update.name()), &*model, &exact, options)?);
        }
    }
    Ok(checks)
}

/// On a tree, ⟨σ_x·σ_y⟩ = exp(−(n − 1)t/2).
pub(super) fn spheres(seed: u64) -> Result<Vec<Check>> {
    let tree = Graph::from_edges([(0, 1, 0.3), (1, 2, 0.9), (1, 3, 0.05)])?;
    let between = RunOptions { from: vec![0.into()], ..options(seed, 20_000, Some(tree.point(1, 0.4)?)) };
    let of = |n: usize| {
        let exact = ["cos", "cos_connected"].map(|name| (name, (-0.35 * (n - 1) as f64).exp()));
        compare(&format!("n = {n}, tree, in an edge"), &Vectors::sphere(&tree, 1.0, n)?, &exact, between.clone())
    };
    Ok([of(3)?, of(4)?].concat())
}
