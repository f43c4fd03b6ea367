//! The Markov property as operations. Given a local set and the field on it, the field outside is the same model on
//! what is left of the cable system, with the values where the set ends as its boundary.

use crate::patchwork::{Patchwork, Source, turned};
use crate::path::{Knot, Path};
use crate::track::Track;
use crate::trail::{Legs, Trail};
use crate::{Field, Set};
use cablefield_bridge::{Leg, Space, Spin, lift_head};
use cablefield_graph::{Edge, End, Graph, Interval, Point, Spot, Subset, SubsetBuilder};
use cablefield_numerics::{Key, Result, Stop, ensure, invalid};
use cablefield_sample::{Bridges, Kind, Start};
use std::f64::consts::PI;
use std::sync::Arc;

/// The expectation of a free field given its values on a set: the field on the set, and harmonic outside.
#[derive(Clone, Debug)]
pub struct ConditionalMean {
    field: Field,
    pub(crate) set: Set,
    outside: Option<Graph>,
}

/// The set that a field was resampled outside of, or reflected on. It is a local set of the new field too.
pub(crate) struct Kept {
    pub id: u64,
    /// The field that it was explored on.
    pub field: u64,
    /// Where the two fields agree, so that the old one's sets in there are local sets of the new one too.
    pub unchanged: Option<Subset>,
}

impl Field {
    /// The fixed set made of these points and intervals, with this field's values where it ends. The simple Markov
    /// property makes it a local set.
    pub fn reveal(&self, points: &[Point], intervals: &[Interval]) -> Result<Set> {
        let (shape, mut builder) = (Subset::new(&self.graph, points, intervals)?, SubsetBuilder::new(&self.graph));
        shape.vertices().for_each(|vertex| _ = builder.add_vertex(vertex));
        for (edge, [(from, _), (to, _)]) in shape.all_stretches() {
            let side = |spot| self.at(self.graph.point_at(edge, spot)).map(|value| (spot, Some(value)));
            builder.add_stretch(edge, [side(from)?, side(to)?]);
        }
        Ok(Set::new(self, builder.snapshot()))
    }

    fn check_explored_here(&self, set: &Set) -> Result<()> {
        let inherited = |kept: &Arc<Kept>| {
            let lies_within = |unchanged: &Subset| unchanged.includes(set);
            kept.id == set.id || (kept.field == set.field && kept.unchanged.as_ref().is_some_and(lies_within))
        };
        ensure!(
            set.field == self.id || self.kept.as_ref().is_some_and(inherited),
            "that set was explored on another field, so it says nothing about this one"
        );
        Ok(())
    }

    fn sewn(&self, set: &Set, spins: Arc<Vec<f64>>, cables: Patchwork) -> Self {
        let unchanged = set.mirror.is_none().then(|| set.subset.clone());
        let kept = Kept { id: set.id, field: set.field, unchanged };
        Self { kept: Some(Arc::new(kept)), ..Self::assembled(self.model.clone(), spins, cables) }
    }

    /// The field that is this one in a mirror on `cluster`, and this one elsewhere. It has the same law. A cluster that
    /// touches the boundary is left as it is, as in the paper's algorithm.
    pub fn reflect(&self, cluster: &Set) -> Result<Self> {
        self.check_explored_here(cluster)?;
        let mirror = cluster.mirror.ok_or_else(|| {
            invalid!("only a cluster by sign, by half circle or by the colour of a dilute model can be reflected without changing the law")
        })?;
        if cluster.touches_boundary() {
            return Ok(self.clone());
        }
        let (mut spins, width) = (self.spins.to_vec(), self.kind.width());
        for vertex in cluster.vertices() {
            match self.kind {
                Kind::Vectors { .. } => {
                    spins[vertex * width..][..width].copy_from_slice(&turned(self.spin(vertex), -1.0, mirror))
                }
                _ => spins[vertex] = self.space.report(mirror - spins[vertex]),
            }
        }
        let spins = Arc::new(spins);
        let cables = match self.cables.as_whole() {
            Some(Track::Bonds(bonds)) => Patchwork::plain(Arc::new(Track::Bonds(
                bonds.reflected(spins.clone(), self.sides((mirror - PI) / 2.0)?[0]),
            ))),
            _ => self.cables.sewn(
                cluster,
                |source, on_set| if on_set { source.mirrored(self.space, mirror) } else { source.clone() },
            ),
        };
        Ok(self.sewn(cluster, spins, cables))
    }

    /// A field that is this one on `set` and is drawn afresh outside. It has the same law. Unless it is a free field, the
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
        let model = self.model.on_complement(&outside)?;
        // The vertices outside come first in the complement, and the rest of it is boundary.
        let (free, width) = (|| (0..self.values.len()).filter(|&vertex| !set.contains(vertex)), self.kind.width());
        let present = free().chain(std::iter::repeat(0)).take(outside.vertex_count());
        let present: Vec<f64> = present.flat_map(|vertex| self.spin(vertex)).copied().collect();
        let (key, mut spins) = (model.key(seed).named("resampled"), self.spins.to_vec());
        let drawn = model.draw(
            Start::Values(&present),
            key.named("vertices"),
            &cablefield_sample::ChainOptions { stop: stop.clone(), ..Default::default() },
        )?;
        for (vertex, spin) in
            free().zip(drawn.chunks(width)).filter(|&(vertex, _)| !self.graph.boundary_mask().contains(vertex))
        {
            spins[vertex * width..][..width].copy_from_slice(spin);
        }

        let spins = Arc::new(spins);
        let track = Track::new(&self.graph, self.kind, &self.bridges, self.beta, spins.clone(), key.named("cables"));
        let mut cut_edges: Vec<Edge> = set.cuts().map(|(edge, _)| edge).collect();
        cut_edges.dedup();
        for edge in cut_edges {
            match &track {
                Track::Brownian(path) => path.prescribe(edge, knots_outside(path, set, edge, key.named("windings"))),
                Track::Other(trail) => trail.prescribe(edge, legs_outside(trail, set, edge)),
                Track::Bonds(_) => {}
            }
        }
        let fresh = Source::new(Arc::new(track));
        Ok(self.sewn(set, spins, self.cables.sewn(set, |source, on_set| if on_set { source } else { &fresh }.clone())))
    }

    /// Whether it is a free field with no mass, the one field that has a [`Field::conditional_mean`].
    #[doc(hidden)]
    pub fn has_conditional_mean(&self) -> bool {
        self.model.is_gaussian() && matches!(self.bridges, Bridges::Brownian)
    }

    /// The expectation of this free field given its values on `set`.
    pub fn conditional_mean(&self, set: &Set) -> Result<ConditionalMean> {
        self.check_explored_here(set)?;
        ensure!(
            self.has_conditional_mean(),
            "only the free field with no mass has a conditional mean in closed form: average resampled fields instead"
        );
        ConditionalMean::new(self, set.clone())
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

/// As [`knots_outside`], for a trail. The legs on the set are never read.
fn legs_outside(trail: &Trail, set: &Set, edge: Edge) -> Legs {
    let (length, mut legs) = (trail.graph.length(edge), Vec::new());
    let at_vertex = |side: usize| Spin::from_slice(trail.ends(edge)[side]);
    let (mut reached, unread) = (Spot::end(End::Tail), Leg::free(at_vertex(0), at_vertex(1), length / trail.beta));
    for gap in set.gaps(edge) {
        let [start, end] = [0, 1].map(|side| match gap[side] {
            (spot, Some(value)) => set.spin_at_cut(edge, spot, End::BOTH[1 - side], value),
            (_, None) => at_vertex(side),
        });
        legs.extend((reached < gap[0].0).then(|| (reached, unread.clone())));
        legs.push((gap[0].0, Leg::free(start, end, (gap[0].0.to(gap[1].0, length) / trail.beta).max(1e-100))));
        reached = gap[1].0;
    }
    legs.extend((reached < Spot::end(End::Head)).then_some((reached, unread)));
    legs.into()
}

impl ConditionalMean {
    pub(crate) fn new(field: &Field, set: Set) -> Result<Self> {
        let outside = if set.is_everything() { None } else { Some(set.complement()?) };
        Ok(Self { field: field.clone(), set, outside })
    }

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
