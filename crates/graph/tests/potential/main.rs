//! The Laplacian's solvers and what is built on them, against dense inverses and subdivision.

mod reference;
mod routes;

use cablefield_graph::{Complement, End, Graph, Interval, Laplacian, Noise, Point, Ruler, Spot, Subset};
use cablefield_numerics::Key;
use cablefield_numerics::goodness::{THRESHOLD, kolmogorov_smirnov, normal_cdf};
use nalgebra::DMatrix;
use std::hint::black_box;

fn tangle() -> Graph {
    let edges =
        [(0, 1, 0.6), (0, 2, 1.7), (1, 2, 0.9), (2, 1, 0.3), (1, 3, 1.2), (2, 3, 0.4), (3, 3, 2.0), (4, 5, 1.5)];
    Graph::from_edges(edges).unwrap().with_boundary([(0, 0.0)]).unwrap()
}

fn held(name: &str, places: &[&str]) -> Graph {
    let graph = Graph::named(name).unwrap();
    graph
        .with_boundary(places.iter().flat_map(|place| graph.select(place).unwrap()).map(|vertex| (vertex, 0.0)))
        .unwrap()
}

fn graphs() -> Vec<Graph> {
    let names = "box:3 box:40 path:7 cycle:6 box:5x8 box:4x70 box:70x4 box:4x5x6 grid:5x4 grid:3x1x4 torus:6x5 torus:1x4 \
                 torus:2x2 torus:3x4x5 torus:3x90 disc:4 triangular:5x4 cylinder:6x5 grid:5x6p box:6px5 box:5x6p box:3px4x5p \
                 grid:3x4px2 box:1px4 box:4x2p triangular:4px4p honeycomb:4px5";
    let mut graphs: Vec<Graph> = names.split_whitespace().map(|name| Graph::named(name).unwrap()).collect();
    graphs.extend([
        held("grid:6x5", &["left", "right"]),
        held("grid:6x5", &["top", "bottom"]),
        held("grid:6x5", &["left"]),
    ]);
    graphs.extend([held("torus:4x5", &["2,3"]), held("grid:4x5", &["2,3"]), held("box:6x6", &["center"]), tangle()]);
    graphs.extend([held("grid:4px5x3", &["bottom", "top"]), held("grid:3x4px5", &["front", "back"])]);
    let mut rng = Key::new(3).stream();
    for name in ["box:5x6", "torus:4x5", "cylinder:5x4", "box:4x3px5"] {
        let graph = Graph::named(name).unwrap();
        let by_axis = &[0.3, 2.0, 0.7][..graph.lattice().unwrap().sides().len()];
        let by_edge = Vec::from_iter(graph.edges().map(|_| 0.1 + rng.uniform()));
        graphs.extend([&[2.5], by_axis, &by_edge].map(|lengths| graph.with_lengths(lengths).unwrap()));
    }
    graphs
}

fn dense_green(graph: &Graph) -> DMatrix<f64> {
    let (graph, n) = (graph.pinned(), graph.vertex_count());
    let mut laplacian = DMatrix::<f64>::zeros(n, n);
    for edge in graph.edges() {
        let [a, b] = graph.ends(edge);
        for (i, j, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
            laplacian[(i, j)] += sign / graph.length(edge);
        }
    }
    graph.boundary().iter().for_each(|&(vertex, _)| laplacian[(vertex, vertex)] = 1e30);
    laplacian.cholesky().unwrap().inverse()
}

#[test]
fn every_solver_inverts_the_laplacian() {
    for graph in graphs() {
        let (exact, all) = (dense_green(&graph), (0..graph.vertex_count()).map(Point::Vertex).collect::<Vec<_>>());
        for x in 0..all.len() {
            let column = graph.green_from(x, &all).unwrap();
            assert!(
                column.iter().zip(exact.column(x).iter()).all(|(a, b)| (a - b).abs() < 1e-10),
                "{graph:?} from {x}"
            );
        }
    }
}

#[test]
fn noise_has_the_green_function_as_its_covariance() {
    for graph in graphs() {
        let (exact, n, mut rng) = (dense_green(&graph), graph.vertex_count(), Key::new(1).stream());
        // A fresh test function for each draw, summed over a few vertices or over all of them.
        let scores = (0..6000).map(|draw| {
            let mut field = vec![0.0; n];
            Laplacian::of(&graph).unwrap().colour(&mut field, Noise { scale: 2.0, key: Key::new(2).with(draw) });
            let weights: Vec<(usize, f64)> = match draw % 3 {
                0 => (0..n).step_by(1 + n / 30).map(|vertex| (vertex, 1.0)).collect(),
                _ => (0..3).map(|_| (rng.below(n), rng.normal())).collect(),
            };
            let variance: f64 = weights
                .iter()
                .flat_map(|&(x, a)| weights.iter().map(move |&(y, b)| (x, y, a * b)))
                .map(|(x, y, w)| w * exact[(x, y)])
                .sum();
            let sum: f64 = weights.iter().map(|&(x, weight)| weight * field[x]).sum();
            assert!(variance > 1e-20 || sum == 0.0);
            (variance > 1e-20).then(|| 2.0 * normal_cdf(sum.abs() / (2.0 * variance.sqrt())) - 1.0)
        });
        assert!(kolmogorov_smirnov(scores.flatten()) > THRESHOLD, "{graph:?}");
    }
}

#[test]
fn an_expander_is_solved_without_a_dense_factor() {
    let (n, mut rng) = (60_000, Key::new(4).stream());
    let edges = (0..n).flat_map(|v| [(v, (v + 1) % n, 1.0), (v, rng.below(n), 0.5 + rng.uniform())]);
    let graph = Graph::from_edges(edges).unwrap().with_boundary([(0, 0.0)]).unwrap();
    let mut field = vec![0.0; n];
    Laplacian::of(&graph).unwrap().colour(&mut field, Noise { scale: 1.0, key: Key::new(1) });
    // The energy of a free field is χ² with a degree for each free vertex.
    let energy: f64 =
        graph.edges().map(|e| (field[graph.ends(e)[0]] - field[graph.ends(e)[1]]).powi(2) / graph.length(e)).sum();
    assert!((energy - n as f64).abs() < 4.0 * (2.0 * n as f64).sqrt());
    let (potential, mut current) = (Laplacian::of(&graph).unwrap().potential(&[(77, 1.0)]), 0.0);
    graph.for_each_incident(0, |edge, end| {
        current += potential[graph.ends(edge)[end.other() as usize]] / graph.length(edge)
    });
    assert!((current - 1.0).abs() < 1e-9, "{current}");
}

/// Edges of length 1e-12 are as good as none, so the graph with their ends merged has the same resistances.
#[test]
fn an_expander_keeps_its_accuracy_beside_very_short_edges() {
    let (n, mut rng) = (60_000, Key::new(5).stream());
    let edges = Vec::from_iter((0..n).flat_map(|v| [(v, (v + 1) % n, 1.0), (v, rng.below(n), 0.5 + rng.uniform())]));
    let doubled = |v: usize| if (1..=3).contains(&v) { n - 1 + v } else { v };
    let split =
        edges.iter().map(|&(a, b, length)| (doubled(a), b, length)).chain((1..=3).map(|v| (v, doubled(v), 1e-12)));
    let [split, merged] = [Graph::from_edges(split), Graph::from_edges(edges.clone())].map(|graph| graph.unwrap());
    let [split, merged] = [split, merged].map(|graph| graph.resistance(2, 777).unwrap());
    assert!((split / merged - 1.0).abs() < 1e-9, "{split} and {merged}");
}

#[test]
fn points_inside_edges_are_vertices_of_a_subdivision() {
    let graph = tangle().with_boundary([(0, 0.5), (4, -1.0), (2, 2.0)]).unwrap();
    let fine = graph.subdivide(3).unwrap().subdivide(2).unwrap();
    let points = fine.vertices_in(&graph).unwrap();
    let close = |a: f64, b: f64| assert!(a == b || (a - b).abs() < 1e-12, "{a} and {b}");
    for (i, &x) in points.iter().enumerate() {
        close(graph.harmonic(x).unwrap(), fine.harmonic(i).unwrap());
        for (j, &y) in points.iter().enumerate() {
            close(graph.green(x, y).unwrap(), fine.green(i, j).unwrap());
            close(graph.resistance(x, y).unwrap(), fine.resistance(i, j).unwrap());
            close(graph.distance(x, y).unwrap(), fine.distance(i, j).unwrap());
        }
    }
    let (torus, fine) = (Graph::named("torus:3x4").unwrap(), Graph::named("torus:3x4").unwrap().subdivide(3).unwrap());
    for (i, &x) in fine.vertices_in(&torus).unwrap().iter().enumerate() {
        close(torus.distance(x, torus.point(7, 1.0 / 3.0).unwrap()).unwrap(), fine.distance(i, 12 + 14).unwrap());
    }
}

#[test]
fn subsets_have_their_lengths_resistances_and_capacities() {
    let path = Graph::named("path:5").unwrap().with_boundary([(0, 0.0)]).unwrap();
    let part = |edge, from, to| Interval { edge: path.edge(edge).unwrap(), from, to };
    let set =
        Subset::new(&path, &[], &[part(1, 0.5, 1.0), part(2, 0.125, 0.25), part(2, 0.0, 0.2), part(2, 0.5, 0.75)])
            .unwrap();
    assert_eq!(set.intervals().collect::<Vec<_>>(), [part(1, 0.5, 1.0), part(2, 0.0, 0.25), part(2, 0.5, 0.75)]);
    assert_eq!((set.length(), set.vertex_count(), set.cut_count(), set.extent()), (1.0, 1, 4, Some(vec![[1.5, 2.75]])));
    assert!((set.capacity().unwrap() - 1.0 / 1.5).abs() < 1e-14);
    let resistances = set.resistances(&[1.into(), 2.into(), path.point(2, 0.375).unwrap(), 4.into()]).unwrap();
    assert!(
        resistances.iter().zip([1.0 / 3.0, 0.0, 0.0625, 1.25]).all(|(a, b)| (a - b).abs() < 1e-14),
        "{resistances:?}"
    );
    assert_eq!(set.complement_with(|_, _, _, value| value.into(), |held| held).unwrap().component_count(), 3);
    assert_eq!(set.radius(&Ruler::new(&path, 0).unwrap()), 2.75);
    let at = |edge, offset| [path.point(edge, offset).unwrap()];
    assert!(
        set.joins(&at(1, 0.6), &at(2, 0.1))
            && set.joins(&at(2, 0.6), &at(2, 0.7))
            && !set.joins(&at(2, 0.1), &at(2, 0.6))
    );
    let x = tangle().point(6, 0.3).unwrap();
    assert!((tangle().capacity(&[x]).unwrap() * tangle().green(x, x).unwrap() - 1.0).abs() < 1e-13);
}

#[test]
fn nothing_panics_on_a_vertex_or_an_edge_of_another_graph() {
    let large = ["torus:70x70x3", "triangular:60x60"].map(|name| Graph::named(name).unwrap());
    let edges = large.each_ref().map(|graph| graph.edges().last().unwrap());
    let inside = edges.map(|edge| Point::Inside { edge, offset: 0.5 });
    let far = [0, 1].map(|k| Subset::new(&large[k], &[Point::Vertex(3000), inside[k]], &[]).unwrap());
    let small = ["box:3x3", "cycle:4", "disc:2", "tree:2x2"].map(|name| Graph::named(name).unwrap());
    let subdivided = small[0].subdivide(2).unwrap();
    for graph in small.iter().chain([&subdivided]) {
        let ruler = Ruler::new(graph, 0).unwrap();
        let set = Subset::new(graph, &[Point::Vertex(1)], &[]).unwrap();
        let vertices = [graph.vertex_count(), 5000, usize::MAX];
        for vertex in vertices {
            graph.for_each_incident(vertex, |_, _| panic!("an unknown vertex has no edge"));
            assert!(graph.with_boundary([(vertex, 0.0)]).is_err());
            if let Some(lattice) = graph.lattice() {
                assert_eq!(lattice.next(vertex, 0), None);
                assert!(graph.check(Point::Inside { edge: lattice.edge(vertex, 0), offset: 0.5 }).is_err());
            }
        }
        for point in vertices.map(Point::Vertex).into_iter().chain(inside) {
            assert!(graph.green(0, point).is_err() && graph.distance(0, point).is_err());
            assert!(graph.harmonic(point).is_err() && graph.subdivide_at(&[point]).is_err());
            assert!(!set.contains(point) && !set.joins(&[point], &[point]) && set.resistance(point).is_err());
            assert_eq!((graph.position(point), graph.locate_from_parent(point)), (None, None));
            assert!(graph.interpolate(&vec![1.0; graph.vertex_count()], point).is_nan());
            black_box((graph.describe(point), ruler.to(point)));
        }
        for edge in edges {
            let interval = Interval { edge, from: 0.0, to: 0.5 };
            assert!(Subset::new(graph, &[], &[interval]).is_err());
            black_box((graph.ends(edge), graph.length(edge), graph.edge_number(edge), ruler.farthest(&interval)));
            black_box(graph.point_at(edge, Spot::end(End::Head)));
        }
        for other in &far {
            assert!(!set.includes(other));
            black_box(other.radius(&ruler));
        }
    }
}
