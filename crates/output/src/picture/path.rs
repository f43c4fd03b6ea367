//! The field along a path.

use super::colour::{INK, one_of};
use super::layer::shares;
use super::{Curve, Panel, Plot, Style};
use cablefield_bridge::Space;
use cablefield_explore::Field;
use cablefield_graph::{Edge, End, Graph, Point, Ruler, Subset, Vertex};
use cablefield_numerics::{Result, ensure, invalid};
use std::f64::consts::PI;

/// About how many points are drawn.
const POINTS: f64 = 2400.0;

/// The edges of a shortest path, each with the end that it is entered at. On a unit lattice it keeps near the straight line.
fn route(graph: &Graph, from: Vertex, to: Vertex) -> Result<Vec<(Edge, End)>> {
    let ruler = if graph.unit_lattice().is_some() { None } else { Some(Ruler::along_cables(graph, to)?) };
    let offsets = |vertex| {
        graph.position(vertex).into_iter().flatten().zip(graph.position(to).into_iter().flatten()).map(|(x, y)| x - y)
    };
    // How far there is still to go by this step, and what breaks a tie: on a lattice, the distance from the line.
    let cost = |edge, next| {
        if let Some(ruler) = &ruler {
            return (graph.length(edge) + ruler.to(next), ruler.to(next));
        }
        let sum = |term: fn(f64, f64) -> f64| offsets(next).zip(offsets(from)).map(|(x, y)| term(x, y)).sum::<f64>();
        (sum(|x, _| x.abs()), sum(|x, _| x * x) * sum(|_, y| y * y) - sum(|x, y| x * y).powi(2))
    };
    let mut route = Vec::new();
    let mut at = from;
    while at != to {
        let mut steps = Vec::new();
        graph.for_each_incident(at, |edge, end| {
            let next = graph.ends(edge)[end.other() as usize];
            if next != at {
                steps.push((cost(edge, next), edge, end, next));
            }
        });
        let best = steps.into_iter().min_by(|(a, ..), (b, ..)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        match best {
            Some(((left, _), edge, end, next)) if left.is_finite() && route.len() < graph.vertex_count() => {
                route.push((edge, end));
                at = next;
            }
            _ => return Err(invalid!("no path joins '{}' to '{}'", graph.label(from), graph.label(to))),
        }
    }
    Ok(route)
}

impl Plot {
    /// A field along the shortest path through these vertices, with the parts that are in each named set in its colour.
    /// It asks the field for those values.
    pub fn path(field: &Field, through: &[Vertex], sets: &[(String, &Subset)]) -> Result<Self> {
        let graph = field.graph();
        let is_angle = field.space() == Space::Circle;
        for &vertex in through {
            graph.check(vertex)?;
        }
        ensure!(sets.iter().all(|set| set.1.graph().fingerprint() == graph.fingerprint()), "a set is on another graph");
        let legs = through.windows(2).map(|leg| route(graph, leg[0], leg[1])).collect::<Result<Vec<_>>>()?.concat();
        ensure!(!legs.is_empty(), "a path needs two different vertices");
        let total: f64 = legs.iter().map(|leg| graph.length(leg.0)).sum();
        let mut stops = Vec::new();
        let mut start = 0.0;
        for (edge, entered) in legs {
            let length = graph.length(edge);
            let count = if field.has_cables() { (POINTS * length / total).ceil() } else { 1.0 };
            let cuts = sets.iter().flat_map(|set| shares(set.1, edge)).flatten();
            let even = (0..=count as usize).map(|k| k as f64 / count);
            let walked = |share: f64| start + length * if entered == End::Tail { share } else { 1.0 - share };
            stops.extend(even.chain(cuts).map(|share| (walked(share), edge, share)));
            start += length;
        }
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let points: Vec<Point> =
            stops.iter().map(|&(_, edge, share)| Point::Inside { edge, offset: share * graph.length(edge) }).collect();
        let values = field.at_all(&points)?;
        let curve = |name: &str, colour, set: Option<&Subset>| {
            let mut points = Vec::new();
            for (index, (&(x, edge, share), &y)) in stops.iter().zip(&values).enumerate() {
                let wraps = is_angle && index > 0 && (y - values[index - 1]).abs() > PI;
                if wraps {
                    points.push([x, f64::NAN, f64::NAN]);
                }
                let is_in = set.is_none_or(|set| shares(set, edge).any(|[from, to]| (from..=to).contains(&share)));
                points.push([x, if is_in { y } else { f64::NAN }, f64::NAN]);
            }
            Curve { name: name.to_string(), colour, style: Style::Path, points }
        };
        let mut order: Vec<usize> = (0..sets.len()).collect();
        order.sort_by_cached_key(|&index| std::cmp::Reverse(sets[index].1.length().to_bits()));
        let mut curves = vec![curve("", if sets.is_empty() { INK } else { [176, 180, 188] }, None)];
        curves.extend(
            order.into_iter().map(|index| curve(&sets[index].0, one_of(index, sets.len()), Some(sets[index].1))),
        );
        let names: Vec<_> = through.iter().map(|&vertex| graph.label(vertex)).collect();
        let x_name = format!("distance along {}", names.join(" → "));
        let y_name = super::scene::symbol(field).into();
        Ok(Self { title: String::new(), panels: vec![Panel { x_name, y_name, is_angle, curves, ..Panel::default() }] })
    }
}
