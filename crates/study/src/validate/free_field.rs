//! The exact laws of the free field's local sets. They hold on every graph with a zero boundary; g is G(x, x)/β.

use super::Check;
use cablefield_explore::{Field, Sample};
use cablefield_graph::{Graph, Point};
use cablefield_numerics::goodness::{erf, normal_cdf};
use cablefield_numerics::{Key, Result};
use cablefield_sample::{Gff, Model};
use std::f64::consts::FRAC_2_PI;

/// The number of fields behind each check.
pub const FIELDS: u64 = 20_000;

/// A small graph with unequal lengths, parallel edges and a self-loop, held at 0 at two vertices.
pub fn irregular_graph() -> Result<Graph> {
    let edges = [
        (0, 1, 0.6),
        (0, 2, 1.7),
        (1, 2, 0.9),
        (2, 1, 2.3),
        (1, 3, 1.2),
        (2, 3, 0.4),
        (3, 3, 1.5),
        (3, 4, 2.0),
        (2, 5, 0.7),
    ];
    Graph::from_edges(edges)?.with_boundary([(0, 0.0), (4, 0.0)])
}

/// The chance that a point of variance `g` is in the first passage set of level −`depth`.
pub fn in_first_passage_set(depth: f64, g: f64) -> f64 {
    erf(depth / (2.0 * g).sqrt())
}

pub(super) fn on_irregular_graph(seed: u64) -> Result<Vec<Check>> {
    let graph = irregular_graph()?;
    let mut checks = Vec::new();
    let gff = Gff::new(&graph, 1.0)?;
    checks.extend(free_field_laws("gff, vertex", &gff, [3.into(), 1.into()], FIELDS, seed)?);
    checks.extend(free_field_laws(
        "gff, in a parallel edge",
        &gff,
        [graph.point(3, 0.8)?, graph.point(3, 1.9)?],
        FIELDS,
        seed,
    )?);
    checks.extend(free_field_laws("gff, in a loop", &gff, [graph.point(6, 0.5)?, graph.point(1, 1.0)?], FIELDS, seed)?);
    Ok(checks)
}

pub(super) fn on_lattice(seed: u64) -> Result<Vec<Check>> {
    let graph = Graph::boxed(&[6, 7])?;
    free_field_laws(
        "gff, 6x7 box",
        &Gff::new(&graph, 0.5)?,
        [graph.center().into(), graph.point(16, 0.3)?],
        FIELDS / 2,
        seed,
    )
}

/// The five laws at the point x, with y as the second point of Lupu's, and the strong Markov property. All are asked of
/// the same fields, so they also test that later questions have the right law after earlier ones.
pub fn free_field_laws(place: &str, gff: &Gff, points: [Point; 2], fields: u64, seed: u64) -> Result<Vec<Check>> {
    laws_of_draws(place, gff, |seed| gff.sample(seed), points, fields, seed)
}

/// As [`free_field_laws`], for the free fields that `draw` makes from seeds, on the graph of `model` and at its β.
pub(super) fn laws_of_draws(
    place: &str,
    model: &dyn Model,
    draw: impl Fn(u64) -> Result<Field>,
    [x, y]: [Point; 2],
    fields: u64,
    seed: u64,
) -> Result<Vec<Check>> {
    let graph = model.graph();
    let beta = model.beta();
    let green = graph.green(x, x)?;
    let correlation = graph.green(x, y)? / (green * graph.green(y, y)?).sqrt();
    let g = green / beta;
    let key = Key::new(seed).named(place);
    let depth = 0.7 * g.sqrt();
    let hit_by = |time: f64| 2.0 * normal_cdf(-depth / time.sqrt());
    let mut inside = Vec::new();
    let mut joined = Vec::new();
    let [mut drops, mut outside, mut capacities, mut resampled] = [const { Vec::new() }; 4];
    for index in 0..fields {
        let field = draw(key.bits(index))?;
        // The two questions come in either order.
        let (set, cluster);
        if index % 2 == 0 {
            set = field.first_passage_set(-depth)?;
            cluster = field.cluster(x)?;
        } else {
            cluster = field.cluster(x)?;
            set = field.first_passage_set(-depth)?;
        }
        inside.push(set.contains(x));
        if !set.contains(x) {
            let variance = set.resistance(x)? / beta;
            drops.push(hit_by(g - variance) / hit_by(g));
            outside.push(normal_cdf((field.at(x)? + depth) / variance.sqrt()));
        }
        joined.push(cluster.contains(y));
        capacities.push(FRAC_2_PI * (green * cluster.capacity()? - 1.0).max(0.0).sqrt().atan());
        resampled.push(normal_cdf(field.resample_outside(&set, key.bits(index))?.at(x)? / g.sqrt()));
    }
    Ok(vec![
        Check::chance(format!("{place}: x is in the first passage set"), in_first_passage_set(depth, g), &inside),
        Check::distribution(format!("{place}: the drop in resistance is a hitting time"), &drops),
        Check::distribution(format!("{place}: the field outside the set is normal"), &outside),
        Check::chance(format!("{place}: Lupu's arcsine law"), FRAC_2_PI * correlation.asin(), &joined),
        Check::distribution(format!("{place}: the capacity of K_x"), &capacities),
        Check::distribution(format!("{place}: resampling outside keeps the law"), &resampled),
    ])
}
