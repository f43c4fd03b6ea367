//! All first passage sets at once.
//!
//! The *entry level* I_x is the greatest, over paths from the origin to x, of the least value along the path. The first
//! passage set of the level h is {I ≥ h}. At the vertices, I depends only on the minimum of each edge.

use crate::edges::{AllMinima, Extreme};
use crate::{Field, Origin, bottleneck};
use cablefield_graph::{BLOCK, Blocks, Edge, End, Gathered, Point, Spot};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Result, bits, ensure, memory};
use cablefield_sample::{Bridges, Kind, Model};

/// The level at which each point enters the first passage set of an origin. It is −∞ where no path leads.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Origin, Sample};
///
/// let graph = Graph::named("box:17x17")?;
/// let field = Gff::new(&graph, 1.0)?.sample(1)?;
/// let x = graph.point(200, 0.25)?;
/// let level = field.entry_levels(Origin::Boundary)?.at(x)?;
/// assert!(field.first_passage_set(level)?.contains(x));
/// assert!(!field.first_passage_set(level + 1e-9)?.contains(x));
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EntryLevels {
    field: Field,
    minima: AllMinima,
    at_vertices: Vec<f64>,
    /// The points of the origin that lie inside edges, in order.
    starts: Vec<(Edge, Spot)>,
}

impl Origin<'_> {
    /// Fails, with the reason, unless the fields of a model have entry levels from here.
    pub fn check_entry_levels(self, model: &dyn Model) -> Result<()> {
        ensure!(
            model.kind() == Kind::Heights && matches!(model.bridges(), Bridges::Brownian),
            "only integer heights and the free field with no mass give all first passage levels at once: ask for the set of each level"
        );
        ensure!(
            matches!(self, Self::Points(_)) || !model.graph().boundary().is_empty(),
            "the graph has no boundary to grow first passage sets from: give it one, or a point to start from"
        );
        Ok(())
    }
}

impl Field {
    /// For each vertex, the highest level whose [first passage set](Field::first_passage_set) has it. This is for integer
    /// heights and the free field with no mass, and agrees exactly with every set that is asked for before or after.
    pub fn first_passage_levels(&self) -> Result<Vec<f64>> {
        Ok(self.entry_levels(Origin::Boundary)?.into_vertex_values())
    }

    /// As [`Field::first_passage_levels`], from any origin and at any point.
    pub fn entry_levels(&self, origin: Origin) -> Result<EntryLevels> {
        origin.check_entry_levels(&*self.model)?;
        let points = origin.points(self)?;
        catch(|| Ok(self.entry_levels_from(points)))
    }

    fn entry_levels_from(&self, points: Vec<Point>) -> EntryLevels {
        let minima = self.edges.minima();
        let mut sources = Vec::new();
        let mut starts = Vec::new();
        for point in points {
            match point {
                Point::Vertex(vertex) => sources.push((vertex, self.vertex_values()[vertex])),
                Point::Inside { edge, offset } => starts.push((edge, self.spot(edge, offset))),
            }
        }
        starts.sort_unstable();
        starts.dedup();
        for on_edge in starts.chunk_by(|a, b| a.0 == b.0) {
            let (edge, first) = on_edge[0];
            let (_, last) = on_edge[on_edge.len() - 1];
            let [tail, head] = self.graph().ends(edge);
            sources.push((tail, self.minimum(edge, Spot::end(End::Tail), first)));
            sources.push((head, self.minimum(edge, last, Spot::end(End::Head))));
        }
        let at_vertices = bottleneck::levels(self.graph(), &minima, &sources);
        EntryLevels { field: self.clone(), minima, at_vertices, starts }
    }

    fn minimum(&self, edge: Edge, from: Spot, to: Spot) -> f64 {
        self.edges.extreme(edge, from, to, Extreme::Minimum)
    }
}

impl EntryLevels {
    /// The levels of the vertices.
    pub fn vertex_values(&self) -> &[f64] {
        &self.at_vertices
    }

    /// The same, with no copy.
    pub fn into_vertex_values(self) -> Vec<f64> {
        self.at_vertices
    }

    /// The level of a point.
    pub fn at(&self, point: impl Into<Point>) -> Result<f64> {
        Ok(self.at_all(&[point.into()])?[0])
    }

    /// The levels of many points.
    pub fn at_all(&self, points: &[Point]) -> Result<Vec<f64>> {
        catch(|| self.levels_of(points))
    }

    fn levels_of(&self, points: &[Point]) -> Result<Vec<f64>> {
        let mut levels = memory::zeros(points.len());
        let mut inside = Vec::new();
        for (index, &point) in points.iter().enumerate() {
            match self.field.check(point)? {
                Point::Vertex(vertex) => levels[index] = self.at_vertices[vertex],
                Point::Inside { edge, offset } => inside.push((edge, self.field.spot(edge, offset), index)),
            }
        }
        inside.sort_unstable();
        for on_edge in inside.chunk_by(|(a, ..), (b, ..)| a == b) {
            memory::check();
            let (edge, ..) = on_edge[0];
            let along = self.along(edge, on_edge.iter().map(|&(_, spot, _)| spot));
            for &(_, spot, index) in on_edge {
                let (_, level) = along[along.partition_point(|&(own, _)| own < spot)];
                levels[index] = level;
            }
        }
        Ok(levels)
    }

    /// The levels at these places of an edge, at its ends and at the origin's points on it, from the tail to the head.
    fn along(&self, edge: Edge, spots: impl Iterator<Item = Spot>) -> Vec<(Spot, f64)> {
        let field = &self.field;
        let [tail, head] = field.graph().ends(edge).map(|end| self.at_vertices[end]);
        let mut places = vec![(Spot::end(End::Tail), tail), (Spot::end(End::Head), head)];
        let first_start = self.starts.partition_point(|&(own, _)| own < edge);
        let starts = self.starts[first_start..].iter().take_while(|&&(own, _)| own == edge);
        places.extend(starts.map(|&(_, spot)| (spot, field.at_spot(edge, spot))));
        places.extend(spots.map(|spot| (spot, f64::NEG_INFINITY)));
        // The sort is stable, so of equal places one with a level is kept.
        places.sort_by_key(|&(spot, _)| spot);
        places.dedup_by_key(|&mut (spot, _)| spot);

        let minima = Vec::from_iter(places.windows(2).map(|pair| field.minimum(edge, pair[0].0, pair[1].0)));
        for (gap, &minimum) in minima.iter().enumerate() {
            places[gap + 1].1 = places[gap + 1].1.max(places[gap].1.min(minimum));
        }
        for (gap, &minimum) in minima.iter().enumerate().rev() {
            places[gap].1 = places[gap].1.max(places[gap + 1].1.min(minimum));
        }
        places
    }

    /// For each of these levels, the expected length of its first passage set, given the values at the vertices and the
    /// minimum of each edge. It takes one pass, however many levels there are. The origin must be made of vertices.
    ///
    /// Given its minimum m, a bridge from a to b descends from both ends, and the times that it takes for equal steps down
    /// are exchangeable. So it first reaches h, on average, after the share (a − h)/(a + b − 2m) of the edge.
    pub fn expected_lengths(&self, levels: &[f64]) -> Result<Vec<f64>> {
        ensure!(self.starts.is_empty(), "expected lengths need an origin that is made of vertices");
        ensure!(levels.iter().all(|level| level.is_finite()), "a level must be a finite number");
        let mut sorted = levels.to_vec();
        sorted.sort_by(f64::total_cmp);
        let lengths = catch(|| Ok(self.expected_lengths_in_order(&sorted)))?;
        Ok(levels.iter().map(|&level| lengths[sorted.partition_point(|&lower| lower < level)]).collect())
    }

    fn expected_lengths_in_order(&self, sorted: &[f64]) -> Vec<f64> {
        let count_up_to = |value: f64| sorted.partition_point(|&level| level <= value);
        let graph = self.field.graph();
        let reached_by: Vec<u32> = memory::collect(self.at_vertices.iter().map(|&level| count_up_to(level) as u32));

        // An edge adds its length, or a linear function of the depth below `top`, to a range of the sorted levels. Such a
        // term is listed at the upper end of its range, and taken away again at the lower.
        let top = self.at_vertices.iter().copied().fold(f64::MIN, f64::max);
        let mut bottom = top;
        let mut terms = vec![[0.0; 2]; sorted.len() + 1];
        let mut rooms = (Gathered::default(), Gathered::default());
        for (block, minima) in self.minima.chunks(BLOCK).enumerate() {
            let values = graph.gather(block, self.field.vertex_values(), &mut rooms.0);
            let reached_by = graph.gather(block, &reached_by, &mut rooms.1);
            let lengths = graph.lengths_of(block);
            bits::for_each(&graph.edges_of(block), |slot| {
                let minimum = minima[slot];
                bottom = bottom.min(minimum);
                let whole_for = count_up_to(minimum).min(reached_by[0][slot] as usize);
                terms[whole_for][0] += lengths[slot];
                let slope = lengths[slot] / ((values[0][slot] - minimum) + (values[1][slot] - minimum));
                for (values, reached_by) in values.iter().zip(reached_by) {
                    let touched_for = reached_by[slot] as usize;
                    if touched_for > whole_for {
                        let at_top = slope * (values[slot] - top);
                        terms[touched_for][0] += at_top;
                        terms[touched_for][1] += slope;
                        terms[whole_for][0] -= at_top;
                        terms[whole_for][1] -= slope;
                    }
                }
            });
        }
        let mut lengths = vec![0.0; sorted.len()];
        let [mut at_top, mut slope] = [0.0; 2];
        for index in (0..sorted.len()).rev() {
            at_top += terms[index + 1][0];
            slope += terms[index + 1][1];
            // Outside this range the slope is 0 but for rounding.
            lengths[index] = at_top + slope * (top - sorted[index].clamp(bottom, top));
        }
        lengths
    }
}
