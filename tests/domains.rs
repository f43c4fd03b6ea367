//! Cylinders, weighted lattices, periodic tilings, held points, arcs and λ: against the same graphs as lists of edges,
//! and against sums over currents.

use crate::{assert_agree, assert_near, model, named, observing};
use cablefield::*;
use std::f64::consts::{PI, TAU};

/// The graph with lengths over a decade.
fn disordered(name: &str) -> Graph {
    let graph = named(name);
    let lengths = (0..graph.edge_count() as u64).map(|edge| 0.3 * 10f64.powf(Key::new(5).uniform(edge)));
    graph.with_lengths(&Vec::from_iter(lengths)).unwrap()
}

/// The same vertices, edges and boundary as a network.
fn listed(graph: &Graph) -> Graph {
    let edges = graph.edges().map(|edge| (graph.ends(edge)[0], graph.ends(edge)[1], graph.length(edge)));
    Graph::from_edges(edges).unwrap().with_boundary(graph.given_boundary()).unwrap()
}

#[track_caller]
fn assert_close(a: f64, b: f64) {
    assert!((a - b).abs() <= 1e-10 * (1.0 + b.abs()), "{a} and {b}");
}

#[test]
fn a_lattice_has_the_laws_of_its_list_of_edges() {
    // The second has edges enough for a table of bonds along each axis.
    let graphs =
        [named("box:5px4"), named("cylinder:12x12").with_lengths(&[0.4, 2.5]).unwrap(), disordered("box:4x3px4")];
    for graph in &graphs {
        for (name, beta) in [("villain", 1.2), ("xy", 0.9), ("on", 1.0), ("gff", 1.0), ("integer-gff", 0.8)] {
            let options = observing("energy susceptibility", 1500);
            let [own, other] =
                [graph.clone(), listed(graph)].map(|graph| model(name, &graph, beta).run(&options).unwrap());
            for (key, &estimate) in &own.observables {
                assert_agree(estimate, other[key]);
            }
        }
        let options = RunOptions { at: Some(graph.center().into()), ..observing("cluster_size", 1500) };
        let [own, other] = [graph.clone(), listed(graph)].map(|graph| model("gff", &graph, 1.0).run(&options).unwrap());
        assert_agree(own["cluster_size"], other["cluster_size"]);
    }
}

#[test]
fn lengths_enter_distances_and_sets_and_leave_the_coordinates() -> Result<()> {
    for graph in [named("grid:40px30").with_lengths(&[0.05, 3.0])?, disordered("box:37x31p")] {
        let network = listed(&graph);
        let [own, other] = [&graph, &network].map(Graph::lengths);
        assert_eq!([own.min, own.median, own.max], [other.min, other.median, other.max]);
        assert_close(own.total, other.total);
        for (x, y) in [(3, 700), (41, 1100), (1150, 2000)] {
            let distance = |graph: &Graph| graph.distance(graph.point(x, 0.01)?, graph.point(y, 0.04)?);
            assert_close(distance(&graph)?, distance(&network)?);
        }
        let field = Gff::new(&graph, 1.0)?.sample(1)?;
        let set = field.cluster(graph.center())?;
        assert_close(set.length(), set.intervals().map(|part| part.to - part.from).sum());
        let ruler = Ruler::new(&graph, graph.center())?;
        let ends = set.boundary().map(|(point, _)| point).chain(set.vertices().map(Point::Vertex));
        let farthest = ends.map(|point| ruler.to(point)).fold(0.0, f64::max);
        assert!((farthest - 1e-12..=farthest + 0.5).contains(&set.radius(&ruler)));
        let middle = graph.point(0, graph.length(graph.edge(0)?) / 2.0)?;
        assert_eq!(graph.position(middle), Some(vec![0.5, 0.0]));
    }
    Ok(())
}

#[test]
fn a_graph_has_one_fingerprint_however_it_is_given() -> Result<()> {
    let fingerprint = |graph: Graph| graph.fingerprint_with_boundary();
    for (name, same) in [("grid:4px5p", "torus:4x5"), ("grid:4px5px3", "cylinder:4x5x3"), ("path:7p", "cycle:7")] {
        assert_eq!(fingerprint(named(name)), fingerprint(named(same)));
    }
    let grid = named("grid:4x4");
    assert_eq!(fingerprint(grid.with_lengths(&[1.0; 24])?), fingerprint(grid.clone()));
    let stretched = grid.with_lengths(&[1.0, 2.0])?;
    assert_eq!(fingerprint(grid.with_lengths(&stretched.edge_lengths())?), fingerprint(stretched.clone()));
    let others = [stretched, grid.with_lengths(&[2.0, 1.0])?, disordered("grid:4x4"), grid];
    let mut all =
        Vec::from_iter(["grid:4px4", "grid:4x4p", "torus:4x4"].map(named).into_iter().chain(others).map(fingerprint));
    all.sort_unstable();
    all.dedup();
    assert_eq!(all.len(), 7);
    for lengths in [&[][..], &[1.0; 3], &[1.0, 0.0], &[f64::NAN]] {
        assert!(named("grid:4x4").with_lengths(lengths).is_err());
    }
    for name in ["box:4px4p", "disc:4p", "cylinder:4", "honeycomb:5px4", "triangular:4x5p", "grid:px4"] {
        assert!(Graph::named(name).is_err(), "{name}");
    }
    assert!(Graph::named(&format!("annulus:{}x5", usize::MAX)).is_err());
    Ok(())
}

#[test]
fn a_periodic_tiling_looks_the_same_from_every_vertex() -> Result<()> {
    for (name, degree) in [("triangular:5px6p", 6), ("triangular:3px4p", 6), ("honeycomb:6px4p", 3)] {
        let graph = named(name);
        assert_eq!((2 * graph.edge_count(), graph.boundary_count()), (degree * graph.vertex_count(), 0));
        for edge in graph.edges() {
            let [x, y] = graph.chord(edge).unwrap();
            assert_close(x.hypot(y), 1.0);
        }
        let to_all = |x: Vertex| (0..graph.vertex_count()).map(|y| graph.resistance(x, y)).sum::<Result<f64>>();
        for x in [1, 7, graph.vertex_count() - 1] {
            assert_close(to_all(x)?, to_all(0)?);
        }
    }
    let tube = named("triangular:5px4");
    assert_eq!(tube.select("outer")?.len(), 10);
    assert!(tube.select("left").is_err());
    Ok(())
}

/// Υ = ⟨(Σ j over the periodic axis)²⟩/V on `cylinder:3x2`, where whole currents j with no divergence have the weight
/// Π `weight`(j, length). They are sums of the three plaquettes and the lower ring.
fn helicity_by_currents(graph: &Graph, weight: impl Fn(i32, f64) -> f64) -> f64 {
    const MOST: i32 = 7;
    let table = |length| Vec::from_iter((0..=3 * MOST).map(|current| weight(current, length)));
    let tables = Vec::from_iter(graph.edge_lengths().into_iter().map(table));
    let mut total = 0.0;
    let mut second_moment = 0.0;
    for code in 0..(2 * MOST + 1).pow(4) {
        let [a, b, c, ring] = [0, 1, 2, 3].map(|digit| code / (2 * MOST + 1).pow(digit) % (2 * MOST + 1) - MOST);
        let currents = [ring + a, -a, ring + b, -b, ring + c, -c, c - a, a - b, b - c];
        let own: f64 =
            tables.iter().zip(currents).map(|(table, current)| table[current.unsigned_abs() as usize]).product();
        total += own;
        second_moment += own * f64::from(3 * ring).powi(2);
    }
    second_moment / total / 6.0
}

#[test]
fn the_helicity_modulus_is_the_variance_of_the_currents_round_the_cylinder() -> Result<()> {
    // Warm enough for windings, without which Villain would have no error bar.
    let beta = 0.55;
    let gaussian = |current: i32, length: f64| (-f64::from(current * current) * length / (2.0 * beta)).exp();
    let bessel = |current: i32, length: f64| {
        let angles = (0..64).map(|step| TAU * f64::from(step) / 64.0);
        angles.map(|angle| (beta / length * angle.cos()).exp() * (f64::from(current) * angle).cos()).sum::<f64>()
    };
    let options = observing("helicity_modulus", 20_000);
    for graph in [named("cylinder:3x2"), named("cylinder:3x2").with_lengths(&[0.6, 2.0])?, disordered("cylinder:3x2")] {
        assert_near(
            Villain::new(&graph, beta)?.run(&options)?["helicity_modulus"],
            helicity_by_currents(&graph, gaussian),
        );
        assert_near(Rotors::xy(&graph, beta)?.run(&options)?["helicity_modulus"], helicity_by_currents(&graph, bessel));
    }
    Ok(())
}

#[test]
fn in_the_cold_the_helicity_modulus_is_beta_times_the_conductivity() -> Result<()> {
    // Along the first axis the lengths 1 and 3 are in series, and along the second 2 and 4 are side by side.
    let torus = named("torus:4x6");
    let length = |edge| match torus.lattice().unwrap().tail_and_axis(edge) {
        (tail, 0) => [1.0, 3.0][tail / 6 % 2],
        (tail, _) => [2.0, 4.0][tail / 6 % 2],
    };
    let graph = torus.with_lengths(&Vec::from_iter(torus.edges().map(length)))?;
    let run = Villain::new(&graph, 40.0)?.run(&observing("helicity_modulus", 200))?;
    assert_close(run["helicity_modulus(0)"].mean, 40.0 / 2.0);
    assert_close(run["helicity_modulus(1)"].mean, 40.0 * 3.0 / 8.0);
    for (name, conductivity) in [("triangular:5px6p", 3f64.sqrt()), ("honeycomb:8px4p", 3f64.sqrt().recip())] {
        let run = Villain::new(&named(name), 40.0)?.run(&observing("helicity_modulus", 200))?;
        assert_close(run["helicity_modulus(0)"].mean, 40.0 * conductivity);
        assert_close(run["helicity_modulus(1)"].mean, 40.0 * conductivity);
    }
    Ok(())
}

#[test]
fn a_torus_that_is_listed_with_its_positions_has_the_same_modulus_and_correlation_length() -> Result<()> {
    let torus = disordered("torus:4x3");
    let positions = (0..12).map(|vertex| [f64::from(vertex / 3), f64::from(vertex % 3)]).collect();
    let network = Network { positions: Some(positions), ..listed(&torus).network().unwrap().clone() };
    let tiling = Graph::from_network(network)?.with_periods([Some(4.0), Some(3.0)])?;
    for (name, beta) in [("villain", 0.7), ("xy", 1.0)] {
        let options = observing("helicity_modulus correlation_length", 6000);
        let [own, other] = [&torus, &tiling].map(|graph| model(name, graph, beta).run(&options).unwrap());
        for (key, &estimate) in &own.observables {
            assert_agree(estimate, other[key]);
        }
    }
    Ok(())
}

#[test]
fn waves_along_a_periodic_axis_have_their_exact_sizes() -> Result<()> {
    let mass = 0.4;
    let lengths = [0.5, 2.0];
    let torus = named("torus:8x8").with_lengths(&lengths)?;
    let run = Gff::massive(&torus, 1.0, mass)?.run(&observing("correlation_length", 8000))?;
    let leak: f64 = lengths.iter().map(|length| 2.0 * mass * (mass * length / 2.0).tanh()).sum();
    assert_near(run["correlation_length"], (mass / (mass * lengths[0]).sinh() / leak).sqrt());

    // On the triangular lattice, two of a vertex's six edges advance by 1 along a row, and four by ½.
    let run = Gff::massive(&named("triangular:8px6p"), 1.0, mass)?.run(&observing("correlation_length", 8000))?;
    let dispersion = 4.0 * (PI / 8.0).sin().powi(2) + 8.0 * (PI / 16.0).sin().powi(2);
    let ratio = dispersion / (mass.sinh() * 6.0 * (mass / 2.0).tanh());
    assert_near(run["correlation_length"], ratio.sqrt() / (2.0 * (PI / 8.0).sin()));
    assert_eq!([run.side, named("honeycomb:10px4").side()], [Some(8), Some(10)]);

    for graph in [torus, disordered("torus:6x6"), disordered("cylinder:6x6")] {
        let model = Gff::new(&graph, 1.0)?;
        let run = model.run(&observing("structure_factor", 4000))?;
        let side = graph.lattice().unwrap().sides()[0];
        let all = Vec::from_iter((0..graph.vertex_count()).map(Point::Vertex));
        let mut exact = 0.0;
        for x in 0..all.len() {
            let phase = |y: Vertex| (TAU * ((x / side) as f64 - (y / side) as f64) / side as f64).cos();
            exact +=
                model.graph().green_from(x, &all)?.iter().enumerate().map(|(y, green)| green * phase(y)).sum::<f64>();
        }
        assert_near(run["structure_factor(1)"], exact / all.len() as f64);
    }
    Ok(())
}

#[test]
fn estimators_assume_no_symmetry_that_the_lattice_lacks() -> Result<()> {
    let stretched = named("torus:6x6").with_lengths(&[0.4, 2.0])?;
    for graph in [stretched, named("cylinder:6x6"), disordered("torus:6x6"), disordered("box:6x6")] {
        for name in ["villain", "gff"] {
            let names = if name == "gff" { "cos one_arm" } else { "cos" };
            let plain = RunOptions {
                from: if name == "gff" { Vec::new() } else { vec![7.into()] },
                at: Some(19.into()),
                radius: vec![2.0],
                ..observing(names, 3000)
            };
            let auto = RunOptions { estimator: Estimators::Auto, seed: Some(2), ..plain.clone() };
            let [plain, auto] = [plain, auto].map(|options| model(name, &graph, 1.3).run(&options).unwrap());
            for (key, &estimate) in &plain.observables {
                assert_agree(estimate, auto[key]);
            }
        }
    }
    Ok(())
}

#[test]
fn arms_of_many_origins_go_round_the_periodic_axes_alone() -> Result<()> {
    // A radius that is not whole is measured origin by origin, and a cluster all but never ends on a layer.
    for graph in [named("grid:7px9"), disordered("grid:9x6p"), disordered("grid:12x12")] {
        let arm = |radius: f64| {
            let options = RunOptions { radius: vec![radius], around: Some(2.0), ..observing("one_arm", 1000) };
            Gff::massive(&graph, 1.0, 0.8).unwrap().run(&options).unwrap()["one_arm"]
        };
        assert_agree(arm(3.0), arm(3.0 - 1e-9));
    }
    Ok(())
}

/// A box with three points held inside edges, two of them on one.
fn with_held_points(graph: &Graph) -> Result<(Graph, [(Point, f64); 3])> {
    let at = |edge: usize, share: f64| graph.point(edge, share * graph.length(graph.edge(edge)?));
    let points = [(at(8, 0.3)?, 1.0), (at(8, 0.7)?, -0.2), (at(40, 0.9)?, -2.0)];
    Ok((graph.with_boundary(points)?, points))
}

#[test]
fn a_held_point_is_a_held_vertex_of_the_subdivision() -> Result<()> {
    for graph in [named("box:6x6"), disordered("cylinder:5x6"), named("triangular:5px4")] {
        let (held, points) = with_held_points(&graph)?;
        let fine = graph.subdivide_at(&points.map(|(point, _)| point))?;
        let fine = fine.with_boundary(points.map(|(point, value)| (fine.locate_from_parent(point).unwrap(), value)))?;
        assert_eq!(held.to_string().split(" and ").next(), graph.to_string().split(" and ").next());
        assert_eq!((held.center(), held.select("top")?), (graph.center(), graph.select("top")?));
        for name in ["gff", "villain"] {
            let [own, other] = [&held, &fine].map(|graph| model(name, graph, 2.0).sample(3).unwrap());
            assert_eq!(own.vertex_values(), other.vertex_values());
            assert_close(own.at(held.locate(&graph.describe(points[1].0))?)?, -0.2);
        }
        for edge in [7, 8, 9, 40, 41] {
            let offset = 0.8 * graph.length(graph.edge(edge)?);
            let x = held.point(edge, offset)?;
            let y = fine.locate_from_parent(graph.point(edge, offset)?).unwrap();
            assert_close(held.green(x, x)?, fine.green(y, y)?);
            assert_close(held.harmonic(x)?, fine.harmonic(y)?);
            assert_close(Ruler::new(&held, 0)?.to(x), Ruler::new(&graph, 0)?.to(graph.point(edge, offset)?));
        }
        assert!(Rotors::xy(&held, 1.0).is_err() && held.with_lengths(&[2.0]).is_err());
    }
    Ok(())
}

#[test]
fn answers_on_a_graph_with_held_points_are_in_the_users_edges() -> Result<()> {
    let graph = disordered("box:6x6");
    let (held, _) = with_held_points(&graph)?;
    let model = Gff::new(&held, 1.0)?;
    for seed in 0..200 {
        let field = model.sample(seed)?;
        let set = field.first_passage_set(-0.3)?;
        let intervals = Vec::from_iter(set.uncut_intervals());
        assert_close(set.length(), intervals.iter().map(|part| part.to - part.from).sum());
        assert!(intervals.windows(2).all(|pair| pair[0].edge != pair[1].edge || pair[0].to < pair[1].from));
        // Each end goes through the text that a user would see.
        for (point, value) in set.boundary() {
            let read = held.locate(&held.describe(point))?;
            assert!(set.contains(read));
            assert_eq!(field.at(read)?, value);
        }
        for (edge, offset, value) in field.refine(0.37)?.points().filter(|point| [7, 8, 9, 40].contains(&point.0)) {
            assert_eq!(field.at(held.point(edge, offset)?)?, value);
            let is_there =
                |part: &Interval| graph.edge_number(part.edge) == edge && (part.from..=part.to).contains(&offset);
            assert!(!intervals.iter().any(is_there) || value >= -0.3);
        }
    }
    let field = model.sample(1)?;
    assert_eq!(field.refine(0.37)?.point_count(), Gff::new(&graph, 1.0)?.sample(1)?.refine(0.37)?.point_count());
    assert_eq!(
        model.extend(held.uncut_part(field.vertex_values()).to_vec(), 2)?.vertex_values(),
        field.vertex_values()
    );
    assert_eq!(field.restrict(&graph)?, held.uncut_part(field.vertex_values()));
    Ok(())
}

#[test]
fn every_domain_comes_back_from_a_saved_field() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("field.npz");
    let stretched = named("box:5px6").with_lengths(&[0.5, 2.0])?;
    let mut graphs = vec![
        stretched,
        disordered("grid:6x5p"),
        disordered("honeycomb:6px6p"),
        named("grid:3x1").with_lengths(&[3.0])?,
    ];
    graphs.extend([with_held_points(&graphs[0])?.0, with_held_points(&graphs[2])?.0]);
    for graph in graphs {
        let field = Gff::new(&graph, 1.0)?.sample(1)?;
        let length = field.first_passage_set(-0.4)?.length();
        field.save(&path)?;
        let loaded = Field::load(&path)?;
        let told = |graph: &Graph| {
            (graph.fingerprint_with_boundary(), graph.to_string(), graph.periods(), graph.cut_points().to_vec())
        };
        assert_eq!(told(loaded.graph()), told(field.graph()));
        assert_close(loaded.first_passage_set(-0.4)?.length(), length);
    }
    Ok(())
}

#[test]
fn arcs_that_share_their_ends_share_out_the_rim() -> Result<()> {
    for (name, rim) in [("disc:13", "outer"), ("annulus:4x9", "inner"), ("box:9x9", "outer")] {
        let graph = named(name);
        let arcs = ["-pi/4:pi/4", "pi/4:3pi/4", "3pi/4:-3pi/4", "5pi/4:7pi/4"]
            .map(|arc| graph.select(&format!("{rim}:{arc}")).unwrap());
        assert!(arcs.iter().all(|arc| arc.len() == arcs[0].len()));
        let mut all = arcs.concat();
        all.sort_unstable();
        assert_eq!(all, graph.select(rim)?);
        assert_eq!(all, graph.arc(rim, 0.0, TAU)?);
    }
    // By symmetry, a quarter of the rim has a quarter of the harmonic measure.
    let disc = named("disc:13");
    let quarter = disc.with_boundary(disc.select("arc:0:pi/2")?.into_iter().map(|vertex| (vertex, 1.0)))?;
    assert_close(quarter.harmonic(disc.center())?, 0.25);
    assert!(quarter.harmonic(disc.vertex("6,6")?)? > 0.5);
    for (name, arc) in [
        ("disc:5", "arc:0:180"),
        ("disc:5", "arc:1"),
        ("disc:5", "arc:1:1"),
        ("box:5px5", "arc:0:1"),
        ("box:3^3", "arc:0:1"),
    ] {
        assert!(named(name).select(arc).is_err(), "{arc} on {name}");
    }
    Ok(())
}

#[test]
fn lambda_follows_beta_on_the_square_lattice_and_is_refused_elsewhere() -> Result<()> {
    for (text, count) in [("lambda", 1.0), ("-lambda", -1.0), ("-2lambda", -2.0), ("3*lambda/2", 1.5), (" 2λ", 2.0)] {
        assert_eq!(text.parse::<Level>()?, Level::Lambdas(count));
    }
    let square = ["box:5x5", "cylinder:4x4", "grid:4x1x4", "disc:5", "annulus:3x7"].map(named);
    for graph in square.iter().chain([&square[0].subdivide(2)?]) {
        assert_eq!(graph.lambda(2.0)?, (PI / 16.0).sqrt());
    }
    let others = ["box:3^3", "path:5", "tree:1x4", "triangular:4x4", "honeycomb:4x4"].map(named);
    for graph in others.into_iter().chain([disordered("box:5x5"), named("disc:5").with_lengths(&[2.0])?]) {
        assert!(graph.lambda(1.0).is_err() && graph.with_boundary([(0, Level::Lambdas(1.0))]).is_err(), "{graph}");
    }

    // The field is the one at β = 1 over √β, so its sets in units of λ have one law at every β.
    let disc = named("disc:4");
    let graph = disc.with_boundary(disc.select("arc:0:pi")?.into_iter().map(|vertex| (vertex, Level::Lambdas(1.0))))?;
    let options = RunOptions {
        written_levels: vec![Level::Lambdas(-0.5), Level::Lambdas(-2.0)],
        written_band: Some([Level::Lambdas(-1.0), Level::Lambdas(3.0)]),
        ..observing("first_passage_length two_valued_length", 2000)
    };
    let tasks =
        [0.25, 9.0].map(|beta| Task::new("disc", &graph, &ModelSpec::new("gff", beta), options.clone()).unwrap());
    assert_close(tasks[1].model().graph().harmonic(disc.center())?, (PI / 72.0).sqrt() / 2.0);
    let folder = tempfile::tempdir().unwrap();
    let stored = ScanOptions { store: Some(folder.path().into()), ..ScanOptions::default() };
    let outcomes = Scan::new(tasks.into(), stored)?.run()?;
    for key in ["first_passage_length(-0.5lambda)", "first_passage_length(-2lambda)", "two_valued_length"] {
        assert_agree(outcomes[0].run[key], outcomes[1].run[key]);
    }
    Ok(())
}
