//! The default update at every temperature, and the observables, against exact values and each other.

use crate::{assert_agree, assert_near, observing};
use cablefield::validate::{cycle_moment, in_first_passage_set};
use cablefield::*;
use std::f64::consts::{FRAC_2_PI, PI, TAU};

fn run(graph: &Graph, beta: f64, options: RunOptions) -> Run {
    Villain::new(graph, beta).unwrap().run(&options).unwrap()
}

#[test]
fn a_box_is_right_from_hot_to_cold() {
    let graph = Graph::named("box:9x9").unwrap();
    let green = graph.green(graph.center(), graph.center()).unwrap();
    assert_near(run(&graph, 0.01, observing("cos", 20_000))["cos"], 0.0);
    for beta in [0.3, 0.75, 1.5] {
        // No closed form is known here. Wolff's update shares only the bond rule with the default.
        let [auto, wolff] = [Update::Auto, Update::Wolff]
            .map(|update| run(&graph, beta, RunOptions { update, ..observing("cos edge_cosine", 30_000) }));
        ["cos", "edge_cosine"].into_iter().for_each(|name| assert_agree(auto[name], wolff[name]));
    }
    for beta in [5.0, 100.0, 1e4, 1e6] {
        let run = run(&graph, beta, observing("cos cos2", 20_000));
        assert_near(run["cos"], (-green / (2.0 * beta)).exp());
        assert_near(run["cos2"], (-2.0 * green / beta).exp());
    }
}

/// On this torus a cluster is completed by the bonds of a sweep once it has 16 of the 1024 vertices.
#[test]
fn wolffs_large_clusters_have_the_published_susceptibility() {
    let options = RunOptions { update: Update::Wolff, ..observing("susceptibility", 40_000) };
    let run = Rotors::xy(&Graph::torus(&[32, 32]).unwrap(), 1.1199).unwrap().run(&options).unwrap();
    assert_agree(run["susceptibility"], Estimate { mean: 452.114, error: Some(0.031), ..run["susceptibility"] });
}

#[test]
fn hot_starts_find_the_winding_sectors() {
    for (sites, beta) in [(9, 1e6), (40, 100.0), (60, 5.0), (200, 20.0)] {
        let (cycle, x) = (Graph::torus(&[sites]).unwrap(), sites / 2);
        let options =
            RunOptions { at: Some(x.into()), from: vec![0.into()], chains: Some(6), ..observing("cos", 6000) };
        assert_near(run(&cycle, beta, options)["cos"], cycle_moment(1.0, x as f64 / beta, sites as f64 / beta));
    }
    for (torus, beta) in [(Graph::torus(&[4, 4]).unwrap(), 1e6), (Graph::torus(&[12, 12]).unwrap(), 100.0)] {
        let spin_waves =
            (0..torus.vertex_count()).map(|x| (-torus.resistance(0, x).unwrap() / (2.0 * beta)).exp()).sum();
        assert_near(
            run(&torus, beta, RunOptions { chains: Some(8), ..observing("susceptibility", 2000) })["susceptibility"],
            spin_waves,
        );
    }
}

#[test]
fn unequal_boundary_values_share_their_sectors() {
    #[expect(clippy::approx_constant, reason = "just short of π, the two sectors have unequal weights")]
    for (beta, end) in [(0.5, PI), (1e6, PI), (2.0, 2.9), (200.0, 3.14)] {
        let path = Graph::grid(&[5]).unwrap().with_boundary([(0, 0.0), (4, end)]).unwrap();
        let run = run(&path, beta, RunOptions { at: Some(1.into()), ..observing("cos sin", 20_000) });
        let rises = || {
            (-6..6)
                .map(|n| end + TAU * f64::from(n))
                .map(|rise| (rise / 4.0, (-beta * (rise * rise - end * end) / 8.0).exp()))
        };
        let mean = |f: fn(f64) -> f64| {
            (-0.375 / beta).exp() * rises().map(|(angle, weight)| weight * f(angle)).sum::<f64>()
                / rises().map(|rise| rise.1).sum::<f64>()
        };
        assert_near(run["cos"], mean(f64::cos));
        assert_near(run["sin"], mean(f64::sin));
    }
    let annulus = Graph::named("annulus:2x7").unwrap();
    let annulus =
        annulus.with_boundary(annulus.select("inner").unwrap().into_iter().map(|vertex| (vertex, PI))).unwrap();
    let run = run(&annulus, 1e4, RunOptions { chains: Some(6), ..observing("sin cos", 1500) });
    assert_near(run["sin"], 0.0);
    assert_near(
        run["cos"],
        // The nearest boundary is the inner one.
        (annulus.harmonic(annulus.center()).unwrap() - PI).cos()
            * (-annulus.green(annulus.center(), annulus.center()).unwrap() / 2e4).exp(),
    );
}

#[test]
fn a_network_over_six_decades_is_right() {
    let lengths = [1e-4, 0.8, 1e-3, 1.5, 1e-5, 0.03, 1.1];
    let cycle = (0..7).map(|k| (k, (k + 1) % 7, lengths[k]));
    let graph = Graph::from_edges(cycle.chain([(3, 7, 10.0), (7, 8, 1e-5), (4, 9, 0.2)]))
        .unwrap()
        .with_boundary([(0, 0.0)])
        .unwrap();
    for beta in [1.0, 300.0] {
        let on_cycle =
            |x: usize| cycle_moment(1.0, lengths[..x].iter().sum::<f64>() / beta, lengths.iter().sum::<f64>() / beta);
        for (x, exact) in [(1, on_cycle(1)), (5, on_cycle(5)), (8, on_cycle(3) * (-5.000005 / beta).exp())] {
            assert_near(run(&graph, beta, RunOptions { at: Some(x.into()), ..observing("cos", 30_000) })["cos"], exact);
        }
    }
}

#[test]
fn the_observables_of_a_cycle_have_their_closed_forms() {
    let (sites, beta) = (8.0, 1.3);
    let run = run(
        &Graph::torus(&[8]).unwrap(),
        beta,
        observing("susceptibility correlation_length helicity_modulus edge_cosine", 100_000),
    );
    let at =
        |k: f64| (0..8).map(f64::from).map(|x| cycle_moment(1.0, x / beta, sites / beta) * (k * x).cos()).sum::<f64>();
    assert_near(run["susceptibility"], at(0.0));
    assert_near(run["edge_cosine"], cycle_moment(1.0, 1.0 / beta, sites / beta));
    assert_near(run["correlation_length"], (at(0.0) / at(TAU / sites) - 1.0).sqrt() / (2.0 * (PI / sites).sin()));
    // The free energy of a twist φ is −ln p_T(φ).
    let free_energy = |twist: f64| -log_circle_kernel(sites / beta, twist);
    assert_near(run["helicity_modulus"], sites * 2.0 * (free_energy(1e-3) - free_energy(0.0)) / 1e-6);
}

#[test]
fn binder_and_vortices_have_their_closed_forms() {
    assert_near(run(&Graph::torus(&[3, 4]).unwrap(), 0.01, observing("binder", 50_000))["binder"], 2.0 - 1.0 / 12.0);
    // The winding of one free plaquette is a discrete Gaussian.
    let weights = || (-9..=9).map(f64::from).map(|n| (n.abs(), (-(TAU * n).powi(2) * 0.3 / 8.0).exp()));
    let exact =
        weights().map(|(size, weight)| size * weight).sum::<f64>() / weights().map(|entry| entry.1).sum::<f64>();
    for sides in [&[2, 2][..], &[2, 1, 2]] {
        let density = run(&Graph::grid(sides).unwrap(), 0.3, observing("vortex_density", 50_000))["vortex_density"];
        assert_near(density, exact);
    }
    // In the heat the angles are independent, and a third of the shortest arcs round a plaquette wind.
    for name in ["torus:37x41", "grid:11x12x13"] {
        let run = Rotors::xy(&Graph::named(name).unwrap(), 1e-6).unwrap().run(&observing("vortex_density", 1000));
        assert_near(run.unwrap()["vortex_density"], 1.0 / 3.0);
    }
}

#[test]
fn the_observables_of_free_field_sets_have_their_closed_forms() {
    let path = Graph::grid(&[5]).unwrap().with_boundary([(0, 0.0)]).unwrap();
    let gff = |options: RunOptions| Gff::new(&path, 1.0).unwrap().run(&options).unwrap();
    let integral = |f: &dyn Fn(f64) -> f64| (0..40_000).map(|k| f((f64::from(k) + 0.5) / 1e4) / 1e4).sum::<f64>();
    let joined = |x: f64, y: f64| FRAC_2_PI * (x.min(y) / x.max(y)).sqrt().asin();
    let above = gff(RunOptions {
        level: Some(-1.0),
        at: Some(3.into()),
        ..observing("first_passage_length connected cos", 30_000)
    });
    assert_near(above["first_passage_length"], integral(&|x| in_first_passage_set(1.0, x)));
    assert_near(above["connected"], in_first_passage_set(1.0, 3.0));
    assert_near(above["cos"], (-1.5f64).exp());
    let signs =
        gff(RunOptions { at: Some(1.into()), radius: vec![1.5, 3.0], ..observing("cluster_size one_arm", 30_000) });
    assert_near(signs["cluster_size"], integral(&|y| joined(1.0, y)));
    assert_near(signs["one_arm(1.5)"], joined(1.0, 2.5));
    assert_near(signs["one_arm(3)"], joined(1.0, 4.0));
    let between = gff(RunOptions {
        from: vec![2.into()],
        to: vec![4.into(), path.point(3, 0.5).unwrap()],
        at: Some(4.into()),
        ..observing("crossing connected", 30_000)
    });
    assert_near(between["crossing"], joined(2.0, 3.5));
    assert_near(between["connected"], joined(2.0, 4.0));
}

#[test]
fn profiles_and_maps_on_a_tree_are_the_free_fields() {
    let tree = Graph::named("tree:2x3").unwrap().with_boundary([(0, 0.0)]).unwrap();
    let run = run(&tree, 2.0, RunOptions { profile: true, map: true, ..observing("cos cos2_connected", 20_000) });
    for distance in [1.0f64, 2.0, 3.0] {
        assert_near(run[format!("cos({distance})").as_str()], (-distance / 4.0).exp());
        assert_near(run[format!("cos2_connected({distance})").as_str()], (-distance).exp());
    }
    let map = &run.maps["cos"];
    for x in 0..tree.vertex_count() {
        let estimate = Estimate { mean: map.mean[x], error: map.error.as_ref().map(|error| error[x]), ..run["cos(1)"] };
        assert_near(estimate, (-tree.distance(0, x).unwrap() / 4.0).exp());
    }
}

/// A map is worked out for all vertices at once, and an estimate point by point.
#[test]
fn a_map_has_the_estimate_of_each_point() {
    let graph = Graph::named("box:5x6").unwrap();
    let cases = [
        (
            ModelSpec::new("villain", 0.9),
            "cos sin cos2 connected cos_connected doubly_connected cos2_connected two_valued",
        ),
        (ModelSpec::new("gff", 0.9), "cos sin cos2 two_valued"),
        (ModelSpec::new("sphere", 1.5), "cos cos_connected"),
        (ModelSpec { n: Some(2), ..ModelSpec::new("on", 1.5) }, "cos sin cos2_connected"),
        (ModelSpec::new("dilute-potts", 0.9), "magnetisation connected"),
    ];
    for ((spec, names), from) in cases.iter().flat_map(|case| [vec![], vec![8.into()]].map(|from| (case, from))) {
        // Between two points the identities need a graph with no boundary.
        let graph = if from.is_empty() { graph.clone() } else { graph.without_boundary() };
        let options = RunOptions { at: Some(15.into()), from, map: true, ..observing(names, 300) };
        let run = spec.on(&graph).unwrap().run(&options).unwrap();
        assert!(names.split(' ').all(|name| (run.maps[name].mean[15] - run[name].mean).abs() < 1e-12), "{run:?}");
    }
}

#[test]
fn the_analogy_is_an_inequality_that_closes_in_the_cold() {
    let (graph, options) = (Graph::named("box:7x7").unwrap(), observing("none", 6000));
    let hot = analogy(&graph, 0.4, &options).unwrap();
    assert!(hot.cos.z_score(hot.gff_cos) < -5.0 && hot.vortex_density.unwrap().mean > 0.01);
    let cold = analogy(&graph, 2.5, &options).unwrap();
    assert_near(cold.cos2, cold.gff_cos2);
    assert_agree(cold.length, cold.gff_length);
}

#[test]
fn threads_and_observing_change_no_number() {
    let model = Villain::new(&Graph::named("torus:270x250").unwrap(), 1.1).unwrap();
    let options = |names| RunOptions {
        warmup: Some(3),
        from: vec![0.into()],
        at: Some(7.into()),
        chains: Some(1),
        ..observing(names, 4)
    };
    let runs = [1, 2, 7].map(|threads| {
        with_threads(threads, || model.run(&options("edge_cosine susceptibility connected")).unwrap()).unwrap()
    });
    assert!(runs.iter().all(|run| *run == runs[0]));
    assert_eq!(model.run(&options("edge_cosine")).unwrap()["edge_cosine"], runs[0]["edge_cosine"]);
}
