//! Vertices that lie exactly on a level, as integer heights do. Such a vertex can be the start of a closed set, its
//! bridges leave the level at once, and at 0 it has no sign.

use crate::assert_passed;
use cablefield::statistics::normal_cdf;
use cablefield::validate::{Check, Enumeration};
use cablefield::*;

const EDGES: [(usize, usize, f64); 7] =
    [(0, 1, 0.7), (1, 2, 0.9), (2, 1, 1.6), (2, 3, 0.6), (3, 3, 1.1), (1, 3, 1.3), (3, 4, 0.8)];

const ABOVE: Band = Band { low: -1.0, high: f64::INFINITY };
const BETWEEN: Band = Band { low: -1.0, high: 2.0 };
const POSITIVE: Band = Band { low: 0.0, high: f64::INFINITY };
const NEGATIVE: Band = Band { low: f64::NEG_INFINITY, high: 0.0 };

/// What may happen to a field before it is asked. It gives the field to ask, which has the same law.
type History = fn(Field, u64) -> Result<Field>;

const HISTORIES: [(&str, History); 10] = [
    ("nothing", |field, _| Ok(field)),
    ("first passage sets", |field, _| {
        field.first_passage_sets([0.0, -2.0, -1.0, -0.5]).try_for_each(|set| set.map(drop))?;
        Ok(field)
    }),
    ("clusters", |field, _| field.clusters().and_then(|_| field.clusters_above(1.0)).map(|_| field)),
    ("bands", |field, _| {
        field.two_valued_set(-1.0, 1.0)?;
        field.two_valued_set(0.0, 2.0)?;
        field.clusters()?.unions();
        Ok(field)
    }),
    ("a mesh", |field, _| field.refine(0.4).map(|_| field)),
    ("all levels", |field, _| field.first_passage_levels().map(|_| field)),
    ("a reflection", |field, _| field.reflect(&field.cluster(2)?)),
    ("resampling at a whole level", |field, seed| field.resample_outside(&field.first_passage_set(0.0)?, seed)),
    ("resampling between levels", |field, seed| field.resample_outside(&field.two_valued_set(-0.3, 1.0)?, seed)),
    ("resampling a growth", |field, seed| {
        field.resample_outside(&field.grow(Origin::Points(&[2.into()]), ABOVE)?.out_to(0.75)?, seed)
    }),
];

/// The chance that two vertices with these heights are joined in a band, by a sum over all bonds.
fn chance_to_join(heights: &[f64], band: Band, sources: &[usize], target: usize) -> f64 {
    let stays = EDGES.map(|(tail, head, t)| {
        let wall = if band.low.is_finite() { band.low } else { band.high };
        let [x, y] =
            [tail, head].map(|end| if band.contains(heights[end]) { (heights[end] - wall).abs() } else { 0.0 });
        band_survival(t, x, y, band.high - band.low)
    });
    let of_bonds = |open: u32| {
        let is_open = |edge: usize| open >> edge & 1 == 1;
        let mut reached = [false; 5];
        sources.iter().for_each(|&source| reached[source] = band.contains(heights[source]));
        for (edge, &(tail, head, _)) in EDGES.iter().enumerate().cycle().take(4 * EDGES.len()) {
            if is_open(edge) && (reached[tail] || reached[head]) {
                reached[tail] = true;
                reached[head] = true;
            }
        }
        let chance: f64 = (0..EDGES.len()).map(|k| if is_open(k) { stays[k] } else { 1.0 - stays[k] }).product();
        if reached[target] { chance } else { 0.0 }
    };
    (0..1 << EDGES.len()).map(of_bonds).sum()
}

/// An exact draw.
fn draw(model: &IntegerGff, law: &Enumeration, seed: u64) -> Field {
    let mut left = Key::new(seed).uniform(0);
    let is_drawn = |(_, chance): &&(Vec<f64>, f64)| {
        left -= chance;
        left < 0.0
    };
    let (heights, _) = law.configurations.iter().find(is_drawn).unwrap();
    model.extend(heights.clone(), seed).unwrap()
}

/// Whether the local set has the target, by one of the four routes.
fn reaches(field: &Field, route: u64, origin: Origin, band: Band, target: usize) -> Result<bool> {
    Ok(match route % 4 {
        0 => field.grow(origin, band)?.finish().contains(target),
        1 => field.connection(origin, band)?.contains(target)?,
        2 if band.high == f64::INFINITY => field.entry_levels(origin)?.at(target)? >= band.low,
        _ => field.local_set(origin, band)?.contains(target),
    })
}

#[test]
fn sets_have_their_enumerated_chances_after_any_history() {
    let graph = Graph::from_edges(EDGES).unwrap().with_boundary([(0, 0.0), (4, 1.0)]).unwrap();
    let model = IntegerGff::new(&graph, 1.0).unwrap();
    let law = Enumeration::new(&model, -5..=5).unwrap();
    let exact = [
        law.mean(|heights| chance_to_join(heights, ABOVE, &[0, 4], 2)),
        law.mean(|heights| chance_to_join(heights, BETWEEN, &[0, 4], 2)),
        law.mean(|heights| chance_to_join(heights, POSITIVE, &[0, 4], 3)),
        law.mean(|heights| [POSITIVE, NEGATIVE].map(|band| chance_to_join(heights, band, &[1], 2)).iter().sum()),
        law.mean(|heights| f64::from(heights[1] == 0.0)),
        law.mean(|heights| f64::from(heights[2] == -1.0)),
        // The middle of the edge from 0 to 1 is normal, given the height at 1.
        law.mean(|heights| normal_cdf((0.2 - heights[1] / 2.0) / (0.7f64 / 4.0).sqrt())),
    ];
    let events = |field: Field, seed: u64| -> Result<[bool; 7]> {
        let above = reaches(&field, seed, Origin::Boundary, ABOVE, 2)?;
        let between = reaches(&field, seed / 4, Origin::Boundary, BETWEEN, 2)?;
        let positive = reaches(&field, seed / 16, Origin::Boundary, POSITIVE, 3)?;
        let clusters = field.clusters()?;
        let [first, second] = [1, 2].map(|vertex| clusters.labels()[vertex]);
        let is_joined = first == second && first != Clusters::NONE;
        assert_eq!(field.cluster(1)?.contains(2), is_joined);
        assert!(field.vertex_values().iter().all(|height| height.fract() == 0.0));
        let is_low = field.at(graph.point(0, 0.35)?)? < 0.2;
        Ok([above, between, positive, is_joined, first == Clusters::NONE, field.at(2)? == -1.0, is_low])
    };
    let mut checks = Vec::new();
    for ((name, history), first) in HISTORIES.into_iter().zip((0..).step_by(10_000)) {
        let fields = if name.starts_with("resampling") { 1000 } else { 3000 };
        let of_seed = |seed| events(history(draw(&model, &law, seed), seed).unwrap(), seed).unwrap();
        let seen = Vec::from_iter((first..first + fields).map(of_seed));
        for (k, &exact) in exact.iter().enumerate() {
            let trials = Vec::from_iter(seen.iter().map(|events| events[k]));
            checks.push(Check::chance(format!("event {k} after {name}"), exact, &trials));
        }
    }
    assert_passed(&checks);
}

/// A bridge from the distance α to a level first meets it at t·V/(1 + V), where V = α²/tZ².
#[test]
fn a_bridge_to_a_level_meets_it_first_and_one_from_it_leaves_at_once() {
    const LEAVES: usize = 1500;
    let star = Graph::from_edges((1..=LEAVES).map(|leaf| if leaf % 2 == 0 { (0, leaf, 1.0) } else { (leaf, 0, 1.0) }));
    let star = star.unwrap().with_boundary([(0, 1.0)]).unwrap();
    let mut heights = vec![0.0; LEAVES + 1];
    heights[0] = 1.0;
    let mut checks = Vec::new();
    for (name, history) in &HISTORIES[..6] {
        for (beta, is_grown) in [(0.4, false), (0.4, true), (1e-9, false), (1e9, true)] {
            let model = IntegerGff::new(&star, beta).unwrap();
            let field = history(model.extend(heights.clone(), is_grown.into()).unwrap(), 0).unwrap();
            let explore = |origin: Origin| match is_grown {
                true => field.grow(origin, POSITIVE).unwrap().finish(),
                false => field.local_set(origin, POSITIVE).unwrap(),
            };
            let set = explore(Origin::Boundary);
            assert_eq!((set.vertex_count(), set.cut_count()), (1, LEAVES), "after {name}");
            let rank = |(_, cut): (Edge, Cut)| {
                let [before, after] = [cut.side, cut.side.other()].map(|end| cut.spot.from(end, 1.0));
                2.0 * normal_cdf(-(beta * after / before).sqrt())
            };
            let ranks = Vec::from_iter(set.cuts().map(rank));
            checks.push(Check::distribution(format!("after {name}, at beta {beta}"), &ranks));

            let leaves = Vec::from_iter((1..=LEAVES).map(Point::Vertex));
            let points = explore(Origin::Points(&leaves));
            assert_eq!((points.vertex_count(), points.length()), (LEAVES, 0.0), "after {name}");
            assert_eq!(field.clusters_above(0.0).unwrap().count(), LEAVES + 1);
            assert_eq!(field.clusters().unwrap().count(), 1);
        }
    }
    assert_passed(&checks);
}

/// Asks for the set of a band by all routes, in an order that depends on `turn`, and returns its length.
fn length_by_all_routes(field: &Field, origin: Origin, band: Band, turn: usize) -> Result<f64> {
    let mut vertices: Vec<Vec<usize>> = Vec::new();
    let mut lengths = Vec::new();
    for route in (turn..turn + 3).map(|route| route % 3) {
        if route == 0 {
            vertices.push(field.connection(origin, band)?.vertices().collect());
            continue;
        }
        let set = if route == 1 { field.local_set(origin, band)? } else { field.grow(origin, band)?.finish() };
        assert!(set.boundary().all(|(_, value)| value == band.low || value == band.high), "{band:?}");
        vertices.push(set.vertices().collect());
        lengths.push(set.length());
    }
    vertices.iter_mut().for_each(|own| own.sort_unstable());
    assert!(vertices[0] == vertices[1] && vertices[1] == vertices[2], "{band:?}");
    assert!((lengths[0] - lengths[1]).abs() <= 1e-9, "{band:?}: {lengths:?}");
    Ok(lengths[0])
}

#[test]
fn all_routes_agree_on_a_lattice_in_any_order_and_after_saving() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("field.npz");
    for (beta, base, seed) in [(1.0, 0.0, 0), (0.3, 0.0, 1), (1.0, 0.0, 2), (1e12, 0.0, 3), (1e12, 1e6, 4)] {
        let square = Graph::boxed(&[35, 35]).unwrap();
        let rough = IntegerGff::new(&square, f64::min(beta, 1.0)).unwrap().sample(seed).unwrap();
        let graph = square.with_boundary(square.boundary().iter().map(|&(vertex, _)| (vertex, base))).unwrap();
        let heights = rough.vertex_values().iter().map(|height| base + height).collect();
        let field = IntegerGff::new(&graph, beta).unwrap().extend(heights, seed).unwrap();
        if seed % 2 == 0 {
            field.first_passage_levels().unwrap();
        }
        if seed == 1 {
            // So many sets are folded and indexed. Every eighth level is whole.
            field.first_passage_sets((0..32).map(|k| -f64::from(k) / 8.0)).for_each(|set| drop(set.unwrap()));
        }
        let inner = Vec::from_iter((0..graph.vertex_count()).step_by(7).map(Point::Vertex));
        let walls = [(-1.0, f64::INFINITY), (-1.0, 1.0), (0.0, f64::INFINITY), (-2.0, 1.0), (0.0, 1.0), (-1.0, 2.0)];
        let ask = |field: &Field, turn: usize| {
            let (low, high) = walls[turn % walls.len()];
            let origin = if turn % 4 < 2 { Origin::Boundary } else { Origin::Points(&inner) };
            length_by_all_routes(field, origin, Band { low: base + low, high: base + high }, turn / 2).unwrap()
        };
        let turns = || seed as usize..seed as usize + 12;
        let lengths = Vec::from_iter(turns().map(|turn| ask(&field, turn)));

        let levels = field.first_passage_levels().unwrap();
        let set = field.first_passage_set(base - 1.0).unwrap();
        for (vertex, &height) in field.vertex_values().iter().enumerate() {
            assert_eq!(set.contains(vertex), levels[vertex] >= base - 1.0);
            assert!(height > base - 1.0 || !set.contains(vertex));
        }
        field.save(&file).unwrap();
        let loaded = Field::load(&file).unwrap();
        assert_eq!(loaded.model().name(), "integer-gff");
        assert!(turns().zip(lengths).all(|(turn, length)| (ask(&loaded, turn) - length).abs() <= 1e-9));
    }
}
