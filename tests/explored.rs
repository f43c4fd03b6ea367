//! Meshes and sets of an explored field, which are drawn by blocks, against the same questions put edge by edge.
//!
//! The graph is a bundle of edges between two vertices, so each edge is an independent trial.

use cablefield::statistics::{THRESHOLD, same_law};
use cablefield::*;
use cablefield_graph::Slotted;

const EDGES: usize = 10_000;
const ENDS: [Point; 2] = [Point::Vertex(0), Point::Vertex(1)];

#[derive(Clone, Copy, Debug)]
enum Ask {
    Above(f64),
    Between(f64, f64),
    Clusters,
    Mesh(f64),
    Minima,
    Reload,
}
use Ask::*;

const ORDERS: [&[Ask]; 11] = [
    &[Above(-0.2), Between(-0.7, 0.8), Mesh(0.25)],
    &[Above(0.0), Above(-0.5), Above(-0.25), Mesh(0.2), Between(-0.5, 0.9)],
    &[Clusters, Between(-0.6, 0.9), Reload, Between(-0.3, 1.3), Mesh(0.34)],
    &[Between(-0.5, 0.7), Mesh(0.5), Mesh(0.25), Above(-0.3)],
    &[Mesh(0.34), Between(-0.4, 0.6), Clusters, Between(-0.8, 0.5), Mesh(0.25)],
    &[Clusters, Mesh(0.25), Reload, Above(-0.4)],
    &[Above(-0.3), Minima, Mesh(0.25)],
    &[Above(-0.9), Between(-0.8, 1.2), Between(-0.4, 0.7), Between(-0.6, 0.9), Above(-0.2)],
    &[Between(-0.3, 0.8), Clusters, Above(-0.5), Mesh(0.25)],
    &[Above(-0.3), Between(-0.6, 0.7), Clusters, Reload, Between(-0.1, 1.0)],
    &[Mesh(0.5), Clusters, Minima, Between(-0.5, 0.6)],
];

/// A model, the values at the two vertices, and the unit in which those and all levels are given.
#[derive(Clone, Copy, Debug)]
struct Case {
    angles: bool,
    beta: f64,
    ends: [f64; 2],
    unit: f64,
}

const CASES: [Case; 5] = [
    Case { angles: false, beta: 1.0, ends: [0.3, 0.1], unit: 1.0 },
    Case { angles: false, beta: 1e12, ends: [0.0, 1.0], unit: 1e-6 },
    Case { angles: false, beta: 1e-10, ends: [0.45, -0.1], unit: 2e5 },
    Case { angles: true, beta: 0.25, ends: [0.2, 0.4], unit: 2.0 },
    Case { angles: true, beta: 1.5, ends: [0.0, 0.35], unit: 1.0 },
];

impl Case {
    fn field(self, seed: u64) -> Field {
        let graph = Graph::from_edges((0..EDGES).map(|_| (0, 1, 1.0))).unwrap();
        let values = self.ends.map(|value| value * self.unit).to_vec();
        if self.angles {
            Villain::new(&graph, self.beta).unwrap().extend(values, seed).unwrap()
        } else {
            Gff::new(&graph, self.beta).unwrap().extend(values, seed).unwrap()
        }
    }

    /// Asks in this order, and gives two numbers for each edge and question that has an answer. With `singly`, each edge is
    /// first given a history of its own, which sends every question through it.
    fn answers(self, order: &[Ask], seed: u64, singly: bool) -> Vec<[Vec<f64>; 2]> {
        let mut field = self.field(seed);
        if singly {
            field.at_all(&Vec::from_iter((0..EDGES).map(|edge| field.graph().point(edge, 0.6).unwrap()))).unwrap();
        }
        let mut answers = Vec::new();
        let mut asked = Vec::new();
        for &ask in order {
            match ask {
                Clusters => drop(field.clusters().unwrap()),
                Minima if self.angles => {}
                Minima => drop(field.entry_levels(Origin::Points(&ENDS)).unwrap()),
                Reload if singly => {}
                Reload => field = crate::saving::reloaded(&field),
                _ => {
                    answers.push(self.answer(&field, ask));
                    asked.push(ask);
                }
            }
        }
        for (&ask, answer) in asked.iter().zip(&answers) {
            assert!(self.answer(&field, ask) == *answer, "{self:?} gives another {ask:?} after {order:?}");
        }
        answers
    }

    /// How far a set reaches along each edge from its two ends, or the first and the last value of a mesh.
    fn answer(self, field: &Field, ask: Ask) -> [Vec<f64>; 2] {
        let band = match ask {
            Above(level) => field.above(level * self.unit).unwrap(),
            Between(low, high) => Band { low: low * self.unit, high: high * self.unit },
            Mesh(spacing) => {
                let mesh = field.refine(spacing).unwrap();
                let edges = mesh.inner_values().chunks(mesh.inner_values().len() / EDGES);
                return edges
                    .map(|values| (values[0] / self.unit, values[values.len() - 1] / self.unit))
                    .collect::<(_, _)>()
                    .into();
            }
            _ => unreachable!("{ask:?} has no answer"),
        };
        let mut reach = [vec![0.0; EDGES], vec![0.0; EDGES]];
        for Interval { edge, from, to } in field.local_set(Origin::Points(&ENDS), band).unwrap().intervals() {
            let number = edge.index();
            if from == 0.0 {
                reach[0][number] = to;
            }
            if to == 1.0 {
                reach[1][number] = 1.0 - from;
            }
        }
        reach
    }
}

/// The least p-value of each answer, and of its difference from the one before.
fn least_p_value(first: &[[Vec<f64>; 2]], second: &[[Vec<f64>; 2]]) -> f64 {
    let columns = |answers: &[[Vec<f64>; 2]]| {
        let mut columns = answers.as_flattened().to_vec();
        for pair in answers.windows(2) {
            columns.push(Vec::from_iter((0..EDGES).map(|edge| pair[1][0][edge] - pair[0][0][edge])));
        }
        columns
    };
    columns(first).into_iter().zip(columns(second)).map(|(first, second)| same_law(first, second)).fold(1.0, f64::min)
}

#[test]
fn blocks_and_single_edges_give_one_joint_law() {
    for case in CASES {
        for order in ORDERS {
            let p = least_p_value(&case.answers(order, 1, false), &case.answers(order, 2, true));
            // Each is the least of about ten.
            assert!(p > THRESHOLD / 10.0, "{case:?}, {order:?}: p = {p}");
        }
    }
}

#[test]
fn an_answer_that_ignores_the_earlier_ones_is_caught() {
    let right = CASES[0].answers(ORDERS[0], 2, true);
    for question in [1, 2] {
        let mut wrong = CASES[0].answers(ORDERS[0], 1, false);
        wrong[question] = CASES[0].answers(ORDERS[0], 3, false).swap_remove(question);
        assert!(least_p_value(&wrong, &right) < THRESHOLD / 10.0);
    }
}

/// Steep, long and short edges, with meshes of no point to thousands of points an edge.
#[test]
fn a_mesh_lies_in_the_bands_of_all_sets_and_keeps_its_values() {
    let mut rng = Key::new(1).stream();
    for beta in [1e-6, 1.0, 1e6] {
        let edges = (0..1500).map(|_| (rng.below(40), rng.below(40), (1.5 * rng.normal()).exp()));
        let graph = Graph::from_edges(edges).unwrap();
        let values = Vec::from_iter((0..graph.vertex_count()).map(|_| rng.normal()));
        let field = Gff::new(&graph, beta).unwrap().extend(values, 1).unwrap();
        let all = Vec::from_iter((0..graph.vertex_count()).map(Point::Vertex));
        let bands =
            [(-0.5, f64::INFINITY), (-1.0, 1.0), (-0.2, 1.7), (-1e3, 0.9)].map(|(low, high)| Band { low, high });
        let mut sets = Vec::new();
        let mut meshes = Vec::new();
        for (band, spacing) in bands.into_iter().zip([4.0, 0.9, 0.3, 0.05]) {
            sets.push(field.local_set(Origin::Points(&all), band).unwrap());
            meshes.push(field.refine(spacing).unwrap());
        }
        for (edge, offset, value) in meshes.iter().flat_map(|mesh| mesh.points()) {
            let point = graph.point(edge, offset).unwrap();
            assert_eq!(field.at(point).unwrap(), value);
            assert!(bands.iter().zip(&sets).all(|(band, set)| band.contains(value) || !set.contains(point)));
        }
    }
}

/// A field on separate edges, whose ends have these values in turn, and all its vertices.
fn on_separate_edges(angles: bool, values: &[f64]) -> (Field, Vec<Point>) {
    let graph = Graph::from_edges((0..3000).map(|edge| (2 * edge, 2 * edge + 1, 1.0))).unwrap();
    let values = Vec::from_iter(values.iter().copied().cycle().take(graph.vertex_count()));
    let field = if angles {
        Villain::new(&graph, 1.0).unwrap().extend(values, 1)
    } else {
        Gff::new(&graph, 1.0).unwrap().extend(values, 1)
    };
    (field.unwrap(), Vec::from_iter((0..graph.vertex_count()).map(Point::Vertex)))
}

/// The cuts of such clusters are put off, and whatever comes next must draw them first.
#[test]
fn clusters_after_sets_agree_with_all_later_answers() {
    for angles in [false, true] {
        for next in [Clusters, Mesh(0.3), Above(-0.1), Minima, Reload] {
            let (mut field, all) = on_separate_edges(angles, &[0.5, 0.9, -0.8, -0.4, 2.2, 2.6, 0.7, -0.2]);
            let middle = |edge| field.graph().point(edge, 0.5).unwrap();
            field.at_all(&Vec::from_iter((0..1000).step_by(7).map(middle))).unwrap();
            field.local_set(Origin::Points(&all), Band { low: -0.6, high: 1.0 }).unwrap();
            field.local_set(Origin::Points(&all), Band { low: -1.0, high: 2.4 }).unwrap();
            let labels = field.clusters().unwrap().labels().to_vec();
            match next {
                Mesh(spacing) => drop(field.refine(spacing).unwrap()),
                Above(level) => drop(field.local_set(Origin::Points(&all), field.above(level).unwrap()).unwrap()),
                Minima if !angles => drop(field.entry_levels(Origin::Points(&all)).unwrap()),
                Reload => field = crate::saving::reloaded(&field),
                _ => drop(field.at(field.graph().point(2500, 0.2).unwrap()).unwrap()),
            }
            let mut is_open = vec![false; 3000];
            for half in field.sides(0.0).unwrap() {
                for Interval { edge, from, to } in field.local_set(Origin::Points(&all), half).unwrap().intervals() {
                    is_open[field.graph().edge_number(edge)] |= from == 0.0 && to == 1.0;
                }
            }
            // The four kinds of edge stay with these chances, by the method of images. The count's deviation is 20.
            let chances = if angles { [0.762, 0.836, 0.726, 0.952] } else { [0.593, 0.473, 1.0, 0.0] };
            let count = is_open.iter().filter(|&&is_open| is_open).count() as f64;
            assert!((count - 750.0 * chances.iter().sum::<f64>()).abs() < 80.0, "{count}");
            assert!(labels.chunks(2).zip(is_open).all(|(ends, is_open)| is_open == (ends[0] == ends[1])), "{next:?}");
            assert_eq!(field.clusters().unwrap().labels(), labels);
        }
    }
}

/// The edges of the two signs are mirror images here, so with the same random numbers they would have the same cuts.
#[test]
fn the_cuts_of_the_two_halves_are_independent() {
    for has_mesh_before in [false, true] {
        let (field, all) = on_separate_edges(false, &[0.1, 0.1, -0.1, -0.1]);
        if has_mesh_before {
            field.refine(1.0).unwrap();
        }
        field.clusters().unwrap();
        field.refine(0.5).unwrap();
        let mut cuts = Vec::new();
        for half in field.sides(0.0).unwrap() {
            let set = field.local_set(Origin::Points(&all), half).unwrap();
            cuts.extend(set.intervals().filter(|part| part.from == 0.0 && part.to < 1.0).map(|part| part.to));
        }
        cuts.sort_by(f64::total_cmp);
        assert!(cuts.len() > 2500 && cuts.windows(2).all(|pair| pair[1] - pair[0] > 1e-13));
    }
}
