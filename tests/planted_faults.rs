//! Wrong samplers, to show that the exact laws, with as many fields as `validate` draws, catch them.

use cablefield::statistics::normal_cdf;
use cablefield::validate::{Check, FIELDS, in_first_passage_set, irregular_graph};
use cablefield::*;
use cablefield_bridge::Gap;
use cablefield_graph::{Blocks, Complement, Slotted};

const DEPTH: f64 = 0.6;

/// The law of the first passage set at a point, for sets that are made from the vertex values by `edge_part`, which says
/// how far along an edge the set would reach from each end.
fn membership(graph: &Graph, x: Point, edge_part: impl Fn(Gap, Key) -> [f64; 2]) -> Check {
    let gff = Gff::new(graph, 1.0).unwrap();
    let contains = |seed| {
        let values = gff.sample(seed).unwrap().vertex_values().to_vec();
        let part = |edge: Edge| {
            let [tail, head] = graph.ends(edge).map(|end| values[end]);
            edge_part(Gap::free(tail, head, graph.length(edge)), Key::new(seed).with(edge.index() as u64))
        };
        let mut inside: Vec<bool> = (0..values.len()).map(|vertex| graph.boundary_mask().contains(vertex)).collect();
        for edge in (0..values.len()).flat_map(|_| graph.edges()).filter(|&edge| part(edge)[0].is_infinite()) {
            let [tail, head] = graph.ends(edge);
            (inside[tail], inside[head]) = (inside[tail] | inside[head], inside[tail] | inside[head]);
        }
        match x {
            Point::Vertex(vertex) => inside[vertex],
            Point::Inside { edge, offset } => (0..2).any(|end| {
                inside[graph.ends(edge)[end]] && part(edge)[end] >= [offset, graph.length(edge) - offset][end]
            }),
        }
    };
    Check::chance(
        "",
        in_first_passage_set(DEPTH, graph.green(x, x).unwrap()),
        &(0..FIELDS).map(contains).collect::<Vec<_>>(),
    )
}

/// How far the set reaches from each end, with the second cut drawn on the rest of the edge or on all of it.
fn cuts(gap: Gap, key: Key, on_the_rest: bool) -> [f64; 2] {
    let (band, mut rng) = (Band { low: -DEPTH, high: f64::INFINITY }, key.stream());
    if rng.uniform() < gap.stay_probability(band) {
        return [f64::INFINITY; 2];
    }
    let first = gap.exit(band, &mut rng);
    let rest = if on_the_rest && first.before > 0.0 { Gap::free(first.value, gap.ends[1], first.after) } else { gap };
    [first.before, rest.reversed().exit(band, &mut rng).before]
}

#[test]
fn a_set_with_no_bridge_correction_is_caught() {
    let graph = irregular_graph().unwrap();
    assert!(membership(&graph, 3.into(), |gap, key| cuts(gap, key, true)).passed);
    assert!(
        !membership(
            &graph,
            3.into(),
            |gap, _| [if gap.ends[0].min(gap.ends[1]) > -DEPTH { f64::INFINITY } else { 0.0 }; 2]
        )
        .passed
    );
}

#[test]
fn two_cuts_that_are_drawn_independently_are_caught() {
    // It shows most in the middle of an edge whose ends are always in the set.
    let graph = irregular_graph().unwrap().with_boundary([(3, 0.0)]).unwrap();
    let (gff, x) = (Gff::new(&graph, 1.0).unwrap(), graph.point(7, 1.0).unwrap());
    let ours: Vec<_> =
        (0..FIELDS).map(|seed| gff.sample(seed).unwrap().first_passage_set(-DEPTH).unwrap().contains(x)).collect();
    assert!(Check::chance("", in_first_passage_set(DEPTH, graph.green(x, x).unwrap()), &ours).passed);
    assert!(membership(&graph, x, |gap, key| cuts(gap, key, true)).passed);
    assert!(!membership(&graph, x, |gap, key| cuts(gap, key, false)).passed);
}

#[test]
fn a_resampling_that_ignores_the_boundary_values_is_caught() {
    let (graph, x) = (irregular_graph().unwrap(), Point::Vertex(3));
    let gff = Gff::new(&graph, 1.0).unwrap();
    let check = |at_cut: fn(f64) -> f64| {
        let rank = |seed| {
            let field = gff.sample(seed)?;
            let set = field.first_passage_set(-DEPTH)?;
            if set.contains(x) {
                return field.at(x);
            }
            let outside = set.complement_with(|_, _, _, value| at_cut(value).into(), |held| held)?;
            gff.on_complement(&outside)?.sample(seed)?.at(outside.locate_from_parent(x).unwrap())
        };
        Check::distribution(
            "",
            &(0..FIELDS)
                .map(|seed| normal_cdf(rank(seed).unwrap() / graph.green(x, x).unwrap().sqrt()))
                .collect::<Vec<_>>(),
        )
    };
    assert!(check(|value| value).passed);
    assert!(!check(|_| 0.0).passed);
}
