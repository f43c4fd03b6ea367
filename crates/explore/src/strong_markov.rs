//! The Markov property as operations. Given a local set and the field on it, the field outside is the same model on
//! what is left of the cable system, with the values where the set ends as its boundary.

use crate::field::fresh_id;
use crate::patchwork::{Patchwork, Source};
use crate::path::{Knot, Path};
use crate::{Field, Set};
use cablefield_bridge::{Space, lift_head};
use cablefield_graph::{Edge, End, Graph, Interval, Point, Spot, Subset, SubsetBuilder};
use cablefield_numerics::{Key, Result, Stop, ensure, invalid};
use cablefield_sample::{Gff, Model, Start, Villain};
use std::sync::Arc;

/// The expectation of a free field given its values on a set: the field on the set, and harmonic outside.
#[derive(Clone, Debug)]
pub struct ConditionalMean {
    field: Field,
    set: Set,
    outside: Option<Graph>,
}

impl Field {
    /// The fixed set made of these points and intervals, with this field's values where it ends. The simple Markov
    /// property makes it a local set.
    pub fn reveal(&self, points: &[Point], intervals: &[Interval]) -> Result<Set> {
        let (shape, mut builder) = (Subset::new(&self.graph, points, intervals)?, SubsetBuilder::new(&self.graph));
        shape.vertices().for_each(|vertex| _ = builder.add_vertex(vertex));
        for edge in shape.edges() {
            for stretch in shape.stretches(edge) {
                let value = |spot| self.at(self.graph.point_at(edge, spot));
                builder.add_stretch(
                    edge,
                    [(stretch[0].0, Some(value(stretch[0].0)?)), (stretch[1].0, Some(value(stretch[1].0)?))],
                );
            }
        }
        Ok(Set::new(self, builder.snapshot()))
    }

    fn check_explored_here(&self, set: &Set) -> Result<()> {
        let inherited = |kept: &Arc<Set>| {
            kept.id == set.id || (kept.field == set.field && kept.mirror.is_none() && kept.includes(set))
        };
        ensure!(
            set.field == self.id || self.kept.as_ref().is_some_and(inherited),
            "that set was explored on another field, so it says nothing about this one"
        );
        Ok(())
    }

    fn sewn(&self, set: &Set, values: Arc<Vec<f64>>, cables: Patchwork) -> Self {
        Self { values, cables: Arc::new(cables), id: fresh_id(), kept: Some(Arc::new(set.clone())), ..self.clone() }
    }

    /// The field that is this one in a mirror on `cluster`, and this one elsewhere. It has the same law. A cluster that
    /// touches the boundary is left as it is, as in the paper's algorithm.
    pub fn reflect(&self, cluster: &Set) -> Result<Self> {
        self.check_explored_here(cluster)?;
        let mirror = cluster.mirror.ok_or_else(|| {
            invalid!("only a cluster by sign or by half circle can be reflected without changing the law")
        })?;
        if cluster.touches_boundary() {
            return Ok(self.clone());
        }
        let mut values = self.values.to_vec();
        cluster.vertices().for_each(|vertex| values[vertex] = self.space.report(mirror - values[vertex]));
        let cables =
            self.cables.sewn(cluster, |source, on_set| if on_set { source.mirrored(mirror) } else { source.clone() });
        Ok(self.sewn(cluster, Arc::new(values), cables))
    }

    /// A field that is this one on `set` and is drawn afresh outside. It has the same law. For the Villain model the
    /// draw is a chain that starts from the present values, so only its independence of them is approximate.
    pub fn resample_outside(&self, set: &Set, seed: u64) -> Result<Self> {
        self.resample_outside_until(set, seed, &Stop::default())
    }

    /// As [`Field::resample_outside`], unless `stop` is raised first.
    pub fn resample_outside_until(&self, set: &Set, seed: u64, stop: &Stop) -> Result<Self> {
        self.check_explored_here(set)?;
        if set.is_everything() {
            return Ok(self.clone());
        }
        let outside = set.complement()?;
        let model: Box<dyn Model> = match self.space {
            Space::Line => Box::new(Gff::on_any_lengths(&outside, self.beta)),
            Space::Circle => Box::new(Villain::on_any_lengths(&outside, self.beta)),
        };
        // The vertices outside come first in the complement, and the rest of it is boundary.
        let free = || (0..self.values.len()).filter(|&vertex| !set.contains(vertex));
        let mut present: Vec<f64> = free().map(|vertex| self.values[vertex]).collect();
        present.resize(outside.vertex_count(), 0.0);
        let key = model.key(seed).named("resampled");
        let mut values = self.values.to_vec();
        let drawn = free().zip(model.draw(Start::Values(&present), key.named("vertices"), stop)?);
        drawn
            .filter(|&(vertex, _)| !self.graph.boundary_mask().contains(vertex))
            .for_each(|(vertex, value)| values[vertex] = value);

        let path = Path::new(&self.graph, self.space, self.beta, Arc::new(values), key.named("cables"));
        let mut cut_edges: Vec<Edge> = set.cuts().map(|(edge, _)| edge).collect();
        cut_edges.dedup();
        cut_edges
            .into_iter()
            .for_each(|edge| path.prescribe(edge, knots_outside(&path, set, edge, key.named("windings"))));
        let (values, fresh) = (path.values.clone(), Source::new(path));
        Ok(self.sewn(set, values, self.cables.sewn(set, |source, on_set| if on_set { source } else { &fresh }.clone())))
    }

    /// The expectation of this free field given its values on `set`.
    pub fn conditional_mean(&self, set: &Set) -> Result<ConditionalMean> {
        self.check_explored_here(set)?;
        ensure!(
            self.space == Space::Line,
            "only the free field has a conditional mean in closed form: average resampled fields instead"
        );
        let outside = (!set.is_everything()).then(|| set.complement()).transpose()?;
        Ok(ConditionalMean { field: self.clone(), set: set.clone(), outside })
    }
}

/// The knots of a cut edge of a resampled path: each part outside the set is a fresh bridge between its end values.
fn knots_outside(path: &Path, set: &Set, edge: Edge, key: Key) -> Vec<Knot> {
    let ([tail, head], length) = (path.graph.ends(edge).map(|end| path.values[end]), path.graph.length(edge));
    let mut knots = vec![Knot::new(Spot::end(End::Tail), tail)];
    for (index, [(from, start), (to, end)]) in (0..).zip(set.gaps(edge)) {
        knots.push(Knot::new(from, start.unwrap_or(tail)));
        knots.dedup_by_key(|knot| knot.spot);
        let (start, end, t) = (knots[knots.len() - 1].value, end.unwrap_or(head), from.to(to, length) / path.beta);
        let lifted = if path.space == Space::Circle && t > 0.0 {
            lift_head(start, end, t, key.with(index), edge.index() as u64)
        } else {
            end
        };
        knots.push(Knot::new(to, lifted));
    }
    knots.push(Knot::new(Spot::end(End::Head), head));
    knots.dedup_by_key(|knot| knot.spot);
    knots
}

impl ConditionalMean {
    /// Its value at a point.
    pub fn at(&self, point: impl Into<Point>) -> Result<f64> {
        let point = self.field.graph.check(point)?;
        let outside = self.outside.as_ref().filter(|_| !self.set.contains(point));
        match outside.and_then(|graph| Some((graph, graph.locate_from_parent(point)?))) {
            Some((graph, point)) => graph.harmonic(point),
            None => self.field.at(point),
        }
    }

    /// Its values at the vertices.
    pub fn vertex_values(&self) -> Result<Vec<f64>> {
        (0..self.field.values.len()).map(|vertex| self.at(vertex)).collect()
    }
}
