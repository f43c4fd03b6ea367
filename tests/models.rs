//! The vertex laws of the models other than Villain and the plain free field.

use crate::{assert_agree, assert_near, named, observing};
use cablefield::statistics::{THRESHOLD, chi_square};
use cablefield::*;
use std::f64::consts::PI;

fn spec(name: &str, beta: f64, n: Option<usize>) -> ModelSpec {
    ModelSpec { n, ..ModelSpec::new(name, beta) }
}

#[track_caller]
fn assert_same_runs(first: &dyn Model, second: &dyn Model, options: &RunOptions) {
    let (first, second) = (first.run(options).unwrap(), second.run(options).unwrap());
    first.observables.iter().for_each(|(name, &estimate)| assert_agree(estimate, second[name]));
}

/// Hasenbusch, cond-mat/0502556, as others quote him.
#[test]
fn xy_has_its_published_values() {
    for (side, published) in [
        (16, [(133.011, 0.009), (0.72536, 7e-5), (0.79953, 1.7e-4)]),
        (32, [(452.114, 0.031), (0.70883, 7e-5), (0.79231, 1.8e-4)]),
    ] {
        let model = Rotors::xy(&Graph::torus(&[side, side]).unwrap(), 1.1199).unwrap();
        let run = model.run(&observing("susceptibility helicity_modulus correlation_length", 40_000)).unwrap();
        for ((estimate, (mean, error)), unit) in run.observables.values().zip(published).zip([1.0, 1.0, side as f64]) {
            assert_agree(*estimate, Estimate { mean: mean * unit, error: Some(error * unit), ..*estimate });
        }
    }
}

/// The published value is a limit. On 12³ the first correction is about 0.002.
#[test]
fn o4_has_its_critical_binder_ratio() {
    let run = Vectors::on(&named("torus:12x12x12"), 0.935856, 4).unwrap().run(&observing("binder", 20_000)).unwrap();
    assert!((run["binder"].mean.recip() - 0.9142).abs() < 0.005 && run["binder"].error.unwrap() < 0.002, "{run:?}");
}

#[test]
fn the_villain_weight_on_unit_edges_is_villain() {
    let weight = |angle: f64| log_circle_kernel(1.0, angle).exp();
    let table = Vec::from_iter((0..=200).map(|k| PI * f64::from(k) / 200.0).map(|angle| [angle, weight(angle)]));
    for (weight, name, names) in [
        (Weight::from_fn(weight), "box:7x7", "cos cos2 connected doubly_connected cos2_connected"),
        (Weight::from_table(&table), "torus:12x12", "susceptibility edge_cosine helicity_modulus binder"),
    ] {
        let own = Rotors::weighted(&named(name), 1.0, weight.unwrap()).unwrap();
        assert_same_runs(&own, &Villain::new(&named(name), 1.0).unwrap(), &observing(names, 30_000));
    }
}

#[test]
fn a_weight_with_no_double_bonds_refuses_them() {
    let plateau = Weight::from_fn(|angle| (-(angle.abs() - 2.0).max(0.0)).exp()).unwrap();
    let model = Rotors::weighted(&named("box:5x5"), 1.0, plateau).unwrap();
    assert!(model.run(&observing("doubly_connected", 10)).unwrap_err().to_string().contains("no double bonds"));
}

#[test]
fn two_components_are_xy_with_every_update() {
    for (name, names) in [
        ("box:7x7", "cos cos2 connected doubly_connected cluster_size"),
        ("torus:9x9", "susceptibility edge_cosine correlation_length"),
    ] {
        for update in [Update::Auto, Update::Clusters, Update::Wolff] {
            let options = RunOptions { update, ..observing(names, 10_000) };
            assert_same_runs(
                &Vectors::on(&named(name), 1.1, 2).unwrap(),
                &Rotors::xy(&named(name), 1.1).unwrap(),
                &options,
            );
        }
    }
}

#[test]
fn one_component_has_onsagers_energy() {
    for beta in [0.3_f64, 0.6] {
        let modulus = 2.0 * (2.0 * beta).sinh() / (2.0 * beta).cosh().powi(2);
        let mean = (0..20)
            .fold((1.0, (1.0 - modulus * modulus).sqrt()), |(a, b): (f64, f64), _| ((a + b) / 2.0, (a * b).sqrt()))
            .0;
        let exact = (1.0 + (2.0 * (2.0 * beta).tanh().powi(2) - 1.0) / mean) / (2.0 * (2.0 * beta).tanh());
        let run = Vectors::on(&named("torus:32x32"), beta, 1).unwrap().run(&observing("edge_cosine", 20_000)).unwrap();
        assert_near(run["edge_cosine"], exact);
    }
}

#[test]
fn correlation_is_connection_for_vectors_and_states() {
    let (boxed, torus) = (named("box:7x7"), named("torus:5x5"));
    for spec in [
        spec("on", 1.8, Some(1)).at(0.4),
        spec("on", 1.8, Some(3)),
        spec("on", 5.0, Some(9)),
        spec("sphere", 1.4, Some(3)),
        spec("dilute-ising", 0.8, None),
        spec("dilute-potts", 0.9, None),
    ] {
        let names = if spec.n.is_some() { "cos cos_connected" } else { "magnetisation connected" };
        let between = RunOptions { from: vec![0.into()], ..observing(names, 10_000) };
        for (graph, options) in [(&boxed, observing(names, 10_000)), (&torus, between)] {
            let run = spec.on(graph).unwrap().run(&options).unwrap();
            assert!(run.observables[0].mean > 0.05, "{run:?}");
            assert_agree(run.observables[0], run.observables[1]);
        }
    }
}

/// On a tree each edge is a free step, so the tabulated screen of a large even graph has an exact law too.
#[test]
fn spheres_on_a_tree_have_the_first_mode_of_their_kernel() {
    for (n, beta) in [(3, 0.3), (3, 2.0), (3, 300.0), (4, 1.0), (4, 20.0)] {
        let run = Vectors::sphere(&named("tree:2x6"), beta, n).unwrap().run(&observing("edge_cosine", 4000)).unwrap();
        assert_near(run["edge_cosine"], (-((n - 1) as f64) / (2.0 * beta)).exp());
    }
}

/// In the cold each free vertex has n − 1 Gaussian modes, and in the heat an edge is alone. What that leaves out is
/// smaller by a factor 1/β, or β².
#[test]
fn default_updates_are_right_in_the_heat_and_in_the_cold() {
    let table = Vec::from_iter((0..=400).map(|k| PI * f64::from(k) / 400.0).map(|angle| [angle, angle.cos().exp()]));
    let weight = ModelSpec { weight: Some(table), ..spec("weight", 1.0, None) };
    for spec in [
        spec("xy", 1.0, None),
        weight,
        spec("on", 1.0, Some(3)),
        spec("sphere", 1.0, Some(3)),
        spec("sphere", 1.0, Some(4)),
    ] {
        let (boxed, torus, n) = (named("box:9x9"), named("torus:8x8"), spec.n.unwrap_or(2) as f64);
        let run = |graph, beta, names| spec.at(beta).on(graph).unwrap().run(&observing(names, 3000)).unwrap();
        let (cold, center) = (run(&boxed, 1e4, "cos edge_cosine"), boxed.center());
        assert_near(cold["cos"], 1.0 - (n - 1.0) * boxed.green(center, center).unwrap() / 2e4);
        assert_near(cold["edge_cosine"], 1.0 - (n - 1.0) * 49.0 / 144.0 / 2e4);
        assert_near(run(&torus, 1e4, "edge_cosine")["edge_cosine"], 1.0 - (n - 1.0) * 63.0 / 128.0 / 2e4);
        let alone = if spec.model == "sphere" { 0.0 } else { 0.01 / n };
        assert_near(run(&torus, 0.01, "edge_cosine")["edge_cosine"], alone);
        assert_near(run(&boxed, 0.01, "cos")["cos"], 0.0);
    }
}

/// The chance of each state at `x`, by a sum over all states of all free vertices.
fn occupations(graph: &Graph, generator: &Generator, beta: f64, x: Vertex) -> Vec<f64> {
    let (law, count) = (generator.stationary(), generator.stationary().len());
    let kernels: Vec<_> =
        graph.edges().map(|edge| (graph.ends(edge), generator.transitions(graph.length(edge) / beta))).collect();
    let mut totals = vec![0.0; count];
    for code in 0..count.pow(graph.vertex_count() as u32) {
        let state = |vertex: usize| code / count.pow(vertex as u32) % count;
        if graph.boundary().iter().all(|&(vertex, value)| state(vertex) == value as usize) {
            let edges = kernels.iter().map(|([a, b], kernel)| kernel[state(*a) * count + state(*b)] / law[state(*b)]);
            totals[state(x)] +=
                edges.chain((0..graph.vertex_count()).map(|vertex| law[state(vertex)])).product::<f64>();
        }
    }
    totals.iter().map(|total| total / totals.iter().sum::<f64>()).collect()
}

#[test]
fn chains_agree_with_the_sum_over_all_states_at_every_temperature() {
    let ladder = [vec![-1.0, 1.0, 0.0], vec![1.1, -2.3, 1.2], vec![0.0, 1.1, -1.1]];
    let loops =
        Graph::from_edges([(0, 1, 0.8), (1, 2, 0.5), (1, 2, 2.0), (2, 2, 0.7), (2, 3, 1.9), (3, 0, 0.4)]).unwrap();
    for (graph, x) in [(named("torus:3x3"), 4), (loops.with_boundary([(0, 0.0), (3, 2.0)]).unwrap(), 2)] {
        for (beta, update) in
            [0.01, 0.7, 3.0, 1e4].into_iter().flat_map(|beta| [(beta, Update::Auto), (beta, Update::Clusters)])
        {
            let (general, dilute) = (Generator::new(&ladder).unwrap(), Generator::dilute(0, 2, 1.0, 1.1).unwrap());
            let models = [Jumps::new(&graph, beta, general.clone()), Jumps::dilute_potts(&graph, beta, 2, 1.0, 1.1)];
            for (model, generator) in models.into_iter().zip([general, dilute]) {
                let run = model
                    .unwrap()
                    .run(&RunOptions { at: Some(x.into()), update, ..observing("occupation", 20_000) })
                    .unwrap();
                // Clusters alone cannot leave a start where vertices 1 and 2 differ, and a run says so.
                let stalls = (beta, update) == (1e4, Update::Clusters) && !graph.boundary().is_empty();
                if stalls && run.warnings.iter().any(|warning| warning.contains("try --update auto")) {
                    assert!(run.observables.values().all(|estimate| estimate.error.is_none()));
                    continue;
                }
                for (estimate, exact) in run.observables.values().zip(occupations(&graph, &generator, beta, x)) {
                    if (0.01..0.99).contains(&exact) {
                        assert_near(*estimate, exact)
                    } else {
                        assert!((estimate.mean - exact).abs() < 0.005)
                    }
                }
            }
        }
    }
}

/// Along a free path the states are the stationary chain itself. This one is long enough for threads to share.
#[test]
fn the_edges_of_a_long_path_have_the_law_of_one_step() {
    let ladder = Generator::new(&[vec![-1.0, 1.0, 0.0], vec![1.1, -2.3, 1.2], vec![0.0, 0.7, -0.7]]).unwrap();
    let (edges, beta) = (140_000, 2.0);
    let chances = ladder.transitions(1.0 / beta);
    let law = Vec::from_iter((0..9).map(|pair| ladder.stationary()[pair / 3] * chances[pair]));
    for (other_length, update) in [(1.0, Update::Auto), (1.0, Update::Clusters), (3.0, Update::Auto)] {
        let path = Graph::from_edges((0..edges).map(|k| (k, k + 1, if k % 2 == 0 { 1.0 } else { other_length })));
        let model = Jumps::new(&path.unwrap(), beta, ladder.clone()).unwrap();
        let mut chain = model.chain(Start::Cold, update).unwrap();
        (0..150).for_each(|step| chain.step(Key::new(step)));
        let mut counts = [0; 9];
        chain.values().chunks_exact(20).for_each(|states| counts[(3.0 * states[0] + states[1]) as usize] += 1);
        assert!(chi_square(&counts, &law) > THRESHOLD, "{counts:?} with {update:?} and {other_length}");
    }
}

/// In the cold, a torus is all in one state, with the weight exp(−(rate of leaving it) × edges/β).
#[test]
fn a_cold_dilute_torus_visits_each_phase_and_a_box_keeps_its_colour() {
    let run = |name, beta, names| {
        Jumps::dilute_ising(&named(name), beta, 1.0, 1.0).unwrap().run(&observing(names, 20_000)).unwrap()
    };
    let vacant = (-128.0 / 1e4_f64).exp();
    assert_near(run("torus:8x8", 1e4, "occupation")["occupation(0)"], vacant / (vacant + 2.0));
    assert_near(run("torus:8x8", 0.01, "occupation")["occupation(0)"], 1.0 / 3.0);
    assert_eq!(run("box:9x9", 1e4, "magnetisation")["magnetisation"].mean, 1.0);
}

/// Two states that swap at rate 1 are Ising's, with tanh J = exp(−2/β). In the heat an edge is alone, up to J³.
#[test]
fn ising_and_a_chain_are_right_in_the_heat_and_in_the_cold() {
    let swap = Generator::new(&[vec![-1.0, 1.0], vec![1.0, -1.0]]).unwrap();
    let boxed = named("box:9x9").with_boundary(named("box:9x9").boundary().to_vec()).unwrap();
    for (graph, beta) in [boxed, named("torus:8x8")].iter().flat_map(|graph| [0.01, 1e4].map(|beta| (graph, beta))) {
        let models: [(Box<dyn Model>, f64); 2] = [
            (Box::new(Vectors::on(graph, beta, 1).unwrap()), f64::tanh(beta)),
            (Box::new(Jumps::new(graph, beta, swap.clone()).unwrap()), (-2.0 / beta).exp()),
        ];
        // The edges along the rim of the box join two held vertices.
        let held = if graph.boundary().is_empty() { 0.0 } else { 32.0 / 144.0 };
        for (model, alone) in models {
            let cosine = model.run(&observing("edge_cosine", 5000)).unwrap()["edge_cosine"];
            if beta < 1.0 { assert_near(cosine, held + (1.0 - held) * alone) } else { assert_eq!(cosine.mean, 1.0) }
        }
    }
}

#[test]
fn competing_phases_are_reported() {
    let run = Jumps::dilute_ising(&named("torus:256x256"), 8.5, 1.0, 1.73)
        .unwrap()
        .run(&RunOptions { warmup: Some(100), ..observing("edge_cosine", 300) })
        .unwrap();
    assert!(
        run["edge_cosine"].error.is_none() && run.warnings.iter().any(|warning| warning.contains("disagree")),
        "{run:?}"
    );
}

#[test]
fn a_massive_field_has_its_covariance_by_transforms_and_by_factoring() {
    let mass = 0.7_f64;
    let square = |x: Point| RunOptions {
        custom: vec![("square".into(), std::sync::Arc::new(move |field: &Field| Ok(field.at(x)?.powi(2))) as Custom)],
        ..observing("none", 50_000)
    };
    for cycle in [
        named("cycle:5"),
        Graph::from_edges([(0, 1, 2.0), (1, 0, 3.0)]).unwrap(),
        Graph::from_edges([(0, 0, 5.0)]).unwrap(),
    ] {
        for x in [0.into(), cycle.point(0, 0.4).unwrap()] {
            let run = Gff::massive(&cycle, 2.0, mass).unwrap().run(&square(x)).unwrap();
            assert_near(run["square"], 1.0 / (4.0 * mass * (2.5 * mass).tanh()));
        }
    }
    let boxed = named("box:7x6")
        .with_boundary(named("box:7x6").select("left").unwrap().into_iter().map(|vertex| (vertex, 2.0)))
        .unwrap();
    let [whole, halved] =
        [boxed.clone(), boxed.subdivide(2).unwrap()].map(|graph| Gff::massive(&graph, 1.0, mass).unwrap());
    assert_same_runs(&whole, &halved, &square(8.into()));
}

#[test]
fn every_chain_goes_on_from_where_it_was_saved_on_any_threads() {
    let torus = named("torus:300x250");
    // Unequal boundary values bring in the moves of single sites.
    let held_at = |values: [f64; 2]| torus.with_boundary([0, 40_000].into_iter().zip(values)).unwrap();
    for (spec, graph) in [
        (spec("xy", 3.0, None), &torus),
        (spec("on", 3.0, Some(3)), &torus),
        (spec("sphere", 1.0, Some(4)), &torus),
        (spec("dilute-potts", 1.0, None), &torus),
        (spec("on", 0.5, Some(1)), &held_at([0.0, PI])),
        (spec("integer-gff", 1.0, None), &held_at([0.0, 5.0])),
    ] {
        let model = spec.on(graph).unwrap();
        let mut chain = model.chain(Start::Hot(Key::new(1)), Update::Auto).unwrap();
        chain.step(Key::new(2));
        let mut copy = model.chain(Start::Saved(&chain.save()), Update::Auto).unwrap();
        with_threads(1, || chain.step(Key::new(3))).unwrap();
        with_threads(7, || copy.step(Key::new(3))).unwrap();
        assert!(chain.values() == copy.values(), "{}", spec.model);
    }
}
