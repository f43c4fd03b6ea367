//! The Markov property as operations. Given a local set and the field on it, the field outside is the same model on
//! what is left of the cable system, with the values where the set ends as its boundary.

use crate::edges::{self, Edges, Vertices, pieces::turned};
use crate::{Field, Set};
use cablefield_graph::{
    Blocks, Complement, Cut, Edge, Graph, Interval, Laplacian, Noise, Point, Slotted, Stretches, Subset, SubsetBuilder,
};
use cablefield_numerics::unwind::{catch, remembered};
use cablefield_numerics::{Key, Result, Stop, ensure, invalid, memory};
use cablefield_sample::{Bridges, ChainOptions, Kind, Start};
use std::sync::{Arc, OnceLock};

/// The expectation of a free field given its values on a set: the field on the set, and harmonic outside.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// // Outside a first passage set, the mean is its level.
/// let set = field.first_passage_set(-0.5)?;
/// let mean = field.conditional_mean(&set)?;
/// let outside = (0..field.graph().vertex_count()).find(|&vertex| !set.contains(vertex)).unwrap();
/// assert!((mean.at(outside)? + 0.5).abs() < 1e-9);
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConditionalMean {
    field: Field,
    pub(crate) set: Set,
    /// Its values at the vertices, once they are asked for.
    values: Arc<OnceLock<Vec<f64>>>,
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
        let shape = Subset::new(self.graph(), points, intervals)?;
        let mut builder = SubsetBuilder::new(self.graph());
        for vertex in shape.vertices() {
            builder.add_vertex(vertex);
        }
        for (edge, [(from, _), (to, _)]) in shape.all_stretches() {
            let side = |spot| self.at(self.graph().point_at(edge, spot)).map(|value| (spot, Some(value)));
            builder.add_stretch(edge, [side(from)?, side(to)?]);
        }
        Ok(Set::new(self, builder.snapshot()))
    }

    /// Fails unless a set is one of its own.
    pub(crate) fn check_has(&self, set: &Set) -> Result<()> {
        ensure!(
            set.is_known_to(self.id, self.kept.as_deref()),
            "that set was explored on another field, so it says nothing about this one"
        );
        Ok(())
    }

    /// Fails unless a set is a local set of its own.
    fn check_explored_here(&self, set: &Set) -> Result<()> {
        self.check_has(set)?;
        set.choice.map_or(Ok(()), |choice| Err(choice.refusal()))
    }

    /// The field with these edges, which came from this one by a change on `set` or outside it.
    fn descendant(&self, set: &Set, edges: Arc<dyn Edges>) -> Self {
        let unchanged = set.mirror.is_none().then(|| set.subset.clone());
        let kept = Kept { id: set.id, field: set.field, unchanged };
        Self { kept: Some(Arc::new(kept)), ..Self::of_edges(self.model.clone(), edges) }
    }

    /// The field that is this one in a mirror on `cluster`, and this one elsewhere. It has the same law. A cluster that
    /// touches the boundary is left as it is, as in the paper's algorithm.
    pub fn reflect(&self, cluster: &Set) -> Result<Self> {
        catch(|| {
            self.check_explored_here(cluster)?;
            let mirror = cluster.mirror.ok_or_else(|| {
            invalid!("only a cluster by sign, by half circle or by the colour of a dilute model can be reflected without changing the law")
        })?;
            if cluster.touches_boundary() {
                return Ok(self.clone());
            }
            let mut spins = memory::copy(self.vertex_spins());
            let width = self.kind().width();
            for vertex in cluster.vertices() {
                let spin = &mut spins[vertex * width..][..width];
                match self.kind() {
                    Kind::Vectors { .. } => spin.copy_from_slice(&turned(self.vertices.spin(vertex), -1.0, mirror)),
                    _ => spin[0] = self.space().report(mirror - spin[0]),
                }
            }
            let vertices = Vertices::new(&*self.model, spins);
            Ok(self.descendant(cluster, edges::reflected(self.edges.clone(), vertices, cluster, mirror)))
        })
    }

    /// A field that is this one on `set` and is drawn afresh outside. It has the same law. Unless it is a free field, the
    /// draw is a chain that starts from the present values, so only its independence of them is approximate.
    pub fn resample_outside(&self, set: &Set, seed: u64) -> Result<Self> {
        self.resample_outside_until(set, seed, &Stop::default())
    }

    /// As [`Field::resample_outside`], unless `stop` is raised first.
    pub fn resample_outside_until(&self, set: &Set, seed: u64, stop: &Stop) -> Result<Self> {
        catch(|| {
            self.check_explored_here(set)?;
            if set.is_everything() {
                return Ok(self.clone());
            }
            // Another set gets other draws from the same seed.
            let with_cut = |key: Key, (edge, cut): (Edge, Cut)| {
                key.with(Key::new(cut.spot.signed_distance().to_bits() ^ cut.value.to_bits()).bits(edge.index() as u64))
            };
            if self.model.is_gaussian() {
                let key = set.cuts().fold(self.model.key(seed).named("resampled"), with_cut);
                if let Some(drawn) = self.model.draw_outside(set, key.named("vertices"))? {
                    return Ok(self.replaced_outside(
                        set,
                        set.vertices_outside().map(|vertex| &drawn[vertex..=vertex]),
                        key,
                    ));
                }
            }
            let outside = set.complement()?;
            let model = self.model.on_complement(&outside)?;
            // The vertices outside come first in the complement, and the rest of it is boundary, where any spin will do.
            let present = set.vertices_outside().chain(std::iter::repeat(0)).take(outside.vertex_count());
            let present = memory::collect(present.flat_map(|vertex| self.vertices.spin(vertex)).copied());
            let key = model.key(seed).named("resampled");
            let options = ChainOptions { stop: stop.clone(), ..ChainOptions::default() };
            let drawn = model.draw(Start::Values(&present), key.named("vertices"), &options)?;
            Ok(self.replaced_outside(set, drawn.chunks(self.kind().width()), key))
        })
    }

    /// The free field that [`Field::resample_outside`] gave in version 0.1, whose Python pickles hold only the seed. It
    /// has the same law, and takes longer.
    pub fn resample_outside_as_first_released(&self, set: &Set, seed: u64) -> Result<Self> {
        catch(|| {
            self.check_explored_here(set)?;
            ensure!(self.model.is_gaussian(), "only the free field can be resampled as version 0.1 did it");
            if set.is_everything() {
                return Ok(self.clone());
            }
            let model = self.model.on_complement(&set.complement()?)?;
            let outside = model.graph();
            let key = model.key(seed).named("resampled");
            let mass = if let Bridges::Massive(mass) = self.bridges { mass } else { 0.0 };
            let laplacian = Laplacian::of_first_release(outside, mass)?;
            let mut drawn = memory::zeros(outside.vertex_count());
            laplacian.colour(&mut drawn, Noise { scale: model.beta().sqrt().recip(), key: key.named("vertices") });
            drawn.iter_mut().zip(laplacian.extension(outside)).for_each(|(height, mean)| *height += mean);
            Ok(self.replaced_outside(set, drawn.chunks(1), key))
        })
    }

    /// This field with these spins at the vertices outside a set, in order, and fresh bridges between them.
    fn replaced_outside<'a>(&self, set: &Set, drawn: impl Iterator<Item = &'a [f64]>, key: Key) -> Self {
        let mut spins = memory::copy(self.vertex_spins());
        let boundary = self.graph().boundary_mask();
        for (vertex, spin) in set.vertices_outside().zip(drawn) {
            if !boundary.contains(vertex) {
                spins[vertex * spin.len()..][..spin.len()].copy_from_slice(spin);
            }
        }

        // Each part of a cut edge outside the set is a fresh bridge, from the value where the set ends.
        let fresh = edges::fresh(Vertices::new(&*self.model, spins), &self.bridges, key.named("cables"));
        let mut cut_edges: Vec<Edge> = set.cuts().map(|(edge, _)| edge).collect();
        cut_edges.dedup();
        let mut gaps = Vec::new();
        for edge in cut_edges {
            gaps.clear();
            gaps.extend(set.gaps(edge));
            let spin_at_cut = |spot, towards, value| set.spin_at_cut(edge, spot, towards, value);
            fresh.prescribe(edge, &gaps, &spin_at_cut, key.named("windings"));
        }
        self.descendant(set, edges::replaced_outside(self.edges.clone(), set, fresh.into()))
    }

    /// Whether it is a free field with no mass, the one field that has a [`Field::conditional_mean`].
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
        Ok(ConditionalMean::new(self, set.clone()))
    }
}

impl ConditionalMean {
    pub(crate) fn new(field: &Field, set: Set) -> Self {
        Self { field: field.clone(), set, values: Arc::default() }
    }

    fn values(&self) -> Result<&[f64]> {
        let values = remembered(&self.values, || {
            let known = self.field.vertex_values();
            let mut values =
                if self.set.is_everything() { memory::copy(known) } else { self.set.harmonic_outside()? };
            self.set.vertices().for_each(|vertex| values[vertex] = known[vertex]);
            Ok(values)
        });
        Ok(values?)
    }

    /// The graph that it lies on.
    pub fn graph(&self) -> &Graph {
        self.field.graph()
    }

    /// Its value at a point.
    pub fn at(&self, point: impl Into<Point>) -> Result<f64> {
        let point = self.field.graph().check(point)?;
        if self.set.contains(point) {
            return self.field.at(point);
        }
        self.set.interpolate_outside(self.values()?, point).map_or_else(|| self.field.at(point), Ok)
    }

    /// Its values at the vertices.
    pub fn vertex_values(&self) -> Result<Vec<f64>> {
        catch(|| Ok(memory::copy(self.values()?)))
    }
}
