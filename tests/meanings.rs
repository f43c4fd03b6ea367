//! Numbers mean what their names say, or are refused.

use crate::{assert_agree, assert_near, observing};
use cablefield::*;

/// A named graph with these faces or vertices held, in this order.
fn holding(name: &str, held: &[(&str, f64)]) -> Graph {
    let graph = Graph::named(name).unwrap();
    let vertices =
        held.iter().flat_map(|&(place, value)| graph.select(place).unwrap().into_iter().map(move |v| (v, value)));
    graph.with_boundary(vertices).unwrap()
}

#[test]
fn a_crossing_does_not_depend_on_who_holds_the_corners() {
    let gap = 1.2533;
    let mut faces = [("left", gap), ("right", gap), ("top", -gap), ("bottom", -gap), ("front", 0.0), ("back", -gap)];
    for (name, count) in [("box:6x6x6", 6), ("box:17x17", 4)] {
        let mut crossing = |by_name: bool| {
            faces[..count].reverse();
            let graph = holding(name, &faces[..count]);
            let side = |face| {
                if by_name { graph.select(face).unwrap().into_iter().map(Point::from).collect() } else { vec![] }
            };
            let options = RunOptions { from: side("left"), to: side("right"), ..observing("crossing", 2000) };
            let run = Gff::new(&graph, 1.0).unwrap().run(&options).unwrap();
            assert!(run.conventions[0].contains("at -1.2533") && run.conventions[0].contains("named last"));
            run["crossing"]
        };
        let found = [false, false, true, true].map(&mut crossing);
        found[1..].iter().for_each(|&other| assert_agree(found[0], other));
        if count == 4 {
            assert_near(found[0], 1.0 / 16.0);
        }
    }
}

#[test]
fn the_identities_are_given_where_they_hold_and_refused_elsewhere() {
    let run = |model: &str, held: &[(&str, f64)], options: RunOptions| {
        ModelSpec::new(model, 1.0).on(&holding("grid:5x5", held)).unwrap().run(&options)
    };
    let between = |names| RunOptions { from: vec![7.into()], ..observing(names, 3000) };
    for model in ["villain", "xy", "on"] {
        let refused = [
            run(model, &[("left", 0.0), ("right", 3.0)], observing("cos_connected", 1)),
            run(model, &[("left", 0.0), ("right", 1.6)], observing("cos_ratio", 1)),
            run(model, &[("left", 0.0)], between("cos_connected")),
        ];
        assert!(refused.into_iter().all(|run| run.unwrap_err().to_string().contains("fails here")));
        let given = [
            run(model, &[("left", 2.0), ("right", 3.5)], observing("cos cos_connected", 3000)),
            run(model, &[("outer", 1.0), ("0,0", -2.0)], observing("cos cos_connected", 3000)),
            run(model, &[("4,4", 1.0)], between("cos cos_connected")),
        ];
        given.map(Result::unwrap).iter().for_each(|run| assert_agree(run["cos"], run["cos_connected"]));
    }
    assert!(run("villain", &[("left", 0.0), ("right", 0.8)], observing("cos2_ratio", 1)).is_err());
    let near = run("villain", &[("left", 0.0), ("right", 0.7)], observing("cos2 cos2_connected", 5000)).unwrap();
    assert_agree(near["cos2"], near["cos2_connected"]);
}

#[test]
fn angles_are_relative_to_the_nearest_boundary_vertex() {
    let options = observing("cos connected", 3000);
    for model in ["villain", "xy", "sphere", "dilute-potts"] {
        let options = if model == "dilute-potts" { observing("connected", 3000) } else { options.clone() };
        let run =
            |held: &[(&str, f64)]| ModelSpec::new(model, 0.8).on(&holding("box:7x7", held)).unwrap().run(&options);
        let [plain, marked] = [run(&[("all", 2.0)]), run(&[("all", 2.0), ("0,0", 1.0)])].map(Result::unwrap);
        plain.observables.iter().for_each(|(key, &estimate)| assert_agree(estimate, marked[key.as_str()]));
        assert!(marked.conventions[0].contains("'0,3', the boundary vertex nearest to x"), "{marked}");
    }
    // From the end of a path that is held at both, the mean angle is the harmonic one.
    let path = Villain::new(&holding("path:5", &[("0", 0.0), ("4", 1.0)]), 100.0).unwrap();
    let run = path.run(&RunOptions { at: Some(3.into()), ..observing("sin", 1000) }).unwrap();
    assert_near(run["sin"], -0.25f64.sin() * (-0.75f64 / 200.0).exp());

    let pole = Graph::named("path:3").unwrap().with_boundary([(0, Held::Spin([0.0, 0.0, 1.0].into()))]).unwrap();
    let inside = RunOptions { at: Some(pole.point(1, 0.5).unwrap()), ..observing("cos cos_connected", 3000) };
    let run = Vectors::sphere(&pole, 2.0, 3).unwrap().run(&inside).unwrap();
    run.observables.values().for_each(|&estimate| assert_near(estimate, (-0.75f64).exp()));
}

#[test]
fn self_loops_are_no_edges_between_spins() {
    for (model, names) in [("xy", "edge_cosine helicity_modulus"), ("villain", "edge_cosine helicity_modulus")] {
        let run =
            |name| ModelSpec::new(model, 0.8).on(&holding(name, &[])).unwrap().run(&observing(names, 5000)).unwrap();
        let [flat, thin] = ["torus:4x4", "torus:4x1x4"].map(run);
        assert!(flat.observables.keys().eq(thin.observables.keys()));
        flat.observables.iter().for_each(|(key, &estimate)| assert_agree(estimate, thin[key.as_str()]));
    }
    // With one edge to a held colour, it is the magnetisation at the other end.
    let looped = Graph::from_edges([(0, 1, 1.0), (1, 1, 1.0)]).unwrap().with_boundary([(0, 1.0)]).unwrap();
    let options = RunOptions { at: Some(1.into()), ..observing("edge_cosine magnetisation", 300) };
    let run = Jumps::dilute_ising(&looped, 1.0, 1.0, 1.0).unwrap().run(&options).unwrap();
    assert!((run["edge_cosine"].mean - run["magnetisation"].mean).abs() < 1e-12, "{run}");
}

#[test]
fn unequal_axes_have_their_own_helicities() {
    let run = |name| Rotors::xy(&holding(name, &[]), 1.0).unwrap().run(&observing("helicity_modulus", 5000)).unwrap();
    let [wide, tall] = ["torus:4x8", "torus:8x4"].map(run);
    let [(0.0, short), (1.0, long)] = wide.array("helicity_modulus").unwrap()[..] else { panic!("{wide}") };
    assert!((wide["helicity_modulus"].mean - (short.mean + long.mean) / 2.0).abs() < 1e-12);
    assert!(short.z_score(long.mean) > 10.0 && wide.conventions[0].contains("mean over unequal axes"));
    assert_agree(short, tall["helicity_modulus(1)"]);
    assert_agree(long, tall["helicity_modulus(0)"]);
}

/// For the free field, ⟨cos(φ_x − φ_y)⟩ = exp(−R(x, y)/2).
#[test]
fn a_profile_on_a_lattice_is_along_its_axes() {
    let torus = holding("torus:8x8", &[]);
    let options = RunOptions { profile: true, from: vec![9.into()], ..observing("cos", 10_000) };
    let run = Gff::new(&torus, 1.0).unwrap().run(&options).unwrap();
    let profile = run.array("cos").unwrap();
    assert!(profile.len() == 4 && run.conventions[0].contains("along the axes"), "{run}");
    for (distance, estimate) in profile {
        assert_near(estimate, (-torus.resistance(0, distance as usize).unwrap() / 2.0).exp());
    }
}

#[test]
fn one_arm_counts_both_signs_and_says_so() {
    let model = Gff::new(&holding("box:9x9", &[]), 1.0).unwrap();
    let arm =
        |level| model.run(&RunOptions { radius: vec![2.0], level, ..observing("one_arm", 3000) }).unwrap()["one_arm"];
    let one = arm(Some(0.0));
    assert_agree(arm(None), Estimate { mean: 2.0 * one.mean, error: one.error.map(|error| 2.0 * error), ..one });
    assert!(OBSERVABLES.iter().any(|(name, help)| *name == "one_arm" && help.contains("twice")));
}
