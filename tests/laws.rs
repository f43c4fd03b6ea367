//! Fields against exact laws, and against themselves by another route.

use crate::assert_passed;
use cablefield::statistics::{THRESHOLD, kolmogorov_smirnov, normal_cdf, same_law};
use cablefield::validate::{Check, free_field_laws, in_first_passage_set, irregular_graph, validate};
use cablefield::*;

const FIELDS: u64 = 12_000;

#[test]
fn every_check_of_the_command_passes() {
    assert_passed(&validate(1).unwrap());
}

/// Asserts that two routes give one law to each of their numbers.
#[track_caller]
fn assert_same_laws<const N: usize>(first: impl Fn(u64) -> [f64; N], second: impl Fn(u64) -> [f64; N]) {
    let (first, second): (Vec<_>, Vec<_>) = (0..FIELDS).map(|seed| (first(seed), second(FIELDS + seed))).unzip();
    for k in 0..N {
        // Atoms, like the length of a set that is everything, must not be split by rounding.
        let column = |rows: &[[f64; N]]| rows.iter().map(|row| (row[k] * 1e9).round()).collect::<Vec<_>>();
        let p = same_law(column(&first), column(&second));
        assert!(p > THRESHOLD, "number {k}: p = {p}");
    }
}

/// Independent Villain fields, from one chain whose τ is below 2.
fn villain_fields(graph: &Graph, beta: f64) -> impl Fn(u64) -> Field + use<> {
    let model = Villain::new(graph, beta).unwrap();
    let mut chain = model.chain(Start::Cold, Update::Auto).unwrap();
    let mut draw = |index: u64| {
        (0..if index == 0 { 200 } else { 8 }).for_each(|step| chain.step(model.key(index).with(step)));
        chain.values()
    };
    let values: Vec<_> = (0..2 * FIELDS).map(&mut draw).collect();
    move |seed| model.extend(values[seed as usize].clone(), seed).unwrap()
}

fn gff_fields(graph: &Graph) -> impl Fn(u64) -> Field + use<> {
    let model = Gff::new(graph, 1.0).unwrap();
    move |seed| model.sample(seed).unwrap()
}

#[test]
fn extending_is_sampling_the_subdivision() {
    let graph = irregular_graph().unwrap().with_boundary([(4, 2.5)]).unwrap();
    let fine = graph.subdivide(3).unwrap();
    let (coarse_fields, fine_fields) = (villain_fields(&graph, 0.6), villain_fields(&fine, 0.6));
    let numbers = |v: &[f64]| [v[6], v[13], v[18], v[21], wrap(v[12] - v[13]), wrap(v[19] - v[3]), wrap(v[8] + v[20])];
    assert_same_laws(
        |seed| numbers(&coarse_fields(seed).restrict(&fine).unwrap()),
        |seed| numbers(fine_fields(seed).vertex_values()),
    );
}

#[test]
fn subdividing_changes_no_law_of_a_set() {
    let graph = irregular_graph().unwrap();
    let fine = graph.subdivide(4).unwrap();
    let numbers = |field: Field| {
        let sets = [
            field.two_valued_set(-0.9, 1.2),
            field.first_passage_set(-0.5),
            field.cluster(3),
            field.cluster_above(1, 0.2),
        ];
        sets.map(|set| set.unwrap().length())
    };
    let (coarse_fields, fine_fields) = (gff_fields(&graph), gff_fields(&fine));
    assert_same_laws(|seed| numbers(coarse_fields(seed)), |seed| numbers(fine_fields(seed)));
    let (coarse_fields, fine_fields) = (villain_fields(&graph, 0.5), villain_fields(&fine, 0.5));
    assert_same_laws(|seed| numbers(coarse_fields(seed)), |seed| numbers(fine_fields(seed)));
}

#[test]
fn the_order_of_questions_changes_no_joint_law() {
    let graph = irregular_graph().unwrap();
    let x = graph.point(7, 1.3).unwrap();
    let ask = |field: &Field, question: usize| match question {
        0 => field.first_passage_set(-1.1).unwrap().length(),
        1 => field.first_passage_set(-0.6).unwrap().length(),
        2 => field.two_valued_set(-0.6, 1.3).unwrap().length(),
        3 => field.two_valued_set(-0.4, 0.7).unwrap().length(),
        4 => field.two_valued_set(-1.5, 0.5).unwrap().length(),
        5 => field.clusters().unwrap().lengths().iter().sum(),
        6 => field.at(x).unwrap(),
        _ => field.refine(0.5).unwrap().inner_values()[9],
    };
    let numbers = |field: Field, order: [usize; 8]| {
        let mut a = [0.0; 8];
        order.into_iter().for_each(|question| a[question] = ask(&field, question));
        [
            a[0],
            a[1],
            a[2],
            a[3],
            a[4],
            a[5],
            a[6],
            a[7],
            a[0] - a[1],
            a[1] - a[2],
            a[2] - a[3],
            a[4] - a[3],
            a[2] * a[6],
            a[1] + a[7],
        ]
    };
    let both: [Box<dyn Fn(u64) -> Field>; 2] = [Box::new(gff_fields(&graph)), Box::new(villain_fields(&graph, 0.7))];
    for fields in both {
        for order in [[0, 1, 2, 3, 4, 5, 6, 7], [3, 2, 1, 0, 6, 4, 7, 5], [5, 4, 1, 3, 0, 2, 7, 6]] {
            // After a mesh, no set takes the way of nested ones.
            assert_same_laws(
                |seed| numbers(fields(seed), [7, 6, 3, 4, 0, 2, 1, 5]),
                |seed| numbers(fields(seed), order),
            );
        }
    }
}

/// The second of two connections is drawn by chances alone, and the sets that follow must agree with both.
#[test]
fn connections_and_then_sets_have_the_joint_law_of_the_sets_alone() {
    let graph = irregular_graph().unwrap();
    let (x, from) = (graph.point(7, 0.9).unwrap(), [Point::Vertex(3)]);
    let bands = [Band { low: -2.3, high: 0.8 }, Band { low: -0.8, high: 2.3 }, Band { low: -1.4, high: 1.4 }];
    let numbers = |field: Field, connections: usize| {
        let reached =
            Vec::from_iter(bands[..connections].iter().map(|&band| field.connection(Origin::Points(&from), band)));
        if connections == 0 {
            // After a mesh, every set is drawn from a table of gaps.
            field.refine(1.0).unwrap();
        }
        let sets = bands.map(|band| field.local_set(Origin::Points(&from), band).unwrap());
        for (reached, set) in reached.into_iter().zip(&sets) {
            assert!(reached.unwrap().vertices().eq(set.vertices()));
        }
        let ([a, b, c], value) = (sets.each_ref().map(|set| set.length()), field.at(x).unwrap());
        let both = sets[0].vertices().filter(|&vertex| sets[1].contains(vertex)).count();
        [a, b, c, a + b, a - b, b - c, both as f64, value, value * (a - b)]
    };
    let both: [Box<dyn Fn(u64) -> Field>; 2] = [Box::new(gff_fields(&graph)), Box::new(villain_fields(&graph, 0.6))];
    for (fields, connections) in both.iter().flat_map(|fields| [1, 2, 3].map(|count| (fields, count))) {
        assert_same_laws(|seed| numbers(fields(seed), 0), |seed| numbers(fields(seed), connections));
    }
}

#[test]
fn each_of_many_levels_has_its_law_in_any_order() {
    let graph = irregular_graph().unwrap();
    let (fields, x, depths) = (gff_fields(&graph), graph.point(7, 0.7).unwrap(), [1.5, 0.3, 0.9, 0.6, 1.2, 0.31, 0.9]);
    let inside: Vec<_> = (0..3 * FIELDS)
        .map(&fields)
        .map(|field| depths.map(|depth| field.first_passage_set(-depth).unwrap().contains(x)))
        .collect();
    let check = |k: usize| {
        Check::chance(
            "",
            in_first_passage_set(depths[k], graph.green(x, x).unwrap()),
            &inside.iter().map(|row| row[k]).collect::<Vec<_>>(),
        )
    };
    assert_passed(&(0..depths.len()).map(check).collect::<Vec<_>>());
}

#[test]
fn sets_that_are_grown_from_a_point_of_a_large_graph_have_the_same_laws() {
    // The many vertices of a component apart make small sets worth growing vertex by vertex.
    let small = irregular_graph().unwrap();
    let edges = small.edges().map(|edge| (small.ends(edge)[0], small.ends(edge)[1], small.length(edge)));
    let graph =
        Graph::from_edges(edges.chain([(6, 4000, 1.0)])).unwrap().with_boundary([(0, 0.0), (4, 0.0)]).unwrap().pinned();
    let gff = Gff::new(&graph, 1.0).unwrap();
    let correlation = graph.green(3, 1).unwrap() / (graph.green(3, 3).unwrap() * graph.green(1, 1).unwrap()).sqrt();
    let joined: Vec<_> = (0..FIELDS).map(|seed| gff.sample(seed).unwrap().cluster(3).unwrap().contains(1)).collect();
    assert_passed(&[Check::chance("", std::f64::consts::FRAC_2_PI * correlation.asin(), &joined)]);
}

#[test]
fn every_stage_of_a_growth_is_a_local_set() {
    let graph = irregular_graph().unwrap();
    let (fields, x, band) = (gff_fields(&graph), graph.point(6, 0.4).unwrap(), Band { low: -0.8, high: 1.4 });
    let start = [graph.point(1, 0.5).unwrap()];
    type Stage<'a> = &'a dyn Fn(&Field) -> Result<Set>;
    let stages: [Stage; 4] = [
        &|field| field.grow(Origin::Boundary, band)?.out_to(1.1),
        &|field| Ok(field.grow(Origin::Boundary, band)?.take(2).last().unwrap()),
        &|field| Ok(field.grow(Origin::Boundary, band)?.until(&[2.into()])?.finish()),
        &|field| field.reveal(&start, &[Interval { edge: graph.edge(4)?, from: 0.0, to: 0.9 }]),
    ];
    for stage in stages {
        let score = |seed| {
            let field = fields(seed);
            let set = stage(&field).unwrap();
            let mean = field.conditional_mean(&set).unwrap().at(x).unwrap();
            (!set.contains(x)).then(|| normal_cdf((field.at(x).unwrap() - mean) / set.resistance(x).unwrap().sqrt()))
        };
        assert!(kolmogorov_smirnov((0..FIELDS).filter_map(score)) > THRESHOLD);
    }
    let grown = |seed| [fields(seed).grow(Origin::Points(&start), band).unwrap().finish().length()];
    assert_same_laws(grown, |seed| [fields(seed).local_set(Origin::Points(&start), band).unwrap().length()]);
}

#[test]
fn reflecting_and_resampling_keep_the_law() {
    let graph = irregular_graph().unwrap();
    let (x, y) = (graph.point(3, 1.0).unwrap(), graph.point(7, 0.6).unwrap());
    let numbers = |field: Field| {
        let (length, [a, b]) =
            (field.first_passage_set(-0.7).unwrap().length(), [x, y].map(|point| field.at(point).unwrap()));
        [length, a, b, wrap(a - b), wrap(b + field.at(5).unwrap()), field.cluster(2).unwrap().length()]
    };
    type Draw<'a> = Box<dyn Fn(u64) -> Field + 'a>;
    let both: [(Draw, f64); 2] = [(Box::new(gff_fields(&graph)), 0.0), (Box::new(villain_fields(&graph, 0.6)), 1.0)];
    for (fields, axis) in both {
        let reflected = |field: Field| field.reflect(&field.cluster_around(x, axis).unwrap()).unwrap();
        let resampled =
            |field: Field, seed| field.resample_outside(&field.two_valued_set(-0.8, 1.0).unwrap(), seed).unwrap();
        assert_same_laws(|seed| numbers(fields(seed)), |seed| numbers(reflected(fields(seed))));
        assert_same_laws(
            |seed| numbers(fields(seed)),
            |seed| numbers(reflected(resampled(reflected(fields(seed)), seed))),
        );
    }
}

/// A field that is sewn from many paths asks its edges one by one, and one from few asks each path about all of them.
#[test]
fn a_long_line_of_resampled_fields_keeps_the_law() {
    let gff = Gff::new(&Graph::named("grid:14").unwrap().with_boundary([(0, 0.0)]).unwrap(), 4.0).unwrap();
    let descendant = |seed: u64| {
        (1..12).fold(gff.sample(seed).unwrap(), |field, step| {
            let ball = field.grow(Origin::Boundary, Band { low: -99.0, high: 99.0 }).unwrap().out_to(1.1 * step as f64);
            field.resample_outside(&ball.unwrap(), 12 * seed + step).unwrap()
        })
    };
    let numbers =
        |field: Field| [field.first_passage_set(-1.5).unwrap().length(), field.clusters().unwrap().count() as f64];
    assert_same_laws(|seed| numbers(descendant(seed)), |seed| numbers(gff.sample(seed).unwrap()));
}

#[test]
fn boundary_values_shift_the_field_by_their_harmonic_extension() {
    for name in ["box:7x6", "disc:3", "torus:5x4"] {
        let graph = Graph::named(name).unwrap().with_boundary([(1, 3.0), (2, 1.0), (3, 2.0)]).unwrap();
        let (gff, x) = (Gff::new(&graph, 4.0).unwrap(), graph.point(7, 0.25).unwrap());
        let (mean, deviation) = (graph.harmonic(x).unwrap(), (graph.green(x, x).unwrap() / 4.0).sqrt());
        let ranks = (0..FIELDS).map(|seed| normal_cdf((gff.sample(seed).unwrap().at(x).unwrap() - mean) / deviation));
        assert!(mean > 0.0 && kolmogorov_smirnov(ranks) > THRESHOLD, "{name}");
    }
}

#[test]
fn the_laws_hold_on_a_pinned_torus() {
    let graph = Graph::torus(&[3, 4]).unwrap();
    assert_passed(
        &free_field_laws(
            "torus",
            &Gff::new(&graph, 2.0).unwrap(),
            [graph.point(11, 0.5).unwrap(), 6.into()],
            FIELDS / 2,
            1,
        )
        .unwrap(),
    );
}

/// On a solid network the first field of a chain is iterated, and the others come from a factor.
#[test]
fn a_field_does_not_depend_on_which_solvers_are_ready() {
    let grid = Graph::named("grid:32x32x31").unwrap();
    let lengths = Vec::from_iter((0..grid.edge_count()).map(|edge| 0.5 + Key::new(1).uniform(edge as u64)));
    let model = Gff::new(&grid.with_lengths(&lengths).unwrap(), 1.0).unwrap();
    let step = |chain: &mut Box<dyn Chain>, sweep: u64| {
        chain.step(Key::new(sweep));
        (chain.values(), chain.save())
    };
    let alone = model.sample(1).unwrap();
    let mut chain = model.chain(Start::Cold, Update::Auto).unwrap();
    let [first, second] = [0, 1].map(|sweep| step(&mut chain, sweep));

    assert_eq!(model.sample(1).unwrap().vertex_values(), alone.vertex_values());
    assert_eq!(step(&mut model.chain(Start::Cold, Update::Auto).unwrap(), 0), first);
    assert_eq!(step(&mut model.chain(Start::Saved(&first.1), Update::Auto).unwrap(), 1), second);
    assert_ne!(step(&mut model.chain(Start::Cold, Update::Auto).unwrap(), 1), second);
}
