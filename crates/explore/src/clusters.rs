//! All clusters at once. Infinitely many lie inside edges, so these are the ones that have a vertex.

use crate::geometry::Choice;
use crate::{Field, Set};
use cablefield_bridge::Band;
use cablefield_graph::{Components, Members, Subset};
use cablefield_numerics::unwind::catch;
use cablefield_numerics::{Bits, Result, bits};
use std::sync::OnceLock;

/// The clusters of a field, numbered from 0 in the order of their first vertices.
///
/// ```
/// # mod cablefield { pub use {cablefield_explore::*, cablefield_graph::*, cablefield_sample::*}; }
/// use cablefield::{Gff, Graph, Sample};
///
/// let field = Gff::new(&Graph::named("box:17x17")?, 1.0)?.sample(1)?;
/// let clusters = field.clusters()?;
/// let center = field.graph().center();
/// let label = clusters.labels()[center] as usize;
/// assert_eq!(clusters.sizes()[label], field.cluster(center)?.vertex_count());
/// # Ok::<(), cablefield_numerics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Clusters {
    pub(crate) field: Field,
    pub(crate) bands: Vec<Band>,
    pub(crate) labels: Vec<u32>,
    pub(crate) count: usize,
    open: OnceLock<Bits>,
    subsets: OnceLock<Vec<Subset>>,
    pub(crate) members: OnceLock<Members>,
}

impl Field {
    /// Its clusters by sign or by state, or on the circle by the sign of cos θ.
    pub fn clusters(&self) -> Result<Clusters> {
        self.clusters_around(0.0)
    }

    /// Its clusters by the sign of cos(θ − `axis`).
    pub fn clusters_around(&self, axis: f64) -> Result<Clusters> {
        self.clusters_in(&self.sides(axis)?)
    }

    /// The components of the points at or above `level`.
    pub fn clusters_above(&self, level: f64) -> Result<Clusters> {
        self.clusters_in(&[self.above(level)?])
    }

    /// The components of the points whose values lie in `band`.
    pub fn clusters_within(&self, band: Band) -> Result<Clusters> {
        self.clusters_in(&[band])
    }

    /// The clusters in one band, or in all the sides.
    pub(crate) fn clusters_in(&self, bands: &[Band]) -> Result<Clusters> {
        catch(|| {
            bands.iter().try_for_each(|&band| self.check_band(band))?;
            let inside: Vec<Bits> = bands.iter().map(|&band| self.vertices.lying_in(band)).collect();
            let open = self.edges.open_for_clusters(bands, &inside);
            // A cluster's vertices are in exactly one band. One on the wall between two halves, like one of a zero boundary,
            // is in both, and belongs to neither.
            let vertices = self.graph().vertex_count();
            let mut left_out = Bits::new(vertices);
            for (k, word) in left_out.words_mut().iter_mut().enumerate() {
                let in_one_band = inside.iter().fold(0, |odd, inside| odd ^ inside.words()[k]);
                *word = bits::lowest(vertices - 64 * k) & !in_one_band;
            }
            let (labels, count) = Components::of(self.graph(), &open).into_labels(&left_out);
            Ok(Clusters { open: open.into(), ..Clusters::new(self, bands.to_vec(), labels, count) })
        })
    }
}

impl Clusters {
    /// The label of a vertex that is in no cluster: it is below the level, or exactly between the two signs.
    pub const NONE: u32 = u32::MAX;

    pub(crate) fn new(field: &Field, bands: Vec<Band>, labels: Vec<u32>, count: usize) -> Self {
        let field = field.clone();
        Self { field, bands, labels, count, open: OnceLock::new(), subsets: OnceLock::new(), members: OnceLock::new() }
    }

    /// The number of clusters.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The cluster of each vertex.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The number of vertices of each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        Members::sizes(self.field.graph().uncut_part(&self.labels), self.count)
    }

    /// For each cluster, which of [`Clusters::unions`] it is in.
    pub fn sides(&self) -> Vec<usize> {
        let mut sides = Vec::with_capacity(self.count);
        for (&label, &value) in self.labels.iter().zip(self.field.vertex_values()) {
            let is_first_vertex = label as usize == sides.len();
            if is_first_vertex {
                sides.push(self.bands.iter().position(|&band| self.field.space().holds(band, value)).unwrap_or(0));
            }
        }
        sides
    }

    /// For each side, or for the level, the union of its clusters with their exact end points. None is a local set, since
    /// it tells on which side the other vertices are.
    pub fn unions(&self) -> Vec<Set> {
        let as_set = |subset: &Subset| Set::new(&self.field, subset.clone()).chosen(Choice::AmongClusters);
        self.subsets().iter().map(as_set).collect()
    }

    /// Those unions, which are explored when first asked for.
    pub(crate) fn subsets(&self) -> &[Subset] {
        self.subsets.get_or_init(|| {
            let inside = self.inside();
            let members = |inside: &Bits| {
                Bits::from_indices(self.labels.len(), inside.iter().filter(|&vertex| self.labels[vertex] != Self::NONE))
            };
            self.field.subsets_from(&self.bands, &inside, &Vec::from_iter(inside.iter().map(members)))
        })
    }

    /// The vertices that lie in each band.
    fn inside(&self) -> Vec<Bits> {
        self.bands.iter().map(|&band| self.field.vertices.lying_in(band)).collect()
    }

    /// The edges that lie in a cluster from end to end.
    pub(crate) fn open_edges(&self) -> &Bits {
        self.open.get_or_init(|| self.field.edges.open_for_clusters(&self.bands, &self.inside()))
    }
}
