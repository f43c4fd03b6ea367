//! All first passage levels at once: their exact laws, their agreement with every set, and runs over many levels.

use crate::{assert_agree, assert_near, named, observing};
use cablefield::statistics::{THRESHOLD, kolmogorov_smirnov, normal_cdf, same_law};
use cablefield::validate::{in_first_passage_set, irregular_graph};
use cablefield::*;
use std::f64::consts::FRAC_2_PI;

const FIELDS: u64 = 5000;

/// What may happen to a field before its levels are asked for. It gives the field to ask.
type History = fn(Field) -> Result<Field>;

const HISTORIES: [(&str, History); 7] = [
    ("nothing", Ok),
    ("first passage sets", |field| {
        field.first_passage_sets([-0.6, -0.2, -1.1]).try_for_each(|set| set.map(drop))?;
        Ok(field)
    }),
    ("clusters", |field| field.clusters().map(|_| field)),
    ("bands", |field| {
        field.two_valued_set(-0.7, 0.5)?;
        field.connection(Origin::Boundary, field.above(-0.3)?)?;
        field.clusters()?.unions();
        Ok(field)
    }),
    ("a mesh", |field| field.refine(0.4).map(|_| field)),
    ("a reflection", |field| field.reflect(&field.cluster(3)?)),
    ("resampling", |field| field.resample_outside(&field.first_passage_set(-0.4)?, field.at(1)?.to_bits())),
];

/// The vertices off the boundary, and a point inside every other edge.
fn probes(graph: &Graph) -> Vec<Point> {
    let free = (0..graph.vertex_count()).filter(|&vertex| graph.boundary().iter().all(|held| held.0 != vertex));
    let inside = graph.edges().step_by(2).map(|edge| Point::Inside { edge, offset: 0.3 * graph.length(edge) });
    free.map(Point::Vertex).chain(inside).collect()
}

#[test]
fn a_value_and_its_level_are_brownian_motion_and_its_minimum() {
    let graph = irregular_graph().unwrap();
    let beta = 1.7;
    let model = Gff::new(&graph, beta).unwrap();
    let points = probes(&graph);
    let deviations = Vec::from_iter(points.iter().map(|&x| (graph.green(x, x).unwrap() / beta).sqrt()));
    let half_normal = |z: f64| 2.0 * normal_cdf(z) - 1.0;
    let chi_3 = |z: f64| half_normal(z) - FRAC_2_PI.sqrt() * z * (-z * z / 2.0).exp();
    // There are three laws for each point and history.
    let threshold = THRESHOLD / (3 * points.len()) as f64;
    for (name, history) in HISTORIES {
        let draw = |seed| {
            let field = history(model.sample(seed).unwrap()).unwrap();
            let levels = field.entry_levels(Origin::Boundary).unwrap().at_all(&points).unwrap();
            (field.at_all(&points).unwrap(), levels)
        };
        let draws = Vec::from_iter((0..FIELDS).map(draw));
        for (k, deviation) in deviations.iter().enumerate() {
            let scaled = || draws.iter().map(|(values, levels)| (values[k] / deviation, levels[k] / deviation));
            let laws = [
                kolmogorov_smirnov(scaled().map(|(_, level)| half_normal(-level))),
                kolmogorov_smirnov(scaled().map(|(value, level)| half_normal(value - level))),
                kolmogorov_smirnov(scaled().map(|(value, level)| chi_3(value - 2.0 * level))),
            ];
            assert!(laws.iter().all(|&p| p > threshold), "after {name}, at {:?}: {laws:?}", points[k]);
        }
    }
}

#[test]
fn the_height_above_the_levels_is_the_size_of_a_free_field() {
    let graph = irregular_graph().unwrap();
    let model = Gff::new(&graph, 1.0).unwrap();
    let points = probes(&graph);
    let joint = |sizes: Vec<f64>| [sizes[0] - sizes[1], sizes[2] * sizes[sizes.len() - 1], sizes.iter().sum()];
    let size =
        |seed| joint(model.sample(FIELDS + seed).unwrap().at_all(&points).unwrap().iter().map(|x| x.abs()).collect());
    let sizes = Vec::from_iter((0..FIELDS).map(size));
    for (name, history) in [HISTORIES[0], HISTORIES[3]] {
        let height = |seed| {
            let field = history(model.sample(seed).unwrap()).unwrap();
            let levels = field.entry_levels(Origin::Boundary).unwrap().at_all(&points).unwrap();
            joint(field.at_all(&points).unwrap().iter().zip(levels).map(|(value, level)| value - level).collect())
        };
        let heights = Vec::from_iter((0..FIELDS).map(height));
        for k in 0..3 {
            let p = same_law(heights.iter().map(|row| row[k]), sizes.iter().map(|row| row[k]));
            assert!(p > THRESHOLD, "after {name}, number {k}: p = {p}");
        }
    }
}

#[test]
fn asking_for_the_levels_changes_no_later_law() {
    let graph = irregular_graph().unwrap();
    let model = Gff::new(&graph, 0.8).unwrap();
    let x = graph.point(2, 0.4 * graph.length(graph.edge(2).unwrap())).unwrap();
    let numbers = |field: Field| {
        let sets = [field.first_passage_set(-0.5), field.first_passage_set(-0.2), field.two_valued_set(-0.9, 0.7)];
        let [a, b, c] = sets.map(|set| set.unwrap().length());
        let d = field.clusters().unwrap().lengths().iter().sum();
        // Rounding must not split an atom, like the length of a set that is everything.
        [a, b, c, d, field.at(x).unwrap()].map(|number| (1e9 * number).round())
    };
    let plain = Vec::from_iter((0..FIELDS).map(|seed| numbers(model.sample(FIELDS + seed).unwrap())));
    for (name, history) in &HISTORIES[..4] {
        let after = |seed| {
            let field = history(model.sample(seed).unwrap()).unwrap();
            field.first_passage_levels().unwrap();
            numbers(field)
        };
        let after = Vec::from_iter((0..FIELDS).map(after));
        for k in 0..5 {
            let p = same_law(after.iter().map(|row| row[k]), plain.iter().map(|row| row[k]));
            assert!(p > THRESHOLD, "after {name}, number {k}: p = {p}");
        }
    }
}

#[track_caller]
fn assert_is_set_of(set: &Set, level: f64, points: &[Point], levels: &[f64]) {
    for (&point, &entry) in points.iter().zip(levels) {
        assert_eq!(set.contains(point), entry >= level, "{point:?} enters at {entry}, and the level is {level}");
    }
}

#[test]
fn levels_agree_with_every_set_before_and_after_and_with_a_saved_copy() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("field.npz");
    let apart = Graph::from_edges([(0, 1, 1e-6), (1, 1, 2.0), (1, 2, 1e4), (1, 2, 0.5), (3, 4, 1.0)]).unwrap();
    let graphs = [
        (irregular_graph().unwrap(), 12),
        (apart.with_boundary([(0, 0.0), (2, -0.5), (3, 0.3)]).unwrap(), 12),
        (Graph::named("box:37x41").unwrap(), 1),
        (Graph::named("torus:5x2x4").unwrap(), 2),
    ];
    for (graph, seeds) in graphs {
        let model = Gff::new(&graph, 1.3).unwrap();
        let points = probes(model.graph());
        let edge = graph.edge(2).unwrap();
        let starts = [0.2, 0.7].map(|share| Point::Inside { edge, offset: share * graph.length(edge) });
        let origins = [Origin::Boundary, Origin::Points(&[Point::Vertex(1)]), Origin::Points(&starts)];
        for (seed, (_, history)) in (0..7 * seeds).zip(HISTORIES.iter().cycle()) {
            let field = history(model.sample(seed).unwrap()).unwrap();
            let origin = origins[seed as usize % 3];
            let set = |field: &Field, level| field.local_set(origin, field.above(level).unwrap()).unwrap();
            let before = (seed % 2 == 1).then(|| set(&field, -0.45));
            let levels = field.entry_levels(origin).unwrap().at_all(&points).unwrap();
            before.iter().for_each(|before| assert_is_set_of(before, -0.45, &points, &levels));
            let length = set(&field, -0.3).length();
            field.clusters().unwrap();
            field.save(&file).unwrap();
            for field in [Field::load(&file).unwrap(), field] {
                assert_eq!(field.entry_levels(origin).unwrap().at_all(&points).unwrap(), levels);
                assert_eq!(set(&field, -0.3).length(), length);
                for &entry in levels.iter().step_by(levels.len().div_ceil(6)).filter(|entry| entry.is_finite()) {
                    for level in [entry, entry + 1e-7] {
                        assert_is_set_of(&set(&field, level), level, &points, &levels);
                    }
                }
            }
        }
    }
}

#[test]
fn levels_of_vertices_agree_with_sets_to_the_last_bit() {
    let field = Gff::new(&Graph::named("box:67x45").unwrap(), 1.0).unwrap().sample(1).unwrap();
    let levels = field.first_passage_levels().unwrap();
    let vertices = Vec::from_iter((0..levels.len()).map(Point::Vertex));
    for level in levels.iter().step_by(97).flat_map(|&entry| [entry, entry.next_up()]).filter(|&level| level <= 0.0) {
        assert_is_set_of(&field.first_passage_set(level).unwrap(), level, &vertices, &levels);
        let joined = field.connection(Origin::Boundary, field.above(level).unwrap()).unwrap();
        assert!(joined.vertices().eq((0..levels.len()).filter(|&vertex| levels[vertex] >= level)));
    }
}

/// On the last graph whole strips are out of reach, and the first has sources in two strips only.
#[test]
fn levels_on_any_threads_agree_with_sets() {
    let steps = (0..90_000).filter(|vertex| vertex % 30_000 < 29_997);
    let chains = Graph::from_edges(steps.flat_map(|vertex| [(vertex, vertex + 1, 1.0), (vertex, vertex + 3, 0.5)]));
    for (graph, origin) in [
        (named("box:301x299"), vec![Point::Vertex(20_000), Point::Vertex(70_000)]),
        (named("torus:41x42x43"), vec![Point::Vertex(5)]),
        (named("box:3x30000"), vec![Point::Vertex(45_000)]),
        (chains.unwrap().with_boundary([(0, 0.0), (30_000, 0.0), (60_000, 0.0)]).unwrap(), vec![Point::Vertex(40_000)]),
    ] {
        let field = Gff::new(&graph, 1.0).unwrap().sample(1).unwrap();
        let origin = Origin::Points(&origin);
        let [levels, others @ ..] = [1, 2, 7, 40].map(|threads| {
            with_threads(threads, || field.entry_levels(origin)).flatten().unwrap().into_vertex_values()
        });
        assert!(others.iter().all(|other| *other == levels), "{graph:?}");
        for &level in levels.iter().step_by(19_997).filter(|level| level.is_finite()) {
            let joined = field.connection(origin, field.above(level).unwrap()).unwrap();
            assert!(joined.vertices().eq((0..levels.len()).filter(|&vertex| levels[vertex] >= level)), "{graph:?}");
        }
    }
}

#[test]
fn many_sets_in_any_order_nest_and_are_the_same_when_asked_again() {
    let model = Gff::new(&Graph::named("box:35x35").unwrap(), 1.0).unwrap();
    let falling = Vec::from_iter((1..=60).map(|k| -0.025 * f64::from(k)));
    let rising = Vec::from_iter(falling.iter().rev().copied());
    let shuffled = Vec::from_iter((0..60).map(|k| falling[k * 37 % 60]));
    for (seed, levels) in (0..6).zip([falling, rising, shuffled].iter().cycle()) {
        let field = model.sample(seed).unwrap();
        if seed >= 3 {
            field.first_passage_levels().unwrap();
        }
        let mut sets = Vec::from_iter(levels.iter().map(|&level| (level, field.first_passage_set(level).unwrap())));
        sets.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(sets.is_sorted_by(|(_, outer), (_, inner)| outer.includes(inner)));
        for (level, set) in sets.iter().step_by(7) {
            assert!(field.first_passage_set(*level).unwrap().intervals().eq(set.intervals()), "seed {seed}");
            assert!(set.boundary().step_by(50).all(|(point, value)| field.at(point) == Ok(value)));
        }
    }
}

#[test]
fn many_sets_after_other_questions_nest_and_agree_with_the_path() {
    let graph = Graph::named("box:12x12").unwrap();
    let heights = Gff::new(&graph, 1.0).unwrap();
    let angles = Villain::new(&graph, 1.0).unwrap();
    let levels = Vec::from_iter((0..150).map(|k| -0.01 * f64::from(k * 37 % 150 + 1)));
    for (seed, model) in (0..10).zip([&heights as &dyn Model, &angles].into_iter().cycle()) {
        let mut field = model.sample(seed).unwrap();
        match seed / 2 {
            0 => drop(field.clusters().unwrap()),
            1 => drop(field.two_valued_set(-0.7, 0.4).unwrap()),
            2 => drop(field.refine(0.3).unwrap()),
            3 => field = field.reflect(&field.cluster(graph.center()).unwrap()).unwrap(),
            _ => {}
        }
        let ask = |level: f64| [field.first_passage_set(level).unwrap(), field.two_valued_set(level, -level).unwrap()];
        let mut sets = Vec::from_iter(levels.iter().map(|&level| (level, ask(level))));
        sets.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(
            sets.is_sorted_by(|(_, outer), (_, inner)| outer[0].includes(&inner[0]) && outer[1].includes(&inner[1]))
        );
        for (level, [above, between]) in sets.iter().step_by(13) {
            assert!(above.includes(between));
            assert!(ask(*level)[1].intervals().eq(between.intervals()), "seed {seed}");
            for point in probes(&graph).into_iter().filter(|&point| above.contains(point)) {
                let value = field.at(point).unwrap();
                assert!(*level <= value && (value <= -level || !between.contains(point)), "seed {seed}");
            }
        }
    }
}

#[test]
fn only_the_free_field_with_no_mass_has_levels() {
    let graph = Graph::named("box:5x5").unwrap();
    let angles = Villain::new(&graph, 1.0).unwrap().sample(1).unwrap();
    assert!(angles.first_passage_levels().unwrap_err().to_string().contains("free field with no mass"));
}

#[test]
fn a_run_at_many_levels_gives_what_runs_at_each_do() {
    let graph = irregular_graph().unwrap();
    let levels = vec![-0.3, -1.4, -0.8];
    let x = probes(&graph).pop().unwrap();
    let gff = Gff::new(&graph, 1.0).unwrap();
    let villain = Villain::new(&graph, 1.0).unwrap();
    let names = "connected crossing first_passage_length cluster_size one_arm";
    let cases: [(&dyn Model, Vec<Point>, &str); 4] = [
        (&gff, Vec::new(), "connected first_passage_length"),
        (&gff, vec![Point::Vertex(1)], names),
        (&gff, vec![graph.point(1, 0.01).unwrap()], names),
        (&villain, vec![Point::Vertex(1)], names),
    ];
    for (model, from, names) in cases {
        let options = RunOptions { at: Some(x), from, radius: vec![0.2, 0.6], ..observing(names, 3000) };
        let all = model.run(&RunOptions { levels: levels.clone(), ..options.clone() }).unwrap();
        assert_eq!(all.arrays["connected"].coordinates, levels);
        for &level in &levels {
            let one = model.run(&RunOptions { level: Some(level), seed: Some(2), ..options.clone() }).unwrap();
            for (key, &estimate) in &one.observables {
                let key = key.strip_suffix(')').map_or(format!("{key}({level})"), |key| format!("{key},{level})"));
                assert_agree(all[key.as_str()], estimate);
            }
            if options.from.is_empty() {
                let exact = in_first_passage_set(-level, graph.green(x, x).unwrap());
                assert_near(all[format!("connected({level})").as_str()], exact);
            }
        }
    }
}

#[test]
fn expected_lengths_are_the_integral_of_the_chance_to_be_in_the_set() {
    let graph = irregular_graph().unwrap();
    let levels = vec![-0.1, -0.7, -2.0, -1e200];
    let options = RunOptions { levels: levels.clone(), ..observing("first_passage_length", 20_000) };
    let run = Gff::new(&graph, 1.0).unwrap().run(&options).unwrap();
    let length_of = |level: f64| run[format!("first_passage_length({level})").as_str()];
    for &level in &levels[..3] {
        let on_edge = |edge| {
            let step = graph.length(edge) / 400.0;
            let middles = (0..400).map(|k| Point::Inside { edge, offset: (f64::from(k) + 0.5) * step });
            middles.map(|x| step * in_first_passage_set(-level, graph.green(x, x).unwrap())).sum::<f64>()
        };
        assert_near(length_of(level), graph.edges().map(on_edge).sum());
    }
    assert!((length_of(-1e200).mean - graph.lengths().total).abs() < 1e-9);
}
