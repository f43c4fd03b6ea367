//! Chains that used to stay where they started: they must cross, or give no number.

use crate::{assert_near, observing};
use cablefield::statistics::{THRESHOLD, z_test};
use cablefield::*;
use std::f64::consts::PI;

fn grid(side: usize, left: impl Fn(f64) -> f64, right: impl Fn(f64) -> f64) -> Graph {
    let last_row = side * (side - 1);
    let ends = (0..side).flat_map(|y| [(y, left(y as f64)), (last_row + y, right(y as f64))]);
    Graph::grid(&[side, side]).unwrap().with_boundary(ends).unwrap()
}

/// A box whose boundary winds once about its middle.
fn vortex_box(side: usize) -> Graph {
    let graph = Graph::named(&format!("box:{side}x{side}")).unwrap();
    let middle = (side - 1) as f64 / 2.0;
    let angle = |vertex: usize| ((vertex % side) as f64 - middle).atan2((vertex / side) as f64 - middle);
    graph.with_boundary(graph.boundary().iter().map(|&(vertex, _)| (vertex, angle(vertex)))).unwrap()
}

fn on(n: usize, beta: f64) -> ModelSpec {
    ModelSpec { n: Some(n), ..ModelSpec::new("on", beta) }
}

#[track_caller]
fn assert_mean(values: impl IntoIterator<Item = f64>, exact: f64) {
    let values = Vec::from_iter(values);
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let error = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count / (count - 1.0)).sqrt();
    assert!(z_test((mean - exact) / error) > THRESHOLD, "{mean} ± {error} for {exact}");
}

#[test]
fn a_ramp_has_both_its_sectors() {
    let ramp = grid(17, |y| 0.1 * (y - 8.0), |y| PI + 0.1 * (y - 8.0));
    for spec in [ModelSpec::new("villain", 4.0), ModelSpec::new("xy", 5.0), on(2, 5.0), ModelSpec::new("xy", 300.0)] {
        let run = spec.on(&ramp).unwrap().run(&RunOptions { seed: Some(2), ..observing("sin", 600) }).unwrap();
        assert_near(run["sin"], 0.0);
    }
}

/// Σ sin θ and Σ cos θ measure how far the vortex is from the middle.
#[test]
fn a_vortex_is_in_the_middle_on_average() {
    for (spec, side) in [(ModelSpec::new("villain", 1.5), 32), (ModelSpec::new("xy", 8.0), 6)] {
        let model = spec.on(&vortex_box(side)).unwrap();
        let fields = Vec::from_iter((0..24).map(|seed| model.sample(seed).unwrap()));
        for part in [f64::sin, f64::cos] {
            assert_mean(fields.iter().map(|field| field.vertex_values().iter().copied().map(part).sum()), 0.0);
        }
    }
}

/// The nine plaquettes have unequal chances, which only the right Hastings ratio gives.
#[test]
fn a_pinned_vortex_has_the_law_that_quadrature_gives() {
    let even = vortex_box(4);
    let skewed = even.boundary().iter().map(|&(vertex, angle)| (vertex, angle + 0.45 * (angle + 0.4).sin()));
    let graph = even.with_boundary(skewed).unwrap();
    type LogWeight = fn(f64) -> f64;
    let weights: [(ModelSpec, LogWeight); 2] = [
        (ModelSpec::new("villain", 3.0), |angle| log_circle_kernel(1.0 / 3.0, angle)),
        (ModelSpec::new("xy", 4.0), |angle| 4.0 * angle.cos()),
    ];
    for (spec, log_weight) in weights {
        const POINTS: usize = 32;
        let angle = |k: usize| 2.0 * PI * k as f64 / POINTS as f64;
        let field_at = |vertex: usize, k: usize| {
            let held = graph.boundary().iter().filter(|entry| graph.distance(entry.0, vertex).unwrap() == 1.0);
            held.map(|entry| log_weight(angle(k) - entry.1)).sum::<f64>()
        };
        // The free vertices, in order round their plaquette.
        let fields = [5, 6, 10, 9].map(|vertex| Vec::from_iter((0..POINTS).map(|k| field_at(vertex, k))));
        let bonds = Vec::from_iter((0..POINTS).map(|k| log_weight(angle(k))));
        let (mut total, mut sines) = (0.0, 0.0);
        for index in 0..POINTS.pow(4) {
            let spins = [0, 1, 2, 3].map(|place| index / POINTS.pow(place) % POINTS);
            let term = |i: usize| fields[i][spins[i]] + bonds[(POINTS + spins[i] - spins[(i + 1) % 4]) % POINTS];
            let weight = (0..4).map(term).sum::<f64>().exp();
            total += weight;
            sines += weight * angle(spins[0]).sin();
        }
        let sine: Custom = std::sync::Arc::new(|field| Ok(field.at(5)?.sin()));
        let options = RunOptions { custom: vec![("sine".into(), sine)], ..observing("edge_cosine", 20_000) };
        assert_near(spec.on(&graph).unwrap().run(&options).unwrap()["sine"], sines / total);
    }
}

#[test]
fn short_edges_are_as_warm_as_the_rest() {
    for short in [1e-4, 1e-6, 1e-10] {
        let length = |k: usize| if k.is_multiple_of(10) { short } else { 1.0 };
        let path = Graph::from_edges((0..2000).map(|k| (k, k + 1, length(k)))).unwrap();
        for (spec, directions) in
            [(ModelSpec::new("xy", 1.0), 1.0), (on(3, 1.0), 2.0), (ModelSpec::new("sphere", 1.0), 2.0)]
        {
            let field = spec.on(&path).unwrap().sample(1).unwrap();
            let (spins, width) = (field.vertex_spins(), field.kind().width());
            let squared = |k: usize| {
                (0..width).map(|i| wrap(spins[width * k + i] - spins[width * (k + 1) + i]).powi(2)).sum::<f64>()
            };
            assert_mean((0..2000).step_by(10).map(|k| squared(k) / short), directions);
        }
    }
}

#[test]
fn a_cold_interface_is_refused_and_tempering_places_it() {
    let model = on(1, 3.0).on(&grid(9, |_| 1.0, |_| -1.0)).unwrap();
    let refusal = on(1, 6.0).on(model.graph()).unwrap().sample(1).unwrap_err().to_string();
    assert!(refusal.contains("--update tempering"), "{refusal}");
    let tempering = ChainOptions { update: Update::Tempering, ..ChainOptions::default() };
    let magnetisation = |seed| model.sample_with(seed, &tempering).unwrap().vertex_spins().iter().sum::<f64>() / 81.0;
    let values = Vec::from_iter((0..60).map(magnetisation));
    // The interface is flat, and is as likely in each of the eight gaps.
    assert_mean(values.iter().map(|value| value * value), 21.0 / 81.0);
    assert_mean(values, 0.0);
}

#[test]
fn a_transition_of_first_order_gives_no_wrong_number() {
    let potts = ModelSpec { q: Some(10), leave: Some(4.0), enter: Some(0.1), ..ModelSpec::new("dilute-potts", 1.38) };
    let model = potts.on(&Graph::torus(&[12, 12, 12]).unwrap()).unwrap();
    for chains in [1, 2] {
        let options = RunOptions { warmup: Some(300), chains: Some(chains), ..observing("edge_cosine", 1000) };
        let run = model.run(&options).unwrap();
        assert!(run["edge_cosine"].error.is_none() && run.warmup == 300, "{run:?}");
        assert!(run.warnings.iter().any(|warning| warning.contains("--update tempering")), "{run:?}");
    }
}

#[test]
fn a_given_warm_up_is_obeyed() {
    let model = on(1, 6.0).on(&grid(9, |_| 1.0, |_| -1.0)).unwrap();
    let untouched = model.sample_with(1, &ChainOptions { warmup: Some(0), ..ChainOptions::default() }).unwrap();
    assert_eq!(untouched.vertex_spins().iter().sum::<f64>(), 63.0);
}

#[test]
fn many_chains_with_no_warm_up_give_no_error() {
    let model = Rotors::xy(&Graph::torus(&[16, 16]).unwrap(), 1.1199).unwrap();
    let error = |warmup| {
        let options = RunOptions { warmup: Some(warmup), chains: Some(40), ..observing("edge_cosine", 200) };
        model.run(&options).unwrap()["edge_cosine"].error
    };
    assert!(error(0).is_none() && error(60).is_some());
}

#[test]
fn tempering_has_the_law_of_each_kind_of_spins_and_resumes() {
    let graph = Graph::from_edges([(0, 1, 0.8), (1, 2, 0.5), (2, 0, 1.9), (2, 3, 0.3), (3, 3, 1.0)]).unwrap();
    for name in ["villain", "xy", "on", "sphere", "dilute-potts"] {
        let model = ModelSpec::new(name, 2.0).on(&graph).unwrap();
        let [auto, tempering] = [Update::Auto, Update::Tempering]
            .map(|update| model.run(&RunOptions { update, ..observing("edge_cosine", 10_000) }).unwrap());
        crate::assert_agree(auto["edge_cosine"], tempering["edge_cosine"]);

        let mut chain = model.chain(Start::Hot(Key::new(1)), Update::Tempering).unwrap();
        (0..5).for_each(|step| chain.step(Key::new(step)));
        let mut copy = model.chain(Start::Saved(&chain.save()), Update::Tempering).unwrap();
        (5..10).for_each(|step| [&mut chain, &mut copy].into_iter().for_each(|own| own.step(Key::new(step))));
        assert_eq!(chain.save(), copy.save());
    }
}
