//! The fields of every model with cables that are not Brownian, and of those with bonds alone.

#[allow(dead_code)]
#[path = "../examples/flat_torus.rs"]
mod flat_torus;

use crate::{assert_agree, assert_near, observing};
use cablefield::statistics::{THRESHOLD, kolmogorov_smirnov, normal_cdf, same_law, z_test};
use cablefield::*;

const EDGES: [(usize, usize, f64); 5] = [(0, 1, 0.8), (1, 2, 1.5), (1, 2, 0.6), (2, 2, 1.2), (2, 0, 1.9)];

type Make = fn(&Graph) -> Box<dyn Model>;

const MODELS: [Make; 7] = [
    |graph| Box::new(Gff::massive(graph, 1.0, 0.8).unwrap()),
    |graph| Box::new(Vectors::sphere(graph, 1.0, 3).unwrap()),
    |graph| Box::new(Vectors::sphere(graph, 1.5, 4).unwrap()),
    |graph| Box::new(Vectors::in_space(graph, 0.7, flat_torus::FlatTorus(0.5)).unwrap()),
    |graph| Box::new(Jumps::dilute_ising(graph, 1.0, 1.2, 0.9).unwrap()),
    |graph| Box::new(Jumps::dilute_potts(graph, 0.6, 3, 1.0, 0.8).unwrap()),
    |graph| {
        let rates = [vec![-1.5, 1.0, 0.5], vec![2.0, -2.5, 0.5], vec![1.0, 0.5, -1.5]];
        Box::new(Jumps::new(graph, 1.0, Generator::new(&rates).unwrap()).unwrap())
    },
];

fn network() -> Graph {
    Graph::from_edges(EDGES).unwrap().with_boundary([(0, 1.0)]).unwrap()
}

/// Nearly independent fields.
fn fields(model: Box<dyn Model>, seed: u64, count: usize) -> impl Iterator<Item = Field> {
    Fields::new(model.into(), seed, Update::Auto, None, 12, &Stop::default()).unwrap().take(count)
}

#[track_caller]
fn assert_same_law<const N: usize>(name: &str, first: &[[f64; N]], second: &[[f64; N]]) {
    for k in 0..N {
        // Atoms are rounded, since they are sums in different orders.
        let column = |rows: &[[f64; N]]| Vec::from_iter(rows.iter().map(|row| (row[k] * 1e9).round()));
        assert!(same_law(column(first), column(second)) > THRESHOLD, "{name}, column {k}");
    }
}

/// The vertex chain of the subdivided graph uses kernels alone, so this is Chapman and Kolmogorov's equation too.
#[test]
fn subdividing_changes_no_law() {
    let (graph, finer) = (network(), network().subdivide(3).unwrap());
    let (x, y) = (graph.point(1, 0.5).unwrap(), graph.point(4, 1.9 / 3.0).unwrap());
    let points = finer.vertices_in(&graph).unwrap();
    let near =
        |point| Point::Vertex((0..points.len()).find(|&k| graph.distance(points[k], point).unwrap() < 1e-9).unwrap());
    for make in MODELS {
        let look = |field: Field, [x, y]: [Point; 2]| {
            // The cluster comes first, so that the values are drawn given its legs.
            let cluster = field.cluster(1).unwrap();
            let spins = field.spins_at(&[x, y]).unwrap();
            let (first, second) = spins.split_at(spins.len() / 2);
            let product = first.iter().zip(second).map(|(a, b)| a * b).sum();
            [cluster.length(), first[0], second[second.len() - 1], product, field.cluster(y).unwrap().length()]
        };
        let coarse: Vec<_> = fields(make(&graph), 1, 4000).map(|field| look(field, [x, y])).collect();
        let fine: Vec<_> = fields(make(&finer), 2, 4000).map(|field| look(field, [near(x), near(y)])).collect();
        assert_same_law(make(&graph).name(), &coarse, &fine);
    }
}

/// A vacant cluster and one of a general chain have no mirror.
fn has_mirror(field: &Field, x: Vertex) -> bool {
    field.model().name() != "chain" && !field.kind().is_vacant(field.vertex_values()[x])
}

/// A spin in the mirror of its cluster: the first component changes its sign, or a colour of three becomes the next.
fn mirror_image(field: &Field, spin: &[f64]) -> Vec<f64> {
    let mut image = spin.to_vec();
    image[0] = if field.model().name() == "dilute-potts" { spin[0] % 3.0 + 1.0 } else { -spin[0] };
    image
}

#[track_caller]
fn assert_close(a: &[f64], b: &[f64]) {
    assert!(a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-9), "{a:?} and {b:?}");
}

#[test]
fn reflecting_mirrors_a_cluster_and_nothing_else() {
    let graph = network();
    // All but the last model have mirrors.
    for make in &MODELS[..6] {
        let mut mirrored_inside_edges = 0;
        for field in fields(make(&graph), 1, 200).filter(|field| has_mirror(field, 1)) {
            let cluster = field.cluster(1).unwrap();
            let reflected = field.reflect(&cluster).unwrap();
            for (edge, offset, new) in reflected.refine(0.1).unwrap().spins() {
                let point = graph.point(edge, offset).unwrap();
                let old = field.spins_at(&[point]).unwrap();
                if cluster.contains(point) && !cluster.touches_boundary() {
                    assert_close(new, &mirror_image(&field, &old));
                    mirrored_inside_edges += usize::from(matches!(point, Point::Inside { .. }));
                } else {
                    assert_eq!(new, old);
                }
            }
        }
        assert!(mirrored_inside_edges > 100, "{}", make(&graph).name());
    }
}

/// Users get a set's ends as offsets from the tail, which round those near the head to either side of the cut.
#[test]
fn a_new_field_has_the_old_spins_where_the_set_ends() {
    let graph = network();
    for make in MODELS {
        for (field, seed) in fields(make(&graph), 1, 150).zip(0..) {
            let cluster = field.cluster(1).unwrap();
            let ends = Vec::from_iter(cluster.boundary().map(|(point, _)| point));
            let resampled = field.resample_outside(&cluster, seed).unwrap();
            let twice = resampled.resample_outside(&cluster, seed + 1000).unwrap();
            for new in [resampled, twice] {
                assert_close(&new.spins_at(&ends).unwrap(), &field.spins_at(&ends).unwrap());
            }
            if !has_mirror(&field, 1) || cluster.touches_boundary() {
                continue;
            }
            let reflected = field.reflect(&cluster).unwrap();
            for (edge, cut) in cluster.cuts() {
                // At a jump, a point has the spin on the side of the head.
                let point = [graph.point_at(edge, cut.spot)];
                let old = field.spins_at(&point).unwrap();
                let expected = if cut.side == End::Head { mirror_image(&field, &old) } else { old };
                assert_close(&reflected.spins_at(&point).unwrap(), &expected);
            }
        }
    }
}

/// The unions are cut together, and an edge between two of them answers for both at once. Single clusters ask it again.
#[test]
fn the_unions_end_where_their_clusters_do() {
    let graph = Graph::named("torus:36x36").unwrap().with_boundary([(0, 1.0)]).unwrap();
    for (seed, make) in (0..).zip(MODELS) {
        let field = fields(make(&graph), seed, 1).next().unwrap();
        for edge in (0..graph.edge_count()).step_by(7) {
            field.at(graph.point(edge, 0.4).unwrap()).unwrap();
        }
        let clusters = field.clusters().unwrap();
        let unions = clusters.unions();
        let mut lengths = vec![0.0; unions.len()];
        for (label, side) in (0..).zip(clusters.sides()) {
            let first = clusters.labels().iter().position(|&own| own == label).unwrap();
            let cluster = field.cluster(first).unwrap();
            assert!(unions[side].includes(&cluster), "model {seed}, vertex {first}");
            lengths[side] += cluster.length();
        }
        for (union, length) in unions.iter().zip(lengths) {
            assert!((union.length() - length).abs() < 1e-9, "model {seed}: {} and {length}", union.length());
        }
    }
}

/// The cuts of plain edges are drawn by blocks, with no legs. An edge that is looked into afterwards, or saved, draws them
/// again alone.
#[test]
fn cuts_that_are_drawn_by_blocks_are_found_again_edge_by_edge() {
    let key = Key::new(1);
    let pairs = (0..2500).map(|k| (key.bits(k) as usize % 700, k as usize % 700));
    let edges = pairs.zip(0..).map(|((a, b), k)| (a, b, [1.0, 1.0, 0.3, 2.5, 1e-7, 60.0][k % 6]));
    let graph = Graph::from_edges(edges).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (seed, make) in (0..).zip(MODELS) {
        let model = make(&graph);
        let mut rng = key.with(seed).stream();
        // Neighbours are unrelated, however short their edge. Some are on a wall, at a pole, or opposite each other.
        let spin = |_| match (model.kind(), model.bridges()) {
            (Kind::Vectors { width, .. }, Bridges::Diffusion(space)) => match rng.below(8) {
                0 => space.at_angle(rng.below(4) as f64 * std::f64::consts::FRAC_PI_2).to_vec(),
                1 if model.kind().sphere().is_some() => Vec::from_iter((0..width).map(|k| f64::from(k == 2))),
                _ => space.uniform(&mut rng).to_vec(),
            },
            (Kind::States { first, count, .. }, _) => vec![f64::from(first) + rng.below(count) as f64],
            _ => vec![(4.0 * rng.normal()).round() / 4.0],
        };
        let field = model.extend((0..graph.vertex_count()).flat_map(spin).collect(), seed).unwrap();
        let cuts_of = |field: &Field| {
            Vec::from_iter(field.clusters().unwrap().unions().iter().map(|set| Vec::from_iter(set.cuts())))
        };
        // The order of the walks on an edge follows that of the questions.
        field.cluster(seed as usize).unwrap();
        let by_blocks = cuts_of(&field);
        assert!(by_blocks.iter().flatten().count() > 1000);
        let path = folder.path().join("field.npz");
        if model.kind().sphere().is_some() || model.kind().width() == 1 {
            field.save(&path).unwrap();
            assert!(cuts_of(&Field::load(&path).unwrap()) == by_blocks, "model {seed}, saved");
        }
        for edge in graph.edges() {
            field.at(graph.point(graph.edge_number(edge), graph.length(edge) / 3.0).unwrap()).unwrap();
        }
        assert!(cuts_of(&field) == by_blocks, "model {seed}");
    }
}

/// On a torus with one spin everywhere all edges have one law, so a key that two blocks shared would give them the same
/// answers, slot by slot.
#[test]
fn different_blocks_of_edges_are_independent() {
    let graph = Graph::named("torus:64x64").unwrap();
    let everywhere = Vec::from_iter((0..graph.vertex_count()).map(Point::Vertex));
    let others: [Make; 4] = [
        |graph| Box::new(Gff::massive(graph, 1.0, 0.0).unwrap()),
        |graph| Box::new(Villain::new(graph, 0.3).unwrap()),
        |graph| Box::new(Rotors::xy(graph, 1.0).unwrap()),
        |graph| Box::new(Vectors::on(graph, 0.5, 3).unwrap()),
    ];
    for model in MODELS.into_iter().chain(others).map(|make| make(&graph)) {
        let spin = match model.kind() {
            Kind::Vectors { width, .. } => model.bridges().at_angle(width, 0.7).to_vec(),
            _ => vec![1.0],
        };
        let new_field = |seed| model.extend(spin.repeat(graph.vertex_count()), seed).unwrap();
        let field = new_field(1);
        let set = field.local_set(Origin::Points(&everywhere), field.side_of(0.into(), 0.0).unwrap()).unwrap();
        let mut lengths = vec![0.0; graph.edge_count()];
        set.intervals().for_each(|part| lengths[graph.edge_number(part.edge)] += part.to - part.from);
        // The cuts of the closed edges alone, since whether an edge is open would drown them.
        let cuts = lengths.iter().map(|&length| if length < 1.0 - 1e-9 && length > 0.0 { length } else { f64::NAN });
        let mut columns = vec![("cuts", cuts.collect()), ("lengths", lengths)];
        if field.has_cables() {
            let midpoints =
                |field: &Field| field.refine(0.5).unwrap().points().skip(1).step_by(3).map(|point| point.2).collect();
            columns.extend([("an explored mesh", midpoints(&field)), ("a blank mesh", midpoints(&new_field(2)))]);
        }
        for (name, column) in columns {
            for lag in [1024, 2048, 4096] {
                assert!(z_test(correlation_score(&column, lag)) > THRESHOLD, "{}: {name}, lag {lag}", model.name());
            }
        }
    }
    let hot = Villain::new(&graph, 0.05).unwrap().extend(vec![0.0; graph.vertex_count()], 1).unwrap();
    let windings = Vec::from_iter(graph.edges().map(|edge| hot.rise(edge)));
    assert!([1024, 2048, 4096].into_iter().all(|lag| z_test(correlation_score(&windings, lag)) > THRESHOLD));
    assert!(z_test(correlation_score(&windings[..1024].repeat(8), 1024)) < THRESHOLD);
}

/// The correlation of numbers that are `lag` apart, in standard deviations. NaNs are left out.
fn correlation_score(numbers: &[f64], lag: usize) -> f64 {
    let known = Vec::from_iter(numbers.iter().filter(|number| !number.is_nan()));
    let mean = known.iter().copied().sum::<f64>() / known.len() as f64;
    let products = numbers.iter().zip(&numbers[lag..]).map(|(a, b)| (a - mean) * (b - mean));
    let products = Vec::from_iter(products.filter(|product| !product.is_nan()));
    if products.is_empty() {
        return 0.0;
    }
    products.iter().sum::<f64>() / products.iter().map(|product| product * product).sum::<f64>().sqrt()
}

#[test]
fn reflecting_and_resampling_keep_the_law_and_the_set() {
    let graph = network();
    let points = [2.into(), graph.point(1, 0.2).unwrap(), graph.point(3, 0.6).unwrap()];
    for make in MODELS {
        let look = |field: &Field| {
            let values = field.at_all(&points).unwrap();
            [values[0], values[1], values[2], values[1] * values[2], field.cluster(points[2]).unwrap().length()]
        };
        let (name, mut rows) = (make(&graph).name(), [const { Vec::new() }; 2]);
        for (field, seed) in fields(make(&graph), 1, 1500).zip(0..) {
            let cluster = field.cluster(1).unwrap();
            let resampled = field.resample_outside(&cluster, seed).unwrap();
            let reflected = field.reflect(&cluster);
            assert_eq!(reflected.is_ok(), has_mirror(&field, 1), "{name}");
            let reflected = reflected.unwrap_or_else(|_| field.clone());
            for (new, rows) in [&resampled, &reflected].into_iter().zip(&mut rows) {
                assert!((new.cluster(1).unwrap().length() - cluster.length()).abs() < 1e-9, "{name}");
                rows.push(look(new));
            }
            let kept = points.iter().filter(|&&point| cluster.contains(point));
            kept.for_each(|&point| assert_eq!(resampled.spins_at(&[point]), field.spins_at(&[point])));
        }
        let plain: Vec<_> = fields(make(&graph), 2, 3000).map(|field| look(&field)).collect();
        rows.iter().for_each(|rows| assert_same_law(name, rows, &plain));
    }
}

#[test]
fn every_answer_describes_one_path() {
    let graph = Graph::named("box:6x6").unwrap();
    let graph = graph.with_boundary(graph.boundary().iter().map(|entry| (entry.0, 1.0))).unwrap();
    for (make, seed) in MODELS.into_iter().flat_map(|make| (0..12).map(move |seed| (make, seed))) {
        let (field, x) = (make(&graph).sample(seed).unwrap(), graph.center());
        // Whether the edges are first asked all at once, or one by one.
        let labels = (seed % 2 == 0).then(|| field.clusters().unwrap());
        let (cluster, side) = (field.cluster(x).unwrap(), field.side_of(x.into(), 0.0).unwrap());
        let labels = labels.unwrap_or_else(|| field.clusters().unwrap());
        assert!((0..36).all(|vertex| cluster.contains(vertex) == (labels.labels()[vertex] == labels.labels()[x])));
        for (edge, offset, value) in field.refine(0.1).unwrap().points() {
            let point = graph.point(edge, offset).unwrap();
            assert!(!cluster.contains(point) || field.space().holds(side, value));
            assert_eq!(field.at(point), Ok(value));
        }
        for [inside, outside] in cluster.cut_spins() {
            match field.kind() {
                Kind::States { .. } => assert!(inside[0] == field.vertex_values()[x] && inside != outside),
                _ => assert!(inside[0].abs() < 1e-15 && inside == outside, "{inside:?} and {outside:?}"),
            }
        }
        assert_eq!(Vec::from_iter(field.cluster(x).unwrap().intervals()), Vec::from_iter(cluster.intervals()));
        assert_eq!(field.clusters().unwrap().labels(), labels.labels());
        let grown = field.grow(Origin::Points(&[x.into()]), side).unwrap().finish();
        assert_eq!(Vec::from_iter(grown.cuts()), Vec::from_iter(cluster.cuts()));
    }
}

/// A question to all edges is drawn again when an edge is looked into, and one to a single edge is kept.
#[test]
fn questions_to_all_edges_and_to_single_ones_have_one_joint_law() {
    let graph = network();
    let (x, origin) = (graph.point(1, 0.5).unwrap(), [Point::Vertex(2)]);
    for make in MODELS {
        let at_once = |field: Field| {
            let mesh = field.refine(0.5).unwrap();
            let value = mesh.points().find(|point| (point.0, point.1) == (1, 0.5)).unwrap().2;
            let length = field.cluster(2).unwrap().length();
            assert_eq!(field.at(x), Ok(value));
            [length, value, length * value]
        };
        let singly = |field: Field| {
            let side = field.side_of(origin[0], 0.0).unwrap();
            let length = field.grow(Origin::Points(&origin), side).unwrap().finish().length();
            [length, field.at(x).unwrap(), length * field.at(x).unwrap()]
        };
        let rows = [
            Vec::from_iter(fields(make(&graph), 1, 4000).map(at_once)),
            fields(make(&graph), 2, 4000).map(singly).collect(),
        ];
        assert_same_law(make(&graph).name(), &rows[0], &rows[1]);
    }
}

/// 0.1 + 0.7 is just below 0.8, so the growth enters the last edge by less than rounding.
#[test]
fn rounding_next_to_an_end_reveals_nothing() {
    let graph = Graph::from_edges([(0, 1, 0.1), (1, 2, 0.7), (3, 2, 3.0)]).unwrap();
    let field = Gff::massive(&graph, 1.0, 0.1).unwrap().extend(vec![9.0, 9.0, 9.0, -1.0], 1).unwrap();
    let ball = field.grow(Origin::Points(&[0.into()]), field.sides(0.0).unwrap()[0]).unwrap().out_to(0.8).unwrap();
    assert!((ball.length() - 0.8).abs() < 1e-12);
    for (make, offset) in MODELS.into_iter().flat_map(|make| [1e-20, 1e-40, 1e-70, 1e-300].map(|offset| (make, offset)))
    {
        let field = make(&network()).sample(1).unwrap();
        assert!((field.at(network().point(1, offset).unwrap()).unwrap() - field.vertex_values()[1]).abs() < 1e-8);
    }
}

/// Over short times a massive bridge is Brownian.
#[test]
fn thousands_of_single_questions_describe_one_path() {
    let graph = Graph::from_edges([(0, 1, 1.0)]).unwrap().with_boundary([(0, 0.3)]).unwrap();
    let (field, key) = (Gff::massive(&graph, 1.0, 0.5).unwrap().sample(1).unwrap(), Key::new(1));
    let ask = |k| (key.uniform(k), field.at(graph.point(0, key.uniform(k)).unwrap()).unwrap());
    let mut known: Vec<(f64, f64)> = (0..20_000).map(ask).collect();
    assert!((0..20_000).map(ask).eq(known.iter().copied()));
    let cluster = field.cluster(0).unwrap();
    assert!((0..20_000).map(ask).eq(known.iter().copied()));
    assert!(known.iter().all(|&(offset, value)| value > 0.0 || !cluster.contains(graph.point(0, offset).unwrap())));
    known.sort_by(|a, b| a.0.total_cmp(&b.0));
    let steps = known.windows(2).map(|pair| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0).sqrt());
    assert!(kolmogorov_smirnov(steps.map(normal_cdf)) > THRESHOLD);
}

/// The first angle of the torus is a Villain field, which has a second route to the joint law of two half circles.
#[test]
fn two_hemispheres_have_their_joint_law() {
    let graph = network();
    let look = |field: Field| {
        let [first, second] = [0.0, 0.9].map(|axis| field.cluster_around(2, axis).unwrap().length());
        assert_eq!(field.cluster_around(2, 0.0).unwrap().length(), first);
        [first, second, first - second, field.at(graph.point(1, 0.7).unwrap()).unwrap()]
    };
    let own: Vec<_> = fields(MODELS[3](&graph), 1, 8000).map(look).collect();
    let villain: Vec<_> = fields(Box::new(Villain::new(&graph, 0.7).unwrap()), 1, 8000).map(look).collect();
    assert_same_law("torus", &own, &villain);
    let options = RunOptions { at: Some(2.into()), ..observing("connected", 20_000) };
    assert_agree(
        MODELS[3](&graph).run(&options).unwrap()["connected"],
        Villain::new(&graph, 0.7).unwrap().run(&options).unwrap()["connected"],
    );
}

/// Lupu's arcsine law holds with a mass too. On a cycle of length 5, G(x, y) ∝ cosh m(2.5 − distance).
#[test]
fn massive_sign_clusters_obey_the_arcsine_law() {
    let cycle = Graph::from_edges([(0, 1, 1.5), (1, 0, 3.5)]).unwrap();
    for (mass, x, distance) in
        [(0.6, 1.into(), 1.5), (0.6, cycle.point(0, 0.4).unwrap(), 0.4), (200.0, cycle.point(0, 0.002).unwrap(), 0.002)]
    {
        let options = RunOptions { at: Some(x), from: vec![0.into()], ..observing("connected", 50_000) };
        let run = Gff::massive(&cycle, 3.0, mass).unwrap().run(&options).unwrap();
        assert_near(
            run["connected"],
            (f64::cosh(mass * (2.5 - distance)) / f64::cosh(mass * 2.5)).asin() / std::f64::consts::FRAC_PI_2,
        );
    }
}

#[test]
fn bonds_are_whole_edges_and_say_why() {
    let graph = Graph::named("torus:8x8").unwrap();
    for (name, n) in [("xy", None), ("on", Some(1)), ("on", Some(3))] {
        let field = ModelSpec { n, ..ModelSpec::new(name, 0.8) }.on(&graph).unwrap().sample(1).unwrap();
        let (cluster, clusters) = (field.cluster(0).unwrap(), field.clusters().unwrap());
        assert_eq!(
            (cluster.length(), cluster.vertex_count()),
            (cluster.whole_edge_count() as f64, clusters.sizes()[0])
        );
        let reflected = field.reflect(&cluster).unwrap();
        assert_eq!(reflected.clusters().unwrap().labels(), clusters.labels());
        assert!((reflected.vertex_values()[0].cos() + field.vertex_values()[0].cos()).abs() < 1e-12);
        let inside = graph.point(0, 0.5).unwrap();
        let refusals = [
            field.at(inside).err(),
            field.refine(0.5).err(),
            field.cluster(inside).err(),
            field.cluster_above(0, 0.1).err(),
            field.resample_outside(&cluster, 1).err(),
        ];
        assert!(refusals.into_iter().all(|error| error.unwrap().to_string().contains("bonds but no cables")));
    }
}

#[test]
fn a_bridge_that_is_too_unlikely_for_a_double_is_refused() {
    let rate =
        |i: usize, j: usize| if i == j { -f64::from(i > 0) - f64::from(i < 30) } else { f64::from(i.abs_diff(j) == 1) };
    let ladder = Generator::new(&Vec::from_iter((0..=30).map(|i| (0..=30).map(|j| rate(i, j)).collect()))).unwrap();
    let edge = Graph::from_edges([(0, 1, 1e-12)]).unwrap();
    let free = Jumps::new(&edge, 1.0, ladder.clone()).unwrap();
    assert!(free.extend(vec![0.0, 20.0], 1).is_ok());
    assert!(free.extend(vec![0.0, 30.0], 1).unwrap_err().to_string().contains("from state 0 to state 30"));
    assert!(Jumps::new(&edge.with_boundary([(0, 0.0), (1, 30.0)]).unwrap(), 1.0, ladder).is_err());
}

#[test]
fn levels_with_no_exact_set_are_refused() {
    for make in MODELS {
        assert!(make(&network()).sample(1).unwrap().first_passage_set(-0.5).is_err());
    }
}
