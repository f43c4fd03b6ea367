//! Faces, and the parts of a field of angles: against the field's own mesh, and against their exact laws.

use crate::{assert_agree, assert_near, assert_passed, named, observing};
use cablefield::validate::{cycle_moment, irregular_graph, spin_wave_laws};
use cablefield::*;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

fn villain(graph: &Graph, beta: f64) -> Villain {
    Villain::new(graph, beta).unwrap()
}

/// A field with uniform angles, which has many vortices and needs no chain.
fn scrambled(model: &impl Model, seed: u64) -> Field {
    let angles = (0..model.graph().vertex_count()).map(|vertex| TAU * Key::new(seed).uniform(vertex as u64));
    model.extend(angles.collect(), seed).unwrap()
}

/// The rise of each edge, by unwrapping a mesh so fine that no step comes near π.
fn unwrapped_rises(field: &Field) -> Vec<f64> {
    let mut rises = vec![0.0; field.graph().edge_count()];
    let points = Vec::from_iter(field.refine(field.beta() / 16.0).unwrap().points());
    for step in points.windows(2) {
        let [(edge, _, from), (next_edge, _, to)] = [step[0], step[1]];
        if edge == next_edge {
            rises[edge] += wrap(to - from);
        }
    }
    rises
}

/// The turns of these rises round each face.
fn charges_of(graph: &Graph, rises: &[f64]) -> Vec<i32> {
    let faces = graph.faces().unwrap();
    let rise = |(edge, start)| rises[graph.edge_number(edge)] * if start == End::Tail { 1.0 } else { -1.0 };
    let turns = |face| faces.edges(face).into_iter().map(rise).sum::<f64>() / TAU;
    assert!((0..faces.count()).all(|face| (turns(face) - turns(face).round()).abs() < 1e-6));
    (0..faces.count()).map(|face| turns(face).round() as i32).collect()
}

/// φ_x = Σ ρ ∇G(x, ·)/ℓ.
fn spin_wave_at(graph: &Graph, rises: &[f64], x: Vertex) -> f64 {
    let green = graph.green_from(x, &Vec::from_iter((0..graph.vertex_count()).map(Point::Vertex))).unwrap();
    let term = |(edge, rise): (Edge, &f64)| {
        let [tail, head] = graph.ends(edge);
        rise * (green[head] - green[tail]) / graph.length(edge)
    };
    graph.edges().zip(rises).map(term).sum()
}

#[track_caller]
fn assert_parts_have_these_rises(field: &Field, rises: &[f64]) {
    let graph = field.graph();
    let angles = field.vertex_values();
    for ((edge, &winding), rise) in graph.edges().zip(field.windings().unwrap()).zip(rises) {
        let [tail, head] = graph.ends(edge);
        assert!((angles[head] - angles[tail] + TAU * f64::from(winding) - rise).abs() < 1e-6, "{graph}: {edge:?}");
    }
    if graph.faces().is_ok() {
        assert_eq!(field.vortices().unwrap(), charges_of(graph, rises), "{graph}");
    }
    for x in (0..angles.len()).step_by(angles.len().div_ceil(5)).filter(|_| field.model().has_spin_wave()) {
        let wave = spin_wave_at(graph, rises, x);
        assert!((field.spin_wave().unwrap()[x] - wave).abs() < 1e-6, "{graph}: {x}");
        assert!(wrap(wave + field.vortex_part().unwrap()[x] - angles[x]).abs() < 1e-6);
    }
}

#[test]
fn faces_are_the_unit_cycles_and_go_anticlockwise() {
    let lattices: [(&str, &[usize]); 12] = [
        ("box:4x6", &[3, 5]),
        ("torus:2x5", &[2, 5]),
        ("grid:3x1x4", &[2, 1, 3]),
        ("torus:3x4x5", &[3, 3, 4, 5]),
        ("grid:3x4x5", &[30 + 32 + 36]),
        ("torus:3x3x2x3", &[6, 3, 3, 2, 3]),
        ("cylinder:5x4", &[5, 3]),
        ("triangular:5x4", &[24]),
        ("triangular:3px4p", &[24]),
        ("triangular:5px4", &[30]),
        ("honeycomb:4px4p", &[8]),
        ("honeycomb:7x4p", &[10]),
    ];
    for (name, shape) in lattices {
        assert_eq!(named(name).faces().unwrap().shape(), shape, "{name}");
    }
    let hexagon = 1.5 * 3f64.sqrt();
    let patches = [("disc:6", 1.0), ("annulus:1x4", 1.0), ("annulus:4x6", 1.0), ("grid:3x4", 1.0)];
    for (name, area) in patches.into_iter().chain([("triangular:5x4", hexagon / 6.0), ("honeycomb:8x5", hexagon)]) {
        let graph = named(name);
        let faces = graph.faces().unwrap();
        let holes = usize::from(name.starts_with("annulus"));
        assert_eq!(faces.count() + holes, graph.edge_count() + 1 - graph.vertex_count(), "{name}");
        for face in 0..faces.count() {
            let corners = Vec::from_iter(faces.corners(face).into_iter().map(|own| graph.position(own).unwrap()));
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            let found: f64 = sides.map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0).sum();
            let mean = |axis: usize| corners.iter().map(|corner| corner[axis]).sum::<f64>() / corners.len() as f64;
            assert!((found - area).abs() < 1e-9, "{name}");
            assert!((0..2).all(|axis| (faces.center(face)[axis] - mean(axis)).abs() < 1e-9));
        }
    }
}

#[test]
fn what_has_no_faces_or_parts_says_what_does() {
    let square = |diagonals: &[[Vertex; 2]]| {
        let mut network = Network::new(4);
        for &[tail, head] in [[0, 1], [1, 2], [3, 2], [3, 0]].iter().chain(diagonals) {
            network.add_edge(tail, head, 1.0);
        }
        network.positions = Some(vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
        Graph::from_network(network).unwrap()
    };
    assert_eq!(square(&[[0, 2]]).faces().unwrap().count(), 2);
    let crossed = [square(&[[0, 2], [1, 3]]), square(&[[0, 1]]), square(&[[2, 2]])];
    for graph in crossed.into_iter().chain([named("cycle:5"), named("tree:2x3"), irregular_graph().unwrap()]) {
        let field = scrambled(&villain(&graph, 1.0), 1);
        assert!(field.vortices().unwrap_err().to_string().contains("honeycomb") && field.spin_wave().is_ok());
    }
    let square = named("box:3x3");
    let heights = Gff::new(&square, 1.0).unwrap();
    let xy = Rotors::xy(&square, 1.0).unwrap();
    assert!(scrambled(&heights, 1).windings().unwrap_err().to_string().contains("villain, xy and weight"));
    assert!(scrambled(&xy, 1).vortex_part().unwrap_err().to_string().contains("only villain"));
    assert!(xy.run(&observing("vortex_factor", 10)).unwrap_err().to_string().contains("only villain"));
    for name in ["cos0", "cos03", "cos+3", "cos1000001", "cos99999999999"] {
        assert!(xy.run(&observing(name, 10)).is_err(), "{name}");
    }
}

#[test]
fn the_parts_are_those_of_the_mesh_before_and_after() {
    let lattices = ["box:35x37", "torus:33x40", "torus:2x3", "grid:9x11x13", "torus:5x2x1x4", "grid:3x4x3x2"];
    let patches = ["disc:6", "annulus:2x6", "triangular:7x6", "honeycomb:8x7"];
    let periodic = ["grid:5px4", "grid:3x4px5", "grid:3px4x5p", "triangular:5px4p", "honeycomb:6px5"];
    let graphs = lattices.into_iter().chain(patches).chain(periodic).map(named).chain([irregular_graph().unwrap()]);
    for (graph, beta) in graphs.zip([0.7, 0.2, 0.02].into_iter().cycle()) {
        let asked_first = scrambled(&villain(&graph, beta), 1);
        asked_first.vortex_part().unwrap();
        asked_first.windings().unwrap();
        assert_parts_have_these_rises(&asked_first, &unwrapped_rises(&asked_first));

        let asked_last = scrambled(&villain(&graph, beta), 2);
        asked_last.clusters().unwrap().unions();
        assert_parts_have_these_rises(&asked_last, &unwrapped_rises(&asked_last));

        let xy = scrambled(&Rotors::xy(&graph, beta).unwrap(), 3);
        assert_parts_have_these_rises(&xy, &shortest_rises(&xy));
    }
}

fn shortest_rises(field: &Field) -> Vec<f64> {
    let ends = field.graph().edges().map(|edge| field.graph().ends(edge).map(|end| field.vertex_values()[end]));
    ends.map(|[tail, head]| wrap(head - tail)).collect()
}

#[test]
fn reflected_resampled_and_loaded_fields_have_the_parts_of_their_own_paths() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("field.npz");
    for name in ["torus:6x7", "annulus:2x5"] {
        let field = villain(&named(name), 0.3).sample(1).unwrap();
        let clusters = (0..30).map(|x| field.cluster(x).unwrap()).filter(|cluster| !cluster.touches_boundary());
        let cluster = clusters.max_by_key(|cluster| cluster.vertex_count()).unwrap();
        // The edges beside these vertices are drawn afresh from end to end.
        let vertices = field.reveal(&Vec::from_iter((0..30).step_by(3).map(Point::Vertex)), &[]).unwrap();
        let reflected = field.reflect(&cluster).unwrap();
        let twice = reflected.resample_outside(&reflected.cluster(20).unwrap(), 2).unwrap();
        let resampled = field.resample_outside(&vertices, 3).unwrap();
        for own in [reflected, twice, resampled, field] {
            own.save(&path).unwrap();
            let loaded = Field::load(&path).unwrap();
            assert_eq!(loaded.vortices(), own.vortices());
            assert_parts_have_these_rises(&own, &unwrapped_rises(&own));
            assert_parts_have_these_rises(&loaded, &unwrapped_rises(&loaded));
        }
    }
}

#[test]
fn threads_change_no_part() {
    for name in ["box:300x270", "torus:41x43x45"] {
        let model = villain(&named(name), 0.5);
        let [one, three] = [1, 3].map(|threads| {
            let field = scrambled(&model, 1);
            with_threads(threads, || (field.vortices().map(<[_]>::to_vec), field.spin_wave().map(<[_]>::to_vec)))
                .unwrap()
        });
        assert!(one == three);
        let field = scrambled(&model, 1);
        let rises = Vec::from_iter(model.graph().edges().map(|edge| field.rise(edge)));
        assert!(one.0.unwrap() == charges_of(model.graph(), &rises));
    }
}

#[test]
fn the_spin_wave_is_an_independent_free_field_whatever_the_boundary() {
    let free = irregular_graph().unwrap().without_boundary();
    let twisted = free.with_boundary([(0, 2.5), (4, -1.0), (5, PI)]).unwrap();
    for (graph, x) in [(free, 3), (twisted, 3), (named("box:5x4"), 9), (named("torus:3x4"), 6)] {
        for beta in [0.2, 2.0] {
            let own = |field: &Field| Ok(field.spin_wave()?.to_vec());
            assert_passed(&spin_wave_laws(&format!("{graph}, {beta}"), &villain(&graph, beta), x, 1, own).unwrap());
        }
    }
}

#[test]
fn the_shortest_arcs_in_place_of_the_bridges_are_caught() {
    let model = villain(&irregular_graph().unwrap(), 0.2);
    let planted = |field: &Field| {
        let rises = shortest_rises(field);
        Ok((0..6).map(|x| spin_wave_at(field.graph(), &rises, x)).collect())
    };
    assert!(spin_wave_laws("", &model, 3, 1, planted).unwrap().iter().all(|check| !check.passed));

    let square: Custom = Arc::new(|field| Ok(f64::from(charges_of(field.graph(), &shortest_rises(field))[0].pow(2))));
    let options = RunOptions { custom: vec![("square".into(), square)], ..observing("none", 50_000) };
    assert!(villain(&named("grid:3x3"), 0.6).run(&options).unwrap()["square"].z_score(0.078_272_0) < -6.0);
}

/// Whether two faces are this many steps apart, by their centres.
fn are_apart(graph: &Graph, faces: &Faces, pair: [usize; 2], steps: f64) -> bool {
    let [a, b] = pair.map(|face| faces.center(face));
    let gaps = (0..a.len()).map(|axis| (a[axis] - b[axis]).abs());
    let Some(lattice) = graph.lattice() else { return (gaps.sum::<f64>() - steps).abs() < 1e-9 };
    let shorter = |(gap, &side): (f64, &usize)| if lattice.is_periodic() { gap.min(side as f64 - gap) } else { gap };
    let gaps = Vec::from_iter(gaps.zip(lattice.sides()).map(shorter));
    gaps.iter().sum::<f64>() == steps && (0..a.len()).any(|axis| a[axis].fract() == 0.5 && gaps[axis] == steps)
}

#[test]
fn the_correlation_of_the_charges_is_the_mean_over_all_pairs() {
    for name in ["grid:4x6", "torus:5x7", "grid:3x4x5", "torus:5x5x5", "disc:4"] {
        let graph = named(name);
        let faces = graph.faces().unwrap();
        let all = (0..faces.count()).flat_map(|a| (0..faces.count()).map(move |b| [a, b]));
        let all = Vec::from_iter(all);
        let pairs = [0.0, 1.0, 2.0, 3.0]
            .map(|steps| Vec::from_iter(all.iter().copied().filter(|&pair| are_apart(&graph, &faces, pair, steps))));
        let pairs = Vec::from_iter(pairs.into_iter().filter(|own| !own.is_empty()));
        let count = pairs.len();
        let by_pairs = CustomArray::new("pairs", &[count], move |field| {
            let charges = field.vortices()?;
            let total = |own: &[[usize; 2]]| own.iter().map(|&[a, b]| f64::from(charges[a] * charges[b])).sum::<f64>();
            Ok(pairs.iter().map(|own| total(own) / own.len() as f64).collect())
        });
        let options = RunOptions {
            custom_arrays: vec![by_pairs],
            radius: vec![3.0, 0.0, 1.0, 2.0, 1e300],
            warmup: Some(10),
            ..observing("vortex_correlation", 20)
        };
        let run = villain(&graph, 0.3).run(&options).unwrap();
        assert_eq!(run.observables.len(), 2 * count, "{name}");
        for steps in 0..count {
            assert!((run.observables[steps].mean - run.observables[count + steps].mean).abs() < 1e-12, "{name}: {run}");
        }
    }
}

#[test]
fn higher_cosines_and_the_vortex_factor_have_their_closed_forms_on_a_cycle() {
    let cycle = named("cycle:8");
    let beta = 1.6;
    let model = villain(&cycle, beta);
    for (x, distance) in [(3.into(), 3.0), (cycle.point(0, 0.5).unwrap(), 0.5)] {
        let moment = |k: f64| cycle_moment(k, distance / beta, 8.0 / beta);
        let free = (-distance * (8.0 - distance) / 8.0 / (2.0 * beta)).exp();
        for estimator in [Estimators::Plain, Estimators::Auto] {
            let options =
                RunOptions { map: estimator == Estimators::Plain, ..observing("cos3 cos4 vortex_factor", 20_000) };
            let run = model.run(&RunOptions { from: vec![0.into()], at: Some(x), estimator, ..options }).unwrap();
            assert_near(run["cos3"], moment(3.0));
            assert_near(run["cos4"], moment(4.0));
            assert_near(run["vortex_factor"], moment(1.0) / free);
        }
    }
}

#[test]
fn the_vortex_factor_times_the_free_fields_is_the_correlation() {
    let turned = named("box:6x7");
    let turned = turned.with_boundary(turned.boundary().iter().map(|&(vertex, _)| (vertex, 2.0))).unwrap();
    for (graph, from) in [(turned, None), (named("torus:5x6"), Some(0)), (named("disc:3"), None)] {
        let model = villain(&graph, 0.55);
        let x = graph.center();
        let green = |x, y| graph.green(x, y).unwrap();
        let resistance = from.map_or(green(x, x), |y| green(x, x) + green(y, y) - 2.0 * green(x, y));
        let from = Vec::from_iter(from.map(Point::Vertex));
        let options = RunOptions { from, map: true, ..observing("vortex_factor cos cos3", 5000) };
        let run = model.run(&options).unwrap();
        let free = (-resistance / (2.0 * 0.55)).exp();
        let cos = run["cos"];
        assert_agree(
            Estimate { mean: cos.mean / free, error: cos.error.map(|own| own / free), ..cos },
            run["vortex_factor"],
        );

        for profile in [false, true] {
            let options = RunOptions { profile, map: profile, ..options.clone() };
            let plain = model.run(&options).unwrap();
            let better = model.run(&RunOptions { estimator: Estimators::Auto, seed: Some(2), ..options }).unwrap();
            plain.observables.iter().for_each(|(key, &estimate)| assert_agree(estimate, better[key]));
        }
    }
}

#[test]
fn higher_cosines_of_heights_and_vectors_are_translated_too() {
    let torus = named("torus:4x4");
    let between =
        |estimator| RunOptions { from: vec![0.into()], at: Some(1.into()), estimator, ..observing("cos3", 5000) };
    let gff = Gff::new(&torus, 2.0).unwrap().run(&between(Estimators::Auto)).unwrap();
    assert_near(gff["cos3"], (-9.0 * torus.resistance(0, 1).unwrap() / 4.0).exp());
    let vectors = Vectors::on(&torus, 2.0, 2).unwrap().run(&between(Estimators::Auto)).unwrap();
    assert_agree(vectors["cos3"], Rotors::xy(&torus, 2.0).unwrap().run(&between(Estimators::Plain)).unwrap()["cos3"]);
}

#[test]
fn the_analogy_has_both_factors_and_on_a_free_grid_both_sides_of_the_duality() {
    let small = analogy(&named("grid:3x3"), 0.6, &observing("none", 20_000)).unwrap();
    assert_near(small.height_variance.unwrap(), 0.084_400_9);
    let at_the_rim = RunOptions { at: Some(32.into()), ..observing("none", 10_000) };
    let oblong = analogy(&named("grid:7x5"), 0.55, &at_the_rim).unwrap();
    assert_eq!(oblong.dual_at.as_deref(), Some("6,3"));
    for row in [small, oblong] {
        assert_agree(row.product.unwrap(), row.cos);
        assert_near(row.dual_sum.unwrap(), row.dual_green.unwrap());
        assert!(row.vortex_variance.unwrap().z_score(0.0) > 10.0);
    }
    let cold = analogy(&named("grid:4x4"), 4.0, &observing("none", 4000)).unwrap();
    assert_near(cold.dual_sum.unwrap(), cold.dual_green.unwrap());
    for name in ["box:4x4", "torus:4x4", "cylinder:4x4", "grid:3x3x3", "path:4"] {
        assert_eq!(analogy(&named(name), 1.0, &observing("none", 10)).unwrap().dual_sum, None, "{name}");
    }
}
