//! The exact laws of a loop soup of intensity α with a zero boundary, and Lupu's isomorphism at α = ½. G is the Green
//! function over β.

use super::Check;
use super::free_field::{in_first_passage_set, irregular_graph, laws_of_draws};
use cablefield_explore::{Origin, Sample};
use cablefield_graph::{Graph, Point};
use cablefield_numerics::goodness::{beta_reg, gamma_cdf};
use cablefield_numerics::{Key, Result};
use cablefield_sample::{LoopSoup, Model};

/// The number of soups behind each check.
pub const SOUPS: u64 = 20_000;

/// A small graph whose free points form a tree. Two parallel edges lead to the boundary, which has a self-loop.
pub fn tree_of_free_points() -> Result<Graph> {
    let edges = [(0, 1, 1.6), (1, 0, 2.5), (1, 2, 0.5), (3, 2, 0.9), (3, 4, 2.0), (2, 5, 0.7), (4, 4, 1.0)];
    Graph::from_edges(edges)?.with_boundary([(0, 0.0), (4, 0.0)])
}

/// P(x ↔ y) = I_{r²}(1 − α, α), with r the correlation of the free field. It holds for α < 1 where the free points form a
/// tree, and for α = ½ on every graph.
pub fn connection_chance(model: &LoopSoup, [x, y]: [Point; 2]) -> Result<f64> {
    let graph = model.graph();
    let squared_correlation = graph.green(x, y)?.powi(2) / (graph.green(x, x)? * graph.green(y, y)?);
    Ok(beta_reg(1.0 - model.intensity(), model.intensity(), squared_correlation))
}

pub(super) fn at_all_intensities(seed: u64) -> Result<Vec<Check>> {
    let graph = irregular_graph()?;
    let mut checks = Vec::new();
    for intensity in [0.25, 0.5, 0.8, 1.0, 2.5] {
        let model = LoopSoup::new(&graph, 1.0, intensity)?;
        let place = format!("loops at {intensity}");
        checks.extend(soup_laws(&place, &model, [graph.point(6, 0.5)?, 1.into()], 3, seed)?);
    }
    let tree = tree_of_free_points()?;
    let points = [tree.point(1, 0.4)?, 3.into()];
    for intensity in [0.25, 0.8] {
        let model = LoopSoup::new(&tree, 1.0, intensity)?;
        let name = format!("loops at {intensity}, on a tree: x is joined to y");
        let key = Key::new(seed).named(&name);
        let is_joined = |index| Ok(model.sample(key.bits(index))?.cluster(points[0])?.contains(points[1]));
        let joined: Vec<bool> = (0..SOUPS).map(is_joined).collect::<Result<_>>()?;
        checks.push(Check::chance(name, connection_chance(&model, points)?, &joined));
    }
    Ok(checks)
}

/// The laws of the occupation at x and y, and of the crossings of the edge with this number. Two soups in three have been
/// asked for a mesh or a cluster before.
pub fn soup_laws(place: &str, model: &LoopSoup, [x, y]: [Point; 2], edge: usize, seed: u64) -> Result<Vec<Check>> {
    let graph = model.graph();
    let intensity = model.intensity();
    let green = |x: Point, y: Point| Ok(graph.green(x, y)? / model.beta());
    let scales = [green(x, x)?, green(y, y)?];
    let key = Key::new(seed).named(place);
    // This much of each occupation, in units of its mean, is in the Laplace transform.
    let weight = 1.0 / intensity.max(1.0);
    let [mut ranks, mut transforms, mut crossings] = [const { Vec::new() }; 3];
    for index in 0..SOUPS {
        let soup = model.sample(key.bits(index))?;
        match index % 3 {
            1 => drop(soup.refine(0.23 * graph.lengths().max)?),
            2 => drop(soup.cluster(y)?),
            _ => {}
        }
        let at_y = soup.at(y)? / scales[1];
        let at_x = soup.at(x)? / scales[0];
        ranks.push(gamma_cdf(intensity, at_x));
        transforms.push((-weight * (at_x + at_y)).exp());
        crossings.push(f64::from(soup.crossings()?[edge]));
    }
    let determinant = (1.0 + weight).powi(2) - (weight * green(x, y)?).powi(2) / (scales[0] * scales[1]);
    let edge = graph.edge(edge)?;
    let [tail, head] = graph.ends(edge);
    let mean_crossings = 2.0 * intensity * graph.green(tail, head)? / graph.length(edge);
    Ok(vec![
        Check::distribution(format!("{place}: the occupation is Gamma"), &ranks),
        Check::mean(format!("{place}: the Laplace transform at two points"), determinant.powf(-intensity), &transforms),
        Check::mean(format!("{place}: the crossings of an edge"), mean_crossings, &crossings),
    ])
}

pub(super) fn isomorphism(seed: u64) -> Result<Vec<Check>> {
    const HELD: f64 = 0.6;
    let graph = irregular_graph()?;
    let model = LoopSoup::new(&graph, 1.5, 0.5)?;
    let points = [graph.point(3, 0.8)?, 3.into()];
    let draw = |seed: u64| {
        let soup = model.sample(seed)?;
        // Half of the soups have revealed points, on both sides of x.
        if seed.is_multiple_of(2) {
            soup.refine(0.6)?;
        }
        soup.free_field(0)
    };
    let mut checks = laws_of_draws("the free field of a soup", &model, draw, points, SOUPS, seed)?;

    let model = LoopSoup::new(&graph.with_boundary([(0, HELD), (4, HELD)])?, 1.5, 0.5)?;
    let name = "loops and excursions: x is in the first passage set";
    let key = Key::new(seed).named(name);
    let is_reached = |index| {
        let soup = model.sample(key.bits(index))?;
        soup.connection(Origin::Boundary, soup.sides(0.0)?[0])?.contains(points[0])
    };
    let reached: Vec<bool> = (0..SOUPS).map(is_reached).collect::<Result<_>>()?;
    let variance = graph.green(points[0], points[0])? / model.beta();
    checks.push(Check::chance(name, in_first_passage_set(HELD, variance), &reached));
    Ok(checks)
}
