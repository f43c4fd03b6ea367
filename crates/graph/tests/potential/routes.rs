//! Each route of the Laplacian against a dense solve: potentials, capacities, conditional means and covariances.

use crate::reference::Dense;
use cablefield_graph::{
    Blocks, Complement, End, Graph, Held, Laplacian, Network, Noise, Point, Spot, Subset, SubsetBuilder,
};
use cablefield_numerics::goodness::{THRESHOLD, kolmogorov_smirnov, normal_cdf};
use cablefield_numerics::{Key, Stream, inner_product, threads};

/// A named graph with these places held, and so many further vertices.
fn held(name: &str, places: &str, scattered: usize) -> Graph {
    let graph = Graph::named(name).unwrap();
    let mut rng = Key::new(7).stream();
    let named = places.split_whitespace().flat_map(|place| graph.select(place).unwrap());
    let vertices = named.chain((0..scattered).map(|_| rng.below(graph.vertex_count())));
    let graph = graph.with_boundary(vertices.map(|vertex| (vertex, 0.0))).unwrap();
    graph.with_boundary(graph.boundary().iter().map(|&(vertex, _)| (vertex, (vertex as f64).cos()))).unwrap()
}

fn with_decades(graph: &Graph, decades: f64) -> Graph {
    let length = |edge: usize| 10f64.powf(decades * (Key::new(8).uniform(edge as u64) - 0.5));
    graph.with_lengths(&Vec::from_iter((0..graph.edge_count()).map(length))).unwrap()
}

/// With points held inside edges, two of them on one edge.
fn with_points(graph: &Graph) -> Graph {
    let places = [(0, 0.5), (777, 0.001), (777, 0.6), (900, 0.25)];
    graph.with_boundary(places.map(|(edge, offset)| (graph.point(edge, offset).unwrap(), offset))).unwrap()
}

/// Graphs and masses that between them take every route but those of large networks.
fn cases() -> Vec<(Graph, f64)> {
    let massless = [
        held("box:9x12x11", "", 0),
        held("box:4x5x4x6x4", "", 0),
        held("box:30x37", "", 0),
        held("path:40", "left", 0),
        held("grid:30x35", "left", 0),
        held("grid:9x8x7", "right bottom back", 0),
        held("grid:12x9", "", 1),
        held("torus:7x8x9", "", 1),
        held("torus:1x9x2", "", 1),
        held("cylinder:12x9", "top", 0),
        held("box:9x12p", "", 0),
        // Columns, a dense factor, and a compressed one.
        held("box:11x11x11", "center", 0),
        held("torus:33x32", "", 3),
        held("grid:12x10x9", "front", 60),
        held("box:36x33", "", 40),
        held("grid:33x34", "", 240),
        // Too many for a dense factor.
        held("torus:12x13x12", "", 450),
        held("disc:19", "", 0),
        held("annulus:9x23", "", 0),
        held("triangular:35x30", "", 5),
        held("honeycomb:41x27", "", 5),
        held("box:9x10x12", "", 7).with_lengths(&[0.3, 1.0, 2.5]).unwrap(),
        with_points(&held("box:10x10x11", "", 0)),
        with_points(&held("disc:19", "", 0)),
        with_decades(&held("box:14x15", "", 0), 2.0),
        with_decades(&held("box:14x15", "", 0), 8.0),
        with_decades(&held("torus:5x6x7", "", 1), 8.0),
    ];
    let massive = [
        (held("box:9x10x12", "center", 0), 0.7),
        (held("torus:12x13", "", 0), 0.3),
        (held("disc:19", "", 0), 2.0),
        (with_points(&held("torus:32x33", "", 0)), 0.5),
        (held("triangular:32x33", "", 0), 1e-9),
        (held("honeycomb:34x32", "", 0), 0.4),
    ];
    massless.into_iter().map(|graph| (graph, 0.0)).chain(massive).collect()
}

/// A random cluster of about this share of the vertices, with cuts at all distances from its edges' ends and a few
/// islands. It avoids the boundary, unless it `may_touch` it.
fn cluster(graph: &Graph, share: f64, may_touch: bool, rng: &mut Stream) -> Subset {
    let n = graph.vertex_count();
    let is_allowed = |vertex: usize| may_touch || !graph.boundary_mask().contains(vertex);
    let mut members = vec![(n / 2..n).find(|&vertex| is_allowed(vertex)).unwrap()];
    for _ in 0..20 * n {
        let mut neighbours = Vec::new();
        let from = members[members.len() - 1 - rng.below(members.len().min(30))];
        graph.for_each_incident(from, |edge, end| neighbours.push(graph.ends(edge)[end.other() as usize]));
        let next = neighbours[rng.below(neighbours.len())];
        if (members.len() as f64) < share * n as f64 && is_allowed(next) && !members.contains(&next) {
            members.push(next);
        }
    }
    let mut builder = SubsetBuilder::new(graph);
    for &vertex in &members {
        builder.add_vertex(vertex);
    }
    for edge in graph.edges() {
        let length = graph.length(edge);
        let are_members = graph.ends(edge).map(|end| members.contains(&end));
        let [tail, head] = End::BOTH.map(|end| (Spot::end(end), None));
        let near = length * [rng.uniform(), 1e-5 * rng.uniform(), 1e-13, 1e-40][rng.below(8).saturating_sub(4)];
        let spot =
            if rng.below(2) == 0 { Spot::between(near, length - near) } else { Spot::between(length - near, near) };
        let cut = (spot, Some(rng.normal()));
        match are_members {
            [true, true] => builder.add_stretch(edge, [tail, head]),
            [true, false] => builder.add_stretch(edge, [tail, cut]),
            [false, true] => builder.add_stretch(edge, [cut, head]),
            [false, false] if rng.below(graph.edge_count()) < 3 => {
                let from = 0.7 * rng.uniform();
                let to = from + [0.0, 0.25][rng.below(2)];
                builder.add_stretch(edge, [from, to].map(|at| (Spot::at(at * length, length), Some(at.sin()))));
            }
            [false, false] => {}
        }
    }
    builder.snapshot()
}

fn assert_close(found: &[f64], exact: &[f64], what: &str) {
    let scale = exact.iter().fold(0.0f64, |most, value| most.max(value.abs()));
    for (found, exact) in found.iter().zip(exact) {
        assert!((found - exact).abs() <= 1e-10 * scale, "{what}: {found} and {exact}");
    }
}

/// Requires `draw` to have the dense mean, and the Green function as its covariance, at the first `vertices`. The test
/// functions are single vertices, which are right beside the boundary or anywhere, and long sums.
fn assert_free_field(graph: &Graph, dense: &Dense, vertices: usize, draw: impl Fn(Key) -> Vec<f64>, what: &str) {
    let is_held = |vertex: usize| graph.boundary_mask().contains(vertex);
    let free = Vec::from_iter((0..vertices).filter(|&vertex| !is_held(vertex)));
    let beside = graph.edges().map(|edge| graph.ends(edge)).filter(|ends| is_held(ends[0]) != is_held(ends[1]));
    let beside = Vec::from_iter(beside.flatten().filter(|&end| !is_held(end)).chain([free[0]]));
    let mut rng = Key::new(9).stream();
    let mut scores = Vec::new();
    let mut energies = Vec::new();
    for index in 0..400 {
        let mut field = draw(Key::new(10).with(index));
        field.iter_mut().zip(&dense.mean).for_each(|(value, mean)| *value -= mean);
        field.resize(graph.vertex_count(), 0.0);
        let mut weights = vec![0.0; graph.vertex_count()];
        match index % 3 {
            0 => weights[beside[rng.below(beside.len())]] = 1.0,
            1 => weights[free[rng.below(free.len())]] = 1.0,
            _ => free[rng.below(free.len())..].iter().for_each(|&vertex| weights[vertex] = 1.0),
        }
        let variance = inner_product(&weights, &dense.potential(&weights));
        if variance > 1e-20 {
            let score = inner_product(&weights, &field) / variance.sqrt();
            scores.push(normal_cdf(score));
            energies.push(2.0 * normal_cdf(score.abs()) - 1.0);
        }
    }
    assert!(kolmogorov_smirnov(scores) > THRESHOLD && kolmogorov_smirnov(energies) > THRESHOLD, "{what}");
}

/// The energy of a free field is χ², with a degree for each free vertex. That sees a slight error at most of them.
fn assert_energy(graph: &Graph, laplacian: &Laplacian, mass: f64, draws: u64) {
    let mut energy = 0.0;
    for draw in 0..draws {
        let mut field = vec![0.0; graph.vertex_count()];
        laplacian.colour(&mut field, Noise { scale: 1.0, key: Key::new(11).with(draw) });
        for edge in graph.edges() {
            let [conductance, leak] = cablefield_graph::conductances(mass, graph.length(edge));
            let [a, b] = graph.ends(edge).map(|end| field[end]);
            energy += conductance * (a - b).powi(2) + leak * (a * a + b * b);
        }
    }
    let degrees = draws as f64 * (graph.vertex_count() - graph.boundary().len()) as f64;
    assert!((energy - degrees).abs() < 4.0 * (2.0 * degrees).sqrt(), "{graph}: {energy} for {degrees}");
}

#[test]
fn each_solver_has_the_dense_potentials_and_covariance() {
    for (graph, mass) in cases() {
        let (dense, what) = (Dense::new(&graph, mass), format!("{graph}, mass {mass}"));
        let laplacian = Laplacian::with_mass(&graph, mass).unwrap();
        assert_close(&laplacian.extension(&graph), &dense.mean, &what);
        let mut rng = Key::new(12).stream();
        let mut charges = Vec::from_iter((0..graph.vertex_count()).map(|_| rng.normal()));
        let exact = dense.potential(&charges);
        laplacian.solve(&mut charges, None);
        if graph.lengths().max < 1e3 {
            assert_close(&charges, &exact, &what);
        }
        let draw = |key| {
            let mut field = vec![0.0; graph.vertex_count()];
            laplacian.colour(&mut field, Noise { scale: 1.0, key });
            field.iter().zip(&dense.mean).map(|(noise, mean)| noise + mean).collect()
        };
        assert_free_field(&graph, &dense, graph.vertex_count(), draw, &what);
        assert_energy(&graph, &laplacian, mass, 30);
    }
}

/// The current into the vertices that are held at 0.
fn current_to_ground(graph: &Graph, potential: &[f64]) -> f64 {
    let is_ground = |vertex: usize| graph.held_value(vertex) == Some(0.0);
    let grounded = graph.edges().filter(|&edge| graph.ends(edge).into_iter().any(is_ground));
    grounded.map(|edge| graph.ends(edge).iter().map(|&end| potential[end]).sum::<f64>() / graph.length(edge)).sum()
}

#[test]
fn capacities_and_resistances_are_those_of_a_dense_solve() {
    let mut rng = Key::new(13).stream();
    for (graph, _) in cases().into_iter().filter(|case| case.1 == 0.0) {
        for share in [0.0, 0.01, 0.09, 0.5] {
            let set = cluster(&graph, share, false, &mut rng);
            let what = format!("{graph}, {} vertices", set.vertex_count());
            let outside = set.complement_with(|_, _, _, _| 1.0.into(), |_| Held::Default).unwrap();
            let dense = Dense::new(&outside, 0.0);
            assert_close(&[set.capacity().unwrap()], &[current_to_ground(&outside, &dense.mean)], &what);

            let edge = graph.edges().nth(rng.below(graph.edge_count())).unwrap();
            let point = Point::Inside { edge, offset: 0.4 * graph.length(edge) };
            if let Some(Point::Inside { edge, offset }) = outside.locate_from_parent(point)
                && graph.lengths().max < 1e3
            {
                let mut charges = vec![0.0; outside.vertex_count()];
                for (vertex, weight) in outside.interpolation(Point::Inside { edge, offset }) {
                    charges[vertex] += weight;
                }
                let bridge = offset * (1.0 - offset / outside.length(edge));
                let exact = bridge + inner_product(&charges, &dense.potential(&charges));
                assert_close(&[set.resistance(point).unwrap()], &[exact], &what);
            }
        }
    }
}

/// The values at the vertices outside a set, which come first in its complement.
fn outside_only(set: &Subset, values: &[f64]) -> Vec<f64> {
    (0..values.len()).filter(|&vertex| !set.contains(vertex)).map(|vertex| values[vertex]).collect()
}

#[test]
fn conditional_means_are_those_of_a_dense_solve() {
    let mut rng = Key::new(14).stream();
    for (graph, _) in cases().into_iter().filter(|case| case.1 == 0.0) {
        for share in [0.0, 0.01, 0.09, 0.5] {
            let set = cluster(&graph, share, true, &mut rng);
            let what = format!("{graph}, {} vertices", set.vertex_count());
            let outside = set.complement_with(|_, _, _, value| value.into(), |held| held).unwrap();
            let exact = Dense::new(&outside, 0.0).mean;
            let values = set.harmonic_outside().unwrap();
            assert_close(&outside_only(&set, &values), &exact, &what);
            for (edge, _) in set.cuts().take(20) {
                let point = Point::Inside { edge, offset: rng.uniform() * graph.length(edge) };
                let exact = outside.locate_from_parent(point).map(|point| outside.interpolate(&exact, point));
                let found = set.interpolate_outside(&values, point);
                assert_eq!(found.is_some(), exact.is_some(), "{what}");
                assert!((found.unwrap_or(0.0) - exact.unwrap_or(0.0)).abs() < 1e-9, "{what}");
            }
        }
    }
}

#[test]
fn a_field_outside_a_set_is_the_free_field_of_its_complement() {
    let mut rng = Key::new(15).stream();
    let cases = [
        (held("box:9x10x11", "", 0), 0.0, 0.01),
        (held("box:27x28", "", 0), 0.0, 0.1),
        (held("torus:11x12", "", 1), 0.0, 0.05),
        (held("box:11x12", "", 0), 1.5, 0.05),
        (held("disc:19", "", 0), 0.3, 0.002),
        (with_decades(&held("box:9x9", "", 0), 1.0), 0.0, 0.02),
    ];
    for (graph, mass, share) in cases {
        let set = cluster(&graph, share, true, &mut rng);
        let outside = set.complement_with(|_, _, _, value| value.into(), |held| held).unwrap();
        let dense = Dense::new(&outside, mass);
        let laplacian = Laplacian::with_mass(&graph, mass).unwrap();
        let mean = laplacian.extension(&graph);
        let field = |noise| outside_only(&set, &set.field_outside(&laplacian, &mean, noise).unwrap());
        let what = format!("{graph}, mass {mass}");
        assert_close(&field(None), &dense.mean, &what);
        let vertices = graph.vertex_count() - set.vertex_count();
        assert_free_field(&outside, &dense, vertices, |key| field(Some(Noise { scale: 1.0, key })), &what);
    }
}

/// If the lengths along the first axis depend on that coordinate alone, no current flows across it.
#[test]
fn a_solid_network_is_solved_over_eight_decades() {
    let grid = Graph::named("grid:34x32x32").unwrap();
    let length = |number: usize| 10f64.powf(8.0 * (Key::new(16).uniform(number as u64) - 0.5));
    let lengths = (0..grid.edge_count()).map(|edge| length(if edge < 33 * 1024 { edge / 1024 } else { edge }));
    let graph = grid.with_lengths(&Vec::from_iter(lengths)).unwrap();
    let graph = graph.with_boundary((0..1024).map(|vertex| (vertex, 0.0))).unwrap();
    let distance = |layer: usize| (0..layer).map(length).sum::<f64>();

    let far_face = Vec::from_iter((33 * 1024..34 * 1024).map(Point::Vertex));
    assert_close(&[graph.capacity(&far_face).unwrap()], &[1024.0 / distance(33)], "the capacity");
    let driven = graph.with_boundary(far_face.into_iter().map(|point| (point, distance(33)))).unwrap();
    let exact = Vec::from_iter((0..34 * 1024).map(|vertex| distance(vertex / 1024)));
    assert_close(driven.harmonic_values().unwrap(), &exact, "the mean");
    assert_energy(&driven, Laplacian::for_one(&driven).unwrap(), 0.0, 2);
}

#[test]
fn a_solid_network_is_iterated_for_one_solve_and_factored_for_many() {
    let graph = with_decades(&held("box:34x34x34", "", 0), 1.0);
    let [one, many] = [Laplacian::for_one(&graph).unwrap(), Laplacian::of(&graph).unwrap()];
    assert!(many.work() < one.work());
    let [iterated, factored] = [one, many].map(|laplacian| laplacian.extension(&graph));
    assert_close(&iterated, &factored, "the mean");

    // Cuts right beside vertices make conductances of 1e40 in the complement, which is solid too.
    let set = cluster(&graph, 0.002, false, &mut Key::new(17).stream());
    let outside = set.complement_with(|_, _, _, _| 1.0.into(), |_| Held::Default).unwrap();
    let factored = Laplacian::of(&outside).unwrap().extension(&outside);
    assert_close(outside.harmonic_values().unwrap(), &factored, "outside a set");
    assert_close(&[set.capacity().unwrap()], &[current_to_ground(&outside, &factored)], "the capacity");
}

#[test]
fn positions_that_do_not_fit_the_edges_lead_to_no_host() {
    let disc = Graph::named("disc:19").unwrap();
    let center = disc.center();
    let changes: [&dyn Fn(&mut Network); 5] = [
        &|network| network.add_edge(center, center + 1, 1.0),
        &|network| network.add_edge(center, center + 2, 1.0),
        &|network| network.ends[1000] = network.ends[1001],
        &|network| network.positions.as_mut().unwrap().swap(center, center + 5),
        &|network| network.positions.as_mut().unwrap()[center] = [f64::NAN; 2],
    ];
    for change in changes {
        let mut network = disc.network().unwrap().clone();
        change(&mut network);
        let graph = Graph::from_network(network).unwrap();
        let graph = graph.with_boundary(disc.boundary().iter().map(|&(vertex, _)| (vertex, vertex as f64))).unwrap();
        assert_close(graph.harmonic_values().unwrap(), &Dense::new(&graph, 0.0).mean, "a changed disc");
    }
}

#[test]
fn a_large_patch_is_harmonic_and_threads_change_no_bit() {
    for name in ["annulus:50x200", "triangular:300x250", "honeycomb:301x250"] {
        let solve = || {
            let graph = Graph::named(name).unwrap();
            // Of these lattices, each has the mean value property for a linear function.
            let plane = |vertex: usize| graph.position(vertex).map_or(f64::NAN, |at| at[0] - 2.0 * at[1]);
            let graph = graph.with_boundary(graph.boundary().iter().map(|held| (held.0, plane(held.0)))).unwrap();
            let mut values = graph.harmonic_values().unwrap().to_vec();
            assert_close(&values, &Vec::from_iter((0..graph.vertex_count()).map(plane)), name);
            let laplacian = Laplacian::of(&graph).unwrap();
            assert!(laplacian.work() < 50.0, "{name} has no host");
            laplacian.solve(&mut values, Some(Noise { scale: 1.0, key: Key::new(1) }));
            values
        };
        assert_eq!(threads::with_threads(1, solve), threads::with_threads(3, solve));
    }
}
