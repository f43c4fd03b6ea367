//! The number of steps that a soup takes, and its limits.
//!
//! With h the harmonic extension of the boundary values, the mean number of steps from x is
//!
//! ```text
//! λ_x · (⌈α⌉ G(x, x) + u_max h(x)/2),
//! ```
//!
//! which is huge beside a very short edge. A rough upper bound clears most graphs with no solve. For the rest a few free
//! fields estimate G(x, x), and it is solved for where it counts most. The verdict depends on no seed.

use super::excursions::highest_value;
use cablefield_graph::{Graph, Laplacian, Lattice, Noise, Vertex};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Key, Result, invalid, memory};

/// A soup may take this many steps in all, or else this many for each vertex.
const MOST_STEPS: f64 = 1e10;
const MOST_STEPS_A_VERTEX: f64 = 1e3;

/// The most from any one vertex. Counts have 32 bits, and are 20 times their mean with a chance of e⁻²⁰ at most.
const MOST_STEPS_FROM_ONE: f64 = 1e8;

/// A little more than G(x, x) in any box of three or more dimensions. With it, a large box need not be built to be cleared.
const GREEN_OF_SPACE: f64 = 0.253;

const FREE_FIELDS: u64 = 8;
const SOLVES: usize = 12;

/// Fails, with the figure, if a soup on a pinned graph would take too many steps.
pub(super) fn check(graph: &Graph, beta: f64, intensity: f64) -> Result<()> {
    let vertices = graph.vertex_count() as f64;
    let limit = MOST_STEPS.max(MOST_STEPS_A_VERTEX * vertices);
    let highest = highest_value(graph);
    // The rate and the Green function are those at β = 1.
    let steps =
        |rate: f64, green: f64, harmonic: f64| rate * (intensity.ceil() * green + beta * highest * harmonic / 2.0);
    let is_within = |total: f64, most: f64| total <= limit && most <= MOST_STEPS_FROM_ONE;

    if let Some(lattice) = graph.lattice() {
        let rate = 2.0 * lattice.sides().len() as f64 / graph.lengths().min;
        let is_transient = lattice.sides().len() >= 3 && graph.is_zero_box();
        let green = if is_transient { GREEN_OF_SPACE } else { greatest_resistance(lattice) * graph.lengths().max };
        let each = steps(rate, green, highest);
        // A box that cannot be built has no whole soups, and only its clusters are grown.
        if is_within(vertices * each, each) || graph.is_too_large_to_build() {
            return Ok(());
        }
    }
    catch(|| {
        let rates = rates(graph);
        if graph.lattice().is_none() {
            let distances = graph.distances_to_boundary();
            let bounds = rates.iter().zip(distances).map(|(&rate, distance)| steps(rate, distance, highest));
            let (total, most, _) = summary(bounds);
            if is_within(total, most) {
                return Ok(());
            }
        }
        let green = estimated_green(graph, &rates)?;
        let harmonic = graph.harmonic_values()?;
        let (total, most, busiest) = summary((0..rates.len()).map(|x| steps(rates[x], green[x], harmonic[x])));
        if is_within(total, most) {
            return Ok(());
        }
        let cause = if most > MOST_STEPS_FROM_ONE {
            format!(
                "{most:.1e} of them from vertex '{}', whose shortest edge has length {:e}, and the limit from one vertex is \
                 {MOST_STEPS_FROM_ONE:e}",
                graph.label(busiest),
                shortest_edge_at(graph, busiest)
            )
        } else {
            format!("and the limit on this graph is {limit:.0e}")
        };
        Err(invalid!(
            "a soup would take about {total:.1e} steps, {cause}: merge the ends of very short edges, hold more vertices on \
             the boundary, or lower the intensity or the boundary values"
        ))
    })
}

/// The sum of the steps from the vertices, the most from one, and that vertex.
fn summary(steps: impl Iterator<Item = f64>) -> (f64, f64, Vertex) {
    let mut total = 0.0;
    let mut most = 0.0;
    let mut busiest = 0;
    for (vertex, own) in steps.enumerate() {
        total += own;
        if own > most {
            most = own;
            busiest = vertex;
        }
    }
    (total, most, busiest)
}

/// A little more than the resistance between the far corners of a lattice of unit edges.
fn greatest_resistance(lattice: &Lattice) -> f64 {
    let mut sides = lattice.sides().to_vec();
    sides.sort_unstable();
    let length = sides.pop().unwrap_or(1) as f64;
    let width = sides.pop().unwrap_or(1) as f64;
    length / width + 2.0 * width.ln() + 2.0
}

/// λ at each vertex.
fn rates(graph: &Graph) -> Vec<f64> {
    let mut rates = memory::zeros(graph.vertex_count());
    for edge in graph.edges() {
        graph.ends(edge).into_iter().for_each(|end| rates[end] += graph.length(edge).recip());
    }
    rates
}

/// G(x, x) at each vertex: exact where it gives the most steps, and elsewhere an estimate.
fn estimated_green(graph: &Graph, rates: &[f64]) -> Result<Vec<f64>> {
    let laplacian = Laplacian::of(graph)?;
    let mut green: Vec<f64> = memory::zeros(rates.len());
    for index in 0..FREE_FIELDS {
        let mut field = memory::zeros(rates.len());
        laplacian.colour(&mut field, Noise { scale: 1.0, key: Key::new(index) });
        green.iter_mut().zip(field).for_each(|(green, value)| *green += value * value / FREE_FIELDS as f64);
    }
    let mut busiest = memory::collect(0..rates.len());
    if busiest.len() > SOLVES {
        busiest.select_nth_unstable_by(SOLVES, |&a, &b| (rates[b] * green[b]).total_cmp(&(rates[a] * green[a])));
        busiest.truncate(SOLVES);
    }
    for vertex in busiest {
        green[vertex] = graph.green(vertex, vertex)?;
    }
    Ok(green)
}

fn shortest_edge_at(graph: &Graph, vertex: Vertex) -> f64 {
    let mut shortest = f64::INFINITY;
    graph.for_each_incident(vertex, |edge, _| shortest = shortest.min(graph.length(edge)));
    shortest
}
